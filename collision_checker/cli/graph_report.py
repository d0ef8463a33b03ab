"""A route graph's answer, for a person and for a program."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ..engine.text import plain
from ..results import PathResult, Status
from .graph_motions import Motion
from .report import Sources, obstacle_text, record_of

_TIGHTEST = 5


@dataclass(frozen=True)
class GraphVerdict:
    file: str
    nodes: dict[int, complex]
    checked: list[tuple[Motion, PathResult]]
    sources: Sources

    @property
    def status(self) -> Status:
        statuses = {result.status for _, result in self.checked}
        return next(
            status for status in (Status.UNKNOWN, Status.COLLISION, Status.FREE) if status in statuses
        )

    @property
    def is_proved(self) -> bool:
        return all(result.proved for _, result in self.checked if result.free)

    @property
    def tightest(self) -> list[tuple[Motion, PathResult]]:
        """Of those that are free. Gaps that print alike keep the file's order."""
        measured = [
            (motion, result) for motion, result in self.checked if result.free and result.segment >= 0
        ]
        return sorted(measured, key=lambda pair: round(pair[1].clearance, 3))[:_TIGHTEST]

    @property
    def summary(self) -> str:
        counts = []
        for kind, is_edge in (("edges", True), ("turns", False)):
            found = [result.status for motion, result in self.checked if (not motion.next_edge) == is_edge]
            counts += [f"{found.count(Status.COLLISION):,} of {len(found):,} {kind}"] * bool(found)
        return " and ".join(counts) + " are blocked"

    def as_text(self) -> str:
        lines = [f"{self.status.name}  {self.file}: {self.summary}"]
        lines += [f"  {name:<10} {text}" for name, text in self._details()]
        return "\n".join(map(plain, lines))

    def as_json(self) -> str:
        return "\n".join(self._json_of(*pair) for pair in self.checked)

    def _details(self) -> Iterator[tuple[str, str]]:
        for motion, result in self.checked:
            if result.status == Status.UNKNOWN:
                yield "unknown", f"{motion.name}: {result.reason}"
            elif not result.free:
                yield "blocked", f"{motion.name}: hits {self._obstacle_at(result)}"
        if not self.is_proved:
            yield "not proved", "only samples were tested"
        for motion, result in self.tightest:
            yield "tightest", f"{motion.name}: {result.clearance:.3f} m from {self._obstacle_at(result)}"

    def _obstacle_at(self, result: PathResult) -> str:
        return "{} at x {:.3f}, y {:.3f}".format(obstacle_text(result, self.sources), *result.point)

    def _json_of(self, motion: Motion, result: PathResult) -> str:
        edge, onward = motion.edge, motion.next_edge
        own = {
            "kind": "turn" if onward else "edge",
            "edges": [edge.id, onward.id] if onward else [edge.id],
            "nodes": [edge.start, edge.end, onward.end] if onward else [edge.start, edge.end],
            "corner_radius": motion.radius if onward else None,
        }
        return json.dumps(own | record_of(self.file, result, self.sources), allow_nan=False)
