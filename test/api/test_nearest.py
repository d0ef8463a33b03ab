"""Costs for rollouts, gradients, and the way out of an overlap."""

import numpy as np
import pytest
import shapely

import collision_checker as cc

from ..filtering import filtered, unfiltered
from .common import CORNERS, ROBOT, U

BLOCK = np.zeros((120, 120), int)
BLOCK[30:90, 30:90] = 100
DENTED = [(1.5, 1.5), (4.5, 1.5), (4.5, 4.5), (3.2, 4.5), (3, 4.2), (2.8, 4.5), (1.5, 4.5)]
RAGGED = np.where(np.random.default_rng(0).random(BLOCK.shape) < 0.3, 0, BLOCK)
BLOCKS = {
    "squares": lambda: cc.Scene.from_grid(BLOCK, 0.05, outside="free"),
    "centres": lambda: cc.Scene.from_grid(BLOCK, 0.05, outside="free", cell_shape="center"),
    "ragged": lambda: cc.Scene.from_grid(RAGGED, 0.05, outside="free"),
    "dented": lambda: cc.Scene([DENTED]),
    "rounded": lambda: cc.Scene([cc.polygon((np.array(DENTED) - 3) * 0.8 + 3, radius=0.3)]),
    "cloud": lambda: cc.Scene([shapely.MultiPoint(np.argwhere(BLOCK)[::3] * 0.05 + 0.025)]),
    "mover": lambda: cc.Scene([cc.drifting(cc.polygon(DENTED).at((-1, 0, 0)), (0.5, 0, 0), growth=0.005)]),
    "outside": lambda: cc.Scene([cc.outside(cc.polygon(np.array(CORNERS) * 40, [DENTED]))]),
}
FOOTPRINTS = {"box": ROBOT, "round": cc.circle(0.3, (0.1, 0)), "concave": np.array(U) * 0.25}
NOW = 2.0


@pytest.mark.parametrize("footprint", FOOTPRINTS)
@pytest.mark.parametrize("block", BLOCKS)
def test_the_depth_grows_steadily_and_its_gradient_leads_out(block, footprint):
    checker = cc.Checker(BLOCKS[block](), FOOTPRINTS[footprint])
    pushed = np.linspace((0.3, 2.9, 0.3), (2.5, 2.9, 0.3), 23)
    assert np.diff(checker.clearance(pushed, NOW)) == pytest.approx(-0.1, abs=0.035)

    poses = np.random.default_rng(0).uniform((1.6, 1.6, -3), (4.4, 4.4, 3), (10, 3))
    assert checker.collides(poses, NOW).all()
    for _ in range(40):
        near = checker.nearest(poses, NOW)
        steps = near.gradient / np.linalg.norm(near.gradient, axis=1, keepdims=True)
        poses += 0.1 * steps * (near.clearance <= 0)[:, None]
    assert not checker.collides(poses, NOW).any()


def test_the_way_out_of_a_corner_is_diagonal():
    checker = cc.Checker([cc.outside(cc.box(10, 10))], ROBOT)
    near = checker.nearest((4.53, 4.74, 0))
    assert near.clearance == pytest.approx(-0.05)
    assert near.gradient[:2] == pytest.approx((-0.6, -0.8))


@pytest.mark.parametrize("offset", [0, 4e6])
@pytest.mark.parametrize("footprint", [cc.box(1, 0.5), cc.circle(0.25), cc.capsule((0, 0), (0.5, 0), 0)])
def test_neither_a_limit_nor_the_filter_changes_an_exact_touch_or_tie(footprint, offset):
    rng = np.random.default_rng(0)
    scene = cc.Scene.from_grid((rng.random((6, 6)) < 0.3) * 100, 0.5, (offset, offset, 0), outside="free")
    poses = rng.integers(-2, 26, (600, 3)) * (0.125, 0.125, np.pi / 2) + (offset, offset, 0)
    poses[::3, :2] += rng.choice([-1e-9, -1e-12, 3e-10], (200, 2))
    plain = unfiltered(cc.Checker(scene, footprint))
    exact = plain.clearance(poses)
    for checker in (plain, filtered(cc.Checker(scene, footprint), poses)):
        gaps = checker.clearance(poses)
        np.testing.assert_array_equal(np.maximum(gaps, 0), np.maximum(exact, 0))
        np.testing.assert_allclose(gaps, exact, atol=1e-12)
        for limit in (0, 1e-9, 0.125, np.inf):
            np.testing.assert_array_equal(checker.clearance(poses, limit=limit), np.minimum(gaps, limit))


def test_an_empty_scene_in_a_sum_hides_no_depth():
    nothing = cc.Scene.from_arrays(np.empty((0, 2)), [0])
    assert cc.Checker(nothing + BLOCKS["squares"](), ROBOT).clearance((2, 3, 0)) == pytest.approx(-1)


