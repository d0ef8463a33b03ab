"""What the filter proves about runs of poses, among the obstacles that stand still.

It follows a rounded rectangle, on chords. Where it stops, float64 must confirm a contact or search on.
"""

import math

import numpy as np

from ..geometry import POSE, Array, unsigned
from ..handle import EXAMPLE, body_of
from ..narrowphase.containment import NOWHERE
from ..narrowphase.rectangles import Rectangle
from ..runtime.decorators import inline, linked
from ..runtime.lanes import (
    below,
    if_less,
    lowest_bit,
)
from .advancement import WORK_PER_STEP, find_steps, measure, steps_at
from .approaches import find_approaches
from .covers import COVER, RUN, bound_cover, cover_at, lever_of, look_within, measure_cover, stations_of
from .edges import gather_blocks
from .room import AT_ONCE, Room, bounds_of, close_room, fetch_upcoming, open_room, put_probe
from .sides import name_sides, note_nearest

SHORTEST_RUN, LONGEST_RUN = 8, 128
"""Segments."""

_MOST_STEPS = 3 * LONGEST_RUN


@linked(EXAMPLE, np.empty(0, POSE), np.empty(0, RUN), 0.0, np.empty(0, np.int64))
def follow_runs(handle: int, poses: Array, runs: Array, tolerance: float, found: Array) -> None:
    """Find where each may first be in contact. If no run of a path may be, find its closest approach too.

    That is wanted if its leader comes with a `limit` of 0, and is known if the leader then has a finite one.
    """
    body, end = body_of(handle).rectangle, runs[-1].first + runs[-1].segments
    room = open_room(len(runs), found, poses[end : 2 * end - runs[0].first])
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

    wanted = 0
    for run in runs:
        run.is_free, run.gap = (not run.doubtful) & (run.station == math.inf), math.inf
        wanted += run.limit == 0
        leader = runs[unsigned(run.leader)]
        leader.limit = if_less(0.0, run.is_free, leader.limit, math.inf)
    if wanted:
        find_approaches(handle, poses, runs, body, room)
    close_room(room)


@inline
def _find_contacts(
    handle: int, poses: Array, runs: Array, body: Rectangle, tolerance: float, room: Room
) -> None:
    """Each probe steps on from its low station until it is past its high one, or stops beside an edge."""
    for run in runs:
        look_within(run, body, run.floor + tolerance)
        run.earliest = math.inf
    blocks, listed = gather_blocks(handle, poses, runs, body, room), 0
    for block in range(blocks):
        run = runs[unsigned(room.origins[block].run)]
        low, high = stations_of(run, below(bounds_of(room, block), run.floor))
        run.until = max(run.until, high)
        run.earliest = min(run.earliest, low if low < high else math.inf)
        put_probe(room.next_probes, listed, room.origins[block].run, block, low, high, low)
        listed += (low < high) & (not run.doubtful)
    # What each run reaches first often ends it, and the rest need not be followed.
    for wave in range(2):
        waiting = 0
        for probe in room.next_probes[:listed]:
            run = runs[unsigned(probe.run)]
            room.probes[unsigned(waiting)] = probe
            waiting += ((probe.low > run.earliest) == wave) & (probe.low < run.station)
        _advance(waiting, poses, runs, body, tolerance, room)
    name_sides(poses, runs, body, room, blocks)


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
                    note_nearest(runs[unsigned(probe.run)], probe, room, slot)
            for slot in range(len(probes)):
                probe, run = probes[slot], runs[unsigned(probes[slot].run)]
                run.work += WORK_PER_STEP
                ahead = probe.station + steps_at(room, slot)[1]
                put_probe(room.probes, kept, probe.run, probe.block, ahead, probe.high, ahead)
                kept += ahead < min(probe.high, run.station)
        waiting = kept
        if waiting == 0:
            break
