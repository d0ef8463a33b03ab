"""The gap between a rounded rectangle and a segment has a formula. Most robots and maps are just those."""

import math
from typing import NamedTuple

from ..geometry import Array, Box, Point, Record, Transform, empty_box, including, minus, to_local, unsigned
from ..pieces import Geometry
from ..runtime.decorators import helper, inline
from ..tolerances import LEAST_DEPTH
from .segments import gaps_to_rectangle, segment_between


class Rectangle(NamedTuple):
    """Holds a body, along its axes. A circle is one of no size."""

    middle: Point
    half: Point
    radius: float  # by which it is rounded
    is_body: bool


@inline
def _bounds_of(points: Array) -> Box:
    box = empty_box()
    for point in points:
        box = including(box, point)
    return box


@helper
def rectangle_of(body: Geometry) -> Rectangle:
    box, count, radius = _bounds_of(body.vertices), len(body.vertices), 0.0
    for piece in body.pieces:
        radius = max(radius, piece.radius)
    exact = len(body.pieces) == 1 and count == (1 + int(box.xmin < box.xmax)) * (1 + int(box.ymin < box.ymax))
    for point in body.vertices:
        exact &= (point.x == box.xmin) | (point.x == box.xmax)
        exact &= (point.y == box.ymin) | (point.y == box.ymax)
    middle = Point((box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2)
    return Rectangle(middle, Point((box.xmax - box.xmin) / 2, (box.ymax - box.ymin) / 2), radius, exact)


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
def gap_to_piece(body: Rectangle, at: Transform, geometry: Geometry, piece: Record) -> float:
    """NaN unless there is a formula, and they are clearly apart."""
    if not has_formula(body, piece):
        return math.nan
    start, end = ends_of(geometry, piece, at)
    return gap_to_segment(body, start, end, piece.radius)
