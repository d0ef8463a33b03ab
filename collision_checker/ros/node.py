"""The checker's topics and services. Each callback converts, calls and publishes."""

import functools
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.duration import Duration
from std_msgs.msg import Bool

from ..monitor.cdr.encoding import encode_bool, encode_result
from ..monitor.check import check
from ..monitor.faults import Fault
from ..monitor.frames import TransformTree
from ..monitor.monitor import Monitor
from ..monitor.verdict import Verdict
from ..msg import PathResult
from ..results import Status
from ..warming import warm_up_checks
from .base import MonitorNode
from .diagnostics import Headline, summary
from .lifecycle import ManagedNode
from .markers import Markers
from .messages import interface
from .nav2 import local_plan_publisher, sole_server
from .servers import ThreadedServer
from .services import SERVICES, Service


class CollisionCheckerNode(MonitorNode[Monitor]):
    def __init__(self, node: ManagedNode, tree: TransformTree | None = None) -> None:
        super().__init__(node, tree, Monitor)
        monitor = self._monitor
        served = [
            name for name in SERVICES if name != "is_path_valid" or monitor.settings.serve_is_path_valid
        ]
        service_types = {name: interface(SERVICES[name].type, "serve_is_path_valid") for name in served}

        self._result_publisher = node.create_publisher(PathResult, "~/result", 10)
        self._free_publisher = node.create_publisher(Bool, "~/path_is_free", 10)
        self._markers = Markers(monitor.frames.global_frame, monitor.settings.marker_rate, self._inputs.lock)

        self._start(warm_up_checks, [plan.stream for plan in monitor.plans])
        self._servers = [
            ThreadedServer(
                node, kind, name, functools.partial(self._on_request, SERVICES[name]), SERVICES[name].patience
            )
            for name, kind in service_types.items()
        ]

    def serve(self) -> None:
        super().serve()
        for server in self._servers:
            server.stop()

    def _purpose(self) -> str:
        plans = (self._node.resolve_topic_name(plan.stream.topic.name) for plan in self._monitor.plans)
        return f"checking {', '.join(plans)}"

    def _renew(self) -> tuple[Any, ...]:
        self._publish(verdict := self._monitor.verdict())
        return verdict.status, verdict.free, verdict.reason_code, "" if verdict.free else verdict.source

    def _stand_down(self, fault: Fault) -> None:
        self._publish(Verdict(self._inputs.now(), self._verdict.path_stamp).unknown(fault))
        self._free_publisher.wait_for_all_acked(Duration(seconds=0.1))

    def _publish(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._result_publisher.publish(encode_result(verdict, self._monitor.frames.global_frame))
        self._free_publisher.publish(encode_bool(verdict.free))

    def _headline(self) -> Headline:
        verdict = self._verdict
        level = DiagnosticStatus.ERROR if verdict.status == Status.UNKNOWN else DiagnosticStatus.WARN
        if verdict.free or verdict.is_idle:
            level = DiagnosticStatus.OK
        return Headline("verdict", level, summary(verdict), {"status": verdict.status.name})

    def _wiring(self) -> list[Headline]:
        settings, lines = self._monitor.settings, []
        if settings.serve_is_path_valid:
            lines.append(sole_server(self._node, "is_path_valid"))
        if settings.local_plan_topics and any(plan.path for plan in self._monitor.plans):
            lines.append(local_plan_publisher(self._node, settings.local_plan_topics))
        return lines

    def _picture(self) -> bytes:
        return self._markers.encode(self._verdict)

    def _on_request(self, service: Service, taken: Any, response: Any) -> Any:
        started, (request, paths, overrides, strictness) = time.perf_counter(), service.ask(taken)
        with self._inputs.lock:
            self._inputs.catch_up()
            snapshot = self._monitor.snapshot(paths, strictness)
        service.respond(check(snapshot, paths, overrides), request, response)
        self._diagnostics.record(started)
        return response
