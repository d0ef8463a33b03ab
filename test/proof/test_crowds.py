"""Long paths through many obstacles, layers, maps and movers. Here the margin is aimed, not the path."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import collision_checker as cc

from ..oracle import Region, Track, broken_promises, least_gaps
from .shapes import KINDS, mapped, region, twin
from .strategies import examples, kinds, seeds

TOLERANCE = 1e-4


def drives(rng, count, length, side):
    """Smooth or jerky, with steps from centimetres to metres."""
    yaws = rng.uniform(-3, 3, (count, 1)) + rng.normal(0, rng.choice([0, 0.02, 0.5]), (count, length)).cumsum(
        1
    )
    steps = np.exp(1j * yaws) * rng.choice([0, 1, 1, 3], (count, length)) * side / length / 2
    points = rng.uniform(0, side, (count, 2)).view(complex) + steps.cumsum(axis=1)
    return np.dstack([points.real, points.imag, (yaws + np.pi) % (2 * np.pi) - np.pi])


def assert_the_verdict_turns_at_the_least_gap(scene, footprint, obstacles, paths, times=None, epoch=0.0):
    robot, clock = twin(footprint), None if times is None else times + epoch
    results = cc.Checker(scene, robot).check_paths(paths, times=clock, clearance=True)
    noise = 1e-9 + 100 * np.spacing(epoch)
    assert broken_promises(footprint, obstacles, paths, results, times=times, noise=noise) == []
    for path, gap in zip(paths, least_gaps(footprint, obstacles, paths, times)):
        if 2 * TOLERANCE < gap < np.inf:
            assert cc.Checker(scene, robot, gap - 1.01 * TOLERANCE).check_path(path, times=clock).free
            grazed = cc.Checker(scene, robot, gap + 1e-12).check_path(path, times=clock)
            assert grazed.status == cc.Status.COLLISION


@examples(60)
@given(seeds, kinds, st.sampled_from([3, 40, 300]), st.sampled_from([0.01, 0.3]))
def test_layers_of_many_obstacles(seed, footprint, length, size):
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, 30, (80, 2))
    obstacles = [mapped(region(rng, rng.choice(list(KINDS)), size), place.__add__) for place in places]
    shapes, split = list(map(twin, obstacles)), rng.choice([0, 20])
    scene = cc.Scene(shapes[:split], broadphase="sweep_and_prune") + cc.Scene(shapes[split:])
    assert_the_verdict_turns_at_the_least_gap(
        scene, region(rng, footprint, size), obstacles, drives(rng, 6, length, 30)
    )


@examples(60)
@given(seeds, kinds, st.sampled_from([2, 100]), st.sampled_from([0.0, 0.7]))
def test_a_map(seed, footprint, length, yaw):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 100, -1], (12, 12), p=[0.94, 0.04, 0.02]).repeat(2, axis=1)
    cells[rng.integers(12), 3:9] = 100

    def placed(corners):
        points = np.array(corners) * np.exp(1j * yaw) + (2 - 3j)
        return np.column_stack([points.real, points.imag])

    square = np.array([0, 1, 1 + 1j, 1j])
    obstacles = [Region(placed(square + x + 1j * y)) for y, x in np.argwhere(cells)]
    obstacles.append(Region(placed(square * 400 - 200 - 200j), [placed([0, 24, 24 + 12j, 12j])]))
    scene = cc.Scene.from_grid(cells, 1.0, (2, -3, yaw))
    paths = drives(rng, 10, length, 6) + (3, 2, 0)
    assert_the_verdict_turns_at_the_least_gap(scene, region(rng, footprint, 0.3), obstacles, paths)


@examples(60)
@given(seeds, kinds, st.sampled_from([2, 20, 150]), st.sampled_from([2, 90]), st.sampled_from([0.0, 1.8e9]))
def test_movers_on_long_tracks_with_their_own_time_steps(seed, footprint, length, waypoints, epoch):
    rng = np.random.default_rng(seed)

    def clock(count):
        return rng.uniform(-2, 2) + rng.uniform(0.2, 1, count).cumsum() * 16 / count + epoch - epoch

    tracks = [
        Track(
            region(rng, kind, 0.3),
            clock(waypoints),
            poses,
            rng.choice(["stay", "vanish", "continue"]),
            growth,
        )
        for kind, poses, growth in zip(
            rng.choice(list(KINDS), 6), drives(rng, 6, waypoints, 12), [0, 0, 0.05] * 2
        )
    ]
    scene = cc.Scene([twin(replace(track, times=track.times + epoch)) for track in tracks])
    paths = drives(rng, 6, length, 12)
    assert_the_verdict_turns_at_the_least_gap(
        scene, region(rng, footprint, 0.3), tracks, paths, clock(length), epoch
    )


@examples(25)
@given(seeds, st.sampled_from([0.0, 1.8e9]))
def test_a_long_segment_through_a_swarm_of_discs(seed, epoch):
    """Circles leave no slack in the bounds that rule movers out, and a swarm cuts a segment into windows."""
    rng, disc = np.random.default_rng(seed), Region([(0, 0)], radius=0.02)
    ends = rng.uniform(0, 30, (80, 2, 3)) * (1, 1, 0)
    tracks, times = (
        [Track(disc, (0, 8), poses) for poses in ends],
        rng.uniform(0, 4, 2).cumsum() + epoch - epoch,
    )
    scene = cc.Scene([twin(replace(track, times=track.times + epoch)) for track in tracks])
    assert_the_verdict_turns_at_the_least_gap(
        scene, disc, tracks, rng.uniform(0, 30, (8, 2, 3)), times, epoch
    )


@pytest.mark.parametrize("between", ["straight", "arc"])
@pytest.mark.parametrize("most_margin", [0.0, 0.3])
@pytest.mark.parametrize("post", [cc.circle(0.05), cc.box(0.6, 0.02)])
def test_a_pile_of_posts_is_met_as_one_post_is(post, most_margin, between):
    """Many pieces are first sifted by a rectangle around the sweep, which is tight where little turns."""
    rng, robot = np.random.default_rng(0), cc.box(1.0, 0.2)
    paths = rng.uniform(-1, 1, (2000, 3, 3)) * (0.1, 0.05, 0.25) + np.outer([-1.5, 0, 1.5], [1, 0, 0])
    paths += rng.uniform(-1, 1, (len(paths), 1, 3)) * (2.2, 0.7, 0)
    options = {"between": between, "margins": [0, most_margin, 0], "clearance": True}
    one, pile = (cc.Checker([post] * count, robot).check_paths(paths, **options) for count in (1, 9))
    assert 0.1 < one.free.mean() < 0.9
    np.testing.assert_array_equal(pile.status, one.status)
    np.testing.assert_allclose(pile.clearance, one.clearance, 0, 1e-3)


@examples(30)
@given(seeds)
def test_no_answer_depends_on_the_paths_before_it(seed):
    rng = np.random.default_rng(seed)
    movers = [cc.moving(cc.box(1, 0.5), np.arange(10), poses, "vanish") for poses in drives(rng, 80, 10, 40)]
    checker, paths = cc.Checker(movers, cc.box(1, 0.5)), drives(rng, 30, 20, 40)
    times = rng.choice(rng.uniform(0, 1, (3, 20)).cumsum(axis=1), len(paths))
    for path, clock, result in zip(paths, times, checker.check_paths(paths, times=times, clearance=True)):
        alone = checker.check_path(path, times=clock, clearance=True)
        assert (result.status, result.obstacle) == (alone.status, alone.obstacle)
        assert (result.time, result.clearance) == pytest.approx((alone.time, alone.clearance), abs=1e-9)
