"""The penetration depth of a body in one obstacle of any shape: the shortest translation that frees it.

Only the C-obstacles that prove to be in the way are built. The body is tried at the nearest point outside
those so far; whatever blocks it there is added, until nothing does. Each candidate is the nearest point
outside some of the C-obstacles, so the first that is outside them all is the nearest such point.
"""

import math
from typing import NamedTuple

import numpy as np

from ..filter.surroundings import (
    MOST_PIECES,
    Obstacle,
    Surroundings,
    area_around,
    area_at,
    bound_gaps,
    holds,
    nearest_edge,
    serves,
    surroundings_at,
    take_deepest,
)
from ..geometry import POINT, Array, Point, Transform, cross, dot, length, minus, scaled, to_local, to_world
from ..handle import EXAMPLE, body_of, contents_of, layer_at
from ..narrowphase.c_obstacles import (
    CANDIDATE,
    CURVE,
    REGION,
    TALLY,
    Candidate,
    Union,
    add_region,
    contact_on,
    covers,
    next_candidate,
)
from ..narrowphase.containment import NOWHERE, fill_holding
from ..narrowphase.gjk import direction_to
from ..narrowphase.rectangles import NO_RECTANGLE, Rectangle
from ..pieces import Convex, convex_of, is_outline
from ..runtime.decorators import inline, linked
from ..runtime.memory import allocate, array_at, free, on_stack
from ..tolerances import least_depth_at

_WORK = 1_000_000
"""For one search, in units of a nanosecond or two. Past it, the way out is sought along rays."""

_NO_BOUND = 1e30
_RAYS, _RINGS, _HALVINGS = 16, 100, 20
_REGIONS, _CURVES, _CANDIDATES = 2048, 1 << 14, 1 << 14
_TO_CURVES = _REGIONS * REGION.itemsize
_TO_OPENED = _TO_CURVES + _CURVES * CURVE.itemsize
_TO_CANDIDATES = _TO_OPENED + _CURVES * 8
_TO_COVERED = _TO_CANDIDATES + _CANDIDATES * CANDIDATE.itemsize
_TO_GAPS = _TO_COVERED + _REGIONS * POINT.itemsize
_BYTES = _TO_GAPS + 4 * MOST_PIECES


class Penetration(NamedTuple):
    """In the body's frame."""

    depth: float  # 0 if it is free already; NaN if no way was found
    direction: Point
    by_yaw: float  # how fast the depth falls as the body turns
    lever: Point  # the point of the body that is the last to leave


class Search(NamedTuple):
    handle: int
    obstacle: Obstacle
    union: Union
    covered: Array  # centres of pieces that a concave body has lain over
    bounds: Rectangle
    areas: int  # bins
    area: Array  # the address of the one in use, or 0
    gaps: Array  # to its pieces
    found: Array  # room for a look-up


_OBSTACLE, _ITEMS = Obstacle(0, 0, 0, 0, Transform(0.0, 0.0, 1.0, 0.0), 0.0), np.empty(0, np.int64)
_SEARCH = Search(
    EXAMPLE,
    _OBSTACLE,
    Union(
        np.empty(0, REGION), np.empty(0, CURVE), _ITEMS, np.empty(0, CANDIDATE), np.zeros(1, TALLY)[0], 0.0
    ),
    np.empty(0, POINT),
    NO_RECTANGLE,
    0,
    _ITEMS,
    np.empty(0, np.float32),
    _ITEMS,
)