def test_a_robot_that_fits_nowhere_still_has_a_depth():
    assert -1 < cc.Checker([cc.outside(cc.box(10, 0.5))], ROBOT).clearance((0, 0, 0)) < 0
    assert cc.Checker(cc.Scene.from_grid([[100]], 1.0), ROBOT).clearance((0, 0, 0)) == -np.inf


def test_far_inside_a_crowd_of_points_the_way_out_is_found_along_rays():
    scene = cc.Scene.from_grid(np.full((600, 600), 100), 0.05, outside="free", cell_shape="center")
    near = cc.Checker(scene, cc.circle(0.3)).nearest((10, 15, 0))
    assert near.clearance == pytest.approx(-10.275, abs=0.01)
    assert near.gradient == pytest.approx((-1, 0, 0), abs=0.01)


def test_nearest_names_the_point_and_the_obstacle():
    scene = cc.Scene([cc.circle(1, (-5, 0))]) + cc.Scene([cc.circle(0.5, (2, 0.2))], ids=["post"])
    near = cc.Checker(scene, ROBOT).nearest([(0, 0, 0), (-3, 0, 0), (0, 9, 0), (np.nan, 0, 0)], limit=2)
    assert near.obstacle.tolist() == ["post", 0, None, None]
    assert near.obstacle_index.tolist() == [1, 0, -1, -1]
    np.testing.assert_allclose(near.clearance, [1, 0.5, 2, np.nan])
    np.testing.assert_allclose(near.gradient, [(-1, 0, 0.2), (1, 0, 0), (0, 0, 0), [np.nan] * 3], atol=1e-12)
    np.testing.assert_allclose(near.point, [(1.5, 0.2), (-4, 0), [np.nan] * 2, [np.nan] * 2], atol=1e-12)
    np.testing.assert_allclose(near.normal[:2], [(1, 0), (-1, 0)], atol=1e-12)


@pytest.mark.parametrize("shape", [(), (0,), (5,), (4, 5), (2, 0, 5), (2, 3, 5)])
def test_answers_have_the_shape_of_the_poses(shape):
    checker = cc.Checker([cc.drifting(cc.circle(1), (1, 0, 0)), cc.circle(1, (0, 4))], ROBOT)
    poses = np.random.default_rng(0).uniform(-3, 5, (*shape, 3))
    times = np.linspace(0, 4, shape[-1]) if shape else 1.0
    near, flat = checker.nearest(poses, times), zip(poses.reshape(-1, 3), np.broadcast_to(times, shape).flat)
    expected = np.reshape([checker.clearance(pose, time) for pose, time in flat], shape)
    assert np.array_equal(near.clearance, expected)
    np.testing.assert_array_equal(checker.clearance(poses, times, limit=1), np.minimum(expected, 1))
    assert np.array_equal(checker.collides(poses, times), expected <= 0)
    assert (near.gradient.shape, near.point.shape, np.shape(near.obstacle)) == (
        (*shape, 3),
        (*shape, 2),
        shape,
    )


def test_one_pose_at_many_times():
    checker = cc.Checker([cc.moving(cc.circle(1), [0, 4], [(-4, 0, 0), (0, 0, 0)], "vanish")], ROBOT)
    np.testing.assert_allclose(checker.clearance((0, 0, 0), [0, 2, 5, np.nan]), [2.5, 0.5, np.inf, np.nan])
    assert checker.collides((0, 0, 0), [0, 3, 5, np.inf]).tolist() == [False, True, False, True]


@pytest.mark.parametrize("method", ["clearance", "nearest"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"poses": np.zeros((4, 5, 2))}, r"poses must have the shape .* not \(4, 5, 2\)"),
        ({"poses": 1.0}, "poses must have the shape"),
        ({"times": np.zeros(4)}, r"times of the shape \(4,\) do not fit"),
        ({"times": "now"}, "times must be"),
        *(({"limit": limit}, "limit must be") for limit in (-1, np.nan, None, "1", [1, 2])),
    ],
)
def test_a_bad_argument_is_named(method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(cc.Checker([], ROBOT), method)(**{"poses": np.zeros((4, 5, 3)), **arguments})


def test_clearance_far_from_every_obstacle():
    rng = np.random.default_rng(0)
    posts = rng.uniform(0, 100, (2000, 2))
    checker = cc.Checker(cc.Scene.from_arrays(posts, np.arange(2001)), cc.circle(0.5))
    far = 10 ** rng.uniform(2, 7, 200) * 1j ** rng.choice([0, 0.5, 1, *rng.uniform(0, 4, 5)], 200)
    expected = np.abs(far[:, None] - posts @ [1, 1j]).min(axis=1) - 0.5
    np.testing.assert_allclose(
        checker.clearance(np.column_stack([far.real, far.imag, far.real])), expected, 1e-12
    )
