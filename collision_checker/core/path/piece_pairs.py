"""Each piece of a body against an obstacle's piece, over a run of knots."""

import math
from typing import NamedTuple

from ..codes import BUDGET, UNKNOWN
from ..geometry import POINT, Array, Point, Record, dot, length, lerp, minus, unsigned
from ..layers import EMPTY_BODY, EXAMPLE_JOB, Scratch, give_up, make_scratch
from ..motion import Legs
from ..pieces import Convex, Geometry, convex_of, is_outline
from ..runtime.decorators import inline, linked
from ..runtime.memory import on_stack
from ..tolerances import CLEARANCE_SLACK, TURNING_CLEARANCE_SLACK
from .advancement import closest_approach, first_contact
from .leaving import NO_START, Start, excuse_for, extent_of_stretch, next_excused, touch_of
from .safe_steps import NEVER, Circle, PiecePair

CONTACT, CLEARANCE, PRESSING = range(3)
"""Goals. After a start in contact, PRESSING follows the stretches that are excused, and CONTACT all else."""


class Search(NamedTuple):
    goal: int
    margin: float
    tolerance: float


class Target(NamedTuple):
    convex: Convex
    bound: Circle  # holds it throughout
    set_back: Point


_SCRATCH, _NO_SHIFT = make_scratch(0), Point(0.0, 0.0)
_TARGET = Target(Convex(EMPTY_BODY.geometry.vertices, 0.0, 0.0), Circle(0.0, 0.0, 0.0), _NO_SHIFT)
_ENCOUNTER = (EMPTY_BODY.geometry, _TARGET, Legs(_SCRATCH.knots, 0.0, 0.0, 0.0), Search(CONTACT, 0.0, 0.0))


@inline
def range_of_interest(search: Search, job: Record) -> float:
    return job.gap if search.goal == CLEARANCE else search.margin + search.tolerance


@inline
def _is_near(knot: Record, centre: Circle, square: float) -> bool:
    return dot(minus(knot, centre), minus(knot, centre)) <= square


@inline
def _stations_within(legs: Legs, circle: Circle) -> tuple[float, float]:
    """Brackets the stations at which the origin is in a circle. Each is within half a stride of a knot."""
    knots, limit = legs.knots, (circle.radius + legs.stride / 2) ** 2
    first, last = 0, len(knots) - 1
    while first <= last and not _is_near(knots[unsigned(first)], circle, limit):
        first += 1
    if first > last:
        return 1.0, 0.0
    while not _is_near(knots[unsigned(last)], circle, limit):
        last -= 1
    return max(first - 0.5, 0.0), min(last + 0.5, len(knots) - 1.0)


@inline
def _slack(pair: PiecePair, job: Record) -> float:
    turning = 0.0
    for knot in pair.knots:
        turning += pair.a.lever_arm * abs(knot.yaw - pair.knots[0].yaw) + knot.bend
        turning += pair.b.lever_arm * abs(knot.other_yaw - pair.knots[0].other_yaw)
        if turning >= TURNING_CLEARANCE_SLACK:
            break
    return max(CLEARANCE_SLACK, 2 * job.roundoff) + min(turning, TURNING_CLEARANCE_SLACK)


@linked(*_ENCOUNTER, _SCRATCH.stack, EXAMPLE_JOB, 0.0)
def _meet_target(
    body: Geometry, target: Target, legs: Legs, search: Search, stack: Array, job: Record, best: float
) -> float:
    bound, speed = target.bound, legs.stride + 2 * legs.stray
    for own in body.pieces:
        if not is_outline(own) or job.status == UNKNOWN:
            continue
        job.work -= 1 + len(legs.knots) // 4
        if job.work < 0:
            give_up(job, BUDGET)
        near = bound.radius + own.lever_arm + own.radius + range_of_interest(search, job) + job.roundoff
        low, high = _stations_within(legs, Circle(bound.x, bound.y, near + legs.inflation))
        if search.goal != CLEARANCE:
            high = min(high, best)
        if low > high:
            continue
        a = convex_of(body, own)
        pair = PiecePair(a, target.convex, target.set_back, bound, legs.knots, speed, low, high)
        if search.goal != CLEARANCE:
            best = min(best, first_contact(pair, search.margin, search.tolerance, job))
            continue
        slack = _slack(pair, job)
        closest = closest_approach(pair, slack, stack, job)
        job.clearance = min(job.clearance, job.gap - slack - job.roundoff)
        best = best if closest == NEVER else closest
    return best


@linked(*_ENCOUNTER, NO_START, _SCRATCH, EXAMPLE_JOB, 0.0)
def _meet_while_leaving(
    body: Geometry,
    whole: Target,
    legs: Legs,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
    best: float,
) -> float:
    b, bound = whole.convex, whole.bound
    at_start = Convex(b.points, b.radius + max(start.inflation, 0.0), b.lever_arm)
    touch = touch_of(body, start.at, at_start, scratch.counting, job)
    if touch.gap > start.within or start.inflation == -math.inf:
        return (
            best
            if search.goal == PRESSING
            else _meet_target(body, whole, legs, search, scratch.stack, job, best)
        )

    if search.goal == PRESSING:
        excuse = excuse_for(body, start, at_start, touch, search.tolerance, scratch.counting, job)
        if excuse.margin == math.inf:
            return 0.0
        away = length(excuse.set_back)
        wider = Circle(bound.x, bound.y, bound.radius + away)
        target = Target(Convex(b.points, b.radius, b.lever_arm + away), wider, excuse.set_back)
        closer = Search(PRESSING, excuse.margin, excuse.tolerance)
        return _meet_target(body, target, legs, closer, scratch.stack, job, best)

    ends, extent = on_stack(2, POINT), extent_of_stretch(start, touch)
    rest = Target(Convex(ends, b.radius, b.lever_arm), bound, whole.set_back)
    for side in range(len(b.points) if len(b.points) > 2 else len(b.points) - 1):
        first, last, done = b.points[side], b.points[(side + 1) % len(b.points)], 0.0
        while done < 1 and job.status != UNKNOWN:
            opens, closes = next_excused(body, start.at, at_start, side, done, extent, search.tolerance)
            job.work -= 64 * len(body.vertices)
            if opens > done:
                ends[0].x, ends[0].y = lerp(first.x, last.x, done), lerp(first.y, last.y, done)
                ends[1].x, ends[1].y = lerp(first.x, last.x, opens), lerp(first.y, last.y, opens)
                best = _meet_target(body, rest, legs, search, scratch.stack, job, best)
            done = closes
    return best


@inline
def meet_piece(
    body: Geometry,
    geometry: Geometry,
    piece: Record,
    bound: Circle,
    legs: Legs,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
    best: float,
) -> float:
    """The station of an earlier contact, or of a closer approach, than `best`; or else `best`.

    `bound` holds the piece throughout. `start` matters only to a job that started in contact.
    """
    whole = Target(convex_of(geometry, piece), bound, _NO_SHIFT)
    if job.started_in_contact and search.goal != CLEARANCE:
        return _meet_while_leaving(body, whole, legs, search, start, scratch, job, best)
    return _meet_target(body, whole, legs, search, scratch.stack, job, best)
