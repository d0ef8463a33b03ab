"""What a body that starts in contact is excused: one stretch of each piece that it touches.

That stretch may not come closer than it is at the start. The rest of the piece's outline is an obstacle like
any other. In an overlap, the piece is first set back until it is just clear of the body. It can then be
followed as any piece is, by its outline alone, and so the body can neither swallow it nor pass through it.
"""

import math
from typing import NamedTuple

from ..geometry import Array, Point, Record, Transform, dot, length, minus, scaled, to_local, to_world
from ..narrowphase.containment import NOWHERE, fill_holding
from ..narrowphase.gjk import direction_to, extreme, separate
from ..narrowphase.penetration import signed_separation
from ..pieces import Convex, Geometry, convex_of, is_outline
from ..runtime.decorators import helper, inline
from ..tolerances import DRAG_PER_DEPTH, ROUNDOFFS_PER_TOLERANCE

_MOST_PUSHES = 8
"""One clears a convex body. In a concave one, a push off one edge may end on another."""

_MOST_STEPS = 64


class Start(NamedTuple):
    """The body's first pose, as the obstacle sees it."""

    at: Transform
    time: float
    inflation: float  # of the obstacle then; -inf if it is not there yet
    within: float  # the gap that counts as a contact
    slight: float  # the deepest overlap that may be left


class Touch(NamedTuple):
    gap: float  # signed
    normal: Point  # from the body to the piece
    own: int  # the nearest piece of the body


class Excuse(NamedTuple):
    set_back: Point
    margin: float  # for the piece as set back; inf if the overlap is too deep to leave
    tolerance: float


NO_START = Start(Transform(0.0, 0.0, 1.0, 0.0), 0.0, 0.0, 0.0, 0.0)


@inline
def _moved(at: Transform, by: Point) -> Transform:
    return Transform(at.x + by.x, at.y + by.y, at.cos, at.sin)


@helper
def touch_of(body: Geometry, at: Transform, b: Convex, counting: Array, job: Record) -> Touch:
    best = Touch(math.inf, Point(1.0, 0.0), 0)
    for index in range(len(body.pieces)):
        own = body.pieces[index]
        if is_outline(own):
            guess = direction_to(minus(b.points[0], to_world(own, at)))
            gap, normal = signed_separation(convex_of(body, own), at, b, guess, best.gap)
            job.work -= 32 + 2 * (own.count + len(b.points))
            if math.isnan(gap) or gap < best.gap:
                best = Touch(gap, normal, index)
    radii, first = body.pieces[best.own].radius + b.radius, Point(b.points[0].x, b.points[0].y)
    holder = fill_holding(body, counting[: len(body.pieces)], to_local(first, at))
    if holder.piece == NOWHERE or not best.gap + radii > 0:
        return best
    # It is inside a concave body, and its way out leads through the nearest edge.
    inward, outward = best.normal, scaled(best.normal, -1.0)
    width = dot(
        minus(b.points[extreme(b.points, first, inward)], b.points[extreme(b.points, first, outward)]), inward
    )
    return Touch(-(best.gap + width + 2 * radii), outward, best.own)


@inline
def excuse_for(
    body: Geometry, start: Start, b: Convex, touch: Touch, tolerance: float, counting: Array, job: Record
) -> Excuse:
    """The search stops in the middle half of the tolerance, which leaves the rest for round-off."""
    allowed, set_back = min(tolerance, touch.gap + start.slight), Point(0.0, 0.0)
    for _ in range(_MOST_PUSHES if allowed >= ROUNDOFFS_PER_TOLERANCE * job.roundoff else 0):
        if touch.gap >= allowed - job.roundoff and length(set_back) <= start.slight + tolerance:
            return Excuse(set_back, touch.gap - 0.75 * allowed, allowed)
        set_back = minus(set_back, scaled(touch.normal, touch.gap - allowed))
        touch = touch_of(body, _moved(start.at, scaled(set_back, -1.0)), b, counting, job)
    return Excuse(set_back, math.inf, tolerance)


@inline
def extent_of_stretch(start: Start, touch: Touch) -> float:
    """How far from the body the excused stretch reaches."""
    return start.within + DRAG_PER_DEPTH * max(-touch.gap, 0.0)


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
def next_excused(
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
