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
    unplaced,
)
from ..grid import reason_at
from ..jit import helper, inline
from ..narrowphase.containment import NOWHERE, fill_holding
from ..narrowphase.gjk import direction_to
from ..narrowphase.penetration import signed_separation, witness
from ..pieces import Geometry, convex_of, is_outline
from ..tolerances import EPSILON
from ..tracks import state_at
from .state import Body, Layer, Scratch, Spot, moves


class Nearest(NamedTuple):
    gap: float  # NaN if the solver failed
    owner: Integer  # NOWHERE if nothing is within the limit
    reason: Integer
    normal: Point  # from the body to the obstacle
    point: Point  # on the obstacle
    work: int


class Enclosure(NamedTuple):
    """An obstacle that holds a part of the body, or of which the body holds a part."""

    owner: Integer
    reason: Integer
    inner: float  # radius of that part


@inline
def _nothing(limit: float, work: int) -> Nearest:
    return Nearest(limit, NOWHERE, NONE, Point(math.nan, math.nan), Point(math.nan, math.nan), work)


@inline
def _with_work(nearest: Nearest, work: int) -> Nearest:
    return Nearest(nearest.gap, nearest.owner, nearest.reason, nearest.normal, nearest.point, work)


@helper
def enclosure_among(
    body: Geometry, at: Placement, geometry: Geometry, items: Array, counting: Array
) -> Enclosure:
    """One point settles it for each run of pieces, as long as no outlines cross. Items are in order."""
    for own in body.pieces:
        if own.leads:
            holder = fill_holding(geometry, items, placed(own, at))
            if holder != NOWHERE:
                return Enclosure(np.int64(geometry.pieces[holder].owner), OBSTACLE, own.inner)
    for item in items if len(body.pieces) > 1 else items[:0]:
        piece = geometry.pieces[item]
        if piece.leads and fill_holding(body, counting[: len(body.pieces)], unplaced(piece, at)) != NOWHERE:
            return Enclosure(np.int64(piece.owner), np.int64(piece.reason), piece.inner)
    return Enclosure(NOWHERE, NONE, 0.0)


@inline
def enclosure_in_layer(body: Body, at: Placement, layer: Layer, items: Array, counting: Array) -> Enclosure:
    for own in body.geometry.pieces if layer.grid.cells.size else body.geometry.pieces[:0]:
        reason = reason_at(layer.grid, placed(own, at)) if own.leads else NONE
        if reason != NONE:
            return Enclosure(0, reason, own.inner)
    return enclosure_among(body.geometry, at, layer.geometry, items, counting)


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
def nearest_standing(
    body: Body, at: Placement, layer: Layer, limit: float, witnessed: bool, scratch: Scratch
) -> Nearest:
    """Look ever farther, until the nearest found is within the range searched."""
    radius, work = min(limit, body.reach + 0.5), 0
    inside, first_look = Enclosure(NOWHERE, NONE, 0.0), True
    while True:
        found, scanned = gather(layer.broadphase, box_around(at, body.reach + radius), scratch.found)
        items = scratch.found[:found]
        sort_items(items)
        if first_look and (layer.hollow or body.hollow):
            inside = enclosure_in_layer(body, at, layer, items, scratch.counting)
            limit = limit if inside.owner == NOWHERE else math.inf
        best = nearest_among(body.geometry, at, layer.geometry, items, inside, limit, witnessed)
        work, first_look = work + 4 + scanned + best.work, False
        needed = best.gap if inside.owner == NOWHERE else -best.gap
        if not needed > radius or found == layer.broadphase.size:
            return _with_work(best, work)
        radius = min(needed, 2 * radius + 0.5)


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
