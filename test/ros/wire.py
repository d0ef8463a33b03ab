"""Random messages, and their bytes in either byte order. rclpy writes only this machine's."""

import struct

import numpy as np
import pytest
from geometry_msgs import msg as geometry
from rosidl_parser.definition import AbstractSequence, AbstractString, Array, BasicType
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from tf2_msgs.msg import TFMessage

from . import messages

_CODES = {
    "double": "d",
    "float": "f",
    "boolean": "?",
    "int8": "b",
    "uint8": "B",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
}
FIELD_TYPES = dict(enumerate("bBhHiIfd", 1))


def to_bytes(message, order):
    body = bytearray()

    def number(code, value):
        body.extend(bytes(-len(body) % struct.calcsize(order + code)) + struct.pack(order + code, value))

    def write(kind, value):
        if isinstance(kind, BasicType):
            number(_CODES[kind.typename], value)
        elif isinstance(kind, AbstractString):
            number("I", len(value.encode()) + 1)
            body.extend(value.encode() + b"\0")
        elif isinstance(kind, AbstractSequence | Array):
            if not isinstance(kind, Array):
                number("I", len(value))
            for item in value:
                write(kind.value_type, item)
        else:
            for name, field_kind in zip(value.get_fields_and_field_types(), value.SLOT_TYPES):
                write(field_kind, getattr(value, name))

    write(None, message)
    return bytes([0, order == "<", 0, 0]) + body


def _header(random):
    """Frames of every length, since each shifts the alignment of what follows."""
    return {"frame": "abcdefghi"[: random.integers(10)], "stamp": int(random.integers(2**60))}


def _points(random, least=1):
    return random.normal(size=(random.integers(least, 9), 3)) * 10


def path(random):
    poses = _points(random, 0)
    message = messages.path(poses, **_header(random), stamps=random.integers(2**60, size=len(poses)))
    for pose in message.poses:
        pose.header.frame_id = message.header.frame_id * int(random.integers(2))
    return message


def obstacle_array(random):
    def one():
        points, track = _points(random), random.normal(size=(random.integers(4), 4))
        track[:, 0].sort()
        holes = [3] if len(points) >= 6 and random.integers(2) else []
        return messages.obstacle(
            points,
            random.random(),
            random.normal(size=3) * random.integers(2),
            track,
            id="pallet é"[: random.integers(9)],
            hole_starts=holes,
            polyline=not holes and bool(random.integers(2)),
            growth=random.random() * int(random.integers(2)),
        )

    return messages.obstacles(*(one() for _ in range(random.integers(5))), **_header(random))


def converter_array(random):
    converter = pytest.importorskip("costmap_converter_msgs.msg")
    message = converter.ObstacleArrayMsg(header=messages.header(**_header(random)))
    for _ in range(random.integers(4)):
        item = converter.ObstacleMsg(polygon=messages.ring(_points(random)), radius=random.random())
        item.id, item.velocities.twist.linear.y = int(random.integers(-5, 5)), random.random()
        item.header.frame_id = message.header.frame_id * int(random.integers(2))
        message.obstacles.append(item)
    return message


def polygon(random):
    return messages.polygon(_points(random, 0), **_header(random))


def polygon_instance(random):
    if not hasattr(geometry, "PolygonInstanceStamped"):
        pytest.skip("this geometry_msgs has no PolygonInstanceStamped")
    message = geometry.PolygonInstanceStamped(header=messages.header(**_header(random)))
    message.polygon.polygon, message.polygon.id = messages.ring(_points(random, 0)), int(random.integers(99))
    return message


def _cells(random):
    return random.choice(np.array([-1, 0, 50, 100]), size=random.integers(1, 7, size=2))


def grid(random):
    return messages.grid(_cells(random), 0.05, random.normal(size=3), **_header(random))


def grid_update(random):
    return messages.grid_update(_cells(random), *random.integers(9, size=2), **_header(random))


def scan(random):
    ranges = random.choice([0.0, np.nan, np.inf, -np.inf, *random.random(9) * 9], size=random.integers(9))
    names = ("angle_min", "angle_max", "angle_increment", "time_increment", "range_min", "range_max")
    return LaserScan(
        header=messages.header(**_header(random)),
        ranges=ranges.tolist(),
        intensities=random.random(len(ranges) * random.integers(2)).tolist(),
        **{name: random.random() for name in names},
    )


def cloud(random):
    """Fields of any type in any order, with padding after each of them and after each row."""
    message = PointCloud2(header=messages.header(**_header(random)), is_bigendian=bool(random.integers(2)))
    for name in random.permutation(["x", "y", "z", "intensity", "rgb"][: random.integers(3, 6)]).tolist():
        kind = int(random.integers(1, 9))
        message.fields.append(PointField(name=name, offset=message.point_step, datatype=kind, count=1))
        message.point_step += struct.calcsize(FIELD_TYPES[kind]) + int(random.integers(3))
    message.height, message.width = random.integers(1, 4, size=2).tolist()
    message.row_step = message.width * message.point_step + int(random.integers(3))
    message.data = random.bytes(message.height * message.row_step)
    return message


def transforms(random):
    message = TFMessage()
    for _ in range(random.integers(1, 4)):
        link = geometry.TransformStamped(header=messages.header(**_header(random)))
        link.child_frame_id, quaternion = _header(random)["frame"], random.normal(size=4)
        place, turn = link.transform.translation, link.transform.rotation
        place.x, place.y, place.z = random.normal(size=3).tolist()
        turn.x, turn.y, turn.z, turn.w = (quaternion / np.linalg.norm(quaternion)).tolist()
        message.transforms.append(link)
    return message
