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
from ..narrowphase.segments import BLOCK, ITEM, LAYER, slabs_to_rectangle
from ..runtime.decorators import inline, linked
from ..runtime.lanes import LANES, Lanes, below, lanes_at, least, lowest_bit, store_lanes
from ..runtime.memory import allocate, array_at, free, on_stack
from ..tolerances import TURNING_CLEARANCE_SLACK
from .advancement import (
    AT_ONCE,
    DISTANCES,
    FRAMES,
    edges_at,
    error_at,
    find_steps,
    gaps_at,
    measure,
    safe_stations,
    set_floor,
)
from .covers import COVER, RUN, lever_of, measure_cover, stations_of
from .edges import FIRST_SIDE, ORIGIN, PROBE, PROBES_PER_RUN, Room, gather_blocks

SHORTEST_RUN, LONGEST_RUN = 8, 128
"""Segments."""

_MOST_STEPS, _MOST_BISECTIONS = 3 * LONGEST_RUN, 24
_WORK_PER_STEP = 16

_LEAST_RANGE, _WIDENING, _MOST_WIDENINGS = 0.5, 3.0, 3
"""A clearance is first sought within the body's reach or so many metres, and then so many times as far."""

_BYTES_PER_PROBE = 4 * (BLOCK + LANES) + ORIGIN.itemsize + 4 * PROBE.itemsize + 8 * LANES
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
    _find_contacts(handle, poses, runs, body, tolerance, room)

    for run in runs:
        run.is_free = not run.doubtful and run.station == math.inf
        run.gap = math.inf
        if not run.is_free:
            runs[unsigned(run.leader)].limit = math.inf
    farthest = max(lever_of(body) + body.radius, _LEAST_RANGE)
    for _ in range(_MOST_WIDENINGS):
        waiting = 0
        for run in runs:
            waiting += run.limit == 0
        if waiting:
            _find_approaches(handle, poses, runs, body, farthest, room)
        farthest *= _WIDENING
    for run in runs:
        run.limit = run.limit if run.limit > 0 else math.inf
    free(memory)


@inline
def bytes_of_room(runs: int) -> int:
    return 128 + 4 * (FRAMES + DISTANCES + COVER * runs) + (runs * PROBES_PER_RUN + 2) * _BYTES_PER_PROBE


@inline
def room_at(memory: int, runs: int, found: Array) -> Room:
    upcoming, probes = (memory + 63) & -64, runs * PROBES_PER_RUN + 2
    frames = upcoming + 64
    distances = frames + 4 * FRAMES
    covers = distances + 4 * DISTANCES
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
        array_at(lists + 4 * _PROBE_BYTES * probes, LANES * probes, np.int64),
        array_at(frames, FRAMES, np.float32),
        array_at(distances, DISTANCES, np.float32),
        array_at(upcoming, 2, np.int64),
    )


@inline
def _note(run: Record, probe: Record, room: Room, slot: int) -> None:
    gaps = gaps_at(room, slot)
    run.station, run.block = probe.station, probe.block
    run.gap, run.gap_error = least(gaps), error_at(room, slot) + run.roundoff
    run.lanes = below(gaps, run.gap + 2 * run.gap_error)


@inline
def _name_pieces(runs: Array, room: Room, blocks: int) -> None:
    """Before the blocks are used again."""
    for run in runs:
        if run.block != NOWHERE:
            words = room.words[unsigned(BLOCK * run.block) :]
            run.layer, run.first_side = words[LAYER], words[FIRST_SIDE]
            run.piece = words[unsigned(ITEM + lowest_bit(run.lanes))]
            others = 0
            for lane in range(LANES):
                others |= int(words[ITEM + lane] != run.piece) << lane
            run.is_alone = others & run.lanes == 0
    for block in range(blocks):
        run = runs[unsigned(room.origins[block].run)]
        low, high = stations_of(run, below(_bounds_of(room, block), run.gap + run.gap_error))
        run.is_alone &= (
            (run.block == NOWHERE) | (run.block == block) | (run.station < low) | (high < run.station)
        )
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
        run.within = run.margin + tolerance
    blocks, waiting = gather_blocks(handle, poses, runs, body, room), 0
    for block in range(blocks):
        run = runs[unsigned(room.origins[block].run)]
        low, high = stations_of(run, below(_bounds_of(room, block), run.margin))
        run.until = max(run.until, high)
        _put(room.probes, waiting, room.origins[block].run, block, low, high, low)
        waiting += (low < high) & (not run.doubtful)

    # Listing the few that stop, for a loop of their own, spares a branch that would be guessed wrongly.
    stopped = on_stack(AT_ONCE, np.int64)
    for steps in range(_MOST_STEPS + 1):
        kept = 0
        for first in range(0, waiting, AT_ONCE):
            probes, count = room.probes[first : min(first + AT_ONCE, waiting)], 0
            measure(probes, poses, runs, body, room)
            for slot in range(len(probes)):
                run, error = runs[unsigned(probes[slot].run)], error_at(room, slot)
                floor = run.margin + run.roundoff + error
                close = below(gaps_at(room, slot), floor + max(tolerance, error) / 2)
                if steps == 0:  # at the start of a run, outlines may cross
                    close |= below(
                        slabs_to_rectangle(edges_at(room, slot, probes[slot].block), body.half), error
                    )
                set_floor(room, slot, floor)
                stopped[unsigned(count)] = slot
                count += (close != 0) | (steps == _MOST_STEPS)
            for slot in stopped[:count]:
                if probes[slot].station < runs[unsigned(probes[slot].run)].station:
                    _note(runs[unsigned(probes[slot].run)], probes[slot], room, slot)
            find_steps(len(probes), False, room)
            for slot in range(len(probes)):
                probe, run = probes[slot], runs[unsigned(probes[slot].run)]
                run.work += _WORK_PER_STEP
                ahead = safe_stations(room, slot, probe, run)[1]
                goes_on = (probe.station < run.station) & (ahead < min(probe.high, run.station))
                _put(room.probes, kept, probe.run, probe.block, ahead, probe.high, ahead)
                kept += goes_on
        waiting = kept
        if waiting == 0:
            break
    _name_pieces(runs, room, blocks)


