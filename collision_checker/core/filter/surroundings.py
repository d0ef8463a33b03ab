"""The pieces of one obstacle around a body that is being moved out of it."""

import math
from typing import NamedTuple

import numpy as np

from ..broadphase.index import gather_by_call
from ..broadphase.sorting import sort_items
from ..codes import NONE
from ..geometry import (
    Array,
    Box,
    Integer,
    Point,
    Record,
    Transform,
    box_around,
    dot,
    grown,
    length,
    minus,
    record_type,
    scaled,
    seen_from,
    to_local,
    to_world,
    unsigned,
)
from ..grid import reason_at
from ..handle import body_of, continues, layer_at
from ..narrowphase.containment import NOWHERE, fill_holding
from ..narrowphase.rectangles import Rectangle, ends_of
from ..narrowphase.segments import (
    BLOCK,
    ERROR_PER_METRE,
    RADIUS,
    clear_block,
    gaps_to_rectangle,
    put_segment,
    segments_at,
    segments_from,
    square_to_rectangle,
)
from ..pieces import EDGE, is_outline
from ..runtime.decorators import helper, inline
from ..runtime.lanes import LANES, below, lanes_at, least, lowest_bit, minimum, spread, store_lanes
from ..runtime.memory import array_at
from ..tolerances import least_depth_at
from .bins import centre_of, make_room, most_deviation, reserve, visit

MOST_PIECES = 1 << 14
_BYTES_PER_PIECE = 8 + 8 + 4 * BLOCK // LANES

AREA = record_type(
    **dict.fromkeys(["x", "y", "cos", "sin"], "f8"),  # the bin's centre, and the frame of the segments
    within="f8",  # pieces that are this near to the body's rectangle there are listed
    error="f8",
    pieces="i8",
    fills="i8",
    room="i8",  # for each of those
)
"""All pieces that the body could touch, from a bin of poses of its rectangle. Their lists follow."""

_TO_LISTS = 96
_MOST_BYTES = _TO_LISTS + MOST_PIECES * _BYTES_PER_PIECE

_BINS_PER_REACH = 4
_SMALLEST_BODY = 1e-5
"""Metres. Smaller bins could not be numbered."""


class Obstacle(NamedTuple):
    layer: int
    owner: Integer
    first: int  # piece; NOWHERE if they are too many to look at all of them
    end: int
    at: Transform  # the body's pose in its frame
    inflation: float


class Surroundings(NamedTuple):
    address: int  # of its AREA
    codes: Array  # of outline pieces: layer << 32 | item
    fills: Array  # items, in order
    segments: Array  # a block for each eight codes. A solid piece is there as the circle about it


@inline
def area_at(address: int) -> Record:
    return array_at(address, 1, AREA)[0]


