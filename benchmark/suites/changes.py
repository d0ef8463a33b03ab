"""Scenes that change from one question to the next, and scenes of awkward kinds."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import collision_checker as cc
from collision_checker.scene import with_cells

from .. import workloads
from ..agreement import require
from ..arena import arena
from ..measuring import US, race
from ..rows import Row


def measure() -> Iterator[Row]:
    yield from _new_checker()
    yield from _grids()
    yield from _far_away()
    yield from _many_layers()


def _new_checker() -> Iterator[Row]:
    world, robot = arena(), cc.box(workloads.LENGTH, workloads.WIDTH)
    fixed, [arc] = world.checker.scene, world.arcs(1)
    seen = workloads.world(np.random.default_rng(3), 20)
    live = cc.Scene.from_arrays(*seen)
    calls = {
        "a new `Checker` on a new `a + b`, and one pose": lambda: cc.Checker(fixed + live, robot).is_free(
            arc[0]
        ),
        "the same with `check_path` on an arc": lambda: cc.Checker(fixed + live, robot).check_path(arc),
        "the same, indexing the 20 obstacles of `b` too": lambda: cc.Checker(
            fixed + cc.Scene.from_arrays(*seen), robot
        ).check_path(arc),
    }
    for work, call in calls.items():
        yield from race({US: call}).rows(work, "µs")


def _grids() -> Iterator[Row]:
    rng, cells, aisle = (
        np.random.default_rng(0),
        np.full((2000, 2000), -1, np.int8),
        [(30, 50, 0), (70, 50, 0)],
    )
    cells[500:1500, 500:1500] = 0
    cells[500:950, 500:1500] = (rng.random((450, 1000)) < 0.01) * 100

    def drive(scene: cc.Scene) -> None:
        require(cc.Checker(scene, cc.circle(0.3)).check_path(aisle).free, US, "aisles")

    result = race(
        {
            name: lambda shape=shape: drive(cc.Scene.from_grid(cells, 0.05, cell_shape=shape))
            for name, shape in ((US, "center"), ("squares", "square"))
        }
    )
    yield from result.rows(
        "index 2,000 x 2,000 cells as centres, 75% blocked, and cross them", "ms", at_most=1
    )
    scene, update = cc.Scene.from_grid(cells, 0.05), (rng.random((100, 100)) < 0.01) * 100
    result = race(
        {
            US: partial(with_cells, scene, update, 700, 700),
            "the whole grid": partial(cc.Scene.from_grid, cells, 0.05),
        }
    )
    yield from result.rows("update 100 x 100 of its cells", "ms")


def _far_away() -> Iterator[Row]:
    poses = workloads.poses(np.random.default_rng(0), 100, -1500, -500) * (1, -1, 1)
    result = race(
        {
            f"{count:,} obstacles": partial(arena(count).checker.clearance, poses)
            for count in (100_000, 10_000)
        }
    )
    yield from result.rows("clearance 1 km from 100,000 obstacles, each", "µs", len(poses), at_most=10)


def _many_layers() -> Iterator[Row]:
    world = arena(28 * 36)
    rings, poses = workloads.rings_of(world.vertices, world.offsets), world.poses(1000).tolist()
    joined = cc.Checker(
        sum((cc.Scene(rings[part::28]) for part in range(28)), cc.Scene([])), workloads.FOOTPRINT
    )
    arcs = list(world.arcs(100))
    for name, given in [("is_free", poses), ("collides", poses), ("check_path", arcs)]:
        calls = {US: getattr(joined, name), "one scene": getattr(world.checker, name)}
        result = race(
            {who: lambda call=call, given=given: list(map(call, given)) for who, call in calls.items()}
        )
        yield from result.rows(f"one call of `{name}` on 28 scenes joined by `+`", "µs", len(given))
