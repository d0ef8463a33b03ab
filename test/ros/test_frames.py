"""Data in other frames. These use tf2_ros where it is installed, and the monitor's own buffer elsewhere."""

import itertools
import math

import numpy as np
import pytest

from collision_checker.monitor.faults import CannotCheck
from collision_checker.monitor.transforms import Transform3D
from collision_checker.msg import PathResult

from .harness import COLLISION, FREE, UNKNOWN
from .messages import SECOND, box, obstacle, obstacles, path, polygon

AISLE = [(0, 0, 0), (10, 0, 0)]
NORTH = math.pi / 2
_epochs = itertools.count(9000, -100)


@pytest.fixture(scope="module")
def running(start_node_for_module):
    return start_node_for_module(robot_radius=0.25, use_sim_time=True, check_rate=50, tf=True)


@pytest.fixture
def node(running):
    """The robot stands at (5, -3) facing the aisle. `node.at` gives a stamp, in seconds from then."""
    running.start = next(_epochs)
    running.at = lambda seconds: round((running.start + seconds) * SECOND)
    running.set_clock(running.start)
    running.set_transform("map", "base_link", (5, -3, NORTH), running.at(0))
    running.publish("obstacles", obstacles())
    running.publish("obstacle_polygon", polygon([]))
    assert running.plan(AISLE).free
    return running


def test_an_obstacle_is_placed_at_its_stamp_and_stays_put(node):
    node.set_clock(node.start + 1)
    node.set_transform("map", "base_link", (7, -3, NORTH), node.at(1))
    node.publish("obstacles", obstacles(obstacle(box(3, 0)), frame="base_link", stamp=node.at(0.5)))
    assert node.check_path(AISLE).point.x == pytest.approx(5.5)
    node.set_transform("map", "base_link", (9, -9, 0), node.at(1.1))
    assert node.check_path(AISLE).point.x == pytest.approx(5.5)


def test_the_same_polygon_seen_from_two_places_is_two_obstacles(node):
    node.publish("obstacle_polygon", polygon(box(3, 0), "base_link"))
    node.check_path(AISLE)
    node.set_transform("map", "base_link", (8, -3, NORTH), node.at(0.1))
    node.publish("obstacle_polygon", polygon(box(3, 0), "base_link"))
    assert [node.check_path(way).point.x for way in (AISLE, AISLE[::-1])] == pytest.approx([4.5, 8.5])


def test_data_just_ahead_of_its_transform_is_used_when_that_comes(node):
    for seconds, points in [(0.1, box(3, 0)), (0.2, box(3, 1))]:
        node.publish("obstacles", obstacles(obstacle(points), frame="base_link", stamp=node.at(seconds)))
        assert node.check_path(AISLE).status == FREE
    node.set_transform("map", "base_link", (5, -3, NORTH), node.at(0.15))
    assert node.result(status=COLLISION).point.x == pytest.approx(4.5)
    node.set_transform("map", "base_link", (5, -3, NORTH), node.at(0.25))
    assert node.check_path(AISLE).point.x == pytest.approx(3.5)


@pytest.mark.parametrize("is_stamped", [True, False])
def test_a_frozen_transform_is_unknown(node, is_stamped):
    node.set_clock(node.start + 0.5)
    node.publish("obstacles", obstacles(frame="base_link", stamp=node.at(0.5) * is_stamped))
    node.check_path(AISLE)
    result = node.set_clock(node.start + 0.9)
    assert (result.reason_code, result.source) == (PathResult.REASON_NO_TRANSFORM, "obstacles")
    node.set_transform("map", "base_link", (5, -3, NORTH), node.at(0.9))
    assert node.check_path(AISLE).free


def test_a_missing_transform_is_unknown_at_once_and_until_it_comes(node):
    node.publish("obstacles", obstacles(obstacle(box(0, 0)), frame="camera"))
    result = node.check_path(AISLE)
    assert (result.status, result.reason_code) == (UNKNOWN, PathResult.REASON_NO_TRANSFORM)
    assert "'camera'" in result.reason
    node.set_transform("map", "camera", (4, 0, 0))
    assert node.result(status=COLLISION).point.x == pytest.approx(3.5)


