"""Overlaps that no crossing of outlines gives away."""

from typing import NamedTuple

import numpy as np

from ..broadphase.entries import Gathered
from ..broadphase.index import gather_by_call
from ..broadphase.sorting import sort_items
from ..codes import NONE, OBSTACLE
from ..geometry import (
    Array,
    Integer,
    Point,
    Transform,
    box_around,
    cross,
    length,
    minus,
    scaled,
    to_local,
    to_world,
)
from ..grid import Grid, reason_at
from ..layers import Body, Layer
from ..narrowphase.containment import NOWHERE, fill_holding
from ..pieces import EDGE, Geometry
from ..runtime.decorators import helper, inline
from ..scratch import Scratch

_TRIM = 1024.0
"""Insets by which a probing edge is shortened, so that it stays inside all but the sharpest corners."""


class Enclosure(NamedTuple):
    """An obstacle that holds a part of the body, or of which the body holds a part."""

    owner: Integer
    reason: Integer
    inner: float  # radius of that part
    work: int


@inline
def unenclosed(work: int) -> Enclosure:
    return Enclosure(NOWHERE, NONE, 0.0, work)


@helper
def enclosure_among(
    body: Geometry, at: Transform, geometry: Geometry, items: Array, counting: Array
) -> Enclosure:
    """One point settles it for each run of pieces, as long as no outlines cross. Items are in order."""
    work = 0
    for own in body.pieces:
        if own.leads:
            holder = fill_holding(geometry, items, to_world(own, at))
            work += holder.work
            if holder.piece != NOWHERE:
                return Enclosure(np.int64(geometry.pieces[holder.piece].owner), OBSTACLE, own.inner, work)
    for item in items if len(body.pieces) > 1 else items[:0]:
        piece = geometry.pieces[item]
        if piece.leads:
            holder = fill_holding(body, counting[: len(body.pieces)], to_local(piece, at))
            if holder.piece != NOWHERE:
                return Enclosure(np.int64(piece.owner), np.int64(piece.reason), piece.inner, work)
    return unenclosed(work)


@inline
def gather_beneath(body: Body, at: Transform, layer: Layer, scratch: Scratch) -> Gathered:
    """Find, in order, the items that could hold the body or lie within it.

    The work covers comparing each with all of the body's pieces.
    """
    if not (body.has_interior or (layer.has_interior and layer.grid.cells.size == 0)):
        return Gathered(0, 0)
    found, work = gather_by_call(layer.broadphase, box_around(at, body.reach), scratch.found)
    return Gathered(found, work + sort_items(scratch.found[:found]) + found * len(body.geometry.pieces))


@inline
def enclosure_in_layer(body: Body, at: Transform, layer: Layer, beneath: Array, counting: Array) -> Enclosure:
    for own in body.geometry.pieces if layer.grid.cells.size else body.geometry.pieces[:0]:
        reason = reason_at(layer.grid, to_world(own, at)) if own.leads else NONE
        if reason != NONE:
            return Enclosure(0, reason, own.inner, 0)
    if len(beneath) == 0:
        return unenclosed(0)
    return enclosure_among(body.geometry, at, layer.geometry, beneath, counting)


@inline
def stays_enclosed(
    body: Body, at: Transform, layer: Layer, beneath: Array, nudge: float, counting: Array
) -> bool:
    """A point on an outline may count as inside, but not once it is nudged each way."""
    step = Point(nudge, 0.0)
    for _ in range(4):
        nudged, step = Transform(at.x + step.x, at.y + step.y, at.cos, at.sin), Point(-step.y, step.x)
        if enclosure_in_layer(body, nudged, layer, beneath, counting).owner == NOWHERE:
            return False
    return True


@inline
def shares_area(
    body: Geometry, at: Transform, geometry: Geometry, grid: Grid, items: Array, inset: float, counting: Array
) -> bool:
    """Whether concave outlines that only touch have an area in common, as two copies of one shape do.

    Then an edge of the body, moved `inset` into the body, lies in the obstacle or crosses its outline.
    """
    for own in body.pieces:
        half = minus(body.vertices[own.first], own)
        if own.kind != EDGE or length(half) <= _TRIM * inset:
            continue
        for side in (inset / length(half), -inset / length(half)):
            middle = Point(own.x - half.y * side, own.y + half.x * side)
            if fill_holding(body, counting[: len(body.pieces)], middle).piece == NOWHERE:
                continue
            trimmed = scaled(half, 1 - _TRIM * abs(side))
            start, end = minus(middle, trimmed), minus(middle, scaled(trimmed, -1.0))
            if _crosses_any(start, end, body, counting[: len(body.pieces)]):
                start = end = middle  # it leaves the body, near a sharp corner
            start, end = to_world(start, at), to_world(end, at)
            inside = reason_at(grid, start) != NONE or fill_holding(geometry, items, start).piece != NOWHERE
            if inside or _crosses_any(start, end, geometry, items):
                return True
    return False


@inline
def _crosses_any(start: Point, end: Point, geometry: Geometry, items: Array) -> bool:
    along = minus(end, start)
    for item in items:
        piece = geometry.pieces[item]
        if piece.kind == EDGE:
            a, b = geometry.vertices[piece.first], geometry.vertices[piece.first + 1]
            straddled = cross(along, minus(a, start)) * cross(along, minus(b, start)) < 0
            if straddled and cross(minus(b, a), minus(start, a)) * cross(minus(b, a), minus(end, a)) < 0:
                return True
    return False
