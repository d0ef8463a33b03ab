"""Where moving obstacles are, and where they are going."""

import numpy as np

from ...core.geometry import Array
from ...movers import positions_of
from ...scene import PlacedMover
from ...shapes import Shape

_TRACK_POINTS = 25


def nearest(movers: list[PlacedMover], focus: Array, limit: int) -> list[PlacedMover]:
    """By where they are now."""
    if len(movers) <= limit:
        return movers
    starts = np.array([positions_of(placed.mover, np.array([placed.time_offset]))[0] for placed in movers])
    return [movers[index] for index in np.argpartition(np.hypot(*(starts - focus).T), limit)[:limit]]


def bodies(movers: list[PlacedMover], time: float) -> list[Shape]:
    shapes = (placed.mover.at(placed.time_offset + time) for placed in movers)
    return [shape for shape in shapes if shape is not None]


def tracks(movers: list[PlacedMover], horizon: float) -> Array:
    """From now until `horizon`, as (M, 2, 2) segments."""
    times = np.linspace(0, horizon, _TRACK_POINTS)
    points = np.array([positions_of(placed.mover, placed.time_offset + times) for placed in movers])
    return np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 2)