@inline
def surroundings_at(address: int) -> Surroundings:
    area, lists = area_at(address), address + _TO_LISTS
    return Surroundings(
        address,
        array_at(lists, area.room, np.int64),
        array_at(lists + 8 * area.room, area.room, np.int64),
        array_at(lists + 16 * area.room, area.room * (BLOCK // LANES), np.float32),
    )


@helper
def _find(handle: int, obstacle: Obstacle, box: Box, found: Array) -> int:
    """Write the codes of its pieces that may meet a box."""
    if obstacle.first != NOWHERE:
        for item in range(obstacle.first, obstacle.end):
            found[item - obstacle.first] = obstacle.layer << 32 | item
        return obstacle.end - obstacle.first
    count = 0
    for number in range(obstacle.layer, obstacle.layer + 1 + int(continues(handle, obstacle.layer + 1))):
        layer = layer_at(handle, number)
        for item in found[count : count + gather_by_call(layer.broadphase, box, found[count:]).found]:
            found[unsigned(count)] = number << 32 | item
            count += int(layer.geometry.pieces[unsigned(item)].owner == obstacle.owner)
    return count


@inline
def serves(area: Record, body: Rectangle, at: Transform, rounding: float) -> bool:
    """Whether it lists all that is within `rounding` of the rectangle, which has its middle `at`."""
    turned = Point(at.cos - area.cos, at.sin - area.sin)
    return length(minus(at, area)) + length(turned) * length(body.half) + rounding <= area.within


@inline
def area_around(
    handle: int, obstacle: Obstacle, body: Rectangle, at: Transform, areas: int, found: Array
) -> int:
    """Its address, or 0 if there are too many pieces. It depends on the bin alone, not on who came first."""
    lever = length(body.half)
    scale = _BINS_PER_REACH / max(lever + body.radius, _SMALLEST_BODY)
    make_room(areas, 1, _MOST_BYTES)
    slot = visit(areas, int(obstacle.layer << 32 | obstacle.owner), at, scale, lever)
    centre, within = centre_of(slot, scale), most_deviation(scale, lever) + body.radius + obstacle.inflation
    within += 4 * least_depth_at(centre.x, centre.y, within + body_of(handle).reach)
    if slot.address == 0 or area_at(slot.address).within != within:  # a mover may grow
        count = _find(handle, obstacle, grown(_box_of(body.half, centre), within), found)
        if count > MOST_PIECES:
            return 0
        room = (count + LANES - 1) & -LANES
        reserve(areas, slot, _TO_LISTS + room * _BYTES_PER_PIECE)
        area = area_at(slot.address)
        (area.x, area.y, area.cos, area.sin), area.within, area.room = centre, within, room
        _survey(handle, found[:count], body.half, surroundings_at(slot.address))
    return slot.address


@inline
def _box_of(half: Point, at: Transform) -> Box:
    half_x, half_y = half.x * abs(at.cos) + half.y * abs(at.sin), half.x * abs(at.sin) + half.y * abs(at.cos)
    return Box(at.x - half_x, at.y - half_y, at.x + half_x, at.y + half_y)


@helper
def _survey(handle: int, codes: Array, half: Point, near: Surroundings) -> None:
    area, pieces, fills, largest = area_at(near.address), 0, 0, 0.0
    at = Transform(area.x, area.y, area.cos, area.sin)
    for code in codes:
        geometry = layer_at(handle, code >> 32).geometry
        piece = geometry.pieces[unsigned(code & 0xFFFFFFFF)]
        if not is_outline(piece):
            near.fills[fills], fills = code & 0xFFFFFFFF, fills + 1
            continue
        start = end = to_local(piece, at)
        if square_to_rectangle(start.x, start.y, half) > (piece.outer + area.within) ** 2:
            continue
        block, rounding = pieces // LANES * BLOCK, piece.outer
        if piece.count <= 2:
            (start, end), rounding = ends_of(geometry, piece, at), piece.radius
        if pieces % LANES == 0:
            clear_block(near.segments, block)
        put_segment(near.segments, block + pieces % LANES, start, end, rounding)
        near.codes[unsigned(pieces)], pieces = code, pieces + 1
        largest = max(largest, abs(start.x) + abs(start.y) + 2 * piece.outer)
    sort_items(near.fills[:fills])
    area.pieces, area.fills = pieces, fills
    area.error = ERROR_PER_METRE * (largest + length(half) + 2 * area.within)


@inline
def bound_gaps(near: Surroundings, half: Point, at: Transform, rounding: float, gaps: Array) -> None:
    """Write the least that each piece's gap may be, by a rounded rectangle that holds the body."""
    area = area_at(near.address)
    frame = seen_from(Transform(area.x, area.y, area.cos, area.sin), at)
    for first in range(0, area.pieces, LANES):
        block = first // LANES * BLOCK
        bounds = gaps_to_rectangle(segments_from(frame, segments_at(near.segments, block)), half)
        store_lanes(gaps, first, bounds - lanes_at(near.segments, block + RADIUS) - (rounding + area.error))


@inline
def take_deepest(near: Surroundings, gaps: Array, within: float) -> int:
    """The code of the piece that may overlap the most, of those not yet taken; NOWHERE if none may."""
    lowest, pieces = spread(math.inf), area_at(near.address).pieces
    for first in range(0, pieces, LANES):
        lowest = minimum(lowest, lanes_at(gaps, first))
    deepest, chosen = least(lowest), NOWHERE
    for first in range(0, pieces if deepest <= within else 0, 4 * LANES):
        ties = 0
        for at in range(first, min(first + 4 * LANES, pieces), LANES):
            ties |= (below(deepest, lanes_at(gaps, at)) ^ (1 << LANES) - 1) << at - first
        while ties:
            index, ties = first + lowest_bit(ties), ties & (ties - 1)
            # The broadphase gave the order, which must change nothing.
            chosen = index if chosen == NOWHERE or near.codes[index] < near.codes[chosen] else chosen
    if chosen == NOWHERE:
        return NOWHERE
    gaps[chosen] = np.inf
    return near.codes[chosen]


@inline
def holds(handle: int, obstacle: Obstacle, near: Surroundings, point: Point) -> bool:
    """Whether a point of the surveyed area is inside a ring or a blocked cell."""
    layer, there = layer_at(handle, obstacle.layer), to_world(point, obstacle.at)
    if reason_at(layer.grid, there) != NONE:
        return True
    return (
        area_at(near.address).fills > 0
        and fill_holding(layer.geometry, near.fills[: area_at(near.address).fills], there).piece != NOWHERE
    )


@helper
def nearest_edge(
    handle: int, obstacle: Obstacle, point: Point, radius: float, found: Array
) -> tuple[int, float, int]:
    """Its code or NOWHERE, its distance, and the work. The search starts with this radius."""
    there, best, nearest, work = to_world(point, obstacle.at), math.inf, NOWHERE, 0
    while True:
        count = _find(handle, obstacle, box_around(there, radius), found)
        work += 16 + 2 * count
        for code in found[:count]:
            geometry = layer_at(handle, code >> 32).geometry
            piece = geometry.pieces[code & 0xFFFFFFFF]
            if piece.kind == EDGE or (is_outline(piece) and piece.count == 2):
                start = geometry.vertices[piece.first]
                side, offset = minus(geometry.vertices[piece.first + 1], start), minus(there, start)
                distance = length(
                    minus(offset, scaled(side, min(max(dot(offset, side) / dot(side, side), 0.0), 1.0)))
                )
                if distance < best or (distance == best and code < nearest):
                    best, nearest = distance, code
        if best <= radius or obstacle.first != NOWHERE or radius > 1e11:
            return nearest, best, work
        radius = min(2 * radius + 0.5, best)
