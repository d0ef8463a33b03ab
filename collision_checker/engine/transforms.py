"""Angles and planar rigid transforms, on arrays. A transform is a pose: x, y and yaw."""

import math
from typing import Any

import numpy as np

from ..core.geometry import Array
from ..core.tolerances import LARGE_YAW


def wrapped(angles: Any) -> Any:
    """From -pi to pi. Of a difference of yaws, this is the shorter turn."""
    return angles - math.tau * np.rint(angles / math.tau)


def unwrapped(yaws: Array) -> Array:
    """Each yaw plus whole turns, so that every step is the shorter turn."""
    tame = np.where(np.abs(yaws) <= LARGE_YAW, yaws, np.arctan2(np.sin(yaws), np.cos(yaws)))
    return tame - math.tau * np.append(0.0, np.rint((tame[1:] - tame[:-1]) / math.tau).cumsum())


def quaternion_yaw(x: Any, y: Any, z: Any, w: Any, atan2: Any = np.arctan2) -> Any:
    """Any length of quaternion will do, and zero is yaw 0. NaN if a part is not finite."""
    forward, aside = w * w + x * x, y * y + z * z
    return atan2(2 * (w * z + x * y), forward - aside) + 0 * (forward + aside)


def transform_points(points: Array, pose: Any) -> Array:
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    x, y = points[:, 0], points[:, 1]
    return np.column_stack([cos * x - sin * y + pose[0], sin * x + cos * y + pose[1]])


def transform_poses(poses: Array, pose: Any) -> Array:
    return np.column_stack([transform_points(poses, pose), poses[:, 2] + pose[2]])