def test_polygons_ahead_of_their_frames_first_transform_are_all_used(node):
    for x in (3, 7):
        node.publish("obstacle_polygon", polygon(box(x, 0), "sonar"))
    assert node.check_path(AISLE).status == UNKNOWN
    node.set_transform("map", "sonar", (0, 0, 0))
    assert [node.check_path(way).point.x for way in (AISLE, AISLE[::-1])] == pytest.approx([2.5, 7.5])


def test_a_polygon_that_cannot_be_placed_is_not_forgotten(node):
    node.publish("obstacle_polygon", polygon(box(0, 0), "nowhere"))
    node.publish("obstacle_polygon", polygon(box(0, 9)))
    assert node.check_path(AISLE).reason_code == PathResult.REASON_NO_TRANSFORM


def test_paths_are_checked_and_answered_in_the_global_frame(node):
    node.publish("obstacles", obstacles(obstacle(box(5, 0))))
    ahead = [(0, 0, 0), (6, 0, 0)]
    for result in (node.plan(ahead, "base_link", node.at(0)), node.check_path(ahead, "base_link")):
        assert (result.header.frame_id, result.point.x, result.point.y) == (
            "map",
            *map(pytest.approx, (5, -0.5)),
        )
    assert node.check_paths([ahead], frame="base_link").pose == pytest.approx([5, -0.75, NORTH], abs=1e-3)

    node.set_transform("map", "base_link", (9, -3, NORTH), node.at(0.1))
    assert node.set_clock(node.start + 0.1).status == COLLISION
    assert node.check_path(ahead, "base_link").free


def test_a_plan_in_odom_moves_with_the_obstacles_there(node):
    for seconds, shift in [(0, 0), (0.1, 2)]:
        node.set_transform("map", "odom", (0, shift, 0), node.at(seconds))
        node.publish("obstacles", obstacles(obstacle(box(5, 0)), frame="odom", stamp=node.at(seconds)))
        if not shift:
            node.plan(AISLE, "odom", node.at(0))
        node.result(lambda result, y=shift: result.status == COLLISION and result.pose.position.y == y)


def test_a_request_just_ahead_of_its_transform_uses_the_latest_unless_that_is_frozen(node):
    assert node.check_path(path(AISLE, "base_link", node.at(0.1))).free
    node.set_clock(node.start + 1)
    assert node.check_path(path(AISLE, "base_link", node.at(1))).reason_code == PathResult.REASON_NO_TRANSFORM


@pytest.mark.parametrize("motion", [{"velocity": (0.3, 0, 0)}, {"track": [(0, 0, 0, 0), (1, 0.3, 0, 0)]}])
def test_motion_turns_with_the_frame(node, motion):
    node.publish("obstacles", obstacles(obstacle([(0, 0)], **motion), frame="base_link", stamp=node.at(0)))
    assert node.check_path(AISLE).time == pytest.approx(10 - 0.25 / math.hypot(0.5, 0.3), abs=1e-2)


def test_a_tilted_frame_places_points_by_their_height_and_refuses_poses():
    optical = Transform3D(qx=-0.5, qy=0.5, qz=-0.5, qw=0.5)
    assert optical.points(np.array([[1.0, 0.3, 4.0]]))[0] == pytest.approx([4, -1, -0.3])
    with pytest.raises(CannotCheck, match="level"):
        optical.poses(np.zeros((1, 3)))


def test_static_and_moving_frames_are_joined_across_a_bags_loop(node):
    node.set_transform("base_link", "lidar", (1, 0, 0))
    node.set_clock(node.start - 50)
    node.set_transform("map", "base_link", (2, -3, NORTH), node.at(-50))
    node.publish("obstacle_polygon", polygon([]))
    node.publish("obstacles", obstacles(obstacle(box(2, 0)), frame="lidar", stamp=node.at(-50)))
    assert node.check_path(AISLE).point.x == pytest.approx(1.5)
