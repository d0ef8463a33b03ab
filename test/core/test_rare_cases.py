"""Inputs that random scenes hardly ever produce."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import collision_checker as cc

from ..api.common import ROBOT, STRAIGHT, rectangle, wall

EPOCH = 1.7e9


def test_a_point_crosses_boxes_that_no_split_thins_out():
    walls = [cc.capsule((x, 0), (x + 100, 100)) for x in range(60)]
    result = cc.Checker(walls, cc.circle(0), budget=1e5).check_path([(110.5, 40, 0), (90.5, 40, 0)])
    assert (result.obstacle, result.travelled) == (59, pytest.approx(11.5, abs=1e-3))


@pytest.mark.parametrize("in_one_shape", [False, True])
def test_a_hole_that_strays_from_its_polygon_cuts_nothing_else(in_one_shape):
    room = cc.polygon([(0, 0), (10, 0), (10, 10), (5, 9), (0, 10)])
    stray = cc.polygon(rectangle(20, 20, 21, 21), holes=[rectangle(2, 2, 8, 8)])
    checker = cc.Checker([cc.Shape(room.parts + stray.parts)] if in_one_shape else [room, stray], ROBOT)
    assert checker.collides((5, 5, 0))
    assert checker.check_path([(5, 5, 0), (6, 5, 0)]).status == cc.Status.COLLISION


def test_movers_on_a_wall_clock():
    oncoming = cc.drifting(ROBOT.at((10, 0, 0)), (-1, 0, 0), time=EPOCH)
    robot = cc.moving(ROBOT, [EPOCH, EPOCH + 10], [(0, 0, 0), (10, 0, 0)])
    assert cc.find_conflicts([robot, oncoming], EPOCH + 10).time - EPOCH == pytest.approx([4.5], abs=1e-4)
    with pytest.raises(ValueError, match="not a duration"):
        cc.find_conflicts([robot, oncoming], horizon=10)


def test_a_crowd_of_movers_on_a_wall_clock_makes_no_contact_late():
    crowd = [cc.drifting(cc.circle(0.1, (x, 0.5)), (0, 0, 0), time=EPOCH) for x in np.linspace(1, 29, 60)]
    for start in np.linspace(40, 41, 7):
        oncoming = cc.drifting(ROBOT.at((start, 0, 0)), (-30, 0, 0), time=EPOCH)
        path, times = [(0, 0, 0), (30, 0, 0)], [EPOCH, EPOCH + 1.0003]
        result = cc.Checker([*crowd, oncoming], ROBOT).check_path(path, times=times)
        assert result.fraction <= (start - 1) / (30 + 30 * (times[1] - times[0]))


def test_the_closest_approach_may_be_a_movers_last_moment():
    leaving = cc.moving(cc.circle(0.3), [0, 1.1], [(6.1, 0, 0), (3.1, 0, 0)], after="vanish")
    path = [(0, 0, 0), (1, 0, 0), (60, 0, 0)]
    result = cc.Checker([leaving], ROBOT).check_path(path, times=[0, 1, 60], clearance=True)
    assert (result.obstacle, result.time) == (0, 1.1)
    assert result.point == pytest.approx((2.8, 0))


def test_a_sampled_clearance_names_the_obstacle_that_it_is_from():
    skipped, parked = cc.circle(0.5, (5, 0)), cc.moving(cc.circle(0.1), [0], [(5, 1, 0)])
    checker = cc.Checker([skipped, parked], cc.circle(0.2))
    result = checker.check_path([(0, 0, 0), (10, 0, 0)], "sampled", times=[0, 1], clearance=True)
    assert (result.obstacle, result.proved, result.clearance) == (1, False, pytest.approx(0.7, abs=1e-3))


def test_a_concave_robot_exactly_on_its_own_cells_overlaps_them():
    scene = cc.Scene.from_grid([[100, 100], [100, 0]], 1.0, outside="free")
    corner = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    assert cc.Checker(scene, corner).clearance((0, 0, 0)) < 0


@pytest.mark.parametrize("change", [{"radius": np.nan}, {"points": np.empty((0, 2))}, {"holes": [[(0, 0)]]}])
def test_a_shape_rebuilt_from_parts_is_checked(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        cc.Shape([cc.polyline([(0, 0), (1, 0)]).parts[0]._replace(**change)])


def test_a_checker_from_read_only_shared_memory():
    buffers = []
    stream = pickle.dumps(cc.Checker([wall(2)], ROBOT), 5, buffer_callback=buffers.append)
    checker = pickle.loads(stream, buffers=[bytes(buffer.raw()) for buffer in buffers])
    assert checker.check_path(STRAIGHT).travelled == pytest.approx(1.5, abs=1e-4)


def test_results_do_not_hold_the_scene():
    scene = cc.Scene.from_grid(np.zeros((200, 200)), 0.1)
    assert len(pickle.dumps(cc.Checker(scene, ROBOT).check_paths([STRAIGHT]))) < 5000


def test_threads_after_the_main_thread_has_ended():
    program = """
import threading, numpy as np, collision_checker as cc
checker, poses = cc.Checker([cc.circle(1)], cc.circle(1), threads=2), np.zeros((9000, 3))
checker.collides(poses[:1])
def later():
    threading.main_thread().join()
    print(checker.collides(poses).sum())
threading.Thread(target=later).start()
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[2]) == b"9000\n"
    )


@pytest.mark.parametrize("mode", ["continuous", "sampled"])
def test_a_vast_margin_alone_is_no_contact(mode):
    scene = cc.Scene.from_grid([[0]], 1.0, outside="free")
    assert cc.Checker(scene, ROBOT, margin=1e9).check_path(STRAIGHT, mode).free
