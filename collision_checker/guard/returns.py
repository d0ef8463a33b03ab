"""Kernels for the remembered returns: one box for each small cell of space, and the rays that clear them.

A return is cleared only if the rays on every side of it get as far as it is. Either they pass it, or they end
there and their own returns take its place. One ray beside it is not enough: at the edge of a sensor's view
that would wear away a wall, bit by bit, as it slides out of sight.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array, Point, Record, Transform, record_type, to_world
from ..core.runtime.decorators import inline, kernel

BOX = record_type(
    x0="f8",
    y0="f8",
    z0="f8",
    x1="f8",
    y1="f8",
    z1="f8",
    dx="f8",  # it may be off by up to this either way,
    dy="f8",
    radius="f8",  # and by this much more
    odometer="f8",  # when it was last shown
    key="i8",  # of its cell and its source
    stance="i8",  # the robot's, then
    source="i4",
    is_new="?",  # all of it is in its source's newest message
    is_thin="?",  # only one or two beams met it
)

BEARINGS, ELEVATIONS = 360, 180
"""The bins of a cloud's depth image."""

RANGE_NOISE = 0.04
"""Metres by which a ray may end short of a return that it has measured again."""

_BESIDE, _CLOSE_BY = 0.1, 0.01
"""Metres. A fan needs a beam within the first on each side of a return, and far off one within the second."""

_SAME_BEAM = 1e-5
"""Metres. A beam that passes so near a return is the one that measured it, and needs no neighbour."""

_FAR_OFF = 1.5
"""Metres. Farther away, a thin post may hide between two beams. Nearer, a ghost would hold the robot."""

_LEVEL, _TILT = 0.03, 0.01
"""A fan clears what is within so many metres of its height, and so many more for each metre of range."""


_LONGEST_RAY = 1000.0
"""Metres."""


class Sensor(NamedTuple):
    """Where a message was taken."""

    x: float
    y: float
    z: float
    range_min: float
    cell_size: float


def table_for(boxes: int) -> Array:
    """An empty hash table. Its length is a power of two."""
    return np.full(2 << boxes.bit_length(), -1, np.int32)


@inline
def _key(x: float, y: float, z: float, scale: float) -> int:
    """Cells are twice as high as they are wide. Keys repeat only kilometres apart."""
    column, row = math.floor(x * scale) & 0xFFFFF, math.floor(y * scale) & 0xFFFFF
    return column | row << 20 | (math.floor(z * scale / 2) & 0x3FFF) << 40


@inline
def _slot(table: Array, boxes: Array, key: int) -> int:
    """Where the key's box is listed, or else should be."""
    slot = ((key & 0xFFFFF) * 73856093 + (key >> 20 & 0xFFFFF) * 19349663 + (key >> 40) * 83492791) >> 3
    slot &= len(table) - 1
    while table[slot] >= 0 and boxes[table[slot]].key != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def _include(box: Record, x: float, y: float, z: float) -> None:
    box.x0, box.x1 = min(box.x0, x), max(box.x1, x)
    box.y0, box.y1 = min(box.y0, y), max(box.y1, y)
    box.z0, box.z1 = min(box.z0, z), max(box.z1, z)


@kernel
def voxel_downsample(
    points: Array, errors: Array, chosen: Array, sensor: Sensor, table: Array, boxes: Array
) -> int:
    """Put a box round the chosen points of each cell. Returns how many there are, or -1 with no room."""
    scale, last_key, last, count = 1 / sensor.cell_size, -1, 0, 0
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        if not (chosen[index] and abs(x - sensor.x) + abs(y - sensor.y) + abs(z - sensor.z) < _LONGEST_RAY):
            continue
        key = _key(x, y, z, scale)
        if key != last_key:
            slot = _slot(table, boxes, key)
            if table[slot] < 0:
                if count == len(boxes):
                    return -1
                box = boxes[count]
                box.x0 = box.y0 = box.z0 = math.inf
                box.x1 = box.y1 = box.z1 = -math.inf
                box.dx = box.dy = box.radius = 0.0
                box.key, box.is_new = key, True
                table[slot] = count
                count += 1
            last_key, last = key, table[slot]
        box = boxes[last]
        _include(box, x, y, z)
        if len(errors):
            box.dx, box.dy, box.radius = errors[index, 0], errors[index, 1], errors[index, 2]
    return count


@kernel
def merge(boxes: Array, first_new: int, table: Array, kept: Array) -> None:
    """Each new box grows to hold the old one of its cell, which is not kept."""
    for index in range(first_new, len(boxes)):
        table[_slot(table, boxes, boxes[index].key)] = index
    for index in range(first_new):
        old = boxes[index]
        found = table[_slot(table, boxes, old.key)]
        if kept[index] and found >= 0:
            _include(boxes[found], old.x0, old.y0, old.z0)
            _include(boxes[found], old.x1, old.y1, old.z1)
            boxes[found].is_new = kept[index] = False


@inline
def _offset(box: Record, sensor: Sensor) -> tuple[float, float, float]:
    return (
        (box.x0 + box.x1) / 2 - sensor.x,
        (box.y0 + box.y1) / 2 - sensor.y,
        (box.z0 + box.z1) / 2 - sensor.z,
    )


BEARING, START, LENGTH, SLOPE = range(4)
"""The columns of a fan's beam, seen from above. It shows from its start to its length."""


