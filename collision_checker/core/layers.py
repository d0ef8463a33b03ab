"""A footprint, and a layer of a scene, as kernels see them."""

from typing import NamedTuple

import numpy as np

from .broadphase.entries import EMPTY_INDEX, Index
from .geometry import POINT
from .grid import NO_GRID, Grid
from .narrowphase.rectangles import NO_RECTANGLE, Rectangle
from .pieces import PIECE, Geometry
from .runtime.decorators import inline
from .tracks import MOVER, WAYPOINT, Tracks


class Body(NamedTuple):
    geometry: Geometry
    reach: float  # of any point from the origin, radius included
    half_length: float  # the same along x
    half_width: float  # and along y
    has_interior: bool  # it has FILL pieces
    rectangle: Rectangle


class Layer(NamedTuple):
    """Pieces that stand still or, if there are tracks, movers. The index holds the one or the other."""

    geometry: Geometry
    broadphase: Index
    grid: Grid
    tracks: Tracks
    has_interior: bool  # something can be inside it and touch no piece
    extent: float  # the largest coordinate, if it stands still
    first_obstacle: int
    time_offset: float  # its time at the query's time 0


NO_TRACKS = Tracks(np.empty(0, MOVER), np.empty(0, WAYPOINT))
EMPTY_BODY = Body(Geometry(np.empty(0, POINT), np.empty(0, PIECE)), 0.0, 0.0, 0.0, False, NO_RECTANGLE)
EMPTY_LAYER = Layer(EMPTY_BODY.geometry, EMPTY_INDEX, NO_GRID, NO_TRACKS, False, 0.0, 0, 0.0)


@inline
def moves(layer: Layer) -> bool:
    return len(layer.tracks.movers) > 0
