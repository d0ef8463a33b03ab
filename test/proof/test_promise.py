"""The promise, on shapes of every kind, held to the oracle."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import collision_checker as cc

from .. import oracle
from ..api.common import assert_same
from ..oracle import Track, gaps_at
from . import long_run
from .departures import make_departure
from .plans import STYLES, make_plans
from .shapes import mapped, twin
from .strategies import examples, kinds, poses, radii, regions, seeds, trials
from .trials import Trial, make_trial

any_trials = (
    trials() | trials(moving=True) | trials(moving=None, arcs=True) | trials(moving=None, margins=True)
)
any_trials |= st.builds(make_plans, seeds, st.just(20), st.none(), st.just("shapes"))


@examples(400)
@given(trials(), st.booleans())
def test_paths_that_graze_still_obstacles(trial, clearance):
    assert trial.faults(trial.run(clearance=clearance)) == []


@pytest.mark.parametrize("filtered", [True, False])
@pytest.mark.parametrize("style", STYLES)
@examples(40)
@given(seeds, st.booleans(), st.sampled_from([{}, {}, {}, {"arcs": True}, {"margins": True}]))
def test_plans_of_many_poses_that_graze(style, filtered, seed, clearance, features):
    trial = replace(make_plans(seed, 40, style, **features), filtered=filtered)
    assert trial.faults(trial.run(clearance=clearance)) == []


@examples(250)
@given(trials(moving=True), st.booleans())
def test_paths_that_graze_movers(trial, clearance):
    assert trial.faults(trial.run(clearance=clearance)) == []


@examples(300)
@given(trials(moving=None, arcs=True) | trials(moving=None, arcs=True, margins=True), st.booleans())
def test_arcs_that_graze(trial, clearance):
    assert trial.faults(trial.run(clearance=clearance)) == []


@examples(150)
@given(trials(moving=None, margins=True), st.booleans())
def test_paths_that_graze_a_changing_margin(trial, clearance):
    assert trial.faults(trial.run(clearance=clearance)) == []


@examples(200)
@given(seeds, kinds, kinds, st.booleans(), st.booleans(), st.booleans())
def test_paths_that_leave_a_contact(seed, footprint, obstacle, arcs, margins, clearance):
    trial = make_departure(seed, 40, footprint, obstacle, arcs=arcs, margins=margins)
    assert trial.faults(trial.run(clearance=clearance)) == []


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"tolerance": 0.03}, "pressed on"),
        ({"margin": 0.0}, "touched something else"),
        ({"margin": 0.5}, "a false hit"),
    ],
)
def test_the_departures_expose_a_wrong_checker(changes, complaint):
    trials = (make_departure(seed, 40, offset=0.0) for seed in range(40))
    found = (fault for trial in trials for _, fault in trial.faults(replace(trial, **changes).run()))
    assert any(fault.startswith(complaint) for fault in found)


@examples(600)
@given(regions, regions, st.lists(poses, min_size=1, max_size=3), radii)
def test_degenerate_shapes_and_exact_touches(footprint, obstacle, path, margin):
    trial = Trial(footprint, [mapped(obstacle, lambda xy: xy + (2, 0))], np.array([path]), margin=margin)
    assert trial.faults(trial.run(clearance=True)) == []


@examples(200)
@given(trials())
def test_poses_that_graze(trial):
    checker, grazing = trial.checker(), np.vstack([trial.grazing, trial.paths[:, 0]])
    gaps = gaps_at(trial.footprint, trial.obstacles, grazing)
    hits = checker.collides(trial.away(grazing))
    assert hits[gaps <= trial.margin].all()
    assert not hits[gaps > trial.margin + trial.tolerance].any()
    np.testing.assert_allclose(np.maximum(checker.clearance(trial.away(grazing)), 0), gaps, 0, trial.noise)


@examples(200)
@given(any_trials)
def test_the_pose_point_normal_and_obstacle_describe_one_spot(trial):
    results, dot = trial.run(clearance=True), oracle.Region([(0, 0)])
    for path, result in zip(trial.paths[:10], results):
        if result.clearance == np.inf:
            continue
        where = np.array([result.segment]), np.array([result.fraction])
        pose, time = result.pose - trial.away(np.zeros(3)), 0.0 if trial.times is None else result.time
        errors = [pose - oracle.poses_along(path[None], *where, way, trial.arcs)[0] for way in (1, -1)]
        assert min(np.abs([x, y, np.sin(yaw / 2)]).max() for x, y, yaw in errors) <= trial.noise
        if trial.times is not None:
            assert time == pytest.approx(np.interp(sum(where), range(len(path)), trial.times)[0])

        named = [trial.obstacles[result.obstacle]]
        if isinstance(named[0], Track):
            assert twin(named[0]).at(time) is not None
            time = np.clip(time, named[0].since, named[0].until)  # its last digit may be past those
        [gap] = gaps_at(trial.footprint, named, pose, time)
        assert gap == pytest.approx(max(result.clearance, 0), abs=1e-3 if result.free else 2 * trial.noise)
        if gap > trial.noise:
            on_obstacle = result.point - trial.offset
            on_robot = on_obstacle - gap * result.normal
            assert gaps_at(dot, named, [*on_obstacle, 0], time) <= 3 * trial.noise
            assert gaps_at(dot, [Track(trial.footprint, poses=[pose])], [*on_robot, 0]) <= 3 * trial.noise


@examples(150)
@given(any_trials, st.sampled_from([None, 0.5, 0.05]))
def test_a_sampled_verdict_that_is_proved_is_true(trial, step):
    results = trial.run(mode="sampled", step=step)
    arguments = (trial.footprint, trial.obstacles, trial.paths, trial.times)
    gaps = oracle.least_gaps(*arguments, margin=trial.margin, arcs=trial.arcs, margins=trial.margins)
    assert (results.status != cc.Status.UNKNOWN).all()
    assert (gaps[results.free & results.proved] > trial.margin).all()
    assert (gaps[~results.free] <= trial.margin + trial.tolerance).all()


@examples(100)
@given(trials(offsets=[0.0]))
def test_tangent_paths_drive_straight_and_turn_on_the_spot(trial):
    steps = np.diff(trial.paths[..., :2], axis=1) @ [1, 1j]
    kept = (np.abs(steps) > 0.01).all(axis=1)
    points, yaws = trial.paths[kept, :, :2], np.angle(steps[kept])
    spelt_out = np.dstack([points.repeat(2, axis=1)[:, 1:-1], yaws.repeat(2, axis=1)])
    results = trial.checker().check_paths(points, clearance=True)
    gaps = oracle.least_gaps(trial.footprint, trial.obstacles, spelt_out, margin=trial.margin)
    assert (gaps[~results.free] <= trial.margin + trial.tolerance).all()
    assert (gaps[results.free] > trial.margin).all()
    np.testing.assert_allclose(results.clearance[results.free], gaps[results.free], 0, 1e-3)


@examples(100)
@given(any_trials)
def test_both_broadphases_give_identical_answers(trial):
    methods = ("sweep_and_prune", "spatial_hash")
    assert_same(*(replace(trial, broadphase=method).run(clearance=True) for method in methods))


def assert_equivalent(trial, first, second):
    """Verdicts may differ only within the tolerance, and clearances only by what they may understate."""
    for one, other in [(first, second), (second, first)]:
        assert (one.status != cc.Status.UNKNOWN).all()
        assert (one.clearance[one.free & ~other.free] <= trial.margin + trial.tolerance).all()
    both = first.free & second.free
    np.testing.assert_allclose(first.clearance[both], second.clearance[both], 0, 1e-3)


@examples(150)
@given(trials(offsets=[0.0]), poses)
def test_a_rigid_move_of_everything_changes_nothing(trial, move):
    origins = trial.paths @ [1, 1j, 0] * np.exp(1j * move[2]) + complex(*move[:2])
    paths = np.dstack([origins.real, origins.imag, trial.paths[..., 2] + move[2]])
    obstacles = [twin(obstacle).at(move) for obstacle in trial.obstacles]
    moved = cc.Checker(obstacles, twin(trial.footprint), trial.margin, trial.tolerance)
    assert_equivalent(trial, trial.run(clearance=True), moved.check_paths(paths, clearance=True))


@examples(150)
@given(trials() | trials(arcs=True))
def test_driving_a_path_backwards_changes_nothing(trial):
    backwards = replace(trial, paths=trial.paths[:, ::-1])
    assert_equivalent(trial, trial.run(clearance=True), backwards.run(clearance=True))


@pytest.mark.parametrize(("error", "complaint"), [(-1e-6, "a miss"), (2e-4, "a false hit")])
@pytest.mark.parametrize("options", [{}, {"arcs": True}, {"margins": True}], ids=str)
def test_the_trials_graze_closely_enough_to_expose_a_slightly_wrong_checker(error, complaint, options):
    complaints = []
    for seed in range(10):
        trial = make_trial(seed, 100, offset=0.0, **options)
        wrong = replace(trial, margin=max(trial.margin + error, 0), tolerance=1e-7)
        complaints += [found for _, found in trial.faults(wrong.run())]
    assert any(found.startswith(complaint) for found in complaints)


def test_the_long_run_reports_its_cases(capsys):
    assert long_run.main(["--cases", "7000", "--seed", "1"]) == 0
    assert {"5,000 paths", "2,000 poses"} <= set(map(str.strip, capsys.readouterr().out.splitlines()))


@pytest.mark.parametrize(("seed", "arcs"), [((0, 301), True), ((2, 1253), False)])
def test_a_sharp_corner_that_nearly_touches_does_not_overlap(seed, arcs):
    trial = make_trial(seed, 1000, arcs=arcs, margins=False)
    assert trial.faults(trial.run(clearance=False)) == []
