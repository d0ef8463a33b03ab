"""Watch what the proof assumes, and take the worse figure where the robot shows one.

The delay and the braking are measured whenever the base is told to stop, and the delay also when it is told
to start. What one such trial shows is taken at once, but lapses, since it may have been a slip. What two of
the last three show stays.
"""

import math
from collections import deque
from typing import NamedTuple

from .base import STOP, Base, Twist
from .odometry import PoseHistory, Shown

_LAPSE = 20.0
"""Seconds of driving after which a figure that was shown only once is dropped."""

_LATE_CHECK_LASTS, _PAUSE = 5.0, 2.0
"""Seconds for which a late check counts, and beyond which a gap between checks is a pause."""

_NOISE = 0.04
"""Of a speed, in the seconds that it takes to stop from it."""

_LEAST_STOP = 0.25
"""In the same seconds. A stop from a lower speed shows only noise."""

_JITTER = 0.02
"""Seconds by which a measured delay may be off."""

_SLOW_START = 0.1
"""Seconds that a base may take to speed up beyond the noise."""

_LONGEST_DELAY, _WEAKEST, _LONGEST_TRIAL = 1.0, 0.1, 10.0
"""Seconds, a share of the stated braking, and seconds. Beyond these, something else drives the base."""


class Premises(NamedTuple):
    """The figures that a proof took."""

    reaction_time: float
    deceleration: float
    angular_deceleration: float
    warnings: tuple[str, ...] = ()  # one for each way in which the robot is worse than stated


class _Figure:
    """What the last three trials showed of one figure, as an excess: 0 is as stated, and more is worse."""

    def __init__(self) -> None:
        self._trials: deque[float] = deque([0.0] * 3, maxlen=3)
        self._driven = 0.0  # at the last

    def add(self, excess: float, driven: float) -> None:
        self._trials.append(excess)
        self._driven = driven

    def excess(self, driven: float) -> float:
        return max(sorted(self._trials)[1], self._trials[-1] if driven - self._driven < _LAPSE else 0.0)


