"""Run the pose kernels on poses of any shape, over threads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.geometry import POSE, Array, as_records
from ..core.queries.pose.batches import mark_collisions, measure_gaps
from .handle import Handle
from .limits import MAX_BATCH_POSES, MAX_COORDINATE, check_count
from .threads import in_blocks
from .validation import as_limit, as_numbers, for_kernels

_UNTIMED = np.empty(0)


def as_pose(pose: Any) -> Array:
    array = as_numbers(pose, "pose")
    if array.shape != (3,):
        raise ValueError(f"pose must be three numbers, x, y and yaw, not an array of shape {array.shape}")
    return array


def collisions(handle: Handle, poses: ArrayLike, times: ArrayLike | None, threads: int) -> Array:
    return _answer(mark_collisions, (), bool, handle, poses, times, threads)


def gaps(handle: Handle, poses: ArrayLike, times: ArrayLike | None, limit: float, threads: int) -> Array:
    return _answer(measure_gaps, (as_limit(limit),), float, handle, poses, times, threads)


def _answer(
    kernel: Callable[..., None],
    settings: tuple[float, ...],
    dtype: Any,
    handle: Handle,
    poses: ArrayLike,
    times: ArrayLike | None,
    threads: int,
) -> Array:
    """An answer in the place of each pose; a scalar for a single one."""
    array, seconds = _broadcast(poses, times)
    if handle.stack.moving:
        if times is None:
            raise ValueError("the scene has moving obstacles, so a pose needs a time: pass times=")
        usable = seconds[np.abs(seconds) <= MAX_COORDINATE]
        handle = handle.between(usable.min(), usable.max()) if len(usable) else handle
    records = as_records(array, POSE)
    answers = np.empty(len(records), dtype)

    def run(block: slice) -> None:
        kernel(handle.address, records[block], seconds[block], *settings, answers[block])

    in_blocks(run, len(records), len(records), threads)
    return answers.reshape(array.shape[:-1])[()]


def _broadcast(poses: ArrayLike, times: ArrayLike | None) -> tuple[Array, Array]:
    """Poses of the shape (..., 3), and a flat array of their times."""
    array = as_numbers(poses, "poses")
    if array.shape == (0,):
        array = array.reshape(0, 3)
    if array.shape[-1:] != (3,):
        raise ValueError(f"poses must have the shape (N, 3), or any other (..., 3), not {array.shape}")
    shape, seconds = array.shape[:-1], None if times is None else as_numbers(times, "times")
    if seconds is not None:
        try:
            shape = np.broadcast_shapes(shape, seconds.shape)
        except ValueError:
            raise ValueError(
                f"times of the shape {seconds.shape} do not fit poses of {array.shape}"
            ) from None
    check_count(math.prod(shape), MAX_BATCH_POSES, "poses")
    if seconds is None:
        return for_kernels(array), _UNTIMED
    array = array if shape == array.shape[:-1] else np.broadcast_to(array, (*shape, 3))
    return for_kernels(array), for_kernels(np.broadcast_to(seconds, shape)).reshape(-1)
