"""Messages as CDR bytes, without ROS. A point is a complex number, and a stamp is in nanoseconds."""

import math
import struct

import numpy as np


class Writer:
    def __init__(self):
        self._body = bytearray()

    def put(self, code, *values):
        if values:
            self._body += bytes(-len(self._body) % struct.calcsize(code))
            self._body += struct.pack(f"<{len(values)}{code}", *values)
        return self

    def text(self, text):
        self.put("I", len(text) + 1)
        self._body += text.encode() + b"\0"
        return self

    def header(self, stamp, frame):
        return self.put("i", *divmod(stamp, 10**9)).text(frame)

    def pose(self, place, yaw):
        return self.put("d", place.real, place.imag, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))

    def points(self, code, points):
        return self.put("I", len(points)).put(code, *(n for p in points for n in (p.real, p.imag, 0.0)))

    def cells(self, cells):
        self.put("I", cells.size)
        self._body += cells.tobytes()
        return self

    def done(self):
        return b"\0\1\0\0" + bytes(self._body)


def transforms(stamp, links):
    """Each link is a parent, a child and a pose, and may end in a stamp of its own."""
    writer = Writer().put("I", len(links))
    for parent, child, pose, *own in links:
        writer.header(own[0] if own else stamp, parent).text(child).pose(*pose)
    return writer.done()


def path(stamp, frame, poses, stamps):
    writer = Writer().header(stamp, frame).put("I", len(poses))
    for pose, at in zip(poses, stamps):
        writer.header(at, "").pose(*pose)
    return writer.done()


def obstacle_array(stamp, frame, obstacles):
    writer = Writer().header(stamp, frame).put("I", len(obstacles))
    for points, radius, velocity, is_tracked in obstacles:
        writer.text("").points("d", points).put("d", radius).put("I", 0).put("?", False)
        if is_tracked:
            track = 0, 0, 0, 0, 2, 2 * velocity.real, 2 * velocity.imag, 0
            writer.put("d", *[0] * 6).put("I", 2).put("d", *track, 0)
        else:
            writer.put("d", velocity.real, velocity.imag, 0, 0, 0, 0).put("I", 0).put("d", 0)
    return writer.done()


def converter_array(stamp, frame, obstacles):
    writer = Writer().header(stamp, frame).put("I", len(obstacles))
    for points, radius, velocity, _ in obstacles:
        writer.header(0, "").points("f", points).put("d", radius).put("q", 0).put("d", 0, 0, 0, 1)
        writer.put("d", velocity.real, velocity.imag, *[0] * 40)
    return writer.done()


def polygon(stamp, frame, points, number=None):
    writer = Writer().header(stamp, frame).points("f", points)
    return (writer if number is None else writer.put("q", number)).done()


def grid(stamp, frame, cells, resolution, corner):
    writer = Writer().header(stamp, frame).put("i", 0, 0).put("f", resolution).put("I", *cells.shape[::-1])
    return writer.pose(corner, 0).cells(cells).done()


def grid_update(stamp, frame, cells, row, column):
    return Writer().header(stamp, frame).put("i", column, row, *cells.shape[::-1]).cells(cells).done()


def scan(stamp, frame, ranges, angle_min, angle_increment, time_increment=0.0, limits=(0.1, 30.0)):
    angles = angle_min, angle_min + angle_increment * (len(ranges) - 1), angle_increment
    writer = Writer().header(stamp, frame).put("f", *angles, time_increment, 0.1, *limits)
    return writer.cells(np.asarray(ranges, "<f4")).put("I", 0).done()


def cloud(stamp, frame, points):
    """Of rows of x, y and z, each padded to 16 bytes."""
    rows = np.zeros((len(points), 4), "<f4")
    rows[:, :3] = np.reshape(points, (-1, 3))
    writer = Writer().header(stamp, frame).put("I", 1, len(rows), 3)
    for index, name in enumerate("xyz"):
        writer.text(name).put("I", 4 * index).put("B", 7).put("I", 1)
    return writer.put("?", False).put("I", 16, rows.nbytes).cells(rows.view("u1")).put("?", False).done()
