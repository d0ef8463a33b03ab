import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, assert_same, rectangle

CORRIDOR = cc.Checker([rectangle(0.4, 1, 1, 3), rectangle(-1, 1, -0.4, 3)], ROBOT)
NORTH = np.array([(0, 0, 0), (0, 2, 0), (0, 4, 0), (0, 5, 0)], float)


def test_given_is_the_default_and_the_result_says_which_was_used():
    given, tangent = CORRIDOR.check_path(NORTH), CORRIDOR.check_path(NORTH, heading="tangent")
    assert (given.heading, given.free, tangent.heading, tangent.free) == ("given", False, "tangent", True)


@pytest.mark.parametrize("heading", ["given", "tangent", "auto"])
def test_points_are_always_driven_facing_along(heading):
    result = CORRIDOR.check_path(NORTH[:, :2], heading=heading, clearance=True)
    assert_same(result, CORRIDOR.check_path(NORTH, heading="tangent", clearance=True))


def test_tangent_turns_on_the_spot_at_a_corner():
    post = (2 + 0.57 * np.cos(-0.2), 0.57 * np.sin(-0.2))
    result = cc.Checker([[post]], ROBOT).check_path([(0, 0), (1, 0), (2, 0), (2, 2)])
    assert result.status == cc.Status.COLLISION
    assert (result.segment + result.fraction, result.travelled) == pytest.approx((2, 2))
    assert result.pose == pytest.approx((2, 0, -0.2 + np.arccos(0.5 / 0.57)), abs=1e-3)


def test_a_contact_after_turns_is_on_the_callers_own_segment():
    result = cc.Checker([[(3.5, 1)]], ROBOT).check_path([(0, 0), (1, 0), (1, 0), (1, 1), (5, 1)])
    assert (result.segment, result.fraction, result.travelled) == pytest.approx((3, 0.5, 4), abs=1e-3)


@pytest.mark.parametrize("mode", [{}, {"mode": "sampled", "step": 0.01}])
@pytest.mark.parametrize("side", [1, -1])
def test_an_exact_half_turn_is_checked_both_ways(side, mode):
    checker = cc.Checker([cc.circle(0.1, (3, 0.8 * side))], cc.capsule((0, 0), (1, 0), 0.1))
    assert checker.check_path([(0, 0), (3, 0), (0, 0)], **mode).status == cc.Status.COLLISION
    assert checker.check_path([(0, 0), (3, 0), (0, -0.01 * side)], **mode).free


@pytest.mark.parametrize("jitter", [(0, 0), (1e-9, 0), (-1e-5, -1e-5)])
def test_a_segment_too_short_for_a_direction_keeps_the_heading(jitter):
    assert CORRIDOR.check_path(
        [(0, 1.5), np.add((0, 1.5), jitter), (0, 2), np.add((0, 2), jitter), (0, 4)]
    ).free


def test_many_short_segments_still_have_a_direction():
    assert CORRIDOR.check_path(np.linspace((0, 1.9), (0, 2), 1001)).free


@pytest.mark.parametrize(
    ("yaws", "heading"),
    [
        ((0, 0, 0, 0), "tangent"),
        ((0, 0, 0, 2), "tangent"),
        ((0.7, 0.7, 0.7, 0), "tangent"),
        ((np.pi, -np.pi, np.pi, 0), "tangent"),
        ((np.pi / 2, np.pi / 2, np.pi / 2, 0), "given"),
        ((0, 0.1, 0, 0), "given"),
        ((0, 0), "given"),
    ],
)
def test_auto_is_tangent_only_when_yaws_look_unset(yaws, heading):
    path = np.column_stack([NORTH[: len(yaws), :2], yaws])
    assert CORRIDOR.check_path(path, heading="auto").heading == heading


def test_auto_ends_with_a_turn_to_the_last_yaw():
    into_corridor = [(0, 0, 0), (0, 1, 0), (0, 2, 0)]
    result = CORRIDOR.check_path(into_corridor, heading="auto")
    assert (result.status, result.segment, result.fraction) == (cc.Status.COLLISION, 1, 1)
    assert CORRIDOR.check_path(into_corridor, heading="tangent").free


def test_a_batch_decides_for_each_path():
    paths = [NORTH, NORTH[:2], NORTH[:, :2], [], NORTH * np.nan]
    results = CORRIDOR.check_paths(paths, heading="auto")
    assert results.heading[:3].tolist() == ["tangent", "given", "tangent"]
    assert results.status.tolist() == [1, 2, 1, 0, 0]
