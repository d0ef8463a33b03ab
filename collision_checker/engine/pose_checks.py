"""Run the pose kernels on poses of any shape, over threads."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.geometry import POSE, Array, as_records
from ..core.pose.clearances import NEAREST, measure_gaps
from ..core.pose.collisions import mark_collisions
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
    handle, records, seconds, shape = _prepared(handle, poses, times)
    hits = np.empty(len(records), bool)

    def run(block: slice) -> int:
        return mark_collisions(handle.address, records[block], seconds[block], hits[block])[0]

    in_blocks(run, len(hits), len(hits), threads)
    return hits.reshape(shape)[()]


def gaps(handle: Handle, poses: ArrayLike, times: ArrayLike | None, limit: float, threads: int) -> Array:
    return _measured(handle, poses, times, limit, threads, False)[0]


def nearest(
    handle: Handle, poses: ArrayLike, times: ArrayLike | None, limit: float, threads: int
) -> tuple[Array, Array, Array, Array, Array]:
    """The clearance, its gradient, the point, the normal and the obstacle's index."""
    least, details = _measured(handle, poses, times, limit, threads, True)
    numbers = details.view(np.float64).reshape(*least.shape, NEAREST.itemsize // 8)
    gradient, point, normal = (part.copy() for part in np.split(numbers, [3, 5, 7], axis=-1)[:3])
    return least, gradient, point, normal, details["obstacle"].reshape(least.shape).copy()[()]


def _measured(
    handle: Handle, poses: ArrayLike, times: ArrayLike | None, limit: float, threads: int, detailed: bool
) -> tuple[Array, Array]:
    limit = as_limit(limit)
    handle, records, seconds, shape = _prepared(handle, poses, times)
    least, details = np.empty(len(records)), np.empty(len(records) if detailed else 0, NEAREST)

    def run(block: slice) -> int:
        return measure_gaps(
            handle.address, records[block], seconds[block], limit, least[block], details[block]
        )[0]

    in_blocks(run, len(least), len(least), threads)
    return least.reshape(shape)[()], details


def _prepared(
    handle: Handle, poses: ArrayLike, times: ArrayLike | None
) -> tuple[Handle, Array, Array, tuple[int, ...]]:
    """The handle for these times, flat poses and times, and the shape of the answer."""
    array, seconds = _broadcast(poses, times)
    if handle.stack.moving:
        if times is None:
            raise ValueError("the scene has moving obstacles, so a pose needs a time: pass times=")
        usable = seconds[np.abs(seconds) <= MAX_COORDINATE]
        handle = handle.between(usable.min(), usable.max()) if len(usable) else handle
    return handle, as_records(array, POSE), seconds, array.shape[:-1]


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
