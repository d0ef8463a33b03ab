import time

import rclpy
from rclpy.parameter import Parameter
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from collision_checker.ros.clock import NodeClock

from .harness import PATIENCE


def test_simulated_time_goes_on_while_the_executor_is_held_up(ros):
    node = rclpy.create_node("never_spun", cli_args=["--ros-args", "-r", "/clock:=/never_spun/clock"])
    clock, publisher = NodeClock(node), node.create_publisher(Clock, "/clock", 1)
    assert abs(clock.now() - time.time_ns()) < PATIENCE * 1e9
    node.set_parameters([Parameter("use_sim_time", value=True)])
    assert clock.now() == 0
    for now in (5_000_000_001, 9_000_000_000, 1):
        deadline = time.monotonic() + PATIENCE
        while clock.now() != now:
            assert time.monotonic() < deadline
            publisher.publish(Clock(clock=Time(nanoseconds=now).to_msg()))
            time.sleep(0.01)
    node.destroy_node()