@inline
def _find_approaches(
    handle: int, poses: Array, runs: Array, body: Rectangle, farthest: float, room: Room
) -> None:
    """Of the paths that have none yet. A measurement clears both its sides, and the rest is bisected."""
    for run in runs:
        leader = runs[unsigned(run.leader)]
        run.within, run.least_bound = math.nan, math.inf
        if leader.limit == 0:
            run.gap, run.within = math.inf, leader.margin + farthest + TURNING_CLEARANCE_SLACK
    blocks = gather_blocks(handle, poses, runs, body, room)
    for run in runs:
        run.limit = run.margin + farthest if run.limit == 0 else run.limit
    current, following, waiting = room.probes, room.next_probes, blocks
    for block in range(blocks):
        run = runs[unsigned(room.origins[block].run)]
        run.least_bound = min(run.least_bound, least(_bounds_of(room, block)))
        _put(current, block, room.origins[block].run, block, 0.0, float(run.segments), 0.0)

    for bisections in range(_MOST_BISECTIONS + 1):
        due, kept = _choose_stations(current[:waiting], following, bisections == 0, runs, room)
        for first in range(0, due, AT_ONCE):
            probes = current[first : min(first + AT_ONCE, due)]
            measure(probes, poses, runs, body, room)
            _note_approaches(probes, runs, room)
            find_steps(len(probes), True, room)
            for slot in range(len(probes)):
                probe, run = probes[slot], runs[unsigned(probes[slot].run)]
                behind, ahead = safe_stations(room, slot, probe, run)
                run.work += _WORK_PER_STEP
                run.probes += int(probe.low < behind) + int(ahead < probe.high)
                _put(following, kept, probe.run, probe.block, probe.low, behind, 0.0)
                kept += probe.low < behind
                _put(following, kept, probe.run, probe.block, ahead, probe.high, 0.0)
                kept += ahead < probe.high
        # Only now, so that the order of the probes changes no digit.
        for run in runs:
            runs[unsigned(run.leader)].limit = min(runs[unsigned(run.leader)].limit, run.gap)
            run.doubtful |= run.probes > (PROBES_PER_RUN if bisections < _MOST_BISECTIONS else 0)
        current, following, waiting = following, current, kept
        if waiting == 0:
            break
    _name_pieces(runs, room, blocks)
    for run in runs:
        run.limit = 0.0 if run.limit == run.margin + farthest else run.limit


@inline
def _choose_stations(probes: Array, later: Array, is_first: bool, runs: Array, room: Room) -> tuple[int, int]:
    """Keep the probes that the cover cannot clear. Returns how many are due now, and how many later.

    At first only each run's likeliest place is due, since the gap there will rule most others out.
    """
    due = put_off = 0
    for run in runs:
        run.probes = 0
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
            run.probes += waits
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
        floor = min(gap, runs[unsigned(run.leader)].limit) - TURNING_CLEARANCE_SLACK + error
        run.doubtful |= (floor <= 0) | (3 * error > TURNING_CLEARANCE_SLACK)
        set_floor(room, slot, floor)
        closer[unsigned(count)] = slot
        count += gap <= run.gap
    for slot in closer[:count]:
        probe, gap = probes[slot], least(gaps_at(room, slot))
        run = runs[unsigned(probe.run)]
        if gap < run.gap or (gap == run.gap and probe.station < run.station):
            _note(run, probe, room, slot)
