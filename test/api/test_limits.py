import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.engine import limits

from . import past_limits
from .common import ROBOT, STRAIGHT, assert_same, clutter, wall, wanderings

# Its round nose keeps its distance from a wall as it rocks, which takes many small steps to prove.
NOSE = np.linspace(-1.2, 1.2, 200)
PEAR = [(-3, 0), *zip(np.cos(NOSE), np.sin(NOSE))]
ROCKING = [(0, 0, (-1) ** turn) for turn in range(20)]


@pytest.fixture(scope="module")
def refusals():
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    run = subprocess.run([sys.executable, past_limits.__file__], env=environment, stdout=subprocess.PIPE)
    return dict(map(json.loads, run.stdout.splitlines()))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("name", past_limits.REQUESTS)
def test_past_a_limit_the_refusal_is_quick_and_clear(refusals, name):
    assert re.search(past_limits.REQUESTS[name][1], refusals.get(name, "the process died here or earlier"))


def test_the_limits_are_above_what_users_bring():
    assert min(limits.MAX_OBSTACLES, limits.MAX_PATH_POSES) >= 10**6
    assert limits.MAX_BATCH_POSES >= 10**7
    assert limits.MAX_GRID_CELLS >= 10_000**2
    assert limits.MAX_COORDINATE >= 1e10


def test_the_tolerance_that_a_refusal_suggests_is_accepted():
    scene = cc.Scene([wall(9e9)])
    with pytest.raises(ValueError, match="too fine") as refusal:
        cc.Checker(scene, ROBOT, tolerance=1e-9)
    suggested = float(re.search(r"use (\S+)", str(refusal.value))[1])
    assert cc.Checker(scene, ROBOT, tolerance=suggested).check_path(STRAIGHT).free


@pytest.mark.parametrize(
    ("obstacle", "options"),
    [
        (wall(1.001), {}),
        (wall(1.1), {"mode": "sampled", "step": 0.01}),
        (cc.drifting(wall(1.001), (0, 0, 0)), {"times": range(20)}),
    ],
)
def test_past_its_budget_a_query_is_unknown(obstacle, options):
    result = cc.Checker([obstacle], PEAR, budget=10_000).check_path(ROCKING, **options)
    assert (result.status, result.reason_code) == (cc.Status.UNKNOWN, cc.Reason.BUDGET)
    assert "budget" in result.reason
    assert cc.Checker([obstacle], PEAR).check_path(ROCKING, **options).free


def test_a_proved_free_stays_free_when_its_clearance_is_past_the_budget():
    result = cc.Checker([wall(1.1)], PEAR, budget=10**6).check_path(ROCKING, clearance=True)
    assert (result.free, result.proved, result.segment) == (True, True, -1)
    assert np.isnan(result.clearance)


@pytest.mark.parametrize("count", [10, 40])
def test_a_collision_stays_one_when_its_depth_is_past_the_budget(count):
    yard, paths = cc.outside(cc.box(1, 1)), np.zeros((count, 2, 3))  # in which it fits nowhere
    results = cc.Checker([yard], cc.box(2, 2), budget=20_000_000).check_paths(paths)
    assert (results.status == cc.Status.COLLISION).all() and np.isnan(results.clearance).all()


def test_a_costly_path_does_not_starve_the_rest_of_its_batch():
    results = cc.Checker([wall(1.001)], PEAR, budget=200_000).check_paths([ROCKING, ROCKING[:1], STRAIGHT])
    assert results.status.tolist() == [cc.Status.UNKNOWN, cc.Status.FREE, cc.Status.COLLISION]


@pytest.mark.parametrize("budget", [1, 200_000, 1_000_000])
def test_a_small_budget_never_gives_a_wrong_answer_nor_one_that_depends_on_threads(budget):
    rings, paths = clutter(), wanderings(1000, 12)
    full = cc.Checker(rings, ROBOT).check_paths(paths, clearance=True)
    one, two = (
        cc.Checker(rings, ROBOT, threads=threads, budget=budget).check_paths(paths, clearance=True)
        for threads in (1, 2)
    )
    assert_same(one, two)
    answered = one.status != cc.Status.UNKNOWN
    assert np.isnan(one.clearance).any()
    np.testing.assert_array_equal(one.status[answered], full.status[answered])
    measured = ~np.isnan(one.clearance)
    np.testing.assert_array_equal(one.clearance[measured], full.clearance[measured])


def test_a_long_segment_costs_what_its_way_to_the_hit_does():
    cells = (np.random.default_rng(0).random((1000, 1000)) < 0.02) * 100
    checker = cc.Checker(cc.Scene.from_grid(cells, 0.05), cc.circle(0), budget=100_000)
    short, long = (
        checker.check_path([(25.02, 25.01, 0), (25.02 + far, 25.01 + far, 0)]) for far in (20, 1000)
    )
    assert long.travelled == pytest.approx(short.travelled, abs=1e-4)
    assert long.status == cc.Status.COLLISION
