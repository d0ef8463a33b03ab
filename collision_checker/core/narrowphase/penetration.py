"""How deep two convex pieces overlap, and where they are nearest."""

import math

from ..geometry import (
    Array,
    Point,
    Transform,
    cross,
    dot,
    length,
    minus,
    rotated,
    scaled,
    to_world,
    unrotated,
)
from ..pieces import Convex
from ..runtime.decorators import helper, inline
from ..tolerances import EPSILON
from .gjk import Separation, extreme, separate


@inline
def signed_separation(a: Convex, at: Transform, b: Convex, guess: Point, enough: float) -> Separation:
    """As `separate`, but an overlap gives minus its depth."""
    separation = separate(a, at, b, guess, enough)
    return penetration(a, at, b) if separation.gap == -math.inf else separation


@helper
def penetration(a: Convex, at: Transform, b: Convex) -> Separation:
    """The shortest way out crosses a side of the Minkowski difference, and each of those is a's or b's."""
    turned, still = Transform(0.0, 0.0, at.cos, at.sin), Transform(-at.x, -at.y, 1.0, 0.0)
    of_a = _shallowest_side(a.points, turned, b.points, still)
    of_b = _shallowest_side(b.points, still, a.points, turned)
    best = of_a if of_a.gap >= of_b.gap else Separation(of_b.gap, scaled(of_b.normal, -1.0))
    depth = 0.0 if best.gap == -math.inf else max(-best.gap, 0.0)  # two points have no sides
    return Separation(0.0 - depth - a.radius - b.radius, best.normal)


@helper
def _shallowest_side(own: Array, own_at: Transform, other: Array, other_at: Transform) -> Separation:
    """Linear in the vertices: as the sides go round, so does the other's deepest vertex."""
    best = Separation(-math.inf, Point(1.0, 0.0))
    deepest, previous = 0, Point(0.0, 0.0)
    for index in range(len(own) if len(own) > 1 else 0):
        side = minus(own[index], own[index - 1])
        normal = rotated(scaled(Point(side.y, -side.x), 1 / length(side)), own_at)
        inward = unrotated(scaled(normal, -1.0), other_at)
        if dot(normal, previous) <= 0 or cross(previous, normal) < 0:
            deepest = extreme(other, Point(other[0].x, other[0].y), inward)
        for _ in range(len(other)):
            following = deepest + 1 if deepest + 1 < len(other) else 0
            if dot(minus(other[following], other[deepest]), inward) <= 0:
                break
            deepest = following
        gap = dot(minus(to_world(other[deepest], other_at), to_world(own[index], own_at)), normal)
        if gap > best.gap:
            best = Separation(gap, normal)
        previous = normal
    return best


@inline
def _face(points: Array, origin: Point, direction: Point) -> tuple[float, float, float]:
    """How far points extend along a direction, and the span across it of those that get that far."""
    top = minus(points[extreme(points, origin, direction)], origin)
    low = high = cross(direction, top)
    for point in points:
        offset = minus(point, origin)
        noise = 16 * EPSILON * (abs(offset.x) + abs(offset.y) + abs(top.x) + abs(top.y))
        if dot(minus(top, offset), direction) <= max(noise, 1e-12):
            low, high = min(low, cross(direction, offset)), max(high, cross(direction, offset))
    return dot(top, direction), low, high


@helper
def witness(a: Convex, at: Transform, b: Convex, normal: Point) -> Point:
    """The point of b, without the radius, where its face towards a is opposite a's face towards b."""
    _, a_low, _ = _face(a.points, Point(0.0, 0.0), unrotated(normal, at))
    back, b_low, b_high = _face(b.points, Point(at.x, at.y), scaled(normal, -1.0))
    across = min(max(a_low, -b_high), -b_low)
    return Point(at.x - normal.x * back - normal.y * across, at.y - normal.y * back + normal.x * across)
