"""A body as the filter sees it: one ring, its bounding rectangle, and two discs about a point of it."""

from ..geometry import Array, Point, Record, length, minus
from ..layers import Body
from ..narrowphase.segments import (
    ERROR_PER_METRE,
    Segments,
    describe_side,
    gaps_to_rectangle,
    gaps_to_ring,
    slabs_to_rectangle,
)
from ..pieces import FILL, SOLID
from ..runtime.decorators import helper, inline
from ..runtime.lanes import Lanes, least, spread

MOST_SIDES = 64

FOOTPRINT_FIELDS = {
    "anchor_x": "f8",  # a point deep within the body
    "anchor_y": "f8",
    "inner": "f8",  # radius of a disc about it that the body holds
    "outer": "f8",  # and of one that holds the body
    "lever": "f8",  # of the ring's farthest point from the body's origin
    "sides": "i8",  # 0 if the ring is its own rectangle
    "x": "f4",  # the rectangle's middle
    "y": "f4",
    "half_x": "f4",
    "half_y": "f4",
    "radius": "f4",  # by which the ring is rounded
}

_STEPS = 4
"""From the rectangle's middle to each side, in the search for the anchor."""


@inline
def suits_filter(body: Body) -> bool:
    """Whether it is one ring, with few enough sides."""
    pieces = body.geometry.pieces
    whole = len(pieces) == (1 if pieces[0].kind == SOLID else pieces[0].count)
    return whole and pieces[0].kind in (SOLID, FILL) and pieces[0].count <= MOST_SIDES


@helper
def describe_footprint(body: Body, footprint: Record, sides: Array) -> None:
    piece, (middle, half, radius, is_rectangle) = body.geometry.pieces[0], body.rectangle
    ring = body.geometry.vertices[piece.first : piece.first + piece.count - int(piece.kind == FILL)]
    footprint.x, footprint.y, footprint.half_x, footprint.half_y = middle.x, middle.y, half.x, half.y
    footprint.radius, footprint.sides = radius, 0 if is_rectangle else len(ring)
    for index in range(footprint.sides):
        describe_side(sides[index], ring[index - 1], ring[index])
    anchor, depth = middle, min(half.x, half.y)
    if not is_rectangle:
        anchor, depth = _deepest(sides[: len(ring)], middle, half, Point(ring[0].x, ring[0].y), body.reach)
    (footprint.anchor_x, footprint.anchor_y), footprint.lever = anchor, piece.lever_arm
    footprint.inner, footprint.outer = depth + radius, 0.0
    for point in ring:
        footprint.outer = max(footprint.outer, length(minus(point, anchor)) + radius)


@inline
def _deepest(sides: Array, middle: Point, half: Point, vertex: Point, reach: float) -> tuple[Point, float]:
    """A point of a filled ring, and its depth. Of points about as deep, the one nearest to the middle."""
    anchor, depth, best = vertex, 0.0, 0.0
    for sample in range((2 * _STEPS + 1) ** 2):
        aside = Point(sample % (2 * _STEPS + 1) / _STEPS - 1, sample // (2 * _STEPS + 1) / _STEPS - 1)
        point = Point(middle.x + aside.x * half.x, middle.y + aside.y * half.y)
        dot = Segments(spread(point.x), spread(point.y), spread(1.0), spread(0.0), spread(0.0))
        inside = -least(gaps_to_ring(dot, sides)) - 2 * reach * ERROR_PER_METRE
        merit = inside * (1 - 0.05 * length(aside))
        if merit > best:
            anchor, depth, best = point, inside, merit
    return anchor, depth


@inline
def _centred(footprint: Record, segments: Segments) -> Segments:
    x, y = minus(segments, footprint)
    return Segments(x, y, segments.cos, segments.sin, segments.half_length)


@inline
def slabs_to_bounds(footprint: Record, segments: Segments) -> Lanes:
    return slabs_to_rectangle(_centred(footprint, segments), Point(footprint.half_x, footprint.half_y))


@inline
def gaps_to_bounds(footprint: Record, segments: Segments) -> Lanes:
    """To the rectangle, not rounded. The segments are in the body's frame."""
    return gaps_to_rectangle(_centred(footprint, segments), Point(footprint.half_x, footprint.half_y))
