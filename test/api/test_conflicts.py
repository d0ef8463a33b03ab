import numpy as np
import pytest

import collision_checker as cc

from .common import U

BALL = cc.circle(0.5)


def going(start, end, times=(0, 10), after="stay"):
    return cc.moving(BALL, times, [(*start, 0), (*end, 0)], after)


def assert_conflicts(found, expected):
    assert list(zip(found.a, found.b)) == [(a, b) for a, b, _ in expected]
    for time, (*_, exact) in zip(found.time, expected):
        assert exact - 1e-3 <= time <= exact


def test_every_pair_that_meets_and_when_first():
    fleet = [going((0, 0), (10, 0)), going((0, 5), (10, 5)), going((10, 0), (0, 0)), going((8, 0), (8, 0))]
    assert_conflicts(cc.find_conflicts(fleet), [(0, 2, 4.5), (0, 3, 7), (2, 3, 1)])
    assert_conflicts(cc.find_conflicts(fleet, horizon=5), [(0, 2, 4.5), (2, 3, 1)])


def test_crossing_at_different_times_is_no_conflict():
    assert len(cc.find_conflicts([going((-2, 0), (8, 0)), going((0, -8), (0, 2))])) == 0


def test_a_margin():
    fleet = [going((0, 0), (10, 0)), going((10, 0), (0, 0))]
    assert_conflicts(cc.find_conflicts(fleet, margin=2), [(0, 1, 3.5)])


def test_a_pair_that_meets_again_comes_once():
    shuttle = cc.moving(BALL, range(40), [(50 * (-1) ** step, 0, 0) for step in range(40)])
    assert_conflicts(cc.find_conflicts([shuttle, going((0, 0), (0, 0))]), [(0, 1, 0.49)])


@pytest.mark.parametrize(("after", "expected"), [("stay", [(0, 1, 7)]), ("vanish", [])])
def test_a_vanished_mover_meets_nobody(after, expected):
    assert_conflicts(
        cc.find_conflicts([going((0, 0), (10, 0)), going((8, 3), (8, 0), (0, 2), after)]), expected
    )


def test_one_inside_another_from_the_start():
    hall = cc.moving(np.array(U) * 10, [0], [(0, 0, 0)])
    assert_conflicts(cc.find_conflicts([going((15, 0), (16, 0)), hall, going((0, 0), (1, 0))]), [(0, 1, 0)])


@pytest.mark.parametrize("endless", [cc.drifting(BALL, (1, 0, 0)), going((0, 0), (10, 0), after="continue")])
def test_endless_motion_needs_a_horizon(endless):
    fleet = [endless, going((21, 0), (21, 0))]
    with pytest.raises(ValueError, match="horizon="):
        cc.find_conflicts(fleet)
    assert_conflicts(cc.find_conflicts(fleet, horizon=30), [(0, 1, 20)])


@pytest.mark.parametrize("side", [1, -1])
def test_a_half_turn_is_checked_both_ways(side):
    arm = cc.moving([(0, 0), (2, 0)], (0, 1), [(0, 0, 0), (0, 0, np.pi)])
    post = cc.moving([(0, side)], [0], [(0, 0, 0)])
    assert_conflicts(cc.find_conflicts([arm, post]), [(0, 1, 0.5)])
    assert_conflicts(cc.find_conflicts([post, arm]), [(0, 1, 0.5)])


def test_points_that_stand_still():
    assert_conflicts(cc.find_conflicts([cc.moving([(0, 0)], [0], [(1, 1, 0)])] * 2), [(0, 1, 0)])


def test_too_few_to_meet():
    assert len(cc.find_conflicts([])) == len(cc.find_conflicts([going((0, 0), (1, 0))])) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"movers": [BALL]}, r"movers\[0\].*moving\(\)"),
        ({"movers": None}, "movers"),
        ({"horizon": np.inf}, "horizon"),
        ({"margin": -1}, "margin"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        cc.find_conflicts(**{"movers": [going((0, 0), (1, 0))], **options})
