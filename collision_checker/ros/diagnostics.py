"""What a node tells /diagnostics: each source's health, and what it last decided."""

import math
import time
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ..engine.text import plain
from ..monitor.feeds import Feed
from ..monitor.monitor import Monitor
from ..monitor.verdict import Verdict
from .messages import as_stamp


def summary(verdict: Verdict) -> str:
    return plain(verdict.status.name + (f": {verdict.reason}" if verdict.reason else ""))


class Headline(NamedTuple):
    subject: str
    level: Any
    text: str
    values: dict[str, str]


class Diagnostics:
    def __init__(self, node: Node, monitor: Monitor) -> None:
        self._monitor = monitor
        self._name = f"{node.get_namespace().rstrip('/')}/{node.get_name()}"
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._latencies: list[float] = []

    def record(self, started: float) -> None:
        """A check that began at this `time.perf_counter` has just ended."""
        self._latencies.append(time.perf_counter() - started)

    def publish(self, headline: Headline, wiring: list[Headline]) -> None:
        """Latencies are over the time since the last call."""
        statuses = [
            self._with_latencies(headline),
            *(self._of(source) for source in self._monitor.feeds),
            *map(self._of_zone, self._monitor.zones.settings),
            *(self._status(*line) for line in wiring),
        ]
        message = DiagnosticArray(status=statuses)
        message.header.stamp = as_stamp(self._monitor.clock.now)
        self._publisher.publish(message)

    def _with_latencies(self, headline: Headline) -> DiagnosticStatus:
        latencies, self._latencies = sorted(self._latencies), []
        median, most = (latencies[len(latencies) // 2], latencies[-1]) if latencies else (math.nan,) * 2
        values = {
            **headline.values,
            "checks": str(len(latencies)),
            "median latency (ms)": f"{median * 1e3:.3f}",
            "greatest latency (ms)": f"{most * 1e3:.3f}",
        }
        return self._status(*headline._replace(values=values))

    def _of(self, source: Feed[Any]) -> DiagnosticStatus:
        publishers = source.streams[0].publishers if source.streams else 0
        rate = max((stream.rate for stream in source.streams if stream.rate > 0), default=math.nan)
        warning = source.decoder.warning
        level, text = (DiagnosticStatus.WARN, warning) if warning else (DiagnosticStatus.OK, "ok")
        if publishers > 1:
            level, text = DiagnosticStatus.WARN, f"{publishers} publishers: give each a source of its own"
        if source.is_heard or source.settings.required:
            if fault := source.health():
                level, text = DiagnosticStatus.ERROR, plain(fault.reason)
        elif publishers <= 1:
            text = "not heard, and not required"
        values = {
            "age (s)": f"{source.age:.3f}",
            "rate (Hz)": f"{rate:.2f}",
            "publishers": str(publishers),
        }
        return self._status(f"source {source.name}", level, text, values)

    def _of_zone(self, name: str) -> DiagnosticStatus:
        zones = self._monitor.zones
        level, text, zone = DiagnosticStatus.WARN, "on", zones.place(name)
        if isinstance(zone, str):
            level, text = (level, f"it excludes nothing: {zone}") if zone else (DiagnosticStatus.OK, "off")
        return self._status(f"zone {name}", level, plain(text), {"sources": ", ".join(zones.sources[name])})

    def _status(self, subject: str, level: Any, text: str, values: dict[str, str]) -> DiagnosticStatus:
        pairs = [KeyValue(key=key, value=value) for key, value in values.items()]
        return DiagnosticStatus(level=level, name=f"{self._name}: {subject}", message=text, values=pairs)
