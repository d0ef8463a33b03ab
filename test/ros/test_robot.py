"""Checking from the robot's pose, its published footprint, and Nav2's is_path_valid."""

import itertools
import math

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.msg import PathResult

from .harness import COLLISION, LATCHED
from .messages import SECOND, box, grid, obstacle, obstacles, path, polygon

AISLE = [(x, 0, 0) for x in range(11)]
NORTH = math.pi / 2
LONG_ROBOT = "[[1, 0.1], [-0.1, 0.1], [-0.1, -0.1], [1, -0.1]]"
_epochs = itertools.count(9000, -100)


@pytest.fixture(scope="module")
def running(start_node_for_module):
    return start_node_for_module(
        footprint=LONG_ROBOT, from_robot=True, use_sim_time=True, check_rate=50, tf=True
    )


@pytest.fixture
def scene(running):
    """Puts the robot at a pose among posts."""

    def arrange(robot, *posts):
        running.start = next(_epochs)
        running.set_clock(running.start)
        running.set_transform("map", "base_link", robot, running.start * SECOND)
        running.publish("obstacles", obstacles(*(obstacle([post], id=str(post)) for post in posts)))
        return running

    return arrange


def test_what_lies_behind_the_robot_is_left_out(scene):
    node = scene((3.5, 0, 0), (3.3, 0), (8.5, 0))
    result = node.plan(AISLE)
    assert (result.obstacle, result.segment) == ("(8.5, 0)", 7)
    assert (result.fraction, result.travelled, result.time) == pytest.approx((0.5, 4, 8), abs=1e-3)
    assert node.check_path(AISLE, from_robot=False).obstacle == "(3.3, 0)"


def test_the_look_ahead_ends_where_it_says(scene):
    node = scene((3.5, 0, 0), (8.5, 0))
    assert node.check_path(AISLE, lookahead=3.9).clearance == pytest.approx(0.1, abs=1e-3)
    assert node.check_path(AISLE, lookahead=4.1).status == COLLISION


def test_the_turn_from_the_robots_yaw_and_its_way_to_the_path_are_checked(scene):
    assert scene((3, 0, 0), (3.6, 0.6)).check_path(AISLE).free
    turning = scene((3, 0, NORTH), (3.6, 0.6)).check_path(AISLE)
    assert (turning.status, turning.travelled) == (COLLISION, 0)
    assert scene((3, 2, 0), (3.5, 1)).check_path(AISLE).travelled == pytest.approx(0.9, abs=1e-3)


def test_a_turn_on_the_spot_where_the_robot_stands_is_still_to_come(scene):
    spin = [(0, 0, 0), (3, 0, 0), (3, 0, 2), (3, 0, 4), (3, 0, 6), (9, 0, 6)]
    assert scene((3.001, 0, 0), (3, 0.8)).check_path(spin).status == COLLISION
    assert scene((3.3, 0, 6), (3, 0.8)).check_path(spin).free


def test_a_path_that_crosses_itself_has_no_stretch_skipped(scene):
    loop = [(0, 0, 0), (10, 0, 0), (10, 5, 0), (5, 5, 0), (5, -9, 0)]
    nearer_the_second_pass = (5, 0.2, 0)
    assert scene(nearer_the_second_pass, (10.5, 3)).check_path(loop).segment == 1
    for post in [(7.5, 0), (5, -1.5)]:
        assert scene(nearer_the_second_pass, post).check_path(loop, lookahead=2.0).status == COLLISION
    assert scene((5, -2, 0), (10.5, 3)).check_path(loop).free


def test_past_the_goal_or_with_one_pose_the_way_there_is_checked(scene):
    assert scene((14, 0, 0), (12, 0)).check_path(AISLE).segment == 9
    assert scene((0, 0, 0), (3, 0)).check_path([(5, 0, 0)]).travelled == pytest.approx(2, abs=1e-3)


def test_a_late_robot_stays_late_and_an_early_one_waits(scene):
    for lateness, time in [(2, 4), (-2, 6)]:
        node = scene((3, 0, 0), (8, 0))
        stamps = [(node.start - lateness + x - 3) * SECOND for x in range(11)]
        result = node.check_path(path(AISLE, stamps=stamps))
        assert (result.timing, result.time) == ("stamps", pytest.approx(time, abs=1e-3))


def test_stamps_from_zero_run_from_the_robot_which_takes_time_to_join_the_path(scene):
    relative = path(AISLE, stamps=[x * SECOND for x in range(11)])
    assert scene((3, 0, 0), (8, 0)).check_path(relative).time == pytest.approx(4, abs=1e-3)
    node = scene((3, -2, 0), (8, 0))
    on_time = path(AISLE, stamps=[(node.start + x - 3) * SECOND for x in range(11)])
    assert [node.check_path(way).time for way in (relative, on_time)] == pytest.approx([8, 8], abs=1e-3)


