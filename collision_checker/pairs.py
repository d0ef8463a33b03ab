"""Questions about two shapes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .core.codes import FREE, UNKNOWN, Reason
from .core.geometry import Array
from .core.tolerances import finest_tolerance
from .engine.batches import Batch, one_path
from .engine.handle import Handle
from .engine.limits import DEFAULT_BUDGET
from .engine.path_checks import Options, PathCheck
from .engine.pose_checks import nearest
from .engine.stack import Group, Stack
from .engine.validation import as_table, check_range
from .movers import moving, moving_layer
from .results import explain
from .shapes import Shape, ShapeLike, as_shape, polygon

_TURNING_TOLERANCE = 1e-6
"""Metres. The gap at which turning shapes are taken to have met."""


class Distance(NamedTuple):
    """`point_b` is `point_a + distance * normal`."""

    distance: float  # negative for a depth
    point_a: Array
    point_b: Array
    normal: Array  # from a to b


def distance(a: ShapeLike, b: ShapeLike) -> Distance:
    """The signed gap. If the shapes overlap, moving b by the depth along the normal just parts them."""
    first, second = as_shape(a, "a"), as_shape(b, "b")
    # A body turns about its origin, and is compared with all that lies within its reach of there.
    x, y = first.parts[0].points[0]
    body = first._shifted(-x, -y)._body
    handle = Handle(Stack(Group(second._layer, None, 1, None)), body)
    gap, _, point_b, normal, _ = nearest(handle, (x, y, 0.0), None, np.inf, 1)
    if np.isnan(gap):
        raise RuntimeError(explain(Reason.SOLVER))
    return Distance(float(gap), point_b - gap * normal, point_b, normal)


def minkowski_difference(a: ShapeLike, b: ShapeLike) -> Shape:
    """All points p - q, for p in a and q in b. It contains the origin exactly when the shapes meet."""
    (first, first_radius), (second, second_radius) = _convex_points(a, "a"), _convex_points(b, "b")
    first, first_angles = _by_direction(first)
    second, second_angles = _by_direction(-second)
    # The difference has the sides of both, in the order of their direction.
    from_first = np.argsort(np.concatenate([first_angles, second_angles]), kind="stable") < len(first)
    points = first[np.cumsum(from_first) % len(first)] + second[np.cumsum(~from_first) % len(second)]
    return polygon(_corners(points), radius=first_radius + second_radius)


def time_of_impact(a: ShapeLike, a_motion: ArrayLike, b: ShapeLike, b_motion: ArrayLike) -> float | None:
    """The fraction of their motions, each (start pose, end pose), at which two shapes first touch.

    It is exact if neither turns. Otherwise it is never late, and they are then within a micrometre.
    """
    first, second = as_shape(a, "a"), as_shape(b, "b")
    motions = np.stack([_as_motion(a_motion, "a's motion"), _as_motion(b_motion, "b's motion")])
    layer = moving_layer([moving(second, (0.0, 1.0), motions[1])], [0], "auto")
    reach = max(first._body.reach, second._body.reach)
    yaws = np.abs(layer.tracks.waypoints["yaw"]).max()
    tolerance = finest_tolerance(float(np.abs(motions).max() + reach * (yaws + 1)), reach)
    if (motions[:, 0, 2] != motions[:, 1, 2]).any():
        tolerance = max(tolerance, _TURNING_TOLERANCE)
    stack = Stack(Group(None, layer, 1, None))
    result = _finish(
        Handle(stack, first._body, 0.0, tolerance, period=(0.0, 1.0)),
        one_path(motions[0], (0.0, 1.0)),
        Options(),
    )
    return None if result.status == FREE else float(result.fraction)


def _finish(handle: Handle, path: Batch, options: Options) -> np.record:
    result = PathCheck(handle, path, options).run(DEFAULT_BUDGET)[0]
    if options.clearance and np.isnan(result.clearance) and result.status == FREE:
        raise RuntimeError(explain(Reason.BUDGET))
    if result.status == UNKNOWN:
        raise RuntimeError(explain(Reason(result.reason)))
    return result


def _as_motion(motion: ArrayLike, name: str) -> Array:
    poses = check_range(as_table(motion, (3,), name, 2), name)
    if len(poses) != 2:
        raise ValueError(f"{name} must be two poses: (start, end)")
    return poses


def _convex_points(shape: ShapeLike, name: str) -> tuple[Array, float]:
    convex = as_shape(shape, name)
    if not convex.convex:
        raise ValueError(f"{name} is not convex, and only convex shapes have a Minkowski difference here")
    vertices, pieces = convex._body.geometry
    return vertices.view(np.float64).reshape(-1, 2), float(pieces[0].radius)


def _by_direction(ring: Array) -> tuple[Array, Array]:
    """An anticlockwise ring from its lowest leftmost vertex on, and its sides' rising directions."""
    ring = np.roll(ring, -np.lexsort((ring[:, 1], ring[:, 0]))[0], axis=0)
    sides = np.roll(ring, -1, axis=0) - ring
    # Measured from straight down. The first and last sides may lie either way of that by rounding.
    angles = np.arctan2(sides[:, 0], -sides[:, 1])
    angles = np.where(angles <= 0, angles + 2 * np.pi, angles)
    return ring, np.maximum.accumulate(angles)


def _corners(ring: Array) -> Array:
    """Without the repeats and the points on a side that parallel sides leave."""
    kept = (ring != np.roll(ring, 1, axis=0)).any(axis=1)
    ring = ring[kept] if kept.any() else ring[:1]
    before, after = ring - np.roll(ring, 1, axis=0), np.roll(ring, -1, axis=0) - ring
    straight = (before[:, 0] * after[:, 1] == before[:, 1] * after[:, 0]) & ((before * after).sum(axis=1) > 0)
    return ring[~straight]
