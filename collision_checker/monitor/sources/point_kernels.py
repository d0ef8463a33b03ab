"""Passes over a sensor's points, which are the columns of a (3, N) array."""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...core.pose.collisions import pose_is_free
from ...core.runtime.decorators import inline, kernel
from ...core.tolerances import MAX_COORDINATE

TABLE_SIDE = 256
"""Cells. `thin` remembers one box for all the cells that are a multiple of this apart."""

LOW, HIGH, CELL = 0, 3, 6
BOX_COLUMNS = 8
"""A box is its least x, y and z, its greatest, and its cell's column and row."""

OUT_OF_RANGE = -1


_NEAR = 0.1
"""Metres. Points are near each other if cells of this size that hold them touch."""


class Sieve(NamedTuple):
    """What is left out. Ranges are from x, y and z in the points' frame, and the rest is in the robot's."""

    min_height: float
    max_height: float
    min_range: float = 0.0
    max_range: float = math.inf
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    body: int = 0  # the address of a checker for a point against the robot
    left: float = math.inf  # and a box around that body
    bottom: float = math.inf
    right: float = -math.inf
    top: float = -math.inf


@inline
def _coordinate(matrix: Array, axis: int, x: float, y: float, z: float) -> float:
    return float(matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3])


@kernel
def sift(points: Array, to_robot: Array, sieve: Sieve, zeros_failed: bool, kept: Array, inside: Array) -> int:
    """Say which points are `kept`, and which of those are `inside` the body. Returns how many are readings.

    Each point is left where its ray stops showing anything: NaN if it failed, and no farther than max_range.
    """
    readings = 0
    for i in range(len(kept)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        kept[i] = inside[i] = False
        size, square = abs(x) + abs(y) + abs(z), (x - sieve.x) ** 2 + (y - sieve.y) ** 2 + (z - sieve.z) ** 2
        if not size < math.inf or (zeros_failed and size == 0) or square < sieve.min_range**2:
            points[0, i] = math.nan
            continue
        readings += 1
        if sieve.max_range < math.inf and square >= sieve.max_range**2:
            share = sieve.max_range / math.sqrt(square)
            points[0, i] = sieve.x + share * (x - sieve.x)
            points[1, i] = sieve.y + share * (y - sieve.y)
            points[2, i] = sieve.z + share * (z - sieve.z)
            continue
        height = _coordinate(to_robot, 2, x, y, z)
        if height < sieve.min_height or height > sieve.max_height:
            continue
        ahead, aside = _coordinate(to_robot, 0, x, y, z), _coordinate(to_robot, 1, x, y, z)
        is_near = sieve.left <= ahead <= sieve.right and sieve.bottom <= aside <= sieve.top
        kept[i], inside[i] = True, is_near and not pose_is_free(sieve.body, ahead, aside, 0.0, math.nan)
    return readings


@kernel
def transform(points: Array, matrix: Array, rows: Array) -> None:
    """Into the rows of an (N, 3) array."""
    for i in range(len(rows)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        for axis in range(3):
            rows[i, axis] = _coordinate(matrix, axis, x, y, z)


@inline
def _cell_near(points: Array, i: int, matrix: Array, axis: int) -> int:
    value = _coordinate(matrix, axis, points[0, i], points[1, i], points[2, i])
    return math.floor(max(-MAX_COORDINATE, min(value, MAX_COORDINATE)) / _NEAR)


@kernel
def drop_strays(points: Array, kept: Array, matrix: Array, least: int, counts: Array) -> None:
    """Keep only points among so many, seen from above. `counts` is TABLE_SIDE square, and starts as 0."""
    mask = TABLE_SIDE - 1
    for i in range(len(kept)):
        if kept[i]:
            counts[_cell_near(points, i, matrix, 1) & mask, _cell_near(points, i, matrix, 0) & mask] += 1
    for i in range(len(kept)):
        if not kept[i]:
            continue
        column, row, near = _cell_near(points, i, matrix, 0), _cell_near(points, i, matrix, 1), 0
        for cell in range(9):
            near += counts[(row + cell // 3 - 1) & mask, (column + cell % 3 - 1) & mask]
        kept[i] = near >= least


@kernel
def thin(points: Array, kept: Array, matrix: Array, cell_size: float, table: Array, boxes: Array) -> int:
    """Transform the kept points, and put a box around those of each cell. Returns the number of boxes.

    `table` starts as -1. Cells that share an entry of it may get several boxes, which loses no point.
    """
    count, scale = 0, 1 / cell_size
    for i in range(len(kept)):
        if not kept[i]:
            continue
        a, b, c = points[0, i], points[1, i], points[2, i]
        x, y, z = (
            _coordinate(matrix, 0, a, b, c),
            _coordinate(matrix, 1, a, b, c),
            _coordinate(matrix, 2, a, b, c),
        )
        if not abs(x) + abs(y) + abs(z) <= MAX_COORDINATE:
            return OUT_OF_RANGE
        column, row = np.floor(x * scale), np.floor(y * scale)
        entry = (int(row) & (TABLE_SIDE - 1)) * TABLE_SIDE + (int(column) & (TABLE_SIDE - 1))
        box = table[entry]
        if box < 0 or boxes[box, CELL] != column or boxes[box, CELL + 1] != row:
            box = table[entry] = count
            count += 1
            boxes[box, CELL], boxes[box, CELL + 1] = column, row
            for axis in range(3):
                boxes[box, LOW + axis], boxes[box, HIGH + axis] = math.inf, -math.inf
        _include(boxes, box, 0, x)
        _include(boxes, box, 1, y)
        _include(boxes, box, 2, z)
    return count


@inline
def _include(boxes: Array, box: int, axis: int, value: float) -> None:
    boxes[box, LOW + axis] = min(boxes[box, LOW + axis], value)
    boxes[box, HIGH + axis] = max(boxes[box, HIGH + axis], value)


def warm_up() -> None:
    points, matrix, kept = np.zeros((3, 1)), np.eye(3, 4), np.zeros(1, bool)
    thin(points, kept, matrix, 1.0, np.empty(0, np.int64), np.empty((1, BOX_COLUMNS)))
    sift(points, matrix, Sieve(0.0, 0.0), True, kept, kept)
    transform(points, matrix, np.empty((1, 3)))
    drop_strays(points, kept, matrix, 1, np.zeros((TABLE_SIDE, TABLE_SIDE), np.int32))
