"""One path's answer, for a person and for a program."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ..engine.text import plain
from ..io.path_files import PathFile
from ..io.yaml_nodes import YAML_SUFFIXES
from ..results import PathResult, Reason, Status

_RESULT_FIELDS = ("segment", "fraction", "travelled", "pose", "point", "normal", "clearance", "s", "heading")

Sources = list[tuple[str, int]]
"""Each obstacle file, and how many obstacles it holds."""


@dataclass(frozen=True)
class Refusal:
    """A path's or a graph's file that could not be read."""

    file: str
    cause: str
    status = Status.UNKNOWN

    def as_text(self) -> str:
        return plain(f"UNKNOWN  {self.file}: the file cannot be read")

    def as_json(self) -> str:
        return json.dumps(blank_record(self.file, self.status, self.cause, Reason.MALFORMED_PATH))


@dataclass(frozen=True)
class Verdict:
    file: str
    path: PathFile
    result: PathResult
    sources: Sources

    @property
    def status(self) -> Status:
        return self.result.status

    def as_text(self) -> str:
        lines = [
            f"{self.status.name}  {self.file}",
            *(f"  {name:<10} {text}" for name, text in self._details()),
        ]
        return "\n".join(map(plain, lines))

    def as_json(self) -> str:
        return json.dumps(
            record_of(self.file, self.result, self.sources) | {"line": self._line()}, allow_nan=False
        )

    def _details(self) -> Iterator[tuple[str, str]]:
        result = self.result
        if self.status == Status.UNKNOWN:
            yield "reason", result.reason
        if result.free and not result.proved:
            yield "not proved", f"only samples were tested, up to {result.s:.3f} m apart"
        if result.started_in_contact:
            yield "start", "in contact"
        if result.clearance == math.inf:
            yield "clearance", "no obstacles"
        # A contact is found to within the tolerance, so its gap says nothing unless it is a margin's.
        elif abs(result.clearance) >= (0.0 if result.free else 1e-3):
            yield "clearance", f"{result.clearance:.3f} m"
        if result.segment >= 0:
            x, y, yaw = result.pose
            yield "closest to" if result.free else "hits", obstacle_text(result, self.sources)
            yield "at", "x {:.3f}, y {:.3f}".format(*result.point)
            yield "after", f"{result.travelled:.3f} m, between {self._ends_text()}"
            yield "robot at", f"x {x:.3f}, y {y:.3f}, yaw {yaw:.3f}"
        columns = ", ".join(self.path.columns)
        yield "path", f"{len(self.path.poses)} poses from columns {columns}; heading {result.heading}"

    def _line(self) -> int | None:
        """Where the reported segment starts in the file."""
        lines, segment = self.path.lines, self.result.segment
        return None if lines is None or segment < 0 else int(lines[segment])

    def _ends_text(self) -> str:
        start, lines = self.result.segment, self.path.lines
        end = min(start + 1, len(self.path.poses) - 1)
        if lines is not None and (start == end or lines[start] != lines[end]):
            return f"lines {lines[start]} and {lines[end]}"
        return f"poses {start + 1} and {end + 1}"


def obstacle_text(result: PathResult, sources: Sources) -> str:
    file = _obstacle_file(result.obstacle_index, sources)
    if result.reason_code == Reason.UNKNOWN_CELL:
        return f"unknown cells of {file} (--unknown free allows them)"
    if result.reason_code == Reason.OUTSIDE_MAP:
        return f"the edge of {file} (--outside free allows leaving it)"
    if str(file).lower().endswith(YAML_SUFFIXES):
        return f"the map {file}"
    return f"obstacle {result.obstacle!r} of {file}"


def _obstacle_file(index: int, sources: Sources) -> str | None:
    for file, count in sources:
        if 0 <= index < count:
            return file
        index -= count
    return None


def record_of(file: str, result: PathResult, sources: Sources) -> dict[str, Any]:
    record = blank_record(file, result.status, result.reason, result.reason_code) | result_fields(result)
    record |= {"obstacle": result.obstacle, "obstacle_file": _obstacle_file(result.obstacle_index, sources)}
    return record | {"started_in_contact": result.started_in_contact}


def blank_record(file: str, status: Status, reason: str, code: IntEnum) -> dict[str, Any]:
    verdict = {"path": file, "status": status.name, "free": False, "proved": False}
    details = dict.fromkeys(("obstacle", "obstacle_file", "line", "started_in_contact", *_RESULT_FIELDS))
    return {**verdict, "reason": reason, "reason_code": code.name, **details}


def result_fields(result: Any) -> dict[str, Any]:
    """What the library's result and the monitor's verdict both have."""
    fields = {name: json_value(getattr(result, name)) for name in ("free", "proved", *_RESULT_FIELDS)}
    return fields if result.segment >= 0 else fields | {"segment": None}


def json_value(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if isinstance(value, str):
        return value
    return np.asarray(value).tolist() if np.isfinite(value).all() else None
