"""Shapely, by its array functions. It has no motion, so a segment is the hull of its two poses."""

import cmath
from collections.abc import Callable, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from ..workloads import FOOTPRINT

_RUN = 100


class Shapely:
    name = "Shapely"

    def __init__(self, vertices: NDArray, offsets: NDArray, footprint: NDArray = FOOTPRINT) -> None:
        self._obstacles = _polygons(vertices, offsets)
        shapely.prepare(self._obstacles)
        self._tree = shapely.STRtree(self._obstacles)
        self._ring = np.vstack([footprint, footprint[:1]]) @ [1, 1j]

    def collides(self, poses: NDArray) -> NDArray:
        return self._hit(self._robots(poses), lambda robots: robots)

    def is_free(self, pose: tuple[float, float, float]) -> bool:
        """For a single pose, the tree's own predicate is the fastest."""
        corners = self._ring * cmath.rect(1, pose[2]) + complex(pose[0], pose[1])
        return len(self._tree.query(shapely.polygons(corners.view(float).reshape(-1, 2)), "intersects")) == 0

    def first_blocked(self, paths: NDArray) -> NDArray:
        corners = self._corners(paths)[..., :-1, :]
        both = np.concatenate([corners[:, :-1], corners[:, 1:]], axis=2)
        chains = shapely.linestrings(both.reshape(-1, *both.shape[2:]))
        hits = self._hit(chains, shapely.convex_hull).reshape(len(paths), -1)
        return np.where(hits.any(axis=1), hits.argmax(axis=1), -1)

    def each_is_free(self, paths: Sequence[NDArray]) -> list[bool]:
        """A call for each path."""
        return [
            self._edge_is_free(path) if len(path) == 2 else self.first_blocked(path[None])[0] < 0
            for path in paths
        ]

    def _edge_is_free(self, edge: NDArray) -> bool:
        """For one hull, plain Python and the tree's own predicate are the fastest."""
        ring = self._ring[:-1].tolist()
        corners = [
            complex(x, y) + cmath.rect(1, yaw) * corner for x, y, yaw in edge.tolist() for corner in ring
        ]
        hull = shapely.convex_hull(shapely.linestrings([(corner.real, corner.imag) for corner in corners]))
        return len(self._tree.query(hull, "intersects")) == 0

    def clearance_at_poses(self, paths: NDArray) -> NDArray:
        """Asking for a run of poses at once, as one geometry, is faster than for each."""
        count, length, _ = paths.shape
        runs = np.tile(np.arange(length) % _RUN == 0, count).cumsum().reshape(count, length) - 1
        groups = shapely.multipolygons(self._robots(paths.reshape(-1, 3)), indices=runs.ravel())
        _, gaps = self._tree.query_nearest(groups, return_distance=True, all_matches=False)
        return np.minimum.reduceat(gaps, runs[:, 0])

    @staticmethod
    def pairs(boxes: NDArray) -> NDArray:
        diagonals = shapely.linestrings(boxes.reshape(-1, 2, 2))
        pairs = shapely.STRtree(diagonals).query(diagonals)
        return pairs[:, pairs[0] < pairs[1]].T

    def _corners(self, poses: NDArray) -> NDArray:
        placed = poses[..., :1] + 1j * poses[..., 1:2] + np.exp(1j * poses[..., 2:]) * self._ring
        return placed[..., None].view(float)

    def _robots(self, poses: NDArray) -> NDArray:
        return _polygons(self._corners(poses).reshape(-1, 2), np.arange(len(poses) + 1) * len(self._ring))

    def _hit(self, shapes: NDArray, fill: Callable[[NDArray], NDArray]) -> NDArray:
        """Only shapes whose box meets an obstacle's are filled."""
        shape, obstacle = self._tree.query(shapes)
        hits = np.zeros(len(shapes), bool)
        hits[shape[shapely.intersects(self._obstacles[obstacle], fill(shapes[shape]))]] = True
        return hits


def _polygons(vertices: NDArray, offsets: NDArray) -> NDArray:
    return shapely.from_ragged_array(
        shapely.GeometryType.POLYGON, vertices, (offsets, np.arange(len(offsets)))
    )
