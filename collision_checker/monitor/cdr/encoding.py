"""One function for each message that a node publishes with every decision."""

import math

from ..guard import Decision
from ..verdict import Verdict
from .writer import Writer


def encode_bool(value: bool) -> bytes:
    writer = Writer()
    writer.numbers("?", value)
    return bytes(writer)


def encode_result(verdict: Verdict, frame: str) -> bytes:
    """A PathResult."""
    writer, (x, y, yaw) = Writer(), verdict.pose
    writer.header(verdict.stamp, frame)
    writer.time(verdict.path_stamp)
    writer.numbers("B", verdict.free, verdict.status, verdict.proved, verdict.reason_code)
    writer.string(verdict.reason)
    writer.numbers("i", verdict.segment)
    writer.numbers("d", verdict.fraction, verdict.travelled, verdict.time)
    writer.numbers("d", x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
    writer.string(verdict.source)
    writer.string(verdict.obstacle)
    writer.numbers("d", *verdict.point, 0, *verdict.normal, 0, verdict.clearance, verdict.s)
    writer.string(verdict.heading)
    writer.string(verdict.timing)
    writer.numbers("d", verdict.data_age)
    return bytes(writer)


def encode_twist(decision: Decision, frame: str | None) -> bytes:
    """A Twist or, with a frame, a TwistStamped."""
    writer = Writer()
    if frame is not None:
        writer.header(decision.stamp, frame)
    _write_twist(writer, *decision.twist)
    return bytes(writer)


def encode_guard_state(decision: Decision, frame: str) -> bytes:
    writer = Writer()
    writer.header(decision.stamp, frame)
    writer.numbers("?", decision.is_limited)
    writer.numbers("d", decision.share)
    _write_twist(writer, *decision.twist)
    writer.numbers("B", decision.why.code)
    for text in (str(decision.why), decision.why.source, decision.obstacle):
        writer.string(text)
    writer.numbers("d", *(decision.result.point if decision.result else (math.nan, math.nan)), 0)
    return bytes(writer)


def _write_twist(writer: Writer, x: float, y: float, omega: float) -> None:
    writer.numbers("d", x, y, 0, 0, 0, omega)
