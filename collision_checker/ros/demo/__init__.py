"""Plays a warehouse scene to a running node, and prints each verdict."""

import argparse
import dataclasses
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import rclpy
from ament_index_python.packages import get_package_share_directory
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args
from visualization_msgs.msg import MarkerArray

from ...msg import ObstacleArray, PathResult
from ...srv import CheckPath
from ..main import on_signal
from .guarded import GuardedCart
from .scenes import DemoScene, Warehouse, plan, straight_to

_SENSOR_PERIOD, _SCENE_SECONDS, _PATIENCE = 0.1, 6.0, 30.0  # [s]
_CRATE_RADIUS = 0.25
_YOUR_TURN = '"Publish Point" drops a crate and "2D Goal Pose" sets a path'


class Demo(Node):
    """Stands in for a robot's map server, obstacle sensor and planner."""

    def __init__(self, warehouse: Warehouse) -> None:
        super().__init__("collision_checker_demo")
        self._warehouse = warehouse
        self._users_scene = warehouse.scenes[0]
        self._obstacles: ObstacleArray | None = None
        self._result, self._received = PathResult(), 0.0
        self.cart = GuardedCart(self, self._show_title)

        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_publisher(OccupancyGrid, "map", latched).publish(warehouse.floor)
        self._sensor = self.create_publisher(ObstacleArray, "obstacles", 1)
        self._planner = self.create_publisher(PathMessage, "plan", 1)
        self._titles = self.create_publisher(MarkerArray, "collision_checker_demo/markers", latched)
        self._setter = self.create_client(SetParameters, "collision_checker/set_parameters")
        self.create_timer(_SENSOR_PERIOD, self._sense)
        self.create_subscription(PathResult, "collision_checker/result", self._on_result, 10)
        self.create_subscription(PointStamped, "clicked_point", self._on_click, 10)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, 10)

    def run(self, interactive: bool) -> None:
        say("Waiting for the node.")
        service = self.create_client(CheckPath, "collision_checker/check_path")
        self._spin_until(lambda: service.service_is_ready() and self._setter.service_is_ready(), math.inf)

        shown = self._users_scene
        for number, scene in enumerate(self._warehouse.scenes, 1):
            self._play(scene, f"{number}. ")
            # A click in RViz ends the tour.
            if interactive and self._spin_until(lambda: self._users_scene is not shown, _SCENE_SECONDS):
                break
        if not interactive:
            return
        if self._users_scene is shown and self.cart.has_guard:
            self._play(DemoScene("No plan", []))
            self.cart.run()
        say(f"\nIn RViz, {_YOUR_TURN}. Ctrl-C quits.")
        self._follow_user()

    def _follow_user(self) -> None:
        while True:
            shown = self._users_scene
            self._play(shown)
            self._show_title(f"Your turn: {_YOUR_TURN}")
            while self._users_scene is shown:
                rclpy.spin_once(self)

    def _play(self, scene: DemoScene, prefix: str = "") -> None:
        settings = {"nominal_speed": float(scene.speed), "mode": scene.mode}
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in settings.items()]
        self._expect(self._setter.call_async(SetParameters.Request(parameters=parameters)).done)
        self._obstacles = None if scene.silent else self._warehouse.obstacles(scene)
        began = _seconds(self.get_clock().now().to_msg())

        def is_about_scene(result: PathResult) -> bool:
            if scene.silent:
                return bool(result.reason_code == PathResult.REASON_STALE_DATA)
            lacks_data = result.reason_code in (PathResult.REASON_NO_DATA, PathResult.REASON_STALE_DATA)
            return not lacks_data and _seconds(result.header.stamp) - result.data_age >= began

        # The first plan may overtake the obstacles. The second one is timed.
        self._ask(scene, is_about_scene)
        seconds = self._ask(scene, is_about_scene)
        self._show_title(prefix + scene.title)
        say(f"\n{prefix}{scene.title}\n   {describe(self._result)}\n   answered in {1000 * seconds:.1f} ms")

    def _show_title(self, title: str) -> None:
        self._titles.publish(self._warehouse.title(title))

    def _ask(self, scene: DemoScene, accept: Callable[[PathResult], bool]) -> float:
        """Publish the scene's plan, and return the time until its verdict."""
        message = plan(scene)
        message.header.stamp = self.get_clock().now().to_msg()
        self._expect(lambda: self._planner.get_subscription_count() > 0)
        sent = time.perf_counter()
        self._planner.publish(message)
        self._expect(lambda: self._result.path_stamp == message.header.stamp and accept(self._result))
        return self._received - sent

    def _expect(self, condition: Callable[[], bool]) -> None:
        if not self._spin_until(condition, _PATIENCE):
            raise TimeoutError(f"the node has not answered for {_PATIENCE:g} s. {self._result.reason}")

    def _spin_until(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            rclpy.spin_once(self)
        return condition()

    def _sense(self) -> None:
        if self._obstacles is not None:
            self._obstacles.header.stamp = self.get_clock().now().to_msg()
            self._sensor.publish(self._obstacles)

    def _on_result(self, result: PathResult) -> None:
        self._result, self._received = result, time.perf_counter()

    def _on_click(self, click: PointStamped) -> None:
        crates, x, y = self._users_scene.obstacles, click.point.x, click.point.y
        crate = {f"crate {len(crates) + 1}": {"points": [(x, y)], "radius": _CRATE_RADIUS}}
        title = f"A crate at ({x:.2f}, {y:.2f})"
        self._users_scene = dataclasses.replace(self._users_scene, title=title, obstacles={**crates, **crate})

    def _on_goal(self, goal: PoseStamped) -> None:
        path = straight_to(goal, self._users_scene.path[0])
        title = f"Straight to ({path[-1][0]:.2f}, {path[-1][1]:.2f})"
        self._users_scene = dataclasses.replace(self._users_scene, title=title, path=path)


def describe(result: PathResult) -> str:
    if result.status == PathResult.UNKNOWN:
        return f"UNKNOWN    {result.reason}"
    if result.status == PathResult.FREE and not result.proved:
        return f"NOT PROVED {result.reason}"
    what = f"'{result.obstacle}'" if result.source == "obstacles" else "the wall"
    point = result.point
    where = f"at ({point.x:.2f}, {point.y:.2f}), after {result.travelled:.2f} m and {result.time:.1f} s"
    if result.free:
        return f"FREE       clearance {result.clearance:.3f} m, to {what} {where}"
    return f"COLLISION  with {what} {where}; clearance {result.clearance:.3f} m"


def say(text: str) -> None:
    print(text, flush=True)


def _seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument(
        "--interactive",
        action="store_true",
        help="pause at each scene, show the guard, then take clicks from RViz",
    )
    parser.add_argument(
        "--guard", action="store_true", help="drive a robot at a wall, through velocity_guard"
    )
    options = parser.parse_args(remove_ros_args(sys.argv)[1:])
    warehouse = Warehouse(
        Path(get_package_share_directory("collision_checker"), "resource", "warehouse.yaml")
    )
    # rclpy's own handlers would shut it down from another thread, under whichever call is running.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    on_signal(_leave)
    try:
        demo = Demo(warehouse)
        if options.guard:
            say("Waiting for the guard.")
            demo.cart.run()
        else:
            demo.run(options.interactive)
    except TimeoutError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        rclpy.try_shutdown()
    return 0


def _leave() -> None:
    rclpy.try_shutdown()
    os._exit(0)
