"""What the guard would have done in a replay, for a person and for a program."""

import json
import math
from collections import defaultdict
from typing import Any

from ..engine.text import plain
from ..monitor.faults import Code
from ..replay.braking import Stop
from ..replay.guard import GuardCheck, GuardReplay
from .replay_report import as_place, without_figures
from .report import json_value
from .terminal import EXIT_COLLISION, EXIT_FREE, EXIT_UNKNOWN

_PASSED, _LIMITED, _FAULT = "passed", "limited for what was in the way", "stopped for a fault"


def guard_json(check: GuardCheck) -> str:
    decision = check.decision
    record = {
        "bag_time": check.bag_time,
        "command": check.command,
        "twist": decision.twist,
        "share": decision.share,
        "limited": decision.is_limited,
        "reason": decision.why.reason,
        "reason_code": decision.why.code.name,
        "source": decision.why.source or None,
        "obstacle": decision.obstacle or None,
        "point": json_value(decision.result.point) if decision.result and decision.is_in_the_way else None,
    }
    return json.dumps(record, allow_nan=False)


class GuardTimeline:
    def __init__(self, replay: GuardReplay) -> None:
        self._replay, self._gist = replay, tuple[Any, ...]()
        self._seconds: dict[str, float] = defaultdict(float)
        self._outcome, self._time = "", 0.0
        self._has_decided = self._has_lapsed = False
        self._hardest: GuardCheck | None = None

    def add(self, check: GuardCheck) -> str:
        """Returns a line if the decision has changed."""
        decision, hardest = check.decision, self._hardest
        self._seconds[self._outcome] += check.bag_time - self._time
        self._outcome, self._time = _outcome(check), check.bag_time
        self._has_lapsed |= self._has_decided and self._outcome == _FAULT
        self._has_decided |= self._outcome in (_PASSED, _LIMITED)
        if self._outcome == _LIMITED and (not hardest or decision.share < hardest.decision.share):
            self._hardest = check
        cause = decision.why.source if decision.is_in_the_way else without_figures(str(decision.why))
        previous, self._gist = self._gist, (decision.why.code, decision.share > 0, cause)
        return "" if self._gist == previous else plain(f"{check.bag_time:8.2f} s  {_cause(check)}")

    @property
    def ends_without_a_transform(self) -> bool:
        return self._gist[:1] == (Code.NO_TRANSFORM,)

    def exit_status(self, is_whole: bool) -> int:
        """Every recording starts with data missing, and a driver may fall silent."""
        if self._hardest:
            return EXIT_COLLISION
        return EXIT_FREE if is_whole and self._has_decided and not self._has_lapsed else EXIT_UNKNOWN

    def summary(self, is_whole: bool) -> str:
        replay, own = self._replay, self._replay.settings
        shares = ", ".join(f"{self._seconds[name]:.2f} s {name}" for name in (_PASSED, _LIMITED, _FAULT))
        lines = [f"of the commands to move in {self._time:.2f} s: {shares}"]
        if not is_whole:
            lines.append("the bag is cut off or damaged: what is missing, and all after it, was not checked")
        if check := self._hardest:
            lines.append(f"limited most at {check.bag_time:.2f} s: {_cause(check)}")
        lines.append(
            _braking(replay.stops.found, "deceleration", own.deceleration or own.acceleration, "m/s^2")
        )
        stated = own.angular_deceleration or own.angular_acceleration
        lines.append(_braking(replay.turning_stops.found, "angular_deceleration", stated, "rad/s^2"))
        if stops := replay.stops.found + replay.turning_stops.found:
            delay = max(stop.delay for stop in stops)
            needed = delay + 1 / replay.check_rate
            advice = f"; raise it to {needed:.2f}" if needed > own.reaction_time + 0.005 else ""
            lines.append(f"delay: up to {delay:.2f} s, with a reaction_time of {own.reaction_time:g}{advice}")
        return "\n" + "\n".join(map(plain, lines))


def _outcome(check: GuardCheck) -> str:
    if not (check.command and any(check.command)):
        return ""
    return _PASSED if not check.decision.is_limited else _LIMITED if check.decision.is_in_the_way else _FAULT


def _cause(check: GuardCheck) -> str:
    decision, text = check.decision, check.decision.summary
    if decision.is_in_the_way and decision.result and check.command:
        if all(map(math.isfinite, point := decision.result.point)):
            text += f" at {as_place(point)}"
        text += f"; asked for {_speeds(check.command)}, would have sent {_speeds(decision.twist)}"
    return text


def _speeds(twist: tuple[float, ...]) -> str:
    speed = f"{math.copysign(math.hypot(*twist[:2]), twist[0]) + 0.0:.2f} m/s"
    return speed + f" and {twist[2]:.2f} rad/s" * bool(twist[2])


def _braking(stops: list[Stop], name: str, stated: float, unit: str) -> str:
    if abrupt := [stop.deceleration for stop in stops if stop.is_abrupt]:
        count = f"the weakest of {len(abrupt)} stops" if len(abrupt) > 1 else "one stop"
        advice = f"; lower it to {0.9 * min(abrupt):.2f}" if min(abrupt) < 0.97 * stated else ""
        return f"{name}: {min(abrupt):.2f} {unit} in {count}, and the guard takes {stated:g}{advice}"
    if stops:
        most = max(stop.deceleration for stop in stops)
        return f"{name}: at least {most:.2f} {unit}, as no stop was abrupt, and the guard takes {stated:g}"
    return f"{name}: the bag shows no stop"
