"""A scene is a stack of layers, each with an index of its own."""

import copy
import functools
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.broadphase.index import bounds_of_boxes, build_index
from ..core.geometry import BOX, Array
from ..core.grid import NO_GRID, Grid
from ..core.handle import pack_layer
from ..core.layers import NO_TRACKS, Layer
from ..core.pieces import FILL, Geometry
from ..core.tolerances import EVERYWHERE
from ..core.tracks import Tracks, sweep_boxes
from .outlines import Outlines, cut, drawable


class Cells(NamedTuple):
    """A grid as the caller gave it."""

    kinds: Array  # the Reason for a hit on each cell
    outside: int
    resolution: float
    origin: tuple[float, float, float]


class StillLayer:
    """To the kernels it is one Layer or, for a grid that has been updated, two."""

    grid: Cells | None = None

    def __init__(
        self, parts: tuple[Layer, ...], outlines: Outlines | None = None, left_out: Sequence[int] = ()
    ) -> None:
        self.parts, self.given, self._left_out = parts, outlines, left_out
        self.packed = [pack_layer(part) for part in parts]
        self.size = sum(part.broadphase.size for part in parts)
        self.extent = max(part.extent for part in parts)

    @classmethod
    def of_outlines(cls, outlines: Outlines, broadphase: str) -> "StillLayer":
        return cls((index_pieces(*cut(outlines), NO_GRID, broadphase),), outlines)

    @functools.cached_property
    def outlines(self) -> Outlines | None:
        """For pictures."""
        return self.given and drawable(self.given, self._left_out)

    @property
    def grid_edges(self) -> Array:
        """A grid's outline as (M, 2, 2) segments. A cell that is taken as its centre has no length."""
        return np.empty((0, 2, 2))

    def without(self, owners: Sequence[int]) -> "StillLayer | None":
        if self.grid:
            return None
        (part,) = self.parts
        of_piece = part.geometry.pieces["owner"]
        start, end = bisect_left(of_piece, min(owners)), bisect_right(of_piece, max(owners))
        pieces = start + np.flatnonzero(np.isin(of_piece[start:end], owners))
        return StillLayer((hiding(part, pieces),), self.given, (*self._left_out, *owners))

    def __reduce__(self) -> Any:
        return _unpickled, (self.parts, self.given, self._left_out)


def _unpickled(parts: tuple[Layer, ...], outlines: Outlines | None, left_out: Sequence[int]) -> StillLayer:
    # From shared memory, arrays come read-only, which is another type to the kernels.
    return StillLayer(copy.deepcopy(parts), outlines, left_out)


def hiding(layer: Layer, items: Array) -> Layer:
    """The same layer and index, but look-ups never find these items."""
    index = layer.broadphase
    hidden = index.hidden.copy() if len(index.hidden) else np.zeros(index.size, bool)
    hidden[items] = True
    return layer._replace(broadphase=index._replace(hidden=hidden))


def index_pieces(geometry: Geometry, boxes: Array, grid: Grid, broadphase: str) -> Layer:
    has_interior = grid.cells.size > 0 or FILL in geometry.pieces["kind"]
    index = build_index(boxes, broadphase)
    bounds = (
        bounds_of_boxes(boxes[boxes["xmax"] < EVERYWHERE])
        if index.bounds.xmax == EVERYWHERE
        else index.bounds
    )
    extent = max(map(abs, bounds)) if len(boxes) else 0.0
    return Layer(geometry, index, grid, NO_TRACKS, has_interior, extent, 0, 0.0)


@dataclass(frozen=True)
class MovingLayer:
    geometry: Geometry
    tracks: Tracks
    movers: Sequence[object]  # as the caller gave them
    broadphase: str
    time_offset: float = 0.0  # the movers' time at a query's time 0

    @property
    def longest_track(self) -> int:
        movers = self.tracks.movers
        return int((movers["end_waypoint"] - movers["first_waypoint"]).max())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            state, geometry=copy.deepcopy(state["geometry"]), tracks=copy.deepcopy(state["tracks"])
        )  # writable

    def without(self, owners: Sequence[int]) -> "MovingLayer | None":
        kept = ~np.isin(self.tracks.movers["owner"], owners)
        movers = tuple(mover for mover, keep in zip(self.movers, kept) if keep)
        return (
            replace(self, tracks=self.tracks._replace(movers=self.tracks.movers[kept]), movers=movers)
            if movers
            else None
        )

    def boxes(self, start: float, end: float) -> Array:
        """Around all that each mover covers between two times of a query."""
        boxes = np.empty(len(self.movers), BOX)
        sweep_boxes(self.tracks, start + self.time_offset, end + self.time_offset, 0.0, boxes)
        return boxes

    def between(self, start: float, end: float) -> Layer:
        """Indexed by those boxes."""
        boxes = self.boxes(start, end)
        index = build_index(boxes, self.broadphase)
        return Layer(
            self.geometry,
            index,
            NO_GRID,
            self.tracks,
            len(self.geometry.pieces) > len(boxes),
            0.0,
            0,
            self.time_offset,
        )
