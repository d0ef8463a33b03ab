"""Thin a cloud to one box for each cell of the floor. Points are the columns of a (3, N) array."""

import math

import numpy as np

from ..core.geometry import Array
from ..core.runtime.decorators import inline, kernel
from .limits import MAX_COORDINATE
from .validation import IN_RANGE

FINEST_CELL = 1e-3

_TABLE_SIDE = 256
"""Cells. Those that are a multiple of this apart share an entry of the table, and form a chain."""

_LONGEST_SEARCH = 16
"""Boxes of a chain. A cell that is not found among them gets another box, which loses no point."""

_LOW, _HIGH, _CELL, _NEXT, _COLUMNS = 0, 3, 6, 8, 9
"""A box is its least x, y and z, its greatest, its cell's column and row, and the next box of its chain."""

_OUT_OF_RANGE = -1


def thin(points: Array, kept: Array, matrix: Array, cell_size: float) -> tuple[Array, Array, Array]:
    """The centres, radii and half heights of upright cylinders that hold the kept points, transformed."""
    table, boxes = np.full(_TABLE_SIDE**2, -1, np.int64), np.empty((np.count_nonzero(kept), _COLUMNS))
    count = _fill_boxes(points, kept, matrix, cell_size, table, boxes)
    if count == _OUT_OF_RANGE:
        raise ValueError(f"a cloud's points must be {IN_RANGE}")
    low, high = boxes[:count, _LOW:_HIGH], boxes[:count, _HIGH:_CELL]
    halves = (high - low) / 2
    return low + halves, np.hypot(halves[:, 0], halves[:, 1]), halves[:, 2]


@inline
def coordinate(matrix: Array, axis: int, x: float, y: float, z: float) -> float:
    return float(matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3])


@kernel
def _fill_boxes(
    points: Array, kept: Array, matrix: Array, cell_size: float, table: Array, boxes: Array
) -> int:
    """Returns the number of boxes. `table` starts as -1."""
    count, scale = 0, 1 / cell_size
    for i in range(len(kept)):
        if not kept[i]:
            continue
        a, b, c = points[0, i], points[1, i], points[2, i]
        x, y, z = (
            coordinate(matrix, 0, a, b, c),
            coordinate(matrix, 1, a, b, c),
            coordinate(matrix, 2, a, b, c),
        )
        if not abs(x) + abs(y) + abs(z) <= MAX_COORDINATE:
            return _OUT_OF_RANGE
        column, row = np.floor(x * scale), np.floor(y * scale)
        entry = (int(row) & (_TABLE_SIDE - 1)) * _TABLE_SIDE + (int(column) & (_TABLE_SIDE - 1))
        box = _box_of(boxes, table[entry], column, row)
        if box < 0:
            box = count
            count += 1
            boxes[box, _CELL], boxes[box, _CELL + 1] = column, row
            boxes[box, _NEXT] = table[entry]
            table[entry] = box
            for axis in range(3):
                boxes[box, _LOW + axis], boxes[box, _HIGH + axis] = math.inf, -math.inf
        _include(boxes, box, 0, x)
        _include(boxes, box, 1, y)
        _include(boxes, box, 2, z)
    return count


@inline
def _box_of(boxes: Array, box: int, column: float, row: float) -> int:
    """A cell's, in the chain that starts at `box`; or -1."""
    for _ in range(_LONGEST_SEARCH):
        if box < 0 or (boxes[box, _CELL] == column and boxes[box, _CELL + 1] == row):
            return box
        box = int(boxes[box, _NEXT])
    return -1


@inline
def _include(boxes: Array, box: int, axis: int, value: float) -> None:
    boxes[box, _LOW + axis] = min(boxes[box, _LOW + axis], value)
    boxes[box, _HIGH + axis] = max(boxes[box, _HIGH + axis], value)
