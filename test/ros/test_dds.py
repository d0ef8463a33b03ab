"""What only the real DDS shows: lost messages, publishers that come and go, and slow or large requests."""

import os
import signal

import numpy as np
import pytest
from geometry_msgs.msg import PolygonStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message

from collision_checker.msg import ObstacleArray, PathResult
from collision_checker.srv import CheckPath

from .harness import BEST_EFFORT, COLLISION, FREE, LATCHED, RELIABLE, UNKNOWN
from .messages import box, grid, grid_update, obstacle, obstacles, path, polygon

ROW = [(0.5, 1.5, 0), (9.5, 1.5, 0)]
EMPTY, WALL = np.zeros((3, 10)), np.full((3, 10), 100)


def grid_node(start_node, kind, **settings):
    pytest.importorskip("map_msgs.msg")
    source = {"type": kind, "timeout": 0.0, **settings}
    return start_node(robot_radius=0.25, check_rate=50, sources=[kind], **{kind: source})


def test_an_update_that_is_lost_while_the_node_is_held_up_is_noticed(start_node):
    node = grid_node(start_node, "costmap")
    node.publish("costmap", grid(EMPTY), LATCHED)
    node.publish("costmap_updates", grid_update([[0]], 0, 0), QoSProfile(depth=1))
    assert node.plan(ROW).free
    publisher = node.publisher("costmap_updates", None)
    node.freeze()
    publisher.publish(grid_update([[100]], 5, 1))
    # More than the transport holds, and fewer than the node's own queue does.
    harmless = serialize_message(grid_update([[0]], 0, 0))
    for _ in range(3000):
        publisher.publish(harmless)
    node.process.send_signal(signal.SIGCONT)
    node.publish("costmap_updates", grid_update([[0]], 0, 0))
    assert node.check_path(ROW).status in (UNKNOWN, COLLISION)
    node.until(lambda: node.publish("costmap", grid(EMPTY)) or node.check_path(ROW).free)


@pytest.mark.skipif(os.environ.get("ROS_DISTRO") == "humble", reason="its rclpy does not number messages")
def test_what_was_sent_before_the_node_listened_is_missed(start_node):
    pytest.importorskip("map_msgs.msg")
    costmap = {"type": "costmap", "timeout": 0.0}
    options = {
        "sources": ["costmap", "seen"],
        "costmap": costmap,
        "seen": {"type": "polygon", "timeout": 900},
    }
    node = start_node(wait=False, robot_radius=0.25, **options)
    node.freeze()
    early = {
        "costmap": grid(EMPTY),
        "costmap_updates": grid_update([[100]], 5, 1),
        "seen": polygon(box(5, 1.5)),
    }
    publishers = {}
    for topic, message in early.items():
        publishers[topic] = node.client.create_publisher(
            type(message), topic, LATCHED if topic == "costmap" else RELIABLE
        )
        publishers[topic].publish(message)
    node.process.send_signal(signal.SIGCONT)
    node.wait_until_ready()
    node.until(lambda: all(publisher.get_subscription_count() for publisher in publishers.values()))
    publishers["seen"].publish(polygon(box(5, 9)))
    node.result(lambda result: "polygons went unheard" in result.reason)
    publishers["costmap_updates"].publish(grid_update([[0]], 0, 0))
    node.result(lambda result: "missed an update" in result.reason)


def test_a_latched_map_is_heard_after_a_volatile_publisher_has_come_and_gone(start_node):
    node = grid_node(start_node, "map")
    volatile = node.client.create_publisher(OccupancyGrid, "map", RELIABLE)
    node.plan(ROW)
    node.until(lambda: volatile.publish(grid(EMPTY)) or node.result().free)
    node.client.destroy_publisher(volatile)
    node.freeze()
    node.client.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid(WALL))
    node.process.send_signal(signal.SIGCONT)
    node.result(status=COLLISION)


def test_plans_are_reliable_again_after_a_best_effort_publisher_has_come_and_gone(start_node):
    node = start_node(robot_radius=0.25, source_timeout=0, check_rate=50)
    node.publish("obstacles", obstacles(obstacle(box(5, 5))))
    hasty = node.client.create_publisher(Path, "plan", BEST_EFFORT)
    node.until(lambda: hasty.publish(path(ROW)) or node.result().free)
    node.client.destroy_publisher(hasty)
    large, planner = path(np.linspace((0, 5, 0), (9, 5, 0), 30_000)), node.publisher("plan", Path)
    node.until(lambda: planner.get_subscription_count() == 2)
    node.freeze()
    planner.publish(large)
    node.process.send_signal(signal.SIGCONT)
    node.result(status=COLLISION)


def test_an_unstamped_update_that_overtakes_a_large_grid_is_kept(start_node):
    node = grid_node(start_node, "costmap")
    large, update = grid(np.zeros((2000, 2000))), grid_update([[100]], 5, 1)
    grids, updates = (
        node.publisher("costmap", OccupancyGrid, LATCHED),
        node.publisher("costmap_updates", type(update)),
    )
    for _ in range(4):
        node.publish("costmap", large)
        assert node.check_path(ROW).free
        node.freeze()
        grids.publish(large)
        updates.publish(update)
        node.process.send_signal(signal.SIGCONT)
        node.wait_until_heard(grids, updates)
        assert node.check_path(ROW).status == COLLISION


