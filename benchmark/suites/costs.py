"""Poses and arcs on real maps: verdicts for every kind of footprint, and a controller's rollouts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

import collision_checker as cc
from collision_checker.scene import layers_of

from .. import workloads
from ..agreement import require
from ..measuring import US, race
from ..rows import Row

HALF_FORKLIFT = np.array([(-0.6, 0.4), (0.3, 0.4), (0.3, 0.3), (1.2, 0.3), (1.2, 0.2), (0.3, 0.2)])
FOOTPRINTS = {
    "box": workloads.FOOTPRINT,
    "round": cc.circle(0.3),
    "forklift": np.vstack([HALF_FORKLIFT, HALF_FORKLIFT[::-1] * (1, -1)]),
}
STARTS = {
    "in the open": (4.0, 7.0, 0.0),
    "past a pillar": (6.2, 4.7, 0.0),
    "towards a pallet": (13.0, 5.0, 0.0),
    "in an aisle 1.7 m wide": (16.8, 3.0, np.pi / 2),
}
LIMIT = 0.5
FIELD = "three discs in a distance field, by numpy"


def measure(data: Path) -> Iterator[Row]:
    yield from _warehouse(data / "nav2_maps" / "warehouse.yaml")
    depot = cc.load_scene(data / "nav2_maps" / "depot.yaml", unknown="free")
    yield from _arcs(depot)
    yield from _depot(depot)


def _arcs(depot: cc.Scene) -> Iterator[Row]:
    checker, rng = cc.Checker(depot, workloads.FOOTPRINT), np.random.default_rng(0)
    starts = _poses_on(depot, 5000)
    arcs = workloads.arcs(rng, starts[~checker.collides(starts)][:1000])
    for what, clearance in [("first contact", False), ("clearance", True)]:
        result = race({US: partial(checker.check_paths, arcs, clearance=clearance)})
        yield from result.rows(f"depot: 1,000 arcs of 100 poses, {what}, each", "µs", len(arcs))


def _poses_on(scene: cc.Scene, count: int) -> NDArray:
    [grid] = (layer.grid for layer in layers_of(scene) if layer.grid)
    size = np.array(grid.kinds.shape[::-1]) * grid.resolution
    return workloads.poses(np.random.default_rng(0), count, high=1) * (*size, 1) + grid.origin


def _warehouse(file: Path) -> Iterator[Row]:
    for cell_shape, names in [("square", FOOTPRINTS), ("center", ["box", "round"])]:
        scene = cc.load_scene(file, cell_shape=cell_shape)
        poses = _poses_on(scene, 100_000)
        for name in names:
            checker = cc.Checker(scene, FOOTPRINTS[name])
            result = race({US: partial(checker.collides, poses)})
            sample = checker.check_paths(poses[:500, None]).free
            require(sample != result.answers[US][:500], "`check_paths`", "poses")
            yield from result.rows(
                f"warehouse of {cell_shape}s: 100,000 poses, {name}, each", "ns", len(poses)
            )


def _rollouts(start: tuple[float, float, float]) -> NDArray:
    """2,000 of 56 steps of 50 ms, as Nav2's MPPI controller draws by default."""
    rng = np.random.default_rng(0)
    speed, turning = rng.normal(size=(2, 2000, 1)) + rng.normal(size=(2, 2000, 56))
    yaw = start[2] + np.cumsum(0.4 * turning * 0.05, axis=1)
    way = np.cumsum(np.clip(0.3 + 0.2 * speed, -0.35, 0.5) * 0.05 * np.exp(1j * yaw), axis=1)
    return np.stack([start[0] + way.real, start[1] + way.imag, yaw], axis=-1)


def _depot(scene: cc.Scene) -> Iterator[Row]:
    [grid] = (layer.grid for layer in layers_of(scene) if layer.grid)
    field = ndimage.distance_transform_edt(grid.kinds == 0) * grid.resolution
    checker = cc.Checker(scene, cc.box(0.8, 0.5))

    def three_discs(poses: NDArray) -> NDArray:
        x, y, cos, sin = poses[..., 0], poses[..., 1], np.cos(poses[..., 2]), np.sin(poses[..., 2])
        scale, least = 1 / grid.resolution, np.inf
        for ahead in (-0.27, 0.0, 0.27):
            cell = ((y + ahead * sin) * scale).astype(int), ((x + ahead * cos) * scale).astype(int)
            least = np.minimum(least, field[cell])
        return np.minimum(least - 0.28, LIMIT)

    for place, start in STARTS.items():
        poses = _rollouts(start)
        result = race(
            {US: partial(checker.clearance, poses, limit=LIMIT), FIELD: partial(three_discs, poses)}
        )
        exact, rough = result.answers.values()
        require(abs(np.maximum(exact, 0) - np.maximum(rough, 0)) < 0.2, FIELD, "clearances")
        note = f"{np.mean(exact < LIMIT):.0%} are within the limit, and {np.mean(exact < 0):.0%} overlap."
        yield from result.rows(
            f"depot: 2,000 x 56 poses {place}, each", "ns", exact.size, at_most=4, note=note
        )
