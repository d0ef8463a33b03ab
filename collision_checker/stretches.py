"""All that a path meets: its blocked stretches, and its clearance along the way."""

from dataclasses import dataclass

import numpy as np

from .core.codes import COLLISION, FREE, TOO_LARGE
from .core.filter.along import POSES_PER_RUN, bound_gaps_along
from .core.geometry import POSE, Array, as_records
from .core.path.between_poses import bound_between
from .core.path.runs import LONGEST_PART
from .core.path.stretches import STRETCH, find_stretches
from .engine.batches import NOT_GIVEN, Batch
from .engine.handle import Handle
from .engine.headings import Driven
from .engine.limits import MAX_PATH_POSES
from .engine.path_checks import Options, PathCheck, check_short_path, indexed_for
from .engine.pose_checks import gaps
from .engine.threads import in_blocks

_UNDETERMINED = -1

_BEYOND_LIMIT = 1e-3
"""Metres. A segment that is far from everything then comes out at the limit itself."""


@dataclass(frozen=True, eq=False)
class BlockedStretches:
    """A row for each, sorted and disjoint. 2.5 is half way from pose 2 to pose 3."""

    start: Array
    end: Array
    start_time: Array  # NaN if the path has no times
    end_time: Array
    obstacle_index: Array  # of what is met first; -1 if the stretch could not be determined

    def __len__(self) -> int:
        return len(self.start)


NO_STRETCHES = BlockedStretches(NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, np.empty(0, np.int64))


def blocked_stretches(handle: Handle, given: Batch, driven: Driven, arcs: bool) -> BlockedStretches:
    found = _stretches(handle, driven.batch, arcs)
    starts, ends = found["start"], found["end"]
    if driven.origins is not None and len(driven.origins):
        starts, ends = (
            np.interp(stations, np.arange(len(driven.origins)), driven.origins) for stations in (starts, ends)
        )
    reached = np.maximum.accumulate(ends)
    firsts = np.flatnonzero(starts > np.append(-np.inf, reached[:-1]))
    starts, ends = starts[firsts], np.append(reached[firsts[1:] - 1], reached[-1:])
    times = np.full((2, len(starts)), np.nan)
    if len(given.times):
        times = np.interp([starts, ends], np.arange(len(given.times)), given.times)
    return BlockedStretches(starts, ends, times[0], times[1], found["obstacle"][firsts])


def _stretches(handle: Handle, path: Batch, arcs: bool) -> Array:
    """Sorted by their starts, but not merged."""
    handle, last = indexed_for(handle, path.times, len(path.poses)), max(len(path.poses) - 1, 0)
    room, fault = 1024, TOO_LARGE
    while fault == TOO_LARGE and room < 8 * MAX_PATH_POSES:
        found, room = np.empty(room, STRETCH), 16 * room
        count, fault = find_stretches(handle.address, path.poses, path.times, path.margins, arcs, found)
    if fault:
        return np.array([(0.0, last, _UNDETERMINED)], STRETCH)
    found = found[np.argsort(found["start"][:count], kind="stable")]
    found["start"], found["end"] = np.minimum(found["start"], last), np.minimum(found["end"], last)
    return found


def clearance_along(
    handle: Handle, given: Batch, driven: Driven, arcs: bool, limit: float, budget: int
) -> Array:
    """The handle has no margin."""
    path = driven.batch
    least = np.full(max(len(path.poses) - 1, 0), np.nan)
    if len(least) and not handle.stack.moving:
        least = _from_gaps_at_poses(handle, path.poses, arcs, limit)
    left = np.flatnonzero(np.isnan(least))
    if len(left):
        rows = (left[:, None] + (0, 1)).ravel()
        times = path.times[rows] if len(path.times) else NOT_GIVEN
        segments = Batch(path.poses[rows], np.arange(0, len(rows) + 1, 2), times, False, {})
        found = PathCheck(handle, segments, Options(arcs=arcs, clearance=True)).run(budget)
        least[left] = np.where(found["status"] == COLLISION, 0.0, found["clearance"])
    if driven.origins is not None:
        own, least = least, np.full(max(len(given.poses) - 1, 0), np.inf)
        if len(least):  # a turn on the spot belongs to the next segment
            np.minimum.at(least, np.minimum(driven.origins[:-1], len(least) - 1), own)
    return np.minimum(least, limit)


def _from_gaps_at_poses(handle: Handle, poses: Array, arcs: bool, limit: float) -> Array:
    """NaN for the segments that are too long for that, even in a few parts."""
    records, limit = as_records(poses, POSE), limit + _BEYOND_LIMIT
    at_poses, least = np.full(len(poses), np.nan), np.empty(len(poses) - 1)
    if len(poses) >= POSES_PER_RUN and _is_free(handle, poses, arcs):
        bound_gaps_along(handle.address, records, limit, at_poses)
    if (left := np.isnan(at_poses)).any():
        at_poses[left] = gaps(handle, poses[left], None, limit, 1)

    def bound(block: slice) -> int:
        return bound_between(
            handle.address, records[block.start :], arcs, limit, at_poses[block.start :], least[block]
        )

    in_blocks(bound, len(least), len(least), 1)
    return least


def _is_free(handle: Handle, poses: Array, arcs: bool) -> bool:
    """The filter sees outlines only, so it cannot tell a pose that is inside an obstacle."""
    parts = (poses[first : first + LONGEST_PART] for first in range(0, len(poses), LONGEST_PART))
    return all(
        check_short_path(handle, handle, part, NOT_GIVEN, NOT_GIVEN, Options(arcs=arcs))[0] == FREE
        for part in parts
    )
