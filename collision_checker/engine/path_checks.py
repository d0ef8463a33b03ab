"""Run the path kernels: one short path in one call, and batches and long paths over threads."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..core.codes import BUDGET, SOLVER
from ..core.geometry import Array
from ..core.layers import JOB
from ..core.path.checks import BEGIN, DESCRIBE, FINISH, MEASURE, answer_path, run_jobs
from ..core.path.jobs import join_stretches
from .batches import Batch
from .handle import Handle
from .limits import MAX_COORDINATE
from .threads import in_blocks
from .validation import as_amount, check_choice

STRETCH = 4096
"""Segments. Longer paths are cut here whatever the number of threads, so that answers never depend on it."""

_FEW_MOVERS = 48
"""Indexing no more than these for a path's own period takes longer than it saves."""


class Options(NamedTuple):
    step: float = 0.0  # between samples: 0 if continuous, and inf for the given poses
    arcs: bool = False
    leaves: bool = False
    clearance: bool = False


def options_of(mode: str, step: float | None, between: str, start: str, clearance: bool) -> Options:
    check_choice(mode, ("continuous", "sampled"), "mode")
    check_choice(between, ("straight", "arc"), "between")
    check_choice(start, ("blocked", "leave"), "start")
    spacing = math.inf if step is None else as_amount(step, "step", positive=True)
    return Options(spacing if mode == "sampled" else 0.0, between == "arc", start == "leave", bool(clearance))


def indexed_for(handle: Handle, times: Array, poses: int) -> Handle:
    """A handle whose movers are indexed for these times."""
    if not handle.stack.moving or poses == 0:
        return handle
    if len(times) == 0:
        raise ValueError("the scene has moving obstacles: pass times=, one in seconds for each pose")
    if poses <= STRETCH and sum(len(layer.tracks.movers) for _, layer in handle.stack.moving) <= _FEW_MOVERS:
        return handle
    start, end = float(times.min()), float(times.max())
    if not -MAX_COORDINATE <= start <= end <= MAX_COORDINATE:
        usable = np.append(times[np.abs(times) <= MAX_COORDINATE], 0.0)
        start, end = float(usable.min()), float(usable.max())
    return handle.between(start, end)


def check_short_path(
    handle: Handle, core: Handle, poses: Array, times: Array, margins: Array, options: Options
) -> tuple[Any, ...]:
    """The ANSWER for a path of no more than a stretch, as `PathCheck` would give it."""
    if handle.stack.moving:
        handle = indexed_for(handle, times, len(poses))
    answer = answer_path(handle.address, core.address, poses, times, margins, *options)
    if options.clearance and answer[1] in (BUDGET, SOLVER):
        return check_short_path(handle, core, poses, times, margins, options._replace(clearance=False))
    return answer


class PathCheck:
    """One call's paths. `core` is needed to leave a contact: see `run_jobs`."""

    def __init__(
        self, handle: Handle, batch: Batch, options: Options, core: Handle | None = None, threads: int = 1
    ) -> None:
        self._handle = indexed_for(handle, batch.times, len(batch.poses))
        self._core, self._batch, self._options, self._threads = core or handle, batch, options, threads
        self._credit = np.zeros(1, np.int64)

    def run(self, budget: int) -> Array:
        """A finished job for each path. One whose clearance is out of reach gets its verdict without."""
        firsts, ends = self._batch.offsets[:-1], self._batch.offsets[1:]
        jobs = self._within(budget, firsts, ends)
        if self._options.clearance and not jobs["status"].all():
            self._options = self._options._replace(clearance=False)
            again = np.flatnonzero(np.isin(jobs["reason"], (BUDGET, SOLVER)))
            jobs[again] = self._within(budget, firsts[again], ends[again])
        return jobs

    def _within(self, budget: int, firsts: Array, ends: Array) -> Array:
        """Half the budget is shared equally among all paths, and half among those that needed more."""
        self._credit[0] = budget
        if len(firsts) <= 1:
            return self._answer(firsts, ends, budget)
        jobs = self._answer(firsts, ends, budget // 2 // len(firsts))
        again = np.flatnonzero(jobs["reason"] == BUDGET)
        if 0 < len(again) < len(firsts) and self._credit[0] >= 0:
            jobs[again] = self._answer(firsts[again], ends[again], budget // 2 // len(again))
        if self._credit[0] < 0:
            self._run(FINISH, FINISH, jobs)  # whichever blocks had finished by then
        return jobs

    def _answer(self, firsts: Array, ends: Array, work: int) -> Array:
        """Finished jobs for these paths, each with so much work to spend."""
        jobs, poses = np.empty(len(firsts), JOB), len(self._batch.poses)
        jobs["first"], jobs["last"], jobs["work"] = firsts, ends - 1, work
        # What is excused is known only to the stretch that holds the first pose.
        if poses <= STRETCH or self._options.leaves or (ends - firsts).max(initial=0) <= STRETCH + 1:
            in_blocks(lambda block: self._run(BEGIN, FINISH, jobs[block]), len(jobs), poses, self._threads)
            return jobs
        self._run(BEGIN, BEGIN, jobs)
        parts, bounds = _cut_into_stretches(jobs)
        in_blocks(lambda block: self._run(BEGIN + 1, MEASURE, parts[block]), len(parts), poses, self._threads)
        join_stretches(parts, bounds, jobs)
        self._run(DESCRIBE, FINISH, jobs)
        return jobs

    def _run(self, first_task: int, last_task: int, jobs: Array) -> None:
        handles, batch = (self._handle.address, self._core.address), self._batch
        paths = (batch.poses, batch.times, batch.margins)
        step, arcs, leaves, clearance = self._options
        run_jobs(*handles, *paths, step, arcs, leaves, clearance, first_task, last_task, self._credit, jobs)


def _cut_into_stretches(jobs: Array) -> tuple[Array, Array]:
    """Jobs for the stretches, and the bounds of each path's among them. They share the path's work."""
    counts = np.maximum(-((jobs["first"] - jobs["last"]) // STRETCH), 1)
    bounds = np.append(0, np.cumsum(counts))
    stretches = np.repeat(jobs, counts)
    stretches["first"] += STRETCH * (np.arange(len(stretches)) - np.repeat(bounds[:-1], counts))
    stretches["last"] = np.minimum(stretches["first"] + STRETCH, stretches["last"])
    stretches["work"] //= np.repeat(counts, counts)
    return stretches, bounds
