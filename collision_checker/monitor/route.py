"""The stretch of a path that is to be checked."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.transforms import wrapped

APPROACH_POSES = 2
"""Before a route from the robot joins the path: the robot's own, and the same turned to the path's yaw."""

_NEARLY_AS_NEAR = 0.5
"""Metres. The robot may be on any pass that is within this of three times the nearest one's distance."""

_ON_THE_SPOT = 0.01
"""Metres. A robot that is this nearly as near to a turn on the spot may still have to make it."""


class Route(NamedTuple):
    poses: Array
    places: Array  # where each lies on the caller's path, as segment + fraction

    def at(self, index: float) -> "Route":
        """The one pose at a fractional index."""
        first = min(int(index), len(self.poses) - 1)
        last, fraction = min(first + 1, len(self.poses) - 1), index - first
        step = self.poses[last] - self.poses[first]
        step[2] = wrapped(step[2])
        place = self.places[first] + fraction * (self.places[last] - self.places[first])
        return Route((self.poses[first] + fraction * step)[np.newaxis], np.array([place]))

    def between(self, start: float, end: float) -> "Route":
        inner = slice(int(start) + 1, math.ceil(end))
        return _joined(self.at(start), Route(self.poses[inner], self.places[inner]), self.at(end))


def stretch_ahead(route: Route, robot: Array | None, lookahead: float) -> Route:
    """From the robot's pose, if given, to `lookahead` metres further along, if that is not 0.

    Where the path passes the robot more than once, the stretch starts at the first pass and the look-ahead
    counts from the last, so that nothing is skipped whichever the robot is on.
    """
    start, latest = (0.0, 0.0) if robot is None else _passes(route.poses[:, :2], robot[:2])
    end = len(route.poses) - 1.0
    if lookahead:
        along = np.append(0.0, np.hypot(*np.diff(route.poses[:, :2], axis=0).T).cumsum())
        horizon = np.interp(latest, np.arange(len(along)), along) + lookahead
        if horizon < along[-1]:
            segment = int(np.searchsorted(along, horizon, side="right")) - 1
            end = segment + (horizon - along[segment]) / (along[segment + 1] - along[segment])
    ahead = route.between(start, max(start, end))
    if robot is None:
        return ahead
    # The robot turns where it stands to the path's yaw, and then moves onto the path.
    approach = np.array([robot, (robot[0], robot[1], ahead.poses[0, 2])])
    return _joined(Route(approach, ahead.places[[0, 0]]), ahead)


def _passes(points: Array, robot: Array) -> tuple[float, float]:
    """The first and last fractional index at which the path comes by the robot."""
    if len(points) < 2:
        return 0.0, 0.0
    steps, offsets = np.diff(points, axis=0), robot - points[:-1]
    squares = (steps * steps).sum(axis=1)
    spins = squares == 0
    fractions = np.clip((offsets * steps).sum(axis=1) / np.where(spins, 1.0, squares), 0.0, 1.0)
    distances = np.hypot(*(offsets - fractions[:, np.newaxis] * steps).T)
    excess = distances - distances.min()
    is_near = excess <= np.where(spins, _ON_THE_SPOT, _NEARLY_AS_NEAR + 2 * distances.min())
    nearest = int(distances.argmin())
    first = np.flatnonzero(is_near & (fractions < 1)).min(initial=nearest)
    last = np.flatnonzero(is_near & (fractions > 0)).max(initial=nearest)
    return float(first + fractions[first]), float(last + fractions[last])


def _joined(*routes: Route) -> Route:
    return Route(*map(np.concatenate, zip(*routes)))
