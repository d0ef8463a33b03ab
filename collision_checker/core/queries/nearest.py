"""The signed gap between a body at one pose and the nearest obstacle of a layer."""

import math
from typing import NamedTuple

import numpy as np

from ..broadphase.index import gather
from ..broadphase.sorting import sort_items
from ..codes import NONE, OBSTACLE
from ..geometry import (
    Array,
    Integer,
    Placement,
    Point,
    Record,
    box_around,
    length,
    minus,
    placed,
    placement,
    rotated,
    scaled,
    seen_from,
)
from ..jit import helper, inline
from ..narrowphase.containment import NOWHERE
from ..narrowphase.gjk import direction_to
from ..narrowphase.penetration import signed_separation, witness
from ..pieces import Geometry, convex_of, is_outline
from ..tolerances import EPSILON, LEAST_DEPTH
from ..tracks import state_at
from .enclosure import Enclosure, enclosure_among, enclosure_in_layer, shares_area
from .state import Body, Layer, Scratch, Spot, moves


class Nearest(NamedTuple):
    gap: float  # NaN if the solver failed
    owner: Integer  # NOWHERE if nothing is within the limit
    reason: Integer
    normal: Point  # from the body to the obstacle
    point: Point  # on the obstacle
    work: int


@inline
def _nothing(limit: float, work: int) -> Nearest:
    return Nearest(limit, NOWHERE, NONE, Point(math.nan, math.nan), Point(math.nan, math.nan), work)


@inline
def _with_work(nearest: Nearest, work: int) -> Nearest:
    return Nearest(nearest.gap, nearest.owner, nearest.reason, nearest.normal, nearest.point, work)


@helper
def nearest_among(
    body: Geometry,
    at: Placement,
    geometry: Geometry,
    items: Array,
    inside: Enclosure,
    limit: float,
    witnessed: bool,
) -> Nearest:
    """The least gap below `limit`. Inside an obstacle, minus the way to that obstacle's outline."""
    best, work, radii, rounded_by = _nothing(limit, 0), 0, 0.0, 0.0
    for own in body.pieces:
        centre = placed(own, at)
        for item in items if is_outline(own) else items[:0]:
            piece = geometry.pieces[item]
            offset = minus(piece, centre)
            work += 1
            if not is_outline(piece) or (inside.owner != NOWHERE and piece.owner != inside.owner):
                continue
            if length(offset) - own.outer - piece.outer > best.gap:
                continue
            a, b = convex_of(body, own), convex_of(geometry, piece)
            gap, normal = signed_separation(a, at, b, direction_to(offset), best.gap)
            work += 16 + len(a.points) + len(b.points)
            if math.isnan(gap):
                return _nothing(gap, work)
            if gap < best.gap:
                point = witness(a, at, b, normal) if witnessed else best.point
                point = minus(point, scaled(normal, b.radius))
                best = Nearest(gap, np.int64(piece.owner), np.int64(piece.reason), normal, point, 0)
                radii, rounded_by = a.radius + b.radius, b.radius
    if inside.owner == NOWHERE:
        return _with_work(best, work)
    if best.gap < -radii:
        return Nearest(best.gap, inside.owner, inside.reason, best.normal, best.point, work)
    depth = best.gap + radii + max(radii, inside.inner)
    point = minus(best.point, scaled(best.normal, -2 * rounded_by))
    return Nearest(0.0 - depth, inside.owner, inside.reason, scaled(best.normal, -1.0), point, work)


@inline
def _signed(
    near: Nearest, body: Body, at: Placement, geometry: Geometry, items: Array, counting: Array
) -> Nearest:
    """Make a gap of zero negative, if the shapes do more than touch."""
    inset = LEAST_DEPTH + 64 * EPSILON * (abs(at.x) + abs(at.y) + body.reach)
    if abs(near.gap) < inset and shares_area(body.geometry, at, geometry, items, inset, counting):
        return Nearest(-inset, near.owner, near.reason, near.normal, near.point, near.work)
    return near


