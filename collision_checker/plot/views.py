"""The pictures that RViz shows, as matplotlib artists."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.text import plain
from ..picture.marks import BEYOND, BLACK, BLOCKED, UNCHECKED, WHITE, Canvas, Ink, Label, Mark, text_colour
from ..scene import Scene
from . import drawing
from .drawing import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LETTER = 13  # [pt]
_MOST_PER_MARK = 200_000


class View:
    """Axes that show the still obstacles around some points, and are about so many inches wide."""

    def __init__(
        self, ax: "Axes", scene: Scene, points: Floats, padding: float, ratio: float, inches: float
    ) -> None:
        bounds = drawing.frame(ax, points, padding, ratio)
        drawing.draw_static(ax, scene, bounds)
        letter = float(np.ptp(bounds[:, 0])) * _LETTER / (72 * inches)
        self.ax, self.canvas = ax, Canvas(letter, bounds, bounds.mean(axis=0), _MOST_PER_MARK)

    def draw(self, parts: Iterable[Mark | Label]) -> list[Any]:
        """Returns the handles for a legend."""
        handles = {}
        for part in parts:
            if isinstance(part, Label):
                size = 0.8 * _LETTER * part.letter / self.canvas.letter
                style: dict[str, Any] = _on_plate(part.colour) | {
                    "ha": "center",
                    "va": "center",
                    "clip_on": True,
                }
                self.ax.text(
                    part.centre[0], part.centre[1], _literal(part.text), size=size, zorder=50, **style
                )
            elif len(part.points):
                self._draw_mark(part)
                if part.ink.meaning and part.ink not in handles:
                    handles[part.ink] = _swatch(part.ink, part.is_filled)
        return list(handles.values())

    def outline_in(self, other: "Axes") -> None:
        (left, bottom), (right, top) = self.canvas.bounds
        xs, ys = (left, right, right, left), (bottom, bottom, top, top)
        other.fill(xs, ys, fill=False, edgecolor=BLACK, linewidth=0.8, zorder=40)

    def _draw_mark(self, mark: Mark) -> None:
        """As one path, or the seams between its triangles would show."""
        from matplotlib.path import Path

        codes = np.full(mark.points.shape[:2], Path.LINETO)
        codes[:, 0] = Path.MOVETO
        style = (
            {"linewidth": 0}
            if mark.is_filled
            else {"linewidth": _LETTER * mark.ink.width, "facecolor": "none"}
        )
        path = Path(mark.points.reshape(-1, 2), codes.ravel())
        drawing.draw_paths(self.ax, [path], mark.ink.colour, zorder=mark.ink.level, label=mark.name, **style)


def show_title(ax: "Axes", colour: str, lines: list[str]) -> None:
    ax.set_anchor("N")  # or the layout may leave no room for it above axes of equal scales
    ax.set_title(_literal(plain(": ".join(lines))[:90]), pad=12, size=11, **_on_plate(colour))


def show_legend(ax: "Axes", handles: list[Any]) -> None:
    """In a row above the axes."""
    place: dict[str, Any] = {
        "loc": "lower center",
        "bbox_to_anchor": (0.5, 1),
        "columnspacing": 1.2,
        "handlelength": 1.4,
    }
    ax.legend(handles=handles, ncol=max(len(handles), 1), frameon=False, fontsize="small", **place)


def _swatch(ink: Ink, is_filled: bool) -> Any:
    from matplotlib.patches import Patch

    hatch = "/////" if ink in (UNCHECKED, BEYOND) else ""
    return Patch(color=ink.colour, fill=is_filled or ink == BLOCKED, hatch=hatch, label=ink.meaning)


def _on_plate(colour: str) -> dict[str, Any]:
    plate = {"facecolor": WHITE, "edgecolor": colour, "linewidth": 2, "boxstyle": "square,pad=0.35"}
    return {"color": text_colour(colour), "bbox": plate, "weight": "bold", "usetex": False}


def _literal(text: str) -> str:
    """A pair of dollar signs in an id would be read as a formula."""
    return text.replace("$", r"\$")
