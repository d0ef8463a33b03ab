"""The outlines that a run passes, in blocks of eight edges, each with a probe that is to follow it.

A polygon fills blocks of its own. Single edges and points, as of a map or a scan, share blocks with those that
the run reaches at about the same time. Blocks are made afresh for each run, so they need no index.
"""

import math
from typing import NamedTuple

import numpy as np

from ..broadphase.index import gather
from ..broadphase.sorting import sort_distinct
from ..geometry import (
    Array,
    Point,
    Record,
    dot,
    grown,
    minus,
    record_type,
    scaled,
    to_world,
    transform_of,
    unsigned,
)
from ..handle import contents_of, layer_at
from ..narrowphase.containment import NOWHERE, in_convex
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import (
    BLOCK,
    COS,
    ERROR_PER_METRE,
    HALF_LENGTH,
    ITEM,
    LAYER,
    RADIUS,
    SIN,
    X,
    Y,
    segment_in_lanes,
)
from ..pieces import Geometry, convex_of, is_outline
from ..runtime.decorators import inline
from ..runtime.lanes import (
    LANES,
    greatest,
    if_less,
    lanes_at,
    lowest_bit,
    minimum,
    spread,
    sqrt,
    store_lanes,
)
from ..runtime.memory import on_stack
from .covers import COVER, Cover, cover_in, lanes_near, slabs_to_cover

PROBES_PER_RUN = 192
"""A run that needs more is left to the exact search."""

_MOST_PIECES = PROBES_PER_RUN * LANES

_NEIGHBOURHOOD = 2.0
"""Metres from a block's origin within which another edge may join it. Its error grows with its size."""

_SHORTEST_EDGE = 1e-12

FIRST_SIDE = LAYER + 1
"""A block has one layer, and beside that the number of its first side in its polygon."""

ORIGIN = record_type(x="f8", y="f8", size="f8", run="i8")
"""A block's own. No point of its edges is farther from there than `size`."""

PROBE = record_type(low="f8", high="f8", station="f8", run="i4", block="i4")
"""A block that is still to be cleared between two stations of a run, and is measured next at a third."""


class Room(NamedTuple):
    covers: Array
    numbers: Array  # the blocks, as in segments.py
    words: Array  # the same as int32
    origins: Array
    bounds: Array  # for each block, the least gap that it may have within each rectangle of its run's cover
    probes: Array
    next_probes: Array
    found: Array
    frames: Array  # see advancement.py
    distances: Array
    upcoming: Array  # the address of the poses to be fetched next, and where they end


@inline
def add_probes(
    handle: int,
    poses: Array,
    runs: Array,
    number: int,
    body: Rectangle,
    within: float,
    room: Room,
    count: int,
) -> int:
    """For all that may come `within` a run. Returns how many there are then: probe n has block n."""
    run, cover = runs[unsigned(number)], cover_in(room.covers[COVER * number :])
    origin, first = poses[unsigned(run.first)], count
    within += body.radius + run.error
    keys = on_stack(_MOST_PIECES, np.int64)
    for layer_number in range(contents_of(handle).still):
        layer = layer_at(handle, layer_number)
        found, work = gather(layer.broadphase, grown(run, within), room.found)
        kept = 0
        for item in room.found[:found]:
            piece = layer.geometry.pieces[unsigned(item)]
            near = lanes_near(cover, minus(piece, origin), piece.outer * (1 + 2.0**-16) + within)
            room.found[unsigned(kept)] = int(piece.count <= 2) << 60 | lowest_bit(near | 256) << 48 | item
            kept += (near != 0) & is_outline(piece)
        run.work += work + found
        if kept > _MOST_PIECES:
            run.doubtful = True
            return first
        passed = keys[:kept]
        sort_distinct(room.found[:kept], passed)  # so that the broadphase's order changes no digit
        count = _fill_blocks(
            layer.geometry, layer_number, passed, number, room, count, first + PROBES_PER_RUN
        )
        if count == NOWHERE:
            run.doubtful = True
            return first
        if _starts_inside(layer.geometry, passed, origin, body):
            run.station = 0.0
    return count


@inline
def _starts_inside(geometry: Geometry, keys: Array, pose: Record, body: Rectangle) -> bool:
    """A solid piece may hold the body and be far from its edges."""
    for key in keys:
        piece = geometry.pieces[unsigned(key & 0xFFFFFFFF)]
        beyond = piece.outer + abs(body.middle.x) + abs(body.middle.y)
        if (dot(minus(piece, pose), minus(piece, pose)) < beyond * beyond) & (piece.count > 2):
            middle = to_world(body.middle, transform_of(pose.x, pose.y, pose.yaw))
            if in_convex(convex_of(geometry, piece).points, middle):
                return True
    return False


