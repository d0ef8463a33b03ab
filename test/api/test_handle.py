"""Single calls, from Python and from a user's own compiled code."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import collision_checker as cc

from ..pages import child_environment
from .common import CORNERS, U, clutter

SIDE = 16.0
POSES = np.random.default_rng(0).uniform((-1, -1, -4), (SIDE + 1, SIDE + 1, 4), (3000, 3))
CELLS = (np.random.default_rng(1).random((80, 80)) < 0.003) * 100
SCENES = {
    "nothing": lambda: cc.Scene([]),
    "polygons": lambda: cc.Scene([*clutter(40, SIDE), np.array(U) * 2 + 4]),
    "grid": lambda: cc.Scene.from_grid(CELLS, 0.2),
    "layers": lambda: sum((cc.Scene([ring]) for ring in clutter(28, SIDE)), cc.Scene([])),
}
FOOTPRINTS = {"box": CORNERS, "round": cc.circle(0.3), "concave": np.array(U) * 0.3}


@numba.njit(nogil=True)
def ask(handle, poses):
    free, gaps = np.empty(len(poses), np.bool_), np.empty(len(poses))
    for index, (x, y, yaw) in enumerate(poses):
        free[index], gaps[index] = cc.jit.is_free(handle, x, y, yaw), cc.jit.clearance(handle, x, y, yaw)
    return free, gaps


@pytest.mark.parametrize("footprint", FOOTPRINTS)
@pytest.mark.parametrize("scene", SCENES)
def test_single_calls_agree_with_batches(scene, footprint):
    checker = cc.Checker(SCENES[scene](), FOOTPRINTS[footprint], margin=0.05)
    poses = np.vstack([POSES, [(np.nan, 0, 0), (0, np.inf, 0), (0, 0, np.nan), (1e11, 0, 0)]])
    singly = [checker.is_free(pose) for pose in poses.tolist()]
    free, gaps = ask(checker.handle, poses)
    assert singly == free.tolist() == (~checker.collides(poses)).tolist() == (gaps > 0.05).tolist()
    np.testing.assert_array_equal(gaps, checker.clearance(poses))
    assert any(singly) and not any(singly[-4:])


def test_a_pose_is_any_three_numbers():
    checker = cc.Checker([cc.circle(1)], CORNERS)
    for kind in (tuple, list, np.array, np.float32, np.int16, np.float16):
        assert (checker.is_free(kind((5, 0, 0))), checker.is_free(kind((1, 0, 0)))) == (True, False)
    assert checker.is_free((5, 0, 0)) is True
    for wrong in [(1, 2), (1, 2, 3, 4), "123", ("5", "0", "0"), None, [(5, 0, 0)] * 3, (5, 0, 1j)]:
        with pytest.raises(ValueError, match="pose must be"):
            checker.is_free(wrong)


def test_movers_need_a_time():
    checker = cc.Checker([cc.drifting(cc.circle(1), (1, 0, 0))], CORNERS)
    assert [checker.is_free((5, 0, 0), time) for time in (0, 5, np.nan)] == [True, False, False]
    with pytest.raises(ValueError, match="needs a time"):
        checker.is_free((5, 0, 0))
    free, gaps = ask(checker.handle, np.array([(5.0, 0, 0)]))
    assert not free[0] and np.isnan(gaps[0])
    timed = numba.njit(
        lambda handle: (cc.jit.is_free(handle, 5, 0, 0, 1), cc.jit.clearance(handle, 5, 0, 0, 1))
    )
    assert timed(checker.handle) == (True, pytest.approx(2.5))


def test_a_handle_keeps_its_scene_alive_and_no_longer():
    handles = numba.typed.List([cc.Checker(SCENES["polygons"](), CORNERS).handle])
    gc.collect()
    litter = [np.full(size, -1) for size in range(2000)]  # noqa: F841 (it would overwrite what was freed)
    expected = cc.Checker(SCENES["polygons"](), CORNERS).clearance(POSES)
    np.testing.assert_array_equal(ask(handles[0], POSES)[1], expected)
    handle = weakref.ref(handles[0])
    del handles
    assert handle() is None


def test_threads_share_a_handle():
    expected = ~cc.Checker(SCENES["polygons"](), CORNERS).collides(POSES)
    handle = cc.Checker(SCENES["polygons"](), CORNERS).handle
    with ThreadPoolExecutor(4) as pool:
        for free, _ in pool.map(ask, [handle] * 8, [POSES] * 8):
            np.testing.assert_array_equal(free, expected)


def test_a_checker_is_copied_without_its_handle():
    checker = cc.Checker(SCENES["grid"](), CORNERS)
    expected = ask(checker.handle, POSES)
    with pytest.raises(TypeError, match="Checker"):
        pickle.dumps(checker.handle)
    twins = [copy.deepcopy(checker), pickle.loads(pickle.dumps(checker))]
    del checker
    for twin in twins:
        np.testing.assert_array_equal(ask(twin.handle, POSES), expected)


def test_a_users_function_can_be_cached(tmp_path):
    (tmp_path / "planner.py").write_text("""
import numba, collision_checker as cc
@numba.njit(cache=True)
def gap(handle):
    return cc.jit.clearance(handle, 3, 0, 0)
print(gap(cc.Checker([cc.circle(1)], cc.circle(1)).handle), len(gap.stats.cache_hits))
""")
    command = [sys.executable, tmp_path / "planner.py"]
    runs = [subprocess.check_output(command, env=child_environment(), text=True) for _ in range(2)]
    assert runs == ["1.0 0\n", "1.0 1\n"]
