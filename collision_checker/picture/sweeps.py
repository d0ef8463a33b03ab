"""A footprint at poses, and the area that it sweeps between them."""

import math

import numpy as np

from ..core.geometry import POSE, Array, as_records
from ..core.motion import place_along
from ..engine.legs import leg_lengths, leg_turns
from ..engine.transforms import transform_points, unwrapped
from ..shapes import Shape
from .marks import Canvas, between, enumerated
from .outlines import Sides

_TURN_STEP = 1 / 8
"""[rad] An edge half as long as the reach, turned by this, is drawn at most reach / 64 past its sweep."""

_MOST_POSES = 20_000
_HATCH_ANGLE = math.radians(112.5)  # between the directions in which grid planners go


class Body:
    def __init__(self, footprint: Shape, canvas: Canvas) -> None:
        self._canvas, self.sides = canvas, Sides.of([footprint])
        levers = np.hypot(*self.sides.ends[:, 0].T)
        self.reach = float((levers + self.sides.radii).max())
        self._is_disc = not levers.any()
        self._area = self.sides.triangles(canvas)

    def area(self, pose: Array) -> Array:
        return placed(self._area, pose[None])[0]

    def outlines(self, poses: Array, margin: float = 0.0) -> Array:
        segments = self.sides.grown(margin).segments(self._canvas)
        return placed(segments, poses[: self._canvas.limit // max(len(segments), 1)]).reshape(-1, 2, 2)

    def arrow(self, pose: Array) -> Array:
        """A triangle that points ahead, in the middle of the footprint."""
        corners = self.sides.ends[:, 0]
        size = (np.ptp(corners, axis=0) / 2 + self.sides.radii.max()).min()
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        return placed(middle + size * np.array([[(0.8, 0), (-0.55, 0.42), (-0.55, -0.42)]]), pose[None])[0]

    def outline_near(self, pose: Array, point: Array) -> Array:
        pieces = self.sides.cut(max(self.reach / 10, self._canvas.pixel)).segments(self._canvas)
        segments = placed(pieces, pose[None])[0]
        return segments[np.hypot(*(segments.mean(axis=1) - point).T) <= 0.4 * self.reach]

    def key_poses(self, path: Array, arcs: bool) -> Array:
        """Few poses, between which each corner goes straight. Rows are x, y, yaw and margin."""
        path, tolerance = path[:_MOST_POSES], max(self.reach / 64, self._canvas.pixel)
        lengths, turns = leg_lengths(path[:, :3], arcs), leg_turns(path[:, :3])
        counts = np.maximum(np.sqrt(lengths * turns / (8 * tolerance)) * arcs, 1)
        totals = np.append(0, np.ceil(np.maximum(counts, turns / _TURN_STEP * (not self._is_disc))).cumsum())
        stations = np.interp(np.arange(min(totals[-1] + 1, _MOST_POSES)), totals, np.arange(len(path)))
        poses = poses_at(path, stations, arcs)
        poses[:, 2] *= not self._is_disc
        margins = np.interp(stations, np.arange(len(path)), path[:, 3])
        return _simplified(np.column_stack([poses, margins]), self.reach, tolerance)

    def sweep(self, poses: Array, growth: Array | float = 0.0) -> Array:
        """Triangles that cover it along its key poses, as far as the canvas allows.

        Whatever it comes to cover, one of its edges has passed over on the way out.
        """
        canvas, growths = self._canvas, np.broadcast_to(growth, len(poses))
        most = float(growths.max())
        rim = self.sides.cut(max(self.reach / 2, canvas.pixel)).grown(most).rim(4 * canvas.pixel)
        count = 2 + 2 * canvas.limit // len(rim.radii)
        local = rim.segments + (growths[:count] - most)[:, None, None, None] * rim.outward
        edges = placed(local, poses[:count])
        start = self.sides.grown(growths[0]).triangles(canvas) if growths[0] else self._area
        return np.concatenate([placed(start, poses[:1])[0], between(edges[:-1], edges[1:])])[: canvas.limit]


def placed(points: Array, poses: Array) -> Array:
    """(M, K, 2) points at each of N poses, or (N, M, K, 2) each at its own."""
    as_complex = np.ascontiguousarray(points).view(np.complex128)
    x, y, yaw = poses.T[:3, :, None, None, None]
    return np.ascontiguousarray(as_complex * np.exp(1j * yaw) + (x + 1j * y)).view(np.float64)


def poses_at(path: Array, stations: Array, arcs: bool) -> Array:
    """Station 2.5 is half way from pose 2 to pose 3. The yaws are unwrapped."""
    given, poses = np.vstack([path[:, :3], path[-1, :3]]), np.empty((len(stations), 3))
    place_along(as_records(np.ascontiguousarray(given), POSE), arcs, stations, as_records(poses, POSE))
    poses[:, 2] = unwrapped(poses[:, 2])
    return poses


def hatched(triangles: Array, canvas: Canvas) -> Array:
    """Parallel segments across their union."""
    if not len(triangles):
        return np.empty((0, 2, 2))
    spacing, origin = canvas.letter / 3, triangles[0, 0]
    turned = transform_points(triangles.reshape(-1, 2) - origin, (0, 0, -_HATCH_ANGLE)) / spacing
    along, across = turned.reshape(-1, 3, 2).T
    first = np.ceil(across.min(axis=0))
    counts = np.minimum(np.ceil(across.max(axis=0)) - first, canvas.limit).astype(np.int64)
    triangle, place = enumerated(counts[np.cumsum(counts) <= 8 * canvas.limit])
    stripe = first[triangle] + place
    u, v = along[:, triangle], across[:, triangle] - stripe
    u_next, v_next = np.roll(u, 1, axis=0), np.roll(v, 1, axis=0)
    crosses = (v > 0) != (v_next > 0)
    at = u + (u_next - u) * v / np.where(crosses, v - v_next, 1)

    # With the stripes laid end to end, one running maximum joins the pieces of each.
    shift = stripe * (np.ptp(along) + 1)
    low, high = np.where(crosses, at, np.inf).min(axis=0), np.where(crosses, at, -np.inf).max(axis=0)
    order = np.argsort(low + shift)[: np.count_nonzero(low <= high)]
    low, high, stripe, shift = low[order], high[order], stripe[order], shift[order]
    reached = np.maximum.accumulate(high + shift)
    starts = np.flatnonzero(low + shift > np.append(-np.inf, reached)[:-1] + 0.01)
    ends = np.stack([low[starts], stripe[starts], np.maximum.reduceat(high, starts), stripe[starts]], axis=1)
    return canvas.trimmed(placed(spacing * ends.reshape(-1, 2, 2), np.array([(*origin, _HATCH_ANGLE)]))[0])


def _simplified(poses: Array, reach: float, tolerance: float) -> Array:
    """As by Douglas and Peucker, but a stretch is split at its middle, so that all take a few rounds."""
    columns = ((poses - poses[0]) * (1, 1, reach, 1)).T.copy()
    progress = np.append(0, (np.hypot(*np.diff(columns[:2])) + 1e-9 * reach + 1e-9).cumsum())
    progress[1:] += np.abs(np.diff(columns[2])).cumsum()
    kept = np.unique([0, len(poses) - 1])
    while len(kept) < len(poses):
        errors = sum((np.interp(progress, progress[kept], each[kept]) - each) ** 2 for each in columns)
        is_coarse = np.maximum.reduceat(errors, kept[:-1]) > tolerance**2
        is_coarse |= np.abs(np.diff(poses[kept, 2])) > 1.01 * _TURN_STEP
        middles = ((kept[:-1] + kept[1:]) // 2)[is_coarse & (np.diff(kept) > 1)]
        if not len(middles):
            break
        kept = np.sort(np.append(kept, middles))
    return poses[kept]
