"""A node that starts by itself, or else waits for Nav2's lifecycle manager and keeps its bond."""

import uuid
from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNodeMixin, TransitionCallbackReturn
from rclpy.node import Node

from ..monitor.settings import Parameter
from .messages import interface
from .parameters import declare

_HEARTBEAT_PERIOD, _HEARTBEAT_TIMEOUT = 0.1, 4.0  # [s] as Nav2's own servers
_AUTOSTART = Parameter("autostart", True, "False waits for a lifecycle manager.", "true or false", False)


class ManagedNode(LifecycleNodeMixin, Node):
    def __init__(self, name: str) -> None:
        Node.__init__(self, name)
        self._set_active: Callable[[bool], None] = lambda _: None

    def manage(self, set_active: Callable[[bool], None]) -> None:
        """Tell `set_active` of every change. The lifecycle's services exist only if `autostart` is false."""
        autostart = declare(self, _AUTOSTART)
        if not isinstance(autostart, bool):
            raise ValueError(f"autostart must be true or false, not {autostart!r}")
        set_active(autostart)
        if autostart:
            return
        self._set_active, self._status_type = set_active, interface("bond/msg/Status", "autostart: false")
        self._bond, self._instance = self.create_publisher(self._status_type, "bond", 10), ""
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._heart = self.create_timer(_HEARTBEAT_PERIOD, lambda: self._beat(True), clock=steady)
        self._heart.cancel()
        LifecycleNodeMixin.__init__(self)

    def on_activate(self, state: Any) -> Any:
        self._instance = str(uuid.uuid4())
        self._heart.reset()
        self._set_active(True)
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self._set_active(False)
        if not self._heart.is_canceled():
            self._heart.cancel()
            self._beat(False)
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_deactivate

    def _beat(self, is_alive: bool) -> None:
        status = self._status_type(id=self.get_name(), instance_id=self._instance, active=is_alive)
        status.header.stamp = self.get_clock().now().to_msg()
        status.heartbeat_period, status.heartbeat_timeout = _HEARTBEAT_PERIOD, _HEARTBEAT_TIMEOUT
        self._bond.publish(status)
