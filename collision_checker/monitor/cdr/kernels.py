"""Walks over the messages that hold many small items.

Each read goes through `_take`, which checks it against the message's size. A read that fails returns BAD
as the next position, and so does every read after it. A sequence's length is checked against the bytes
that are left, so no output can outgrow the room that `decoding` makes for it from the message's size.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """One message after its four-byte prefix, in this machine's byte order. CDR aligns each number."""

    octets: NDArray[np.uint8]
    words: NDArray[np.uint32]
    singles: NDArray[np.float32]
    doubles: Floats
    size: int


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
def _take(body: Body, at: int, alignment: int, size: int) -> tuple[int, int]:
    """Where the next `size` bytes start and end. After a failure they start at 0, which is safe to read."""
    start = (at + alignment - 1) & -alignment
    if at < 0 or start + size > body.size:
        return 0, BAD
    return start, start + size


@inline
def _count(body: Body, at: int, item_bytes: int) -> tuple[int, int]:
    start, at = _take(body, at, 4, 4)
    count = int(np.int64(body.words[start >> 2]))
    if at < 0 or count * item_bytes > body.size - at:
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
    """The index in `doubles` of the first, and the next position."""
    if count == 0:
        return 0, at
    start, at = _take(body, at, 8, 8 * count)
    return start >> 3, at


@inline
def _share_frame(body: Body, start: int, length: int, frame: Ints) -> bool:
    """Whether an item's frame is empty or the same as `frame`, which it sets if that is still empty."""
    if length > 0 and body.octets[start] == ord("/"):
        start, length = start + 1, length - 1
    if length == 0:
        return True
    if frame[1] == 0:
        frame[0], frame[1] = start, length
    if length != frame[1]:
        return False
    same = True
    for i in range(length):
        same &= body.octets[start + i] == body.octets[frame[0] + i]
    return same


_BODY = Body(np.empty(0, np.uint8), np.empty(0, np.uint32), np.empty(0, np.float32), np.empty(0), 0)


@linked(_BODY, 0, np.empty(0, np.int64), np.empty((0, 7)), np.empty(0, np.int64), from_python=True)
def walk_path(body: Body, at: int, frame: Ints, poses: Floats, stamps: Ints) -> tuple[int, int]:
    """PoseStamped[] into rows of position and quaternion. Returns the count and the end."""
    count, at = _count(body, at, POSE_BYTES)
    for i in range(count):
        stamp, at = _take(body, at, 4, 8)
        start, length, at = _string(body, at)
        pose, at = _doubles(body, at, 7)
        if at < 0:
            break
        if not _share_frame(body, start, length, frame):
            return i, MIXED_FRAMES
        seconds = np.int64(body.words[stamp >> 2])
        seconds -= (seconds >> 31) << 32
        stamps[i] = seconds * 1_000_000_000 + np.int64(body.words[(stamp >> 2) + 1])
        for column in range(7):
            poses[i, column] = body.doubles[pose + column]
    return count, at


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
            found.vertices[first + k // 3, k % 3] = body.doubles[points + k]
        kind = POLYLINE if body.octets[polyline] else POLYGON
        for k in range(hole_count):
            end = first + np.int64(body.words[(holes >> 2) + k])
            if kind == POLYLINE or end - found.offsets[rings] < 3 or first + point_count - end < 3:
                return i, rings, BAD_HOLES
            rings = _add_ring(found, rings, end, kind, body.doubles[radius], i)
            kind = HOLE
        rings = _add_ring(found, rings, first + point_count, kind, body.doubles[radius], i)

        found.names[i, 0], found.names[i, 1] = name, name_length
        for column in range(6):
            found.motions[i, column] = body.doubles[velocity + column]
        found.motions[i, GROWTH] = body.doubles[growth]
        first = found.track_offsets[i]
        for k in range(4 * track_count):
            found.tracks[first + k // 4, k % 4] = body.doubles[track + k]
        found.track_offsets[i + 1] = first + track_count
    return count, rings, at


@kernel
def walk_converter_obstacles(body: Body, at: int, frame: Ints, found: Found) -> tuple[int, int]:
    """costmap_converter's ObstacleMsg[], one ring each. Returns the count and the end."""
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
        if not _share_frame(body, start, length, frame):
            return i, MIXED_FRAMES

        first = found.offsets[i]
        for k in range(3 * point_count):
            found.vertices[first + k // 3, k % 3] = body.singles[(points >> 2) + k]
        _add_ring(found, i, first + point_count, POLYGON, body.doubles[radius], i)

        found.names[i, 0], found.names[i, 1] = 8 * number, 8
        for column in range(6):
            found.motions[i, column] = body.doubles[velocity + column]
        found.motions[i, GROWTH] = 0.0
        found.track_offsets[i + 1] = 0
    return count, at


_yaw = inline(quaternion_yaw)


@kernel
def flatten_poses(poses: Floats, flat: Floats) -> None:
    for row in range(len(poses)):
        flat[row, 0], flat[row, 1] = poses[row, 0], poses[row, 1]
        flat[row, 2] = _yaw(poses[row, 3], poses[row, 4], poses[row, 5], poses[row, 6])
