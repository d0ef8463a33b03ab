"""Whole checks of paths: the filter first, and then the exact search for whatever it has left."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..codes import BUDGET, FREE, NONE, SOLVER
from ..filter.covers import RUN
from ..filter.paths import follow_runs
from ..filter.swept_boxes import forget_swept_boxes
from ..geometry import POSE, Array, record_type, unsigned
from ..handle import EXAMPLE, contents_of
from ..runtime.decorators import inline, linked
from ..runtime.memory import CACHE_LINE, allocate, array_at, free, on_stack, prefetch
from ..scratch import borrow_scratch, return_scratch
from ..tolerances import WORK_PER_TURN
from .answers import DEPTH_TOO, EXAMPLE_OPTIONS, VERDICT, Options, answer
from .inspection import MAX_POSES, Inspection, inspect
from .leaving import NO_CONTACT
from .queries import Path, PathQuery, read_only
from .results import RESULT, write_unknown
from .runs import LONGEST_PART, MOST_RUNS, count_runs, cut_into_runs

UNCUT = 255
"""In place of a Reason: the path is to be asked again in parts."""

_PENDING = record_type(fault="i8", roundoff="f8", spacing="f8", first_run="i8", end_run="i8")

_RESULT_BYTES = RESULT.itemsize

_TABLE, _NUMBERS = read_only(0, 3), read_only(0)
_PATHS = EXAMPLE, _TABLE, _NUMBERS, _NUMBERS


class Requests(NamedTuple):
    firsts: Array  # each path's rows among all the poses
    ends: Array
    work: int  # that each may spend
    credit: Array  # one number, which all threads share. It pays for what a path overspends in its last step
    longest: int  # poses. A path of more is UNCUT


_ROWS = np.empty(0, np.int64)


@linked(
    EXAMPLE,
    np.empty(0, POSE),
    _NUMBERS,
    _NUMBERS,
    EXAMPLE_OPTIONS,
    Requests(_ROWS, _ROWS, 0, _ROWS, 0),
    np.empty(0, RESULT),
    from_python=True,
)
def check_paths(
    handle: int,
    poses: Array,
    times: Array,
    margins: Array,
    options: Options,
    requests: Requests,
    results: Array,
) -> tuple[int, int]:
    """Returns how many paths it has answered before its turn was up, and how many of those to ask again."""
    contents, scratch = contents_of(handle), borrow_scratch(handle)
    whole = Path(poses, times, margins, options.arcs, 0)
    pending, runs = on_stack(MOST_RUNS, _PENDING), on_stack(MOST_RUNS, RUN)
    effort, credit = scratch.effort[0], requests.credit
    forget_swept_boxes(scratch.memos)
    first = unfinished = spent = 0
    while first < len(results) and spent < WORK_PER_TURN:
        end, count = first, 0
        while end < min(first + MOST_RUNS, len(results)):
            path, entry = _path_of(whole, requests, end), pending[unsigned(end - first)]
            wanted = count_runs(handle, path) if options.step == 0 else 0
            if count + wanted > MOST_RUNS:
                break
            found = Inspection(BUDGET if credit[0] < 0 else UNCUT, math.nan, math.nan, math.nan)
            if credit[0] >= 0 and not requests.longest < len(path.poses) <= MAX_POSES:
                found = inspect(handle, path, options.step)
            entry.fault, entry.roundoff, entry.first_run = found.fault, found.roundoff, count
            entry.spacing = found.spacing
            for line in (0, CACHE_LINE):
                prefetch(results.ctypes.data + end * _RESULT_BYTES + line)
            if found.fault == NONE:
                placed = Path(path.poses, path.times, path.margins, path.arcs, requests.firsts[unsigned(end)])
                cut_into_runs(
                    handle,
                    placed,
                    found,
                    options.clearance,
                    count,
                    runs[unsigned(count) : unsigned(count + wanted)],
                )
                count += wanted
            entry.end_run = count
            end += 1
        if count:
            follow_runs(handle, whole.poses, runs[:count], contents.tolerance, scratch.found)

        for number in range(first, end):
            path, entry = _path_of(whole, requests, number), pending[unsigned(number - first)]
            effort.work, effort.fault = requests.work, BUDGET if credit[0] < 0 else entry.fault
            results[unsigned(number)].s = entry.spacing
            if effort.fault == NONE:
                query = PathQuery(path, contents.margin, contents.tolerance, entry.roundoff, NO_CONTACT)
                own = runs[unsigned(entry.first_run) : unsigned(entry.end_run)]
                answer(handle, query, options, own, scratch, results[unsigned(number)])
            if effort.fault != NONE:
                write_unknown(results[unsigned(number)], path, effort.fault)
                credit[0] += min(effort.work, 0)
                unfinished += effort.fault in (BUDGET, SOLVER, UNCUT)
            spent += requests.work - effort.work + 1
        first = end
    return_scratch(scratch)
    return first, unfinished


@inline
def _path_of(whole: Path, requests: Requests, number: int) -> Path:
    rows = slice(requests.firsts[unsigned(number)], requests.ends[unsigned(number)])
    times, margins = whole.times, whole.margins
    if len(times) + len(margins):
        times, margins = times[rows], margins[rows]
    return Path(whole.poses[rows], times, margins, whole.arcs, 0)


@inline
def _check_one(
    handle: int, table: Array, times: Array, margins: Array, options: Options, results: Array
) -> None:
    numbers, budget = on_stack(3, np.int64), contents_of(handle).budget
    numbers[0], numbers[1], numbers[2] = 0, len(table), budget
    requests = Requests(numbers[:1], numbers[1:2], budget, numbers[2:], MAX_POSES)
    poses = array_at(table.ctypes.data, len(table), POSE)
    check_paths(handle, poses, times, margins, options, requests, results)


@linked(EXAMPLE, read_only(0, 0, 3), _NUMBERS, False, False, np.empty(0, RESULT), from_python=True)
def answer_paths(
    handle: int, paths: Array, times: Array, arcs: bool, clearance: bool, results: Array
) -> bool:
    """Continuously and in one turn, as the first of `PathCheck`'s tries. False if that leaves any over."""
    (count, length, _), budget = paths.shape, contents_of(handle).budget
    numbers = array_at(allocate(8 * (count + 2)), count + 2, np.int64)
    for number in range(count + 1):
        numbers[number] = number * length
    numbers[-1] = budget
    work = budget // 2 // count if count > 1 else budget
    requests = Requests(numbers, numbers[1:], work, numbers[-1:], LONGEST_PART + 1)
    options = Options(0.0, arcs, False, clearance, DEPTH_TOO, handle)
    done, unfinished = check_paths(
        handle,
        array_at(paths.ctypes.data, count * length, POSE),
        times,
        times[:0],
        options,
        requests,
        results,
    )
    free(numbers.ctypes.data)
    return done == count and unfinished == 0


