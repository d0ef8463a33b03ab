"""Exclusion zones that are on."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..shapes import Shape
from .labels import Labeller
from .marks import AMBER, Canvas, Ink, Label, Mark
from .outlines import Sides

_ZONE = Ink(AMBER, 6, 0.12, "exclusion zone")


def zone_marks(zones: Iterable[tuple[str, Shape]], canvas: Canvas) -> Iterator[Mark | Label]:
    """Each by its name."""
    labeller = Labeller(canvas, canvas.focus[None])
    for name, shape in zones:
        outline = Sides.of([shape]).segments(canvas)
        yield Mark("exclusion_zones", _ZONE, outline)
        top = outline[np.argmax(outline[:, 0, 1]), 0]
        yield from labeller.label("exclusion_zones", AMBER, [f"zone '{name}'"], top, 0.0, 0.6)
