"""The commands that a base may still obey.

Each gives way to the next within the reaction time of its sending. So all that count are those sent less
than that before the robot's velocity was measured.
"""

import math
from collections import deque

from .base import OVERSHOOT, STOP, Twist

_SHORTEST_PERIOD = 0.01
"""Seconds. Checks that come with no time are taken to be at least this far apart."""

_SPARE = 3.0
"""Seconds for which a command is kept once it is done with, in case the base turns out to be later."""


class CommandsInFlight:
    def __init__(self) -> None:
        self.now = 0.0
        self._sent: deque[tuple[float, Twist]] = deque()  # when each was last sent, the oldest first
        self._before: tuple[list[float], Twist, float] | None = None

    def advance(self, time: float) -> None:
        if time < self.now:
            self._sent = deque((sent + time - self.now, twist) for sent, twist in self._sent)
        self.now = time

    def advance_by_motion(self, pose: list[float], velocity: Twist, age: float, reaction_time: float) -> None:
        """Without a clock: at least as much time has passed as the robot needed to get here."""
        before, self._before = self._before, (pose, velocity, age)
        if before is None:
            return
        was_at, was, earlier_age = before
        twists = [was, velocity, *self.within(earlier_age + reaction_time)]
        speed = math.hypot(max(abs(each.x) for each in twists), max(abs(each.y) for each in twists))
        rate = max(abs(each.yaw) for each in twists)
        distance = math.dist(pose[:2], was_at[:2])
        turn = abs(math.remainder(pose[2] - was_at[2], math.tau))
        # Only the main motion tells the time: the other may be noise over noise.
        needed = distance / speed if speed > rate / 4 else turn / rate if rate else 0.0
        self.now += max(_SHORTEST_PERIOD, min(needed / OVERSHOOT + age - earlier_age, reaction_time))

    def within(self, seconds: float) -> list[Twist]:
        """Those sent in the last so many seconds, and the newest."""
        while len(self._sent) > 1 and self._sent[0][0] < self.now - seconds - _SPARE:
            self._sent.popleft()
        twists: list[Twist] = []
        for sent, twist in reversed(self._sent):
            if twists and sent <= self.now - seconds:
                break
            twists.append(twist)
        return [twist for twist in twists if twist != STOP]

    def add(self, twist: Twist) -> None:
        if self._sent and self._sent[-1][1] == twist:
            self._sent.pop()
        self._sent.append((self.now, twist))