@linked(EXAMPLE, _TABLE, _NUMBERS, False, from_python=True)
def path_is_free(handle: int, table: Array, times: Array, arcs: bool) -> bool:
    """False too if the arrays do not fit each other, or movers have no times."""
    timed = contents_of(handle).longest_track > 0 or len(times) > 0
    if table.shape[1] != 3 or len(times) != (len(table) if timed else 0):
        return False
    results = on_stack(1, RESULT)
    _check_one(handle, table, times, times[:0], Options(0.0, arcs, False, False, VERDICT, handle), results)
    return results[0].status == FREE


@linked(*_PATHS, 0.0, False, False, False, EXAMPLE, from_python=True)
def answer_path(
    handle: int,
    table: Array,
    times: Array,
    margins: Array,
    step: float,
    arcs: bool,
    leaves: bool,
    clearance: bool,
    core: int,
) -> tuple[Any, ...]:
    """The fields of one path's RESULT. Python passes plain numbers faster than it does Options."""
    results = on_stack(1, RESULT)
    _check_one(
        handle, table, times, margins, Options(step, arcs, leaves, clearance, DEPTH_TOO, core), results
    )
    r = results[0]
    verdict = r.status, r.reason, r.proved, r.started_in_contact, r.obstacle, r.clearance, r.s
    return (
        verdict
        + (r.segment, r.fraction, r.travelled, r.time, r.x, r.y, r.yaw)
        + (r.point_x, r.point_y, r.normal_x, r.normal_y)
    )
