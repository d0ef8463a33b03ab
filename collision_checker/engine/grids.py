"""An occupancy grid as a layer, and updates to its cells."""

import bisect
import itertools
import math
import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.broadphase.lattice import Lattice, pack_lattice, rank_bits
from ..core.codes import NONE, OUTSIDE_MAP, UNKNOWN_CELL
from ..core.geometry import Array, Box, Transform
from ..core.grid import NO_GRID, PATCH, Grid, trace_outline
from ..core.handle import pack_layer
from ..core.layers import Layer
from ..core.pieces import Geometry
from .layers import Cells, StillLayer, hiding, index_pieces
from .limits import MAX_GRID_CELLS, MAX_GRID_EDGES, check_count
from .outlines import POLYLINE, Outlines, cut
from .transforms import transform_points
from .validation import as_amount, as_count, as_numbers, as_vector, check_choice, check_range

_X0, _Y0, _X1, _Y1, _REASON = range(5)
"""The columns of an edge, in cells."""

_EDGES = "edges of the grid's outline"

_CELLS_PER_EDGE = 30
"""Tracing so many cells takes as long as indexing an edge."""


class Reading(NamedTuple):
    """How a grid's values are taken."""

    threshold: int | None  # None takes only cells that every threshold reads alike
    unknown_blocks: bool
    centres: bool
    broadphase: str


def grid_layer(
    cells: ArrayLike,
    resolution: float,
    origin: ArrayLike,
    unknown: str,
    outside: str,
    threshold: int | None,
    cell_shape: str,
    broadphase: str,
) -> "GridLayer":
    check_choice(unknown, ("blocked", "free"), "unknown")
    check_choice(outside, ("blocked", "free"), "outside")
    check_choice(cell_shape, ("square", "center"), "cell_shape")
    resolution, pose = as_amount(resolution, "resolution", positive=True), as_vector(origin, 3, "origin")
    threshold = None if threshold is None else as_count(threshold, "threshold", 100)
    reading = Reading(threshold, unknown == "blocked", cell_shape == "center", broadphase)
    kinds = _classify(cells, reading)
    check_range(transform_points(np.array([kinds.shape[::-1]]) * resolution, pose), "the grid's far corner")
    x, y, yaw = pose.tolist()
    return _layer_of(
        Cells(kinds, OUTSIDE_MAP if outside == "blocked" else NONE, resolution, (x, y, yaw)), reading
    )


def _layer_of(cells: Cells, reading: Reading) -> "GridLayer":
    if reading.centres:
        return _Centres(cells, reading)
    edges = _outline(cells.kinds, cells.outside)
    return _Squares(cells, reading, _indexed(edges, cells, reading), edges, edges[:0], 0)


def _unpickled(cells: Cells, reading: Reading) -> "GridLayer":
    return _layer_of(cells._replace(kinds=np.require(cells.kinds, requirements="W")), reading)


class GridLayer(StillLayer):
    grid: Cells

    def __init__(self, parts: tuple[Layer, ...], cells: Cells, reading: Reading) -> None:
        super().__init__(parts)
        self.grid, self._reading = cells, reading

    def with_cells(self, cells: ArrayLike, row: int, column: int) -> "GridLayer":
        """A new layer, in which these values replace the cells from this row and column on."""
        return self._with_kinds(_classify(cells, self._reading), row, column)

    def with_free_cells(self, freed: Array, row: int, column: int) -> "GridLayer":
        """The same, for the cells that are true in `freed`. The others stay as they are."""
        height, width = freed.shape
        return self._with_kinds(
            self.grid.kinds[row : row + height, column : column + width] * ~freed, row, column
        )

    @property
    def has_centres(self) -> bool:
        return self._reading.centres

    def _with_kinds(self, update: Array, row: int, column: int) -> "GridLayer":
        (height, width), (rows, columns) = update.shape, self.grid.kinds.shape
        if not (0 <= row <= rows - height and 0 <= column <= columns - width):
            raise ValueError(
                f"an update of {width} x {height} cells at ({column}, {row}) is not within its grid"
            )
        window = slice(row, row + height), slice(column, column + width)
        if np.array_equal(self.grid.kinds[window], update):
            return self
        kinds = self.grid.kinds.copy()
        kinds[window] = update
        return self._changed(self.grid._replace(kinds=kinds), *window)

    def _changed(self, cells: Cells, rows: slice, columns: slice) -> "GridLayer":
        return _layer_of(cells, self._reading)

    def __reduce__(self) -> Any:
        return _unpickled, (self.grid, self._reading)


