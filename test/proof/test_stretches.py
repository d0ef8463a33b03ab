"""Blocked stretches and the clearance along a path, held to the oracle."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from .. import oracle
from .plans import make_plans
from .strategies import examples, seeds, trials

any_trials = (
    trials(6)
    | trials(6, moving=True)
    | trials(6, moving=None, arcs=True)
    | trials(6, moving=None, margins=True)
    | st.builds(make_plans, seeds, st.just(6))
)


def cut(trial, path, start, end):
    """The trial with the part of a path between two stations. A half turn must be cut on one side only."""
    stations = np.concatenate([[start], np.arange(int(start) + 1, np.ceil(end)), [end]])
    segments = np.minimum(stations.astype(int), len(path) - 2)
    poses = oracle.poses_along(
        np.tile(path, (len(stations), 1, 1)), segments, stations - segments, 1, trial.arcs
    )
    times, margins = (
        None if v is None else np.interp(stations, range(len(path)), v) for v in (trial.times, trial.margins)
    )
    return replace(trial, paths=poses[None], times=times, margins=margins)


def stretch_faults(trial, rng):
    checker, between = trial.checker(), "arc" if trial.arcs else "straight"
    for number, path in enumerate(trial.paths):
        found = checker.blocked_stretches(
            trial.away(path), trial.times, between=between, margins=trial.margins
        )
        ends = np.column_stack([found.start, found.end]).ravel()
        if (
            (found.obstacle_index < 0).any()
            or (np.diff(ends) < 0).any()
            or (found.start[1:] <= found.end[:-1]).any()
        ):
            yield number, f"undetermined or not disjoint: {found}"
            continue
        for start, end in np.concatenate([[0], ends, [len(path) - 1]]).reshape(-1, 2):
            if end - start > 1e-5:  # the very end of a stretch may be the last moment of a mover
                part = cut(trial, path, start + 1e-6, end - 1e-6)
                arguments = part.footprint, part.obstacles, part.paths, part.times
                if (
                    oracle.least_gaps(*arguments, margin=trial.margin, arcs=trial.arcs, margins=part.margins)
                    <= trial.margin
                ):
                    yield number, f"a miss between {start} and {end}"
        stations = (found.start + (found.end - found.start) * rng.uniform(1e-6, 1 - 1e-6, (40, 1)))[
            :, found.end - found.start > 1e-5
        ].ravel()
        segments = np.minimum(stations.astype(int), len(path) - 2)
        times, margins = (
            np.interp(stations, range(len(path)), np.zeros(len(path)) if v is None else v)
            for v in (trial.times, trial.margins)
        )
        gaps = np.inf
        for way in (1, -1):
            poses = oracle.poses_along(
                np.tile(path, (len(stations), 1, 1)), segments, stations - segments, way, trial.arcs
            )
            gaps = np.minimum(
                gaps, oracle.gaps_at(trial.footprint, trial.obstacles, poses, times) if len(poses) else np.inf
            )
        if len(stations) and (gaps > trial.margin + margins + trial.tolerance).any():
            yield number, f"a false stretch: {found}"


@examples(250)
@given(any_trials, seeds)
def test_all_outside_the_stretches_is_free_and_all_inside_is_near(trial, seed):
    assert list(stretch_faults(trial, np.random.default_rng(seed))) == []


def clearance_faults(trial):
    checker, between = trial.checker(), "arc" if trial.arcs else "straight"
    for number, path in enumerate(trial.paths[:3]):
        found = checker.clearance_along(trial.away(path), trial.times, between=between)
        segments = np.stack([path[:-1], path[1:]], axis=1)
        if trial.times is None:
            gaps = oracle.least_gaps(trial.footprint, trial.obstacles, segments, arcs=trial.arcs)
        else:
            periods = np.column_stack([trial.times[:-1], trial.times[1:]])
            gaps = np.concatenate(
                [
                    oracle.least_gaps(trial.footprint, trial.obstacles, *part, arcs=trial.arcs)
                    for part in zip(segments, periods)
                ]
            )
        if not ((found <= gaps + oracle.TOUCHING) & (found >= gaps - 1e-3 - oracle.PRECISION)).all():
            yield number, f"{found} for {gaps}"


@examples(120)
@given(any_trials | st.builds(make_plans, seeds, st.just(3)))
def test_the_clearance_along_a_path_is_within_a_millimetre_below_the_gap(trial):
    assert list(clearance_faults(trial)) == []


def _long_plans(seed):
    """As many poses as the filter needs, drawn back from the obstacles so that most paths are free."""
    trial, rng = make_plans(seed, 3), np.random.default_rng(seed)
    paths = trial.paths.copy()
    paths[..., :2] += rng.normal(0, rng.choice([0.01, 0.3, 3]), (len(paths), 1, 2))
    paths[..., 2] = np.unwrap(paths[..., 2]) + rng.choice([0, 0, 100]) * 2 * np.pi
    stations = np.linspace(0, paths.shape[1] - 1, rng.choice([64, 65, 150]))
    dense = [[np.interp(stations, range(len(path)), column) for column in path.T] for path in paths]
    return replace(trial, paths=np.ascontiguousarray(np.transpose(dense, (0, 2, 1))))


@examples(60)
@given(st.builds(_long_plans, seeds))
def test_so_is_that_along_a_long_plan(trial):
    assert list(clearance_faults(trial)) == []
