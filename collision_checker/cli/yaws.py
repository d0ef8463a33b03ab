"""Doubts about a path's yaws that only its shape can raise."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.batches import one_path
from ..engine.headings import unset_yaws
from ..engine.transforms import wrapped

_LEAST_TRAVEL = 0.1  # metres; less may be only the jitter of a robot that stands
_ASKEW = math.radians(25)  # a grid planner's steps are up to 22.5 degrees off the true direction
_SLIGHTLY_ASKEW = math.radians(8)


class Doubt(NamedTuple):
    cause: str  # what follows "the yaws"
    heading: str  # the other way in which the robot may drive the path


def doubt_about_yaws(poses: Array, heading: str | None) -> Doubt | None:
    """`heading` is None if the user has not chosen one."""
    if heading in ("given", "tangent"):
        return None
    if unset_yaws(one_path(poses, None))[0]:
        # "auto" takes the last yaw for the goal's, so it never turns a path of two poses.
        other = "tangent" if len(poses) == 2 else "auto"
        return None if heading == other else Doubt("look unset", other)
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


def _mean_slip(steps: Array, yaws: Array) -> float:
    """The angle between the robot's axis and its travel, which is 0 in reverse too, averaged by distance."""
    directions, lengths = np.arctan2(steps[:, 1], steps[:, 0]), np.hypot(*steps.T)
    # A waypoint may face along the step after it, the one before it, or a curve through both.
    readings = (yaws[:-1], yaws[1:], yaws[:-1] + wrapped(np.diff(yaws)) / 2)
    return min(
        float(np.average(np.abs(wrapped(2 * (yaw - directions))), weights=lengths)) / 2 for yaw in readings
    )
