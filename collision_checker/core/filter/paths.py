"""What the filter proves about runs of poses, among the obstacles that stand still.

It follows the body's rounded bounding rectangle, on chords. So it proves where any body is clear. Where it
stops, float64 must confirm a contact or search on.
"""

import math

import numpy as np

from ..geometry import POSE, Array, Record, unsigned
from ..handle import EXAMPLE, body_of
from ..narrowphase.containment import NOWHERE
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import BLOCK, ITEM, LAYER
from ..runtime.decorators import inline, linked
from ..runtime.lanes import (
    LANES,
    Lanes,
    below,
    count_bits,
    if_less,
    lanes_at,
    leading_zeros,
    least,
    lowest_bit,
    store_lanes,
)
from ..runtime.memory import allocate, array_at, free, on_stack
from ..tolerances import TURNING_CLEARANCE_SLACK
from .advancement import (
    AT_ONCE,
    FRAMES,
    SLABS,
    error_at,
    find_steps,
    gaps_at,
    measure,
    set_floor,
    steps_at,
)
from .covers import COVER, RUN, bound_cover, cover_at, lever_of, look_within, measure_cover, stations_of
from .edges import FIRST_SIDE, MOST_PIECES, ORIGIN, PROBE, PROBES_PER_RUN, Room, fetch_upcoming, gather_blocks

SHORTEST_RUN, LONGEST_RUN = 8, 128
"""Segments."""

_MOST_STEPS, _MOST_BISECTIONS = 3 * LONGEST_RUN, 24
_WORK_PER_STEP = 16

_BISECTIONS_BY_COVER = 3
"""After these, the cover seldom clears any more."""

_LEAST_RANGE, _WIDENING, _MOST_WIDENINGS = 0.5, 3.0, 3
"""A clearance is first sought within the body's reach or so many metres, and then so many times as far."""

_BYTES_PER_PROBE = 4 * (BLOCK + LANES) + ORIGIN.itemsize + 4 * PROBE.itemsize
_ORIGIN_BYTES, _PROBE_BYTES, _POSE_BYTES = ORIGIN.itemsize, PROBE.itemsize, POSE.itemsize


@linked(EXAMPLE, np.empty(0, POSE), np.empty(0, RUN), 0.0, np.empty(0, np.int64))
def follow_runs(handle: int, poses: Array, runs: Array, tolerance: float, found: Array) -> None:
    """Find where each may first be in contact. If no run of a path may be, find its closest approach too.

    That is wanted if its leader comes with a `limit` of 0, and is known if the leader then has a finite one.
    """
    body, memory = body_of(handle).rectangle, allocate(bytes_of_room(len(runs)))
    room = room_at(memory, len(runs), found)
    for first in range(0, FRAMES, LANES):
        store_lanes(room.frames, first, 0.0)
    end = runs[-1].first + runs[-1].segments
    room.upcoming[0] = poses.ctypes.data + _POSE_BYTES * end
    room.upcoming[1] = poses.ctypes.data + _POSE_BYTES * min(2 * end - runs[0].first, len(poses))
    for number in range(len(runs)):
        run = runs[number]
        run.station, run.until, run.gap = math.inf, 0.0, math.inf
        run.block = run.piece = NOWHERE
        run.work, run.gap_error = run.segments, 0.0
        measure_cover(poses, run, body, room.covers[unsigned(COVER * number) :])
        fetch_upcoming(room)
    for number in range(len(runs)):
        bound_cover(
            cover_at(room.covers, number), poses[unsigned(runs[number].first)], lever_of(body), runs[number]
        )
    _find_contacts(handle, poses, runs, body, tolerance, room)

    farthest, waiting = max(lever_of(body) + body.radius, _LEAST_RANGE), 0
    for run in runs:
        run.is_free = (not run.doubtful) & (run.station == math.inf)
        leader, waiting = runs[unsigned(run.leader)], waiting + (run.limit == 0)
        run.gap, leader.limit = math.inf, if_less(0.0, run.is_free, leader.limit, math.inf)
    for widenings in range(_MOST_WIDENINGS if waiting else 0):
        _find_approaches(handle, poses, runs, body, farthest, room)
        waiting = 0
        for run in runs:
            is_unknown = run.limit == run.floor + farthest
            run.limit = (0.0 if widenings + 1 < _MOST_WIDENINGS else math.inf) if is_unknown else run.limit
            waiting += is_unknown
        if waiting == 0:
            break
        farthest *= _WIDENING
    free(memory)


