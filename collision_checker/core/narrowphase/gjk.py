"""GJK: the gap between two convex pieces is the distance from the origin to their Minkowski difference.

`a` stands at a transform in `b`'s frame. The difference is taken as b - a, so that the direction to its
nearest point is the normal from a to b. It is never built: `_support` gives its extreme vertex along any
direction, and a simplex of one or two such vertices walks towards the origin.
"""

import math
from typing import NamedTuple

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
    unrotated,
    unsigned,
)
from ..pieces import Convex
from ..runtime.decorators import inline
from ..tolerances import EPSILON, NEXT_TO_NOTHING

_SPARE_ITERATIONS = 16
"""Exact arithmetic needs no more than one iteration for each vertex."""


_ASIDE = Transform(0.0, 0.0, math.cos(0.2), math.sin(0.2))


class Separation(NamedTuple):
    """An empty slab `gap` wide lies between the pieces, across `normal`. So `gap` is never too large."""

    gap: float
    normal: Point


@inline
def extreme(points: Array, origin: Point, direction: Point) -> int:
    """The point farthest along a direction. `origin` is subtracted first, to keep digits far from zero."""
    best, farthest = 0, -math.inf
    for index in range(len(points)):
        along = dot(minus(points[index], origin), direction)
        best = index if along > farthest else best
        farthest = max(farthest, along)
    return best


@inline
def _support(a: Convex, at: Transform, b: Convex, direction: Point) -> Point:
    """The vertex of b - a that lies least far along a direction."""
    of_a = a.points[unsigned(extreme(a.points, Point(0.0, 0.0), unrotated(direction, at)))]
    of_b = b.points[unsigned(extreme(b.points, Point(at.x, at.y), scaled(direction, -1.0)))]
    return minus(minus(of_b, at), rotated(of_a, at))


@inline
def separate(a: Convex, at: Transform, b: Convex, guess: Point, enough: float) -> Separation:
    """The widest slab between two pieces, or the first found that is wider than `enough`.

    `guess` is a unit vector. The gap is -inf if the pieces overlap without the radius, and NaN at the cap.
    """
    radii = a.radius + b.radius
    # To the left and right of a good guess lie the ends of the nearest side, and both are found at once.
    normal = rotated(guess, _ASIDE)
    p, q = _support(a, at, b, normal), _support(a, at, b, unrotated(guess, _ASIDE))
    if dot(p, normal) - radii > enough:
        return Separation(dot(p, normal) - radii, normal)

    for _ in range(len(a.points) + len(b.points) + _SPARE_ITERATIONS):
        edge = minus(q, p)
        on_edge = dot(p, edge) < 0 < dot(q, edge)
        if on_edge:
            # The edge's own normal stays accurate however near the origin is.
            toward = scaled(Point(edge.y, -edge.x), math.copysign(1.0, cross(p, edge)))
        else:
            toward = p = q = p if dot(p, edge) >= 0 else q
            if dot(p, p) == 0:
                return Separation(-math.inf, normal)

        w, normal = _support(a, at, b, toward), scaled(toward, 1 / length(toward))
        gap, advance = dot(w, normal) - radii, minus(p, w)
        noise = 2 * EPSILON * (abs(advance.x) + abs(advance.y)) * max(abs(toward.x), abs(toward.y))
        if w == q or dot(advance, toward) <= noise or gap > enough:
            return Separation(gap, normal)

        if on_edge:
            orientation = cross(advance, edge)
            past_p = cross(w, minus(p, w)) * orientation < 0
            past_q = cross(minus(q, w), w) * orientation < 0
            if not (past_p or past_q):
                return Separation(-math.inf, normal)
            if not past_p or (past_q and dot(w, advance) >= 0):
                p = q
        q = w
    return Separation(math.nan, normal)


@inline
def direction_to(offset: Point) -> Point:
    """A first guess at the normal."""
    size = length(offset)
    return scaled(offset, 1 / size) if size > NEXT_TO_NOTHING else Point(1.0, 0.0)
