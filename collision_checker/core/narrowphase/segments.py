"""The gaps between a footprint and eight segments at once, in float32.

How wrong a gap can be
----------------------
Let u = 2**-24, float32's unit of rounding, and let S be at least the sum of four lengths: from the origin to
the farthest end of a segment, from the origin to the pose, the footprint's reach, and the segment's radius.
Callers subtract a nearby origin in float64, so S is metres even at UTM coordinates. If no point of either
shape is displaced by more than d, their signed gap changes by no more than d. So errors add up as follows.

  rounding the inputs     a middle, a half length, a direction, a radius: 4 uS. The pose: 2 uS. The
                          footprint's own numbers, and the bound that a gap is compared with: 8 uS
  a change of frame       subtracting: uS. Turning takes a rounded cosine and sine, two products and a sum
                          for each coordinate: 3 sqrt(2) uS for the middle, and as much again for the ends by
                          way of the direction. That is under 10 uS, and there are two changes: 20 uS
  a direction's length    is then within 10 u of 1, and scales terms that come to at most 2 S: 20 uS
  the formulas            round at most 8 times on the way to a gap, each a term of at most 2 S: 16 uS

That is 70 uS. Two choices rest on the sign of a computed number. A slab that is wrongly taken as no wider
than zero stands for a gap at most sqrt(2) times its width, since the rectangle's own two axes are among the
three; and a middle that is put on the wrong side of a ring has its gap negated. Neither more than doubles
the error, to 140 uS. Underflow adds at most 2**-63 m to a root, and no square overflows at 1e11 m.
"""

from typing import Any, NamedTuple

import numpy as np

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
    unrotated,
    unsigned,
)
from ..runtime.decorators import inline
from ..runtime.lanes import (
    LANES,
    Lanes,
    copysign,
    if_less,
    lanes_at,
    maximum,
    minimum,
    spread,
    sqrt,
    store_lanes,
)
from ..tolerances import NEXT_TO_NOTHING

ERROR_PER_METRE = 160 * 2.0**-24
"""Times S, this bounds the error of a gap."""

BLOCK = 8 * LANES
"""Numbers in a block of eight segments. It has these rows, of which the last two are int32."""

X, Y, COS, SIN, HALF_LENGTH, RADIUS, LAYER, ITEM = range(0, BLOCK, LANES)

SIDE = record_type(
    **dict.fromkeys(["x", "y", "cos", "sin", "half_length"], "f4"),
    **dict.fromkeys(["start_x", "start_y", "end_y", "slope"], "f4"),  # slope: of x by y
)
"""One side of a footprint's ring."""

_NO_WIDTH: Any = np.float32(0)


class Segments(NamedTuple):
    x: Lanes  # the middle
    y: Lanes
    cos: Lanes
    sin: Lanes
    half_length: Lanes


@inline
def segment_between(start: Record, end: Record) -> Segments:
    """One, in float64."""
    along = minus(end, start)
    size = length(along)
    cos, sin = scaled(along, 1 / size) if size > NEXT_TO_NOTHING else Point(1.0, 0.0)
    return Segments((start.x + end.x) / 2, (start.y + end.y) / 2, cos, sin, size / 2)


@inline
def put_segment(numbers: Array, at: int, start: Point, end: Point, radius: float) -> None:
    """Write one lane. `at` is its block's place plus its number."""
    segment = segment_between(start, end)
    numbers[unsigned(at + X)], numbers[unsigned(at + Y)] = segment.x, segment.y
    numbers[unsigned(at + COS)], numbers[unsigned(at + SIN)] = segment.cos, segment.sin
    numbers[unsigned(at + HALF_LENGTH)], numbers[unsigned(at + RADIUS)] = segment.half_length, radius


@inline
def clear_block(numbers: Array, block: int) -> None:
    """Its lanes are then infinitely far from everything."""
    for row in (X, Y, COS, SIN, HALF_LENGTH):
        store_lanes(numbers, block + row, 0.0)
    store_lanes(numbers, block + RADIUS, -np.inf)


@inline
def segments_at(numbers: Array, block: int) -> Segments:
    return Segments(
        lanes_at(numbers, block + X),
        lanes_at(numbers, block + Y),
        lanes_at(numbers, block + COS),
        lanes_at(numbers, block + SIN),
        lanes_at(numbers, block + HALF_LENGTH),
    )


