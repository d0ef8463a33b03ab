"""The CommonRoad Drivability Checker, by its batch calls. It takes convex obstacles fastest as triangles."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from commonroad_dc import pycrcc
from commonroad_dc.collision.trajectory_queries import trajectory_queries
from numpy.typing import NDArray

from ..traffic import Vehicle
from ..workloads import FOOTPRINT, rings_of


class CommonRoad:
    name = "CommonRoad"

    def __init__(self, vertices: NDArray, offsets: NDArray) -> None:
        self._obstacles = pycrcc.ShapeGroup()
        for ring in rings_of(vertices, offsets):
            first, *rest = ring.tolist()
            for second, third in pairwise(rest):
                self._obstacles.add_shape(pycrcc.Triangle(*first, *second, *third))

    def collides(self, poses: NDArray) -> NDArray:
        return self._first_step(_batch(poses[:, None], FOOTPRINT)) >= 0

    def first_blocked(self, paths: NDArray) -> NDArray:
        batch = _batch(paths, FOOTPRINT)
        batch.preprocess_()
        return self._first_step(batch)

    def _first_step(self, batch: Any) -> NDArray:
        return np.array(
            trajectory_queries.trajectories_collision_static_obstacles(
                batch.to_tvobstacle(), self._obstacles, method="grid", num_cells=32, auto_orientation=False
            )
        )


class CommonRoadTraffic:
    """With `swept`, each box covers the move to the next time step; otherwise only the steps are tested."""

    def __init__(self, vehicles: Sequence[Vehicle], time_step: float, swept: bool) -> None:
        self._swept = swept
        self._vehicles = [
            self._occupancies(vehicle.poses[None], vehicle.corners, round(vehicle.times[0] / time_step))[0]
            for vehicle in vehicles
        ]

    def first_step(self, paths: NDArray, footprint: NDArray) -> NDArray:
        trajectories = self._occupancies(paths, footprint, 0)
        return np.array(
            trajectory_queries.trajectories_collision_dynamic_obstacles(
                trajectories, self._vehicles, method="box2d"
            )
        )

    def _occupancies(self, paths: NDArray, footprint: NDArray, first_step: int) -> list[Any]:
        batch = _batch(paths, footprint, first_step)
        if self._swept:
            batch.preprocess_()
        return batch.to_tvobstacle()


def _batch(paths: NDArray, footprint: NDArray, first_step: int = 0) -> Any:
    steps = np.full(len(paths), first_step, np.int32)
    return pycrcc.OBBTrajectoryBatch(paths.reshape(len(paths), -1), steps, *footprint.max(axis=0))
