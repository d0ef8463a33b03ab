"""What the guard answers."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import Array
from ..results import PathResult, Reason, Status
from .base import Twist
from .premises import Premises


@dataclass(frozen=True, eq=False)
class GuardResult:
    """What to send to the base, and why. What does not apply is NaN, -1, None or empty."""

    twist: Array
    share: float  # of the command
    reason: str
    reason_code: Reason
    obstacle: Any
    obstacle_index: int
    point: Array  # on the obstacle, or on the edge of what was seen
    path: Array  # arcs that pass every pose in which the robot may be until it is at rest,
    margins: Array  # and how far it may be from each of those poses
    premises: Premises  # the figures that the proof took

    @property
    def limited(self) -> bool:
        return self.reason_code != Reason.NONE


class LimitReason(NamedTuple):
    code: Reason = Reason.NONE
    text: str = ""
    contact: PathResult | None = None

    @classmethod
    def of(cls, found: PathResult, is_unseen: bool = False) -> "LimitReason":
        if found.status != Status.COLLISION:
            return cls(found.reason_code, f"no proof: {found.reason}")
        if is_unseen:
            return cls(Reason.UNSEEN, "the command leads into space that no sensor has seen", found)
        return cls(found.reason_code, f"the command {found.reason}", found)


def guard_result(
    twist: Twist,
    share: float,
    reason: LimitReason | None,
    premises: Premises,
    sweep: tuple[Array, Array] | None = None,
) -> GuardResult:
    code, text, contact = reason or LimitReason()
    point = np.full(2, math.nan) if contact is None else contact.point
    obstacle, index = None, -1
    if contact is not None and code != Reason.UNSEEN:
        obstacle, index = contact.obstacle, contact.obstacle_index
    path, margins = sweep or (np.empty((0, 3)), np.empty(0))
    return GuardResult(np.array(twist), share, text, code, obstacle, index, point, path, margins, premises)
