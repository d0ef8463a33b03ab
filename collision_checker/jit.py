"""Ask a checker from your own `@numba.njit` code: pass it `checker.handle` as an argument.

Moving obstacles need a time. Without one nothing is free among them, and the clearance is NaN.
"""

import math

from numba.extending import register_jitable

from .core.jit import load
from .core.queries.pose.single import pose_clearance, pose_is_free
from .engine.handle import Handle

__all__ = ["clearance", "is_free"]


@register_jitable
def is_free(handle: Handle, x: float, y: float, yaw: float, time: float = math.nan) -> bool:
    """As `Checker.is_free`."""
    return pose_is_free(handle.address, x, y, yaw, time)


@register_jitable
def clearance(handle: Handle, x: float, y: float, yaw: float, time: float = math.nan) -> float:
    """As `Checker.clearance`."""
    return pose_clearance(handle.address, x, y, yaw, time)


def load_kernels() -> None:
    """A user's function that comes from numba's cache expects to find them."""
    for function in (pose_is_free, pose_clearance):
        load(function)
