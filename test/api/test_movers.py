import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, STRAIGHT, U, assert_same, rectangle, wall

BALL = cc.circle(0.2)
WAIT = [(0, 0, 0), (0, 0, 0)]


def check(obstacle, path, times, **options):
    return cc.Checker([obstacle], ROBOT).check_path(path, times=times, **options)


def assert_contact(result, time):
    assert result.status == cc.Status.COLLISION
    assert time - 1e-3 <= result.time <= time


@pytest.mark.parametrize(
    "bullet",
    [cc.moving(BALL, (0, 1), [(0, -50, 0), (0, 50, 0)]), cc.drifting(BALL.at((0, -50, 0)), (0, 100, 0))],
    ids=["moving", "drifting"],
)
def test_a_fast_obstacle_that_crosses_between_two_time_steps(bullet):
    result = check(bullet, WAIT, (0, 1))
    assert_contact(result, 0.495)
    assert [*result.point, *result.normal] == pytest.approx([0, -0.3, 0, -1], abs=1e-3)
    sampled = check(bullet, WAIT, (0, 1), mode="sampled")
    assert not (sampled.free and sampled.proved)


def test_one_path_is_blocked_at_one_speed_and_free_at_another():
    forklift = cc.moving(BALL, (0, 0.7, 4), [(2, -2, 0), (2, -1.3, 0), (2, 2, 0)])
    results = cc.Checker([forklift], ROBOT).check_paths([STRAIGHT] * 2, times=[(0, 4), (0, 1)])
    assert results.free.tolist() == [False, True]


def test_clearance_is_the_least_in_space_and_time():
    checker = cc.Checker([cc.drifting(BALL.at((4, -2, 0)), (0, 1, 0))], BALL)
    result = checker.check_path([(0, 0, 0), (8, 0, 0)], times=(0, 8), clearance=True)
    assert 0 <= np.sqrt(2) - 0.4 - result.clearance <= 1e-3
    assert (result.time, result.obstacle) == (pytest.approx(3, abs=0.05), 0)


def test_waiting_lets_it_pass():
    crossing = cc.drifting(BALL.at((2, -2, 0)), (0, 1, 0))
    assert check(crossing, [(0, 0, 0), *STRAIGHT], (0, 3, 7)).free


def test_a_track_waits_at_its_first_pose():
    assert_contact(check(cc.moving(BALL, (50, 60), [(2, 0, 0), (2, 9, 0)]), STRAIGHT, (0, 4)), 1.3)


@pytest.mark.parametrize(("after", "time"), [("stay", 3.3), ("continue", 2.65), ("vanish", None)])
def test_after_its_track(after, time):
    result = check(cc.moving(BALL, (0, 2), [(6, 0, 0), (4, 0, 0)], after), STRAIGHT, (0, 4))
    if time is None:
        assert result.free
    else:
        assert_contact(result, time)


def test_it_is_still_there_at_the_moment_that_it_vanishes():
    ghost = cc.moving(BALL, (0, 1), WAIT, "vanish")
    assert_contact(check(ghost, STRAIGHT, (1, 2)), 1)
    assert check(ghost, STRAIGHT, (1.001, 2), clearance=True).clearance == np.inf


def test_it_can_be_drawn_at_a_closest_approach_just_as_it_vanishes():
    for end in np.linspace(0.5, 3, 50):
        ghost = cc.moving(BALL, (0, end), [(9, 0, 0)] * 2, "vanish")
        result = check(ghost, STRAIGHT, (-0.3, 3.7), clearance=True)
        assert result.time == pytest.approx(end)
        assert ghost.at(result.time) is not None


def test_a_last_turn_that_takes_no_time_is_checked_whatever_the_times_round_to():
    checker = cc.Checker([cc.drifting([(4, 0.55)], (0, 0, 0))], ROBOT)
    times = [(start / 10, end / 10, end / 10) for start in range(10) for end in range(10, 40)]
    results = checker.check_paths([[*STRAIGHT, (4, 0, 1.5)]] * len(times), times=times)
    assert [clock for clock, result in zip(times, results) if result.status != cc.Status.COLLISION] == []


def test_a_track_takes_the_shorter_turn():
    arm = cc.moving([(0, 0), (2, 0)], (0, 1), [(-2, 0, 3), (-2, 0, -3)])
    assert check(arm, WAIT, (0, 1)).free


