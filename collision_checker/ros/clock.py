"""The node's time, which must not stand still while the executor is busy."""

import bisect
import threading
import time
from collections import deque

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
        self._history: deque[tuple[int, int]] = deque(maxlen=2000)  # ticks, by the wall clock and their own
        self.now()

    def now(self) -> int:
        if not self._node.get_parameter("use_sim_time").value:
            return time.time_ns()
        with self._lock:
            self._ticks = self._ticks or self._subscribe()
            with self._ticks.handle:
                if tick := self._ticks.handle.take_message(Clock, False):
                    self._note(nanoseconds(tick[0].clock), tick[1]["source_timestamp"])
            return self._simulated

    def since(self, now: int, *walls: int) -> list[int]:
        """How far this clock had run at `now` since each time of the wall clock; 0 only if not known."""
        present = time.time_ns() if self._ticks else now
        return [(self._since(wall, present - wall) or 1) if wall else 0 for wall in walls]

    def _since(self, wall: int, elapsed: int) -> int:
        if elapsed <= 0 or not self._history:
            return elapsed
        with self._lock:
            index = bisect.bisect(self._history, (wall, 0))
            if index == len(self._history):
                return 0
            end, at_end = self._history[index]
            # Before the first tick that was heard, the simulation is taken to have run in real time.
            start, at_start = self._history[index - 1] if index else (wall, at_end - (end - wall))
            return self._simulated - at_end + (at_end - at_start) * (end - wall) // max(end - start, 1)

    def _note(self, simulated: int, sent: int) -> None:
        wall = min(sent or time.time_ns(), time.time_ns())
        if simulated < self._simulated or (self._history and wall < self._history[-1][0]):
            self._history.clear()
        self._simulated = simulated
        self._history.append((wall, simulated))

    def _subscribe(self) -> Subscription:
        """In a group for which nobody waits, so that a tick wakes no thread."""
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        return self._node.create_subscription(
            Clock, "/clock", lambda _: None, newest, callback_group=Waiter(self._node)
        )
