"""Run the path kernels: one short path in one call, and batches and long paths over threads."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..core.codes import BUDGET, SOLVER
from ..core.geometry import POSE, Array, as_records
from ..core.path import answers
from ..core.path.checks import LONGEST_PART, REQUEST, answer_path, check_paths
from ..core.path.results import RESULT, join_parts
from .batches import Batch
from .handle import Handle
from .limits import MAX_COORDINATE, MAX_PATH_POSES
from .threads import in_blocks
from .validation import as_amount, check_choice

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
    if (
        poses <= LONGEST_PART
        and sum(len(layer.tracks.movers) for _, layer in handle.stack.moving) <= _FEW_MOVERS
    ):
        return handle
    start, end = float(times.min()), float(times.max())
    if not -MAX_COORDINATE <= start <= end <= MAX_COORDINATE:
        usable = np.append(times[np.abs(times) <= MAX_COORDINATE], 0.0)
        start, end = float(usable.min()), float(usable.max())
    return handle.between(start, end)


def check_short_path(
    handle: Handle, core: Handle, poses: Array, times: Array, margins: Array, options: Options
) -> tuple[Any, ...]:
    """The RESULT of a path of one part, as `PathCheck` would give it."""
    if handle.stack.moving:
        handle = indexed_for(handle, times, len(poses))
    answer = answer_path(handle.address, poses, times, margins, *options, core.address)
    if options.clearance and answer[1] in (BUDGET, SOLVER):
        return check_short_path(handle, core, poses, times, margins, options._replace(clearance=False))
    return answer


class PathCheck:
    """One call's paths. `core` is needed to leave a contact: see `answers.Options`."""

    def __init__(
        self, handle: Handle, batch: Batch, options: Options, core: Handle | None = None, threads: int = 1
    ) -> None:
        self._handle = indexed_for(handle, batch.times, len(batch.poses))
        self._core, self._batch, self._options, self._threads = core or handle, batch, options, threads
        self._credit = np.zeros(1, np.int64)

    def run(self, budget: int) -> Array:
        """A RESULT for each path. One whose clearance is out of reach gets its verdict without."""
        firsts, ends = self._batch.offsets[:-1], self._batch.offsets[1:]
        results = self._within(budget, firsts, ends)
        if self._options.clearance and not results["status"].all():
            self._options = self._options._replace(clearance=False)
            again = np.flatnonzero(np.isin(results["reason"], (BUDGET, SOLVER)))
            results[again] = self._within(budget, firsts[again], ends[again])
        return results

    def _within(self, budget: int, firsts: Array, ends: Array) -> Array:
        """Half the budget is shared equally among all paths, and half among those that needed more."""
        self._credit[0] = budget
        if len(firsts) <= 1:
            return self._answer(firsts, ends, budget)
        results = self._answer(firsts, ends, budget // 2 // len(firsts))
        again = np.flatnonzero(results["reason"] == BUDGET)
        if 0 < len(again) < len(firsts) and self._credit[0] >= 0:
            results[again] = self._answer(firsts[again], ends[again], budget // 2 // len(again))
        # Without credit no path is searched, whichever blocks had finished when it ran out.
        return results if self._credit[0] >= 0 else self._answer(firsts, ends, 0)

    def _answer(self, firsts: Array, ends: Array, work: int) -> Array:
        """For these paths, each with so much work to spend.

        Long ones are cut whatever the number of threads, so that answers never depend on it.
        """
        requests = np.empty(len(firsts), REQUEST)
        requests["first"], requests["end"], requests["work"] = firsts, ends, work
        # What is excused is known only to the part that holds the first pose, and samples are limited in all.
        stays_whole = self._options.leaves or 0 < self._options.step < math.inf
        if (
            stays_whole
            or len(self._batch.poses) <= LONGEST_PART
            or (ends - firsts).max(initial=0) <= LONGEST_PART + 1
        ):
            return self._check(requests)
        parts, bounds = _cut_into_parts(requests)
        of_parts = self._check(parts)
        results, poses = of_parts[bounds[:-1]], as_records(self._batch.poses, POSE)
        for path in np.flatnonzero(np.diff(bounds) > 1):
            own = of_parts[bounds[path] : bounds[path + 1]]
            join_parts(
                poses[firsts[path] : ends[path]], self._options.arcs, LONGEST_PART, own, results[path:]
            )
        return results

    def _check(self, requests: Array) -> Array:
        results, batch = np.empty(len(requests), RESULT), self._batch
        given = (
            self._handle.address,
            batch.poses,
            batch.times,
            batch.margins,
            answers.Options(*self._options, True, self._core.address),
        )

        def check(block: slice) -> None:
            check_paths(*given, requests[block], self._credit, results[block])

        in_blocks(check, len(requests), len(batch.poses), self._threads)
        return results


def _cut_into_parts(requests: Array) -> tuple[Array, Array]:
    """Requests for the parts, and the bounds of each path's among them. They share the path's work."""
    poses = requests["end"] - requests["first"]
    counts = np.where(poses > MAX_PATH_POSES, 1, np.maximum(-((1 - poses) // LONGEST_PART), 1))
    bounds = np.append(0, np.cumsum(counts))
    parts, siblings = np.repeat(requests, counts), np.repeat(counts, counts)
    parts["first"] += LONGEST_PART * (np.arange(len(parts)) - np.repeat(bounds[:-1], counts))
    np.minimum(parts["first"] + LONGEST_PART + 1, parts["end"], out=parts["end"], where=siblings > 1)
    parts["work"] //= siblings
    return parts, bounds
