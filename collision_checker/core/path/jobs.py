"""Before and after the searches: refuse paths that cannot be judged, and finish the answers."""

import math

import numpy as np

from ..codes import (
    BAD_TIMES,
    COLLISION,
    EMPTY_PATH,
    FREE,
    NON_FINITE,
    NONE,
    OUT_OF_RANGE,
    TOO_FINE,
    TOO_LARGE,
    UNKNOWN,
)
from ..geometry import Array, Record, length, minus, shorter_turn, unsigned
from ..layers import Query, Spot, give_up, locate
from ..motion import leg_between, length_of, sweep_of
from ..runtime.decorators import inline, kernel
from ..runtime.memory import on_stack
from ..tolerances import MAX_COORDINATE, ROUNDOFFS_PER_TOLERANCE, roundoff_for
from .sampled import samples_in

MAX_POSES = 10_000_000
"""In one path, given or sampled."""

_MAGNITUDE = 2**63 - 1
_DIAGONAL = 1.4143
_BLOCK = 128


@inline
def largest_magnitude(values: Array) -> float:
    """NaN if there is one. Magnitudes order as their bits do, and integers compare in vectors."""
    bits, largest = values.view(np.int64), 0
    for index in range(len(bits)):
        largest = max(largest, bits[index] & _MAGNITUDE)
    return np.int64(largest).view(np.float64)  # type: ignore[return-value]


@inline
def _forget_spot(job: Record) -> None:
    nan = math.nan
    locate(job, Spot(-1, nan, nan, nan, nan, nan))
    job.travelled = job.point_x = job.point_y = job.normal_x = job.normal_y = nan


@inline
def start_job(query: Query, extent: float, reach: float, job: Record) -> None:
    """`extent` is the scene's largest coordinate and `reach` the body's."""
    job.status, job.reason, job.proved = FREE, NONE, True
    job.half_turn = job.started_in_contact = job.glanced = False
    job.gap, job.clearance, job.s = math.inf, math.inf, math.nan
    _forget_spot(job)
    rows = slice(job.first, job.last + 1)
    numbers, widest = query.poses[rows].view(np.float64), largest_magnitude(query.margins[rows])
    step = _largest_step(numbers)
    # Reading the poses once is enough if their steps cannot take them past the scene's extent.
    largest = largest_magnitude(numbers[:3]) + step * (job.last - job.first)
    largest = largest if largest <= min(extent, MAX_COORDINATE / 2) else largest_magnitude(numbers)
    job.stride = _DIAGONAL * step
    # The error of a yaw moves an arc as if the body were as long as its chord.
    lever_arm = reach + (job.stride if query.arcs else 0.0)
    job.roundoff = roundoff_for(max(largest, extent) + widest, lever_arm)
    fault = _fault(query, job, largest)
    if fault == NONE and query.step > 0:
        fault = _space_samples(query, job, reach)
    if fault != NONE:
        give_up(job, fault)


@inline
def _largest_step(numbers: Array) -> float:
    """Of x, y or yaw from a pose to the next. As `largest_magnitude`, but in float32 and never too small."""
    largest = np.int32(0)
    for index in range(len(numbers) - 3):
        step = np.float32(numbers[unsigned(index + 3)] - numbers[unsigned(index)])
        largest = np.maximum(largest, np.float32(abs(step)).view(np.int32))
    return np.float64(np.int32(largest).view(np.float32)) * (1 + 2.0**-20)


@inline
def _fault(query: Query, job: Record, largest: float) -> int:
    if job.last < job.first:
        return EMPTY_PATH
    if job.last - job.first >= MAX_POSES:
        return TOO_LARGE
    if not largest <= MAX_COORDINATE:
        return OUT_OF_RANGE if largest < math.inf else NON_FINITE
    if job.roundoff * ROUNDOFFS_PER_TOLERANCE > min(query.tolerance, query.step or math.inf):
        return TOO_FINE
    previous = -MAX_COORDINATE
    for time in query.times[job.first : job.last + 1]:
        if not previous <= time <= MAX_COORDINATE:
            return BAD_TIMES
        previous = time
    return NONE


@inline
def _space_samples(query: Query, job: Record, reach: float) -> int:
    job.s, total = 0.0, 0.0
    for segment in range(job.first, job.last):
        sweep = sweep_of(leg_between(query.poses[segment], query.poses[segment + 1], 1, query.arcs), reach)
        count = samples_in(sweep, query.step)
        job.s, total = max(job.s, min(sweep / count, query.step)), total + count
    return NONE if total < MAX_POSES else TOO_LARGE


@kernel
def join_stretches(stretches: Array, bounds: Array, jobs: Array) -> None:
    """Give each job the answer of its stretches: the first that is not free, or else the closest."""
    for path in range(len(jobs)):
        first, last = jobs[path].first, jobs[path].last
        chosen, clearance, proved = bounds[path], math.inf, True
        for index in range(bounds[path], bounds[path + 1]):
            stretch = stretches[index]
            clearance, proved = min(clearance, stretch.clearance), proved and stretch.proved
            if stretch.status != FREE or stretch.gap < stretches[chosen].gap:
                chosen = index
            if stretch.status != FREE:
                break
        jobs[path] = stretches[chosen]
        if jobs[path].segment >= 0:
            jobs[path].segment += stretches[chosen].first - first
        jobs[path].first, jobs[path].last, jobs[path].clearance, jobs[path].proved = (
            first,
            last,
            clearance,
            proved,
        )


@inline
def finish_job(query: Query, with_clearance: bool, job: Record) -> None:
    """Turn a job into a result."""
    if job.status == UNKNOWN:
        _forget_spot(job)
        job.proved, job.started_in_contact, job.clearance = False, False, math.nan
    elif job.status == COLLISION:
        job.proved, job.clearance = True, job.nearest
    else:
        # The search for contact has proved the margin, whatever slack the search for clearance left.
        proved = -math.inf if job.started_in_contact else query.margin + job.roundoff / 2
        job.clearance, job.reason = max(job.clearance, proved) if with_clearance else math.nan, NONE
    if job.segment >= 0:
        job.fraction = job.fraction if job.last > job.first else 0.0
        job.travelled, job.yaw = _travelled(query, job), shorter_turn(0.0, job.yaw)


@inline
def _travelled(query: Query, job: Record) -> float:
    poses, total = query.poses[job.first : min(job.first + job.segment + 1, job.last) + 1], 0.0
    for index in range(job.segment if query.arcs else 0):
        total += length_of(leg_between(poses[index], poses[index + 1], 1, True))
    lengths = on_stack(_BLOCK, np.float64)  # a sum must keep its order, but the roots can be taken in vectors
    for first in range(0, 0 if query.arcs else job.segment, _BLOCK):
        count = min(job.segment - first, _BLOCK)
        for index in range(count):
            lengths[index] = length(minus(poses[unsigned(first + index + 1)], poses[unsigned(first + index)]))
        for index in range(count):
            total += lengths[index]
    return total + job.fraction * length_of(leg_between(poses[job.segment], poses[-1], 1, query.arcs))
