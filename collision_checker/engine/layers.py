"""A scene is a stack of layers, each with an index of its own."""

from dataclasses import dataclass

import numpy as np

from ..core.broadphase.index import build_index
from ..core.geometry import BOX, Array, Transform
from ..core.grid import Grid
from ..core.pieces import FILL, Geometry
from ..core.queries.state import Layer
from ..core.tracks import MOVER, WAYPOINT, Tracks, sweep_boxes
from .outlines import Outlines, cut

_NO_GRID = Grid(np.empty((0, 0), np.uint8), 0, 1.0, Transform(0.0, 0.0, 1.0, 0.0), False)
_NO_TRACKS = Tracks(np.empty(0, MOVER), np.empty(0, WAYPOINT))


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
        return cls(index_pieces(geometry, boxes, _NO_GRID, broadphase), outlines)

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
        geometry, build_index(boxes, broadphase), grid, _NO_TRACKS, has_interior, float(extent), 0, 0.0
    )


@dataclass(frozen=True)
class MovingLayer:
    geometry: Geometry
    tracks: Tracks
    movers: tuple[object, ...]  # as the caller gave them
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
            _NO_GRID,
            self.tracks,
            len(self.geometry.pieces) > len(boxes),
            0.0,
            0,
            self.time_offset,
        )
