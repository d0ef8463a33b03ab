"""A rolling grid of the cells that were seen, and how far the robot had driven by then."""

import copy
import functools
import math

import numpy as np

from ..checker import Checker
from ..core.geometry import Array
from ..core.runtime.decorators import inline, kernel
from ..scene import Scene
from ..shapes import Shape, box
from .returns import BEARING, LENGTH, START

CELL = 0.05
"""Metres. With the padding, its diagonal must stay within proof.BLUR."""

_PADDING = 0.01
"""Metres about the robot that count as stood in, so that noise in its twist does not reach unseen cells."""

_NEIGHBOURS = 0.06
"""Radians between two beams, up to which the space between them counts as seen."""

_ROLL = 16
"""Cells by which the robot may be off the middle before the grid follows."""

_BLOCK = 8
"""Cells to which the square that is asked for is rounded up, so that one answer serves many checks."""

_NEVER = -math.inf


class SeenGrid:
    def __init__(self, reach: float) -> None:
        self._reach, side = reach, 2 * (math.ceil(reach / CELL) + _ROLL)
        self._odometer = np.full((side, side), _NEVER, np.float32)
        # In cells. Half a cell off, or the sides of many a robot would start on the grid's lines.
        self._corner = np.full(2, -side / 2 - 0.5)

    def copy(self) -> "SeenGrid":
        twin = copy.copy(self)
        twin._odometer = self._odometer.copy()
        return twin

    def follow(self, place: Array) -> None:
        side = len(self._odometer)
        shift = np.rint(place / CELL - side / 2 - self._corner).astype(np.int64)
        if np.abs(shift).max() <= _ROLL:
            return
        before, self._odometer = self._odometer, np.full((side, side), _NEVER, np.float32)
        self._corner = self._corner + shift
        if np.abs(shift).max() < side:
            into, out_of = (
                tuple(slice(max(by, 0), side + min(by, 0)) for by in sign * shift[::-1]) for sign in (-1, 1)
            )
            self._odometer[into] = before[out_of]

    def stand(self, footprint: Shape, pose: Array, odometer: float) -> None:
        reach = footprint._body.reach + _PADDING + CELL
        centres = self._centres(pose[:2], reach)
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        poses = np.full((len(centres), 3), -pose[2])
        poses[:, :2] = (centres - pose[:2]) @ np.array([[cos, -sin], [sin, cos]])
        self.mark(centres[_cell_against(footprint).collides(poses)], odometer)

    def trace(self, origin: Array, beams: Array, odometer: float) -> None:
        """The beams are sorted by bearing."""
        x, y = (origin[:2] / CELL - self._corner).tolist()
        _trace(beams, x, y, odometer, self._odometer)

    def mark(self, points: Array, odometer: float = _NEVER) -> None:
        """The cells of these points were seen then, or else are unseen again."""
        cells = np.floor(points[:, :2] / CELL - self._corner).astype(np.int64)
        columns, rows = cells[((cells >= 0) & (cells < len(self._odometer))).all(axis=1)].T
        self._odometer[rows, columns] = odometer

    def fill(self, odometer: float = _NEVER) -> None:
        self._odometer.fill(odometer)

    def _centres(self, place: Array, reach: float) -> Array:
        """Of the cells in a square about a place."""
        rows, columns = self._window(place, reach)
        found = np.empty((rows.stop - rows.start, columns.stop - columns.start, 2))
        found[..., 0] = np.arange(columns.start, columns.stop) + self._corner[0]
        found[..., 1] = np.arange(rows.start, rows.stop)[:, None] + self._corner[1]
        return (found.reshape(-1, 2) + 0.5) * CELL

    def unseen(self, place: Array, reach: float, since: float) -> tuple[Array, tuple[float, float]]:
        """Which cells in a square about a place were not seen since then, and the square's corner."""
        rows, columns = (
            slice(
                max(span.start // _BLOCK * _BLOCK, most.start),
                min(span.stop + -span.stop % _BLOCK, most.stop),
            )
            for span, most in zip(
                self._window(place, min(reach, self._reach)), self._window(place, self._reach)
            )
        )
        x, y = self._corner.tolist()
        return self._odometer[rows, columns] < since, ((x + columns.start) * CELL, (y + rows.start) * CELL)

    def _window(self, place: Array, reach: float) -> tuple[slice, slice]:
        side, spans = len(self._odometer), []
        for at, corner in zip(place.tolist(), self._corner.tolist()):
            middle = at / CELL - corner
            start = min(max(math.floor(middle - reach / CELL), 0), side - 1)
            spans.append(slice(start, max(min(math.ceil(middle + reach / CELL), side), start + 1)))
        return spans[1], spans[0]


@functools.lru_cache(maxsize=4)
def _cell_against(footprint: Shape) -> Checker:
    return Checker(Scene([footprint]), box(CELL, CELL), _PADDING)


@inline
def _trace_one(
    x: float, y: float, bearing: float, start: float, end: float, value: float, grid: Array
) -> None:
    """In cells. Step from one line of the grid to the next along the ray's main axis."""
    cos, sin = math.cos(bearing), math.sin(bearing)
    is_steep = abs(sin) > abs(cos)
    main, aside, along, across = (y, x, sin, cos) if is_steep else (x, y, cos, sin)
    low, high = main + min(start * along, end * along), main + max(start * along, end * along)
    slope, side = across / along, len(grid)
    for line in range(int(min(max(low, 0.0), side)), int(max(min(high + 1, side), 0.0))):
        for at in (max(float(line), low), min(line + 1.0, high)):
            other = aside + (at - main) * slope
            if 0 <= other < side:
                if is_steep:
                    grid[line, int(other)] = value
                else:
                    grid[int(other), line] = value


@kernel
def _trace(beams: Array, x: float, y: float, value: float, grid: Array) -> None:
    """More rays go between neighbours, wherever a cell could fit between those."""
    longest = 0.75 * len(grid)
    for index in range(len(beams)):
        beam, before = beams[index], beams[index - 1]
        start, end = beam[START] / CELL, min(beam[LENGTH] / CELL, longest)
        if not start < end:
            continue
        _trace_one(x, y, beam[BEARING], start, end, value, grid)
        angle = (beam[BEARING] - before[BEARING]) % math.tau
        start, end = max(start, before[START] / CELL), min(end, before[LENGTH] / CELL)
        if not (0 < angle <= _NEIGHBOURS and start < end):
            continue
        parts = int(angle * end / 0.9) + 1
        for part in range(1, parts):
            bearing = before[BEARING] + angle * part / parts
            _trace_one(x, y, bearing, max(start, 0.9 / angle), end, value, grid)
