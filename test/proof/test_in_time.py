"""Movers against Shapely at dense times, and against the oracle's exact search."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import collision_checker as cc
from benchmark.traffic import read_vehicles

from ..oracle import Region, Track, broken_promises, gaps_at, least_gaps
from .shapes import KINDS, mapped, region, twin
from .strategies import examples, kinds, seeds, trials
from .trials import track


def assert_agrees_at_dense_times(footprint, obstacles, path, times, result, margin=0.0):
    dense = np.linspace(times[0], times[-1], 400)
    gaps = gaps_at(footprint, obstacles, Track(footprint, times, path).poses_at(dense), dense)
    assert result.status != cc.Status.UNKNOWN
    if result.free:
        assert margin < result.clearance <= gaps.min()
    else:
        assert (gaps[dense < result.time] > margin).all()


@examples(100)
@given(trials(4, moving=True, offsets=[0.0]))
def test_no_moment_before_the_reported_contact_touches(trial):
    for path, result in zip(trial.paths, trial.run(clearance=True)):
        assert_agrees_at_dense_times(
            trial.footprint, trial.obstacles, path, trial.times, result, trial.margin
        )


@examples(150)
@given(seeds, kinds, st.sampled_from(["point", "segment", "convex", "concave", "holed", "polyline"]))
def test_drifters_spin_about_their_centroid(seed, footprint_kind, obstacle_kind):
    rng = np.random.default_rng(seed)
    footprint, shape = region(rng, footprint_kind), region(rng, obstacle_kind)
    velocity, growth = rng.uniform(-1, 1, 3) * (2, 2, rng.choice([0, 1, 8])), rng.choice([0, 0.1])
    centroid = np.array([*shape.core.centroid.coords[0], 0])
    centred = mapped(shape, lambda xy: xy - centroid[:2])
    expected = Track(centred, (0, 0.25), (centroid, centroid + velocity / 4), "continue", growth)
    paths, times = rng.uniform(-5, 5, (20, 3, 3)), rng.uniform(0, 1.5, 3).cumsum()
    checker = cc.Checker([cc.drifting(twin(shape), velocity, growth=growth)], twin(footprint))
    results = checker.check_paths(paths, times=times, clearance=True)
    assert broken_promises(footprint, [expected], paths, results, times=times) == []


def assert_conflicts_agree(fleet, found, start, end, margin):
    """The oracle takes one of each pair as the robot, so only the other may grow."""
    reported = dict(zip(zip(found.a.tolist(), found.b.tolist()), found.time))
    assert len(reported) == len(found)
    for (a, robot), (b, other) in combinations(enumerate(fleet), 2):
        time = reported.get((a, b))
        until = min(end, robot.until, other.until) if time is None else time
        assert start <= until <= min(end, robot.until, other.until)
        if time != start:
            times = np.union1d(np.linspace(start, until, 25), np.clip(robot.times, start, until))
            assert least_gaps(robot.region, [other], robot.poses_at(times), times, margin=margin) > margin
        if time is not None:
            assert gaps_at(robot.region, [other], robot.poses_at(np.array([time])), time) <= margin + 1e-4


@examples(60)
@given(seeds, st.sampled_from([0, 0.3]))
def test_find_conflicts_finds_each_pair_when_it_first_meets(seed, margin):
    rng = np.random.default_rng(seed)
    fleet = [track(rng, region(rng, kind, 0.3), 1.5) for kind in rng.choice(list(KINDS), 6)]
    for mover in fleet[:-1]:
        mover.growth = 0.0
    found = cc.find_conflicts(map(twin, fleet), 5.0, margin)
    assert_conflicts_agree(fleet, found, min(mover.times[0] for mover in fleet), 5.0, margin)


@pytest.fixture(params=["USA_US101-3_3_T-1", "USA_Peach-4_8_T-1"])
def traffic(request, shared_data):
    vehicles = read_vehicles(shared_data / "commonroad" / f"{request.param}.xml")
    assert len(vehicles) > 5
    return [Track(Region(vehicle.corners), vehicle.times, vehicle.poses, "vanish") for vehicle in vehicles]


def test_each_recorded_vehicle_as_the_robot_and_shifted_into_its_neighbours(traffic):
    shifts = np.array([0, 1.5j, -1.5j, 3.5j, -3.5j, 6, -6, 12, -12])
    free = []
    for robot in traffic:
        others = [vehicle for vehicle in traffic if vehicle is not robot]
        moves = shifts[:, None] * np.exp(1j * robot.poses[:, 2])
        paths = robot.poses + np.dstack([moves.real, moves.imag, np.zeros(moves.shape)])
        checker = cc.Checker(map(twin, others), twin(robot.region))
        results = checker.check_paths(paths, times=robot.times, clearance=True)
        assert broken_promises(robot.region, others, paths, results, times=robot.times) == []
        for index in (0, 3):
            assert_agrees_at_dense_times(robot.region, others, paths[index], robot.times, results[index])
        free.append(results.free)
    assert np.mean(free, axis=0)[0] > 0.8
    assert np.mean(free) < 0.8


def test_conflicts_in_recorded_traffic(traffic):
    found = cc.find_conflicts(map(twin, traffic), margin=2.0)
    assert len(found) > 0
    assert_conflicts_agree(traffic, found, 0.0, max(vehicle.until for vehicle in traffic), 2.0)
