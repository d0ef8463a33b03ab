"""What the middleware tells of a message reaches the verdict, and what it does not tell is not needed."""

import os
import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from collision_checker.monitor.faults import Code
from collision_checker.monitor.guard.commands import CommandCode
from collision_checker.msg import ObstacleArray

from . import messages
from .harness import COLLISION, LATCHED, RELIABLE
from .test_guard import RunningGuard

AISLE = [(0, 0, 0), (10, 0, 0)]
AS_ON_CYCLONE = """
from collision_checker.ros import subscriptions
subscriptions._ABOUT = "source_timestamp", "no number", "no time of receipt"
"""
NO_TF2 = "import sys; sys.modules['tf2_ros'] = None"


@pytest.mark.parametrize("prelude", ["", AS_ON_CYCLONE], ids=["all", "only when it was sent"])
def test_an_unstamped_message_ages_while_the_node_is_held_up(start_node, prelude):
    node = start_node(robot_radius=0.3, source_timeout=1.0, prelude=prelude)
    publisher = node.publisher("obstacles", ObstacleArray)
    node.freeze()
    publisher.publish(messages.obstacles(stamp=0))
    time.sleep(1.5)
    os.kill(node.process.pid, signal.SIGCONT)
    result = node.result(lambda result: result.data_age > 0)
    assert result.reason_code == Code.STALE_DATA and result.data_age >= 1.5


def test_with_no_numbers_a_silent_publisher_stops_nothing(start_node):
    node = start_node(robot_radius=0.3, source_timeout=1.0, prelude=AS_ON_CYCLONE)
    second = node.client.create_publisher(ObstacleArray, "obstacles", RELIABLE)
    first = node.publisher("obstacles", ObstacleArray)
    node.client.create_timer(0.05, lambda: first.publish(messages.obstacles()))
    node.diagnostic("source obstacles", lambda status: status.values["publishers"] == "2")
    node.plan(AISLE)
    node.result(free=True)
    second.publish(messages.obstacles(messages.obstacle(messages.box(5, 0))))
    hit = messages.nanoseconds(node.result(status=COLLISION).header.stamp)
    assert messages.nanoseconds(node.result(free=True).header.stamp) - hit > messages.SECOND / 2


def test_without_tf2_the_guard_drives_on_a_scan_from_the_robot_but_not_on_an_old_latched_command(start_node):
    guard = start_node(kind=RunningGuard, wait=False, robot_radius=0.3, prelude=NO_TF2)
    driver = guard.client.create_publisher(Twist, "cmd_vel_smoothed", LATCHED)
    driver.publish(Twist(linear=Vector3(x=0.1)))
    time.sleep(0.6)
    guard.wait_until_ready()
    odometry, scans = guard.publisher("odom", Odometry), guard.publisher("scan", LaserScan)

    def sense():
        now = messages.now()
        message = Odometry(header=messages.header("odom", now), child_frame_id="base_link")
        message.pose.pose = messages.pose(20, 5, 1)
        odometry.publish(message)
        scan = LaserScan(header=messages.header("base_link", now), angle_min=-np.pi, range_max=30.0)
        scan.angle_increment, scan.ranges = np.pi / 180, [1.0] * 360
        scans.publish(scan)

    guard.client.create_timer(0.05, sense)
    guard.result(lambda state: "s old" in state.reason, reason_code=CommandCode.NO_COMMAND)
    assert not any(state.twist.linear.x for state in guard.results)
    guard.client.create_timer(0.05, lambda: driver.publish(Twist(linear=Vector3(x=0.1))))
    assert guard.result(limited=False).twist.linear.x == 0.1
