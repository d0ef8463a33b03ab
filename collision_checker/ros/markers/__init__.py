"""Pictures as markers for RViz."""

import math
import re
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from ...monitor.guard import Decision
from ...monitor.guard.sight import Sight
from ...monitor.pictures import Painter
from ...monitor.verdict import Verdict
from ...picture.labels import plate_of
from ...picture.marks import PLATE, Canvas, Label, Mark, Picture, rgba, text_colour
from .encoding import Fields, encode_markers

_RISE = 0.013
"""[m] From one level to the next. RViz's view from above tells heights apart only to about 6 mm."""


class Markers:
    """Gives serialised MarkerArrays, each of which replaces all before it."""

    def __init__(self, frame: str, rate: float, deciding: AbstractContextManager[Any]) -> None:
        """Drawing gives way while another thread holds the lock `deciding`."""
        self._frame, self._deciding, self._painter = frame, deciding, Painter()
        # A node that has died must not leave a green path on the screen.
        self._lifetime = math.ceil(2 + 2 / rate) if rate else 0

    def encode(self, verdict: Verdict) -> bytes:
        return self._encode(self._painter.verdict(verdict))

    def encode_decision(self, decision: Decision, margin: float, sight: Sight | None) -> bytes:
        return self._encode(self._painter.decision(decision, margin, sight))

    def _encode(self, picture: Picture) -> bytes:
        markers: list[Fields] = []
        for part in picture.parts:
            with self._deciding:
                pass
            if isinstance(part, Label):
                markers += _label_markers(part, picture.canvas)
            elif len(part.points):
                markers.append(_marker(part, picture.canvas))
        return encode_markers(markers, self._frame, self._lifetime)


def _label_markers(label: Label, canvas: Canvas) -> list[Fields]:
    """The plate lies on the floor. The text faces the viewer, and so must stand clear of it."""
    (x, y), letter, colour = label.centre, label.letter, text_colour(label.colour)
    z = label.size[1] / 2 + PLATE * _RISE
    markers = [_marker(mark, canvas) for mark in plate_of(label)]
    # RViz's font has no bold, but two copies side by side make one.
    shifts = (0, letter / 30)
    return markers + [text_marker(label.name, label.text, colour, letter, (x + d, y + d, z)) for d in shifts]


def text_marker(
    name: str, text: str, colour: str, letter: float, position: tuple[float, float, float]
) -> Fields:
    scale = (letter / 2, letter, letter)  # x is twice the width of a space
    text = re.sub("[^ -~\n]", "?", text)  # RViz's font has only ASCII
    return Fields(name, Marker.TEXT_VIEW_FACING, rgba(colour), scale, position, (), text)


def _marker(mark: Mark, canvas: Canvas) -> Fields:
    # RViz draws in float32, which at UTM coordinates is too coarse for the points themselves.
    origin = np.round(canvas.focus, -3)
    kind, width = (
        (Marker.TRIANGLE_LIST, 1.0) if mark.is_filled else (Marker.LINE_LIST, mark.ink.width * canvas.letter)
    )
    position = (origin[0], origin[1], mark.ink.level * _RISE)
    return Fields(mark.name, kind, rgba(mark.ink.colour), (width, 1.0, 1.0), position, mark.points - origin)
