"""A world from the workloads, with our checker in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import collision_checker as cc

from . import workloads


class Arena(NamedTuple):
    vertices: NDArray
    offsets: NDArray
    checker: cc.Checker

    def poses(self, count: int) -> NDArray:
        side = workloads.side_of_world(len(self.offsets) - 1)
        return workloads.poses(np.random.default_rng(1), count, high=side)

    def arcs(self, count: int) -> NDArray:
        """Arcs of 100 poses, from free starts all over the world."""
        starts = self.poses(2 * count + 10)
        return workloads.arcs(np.random.default_rng(2), starts[~self.checker.collides(starts)][:count])


def checker_for(vertices: NDArray, offsets: NDArray) -> cc.Checker:
    return cc.Checker(cc.Scene.from_arrays(vertices, offsets), workloads.FOOTPRINT)


def arena(obstacles: int = 1000) -> Arena:
    vertices, offsets = workloads.world(np.random.default_rng(0), obstacles)
    return Arena(vertices, offsets, checker_for(vertices, offsets))
