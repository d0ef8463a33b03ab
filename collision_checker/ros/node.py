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
from ..monitor.cdr import decoding
from ..monitor.check import check
from ..monitor.clock import Clock
from ..monitor.faults import Code, Fault, log
from ..monitor.monitor import Monitor
from ..monitor.settings import Settings
from ..monitor.topics import Delivery
from ..monitor.verdict import Verdict
from ..msg import PathResult
from ..warming import warm_up_checks
from .diagnostics import Diagnostics, summary
from .log import RosLog
from .markers import Markers
from .messages import interface, result_message
from .parameters import declare, unused_parameters
from .services import SERVICES, Service
from .subscriptions import Subscriber
from .tf2 import Tf2

_SURVEY_PERIOD = 1.0
_RETRY_PERIOD = 0.01
"""Seconds between looks for a transform that is about to come."""


class CollisionCheckerNode:
    """Raises ValueError or OSError if it cannot start."""

    def __init__(self, node: Node, listen_to_transforms: Callable[[Node], Tf2]) -> None:
        log.addHandler(RosLog(node.get_logger()))
        log.setLevel(logging.INFO)
        if not is_cached():
            log.info("Compiling the kernels. Later starts load them from the cache.")
        self._node, self._is_stopping, self._tf2 = node, False, listen_to_transforms(node)
        self._monitor = monitor = Monitor(functools.partial(declare, node), self._tf2, Clock())
        if unused := unused_parameters(node):
            log.warning("these parameters are misspelt or do not apply: %s", ", ".join(unused))
        node.add_on_set_parameters_callback(self._on_parameters)
        served = [
            name for name in SERVICES if name != "is_path_valid" or monitor.settings.serve_is_path_valid
        ]
        service_types = {name: interface(SERVICES[name].type, "serve_is_path_valid") for name in served}
        for topic in monitor.topics:
            interface(topic.type, topic.owner)

        self._result_publisher = node.create_publisher(PathResult, "~/result", 10)
        self._free_publisher = node.create_publisher(Bool, "~/path_is_free", 10)
        self._marker_publisher = node.create_publisher(MarkerArray, "~/markers", 1)
        self._markers = Markers(monitor.frames.global_frame, monitor.settings.marker_rate)
        self._logged: tuple[Any, ...] = ()
        self._logged_at = 0.0

        self._subscribers = {"plan": Subscriber(node, monitor.topics[0], self._receive, self._miss)}
        warm_up_checks()
        decoding.warm_up()
        # Only now, or unstamped data that had queued up meanwhile would pass for fresh.
        for topic in monitor.topics:
            if topic.name not in self._subscribers:
                self._subscribers[topic.name] = Subscriber(node, topic, self._receive, self._miss)
        self._diagnostics = Diagnostics(node, monitor, self._subscribers)
        self._start_timers()
        self._renew_verdict()
        for name, kind in service_types.items():
            node.create_service(kind, name, functools.partial(self._on_request, SERVICES[name]))

    def serve(self) -> None:
        """Until `stop`. The last verdict is then UNKNOWN."""
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        plan, sources = self._node.resolve_topic_name("plan"), ", ".join(self._monitor.settings.sources)
        log.info("Ready: checking %s against %s", plan, sources)
        while not self._is_stopping:
            try:
                executor.spin_once()
                if self._is_outdated:
                    self._renew_verdict()
            except Exception:
                log.exception("unexpected error in %s:", "a callback")
        farewell = Verdict(self._now(), self._verdict.path_stamp)
        self._publish(farewell.unknown(Fault(Code.SHUTDOWN, "the node has shut down")))
        self._free_publisher.wait_for_all_acked(Duration(seconds=0.1))
        executor.shutdown()

    def stop(self) -> None:
        self._is_stopping = True

    def _now(self) -> int:
        return int(self._node.get_clock().now().nanoseconds)

    def _start_timers(self) -> None:
        # Steady, so that verdicts keep coming when a simulation's clock stops or jumps.
        steady, settings = RosClock(clock_type=ClockType.STEADY_TIME), self._monitor.settings

        def every(period: float, callback: Callable[[], None]) -> Any:
            return self._node.create_timer(period, callback, clock=steady)

        every(1 / settings.check_rate, self._renew_verdict)
        every(_SURVEY_PERIOD, self._survey)
        if settings.marker_rate:
            every(1 / max(settings.marker_rate, 1e-3), self._show)
        self._retry_timer = every(_RETRY_PERIOD, self._retry)

    def _receive(self, topic: str, data: bytes, delivery: Delivery) -> None:
        """Whichever callback notices a change, the verdict is renewed once, after it has returned."""
        self._is_outdated = True
        self._monitor.receive(topic, data, self._now(), delivery)

    def _miss(self, topic: str, reason: str) -> None:
        self._is_outdated = True
        self._monitor.miss(topic, reason, self._now())

    def _catch_up(self) -> None:
        """Take in all that has arrived or can now be placed."""
        self._monitor.set_time(self._now())  # so that a rewind does not drop what comes next
        self._tf2.drain()
        for subscriber in self._subscribers.values():
            subscriber.drain()
        if self._monitor.advance(self._now()):
            self._is_outdated = True

    def _renew_verdict(self) -> None:
        started = time.perf_counter()
        self._catch_up()
        self._verdict = verdict = self._monitor.verdict()
        self._is_outdated = False
        self._publish(verdict)
        self._diagnostics.record(started)
        gist = (verdict.status, verdict.free, verdict.reason_code, "" if verdict.free else verdict.source)
        if gist != self._logged and started - self._logged_at > 1.01:
            self._logged, self._logged_at = gist, started
            log.info("%s%s", "", summary(verdict))
        if self._retry_timer.is_canceled() and self._needs_retry():
            self._retry_timer.reset()

    def _publish(self, verdict: Verdict) -> None:
        self._result_publisher.publish(result_message(verdict, self._monitor.frames.global_frame))
        self._free_publisher.publish(Bool(data=verdict.free))

    def _needs_retry(self) -> bool:
        is_waiting = any(source.is_waiting for source in self._monitor.sources)
        return is_waiting or any(subscriber.needs_survey for subscriber in self._subscribers.values())

    def _retry(self) -> None:
        self._catch_up()
        for subscriber in self._subscribers.values():
            if subscriber.needs_survey:
                subscriber.survey()
        if not self._needs_retry():
            self._retry_timer.cancel()

    def _survey(self) -> None:
        for subscriber in self._subscribers.values():
            subscriber.survey()
        self._catch_up()
        self._diagnostics.publish(self._verdict)

    def _show(self) -> None:
        if self._marker_publisher.get_subscription_count():
            self._marker_publisher.publish(self._markers.encode(self._verdict))

    def _on_request(self, service: Service, request: Any, response: Any) -> Any:
        started, (paths, overrides, strictness) = time.perf_counter(), service.ask(request)
        self._catch_up()
        service.respond(check(self._monitor.snapshot(paths, strictness), paths, overrides), request, response)
        self._diagnostics.record(started)
        return response

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        try:
            self._monitor.configure(
                {p.name: p.value for p in parameters if p.name in Settings.__dataclass_fields__}
            )
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._is_outdated = True
        return SetParametersResult(successful=True)
