"""One pose, given as numbers: what a search asks from its inner loop."""

import math

import numpy as np

from ...geometry import POSE
from ...jit import linked
from ...memory import on_stack
from ..handle import EXAMPLE
from .batches import mark_collisions, measure_gaps


@linked(EXAMPLE, 0.0, 0.0, 0.0, 0.0, from_python=True)
def pose_is_free(handle: int, x: float, y: float, yaw: float, time: float) -> bool:
    poses, times, hits = on_stack(1, POSE), on_stack(1, np.float64), on_stack(1, np.bool_)
    poses[0].x, poses[0].y, poses[0].yaw, times[0] = x, y, yaw, time
    mark_collisions(handle, poses, times, hits)
    return not hits[0]


@linked(EXAMPLE, 0.0, 0.0, 0.0, 0.0, from_python=True)
def pose_clearance(handle: int, x: float, y: float, yaw: float, time: float) -> float:
    poses, times, gaps = on_stack(1, POSE), on_stack(1, np.float64), on_stack(1, np.float64)
    poses[0].x, poses[0].y, poses[0].yaw, times[0] = x, y, yaw, time
    measure_gaps(handle, poses, times, math.inf, gaps)
    return gaps[0]
