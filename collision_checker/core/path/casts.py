"""Each piece of a body against one piece of an obstacle, over some knots."""

import math
from typing import NamedTuple

from ..geometry import Point, Record, dot, minus, unsigned
from ..layers import EMPTY_BODY
from ..motion import Trajectory
from ..pieces import Convex, Geometry, convex_of, is_outline
from ..runtime.decorators import inline, linked
from ..scratch import EXAMPLE_SCRATCH, Scratch, gave_up, spend
from ..tolerances import CLEARANCE_SLACK, TURNING_CLEARANCE_SLACK
from .advancement import Cast, least_gap, time_of_impact
from .safe_steps import NEVER, Circle, PiecePair

CONTACT, CLEARANCE, NO_CLOSER = range(3)
"""Goals. After a start in contact, NO_CLOSER follows the stretches that are excused, and CONTACT all else."""


class Search(NamedTuple):
    goal: int
    margin: float
    tolerance: float
    roundoff: float  # metres by which a gap may be off
    since: float  # the station from which to search


class Sweep(NamedTuple):
    body: Geometry
    motion: Trajectory
    search: Search


class Target(NamedTuple):
    convex: Convex
    bound: Circle  # holds it throughout
    set_back: Point


NO_CAST = Cast(NEVER, math.inf, math.inf)
EXAMPLE_SWEEP = Sweep(
    EMPTY_BODY.geometry, Trajectory(EXAMPLE_SCRATCH.knots, 0.0, 0.0, 0.0), Search(CONTACT, 0.0, 0.0, 0.0, 0.0)
)
EXAMPLE_TARGET = Target(
    Convex(EMPTY_BODY.geometry.vertices, 0.0, 0.0), Circle(0.0, 0.0, 0.0), Point(0.0, 0.0)
)


@inline
def range_of_interest(search: Search, least: float) -> float:
    """No larger gap matters, given the least so far."""
    return (least if search.goal == CLEARANCE else search.margin + search.tolerance) + search.roundoff


@inline
def is_better(found: Cast, before: Cast) -> bool:
    return found.station != before.station or found.gap != before.gap


@linked(EXAMPLE_SWEEP, EXAMPLE_TARGET, NO_CAST, EXAMPLE_SCRATCH)
def cast(sweep: Sweep, target: Target, best: Cast, scratch: Scratch) -> Cast:
    """An earlier contact or a closer approach than the best; or else that."""
    (body, motion, search), bound = sweep, target.bound
    speed = motion.stride + 2 * motion.deviation
    for own in body.pieces:
        if not is_outline(own) or gave_up(scratch.effort):
            continue
        spend(scratch.effort, 1 + len(motion.knots) // 4)
        near = bound.radius + own.lever_arm + own.radius + range_of_interest(search, best.gap)
        low, high = _stations_within(motion, Circle(bound.x, bound.y, near + motion.inflation))
        if search.goal != CLEARANCE:
            low, high = max(low, search.since), min(high, best.station)
        if low > high:
            continue
        pair = PiecePair(
            convex_of(body, own), target.convex, target.set_back, bound, motion.knots, speed, low, high
        )
        if search.goal == CLEARANCE:
            slack = _slack(pair, search.roundoff)
            station, gap = least_gap(pair, best, slack, scratch.stack, scratch.effort)
            best = Cast(station, gap, min(best.clearance, gap - slack - search.roundoff))
        else:
            station = time_of_impact(pair, search.margin, search.tolerance, search.roundoff, scratch.effort)
            best = Cast(min(best.station, station), best.gap, best.clearance)
    return best


@inline
def _is_near(knot: Record, centre: Circle, square: float) -> bool:
    return dot(minus(knot, centre), minus(knot, centre)) <= square


@inline
def _stations_within(motion: Trajectory, circle: Circle) -> tuple[float, float]:
    """Brackets the stations at which the origin is in a circle. Each is within half a stride of a knot."""
    knots, limit = motion.knots, (circle.radius + motion.stride / 2) ** 2
    first, last = 0, len(knots) - 1
    while first <= last and not _is_near(knots[unsigned(first)], circle, limit):
        first += 1
    if first > last:
        return 1.0, 0.0
    while not _is_near(knots[unsigned(last)], circle, limit):
        last -= 1
    return max(first - 0.5, 0.0), min(last + 0.5, len(knots) - 1.0)


@inline
def _slack(pair: PiecePair, roundoff: float) -> float:
    turning = 0.0
    for knot in pair.knots:
        turning += pair.a.lever_arm * abs(knot.yaw - pair.knots[0].yaw) + knot.bend
        turning += pair.b.lever_arm * abs(knot.other_yaw - pair.knots[0].other_yaw)
        if turning >= TURNING_CLEARANCE_SLACK:
            break
    return max(CLEARANCE_SLACK, 2 * roundoff) + min(turning, TURNING_CLEARANCE_SLACK)
