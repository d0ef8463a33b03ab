"""The closest approach of a path whose runs are all free."""

import math

import numpy as np

from ..geometry import Array, unsigned
from ..narrowphase.rectangles import Rectangle
from ..runtime.decorators import inline
from ..runtime.lanes import (
    below,
    least,
    lowest_bit,
)
from ..runtime.memory import on_stack
from ..tolerances import TURNING_CLEARANCE_SLACK
from .advancement import WORK_PER_STEP, error_at, find_steps, gaps_at, measure, set_floor, steps_at
from .covers import lever_of, look_within, stations_of
from .edges import gather_blocks
from .room import AT_ONCE, PROBES_PER_RUN, Room, bounds_of, put_probe
from .sides import name_sides, note_nearest

_LEAST_RANGE, _WIDENING, _MOST_WIDENINGS = 0.5, 3.0, 3
"""It is first sought within the body's reach or so many metres, and then so many times as far."""

_MOST_BISECTIONS, _BISECTIONS_BY_COVER = 24, 3
"""After the latter, the cover seldom clears any more."""


@inline
def find_approaches(handle: int, poses: Array, runs: Array, body: Rectangle, room: Room) -> None:
    """Of the paths whose leaders have a `limit` of 0. That becomes the least gap, or else inf."""
    farthest = max(lever_of(body) + body.radius, _LEAST_RANGE)
    for widenings in range(_MOST_WIDENINGS):
        _find_within(handle, poses, runs, body, farthest, room)
        waiting, otherwise = 0, 0.0 if widenings + 1 < _MOST_WIDENINGS else math.inf
        for run in runs:
            is_unknown = run.limit == run.floor + farthest
            run.limit = otherwise if is_unknown else run.limit
            waiting += is_unknown
        if waiting == 0:
            break
        farthest *= _WIDENING


@inline
def _find_within(
    handle: int, poses: Array, runs: Array, body: Rectangle, farthest: float, room: Room
) -> None:
    """A measurement clears both its sides, and the rest is bisected."""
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
        run.least_bound = min(run.least_bound, least(bounds_of(room, block)))
        put_probe(current, block, room.origins[block].run, block, 0.0, float(run.segments), 0.0)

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
                run.work += WORK_PER_STEP
                run.probes += int(probe.low < behind) + int(ahead < probe.high) - 1
                put_probe(
                    following, kept, probe.run, probe.block, probe.low, behind, (probe.low + behind) / 2
                )
                kept += (probe.low < behind) & (not run.doubtful)
                put_probe(
                    following, kept, probe.run, probe.block, ahead, probe.high, (ahead + probe.high) / 2
                )
                kept += (ahead < probe.high) & (not run.doubtful)
        # Only now, so that the order of the probes changes no digit.
        for probe in current[:due]:
            run = runs[unsigned(probe.run)]
            runs[unsigned(run.leader)].limit = min(runs[unsigned(run.leader)].limit, run.gap)
            run.doubtful |= run.probes > (PROBES_PER_RUN if bisections < _MOST_BISECTIONS else 0)
        current, following, waiting = following, current, kept
        if waiting == 0:
            break
    name_sides(poses, runs, body, room, blocks)


@inline
def _choose_stations(probes: Array, later: Array, is_first: bool, runs: Array, room: Room) -> tuple[int, int]:
    """Keep the probes that the cover cannot clear. Returns how many are due now, and how many later.

    At first only each run's likeliest place is due, since the gap there will rule most others out.
    """
    due = put_off = 0
    for probe in probes:
        run, bounds = runs[unsigned(probe.run)], bounds_of(room, probe.block)
        limit = runs[unsigned(run.leader)].limit - TURNING_CLEARANCE_SLACK
        low, high = stations_of(run, below(bounds, limit))
        low, high = max(low, probe.low), min(high, probe.high)
        station, is_due = (low + high) / 2, (low < high) & (not run.doubtful)
        if is_first:
            likeliest = stations_of(run, 1 << lowest_bit(~below(least(bounds), bounds)))
            station, waits = (likeliest[0] + likeliest[1]) / 2, is_due & (least(bounds) > run.least_bound)
            put_probe(later, put_off, probe.run, probe.block, low, high, station)
            put_off += waits
            is_due &= not waits
        put_probe(probes, due, probe.run, probe.block, low, high, station)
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
            note_nearest(run, probe, room, slot)
