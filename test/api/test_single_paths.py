"""One path at a time, from Python and from a user's own compiled code."""

import dataclasses

import numba
import numpy as np
import pytest

import collision_checker as cc

from .common import CORNERS, STRAIGHT, assert_same, wall, wanderings
from .test_handle import FOOTPRINTS, SCENES, SIDE

PATHS = wanderings(150, 6, SIDE)
PATHS[-3:, 2] = [(np.nan, 0, 0), (0, 0, np.inf), (1e11, 0, 0)]
TIMES = np.arange(6.0)


def crowd(count):
    places = np.random.default_rng(2).uniform(0, SIDE, (count, 2))
    return cc.Scene([cc.drifting(cc.circle(0.2, place), (0.3, 0, 0)) for place in places])


@numba.njit
def ask(handle, path, times=None):
    return cc.jit.is_free_path(handle, path, times)


@pytest.mark.parametrize("footprint", FOOTPRINTS)
@pytest.mark.parametrize("scene", [*SCENES, 20, 100])
def test_single_calls_agree_with_batches(scene, footprint):
    checker = cc.Checker(SCENES[scene]() if scene in SCENES else crowd(scene), FOOTPRINTS[footprint], 0.05)
    times = None if scene in SCENES else TIMES
    free = checker.check_paths(PATHS, times=times).free.tolist()
    assert free == [checker.is_free_path(path, times) for path in PATHS]
    assert free == [ask(checker.handle, path, times) for path in PATHS]
    assert any(free) and not any(free[-3:])
    for options in (
        {},
        {"clearance": True, "between": "arc", "start": "leave"},
        {"mode": "sampled", "step": 0.1},
    ):
        for path, result in zip(PATHS[::3], checker.check_paths(PATHS[::3], times=times, **options)):
            assert_same(checker.check_path(path, times=times, **options), result)


def test_a_path_may_come_in_any_form():
    checker, wide = cc.Checker([wall(2)], CORNERS), np.array([(0.0, 0, 0, 9), (4, 0, 0, 9)])
    frozen = np.array(STRAIGHT, float)
    frozen.flags.writeable = False
    for path in (STRAIGHT, np.array(STRAIGHT), wide[:, :3], wide[:, :2], frozen, np.asfortranarray(frozen)):
        assert (checker.is_free_path(path), checker.is_free_path(path[:1])) == (False, True)
    assert (ask(checker.handle, wide[:, :3]), ask(checker.handle, wide[:1, :3])) == (False, True)
    assert checker.is_free_path(np.empty((0, 3))) is False
    for call in (checker.is_free_path, lambda path: ask(checker.handle, path)):
        with pytest.raises(ValueError, match="path must have the shape"):
            call(wide)


def test_what_is_not_proved_is_not_free():
    path = np.array(STRAIGHT, float)
    assert not cc.Checker([wall(4.6)], CORNERS, budget=1).is_free_path(path)
    checker = cc.Checker([cc.drifting(wall(9), (0, 0, 0))], CORNERS)
    assert checker.is_free_path(path, [0, 1])
    assert not checker.is_free_path(path, [1, 0])
    assert not ask(checker.handle, path)
    with pytest.raises(ValueError, match="pass times="):
        checker.is_free_path(path)
    with pytest.raises(ValueError, match="times"):
        ask(checker.handle, path, TIMES)


def test_a_result_is_a_whole_frozen_dataclass_before_any_field_is_read():
    def result():
        return cc.Checker([wall(2)], CORNERS).check_path(STRAIGHT)

    assert dataclasses.asdict(result())["reason"] == "hits obstacle 0"
    assert dataclasses.replace(result(), segment=7).obstacle == 0
    assert "travelled=1.4" in repr(result())
    assert not hasattr(result(), "gap")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result().segment = 1