@linked(EXAMPLE, _OBSTACLE, _ITEMS, 0)
def penetration_in(handle: int, obstacle: Obstacle, found: Array, areas: int) -> tuple[Penetration, int]:
    """And the work that it took."""
    memory, reach = allocate(_BYTES), body_of(handle).reach
    tally, area = on_stack(1, TALLY)[0], on_stack(1, np.int64)
    tally.regions, tally.curves, tally.candidates, tally.covered, tally.work = 0, 0, 0, 0, _WORK
    tally.queued = tally.opened = area[0] = 0
    union = Union(
        array_at(memory, _REGIONS, REGION),
        array_at(memory + _TO_CURVES, _CURVES, CURVE),
        array_at(memory + _TO_OPENED, _CURVES, np.int64),
        array_at(memory + _TO_CANDIDATES, _CANDIDATES, CANDIDATE),
        tally,
        least_depth_at(obstacle.at.x, obstacle.at.y, reach),
    )
    covered, bounds = array_at(memory + _TO_COVERED, _REGIONS, POINT), body_of(handle).rectangle
    gaps = array_at(memory + _TO_GAPS, MOST_PIECES, np.float32)
    search = Search(handle, obstacle, union, covered, bounds, areas, area, gaps, found)
    way = Candidate(Point(0.0, 0.0), NOWHERE, NOWHERE)
    while _blocked(search, way.translation, True):
        tried, way = length(way.translation), next_candidate(union)
        if way.one == NOWHERE:
            penetration = _along_rays(search, tried, reach)
            tally.work = -_WORK  # the rays have cost about as much again
            break
    else:
        penetration = _by_candidate(union, way)
    free(memory)
    return penetration, _WORK - tally.work


@inline
def _by_candidate(union: Union, way: Candidate) -> Penetration:
    """The way out is a sum of the pushes at its one or two contacts, and their moments give its turning."""
    if way.one == NOWHERE:
        return Penetration(0.0, Point(1.0, 0.0), 0.0, Point(0.0, 0.0))
    a, b = (
        contact_on(union.curves[way.one], way.translation),
        contact_on(union.curves[way.other], way.translation),
    )
    # Take the standoff back at both contacts. In a narrow wedge that is far, and not towards the start.
    sine = cross(a.normal, b.normal)
    both = minus(a.normal, scaled(b.normal if abs(sine) > 1e-9 else a.normal, -1.0))
    end = minus(way.translation, scaled(both, 2 * union.standoff / dot(both, both)))
    depth = length(end) if dot(end, way.translation) > 0 else 0.0
    direction = direction_to(end if depth > union.standoff else way.translation)
    of_a, of_b, by_yaw = 1.0, 0.0, cross(a.lever, direction)
    if abs(sine) > 1e-9:
        of_a, of_b = cross(direction, b.normal) / sine, cross(a.normal, direction) / sine
        by_yaw = of_a * cross(a.lever, a.normal) + of_b * cross(b.lever, b.normal)
    return Penetration(depth, direction, by_yaw, a.lever if of_a >= of_b else b.lever)


@inline
def _along_rays(search: Search, start: float, reach: float) -> Penetration:
    """Try rings of places ever farther out, then close in on the first that are free.

    The rays are fixed in the obstacle's frame, so the one that was followed is tried again from farther on.
    """
    best, inner = Penetration(math.nan, Point(1.0, 0.0), 0.0, Point(0.0, 0.0)), start
    for _ in range(_RINGS):
        outer = inner + max(reach / 2, 0.08 * inner, 0.01)
        for ray in range(_RAYS):
            angle = math.tau * ray / _RAYS - math.atan2(search.obstacle.at.sin, search.obstacle.at.cos)
            direction, low, high, middle = Point(math.cos(angle), math.sin(angle)), inner, math.inf, outer
            for _ in range(_HALVINGS):
                tally = search.union.tally
                tally.regions, tally.curves, tally.covered, tally.work = 0, 0, 0, _WORK
                if _blocked(search, scaled(direction, middle), False):
                    low = middle
                else:
                    high = middle
                if high == math.inf or low >= best.depth:
                    break
                middle = (low + high) / 2
            if high < math.inf and not high >= best.depth:
                best = Penetration(high, direction, 0.0, best.lever)
        if not math.isnan(best.depth):
            break
        inner = outer
    return best


