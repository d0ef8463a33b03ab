"""Drives a simulated robot at a wall through a running velocity guard, and prints how it goes."""

import contextlib
import math
import time
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import TransformStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from ...msg import GuardState
from ..messages import interface, nanoseconds

_WALL, _RADIUS, _ACCELERATION = 6.0, 0.3, 1.0  # the robot is that of velocity_guard.yaml
_PERIOD, _PATIENCE = 0.05, 30.0  # [s]
_BEARINGS = np.radians(np.arange(-30, 30.1, 0.25))


class GuardedRobot(Node):
    """Stands in for a driver, a base that hears one period late, and a laser that stays at the start."""

    def __init__(self) -> None:
        # In a namespace, since a real robot would obey it.
        super().__init__("guarded_robot", namespace="demo")
        self._x = self._speed = self._heard = 0.0
        self._state = GuardState()
        self._driver = self.create_publisher(Twist, "cmd_vel_smoothed", 1)
        self._odometry = self.create_publisher(Odometry, "odom", 1)
        self._laser = self.create_publisher(LaserScan, "scan", 1)
        self._transforms: Any = None
        with contextlib.suppress(ValueError):  # without tf2, the guard goes by odometry's pose
            self._transforms = self.create_publisher(
                interface("tf2_msgs/msg/TFMessage", "the demo"), "tf", 10
            )
        self.create_subscription(GuardState, "velocity_guard/state", self._on_state, 10)

    def run(self) -> None:
        print("Waiting for the guard. Its first start compiles the kernels, which takes about a minute.")
        while self._state.limited:
            self._sense_and_command(0.0)
            self._wait(time.monotonic() + _PERIOD, 0)
        self._drive("The driver asks for 2 m/s, straight at a wall.", 2.0, 6.5)
        self._drive("The driver backs away.", -0.5, 1.0)

    def _drive(self, title: str, command: float, seconds: float) -> None:
        print(f"\n{title}\n   time      gap     speed   guard", flush=True)
        for step in range(1, round(seconds / _PERIOD) + 1):
            self._wait(time.monotonic() + _PERIOD, self._sense_and_command(command))
            change = np.clip(self._heard - self._speed, -_ACCELERATION * _PERIOD, _ACCELERATION * _PERIOD)
            self._x += (self._speed + change / 2) * _PERIOD
            self._speed, self._heard = self._speed + change, self._state.twist.linear.x
            if step % 10 == 0:
                gap, says = _WALL - _RADIUS - self._x, f"{self._state.share:4.0%}  {self._state.reason}"
                print(f"  {step * _PERIOD:3.1f} s  {gap:5.3f} m  {self._speed:4.1f} m/s  {says}", flush=True)

    def _sense_and_command(self, speed: float) -> int:
        """Returns the time."""
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id="odom")
        odometry, link = Odometry(header=header), TransformStamped(header=header)
        odometry.child_frame_id = link.child_frame_id = "base_link"
        odometry.pose.pose.position.x = link.transform.translation.x = float(self._x)
        odometry.twist.twist.linear.x = float(self._speed)
        scan = LaserScan(header=header, range_max=30.0, ranges=(_WALL / np.cos(_BEARINGS)).tolist())
        scan.angle_min, scan.angle_max = _BEARINGS[[0, -1]].tolist()
        scan.angle_increment = math.radians(0.25)
        command = Twist()
        command.linear.x = speed
        if self._transforms:
            self._transforms.publish(self._transforms.msg_type(transforms=[link]))
        self._odometry.publish(odometry)
        self._laser.publish(scan)
        self._driver.publish(command)
        return nanoseconds(header.stamp)

    def _wait(self, until: float, stamp: int) -> None:
        """And then for a word from the guard since this stamp: a busy computer only slows the simulation."""
        while time.monotonic() < until or nanoseconds(self._state.header.stamp) < stamp:
            if time.monotonic() > until + _PATIENCE:
                raise TimeoutError(f"the guard has not answered for {_PATIENCE:g} s")
            rclpy.spin_once(self, timeout_sec=0.005)

    def _on_state(self, state: GuardState) -> None:
        self._state = state
