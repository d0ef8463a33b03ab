"""An occupancy grid as a layer."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..core.codes import NONE, OUTSIDE_MAP, UNKNOWN_CELL
from ..core.geometry import Array, Transform
from ..core.grid import Grid, trace_outline
from .layers import Cells, StillLayer, index_pieces
from .limits import MAX_GRID_CELLS, MAX_GRID_EDGES, check_count
from .outlines import POLYLINE, Outlines, cut
from .transforms import transform_points
from .validation import as_amount, as_count, as_numbers, as_vector, check_choice, check_range

_REASON = 4
"""The column of an edge, after x0, y0, x1 and y1."""


def grid_layer(
    cells: ArrayLike,
    resolution: float,
    origin: ArrayLike,
    unknown: str,
    outside: str,
    threshold: int,
    cell_shape: str,
    broadphase: str,
) -> StillLayer:
    check_choice(unknown, ("blocked", "free"), "unknown")
    check_choice(outside, ("blocked", "free"), "outside")
    check_choice(cell_shape, ("square", "center"), "cell_shape")
    resolution, pose = as_amount(resolution, "resolution", positive=True), as_vector(origin, 3, "origin")
    kinds = _classify(cells, as_count(threshold, "threshold", 100), unknown == "blocked")
    beyond = OUTSIDE_MAP if outside == "blocked" else NONE
    check_range(transform_points(np.array([kinds.shape[::-1]]) * resolution, pose), "the grid's far corner")

    edges = _outline(kinds, beyond) if cell_shape == "square" else _centres(kinds, beyond)
    count = len(edges)
    vertices = transform_points(edges[:, :_REASON].reshape(-1, 2) * resolution, pose)
    lines = np.full(count, POLYLINE, np.int64)
    offsets = np.arange(0, 2 * count + 1, 2, dtype=np.int64)
    geometry, boxes = cut(Outlines(vertices, offsets, lines, np.zeros(count), np.zeros(count, np.int64)))
    geometry.pieces["reason"] = edges[:, _REASON]

    x, y, yaw = pose.tolist()
    grid = Grid(
        kinds, beyond, resolution, Transform(x, y, math.cos(yaw), math.sin(yaw)), cell_shape == "square"
    )
    data = index_pieces(geometry, boxes, grid, broadphase)
    return StillLayer(data, grid=Cells(kinds, beyond, resolution, (x, y, yaw)))


def _classify(cells: ArrayLike, threshold: int, unknown_blocks: bool) -> Array:
    """The reason for a hit on each cell."""
    values = as_numbers(cells, "cells")
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"cells must have rows and columns, not the shape {values.shape}")
    if values.dtype == bool:
        raise ValueError("cells must be occupancies from 0 to 100, not booleans: multiply them by 100")
    check_count(values.size, MAX_GRID_CELLS, "cells")
    if not (values.min() >= -1 and values.max() <= 100):
        row, column = np.argwhere(~((values >= -1) & (values <= 100)))[0]
        raise ValueError(
            f"cells[{row}, {column}] is {values[row, column]}: it must be 0 to 100, or -1 for unknown"
        )
    kinds = np.ascontiguousarray(values >= threshold).view(np.uint8)  # True is OBSTACLE
    if unknown_blocks:
        np.putmask(kinds, values < 0, UNKNOWN_CELL)
    return kinds


def _outline(kinds: Array, beyond: int) -> Array:
    room = min(4 * kinds.size, MAX_GRID_EDGES)
    edges = np.empty((room, 5), np.int32)
    count = trace_outline(kinds, beyond, np.zeros((kinds.shape[1] + 1, 2), np.int64), edges)
    check_count(count, MAX_GRID_EDGES, "edges of the grid's outline")
    return edges[:count]


def _centres(kinds: Array, beyond: int) -> Array:
    """Blocked cells as edges of no length, and the border if the outside blocks."""
    check_count(int(np.count_nonzero(kinds)), MAX_GRID_EDGES, "blocked cells, taken as centres,")
    rows, columns = np.nonzero(kinds)
    centres = np.column_stack([columns + 0.5, rows + 0.5] * 2 + [kinds[rows, columns]])
    return np.concatenate([centres, _outline(np.zeros_like(kinds), beyond)]) if beyond else centres