@inline
def _fill_blocks(
    geometry: Geometry, layer: int, keys: Array, number: int, room: Room, count: int, most: int
) -> int:
    """With the edges' ends, for `finish_blocks`. Returns how many blocks there are then, or NOWHERE if too many."""
    lane = LANES  # the next that is free in the last block
    for key in keys:
        item = key & 0xFFFFFFFF
        piece = geometry.pieces[unsigned(item)]
        if piece.count <= 2 and lane < LANES:
            origin = room.origins[unsigned(count - 1)]
            if dot(minus(piece, origin), minus(piece, origin)) < _NEIGHBOURHOOD**2:
                start = minus(geometry.vertices[unsigned(piece.first)], origin)
                end = minus(geometry.vertices[unsigned(piece.first + piece.count - 1)], origin)
                at = BLOCK * (count - 1) + lane
                _put_ends(room.numbers, at, start, end)
                room.numbers[unsigned(at + RADIUS)], room.words[unsigned(at + ITEM)] = piece.radius, item
                lane += 1
                continue
        for side in range(0, piece.count, LANES):
            if count == most:
                return NOWHERE
            origin, probe, block = room.origins[unsigned(count)], room.probes[unsigned(count)], BLOCK * count
            origin.x, origin.y, origin.run = piece.x, piece.y, number
            probe.run, probe.block = number, count
            # Spare lanes repeat the last vertex.
            start = minus(
                geometry.vertices[unsigned(piece.first + (side if side else piece.count) - 1)], origin
            )
            for lane in range(LANES):
                end = minus(
                    geometry.vertices[unsigned(piece.first + min(side + lane, piece.count - 1))], origin
                )
                _put_ends(room.numbers, block + lane, start, end)
                room.words[unsigned(block + lane + ITEM)] = item
                start = end
            store_lanes(room.numbers, block + RADIUS, piece.radius)
            room.words[unsigned(block + LAYER)], room.words[unsigned(block + FIRST_SIDE)] = layer, side
            count += 1
        lane = 1 if piece.count <= 2 else LANES
    return count


@inline
def _put_ends(numbers: Array, at: int, start: Point, end: Point) -> None:
    numbers[unsigned(at + X)], numbers[unsigned(at + Y)] = start
    numbers[unsigned(at + COS)], numbers[unsigned(at + SIN)] = end


@inline
def finish_blocks(poses: Array, runs: Array, body: Rectangle, room: Room, count: int) -> None:
    """From their edges' ends to middles and directions; and then bound their gaps to each rectangle of the cover."""
    numbers = room.numbers
    for number in range(count):
        block = BLOCK * number
        start = Point(lanes_at(numbers, block + X), lanes_at(numbers, block + Y))
        half = scaled(
            minus(Point(lanes_at(numbers, block + COS), lanes_at(numbers, block + SIN)), start), 0.5
        )
        middle, half_length = Point(start.x + half.x, start.y + half.y), sqrt(dot(half, half))
        scale = 1.0 / if_less(half_length, _SHORTEST_EDGE, math.inf, half_length)
        store_lanes(numbers, block + X, middle.x)
        store_lanes(numbers, block + Y, middle.y)
        store_lanes(numbers, block + COS, if_less(half_length, _SHORTEST_EDGE, 1.0, half.x * scale))
        store_lanes(numbers, block + SIN, half.y * scale)
        store_lanes(numbers, block + HALF_LENGTH, half_length)
        farthest = abs(middle.x) + abs(middle.y) + half_length + lanes_at(numbers, block + RADIUS)
        room.origins[number].size = greatest(farthest)
    for number in range(count):
        origin = room.origins[number]
        run, cover = runs[unsigned(origin.run)], cover_in(room.covers[COVER * origin.run :])
        offset = minus(origin, poses[unsigned(run.first)])
        cover = Cover(
            cover.x - offset.x, cover.y - offset.y, cover.cos, cover.sin, cover.half_x, cover.half_y
        )
        bounds = spread(math.inf)
        for lane in range(LANES):
            at = BLOCK * number + lane
            bounds = minimum(
                bounds, slabs_to_cover(cover, segment_in_lanes(numbers, at)) - numbers[unsigned(at + RADIUS)]
            )
        error = run.error + ERROR_PER_METRE * (abs(offset.x) + abs(offset.y) + origin.size)
        store_lanes(room.bounds, LANES * number, bounds - (body.radius + error))
