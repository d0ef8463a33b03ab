"""Arcs, margins along the path, and movers that start late."""

import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, STRAIGHT, U, assert_same, rectangle, wall

BALL = cc.circle(0.2)
QUARTER = [(0, 0, 0), (5, 5, np.pi / 2)]  # about (0, 5)
ON_THE_ARC = (5 * np.sin(np.pi / 4), 5 - 5 * np.cos(np.pi / 4))


@pytest.mark.parametrize("options", [{}, {"mode": "sampled", "step": 1e-3}], ids=["continuous", "sampled"])
@pytest.mark.parametrize("path", [QUARTER, QUARTER[::-1]], ids=["forwards", "in reverse"])
def test_an_arc_hits_what_its_chord_misses_and_misses_what_it_hits(path, options):
    post, on_the_chord = (cc.Checker([cc.circle(0.1, place)], BALL) for place in (ON_THE_ARC, (2.5, 2.5)))
    assert post.check_path(path, **options).free
    result = post.check_path(path, between="arc", **options)
    assert result.travelled == pytest.approx(5 * (np.pi / 4 - 2 * np.arcsin(0.03)), abs=1e-3)
    assert result.fraction == pytest.approx(result.travelled / (2.5 * np.pi))
    assert np.hypot(*(result.pose[:2] - (0, 5))) == pytest.approx(5)
    passing = on_the_chord.check_path(path, between="arc", clearance=True, **options)
    assert passing.clearance == pytest.approx(5 - 2.5 * np.sqrt(2) - 0.3, abs=1e-3)


@pytest.mark.parametrize("x", [-1, 1])
def test_half_a_turn_is_checked_on_both_half_circles(x):
    checker = cc.Checker([cc.circle(0.1, (x, 1))], BALL)
    assert not checker.check_path([(0, 0, 0), (0, 2, np.pi)], between="arc").free


def test_a_vast_arc_through_a_crowd():
    posts = np.random.default_rng(0).uniform(-50, 1050, (40_000, 2))
    posts = posts[np.abs(np.hypot(*(posts - (0, 1000)).T) - 1000) > 0.25]
    scene, arc = cc.Scene.from_arrays(posts, np.arange(len(posts) + 1)), [(0, 0, 0), (1000, 1000, np.pi / 2)]
    assert cc.Checker(scene, BALL).check_path(arc, between="arc").free
    scene += cc.Scene([cc.circle(0, (1000 * np.sin(1), 1000 - 1000 * np.cos(1)))])
    assert cc.Checker(scene, BALL).check_path(arc, between="arc").travelled == pytest.approx(999.8, abs=1e-3)


def test_an_arc_meets_a_mover_where_both_then_are():
    crossing = cc.moving(BALL, [0, 0.7, 2], [(*ON_THE_ARC, 0) + np.array((0, t, 0)) for t in (-5, -1.5, 5)])
    checker = cc.Checker([crossing], BALL)
    assert 0.85 < checker.check_path(QUARTER, times=[0, 2], between="arc").time < 1
    assert checker.check_path(QUARTER, times=[0, 0.5], between="arc").free


def test_without_a_turn_an_arc_is_straight():
    checker = cc.Checker([wall(2)], ROBOT)
    assert checker.check_path(STRAIGHT, between="arc").travelled == pytest.approx(1.5, abs=1e-4)
    assert checker.check_path([(0, 0), (0, 3), (4, 3)], between="arc").free


@pytest.mark.parametrize("options", [{}, {"mode": "sampled", "step": 1e-3}, {"heading": "tangent"}], ids=str)
def test_margins_grow_along_the_path_and_add_to_the_checkers(options):
    checker = cc.Checker([rectangle(-9, 0.6, 9, 1)], ROBOT, margin=0.1)
    result = checker.check_path(STRAIGHT, margins=[0, 0.4], **options)
    assert (result.travelled, result.clearance) == pytest.approx((2, 0.3), abs=2e-3)
    free = checker.check_path(STRAIGHT, margins=[0.19, 0], clearance=True, **options)
    assert (free.proved, free.clearance) == (True, pytest.approx(0.3, abs=1e-3))


def test_a_margin_that_peaks_between_samples_is_not_proved():
    checker = cc.Checker([cc.circle(0, (0.05, 0.5))], cc.circle(0))
    path = [(0, 0, 0), (0.1, 0, 0)]
    assert checker.check_path(path, "sampled", margins=[0.4, 0.4]).proved
    assert not checker.check_path(path, "sampled", margins=[0.501, 0.501]).proved


def test_a_batch_takes_margins_as_it_takes_times():
    checker, paths = cc.Checker([wall(5)], ROBOT), np.array([STRAIGHT] * 2)
    each = checker.check_paths(paths, margins=[(0, 0), (0, 1)])
    assert each.free.tolist() == [True, False]
    assert_same(each, checker.check_paths(list(paths), margins=[(0, 0), (0, 1)]))
    assert_same(each, checker.check_paths(paths.reshape(-1, 3), offsets=[0, 2, 4], margins=[0, 0, 0, 1]))
    assert not checker.check_paths(paths, margins=(0, 1)).free.any()
    assert "margins" in checker.check_paths(list(paths), margins=[(0, 0), (0,)])[1].reason


@pytest.mark.parametrize(
    "options",
    [
        {"between": "curve"},
        {"start": True},
        *({"margins": m} for m in (0.1, [0], [0, -1], [0, np.nan], "ab")),
    ],
    ids=str,
)
def test_a_bad_argument_is_named(options):
    checker = cc.Checker([], ROBOT)
    with pytest.raises(ValueError, match=next(iter(options))):
        checker.check_path(STRAIGHT, **options)
    with pytest.raises(ValueError, match=next(iter(options))):
        checker.check_paths(np.array([STRAIGHT]), **options)


def test_a_late_starter_is_not_there_until_its_track_begins():
    late = cc.moving(BALL, (3, 9), [(2, 0, 0), (2, 9, 0)], before="absent")
    checker = cc.Checker([late], ROBOT)
    assert checker.check_path(STRAIGHT, times=(0, 4), clearance=True).clearance == pytest.approx(
        0.3, abs=1e-3
    )
    assert checker.check_path(STRAIGHT, times=(0, 6)).time == 3
    assert checker.check_path([(2, 0, 0)] * 2, times=(0, 3)).time == 3
    assert (late.at(2.9), late.at(3).bounds) == (None, pytest.approx((1.8, -0.2, 2.2, 0.2)))
    with pytest.raises(ValueError, match="before"):
        cc.moving(BALL, [0], [(0, 0, 0)], before="vanish")


@pytest.mark.parametrize(
    ("shape", "footprint"), [(np.array(U) * 9 - (13, 0), BALL), (BALL, np.array(U) * 9 - (13, 0))]
)
def test_a_mover_may_appear_around_the_robot_or_inside_it(shape, footprint):
    late = cc.moving(shape, [1.0], [(0, 0, 0)], before="absent")
    assert cc.Checker([late], footprint).check_path([(0, 0, 0)] * 2, times=(0, 2)).time == 1
    waiting = cc.moving(footprint, [0, 2], [(0, 0, 0)] * 2)
    for fleet in ([late, waiting], [waiting, late]):
        assert cc.find_conflicts(fleet).time.tolist() == [1]
