"""Distance and first contact between convex shapes in three dimensions."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .core.narrowphase.gjk_3d import Floats, nearest_points_3d, workspace
from .core.tolerances import MAX_COORDINATE
from .engine.frozen import Frozen, read_only

__all__ = ["Convex", "Distance", "distance", "time_of_impact"]

_MAX_ADVANCES = 256
# Both are shares of the extent of the two shapes together.
_RESOLUTION = 1e-13
_CONTACT = 1e-11


class Convex(Frozen):
    """Everything within `radius` of the convex hull of (N, 3) points.

    One point makes a sphere, two a segment or a capsule, three a triangle.
    """

    def __init__(self, points: ArrayLike, radius: float = 0.0) -> None:
        self._points, self._radius = read_only(_points(points, "points")), float(radius)
        if not 0 <= self._radius <= MAX_COORDINATE:
            raise ValueError(f"radius must be from 0 to {MAX_COORDINATE:g}, not {radius}")

    @property
    def points(self) -> Floats:
        return self._points

    @property
    def radius(self) -> float:
        return self._radius

    def __reduce__(self) -> Any:
        return Convex, (self._points, self._radius)

    def __repr__(self) -> str:
        return f"Convex({self.points.tolist()}, radius={self.radius})"


class Distance(NamedTuple):
    distance: float
    point_a: Floats
    point_b: Floats
    normal: Floats  # from a to b


def distance(a: Convex | ArrayLike, b: Convex | ArrayLike) -> Distance:
    """The gap between two shapes, and the nearest point of each.

    It is negative, and the exact depth, while only the radii overlap. Once the hulls themselves meet it
    stays at minus the sum of the radii, both points are one that the hulls share, and the normal is NaN.
    """
    a, b = _convex(a), _convex(b)
    origin = a.points[0]
    apart, on_a, normal = _between_hulls(a.points - origin, b.points - origin)
    gap = apart - a.radius - b.radius
    if apart == 0:
        return Distance(gap, origin + on_a, origin + on_a, normal)
    point_a, point_b = on_a + a.radius * normal, on_a + (apart - b.radius) * normal
    return Distance(gap, origin + point_a, origin + point_b, normal)


def time_of_impact(
    a: Convex | ArrayLike, motion_a: ArrayLike, b: Convex | ArrayLike, motion_b: ArrayLike
) -> float | None:
    """The fraction of their motions at which two shapes first touch, or None if they never do.

    A motion is (start, end), two (x, y, z) offsets between which the shape moves without turning.
    """
    a, b = _convex(a), _convex(b)
    start, end = _motion(motion_b, "motion_b") - _motion(motion_a, "motion_a")
    hull_a, hull_b = a.points - a.points[0], (b.points - b.points[0]) + (b.points[0] - a.points[0] + start)
    travel, radii = end - start, a.radius + b.radius
    contact = _CONTACT * max(np.abs(hull_a).max(), np.abs(hull_b).max(), radii)

    # The shapes cannot touch before b reaches the plane that separates them now.
    fraction = 0.0
    for _ in range(_MAX_ADVANCES):
        apart, _, normal = _between_hulls(hull_a, hull_b + fraction * travel)
        gap, closing = apart - radii, -float(normal @ travel)
        if gap <= contact:
            return fraction
        if gap - closing * (1 - fraction) > contact:
            return None
        fraction = min(1.0, fraction + gap / closing)
    raise ArithmeticError("the time of impact did not converge")


def _between_hulls(a: Floats, b: Floats) -> tuple[float, Floats, Floats]:
    on_a, a_to_b = np.zeros((2, 3))
    resolution = _RESOLUTION * float(max(np.abs(a).max(), np.abs(b).max()))
    apart = float(nearest_points_3d(a, b, resolution, workspace(), on_a, a_to_b))
    if math.isnan(apart):
        raise ArithmeticError("the distance did not converge")
    return apart, on_a, a_to_b / (apart or math.nan)


def _convex(shape: Convex | ArrayLike) -> Convex:
    return shape if isinstance(shape, Convex) else Convex(shape)


def _motion(offsets: ArrayLike, name: str) -> Floats:
    motion = _points(offsets, name)
    if len(motion) != 2:
        raise ValueError(f"{name} must be (start, end), each (x, y, z)")
    return motion


def _points(values: ArrayLike, name: str) -> Floats:
    points = np.array(values, dtype=np.float64, order="C", ndmin=2)
    if points.ndim != 2 or points.shape[1] != 3 or not len(points):
        raise ValueError(f"{name} must have shape (N, 3) with N > 0, not {np.shape(values)}")
    if not (np.abs(points) <= MAX_COORDINATE).all():
        raise ValueError(f"{name} must be finite and within {MAX_COORDINATE:g} of the origin")
    return points
