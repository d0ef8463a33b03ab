"""Which of the pieces found in a window the path really passes, in which order to take them, and where.

A few of the window's poses stand for all, and are compared with each piece's circle eight at a time.
That would keep the walls of an aisle, so many pieces are first compared with a rectangle around the sweep.
"""

import math
from typing import NamedTuple

from ..broadphase.sorting import sort_items
from ..geometry import (
    Array,
    Box,
    Point,
    Record,
    empty_box,
    grown,
    including,
    minus,
    overlap,
    to_local,
    transform_of,
    unsigned,
)
from ..layers import Body
from ..motion import Legs
from ..pieces import Geometry, convex_of, is_outline
from ..runtime.decorators import inline
from ..runtime.lanes import LANES, below, count_bits, lanes_at, least, lowest_bit, minimum, spread
from .windows import MOST_SAMPLES, Course, Window, covered

_ROW = (MOST_SAMPLES // LANES + 1) * LANES
SAMPLE_ROOM = 2 * _ROW
"""float32 numbers: a row of x, and one of y."""

_FLOAT32_DOUBT = 2.0**-20
"""Of a window's size plus a distance. Two conversions, a difference, the squares and a sum lose less."""

ITEM_BITS = 40
"""To sort items by a rank, it is put in the bits above these."""

_RANKS = 1024.0


class Samples(NamedTuple):
    origin: Point
    offsets: Array  # from there
    blocks: int  # of lanes. The last pose fills them up
    segments: int  # of the window


class Passing(NamedTuple):
    first: int  # the segments, counted from the window's start, in which a piece may be near
    end: int
    distance: float  # the least from its centre to a sample


@inline
def near_swept_rectangle(
    legs: Legs, body: Body, geometry: Geometry, within: float, items: Array, job: Record
) -> int:
    """Keep the items that are `within` a rectangle which holds the body throughout, along its middle yaw."""
    knots = legs.knots
    yaw, origins, turn = (knots[0].yaw + knots[-1].yaw) / 2, empty_box(), 0.0
    frame = transform_of(knots[0].x, knots[0].y, yaw)
    for knot in knots:
        origins, turn = including(origins, to_local(knot, frame)), max(turn, abs(knot.yaw - yaw))
    spare = within + legs.stray + legs.inflation + 4 * job.roundoff
    along = min(body.half_length + body.reach * turn, body.reach) + spare
    across = min(body.half_width + body.reach * turn, body.reach) + spare
    swept = Box(origins.xmin - along, origins.ymin - across, origins.xmax + along, origins.ymax + across)
    kept = 0
    for item in items:
        piece, box = geometry.pieces[unsigned(item)], empty_box()
        if is_outline(piece):
            for point in convex_of(geometry, piece).points:
                box = including(box, to_local(point, frame))
            job.work -= 1 + piece.count // 2
            items[unsigned(kept)], kept = item, kept + int(overlap(grown(box, piece.radius), swept))
    return kept


@inline
def samples_of(course: Course, window: Window, room: Array) -> Samples:
    poses = course.poses[covered(window.start, window.span)]
    last, origin = len(poses) - 1, Point(poses[0].x, poses[0].y)
    blocks = ((last + window.skip - 1) // window.skip + LANES) // LANES
    for index in range(blocks * LANES):
        offset = minus(poses[unsigned(min(index * window.skip, last))], origin)
        room[unsigned(index)], room[unsigned(_ROW + index)] = offset.x, offset.y
    return Samples(origin, room, blocks, max(last, 1))


@inline
def passing(samples: Samples, window: Window, piece: Record, within: float) -> Passing:
    """`within` is how near to the origin the piece must come."""
    if window.span < 1:
        return Passing(0, 1, 0.0)
    centre, limit = minus(piece, samples.origin), within + piece.outer + window.pad
    limit += _FLOAT32_DOUBT * (2 * window.size + limit)
    near, nearest = 0, spread(math.inf)
    for first in range(0, samples.blocks * LANES, LANES):
        x = lanes_at(samples.offsets, first) - spread(centre.x)
        y = lanes_at(samples.offsets, _ROW + first) - spread(centre.y)
        square = x * x + y * y
        near, nearest = near | below(square, spread(limit * limit)) << first, minimum(nearest, square)
    if near == 0:
        return Passing(0, 0, math.inf)
    half = (window.skip + 1) >> 1
    first = min(lowest_bit(near) * window.skip, samples.segments) - half
    end = min((_bit_length(near) - 1) * window.skip + half, samples.segments)
    return Passing(max(first, 0), end, math.sqrt(least(nearest)))


@inline
def _bit_length(bits: int) -> int:
    for shift in range(6):
        bits |= bits >> (1 << shift)
    return count_bits(bits)


@inline
def shortlist(
    samples: Samples,
    window: Window,
    pieces: Array,
    within: float,
    nearest_first: bool,
    items: Array,
    job: Record,
) -> int:
    """Keep the items that are passed, the earliest or else the nearest first, whatever their order was."""
    kept = 0
    for item in items:
        piece = pieces[unsigned(item)]
        way = passing(samples, window, piece, within)
        if way.end > 0 and is_outline(piece):
            rank = (
                int(_RANKS * min(max(way.distance - piece.outer, 0.0) / within, 1.0))
                if nearest_first
                else way.first
            )
            items[unsigned(kept)], kept = rank << ITEM_BITS | item, kept + 1
    job.work -= len(items) * (1 + samples.blocks)
    if kept > 1:
        job.work -= sort_items(items[:kept])
    for slot in range(kept):
        items[slot] &= (1 << ITEM_BITS) - 1
    return kept


@inline
def narrowed(window: Window, way: Passing) -> Window:
    span = min(window.span, float(way.end - way.first))
    return Window(window.start + way.first, span, window.size, window.found, window.skip, window.pad)