def test_a_robot_between_the_legs_of_a_u_turn_may_be_on_either(scene):
    u_turn = [(0, 0, 0), (10, 0, 0), (10, 1.2, 0), (0, 1.2, 0)]
    assert scene((1, 0.9, 0), (5, 0)).check_path(u_turn).status == COLLISION


def test_a_robot_that_cannot_be_found_is_unknown(scene):
    node = scene((0, 0, 0))
    assert node.plan(AISLE).free
    assert node.set_clock(node.start + 0.5).reason_code == PathResult.REASON_NO_TRANSFORM


def test_the_footprint_may_come_from_nav2_placed_at_the_robots_pose(start_node):
    node = start_node(footprint_topic="published_footprint", source_timeout=0, tf=True)
    node.publish("obstacles", obstacles(obstacle([(5, 0.5)])))
    assert node.plan(AISLE).source == "footprint_topic"
    assert node.check_path(AISLE, robot_radius=0.1).free
    node.set_transform("odom", "base_link", (20, 30, NORTH))
    for width, clearance in [(0.4, 0.3), (0.8, 0.1)]:
        placed = cc.box(2, width).at((20, 30, NORTH)).parts[0].points
        node.publish("published_footprint", polygon(placed, "odom"))
        assert node.check_path(AISLE).clearance == pytest.approx(clearance, abs=1e-3)
    for points, frame, words in [([], "odom", "3 points"), (box(0, 0), "odom", "m from")]:
        node.publish("published_footprint", polygon(points, frame))
        result = node.check_path(AISLE)
        assert (result.reason_code, words in result.reason) == (PathResult.REASON_BAD_DATA, True)
    node.set_transform("map", "base_link", (0, 0.2, 0))
    node.publish("published_footprint", polygon(box(0, 0), ""))
    assert "needs a frame" in node.check_path(AISLE).reason


@pytest.fixture(scope="module", params=["IsPathValid", "IsPathValidKilted", "IsPathValidLyrical"])
def nav2(request, start_node_for_module):
    """The stand-in nav2_msgs has each distribution's shape; a real one has only its own."""
    kind = getattr(pytest.importorskip("nav2_msgs.srv"), request.param, None)
    if kind is None:
        pytest.skip(f"this nav2_msgs has no {request.param}")
    node = start_node_for_module(
        prelude=f"import nav2_msgs.srv as srv; srv.IsPathValid = srv.{request.param}",
        robot_radius=0.3,
        serve_is_path_valid=True,
        source_timeout=0,
        sources=["obstacles", "costmap"],
        costmap={"type": "costmap", "updates": False, "timeout": 0, "unknown": "free", "outside": "free"},
    )

    def ask(seen=(), poses=AISLE, cell=0, **fields):
        node.publish("obstacles", obstacles(*map(obstacle, seen)))
        node.publish("costmap", grid([[cell]], 0.1, (5, 0, 0)), LATCHED)
        return node.call("is_path_valid", kind, kind.Request(path=path(poses), **fields))

    ask.request = kind.Request()
    yield ask
    node.stop()


def test_is_path_valid_names_the_poses_at_fault_even_for_a_post_between_two(nav2):
    free = nav2()
    assert (free.is_valid, list(free.invalid_pose_indices), getattr(free, "success", True)) == (
        True,
        [],
        True,
    )
    seen = [[(2.5, 0)], box(6.5, 0, 1.2), [(10, 0)]]
    stops = hasattr(nav2.request, "stop_at_first_collision")
    blocked = nav2(seen, **({"stop_at_first_collision": False} if stops else {}))
    assert (blocked.is_valid, list(blocked.invalid_pose_indices)) == (False, [3, 6, 7, 10])
    if stops:
        assert list(nav2(seen).invalid_pose_indices) == [3]


def test_unknown_is_not_valid(nav2):
    for response in (nav2(poses=[]), nav2([[(np.nan, 0)]])):
        assert (response.is_valid, getattr(response, "success", False)) == (False, False)


def test_a_request_may_be_stricter_than_the_node(nav2):
    assert [nav2(cell=cell).is_valid for cell in (-1, 99, 100)] == [True, True, False]
    if hasattr(nav2.request, "max_cost"):
        assert not nav2(cell=-1, consider_unknown_as_obstacle=True).is_valid
        assert [nav2(cell=cell, max_cost=253).is_valid for cell in (99, 100)] == [True, False]
        assert [nav2(cell=cell, max_cost=128).is_valid for cell in (49, 50)] == [True, False]
    if hasattr(nav2.request, "footprint"):
        assert not nav2([[(5, 0.5)]], footprint="[[0, 0], [1, 0], [0, 1]]").is_valid
        assert not nav2(footprint="[[0, 0]").success
        assert nav2([[(5, 0)]], max_lookahead_distance=4.0).is_valid
