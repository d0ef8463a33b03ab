"""When the robot will be at each pose, in seconds from the check."""

import math

import numpy as np

from ..core.geometry import Array
from ..msg import PathResult
from .clock import FARTHEST_SCHEDULE, SECOND
from .refusal import Refusal
from .route import Route
from .settings import Settings

_FASTEST = 100.0
"""m/s and rad/s. Stamps that need more tell when the planner made the poses, not when to be there."""

_LONGEST_STEP = 1e6
"""Seconds, between two poses of a batch."""


def nominal_times(poses: Array, settings: Settings) -> Array:
    """Each step takes as long as the slower of its move and its turn."""
    times = np.zeros(len(poses))
    np.cumsum(_durations(poses, settings.nominal_speed, settings.nominal_turn_rate), out=times[1:])
    return times


def nominal_times_of_batch(poses: Array, offsets: Array, settings: Settings) -> Array:
    """The same for many paths, each from 0."""
    durations = np.zeros(len(poses) + 1)
    durations[1:-1] = _durations(poses, settings.nominal_speed, settings.nominal_turn_rate)
    durations[offsets] = 0.0
    # One wild pose must not spoil the sums of all the paths that follow.
    is_wild = ~(durations <= _LONGEST_STEP)
    sums = np.cumsum(np.where(is_wild, 0.0, durations))
    return np.where(is_wild, np.nan, sums)[:-1] - np.repeat(sums[offsets[:-1]], np.diff(offsets))


def stamped_times(poses: Array, stamps: Array, now: int) -> Array | None:
    """None unless the stamps describe a drive that is not yet over. If the first is zero, it starts now."""
    if len(stamps) < 2 or stamps[-1] <= stamps[0]:
        return None
    times = (stamps - (now if stamps[0] else 0)) / SECOND
    is_drive = times[-1] > 0 and (np.diff(times) >= _durations(poses, _FASTEST, _FASTEST)).all()
    if is_drive and times[0] * SECOND > FARTHEST_SCHEDULE:
        raise Refusal(
            PathResult.REASON_CLOCK, f"the path starts {times[0]:.0f} s from now: check use_sim_time"
        )
    return times if is_drive else None


def on_schedule(route: Route, schedule: Array, from_robot: bool) -> tuple[Route, Array]:
    """Time a route by `schedule`, which has a time for each pose of the caller's path."""
    times = np.interp(route.places, np.arange(len(schedule)), schedule)
    if from_robot:
        # A robot that is late stays as late, and one that is early waits.
        times -= min(times[0], 0.0)
        times[0] = 0.0
    elif times[0] < 0 < times[-1]:
        # What should lie behind by now is checked against the obstacles as they are now.
        index = int(np.searchsorted(times, 0.0))
        present = route.at(index - times[index] / (times[index] - times[index - 1]))
        route = Route(*(np.insert(whole, index, one, axis=0) for whole, one in zip(route, present)))
        times = np.insert(times, index, 0.0)
    return route, np.maximum(times, 0.0)


def _durations(poses: Array, speed: float, turn_rate: float) -> Array:
    dx, dy, turn = (poses[1:] - poses[:-1]).T
    turn = np.abs(turn - math.tau * np.rint(turn / math.tau))
    return np.maximum(np.sqrt(dx * dx + dy * dy) / speed, turn / turn_rate)
