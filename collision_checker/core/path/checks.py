"""Whole checks of paths on a handle: each task in turn, against every layer."""

import math
from typing import Any

import numpy as np

from ..codes import FREE, UNKNOWN
from ..geometry import POSE, Array, Record
from ..handle import EXAMPLE, body_of, borrow_scratch, contents_of, layer_at, layer_count, return_scratch
from ..layers import JOB, WINDOW, Query, Scratch, check_credit, moves, read_only, settle
from ..runtime.decorators import inline, linked
from ..runtime.memory import array_at, on_stack
from .continuous import sweep
from .jobs import finish_job, start_job
from .piece_pairs import CLEARANCE, CONTACT, PRESSING
from .sampled import describe_located, is_near_at_start, sample, seed, test_start
from .swept_boxes import forget_swept_boxes
from .windows import margin_at

BEGIN, FIND_TOUCH, TEST_CORE, PRESS, SAMPLE, TEST_START, SWEEP, GLANCE, SEED, MEASURE, DESCRIBE, FINISH = (
    range(12)
)
"""The tasks of a job, in their order. The verdict is known after SWEEP.

GLANCE is a MEASURE that looks only nearby. For a short path it usually saves the search for a SEED.
"""

_TABLE, _NUMBERS = read_only(0, 3), read_only(0)
_PATH = (EXAMPLE, EXAMPLE, _TABLE, _NUMBERS, _NUMBERS, 0.0, False, False, False)


@linked(*_PATH, 0, 0, np.empty(0, np.int64), np.empty(0, JOB), from_python=True)
def run_jobs(
    handle: int,
    core: int,
    poses: Array,
    times: Array,
    margins: Array,
    step: float,
    arcs: bool,
    leaves: bool,
    clearance: bool,
    first_task: int,
    last_task: int,
    credit: Array,
    jobs: Array,
) -> None:
    """Jobs bring their poses' range and their work. To leave a contact, `core` holds the body's core."""
    contents, scratch = contents_of(handle), borrow_scratch(handle)
    records, slight = array_at(poses.ctypes.data, len(poses), POSE), math.inf
    for disc in body_of(core).geometry.pieces:
        slight = min(slight, disc.radius)
    query = Query(records, times, margins, contents.margin, contents.tolerance, step, arcs, slight, credit)
    tasks = (2 << last_task) - (1 << first_task)
    tasks &= ~(0 if leaves else 1 << FIND_TOUCH | 1 << TEST_CORE | 1 << PRESS)
    tasks &= ~(0 if step > 0 else 1 << SAMPLE) & ~(0 if clearance else 1 << GLANCE | 1 << SEED | 1 << MEASURE)
    forget_swept_boxes(scratch.swept_boxes)
    for index in range(len(jobs)):
        job = jobs[index]
        if first_task == BEGIN:
            start_job(query, contents.extent, contents.body.reach, job)
        check_credit(query, job)
        for task in range(BEGIN + 1, FINISH):
            needed = tasks >> task & 1 != 0 and _begin(task, query, contents.body.reach, job)
            for number in range(layer_count(handle) if needed else 0):
                if job.status != UNKNOWN:
                    _run_task(task, handle, core, number, query, clearance, scratch, job)
        settle(query, job)
        if last_task == FINISH:
            finish_job(query, clearance, job)
    return_scratch(scratch)


@inline
def _begin(task: int, query: Query, reach: float, job: Record) -> bool:
    """Whether the job needs a task. If so, it is made ready for it."""
    if task < GLANCE:
        return job.started_in_contact or not TEST_CORE <= task <= PRESS
    if task == DESCRIBE or job.status != FREE:
        return task == DESCRIBE and job.segment >= 0
    if task == GLANCE:
        job.glanced = query.step == 0 and job.last - job.first <= WINDOW and not job.started_in_contact
        if job.glanced:
            job.gap = query.margin + 2 * reach + query.tolerance
        return job.glanced
    if job.glanced and job.segment < 0:
        job.gap, job.clearance, job.glanced = math.inf, math.inf, False
    return not job.glanced


