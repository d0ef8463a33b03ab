"""Obstacles that move."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .core.geometry import Array, as_records
from .core.tolerances import HALF_TURN_BAND, NEXT_TO_NOTHING
from .core.tracks import MOVER, WAYPOINT, Tracks
from .engine.layers import MovingLayer
from .engine.limits import MAX_BATCH_POSES, MAX_PATH_POSES, check_count
from .engine.outlines import cut, half_sizes
from .engine.transforms import unwrapped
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
    periods = seconds[1:] - seconds[:-1]
    if (periods < NEXT_TO_NOTHING).any():
        raise ValueError(f"times must rise, but times[{(periods < NEXT_TO_NOTHING).argmax() + 1}] does not")
    body, rate = as_shape(shape), as_amount(growth, "growth")
    since = float(seconds[0]) if before == "absent" else -math.inf
    until = float(seconds[-1]) if after == "vanish" else math.inf

    def turning(yaws: Array, twin: Mover | None) -> Mover:
        places, velocities = np.column_stack([track[:, :2], yaws]), np.zeros_like(track)
        velocities[:-1] = (places[1:] - places[:-1]) / periods[:, None]
        if after == "continue" and len(track) > 1:
            velocities[-1] = check_range(velocities[-2], "the last velocity")
        return Mover(body, np.column_stack([seconds, places, velocities]), rate, since, until, _twin=twin)

    yaws = unwrapped(track[:, 2])
    turns = yaws[1:] - yaws[:-1]
    halves = np.trunc(turns / (math.pi - HALF_TURN_BAND))
    return turning(
        yaws, turning(yaws - math.tau * np.append(0, halves.cumsum()), None) if halves.any() else None
    )


def drifting(shape: ShapeLike, velocity: ArrayLike, *, time: float = 0.0, growth: float = 0.0) -> Mover:
    """A shape, placed as at `time`, whose centroid goes straight at (vx, vy) while it spins at omega."""
    placed = as_shape(shape)
    x, y = _centroid(placed)
    start = np.array([[as_time(time, "time"), x, y, 0.0, *as_vector(velocity, 3, "velocity")]])
    return Mover(placed._shifted(-x, -y), start, as_amount(growth, "growth"), _drifts=True)


def positions_of(mover: Mover, times: Array) -> Array:
    """Where its origin is at each time, or was when it vanished."""
    return mover._poses(np.minimum(times, mover._until))[:, :2]


def moving_layer(movers: Sequence[Mover], owners: Sequence[int], broadphase: str) -> MovingLayer:
    owners = [*owners, *(owner for owner, mover in zip(owners, movers) if mover._twin)]
    movers = [*movers, *(mover._twin for mover in movers if mover._twin)]
    check_count(sum(len(mover._waypoints) for mover in movers), MAX_BATCH_POSES, "poses of tracks")
    geometry, boxes = cut(outlines_of([mover._shape for mover in movers], range(len(movers))))
    pieces, records = geometry.pieces, np.empty(len(movers), MOVER)
    piece_bounds = np.searchsorted(pieces["owner"], np.arange(len(movers) + 1))
    track_bounds = np.cumsum([0, *(len(mover._waypoints) for mover in movers)])
    records["first_piece"], records["end_piece"] = piece_bounds[:-1], piece_bounds[1:]
    records["first_waypoint"], records["end_waypoint"] = track_bounds[:-1], track_bounds[1:]
    records["since"] = [mover._since for mover in movers]
    records["until"] = [mover._until for mover in movers]
    records["growth"] = [mover._growth for mover in movers]
    records["drifts"] = [mover._drifts for mover in movers]
    records["reach"] = np.maximum.reduceat(pieces["lever_arm"] + pieces["radius"], piece_bounds[:-1])
    records["half_length"], records["half_width"] = np.maximum.reduceat(
        half_sizes(boxes), piece_bounds[:-1]
    ).T
    records["owner"] = owners
    waypoints = as_records(np.concatenate([mover._waypoints for mover in movers]), WAYPOINT)
    return MovingLayer(geometry, Tracks(records, waypoints), tuple(movers), broadphase)


def _centroid(shape: Shape) -> Array:
    """Of the area without the radius; of the outline if there is no area, and of the points if no length."""
    origin = shape.parts[0].points[0]
    area, length = np.zeros(3), np.zeros(3)  # each with its two moments
    for part in shape.parts:
        for number, ring in enumerate((part.points, *part.holes)):
            chain = (np.concatenate([ring, ring[:1]]) if part.closed else ring) - origin
            a, b = chain[:-1], chain[1:]
            sides = np.hypot(*(b - a).T)
            length += np.append(sides.sum(), sides @ (a + b) / 2)
            if part.closed:
                fans = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
                area += (
                    np.append(fans.sum(), fans @ (a + b) / 3) * np.sign(fans.sum()) * (-1 if number else 1)
                )
    if area[0] > 1e-12 * length[0] ** 2:
        return origin + area[1:] / area[0]
    if length[0] > 0:
        return origin + length[1:] / length[0]
    return np.mean([part.points[0] for part in shape.parts], axis=0)