class _Squares(GridLayer):
    """The outline as first traced, less the edges that updates have hidden, and a patch of new ones."""

    def __init__(
        self, cells: Cells, reading: Reading, first: Layer, edges: Array, patch: Array, waste: int
    ) -> None:
        parts: tuple[Layer, ...] = (first,)
        if len(patch):
            new = _indexed(patch, cells, reading)
            self._with_grid = pack_layer(new)
            first = first._replace(grid=new.grid._replace(patch=self._with_grid.address))
            parts = first, new._replace(grid=NO_GRID, has_interior=False)
        super().__init__(parts, cells, reading)
        self._edges, self._patch, self._waste = edges, patch, waste

    @property
    def grid_edges(self) -> Array:
        hidden = self.parts[0].broadphase.hidden
        edges = np.concatenate([self._edges[~hidden] if len(hidden) else self._edges, self._patch])
        return _ends_of(edges, self.grid).reshape(-1, 2, 2)

    def _changed(self, cells: Cells, rows: slice, columns: slice) -> GridLayer:
        """No edge leaves the square of PATCH cells that it starts in, so only those touched are traced."""
        low = np.array([columns.start, rows.start]) // PATCH * PATCH
        high = np.array([columns.stop, rows.stop]) // PATCH * PATCH + PATCH

        def touched(edges: Array) -> Array:
            x, y = edges[:, _X0], edges[:, _Y0]
            return (x >= low[0]) & (x < high[0]) & (y >= low[1]) & (y < high[1])

        # Each update indexes the earlier ones' edges again. Start afresh once that has cost as much.
        kept = self._patch[~touched(self._patch)]
        waste = self._waste + len(kept)
        if waste > len(self._edges) + cells.kinds.size // _CELLS_PER_EDGE:
            return _layer_of(cells, self._reading)
        x, y = np.maximum(low - PATCH, 0)
        traced = _outline(cells.kinds[y : high[1] + 1, x : high[0] + 1].copy(), cells.outside)
        traced += np.array([x, y, x, y, 0], np.int32)
        patch = np.concatenate([kept, traced[touched(traced)]])
        # The edges are in the order of the rows that they end in.
        start, end = (bisect.bisect_left(self._edges[:, _Y1], row) for row in (low[1], high[1] + 1))
        first = hiding(self.parts[0], start + np.flatnonzero(touched(self._edges[start:end])))
        shown = len(self._edges) - int(np.count_nonzero(first.broadphase.hidden))
        check_count(shown + len(patch), MAX_GRID_EDGES, _EDGES)
        return _Squares(
            cells, self._reading, first._replace(grid=_grid_of(cells, True)), self._edges, patch, waste
        )


