"""The outlines that a run passes, in blocks of eight edges.

A polygon fills blocks of its own. Single edges and points, as of a map or a scan, share blocks with those
that the run reaches at about the same time. Blocks are made afresh for each run, so they need no index.
"""

import math
from typing import NamedTuple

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
from ..layers import Layer
from ..narrowphase.containment import in_convex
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
from .covers import COVER, Cover, cover_in, lanes_near, slabs_to_cover

PROBES_PER_RUN = 192
"""A run that needs more is left to the exact search."""

MOST_PIECES = PROBES_PER_RUN * LANES

_RUN_BITS, _ITEM_MASK = 48, (1 << 40) - 1
"""A key orders pieces by their run, their kind, the first rectangle that they are near, and their item."""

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
    keys: Array
    frames: Array  # see advancement.py
    distances: Array
    upcoming: Array  # the address of the poses to be fetched next, and where they end


@inline
def gather_blocks(handle: int, poses: Array, runs: Array, body: Rectangle, room: Room) -> int:
    """Of all that may come `within` each run, unless that is NaN. Returns how many there are."""
    count = 0
    for run in runs:
        run.probes = 0
    for number in range(contents_of(handle).still):
        layer = layer_at(handle, number)
        keys = room.keys[: _find_pieces(layer, poses, runs, body, room)]
        count = _fill_blocks(layer.geometry, number, keys, runs, room, count)
        for key in keys:
            piece, run = layer.geometry.pieces[unsigned(key & _ITEM_MASK)], runs[unsigned(key >> _RUN_BITS)]
            if _holds(layer.geometry, piece, poses[unsigned(run.first)], body):
                run.station = 0.0
    _finish_blocks(poses, runs, body, room, count)
    return count


@inline
def _find_pieces(layer: Layer, poses: Array, runs: Array, body: Rectangle, room: Room) -> int:
    """Write the keys of those whose circles come near a cover, and return their number."""
    total = 0
    for number in range(len(runs)):
        run = runs[number]
        if run.doubtful or math.isnan(run.within):
            continue
        cover, origin = cover_in(room.covers[unsigned(COVER * number) :]), poses[unsigned(run.first)]
        within = run.within + body.radius + run.error
        found, work = gather(layer.broadphase, grown(run, within), room.found)
        run.work += work + found
        first, edges = total, 0
        for item in room.found[: unsigned(found)]:
            piece = layer.geometry.pieces[unsigned(item)]
            near = lanes_near(cover, minus(piece, origin), (piece.outer + within) * (1 + ERROR_PER_METRE))
            is_edge, is_passed = int(piece.count <= 2), int((near != 0) & is_outline(piece))
            room.keys[unsigned(total)] = (
                number << _RUN_BITS | is_edge << 44 | lowest_bit(near | 256) << 40 | item
            )
            total = min(total + is_passed, first + MOST_PIECES)
            edges += is_passed & is_edge
        if total == first + MOST_PIECES:
            run.doubtful, total = True, first
        elif edges > 1:  # so that they are packed alike, whatever the broadphase's order was
            for slot in range(total - first):
                room.found[slot] = room.keys[unsigned(first + slot)]
            sort_distinct(room.found[: total - first], room.keys[first:])
    return total


@inline
def _holds(geometry: Geometry, piece: Record, pose: Record, body: Rectangle) -> bool:
    """A solid piece may hold the body and be far from its edges."""
    beyond = piece.outer + abs(body.middle.x) + abs(body.middle.y)
    if not (dot(minus(piece, pose), minus(piece, pose)) < beyond * beyond) & (piece.count > 2):
        return False
    return in_convex(
        convex_of(geometry, piece).points, to_world(body.middle, transform_of(pose.x, pose.y, pose.yaw))
    )


@inline
def _fill_blocks(geometry: Geometry, layer: int, keys: Array, runs: Array, room: Room, count: int) -> int:
    """With the edges' ends, for `_finish_blocks`. Returns how many blocks there are then."""
    lane = LANES  # the next that is free in the last block
    for key in keys:
        item, number = key & _ITEM_MASK, key >> _RUN_BITS
        piece, run = geometry.pieces[unsigned(item)], runs[unsigned(number)]
        if piece.count <= 2 and lane < LANES:
            origin = room.origins[unsigned(count - 1)]
            if origin.run == number and dot(minus(piece, origin), minus(piece, origin)) < _NEIGHBOURHOOD**2:
                start = minus(geometry.vertices[unsigned(piece.first)], origin)
                end = minus(geometry.vertices[unsigned(piece.first + piece.count - 1)], origin)
                at = BLOCK * (count - 1) + lane
                _put_ends(room.numbers, at, start, end)
                room.numbers[unsigned(at + RADIUS)], room.words[unsigned(at + ITEM)] = piece.radius, item
                lane += 1
                continue
        lane = 1 if piece.count <= 2 else LANES
        run.probes += (piece.count + LANES - 1) >> 3
        if run.probes > PROBES_PER_RUN:
            run.doubtful, lane = True, LANES
            continue
        for side in range(0, piece.count, LANES):
            origin, block = room.origins[unsigned(count)], BLOCK * count
            origin.x, origin.y, origin.run = piece.x, piece.y, number
            # Spare lanes repeat the last vertex.
            start = minus(
                geometry.vertices[unsigned(piece.first + (side if side else piece.count) - 1)], piece
            )
            for own in range(LANES):
                end = minus(
                    geometry.vertices[unsigned(piece.first + min(side + own, piece.count - 1))], piece
                )
                _put_ends(room.numbers, block + own, start, end)
                room.words[unsigned(block + own + ITEM)] = item
                start = end
            store_lanes(room.numbers, block + RADIUS, piece.radius)
            room.words[unsigned(block + LAYER)], room.words[unsigned(block + FIRST_SIDE)] = layer, side
            count += 1
    return count


@inline
def _put_ends(numbers: Array, at: int, start: Point, end: Point) -> None:
    numbers[unsigned(at + X)], numbers[unsigned(at + Y)] = start
    numbers[unsigned(at + COS)], numbers[unsigned(at + SIN)] = end


@inline
def _finish_blocks(poses: Array, runs: Array, body: Rectangle, room: Room, count: int) -> None:
    """From their edges' ends to middles and directions. Then bound their gaps to the cover's rectangles."""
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
        run, cover = runs[unsigned(origin.run)], cover_in(room.covers[unsigned(COVER * origin.run) :])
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
