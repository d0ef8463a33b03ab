"""Outlines as line segments, a whole layer at a time and no more of them than RViz should get."""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...engine.outlines import HOLE, POLYLINE, Outlines

_ARC_STEP = math.radians(15)
_DOT_LENGTH = 0.03


class Sides(NamedTuple):
    """Edges with the shape to their left. Each is pushed out by its radius, and ends in an arc of `turns`."""

    ends: Array  # (M, 2, 2)
    radii: Array
    turns: Array

    @classmethod
    def sharp(cls, ends: Array) -> "Sides":
        return cls(ends, np.zeros(len(ends)), np.zeros(len(ends)))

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
        turns = (directions[_following(rings)] - directions + 1e-6) % math.tau
        turns = np.where(is_point[kept], math.tau, turns * (turns < math.pi + 1e-3))
        radii = outlines.radii[rings]
        return cls(ends, radii, turns * (radii > 0))

    def segments(self, focus: Array, limit: int) -> Array:
        """At most `limit` segments, (M, 2, 2): those nearest to `focus`."""
        chords = np.ceil(self.turns / _ARC_STEP - 1e-3).astype(np.int64)
        kept = self._nearest(focus, limit, chords + 1)
        ends, radii, turns, chords = self.ends[kept], self.radii[kept], self.turns[kept], chords[kept]
        outward = _directions(ends) - math.pi / 2
        straight = ends + (radii[:, None] * _unit(outward))[:, None]
        straight[(ends[:, 0] == ends[:, 1]).all(axis=1), :, 0] += (-_DOT_LENGTH / 2, _DOT_LENGTH / 2)

        side, chord = _enumerated(chords)
        angles = outward[side, None] + (turns[side] / chords[side])[:, None] * (chord[:, None] + (0, 1))
        return np.concatenate([straight, ends[side, 1:] + radii[side, None, None] * _unit(angles)])

    def _nearest(self, focus: Array, limit: int, costs: Array) -> Array | slice:
        if costs.sum() <= limit:
            return slice(None)
        # To each edge's box, so that a long wall counts as near all along it.
        a, b = self.ends[:, 0] - focus, self.ends[:, 1] - focus
        apart = np.maximum(np.maximum(np.minimum(a, b), -np.maximum(a, b)), 0)
        distances = np.hypot(apart[:, 0], apart[:, 1]) - self.radii
        near = np.argpartition(distances, min(limit, len(distances) - 1))[:limit]
        near = near[np.argsort(distances[near])]
        return near[np.cumsum(costs[near]) <= limit]


def _anticlockwise(outlines: Outlines) -> tuple[Array, Array]:
    """Points and the ring of each. A hole runs clockwise, and a polyline there and back."""
    sizes = np.diff(outlines.offsets)
    rings, places = _enumerated(np.where(outlines.kinds == POLYLINE, np.maximum(2 * sizes - 2, 1), sizes))
    first, last = outlines.offsets[rings], sizes[rings] - 1
    places = last - np.abs(last - places)
    x, y = (outlines.vertices[first + places] - outlines.vertices[first]).T
    after = _following(rings)
    areas = np.bincount(rings, x * y[after] - y * x[after], minlength=len(sizes))
    backwards = ((areas < 0) != (outlines.kinds == HOLE))[rings]
    return outlines.vertices[first + np.where(backwards, last - places, places)], rings


def _enumerated(counts: Array) -> tuple[Array, Array]:
    """For groups of these sizes, each member's group and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]


def _following(rings: Array) -> Array:
    """The index of the next member of the same ring."""
    after = np.arange(1, len(rings) + 1)
    after[np.diff(rings, append=-1) != 0] = np.flatnonzero(np.diff(rings, prepend=-1))
    return after


def _directions(ends: Array) -> Array:
    along = ends[:, 1] - ends[:, 0]
    return np.arctan2(along[:, 1], along[:, 0])


def _unit(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)
