"""Passes over a sensor's points, which are the columns of a (3, N) array."""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...core.jit import inline, kernel
from ...core.queries.pose.collisions import pose_is_free
from ...core.tolerances import MAX_COORDINATE

TABLE_SIDE = 256
"""Cells. `thin` remembers one box for all the cells that are a multiple of this apart."""

LOW, HIGH, CELL = 0, 3, 6
BOX_COLUMNS = 8
"""A box is its least x, y and z, its greatest, and its cell's column and row."""

OUT_OF_RANGE = -1


class Sieve(NamedTuple):
    """What is left out, in the robot's frame."""

    min_height: float
    max_height: float
    body: int = 0  # the address of a checker for a point against the robot
    left: float = math.inf  # and a box around that body
    bottom: float = math.inf
    right: float = -math.inf
    top: float = -math.inf


@inline
def _coordinate(matrix: Array, axis: int, x: float, y: float, z: float) -> float:
    return float(matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3])


@kernel
def sift(points: Array, to_robot: Array, sieve: Sieve, zeros_failed: bool, kept: Array) -> int:
    """Say which points are `kept`. Returns how many are readings at all, kept or not."""
    readings = 0
    for i in range(len(kept)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        kept[i] = False
        size = abs(x) + abs(y) + abs(z)
        if not size < math.inf or (zeros_failed and size == 0):
            continue
        readings += 1
        height = _coordinate(to_robot, 2, x, y, z)
        if height < sieve.min_height or height > sieve.max_height:
            continue
        ahead, aside = _coordinate(to_robot, 0, x, y, z), _coordinate(to_robot, 1, x, y, z)
        is_near = sieve.left <= ahead <= sieve.right and sieve.bottom <= aside <= sieve.top
        kept[i] = not is_near or pose_is_free(sieve.body, ahead, aside, 0.0, math.nan)
    return readings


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
    sift(points, matrix, Sieve(0.0, 0.0), True, kept)
