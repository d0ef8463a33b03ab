"""Doubts about a path's yaws that only its shape can raise."""

import math

import numpy as np

from ..core.geometry import Array
from ..engine.headings import yaws_look_unset
from ..engine.transforms import wrapped

_LEAST_TRAVEL = 0.1  # metres; less may be only the jitter of a robot that stands
_ASKEW = math.radians(25)  # a grid planner's steps are up to 22.5 degrees off the true direction
_SLIGHTLY_ASKEW = math.radians(8)


def doubt_about_yaws(file: str, poses: Array, heading: str) -> str | None:
    if yaws_look_unset(poses):
        unset = f"the yaws in {file} look unset; --heading auto faces along the path"
        return unset if heading == "given" else None
    steps, yaws = np.diff(poses[:, :2], axis=0), poses[:, 2]
    if not _LEAST_TRAVEL < np.hypot(*steps.T).sum() < math.inf:
        return None
    askew = _mean_slip(steps, yaws)
    better_as_degrees = _mean_slip(steps, np.radians(yaws)) < askew / 5
    if askew <= (_SLIGHTLY_ASKEW if better_as_degrees else _ASKEW):
        return None
    return (
        f"the yaws in {file} are {math.degrees(askew):.0f} degrees off the direction of travel on average. "
        "Unless the robot moves sideways, they may be in degrees (name the column yaw_deg), count from "
        "north, or be no yaws at all (--heading tangent faces along the path)"
    )


def _mean_slip(steps: Array, yaws: Array) -> float:
    """The angle between the robot's axis and its travel, which is 0 in reverse too, averaged by distance."""
    directions, lengths = np.arctan2(steps[:, 1], steps[:, 0]), np.hypot(*steps.T)
    # A waypoint may face along the step after it, the one before it, or a curve through both.
    readings = (yaws[:-1], yaws[1:], yaws[:-1] + wrapped(np.diff(yaws)) / 2)
    return min(
        float(np.average(np.abs(wrapped(2 * (yaw - directions))), weights=lengths)) / 2 for yaw in readings
    )
