"""The node's time, in nanoseconds."""

from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time

SECOND = 1_000_000_000

MOST_AHEAD = SECOND
"""Two computers' clocks may differ by this. A stamp further ahead is from another kind of clock."""

FARTHEST_SCHEDULE = 86_400.0
"""Seconds. So is a drive or a prediction that reaches further ahead than this."""


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * SECOND + stamp.nanosec)


def as_stamp(time: int) -> Time:
    seconds = min(time // SECOND, 2**31 - 1)
    return Time(sec=seconds, nanosec=time - seconds * SECOND)


class Clock:
    """Calls `on_rewind` before it gives out a time that has gone back, as when a bag loops."""

    _LEAST_REWIND = SECOND // 10

    def __init__(self, ros_clock: Any, on_rewind: Callable[[int], None]) -> None:
        self._ros_clock, self._on_rewind = ros_clock, on_rewind
        self._last = 0

    def now(self) -> int:
        previous, self._last = self._last, self._ros_clock.now().nanoseconds
        if self._last < previous - self._LEAST_REWIND:
            self._on_rewind(self._last)
        return self._last
