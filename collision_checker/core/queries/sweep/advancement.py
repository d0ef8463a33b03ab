"""Conservative advancement of one convex piece past another.

GJK finds an empty slab between the two. Hold its direction n still. Later, the slab has lost at most

    n . (the robot's displacement, less the obstacle's) + each one's lever arm * |its turn| + their growth,

since a point at distance r from an axis moves no more than r per radian. That loss is convex between knots,
so it stays under the chord through its values there, or under one steeper by half the bend on an arc.
Until the chord has used up the slab, nothing can touch, however many knots that takes. Without turning this
is the GJK ray cast, and exact.
"""

import math
from typing import NamedTuple

from ...codes import BUDGET, SOLVER, UNKNOWN
from ...geometry import (
    Array,
    Point,
    Record,
    Transform,
    forward,
    lerp,
    rotated,
    seen_from,
    transform_of,
    unrotated,
)
from ...jit import inline
from ...motion import Moment, moment_at
from ...narrowphase.gjk import Separation, direction_to, separate
from ...pieces import Convex
from ...tolerances import EPSILON
from ..state import give_up

NEVER = math.inf


class Legs(NamedTuple):
    knots: Array
    stride: float  # the origin is always within half of this of a knot
    stray: float  # and within this of a chord
    inflation: float  # the most at any


class PiecePair(NamedTuple):
    a: Convex
    b: Convex
    set_back: Point  # b is taken to be moved by this, in its own frame
    knots: Array
    centre: Point  # of b, roughly
    low: float  # the stations between which they may come close
    high: float


@inline
def _first_guess(pair: PiecePair, now: Moment) -> Point:
    return direction_to(Point(pair.centre.x - now.x, pair.centre.y - now.y))


@inline
def _measure(pair: PiecePair, now: Moment, guess: Point, job: Record) -> Separation:
    """The slab at a moment, with its normal in the world's frame. Gives up on the job if it must."""
    at = transform_of(now.x, now.y, now.yaw)
    frame = Transform(0.0, 0.0, 1.0, 0.0) if now.other_yaw == 0 else transform_of(0.0, 0.0, now.other_yaw)
    at = seen_from(frame, at)
    at = Transform(at.x - pair.set_back.x, at.y - pair.set_back.y, at.cos, at.sin)
    slab = separate(pair.a, at, pair.b, unrotated(guess, frame), math.inf)
    job.work -= 32 + 2 * (len(pair.a.points) + len(pair.b.points))
    if job.work < 0 or math.isnan(slab.gap):
        give_up(job, BUDGET if job.work < 0 else SOLVER)
    return Separation(slab.gap - now.inflation, rotated(slab.normal, frame))


@inline
def _safe_until(pair: PiecePair, station: float, now: Moment, normal: Point, room: float, way: int) -> float:
    """The station, going forward (`way` 1) or back (-1), up to which the slab loses less than `room`."""
    knot = int(station) + 1 if way > 0 else math.ceil(station) - 1
    previous, previous_loss = station, 0.0
    while pair.low - 1 < knot < pair.high + 1:
        then = pair.knots[forward(knot)]
        loss = normal.x * (then.x - now.x) + normal.y * (then.y - now.y) + (then.inflation - now.inflation)
        loss += pair.a.lever_arm * abs(then.yaw - now.yaw) + pair.b.lever_arm * abs(
            then.other_yaw - now.other_yaw
        )
        steepest = loss + pair.knots[forward(knot - (way > 0))].bend * (knot - previous) ** 2 / 2
        if steepest >= room:
            reached = lerp(previous, knot, (room - previous_loss) / (steepest - previous_loss))
            return reached - way * EPSILON * reached  # never rounded beyond what was proved
        previous, previous_loss, knot = float(knot), loss, knot + way
    return way * NEVER


@inline
def first_contact(pair: PiecePair, margin: float, tolerance: float, job: Record) -> float:
    """A station no later than the first within `margin`, and within half the tolerance of it; or NEVER."""
    station = pair.low
    normal = _first_guess(pair, moment_at(pair.knots, station))
    while station <= pair.high:
        now = moment_at(pair.knots, station)
        gap, normal = _measure(pair, now, normal, job)
        if job.status == UNKNOWN:
            break
        if gap <= margin + tolerance / 2:
            return station
        safe = _safe_until(pair, station, now, normal, gap - margin - job.roundoff, 1)
        if not safe > station:
            give_up(job, SOLVER)
            break
        station = safe
    return NEVER


@inline
def closest_approach(pair: PiecePair, slack: float, stack: Array, job: Record) -> float:
    """Lower `job.gap` until the pair is proved never to come `slack` closer. Returns where, or NEVER.

    Each measurement clears the stations on both sides of it, and what is left is bisected.
    """
    closest, depth = NEVER, 1
    stack[0].low, stack[0].high = pair.low, pair.high
    normal = _first_guess(pair, moment_at(pair.knots, (pair.low + pair.high) / 2))
    while depth > 0:
        depth -= 1
        low, high = stack[depth].low, stack[depth].high
        station = (low + high) / 2
        if (low == pair.low) != (high == pair.high):
            station = low if low == pair.low else high  # bisection would only creep up on an end
        now = moment_at(pair.knots, station)
        gap, normal = _measure(pair, now, normal, job)
        if depth + 2 > len(stack) or gap == -math.inf:
            give_up(job, SOLVER)
        if job.status == UNKNOWN:
            break
        if gap < job.gap:
            job.gap, closest = gap, station
        room = gap - job.gap + slack
        behind = _safe_until(pair, station, now, normal, room, -1)
        ahead = _safe_until(pair, station, now, normal, room, 1)
        if ahead < high:
            stack[depth].low, stack[depth].high, depth = ahead, high, depth + 1
        if behind > low:
            stack[depth].low, stack[depth].high, depth = low, behind, depth + 1
    return closest