@inline
def _run_task(
    task: int,
    handle: int,
    core: int,
    number: int,
    query: Query,
    clearance: bool,
    scratch: Scratch,
    job: Record,
) -> None:
    """Each branch reads the layer for itself, or all of it would be loaded for the many that do nothing."""
    # Samples could not show that a body passes through what it starts in contact with.
    leaving = job.started_in_contact
    swept = query.step == 0 or leaving or moves(layer_at(handle, number))
    if swept and task in (PRESS, SWEEP, GLANCE, MEASURE):
        goal = PRESSING if task == PRESS else CONTACT if task == SWEEP else CLEARANCE
        sweep(query, handle, number, goal, scratch, job)
    elif task == DESCRIBE:
        describe_located(query, body_of(handle), layer_at(handle, number), scratch, job)
    elif task == SEED and swept:
        seed(query, body_of(handle), layer_at(handle, number), scratch, job)
    elif task == SAMPLE and not swept:
        sample(query, body_of(handle), layer_at(handle, number), clearance, scratch, job)
    elif task == FIND_TOUCH and not leaving:
        within = margin_at(query, job, 0, 0.0) + query.tolerance
        job.started_in_contact = is_near_at_start(
            query, body_of(handle), layer_at(handle, number), within, scratch, job
        )
    elif task == TEST_CORE:
        test_start(query, body_of(core), layer_at(handle, number), 0.0, scratch, job)
    elif task == TEST_START and swept and not leaving:
        body, layer = body_of(handle), layer_at(handle, number)
        if layer.has_interior or body.has_interior:
            test_start(query, body, layer, margin_at(query, job, 0, 0.0), scratch, job)


@inline
def _one_job(handle: int, poses: Array, credit: Array, job: Record) -> None:
    job.first, job.last = 0, len(poses) - 1
    job.work = credit[0] = contents_of(handle).budget


@linked(EXAMPLE, _TABLE, _NUMBERS, from_python=True)
def path_is_free(handle: int, poses: Array, times: Array) -> bool:
    """False too if the arrays do not fit each other, or movers have no times."""
    if poses.shape[1] != 3 or len(times) != (
        len(poses) if contents_of(handle).longest_track or len(times) else 0
    ):
        return False
    jobs, credit = on_stack(1, JOB), on_stack(1, np.int64)
    _one_job(handle, poses, credit, jobs[0])
    run_jobs(handle, handle, poses, times, times[:0], 0.0, False, False, False, BEGIN, SWEEP, credit, jobs)
    return jobs[0].status == FREE


@linked(*_PATH, from_python=True)
def answer_path(
    handle: int,
    core: int,
    poses: Array,
    times: Array,
    margins: Array,
    step: float,
    arcs: bool,
    leaves: bool,
    clearance: bool,
) -> tuple[Any, ...]:
    """The ANSWER fields of one path's job."""
    jobs, credit = on_stack(1, JOB), on_stack(1, np.int64)
    job = jobs[0]
    _one_job(handle, poses, credit, job)
    run_jobs(handle, core, poses, times, margins, step, arcs, leaves, clearance, BEGIN, FINISH, credit, jobs)
    verdict = job.status, job.reason, job.proved, job.started_in_contact, job.obstacle, job.clearance, job.s
    spot = job.segment, job.fraction, job.travelled, job.time, job.x, job.y, job.yaw
    return verdict + spot + (job.point_x, job.point_y, job.normal_x, job.normal_y)


ANSWER = [
    *("status", "reason", "proved", "started_in_contact", "obstacle", "clearance", "s"),
    *("segment", "fraction", "travelled", "time", "x", "y", "yaw"),
    *("point_x", "point_y", "normal_x", "normal_y"),
]
