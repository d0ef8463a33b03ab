"""The pieces of one obstacle around a body that is being moved out of it."""

import math
from typing import NamedTuple

import numpy as np

from ...broadphase.index import gather
from ...broadphase.sorting import sort_items
from ...codes import NONE
from ...geometry import (
    Array,
    Box,
    Integer,
    Point,
    Record,
    Transform,
    box_around,
    dot,
    forward,
    grown,
    length,
    minus,
    record_type,
    scaled,
    to_local,
    to_world,
)
from ...grid import reason_at
from ...jit import helper, inline
from ...lanes import LANES, below, lanes_at, least, lowest_bit, store_lanes
from ...memory import array_at
from ...narrowphase.containment import NOWHERE, fill_holding
from ...narrowphase.rectangles import Rectangle
from ...narrowphase.segments import (
    BLOCK,
    ERROR_PER_METRE,
    RADIUS,
    Segments,
    clear_block,
    gaps_to_rectangle,
    put_segment,
    segments_at,
    square_to_rectangle,
)
from ...pieces import EDGE, is_outline
from ..handle import layer_at, layer_count
from ..state import moves

_MOST_PIECES = 1 << 14
SURROUNDINGS_BYTES = (8 + 8 + 32 + 4) * _MOST_PIECES

AREA = record_type(x="f8", y="f8", radius="f8", error="f8", pieces="i8", fills="i8")
"""The disc of translations for which all pieces that the body could touch are listed."""


class Obstacle(NamedTuple):
    layer: int
    owner: Integer
    first: int  # piece; NOWHERE if they are too many to look at all of them
    end: int
    at: Transform  # the body's pose in its frame
    inflation: float


class Surroundings(NamedTuple):
    area: Record
    codes: Array  # of outline pieces: layer << 32 | item
    fills: Array  # items, in order
    segments: Array  # a block for each eight codes. A solid piece is there as the circle about it
    gaps: Array  # for each code, the least that the gap may be
    found: Array  # room for a look-up


@inline
def room_at(memory: int) -> tuple[Array, Array, Array, Array]:
    """For the codes, fills, segments and gaps."""
    return (
        array_at(memory, _MOST_PIECES, np.int64),
        array_at(memory + 8 * _MOST_PIECES, _MOST_PIECES, np.int64),
        array_at(memory + 16 * _MOST_PIECES, 8 * _MOST_PIECES, np.float32),
        array_at(memory + 48 * _MOST_PIECES, _MOST_PIECES, np.float32),
    )


@inline
def continues(handle: int, number: int) -> bool:
    """Whether a layer holds more of the one before it, as the patch of an updated grid does."""
    if not 0 < number < layer_count(handle) or moves(layer_at(handle, number)):
        return False
    return layer_at(handle, number).first_obstacle == layer_at(handle, number - 1).first_obstacle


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
        for item in found[count : count + gather(layer.broadphase, box, found[count:]).found]:
            found[forward(count)] = number << 32 | item
            count += int(layer.geometry.pieces[forward(item)].owner == obstacle.owner)
    return count


@helper
def survey(
    handle: int, obstacle: Obstacle, body: Rectangle, centre: Point, radius: float, near: Surroundings
) -> bool:
    """List the pieces for a disc of translations. False if there is no room."""
    at, area, within = obstacle.at, near.area, body.radius + obstacle.inflation + 1.01 * radius
    middle, (along, across) = Point(body.middle.x + centre.x, body.middle.y + centre.y), body.half
    x, y = to_world(middle, at)
    half_x, half_y = along * abs(at.cos) + across * abs(at.sin), along * abs(at.sin) + across * abs(at.cos)
    count = _find(
        handle, obstacle, grown(Box(x - half_x, y - half_y, x + half_x, y + half_y), within), near.found
    )
    area.x, area.y, area.radius, area.pieces, area.fills = centre.x, centre.y, radius, 0, 0
    if count > _MOST_PIECES:
        area.radius = 0.0
        return False
    pieces, largest = 0, 0.0
    for code in near.found[:count]:
        geometry = layer_at(handle, code >> 32).geometry
        piece = geometry.pieces[forward(code & 0xFFFFFFFF)]
        if not is_outline(piece):
            near.fills[area.fills], area.fills = code & 0xFFFFFFFF, area.fills + 1
            continue
        offset = minus(to_local(piece, at), middle)
        if square_to_rectangle(offset.x, offset.y, body.half) > (piece.outer + within) ** 2:
            continue
        start, end, rounding = Point(piece.x, piece.y), Point(piece.x, piece.y), piece.outer
        if piece.count <= 2:
            a, b = (
                geometry.vertices[forward(piece.first)],
                geometry.vertices[forward(piece.first + piece.count - 1)],
            )
            start, end, rounding = Point(a.x, a.y), Point(b.x, b.y), piece.radius
        block, start, end = pieces // LANES * BLOCK, to_local(start, obstacle.at), to_local(end, obstacle.at)
        if pieces % LANES == 0:
            clear_block(near.segments, block)
        put_segment(near.segments, block + pieces % LANES, start, end, rounding)
        near.codes[forward(pieces)], pieces = code, pieces + 1
        largest = max(largest, abs(start.x) + abs(start.y) + 2 * piece.outer)
    sort_items(near.fills[: area.fills])
    area.pieces, area.error = (
        pieces,
        ERROR_PER_METRE * (largest + length(middle) + length(body.half) + 2 * within),
    )
    return True


@inline
def bound_gaps(near: Surroundings, body: Rectangle, translation: Point, inflation: float) -> None:
    """By the gaps to a rounded rectangle that holds the body."""
    middle, rounding = (
        Point(body.middle.x + translation.x, body.middle.y + translation.y),
        body.radius + inflation,
    )
    for first in range(0, near.area.pieces, LANES):
        block = first // LANES * BLOCK
        x, y, cos, sin, half_length = segments_at(near.segments, block)
        gaps = gaps_to_rectangle(Segments(x - middle.x, y - middle.y, cos, sin, half_length), body.half)
        store_lanes(
            near.gaps, first, gaps - lanes_at(near.segments, block + RADIUS) - (rounding + near.area.error)
        )


@inline
def take_deepest(near: Surroundings, within: float) -> int:
    """The code of the piece that may overlap the most, of those not yet taken; NOWHERE if none may."""
    deepest = math.inf
    for first in range(0, near.area.pieces, LANES):
        deepest = min(deepest, least(lanes_at(near.gaps, first)))
    chosen = NOWHERE
    for first in range(0, near.area.pieces if deepest <= within else 0, LANES):
        ties = ~below(deepest, lanes_at(near.gaps, first)) & (1 << LANES) - 1
        while ties:
            index, ties = first + lowest_bit(ties), ties & (ties - 1)
            # The broadphase gave the order, which must change nothing.
            chosen = index if chosen == NOWHERE or near.codes[index] < near.codes[chosen] else chosen
    if chosen == NOWHERE:
        return NOWHERE
    near.gaps[chosen] = np.inf
    return near.codes[chosen]


@inline
def holds(handle: int, obstacle: Obstacle, near: Surroundings, point: Point) -> bool:
    """Whether a point of the surveyed area is inside a ring or a blocked cell."""
    layer, there = layer_at(handle, obstacle.layer), to_world(point, obstacle.at)
    if reason_at(layer.grid, there) != NONE:
        return True
    return (
        near.area.fills > 0
        and fill_holding(layer.geometry, near.fills[: near.area.fills], there).piece != NOWHERE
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
