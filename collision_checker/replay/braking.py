"""The braking and the delay that a base shows in its recorded stops."""

from collections import deque
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array

_WINDOW = 10.0
"""Seconds. A stop is measured from the top speed within this before its end."""

_HIGH, _LOW = 0.8, 0.2
"""Shares of that speed between which it is timed, clear of the noise at either end."""

_ABRUPT = 0.5
"""Commands that fall in this share of the time that the base takes ask for all its braking."""


class Stop(NamedTuple):
    deceleration: float
    delay: float  # from the command's fall to the start of the speed's
    is_abrupt: bool  # or else the base only followed gentle commands, and may brake harder


class Stops:
    """Of one axis, whose speeds have no sign. Stops from below `least_speed` show only noise."""

    def __init__(self, least_speed: float) -> None:
        self.found: list[Stop] = []
        self._least_speed, self._top = least_speed, 0.0
        self._commands: deque[tuple[float, float]] = deque()
        self._speeds: deque[tuple[float, float]] = deque()

    def command(self, time: float, speed: float) -> None:
        _append(self._commands, time, speed)

    def measure(self, time: float, speed: float) -> None:
        if not self._speeds and not (self._commands and self._commands[-1][1] > speed):
            return  # the last stop is still ending
        _append(self._speeds, time, speed)
        self._top = max(self._top, speed)
        if self._top >= self._least_speed and speed <= _LOW * self._top:
            self._top = max(speed for _, speed in self._speeds)
            if speed <= _LOW * self._top:
                if self._top >= self._least_speed and self._commands:
                    self._time_stop(np.array(self._speeds), np.array(self._commands))
                self._speeds.clear()
                self._top = 0.0

    def _time_stop(self, speeds: Array, commands: Array) -> None:
        levels = _HIGH * self._top, _LOW * self._top
        if not commands[-1, 1] <= levels[1] < levels[0] < commands[:, 1].max():
            return  # something else stopped it
        told, told_end = (commands[np.flatnonzero(commands[:, 1] > level)[-1] + 1, 0] for level in levels)
        start, end = (_crossing(speeds, level) for level in levels)
        if end > start >= told:
            # Before the upper level, the base had been slowing for longer than the commands had.
            head_start = max(end - start - (told_end - told), 0.0) * (1 - _HIGH) / (_HIGH - _LOW)
            deceleration, delay = (levels[0] - levels[1]) / (end - start), max(start - told - head_start, 0.0)
            self.found.append(Stop(deceleration, delay, told_end - told <= _ABRUPT * (end - start)))


def _crossing(speeds: Array, level: float) -> float:
    """When they last fell through it."""
    last = np.flatnonzero(speeds[:, 1] > level)[-1]
    return float(np.interp(level, speeds[[last + 1, last], 1], speeds[[last + 1, last], 0]))


def _append(samples: deque[tuple[float, float]], time: float, speed: float) -> None:
    if samples and time < samples[-1][0]:
        samples.clear()  # the clock went back
    samples.append((time, speed))
    while len(samples) > 2 and samples[1][0] < time - _WINDOW:
        samples.popleft()
