"""Single poses, and scenes that are made in other ways than by a list, held to the oracle."""

from dataclasses import replace

import numpy as np
import pytest

import collision_checker as cc

from .pose_trials import VARIANTS, make_scene_trial, pose_faults


@pytest.mark.parametrize("variant", sorted(set(VARIANTS)))
def test_verdicts_gaps_gradients_and_depths(variant):
    overlaps = 0
    for seed in range(25):
        faults, _, near = pose_faults(make_scene_trial(seed, 100, variant), np.random.default_rng(seed))
        assert faults == [], seed
        overlaps += (near.clearance < -1e-3).sum()
    assert overlaps > 25


@pytest.mark.parametrize(
    ("seed", "variant"),
    [((1, 570), "shapes"), ((2, 1532), "without"), *(((1, n), "grid") for n in (1139, 2654, 3749, 4084))],
)
def test_scenes_of_the_long_run_with_touches_ties_and_cusps(seed, variant):
    assert pose_faults(make_scene_trial(seed, 500, variant), np.random.default_rng(seed))[0] == []


@pytest.mark.parametrize("variant", ["without", "outside", "grid"])
def test_paths(variant):
    for seed in range(15):
        trial = make_scene_trial(seed, 40, variant, arcs=seed % 2 == 1)
        assert trial.faults(trial.run(clearance=True)) == [], seed


@pytest.mark.parametrize(
    ("field", "factor", "complaint"),
    [
        ("gradient", (1, 1, 0.8), "a wrong gradient"),
        ("normal", 0.99, "the way out does not end in the open"),
        ("normal", 1.01, "there is a shorter way out"),
    ],
)
def test_the_oracle_notices_a_slightly_wrong_answer(monkeypatch, field, factor, complaint):
    def wrong(*arguments, nearest=cc.Checker.nearest, **options):
        right = nearest(*arguments, **options)
        return replace(right, **{field: getattr(right, field) * factor})

    monkeypatch.setattr(cc.Checker, "nearest", wrong)
    trials = (make_scene_trial(seed, 100, "shapes", offset=0.0) for seed in range(5))
    assert complaint in [
        found for trial in trials for _, found in pose_faults(trial, np.random.default_rng(0))[0]
    ]
