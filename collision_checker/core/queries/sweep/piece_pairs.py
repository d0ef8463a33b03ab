"""Each piece of a body against an obstacle's piece, over a run of knots."""

from typing import NamedTuple

from ...codes import BUDGET, UNKNOWN
from ...geometry import Array, Point, Record, dot, minus
from ...jit import inline
from ...pieces import Geometry, convex_of, is_outline
from ...tolerances import CLEARANCE_SLACK, TURNING_CLEARANCE_SLACK
from ..state import give_up
from .advancement import NEVER, Legs, PiecePair, closest_approach, first_contact

CONTACT, CLEARANCE = range(2)


class Search(NamedTuple):
    goal: int
    margin: float
    tolerance: float


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


@inline
def range_of_interest(search: Search, job: Record) -> float:
    return search.margin + search.tolerance if search.goal == CONTACT else job.gap


@inline
def _stations_within(legs: Legs, circle: Circle) -> tuple[float, float]:
    """Brackets the stations at which the origin is in a circle. Each is within half a leg of a knot."""
    knots, limit = legs.knots, (circle.radius + legs.stride / 2) ** 2
    first, last = len(knots), -1
    for index in range(len(knots)):
        offset = minus(knots[index], circle)
        near = dot(offset, offset) <= limit
        first, last = min(first, index if near else first), index if near else last
    return max(first - 0.5, 0.0), min(last + 0.5, len(knots) - 1.0)


@inline
def _slack(pair: PiecePair, job: Record) -> float:
    turning = 0.0
    for knot in pair.knots:
        turning += pair.a.lever_arm * abs(knot.yaw - pair.knots[0].yaw)
        turning += pair.b.lever_arm * abs(knot.other_yaw - pair.knots[0].other_yaw)
    return max(CLEARANCE_SLACK, 2 * job.roundoff) + min(turning, TURNING_CLEARANCE_SLACK)


@inline
def meet_piece(
    body: Geometry,
    geometry: Geometry,
    piece: Record,
    bound: Circle,
    legs: Legs,
    search: Search,
    stack: Array,
    job: Record,
    best: float,
) -> float:
    """The station of an earlier contact, or of a closer approach, than `best`; or else `best`.

    `bound` holds the piece throughout.
    """
    for own in body.pieces:
        if not is_outline(own) or job.status == UNKNOWN:
            continue
        job.work -= 1 + len(legs.knots) // 4
        if job.work < 0:
            give_up(job, BUDGET)
        near = bound.radius + own.lever_arm + own.radius + range_of_interest(search, job) + job.roundoff
        low, high = _stations_within(legs, Circle(bound.x, bound.y, near))
        if search.goal == CONTACT:
            high = min(high, best)
        if low > high:
            continue
        pair = PiecePair(
            convex_of(body, own), convex_of(geometry, piece), legs.knots, Point(bound.x, bound.y), low, high
        )
        if search.goal == CONTACT:
            best = min(best, first_contact(pair, search.margin, search.tolerance, job))
            continue
        slack = _slack(pair, job)
        closest = closest_approach(pair, slack, stack, job)
        job.clearance = min(job.clearance, job.gap - slack - job.roundoff)
        best = best if closest == NEVER else closest
    return best
