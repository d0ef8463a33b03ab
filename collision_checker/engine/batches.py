"""Paths in any of the forms that callers use, as one flat batch."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.geometry import Array
from .limits import MAX_BATCH_PATHS, MAX_BATCH_POSES, check_count
from .validation import as_list, as_numbers, as_offsets, as_table, for_kernels

_UNTIMED = np.empty(0)


class Batch(NamedTuple):
    poses: Array  # (N, 3)
    offsets: Array  # (P + 1,)
    times: Array  # (N,), or empty
    yawless: Array | bool  # for each path, or for all
    faults: dict[int, str]  # what was wrong with the paths that now have no poses


def one_path(path: ArrayLike, times: ArrayLike | None) -> Batch:
    table = as_table(path, (2, 3), "path", MAX_BATCH_POSES)
    return _flat(table, np.array([0, len(table)], np.int64), times)


def many_paths(paths: Any, times: Any, offsets: ArrayLike | None) -> Batch:
    if offsets is not None:
        table = as_table(paths, (2, 3), "paths", MAX_BATCH_POSES)
        return _flat(table, as_offsets(offsets, len(table), "poses", MAX_BATCH_PATHS), times)
    if not isinstance(paths, np.ndarray) or paths.dtype == object:
        return _listed(paths, times)
    if paths.ndim != 3 or paths.shape[2] not in (2, 3):
        raise ValueError(f"paths must have the shape (P, N, 3) or (P, N, 2), or be a list, not {paths.shape}")
    count, length, columns = paths.shape
    check_count(count, MAX_BATCH_PATHS, "paths")
    check_count(count * length, MAX_BATCH_POSES, "poses")
    if times is not None:
        times = as_numbers(times, "times")
        if times.shape not in ((length,), (count, length)):
            raise ValueError(
                f"times must have the shape ({length},) or ({count}, {length}), not {times.shape}"
            )
        times = np.broadcast_to(times, (count, length)).reshape(-1)
    table = as_table(paths.reshape(-1, columns), (2, 3), "paths", MAX_BATCH_POSES)
    return _flat(table, np.arange(count + 1, dtype=np.int64) * length, times)


def _with_yaws(table: Array) -> Array:
    return table if table.shape[1] == 3 else np.column_stack([table, np.zeros(len(table))])


def _as_times(times: ArrayLike, poses: int) -> Array:
    array = as_numbers(times, "times")
    if array.shape != (poses,):
        raise ValueError(f"times must have the shape ({poses},), one for each pose, not {array.shape}")
    return for_kernels(array)


def _flat(table: Array, offsets: Array, times: ArrayLike | None) -> Batch:
    seconds = _UNTIMED if times is None else _as_times(times, len(table))
    return Batch(_with_yaws(table), offsets, seconds, table.shape[1] == 2, {})


def _listed(paths: Any, times: Any) -> Batch:
    paths = as_list(paths, "paths", MAX_BATCH_PATHS)
    if times is not None:
        times = as_list(times, "times", MAX_BATCH_POSES)
        times = [np.array(times)] * len(paths) if len(times) and np.isscalar(times[0]) else times
        if len(times) != len(paths):
            raise ValueError(f"there are {len(times)} lists of times for {len(paths)} paths")

    tables, timings, faults, total = [], [_UNTIMED], {}, 0
    for number, path in enumerate(paths):
        try:
            table = as_table(path, (2, 3), f"path {number}", MAX_BATCH_POSES)
            if times is not None:
                timings.append(_as_times(times[number], len(table)))
        except ValueError as error:
            table, faults[number] = np.empty((0, 3)), str(error)
        tables.append(table)
        total += len(table)
        check_count(total, MAX_BATCH_POSES, "poses")
    return Batch(
        np.concatenate([np.empty((0, 3)), *map(_with_yaws, tables)]),
        np.cumsum([0, *map(len, tables)], dtype=np.int64),
        np.concatenate(timings),
        np.array([table.shape[1] == 2 for table in tables], bool),
        faults,
    )