@inline
def _contenders(body: Body, at: Placement, pieces: Array, items: Array, owner: Integer) -> int:
    """Keep only the items that circles cannot rule out, the likeliest first, in an order of their own."""
    own = body.geometry.pieces[-1]
    centre, most, likeliest = placed(own, at), math.inf, NOWHERE
    for item in items:
        piece = pieces[item]
        at_most = length(minus(piece, centre)) - own.inner - piece.inner
        counts = is_outline(piece) and (owner == NOWHERE or piece.owner == owner)
        if counts and (at_most < most or (at_most == most and item < likeliest)):
            most, likeliest = at_most, item
    kept, spare = 0, 0.01 * (abs(most) + body.reach) + LEAST_DEPTH
    for item in items:
        piece, items[kept] = pieces[item], item
        kept += int(item != likeliest and length(minus(piece, at)) - body.reach - piece.outer <= most + spare)
    sort_items(items[:kept])
    if likeliest == NOWHERE:
        return 0
    items[kept], items[0] = items[0], likeliest
    return kept + 1


@inline
def nearest_standing(
    body: Body, at: Placement, layer: Layer, limit: float, witnessed: bool, scratch: Scratch
) -> Nearest:
    """Look ever farther, until the nearest found is within the range searched."""
    radius, work = min(limit, body.reach + 0.5), 0
    inside = enclosure_in_layer(body, at, layer, scratch)
    limit = limit if inside.owner == NOWHERE else math.inf
    while True:
        found, scanned = gather(layer.broadphase, box_around(at, body.reach + radius), scratch.found)
        items = scratch.found[
            : _contenders(body, at, layer.geometry.pieces, scratch.found[:found], inside.owner)
        ]
        best = nearest_among(body.geometry, at, layer.geometry, items, inside, limit, witnessed)
        work += 4 + 2 * scanned + best.work
        needed = best.gap if inside.owner == NOWHERE else -best.gap
        if not needed > radius or found == layer.broadphase.size:
            break
        radius = min(needed, 1.5 * radius + 0.5)
    if body.hollow and best.owner != NOWHERE:
        items = scratch.found[: gather(layer.broadphase, box_around(at, body.reach), scratch.found).found]
        sort_items(items)
        best = _signed(best, body, at, layer.geometry, items, scratch.counting)
    return _with_work(best, work)


@inline
def _nearest_moving(
    body: Body, at: Placement, time: float, layer: Layer, limit: float, witnessed: bool, scratch: Scratch
) -> Nearest:
    found, work = gather(layer.broadphase, box_around(at, body.reach + limit), scratch.found)
    sort_items(scratch.found[:found])
    best = _nothing(limit, 0)
    for item in scratch.found[:found]:
        mover = layer.tracks.movers[item]
        state = state_at(layer.tracks, mover, time)
        work += 8
        vanished = time - 4 * EPSILON * (abs(time) + abs(layer.clock)) > mover.until
        if vanished or length(minus(state, at)) - body.reach - mover.reach - state.swell > best.gap:
            continue
        frame = placement(state.x, state.y, state.yaw)
        local, items = seen_from(frame, at), scratch.counting[mover.first_piece : mover.end_piece]
        inside = enclosure_among(body.geometry, local, layer.geometry, items, scratch.counting)
        near = nearest_among(body.geometry, local, layer.geometry, items, inside, math.inf, witnessed)
        near = _signed(near, body, local, layer.geometry, items, scratch.counting)
        work += near.work
        if math.isnan(near.gap):
            return _nothing(near.gap, work)
        if near.gap - state.swell < best.gap:
            point = placed(minus(near.point, scaled(near.normal, state.swell)), frame)
            best = Nearest(
                near.gap - state.swell, mover.owner, OBSTACLE, rotated(near.normal, frame), point, 0
            )
    return _with_work(best, work)


@inline
def nearest(body: Body, spot: Spot, layer: Layer, limit: float, witnessed: bool, scratch: Scratch) -> Nearest:
    """The nearest obstacle, if its gap is below `limit`, which is positive. `witnessed` adds the point."""
    at = placement(spot.x, spot.y, spot.yaw)
    if moves(layer):
        return _nearest_moving(body, at, spot.time + layer.clock, layer, limit, witnessed, scratch)
    return nearest_standing(body, at, layer, limit, witnessed, scratch)


@inline
def describe(job: Record, near: Nearest, first_obstacle: int) -> None:
    job.nearest, job.obstacle, job.reason = near.gap, first_obstacle + near.owner, near.reason
    job.point_x, job.point_y = near.point
    job.normal_x, job.normal_y = near.normal
