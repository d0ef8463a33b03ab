"""Whether poses collide: by the filter where it can tell, and otherwise in float64."""

import math

import numpy as np

from ..filter.building import tiling_for
from ..filter.probes import CONTACTS_AT_ONCE, PROBE, aim, look_up, settle_contacts, try_block
from ..filter.tiles import BLOCKED, CLEAR, CONTACTS, UNTILED, cell_under, place_of, tiling_at
from ..geometry import POSE, Array, unsigned
from ..handle import EXAMPLE, body_of, borrow_scratch, contents_of, layer_at, layer_count, return_scratch
from ..layers import Spot, moves
from ..runtime.decorators import inline, linked
from ..runtime.memory import on_stack
from ..tolerances import MAX_COORDINATE, is_usable, roundoff_for
from .contacts import mark_standing
from .gaps import NO_BUDGET, Look
from .nearest import nearest


@linked(EXAMPLE, np.empty(0, POSE), np.empty(0), np.empty(0, bool), from_python=True)
def mark_collisions(handle: int, poses: Array, times: Array, hits: Array) -> int:
    """Write whether each pose collides or cannot be judged. Returns how many were left to float64."""
    tiling, unsettled = tiling_for(handle, CONTACTS, len(poses)), 0
    states, probes = on_stack(CONTACTS_AT_ONCE, np.uint8), on_stack(CONTACTS_AT_ONCE, PROBE)
    for first in range(0, len(poses), CONTACTS_AT_ONCE):
        chunk = poses[first : first + CONTACTS_AT_ONCE]
        if tiling:
            settle_contacts(tiling, probes[: look_up(handle, tiling, chunk, states, probes)], states)
        for index in range(0 if tiling else len(chunk)):
            states[index] = UNTILED if is_usable(chunk[index]) else BLOCKED
        unsettled += _mark_rest(handle, chunk, states[: len(chunk)], hits[first:])
    if contents_of(handle).longest_track:
        _mark_moving(handle, poses, times, hits)
    return unsettled


@inline
def _mark_rest(handle: int, poses: Array, states: Array, hits: Array) -> int:
    doubts = 0
    for index in range(len(states)):
        hits[index], doubts = states[index] == BLOCKED, doubts | int(states[index] > BLOCKED)
    if not doubts:
        return 0
    left, count = on_stack(CONTACTS_AT_ONCE, np.int64), 0
    doubtful, verdicts = on_stack(CONTACTS_AT_ONCE, POSE), on_stack(CONTACTS_AT_ONCE, np.bool_)
    for index in range(len(states)):
        doubtful[unsigned(count)], left[unsigned(count)], verdicts[unsigned(count)] = (
            poses[index],
            index,
            False,
        )
        count += int(states[index] > BLOCKED)
    mark_standing(handle, body_of(handle), contents_of(handle).margin, doubtful[:count], verdicts)
    for slot in range(count):
        hits[left[slot]] = verdicts[slot]
    return count


@inline
def _mark_moving(handle: int, poses: Array, times: Array, hits: Array) -> None:
    body, margin, scratch = body_of(handle), contents_of(handle).margin, borrow_scratch(handle)
    for number in range(layer_count(handle)):
        layer = layer_at(handle, number)
        for index in range(len(poses) if moves(layer) else 0):
            pose, gap = poses[index], math.nan
            touching = margin + roundoff_for(max(abs(pose.x), abs(pose.y)) + body.reach + margin, body.reach)
            if not hits[index] and abs(times[index]) <= MAX_COORDINATE:
                spot = Spot(0, 0.0, pose.x, pose.y, pose.yaw, times[index])
                gap = nearest(body, spot, layer, Look(2 * touching, False, NO_BUDGET), scratch).gap
            hits[index] = not gap > touching
    return_scratch(scratch)


@linked(EXAMPLE, 0.0, 0.0, 0.0, 0.0, from_python=True)
def pose_is_free(handle: int, x: float, y: float, yaw: float, time: float) -> bool:
    """What a search asks from its inner loop."""
    poses, times, hits = on_stack(1, POSE), on_stack(1, np.float64), on_stack(1, np.bool_)
    poses[0].x, poses[0].y, poses[0].yaw, times[0] = x, y, yaw, time
    tiling = tiling_for(handle, CONTACTS, 0)
    if tiling and is_usable(poses[0]) and contents_of(handle).longest_track == 0:
        column, row = cell_under(tiling_at(tiling), poses[0])
        (state, tile, entry), probe = place_of(tiling, column, row), on_stack(1, PROBE)[0]
        more = BLOCKED < state < UNTILED
        if more:
            probe.tile, probe.entry = tile, entry
            aim(probe, tiling_at(tiling), poses[0])
        while more:
            state, more = try_block(tiling, probe, state)
        if state <= BLOCKED:
            return state == CLEAR
    mark_collisions(handle, poses, times, hits)
    return not hits[0]
