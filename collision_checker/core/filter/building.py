"""Make a tiling, and each of its tiles, once they have been missed often enough to pay."""

import math
from typing import NamedTuple

import numpy as np

from ..broadphase.index import gather_by_call
from ..broadphase.sorting import sort_items
from ..geometry import Array, Box, Point, Record, grown, length, minus, unsigned
from ..handle import EXAMPLE, body_of, contents_of, layer_at, layer_count
from ..layers import moves
from ..narrowphase.segments import (
    BLOCK,
    ERROR_PER_METRE,
    ITEM,
    LAYER,
    SIDE,
    clear_block,
    put_segment,
)
from ..pieces import is_outline
from ..runtime.decorators import helper, inline, linked
from ..runtime.lanes import LANES
from ..runtime.memory import allocate, array_at, free, publish, published
from ..tolerances import least_depth_at, roundoff_for
from .cells import LONGEST_LIST, fill_cells
from .footprint import MOST_SIDES, describe_footprint, suits_filter
from .tiles import (
    ACROSS,
    CONTACTS,
    POSES_ASKED,
    TILE_BITS,
    TO_BLOCKS,
    TO_SIDES,
    corner_of,
    directory_of,
    memory_of,
    slot_of,
    tile_at,
    tiling_at,
)

_POSES_FOR_A_TILING = 512
_VISITS_FOR_CONTACTS, _VISITS_FOR_DISTANCES = 256, 64
"""About what it costs to build a tile among a few obstacles, in poses checked without it."""

_SEGMENTS_PER_VISIT = 16
"""A crowded tile waits for more visits."""

_MOST_SEGMENTS = 1 << 14
_MOST_BYTES = 64 << 20
_SMALLEST_BODY = 0.25
"""Metres. The cells of a smaller body are as if it had this reach."""

_LEAST_RANGE = 2.0
"""Metres. Gaps up to this or the body's size, if that is more, are found in tiles."""

_TILING_BYTES = TO_SIDES + MOST_SIDES * SIDE.itemsize


@inline
def tiling_for(handle: int, question: int, poses: int) -> int:
    """Its address, or 0 while there is none. `poses` are about to be asked."""
    tilings = contents_of(handle).tilings
    tiling = published(tilings, question)
    if tiling == 0 and contents_of(handle).filtered and suits_filter(body_of(handle)):
        tilings[POSES_ASKED] += poses  # threads may lose a count, which does no harm
        if tilings[POSES_ASKED] >= _POSES_FOR_A_TILING:
            _start_tiling(handle, question)
            return published(tilings, question)
    return tiling