class _Centres(GridLayer):
    """Blocked cells as points, and the border if the outside blocks."""

    def __init__(self, cells: Cells, reading: Reading) -> None:
        rows, columns = cells.kinds.shape
        bits = np.zeros((rows, -(-columns // 64)), np.int64)
        bits.view(np.uint8)[:, : -(-columns // 8)] = np.packbits(cells.kinds, axis=1, bitorder="little")
        ranks = np.empty_like(bits)
        size = rank_bits(bits, ranks)
        check_count(size, MAX_GRID_EDGES, "blocked cells, taken as centres,")
        self._border = _border(rows, columns, cells.outside)
        border = _indexed(self._border, cells, reading)
        geometry = Geometry(*(_with_room(array, size) for array in border.geometry))
        self._lattice = pack_lattice(Lattice(border.grid, bits, ranks, geometry, size))
        corners = _ends_of(np.array([(0, 0, columns, rows, 0), (columns, 0, 0, rows, 0)]), cells)
        bounds = Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        index = border.broadphase._replace(
            size=border.broadphase.size + size, bounds=bounds, lattice=self._lattice.address
        )
        super().__init__(
            (border._replace(geometry=geometry, broadphase=index, extent=max(map(abs, bounds))),),
            cells,
            reading,
        )

    @property
    def grid_edges(self) -> Array:
        centres = np.argwhere(self.grid.kinds)[:, [1, 0, 1, 0]] + 0.5
        return _ends_of(np.concatenate([centres, self._border[:, :_REASON]]), self.grid).reshape(-1, 2, 2)


def _with_room(records: Array, more: int) -> Array:
    """Followed by zeros that take no memory until they are written. numpy's would, in pages of megabytes."""
    count = len(records) + more
    memory = mmap.mmap(-1, max(count * records.itemsize, 1), access=mmap.ACCESS_COPY)
    longer = np.frombuffer(memory, records.dtype, count)
    longer[: len(records)] = records
    return longer


def _classify(cells: ArrayLike, reading: Reading) -> Array:
    """The reason for a hit on each cell."""
    values = as_numbers(cells, "cells")
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"cells must have rows and columns, not the shape {values.shape}")
    if values.dtype == bool:
        raise ValueError("cells must be occupancies from 0 to 100, not booleans: multiply them by 100")
    check_count(values.size, MAX_GRID_CELLS, "cells")
    lowest = values.min()
    if not (lowest >= -1 and values.max() <= 100):
        row, column = np.argwhere(~((values >= -1) & (values <= 100)))[0]
        raise ValueError(
            f"cells[{row}, {column}] is {values[row, column]}: it must be 0 to 100, or -1 for unknown"
        )
    kinds = np.ascontiguousarray(values >= (reading.threshold or 100)).view(np.uint8)  # True is OBSTACLE
    unknown_matters = lowest < 0 and (reading.unknown_blocks or reading.threshold is None)
    unknown = (values < 0 if unknown_matters else np.empty(0, bool)).view(np.uint8)
    count = np.count_nonzero
    if reading.threshold is None and count(values) > count(kinds) + count(unknown):
        row, column = np.unravel_index(((values > 0) & (values < 100)).argmax(), values.shape)
        raise ValueError(
            f"cells[{row}, {column}] is {values[row, column]}, so say from which value a cell is occupied: "
            "threshold=100 for a costmap, threshold=65 for a map of probabilities in percent (multiply "
            "fractions by 100), or threshold=1 for a grid of 0 and 1"
        )
    if reading.unknown_blocks and lowest < 0:
        unknown *= UNKNOWN_CELL
        kinds |= unknown
    return kinds


def _outline(kinds: Array, beyond: int) -> Array:
    edges = np.empty((min(4 * kinds.size, MAX_GRID_EDGES), 5), np.int32)
    count = trace_outline(kinds, beyond, np.zeros((kinds.shape[1] + 1, 2), np.int64), edges)
    check_count(count, MAX_GRID_EDGES, _EDGES)
    return edges[:count].copy()


def _border(rows: int, columns: int, beyond: int) -> Array:
    xs, ys = ([*range(0, size, PATCH), size] if beyond else [] for size in (columns, rows))
    edges = [(x0, y, x1, y, beyond) for x0, x1 in itertools.pairwise(xs) for y in (0, rows)]
    edges += [(x, y0, x, y1, beyond) for y0, y1 in itertools.pairwise(ys) for x in (0, columns)]
    return np.array(edges, np.int32).reshape(-1, 5)


def _ends_of(edges: Array, cells: Cells) -> Array:
    return transform_points(edges[:, :_REASON].reshape(-1, 2) * cells.resolution, cells.origin)


def _grid_of(cells: Cells, filled: bool) -> Grid:
    x, y, yaw = cells.origin
    return Grid(
        cells.kinds, cells.outside, cells.resolution, Transform(x, y, math.cos(yaw), math.sin(yaw)), filled, 0
    )


def _indexed(edges: Array, cells: Cells, reading: Reading) -> Layer:
    count = len(edges)
    offsets, lines = np.arange(0, 2 * count + 1, 2, dtype=np.int64), np.full(count, POLYLINE, np.int64)
    geometry, boxes = cut(
        Outlines(_ends_of(edges, cells), offsets, lines, np.zeros(count), np.zeros(count, np.int64))
    )
    geometry.pieces["reason"] = edges[:, _REASON]
    return index_pieces(geometry, boxes, _grid_of(cells, not reading.centres), reading.broadphase)
