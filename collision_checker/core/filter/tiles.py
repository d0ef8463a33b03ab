"""How tiles lie in memory, and how a pose finds its cell."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import Array, Point, Record, record_type, to_world, transform_of
from ..narrowphase.segments import SIDE
from ..runtime.decorators import inline
from ..runtime.memory import array_at, free, published
from .footprint import FOOTPRINT_FIELDS

CONTACTS, DISTANCES, POSES_ASKED = range(3)
"""What `Contents.tilings` holds: the addresses of a tiling for each kind of question, and a count."""

TILE_BITS, DIRECTORY_BITS = 4, 7
ACROSS, SLOTS = 1 << TILE_BITS, 1 << 2 * DIRECTORY_BITS
"""Cells across a tile; tiles in a tiling. The directory wraps round, and a slot serves the first to come."""

TILING = record_type(
    cell="f8",  # metres: a power of two, so that dividing by it is exact
    scale="f8",  # its inverse
    range="f8",  # the largest gap that is of interest
    slack="f8",  # metres by which float64 may misjudge a gap
    for_contacts="?",  # only whether the gap exceeds the range matters
    sharp="?",  # separating axes alone settle nearly all: it is a plain rectangle with no margin
    size="i8",  # bytes in its tiles
    **FOOTPRINT_FIELDS,
)
TO_SLOTS = 128
TO_VISITS = TO_SLOTS + 8 * SLOTS
TO_SIDES = TO_VISITS + 4 * SLOTS
"""Bytes from a TILING to the parts of its Directory."""

TILE = record_type(column="i8", row="i8", error="f8", words="i8")
"""`error` bounds that of its gaps. `words` counts all its four-byte words, this record's included."""

TO_CELLS = TILE.itemsize // 4
TO_BLOCKS = TO_CELLS + ACROSS**2
"""Words from a TILE to its cells and its blocks. The cells' lists come last."""

CLEAR, BLOCKED, LISTED, DOUBTFUL, UNTILED = range(5)
"""What is known of a pose by its cell. The first four are a cell's low two bits; the rest locate its list.

CLEAR: the gap exceeds the range. BLOCKED: it is a contact or, in a tiling for distances, an overlap.
LISTED: the least gap to the listed blocks is the gap. DOUBTFUL: it may be less, as the body may be inside.

A list has two words for each block: the least gap that it may have, and its place. The gaps rise to inf.
"""


@inline
def tiling_at(address: int) -> Record:
    return array_at(address, 1, TILING)[0]


@inline
def tile_at(address: int) -> Record:
    return array_at(address, 1, TILE)[0]


class Directory(NamedTuple):
    slots: Array  # the tiles' addresses
    visits: Array  # to each slot, while it is empty
    sides: Array  # of the footprint


@inline
def directory_of(tiling: int) -> Directory:
    return Directory(
        array_at(tiling + TO_SLOTS, SLOTS, np.int64),
        array_at(tiling + TO_VISITS, SLOTS, np.uint32),
        array_at(tiling + TO_SIDES, tiling_at(tiling).sides, SIDE),
    )


class Memory(NamedTuple):
    """A whole tile, seen as int32 and as float32."""

    words: Array
    numbers: Array


@inline
def memory_of(tile: int) -> Memory:
    return Memory(
        array_at(tile, tile_at(tile).words, np.int32), array_at(tile, tile_at(tile).words, np.float32)
    )


class Placing(NamedTuple):
    """What a pose needs of a TILING to find its cell. A loop would read a record again after each store."""

    anchor: Point
    scale: float


@inline
def placing_of(tiling: Record) -> Placing:
    return Placing(Point(tiling.anchor_x, tiling.anchor_y), tiling.scale)


@inline
def cell_under(placing: Placing, pose: Record) -> tuple[int, int]:
    """The column and row of the body's anchor."""
    anchor = Point(pose.x, pose.y)
    if (placing.anchor.x != 0) | (placing.anchor.y != 0):
        anchor = to_world(placing.anchor, transform_of(pose.x, pose.y, pose.yaw))
    return math.floor(anchor.x * placing.scale), math.floor(anchor.y * placing.scale)


@inline
def slot_of(column: int, row: int) -> int:
    mask = (1 << DIRECTORY_BITS) - 1
    return (row >> TILE_BITS & mask) << DIRECTORY_BITS | column >> TILE_BITS & mask


@inline
def tile_over(tiling: int, column: int, row: int) -> int:
    """The address of a cell's tile, or 0."""
    tile = published(directory_of(tiling).slots, slot_of(column, row))
    if tile == 0 or (tile_at(tile).column ^ column >> TILE_BITS) | (tile_at(tile).row ^ row >> TILE_BITS):
        return 0
    return tile


@inline
def address_of_cell(tile: int, column: int, row: int) -> int:
    return tile + 4 * (TO_CELLS + (row & ACROSS - 1) * ACROSS + (column & ACROSS - 1))


@inline
def cell_at(address: int) -> tuple[int, int]:
    """Its state, and the words from its tile to its list."""
    cell = int(array_at(address, 1, np.int32)[0])
    return cell & 3, cell >> 2


@inline
def corner_of(tiling: Record, column: int, row: int) -> Point:
    """A tile's own origin."""
    return Point(column * ACROSS * tiling.cell, row * ACROSS * tiling.cell)


def free_tilings(tilings: Array) -> None:
    """For Python to call, once no kernel can."""
    for tiling in filter(None, tilings[:POSES_ASKED].tolist()):
        slots = array_at(tiling + TO_SLOTS, SLOTS, np.int64)
        for address in [*slots[slots != 0].tolist(), tiling]:
            free(address)
