"""The shortest translation that frees a body: the nearest point outside a union of C-obstacles.

A C-obstacle is all the translations at which one piece of the body overlaps one piece of an obstacle: their
Minkowski difference, a convex polygon with rounded corners. The nearest point outside several is either the
foot of one side or arc, or a crossing of two. These `candidates` wait in a heap, nearest first. So do
the curves themselves, as only those that the search reaches need be crossed with each other.

Everything is in the body's frame. Each C-obstacle is grown by `standoff`, so that a candidate is clear.
"""

import math
from typing import NamedTuple

from ..geometry import (
    Array,
    Point,
    Record,
    Transform,
    cross,
    dot,
    length,
    minus,
    record_type,
    scaled,
    to_local,
    unrotated,
    unsigned,
)
from ..pieces import Convex
from ..runtime.decorators import helper, inline
from .containment import NOWHERE
from .gjk import direction_to, extreme

REGION = record_type(x="f8", y="f8", outer="f8", radius="f8", first="i8", end="i8", label="i8")
"""A C-obstacle: a circle that holds it, its rounding, its curves, and what its maker calls it."""

CURVE = record_type(
    x="f8",  # where a side starts, before it is moved out by the radius; or an arc's centre
    y="f8",
    cos="f8",  # a side's direction, anticlockwise
    sin="f8",
    length="f8",  # 0 for an arc
    radius="f8",
    own_x="f8",  # the body's vertex that touches at (x, y)
    own_y="f8",
    own_radius="f8",
    slides="?",  # along the side, the contact moves over the body rather than over the obstacle
)

CANDIDATE = record_type(x="f8", y="f8", square="f8", one="i8", other="i8")
"""A translation, its length squared, and the curves that it lies on; `other` is NOWHERE for a whole curve."""

TALLY = record_type(
    regions="i8", curves="i8", queued="i8", opened="i8", candidates="i8", covered="i8", work="i8"
)

_ANY_DIRECTION = Point(math.cos(1.0), math.sin(1.0))
"""No side is likely to face this way."""


class Union(NamedTuple):
    regions: Array
    curves: Array
    opened: Array  # the curves that have been reached
    candidates: Array
    tally: Record  # how many of each. `work` is what is left, and negative if that or any room ran out
    standoff: float


@helper
def add_region(union: Union, a: Convex, at: Transform, b: Convex, inflation: float) -> None:
    """Append the C-obstacle of a body's piece a, and b."""
    tally, sides = union.tally, len(a.points) + len(b.points)
    tally.work -= 4 * sides
    if tally.regions == len(union.regions) or tally.curves + 2 * sides > len(union.curves):
        tally.work = -1
        return
    region, rounded = union.regions[tally.regions], a.radius + b.radius + inflation > 0
    region.first, region.radius = tally.curves, a.radius + b.radius + inflation + union.standoff
    # The difference has the sides of both, in the order of their direction.
    onset = unrotated(_ANY_DIRECTION, at)
    own = extreme(a.points, Point(0.0, 0.0), scaled(onset, -1.0))
    theirs = extreme(b.points, Point(at.x, at.y), _ANY_DIRECTION)
    own_left, theirs_left = (
        len(a.points) if len(a.points) > 1 else 0,
        len(b.points) if len(b.points) > 1 else 0,
    )
    centre = minus(to_local(b.points[0], at), a.points[0])
    region.x, region.y, region.outer = centre.x, centre.y, 0.0
    while True:
        own_next, theirs_next = _after(own, len(a.points)), _after(theirs, len(b.points))
        own_side = minus(a.points[own], a.points[own_next])
        their_side = unrotated(minus(b.points[theirs_next], b.points[theirs]), at)
        turn = cross(own_side, their_side)
        # Of opposite sides, the one that leads back from the extreme vertex comes first.
        own_first = dot(own_side, onset) <= dot(their_side, onset)
        slides = own_left > 0 and (theirs_left == 0 or turn > 0 or (turn == 0 and own_first))
        start, side = minus(to_local(b.points[theirs], at), a.points[own]), own_side if slides else their_side
        region.outer = max(region.outer, dot(minus(start, centre), minus(start, centre)))
        if rounded or own_left + theirs_left == 0:
            _add_curve(union, region, start, Point(0.0, 0.0), a, own, False)
        if own_left + theirs_left > 0:
            _add_curve(union, region, start, side, a, own, slides)
        if slides:
            own, own_left = own_next, own_left - 1
        else:
            theirs, theirs_left = theirs_next, theirs_left - 1
        if own_left + theirs_left <= 0:
            break
    region.outer = math.sqrt(region.outer) + region.radius
    region.end, region.label, tally.regions = tally.curves, NOWHERE, tally.regions + 1


