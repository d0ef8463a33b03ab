import dataclasses
import pickle

import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, STRAIGHT, assert_same, wall

CHECKER = cc.Checker(cc.Scene([wall(3), cc.circle(0.2, (0, 3))], ids=[("wall", 1), "drum"]), ROBOT)
BLOCKED, PASSING = [(0, 0, 0), (1, 0, 0), (4, 0, 0)], [(-3, 2, 0), (-2, 2, 0), (-0.5, 2, 0), (-0.5, 0, 0)]


def test_the_status_codes_are_fixed():
    assert {status.name: int(status) for status in cc.Status} == {"UNKNOWN": 0, "FREE": 1, "COLLISION": 2}


def test_nothing_can_be_mistaken_for_a_boolean():
    result = CHECKER.check_path(BLOCKED)
    for value in (result, result.status, CHECKER.check_paths([BLOCKED])):
        with pytest.raises(TypeError, match=r"\.free"):
            bool(value)
    assert result.free is False


def test_a_collision_says_where_when_and_with_what():
    result = CHECKER.check_path(BLOCKED, times=(10, 11, 13))
    assert (result.status, result.reason_code) == (cc.Status.COLLISION, cc.Reason.OBSTACLE)
    assert (result.obstacle, result.obstacle_index, result.segment) == (("wall", 1), 0, 1)
    assert "wall" in result.reason
    numbers = (result.fraction, result.travelled, result.time, result.clearance, result.point[0])
    assert numbers == pytest.approx((0.5, 2.5, 12, 0, 3), abs=1e-4)
    assert [*result.pose, *result.normal] == pytest.approx([2.5, 0, 0, 1, 0], abs=1e-4)
    assert abs(result.point[1]) <= 0.3


def test_clearance_says_where_the_path_comes_closest_and_to_what():
    result = CHECKER.check_path(PASSING, clearance=True)
    assert (result.free, result.reason, result.obstacle) == (True, "", "drum")
    assert 0.499 <= result.clearance <= 0.5
    found = [result.segment + result.fraction, result.travelled, *result.pose, *result.point, *result.normal]
    assert found == pytest.approx([2, 2.5, -0.5, 2, 0, 0, 2.8, 0, 1], abs=0.01)


@pytest.mark.parametrize("path", [PASSING, []], ids=["free", "unknown"])
def test_what_was_not_computed_is_nan(path):
    result = CHECKER.check_path(path)
    numbers = [result.fraction, result.travelled, result.time, result.clearance, result.s]
    assert np.isnan([*numbers, *result.pose, *result.point, *result.normal]).all()
    assert (result.segment, result.obstacle, result.obstacle_index) == (-1, None, -1)


def test_an_untimed_contact_has_no_time():
    assert np.isnan(CHECKER.check_path(STRAIGHT).time)


def test_a_batch_has_the_same_fields_as_arrays():
    results = CHECKER.check_paths([BLOCKED, PASSING, []], clearance=True)
    for name in ["free", *(field.name for field in dataclasses.fields(cc.PathResult))]:
        column = getattr(results, name)
        assert isinstance(column, np.ndarray)
        for row in range(-3, 3):
            np.testing.assert_array_equal(np.asarray(column[row]), np.asarray(getattr(results[row], name)))
    with pytest.raises(IndexError):
        results[3]
    with pytest.raises(TypeError, match="slice"):
        results[:1]


def test_checkers_and_results_can_go_to_another_process():
    result = pickle.loads(pickle.dumps(CHECKER)).check_path(PASSING, clearance=True)
    assert_same(pickle.loads(pickle.dumps(result)), CHECKER.check_path(PASSING, clearance=True))


def test_a_path_of_one_pose_is_at_its_fraction_zero():
    checker = cc.Checker([cc.box(1, 1)], cc.box(1, 0.5))
    paths = np.random.default_rng(7).uniform(-3, 3, (40, 1, 3))
    assert not checker.check_paths(paths, clearance=True).fraction.any()
