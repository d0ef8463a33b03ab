"""Run the path kernels: one short path in one call, and batches and long paths over threads."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..core.codes import BUDGET, SOLVER
from ..core.geometry import POSE, Array, as_records
from ..core.path import answers
from ..core.path.checks import UNCUT, Requests, answer_path, answer_paths, check_paths
from ..core.path.results import RESULT, join_parts
from ..core.path.runs import LONGEST_PART
from ..core.runtime.decorators import unchecked
from .batches import NOT_GIVEN, Batch, fits, is_plain
from .handle import Handle
from .limits import MAX_COORDINATE, MAX_PATH_POSES
from .threads import in_blocks
from .validation import as_amount, check_choice

_FEW_MOVERS = 48
"""Indexing no more than these for a path's own period takes longer than it saves."""

_MOST_AT_ONCE = 3 << 20
"""Numbers. More are seldom done in one turn."""

_answer_path, _answer_paths = unchecked(answer_path), unchecked(answer_paths)


class Options(NamedTuple):
    step: float = 0.0  # between samples: 0 if continuous, and inf for the given poses
    arcs: bool = False
    leaves: bool = False
    clearance: bool = False


_USUAL, _WITH_CLEARANCE = Options(), Options(clearance=True)


def options_of(mode: str, step: float | None, between: str, start: str, clearance: bool) -> Options:
    if step is None and (mode, between, start) == ("continuous", "straight", "blocked"):
        return _WITH_CLEARANCE if clearance else _USUAL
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
    answer = _answer_path(handle.address, poses, times, margins, *options, core.address)
    if options.clearance and answer[1] in (BUDGET, SOLVER):
        return check_short_path(handle, core, poses, times, margins, options._replace(clearance=False))
    return answer


def check_short_paths(handle: Handle, paths: Any, times: Any, options: Options) -> Array | None:
    """As `PathCheck` would, if one call is enough. With cold caches, its steps take as long as 200 paths."""
    if options.step or options.leaves or handle.stack.moving or not is_plain(paths, 2):
        return None
    if not (
        0 < paths.size <= _MOST_AT_ONCE
        and (times is None or (len(paths) == 1 and fits(times, paths.shape[1])))
    ):
        return None
    results, times = np.empty(len(paths), RESULT), NOT_GIVEN if times is None else times
    return (
        results
        if _answer_paths(handle.address, paths, times, options.arcs, options.clearance, results)
        else None
    )


class PathCheck:
    """One call's paths. `core` is needed to leave a contact: see `answers.Options`."""

    def __init__(
        self, handle: Handle, batch: Batch, options: Options, core: Handle | None = None, threads: int = 1
    ) -> None:
        self._handle = indexed_for(handle, batch.times, len(batch.poses))
        self._core, self._batch, self._options, self._threads = core or handle, batch, options, threads
        self._credit = np.empty(1, np.int64)
        self._is_unfinished, self._detail = False, answers.DEPTH_TOO

    def run(self, budget: int) -> Array:
        """A RESULT for each path. One whose clearance or depth is out of reach gets its verdict without."""
        firsts, ends = self._batch.offsets[:-1], self._batch.offsets[1:]
        results = self._within(budget, firsts, ends)
        if self._is_unfinished:
            self._options, self._detail = self._options._replace(clearance=False), answers.PLACE
            again = np.flatnonzero(np.isin(results["reason"], (BUDGET, SOLVER)))
            results[again] = self._within(budget, firsts[again], ends[again])
        return results

    def _within(self, budget: int, firsts: Array, ends: Array) -> Array:
        """Half the budget is shared equally among all paths, and half among those that needed more."""
        self._credit[0] = budget
        results = self._answer(firsts, ends, budget // 2 // len(firsts) if len(firsts) > 1 else budget)
        if len(firsts) <= 1 or not self._is_unfinished:
            return results
        again = np.flatnonzero(results["reason"] == BUDGET)
        if 0 < len(again) < len(firsts) and self._credit[0] >= 0:
            results[again] = self._answer(firsts[again], ends[again], budget // 2 // len(again))
        # Without credit no path is searched, whichever blocks had finished when it ran out.
        return results if self._credit[0] >= 0 else self._answer(firsts, ends, 0)

    def _answer(self, firsts: Array, ends: Array, work: int) -> Array:
        """For these paths, each with so much work to spend.

        Long ones are cut whatever the number of threads, so that answers never depend on it.
        """
        # What is excused is known only to the part that holds the first pose, and samples are limited in all.
        stays_whole = self._options.leaves or 0 < self._options.step < math.inf
        results = self._check(firsts, ends, work, MAX_PATH_POSES if stays_whole else LONGEST_PART + 1)
        for path in np.flatnonzero(results["reason"] == UNCUT) if self._is_unfinished else ():
            starts = np.arange(firsts[path], ends[path] - 1, LONGEST_PART)
            stops = np.minimum(starts + LONGEST_PART + 1, ends[path])
            parts = self._check(starts, stops, work // len(starts), MAX_PATH_POSES)
            poses = as_records(self._batch.poses[firsts[path] : ends[path]], POSE)
            join_parts(poses, self._options.arcs, LONGEST_PART, parts, results[path:])
        return results

    def _check(self, firsts: Array, ends: Array, work: int, longest: int) -> Array:
        results, batch = np.empty(len(firsts), RESULT), self._batch
        options = answers.Options(*self._options, self._detail, self._core.address)

        def check(block: slice) -> int:
            requests = Requests(firsts[block], ends[block], work, self._credit, longest)
            done, unfinished = check_paths(
                self._handle.address,
                as_records(batch.poses, POSE),
                batch.times,
                batch.margins,
                options,
                requests,
                results[block],
            )
            if unfinished:
                self._is_unfinished = True
            return done

        in_blocks(check, len(results), len(batch.poses), self._threads)
        return results