@inline
def _after(index: int, count: int) -> int:
    return index + 1 if index + 1 < count else 0


@inline
def _add_curve(
    union: Union, region: Record, start: Point, side: Point, a: Convex, own: int, slides: bool
) -> None:
    curve, size = union.curves[unsigned(union.tally.curves)], length(side)
    curve.x, curve.y, curve.length, curve.radius = start.x, start.y, size, region.radius
    curve.cos, curve.sin = scaled(side, 1 / size) if size > 0 else side
    curve.own_x, curve.own_y, curve.own_radius, curve.slides = (
        a.points[own].x,
        a.points[own].y,
        a.radius,
        slides,
    )
    union.tally.curves += 1


@inline
def _along(side: Record) -> Point:
    return Point(side.cos, side.sin)


@inline
def _outward(side: Record) -> Point:
    return Point(side.sin, -side.cos)


@inline
def covers(union: Union, region: Record, point: Record) -> bool:
    """Whether a point is within it by more than half the standoff."""
    if dot(minus(point, region), minus(point, region)) > region.outer**2:
        return False
    reach, curves = region.radius - union.standoff / 2, union.curves[region.first : region.end]
    most, least = -math.inf, math.inf  # by which it is in front of a side
    for curve in curves:
        out = dot(minus(point, curve), _outward(curve))
        most, least = max(most, out), min(least, out)
    # A polygon with no area has no side that is in front of the points in line with it.
    if most > reach or (most <= 0 and least < -union.standoff / 4):
        return most <= 0
    for curve in curves:
        offset = minus(point, curve)
        out, along = dot(offset, _outward(curve)), dot(offset, _along(curve))
        past = max(max(-along, along - curve.length), 0.0)
        if (out * out + past * past if curve.length > 0 else dot(offset, offset)) < reach * reach:
            return True
    return False


class Candidate(NamedTuple):
    translation: Point
    one: int  # the curves that it lies on
    other: int


@helper
def next_candidate(union: Union) -> Candidate:
    """The nearest that no region covers, of those not yet given. `one` is NOWHERE if there is none."""
    tally = union.tally
    for one in range(tally.queued, tally.curves):
        _push(union.candidates, union.tally, _nearest_on(union.curves[one]), one, NOWHERE)
    tally.queued = tally.curves
    while tally.candidates > 0 and tally.work >= 0:
        way = _pop(union)
        if way.other == NOWHERE:
            _open(union, way.one)
            way = Candidate(way.translation, way.one, way.one)
        # The latest regions are the likeliest to cover it.
        number = tally.regions - 1
        while number >= 0 and not covers(union, union.regions[unsigned(number)], way.translation):
            number -= 1
        tally.work -= 16 + tally.regions - number
        if number < 0:
            return way
    return Candidate(Point(0.0, 0.0), NOWHERE, NOWHERE)


@inline
def _nearest_on(curve: Record) -> Point:
    if curve.length == 0:
        return scaled(direction_to(Point(curve.x, curve.y)), length(curve) - curve.radius)
    return _from(curve, _along(curve), min(max(-dot(curve, _along(curve)), 0.0), curve.length), curve.radius)


