"""What the node tells /diagnostics: each source's health, and the last verdict."""

import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ..engine.text import plain
from ..msg import PathResult
from ..results import Status
from .clock import as_stamp
from .refusal import Refusal
from .sources import Source
from .world import World


def summary(result: PathResult) -> str:
    return plain(Status(result.status).name + (f": {result.reason}" if result.reason else ""))


class Diagnostics:
    def __init__(self, node: Node, world: World) -> None:
        self._world = world
        self._name = f"{node.get_namespace().rstrip('/')}/{node.get_name()}"
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._since = time.monotonic()
        self._counts: dict[Source, int] = {}
        self._latencies: list[float] = []

    def record(self, started: float) -> None:
        """A check that began at this `time.perf_counter` has just ended."""
        self._latencies.append(time.perf_counter() - started)

    def publish(self, result: PathResult) -> None:
        """Rates and latencies are over the time since the last call."""
        now, period = self._world.clock.now(), time.monotonic() - self._since
        self._since += period
        statuses = [
            self._of_verdict(result),
            *(self._of(source, now, period) for source in self._world.sources),
        ]
        message = DiagnosticArray(status=statuses)
        message.header.stamp = as_stamp(now)
        self._publisher.publish(message)

    def _of_verdict(self, result: PathResult) -> DiagnosticStatus:
        latencies, self._latencies = sorted(self._latencies), []
        median, most = (latencies[len(latencies) // 2], latencies[-1]) if latencies else (float("nan"),) * 2
        is_idle = result.reason_code in (PathResult.REASON_NO_PLAN, PathResult.REASON_EMPTY_PATH)
        level = DiagnosticStatus.ERROR if result.status == PathResult.UNKNOWN else DiagnosticStatus.WARN
        values = {
            "status": Status(result.status).name,
            "checks": str(len(latencies)),
            "median latency (ms)": f"{median * 1e3:.3f}",
            "greatest latency (ms)": f"{most * 1e3:.3f}",
        }
        return self._status(
            "verdict", DiagnosticStatus.OK if result.free or is_idle else level, summary(result), values
        )

    def _of(self, source: Source, now: int, period: float) -> DiagnosticStatus:
        received = sum(inlet.received for inlet in source.inlets)
        rate, self._counts[source] = (received - self._counts.get(source, 0)) / period, received
        publishers = source.inlets[0].publishers if source.inlets else 0
        level, text = (
            (DiagnosticStatus.WARN, source.warning) if source.warning else (DiagnosticStatus.OK, "ok")
        )
        if publishers > 1:
            level, text = DiagnosticStatus.WARN, f"{publishers} publishers: give each a source of its own"
        if source.is_heard or source.settings.required:
            try:
                source.vouch(now)
            except Refusal as refusal:
                level, text = DiagnosticStatus.ERROR, plain(refusal.reason)
        elif publishers <= 1:
            text = "not heard, and not required"
        values = {
            "age (s)": f"{source.age(now):.3f}",
            "rate (Hz)": f"{rate:.1f}",
            "publishers": str(publishers),
        }
        return self._status(f"source {source.name}", level, text, values)

    def _status(self, subject: str, level: Any, text: str, values: dict[str, str]) -> DiagnosticStatus:
        pairs = [KeyValue(key=key, value=value) for key, value in values.items()]
        return DiagnosticStatus(level=level, name=f"{self._name}: {subject}", message=text, values=pairs)
