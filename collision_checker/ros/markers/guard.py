"""Where the robot would come to rest, and the point that limits its command."""

from collections.abc import Iterator

import numpy as np
from visualization_msgs.msg import Marker

from ...engine.validation import first_out_of_range
from ...guard import GuardResult
from ...monitor.guard import Decision
from ...monitor.settings import Settings
from ...shapes import Shape
from . import BLUE, GREEN, GREY, RED, YELLOW, Markers, _caption, _shapes, _strip
from .encoding import Colour, Mark

_MOST_OUTLINES = 17


class GuardMarkers(Markers):
    def __init__(self, frame: str, settings: Settings) -> None:
        super().__init__(frame, settings.marker_rate)
        self._margin = settings.margin

    def encode_decision(self, decision: Decision) -> bytes:
        colour = GREEN if not decision.is_limited else GREY
        if decision.obstacle:
            colour = YELLOW if decision.share else RED
        marks, focus, result = [], np.zeros(2), decision.result
        if result and decision.footprint and len(result.path) and first_out_of_range(result.path) is None:
            focus = result.path[0, :2]
            marks = [*self._scene(decision.scene, focus), *self._sweep(decision.footprint, result, colour)]
        return self._encode(marks, focus, _caption("decision", colour, decision.summary, focus))

    def _sweep(self, footprint: Shape, result: GuardResult, colour: Colour) -> Iterator[Mark]:
        """The outlines are grown by all that must stay empty."""
        shown = np.unique(np.linspace(0, len(result.path) - 1, _MOST_OUTLINES).round().astype(np.int64))
        grown = [
            Shape(part._replace(radius=part.radius + margin) for part in footprint.parts).at(pose)
            for pose, margin in zip(result.path[shown], self._margin + result.margins[shown])
        ]
        focus = result.path[0, :2]
        yield _shapes("footprint", BLUE, [footprint.at(result.path[0])], focus)
        yield _shapes("sweep", colour, grown, focus)
        yield _strip("sweep", colour, result.path[:, :2])
        if np.isfinite(result.point).all():
            yield Mark("limit", Marker.SPHERE_LIST, RED, (0.12, 0.12, 0.12), [result.point])
