"""The gap between a rounded rectangle and a segment has a formula. Most robots and maps are just those."""

import math
from typing import NamedTuple

from ..geometry import (
    Point,
    Record,
    Transform,
    cross,
    dot,
    minus,
    to_local,
    unsigned,
)
from ..pieces import Geometry
from ..runtime.decorators import inline
from ..runtime.lanes import if_less
from ..tolerances import LEAST_DEPTH, NEXT_TO_NOTHING
from .segments import beyond_rectangle, gaps_to_rectangle, segment_between


class Rectangle(NamedTuple):
    """Holds a body, along its axes. A circle is one of no size."""

    middle: Point
    half: Point
    radius: float  # by which it is rounded
    is_body: bool


NO_RECTANGLE = Rectangle(Point(0.0, 0.0), Point(0.0, 0.0), 0.0, False)


def rectangle_of(body: Geometry) -> Rectangle:
    points = body.vertices.tolist()
    (left, right), (bottom, top) = ((min(values), max(values)) for values in zip(*points))
    corners = {(x, y) for x in (left, right) for y in (bottom, top)}
    return Rectangle(
        Point((left + right) / 2, (bottom + top) / 2),
        Point((right - left) / 2, (top - bottom) / 2),
        float(body.pieces["radius"].max()),
        len(body.pieces) == 1 and set(points) == corners,
    )


@inline
def has_formula(body: Rectangle, piece: Record) -> bool:
    """Whether the body is its rectangle, and the piece is a segment or a point."""
    return body.is_body and piece.count <= 2


@inline
def ends_of(geometry: Geometry, piece: Record, at: Transform) -> tuple[Point, Point]:
    """In the body's frame."""
    start, end = piece.first, piece.first + piece.count - 1
    return to_local(geometry.vertices[unsigned(start)], at), to_local(geometry.vertices[unsigned(end)], at)


@inline
def gap_to_segment(body: Rectangle, start: Point, end: Point, radius: float) -> float:
    """NaN unless they are clearly apart."""
    segment = segment_between(minus(start, body.middle), minus(end, body.middle))
    gap = gaps_to_rectangle(segment, body.half) - body.radius - radius
    return gap if gap > LEAST_DEPTH else math.nan


@inline
def nearest_on_segment(body: Rectangle, start: Point, end: Point) -> tuple[Point, Point]:
    """Its point that is nearest, and the way there from the rectangle. They must be apart."""
    start, end, along, half = minus(start, body.middle), minus(end, body.middle), minus(end, start), body.half
    side = cross(start, along)
    corner = Point(math.copysign(half.x, along.y * side), -math.copysign(half.y, along.x * side))
    share = min(max(dot(minus(corner, start), along) / max(dot(along, along), NEXT_TO_NOTHING), 0.0), 1.0)
    # An end is the nearest if the segment leads away from it.
    share = if_less(dot(beyond_rectangle(end, half), along), 0.0, 1.0, share)
    share = if_less(0.0, dot(beyond_rectangle(start, half), along), 0.0, share)
    nearest = Point(start.x + share * along.x, start.y + share * along.y)
    return Point(nearest.x + body.middle.x, nearest.y + body.middle.y), beyond_rectangle(nearest, half)


@inline
def gap_to_piece(body: Rectangle, at: Transform, geometry: Geometry, piece: Record) -> float:
    """NaN unless there is a formula, and they are clearly apart."""
    if not has_formula(body, piece):
        return math.nan
    start, end = ends_of(geometry, piece, at)
    return gap_to_segment(body, start, end, piece.radius)
