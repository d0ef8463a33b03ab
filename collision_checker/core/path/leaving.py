"""What a body that starts in contact is excused: one stretch of each piece that it touches.

That stretch may not come closer than it is at the start. The rest of the piece's outline is an obstacle like
any other. In an overlap, the piece is first set back until it is just clear of the body. It can then be
followed as any piece is, by its outline alone, and so the body can neither swallow it nor pass through it.
"""

import math
from typing import NamedTuple

from ..geometry import (
    POINT,
    Point,
    Record,
    Transform,
    dot,
    length,
    lerp,
    minus,
    scaled,
    to_local,
    to_world,
)
from ..narrowphase.containment import NOWHERE, fill_holding
from ..narrowphase.gjk import Separation, direction_to, extreme, separate
from ..narrowphase.penetration import signed_separation
from ..pieces import Convex, Geometry, convex_of, is_outline
from ..runtime.decorators import helper, inline, linked
from ..runtime.memory import on_stack
from ..scratch import EXAMPLE_SCRATCH, Scratch, gave_up, spend
from ..tolerances import DRAG_PER_DEPTH, ROUNDOFFS_PER_TOLERANCE
from .advancement import Cast
from .casts import CLEARANCE, EXAMPLE_SWEEP, EXAMPLE_TARGET, NO_CAST, NO_CLOSER, Search, Sweep, Target, cast
from .safe_steps import Circle

_MOST_PUSHES = 8
"""One clears a convex body. In a concave one, a push off one edge may end on another."""

_MOST_STEPS = 64


class AllowedContact(NamedTuple):
    """The body's first pose, as the obstacle sees it."""

    at: Transform
    time: float
    inflation: float  # of the obstacle then; -inf if it is not there yet
    within: float  # the gap that counts as a contact; -inf if the body does not start in one
    depth: float  # of the deepest overlap that may be left


class Touch(NamedTuple):
    gap: float  # signed
    normal: Point  # from the body to the piece
    own: int  # the nearest piece of the body


NO_CONTACT = AllowedContact(Transform(0.0, 0.0, 1.0, 0.0), 0.0, 0.0, -math.inf, 0.0)


@inline
def is_leaving(allowed: AllowedContact) -> bool:
    return allowed.within > -math.inf


@inline
def cast_at_piece(
    sweep: Sweep, target: Target, allowed: AllowedContact, best: Cast, scratch: Scratch
) -> Cast:
    """As `cast`, but for what the start excuses."""
    if is_leaving(allowed) and sweep.search.goal != CLEARANCE:
        return _cast_while_leaving(sweep, target, allowed, best, scratch)
    return cast(sweep, target, best, scratch)


@linked(EXAMPLE_SWEEP, EXAMPLE_TARGET, NO_CONTACT, NO_CAST, EXAMPLE_SCRATCH)
def _cast_while_leaving(
    sweep: Sweep, target: Target, allowed: AllowedContact, best: Cast, scratch: Scratch
) -> Cast:
    b = target.convex
    at_start = Convex(b.points, b.radius + max(allowed.inflation, 0.0), b.lever_arm)
    touch = _touch_of(sweep.body, allowed.at, at_start, scratch)
    excused = not touch.gap > allowed.within and allowed.inflation > -math.inf
    if sweep.search.goal == NO_CLOSER:
        return _come_no_closer(sweep, target, allowed, at_start, touch, best, scratch) if excused else best
    if not excused:
        return cast(sweep, target, best, scratch)

    ends, extent = on_stack(2, POINT), allowed.within + DRAG_PER_DEPTH * max(-touch.gap, 0.0)
    rest = Target(Convex(ends, b.radius, b.lever_arm), target.bound, target.set_back)
    for side in range(len(b.points) if len(b.points) > 2 else len(b.points) - 1):
        first, last, done = b.points[side], b.points[(side + 1) % len(b.points)], 0.0
        while done < 1 and not gave_up(scratch.effort):
            opens, closes = _next_excused(
                sweep.body, allowed.at, at_start, side, done, extent, sweep.search.tolerance
            )
            spend(scratch.effort, 64 * len(sweep.body.vertices))
            if opens > done:
                ends[0].x, ends[0].y = lerp(first.x, last.x, done), lerp(first.y, last.y, done)
                ends[1].x, ends[1].y = lerp(first.x, last.x, opens), lerp(first.y, last.y, opens)
                best = cast(sweep, rest, best, scratch)
            done = closes
    return best


