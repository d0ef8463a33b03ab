"""Conservative advancement of one convex piece past another.

GJK finds an empty slab between the two. Until the motion has used up that slab, nothing can touch, however
many knots that takes; so step that far, and measure again. Without turning, this is the GJK ray cast.
"""

import math
from typing import NamedTuple

from ..codes import SOLVER
from ..geometry import (
    Array,
    Point,
    Transform,
    minus,
    rotated,
    seen_from,
    transform_of,
    unrotated,
    unsigned,
)
from ..motion import state_among
from ..narrowphase.gjk import separate
from ..narrowphase.penetration import penetration
from ..runtime.decorators import helper, inline
from ..scratch import gave_up, give_up, spend
from .safe_steps import NEVER, PiecePair, Slab, pivot_of, safe_by_lever_arm, safe_by_pivot, turns_matter


class Cast(NamedTuple):
    """The best that a search has found among some knots."""

    station: float  # of the first contact or the closest approach, or NEVER
    gap: float  # the least that was measured: the truth is no more
    clearance: float  # the least that was proved: the truth is no less


@inline
def _first_guess(pair: PiecePair, station: float) -> Point:
    """GJK needs no unit vector when no gap is enough to stop it."""
    return minus(pair.bound, pair.knots[unsigned(int(station))])


@inline
def _measure(pair: PiecePair, station: float, guess: Point, effort: Array) -> Slab:
    now = state_among(pair.knots, station)
    at, frame = transform_of(now.x, now.y, now.yaw), Transform(0.0, 0.0, 1.0, 0.0)
    if now.other_yaw != 0:
        frame = transform_of(0.0, 0.0, now.other_yaw)
        at, guess = seen_from(frame, at), unrotated(guess, frame)
    at = Transform(at.x - pair.set_back.x, at.y - pair.set_back.y, at.cos, at.sin)
    gap, normal = separate(pair.a, at, pair.b, guess, math.inf)
    spend(effort, 32 + 2 * (len(pair.a.points) + len(pair.b.points)))
    if math.isnan(gap):
        give_up(effort, SOLVER)
    return Slab(
        now, gap - now.inflation, rotated(normal, frame) if now.other_yaw != 0 else normal, at, normal
    )


@inline
def time_of_impact(pair: PiecePair, margin: float, tolerance: float, roundoff: float, effort: Array) -> float:
    """A station no later than the first within `margin`, and within half the tolerance of it; or NEVER."""
    station, normal = pair.low, _first_guess(pair, pair.low)
    while station <= pair.high:
        slab = _measure(pair, station, normal, effort)
        if gave_up(effort):
            break
        if slab.gap <= margin + tolerance / 2:
            return station
        room = slab.gap - margin - roundoff
        safe = safe_by_lever_arm(pair, station, slab, room, 1)
        if turns_matter(pair, slab, room, safe):
            safe = safe_by_pivot(pair, station, slab, pivot_of(pair, slab), room - tolerance / 8, 1, safe)
        if not safe > station:
            give_up(effort, SOLVER)
            break
        station, normal = safe, slab.normal
    return NEVER


@inline
def time_of_exit(
    pair: PiecePair, station: float, margin: float, tolerance: float, roundoff: float, effort: Array
) -> float:
    """From an impact on, a station up to which the gap is proved within the tolerance of the margin.

    There it is past half the tolerance, unless the knots have ended. Without turning, a signed gap is convex
    along a chord. Turns and the arc move each point aside by no more than they do at the end of the step. So
    at the share u of a step the gap is at most its chord, plus twice u times the turns' share of that.
    """
    most, length = margin + tolerance - roundoff, 1.0
    gap = _signed_gap(pair, station, effort)
    while gap <= margin + tolerance / 2 and station < pair.high and not gave_up(effort):
        a, b = pair.knots[int(station)], pair.knots[int(station) + 1]
        end = min(station + length, int(station) + 1.0)
        length, at_end = end - station, _signed_gap(pair, end, effort)
        turns = length * (
            pair.a.lever_arm * abs(b.yaw - a.yaw) + pair.b.lever_arm * abs(b.other_yaw - a.other_yaw)
        )
        rise = at_end - gap + 2 * turns + a.bend * length * length / 2
        if gap + rise <= most:
            station, gap, length = end, at_end, 2 * length
            continue
        safe = length * (most - gap) / rise
        if not station + safe > station:
            give_up(effort, SOLVER)
        station, length = station + safe, max(2 * safe, length / 4)
        gap = _signed_gap(pair, station, effort)
    return station


@helper
def _signed_gap(pair: PiecePair, station: float, effort: Array) -> float:
    slab = _measure(pair, station, _first_guess(pair, station), effort)
    return slab.gap if slab.gap > -math.inf else penetration(pair.a, slab.at, pair.b).gap - slab.now.inflation


@inline
def least_gap(pair: PiecePair, best: Cast, slack: float, stack: Array, effort: Array) -> tuple[float, float]:
    """Lower the best gap until the pair is proved never to come `slack` closer. Returns where, and the gap.

    Each measurement clears the stations on both sides of it, and what is left is bisected.
    """
    closest, least = best.station, best.gap
    normal = _first_guess(pair, (pair.low + pair.high) / 2)
    stack[0].low, stack[0].high = pair.low, pair.high
    depth = 1
    while depth > 0:
        depth -= 1
        low, high = stack[depth].low, stack[depth].high
        station = (low + high) / 2
        if (low == 0) != (high == len(pair.knots) - 1) and (low > pair.low or high < pair.high):
            station = low if low == 0 else high  # bisection would only creep up on an end
        slab = _measure(pair, station, normal, effort)
        if depth + 2 > len(stack) or slab.gap == -math.inf:
            give_up(effort, SOLVER)
        if gave_up(effort):
            break
        if slab.gap < least:
            least, closest = slab.gap, station
        room, normal = slab.gap - least + slack, slab.normal
        rest = PiecePair(pair.a, pair.b, pair.set_back, pair.bound, pair.knots, pair.speed, low, high)
        behind = safe_by_lever_arm(rest, station, slab, room, -1)
        ahead = safe_by_lever_arm(rest, station, slab, room, 1)
        if turns_matter(rest, slab, room, behind) or turns_matter(rest, slab, room, ahead):
            pivot = pivot_of(rest, slab)
            behind = safe_by_pivot(rest, station, slab, pivot, room, -1, behind)
            ahead = safe_by_pivot(rest, station, slab, pivot, room, 1, ahead)
        # The side that was cleared less is where the gap falls, and is searched first.
        first, then = (low, behind), (ahead, high)
        if ahead - station < station - behind:
            first, then = then, first
        for opens, closes in (then, first):
            if opens < closes:
                stack[depth].low, stack[depth].high, depth = opens, closes, depth + 1
    return closest, least
