import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.engine.threads import in_blocks

from .common import ROBOT, assert_same, clutter, wanderings

RINGS, PATHS = clutter(), wanderings(2000, 12)
OPTIONS = [
    {},
    {"clearance": True},
    {"mode": "sampled", "step": 0.2, "clearance": True},
    {"heading": "tangent"},
]


@pytest.mark.parametrize("threads", [2, 7])
def test_poses(threads):
    one, many = (cc.Checker(RINGS, ROBOT, threads=count) for count in (1, threads))
    poses = PATHS.reshape(-1, 3)
    np.testing.assert_array_equal(many.collides(poses), one.collides(poses))
    np.testing.assert_array_equal(many.clearance(poses), one.clearance(poses))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_batch(options):
    one, *others = (
        cc.Checker(RINGS, ROBOT, threads=count).check_paths(PATHS, **options) for count in (1, 2, 7)
    )
    for other in others:
        assert_same(other, one)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("posts", "free"), [([(250, 1), (120, 0.9)], True), ([(250, 0), (120, 0)], False)])
def test_one_very_long_path(posts, free, options):
    path = np.linspace((0, 0, 0), (300, 0, 0), 30_001)
    scene = cc.Scene([cc.circle(0.1, post) for post in posts])
    one, *others = (
        cc.Checker(scene, ROBOT, threads=count).check_path(path, **options) for count in (1, 2, 7)
    )
    assert one.free == free
    if not free or "clearance" in options:
        assert (one.obstacle, one.travelled) == (1, pytest.approx(120, abs=0.7))
        assert (one.segment + one.fraction) / 100 == pytest.approx(one.travelled)
    for other in others:
        assert_same(other, one)


def test_any_thread_may_query_a_scene_while_the_next_is_built():
    checker = cc.Checker(RINGS, ROBOT, threads=2)

    def build_and_query(seed):
        cc.Checker(checker.scene + cc.Scene(clutter(seed=seed)), ROBOT).check_paths(PATHS[:100])
        return checker.check_paths(PATHS, clearance=True)

    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(build_and_query, range(8)):
            assert_same(results, checker.check_paths(PATHS, clearance=True))


def test_an_interrupt_stops_the_other_threads_too():
    started, interrupted = [], threading.Event()

    def run(block):
        started.append(block)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        interrupted.wait()

    with pytest.raises(KeyboardInterrupt):
        in_blocks(run, 10**8, 10**8, threads=2)
    interrupted.set()
    time.sleep(0.2)  # for a thread that runs on to show itself
    assert len(started) <= 2