@inline
def _open(union: Union, one: int) -> None:
    """The search has reached a curve's nearest point. Queue its crossings with those before."""
    tally = union.tally
    for other in union.opened[: tally.opened]:
        _queue_crossings(union, one, other)
    union.opened[tally.opened], tally.opened = one, tally.opened + 1
    tally.work -= 2 * tally.opened


@inline
def _spans(union: Union, curve: Record, point: Point) -> bool:
    """Sides run on a little, as sharp corners have no arcs. An arc is a whole circle."""
    along = dot(minus(point, curve), _along(curve))
    return (along >= -4 * union.standoff) & (along <= curve.length + 4 * union.standoff)


@inline
def _queue_crossings(union: Union, one: int, other: int) -> None:
    a, b = union.curves[unsigned(one)], union.curves[unsigned(other)]
    a, b = (a, b) if a.length > 0 else (b, a)
    offset = minus(b, a)
    if b.length > 0:
        sine, cosine = cross(_along(a), _along(b)), dot(_along(a), _along(b))
        along = (cross(offset, _along(b)) + b.radius - a.radius * cosine) / sine if sine != 0 else math.inf
        if -4 * union.standoff <= along <= a.length + 4 * union.standoff:
            crossing = _from(a, _along(a), along, a.radius)
            if _spans(union, b, crossing):
                _push(union.candidates, union.tally, crossing, one, other)
        return
    if a.length > 0:
        axis, middle = _along(a), dot(offset, _along(a))
        square = b.radius**2 - (dot(offset, _outward(a)) - a.radius) ** 2
        aside = a.radius
    else:
        apart, toward = length(offset), direction_to(offset)
        aside = (apart + (a.radius**2 - b.radius**2) / apart) / 2 if apart > 0 else math.inf
        axis, middle, square = Point(-toward.y, toward.x), 0.0, a.radius**2 - aside**2
    for sign in range(-1, 2 if square >= 0 else -1, 2):
        crossing = _from(a, axis, middle + sign * math.sqrt(square), aside)
        if _spans(union, a, crossing):
            _push(union.candidates, union.tally, crossing, one, other)


@inline
def _from(start: Record, axis: Point, along: float, right: float) -> Point:
    return Point(start.x + axis.x * along + axis.y * right, start.y + axis.y * along - axis.x * right)


@helper
def _push(heap: Array, tally: Record, point: Point, one: int, other: int) -> None:
    slot, square = tally.candidates, dot(point, point)
    if slot == len(heap):
        tally.work = -1
        return
    while slot > 0 and heap[unsigned(slot - 1 >> 1)].square > square:
        heap[unsigned(slot)], slot = heap[unsigned(slot - 1 >> 1)], slot - 1 >> 1
    way, tally.candidates = heap[unsigned(slot)], tally.candidates + 1
    way.x, way.y, way.square, way.one, way.other = point.x, point.y, square, one, other


@inline
def _pop(union: Union) -> Candidate:
    heap, last, slot = union.candidates, union.tally.candidates - 1, 0
    way, union.tally.candidates = Candidate(Point(heap[0].x, heap[0].y), heap[0].one, heap[0].other), last
    while 2 * slot + 1 < last:
        child = 2 * slot + 1 + int(heap[unsigned(2 * slot + 2)].square < heap[unsigned(2 * slot + 1)].square)
        if heap[unsigned(child)].square >= heap[unsigned(last)].square:
            break
        heap[unsigned(slot)], slot = heap[unsigned(child)], child
    heap[unsigned(slot)] = heap[unsigned(last)]
    return way


class Contact(NamedTuple):
    normal: Point  # along which the obstacle pushes the body
    lever: Point  # where, on the body


@inline
def contact_on(curve: Record, translation: Point) -> Contact:
    offset = minus(translation, curve)
    normal = _outward(curve) if curve.length > 0 else direction_to(offset)
    slid = dot(offset, _along(curve)) if curve.slides else 0.0
    vertex = Point(curve.own_x - curve.cos * slid, curve.own_y - curve.sin * slid)
    return Contact(normal, minus(vertex, scaled(normal, curve.own_radius)))