@linked(_SEARCH, Point(0.0, 0.0), False)
def _blocked(search: Search, translation: Point, learning: bool) -> bool:
    """Whether the body overlaps there, or room ran out. If `learning`, C-obstacles come to cover it."""
    handle, obstacle, union, covered, bounds, areas, area, gaps, found = search
    tally, rounding = union.tally, bounds.radius + obstacle.inflation
    for centre in covered[: tally.covered]:
        if _lies_over(handle, minus(centre, translation)):
            return True
    x, y = to_world(Point(bounds.middle.x + translation.x, bounds.middle.y + translation.y), obstacle.at)
    at = Transform(x, y, obstacle.at.cos, obstacle.at.sin)
    if area[0] == 0 or not serves(area_at(area[0]), bounds, at, rounding + union.standoff):
        area[0] = area_around(handle, obstacle, bounds, at, areas, found)
        if area[0] == 0:
            tally.work = -1
            return True
        tally.work -= 4 * area_at(area[0]).pieces
    near = surroundings_at(area[0])
    bound_gaps(near, bounds.half, at, rounding if contents_of(handle).filtered else _NO_BOUND, gaps)
    while tally.work >= 0:
        tally.work -= 8 + area_at(near.address).pieces // 4
        code = take_deepest(near, gaps, union.standoff)
        if code == NOWHERE:
            return _enclosed(search, near, translation, learning)
        if _overlaps(search, code, translation):
            break
    return True


@inline
def _lies_over(handle: int, point: Point) -> bool:
    body, counting = body_of(handle), contents_of(handle).counting
    return (
        body.has_interior
        and fill_holding(body.geometry, counting[: len(body.geometry.pieces)], point).piece != NOWHERE
    )


@inline
def _overlaps(search: Search, code: int, translation: Point) -> bool:
    """If so, C-obstacles are added that cover the place or, under a concave body, that surround it."""
    handle, obstacle, union, covered = search.handle, search.obstacle, search.union, search.covered
    body, geometry, tally = body_of(handle).geometry, layer_at(handle, code >> 32).geometry, union.tally
    for region in union.regions[: tally.regions if len(body.pieces) == 1 else 0]:
        if region.label == code:
            return False  # a candidate touches this, but no region covers it
    piece = geometry.pieces[code & 0xFFFFFFFF]
    centre, before = to_local(piece, obstacle.at), tally.regions
    beneath = _lies_over(handle, minus(centre, translation))
    tally.work -= 2 * len(body.pieces)
    for own in body.pieces:
        offset = minus(minus(centre, translation), own)
        near = own.outer + piece.outer + obstacle.inflation + union.standoff
        if is_outline(own) and tally.work >= 0 and (beneath or dot(offset, offset) <= near * near):
            add_region(
                union, convex_of(body, own), obstacle.at, convex_of(geometry, piece), obstacle.inflation
            )
            last = union.regions[tally.regions - 1]
            last.label = code
            if tally.work >= 0 and not (beneath or covers(union, last, translation)):
                tally.regions, tally.curves = tally.regions - 1, last.first
    if beneath and tally.work >= 0:
        covered[tally.covered].x, covered[tally.covered].y = centre
        tally.covered += 1
    return tally.regions > before


@inline
def _enclosed(search: Search, near: Surroundings, translation: Point, learning: bool) -> bool:
    """Whether a part of the body, which crosses no outline, is inside.

    Then a disc about a point of it is all obstacle, and stands in for the interior. The edge that bounds the
    disc is added too, so that a point finds its way out at once: the disc is a hair larger, to lose that tie.
    """
    handle, obstacle, union = search.handle, search.obstacle, search.union
    body = body_of(handle).geometry
    for own in body.pieces:
        point = Point(own.x + translation.x, own.y + translation.y)
        if not (own.leads and holds(handle, obstacle, near, point)):
            continue
        if learning:
            code, distance, work = nearest_edge(handle, obstacle, point, body_of(handle).reach, search.found)
            union.tally.work = union.tally.work - work if code != NOWHERE else -1
            centre = on_stack(1, POINT)
            centre[0].x, centre[0].y = point
            for other in body.pieces if code != NOWHERE else body.pieces[:0]:
                if is_outline(other):
                    add_region(
                        union,
                        convex_of(body, other),
                        Transform(0.0, 0.0, 1.0, 0.0),
                        Convex(centre, distance + union.standoff / 4, 0.0),
                        0.0,
                    )
            if code != NOWHERE and own.inner == 0:
                geometry = layer_at(handle, code >> 32).geometry
                edge = convex_of(geometry, geometry.pieces[code & 0xFFFFFFFF])
                add_region(union, convex_of(body, own), obstacle.at, edge, obstacle.inflation)
            if body_of(handle).has_interior and union.tally.work >= 0:
                search.covered[union.tally.covered].x, search.covered[union.tally.covered].y = point
                union.tally.covered += 1
        return True
    return False
