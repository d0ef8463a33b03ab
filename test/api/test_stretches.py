"""All that a path meets, on examples whose answers are known."""

import numba
import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, U, rectangle

POSTS = cc.Checker([cc.circle(0.5, (x, 0)) for x in (3, 7, 8)], ROBOT)
LINE = np.linspace((0, 0, 0), (10, 0, 0), 11)


def ends_of(found):
    return np.column_stack([found.start, found.end])


@pytest.mark.parametrize("path", [LINE, LINE[[0, -1]]], ids=["dense", "one segment"])
def test_stretches_are_merged_and_named_for_what_begins_them(path):
    found, metres = POSTS.blocked_stretches(path, np.linspace(0, 20, len(path))), 10 / (len(path) - 1)
    assert ends_of(found) * metres == pytest.approx(np.array([(2, 4), (6, 9)]), abs=2e-4)
    assert np.column_stack([found.start_time, found.end_time]) == pytest.approx(
        np.array([(4, 8), (12, 18)]), abs=4e-4
    )
    assert found.obstacle_index.tolist() == [0, 1]


def test_a_free_path_has_none():
    assert len(POSTS.blocked_stretches(LINE + (0, 2, 0))) == 0


@pytest.mark.parametrize(
    "scene",
    [
        cc.Scene([[(2, -3), (8, -3), (8, 3), (5, 2), (2, 3)]]),
        cc.Scene.from_grid(np.full((6, 6), 100), 1.0, (2, -3, 0), outside="free"),
    ],
    ids=["concave", "grid"],
)
def test_the_way_through_an_interior_is_blocked_too(scene):
    assert ends_of(cc.Checker(scene, ROBOT).blocked_stretches(LINE)) == pytest.approx(
        np.array([(1.5, 8.5)]), abs=2e-4
    )


@pytest.mark.parametrize(("end", "expected"), [(3.5, (1.9, 3.5)), (6, (1.9, 4.2))])
def test_an_updated_grid_has_one_outline(end, expected):
    cells = np.zeros((200, 400), int)
    cells[80:120, 40:80] = cells[::4, 390] = 100
    shaved = cc.Scene.from_grid(cells, 0.05, outside="free").without(inside=cc.box(0.2, 2.2).at((2, 5, 0)))
    found = cc.Checker(shaved, cc.box(0.4, 0.3)).blocked_stretches([(0, 5, 0), (end, 5, 0)])
    assert ends_of(found) * end == pytest.approx(np.array([expected]), abs=2e-4)


def test_a_wait_gives_the_times_at_which_movers_pass():
    carts = [cc.drifting(ROBOT.at((x, 0, 0)), (-1, 0, 0)) for x in (5, 12)]
    around = cc.moving(np.array(U) * 9 - (13, 0), [20, 25], [(0, 0, 0)] * 2, "vanish", before="absent")
    assert cc.Checker([around], ROBOT).collides((0, 0, 0), 22.0)
    found = cc.Checker([*carts, around], ROBOT).blocked_stretches(np.zeros((2, 3)), [0, 30])
    times = np.column_stack([found.start_time, found.end_time])
    assert times == pytest.approx(np.array([(4, 6), (11, 13), (20, 25)]), abs=2e-4)


def test_a_turn_on_the_spot_is_a_stretch_of_no_length():
    checker = cc.Checker([cc.circle(0, (4.6, 0.4))], ROBOT)
    corner = [(0, 0), (5, 0), (5, -5)]
    assert ends_of(checker.blocked_stretches(corner)).tolist() == [[1, 1]]
    assert checker.clearance_along(corner) == pytest.approx([0.1, 0], abs=1e-3)


def test_a_slide_at_the_very_margin_takes_few_steps():
    checker = cc.Checker([rectangle(1, 0.4, 99, 1)], ROBOT, margin=0.1, budget=20_000)
    found = checker.blocked_stretches([(0, 0, 0), (100, 0, 0)])
    assert (found.obstacle_index.tolist(), found.end[0]) == ([0], pytest.approx(0.995, abs=1e-3))


def test_a_fence_gives_a_stretch_for_each_post():
    posts = [cc.circle(0, (x, 0)) for x in range(1, 3000)]
    assert len(cc.Checker(posts, cc.circle(0.1)).blocked_stretches([(0, 0, 0), (3000, 0, 0)])) == len(posts)


@pytest.mark.parametrize(("path", "budget"), [(LINE, 10), (LINE * (1, np.nan, 1), 10**9)])
def test_what_cannot_be_determined_is_blocked(path, budget):
    found = cc.Checker(POSTS.scene, ROBOT, budget=budget).blocked_stretches(path)
    assert (ends_of(found).tolist(), found.obstacle_index.tolist()) == ([[0, 10]], [-1])


def test_an_empty_path_is_not_free_and_has_no_segments():
    assert POSTS.blocked_stretches(np.empty((0, 3))).obstacle_index.tolist() == [-1]
    assert POSTS.clearance_along(np.empty((0, 3))).shape == POSTS.clearance_along(LINE[:1]).shape == (0,)


def test_the_clearance_along_ignores_the_margin_and_keeps_to_the_limit():
    checker, path = cc.Checker(POSTS.scene, ROBOT, margin=0.6), LINE[:6].copy()
    assert checker.clearance_along(path, limit=0.7)[[0, 2, 3]].tolist() == [0.7, 0, 0]
    assert checker.clearance_along(path + (0, 1, 0))[2] == pytest.approx(0.2 - 5e-4, abs=5e-4)
    path[5] = np.nan
    assert np.isnan(checker.clearance_along(path)).tolist() == [False] * 4 + [True]


def test_the_plain_verdicts_take_arcs():
    checker = cc.Checker([cc.circle(0.1, (3.54, 1.46))], ROBOT)
    quarter = np.array([(0, 0, 0), (5, 5, np.pi / 2)])
    both = numba.njit(
        lambda handle, path: (cc.jit.is_free_path(handle, path), cc.jit.is_free_arcs(handle, path))
    )
    assert both(checker.handle, quarter) == (True, False)
    for path in (quarter, quarter.tolist()):
        assert (checker.is_free_path(path), checker.is_free_path(path, between="arc")) == (True, False)
    with pytest.raises(ValueError, match="between"):
        checker.is_free_path(quarter, between="arcs")
