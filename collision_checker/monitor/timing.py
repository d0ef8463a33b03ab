"""When the robot will be at each pose, in seconds from the check."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.legs import leg_durations, pose_times
from .clock import FARTHEST_SCHEDULE, MOST_AHEAD, SECOND
from .faults import CannotCheck, Code
from .route import APPROACH_POSES, Route
from .settings import Settings

_FASTEST = 100.0
"""m/s and rad/s. Stamps that need more tell when the planner made the poses, not when to be there."""

_LONGEST_STEP = 1e6
"""Seconds, between two poses of a batch."""


def nominal_times(poses: Array, settings: Settings) -> Array:
    return pose_times(poses, settings.between == "arc", settings.nominal_speed, settings.nominal_turn_rate)


def nominal_times_of_batch(poses: Array, offsets: Array, settings: Settings) -> Array:
    """For many paths, each from 0."""
    durations = np.zeros(len(poses) + 1)
    durations[1:-1] = leg_durations(
        poses, settings.between == "arc", settings.nominal_speed, settings.nominal_turn_rate
    )
    durations[offsets] = 0.0
    # One wild pose must not spoil the sums of all the paths that follow.
    is_wild = ~(durations <= _LONGEST_STEP)
    sums = np.cumsum(np.where(is_wild, 0.0, durations))
    return np.where(is_wild, np.nan, sums)[:-1] - np.repeat(sums[offsets[:-1]], np.diff(offsets))


class Schedule(NamedTuple):
    times: Array  # for each pose of the caller's path
    is_relative: bool  # the first stamp is zero, so the drive starts whenever it is checked


def read_schedule(poses: Array, stamps: Array, now: int) -> Schedule | None:
    """None unless the stamps describe a drive that is not yet over."""
    if len(stamps) < 2 or stamps[-1] <= stamps[0]:
        return None
    is_relative = bool(stamps[0] == 0)
    times = (stamps - (0 if is_relative else now)) / SECOND
    if not (times[-1] > 0 and (np.diff(times) >= leg_durations(poses, False, _FASTEST, _FASTEST)).all()):
        return None
    if times[-1] <= FARTHEST_SCHEDULE:
        return Schedule(times, is_relative)
    if is_relative:
        return None  # only some poses, such as the goal, were stamped
    raise CannotCheck(Code.CLOCK, f"the path ends {times[-1]:.0f} s from now: check use_sim_time")


def on_schedule(route: Route, schedule: Schedule, settings: Settings) -> tuple[Route, Array]:
    times = np.interp(route.places, np.arange(len(schedule.times)), schedule.times)
    if settings.from_robot:
        # The robot joins the path at the nominal speeds. If late it stays as late, and if early it waits.
        *approach, joins = nominal_times(route.poses[: APPROACH_POSES + 1], settings)
        lateness = joins - times[0]
        times += lateness if schedule.is_relative else max(lateness, 0.0)
        times = np.maximum.accumulate(np.concatenate([approach, [joins], times[APPROACH_POSES:]]))
        route = route.at(
            np.insert(np.arange(len(route.poses), dtype=np.float64), APPROACH_POSES, APPROACH_POSES)
        )
    elif times[0] < 0 < times[-1]:
        # What should lie behind by now is checked against the obstacles as they are now.
        index = int(np.searchsorted(times, 0.0))
        present = route.uncut(index - times[index] / (times[index] - times[index - 1]), math.floor)
        route = route.at(np.insert(np.arange(len(times), dtype=np.float64), index, present))
        times = np.insert(times, index, 0.0)
    return route, np.maximum(times, 0.0)


def check_times_end_soon(end: float) -> None:
    """Times on another clock would be checked when no moving obstacle is near any more."""
    if not -MOST_AHEAD / SECOND <= end <= FARTHEST_SCHEDULE:
        reason = (
            f"the times end {end:+.1f} s from now: they count from the request's stamp; check use_sim_time"
        )
        raise CannotCheck(Code.CLOCK, reason)
