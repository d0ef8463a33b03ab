"""Drives a simulated cart at a wall through a running velocity guard, and prints how it goes."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import TransformStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Header

from ...msg import GuardState
from ..messages import interface, nanoseconds
from .scenes import FRAME

_START, _LANE, _AT_THE_WALL = 11.0, 9.55, 19.4  # of the cart's centre, in the warehouse
_ACCELERATION = 1.0  # the guard's default
_PERIOD, _PATIENCE = 0.05, 30.0  # [s]


class GuardedCart:
    """Stands in for a driver, and for a base that hears one period late. It is parked until `run`."""

    def __init__(self, node: Node, show_title: Callable[[str], None]) -> None:
        self._node, self._show_title = node, show_title
        self._x, self._speed, self._heard = _START, 0.0, 0.0
        self._state = GuardState()
        self._driver = node.create_publisher(Twist, "cart/cmd_vel_smoothed", 1)
        self._odometry = node.create_publisher(Odometry, "cart/odom", 1)
        self._transforms: Any = None
        with contextlib.suppress(ValueError):  # without tf2, the guard goes by odometry's pose
            self._transforms = node.create_publisher(
                interface("tf2_msgs/msg/TFMessage", "the demo"), "tf", 10
            )
        node.create_subscription(GuardState, "velocity_guard/state", self._on_state, 10)
        self._parked = node.create_timer(2 * _PERIOD, self._report)

    @property
    def has_guard(self) -> bool:
        return bool(self._driver.get_subscription_count())

    def run(self) -> None:
        self._parked.cancel()
        while self._state.limited:
            self._command(0.0)
            self._wait(time.monotonic() + _PERIOD, 0)
        self._drive("The velocity guard: a driver asks for 2 m/s, straight at the wall", 2.0, 7.5)
        self._drive("The driver backs away", -0.5, 1.5)
        self._speed = 0.0
        self._parked.reset()

    def _drive(self, title: str, command: float, seconds: float) -> None:
        self._show_title(title)
        print(f"\n{title}\n   time      gap     speed   guard", flush=True)
        for step in range(1, round(seconds / _PERIOD) + 1):
            self._wait(time.monotonic() + _PERIOD, self._command(command))
            change = np.clip(self._heard - self._speed, -_ACCELERATION * _PERIOD, _ACCELERATION * _PERIOD)
            self._x += (self._speed + change / 2) * _PERIOD
            self._speed, self._heard = self._speed + change, self._state.twist.linear.x
            if step % 10 == 0:
                gap, says = _AT_THE_WALL - self._x, f"{self._state.share:4.0%}  {self._state.reason}"
                print(f"  {step * _PERIOD:3.1f} s  {gap:5.3f} m  {self._speed:4.1f} m/s  {says}", flush=True)

    def _command(self, speed: float) -> int:
        """Returns the time."""
        stamp, command = self._report(), Twist()
        command.linear.x = speed
        self._driver.publish(command)
        return stamp

    def _report(self) -> int:
        """Where the cart is and how fast. Returns the time."""
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=FRAME)
        odometry, link = Odometry(header=header), TransformStamped(header=header)
        odometry.child_frame_id = link.child_frame_id = "cart"
        for place in (odometry.pose.pose.position, link.transform.translation):
            place.x, place.y = float(self._x), _LANE
        odometry.twist.twist.linear.x = float(self._speed)
        if self._transforms:
            self._transforms.publish(self._transforms.msg_type(transforms=[link]))
        self._odometry.publish(odometry)
        return nanoseconds(header.stamp)

    def _wait(self, until: float, stamp: int) -> None:
        """And then for a word from the guard since this stamp: a busy computer only slows the simulation."""
        while time.monotonic() < until or nanoseconds(self._state.header.stamp) < stamp:
            if time.monotonic() > until + _PATIENCE:
                raise TimeoutError(f"the guard has not answered for {_PATIENCE:g} s")
            rclpy.spin_once(self._node, timeout_sec=0.005)

    def _on_state(self, state: GuardState) -> None:
        self._state = state
