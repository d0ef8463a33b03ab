"""What the guard asks of a base, as bounds on its twist.

1. The base hears a command within the reaction time. Each part of its twist stays between its measured value,
   zero and the commands in flight, which it may overshoot. It may speed up at any rate.
2. Told to stop, no part grows, and `seconds_to_stop` falls by at least 1 each second.
3. A car may take any of those speeds at any of those curvatures.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ..shapes import Shape

OVERSHOOT = 1.05
"""Each part of a twist may reach this multiple of its command."""

_ROLLING = 0.05
"""m/s. A slower car's twist is mostly noise, and does not show where its wheels point."""


class Twist(NamedTuple):
    x: float
    y: float
    yaw: float

    def times(self, share: float) -> "Twist":
        return Twist(self.x * share, self.y * share, self.yaw * share) if share else STOP


STOP = Twist(0.0, 0.0, 0.0)


class Base(NamedTuple):
    reaction_time: float
    deceleration: float
    angular_deceleration: float
    minimum_turning_radius: float  # 0 unless it is a car
    lateness: float = 0.0  # the part of the reaction time that is owed to a late check

    def seconds_to_stop(self, twist: Twist) -> float:
        return (abs(twist.x) + abs(twist.y)) / self.deceleration + abs(twist.yaw) / self.angular_deceleration


class Bounds(NamedTuple):
    """Of each part of a twist. Zero lies between them."""

    low: Twist
    high: Twist

    @property
    def largest(self) -> Twist:
        low, high = self
        return Twist(max(-low.x, high.x), max(-low.y, high.y), max(-low.yaw, high.yaw))


def twist_bounds(base: Base, measured: Sequence[Twist], commands: Sequence[Twist]) -> Bounds:
    """The last of the `measured` is the most trusted."""
    commands = [command.times(OVERSHOOT) for command in commands]
    forward, sideways, turning = zip(STOP, *measured, *commands)
    if base.minimum_turning_radius:
        curvatures = _curvatures(measured[-1], commands, 1 / base.minimum_turning_radius)
        turning += tuple(speed * each for speed in (min(forward), max(forward)) for each in curvatures)
    return Bounds(
        Twist(min(forward), min(sideways), min(turning)), Twist(max(forward), max(sideways), max(turning))
    )


def _curvatures(velocity: Twist, commands: Sequence[Twist], lock: float) -> tuple[float, float]:
    """The least and the greatest. A command to turn on the spot may steer a car either way."""
    if abs(velocity.x) < _ROLLING or any(command.yaw and not command.x for command in commands):
        return -lock, lock
    steered = [max(-lock, min(command.yaw / command.x, lock)) for command in commands if command.x]
    curvatures = [velocity.yaw / velocity.x, *steered]
    return min(curvatures), max(curvatures)


@functools.lru_cache(maxsize=8)
def lever_of(footprint: Shape) -> float:
    """The farthest vertex from the origin. A radius about a vertex is not changed by a turn."""
    return float(footprint._body.geometry.pieces["lever_arm"].max())


def top_speed(footprint: Shape, bounds: Bounds) -> float:
    """No point of the robot is faster, under any twist within the bounds."""
    x, y, yaw = bounds.largest
    return math.hypot(x, y) + footprint._body.reach * yaw
