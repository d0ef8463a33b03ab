"""The monitor's time, in nanoseconds."""

SECOND = 1_000_000_000

MOST_AHEAD = SECOND
"""Two computers' clocks may differ by this. A stamp further ahead is from another kind of clock."""

FARTHEST_SCHEDULE = 86_400.0
"""Seconds. So is a drive or a prediction that reaches further ahead than this."""

_LEAST_REWIND = SECOND // 10


class Clock:
    """The time as the monitor was last told it. It is 0 until a simulation's first tick."""

    def __init__(self) -> None:
        self.now = 0

    def set(self, now: int) -> bool:
        """Returns whether it went back, as when a bag loops."""
        previous, self.now = self.now, now
        return now < previous - _LEAST_REWIND
