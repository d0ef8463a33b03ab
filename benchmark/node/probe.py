"""The planner's side of a node."""

import time
from collections.abc import Callable
from typing import Any

import rclpy
from nav_msgs.msg import Path
from rclpy.executors import SingleThreadedExecutor

from collision_checker.msg import ObstacleArray, PathResult

from .messages import nanoseconds, restamped

_PATIENCE = 10.0
"""Seconds after which an answer counts as lost."""


class Caller:
    """A node in the measured node's namespace."""

    def __init__(self, name: str, namespace: str) -> None:
        self.node = rclpy.create_node(name, namespace=namespace, start_parameter_services=False)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def spin_until(self, is_done: Callable[[], Any], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not is_done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {_PATIENCE:g} s for {what}")
            self._executor.spin_once(0.05)

    def spin_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self._executor.spin_once(max(seconds, 0.0))
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(left)

    def service(self, kind: Any, name: str) -> Callable[[Any], Any]:
        """A blocking call of that service."""
        client = self.node.create_client(kind, name)
        self.spin_until(client.service_is_ready, name)

        def call(request: Any) -> Any:
            future = client.call_async(request)
            self.spin_until(future.done, f"an answer from {name}")
            return future.result()

        return call


class Probe(Caller):
    """Publishes serialised obstacles and plans, each stamped as it leaves, and hears the results."""

    def __init__(self, namespace: str) -> None:
        super().__init__("probe", namespace)
        self.result: Any = None
        self.on_result: Callable[[Any], None] = lambda _: None
        self._obstacles = self.node.create_publisher(ObstacleArray, "obstacles", 1)
        self._plans = self.node.create_publisher(Path, "plan", 10)
        self.node.create_subscription(PathResult, "collision_checker/result", self._hear, 100)

    def send_obstacles(self, data: bytes) -> int:
        self._obstacles.publish(restamped(data, stamp := time.time_ns()))
        return stamp

    def send_plan(self, data: bytes) -> int:
        self._plans.publish(restamped(data, stamp := time.time_ns()))
        return stamp

    def check_plan(self, data: bytes) -> Any:
        stamp = self.send_plan(data)
        self.spin_until(lambda: self.result and nanoseconds(self.result.path_stamp) == stamp, "a result")
        return self.result

    def connect(self, plan: bytes, obstacles: bytes | None = None) -> None:
        """Send until a result shows that all has been heard: what goes before discovery is lost."""

        def is_heard() -> bool:
            if obstacles:
                self.send_obstacles(obstacles)
            self.send_plan(plan)
            self.spin_for(0.1)
            return self.result and (not obstacles or self.result.status != PathResult.UNKNOWN)

        self.spin_until(is_heard, "the node to hear us")

    def _hear(self, result: Any) -> None:
        self.result = result
        self.on_result(result)
