"""The stretch of a path that is to be checked."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import POSE, Array, as_records
from ..core.motion import place_along
from ..core.tolerances import HALF_TURN_BAND
from ..engine.transforms import wrapped
from ..results import Reason
from .faults import CannotCheck

APPROACH_POSES = 2
"""Before a route from the robot joins the path: the robot's own, and the same turned to the path's yaw."""

_NEARLY_AS_NEAR = 0.5
"""Metres. The robot may be on any pass that is within this of three times the nearest one's distance."""

_ON_THE_SPOT = 0.01
"""Metres. A robot that is this nearly as near to a turn on the spot may still have to make it."""

_ONE_PASS = 0.25
"""Metres along the path. Among still obstacles, the first of the places within this covers the rest."""

_GENTLE_TURN = 0.05
"""Radians. Such an arc is a ten-thousandth longer than its chord."""

_MOST_POSES, _POSES_PER_STRETCH = 2_000_000, 1000
"""Of all the stretches, each of which costs as much to make as so many poses."""


class Route(NamedTuple):
    poses: Array
    places: Array  # where each lies on the caller's path, as segment + fraction
    is_arc: bool = False
    only_timed: int = 0  # so many poses at its start are not checked

    def at(self, indices: Array) -> "Route":
        """The poses at fractional indices."""
        given, poses = self.poses if len(self.poses) > 1 else self.poses[[0, 0]], np.empty((len(indices), 3))
        place_along(as_records(given, POSE), self.is_arc, indices, as_records(poses, POSE))
        return self._replace(poses=poses, places=np.interp(indices, np.arange(len(self.places)), self.places))

    def between(self, start: float, end: float) -> "Route":
        start, end = self.uncut(start, math.floor), self.uncut(end, math.ceil)
        return self.at(np.concatenate([[start], np.arange(int(start) + 1, math.ceil(end)), [end]]))

    def uncut(self, index: float, to_whole: Callable[[float], int]) -> float:
        """A half turn is checked both ways round, which a cut in it would decide."""
        turn = self.poses[math.ceil(index), 2] - self.poses[math.floor(index), 2]
        return float(to_whole(index)) if _is_half(turn) else index

    def in_gentle_arcs(self) -> "Route":
        """The same curve, in legs that are near enough to their chords to be measured by them."""
        turns = np.diff(self.poses[:, 2])
        return self.divided(np.where(_is_half(turns), 1, 1 + np.abs(wrapped(turns)) // _GENTLE_TURN))

    def divided(self, counts: Array) -> "Route":
        """With each leg in so many equal parts."""
        bounds = np.append(0.0, counts.cumsum())
        if bounds[-1] > _MOST_POSES + len(counts):
            raise CannotCheck(Reason.TOO_LARGE, "the path is too long to follow so finely")
        return self.at(np.interp(np.arange(bounds[-1] + 1), bounds, np.arange(len(bounds))))


def _is_half(turn: Any) -> Any:
    return np.abs(wrapped(turn)) >= math.pi - HALF_TURN_BAND


def stretches_ahead(route: Route, robot: Array | None, lookahead: float, is_timed: bool) -> list[Route]:
    """From the robot's pose, if given, to `lookahead` metres further along, if that is not 0.

    Where the path passes the robot more than once it may be on any pass, so each starts a stretch. The
    look-ahead counts from the last. `is_timed`: obstacles move, so even passes close together differ.
    """
    route = route.in_gentle_arcs() if route.is_arc else route
    steps = np.diff(route.poses[:, :2], axis=0)
    along = np.append(0.0, np.hypot(*steps.T).cumsum())
    starts = np.zeros(1) if robot is None else _passes(route.poses[:, :2], steps, robot[:2])
    distances, end = np.interp(starts, np.arange(len(along)), along), len(along) - 1.0
    if lookahead and (horizon := distances[-1] + lookahead) < along[-1]:
        segment = int(np.searchsorted(along, horizon, side="right")) - 1
        end = segment + (horizon - along[segment]) / (along[segment + 1] - along[segment])
    if robot is None:
        return [route.between(0.0, end)]
    if not is_timed:
        starts = starts[np.unique((distances - distances[0]) // _ONE_PASS, return_index=True)[1]]
    if len(starts) * (end - starts[0] + _POSES_PER_STRETCH) > _MOST_POSES + len(along):
        raise CannotCheck(
            Reason.TOO_LARGE, f"the path passes the robot {len(starts):,} times: too often to check"
        )
    stretches = [_from_robot(robot, route.between(start, max(start, end))) for start in starts.tolist()]
    # The way to a pass that the robot is not on may lead through a wall, or need a half turn in an aisle.
    efforts = [
        math.dist(robot[:2], s.poses[2, :2]) + abs(wrapped(s.poses[2, 2] - robot[2])) for s in stretches
    ]
    approached = (0, efforts.index(min(efforts)))
    return [
        s if number in approached else s._replace(only_timed=APPROACH_POSES)
        for number, s in enumerate(stretches)
    ]


def _from_robot(robot: Array, ahead: Route) -> Route:
    """The robot turns where it stands to the path's yaw, and then moves onto the path."""
    approach = np.array([robot, (robot[0], robot[1], ahead.poses[0, 2])])
    return Route(
        np.vstack([approach, ahead.poses]), np.append(ahead.places[[0, 0]], ahead.places), ahead.is_arc
    )


def pulling_away(stretch: Route, distance: float, angle: float, is_round: bool) -> Route:
    """The same stretch from the robot, which first drives so far straight, and only then turns onto the path.

    A round robot heads for the path. Any other keeps its heading, if the path lies within `angle` of that.
    """
    (x, y, yaw), path = stretch.poses[0], stretch.poses[APPROACH_POSES:, :2]
    along = np.append(0.0, np.hypot(*np.diff(path, axis=0).T).cumsum())
    if stretch.only_timed or not along[-1] > distance:
        return stretch
    start = APPROACH_POSES + np.interp(distance, along, np.arange(len(along)))
    rest = stretch.between(start, len(stretch.poses) - 1.0)
    bearing = math.atan2(rest.poses[0, 1] - y, rest.poses[0, 0] - x)
    if not is_round and abs(wrapped(bearing - yaw)) > angle:
        return stretch
    heading = bearing if is_round else yaw
    rest = _from_robot(
        np.array([x + distance * math.cos(heading), y + distance * math.sin(heading), yaw]), rest
    )
    return rest._replace(
        poses=np.vstack([stretch.poses[0], rest.poses]), places=np.append(stretch.places[0], rest.places)
    )


def nearest_points(points: Array, robot: Array) -> tuple[Array, Array]:
    """For each segment, how far along it the robot is nearest, and how near."""
    (dx, dy), (x, y) = np.diff(points, axis=0).T, (robot - points[:-1]).T
    squares = dx * dx + dy * dy
    fractions = np.clip((x * dx + y * dy) / np.where(squares, squares, 1.0), 0.0, 1.0)
    return fractions, np.hypot(x - fractions * dx, y - fractions * dy)


def _passes(points: Array, steps: Array, robot: Array) -> Array:
    """Where the robot may be, as rising fractional indices: the local minima of its distance."""
    squares = steps[:, 0] ** 2 + steps[:, 1] ** 2
    moves = np.flatnonzero(squares)
    if len(moves) == 0:
        return np.arange(len(points), dtype=np.float64)
    fractions, distances = nearest_points(points, robot)
    nearest, shares = distances.min(), fractions[moves]
    is_least = (np.append(shares[:-1] < 1, True)) & ((shares > 0) | np.append(True, shares[:-1] == 1))
    least = moves[is_least & (distances[moves] <= _NEARLY_AS_NEAR + 3 * nearest)]
    # A turn or a wait on the spot may be still to come, or over.
    halts = np.flatnonzero((squares == 0) & (distances <= nearest + _ON_THE_SPOT))
    return np.unique(np.concatenate([least + fractions[least], halts, halts + 1]))
