"""A guard's decision: where the robot would come to rest, and the point that limits its command."""

from collections.abc import Iterator

import numpy as np

from ..guard import GuardResult
from ..scene import Scene, layers_of
from ..shapes import Shape
from . import marks
from .marks import Canvas, Ink, Mark, ring
from .obstacles import moving_obstacles, still_obstacle_hit
from .outlines import Sides
from .paths import robot
from .sweeps import Body, hatched

_REMEMBERED, _SEEN = Ink(marks.PURPLE, 4), Ink(marks.GREY, 3, 0.06)


def memory_marks(remembered: Scene, unseen: Scene, canvas: Canvas) -> Iterator[Mark]:
    """The returns that are out of view, and the edge of what was seen."""
    for layer in layers_of(remembered):
        if layer.outlines:
            yield Mark("remembered", _REMEMBERED, Sides.around(layer.outlines).segments(canvas))
    for layer in layers_of(unseen):
        yield Mark("seen", _SEEN, canvas.trimmed(layer.grid_edges))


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
