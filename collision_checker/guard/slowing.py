"""The share of a command that brings the robot smoothly to rest. The proof alone would give all or nothing.

This is no part of the proof. It follows the command's own arc, and among movers their predictions.
"""

import math

import numpy as np

from ..results import PathResult, Status
from .base import OVERSHOOT, STOP, Twist
from .proof import BLUR, Situation, creeping_share
from .result import LimitReason
from .stopping import steady_path

_LEAST_ROOM, _ROOM_TO_RESTART = 0.01, 0.05
"""Metres ahead without which the robot stops, and without which it stays stopped. Noise lies in between."""

_LEAD = 2.5
"""Reaction times by which slowing down leads the proof. A base that lags its commands needs 2."""

_GLANCING = 0.3
"""Metres nearer for each metre driven. What the robot nears more slowly, it is driving along."""


class Slowing:
    def __init__(self, reaction_time: float) -> None:
        self._lead = _LEAD * reaction_time
        self._limited, self._has_stopped = STOP, False  # the last command, if it was limited

    def note(self, command: Twist, share: float) -> None:
        self._limited, self._has_stopped = command if share < 1 else STOP, share == 0

    def was_limited(self, situation: Situation, command: Twist) -> bool:
        """Whether the last command was, and went the same way."""
        before, reach = self._limited, _reach(situation)
        return command.x * before.x + command.y * before.y + command.yaw * before.yaw * reach**2 > 0

    def share(self, situation: Situation, command: Twist) -> tuple[float, LimitReason | None]:
        """Distances are in seconds of the whole command."""
        room = situation.room
        pace = max(math.hypot(command.x, command.y) + _reach(situation) * abs(command.yaw), 1e-9)
        lead = self._lead + situation.horizon + situation.age
        braking = situation.base.seconds_to_stop(command) * OVERSHOOT**2
        needed = lead + braking / 2
        stays_stopped = self._has_stopped and self.was_limited(situation, command)
        # Within the margin there is never much room, and the allowance itself keeps the robot from creeping.
        least = (_ROOM_TO_RESTART if stays_stopped and room.aim == situation.margin else _LEAST_ROOM) / pace
        shortfall = 0.0 if room.touches else situation.margin - room.aim
        ahead = max(needed, least) + shortfall / _GLANCING / pace
        ahead = min(ahead, math.tau / max(abs(command.yaw), 1e-9))

        def share_for(free: float) -> float:
            if free < least:
                return 0.0
            return min(2 * free / (lead + math.sqrt(lead**2 + 2 * braking * free)), 1.0)

        share, reason = 1.0, None
        path = steady_path(situation.pose, command, ahead)
        found = situation.check(path, None, room.aim, seconds=min(ahead, needed))
        if found.status == Status.COLLISION:
            free = ahead * _share_driven(found, len(path))
            if shortfall:
                free -= _seconds_short(situation, command, found, pace)
            share, reason = share_for(free), LimitReason.of(found)

        if share and situation.unseen is not None:
            ahead += BLUR / pace
            found = situation.check_unseen(steady_path(situation.pose, command, ahead), None)
            if found.status == Status.COLLISION:
                free = ahead * _share_driven(found, len(path)) - BLUR / pace
                if (most := max(share_for(free), creeping_share(situation, command))) < share:
                    share, reason = most, LimitReason.of(found, is_unseen=True)
        return share, reason if share < 1 else None


def _reach(situation: Situation) -> float:
    return max(situation.footprint._body.reach, _LEAST_ROOM)


def _share_driven(found: PathResult, poses: int) -> float:
    return (found.segment + found.fraction) / (poses - 1)


def _seconds_short(situation: Situation, command: Twist, found: PathResult, pace: float) -> float:
    """How much sooner a robot within the margin must stop, to keep all of it from what it drives at."""
    x, y, yaw = found.pose
    arm, cos, sin = found.point - (x, y), math.cos(yaw), math.sin(yaw)
    velocity = np.array([cos * command.x - sin * command.y, sin * command.x + cos * command.y])
    closing = float(found.normal @ (velocity + command.yaw * np.array([-arm[1], arm[0]])))
    return (situation.margin - situation.room.aim) / closing if closing > _GLANCING * pace else 0.0
