"""Paths in any of the forms that callers use, as one flat batch."""

from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from ..core.geometry import Array
from .limits import MAX_BATCH_PATHS, MAX_BATCH_POSES, MAX_COORDINATE, check_count
from .validation import as_list, as_numbers, as_offsets, as_table, for_kernels

NOT_GIVEN = np.empty(0)
_FLOAT = NOT_GIVEN.dtype


class Batch(NamedTuple):
    poses: Array  # (N, 3)
    offsets: Array  # (P + 1,)
    times: Array  # (N,), or empty
    yawless: Array | bool  # for each path, or for all
    faults: dict[int, str]  # what was wrong with the paths that now have no poses
    margins: Array = NOT_GIVEN  # as the times


def is_plain(poses: Any, axes: int = 1) -> TypeGuard[Array]:
    """Whether a kernel can take them as they are. They have so many axes before their three numbers."""
    return (
        type(poses) is np.ndarray
        and poses.dtype == _FLOAT
        and poses.shape[axes:] == (3,)
        and poses.flags.carray
    )


def fits(values: Any, poses: int) -> TypeGuard[Array]:
    """Whether a kernel can take them as they are, one for each pose."""
    return (
        type(values) is np.ndarray
        and values.dtype == _FLOAT
        and values.shape == (poses,)
        and values.flags.carray
    )


def one_path(path: ArrayLike, times: ArrayLike | None, margins: ArrayLike | None = None) -> Batch:
    if is_plain(path) and len(path) <= MAX_BATCH_POSES and times is None and margins is None:
        return Batch(path, np.array([0, len(path)], np.int64), NOT_GIVEN, False, {})
    table = as_table(path, (2, 3), "path", MAX_BATCH_POSES)
    return _flat(table, np.array([0, len(table)], np.int64), times, margins)


def many_paths(paths: Any, times: Any, offsets: ArrayLike | None, margins: Any = None) -> Batch:
    if offsets is not None:
        table = as_table(paths, (2, 3), "paths", MAX_BATCH_POSES)
        return _flat(table, as_offsets(offsets, len(table), "poses", MAX_BATCH_PATHS), times, margins)
    if not isinstance(paths, np.ndarray) or paths.dtype == object:
        return _listed(paths, times, margins)
    if paths.ndim != 3 or paths.shape[2] not in (2, 3):
        raise ValueError(f"paths must have the shape (P, N, 3) or (P, N, 2), or be a list, not {paths.shape}")
    count, length, columns = paths.shape
    check_count(count, MAX_BATCH_PATHS, "paths")
    check_count(count * length, MAX_BATCH_POSES, "poses")
    times, margins = _spread(times, count, length, "times"), _spread(margins, count, length, "margins")
    table = as_table(paths.reshape(-1, columns), (2, 3), "paths", MAX_BATCH_POSES)
    return _flat(table, np.arange(count + 1, dtype=np.int64) * length, times, margins)


def _spread(values: ArrayLike | None, count: int, length: int, name: str) -> Array | None:
    """Flat, from a row for each path or one for all."""
    if values is None:
        return None
    array = as_numbers(values, name)
    if array.shape not in ((length,), (count, length)):
        raise ValueError(f"{name} must have the shape ({length},) or ({count}, {length}), not {array.shape}")
    return (np.tile(array, count) if array.ndim == 1 else array).reshape(-1)


def _with_yaws(table: Array) -> Array:
    return table if table.shape[1] == 3 else np.column_stack([table, np.zeros(len(table))])


def _per_pose(values: ArrayLike | None, poses: int, name: str) -> Array:
    if values is None:
        return NOT_GIVEN
    array = as_numbers(values, name)
    if array.shape != (poses,):
        raise ValueError(f"{name} must have the shape ({poses},), one for each pose, not {array.shape}")
    return for_kernels(array)


def _checked(margins: Array) -> Array:
    if len(margins) and not (margins.min() >= 0 and margins.max() <= MAX_COORDINATE):
        wrong = margins[~((margins >= 0) & (margins <= MAX_COORDINATE))][0]
        raise ValueError(f"margins must be at least 0 and at most {MAX_COORDINATE:g}, not {wrong}")
    return margins


def _flat(table: Array, offsets: Array, times: ArrayLike | None, margins: ArrayLike | None) -> Batch:
    seconds, metres = _per_pose(times, len(table), "times"), _per_pose(margins, len(table), "margins")
    return Batch(_with_yaws(table), offsets, seconds, table.shape[1] == 2, {}, _checked(metres))


def _per_path(values: Any, paths: int, name: str) -> list[Any]:
    if values is None:
        return [None] * paths
    rows = as_list(values, name, MAX_BATCH_POSES)
    rows = [np.array(rows)] * paths if len(rows) and np.isscalar(rows[0]) else rows
    if len(rows) != paths:
        raise ValueError(f"there are {len(rows)} lists of {name} for {paths} paths")
    return [() if row is None else row for row in rows]


def _listed(paths: Any, times: Any, margins: Any) -> Batch:
    paths = as_list(paths, "paths", MAX_BATCH_PATHS)
    times, margins = _per_path(times, len(paths), "times"), _per_path(margins, len(paths), "margins")
    tables, seconds, metres, faults, total = [], [NOT_GIVEN], [NOT_GIVEN], {}, 0
    for number, path in enumerate(paths):
        try:
            table = as_table(path, (2, 3), f"path {number}", MAX_BATCH_POSES)
            timing = _per_pose(times[number], len(table), "times")
            metres.append(_per_pose(margins[number], len(table), "margins"))
            seconds.append(timing)
        except ValueError as error:
            table, faults[number] = np.empty((0, 3)), str(error)
        tables.append(table)
        total += len(table)
        check_count(total, MAX_BATCH_POSES, "poses")
    return Batch(
        np.concatenate([np.empty((0, 3)), *map(_with_yaws, tables)]),
        np.cumsum([0, *map(len, tables)], dtype=np.int64),
        np.concatenate(seconds),
        np.array([table.shape[1] == 2 for table in tables], bool),
        faults,
        _checked(np.concatenate(metres)),
    )