@inline
def bytes_of_room(runs: int) -> int:
    tables = 128 + 4 * (FRAMES + SLABS + COVER * runs)
    return tables + (runs * PROBES_PER_RUN + 2) * _BYTES_PER_PROBE + 8 * runs * MOST_PIECES


@inline
def room_at(memory: int, runs: int, found: Array) -> Room:
    upcoming, probes = (memory + 63) & -64, runs * PROBES_PER_RUN + 2
    frames = upcoming + 64
    slabs = frames + 4 * FRAMES
    covers = slabs + 4 * SLABS
    blocks = covers + 4 * COVER * runs
    bounds = blocks + 4 * BLOCK * probes
    origins = bounds + 4 * LANES * probes
    lists = origins + _ORIGIN_BYTES * probes
    return Room(
        array_at(covers, COVER * runs, np.float32),
        array_at(blocks, BLOCK * probes, np.float32),
        array_at(blocks, BLOCK * probes, np.int32),
        array_at(origins, probes, ORIGIN),
        array_at(bounds, LANES * probes, np.float32),
        array_at(lists, 2 * probes, PROBE),
        array_at(lists + 2 * _PROBE_BYTES * probes, 2 * probes, PROBE),
        found,
        array_at(lists + 4 * _PROBE_BYTES * probes, runs * MOST_PIECES, np.int64),
        array_at(frames, FRAMES, np.float32),
        array_at(slabs, SLABS, np.float32),
        array_at(upcoming, 2, np.int64),
    )


@inline
def _note(run: Record, probe: Record, room: Room, slot: int) -> None:
    gaps = gaps_at(room, slot)
    run.station, run.block = probe.station, probe.block
    run.gap, run.gap_error = least(gaps), error_at(room, slot) + run.roundoff
    run.lanes = below(gaps, run.gap + 2 * run.gap_error)


@inline
def _name_pieces(poses: Array, runs: Array, body: Rectangle, room: Room, blocks: int) -> None:
    """Before the blocks are used again. Others that may be as near are measured at the same station."""
    rivals = 0
    for block in range(blocks):
        number = room.origins[block].run
        run, words = runs[unsigned(number)], room.words[unsigned(BLOCK * block) :]
        low, high = stations_of(run, below(_bounds_of(room, block), run.gap + run.gap_error))
        _put(room.probes, rivals, number, block, run.station, run.station, run.station)
        rivals += (run.block != NOWHERE) & (run.block != block) & (low <= run.station) & (run.station <= high)
        if run.block == block:
            one, other = lowest_bit(run.lanes), 63 - leading_zeros(run.lanes)
            run.piece, run.other_piece = words[unsigned(ITEM + one)], words[unsigned(ITEM + other)]
            run.side, run.other_side = words[FIRST_SIDE] + one, words[FIRST_SIDE] + other
            run.layer, run.is_alone = words[LAYER], count_bits(run.lanes) <= 2
    for first in range(0, rivals, AT_ONCE):
        probes = room.probes[first : min(first + AT_ONCE, rivals)]
        measure(probes, poses, runs, body, 0.0, room)
        for slot in range(len(probes)):
            run = runs[unsigned(probes[slot].run)]
            run.is_alone &= least(gaps_at(room, slot)) - error_at(room, slot) > run.gap + run.gap_error
    for run in runs:
        run.block = NOWHERE