@inline
def segment_in_lanes(numbers: Array, at: int) -> Segments:
    """Eight copies of one. `at` is its block's place plus its number."""
    return Segments(
        spread(numbers[unsigned(at + X)]),
        spread(numbers[unsigned(at + Y)]),
        spread(numbers[unsigned(at + COS)]),
        spread(numbers[unsigned(at + SIN)]),
        spread(numbers[unsigned(at + HALF_LENGTH)]),
    )


@inline
def segments_from(frame: Transform | Record, segments: Segments) -> Segments:
    middle, direction = unrotated(minus(segments, frame), frame), unrotated(_direction(segments), frame)
    return Segments(middle.x, middle.y, direction.x, direction.y, segments.half_length)


@inline
def _direction(segments: Segments) -> Point:
    return Point(segments.cos, segments.sin)


@inline
def _square_to_point(segments: Segments, point: Point) -> Lanes:
    offset = minus(point, segments)
    beyond = maximum(abs(dot(offset, _direction(segments))) - segments.half_length, 0.0)
    aside = cross(offset, _direction(segments))
    return beyond * beyond + aside * aside


@inline
def distances_to_point(segments: Segments, point: Point) -> Lanes:
    return sqrt(_square_to_point(segments, point))


@inline
def slabs_to_rectangle(segments: Segments, half: Point) -> Lanes:
    """The widest slab along three separating axes: minus the depth of an overlap, or else at most the gap.

    The rectangle lies about the origin, along the axes.
    """
    cos, sin = abs(segments.cos), abs(segments.sin)
    along_x = abs(segments.x) - segments.half_length * cos - half.x
    along_y = abs(segments.y) - segments.half_length * sin - half.y
    across = abs(cross(segments, _direction(segments))) - (half.x * sin + half.y * cos)
    return maximum(maximum(along_x, along_y), across)


@inline
def beyond_rectangle(point: Point, half: Point) -> Point:
    """The way to a point, from the nearest of the rectangle."""
    return Point(
        point.x - maximum(minimum(point.x, half.x), half.x * -1.0),
        point.y - maximum(minimum(point.y, half.y), half.y * -1.0),
    )


@inline
def square_to_rectangle(x: Lanes, y: Lanes, half: Point) -> Lanes:
    beyond = Point(maximum(abs(x) - half.x, 0.0), maximum(abs(y) - half.y, 0.0))
    return dot(beyond, beyond)


@inline
def gaps_to_rectangle(segments: Segments, half: Point) -> Lanes:
    """Shapes that are apart come closest at an end of the segment, or at the corner that faces it."""
    x, y, cos, sin, half_length = segments
    side = cross(segments, _direction(segments))
    corner = Point(copysign(half.x, sin * side), copysign(half.y, cos * side) * -1.0)
    ends = minimum(
        square_to_rectangle(x + half_length * cos, y + half_length * sin, half),
        square_to_rectangle(x - half_length * cos, y - half_length * sin, half),
    )
    slabs = slabs_to_rectangle(segments, half)
    return if_less(0.0, slabs, sqrt(minimum(ends, _square_to_point(segments, corner))), slabs)


@inline
def gaps_to_ring(segments: Segments, sides: Array) -> Lanes:
    """The gaps to a filled ring. Negative ones prove an overlap, but may understate its depth."""
    gaps, turns = spread(np.inf), spread(0.0)
    for side in sides:
        gaps = minimum(
            gaps, gaps_to_rectangle(segments_from(side, segments), Point(side.half_length, _NO_WIDTH))
        )
        rise = if_less(segments.y, side.end_y, 1.0, 0.0) - if_less(segments.y, side.start_y, 1.0, 0.0)
        crossing = side.start_x + (segments.y - side.start_y) * side.slope
        turns = turns + if_less(segments.x, crossing, rise, 0.0)
    return if_less(0.0, abs(turns), copysign(gaps, -1.0), gaps)


@inline
def describe_side(side: Record, start: Record, end: Record) -> None:
    side.x, side.y, side.cos, side.sin, side.half_length = segment_between(start, end)
    side.start_x, side.start_y, side.end_y = start.x, start.y, end.y
    # From the rounded heights, so that a crossing stays between the ends however level the side is.
    rise = np.float64(side.end_y) - np.float64(side.start_y)
    side.slope = (end.x - start.x) / rise if abs(rise) > 1e-20 else 0.0
