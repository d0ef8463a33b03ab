"""The one outline of a shape whose parts may overlap, cross themselves or be rounded.

Every side is cut where another meets it. A stretch is outline if the shape lies on just one side of it.
"""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from .core.geometry import Array
from .overlaps import overlapping_pairs
from .shapes import Part, Shape, polygon

_BULGE = 1e-5
"""Metres by which the chords that stand for a rounded corner may be off it."""

_MOST_CHORDS = 2048
"""To a full turn. Past a radius of 8 m they are farther off."""

_SNAPS = (1e-9, 3e-8, 1e-6)
"""Metres within which two points are one. The next is tried if round-off has left an outline open."""


class Stretches(NamedTuple):
    """(M, 2) starts and ends, as complex numbers."""

    outline: Array  # with the shape to its left
    spikes: Array  # with it on neither side


def outline_within(shape: Shape) -> Array:
    """(M, 2, 2) segments that bound the shape. Rounded corners are cut by chords."""
    area = Shape(piece for part in shape.parts for piece in _sharp_parts(part, covers=False))
    return _xy(np.concatenate(_stretches(area, _snap_for(area, _SNAPS[0]))))


def geometry_of(shape: Shape) -> dict[str, Any]:
    """As a valid GeoJSON geometry that covers the shape."""
    members = [_thin_geometry(part) for part in shape.parts if _is_thin(part)]
    if wide := [part for part in shape.parts if not _is_thin(part)]:
        polygons, spikes = _polygons(Shape(piece for part in wide for piece in _sharp_parts(part, True)))
        members += [{"type": "LineString", "coordinates": line} for line in _xy(spikes).tolist()]
        if len(polygons) == 1:
            members.append({"type": "Polygon", "coordinates": polygons[0]})
        elif polygons:
            members.append({"type": "MultiPolygon", "coordinates": polygons})
    members = members or [{"type": "Point", "coordinates": shape.parts[0].points[0].tolist()}]
    return members[0] if len(members) == 1 else {"type": "GeometryCollection", "geometries": members}


def _is_thin(part: Part) -> bool:
    return not part.radius and not (part.closed and len(np.unique(part.points, axis=0)) > 2)


def _thin_geometry(part: Part) -> dict[str, Any]:
    if (part.points == part.points[0]).all():
        return {"type": "Point", "coordinates": part.points[0].tolist()}
    return {"type": "LineString", "coordinates": part.points.tolist()}


def _xy(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1)


def _snap_for(shape: Shape, least: float) -> float:
    return least + 64 * math.ulp(max(map(abs, shape.bounds)))


def _sharp_parts(part: Part, covers: bool) -> list[Part]:
    """Polygons that hold the part if it `covers`, and else lie in it."""
    if not part.radius:
        return [part]
    rings = (part.points, *part.holes)
    chains = [np.vstack([ring, ring[:1]]) for ring in rings] if part.closed else [part.points]
    strokes = [Part(_xy(_stroke(chain @ [1, 1j], part.radius, covers)), (), 0.0, True) for chain in chains]
    return strokes + [part._replace(radius=0.0)] * part.closed


def _stroke(chain: Array, radius: float, covers: bool) -> Array:
    """A ring along the chain and back, which by the non-zero rule fills all within the radius of it."""
    corners = np.concatenate([chain, chain[::-1]])
    moves = corners != np.roll(corners, 1)
    corners = corners[moves] if moves.any() else corners[:1]
    arriving, leaving = corners - np.roll(corners, 1), np.roll(corners, -1) - corners
    turns = np.angle(leaving * arriving.conj()) if moves.any() else np.array([math.tau])
    turns[turns < 1e-9 - math.pi] = math.pi  # the end of a line
    widest = min(max(2 * math.acos(radius / (radius + _BULGE)), math.tau / _MOST_CHORDS), math.pi / 4)
    ring = []
    for corner, onset, turn in zip(corners, np.angle(arriving) - math.pi / 2, turns):
        count = math.ceil(turn / widest)
        if turn <= 0:
            between = np.zeros(1)
        elif covers:
            between = np.exp(1j * turn * (np.arange(count) + 0.5) / count) / math.cos(turn / count / 2)
        else:
            between = np.exp(1j * turn * np.arange(1, count) / count)
        ring.append(
            corner + radius * np.exp(1j * onset) * np.concatenate([[1], between, [np.exp(1j * turn)]])
        )
    return np.concatenate(ring)


