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
    _time_legs(for_kernels(poses), arcs, float(speed), float(turn_rate), durations)
    return durations


def leg_lengths(poses: Array, arcs: bool) -> Array:
    return leg_durations(poses, arcs, 1.0, math.inf)


def leg_turns(poses: Array) -> Array:
    """Without their signs."""
    return leg_durations(poses, False, math.inf, 1.0)


@kernel
def _time_legs(table: Array, arcs: bool, speed: float, turn_rate: float, durations: Array) -> None:
    poses = array_at(table.ctypes.data, table.size // 3, POSE)
    for index in range(min(len(durations), len(poses) - 1)):
        leg = leg_between(poses[index], poses[index + 1], 1, arcs)
        durations[index] = np.maximum(length_of(leg) / speed, abs(leg.turn) / turn_rate)
