"""Each query kernel against the oracle, on so little that it also runs with the JIT off."""

import numpy as np
import pytest

import collision_checker as cc

from ..api.common import CORNERS, U, assert_same, clutter, wanderings
from ..oracle import Region, Track, broken_promises, gaps_at, least_gaps

SIDE = 16.0
RINGS = clutter(40, SIDE)
PATHS = wanderings(12, 20, SIDE)
FOOTPRINTS = {"box": (CORNERS, 0.0), "circle": ([(0.1, 0)], 0.3), "concave": (np.array(U) * 0.3, 0.0)}


@pytest.fixture(params=FOOTPRINTS)
def footprints(request):
    points, radius = FOOTPRINTS[request.param]
    return cc.polygon(points, radius=radius), Region(points, radius=radius)


def test_poses(footprints):
    checker, poses = cc.Checker(RINGS, footprints[0], margin=0.05), PATHS.reshape(-1, 3)[::2]
    gaps = gaps_at(footprints[1], [Region(ring) for ring in RINGS], poses)
    assert 0 < (gaps <= 0.05).sum() < len(poses)
    assert checker.collides(poses).tolist() == (gaps <= 0.05).tolist()
    assert np.maximum(checker.clearance(poses), 0) == pytest.approx(np.maximum(gaps, 0), abs=1e-9)


def test_more_poses_than_one_shortlist_holds():
    x = np.linspace(-1, 1, 701)
    checker = cc.Checker([cc.circle(0.2)] * 3, cc.box(1.001, 1.0))
    assert checker.collides(np.column_stack([x, 0 * x, 0 * x])).tolist() == (abs(x) <= 0.7005).tolist()


def test_paths(footprints):
    by_sweep, by_hash = (
        cc.Checker(cc.Scene(RINGS, broadphase=method), footprints[0]).check_paths(PATHS, clearance=True)
        for method in ("sweep_and_prune", "spatial_hash")
    )
    assert 0 < by_sweep.free.sum() < len(PATHS)
    assert not list(broken_promises(footprints[1], [Region(ring) for ring in RINGS], PATHS, by_sweep))
    assert_same(by_sweep, by_hash)


def test_samples(footprints):
    results = cc.Checker(RINGS, footprints[0]).check_paths(PATHS, mode="sampled", clearance=True)
    regions = [Region(ring) for ring in RINGS]
    least = gaps_at(footprints[1], regions, PATHS).reshape(len(PATHS), -1).min(axis=1)
    assert results.free.tolist() == (least > 0).tolist()
    assert results.clearance[results.free] == pytest.approx(least[results.free])


def test_a_long_segment_past_a_crowd_is_split():
    posts = [cc.circle(0.01, (x, 0.5)) for x in np.arange(100.0)] + [cc.circle(0.01, (90.0, 0.0))]
    result = cc.Checker(posts, cc.box(1.0, 0.6)).check_path([(0, 0, 0), (100, 0, 0)])
    assert result.obstacle == 100
    assert 89.49 - 1e-4 <= result.travelled <= 89.49


def test_movers(footprints):
    clock, times = np.linspace(0, 4, 7), np.linspace(0, 5, PATHS.shape[1])
    routes = wanderings(8, len(clock), SIDE / 6, seed=2) * (6, 6, 1)
    movers = [cc.moving(CORNERS, clock, route, "vanish", growth=0.05) for route in routes]
    tracks = [Track(Region(CORNERS), clock, route, after="vanish", growth=0.05) for route in routes]
    results = cc.Checker(movers, footprints[0]).check_paths(PATHS, times=times, clearance=True)
    assert 0 < results.free.sum() < len(PATHS)
    assert not list(broken_promises(footprints[1], tracks, PATHS, results, times=times))


def test_conflicts():
    clock, body = np.linspace(0, 4, 7), np.array(U) * 0.3
    routes = wanderings(8, len(clock), 1.5, seed=3) * (4, 4, 1)
    found = cc.find_conflicts([cc.moving(body, clock, route) for route in routes])
    gaps = [least_gaps(Region(body), [Track(Region(body), clock, route)], routes, clock) for route in routes]
    expected = np.argwhere(np.triu(np.array(gaps) <= 1e-6, 1))
    assert 0 < len(expected) < 28
    assert np.column_stack([found.a, found.b]).tolist() == expected.tolist()


def test_a_grid_along_a_tangent_path():
    cells = np.zeros((10, 10), int)
    cells[8, 7] = -1
    result = cc.Checker(cc.Scene.from_grid(cells, 1.0), CORNERS).check_path([(2, 2), (7.5, 2), (7.5, 9)])
    assert (result.reason_code, result.segment) == (cc.Reason.UNKNOWN_CELL, 1)
    assert result.pose == pytest.approx((7.5, 7.5, np.pi / 2), abs=1e-4)


@pytest.mark.parametrize("moving", [False, True])
def test_the_budget_stops_even_a_single_look(moving):
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    gear = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 0.1 * (np.arange(2000) % 2))[:, None]
    obstacle = cc.drifting(gear * 0.5, (0, 0, 0)) if moving else gear * 0.5
    result = cc.Checker([obstacle], gear, budget=10_000).check_path([(0, 0, 0)], times=[0.0])
    assert result.reason_code == cc.Reason.BUDGET
