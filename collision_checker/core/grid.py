"""Occupancy grids: their outline for distances, their cells for what is inside."""

from typing import NamedTuple

import numpy as np

from .codes import NONE
from .geometry import Array, Point, Transform, to_local, unsigned
from .runtime.decorators import inline, kernel

PATCH = 32
"""Edges are cut at every row and column that is a multiple of this, so that an update need trace only such
squares. Longer edges would also widen every look-up in the index."""


class Grid(NamedTuple):
    cells: Array  # [row, column]: the reason for a hit there, or NONE
    outside: int  # the same, beyond the cells
    resolution: float
    origin: Transform
    filled: bool  # False when only the cells' centres block
    patch: int  # the address of a Layer with the edges that updates have made, or 0


NO_GRID = Grid(np.empty((0, 0), np.uint8), 0, 1.0, Transform(0.0, 0.0, 1.0, 0.0), False, 0)


@inline
def _cell(cells: Array, outside: int, row: int, column: int) -> int:
    if 0 <= row < cells.shape[0] and 0 <= column < cells.shape[1]:
        return int(cells[row, column])
    return outside


@inline
def reason_at(grid: Grid, point: Point) -> int:
    local = to_local(point, grid.origin)
    row, column = local.y / grid.resolution, local.x / grid.resolution
    if not (0 <= row < grid.cells.shape[0] and 0 <= column < grid.cells.shape[1]):
        return grid.outside
    return int(grid.cells[int(row), int(column)]) if grid.filled else NONE


@inline
def _side(a: int, b: int) -> int:
    """The reason for a hit on the side between two cells: NONE unless just one is blocked."""
    return a + b if a == NONE or b == NONE else NONE


@inline
def _emit(edges: Array, count: int, x0: int, y0: int, x1: int, y1: int, reason: int) -> int:
    if count < len(edges):
        edge = edges[count]
        edge[0], edge[1], edge[2], edge[3], edge[4] = x0, y0, x1, y1, reason
    return count + 1


@inline
def _is_plain(cells: Array, row: int, column: int) -> bool:
    """Whether the next PATCH cells are alike, and like those to their left and below. Most of a map is."""
    if not (0 < row < cells.shape[0] and 0 < column <= cells.shape[1] - PATCH):
        return False
    upper, lower = cells[row, column - 1 :], cells[row - 1, column - 1 :]
    differences = upper[0] ^ lower[0]
    for step in range(1, PATCH + 1):
        differences |= (upper[unsigned(step)] ^ upper[0]) | (lower[unsigned(step)] ^ upper[0])
    return differences == 0


@kernel
def trace_outline(cells: Array, outside: int, open_runs: Array, edges: Array) -> int:
    """Write the edges between free and blocked as rows (x0, y0, x1, y1, reason), in cells.

    Returns their number, even if they do not all fit. `open_runs` is zeros, (columns + 1, 2).
    """
    count = 0
    for row in range(cells.shape[0] + 1):
        run_reason = run_start = column = 0
        here = below = outside
        while column <= cells.shape[1]:
            if column % PATCH == 0 and _is_plain(cells, row, column):
                column += PATCH
                continue
            left = here
            here, below = _cell(cells, outside, row, column), _cell(cells, outside, row - 1, column)

            reason = _side(here, below)
            if reason != run_reason or (reason != NONE and column % PATCH == 0):
                if run_reason != NONE:
                    count = _emit(edges, count, run_start, row, column, row, run_reason)
                run_reason, run_start = reason, column

            reason = _side(here, left)
            rising_reason, rising_start = open_runs[column, 0], open_runs[column, 1]
            if reason != rising_reason or (reason != NONE and row % PATCH == 0):
                if rising_reason != NONE:
                    count = _emit(edges, count, column, rising_start, column, row, rising_reason)
                open_runs[column, 0], open_runs[column, 1] = reason, row
            column += 1
    return count
