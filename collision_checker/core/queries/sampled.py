"""Look at single poses of a path: its samples, or the spot that another search has located."""

import math

from ..codes import BUDGET, COLLISION, FREE, SOLVER, UNKNOWN
from ..geometry import Array, Record, length, lerp, minus, shorter_turn, tame
from ..jit import helper, inline, kernel
from ..narrowphase.containment import NOWHERE
from .gaps import Look, Nearest
from .nearest import describe, nearest
from .state import Body, Layer, Query, Scratch, Spot, check_credit, give_up, locate, note_contact, settle
from .windows import time_at, turn_between

START, SEEDS, SAMPLES, SAMPLES_AND_GAP, LOCATED = range(5)
"""Which poses to look at, and for what.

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


@helper
def _look(
    body: Body, spot: Spot, layer: Layer, limit: float, witnessed: bool, scratch: Scratch, job: Record
) -> Nearest:
    near = nearest(body, spot, layer, Look(limit, witnessed, job.work), scratch)
    job.work -= near.work
    if job.work < 0 or math.isnan(near.gap):
        give_up(job, BUDGET if job.work < 0 else SOLVER)
    return near


@kernel
def look_at_paths(query: Query, body: Body, layer: Layer, poses: int, scratch: Scratch, jobs: Array) -> None:
    for job in jobs:
        check_credit(query, job)
        if job.status == UNKNOWN or (poses == SEEDS and job.status != FREE):
            continue
        if poses == LOCATED:
            _describe_located(query, body, layer, scratch, job)
        else:
            for side in range(1, -2, -2):
                _sample(query, body, layer, poses, side, scratch, job)
                if not job.half_turn or job.status == UNKNOWN:
                    break
        settle(query, job)


@inline
def _describe_located(query: Query, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    if job.segment < 0:
        return
    spot = Spot(job.segment, job.fraction, job.x, job.y, job.yaw, job.time)
    known = query.margin if job.status == COLLISION else job.gap
    # A mover is placed by the spot's time, whose last digit may be worth some way.
    spare = query.tolerance + (1.0 if len(layer.tracks.movers) else 0.0)
    near = _look(body, spot, layer, known + spare, True, scratch, job)
    if job.status != UNKNOWN and near.owner != NOWHERE and near.gap < job.nearest:
        describe(job, near, layer.first_obstacle)


@inline
def _sample(
    query: Query, body: Body, layer: Layer, poses: int, side: int, scratch: Scratch, job: Record
) -> None:
    touching = query.margin + job.rounding
    sampling = poses in (SAMPLES, SAMPLES_AND_GAP)
    measuring = poses in (SEEDS, SAMPLES_AND_GAP)
    proof = touching + job.s / 2 if sampling else touching
    last_segment = max(job.last - 1, job.first)
    end = last_segment + 1 if sampling or poses == SEEDS else job.first + 1

    for segment in range(job.first, end, _SEED_SPACING if poses == SEEDS else 1):
        count, closing = 1, False
        if sampling and job.last > job.first:
            sweep = sweep_of(query.poses[segment], query.poses[segment + 1], body.reach)
            count, closing = int(samples_in(sweep, query.step)), segment == last_segment
        for sample in range(count + int(closing)):
            if job.status == COLLISION and (segment, sample / count) >= (job.segment, job.fraction):
                return
            spot = _spot(query, job, segment, sample / count, side)
            limit = max(proof + job.rounding, job.gap if measuring and job.status == FREE else 0.0)
            near = _look(body, spot, layer, limit, False, scratch, job)
            if job.status == UNKNOWN:
                return
            if near.owner == NOWHERE:
                continue
            if near.gap <= touching and poses != SEEDS:
                note_contact(job, spot)
                return
            if sampling and near.gap <= proof:
                job.proved = False
            if measuring and job.status == FREE and near.gap < job.gap:
                job.gap = near.gap
                job.clearance = min(job.clearance, near.gap if sampling else near.gap - job.rounding)
                locate(job, spot)