def _stretches(area: Shape, snap: float) -> Stretches:
    rings = [ring @ [1, 1j] for part in area.parts for ring in (part.points, *part.holes)]
    sides = np.concatenate([np.column_stack([ring, np.roll(ring, -1)]) for ring in rings])
    stretches = _cut_where_they_meet(sides[sides[:, 0] != sides[:, 1]], snap)
    middles, along = stretches.mean(axis=1), stretches[:, 1] - stretches[:, 0]
    aside = 0.5j * snap * along / np.abs(along)
    is_left, is_right = (area.contains(_xy(middles + way * aside)) for way in (1, -1))
    outline = np.concatenate([stretches[is_left & ~is_right], stretches[is_right & ~is_left, ::-1]])
    return Stretches(outline, stretches[~is_left & ~is_right])


def _near_pairs(segments: Array, snap: float) -> Array:
    ends = _xy(segments)
    boxes = np.hstack([ends.min(axis=1) - snap / 2, ends.max(axis=1) + snap / 2])
    return overlapping_pairs(boxes, "sweep_and_prune")


def _cut_where_they_meet(sides: Array, snap: float) -> Array:
    pairs = _near_pairs(sides, snap)
    own, other = np.concatenate([pairs, pairs[:, ::-1]]).T
    lengths = np.abs(sides[:, 1] - sides[:, 0])
    directions = (sides[:, 1] - sides[:, 0]) / lengths
    # The other's ends, with this side as the real axis.
    a, b = ((sides[other] - sides[own, :1]) * directions[own, None].conj()).T
    a_touches, b_touches = np.abs(a.imag) <= snap, np.abs(b.imag) <= snap
    crosses = (a.imag * b.imag < 0) & ~a_touches & ~b_touches
    crossings = a.real[crosses] + (b - a).real[crosses] * a.imag[crosses] / (a - b).imag[crosses]
    cut = np.concatenate([own[a_touches], own[b_touches], own[crosses]])
    at = np.concatenate([a.real[a_touches], b.real[b_touches], crossings])
    is_within = (at > snap) & (at < lengths[cut] - snap)
    cut, at, every = cut[is_within], at[is_within], np.arange(len(sides))
    points = np.concatenate([sides[:, 0], sides[cut, 0] + at * directions[cut], sides[:, 1]])
    numbers = np.concatenate([every, cut, every])
    order = np.lexsort((np.concatenate([0 * lengths, at, lengths]), numbers))
    points, numbers = points[order], numbers[order]
    stretches = np.column_stack([points[:-1], points[1:]])
    return stretches[(numbers[:-1] == numbers[1:]) & (points[:-1] != points[1:])]


def _polygons(area: Shape) -> tuple[list[Any], Array]:
    """Each as its shell and its holes; and the lines that stick out of them."""
    for least in _SNAPS:
        snap = _snap_for(area, least)
        outline, spikes = _stretches(area, snap)
        if (rings := _rings(outline, 2 * snap)) is not None:
            return _nested(rings), spikes[np.abs(spikes[:, 1] - spikes[:, 0]) > 16 * snap]
    raise ValueError("the outlines of the shape's parts run too close together to be joined: use its parts")


def _rings(outline: Array, snap: float) -> list[Array] | None:
    """Closed, and each passes no point twice. None if the stretches do not close."""
    points, nodes = outline.ravel(), np.arange(outline.size)
    first, second = _near_pairs(points[:, None], snap).T
    while (nodes[first] != nodes[second]).any():
        np.minimum.at(nodes, second, nodes[first])
        np.minimum.at(nodes, first, nodes[second])
    links = {(start, end) for start, end in nodes.reshape(-1, 2).tolist()}
    onward = defaultdict(list)
    for start, end in sorted(links):
        if (end, start) not in links:
            onward[start].append(end)
    rings = []
    for origin in list(onward):
        walk, places, heading = [origin], {origin: 0}, 1.0
        while len(walk) > 1 or onward[origin]:
            if not (ways := onward[walk[-1]]):
                return None
            # The sharpest left turn keeps apart two areas that touch at a point.
            steps = points[ways] - points[walk[-1]]
            way = int(np.angle(steps / heading).argmax())
            node, heading = ways.pop(way), steps[way]
            if node in places:
                rings.append(points[[*walk[places[node] :], node]])
                while walk[-1] != node:
                    del places[walk.pop()]
            else:
                places[node] = len(walk)
                walk.append(node)
    return rings


def _nested(rings: list[Array]) -> list[Any]:
    """Each clockwise ring is a hole of the smallest other that holds it."""

    def area(ring: Array) -> float:
        spokes = ring - ring[0]
        return float((spokes[:-1].conj() * spokes[1:]).imag.sum())

    holes, polygons = [ring for ring in rings if area(ring) < 0], []
    for shell in sorted((ring for ring in rings if area(ring) > 0), key=area):
        is_held = polygon(_xy(shell)).contains(_xy(np.array([hole[:2].mean() for hole in holes], complex)))
        polygons.append(
            [_xy(ring).tolist() for ring in (shell, *(h for h, held in zip(holes, is_held) if held))]
        )
        holes = [hole for hole, held in zip(holes, is_held) if not held]
    return polygons
