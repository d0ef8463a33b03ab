"""What the cells' lists prove about poses.

Each stage runs over many poses before the next begins. The processor then works on several poses at once,
and a branch that it has guessed wrongly depends on nothing that takes long.
"""

import math

import numpy as np

from ..geometry import POSE, Array, Point, Record, record_type, transform_of, unsigned
from ..handle import EXAMPLE
from ..narrowphase.segments import (
    ITEM,
    LAYER,
    RADIUS,
    distances_to_point,
    gaps_to_ring,
    segments_at,
    segments_from,
)
from ..runtime.decorators import inline, linked
from ..runtime.lanes import (
    LANES,
    Lanes,
    below,
    if_less,
    lanes_at,
    least,
    lowest_bit,
    maximum,
    minimum,
    spread,
    store_lanes,
)
from ..runtime.memory import CACHE_LINE, on_stack, prefetch
from ..tolerances import is_usable
from .building import note_visit, tiling_for
from .cells import LONGEST_LIST
from .footprint import gaps_to_bounds, slabs_to_bounds
from .tiles import (
    BLOCKED,
    CLEAR,
    CONTACTS,
    DOUBTFUL,
    LISTED,
    UNTILED,
    address_of_cell,
    cell_at,
    cell_under,
    corner_of,
    directory_of,
    memory_of,
    placing_of,
    tile_at,
    tile_over,
    tiling_at,
)

PROBE = record_type(
    tile="i8",
    least="f8",  # gap so far
    pose="i4",  # its number
    entry="i4",  # the next of its cell's list
    first="i4",  # of its candidates
    end="i4",
    x="f4",  # the pose in the tile's frame
    y="f4",
    cos="f8",
    sin="f8",
    deviation="f8",  # by which its gaps may be less than its list says
)
"""A pose whose cell has a list."""

CONTACTS_AT_ONCE, GAPS_AT_ONCE = 256, 32
CANDIDATES_AT_ONCE = GAPS_AT_ONCE * 16
_POSE_BYTES = POSE.itemsize
_MOST_SEEN = GAPS_AT_ONCE * (LONGEST_LIST + 2) * LANES


@inline
def aim(probe: Record, tiling: Record, pose: Record) -> None:
    at, tile = transform_of(pose.x, pose.y, pose.yaw), tile_at(probe.tile)
    corner = corner_of(tiling, tile.column, tile.row)
    probe.x, probe.y, probe.cos, probe.sin = at.x - corner.x, at.y - corner.y, at.cos, at.sin


@linked(EXAMPLE, 0, np.empty(0, POSE), np.empty(0, np.uint8), np.empty(0, PROBE))
def look_up(handle: int, tiling: int, poses: Array, states: Array, probes: Array) -> int:
    """Write what each pose's cell says, or BLOCKED if it is not usable. Returns the number of probes.

    It takes up to CONTACTS_AT_ONCE poses.
    """
    count, grid, placing = 0, tiling_at(tiling), placing_of(tiling_at(tiling))
    tiles, cells = on_stack(CONTACTS_AT_ONCE, np.int64), on_stack(CONTACTS_AT_ONCE, np.int64)
    for index in range(len(poses)):
        prefetch(poses.ctypes.data + (index + len(poses)) * _POSE_BYTES)  # of the next call
        if not is_usable(poses[index]):
            cells[index] = BLOCKED  # where there is no cell, the state stands in for its address
            continue
        column, row = cell_under(placing, poses[index])
        tiles[index] = tile = tile_over(tiling, column, row)
        if tile:
            cells[index] = cell = address_of_cell(tile, column, row)
            prefetch(cell)
        else:
            cells[index] = UNTILED
            note_visit(handle, tiling, column, row)
    for index in range(len(poses)):
        state, entry = cells[index], 0
        if cells[index] > UNTILED:
            state, entry = cell_at(cells[index])
        probe = probes[unsigned(count)]
        states[index], probe.pose, probe.entry = state, index, entry
        count += state >> 1 & 1  # LISTED or DOUBTFUL
    for probe in probes[:count]:
        probe.tile = tiles[unsigned(probe.pose)]
        prefetch(probe.tile + 4 * probe.entry)
    for probe in probes[:count]:
        aim(probe, grid, poses[unsigned(probe.pose)])
        probe.deviation = 0.0
        block = probe.tile + 4 * memory_of(probe.tile).words[unsigned(probe.entry + 1)]
        for line in range(0, 4 * LAYER + 1, CACHE_LINE):
            prefetch(block + line)
    return count


@inline
def gaps_to_block(address: int, probe: Record, entry: int, low: float, high: float) -> Lanes:
    """To the block of a list's entry. Those above `high` may be too small, but stay above it. If one is below
    `low`, they may all be too large, but one stays below it."""
    footprint, (words, numbers) = tiling_at(address), memory_of(probe.tile)
    block = words[unsigned(entry + 1)]
    segments, radii = segments_from(probe, segments_at(numbers, block)), lanes_at(numbers, block + RADIUS)
    rounding = radii + footprint.radius
    if footprint.sharp:
        slabs = slabs_to_bounds(footprint, segments)
        if not below(if_less(0.0, slabs, slabs - rounding, math.inf), high):
            return slabs - rounding
    gaps = gaps_to_bounds(footprint, segments) - rounding
    if footprint.sides == 0:
        return gaps
    to_anchor = distances_to_point(segments, Point(footprint.anchor_x, footprint.anchor_y)) - radii
    if below(to_anchor - footprint.inner, low):
        return to_anchor - footprint.inner
    gaps = maximum(gaps, to_anchor - footprint.outer)
    return gaps_to_ring(segments, directory_of(address).sides) - rounding if below(gaps, high) else gaps


