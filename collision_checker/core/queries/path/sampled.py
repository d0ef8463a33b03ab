"""Look at single poses of a path: its samples, or the spot that another search has located."""

import math

from ...codes import BUDGET, COLLISION, FREE, SOLVER, UNKNOWN
from ...geometry import Array, Record
from ...jit import helper, inline, kernel
from ...motion import moment_on, sweep_of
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
from .continuous import is_swept
from .windows import Course, course_of, leg_of, value_at

START, TOUCH, CORE, SEEDS, SAMPLES, SAMPLES_AND_GAP, LOCATED = range(7)
"""Tasks: which poses to look at, and for what.

START: the first, for containment. TOUCH: the first, for a contact to leave. CORE: the same, with the body's
core, for one too deep to leave. SEEDS: a few, so that the search for clearance starts with a close bound.
LOCATED: the job's own spot, to say what is nearest there.
"""

_SEED_SPACING = 2048


@inline
def samples_in(sweep: float, step: float) -> float:
    return max(-(-sweep // step), 1.0) if step < sweep else 1.0


@helper
def _spot(course: Course, segment: int, fraction: float, job: Record) -> Spot:
    time = value_at(course.times, segment, fraction, math.nan)
    if fraction == 1:
        end = course.poses[segment + 1]
        return Spot(segment, fraction, end.x, end.y, end.yaw, time)
    now = moment_on(leg_of(course, segment, job), fraction)
    return Spot(segment, fraction, now.x, now.y, now.yaw, time)


@helper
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
        course, swept = course_of(query, job, True, 1), is_swept(query, layer, job)
        if (
            task == TOUCH
            or (task == CORE and job.started_in_contact)
            or (task == START and swept and not job.started_in_contact)
        ):
            _check_start(query, course, body, layer, task, scratch, job)
        elif task == SEEDS and swept:
            _seed(query, course, body, layer, scratch, job)
        elif task == LOCATED:
            _describe_located(query, course, body, layer, scratch, job)
        elif SAMPLES <= task <= SAMPLES_AND_GAP and not swept:
            for side in range(1, -2, -2):
                course = course_of(query, job, True, side)
                _sample(query, course, body, layer, task == SAMPLES_AND_GAP, scratch, job)
                if not job.half_turn or job.status == UNKNOWN:
                    break
        settle(query, job)


@inline
def _check_start(
    query: Query, course: Course, body: Body, layer: Layer, task: int, scratch: Scratch, job: Record
) -> None:
    spot, touching = _spot(course, 0, 0.0, job), job.roundoff
    if task != CORE:
        touching += query.margin + value_at(course.margins, 0, 0.0, 0.0)
    if task == TOUCH:
        touching += query.tolerance - job.roundoff
    if _gap_below(touching + job.roundoff, body, spot, layer, scratch, job) <= touching:
        if task == TOUCH:
            job.started_in_contact = True
        else:
            note_contact(job, spot)


@inline
def _seed(query: Query, course: Course, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    for segment in range(0, max(len(course.poses) - 1, 1), _SEED_SPACING):
        if job.status == FREE:
            spot, limit = _spot(course, segment, 0.0, job), max(job.gap, query.tolerance)
            _note_approach(job, spot, _gap_below(limit, body, spot, layer, scratch, job), job.roundoff)


@inline
def _note_approach(job: Record, spot: Spot, gap: float, doubt: float) -> None:
    if job.status == FREE and gap < job.gap:
        job.gap, job.clearance = gap, min(job.clearance, gap - doubt)
        locate(job, spot)


@inline
def _describe_located(
    query: Query, course: Course, body: Body, layer: Layer, scratch: Scratch, job: Record
) -> None:
    # A contact after leaving has been described by the search that found it.
    left = job.status == COLLISION and job.started_in_contact and job.segment + job.fraction > 0
    if job.segment < 0 or left:
        return
    spot = Spot(job.segment, job.fraction, job.x, job.y, job.yaw, job.time)
    margin = query.margin + value_at(course.margins, job.segment, job.fraction, 0.0)
    known = margin if job.status == COLLISION else max(job.gap, 0.0)
    # A mover is placed by the spot's time, whose last digit may be worth some way.
    spare = query.tolerance + (1.0 if moves(layer) else 0.0)
    near = _look(body, spot, layer, known + spare, True, scratch, job)
    # In the sampled mode, a mover may be closest at a spot where nothing else was looked at.
    unsampled = job.status == FREE and not moves(layer) and near.gap < job.clearance - query.tolerance
    if job.status != UNKNOWN and near.owner != NOWHERE and near.gap < job.nearest and not unsampled:
        describe(job, near, layer.first_obstacle)


@inline
def _sample(
    query: Query, course: Course, body: Body, layer: Layer, with_gap: bool, scratch: Scratch, job: Record
) -> None:
    segments, margins, swell_before = len(course.poses) - 1, course.margins, 0.0
    for segment in range(max(segments, 1)):
        count = int(samples_in(sweep_of(leg_of(course, segment, job), body.reach), query.step))
        swell = abs(value_at(margins, segment, 1.0, 0.0) - value_at(margins, segment, 0.0, 0.0)) / count
        for sample in range(count + int(segment + 1 == segments)):
            if job.status == COLLISION and (segment, sample / count) >= (job.segment, job.fraction):
                return
            spot = _spot(course, segment, sample / count, job)
            touching = query.margin + value_at(margins, segment, sample / count, 0.0) + job.roundoff
            proof, swell_before = touching + (job.s + max(swell, swell_before)) / 2, swell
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
