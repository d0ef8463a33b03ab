"""The signed gap between a body at one pose and a list of pieces."""

import math
from typing import NamedTuple

import numpy as np

from ..codes import NONE
from ..geometry import (
    Array,
    Integer,
    Point,
    Transform,
    dot,
    minus,
    rotated,
    scaled,
    to_world,
)
from ..layers import EMPTY_BODY, EMPTY_LAYER, Body, Layer
from ..narrowphase.containment import NOWHERE
from ..narrowphase.gjk import direction_to, separate
from ..narrowphase.penetration import signed_separation, witness
from ..narrowphase.rectangles import gap_to_piece
from ..pieces import Geometry, convex_of, is_outline
from ..runtime.decorators import inline, linked
from ..tolerances import least_depth_at
from .enclosure import Enclosure, shares_area, stays_enclosed, unenclosed

NO_BUDGET = 2**62

ANY_WITHIN, GAP, POINT_TOO = range(3)
"""What is wanted. The first ends the search at any gap below the limit, and gives that as -inf."""


class DistanceQuery(NamedTuple):
    limit: float  # only a smaller gap is of interest
    wanted: int
    budget: int


class Nearest(NamedTuple):
    gap: float  # NaN if the solver failed or the budget ran out
    owner: Integer  # NOWHERE if nothing is within the limit
    reason: Integer
    normal: Point  # from the body to the obstacle
    point: Point  # on the obstacle
    work: int


EXAMPLE_QUERY, _ORIGIN, _ITEMS = (
    DistanceQuery(0.0, GAP, 0),
    Transform(0.0, 0.0, 1.0, 0.0),
    np.empty(0, np.int64),
)
EXAMPLE_NEAREST = Nearest(0.0, 0, 0, Point(0.0, 0.0), Point(0.0, 0.0), 0)


@inline
def nothing(limit: float, work: int) -> Nearest:
    return Nearest(limit, NOWHERE, NONE, Point(math.nan, math.nan), Point(math.nan, math.nan), work)


@inline
def something_within() -> Nearest:
    return nothing(-math.inf, 0)


@inline
def with_work(nearest: Nearest, work: int) -> Nearest:
    return Nearest(nearest.gap, nearest.owner, nearest.reason, nearest.normal, nearest.point, work)


@inline
def numbered(near: Nearest, first_obstacle: int) -> Nearest:
    """With its owner counted through all the layers."""
    owner = near.owner if near.owner == NOWHERE else near.owner + first_obstacle
    return Nearest(near.gap, owner, near.reason, near.normal, near.point, near.work)


@inline
def placed(near: Nearest, frame: Transform, inflation: float, owner: Integer) -> Nearest:
    """What was measured in a mover's own frame, in the world's."""
    point = to_world(minus(near.point, scaled(near.normal, inflation)), frame)
    return Nearest(near.gap - inflation, owner, near.reason, rotated(near.normal, frame), point, near.work)