@inline
def try_block(address: int, probe: Record, state: int) -> tuple[int, bool]:
    """The state after the next block of its list, and whether there is more to try."""
    margin, error = tiling_at(address).range, tile_at(probe.tile).error
    gaps = gaps_to_block(address, probe, probe.entry, margin - error, margin + error)
    touching, close = below(gaps, margin - error) != 0, below(gaps, margin + error) != 0
    probe.entry += 2
    more = (not touching) & (memory_of(probe.tile).numbers[unsigned(probe.entry)] < math.inf)
    return BLOCKED if touching else (DOUBTFUL if close | (state == DOUBTFUL) else CLEAR), more


@inline
def state_of_one(handle: int, pose: Record) -> int:
    """As `look_up` and `settle_contacts`, without their lists."""
    tiling = tiling_for(handle, CONTACTS, 0)
    if tiling == 0 or not is_usable(pose):
        return UNTILED
    column, row = cell_under(placing_of(tiling_at(tiling)), pose)
    tile = tile_over(tiling, column, row)
    if tile == 0:
        return UNTILED
    state, entry = cell_at(address_of_cell(tile, column, row))
    more = state > BLOCKED
    probe = on_stack(1, PROBE)[0]
    if more:
        probe.tile, probe.entry = tile, entry
        aim(probe, tiling_at(tiling), pose)
    while more:
        state, more = try_block(tiling, probe, state)
    return state


@inline
def settle_contacts(tiling: int, probes: Array, states: Array) -> None:
    """Turn the probes' states into CLEAR, BLOCKED or DOUBTFUL."""
    waiting, count = on_stack(CONTACTS_AT_ONCE, np.int64), len(probes)
    for slot in range(count):
        waiting[slot] = slot
    while count:
        kept = 0
        for slot in waiting[:count]:
            probe = probes[unsigned(slot)]
            states[unsigned(probe.pose)], more = try_block(tiling, probe, states[unsigned(probe.pose)])
            waiting[unsigned(kept)], kept = slot, kept + int(more)
        count = kept


@linked(0, np.empty(0, PROBE), 0.0, np.empty(0, np.uint8), np.empty(0, np.int64))
def settle_gaps(tiling: int, probes: Array, limit: float, states: Array, candidates: Array) -> None:
    """Turn the probes' states into CLEAR beyond the limit, BLOCKED for an overlap, DOUBTFUL or LISTED.

    Only the last has candidates: the pieces that may be the nearest, each as its layer << 32 | its item.
    """
    seen, farthest, found = on_stack(_MOST_SEEN, np.float32), tiling_at(tiling).range, 0
    _measure_lists(tiling, probes, min(limit, farthest), seen)
    for probe in probes:
        error, state, first = tile_at(probe.tile).error, states[unsigned(probe.pose)], found
        if probe.least <= -error:
            state = BLOCKED
        elif probe.least >= limit + error and state == LISTED:
            state = CLEAR
        elif not error < probe.least < farthest - error:
            state = DOUBTFUL
        elif state == LISTED:
            found = _add_candidates(probe, seen, candidates, found)
            if found == len(candidates):
                found, state = first, DOUBTFUL
        states[unsigned(probe.pose)], probe.first, probe.end = state, first, found


@inline
def _add_candidates(probe: Record, seen: Array, codes: Array, found: int) -> int:
    """Those whose gaps are within twice the error of the least. Returns how many there are then."""
    words, most, previous = memory_of(probe.tile).words, probe.least + 2 * tile_at(probe.tile).error, -1
    for first in range(probe.first, probe.end, 4 * LANES):
        lanes = 0
        for block in range(4):  # always as many, so that the processor foresees the end
            lanes |= below(lanes_at(seen, first + block * LANES), most) << block * LANES
        lanes &= (1 << int(min(probe.end - first, 4 * LANES))) - 1
        while lanes and found < len(codes):
            lane = first - probe.first + lowest_bit(lanes)
            at = words[unsigned(probe.entry + 2 * (lane >> 3) + 1)] + (lane & 7)
            code = int(words[unsigned(at + LAYER)]) << 32 | int(words[unsigned(at + ITEM)])
            codes[unsigned(found)], found, previous = code, found + int(code != previous), code
            lanes &= lanes - 1
    return found


@inline
def _measure_lists(tiling: int, probes: Array, limit: float, seen: Array) -> None:
    """Find each probe's least gap. Those to the blocks tried are `seen`, from its first to its end."""
    end = len(probes) * LANES
    # The first block is usually the nearest, and rules most others out.
    for slot in range(len(probes)):
        probe, gaps = probes[slot], spread(math.inf)
        error = tile_at(probe.tile).error
        most = limit + error
        if memory_of(probe.tile).numbers[unsigned(probe.entry)] <= most + 2 * error + probe.deviation:
            gaps = gaps_to_block(tiling, probe, probe.entry, -error, most + 2 * error)
        store_lanes(seen, slot * LANES, gaps)
        probe.least = min(most, least(gaps))
    for slot in range(len(probes)):
        probe, gaps = probes[slot], lanes_at(seen, slot * LANES)
        error, numbers = tile_at(probe.tile).error, memory_of(probe.tile).numbers
        store_lanes(seen, end, gaps)
        probe.first, end, entry, high = end, end + LANES, probe.entry + 2, probe.least + 2 * error
        while numbers[unsigned(entry)] <= high + probe.deviation and probe.least > -error:
            more = gaps_to_block(tiling, probe, entry, -error, high)
            store_lanes(seen, end, more)
            gaps, entry, end = minimum(gaps, more), entry + 2, end + LANES
        probe.least, probe.end = min(probe.least, least(gaps)), end
