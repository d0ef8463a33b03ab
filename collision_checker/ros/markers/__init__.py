"""Pictures as markers for RViz."""

import math
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from ...monitor.guard import Decision
from ...monitor.pictures import Painter
from ...monitor.verdict import Verdict
from ...picture.marks import Canvas, Label, Mark, Picture, rgba, text_colour
from .encoding import Fields, encode_markers

_RISE = 0.004  # [m] Each level lies this much above the last, so that none flickers against another.


class Markers:
    """Gives serialised MarkerArrays, each of which replaces all before it."""

    def __init__(self, frame: str, rate: float, deciding: AbstractContextManager[Any]) -> None:
        """Drawing gives way while another thread holds the lock `deciding`."""
        self._frame, self._deciding, self._painter = frame, deciding, Painter()
        # A node that has died must not leave a green path on the screen.
        self._lifetime = math.ceil(2 + 2 / rate) if rate else 0

    def encode(self, verdict: Verdict) -> bytes:
        return self._encode(self._painter.verdict(verdict))

    def encode_decision(self, decision: Decision, margin: float) -> bytes:
        return self._encode(self._painter.decision(decision, margin))

    def _encode(self, picture: Picture) -> bytes:
        markers: list[Fields] = []
        for part in picture.parts:
            with self._deciding:
                pass
            if isinstance(part, Label):
                markers += label_markers(part)
            elif len(part.points):
                markers.append(_marker(part, picture.canvas))
        return encode_markers(markers, self._frame, self._lifetime)


def label_markers(label: Label) -> Iterator[Fields]:
    """A point is drawn as a rectangle that faces the viewer, as text does. Both stand clear of the floor."""
    (x, y), (width, height), letter = label.centre, label.size, label.letter
    z = height / 2 + letter
    yield Fields(label.name, Marker.POINTS, rgba(label.colour), (width, height, 1.0), (x, y, z), [(0, 0)])
    scale = (letter / 2, letter, letter)  # x is twice the width of a space
    text = re.sub("[^ -~\n]", "?", label.text)  # RViz's font has only ASCII
    yield Fields(
        label.name,
        Marker.TEXT_VIEW_FACING,
        rgba(text_colour(label.colour)),
        scale,
        (x, y, z + 0.02),
        (),
        text,
    )


def _marker(mark: Mark, canvas: Canvas) -> Fields:
    # RViz draws in float32, which at UTM coordinates is too coarse for the points themselves.
    origin = np.round(canvas.focus, -3)
    kind, width = (
        (Marker.TRIANGLE_LIST, 1.0) if mark.is_filled else (Marker.LINE_LIST, mark.ink.width * canvas.letter)
    )
    position = (origin[0], origin[1], mark.ink.level * _RISE)
    return Fields(mark.name, kind, rgba(mark.ink.colour), (width, 1.0, 1.0), position, mark.points - origin)
