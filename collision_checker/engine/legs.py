"""How long each leg of a path is, how far it turns, and how long it takes. Poses are (N, 3)."""

import math

import numpy as np

from ..core.geometry import POSE, Array
from ..core.motion import leg_between, length_of
from ..core.runtime.decorators import kernel
from ..core.runtime.memory import array_at
from .validation import for_kernels


def leg_durations(poses: Array, arcs: bool, speed: float, turn_rate: float) -> Array:
    """Each takes as long as the slower of its move and its turn."""
    durations = np.empty(max(len(poses) - 1, 0))
    _time_legs(for_kernels(poses), arcs, float(speed), float(turn_rate), False, durations)
    return durations


def pose_times(poses: Array, arcs: bool, speed: float, turn_rate: float) -> Array:
    """The sums of those, from 0."""
    times = np.empty(len(poses))
    _time_legs(for_kernels(poses), arcs, float(speed), float(turn_rate), True, times)
    return times


def leg_lengths(poses: Array, arcs: bool) -> Array:
    return leg_durations(poses, arcs, 1.0, math.inf)


def leg_turns(poses: Array) -> Array:
    """Without their signs."""
    return leg_durations(poses, False, math.inf, 1.0)


@kernel
def _time_legs(table: Array, arcs: bool, speed: float, turn_rate: float, sums: bool, seconds: Array) -> None:
    poses, total = array_at(table.ctypes.data, table.size // 3, POSE), 0.0
    for index in range(min(len(seconds), len(poses))):
        leg = leg_between(poses[index], poses[min(index + 1, len(poses) - 1)], 1, arcs)
        duration = np.maximum(length_of(leg) / speed, abs(leg.turn) / turn_rate)
        seconds[index] = total if sums else duration
        total += duration
