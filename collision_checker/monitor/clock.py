"""The monitor's time, in nanoseconds."""

SECOND = 1_000_000_000

MOST_AHEAD = SECOND
"""Two computers' clocks may differ by this. A stamp further ahead is from another kind of clock."""

ANOTHER_CLOCK = 1e8
"""Seconds. Data of this age has a simulation's stamp, and the node the real time."""

FARTHEST_SCHEDULE = 86_400.0
"""Seconds. So is a drive or a prediction that reaches further ahead than this."""

FARTHEST_TRANSFORM = 10 * SECOND
"""Localisers stamp their transforms ahead, but not by this much."""

_LEAST_STALL, _CATCHING_UP = 3 * SECOND // 20, SECOND // 20
"""A node looks at its queues ten times a second, and after a stall it takes this long to empty them."""

_LEAST_REWIND = SECOND // 10
_LONGEST_DELAY = 5 * SECOND
"""Of a message on its way. Fast DDS may take 3 s to send a lost fragment again."""


class Clock:
    """The time as the monitor was last told it. It is 0 until a simulation's first tick."""

    def __init__(self) -> None:
        self.now = 0
        self._rewound_from = self.rewound_to = self._farthest = 0
        self._stalled_from = self._stalled_until = 0

    def set(self, now: int) -> bool:
        """Returns whether it went back, as when a bag loops."""
        previous, self.now = self.now, now
        if previous and now - previous > _LEAST_STALL:
            self._stalled_from, self._stalled_until = previous, now
        if went_back := now < previous - _LEAST_REWIND:
            self._farthest = max(previous, self._farthest if self._has_just_rewound(previous) else 0)
            self._rewound_from, self.rewound_to = previous, now
        return went_back

    @property
    def stall(self) -> int:
        """For how long the node had not looked, if it is only now catching up; else 0."""
        return self.now - self._stalled_from if 0 <= self.now - self._stalled_until < _CATCHING_UP else 0

    def is_left_over(self, stamp: int) -> bool:
        """Whether a message with this stamp was on its way when the clock went back."""
        least = max(self.now + MOST_AHEAD, (self.now + self._rewound_from) // 2)
        return self._has_just_rewound(self.now) and least < stamp < self._farthest + FARTHEST_TRANSFORM

    def _has_just_rewound(self, now: int) -> bool:
        return self._rewound_from > 0 and now < self.rewound_to + _LONGEST_DELAY
