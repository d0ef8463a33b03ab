"""What the gaps at two poses prove about the segment between them, among obstacles that stand still.

The gap is the least distance from a point of the body to one of an obstacle. If the first moves at up to v
and accelerates at up to a, a distance of at least d curves upwards by no more than k = v^2 / d + a. So does
the least of many. At the share u of a segment, the gap is therefore no more than k u (1 - u) / 2 below its
chord.
"""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import POSE, Array, Record
from ..handle import body_of, contents_of
from ..motion import bend_of, is_half, leg_between, state_on, sweep_of
from ..pose.clearances import NEAREST, measure_gaps
from ..runtime.decorators import inline, kernel
from ..runtime.memory import on_stack
from ..tolerances import TURNING_CLEARANCE_SLACK, roundoff_for

_MOST_PARTS = 8
"""Of a segment. More gaps at poses would cost more than the search."""

_MOST_POSES = _MOST_PARTS + 1
_PARTS_PER_TURN = 20_000


class Driving(NamedTuple):
    arcs: bool
    radius: float  # the least by which a piece of the body is rounded
    lever: float


@kernel
def bound_between(handle: int, poses: Array, arcs: bool, limit: float, gaps: Array, bounds: Array) -> int:
    """Write each segment's least possible gap, or NaN if a few parts do not come close.

    Returns how many it has done before its turn was up.
    """
    radius, lever, spent = math.inf, 0.0, 0
    for piece in body_of(handle).geometry.pieces:
        radius, lever = min(radius, piece.radius), max(lever, piece.lever_arm)
    driving = Driving(arcs, radius, lever)
    for index in range(len(bounds)):
        ends = poses[index], poses[index + 1], gaps[index], gaps[index + 1]
        bounds[index], parts = _bound(handle, driving, *ends)
        if 1 < parts <= _MOST_PARTS:
            bounds[index], spent = (
                _bound_in_parts(handle, driving, limit, int(parts), *ends),
                spent + int(parts),
            )
            if spent > _PARTS_PER_TURN:
                return index + 1
    return len(bounds)


@inline
def _bound_in_parts(
    handle: int, driving: Driving, limit: float, parts: int, a: Record, b: Record, gap_a: float, gap_b: float
) -> float:
    poses, gaps = on_stack(_MOST_POSES, POSE), on_stack(_MOST_POSES, np.float64)
    leg, least = leg_between(a, b, 1, driving.arcs), math.inf
    for part in range(parts + 1):
        now = state_on(leg, part / parts)
        poses[part].x, poses[part].y, poses[part].yaw = now.x, now.y, now.yaw
    gaps[0], gaps[parts], done = gap_a, gap_b, 1
    while done < parts:
        done += measure_gaps(
            handle, poses[done:parts], gaps[:0], limit, gaps[done:parts], on_stack(1, NEAREST)[:0]
        )[0]
    for part in range(parts):
        bound = _bound(handle, driving, poses[part], poses[part + 1], gaps[part], gaps[part + 1])[0]
        least = bound if math.isnan(bound) or bound < least else least
    return least


@inline
def _bound(
    handle: int, driving: Driving, a: Record, b: Record, gap_a: float, gap_b: float
) -> tuple[float, float]:
    """The bound if it is close, or else NaN; and in how many parts it would be."""
    if math.isnan(gap_a + gap_b):
        return math.nan, math.inf
    least, rise = min(gap_a, gap_b), abs(gap_b - gap_a)
    if least <= 0 or least == math.inf:
        return max(least, 0.0), 1.0
    leg = leg_between(a, b, 1, driving.arcs)
    speed = sweep_of(leg, driving.lever)
    distance = least + driving.radius - speed / 2
    if distance <= 0 or is_half(leg.turn):
        return math.nan, math.inf
    curvature = speed * speed / distance + leg.turn * leg.turn * driving.lever
    curvature += bend_of(leg.chord, leg.turn) if driving.arcs else 0.0
    dip = (curvature / 2 - rise) ** 2 / (2 * curvature) if rise < curvature / 2 else 0.0
    if dip > TURNING_CLEARANCE_SLACK:
        return math.nan, 1 + math.sqrt(curvature / 8 / TURNING_CLEARANCE_SLACK) // 1
    extent = max(abs(leg.x), abs(leg.y), contents_of(handle).extent) + speed
    return max(least - dip - roundoff_for(extent, body_of(handle).reach), 0.0), 1.0
