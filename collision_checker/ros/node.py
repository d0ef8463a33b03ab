"""The node: its topics, services, timers and parameters. Each callback converts, calls and publishes."""

import functools
import logging
import time
from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock as RosClock
from rclpy.clock import ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

from ..core.jit import is_cached
from ..monitor import route
from ..monitor.cdr import decoding
from ..monitor.check import check
from ..monitor.faults import Code, Fault, log
from ..monitor.frames import TransformTree
from ..monitor.settings import Settings
from ..monitor.verdict import Verdict
from ..msg import PathResult
from ..warming import warm_up_checks
from .diagnostics import Diagnostics, summary
from .inputs import Inputs
from .log import RosLog
from .markers import Markers
from .messages import interface, result_message
from .parameters import unused_parameters
from .servers import ThreadedServer
from .services import SERVICES, Service
from .tf2 import tf2_if_installed

_SURVEY_PERIOD = 1.0


class CollisionCheckerNode:
    """Raises ValueError or OSError if it cannot start."""

    def __init__(self, node: Node, tree: TransformTree | None = None) -> None:
        log.addHandler(RosLog(node.get_logger()))
        log.setLevel(logging.INFO)
        if not is_cached():
            log.info("Compiling the kernels. Later starts load them from the cache.")
        self._node, self._is_stopping, self._is_outdated = node, False, True
        self._inputs = Inputs(node, tree or tf2_if_installed(), self._on_change)
        self._monitor = monitor = self._inputs.monitor
        if unused := unused_parameters(node):
            log.warning("these parameters are misspelt or do not apply: %s", ", ".join(unused))
        node.add_on_set_parameters_callback(self._on_parameters)
        served = [
            name for name in SERVICES if name != "is_path_valid" or monitor.settings.serve_is_path_valid
        ]
        service_types = {name: interface(SERVICES[name].type, "serve_is_path_valid") for name in served}

        self._result_publisher = node.create_publisher(PathResult, "~/result", 10)
        self._free_publisher = node.create_publisher(Bool, "~/path_is_free", 10)
        self._marker_publisher = node.create_publisher(MarkerArray, "~/markers", 1)
        self._markers = Markers(monitor.frames.global_frame, monitor.settings.marker_rate)
        self._logged: tuple[Any, ...] = ()
        self._logged_at = 0.0
        self._wake = node.create_guard_condition(lambda: None)

        self._inputs.subscribe([*monitor.frames.topics(), *(plan.topic for plan in monitor.plans)])
        warm_up_checks()
        decoding.warm_up()
        route.warm_up()
        # Only now, or unstamped data that had queued up meanwhile would pass for fresh.
        self._inputs.subscribe(monitor.topics)
        self._diagnostics = Diagnostics(node, monitor)
        self._start_timers()
        self._renew_verdict()
        self._servers = [
            ThreadedServer(node, kind, name, functools.partial(self._on_request, SERVICES[name]))
            for name, kind in service_types.items()
        ]

    def serve(self) -> None:
        """Until `stop`. The last verdict is then UNKNOWN."""
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        plans = ", ".join(self._node.resolve_topic_name(plan.topic.name) for plan in self._monitor.plans)
        log.info("Ready: checking %s against %s", plans, ", ".join(self._monitor.settings.sources))
        while not self._is_stopping:
            try:
                executor.spin_once()
                if self._is_outdated:
                    self._renew_verdict()
            except Exception:
                log.exception("unexpected error in %s:", "a callback")
        farewell = Verdict(self._inputs.now(), self._verdict.path_stamp)
        self._publish(farewell.unknown(Fault(Code.SHUTDOWN, "the node has shut down")))
        self._free_publisher.wait_for_all_acked(Duration(seconds=0.1))
        for server in self._servers:
            server.stop()
        executor.shutdown()

    def stop(self) -> None:
        self._is_stopping = True

    def _start_timers(self) -> None:
        # Steady, so that verdicts keep coming when a simulation's clock stops or jumps.
        steady, settings = RosClock(clock_type=ClockType.STEADY_TIME), self._monitor.settings

        def every(period: float, callback: Callable[[], None]) -> Any:
            return self._node.create_timer(period, callback, clock=steady)

        every(1 / settings.check_rate, self._renew_verdict)
        every(_SURVEY_PERIOD, self._survey)
        if settings.marker_rate:
            every(1 / max(settings.marker_rate, 1e-3), self._show)

    def _on_change(self) -> None:
        """Whichever callback notices a change, the verdict is renewed once, after it has returned."""
        self._is_outdated = True

    def _renew_verdict(self) -> None:
        started = time.perf_counter()
        with self._inputs.lock:
            self._inputs.catch_up()
            self._is_outdated = False
            self._verdict = verdict = self._monitor.verdict()
        self._publish(verdict)
        self._diagnostics.record(started)
        gist = (verdict.status, verdict.free, verdict.reason_code, "" if verdict.free else verdict.source)
        if gist != self._logged and started - self._logged_at > 1.01:
            self._logged, self._logged_at = gist, started
            log.info("%s%s", "", summary(verdict))

    def _publish(self, verdict: Verdict) -> None:
        self._result_publisher.publish(result_message(verdict, self._monitor.frames.global_frame))
        self._free_publisher.publish(Bool(data=verdict.free))

    def _survey(self) -> None:
        with self._inputs.lock:
            self._inputs.survey()
            self._diagnostics.publish(self._verdict)

    def _show(self) -> None:
        if self._marker_publisher.get_subscription_count():
            self._marker_publisher.publish(self._markers.encode(self._verdict))

    def _on_request(self, service: Service, taken: Any, response: Any) -> Any:
        started, (request, paths, overrides, strictness) = time.perf_counter(), service.ask(taken)
        with self._inputs.lock:
            self._inputs.catch_up()
            snapshot = self._monitor.snapshot(paths, strictness)
        if self._is_outdated:
            self._wake.trigger()
        service.respond(check(snapshot, paths, overrides), request, response)
        self._diagnostics.record(started)
        return response

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        try:
            self._monitor.configure(
                {p.name: p.value for p in parameters if p.name in Settings.__dataclass_fields__}
            )
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._on_change()
        return SetParametersResult(successful=True)
