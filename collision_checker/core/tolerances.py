"""Every numerical threshold of the kernels."""

from typing import Any

from .runtime.decorators import inline

EPSILON = 2.0**-52

MAX_COORDINATE = 1e10
"""Metres, radians or seconds. float64 steps by 2 micrometres there."""

EVERYWHERE = 4 * MAX_COORDINATE
"""Metres. No shape at any pose reaches this far from the origin."""

LARGE_YAW = 1024.0
"""Radians. A larger yaw is wrapped before anything is added to it."""

HALF_TURN_BAND = 1e-9
"""Radians. A turn this close to pi has no shorter way round, and is checked both ways."""

NEXT_TO_NOTHING = 1e-100
"""Seconds, or metres. Dividing by less could overflow."""

SAME_VERTEX = 1e-13
"""Metres. Neighbouring vertices this close are one."""

HARMLESS_DENT = 1e-10
"""Metres. A ring dented by less than this, as round-off does to a straight side, is convex."""

NO_AREA = 1e-12
"""Of the square of its perimeter. A shape with less area has the centroid of its outline."""

LEAST_DEPTH = 1e-9
"""Metres. The depth given to concave shapes that overlap although their outlines only touch."""

CLEARANCE_SLACK = 1e-6
"""Metres by which clearance may be understated where nothing turns."""

TURNING_CLEARANCE_SLACK = 7e-4
"""Metres more where something turns. The search's cost grows as the inverse root of this."""

PARABOLA_SHARE = 1 - 1e-6
"""Of a gap that a step by a parabola may use up. The rest covers the round-off in its coefficients."""

DRAG_PER_DEPTH = 2.0
"""A body that leaves an overlap is excused this many depths more of the outline, to draw out at a slant."""

MEANINGFUL_STEP = 1e-3
"""Metres. A shorter move has no direction to face along."""

SAME_YAW = 1e-6
"""Radians. Yaws this close count as equal when looking for unset ones."""

ALONG_TRAVEL = 1e-2
"""Radians. A yaw this close to the direction of travel faces along it."""

ROUNDOFFS_PER_TOLERANCE = 4.0
"""A tolerance is too fine unless it spans this many round-off allowances."""

WORK_PER_TURN = 1 << 25
"""About 0.1 s. A kernel with more of a batch to do then returns, so that Python can hear Ctrl-C."""


@inline
def is_usable(pose: Any) -> bool:
    """False for NaN too."""
    return (
        (abs(pose.x) <= MAX_COORDINATE) & (abs(pose.y) <= MAX_COORDINATE) & (abs(pose.yaw) <= MAX_COORDINATE)
    )


def roundoff_allowance(extent: float, reach: float) -> float:
    """Metres by which float64 may misjudge a gap, among coordinates up to `extent`.

    The second term covers the error of a yaw, at `reach` from the axis.
    """
    return 8 * EPSILON * (extent + LARGE_YAW * (1 + 4 * reach))


roundoff_for = inline(roundoff_allowance)


@inline
def least_depth_at(x: float, y: float, reach: float) -> float:
    """Metres. An overlap of this much is certain, for a body of this reach at this place."""
    return LEAST_DEPTH + 64 * EPSILON * (abs(x) + abs(y) + reach)


def finest_tolerance(extent: float, reach: float) -> float:
    return ROUNDOFFS_PER_TOLERANCE * roundoff_allowance(extent, reach)
