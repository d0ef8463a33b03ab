"""Run the path kernels over layers and threads."""

import numpy as np

from ..core.codes import BUDGET, SOLVER, UNKNOWN
from ..core.geometry import POSE, Array, as_records
from ..core.queries.path.continuous import sweep_paths
from ..core.queries.path.jobs import finish_jobs, join_stretches, start_jobs
from ..core.queries.path.sampled import (
    CORE,
    LOCATED,
    SAMPLES,
    SAMPLES_AND_GAP,
    SEEDS,
    START,
    TOUCH,
    look_at_paths,
)
from ..core.queries.state import JOB, Body, Layer, Query, Scratch, make_scratch
from ..core.queries.sweep.piece_pairs import CLEARANCE, CONTACT, PRESSING
from .batches import Batch
from .limits import MAX_COORDINATE
from .stack import Stack
from .threads import in_blocks

_STRETCH = 4096
"""Segments. Longer paths are cut here whatever the number of threads, so that answers never depend on it."""


class PathCheck:
    """One call's paths against a scene. `step` is None if continuous, and inf to sample the given poses.

    With a `core`, a disc well inside each part of the body, a path may leave a contact that it starts in.
    """

    def __init__(
        self,
        stack: Stack,
        body: Body,
        batch: Batch,
        margin: float,
        tolerance: float,
        step: float | None = None,
        clearance: bool = False,
        threads: int = 1,
        arcs: bool = False,
        core: Body | None = None,
    ) -> None:
        self._stack, self._body, self._core, self._offsets = stack, body, core, batch.offsets
        self._sampled, self._clearance, self._threads = step is not None, clearance, threads
        poses, credit = as_records(batch.poses, POSE), np.zeros(1, np.int64)
        slight = 0.0 if core is None else float(core.geometry.pieces["radius"].min())
        self._query = Query(
            poses, batch.times, batch.margins, margin, tolerance, step or 0.0, arcs, slight, credit
        )
        self._moving: list[Layer] = []
        self._room = (len(body.geometry.pieces), 0)
        if stack.moving and len(batch.poses):
            self._index_movers(batch.times)

    def run(self, budget: int) -> Array:
        """A finished job for each path. One whose clearance is out of reach gets its verdict without."""
        firsts, ends = self._offsets[:-1], self._offsets[1:]
        jobs = self._within(budget, firsts, ends)
        if self._clearance and not jobs["status"].all():
            self._clearance = False
            again = np.flatnonzero(np.isin(jobs["reason"], (BUDGET, SOLVER)))
            jobs[again] = self._within(budget, firsts[again], ends[again])
        return jobs

    def _within(self, budget: int, firsts: Array, ends: Array) -> Array:
        """Half the budget is shared equally among all paths, and half among those that needed more."""
        self._query.credit[0] = budget
        if len(firsts) <= 1:
            return self._answer(firsts, ends, budget)[0]
        jobs, exhausted = self._answer(firsts, ends, budget // 2 // len(firsts))
        if 0 < exhausted < len(firsts) and self._query.credit[0] >= 0:
            again = np.flatnonzero((jobs["status"] == UNKNOWN) & (jobs["reason"] == BUDGET))
            jobs[again] = self._answer(firsts[again], ends[again], budget // 2 // exhausted)[0]
        if self._query.credit[0] < 0:
            finish_jobs(self._query, self._clearance, jobs)  # whichever blocks had finished by then
        return jobs

    def _index_movers(self, times: Array) -> None:
        if len(times) == 0:
            raise ValueError("the scene has moving obstacles: pass times=, one in seconds for each pose")
        start, end = float(times.min()), float(times.max())
        if not -MAX_COORDINATE <= start <= end <= MAX_COORDINATE:
            usable = np.append(times[np.abs(times) <= MAX_COORDINATE], 0.0)
            start, end = float(usable.min()), float(usable.max())
        self._moving = self._stack.moving_between(start, end)
        pieces = max(self._room[0], *(len(layer.geometry.pieces) for layer in self._moving))
        self._room = (pieces, max(layer.longest_track for _, layer in self._stack.moving))

    def _answer(self, firsts: Array, ends: Array, work: int) -> tuple[Array, int]:
        """Finished jobs for these paths, each with so much work to spend; and how many ran out."""
        jobs, poses, exhausted = np.empty(len(firsts), JOB), len(self._query.poses), []

        def whole_paths(block: slice) -> None:
            scratch = self._scratch()
            self._start(firsts[block], ends[block], work, jobs[block])
            self._search(jobs[block], scratch)
            exhausted.append(self._finish(jobs[block], scratch))

        if poses <= _STRETCH or self._core or (ends - firsts).max(initial=0) <= _STRETCH + 1:
            in_blocks(whole_paths, len(jobs), poses, self._threads)
            return jobs, sum(exhausted)
        self._start(firsts, ends, work, jobs)
        parts, bounds = _cut_into_stretches(jobs)
        in_blocks(lambda block: self._search(parts[block], self._scratch()), len(parts), poses, self._threads)
        join_stretches(parts, bounds, jobs)
        return jobs, self._finish(jobs, self._scratch())

    def _start(self, firsts: Array, ends: Array, work: int, jobs: Array) -> None:
        start_jobs(self._query, firsts, ends, self._stack.extent, self._body.reach, work, jobs)

    def _finish(self, jobs: Array, scratch: Scratch) -> int:
        for layer in self._stack.standing + self._moving:
            look_at_paths(self._query, self._body, layer, LOCATED, scratch, jobs)
        return finish_jobs(self._query, self._clearance, jobs)

    def _scratch(self) -> Scratch:
        items = max((layer.broadphase.size for layer in self._stack.standing + self._moving), default=0)
        return make_scratch(items, *self._room)

    def _search(self, jobs: Array, scratch: Scratch) -> None:
        query, body = self._query, self._body
        layers = self._stack.standing + self._moving
        swept = self._moving if self._sampled and not self._core else layers
        if self._core:
            for layer in layers:
                look_at_paths(query, body, layer, TOUCH, scratch, jobs)
            for layer in layers:
                look_at_paths(query, self._core, layer, CORE, scratch, jobs)
            for layer in layers:
                sweep_paths(query, body, layer, PRESSING, scratch, jobs)
        for layer in self._stack.standing if self._sampled else ():
            look_at_paths(query, body, layer, SAMPLES_AND_GAP if self._clearance else SAMPLES, scratch, jobs)
        for layer in swept:
            if layer.has_interior or body.has_interior:
                look_at_paths(query, body, layer, START, scratch, jobs)
            sweep_paths(query, body, layer, CONTACT, scratch, jobs)
        if self._clearance:
            for layer in swept:
                look_at_paths(query, body, layer, SEEDS, scratch, jobs)
            for layer in swept:
                sweep_paths(query, body, layer, CLEARANCE, scratch, jobs)


def _cut_into_stretches(jobs: Array) -> tuple[Array, Array]:
    """Jobs for the stretches, and the bounds of each path's among them. They share the path's work."""
    counts = np.maximum(-((jobs["first"] - jobs["last"]) // _STRETCH), 1)
    bounds = np.append(0, np.cumsum(counts))
    stretches = np.repeat(jobs, counts)
    stretches["first"] += _STRETCH * (np.arange(len(stretches)) - np.repeat(bounds[:-1], counts))
    stretches["last"] = np.minimum(stretches["first"] + _STRETCH, stretches["last"])
    stretches["work"] //= np.repeat(counts, counts)
    return stretches, bounds
