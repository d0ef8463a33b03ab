"""When the robot will be at each pose, in seconds from the check."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.runtime.decorators import inline, kernel
from ..engine.transforms import wrapped
from ..engine.validation import for_kernels
from .clock import FARTHEST_SCHEDULE, MOST_AHEAD, SECOND
from .faults import CannotCheck, Code
from .route import APPROACH_POSES, Route
from .settings import Settings

_FASTEST = 100.0
"""m/s and rad/s. Stamps that need more tell when the planner made the poses, not when to be there."""

_LONGEST_STEP = 1e6
"""Seconds, between two poses of a batch."""


def nominal_times(poses: Array, settings: Settings) -> Array:
    """Each step takes as long as the slower of its move and its turn."""
    times = np.zeros(len(poses))
    _nominal_durations(poses, settings).cumsum(out=times[1:])
    return times


def nominal_times_of_batch(poses: Array, offsets: Array, settings: Settings) -> Array:
    """The same for many paths, each from 0."""
    durations = np.zeros(len(poses) + 1)
    durations[1:-1] = _nominal_durations(poses, settings)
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
    if not (times[-1] > 0 and (np.diff(times) >= _durations(poses, _FASTEST, _FASTEST)).all()):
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


def _nominal_durations(poses: Array, settings: Settings) -> Array:
    return _durations(poses, settings.nominal_speed, settings.nominal_turn_rate, settings.between == "arc")


def _durations(poses: Array, speed: float, turn_rate: float, is_arc: bool = False) -> Array:
    durations = np.empty(max(len(poses) - 1, 0))
    _time_steps(for_kernels(poses), float(speed), float(turn_rate), is_arc, durations)
    return durations


_wrapped = inline(wrapped)


@kernel
def _time_steps(poses: Array, speed: float, turn_rate: float, is_arc: bool, durations: Array) -> None:
    for step in range(len(durations)):
        dx, dy = poses[step + 1, 0] - poses[step, 0], poses[step + 1, 1] - poses[step, 1]
        length, turn = math.sqrt(dx * dx + dy * dy), abs(_wrapped(poses[step + 1, 2] - poses[step, 2]))
        if is_arc and turn > 0:
            length *= turn / 2 / math.sin(turn / 2)
        durations[step] = np.maximum(length / speed, turn / turn_rate)


def warm_up() -> None:
    _durations(np.zeros((1, 3)), 1.0, 1.0)
