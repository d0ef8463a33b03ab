"""The node's time, which must not stand still while the executor is busy."""

import threading

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock

from .messages import nanoseconds
from .waiting import Waiter


class NodeClock:
    """rclpy hears /clock only on the executor's thread. Meanwhile stale data would pass for fresh."""

    def __init__(self, node: Node) -> None:
        self._node, self._lock = node, threading.Lock()
        self._ticks: Subscription | None = None
        self._simulated = 0
        self.now()

    def now(self) -> int:
        if not self._node.get_parameter("use_sim_time").value:
            return int(self._node.get_clock().now().nanoseconds)
        with self._lock:
            self._ticks = self._ticks or self._subscribe()
            with self._ticks.handle:
                if tick := self._ticks.handle.take_message(Clock, False):
                    self._simulated = nanoseconds(tick[0].clock)
            return self._simulated

    def _subscribe(self) -> Subscription:
        """In a group for which nobody waits, so that a tick wakes no thread."""
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        return self._node.create_subscription(
            Clock, "/clock", lambda _: None, newest, callback_group=Waiter(self._node)
        )
