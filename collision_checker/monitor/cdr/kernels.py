"""Walks over the messages that hold many small items.

Each read goes through `_take`, which checks it against the message's size. A read that fails returns BAD
as the next position, and so does every read after it. A sequence's length is checked against the bytes
that are left, so no output can outgrow the room that `decoding` makes for it from the message's size.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.geometry import unsigned
from ...core.runtime.decorators import inline, kernel, linked
from ...engine.outlines import HOLE, POLYGON, POLYLINE
from ...engine.transforms import quaternion_yaw

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

BAD = -1
BAD_HOLES = -2
MIXED_FRAMES = -3

# The fewest bytes that one item can take.
POSE_BYTES = 68
OBSTACLE_BYTES = 76
POINT32_BYTES = 12
TRACK_POINT_BYTES = 32

# The columns of Found.motions.
LINEAR, ANGULAR, GROWTH = 0, 3, 6
MOTION_COLUMNS = 7


class Body(NamedTuple):
    """One message after its four-byte prefix, from where CDR aligns each number. It has at least a header."""

    octets: NDArray[np.uint8]
    is_big_endian: bool


Span = tuple[int, int]
"""Where a text starts in the body, and its length."""


class Found(NamedTuple):
    """Obstacles as rings, in the layout of `Outlines`, then one row for each obstacle."""

    vertices: Floats  # x, y, z
    offsets: Ints
    kinds: NDArray[np.int8]
    radii: Floats
    owners: Ints
    names: Ints  # where its id starts in the body, and its length
    motions: Floats
    track_offsets: Ints
    tracks: Floats  # time, x, y, yaw


@inline
def _bits(body: Body, at: int, size: int) -> np.int64:
    """The compiler makes one load of either loop."""
    bits = np.int64(0)
    if body.is_big_endian:
        for i in range(size):
            bits = bits << 8 | np.int64(body.octets[unsigned(at + i)])
    else:
        for i in range(size):
            bits |= np.int64(body.octets[unsigned(at + i)]) << 8 * i
    return bits


@inline
def _word(body: Body, at: int, number: int) -> int:
    """Of a row that starts `at`, as are the next two."""
    return int(_bits(body, at + 4 * number, 4))


@inline
def _single(body: Body, at: int, number: int) -> np.float32:
    return np.uint32(_word(body, at, number)).view(np.float32)


@inline
def _double(body: Body, at: int, number: int) -> np.float64:
    return np.int64(_bits(body, at + 8 * number, 8)).view(np.float64)


@inline
def _take(body: Body, at: int, alignment: int, size: int) -> tuple[int, int]:
    """Where the next `size` bytes start and end. After a failure they start at 0, which is safe to read."""
    start = (at + alignment - 1) & -alignment
    if at < 0 or start + size > len(body.octets):
        return 0, BAD
    return start, start + size


@inline
def _count(body: Body, at: int, item_bytes: int) -> tuple[int, int]:
    start, at = _take(body, at, 4, 4)
    count = _word(body, start, 0)
    if at < 0 or count * item_bytes > len(body.octets) - at:
        return 0, BAD
    return count, at


@inline
def _string(body: Body, at: int) -> tuple[int, int, int]:
    """Its start, its length without the closing zero, and the next position."""
    length, at = _count(body, at, 1)
    if length == 0:
        return 0, 0, at
    if body.octets[at + length - 1] != 0:
        return 0, 0, BAD
    return at, length - 1, at + length


@inline
def _doubles(body: Body, at: int, count: int) -> tuple[int, int]:
    """Where they start and end."""
    return _take(body, at, 8, 8 * count) if count else (0, at)


@inline
def _shared_frame(body: Body, start: int, length: int, frame: Span) -> Span:
    """An item's frame or that of the rest, of which one may be empty. Its length is BAD if they differ."""
    if length > 0 and body.octets[start] == ord("/"):
        start, length = start + 1, length - 1
    if length == 0 or frame[1] == 0:
        return (start, length) if length else frame
    same = length == frame[1]
    for i in range(length if same else 0):
        same &= body.octets[start + i] == body.octets[frame[0] + i]
    return frame if same else (0, BAD)


_yaw = inline(quaternion_yaw)
_BODY = Body(np.frombuffer(b"", np.uint8), False)