@inline
def _come_no_closer(
    sweep: Sweep,
    target: Target,
    allowed: AllowedContact,
    b: Convex,
    touch: Touch,
    best: Cast,
    scratch: Scratch,
) -> Cast:
    """The search stops in the middle half of the tolerance, which leaves the rest for round-off."""
    body, search, depth = sweep.body, sweep.search, -touch.gap
    room, set_back = min(search.tolerance, touch.gap + allowed.depth), Point(0.0, 0.0)
    for _ in range(_MOST_PUSHES):
        if touch.gap >= room - search.roundoff:
            break
        set_back = minus(set_back, scaled(touch.normal, touch.gap - room))
        touch = _touch_of(body, _moved(allowed.at, scaled(set_back, -1.0)), b, scratch)
    is_clear = touch.gap >= room - search.roundoff >= (ROUNDOFFS_PER_TOLERANCE - 1) * search.roundoff
    if not (is_clear and length(set_back) <= allowed.depth + search.tolerance):
        return Cast(0.0, best.gap, best.clearance)
    closer = Search(NO_CLOSER, touch.gap - 0.75 * room, room, search.roundoff, 0.0)
    best = cast(Sweep(body, sweep.motion, closer), _set_back(target, set_back), best, scratch)
    if not length(set_back) > max(depth, 0.0) + 2 * room:
        return best

    # The way out of a notch is longer than either jaw's overlap, which could grow to that length unnoticed.
    closer = Search(NO_CLOSER, 0.25 * room, room, search.roundoff, 0.0)
    for index in range(len(body.pieces)):
        own = body.pieces[index]
        if is_outline(own):
            gap, normal = _separation(body, own, allowed.at, b, math.inf, scratch)
            if dot(normal, set_back) > 0:
                jaw = Sweep(Geometry(body.vertices, body.pieces[index : index + 1]), sweep.motion, closer)
                own_depth = -gap if gap < 0 else depth
                best = cast(jaw, _set_back(target, scaled(normal, own_depth + room)), best, scratch)
    return best


@inline
def _set_back(target: Target, by: Point) -> Target:
    b, bound, away = target.convex, target.bound, length(by)
    return Target(
        Convex(b.points, b.radius, b.lever_arm + away), Circle(bound.x, bound.y, bound.radius + away), by
    )


@helper
def _separation(
    body: Geometry, own: Record, at: Transform, b: Convex, enough: float, scratch: Scratch
) -> Separation:
    spend(scratch.effort, 32 + 2 * (own.count + len(b.points)))
    guess = direction_to(minus(b.points[0], to_world(own, at)))
    return signed_separation(convex_of(body, own), at, b, guess, enough)


@inline
def _moved(at: Transform, by: Point) -> Transform:
    return Transform(at.x + by.x, at.y + by.y, at.cos, at.sin)


@helper
def _touch_of(body: Geometry, at: Transform, b: Convex, scratch: Scratch) -> Touch:
    best = Touch(math.inf, Point(1.0, 0.0), 0)
    for index in range(len(body.pieces)):
        own = body.pieces[index]
        if is_outline(own):
            gap, normal = _separation(body, own, at, b, best.gap, scratch)
            if math.isnan(gap) or gap < best.gap:
                best = Touch(gap, normal, index)
    radii, first = body.pieces[best.own].radius + b.radius, Point(b.points[0].x, b.points[0].y)
    holder = fill_holding(body, scratch.counting[: len(body.pieces)], to_local(first, at))
    if holder.piece == NOWHERE or not best.gap + radii > 0:
        return best
    # It is inside a concave body, and its way out leads through the nearest edge.
    inward, outward = best.normal, scaled(best.normal, -1.0)
    width = dot(
        minus(b.points[extreme(b.points, first, inward)], b.points[extreme(b.points, first, outward)]), inward
    )
    return Touch(-(best.gap + width + 2 * radii), outward, best.own)


@helper
def _entry(a: Convex, at: Transform, point: Convex, move: Point, extent: float, precision: float) -> float:
    """The share of its move at which a point comes within `extent` of a, by the ray cast; or inf."""
    share, normal = 0.0, direction_to(minus(point.points[0], at))
    for _ in range(_MOST_STEPS):
        gap, normal = separate(a, _moved(at, scaled(move, -share)), point, normal, math.inf)
        if gap <= extent:
            return share
        closing = -dot(normal, move)
        if not gap - extent + precision < closing * (1 - share):
            break
        share += (gap - extent + precision) / closing
    return math.inf


@inline
def _next_excused(
    body: Geometry, at: Transform, b: Convex, side: int, after: float, extent: float, tolerance: float
) -> tuple[float, float]:
    """The first interval of a side of b that is within `extent` of the body and ends beyond `after`."""
    other = (side + 1) % len(b.points)
    first = Convex(b.points[side : side + 1], b.radius, 0.0)
    last = Convex(b.points[other : other + 1], b.radius, 0.0)
    move, opens, closes = minus(b.points[other], b.points[side]), 1.0, 1.0
    for own in body.pieces:
        a = convex_of(body, own)
        low = _entry(a, at, first, move, extent, tolerance / 4) if is_outline(own) else math.inf
        if low < opens:
            # The distance from a convex piece is convex along a line, so all between two ends is within.
            high = 1 - _entry(a, at, last, scaled(move, -1.0), extent, tolerance / 4)
            if high >= low and high > after:
                opens, closes = low, high
    return opens, closes
