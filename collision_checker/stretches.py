"""All that a path meets: its blocked stretches, and its clearance along the way."""

from dataclasses import dataclass

import numpy as np

from .core.codes import COLLISION, TOO_LARGE
from .core.geometry import POSE, Array, as_records
from .core.motion import place_along
from .core.path.between_poses import bound_between
from .core.path.stretches import STRETCH, find_stretches
from .engine.batches import NOT_GIVEN, Batch
from .engine.handle import Handle
from .engine.headings import Driven
from .engine.limits import MAX_PATH_POSES
from .engine.path_checks import Options, PathCheck, indexed_for
from .engine.pose_checks import gaps

_UNDETERMINED = -1

_MOST_PARTS = 8
"""Of a segment. More gaps at poses would cost more than the search."""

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
    least, parts = _bounds(handle, poses, arcs, limit)
    least[parts > 1] = np.nan
    divided = np.flatnonzero((parts > 1) & (parts <= _MOST_PARTS))
    if len(divided):
        count = int(parts[divided].max())
        stations = (divided[:, None] + np.arange(count + 1) / count).ravel()
        samples = np.empty((len(stations), 3))
        place_along(as_records(poses, POSE), arcs, stations, as_records(samples, POSE))
        finer, parts = _bounds(handle, samples, arcs, limit)
        least[divided] = (
            np.append(np.where(parts > 1, np.nan, finer), 0).reshape(-1, count + 1)[:, :-1].min(axis=1)
        )
    return least


def _bounds(handle: Handle, poses: Array, arcs: bool, limit: float) -> tuple[Array, Array]:
    least, parts = np.empty((2, len(poses) - 1))
    at_poses = gaps(handle, poses, None, limit + _BEYOND_LIMIT, 1)
    bound_between(handle.address, as_records(poses, POSE), arcs, at_poses, least, parts)
    return least, parts