@inline
def _bounds_of(room: Room, block: int) -> Lanes:
    return lanes_at(room.bounds, LANES * block)


@inline
def _put(probes: Array, slot: int, run: int, block: int, low: float, high: float, station: float) -> None:
    probe = probes[unsigned(slot)]
    probe.run, probe.block = run, block
    probe.low, probe.high, probe.station = low, high, station


@inline
def _find_contacts(
    handle: int, poses: Array, runs: Array, body: Rectangle, tolerance: float, room: Room
) -> None:
    """Each probe steps on from its low station until it is past its high one, or stops beside an edge."""
    for run in runs:
        look_within(run, body, run.floor + tolerance)
        run.least_bound = math.inf
    blocks, listed = gather_blocks(handle, poses, runs, body, room), 0
    for block in range(blocks):
        run = runs[unsigned(room.origins[block].run)]
        low, high = stations_of(run, below(_bounds_of(room, block), run.floor))
        run.until, run.least_bound = (
            max(run.until, high),
            min(run.least_bound, low if low < high else math.inf),
        )
        _put(room.next_probes, listed, room.origins[block].run, block, low, high, low)
        listed += (low < high) & (not run.doubtful)
    # What each run reaches first often ends it, and the rest need not be followed.
    for wave in range(2):
        waiting = 0
        for probe in room.next_probes[:listed]:
            run = runs[unsigned(probe.run)]
            room.probes[unsigned(waiting)] = probe
            waiting += ((probe.low > run.least_bound) == wave) & (probe.low < run.station)
        _advance(waiting, poses, runs, body, tolerance, room)
    _name_pieces(poses, runs, body, room, blocks)


@inline
def _advance(waiting: int, poses: Array, runs: Array, body: Rectangle, tolerance: float, room: Room) -> None:
    for steps in range(_MOST_STEPS + 1):
        kept = 0
        for first in range(0, waiting, AT_ONCE):
            probes, stopped = room.probes[first : min(first + AT_ONCE, waiting)], 0
            measure(probes, poses, runs, body, tolerance, room)
            find_steps(len(probes), False, room)
            # A bit for each of the few that stop spares a branch that would be guessed wrongly.
            for slot in range(len(probes)):
                stopped |= int((steps_at(room, slot)[1] == 0) | (steps == _MOST_STEPS)) << slot
            while stopped:
                slot, stopped = lowest_bit(stopped), stopped & (stopped - 1)
                probe = probes[unsigned(slot)]
                if probe.station < runs[unsigned(probe.run)].station:
                    _note(runs[unsigned(probe.run)], probe, room, slot)
            for slot in range(len(probes)):
                probe, run = probes[slot], runs[unsigned(probes[slot].run)]
                run.work += _WORK_PER_STEP
                ahead = probe.station + steps_at(room, slot)[1]
                _put(room.probes, kept, probe.run, probe.block, ahead, probe.high, ahead)
                kept += ahead < min(probe.high, run.station)
        waiting = kept
        if waiting == 0:
            break


