"""Movers from flat arrays, against the same made one by one."""

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.scene import movers_of, scene_of_movers
from collision_checker.shapes import outlines_of

from .common import ROBOT, U, rectangle, wanderings

SHAPES = [
    cc.circle(0.3),
    cc.polyline([(0, 0), (1, 0), (1, 2)], 0.1),
    cc.polygon(U),
    cc.polygon(rectangle(0, 0, 3, 3), [rectangle(1, 1, 2, 2.5)]),
]


def flat_scene(shapes, owners, twists, growths, tracks):
    offsets, ids = np.cumsum([0, *map(len, tracks)]), [f"m{index}" for index in range(len(tracks))]
    arrays = (
        np.array(twists, float),
        np.array(growths, float),
        np.vstack([np.empty((0, 4)), *filter(len, tracks)]),
    )
    return scene_of_movers(outlines_of(shapes, owners), *arrays, offsets, ids, "auto")


def test_they_are_the_movers_that_drifting_and_moving_make():
    rng, shapes, tracks, movers = np.random.default_rng(0), [], [], []
    twists, growths, owners = rng.uniform(-1, 1, (24, 3)), rng.choice([0, 0.1], 24), [*range(1, 24)]
    for index in owners:
        x, y, yaw = start = rng.uniform(0, 40, 3)
        shapes.append(SHAPES[index % 4].at(start))
        steps = np.column_stack([rng.uniform(-2, 2, (3, 2)), rng.choice([0.3, 5, np.pi], 3)])
        poses, times = start + np.vstack([np.zeros(3), steps.cumsum(axis=0)]), np.arange(4.0)
        tracks.append(np.column_stack([times, poses]) if index % 3 else [])
        centred, growth = shapes[-1].at((-x, -y, 0)), growths[index]
        movers.append(
            cc.moving(centred, times, poses - (0, 0, yaw), "continue", growth=growth)
            if index % 3
            else cc.drifting(shapes[-1], twists[index], growth=growth)
        )
    scenes = (
        flat_scene(shapes, owners, twists, growths, [[], *tracks]),
        cc.Scene(movers, [f"m{i}" for i in owners]),
    )
    paths = wanderings(300, 6, 40)
    flat, single = (
        cc.Checker(scene, ROBOT).check_paths(paths, times=range(6), clearance=True) for scene in scenes
    )
    assert 0 < flat.free.sum() < 300
    assert (flat.free.tolist(), flat.obstacle.tolist()) == (single.free.tolist(), single.obstacle.tolist())
    np.testing.assert_allclose(flat.clearance, single.clearance, 0, 1e-3)
    bounds = ([placed.mover.at(4.5).bounds for placed in movers_of(scene)] for scene in scenes)
    np.testing.assert_allclose(*bounds, 0, 1e-9)


@pytest.mark.parametrize(
    ("twist", "growth", "track", "fault"),
    [
        ((np.nan, 0, 0), 0, [], "finite"),
        ((0, 0, 0), -1, [], "growth"),
        ((0, 0, 0), 0, [(0, 0, 0, 0), (1, np.inf, 0, 0)], "finite"),
        ((0, 0, 0), 0, [(0, 0, 0, 0), (0, 1, 0, 0)], r"times\[1\]"),
        ((0, 0, 0), 0, [(0, 0, 0, 0), (1e-20, 1, 0, 0)], "velocity"),
    ],
)
def test_a_fault_names_its_obstacle(twist, growth, track, fault):
    with pytest.raises(ValueError, match=f"obstacle 'm1'.*{fault}"):
        flat_scene(SHAPES[:2], [0, 1], [(1, 0, 0), twist], [0, growth], [[], track])