@linked(EMPTY_BODY, _ORIGIN, EMPTY_BODY.geometry, _ITEMS, Enclosure(0, 0, 0.0, 0), EXAMPLE_QUERY)
def nearest_among(
    body: Body, at: Transform, geometry: Geometry, items: Array, inside: Enclosure, query: DistanceQuery
) -> Nearest:
    """The least gap below the limit. Inside an obstacle, minus the way to that obstacle's outline.

    The order of the items changes nothing: none that might tie is passed over, and the lowest of a tie wins.
    """
    best, best_item, work, radii, rounded_by = nothing(query.limit, 0), NOWHERE, 0, 0.0, 0.0
    noise = least_depth_at(at.x, at.y, body.geometry.pieces[0].lever_arm)
    for own in body.geometry.pieces:
        centre = to_world(own, at)
        for item in items if is_outline(own) else items[:0]:
            piece = geometry.pieces[item]
            offset = minus(piece, centre)
            work += 1
            if work > query.budget:
                return nothing(math.nan, work)
            if not is_outline(piece) or (inside.owner != NOWHERE and piece.owner != inside.owner):
                continue
            if dot(offset, offset) > max(own.outer + piece.outer + best.gap + noise, 0.0) ** 2:
                continue
            formula = gap_to_piece(body.rectangle, at, geometry, piece)
            if formula > best.gap:
                work += 8
                continue
            a, b = convex_of(body.geometry, own), convex_of(geometry, piece)
            gap, normal = signed_separation(a, at, b, direction_to(offset), best.gap + noise)
            work += 16 + len(a.points) + len(b.points)
            if math.isnan(gap):
                return nothing(gap, work)
            gap = formula if formula > 0 else gap  # which is what the filter's callers measure
            if gap < best.gap or (gap == best.gap and item < best_item):
                point = witness(a, at, b, normal) if query.wanted == POINT_TOO else best.point
                point = minus(point, scaled(normal, b.radius))
                best = Nearest(gap, np.int64(piece.owner), np.int64(piece.reason), normal, point, 0)
                best_item, radii, rounded_by = item, a.radius + b.radius, b.radius
    if inside.owner == NOWHERE:
        return with_work(best, work)
    if best.gap < -radii:  # the outlines cross as well
        return Nearest(best.gap, inside.owner, inside.reason, best.normal, best.point, work)
    # The way out leads through the nearest side, and on until what is inside has left too.
    depth = best.gap + radii + max(radii, inside.inner)
    point = minus(best.point, scaled(best.normal, -2 * rounded_by))
    return Nearest(0.0 - depth, inside.owner, inside.reason, scaled(best.normal, -1.0), point, work)


@inline
def any_within(body: Body, at: Transform, geometry: Geometry, items: Array, limit: float) -> bool:
    """Whether a gap between outlines is below the limit, or cannot be told. GJK stops once that is known."""
    noise = least_depth_at(at.x, at.y, body.geometry.pieces[0].lever_arm)
    for own in body.geometry.pieces:
        centre = to_world(own, at)
        for item in items if is_outline(own) else items[:0]:
            piece = geometry.pieces[item]
            offset = minus(piece, centre)
            if not is_outline(piece) or dot(offset, offset) > (own.outer + piece.outer + limit + noise) ** 2:
                continue
            if dot(offset, offset) < (own.inner + piece.inner) ** 2:
                return True
            a, b = convex_of(body.geometry, own), convex_of(geometry, piece)
            if not separate(a, at, b, direction_to(offset), limit).gap >= limit:
                return True
    return False


@inline
def may_hide_overlap(near: Nearest, inside: Enclosure, body: Body, at: Transform) -> bool:
    """Whether outlines touch, where one shape could be within the other."""
    touching = near.owner != NOWHERE and abs(near.gap) < least_depth_at(at.x, at.y, body.reach)
    return touching and (body.has_interior or inside.owner != NOWHERE)


@linked(EXAMPLE_NEAREST, EMPTY_BODY, _ORIGIN, EMPTY_LAYER, _ITEMS, EXAMPLE_QUERY, _ITEMS)
def signed(
    near: Nearest,
    body: Body,
    at: Transform,
    layer: Layer,
    items: Array,
    query: DistanceQuery,
    counting: Array,
) -> Nearest:
    """Make a gap of zero negative, if the shapes do more than touch. The items are those beneath the body."""
    inset = least_depth_at(at.x, at.y, body.reach)
    work = near.work + len(body.geometry.pieces) * (len(body.geometry.pieces) + len(items))
    if work > query.budget:
        return nothing(math.nan, work)
    deeper = DistanceQuery(-inset, query.wanted, query.budget - work)
    crossing = nearest_among(body, at, layer.geometry, items, unenclosed(0), deeper)
    if not crossing.gap >= -inset:
        return with_work(crossing, work + crossing.work)
    overlaps = stays_enclosed(body, at, layer, items, inset, counting) or shares_area(
        body.geometry, at, layer.geometry, layer.grid, items, inset, counting
    )
    return Nearest(-inset if overlaps else near.gap, near.owner, near.reason, near.normal, near.point, work)
