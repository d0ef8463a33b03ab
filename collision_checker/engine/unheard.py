"""The commands that a base may still obey.

Each gives way to the next within the reaction time of its sending. So all that count are those sent less
than that before the robot's pose was measured.
"""

import math
from typing import NamedTuple

from .stopping import Base, Twist

_SHORTEST_PERIOD = 0.01
"""Seconds. Looks that come with no time are taken to be at least this far apart."""


class Sighting(NamedTuple):
    pose: list[float]
    velocity: Twist
    age: float


class SentCommands:
    def __init__(self, reaction_time: float) -> None:
        self._reaction_time = reaction_time
        self._now = 0.0
        self._seen: Sighting | None = None
        self._sent: dict[Twist, float] = {}  # when each was last sent

    def outstanding(self, seen: Sighting, time: float | None, base: Base) -> list[Twist]:
        """Call this once for each look, and then `add`."""
        now = self._now + self._least_time_until(seen, base) if time is None else time
        since = now - seen.age - self._reaction_time
        # `min` is for a clock that has gone back.
        self._sent = {twist: min(sent, now) for twist, sent in self._sent.items() if sent > since}
        self._now, self._seen = now, seen
        return list(self._sent)

    def add(self, twist: Twist) -> None:
        self._sent[twist] = self._now

    def _least_time_until(self, seen: Sighting, base: Base) -> float:
        """Without a clock: at least as much time has passed as the robot needed to get here."""
        if self._seen is None:
            return 0.0
        (before, was, age), (pose, velocity, _) = self._seen, seen
        period = max(self._reaction_time, _SHORTEST_PERIOD)  # at most
        speed = max(math.hypot(*was[:2]), math.hypot(*velocity[:2])) + base.acceleration * period
        rate = max(abs(was.yaw), abs(velocity.yaw)) + base.angular_acceleration * period
        distance, turn = math.dist(pose[:2], before[:2]), math.remainder(pose[2] - before[2], math.tau)
        return max(_SHORTEST_PERIOD, max(distance / speed, abs(turn) / rate) + seen.age - age)