class PremiseWatch:
    """For each check: `tick`, `observe`, and then `sent`."""

    def __init__(self, stated: Base, period: float | None, is_advisory: bool = False) -> None:
        self.base = self._stated = stated
        self._period, self._is_advisory = period, is_advisory
        self._poses = PoseHistory()
        self._shown: Shown | None = None
        self._now, self._before, self._stamp = math.nan, math.nan, -math.inf
        self._velocity = self._command = STOP
        self._driven = 0.0
        self._late_checks: deque[tuple[float, float]] = deque()  # when and by how much, the worst first
        self._late_start, self._late_stop = _Figure(), _Figure()  # seconds
        self._weak, self._weak_turning = _Figure(), _Figure()  # shares of the stated time to stop
        self._start_due: float | None = None  # when the base must have heard that it is to start,
        self._stop_due: float | None = None  # or to stop
        self._braking: list[tuple[float, Twist]] = []
        self._unanswered = 0.0  # seconds for which a start has been overdue

    @property
    def premises(self) -> Premises:
        base, stated, warnings = self.base, self._stated, []
        if self._shown:
            x, y, yaw = self._shown.velocity
            speeds = f"{math.hypot(x, y):.2f} m/s and {abs(yaw):.2f} rad/s"
            warnings.append(f"the odometry's poses show more speed than its twist: taking {speeds}")
        taken = f"taking a reaction_time of {base.reaction_time:.2f} s"
        if self._lateness() > _JITTER:
            warnings.append(f"a check came {self._lateness():.2f} s late: {taken}")
        if self._delay():
            warnings.append(f"the base answers {self._delay():.2f} s later than stated: {taken}")
        for name in ("deceleration", "angular_deceleration"):
            if (figure := getattr(base, name)) < getattr(stated, name):
                warnings.append(f"the base brakes more weakly than stated: taking {figure:.2f} as {name}")
        return Premises(base.reaction_time, base.deceleration, base.angular_deceleration, tuple(warnings))

    def tick(self, time: float) -> None:
        gap = time - self._now
        self._before, self._now = self._now, time
        if gap < 0 or gap > _PAUSE:
            self._late_checks.clear()
            self._stamp, self._start_due, self._stop_due = -math.inf, None, None
        if gap > 0 and self._command != STOP:
            self._driven += min(gap, _PAUSE)
        if self._period is not None:
            lateness = gap - self._period
        else:  # all the reaction time may be the base's
            lateness = gap if gap > self._stated.reaction_time + 1e-6 else 0.0
        if lateness > 1e-6 and (gap <= _PAUSE or self._command != STOP):
            while self._late_checks and self._late_checks[-1][1] <= lateness:
                self._late_checks.pop()
            self._late_checks.append((time, lateness))
        while self._late_checks and self._late_checks[0][0] < time - _LATE_CHECK_LASTS:
            self._late_checks.popleft()
        self._take()

    def observe(self, pose: list[float], twist: Twist, stamp: float) -> Shown | None:
        """Gives what the poses show, if that is more than the twist."""
        if stamp - self._stamp < 1e-3:
            return self._shown
        self._stamp, self._shown = stamp, self._poses.add(pose, twist, stamp)
        self._velocity, time = (self._shown.velocity, self._shown.time) if self._shown else (twist, stamp)
        speed = self._stated.seconds_to_stop(self._velocity)
        if self._start_due is not None and speed > _NOISE:
            if not self._shown and self._unanswered <= _LONGEST_DELAY:
                self._late_start.add(self._unanswered, self._driven)
            self._start_due = None
        elif self._start_due is not None:
            self._unanswered = _as_delay(time - self._start_due - _SLOW_START)
        if self._stop_due is not None:
            self._braking.append((time - self._stop_due, self._velocity))
            is_at_rest = speed <= _NOISE and time > self._stop_due
            if is_at_rest or time - self._stop_due > _LONGEST_TRIAL:
                self._end_stop()
        self._take()
        return self._shown

    def sent(self, twist: Twist) -> None:
        """A command must be heard within the reaction time of the check before it."""
        before, self._command = self._command, twist
        if math.isnan(self._now) or self._is_advisory:  # then the base never hears it
            return
        due = self._now + self._stated.reaction_time - self._usual_gap()
        if twist == STOP and before != STOP:
            self._stop_due, self._braking = due, [(self._stamp - due, self._velocity)]
        elif twist != STOP and self._stop_due is not None:
            self._end_stop()
        seconds = self._stated.seconds_to_stop
        if seconds(twist) <= 3 * _NOISE:
            self._start_due = None
        elif seconds(before) <= 3 * _NOISE and seconds(self._velocity) <= _NOISE:
            self._start_due, self._unanswered = due, 0.0

    def _usual_gap(self) -> float:
        if self._period is not None:
            return self._period
        gap = self._now - self._before
        return gap if 0 < gap <= self._stated.reaction_time + 1e-6 else 0.0

    def _end_stop(self) -> None:
        """Fit a delay and a steady fall to the speeds since zero was sent."""
        samples, self._stop_due = self._braking, None
        times = [time for time, _ in samples]
        speeds = [self._stated.seconds_to_stop(twist) for _, twist in samples]
        peak = max(speeds)
        if peak < _LEAST_STOP or times[-1] < _LEAST_STOP / 2:
            return
        top = speeds.index(peak)
        held = max(time for time, speed in zip(times, speeds) if speed > peak - _NOISE)
        if held == times[-1] or held > _LONGEST_DELAY:  # it has not answered at all
            return
        falling = [i for i in range(top, len(speeds)) if peak / 5 <= speeds[i] <= peak - _NOISE]
        if not falling or speeds[falling[0]] - speeds[falling[-1]] < 2 * _NOISE:
            # Cut short, or too quick to have a slope. It shows only for how long the speed held.
            if (delay := _as_delay(held - 2 * _NOISE)) or speeds[-1] <= _NOISE:
                self._late_stop.add(delay, self._driven)
            return
        rate, onset = _fit([times[i] for i in falling], [speeds[i] for i in falling], peak)
        seconds = times[falling[-1]] - times[falling[0]]
        is_weak = rate + _NOISE / seconds < 1
        # Hard braking makes up for a late start.
        self._late_stop.add(_as_delay(onset - peak * max(1 - 1 / rate, 0.0) / 2 - _NOISE / 2), self._driven)
        turning = abs(samples[top][1].yaw) / self._stated.angular_deceleration / peak
        for figure, share in ((self._weak, 1 - turning), (self._weak_turning, turning)):
            # Axes that brake at once hide each other's weakness, so only the main one is cleared.
            if share > (0.3 if is_weak else 0.7) and (is_weak or speeds[falling[-1]] < peak / 2):
                figure.add(1 / rate - 1 if is_weak else 0.0, self._driven)

    def _lateness(self) -> float:
        return self._late_checks[0][1] if self._late_checks else 0.0

    def _delay(self) -> float:
        return max(self._late_start.excess(self._driven), self._late_stop.excess(self._driven))

    def _take(self) -> None:
        stated, driven = self._stated, self._driven
        self.base = stated._replace(
            reaction_time=stated.reaction_time + self._lateness() + self._delay(),
            lateness=self._lateness(),
            deceleration=stated.deceleration / (1 + self._weak.excess(driven)),
            angular_deceleration=stated.angular_deceleration / (1 + self._weak_turning.excess(driven)),
        )


def _as_delay(seconds: float) -> float:
    return seconds + _JITTER if seconds > _JITTER else 0.0


def _fit(times: list[float], speeds: list[float], peak: float) -> tuple[float, float]:
    """The rate at which a line through the speeds falls, and the time at which it leaves the peak."""
    time, speed = sum(times) / len(times), sum(speeds) / len(speeds)
    covariance = sum((t - time) * (s - speed) for t, s in zip(times, speeds))
    rate = max(-covariance / max(sum((t - time) ** 2 for t in times), 1e-12), _WEAKEST)
    return rate, time - (peak - speed) / rate
