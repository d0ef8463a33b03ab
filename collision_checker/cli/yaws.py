"""Doubts about a path's yaws that only its shape can raise."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.tolerances import ALONG_TRAVEL, SAME_YAW
from ..engine.headings import yaws_look_unset
from ..engine.transforms import wrapped

_LEAST_TRAVEL = 0.1  # metres; less may be only the jitter of a robot that stands
_ASKEW = math.radians(25)  # a grid planner's steps are up to 22.5 degrees off the true direction
_SLIGHTLY_ASKEW = math.radians(8)


class Doubt(NamedTuple):
    cause: str  # what follows "the yaws"
    heading: str  # the other way in which the robot may drive the path


def doubt_about_yaws(poses: Array, heading: str | None) -> Doubt | None:
    """`heading` is None if the user has not chosen one."""
    if heading in ("given", "tangent") or _reverses_straight(poses):
        return None
    if yaws_look_unset(poses):
        return None if heading == "auto" else Doubt("look unset", "auto")
    # "auto" passes over the last yaw, which is the goal's, so it never finds those of two poses unset.
    if len(poses) == 2 and yaws_look_unset(poses[[0, 1, 1]]):
        return Doubt("look unset", "tangent")
    steps, yaws = np.diff(poses[:, :2], axis=0), poses[:, 2]
    if not _LEAST_TRAVEL < np.hypot(*steps.T).sum() < math.inf:
        return None
    askew = _mean_slip(steps, yaws)
    better_as_degrees = _mean_slip(steps, np.radians(yaws)) < askew / 5
    if askew <= (_SLIGHTLY_ASKEW if better_as_degrees else _ASKEW):
        return None
    cause = (
        f"are {math.degrees(askew):.0f} degrees off the direction of travel on average, as if they were in "
        "degrees (name the column yaw_deg), counted from north, or were no yaws at all"
    )
    return Doubt(cause, "tangent")


def _reverses_straight(poses: Array) -> bool:
    """With a yaw of zero this cannot be told from a path to the west whose yaws nobody set."""
    steps, yaw = np.diff(poses[:, :2], axis=0), poses[0, 2]
    if abs(wrapped(yaw)) <= SAME_YAW or np.abs(wrapped(poses[:, 2] - yaw)).max() > SAME_YAW:
        return False
    steps = steps[steps.any(axis=1)]
    return bool((np.abs(wrapped(np.arctan2(steps[:, 1], steps[:, 0]) - yaw - math.pi)) <= ALONG_TRAVEL).all())


def _mean_slip(steps: Array, yaws: Array) -> float:
    """The angle between the robot's axis and its travel, which is 0 in reverse too, averaged by distance."""
    directions, lengths = np.arctan2(steps[:, 1], steps[:, 0]), np.hypot(*steps.T)
    # A waypoint may face along the step after it, the one before it, or a curve through both.
    readings = (yaws[:-1], yaws[1:], yaws[:-1] + wrapped(np.diff(yaws)) / 2)
    return min(
        float(np.average(np.abs(wrapped(2 * (yaw - directions))), weights=lengths)) / 2 for yaw in readings
    )
