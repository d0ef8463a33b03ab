"""Look at single poses of a path: its samples, or the spot that another search has located."""

import math

from ..codes import BUDGET, COLLISION, FREE, SOLVER, UNKNOWN
from ..geometry import Record
from ..layers import (
    Body,
    Layer,
    Query,
    Scratch,
    Spot,
    give_up,
    key_of,
    locate,
    moves,
    note_contact,
)
from ..motion import moment_on, sweep_of
from ..narrowphase.containment import NOWHERE
from ..pose.gaps import Look, Nearest
from ..pose.nearest import describe, nearest
from ..runtime.decorators import inline
from .windows import Course, course_of, leg_of, margin_at, value_at

_SAMPLE_WORK = 16  # even where nothing is near
_SEED_SPACING = 2048


@inline
def samples_in(sweep: float, step: float) -> float:
    return max(-(-sweep // step), 1.0) if step < sweep else 1.0


@inline
def _spot(course: Course, segment: int, fraction: float, job: Record) -> Spot:
    time = value_at(course.times, segment, fraction, math.nan)
    if fraction == 1:
        end = course.poses[segment + 1]
        return Spot(segment, fraction, end.x, end.y, end.yaw, time)
    now = moment_on(leg_of(course, segment, job), fraction)
    return Spot(segment, fraction, now.x, now.y, now.yaw, time)


@inline
def _first_spot(query: Query, job: Record) -> Spot:
    pose = query.poses[job.first]
    return Spot(0, 0.0, pose.x, pose.y, pose.yaw, value_at(query.times, job.first, 0.0, math.nan))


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


@inline
def is_near_at_start(
    query: Query, body: Body, layer: Layer, within: float, scratch: Scratch, job: Record
) -> bool:
    spot = _first_spot(query, job)
    return _gap_below(within + job.roundoff, body, spot, layer, scratch, job) <= within


@inline
def test_start(query: Query, body: Body, layer: Layer, margin: float, scratch: Scratch, job: Record) -> None:
    """This settles containment, which following outlines does not."""
    if is_near_at_start(query, body, layer, margin + job.roundoff, scratch, job):
        note_contact(job, _first_spot(query, job))


@inline
def seed(query: Query, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    """Look at a few poses, so that the search for clearance starts with a close bound."""
    course = course_of(query, job, False, 1)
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
def describe_located(query: Query, body: Body, layer: Layer, scratch: Scratch, job: Record) -> None:
    """Say what is nearest at the job's own spot."""
    # A contact after leaving has been described by the search that found it.
    left = job.status == COLLISION and job.started_in_contact and job.segment + job.fraction > 0
    if left or job.described == key_of(layer):
        return
    spot = Spot(job.segment, job.fraction, job.x, job.y, job.yaw, job.time)
    known = margin_at(query, job, job.segment, job.fraction) if job.status == COLLISION else max(job.gap, 0.0)
    # A mover is placed by the spot's time, whose last digit may be worth some way.
    spare = query.tolerance + (1.0 if moves(layer) else 0.0)
    near = _look(body, spot, layer, known + spare, True, scratch, job)
    # In the sampled mode, a mover may be closest at a spot where nothing else was looked at.
    unsampled = job.status == FREE and not moves(layer) and near.gap < job.clearance - query.tolerance
    if job.status != UNKNOWN and near.owner != NOWHERE and near.gap < job.nearest and not unsampled:
        describe(job, near, layer.first_obstacle)


@inline
def sample(query: Query, body: Body, layer: Layer, with_gap: bool, scratch: Scratch, job: Record) -> None:
    for side in range(1, -2, -2):
        _sample_course(query, course_of(query, job, True, side), body, layer, with_gap, scratch, job)
        if not job.half_turn or job.status == UNKNOWN:
            break


@inline
def _sample_course(
    query: Query, course: Course, body: Body, layer: Layer, with_gap: bool, scratch: Scratch, job: Record
) -> None:
    segments, margins, swell_before = len(course.poses) - 1, course.margins, 0.0
    for segment in range(max(segments, 1)):
        count = int(samples_in(sweep_of(leg_of(course, segment, job), body.reach), query.step))
        swell = abs(value_at(margins, segment, 1.0, 0.0) - value_at(margins, segment, 0.0, 0.0)) / count
        for number in range(count + int(segment + 1 == segments)):
            if job.status == COLLISION and (segment, number / count) >= (job.segment, job.fraction):
                return
            spot = _spot(course, segment, number / count, job)
            touching = query.margin + value_at(margins, segment, number / count, 0.0) + job.roundoff
            proof, swell_before = touching + (job.s + max(swell, swell_before)) / 2, swell
            limit = max(proof + job.roundoff, job.gap if with_gap and job.status == FREE else 0.0)
            job.work -= _SAMPLE_WORK
            gap = _gap_below(limit, body, spot, layer, scratch, job)
            if job.status == UNKNOWN:
                return
            if gap <= touching:
                note_contact(job, spot)
                return
            job.proved &= gap > proof
            if with_gap:
                _note_approach(job, spot, gap, 0.0)
