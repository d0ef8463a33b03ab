"""Compile ahead of the first query."""

import numpy as np

from .checker import Checker
from .conflicts import find_conflicts
from .core.geometry import POSE, as_records
from .core.motion import place_along
from .engine.batches import one_path
from .engine.headings import unset_yaws
from .engine.legs import leg_turns
from .guard import Guard
from .guard.memory import Memory
from .guard.rays import cloud, fan
from .jit import load_kernels
from .movers import drifting, moving
from .overlaps import SweepAndPrune, overlapping_pairs
from .scene import Scene
from .shapes import box


def warm_up_checks() -> None:
    """All that scenes and checkers run."""
    robot = box(1.0, 1.0)
    still = Scene([robot], broadphase="spatial_hash") + Scene.from_grid([[100]], 1.0)
    checker = Checker(still, robot)
    checker.collides(np.zeros((1, 3)))
    checker.clearance(np.zeros((1, 3)))
    checker.check_path(np.zeros((1, 3)))
    checker.check_paths(np.zeros((1, 1, 3)))
    Scene.from_grid([[100]], 1.0, cell_shape="center")
    Scene.from_points([(0, 0)]).without(inside=robot | robot)
    long_path = np.zeros((5000, 2))
    movers = [drifting(robot, (0, 0, 0)), moving(robot, [0], [(0, 0, 0)])]
    Checker(movers, robot).check_path(long_path, times=long_path[:, 0])
    unset_yaws(one_path(np.zeros((1, 3)), None))
    poses = as_records(np.zeros((2, 3)), POSE)
    place_along(poses, False, np.zeros(2), poses)
    leg_turns(np.zeros((2, 3)))


def warm_up_guard() -> None:
    """All that a guard runs."""
    warm_up_checks()
    _warm_up_proof()
    _warm_up_memory()


def _warm_up_proof() -> None:
    robot = box(1.0, 1.0)
    for gap in (0.01, 1.0):  # within the margin, and outside it
        Guard(robot).limit(Scene([robot]), (1 + gap, 0, 0), (0, 0, 0), (1, 0, 0))


def _warm_up_memory() -> None:
    memory, ends = Memory(), np.ones((1, 3))
    memory.move((0, 0, 0), box(1.0, 1.0))
    memory.add(fan(np.zeros(3), ends, np.ones(1, bool), np.zeros(1, bool), 0.0))
    memory.add(cloud(np.zeros(3), -ends, np.ones(1, bool), 0.1))
    memory.remembered()


def _warm_up_pairs() -> None:
    boxes, sweep = np.zeros((2, 4)), SweepAndPrune()
    overlapping_pairs(boxes, "spatial_hash")
    for _ in range(2):
        sweep.pairs(boxes)
    find_conflicts([drifting(box(1.0, 1.0), (0, 0, 0))], horizon=1.0)


def _warm_up_stretches() -> None:
    checker, path = Checker([box(1.0, 1.0)], box(1.0, 1.0)), np.array([(0.0, 0, 0), (3, 0, 0), (4, 0, 0)])
    checker.blocked_stretches(path)
    checker.clearance_along(path)
    checker.clearance_along(np.linspace(path[1], path[2], 100))


STEPS = (warm_up_checks, _warm_up_proof, _warm_up_memory, load_kernels, _warm_up_pairs, _warm_up_stretches)
"""Between them they call every 2D kernel. None needs another, so several processes can share them."""


def warm_up() -> None:
    """Compile every 2D kernel, or load it from the cache. No query compiles anything afterwards."""
    for step in STEPS:
        step()