@linked(_BODY, 0, (0, 0), np.empty((0, 3)), np.empty(0, np.int64), from_python=True)
def walk_path(body: Body, at: int, frame: Span, poses: Floats, stamps: Ints) -> tuple[int, int, Span]:
    """PoseStamped[] into rows of x, y and yaw. Returns the count, the end and the frame."""
    count, at = _count(body, at, POSE_BYTES)
    for i in range(count):
        stamp, at = _take(body, at, 4, 8)
        start, length, at = _string(body, at)
        pose, at = _doubles(body, at, 7)
        if at < 0:
            break
        frame = _shared_frame(body, start, length, frame)
        if frame[1] == BAD:
            return i, MIXED_FRAMES, frame
        seconds = _word(body, stamp, 0)
        stamps[i] = (seconds - (seconds >> 31 << 32)) * 1_000_000_000 + _word(body, stamp, 1)
        poses[i, 0], poses[i, 1] = _double(body, pose, 0), _double(body, pose, 1)
        x, y = _double(body, pose, 3), _double(body, pose, 4)
        poses[i, 2] = _yaw(x, y, _double(body, pose, 5), _double(body, pose, 6), math.atan2)
    return count, at, frame


@inline
def _add_ring(found: Found, ring: int, end: int, kind: int, radius: float, owner: int) -> int:
    found.offsets[ring + 1] = end
    found.kinds[ring] = kind
    found.radii[ring] = radius
    found.owners[ring] = owner
    return ring + 1


@kernel
def walk_obstacles(body: Body, at: int, found: Found) -> tuple[int, int, int]:
    """Our Obstacle[]. Returns the counts of obstacles and rings, and the end."""
    count, at = _count(body, at, OBSTACLE_BYTES)
    rings = 0
    for i in range(count):
        name, name_length, at = _string(body, at)
        point_count, at = _count(body, at, 24)
        points, at = _doubles(body, at, 3 * point_count)
        radius, at = _doubles(body, at, 1)
        hole_count, at = _count(body, at, 4)
        holes, at = _take(body, at, 4, 4 * hole_count)
        polyline, at = _take(body, at, 1, 1)
        velocity, at = _doubles(body, at, 6)
        track_count, at = _count(body, at, TRACK_POINT_BYTES)
        track, at = _doubles(body, at, 4 * track_count)
        growth, at = _doubles(body, at, 1)
        if at < 0 or body.octets[polyline] > 1:
            return i, rings, BAD

        first = found.offsets[rings]
        for k in range(3 * point_count):
            found.vertices[first + k // 3, k % 3] = _double(body, points, k)
        kind = POLYLINE if body.octets[polyline] else POLYGON
        for k in range(hole_count):
            end = first + _word(body, holes, k)
            if kind == POLYLINE or end - found.offsets[rings] < 3 or first + point_count - end < 3:
                return i, rings, BAD_HOLES
            rings = _add_ring(found, rings, end, kind, _double(body, radius, 0), i)
            kind = HOLE
        rings = _add_ring(found, rings, first + point_count, kind, _double(body, radius, 0), i)

        found.names[i, 0], found.names[i, 1] = name, name_length
        for column in range(6):
            found.motions[i, column] = _double(body, velocity, column)
        found.motions[i, GROWTH] = _double(body, growth, 0)
        first = found.track_offsets[i]
        for k in range(4 * track_count):
            found.tracks[first + k // 4, k % 4] = _double(body, track, k)
        found.track_offsets[i + 1] = first + track_count
    return count, rings, at


@kernel
def walk_converter_obstacles(body: Body, at: int, frame: Span, found: Found) -> tuple[int, int, Span]:
    """costmap_converter's ObstacleMsg[], one ring each. Returns the count, the end and the frame."""
    count, at = _count(body, at, OBSTACLE_BYTES)
    for i in range(count):
        _, at = _take(body, at, 4, 8)
        start, length, at = _string(body, at)
        point_count, at = _count(body, at, POINT32_BYTES)
        points, at = _take(body, at, 4, POINT32_BYTES * point_count)
        radius, at = _doubles(body, at, 1)
        number, at = _doubles(body, at, 1)
        _, at = _doubles(body, at, 4)
        velocity, at = _doubles(body, at, 6 + 36)
        if at < 0:
            break
        frame = _shared_frame(body, start, length, frame)
        if frame[1] == BAD:
            return i, MIXED_FRAMES, frame

        first = found.offsets[i]
        for k in range(3 * point_count):
            found.vertices[first + k // 3, k % 3] = _single(body, points, k)
        _add_ring(found, i, first + point_count, POLYGON, _double(body, radius, 0), i)

        found.names[i, 0], found.names[i, 1] = number, 8
        for column in range(6):
            found.motions[i, column] = _double(body, velocity, column)
        found.motions[i, GROWTH] = 0.0
        found.track_offsets[i + 1] = 0
    return count, at, frame
