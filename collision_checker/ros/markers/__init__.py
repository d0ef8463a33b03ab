"""Pictures as markers for RViz."""

import math
import re
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from ...monitor.guard import Decision
from ...monitor.pictures import Painter
from ...monitor.verdict import Verdict
from ...picture.marks import Canvas, Label, Mark, Picture, rgba, text_colour
from .encoding import Fields, encode_markers

_RISE = 0.013
"""[m] From one level to the next. RViz's view from above tells heights apart only to about 6 mm."""

_PLATE_ALPHA = 0.99
"""Under 1, or the plate would hide its text wherever the two face the viewer at different angles."""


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
                markers += [_plate_marker(part), text_marker(part)]
            elif len(part.points):
                markers.append(_marker(part, picture.canvas))
        return encode_markers(markers, self._frame, self._lifetime)


def text_marker(label: Label) -> Fields:
    scale = (label.letter / 2, label.letter, label.letter)  # x is twice the width of a space
    text = re.sub("[^ -~\n]", "?", label.text)  # RViz's font has only ASCII
    colour = rgba(text_colour(label.colour))
    return Fields(label.name, Marker.TEXT_VIEW_FACING, colour, scale, _position(label), (), text)


def _plate_marker(label: Label) -> Fields:
    """A point is drawn as a rectangle that faces the viewer, as text does."""
    colour, (width, height) = (*rgba(label.colour)[:3], _PLATE_ALPHA), label.size
    return Fields(label.name, Marker.POINTS, colour, (width, height, 1.0), _position(label), [(0, 0)])


def _position(label: Label) -> tuple[float, float, float]:
    """Clear of the floor, even when it is seen from the side."""
    return label.centre[0], label.centre[1], label.size[1] / 2 + label.letter


def _marker(mark: Mark, canvas: Canvas) -> Fields:
    # RViz draws in float32, which at UTM coordinates is too coarse for the points themselves.
    origin = np.round(canvas.focus, -3)
    kind, width = (
        (Marker.TRIANGLE_LIST, 1.0) if mark.is_filled else (Marker.LINE_LIST, mark.ink.width * canvas.letter)
    )
    position = (origin[0], origin[1], mark.ink.level * _RISE)
    return Fields(mark.name, kind, rgba(mark.ink.colour), (width, 1.0, 1.0), position, mark.points - origin)