@linked(EXAMPLE, CONTACTS)
def _start_tiling(handle: int, question: int) -> None:
    contents, address = contents_of(handle), allocate(_TILING_BYTES)
    everything = array_at(address, _TILING_BYTES // 4, np.int32)
    for index in range(len(everything)):
        everything[index] = 0
    tiling, body = tiling_at(address), contents.body
    describe_footprint(body, tiling, array_at(address + TO_SIDES, MOST_SIDES, SIDE))
    tiling.for_contacts = question == CONTACTS
    tiling.range = contents.margin if tiling.for_contacts else max(tiling.outer, _LEAST_RANGE)
    tiling.sharp = tiling.range + tiling.radius + tiling.sides == 0
    # Most bodies then cover the centre of the cell that they are anchored in.
    size = 0.7 * max(tiling.outer + (tiling.range if tiling.for_contacts else 0.0), _SMALLEST_BODY)
    tiling.cell = 2.0 ** math.floor(math.log(size) / math.log(2.0))
    tiling.scale = 1 / tiling.cell
    extent = contents.extent + 2 * body.reach + tiling.range
    tiling.slack = max(4 * roundoff_for(extent, body.reach), least_depth_at(extent, extent, body.reach))
    if not publish(contents.tilings, question, address):
        free(address)


@inline
def note_visit(handle: int, tiling: int, column: int, row: int) -> None:
    """To a cell that has no tile."""
    visits, slot = directory_of(tiling).visits, slot_of(column, row)
    count = int(visits[unsigned(slot)]) + 1
    visits[unsigned(slot)] = count
    enough = _VISITS_FOR_CONTACTS if tiling_at(tiling).for_contacts else _VISITS_FOR_DISTANCES
    if count >= enough and count & (count - 1) == 0 and published(directory_of(tiling).slots, slot) == 0:
        room = min(count * _SEGMENTS_PER_VISIT, _MOST_SEGMENTS)
        _build_tile(handle, tiling, column >> TILE_BITS, row >> TILE_BITS, room)


class Nearby(NamedTuple):
    """The pieces near a tile."""

    layers: Array
    items: Array
    keys: Array  # each one's place on a Z-order curve and, in the low half, its number in this list


@linked(EXAMPLE, 0, 0, 0, 0)
def _build_tile(handle: int, address: int, column: int, row: int, room: int) -> None:
    """Unless it needs room for more segments than that."""
    tiling = tiling_at(address)
    if tiling.size > _MOST_BYTES:
        return
    corner, side = corner_of(tiling, column, row), ACROSS * tiling.cell
    halo = tiling.outer + tiling.range + tiling.cell + tiling.slack
    box = grown(Box(corner.x, corner.y, corner.x + side, corner.y + side), halo)
    items = contents_of(handle).most_found + 1
    most_words = TO_BLOCKS + (room // 4 + 1) * BLOCK + 2 * ACROSS**2 * (LONGEST_LIST + 1)
    memory = allocate(8 * (3 * room + items) + 4 * most_words)
    lists, draft = array_at(memory, 3 * room + items, np.int64), memory + 8 * (3 * room + items)
    nearby = Nearby(lists[:room], lists[room : 2 * room], lists[2 * room : 3 * room])
    count = _find_pieces(handle, box, lists[3 * room :], nearby)
    if count >= 0:
        tile = tile_at(draft)
        tile.column, tile.row, tile.words = column, row, most_words
        sort_items(nearby.keys[:count])
        end, farthest = _write_blocks(handle, nearby, count, corner, draft)
        tile.error = tiling.slack + ERROR_PER_METRE * (farthest + 1.5 * side + 2 * body_of(handle).reach)
        tile.words = fill_cells(handle, tiling, draft, end, lists[3 * room :])
        kept = allocate(4 * tile.words)
        words, into = memory_of(draft).words, array_at(kept, tile.words, np.int32)
        for index in range(len(words)):
            into[index] = words[index]
        tiling.size += 4 * tile.words
        if not publish(directory_of(address).slots, slot_of(column << TILE_BITS, row << TILE_BITS), kept):
            free(kept)
    free(memory)


@inline
def _segments_in(piece: Record) -> int:
    return 1 if piece.count <= 2 else int(piece.count)


@helper
def _find_pieces(handle: int, box: Box, found: Array, nearby: Nearby) -> int:
    """How many there are, or -1 if there is no room for their segments."""
    count, segments, scale = 0, 0, 255 / (box.xmax - box.xmin)
    for number in range(layer_count(handle)):
        layer = layer_at(handle, number)
        for item in found[: 0 if moves(layer) else gather_by_call(layer.broadphase, box, found).found]:
            piece = layer.geometry.pieces[item]
            if is_outline(piece):
                segments += _segments_in(piece)
                if segments > len(nearby.keys):
                    return -1
                across, up = (
                    _interleaved((piece.x - box.xmin) * scale),
                    _interleaved((piece.y - box.ymin) * scale),
                )
                nearby.layers[count], nearby.items[count] = number, item
                nearby.keys[count] = (up << 1 | across) << 32 | count
                count += 1
    return count


@inline
def _interleaved(position: float) -> int:
    """Its eight bits, with a zero between each two."""
    bits = int(min(max(position, 0.0), 255.0))
    bits = (bits | bits << 4) & 0x0F0F
    bits = (bits | bits << 2) & 0x3333
    return (bits | bits << 1) & 0x5555


@helper
def _write_blocks(handle: int, nearby: Nearby, count: int, corner: Point, tile: int) -> tuple[int, float]:
    """Returns where they end, and how far they extend from the corner. A small polygon is kept in one."""
    words, numbers = memory_of(tile)
    block, lane, farthest = TO_BLOCKS - BLOCK, LANES, 0.0
    for key in nearby.keys[:count]:
        number, item = nearby.layers[key & 0xFFFFFFFF], nearby.items[key & 0xFFFFFFFF]
        geometry = layer_at(handle, number).geometry
        piece = geometry.pieces[item]
        points = geometry.vertices[piece.first : piece.first + piece.count]
        farthest = max(farthest, length(minus(piece, corner)) + piece.outer)
        lane = LANES if _segments_in(piece) <= LANES < lane + _segments_in(piece) else lane
        for index in range(_segments_in(piece)):
            if lane == LANES:
                block, lane = block + BLOCK, 0
                clear_block(numbers, block)
            start, end = minus(points[index - 1], corner), minus(points[index], corner)
            put_segment(numbers, block + lane, start, end, piece.radius)
            words[block + lane + LAYER], words[block + lane + ITEM] = number, item
            lane += 1
    return block + BLOCK, farthest