def test_two_publishers_of_which_one_sees_the_block_are_never_free(start_node):
    node = start_node(robot_radius=0.25, source_timeout=900)
    seeing, blind = (node.client.create_publisher(ObstacleArray, "obstacles", RELIABLE) for _ in range(2))
    node.until(lambda: seeing.get_subscription_count() and blind.get_subscription_count())
    for _ in range(10):
        seeing.publish(obstacles(obstacle(box(5, 1.5))))
        blind.publish(obstacles())
        node.wait_until_heard(seeing, blind)
        assert not node.check_path(ROW).free
    assert "two publishers" in node.check_path([(0, 9, 0)]).reason
    node.client.destroy_publisher(seeing)
    node.until(lambda: node.client.count_publishers("obstacles") == 1)
    blind.publish(obstacles())
    node.wait_until_heard(blind)
    assert "two publishers" in node.check_path(ROW).reason  # what it saw counts until it is stale


HELD_UP = """
import pathlib, time
from collision_checker.monitor import check
real = check.routes_along

def routes_along(batch, *others):
    while len(batch.poses) == 3 and not pathlib.Path({flag!r}).exists():
        print("held up", flush=True)
        time.sleep(0.05)
    return real(batch, *others)

check.routes_along = routes_along
"""


def test_a_slow_request_holds_up_neither_the_verdict_nor_another_service(start_node, tmp_path):
    node = start_node(prelude=HELD_UP.format(flag=str(tmp_path / "go")), robot_radius=0.25, source_timeout=0)
    node.publish("obstacles", obstacles())
    slow = node.service("~/check_path", CheckPath).call_async(CheckPath.Request(path=path([*ROW, (9, 9, 0)])))
    node.until(lambda: "held up" in node.log)
    assert node.plan(ROW).free
    node.publish("obstacles", obstacles(obstacle(box(5, 1.5))))
    node.result(status=COLLISION)
    assert (node.check_paths([ROW]).free, slow.done()) == ([False], False)
    (tmp_path / "go").touch()
    node.until(slow.done)
    assert slow.result().result.status == FREE  # against the snapshot that it started with


WITHOUT_BYTES = "from collision_checker.ros import raw_requests; raw_requests._path_taker = None"
WITHOUT_OBJECTS = "from collision_checker.ros import services; services.convert_path = None"


@pytest.mark.parametrize("prelude", [WITHOUT_OBJECTS, WITHOUT_BYTES], ids=["bytes", "stock"])
def test_a_request_is_answered_alike_by_either_route(start_node, prelude):
    node = start_node(prelude=prelude, robot_radius=0.25, source_timeout=0)
    node.publish("obstacles", obstacles(obstacle(box(5, 1.5))))
    result = node.check_path(path(np.linspace(*ROW, 901), stamp=7), margin=0.105)
    assert (result.segment, result.fraction) == (364, pytest.approx(0.5, abs=0.02))
    assert result.path_stamp.nanosec == 7
    mixed = path(ROW)
    mixed.poses[1].header.frame_id = "odom"
    assert node.check_path(mixed).reason_code == PathResult.REASON_MALFORMED_PATH
    assert node.check_path([]).reason_code == PathResult.REASON_EMPTY_PATH
    assert ("gives no bytes" in node.log) == (prelude == WITHOUT_BYTES)


SHOW_PROFILE = """
import atexit, os
atexit.register(lambda: print(*(value for name, value in os.environ.items() if "DEFAULT_PROFILES" in name)))
"""


@pytest.mark.parametrize("has_own", [False, True])
def test_the_node_has_quick_heartbeats_unless_the_user_has_a_profile(start_node, tmp_path, has_own):
    (tmp_path / "own.xml").write_text('<profiles xmlns="http://www.eprosima.com"/>')
    env = {
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(tmp_path / "own.xml") * has_own,
        "FASTDDS_DEFAULT_PROFILES_FILE": "",
    }
    node = start_node(prelude=SHOW_PROFILE, robot_radius=0.25, env=env)
    node.stop()
    assert ("quick_heartbeats" in node.log, "own.xml" in node.log) == (not has_own, has_own)


def test_a_latched_publishers_earlier_polygons_are_taken_in(start_node):
    node = start_node(robot_radius=0.25, source_timeout=0, check_rate=50)
    node.publish("obstacle_polygon", polygon(box(5, 9)))
    assert node.plan(ROW).free
    keeping = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.freeze()
    zones = node.client.create_publisher(PolygonStamped, "obstacle_polygon", keeping)
    zones.publish(polygon(box(5, 1.5)))
    node.process.send_signal(signal.SIGCONT)
    node.until(zones.get_subscription_count)
    zones.publish(polygon(box(5, 7)))
    node.result(status=COLLISION)
