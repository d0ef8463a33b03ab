"""Coal, which is 3D: each shape is a prism. Its Python interface takes one object at a time."""

import coal
import numpy as np
from numpy.typing import NDArray

from ..workloads import LENGTH, WIDTH, rings_of

_HEIGHT = 10.0


class Coal:
    name = "Coal"

    def __init__(self, vertices: NDArray, offsets: NDArray) -> None:
        self._obstacles = [coal.CollisionObject(_prism(ring)) for ring in rings_of(vertices, offsets)]
        self._manager = coal.DynamicAABBTreeCollisionManager()
        for obstacle in self._obstacles:
            self._manager.registerObject(obstacle)
        self._manager.setup()
        self._robot = coal.CollisionObject(coal.Box(LENGTH, WIDTH, _HEIGHT))

    def collides(self, poses: NDArray) -> NDArray:
        rotations = np.zeros((len(poses), 3, 3))
        rotations[:, 0, 0] = rotations[:, 1, 1] = np.cos(poses[:, 2])
        rotations[:, 1, 0] = np.sin(poses[:, 2])
        rotations[:, 0, 1], rotations[:, 2, 2] = -rotations[:, 1, 0], 1
        callback, hits = coal.CollisionCallBackDefault(), []
        data = callback.data
        for rotation, position in zip(rotations, poses * (1, 1, 0)):
            self._robot.setTransform(coal.Transform3s(rotation, position))
            self._robot.computeAABB()
            self._manager.collide(self._robot, callback)
            hits.append(data.result.isCollision())
        return np.array(hits)


def _prism(ring: NDArray) -> coal.ConvexBase:
    points = coal.StdVec_Vec3s()
    points.extend([np.array([x, y, z]) for z in (-_HEIGHT / 2, _HEIGHT / 2) for x, y in ring.tolist()])
    return coal.Convex.convexHull(points, False, None)