@inline
def _find_approaches(
    handle: int, poses: Array, runs: Array, body: Rectangle, farthest: float, room: Room
) -> None:
    """Of the paths that have none yet. A measurement clears both its sides, and the rest is bisected."""
    for run in runs:
        leader = runs[unsigned(run.leader)]
        run.within, run.least_bound = math.nan, math.inf
        if leader.limit == 0:
            run.gap = math.inf
            look_within(run, body, leader.floor + farthest + TURNING_CLEARANCE_SLACK)
    blocks = gather_blocks(handle, poses, runs, body, room)
    for run in runs:
        run.limit = run.floor + farthest if run.limit == 0 else run.limit
    current, following, waiting = room.probes, room.next_probes, blocks
    for block in range(blocks):
        run = runs[unsigned(room.origins[block].run)]
        run.least_bound = min(run.least_bound, least(_bounds_of(room, block)))
        _put(current, block, room.origins[block].run, block, 0.0, float(run.segments), 0.0)

    for bisections in range(_MOST_BISECTIONS + 1):
        due, kept = waiting, 0
        if bisections < _BISECTIONS_BY_COVER:
            due, kept = _choose_stations(current[:waiting], following, bisections == 0, runs, room)
        for first in range(0, due, AT_ONCE):
            probes = current[first : min(first + AT_ONCE, due)]
            measure(probes, poses, runs, body, 0.0, room)
            _note_approaches(probes, runs, room)
            find_steps(len(probes), True, room)
            for slot in range(len(probes)):
                probe, run = probes[slot], runs[unsigned(probes[slot].run)]
                back, forth = steps_at(room, slot)
                behind, ahead = probe.station - back, probe.station + forth
                run.work += _WORK_PER_STEP
                run.probes += int(probe.low < behind) + int(ahead < probe.high) - 1
                _put(following, kept, probe.run, probe.block, probe.low, behind, (probe.low + behind) / 2)
                kept += (probe.low < behind) & (not run.doubtful)
                _put(following, kept, probe.run, probe.block, ahead, probe.high, (ahead + probe.high) / 2)
                kept += (ahead < probe.high) & (not run.doubtful)
        # Only now, so that the order of the probes changes no digit.
        for probe in current[:due]:
            run = runs[unsigned(probe.run)]
            runs[unsigned(run.leader)].limit = min(runs[unsigned(run.leader)].limit, run.gap)
            run.doubtful |= run.probes > (PROBES_PER_RUN if bisections < _MOST_BISECTIONS else 0)
        current, following, waiting = following, current, kept
        if waiting == 0:
            break
    _name_pieces(poses, runs, body, room, blocks)


@inline
def _choose_stations(probes: Array, later: Array, is_first: bool, runs: Array, room: Room) -> tuple[int, int]:
    """Keep the probes that the cover cannot clear. Returns how many are due now, and how many later.

    At first only each run's likeliest place is due, since the gap there will rule most others out.
    """
    due = put_off = 0
    for probe in probes:
        run, bounds = runs[unsigned(probe.run)], _bounds_of(room, probe.block)
        low, high = stations_of(
            run, below(bounds, runs[unsigned(run.leader)].limit - TURNING_CLEARANCE_SLACK)
        )
        low, high = max(low, probe.low), min(high, probe.high)
        station, is_due = (low + high) / 2, (low < high) & (not run.doubtful)
        if is_first:
            likeliest = stations_of(run, 1 << lowest_bit(~below(least(bounds), bounds)))
            station, waits = (likeliest[0] + likeliest[1]) / 2, is_due & (least(bounds) > run.least_bound)
            _put(later, put_off, probe.run, probe.block, low, high, station)
            put_off += waits
            is_due &= not waits
        _put(probes, due, probe.run, probe.block, low, high, station)
        due += is_due
    return due, put_off


@inline
def _note_approaches(probes: Array, runs: Array, room: Room) -> None:
    """Keep each run's closest, and set the floors."""
    closer, count = on_stack(AT_ONCE, np.int64), 0
    for slot in range(len(probes)):
        run, gap = runs[unsigned(probes[slot].run)], least(gaps_at(room, slot))
        error = error_at(room, slot) + run.roundoff
        floor = min(gap, runs[unsigned(run.leader)].limit) - TURNING_CLEARANCE_SLACK + run.roundoff
        run.doubtful |= (floor <= 0) | (3 * error > TURNING_CLEARANCE_SLACK)
        set_floor(room, slot, floor)
        closer[unsigned(count)] = slot
        count += gap <= run.gap
    for slot in closer[:count]:
        probe, gap = probes[slot], least(gaps_at(room, slot))
        run = runs[unsigned(probe.run)]
        if gap < run.gap or (gap == run.gap and probe.station < run.station):
            _note(run, probe, room, slot)