def test_a_drifter_spins_about_its_centroid_through_any_angle():
    # The extra vertices pull the mean of the points aside, but not the centroid.
    plank = cc.polygon([(9, 0), (9.1, 0), (9.2, 0), (11, 0), (11, 0.2), (9, 0.2)])
    spinner = cc.drifting(plank, (1, 0, 2.5 * np.pi))
    assert spinner.at(1).bounds == pytest.approx((10.9, -0.9, 11.1, 1.1))
    dot = cc.Checker([cc.drifting(plank, (0, 0, 2 * np.pi))], cc.circle(0))
    assert_contact(dot.check_path([(10, 0.6, 0)] * 2, times=(0, 1)), np.arccos(0.2) / (2 * np.pi))


def test_growth_widens_an_obstacle_as_its_prediction_ages():
    assert_contact(check(cc.drifting(BALL.at((2, 0, 0)), (0, 0, 0), growth=0.1), WAIT, (0, 20)), 13)
    assert_contact(check(cc.moving(BALL, [5], [(2, 0, 0)], growth=0.1), WAIT, (0, 20)), 18)


def test_inside_a_concave_mover():
    hall = cc.drifting(np.array(U) * 10, (0, 0, 0))
    assert check(hall, WAIT, (0, 1), clearance=True).clearance == pytest.approx(4.7, abs=1e-3)
    assert_contact(check(hall, [(15, 0, 0)], [0]), 0)


def test_movers_stand_beside_still_obstacles():
    shapes, ids = [wall(3), cc.drifting(BALL.at((1, -2, 0)), (0, 1, 0))], ["wall", "person"]
    layered = cc.Scene(shapes[:1], ids[:1]) + cc.Scene(shapes[1:], ids[1:])
    for scene in (cc.Scene(shapes, ids), layered):
        results = cc.Checker(scene, ROBOT).check_paths([STRAIGHT] * 2, times=[(0, 1), (0, 8)])
        assert results.obstacle.tolist() == ids


def test_times_may_be_since_the_epoch():
    now = 1.8e9
    assert_contact(check(cc.moving(BALL, (now, now + 4), STRAIGHT[::-1]), WAIT, (now, now + 9)), now + 3.3)


def test_times_in_any_form():
    checker, paths = cc.Checker([cc.drifting(wall(5), (-1, 0, 0))], ROBOT), np.array([STRAIGHT, WAIT])
    shared = checker.check_paths(paths, times=(0, 6))
    assert shared.time == pytest.approx([2.7, 4.5], abs=1e-3)
    assert_same(shared, checker.check_paths(paths, times=[(0, 6)] * 2))
    assert_same(shared, checker.check_paths(list(paths), times=(0, 6)))
    assert_same(shared, checker.check_paths(paths.reshape(-1, 3), times=(0, 6, 0, 6), offsets=(0, 2, 4)))


@pytest.mark.parametrize("times", [(1, 0), (0, np.nan), (0, np.inf), (0, 2e10)])
def test_bad_times_spoil_only_their_own_path(times):
    checker = cc.Checker([cc.drifting(wall(9), (1, 0, 0))], ROBOT)
    bad, good = checker.check_paths([STRAIGHT] * 2, times=[times, (0, 1)])
    assert (bad.status, bad.reason_code, good.free) == (cc.Status.UNKNOWN, cc.Reason.BAD_TIMES, True)


@pytest.mark.parametrize("question", ["check_path", "check_paths", "collides", "clearance"])
def test_an_untimed_question_says_what_to_pass(question):
    checker = cc.Checker([wall(9), cc.drifting(BALL, (1, 0, 0))], ROBOT)
    with pytest.raises(ValueError, match="times="):
        getattr(checker, question)([STRAIGHT] if question == "check_paths" else STRAIGHT)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cc.moving(BALL, [], []), "poses"),
        (lambda: cc.moving(BALL, [0], WAIT), "time for each"),
        (lambda: cc.moving(BALL, [1, 1], WAIT), r"times\[1\]"),
        (lambda: cc.moving(BALL, [0, np.nan], WAIT), r"times\[1\]"),
        (lambda: cc.moving(BALL, [0], [(0, np.inf, 0)]), r"poses\[0\]"),
        (lambda: cc.moving(BALL, [0, 1], WAIT, "loop"), "after.*vanish"),
        (lambda: cc.moving(BALL, [0, 1], WAIT, growth=-1), "growth"),
        (lambda: cc.drifting(BALL, (1, 0)), "velocity"),
        (lambda: cc.drifting(rectangle(0, 0, 1, np.nan), (1, 0, 0)), "shape"),
    ],
)
def test_a_malformed_mover_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