@inline
def _beam_clears(beam: Array, distance: float, low: float, high: float) -> bool:
    if distance > beam[LENGTH] + RANGE_NOISE or (beam[START] > 0 and distance < beam[START] + RANGE_NOISE):
        return False
    height = beam[SLOPE] * distance
    return beam[LENGTH] > beam[START] and max(height - low, high - height) <= _LEVEL + _TILT * distance


@kernel
def clear_by_fan(beams: Array, sensor: Sensor, boxes: Array, kept: Array) -> None:
    """The beams are sorted by bearing."""
    for index in range(len(boxes)):
        box = boxes[index]
        x, y, _ = _offset(box, sensor)
        distance, bearing = math.sqrt(x * x + y * y), math.atan2(y, x)
        low, high = 0, len(beams)
        while low < high:
            middle = (low + high) // 2
            if beams[middle, BEARING] < bearing:
                low = middle + 1
            else:
                high = middle
        left, right = beams[low % len(beams)], beams[low - 1]
        to_left = (left[BEARING] - bearing) % math.tau * distance
        to_right = (bearing - right[BEARING]) % math.tau * distance
        left_clears = to_left <= _BESIDE and _beam_clears(
            left, distance, box.z0 - sensor.z, box.z1 - sensor.z
        )
        right_clears = to_right <= _BESIDE and _beam_clears(
            right, distance, box.z0 - sensor.z, box.z1 - sensor.z
        )
        nearest = min(to_left, to_right)
        if nearest <= _SAME_BEAM:
            kept[index] = not (left_clears if to_left <= to_right else right_clears)
        else:
            kept[index] = not (left_clears and right_clears and (nearest <= _CLOSE_BY or distance < _FAR_OFF))


@inline
def _bins(x: float, y: float, z: float) -> tuple[int, int]:
    column = int((math.atan2(y, x) / math.tau + 0.5) * BEARINGS) % BEARINGS
    row = int((math.atan2(z, math.sqrt(x * x + y * y)) / math.pi + 0.5) * (ELEVATIONS - 1) + 0.5)
    return column, row


@kernel
def draw_depths(ends: Array, sensor: Sensor, depths: Array, beams: Array) -> None:
    """Keep the shortest ray of each bin. Seen from above, the longest shows all that the others do."""
    for end in ends:
        x, y, z = _offset(end, sensor)
        column, row = _bins(x, y, z)
        depths[row, column] = min(depths[row, column], math.sqrt(x * x + y * y + z * z))
        beams[column, LENGTH] = max(beams[column, LENGTH], math.sqrt(x * x + y * y))


@inline
def _nearest_depth(
    depths: Array, column: int, row: int, across: int, up: int, span: int
) -> tuple[int, float]:
    """In one quadrant about a bin: how many bins off the nearest ray is, and its length. -1 with none."""
    for ring in range(2 * span + 1):
        for rows in range(max(ring - span, 0), min(ring, span) + 1):
            other = row + up * rows
            if 0 <= other < ELEVATIONS:
                depth = depths[other, (column + across * (ring - rows)) % BEARINGS]
                if depth < math.inf:
                    return ring, depth
    return 2 * span + 1, -1.0


@kernel
def clear_by_cloud(
    depths: Array, rows: tuple[int, int], sensor: Sensor, is_same_view: Array, boxes: Array, kept: Array
) -> None:
    """`rows` are the first and the last that hold rays."""
    lowest, highest = rows
    apart = int(highest > lowest)  # a cloud in one plane has nothing above and below
    for index in range(len(boxes)):
        box = boxes[index]
        x, y, z = _offset(box, sensor)
        distance = math.sqrt(x * x + y * y + z * z)
        column, row = _bins(x, y, z)
        # If the robot has not moved, the box has not slid out of sight, and the nearest ray is enough.
        is_same = is_same_view[index]
        kept[index] = True
        # A cloud does not say which of its rays failed on something that is too close.
        if distance < sensor.range_min + RANGE_NOISE or not (
            is_same or lowest + apart <= row <= highest - apart
        ):
            continue
        span = min(int(2.5 * sensor.cell_size / distance * BEARINGS / math.tau) + 2, 24)
        needed = distance - RANGE_NOISE - sensor.cell_size
        nearest, clears = 2 * span + 1, not is_same
        for quadrant in range(4):
            across, up = 1 - 2 * (quadrant & 1), 1 - (quadrant & 2)
            if is_same:
                ring, depth = _nearest_depth(depths, column, row, across, up, span)
                if ring < nearest:
                    nearest, clears = ring, depth >= needed
            elif _nearest_depth(depths, column + across, row + up * apart, across, up, span)[1] < needed:
                clears = False
                break
        kept[index] = not clears


def centres(boxes: Array) -> Array:
    return (
        np.column_stack([boxes["x0"] + boxes["x1"], boxes["y0"] + boxes["y1"], boxes["z0"] + boxes["z1"]]) / 2
    )


@kernel
def fill_capsules(boxes: Array, frame: Transform, ends: Array, radii: Array) -> None:
    """Seen from above, each holds a box. `ends` has two rows for each, and is in the frame's parent."""
    for index in range(len(boxes)):
        box = boxes[index]
        x, y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
        for end in range(2):
            side = 2 * end - 1
            point = to_world(Point(x + side * box.dx, y + side * box.dy), frame)
            ends[2 * index + end, 0], ends[2 * index + end, 1] = point
        radii[index] = math.hypot(box.x1 - box.x0, box.y1 - box.y0) / 2 + box.radius
