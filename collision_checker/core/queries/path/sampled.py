"""Look at single poses of a path: its samples, or the spot that another search has located."""

import math

from ...codes import BUDGET, COLLISION, FREE, SOLVER, UNKNOWN
from ...geometry import Array, Record, length, lerp, minus, shorter_turn, tame
from ...jit import inline, kernel
from ...narrowphase.containment import NOWHERE
from ..pose.gaps import Look, Nearest
from ..pose.nearest import describe, nearest
from ..state import (
    Body,
    Layer,
    Query,
    Scratch,
    Spot,
    check_credit,
    give_up,
    locate,
    moves,
    note_contact,
    settle,
)
from .windows import time_at, turn_between

START, SEEDS, SAMPLES, SAMPLES_AND_GAP, LOCATED = range(5)
"""Tasks: which poses to look at, and for what.

START: the first, for containment. SEEDS: a few, so that the search for clearance starts with a close bound.
LOCATED: the job's own spot, to say what is nearest there.
"""

_SEED_SPACING = 2048


@inline
def sweep_of(a: Record, b: Record, reach: float) -> float:
    """No point within `reach` of the origin travels farther than this between two poses."""
    return length(minus(b, a)) + reach * abs(shorter_turn(a.yaw, b.yaw))


@inline
def samples_in(sweep: float, step: float) -> float:
    return max(-(-sweep // step), 1.0) if step < sweep else 1.0


@inline
def _spot(query: Query, job: Record, segment: int, fraction: float, side: int) -> Spot:
    a, b = query.poses[segment], query.poses[min(segment + 1, job.last)]
    time = time_at(query, job, segment, fraction)
    if fraction == 1:
        return Spot(segment, fraction, b.x, b.y, b.yaw, time)
    yaw = tame(a.yaw) + fraction * turn_between(a.yaw, b.yaw, side, job)
    return Spot(segment, fraction, lerp(a.x, b.x, fraction), lerp(a.y, b.y, fraction), yaw, time)


@inline
def _look(
    body: Body, spot: Spot, layer: Layer, limit: float, witnessed: bool, scratch: Scratch, job: Record
) -> Nearest:
    near = nearest(body, spot, layer, Look(limit, witnessed, job.work), scratch)
    job.work -= near.work
    if job.work < 0 or math.isnan(near.gap):
        give_up(job, BUDGET if job.work < 0 else SOLVER)
    return near


@inline
def _gap_below(limit: float, body: Body, spot: Spot, layer: Layer, scratch: Scratch, job: Record) -> float:
    """Infinite if there is none, or if the job has been given up."""
    near = _look(body, spot, layer, limit, False, scratch, job)
    return math.inf if near.owner == NOWHERE or job.status == UNKNOWN else near.gap


@kernel
def look_at_paths(query: Query, body: Body, layer: Layer, task: int, scratch: Scratch, jobs: Array) -> None:
    for job in jobs:
        check_credit(query, job)
        if job.status == UNKNOWN:
            continue
        if task == START:
            _check_start(query, body, layer, scratch, job)
        elif task == SEEDS:
            _seed(query, body, layer, scratch, job)
        elif task == LOCATED:
            _describe_located(query, body, layer, scratch, job)
        else:
            for side in range(1, -2, -2):
                _sample(query, body, layer, task == SAMPLES_AND_GAP, side, scratch, job)
                if not job.half_turn or job.status == UNKNOWN:
                    break
        settle(query, job)


@inline
def _check_start(query: Query, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    spot, touching = _spot(query, job, job.first, 0.0, 1), query.margin + job.roundoff
    if _gap_below(touching + job.roundoff, body, spot, layer, scratch, job) <= touching:
        note_contact(job, spot)


@inline
def _seed(query: Query, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    for segment in range(job.first, max(job.last, job.first + 1), _SEED_SPACING):
        if job.status == FREE:
            spot = _spot(query, job, segment, 0.0, 1)
            _note_approach(job, spot, _gap_below(job.gap, body, spot, layer, scratch, job), job.roundoff)


@inline
def _note_approach(job: Record, spot: Spot, gap: float, doubt: float) -> None:
    if job.status == FREE and gap < job.gap:
        job.gap, job.clearance = gap, min(job.clearance, gap - doubt)
        locate(job, spot)


@inline
def _describe_located(query: Query, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    if job.segment < 0:
        return
    spot = Spot(job.segment, job.fraction, job.x, job.y, job.yaw, job.time)
    known = query.margin if job.status == COLLISION else job.gap
    # A mover is placed by the spot's time, whose last digit may be worth some way.
    spare = query.tolerance + (1.0 if moves(layer) else 0.0)
    near = _look(body, spot, layer, known + spare, True, scratch, job)
    # In the sampled mode, a mover may be closest at a spot where nothing else was looked at.
    unsampled = job.status == FREE and not moves(layer) and near.gap < job.clearance - query.tolerance
    if job.status != UNKNOWN and near.owner != NOWHERE and near.gap < job.nearest and not unsampled:
        describe(job, near, layer.first_obstacle)


@inline
def _sample(
    query: Query, body: Body, layer: Layer, with_gap: bool, side: int, scratch: Scratch, job: Record
) -> None:
    touching = query.margin + job.roundoff
    proof, last_segment = touching + job.s / 2, max(job.last - 1, job.first)
    for segment in range(job.first, last_segment + 1):
        sweep = sweep_of(query.poses[segment], query.poses[min(segment + 1, job.last)], body.reach)
        count, ends_path = int(samples_in(sweep, query.step)), segment + 1 == job.last
        for sample in range(count + int(ends_path)):
            if job.status == COLLISION and (segment, sample / count) >= (job.segment, job.fraction):
                return
            spot = _spot(query, job, segment, sample / count, side)
            limit = max(proof + job.roundoff, job.gap if with_gap and job.status == FREE else 0.0)
            gap = _gap_below(limit, body, spot, layer, scratch, job)
            if job.status == UNKNOWN:
                return
            if gap <= touching:
                note_contact(job, spot)
                return
            job.proved &= gap > proof
            if with_gap:
                _note_approach(job, spot, gap, 0.0)
