"""Shorter lists, for poses that crowd together.

A cell's list serves every yaw, so most of its segments are far from being any one pose's nearest. No point of
the body deviates more than d within a bin, so no gap differs by more than d from that at the bin's centre. If
the least there is g, or 0 in an overlap, a segment beyond g + 2 d is never the nearest. The rest are put in
blocks of their own, nearest first, and laid out as a tile with a single list. Its bounds are those at
the centre, and a probe says how far it deviates from there.
"""

import math

import numpy as np

from ..broadphase.sorting import sort_items
from ..geometry import Array, Record, unsigned
from ..narrowphase.segments import BLOCK, clear_block
from ..runtime.decorators import helper, inline, linked
from ..runtime.lanes import LANES, below, lanes_at, least, lowest_bit, store_lanes
from ..runtime.memory import on_stack
from .bins import centre_of, deviation_from, make_room, most_deviation, reserve, visit
from .cells import LONGEST_LIST
from .poses import PROBE, gaps_to_block
from .tiles import TO_CELLS, memory_of, tile_at, tiling_at

POSES_FOR_SHORTLISTS = 1024

_VISITS = 6
"""About what a shortlist costs, in poses checked without it."""

_BINS_ACROSS_A_CELL = 2
_MOST_SEGMENTS = LONGEST_LIST * LANES
_MOST_BYTES = 4 * (TO_CELLS + (LONGEST_LIST + 1) * (2 + BLOCK))
_RANKS_PER_DEVIATION = 64


@linked(0, 0, np.empty(0, PROBE), 0.0)
def shorten_lists(bins: int, tiling: int, probes: Array, limit: float) -> bool:
    """Point each probe whose bin is crowded at that bin's shortlist. False if the poses do not crowd."""
    scale, lever = _BINS_ACROSS_A_CELL * tiling_at(tiling).scale, tiling_at(tiling).lever
    crowding = make_room(bins, len(probes), len(probes) * _MOST_BYTES)
    for probe in probes:
        if memory_of(probe.tile).numbers[unsigned(probe.entry + 2)] < limit:
            slot = visit(bins, probe.tile + 4 * probe.entry, probe, scale, lever)
            if slot.visits == _VISITS:
                centre = on_stack(1, PROBE)[0]
                centre.x, centre.y, centre.cos, centre.sin = centre_of(slot, scale)
                centre.tile, centre.entry = probe.tile, probe.entry
                _write_shortlist(bins, slot, tiling, centre, limit, most_deviation(scale, lever))
            if slot.address:
                probe.tile, probe.entry = slot.address, TO_CELLS
                probe.deviation = deviation_from(slot, probe, scale, lever)
    return crowding


@helper
def _write_shortlist(
    bins: int, slot: Record, tiling: int, centre: Record, limit: float, deviation: float
) -> None:
    source, error = memory_of(centre.tile), tile_at(centre.tile).error
    deviation += 4 * error  # of the gaps here and there, and what a candidate may have beyond the least
    keys, step = on_stack(_MOST_SEGMENTS, np.int64), deviation / _RANKS_PER_DEVIATION
    count = _rank_segments(tiling, centre, min(limit, tiling_at(tiling).range), deviation, keys)
    sort_items(keys[:count])
    blocks = (count + LANES - 1) // LANES
    first = (TO_CELLS + 2 * blocks + LANES) & -LANES
    reserve(bins, slot, 4 * (first + blocks * BLOCK))
    tile_at(slot.address).error, tile_at(slot.address).words = error, first + blocks * BLOCK
    words, numbers = memory_of(slot.address)
    for index in range(count):
        block, entry = first + index // LANES * BLOCK, TO_CELLS + 2 * (index // LANES)
        if index % LANES == 0:
            clear_block(numbers, block)
            numbers[entry], words[entry + 1] = (keys[index] >> 32) * step - 2 * error, block
        lane = keys[index] & 0xFFFFFFFF
        for row in range(0, BLOCK, LANES):
            words[unsigned(block + index % LANES + row)] = source.words[unsigned(lane + row)]
    numbers[TO_CELLS + 2 * blocks] = numbers[TO_CELLS + 2 * max(blocks, 1)] = math.inf


@inline
def _rank_segments(tiling: int, centre: Record, limit: float, deviation: float, keys: Array) -> int:
    """Write each that may be the nearest as its gap, in steps, << 32 | its place. Returns how many."""
    (words, numbers), seen = memory_of(centre.tile), on_stack(_MOST_SEGMENTS, np.float32)
    blocks, count, most = 0, 0, limit + deviation
    # The list's bounds hold for the bin's poses, though its centre may be in another cell.
    while numbers[unsigned(centre.entry + 2 * blocks)] <= most:
        gaps = gaps_to_block(tiling, centre, centre.entry + 2 * blocks, -math.inf, most)
        store_lanes(seen, blocks * LANES, gaps)
        blocks, most = blocks + 1, min(most, max(least(gaps), 0.0) + 2 * deviation)
    for block in range(blocks):
        lanes = below(lanes_at(seen, block * LANES), most)
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            rank = int(max(seen[unsigned(block * LANES + lane)], 0.0) * _RANKS_PER_DEVIATION / deviation)
            keys[unsigned(count)] = rank << 32 | int(words[unsigned(centre.entry + 2 * block + 1)]) + lane
            count += 1
    return count
