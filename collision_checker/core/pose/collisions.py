"""Whether poses collide: by the filter where it can tell, and otherwise by the exact distance."""

import numpy as np

from ..filter.building import tiling_for
from ..filter.poses import CONTACTS_AT_ONCE, PROBE, look_up, settle_contacts, state_of_one
from ..filter.tiles import BLOCKED, CLEAR, CONTACTS, UNTILED
from ..geometry import POSE, Array
from ..handle import EXAMPLE, body_of, contents_of
from ..motion import TimedPose
from ..runtime.decorators import inline, linked
from ..runtime.memory import on_stack
from ..scratch import Scratch, borrow_scratch, return_scratch
from ..tolerances import MAX_COORDINATE, WORK_PER_TURN, is_usable, roundoff_for
from .distance import nearest_obstacle
from .gaps import ANY_WITHIN, NO_BUDGET, DistanceQuery

_WORK_PER_POSE, _WORK_PER_PIECE = 8, 128


@linked(EXAMPLE, np.empty(0, POSE), np.empty(0), np.empty(0, bool), from_python=True)
def mark_collisions(handle: int, poses: Array, times: Array, hits: Array) -> tuple[int, int]:
    """Write whether each pose collides or cannot be judged.

    Returns how many it has done before its turn was up, and how many of those the filter could not settle.
    """
    tiling, scratch = tiling_for(handle, CONTACTS, len(poses)), borrow_scratch(handle)
    states, probes = on_stack(CONTACTS_AT_ONCE, np.uint8), on_stack(CONTACTS_AT_ONCE, PROBE)
    timed, cost = (
        contents_of(handle).longest_track > 0,
        _WORK_PER_PIECE * len(body_of(handle).geometry.pieces),
    )
    done = unsettled = spent = 0
    while done < len(poses) and spent < WORK_PER_TURN:
        chunk, answers = poses[done : done + CONTACTS_AT_ONCE], hits[done:]
        if tiling:
            settle_contacts(tiling, probes[: look_up(handle, tiling, chunk, states, probes)], states)
        else:
            for index in range(len(chunk)):
                states[index] = UNTILED
        doubts = 0
        for index in range(len(chunk)):
            answers[index] = states[index] == BLOCKED
            doubts += states[index] > BLOCKED
        if doubts or timed:
            for index in range(len(chunk)):
                if states[index] > BLOCKED or (timed and states[index] == CLEAR):
                    pose = TimedPose(
                        chunk[index].x,
                        chunk[index].y,
                        chunk[index].yaw,
                        times[done + index] if timed else 0.0,
                    )
                    answers[index] = _collides(handle, pose, states[index], scratch)
                    spent += cost
        done += len(chunk)
        unsettled += doubts
        spent += _WORK_PER_POSE * len(chunk)
    return_scratch(scratch)
    return done, unsettled


@inline
def _collides(handle: int, pose: TimedPose, state: int, scratch: Scratch) -> bool:
    if not (is_usable(pose) and abs(pose.time) <= MAX_COORDINATE):
        return True
    contents = contents_of(handle)
    layers = contents.still if state == CLEAR else 0, len(contents.layers)
    extent = max(abs(pose.x), abs(pose.y), contents.extent) + contents.body.reach + contents.margin
    touching = contents.margin + roundoff_for(extent, contents.body.reach)
    query = DistanceQuery(touching * (1 + 2.0**-30), ANY_WITHIN, NO_BUDGET)
    return not nearest_obstacle(handle, handle, layers, pose, query, scratch).gap > touching


@linked(EXAMPLE, 0.0, 0.0, 0.0, 0.0, from_python=True)
def pose_is_free(handle: int, x: float, y: float, yaw: float, time: float) -> bool:
    """What a search asks from its inner loop."""
    poses, times, hits = on_stack(1, POSE), on_stack(1, np.float64), on_stack(1, np.bool_)
    poses[0].x, poses[0].y, poses[0].yaw, times[0] = x, y, yaw, time
    if contents_of(handle).longest_track == 0:
        state = state_of_one(handle, poses[0])
        if state <= BLOCKED:
            return state == CLEAR
    mark_collisions(handle, poses, times, hits)
    return not hits[0]
