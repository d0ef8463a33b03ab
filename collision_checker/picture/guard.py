"""A guard's decision: where the robot would come to rest, and the point that limits its command."""

from collections.abc import Iterator

import numpy as np

from ..guard import GuardResult
from ..scene import Scene
from ..shapes import Shape
from . import marks
from .marks import Canvas, Mark, ring
from .obstacles import moving_obstacles, still_obstacle_hit
from .paths import robot
from .sweeps import Body, hatched


def guard_marks(
    scene: Scene, footprint: Shape, result: GuardResult, margin: float, canvas: Canvas
) -> Iterator[Mark]:
    """All but the still obstacles and the caption."""
    body = Body(footprint, canvas)
    poses = body.key_poses(np.column_stack([result.path, result.margins]), arcs=True)
    sweep = body.sweep(poses, poses[:, 3])
    if result.twist.any():
        yield Mark("margin", marks.MARGIN, body.sweep(poses, poses[:, 3] + margin))
        yield Mark("sweep", marks.PROVED, sweep)
    else:  # a stop is sent without a proof
        yield Mark("sweep", marks.UNCHECKED, hatched(sweep, canvas))
    yield from moving_obstacles(scene, canvas, hit=result.obstacle_index)
    yield from robot(body, result.path[0])
    if np.isfinite(result.point).all():
        hit = still_obstacle_hit(scene, result.obstacle_index, result.point, canvas)
        yield from (mark._replace(name="limit") for mark in hit)
        yield from ring("limit", result.point, canvas)
        yield Mark("limit", marks.CONTACT, result.point + np.array([[(-1, 0), (1, 0)]]) * canvas.letter / 8)
