"""Whole jobs of any size. Each makes its input, and returns the call that does the work and checks it."""

from collections.abc import Callable

import numpy as np

import collision_checker as cc

from . import workloads
from .agreement import require
from .arena import arena, checker_for

Job = Callable[[], None]


def obstacles(count: int) -> Job:
    """Index them, and check an arc for every ten."""
    world = arena(count)
    arcs = world.arcs(count // 10)
    return lambda: _answered(checker_for(world.vertices, world.offsets).check_paths(arcs))


def vertices(count: int) -> Job:
    """Index one wavy ring, and drive a lap just outside it, measuring clearance."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radius = count * 0.01
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ring, lap = circle * (radius + 0.2 * np.sin(np.arange(count) / 3))[:, None], circle[::10] * (radius + 1)
    return lambda: _free(cc.Checker([ring], workloads.FOOTPRINT).check_path(lap, clearance=True))


def poses_in_path(count: int) -> Job:
    """Laps of a ring road among posts, 5 cm to a pose, measuring clearance."""
    angles = np.arange(count) * 0.05 / 50
    path = np.column_stack([50 * np.sin(angles), -50 * np.cos(angles), angles])
    posts = [cc.circle(0.2, (r * np.cos(post), r * np.sin(post))) for post in range(300) for r in (48.5, 52)]
    checker = cc.Checker(posts, workloads.FOOTPRINT)
    return lambda: _free(checker.check_path(path, clearance=True))


def poses_in_batch(count: int) -> Job:
    world = arena()
    arcs = world.arcs(count // 100)
    return lambda: _answered(world.checker.check_paths(arcs))


def cells(count: int) -> Job:
    """Index a square map of racks and stray cells, and drive down an aisle."""
    side, rng = round(count**0.5), np.random.default_rng(0)
    rows, columns = np.arange(side) % 80, np.arange(side) % 200
    grid = np.outer(rows >= 60, columns >= 40).astype(np.int8) * 100
    grid[rng.integers(60, side, count // 1000), rng.integers(side, size=count // 1000)] = 100
    aisle = [(1, 1.5, 0), (side * 0.05 - 1, 1.5, 0)]
    return lambda: _free(cc.Checker(cc.Scene.from_grid(grid, 0.05), workloads.FOOTPRINT).check_path(aisle))


def _answered(results: cc.PathResults) -> None:
    require(results.status != cc.Status.UNKNOWN, "UNKNOWN", "paths")


def _free(result: cc.PathResult) -> None:
    require(result.free, repr(result.reason), "free paths")
