"""The node: its topics, services, timers and parameters. Each callback converts, calls and publishes."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

from ..core.jit import is_cached
from ..msg import PathResult
from ..srv import CheckPath, CheckPaths
from ..warming import warm_up_checks
from .batch import answer_batch
from .cdr import decoding
from .diagnostics import Diagnostics, summary
from .frames import LookUp
from .inlet import Inlet
from .judge import blank_result, judge, refuse
from .log import Log
from .markers import Markers
from .nav2 import answer_is_path_valid
from .plan import Plan
from .refusal import Refusal
from .settings import Settings, unused_parameters
from .sources.base import interface
from .verdict import Verdict
from .world import World

_SURVEY_PERIOD = 1.0
_RETRY_PERIOD = 0.01
"""Seconds between looks for a transform that is about to come."""


class CollisionCheckerNode:
    """Runs on one thread, so a query sees one scene. Raises ValueError or OSError if it cannot start."""

    def __init__(self, node: Node, look_up: LookUp | None = None) -> None:
        self._node, self._log, self._is_stopping = node, Log(node.get_logger()), False
        self._settings = settings = Settings().declare(node)
        settings.require_footprint()
        self._world = World(node, settings, self._log, look_up, self._on_change)
        if unused := unused_parameters(node):
            self._log.warn("unused", f"these parameters are misspelt or do not apply: {', '.join(unused)}")
        node.add_on_set_parameters_callback(self._on_parameters)
        nav2_service = None
        if settings.serve_is_path_valid:
            nav2_service = interface("nav2_msgs/srv/IsPathValid", "serve_is_path_valid")

        self._plan = Plan(0, Refusal(PathResult.REASON_NO_PLAN, "no plan yet"))
        self._plan_inlet = Inlet(node, Path, "plan", self._receive_plan, self._miss_plan)
        self._result_publisher = node.create_publisher(PathResult, "~/result", 10)
        self._free_publisher = node.create_publisher(Bool, "~/path_is_free", 10)
        self._marker_publisher = node.create_publisher(MarkerArray, "~/markers", 1)
        self._markers = Markers(self._world.frames.global_frame, settings.marker_rate)
        self._diagnostics = Diagnostics(node, self._world)
        self._logged: tuple[Any, ...] = ()

        self._compile()
        # Only now, or unstamped data that had queued up meanwhile would pass for fresh.
        for source in self._world.sources:
            source.open()
        self._inlets = [self._plan_inlet]
        self._inlets += [inlet for source in self._world.sources for inlet in source.inlets]
        self._start_timers()
        self._renew_verdict()
        node.create_service(CheckPath, "~/check_path", self._on_check_path)
        node.create_service(CheckPaths, "~/check_paths", self._on_check_paths)
        if nav2_service:
            node.create_service(nav2_service, "is_path_valid", self._on_is_path_valid)

    def serve(self) -> None:
        """Until `stop`. The last verdict is then UNKNOWN."""
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        sources = ", ".join(self._settings.sources)
        self._log.info("ready", f"Ready: checking {self._plan_inlet.topic} against {sources}")
        # Wild numbers in a message are refused by name; NumPy need not warn of each as well.
        with np.errstate(all="ignore"):
            while not self._is_stopping:
                try:
                    executor.spin_once()
                    if self._is_outdated:
                        self._renew_verdict()
                except Exception:
                    self._log.exception("a callback")
        farewell = blank_result(self._world, self._plan)
        refuse(farewell, Refusal(PathResult.REASON_SHUTDOWN, "the node has shut down"))
        self._publish(farewell)
        self._free_publisher.wait_for_all_acked(Duration(seconds=0.1))
        executor.shutdown()

    def stop(self) -> None:
        self._is_stopping = True

    def _compile(self) -> None:
        if not is_cached():
            self._log.info("compiling", "Compiling the kernels. Later starts load them from the cache.")
        warm_up_checks()
        decoding.warm_up()

    def _start_timers(self) -> None:
        # Steady, so that verdicts keep coming when a simulation's clock stops or jumps.
        steady = Clock(clock_type=ClockType.STEADY_TIME)

        def every(period: float, callback: Callable[[], None]) -> Any:
            return self._node.create_timer(period, callback, clock=steady)

        every(1 / self._settings.check_rate, self._renew_verdict)
        every(_SURVEY_PERIOD, self._survey)
        if self._settings.marker_rate:
            every(1 / max(self._settings.marker_rate, 1e-3), self._show)
        self._retry_timer = every(_RETRY_PERIOD, self._retry)

    def _receive_plan(self, data: bytes) -> None:
        self._on_change()
        # If reading fails in a way that nobody foresaw, the last plan's verdict must not stand.
        self._plan = Plan(0, Refusal(PathResult.REASON_INTERNAL_ERROR, "internal error in reading the plan"))
        self._plan = Plan.from_bytes(data)

    def _miss_plan(self, reason: str) -> None:
        self._plan = Plan(0, Refusal(PathResult.REASON_NO_PLAN, reason))
        self._on_change()

    def _on_change(self) -> None:
        """Whichever callback notices a change, the verdict is renewed once, after it has returned."""
        self._is_outdated = True

    def _renew_verdict(self) -> None:
        started = time.perf_counter()
        self._plan_inlet.drain()
        self._verdict: Verdict = judge(self._world, self._plan, self._settings, {})
        self._is_outdated = False
        message = self._verdict.message
        self._publish(message)
        self._diagnostics.record(started)
        gist = (message.status, message.free, message.reason_code, "" if message.free else message.source)
        if gist != self._logged and self._log.info("verdict", summary(message)):
            self._logged = gist
        if self._retry_timer.is_canceled() and self._needs_retry():
            self._retry_timer.reset()

    def _publish(self, message: PathResult) -> None:
        self._result_publisher.publish(message)
        self._free_publisher.publish(Bool(data=message.free))

    def _needs_retry(self) -> bool:
        is_waiting = any(source.is_waiting for source in self._world.sources)
        return is_waiting or any(inlet.needs_survey for inlet in self._inlets)

    def _retry(self) -> None:
        self._world.catch_up()
        for inlet in self._inlets:
            if inlet.needs_survey:
                inlet.survey()
        if not self._needs_retry():
            self._retry_timer.cancel()

    def _survey(self) -> None:
        for inlet in self._inlets:
            inlet.survey()
        self._diagnostics.publish(self._verdict.message)

    def _show(self) -> None:
        if self._marker_publisher.get_subscription_count():
            self._marker_publisher.publish(self._markers.encode(self._verdict))

    def _on_check_path(self, request: Any, response: Any) -> Any:
        started, plan = time.perf_counter(), Plan.from_message(request.path)
        response.result = judge(self._world, plan, self._settings, _overrides(request)).message
        self._diagnostics.record(started)
        return response

    def _on_check_paths(self, request: Any, response: Any) -> Any:
        started = time.perf_counter()
        answer_batch(self._world, self._settings, _overrides(request), request, response)
        self._diagnostics.record(started)
        return response

    def _on_is_path_valid(self, request: Any, response: Any) -> Any:
        started = time.perf_counter()
        message = answer_is_path_valid(self._world, self._settings, request, response).message
        self._diagnostics.record(started)
        if not message.free:
            # The response has no room for a reason.
            self._log.info("is_path_valid", f"is_path_valid: {summary(message)}")
        return response

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        values = {p.name: p.value for p in parameters if p.name in Settings.__dataclass_fields__}
        try:
            settings = self._settings.replace(values)
            settings.require_footprint()
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._settings = settings
        self._on_change()
        return SetParametersResult(successful=True)


def _overrides(request: Any) -> dict[str, Any]:
    """Each sequence of at most one value that is filled."""
    fields = request.get_fields_and_field_types()
    names = (name for name, kind in fields.items() if kind.endswith(", 1>"))
    return {name: getattr(request, name)[0] for name in names if len(getattr(request, name))}
