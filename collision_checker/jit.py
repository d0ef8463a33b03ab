"""Ask a checker from your own `@numba.njit` code: pass it `checker.handle` as an argument.

Moving obstacles need a time. Without one nothing is free among them, and the clearance is NaN.
"""

import math

import numpy as np
from numba.extending import register_jitable

from .core.geometry import Array
from .core.path.checks import path_is_free
from .core.pose.clearances import pose_clearance
from .core.pose.collisions import pose_is_free
from .core.runtime.decorators import load
from .engine.handle import Handle

__all__ = ["clearance", "is_free", "is_free_arcs", "is_free_path"]


@register_jitable
def is_free(handle: Handle, x: float, y: float, yaw: float, time: float = math.nan) -> bool:
    """As `Checker.is_free`."""
    return pose_is_free(handle.address, x, y, yaw, time)


@register_jitable
def is_free_path(handle: Handle, path: Array, times: Array | None = None) -> bool:
    """As `Checker.is_free_path`, for an (N, 3) array."""
    return _is_free(handle, path, times, False)


@register_jitable
def is_free_arcs(handle: Handle, path: Array, times: Array | None = None) -> bool:
    """The same, with `between="arc"`."""
    return _is_free(handle, path, times, True)


@register_jitable
def _is_free(handle: Handle, path: Array, times: Array | None, arcs: bool) -> bool:
    poses = np.ascontiguousarray(np.asarray(path, np.float64))
    seconds = poses.reshape(-1)[:0] if times is None else np.ascontiguousarray(np.asarray(times, np.float64))
    if poses.shape[1:] != (3,) or (times is not None and seconds.shape != poses.shape[:1]):
        raise ValueError("path must have the shape (N, 3), and times (N,)")
    return path_is_free(handle.address, poses, seconds, arcs)


@register_jitable
def clearance(handle: Handle, x: float, y: float, yaw: float, time: float = math.nan) -> float:
    """As `Checker.clearance`."""
    return pose_clearance(handle.address, x, y, yaw, time)


def load_kernels() -> None:
    """A user's function that comes from numba's cache expects to find them."""
    for function in (pose_is_free, pose_clearance, path_is_free):
        load(function)
