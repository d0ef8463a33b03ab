"""A grid with its updates applied. The two come on two topics, and can overtake each other."""

import contextlib
from collections import deque
from typing import NamedTuple

import numpy as np

from ..cdr.decoding import Grid, GridUpdate
from ..clock import SECOND
from ..faults import CannotCheck, Code
from .base import OUT_OF_ORDER

_UPDATES_KEPT = 64
_OVERTAKING = SECOND
"""By how much an update may have overtaken a grid, if nothing tells their order."""

_MISSED = "it has missed an update, and needs a whole grid"


class When(NamedTuple):
    """Each is 0 if it is not known."""

    stamp: int = 0
    sent: int = 0
    received: int = 0

    def is_after(self, other: "When") -> bool | None:
        if self.stamp and other.stamp and self.stamp != other.stamp:
            return self.stamp > other.stamp
        return self.sent > other.sent if self.sent and other.sent else None

    def may_be_after(self, other: "When") -> bool:
        is_after = self.is_after(other)
        return other.received - self.received <= _OVERTAKING if is_after is None else is_after


class _Update(NamedTuple):
    update: GridUpdate
    when: When
    follows_gap: bool


class PatchedGrid:
    """Each method gives the grid as it now stands, or None for no change. It raises if that is not whole."""

    def __init__(self, threshold: int) -> None:
        self.whole = When()  # of the last whole grid
        self._threshold = threshold
        self._grid: Grid | None = None
        self._recent: deque[_Update] = deque(maxlen=_UPDATES_KEPT)
        self._has_gap, self._last_loss = False, When()

    @property
    def is_whole(self) -> bool:
        return self._grid is not None

    def miss_grid(self) -> None:
        self._grid = None

    def miss_update(self, now: int) -> None:
        """An update is lost, so only a grid that is newer than that, and than the next one, will do."""
        self._grid, self._has_gap, self._last_loss = None, True, When(stamp=now, received=now)

    def forget_stamps(self, keeps_grid: bool, now: int) -> None:
        """The clock has gone back. An unstamped grid that was overtaken may still be on its way."""
        self.whole, self._grid = When(sent=self.whole.sent), self._grid if keeps_grid else None
        self._last_loss = When(received=now) if self._has_gap else When()
        last = self._recent[-1].when.received if self._recent else 0
        unstamped = [item for item in self._recent if not item.when.stamp]
        self._recent.clear()
        for update, when, follows_gap in unstamped:
            self._recent.append(
                _Update(update, when._replace(received=when.received - last + now), follows_gap)
            )

    def replace(self, grid: Grid, when: When) -> Grid:
        self._grid, previous, self.whole = None, self.whole, when
        if self._recent and previous.is_after(when):
            raise ValueError(OUT_OF_ORDER)
        if self._has_gap and self._last_loss.may_be_after(when):
            raise CannotCheck(Code.NO_DATA, _MISSED)
        for update, its_when, follows_gap in self._recent:
            if not its_when.may_be_after(when):
                continue
            if follows_gap:
                raise CannotCheck(Code.NO_DATA, _MISSED)
            is_newer = its_when.is_after(when)
            grid = _patched(grid, update) if is_newer else _worse_of(grid, update, self._threshold)
        self._grid = grid
        return grid

    def patch(self, update: GridUpdate, when: When, follows_gap: bool) -> Grid | None:
        follows_gap |= self._has_gap or bool(self._recent and self._recent[-1].when.is_after(when))
        if len(self._recent) == _UPDATES_KEPT:
            self._recent[1] = self._recent[1]._replace(follows_gap=True)  # the one before it is dropped
        self._recent.append(_Update(update, when, follows_gap))
        self._has_gap = False
        if self._grid is None or self.whole.is_after(when):
            return None
        grid, self._grid = self._grid, None
        if follows_gap:
            raise CannotCheck(Code.NO_DATA, _MISSED)
        self._grid = _patched(grid, update)
        return self._grid


def _worse_of(grid: Grid, update: GridUpdate, threshold: int) -> Grid:
    """Each cell as the grid or the update has it, whichever is more in the way."""
    with contextlib.suppress(ValueError):  # one that does not fit was for an earlier grid
        patched = _patched(grid, update).cells
        most, least = np.maximum(grid.cells, patched), np.minimum(grid.cells, patched)
        return grid._replace(cells=np.where((least < 0) & (most < threshold), least, most))
    return grid


def _patched(grid: Grid, update: GridUpdate) -> Grid:
    (height, width), row, column = update.cells.shape, update.row, update.column
    if update.frame not in ("", grid.frame):
        raise ValueError(f"an update is in the frame '{update.frame}', and its grid in '{grid.frame}'")
    if min(row, column) < 0 or row + height > grid.cells.shape[0] or column + width > grid.cells.shape[1]:
        raise ValueError(f"an update of {width} x {height} cells at ({column}, {row}) is not within its grid")
    cells = grid.cells.copy()
    cells[row : row + height, column : column + width] = update.cells
    return grid._replace(cells=cells, stamp=update.stamp)
