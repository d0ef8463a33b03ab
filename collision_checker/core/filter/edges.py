"""The outlines that a run passes, in blocks of eight edges.

A polygon fills blocks of its own. Single edges and points, as of a map or a scan, share blocks with those
that the run reaches at about the same time. Blocks are made afresh for each run, so they need no index.
"""

import math

import numpy as np

from ..broadphase.index import gather
from ..broadphase.sorting import sort_distinct
from ..geometry import (
    POINT,
    Array,
    Point,
    Record,
    dot,
    grown,
    minus,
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
from ..pieces import PIECE, Geometry, convex_of, is_outline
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
    strided_lanes,
)
from ..runtime.memory import CACHE_LINE, prefetch
from .covers import Cover, cover_at, lanes_near, slabs_to_cover
from .room import MOST_PIECES, PROBES_PER_RUN, Room, fetch_upcoming

_RUN_BITS, _ITEM_MASK = 48, (1 << 40) - 1
"""A key orders pieces by their run, their kind, the first rectangle that they are near, and their item."""

_NEIGHBOURHOOD = 2.0
"""Metres from a block's origin within which another edge may join it. Its error grows with its size."""

_SHORTEST_EDGE = 1e-12
_USUALLY_FOUND = 4
_PIECE_BYTES, _POINT_BYTES = PIECE.itemsize, POINT.itemsize

FIRST_SIDE = LAYER + 1
"""A block has one layer, and beside that the number of its first side in its polygon."""


@inline
def gather_blocks(handle: int, poses: Array, runs: Array, body: Rectangle, room: Room) -> int:
    """Of all that may come `within` each run, unless that is NaN. Returns how many there are."""
    count = 0
    for number in range(contents_of(handle).still):
        layer = layer_at(handle, number)
        keys = room.keys[: _look_up(layer, runs, room)]
        keys = keys[: _keep_near(layer.geometry, keys, poses, runs, room)]
        count = _fill_blocks(layer.geometry, number, keys, runs, room, count)
        for key in keys:
            piece, run = layer.geometry.pieces[unsigned(key & _ITEM_MASK)], runs[unsigned(key >> _RUN_BITS)]
            if _holds(layer.geometry, piece, poses[unsigned(run.first)], body):
                run.station = 0.0
    _finish_blocks(poses, runs, body, room, count)
    return count


@inline
def _look_up(layer: Layer, runs: Array, room: Room) -> int:
    """Write the keys of the pieces in each run's box, and return their number."""
    total, pieces = 0, layer.geometry.pieces.ctypes.data
    for number in range(len(runs)):
        run = runs[number]
        if math.isnan(run.within):
            continue
        found, work = gather(layer.broadphase, grown(run, run.within), room.found)
        run.work += work + found
        if found > MOST_PIECES:
            run.doubtful, found = True, 0
        for slot in range(max(found, _USUALLY_FOUND)):  # so that the processor foresees the end
            item = room.found[unsigned(min(slot, found))]
            room.keys[unsigned(total + slot)] = number << _RUN_BITS | item
            prefetch(pieces + item * _PIECE_BYTES)
            prefetch(pieces + item * _PIECE_BYTES + CACHE_LINE)
        total += found
        fetch_upcoming(room)
    return total


@inline
def _keep_near(geometry: Geometry, keys: Array, poses: Array, runs: Array, room: Room) -> int:
    """Those whose circles come near their run's cover. Returns how many there are."""
    kept = edges = 0
    for key in keys:
        number, piece = key >> _RUN_BITS, geometry.pieces[unsigned(key & _ITEM_MASK)]
        run, cover = runs[unsigned(number)], cover_at(room.covers, number)
        radius = (piece.outer + run.within) * (1 + ERROR_PER_METRE)
        near = lanes_near(cover, minus(piece, poses[unsigned(run.first)]), radius)
        is_edge, is_passed = int(piece.count <= 2), int((near != 0) & is_outline(piece))
        keys[unsigned(kept)] = key | is_edge << 44 | lowest_bit(near | 256) << 40
        kept, edges = kept + is_passed, edges + (is_passed & is_edge)
        prefetch(geometry.vertices.ctypes.data + int(piece.first) * _POINT_BYTES)
        prefetch(geometry.vertices.ctypes.data + int(piece.first + piece.count - 1) * _POINT_BYTES)
        fetch_upcoming(room)
    first = 0
    # Edges are packed alike, whatever the broadphase's order was.
    for end in range(1, kept + 1 if edges > 1 else 0):
        room.found[unsigned(end - 1 - first)] = keys[unsigned(end - 1)]
        if end == kept or keys[unsigned(end)] >> _RUN_BITS != keys[unsigned(first)] >> _RUN_BITS:
            sort_distinct(room.found[: end - first], keys[first:])
            first = end
    return kept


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
    coordinates, lane = geometry.vertices.view(np.float64), LANES  # the next that is free in the last block
    for key in keys:
        item, number = key & _ITEM_MASK, key >> _RUN_BITS
        piece, run = geometry.pieces[unsigned(item)], runs[unsigned(number)]
        if piece.count <= 2 and lane < LANES:
            origin = room.origins[unsigned(count - 1)]
            if origin.run == number and dot(minus(piece, origin), minus(piece, origin)) < _NEIGHBOURHOOD**2:
                start = minus(geometry.vertices[unsigned(piece.first + piece.count - 1)], origin)
                end = minus(geometry.vertices[unsigned(piece.first)], origin)
                at = BLOCK * (count - 1) + lane
                room.numbers[unsigned(at + X)], room.numbers[unsigned(at + Y)] = start
                room.numbers[unsigned(at + COS)], room.numbers[unsigned(at + SIN)] = end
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
            used = 1 if piece.count <= 2 else min(piece.count - side, LANES)
            first = 2 * (piece.first + side)
            x = strided_lanes(coordinates, first, 2, 2 * used - 2, piece.x)
            y = strided_lanes(coordinates, first + 1, 2, 2 * used - 2, piece.y)
            # Each side starts where the one before it ends. What spills into the next row is written over.
            for row, lanes in ((X + 1, x), (Y + 1, y), (COS, x), (SIN, y), (RADIUS, spread(piece.radius))):
                store_lanes(room.numbers, block + row, lanes)
            store_lanes(room.numbers, block + RADIUS + used, -math.inf)
            before = geometry.vertices[unsigned(piece.first + (side if side else piece.count) - 1)]
            room.numbers[unsigned(block + X)], room.numbers[unsigned(block + Y)] = minus(before, piece)
            for own in range(LANES):
                room.words[unsigned(block + own + ITEM)] = item
            room.words[unsigned(block + LAYER)], room.words[unsigned(block + FIRST_SIDE)] = layer, side
            count += 1
            fetch_upcoming(room)
    return count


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
        fetch_upcoming(room)
    for number in range(count):
        origin = room.origins[number]
        run, cover = runs[unsigned(origin.run)], cover_at(room.covers, origin.run)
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
        fetch_upcoming(room)
