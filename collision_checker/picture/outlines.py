"""Shapes as segments and triangles, a whole layer at a time."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.outlines import HOLE, POLYLINE, Outlines
from ..shapes import Shape, outlines_of
from .marks import Canvas, between, enumerated, nearest, unit

_ARC_STEPS = math.radians(5), math.radians(30)


class Rim(NamedTuple):
    """Directed segments that close around a rounded shape. Each end lies a radius out from its centre."""

    centres: Array  # (M, 2, 2)
    outward: Array  # (M, 2, 2)
    radii: Array  # (M, 1, 1)
    is_visible: Array  # the chord that closes the rim at a reflex corner lies inside the shape

    @property
    def segments(self) -> Array:
        return self.centres + self.radii * self.outward


class Sides(NamedTuple):
    """Edges with the shape to their left. Each is pushed out by its radius, and ends in a turn."""

    ends: Array  # (M, 2, 2)
    radii: Array
    turns: Array
    parts: Array  # a polygon and its holes have one number
    rings: Array

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> "Sides":
        return cls.around(outlines_of(shapes, range(len(shapes))))

    @classmethod
    def around(cls, outlines: Outlines) -> "Sides":
        points, rings = _anticlockwise(outlines)
        after = _following(rings)
        moves = (points != points[after]).any(axis=1)
        is_point = np.bincount(rings, moves)[rings] == 0
        kept = moves | (is_point & (after <= np.arange(len(rings))))
        ends, rings = np.stack([points, points[after]], axis=1)[kept], rings[kept]
        directions = _directions(ends)
        # Rounding must not make a right turn of the half turn at a line's end.
        turns = (directions[_following(rings)] - directions + math.pi - 1e-3) % math.tau - math.pi + 1e-3
        turns, parts = np.where(is_point[kept], math.tau, turns), np.cumsum(outlines.kinds != HOLE)[rings]
        sides = cls(ends, outlines.radii[rings], turns, parts, rings)
        # A ring that crosses itself has some of its inside to the right, so it is also drawn as a line.
        windings = np.rint(np.bincount(rings, turns, len(outlines.kinds)) / math.tau)
        is_closed = outlines.kinds != POLYLINE
        tangled = is_closed & (outlines.radii > 0) & (windings != np.where(outlines.kinds == HOLE, -1, 1))
        return sides._beside(cls.around(_as_lines(outlines, tangled))) if tangled.any() else sides

    def grown(self, margin: float) -> "Sides":
        return self._replace(radii=self.radii + margin)

    def cut(self, longest: float) -> "Sides":
        """With no edge longer than this."""
        along = self.ends[:, 1] - self.ends[:, 0]
        counts = 1 + (np.hypot(*along.T) // longest).astype(np.int64)
        side, place = enumerated(counts)
        shares = (place[:, None] + (0, 1)) / counts[side, None]
        ends = self.ends[side, :1] + shares[..., None] * along[side, None]
        return self._taken(side)._replace(ends=ends, turns=self.turns[side] * (shares[:, 1] == 1))

    def meeting(self, bounds: Array) -> "Sides":
        """The parts whose boxes meet the one between these two corners."""
        firsts = np.flatnonzero(np.diff(self.parts, prepend=-1))
        low = np.minimum.reduceat(self.ends[:, 0] - self.radii[:, None], firsts)
        high = np.maximum.reduceat(self.ends[:, 0] + self.radii[:, None], firsts)
        meets = ((low <= bounds[1]) & (high >= bounds[0])).all(axis=1)
        return self._taken(meets.repeat(np.diff(firsts, append=len(self.parts))))

    def loops(self, pixel: float) -> Iterator[list[Array]]:
        """The rim of each part, as rings of points that wind around all that it covers."""
        rim, sides = self.rim(pixel), np.arange(len(self.parts))
        owners = np.append(sides, sides.repeat(self._chords(pixel)))
        # At a reflex corner a loop goes by way of the vertex.
        points = np.concatenate([rim.segments[:, 0], rim.centres[~rim.is_visible, 0]])
        owners = np.append(owners, owners[~rim.is_visible])
        order = np.argsort(owners, kind="stable")
        firsts = np.flatnonzero(np.diff(self.rings[owners[order]], prepend=-1))
        rings = zip(self.parts[owners[order[firsts]]], np.split(points[order], firsts[1:]))
        for _, of_part in itertools.groupby(rings, lambda pair: pair[0]):
            yield [ring for _, ring in of_part]

    @property
    def dots(self) -> Array:
        """The centres of points and circles."""
        return self.ends[self.turns == math.tau, 0]

    def rim(self, pixel: float) -> Rim:
        chords, normals = self._chords(pixel), _directions(self.ends) - math.pi / 2
        side, chord = enumerated(chords)
        angles = normals[side, None] + (self.turns[side] / chords[side])[:, None] * (chord[:, None] + (0, 1))
        return Rim(
            np.concatenate([self.ends, self.ends[side][:, [1, 1]]]),
            unit(np.concatenate([normals[:, None].repeat(2, axis=1), angles])),
            np.append(self.radii, self.radii[side])[:, None, None],
            np.append(np.ones(len(normals), bool), self.turns[side] > 0),
        )

    def segments(self, canvas: Canvas) -> Array:
        rim = self._taken(self._near(canvas, canvas.limit)).rim(canvas.pixel)
        return _dotted(rim.segments[rim.is_visible], canvas)

    def triangles(self, canvas: Canvas) -> Array:
        """A part that crosses itself, or is too intricate for the canvas, is left hollow."""
        near = self._taken(self._near(canvas, canvas.limit // 2))
        is_whole = np.bincount(near.parts)[near.parts] == np.bincount(self.parts)[near.parts]
        rim = near._taken(near.radii > 0).rim(canvas.pixel)
        interior = _interior(near.ends[is_whole], near.parts[is_whole], canvas.limit)
        return canvas.trimmed(np.concatenate([interior, between(rim.centres, rim.segments)]))

    def _taken(self, which: Array | slice) -> "Sides":
        return Sides(*(column[which] for column in self))

    def _beside(self, other: "Sides") -> "Sides":
        other = other._replace(parts=other.parts + self.parts[-1], rings=other.rings + self.rings[-1] + 1)
        return Sides(*map(np.concatenate, zip(self, other)))

    def _chords(self, pixel: float) -> Array:
        """For the arc at the end of each edge, which they leave by a quarter of a pixel."""
        steps = np.clip(np.sqrt(2 * pixel / np.maximum(self.radii, pixel)), *_ARC_STEPS)
        chords = np.where(self.turns < -1e-6, 1, np.ceil(self.turns / steps - 1e-3))
        return (chords * (self.radii > 0)).astype(np.int64)

    def _near(self, canvas: Canvas, limit: int) -> Array | slice:
        costs = self._chords(canvas.pixel) + 1
        if costs.sum() <= limit:
            return slice(None)
        near = nearest(self.ends, canvas.focus, limit)
        return near[np.cumsum(costs[near]) <= limit]


def _as_lines(outlines: Outlines, chosen: Array) -> Outlines:
    """Some of the rings, as polylines that end where they start."""
    sizes = np.diff(outlines.offsets)[chosen]
    lines, places = enumerated(sizes + 1)
    vertices = outlines.vertices[outlines.offsets[:-1][chosen][lines] + places % sizes[lines]]
    offsets, kinds = np.append(0, np.cumsum(sizes + 1)), np.full(len(sizes), POLYLINE)
    return Outlines(vertices, offsets, kinds, outlines.radii[chosen], outlines.owners[chosen])


def _dotted(segments: Array, canvas: Canvas) -> Array:
    """A segment of no length becomes a dot."""
    is_point = (segments[:, 0] == segments[:, 1]).all(axis=1)
    return segments + is_point[:, None, None] * canvas.pixel * np.array([(-2.0, 0), (2, 0)])


def _interior(ends: Array, parts: Array, limit: int) -> Array:
    """Cut each part into slabs at the heights of its vertices, and fill between the edges that cross each."""
    levels, places = np.unique((parts[:, None] + 1j * ends[:, :, 1]).ravel(), return_inverse=True)
    first, rise = places[::2], places[1::2] - places[::2]
    spans = np.abs(rise) * (np.bincount(parts, np.abs(rise))[parts] <= limit)
    edge, step = enumerated(spans)
    slab = (first + np.minimum(rise, 0))[edge] + step
    start, along = ends[edge, 0], ends[edge, 1] - ends[edge, 0]
    ys = levels.imag[slab[:, None] + (0, 1)]
    xs = start[:, :1] + (ys - start[:, 1:]) * (along[:, :1] / along[:, 1:])

    order = np.lexsort((xs[:, 0] + xs[:, 1], slab))
    cuts, edge, slab = np.stack([xs, ys], axis=-1)[order], edge[order], slab[order]
    is_inside = np.cumsum(-np.sign(rise[edge]))[:-1] > 0
    crosses = (np.diff(slab) == 0) & (np.diff(cuts[:, :, 0], axis=0) < -1e-5).any(axis=1)
    is_inside &= ~np.isin(parts[edge[:-1]], parts[edge[:-1][crosses]])
    return between(cuts[:-1][is_inside], cuts[1:][is_inside])


def _anticlockwise(outlines: Outlines) -> tuple[Array, Array]:
    """Points and the ring of each. A hole runs clockwise, and a polyline there and back."""
    sizes = np.diff(outlines.offsets)
    rings, places = enumerated(np.where(outlines.kinds == POLYLINE, np.maximum(2 * sizes - 2, 1), sizes))
    first, last = outlines.offsets[rings], sizes[rings] - 1
    places = last - np.abs(last - places)
    x, y = (outlines.vertices[first + places] - outlines.vertices[first]).T
    after = _following(rings)
    areas = np.bincount(rings, x * y[after] - y * x[after], minlength=len(sizes))
    backwards = ((areas < 0) != (outlines.kinds == HOLE))[rings]
    return outlines.vertices[first + np.where(backwards, last - places, places)], rings


def _following(rings: Array) -> Array:
    """The index of the next member of the same ring."""
    after = np.arange(1, len(rings) + 1)
    after[np.diff(rings, append=-1) != 0] = np.flatnonzero(np.diff(rings, prepend=-1))
    return after


def _directions(ends: Array) -> Array:
    along = ends[:, 1] - ends[:, 0]
    return np.arctan2(along[:, 1], along[:, 0])
