"""The velocity that the odometry's poses show, where it is more than its twist."""

import cmath
import itertools
import math
import statistics
from collections import deque
from typing import NamedTuple

from .base import Twist

_WINDOW = 0.095
"""Seconds, at least. The median of three windows is taken, so that one jump of the pose shows nothing."""

_STALE = 2.0
"""Seconds between two poses, beyond which they say little of the velocity now."""

_NOISE = Twist(0.05, 0.08, 0.08)
_SCALE_ERROR = 0.04
"""What the poses may show beyond the twist: so much in each part, and this share of it."""


class Shown(NamedTuple):
    velocity: Twist
    since: float  # each part had its value at some time after this
    time: float  # about when


class _Sample(NamedTuple):
    stamp: float
    pose: list[float]
    twist: Twist


class PoseHistory:
    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque(maxlen=256)

    def add(self, pose: list[float], twist: Twist, stamp: float) -> Shown | None:
        """None while the twist is to be believed. Stamps must increase."""
        if self._samples and not 0 < stamp - self._samples[-1].stamp <= _STALE:
            self._samples.clear()
        self._samples.append(_Sample(stamp, pose, twist))
        ends, twists = [self._samples[-1]], []
        for sample in reversed(self._samples):
            twists.append(sample.twist)
            if ends[-1].stamp - sample.stamp >= _WINDOW:
                ends.append(sample)
                if len(ends) == 4:
                    break
        else:
            return None
        windows = [_mean_twist(earlier, later) for later, earlier in itertools.pairwise(ends)]
        shown = Twist(*map(statistics.median, zip(*windows)))
        exceeds = [
            not min(0.0, *parts) - noise <= value / (1 + _SCALE_ERROR) <= max(0.0, *parts) + noise
            for value, parts, noise in zip(shown, zip(*twists), _NOISE)
        ]
        if not any(exceeds):
            return None
        # Few bases move sideways, and noise there would cost the most.
        velocity = shown if exceeds[1] else shown._replace(y=twist.y)
        return Shown(velocity, ends[-1].stamp, (ends[1].stamp + ends[2].stamp) / 2)


def _mean_twist(earlier: _Sample, later: _Sample) -> Twist:
    """The steady twist that joins two poses."""
    (x, y, yaw), seconds = earlier.pose, later.stamp - earlier.stamp
    half = math.remainder(later.pose[2] - yaw, math.tau) / 2
    chord = complex(later.pose[0] - x, later.pose[1] - y) * cmath.exp(-1j * (yaw + half))
    arc = chord * half / math.sin(half) if half else chord
    return Twist(arc.real / seconds, arc.imag / seconds, 2 * half / seconds)
