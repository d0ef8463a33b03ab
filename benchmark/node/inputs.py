"""The benchmark's world, and a plan and a fan of arcs in it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import collision_checker as cc

from .. import workloads

_OBSTACLES = _ARCS = _PLAN_POSES = 1000


class Inputs(NamedTuple):
    polygons: list[NDArray]
    plan: NDArray  # free, so that all of it has to be checked
    arcs: NDArray


def make_inputs() -> Inputs:
    rng = np.random.default_rng(0)
    vertices, offsets = workloads.world(rng, _OBSTACLES)
    polygons = np.split(vertices, offsets[1:-1])
    checker = checker_of(polygons)
    starts = workloads.poses(rng, 2 * _ARCS)
    starts = starts[~checker.collides(starts)][:_ARCS]
    return Inputs(polygons, _wander(rng, checker), workloads.arcs(rng, starts))


def checker_of(polygons: list[NDArray]) -> cc.Checker:
    return cc.Checker(cc.Scene(polygons), workloads.FOOTPRINT)


def _wander(rng: Generator, checker: cc.Checker) -> NDArray:
    """Free arcs end to end from the middle of the world, starting again at a dead end."""
    side = workloads.side_of_world(_OBSTACLES)
    plan = np.empty((0, 3))
    while len(plan) < _PLAN_POSES:
        plan = plan if len(plan) else workloads.poses(rng, 1, 0.4 * side, 0.6 * side)
        arcs = workloads.arcs(rng, plan[-1:].repeat(20, axis=0))
        free = arcs[checker.check_paths(arcs, clearance=True).clearance > 0.05]
        plan = np.vstack([plan, free[0, 1:]]) if len(free) else plan[:0]
    return plan[:_PLAN_POSES]
