"""What the gaps at two poses prove about the segment between them, among obstacles that stand still.

The gap is the least distance from a point of the body to one of an obstacle. If the first moves at up to v
and accelerates at up to a, a distance of at least d curves upwards by no more than k = v^2 / d + a. So does
the least of many. At the share u of a segment, the gap is therefore no more than k u (1 - u) / 2 below its
chord.
"""

import math

from ..geometry import Array
from ..handle import body_of, contents_of
from ..motion import bend_of, is_half, leg_between, sweep_of
from ..runtime.decorators import kernel
from ..tolerances import TURNING_CLEARANCE_SLACK, roundoff_for


@kernel
def bound_between(handle: int, poses: Array, arcs: bool, gaps: Array, bounds: Array, parts: Array) -> None:
    """Write each segment's least possible gap, and in how many parts it must be taken to come close."""
    body, radius, lever = body_of(handle), math.inf, 0.0
    for piece in body.geometry.pieces:
        radius, lever = min(radius, piece.radius), max(lever, piece.lever_arm)
    for index in range(len(bounds)):
        leg = leg_between(poses[index], poses[index + 1], 1, arcs)
        least, rise = min(gaps[index], gaps[index + 1]), abs(gaps[index + 1] - gaps[index])
        speed = sweep_of(leg, lever)
        distance = least + radius - speed / 2
        bounds[index], parts[index] = 0.0, math.inf
        if math.isnan(gaps[index] + gaps[index + 1]):
            continue
        if least <= 0 or least == math.inf:
            bounds[index], parts[index] = max(least, 0.0), 1.0
        elif distance > 0 and not is_half(leg.turn):
            curvature = speed * speed / distance + leg.turn * leg.turn * lever
            curvature += bend_of(leg.chord, leg.turn) if arcs else 0.0
            dip = (curvature / 2 - rise) ** 2 / (2 * curvature) if rise < curvature / 2 else 0.0
            extent = max(abs(leg.x), abs(leg.y), contents_of(handle).extent) + speed
            bounds[index] = max(least - dip - roundoff_for(extent, body.reach), 0.0)
            parts[index] = (
                1.0
                if dip <= TURNING_CLEARANCE_SLACK
                else 1 + math.sqrt(curvature / 8 / TURNING_CLEARANCE_SLACK) // 1
            )
