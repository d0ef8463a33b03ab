"""The share of a command that brings the robot smoothly to rest. The proof alone would give all or nothing.

This is no part of the proof. It follows the command's own arc, and among movers their predictions.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from ..results import PathResult, Status
from .base import OVERSHOOT, STOP, Twist
from .proof import BLUR, Situation, creeping_share
from .result import LimitReason
from .stopping import steady_path

_LEAST_ROOM, _ROOM_TO_RESTART = 0.01, 0.05
"""Metres ahead without which the robot stops, and without which it stays stopped. Noise lies in between."""

_LEAD = 3.5
"""Reaction times by which slowing down leads. The proof needs 1, and a base that lags its commands 2 more."""

_GLANCING = 0.3
"""Metres nearer for each metre driven. What the robot nears more slowly, it is driving along."""

_HEADROOM, _MOST_HEADROOM = 0.065, 0.25
"""A limited command could take so many seconds more to stop, up to this share of them, and still be proved.
At the very limit, noise would stop it."""

_PRECISION, _MOST_TRIALS = 1.04, 7
"""Of the search for a share."""


class Slowing:
    def __init__(self) -> None:
        self._limited, self._passed = STOP, STOP  # the last command if it was limited, and what was passed

    def note(self, command: Twist, share: float) -> None:
        self._limited, self._passed = command if share < 1 else STOP, command.times(share)

    def last_share(self, situation: Situation, command: Twist) -> float:
        """The share of this command that is as fast as what was last passed."""
        return _pace(situation, self._passed) / _pace(situation, command)

    def _was_limited(self, situation: Situation, command: Twist) -> bool:
        """Whether the last command was, and went the same way."""
        before, reach = self._limited, _reach(situation)
        return command.x * before.x + command.y * before.y + command.yaw * before.yaw * reach**2 > 0

    def share(self, situation: Situation, command: Twist) -> tuple[float, LimitReason | None]:
        """Distances are in seconds of the whole command."""
        room = situation.room
        pace = _pace(situation, command)
        lead = _lead(situation)
        braking = situation.base.seconds_to_stop(command) * OVERSHOOT**2
        needed = lead + braking / 2
        stays_stopped = self._passed == STOP and self._was_limited(situation, command)
        # Within the margin there is never much room, and the allowance itself keeps the robot from creeping.
        least = (_ROOM_TO_RESTART if stays_stopped and room.aim == situation.margin else _LEAST_ROOM) / pace
        shortfall = 0.0 if room.touches else situation.margin - room.aim
        ahead = max(needed, least) + shortfall / _GLANCING / pace
        ahead = min(ahead, math.tau / max(abs(command.yaw), 1e-9))

        def share_for(free: float) -> float:
            if free < least:
                return 0.0
            return min(2 * free / (lead + math.sqrt(lead**2 + 2 * braking * free)), 1.0)

        share, reason, contact = 1.0, None, math.inf
        path = steady_path(situation.pose, command, ahead)
        found = situation.check(path, None, room.aim, seconds=min(ahead, needed))
        if found.status == Status.COLLISION:
            free = contact = ahead * _share_driven(found, len(path))
            if shortfall:
                free -= _seconds_short(situation, command, found, pace)
            share, reason = share_for(free), LimitReason.of(found)

        if share and situation.unseen is not None:
            # What lies behind an obstacle is unseen too, but is not the reason.
            ahead = min(ahead + BLUR / pace, contact)
            found = situation.check_unseen(steady_path(situation.pose, command, ahead), None)
            if found.status == Status.COLLISION:
                free = ahead * _share_driven(found, len(path)) - BLUR / pace
                if (most := max(share_for(free), creeping_share(situation, command))) < share:
                    share, reason = most, LimitReason.of(found, is_unseen=True)
        return share, reason if share < 1 else None


def _lead(situation: Situation) -> float:
    base = situation.base
    return _LEAD * (base.reaction_time - base.lateness) + base.lateness + 2 * situation.age


def look_ahead(situation: Situation, command: Twist) -> float:
    """How far from the robot's origin the guard looks. Seen space beyond that would gain no speed."""
    twist = situation.bounds(command).largest
    seconds = _lead(situation) + situation.base.seconds_to_stop(twist) * 0.6
    return situation.footprint._body.reach + 2 * BLUR + math.hypot(twist.x, twist.y) * seconds


def largest_share(
    proof: Callable[[Situation, Twist], LimitReason | None],
    situation: Situation,
    command: Twist,
    most: float,
    guess: float,
    least: float = 0.0,
) -> tuple[float, LimitReason | None]:
    """Between `least`, which needs no proof, and `most`; and why it is not more.

    The search widens from the guess, which is usually right, and then bisects.
    """
    refusal = functools.partial(proof, situation)
    reason = refusal(command.times(most))
    if reason is None:
        return most, None
    headroom = _HEADROOM / max(situation.base.seconds_to_stop(command), 1e-9)
    low, high, step = least, most, _PRECISION
    share = guess if low < guess < high else (low + high) / 2
    for trial in range(_MOST_TRIALS):
        if nearer := refusal(command.times(share + min(headroom, _MOST_HEADROOM * share))):
            high, reason, share = share, nearer, share / step
        else:
            low, share = share, share * step
        if high <= low * _PRECISION * 1.001 or (trial == 1 and low == least and refusal(STOP)):
            break
        step = step**4
        if not low < share < high:
            share = (low + high) / 2
    return low, reason


def _reach(situation: Situation) -> float:
    return max(situation.footprint._body.reach, _LEAST_ROOM)


def _pace(situation: Situation, twist: Twist) -> float:
    return max(math.hypot(twist.x, twist.y) + _reach(situation) * abs(twist.yaw), 1e-9)


def _share_driven(found: PathResult, poses: int) -> float:
    return (found.segment + found.fraction) / (poses - 1)


def _seconds_short(situation: Situation, command: Twist, found: PathResult, pace: float) -> float:
    """How much sooner a robot within the margin must stop, to keep all of it from what it drives at."""
    x, y, yaw = found.pose
    arm, cos, sin = found.point - (x, y), math.cos(yaw), math.sin(yaw)
    velocity = np.array([cos * command.x - sin * command.y, sin * command.x + cos * command.y])
    closing = float(found.normal @ (velocity + command.yaw * np.array([-arm[1], arm[0]])))
    return (situation.margin - situation.room.aim) / closing if closing > _GLANCING * pace else 0.0
