"""Text on plates, placed where it hides least."""

import itertools
import textwrap
from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..engine.text import plain
from .marks import LEADER, PLATE, WHITE, Canvas, Ink, Label, Mark, between

_LINE_LENGTH, _MOST_LINES = 30, 5
_WIDTHS = dict.fromkeys(" !'(),-./:;[]Ifijlrt", 0.29) | dict.fromkeys("%@MWmw", 0.82)
"""In letters, of a sans-serif font. Other capitals are 0.65 wide, and the rest 0.51."""


class Labeller:
    def __init__(self, canvas: Canvas, busy: Array) -> None:
        """`busy` holds points that should stay in sight."""
        self._canvas, self._busy = canvas, busy
        self._boxes = np.empty((0, 2, 2))

    def keep_clear(self, points: Array) -> None:
        """Of the box around these."""
        if len(points := points.reshape(-1, 2)):
            self._boxes = np.vstack([self._boxes, [(points.min(axis=0), points.max(axis=0))]])

    def label(
        self, name: str, colour: str, lines: list[str], anchor: Array, apart: float, scale: float = 1.0
    ) -> Iterator[Mark | Label]:
        """A plate some way from the anchor, and a line that joins them."""
        letter = self._canvas.letter * scale
        wrapped = (textwrap.wrap(plain(line[:300]), _LINE_LENGTH, max_lines=_MOST_LINES) for line in lines)
        rows = list(itertools.chain.from_iterable(wrapped)) or [""]
        size = letter * np.array([max(map(_width, rows)) + 0.6, len(rows) + 0.7])
        centre = self._place(size, anchor, apart + letter / 2)
        self.keep_clear(np.array([centre - size / 2, centre + size / 2]))
        yield Mark(name, Ink(colour, LEADER, 0.06), np.array([[anchor, centre]]))
        yield Label(name, colour, "\n".join(rows), centre, letter, size)

    def _place(self, size: Array, anchor: Array, apart: float) -> Array:
        """Off to one side, since the text turns with the view and must then still clear the anchor."""
        (low, high), rise = self._canvas.bounds, apart + size[1] / 2
        asides = [rise, -rise, max(size[0] / 2, rise), -max(size[0] / 2, rise)]
        centres = anchor + np.array([(x, y * rise) for y in (1, -1, 1.7, -1.7, 2.5, -2.5) for x in asides])
        hidden = (np.abs(self._busy - centres[:, None]) < size / 2 + apart / 2).all(axis=2).sum(axis=1)
        lowest, highest = (centres[:, None] + side * (size + self._canvas.letter) / 2 for side in (-1, 1))
        hidden += 30 * ((lowest < self._boxes[:, 1]) & (highest > self._boxes[:, 0])).all(axis=2).sum(axis=1)
        outside = np.maximum(np.maximum(low - centres, centres - high) + size / 2, 0).sum(axis=1)
        return centres[np.argmin(hidden + 100 * outside / self._canvas.letter)]


def plate_of(label: Label) -> Iterator[Mark]:
    """White, with a coloured bar at its left. It is framed, lest it pass for free floor on a white map."""
    left, right = label.centre + label.size * np.array([[(-1, -1), (-1, 1)], [(1, -1), (1, 1)]]) / 2
    inner = np.vstack([left, right[::-1]])
    outer = inner + label.letter * np.array([(-0.4, -0.1), (-0.4, 0.1), (0.1, 0.1), (0.1, -0.1)])
    sides = [(0, 1), (1, 2), (2, 3), (3, 0)]
    yield Mark(label.name, Ink(label.colour, PLATE), between(outer[sides, :], inner[sides, :]))
    yield Mark(label.name, Ink(WHITE, PLATE), between(left, right))


def _width(row: str) -> float:
    return sum(_WIDTHS.get(letter, 0.65 if letter.isupper() else 0.51) for letter in row)
