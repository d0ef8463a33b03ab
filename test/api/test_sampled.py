import numpy as np
import pytest

import collision_checker as cc

from ..oracle import Region, gaps_at, least_gaps
from .common import ROBOT, ROBOT_REGION, STRAIGHT, U, clutter, rectangle, wall, wanderings


def test_samples_miss_a_thin_wall_and_do_not_claim_a_proof():
    result = cc.Checker([wall(2)], ROBOT).check_path(STRAIGHT, "sampled", clearance=True)
    assert (result.free, result.proved, result.s) == (True, False, 4)
    assert result.clearance == pytest.approx(1.48)


def test_a_step_finds_it_at_the_first_sample_that_touches():
    result = cc.Checker([wall(2.1)], ROBOT).check_path(STRAIGHT, "sampled", step=0.25)
    assert (result.status, result.proved, result.segment) == (cc.Status.COLLISION, True, 0)
    assert 1.6 <= result.travelled <= 1.85
    assert result.s <= 0.25


@pytest.mark.parametrize(("x", "station"), [(0, 0), (4, 1), (8, 2)])
def test_every_given_pose_is_a_sample(x, station):
    result = cc.Checker([wall(x)], ROBOT).check_path([*STRAIGHT, (8, 0, 0)], "sampled")
    assert (result.status, result.segment + result.fraction) == (cc.Status.COLLISION, station)


def test_s_counts_the_swing_of_the_corners():
    checker, turn = cc.Checker([cc.circle(0.01, (0, 0.55))], ROBOT), [(0, 0, 0), (0, 0, np.pi / 2)]
    assert checker.check_path(turn, "sampled").s == pytest.approx(np.hypot(0.5, 0.3) * np.pi / 2)
    assert checker.check_path(turn, "sampled").free
    assert checker.check_path(turn, "sampled", step=0.02).status == cc.Status.COLLISION


@pytest.mark.parametrize("clearance", [False, True])
@pytest.mark.parametrize(("margin", "proved"), [(0, True), (0.099, True), (0.101, False)])
def test_free_is_proved_when_the_gap_less_half_of_s_exceeds_the_margin(margin, proved, clearance):
    checker = cc.Checker([rectangle(-9, 0.5, 9, 1)], ROBOT, margin)
    result = checker.check_path(np.linspace(*STRAIGHT, 21), "sampled", clearance=clearance)
    assert (result.free, result.proved, result.s) == (True, proved, pytest.approx(0.2))


def test_samples_and_their_bound_agree_with_the_oracle():
    rings, paths = clutter(20, side=15), wanderings(150, 6, side=15)
    regions = [Region(ring) for ring in rings]
    results = cc.Checker(rings, ROBOT, 0.05).check_paths(paths, "sampled", clearance=True)
    sampled, free = gaps_at(ROBOT_REGION, regions, paths).reshape(len(paths), -1), results.free
    np.testing.assert_array_equal(free, sampled.min(axis=1) > 0.05)
    np.testing.assert_array_equal(
        (results.segment + results.fraction)[~free], (sampled <= 0.05).argmax(axis=1)[~free]
    )
    np.testing.assert_allclose(results.clearance[free], sampled.min(axis=1)[free], atol=1e-9)
    np.testing.assert_array_equal(results.proved[free], (results.clearance - results.s / 2 > 0.05)[free])
    assert (least_gaps(ROBOT_REGION, regions, paths) >= results.clearance - results.s / 2)[free].all()


def test_with_a_point_it_is_the_classic_test_of_points_in_polygons():
    checker, over_an_arm = cc.Checker([U], cc.circle(0)), [(0, 0), (0, 2)]
    assert checker.check_path(over_an_arm, "sampled").free
    assert not checker.check_path([(0, 0), (0, 0.75)], "sampled").free
    assert checker.check_path(over_an_arm).fraction == pytest.approx(0.25, abs=1e-4)


def test_samples_are_charged_where_nothing_is_near():
    checker = cc.Checker([cc.polyline([(0, 1), (10, 1)])], cc.circle(0.25), budget=100_000)
    result = checker.check_path([(0, 0, 0), (10, 0, 0)], mode="sampled", step=1e-5)
    assert result.reason_code == cc.Reason.BUDGET
