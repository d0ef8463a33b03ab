"""Obstacles that move."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .core.geometry import Array
from .engine.fleets import Fleet, centroids, layer_of, waypoints_of
from .engine.layers import MovingLayer
from .engine.limits import MAX_BATCH_POSES, MAX_PATH_POSES, check_count
from .engine.outlines import HOLE, POLYLINE
from .engine.validation import as_amount, as_numbers, as_table, as_time, as_vector, check_choice, check_range
from .shapes import Shape, ShapeLike, as_shape, outlines_of


@dataclass(frozen=True, eq=False, repr=False)
class Mover:
    """A shape with its motion. Make one with `moving` or `drifting`."""

    _shape: Shape
    _waypoints: Array  # rows of WAYPOINT
    _growth: float
    _since: float = -math.inf
    _until: float = math.inf
    _drifts: bool = False
    _twin: "Mover | None" = None  # the same, with every half turn made the other way round

    def at(self, time: float) -> Shape | None:
        """The shape as placed and grown at a time; None before it appears and once it has vanished."""
        if not self._since - 4 * math.ulp(time) <= time <= self._until + 4 * math.ulp(time):
            return None
        placed = self._shape.at(self._poses(np.array([time]))[0])
        inflation = self._growth * max(time - self._waypoints[0, 0], 0.0)
        return Shape(part._replace(radius=part.radius + inflation) for part in placed.parts)

    def _poses(self, times: Array) -> Array:
        last = self._waypoints[np.searchsorted(self._waypoints[1:, 0], times, side="right")]
        elapsed = times - last[:, 0] if self._drifts else np.maximum(times - last[:, 0], 0.0)
        return last[:, 1:4] + last[:, 4:] * elapsed[:, None]


def moving(
    shape: ShapeLike,
    times: ArrayLike,
    poses: ArrayLike,
    after: str = "stay",
    *,
    before: str = "stay",
    growth: float = 0.0,
) -> Mover:
    """A shape that passes (N, 3) poses at rising times.

    Before the first it will "stay" there, or be "absent". After the last it will "stay", "vanish" or
    "continue" at its last velocity. From the first time on it widens by `growth` metres a second.
    """
    check_choice(before, ("stay", "absent"), "before")
    check_choice(after, ("stay", "vanish", "continue"), "after")
    track = check_range(as_table(poses, (3,), "poses", MAX_PATH_POSES), "poses")
    seconds = as_numbers(times, "times")
    if seconds.shape != (len(track),) or len(track) == 0:
        raise ValueError(
            f"a track needs poses and a time for each, not {len(track)} poses and times {seconds.shape}"
        )
    seconds = check_range(seconds.astype(np.float64), "times")
    waypoints, twin, doubtful = waypoints_of(
        np.column_stack([seconds, track]), np.array([0, len(track)]), after == "continue", lambda _: ""
    )
    since = float(seconds[0]) if before == "absent" else -math.inf
    until = float(seconds[-1]) if after == "vanish" else math.inf
    mover = Mover(as_shape(shape), waypoints, as_amount(growth, "growth"), since, until)
    return replace(mover, _twin=replace(mover, _waypoints=twin)) if doubtful[0] else mover


def drifting(shape: ShapeLike, velocity: ArrayLike, *, time: float = 0.0, growth: float = 0.0) -> Mover:
    """A shape, placed as at `time`, whose centroid goes straight at (vx, vy) while it spins at omega."""
    placed = as_shape(shape)
    outlines = outlines_of([placed], [0])
    x, y = centroids(outlines, np.array([0, len(outlines.kinds)]))[0]
    start = np.array([[as_time(time, "time"), x, y, 0.0, *as_vector(velocity, 3, "velocity")]])
    return Mover(placed._shifted(-x, -y), start, as_amount(growth, "growth"), _drifts=True)


def positions_of(mover: Mover, times: Array) -> Array:
    """Where its origin is at each time, or was when it vanished."""
    return mover._poses(np.minimum(times, mover._until))[:, :2]


def moving_layer(movers: Sequence[Mover], owners: Sequence[int], broadphase: str) -> MovingLayer:
    owners = [*owners, *(owner for owner, mover in zip(owners, movers) if mover._twin)]
    movers = [*movers, *(mover._twin for mover in movers if mover._twin)]
    columns = {
        "since": np.array([mover._since for mover in movers]),
        "until": np.array([mover._until for mover in movers]),
        "growth": np.array([mover._growth for mover in movers]),
        "drifts": np.array([mover._drifts for mover in movers]),
        "owner": np.array(owners),
    }
    bounds = np.cumsum([0, *(len(mover._waypoints) for mover in movers)])
    check_count(bounds[-1], MAX_BATCH_POSES, "poses of tracks")
    outlines = outlines_of([mover._shape for mover in movers], range(len(movers)))
    fleet = Fleet(outlines, np.concatenate([mover._waypoints for mover in movers]), bounds, columns)
    return layer_of(fleet, tuple(movers), broadphase)


class MoversOfFleet(Sequence[Mover]):
    """Each is made only when it is asked for, as for a picture."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    def __len__(self) -> int:
        return len(self._fleet.bounds) - 1

    def __getitem__(self, index: Any) -> Any:
        outlines, waypoints, bounds, columns = self._fleet
        number = range(len(self))[index]
        parts: list[Any] = []
        for ring in range(*np.searchsorted(outlines.owners, (number, number + 1))):
            points = outlines.vertices[outlines.offsets[ring] : outlines.offsets[ring + 1]]
            if outlines.kinds[ring] == HOLE:
                parts[-1][1].append(points)
            else:
                parts.append((points, [], outlines.radii[ring], outlines.kinds[ring] != POLYLINE))
        motion = (columns[name][number].item() for name in ("growth", "since", "until", "drifts"))
        return Mover(Shape(parts), waypoints[bounds[number] : bounds[number + 1]], *motion)
