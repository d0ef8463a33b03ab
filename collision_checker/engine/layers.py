"""A scene is a stack of layers, each with an index of its own."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.broadphase.index import build_index
from ..core.geometry import BOX, Array
from ..core.grid import NO_GRID, Grid
from ..core.memory import Packed
from ..core.pieces import FILL, Geometry
from ..core.queries.handle import pack_layer
from ..core.queries.state import NO_TRACKS, Layer
from ..core.tracks import Tracks, sweep_boxes
from .outlines import Outlines, cut


@dataclass(frozen=True)
class Cells:
    """A grid as the caller gave it, for pictures."""

    kinds: Array  # the Reason for a hit on each cell
    outside: int
    resolution: float
    origin: tuple[float, float, float]


@dataclass(frozen=True)
class StillLayer:
    data: Layer
    outlines: Outlines | None = None
    grid: Cells | None = None

    @classmethod
    def of_outlines(cls, outlines: Outlines, broadphase: str) -> "StillLayer":
        geometry, boxes = cut(outlines)
        return cls(index_pieces(geometry, boxes, NO_GRID, broadphase), outlines)

    @functools.cached_property
    def packed(self) -> Packed:
        return pack_layer(self.data)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "packed"}

    @property
    def grid_edges(self) -> Array:
        """A grid's outline as (M, 2, 2) segments. A cell that is taken as its centre has no length."""
        vertices, pieces = self.data.geometry
        ends = np.column_stack([pieces["first"], pieces["first"] + pieces["count"] - 1])
        return vertices.view(np.float64).reshape(-1, 2)[ends]


def index_pieces(geometry: Geometry, boxes: Array, grid: Grid, broadphase: str) -> Layer:
    has_interior = grid.cells.size > 0 or FILL in geometry.pieces["kind"]
    corners = boxes.view(np.float64)
    extent = max(corners.max(initial=0.0), -corners.min(initial=0.0))
    return Layer(
        geometry, build_index(boxes, broadphase), grid, NO_TRACKS, has_interior, float(extent), 0, 0.0
    )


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

    def between(self, start: float, end: float) -> Layer:
        """Indexed by all that each mover covers between two times of a query."""
        boxes = np.empty(len(self.movers), BOX)
        sweep_boxes(self.tracks, start + self.time_offset, end + self.time_offset, 0.0, boxes)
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
