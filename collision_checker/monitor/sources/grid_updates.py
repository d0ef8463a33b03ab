"""A grid with its updates applied. The two come on two topics, and can overtake each other."""

import contextlib
from collections import deque

import numpy as np

from ..cdr.decoding import Grid, GridUpdate
from ..clock import SECOND
from ..faults import CannotCheck, Code
from ..streams import Arrival, Order

_UPDATES_KEPT = 64
_OVERTAKING = SECOND
"""By how much an update may have overtaken a grid, if nothing tells their order."""

_MISSED = "it has missed an update, and needs a whole grid"


class PatchedGrid:
    """Takes arrivals that have been read, and gives that of the grid as it now stands, or None for no change.

    It raises if that is not whole.
    """

    def __init__(self, threshold: int) -> None:
        self.whole = Arrival()  # the last whole grid
        self._threshold = threshold
        self._patched: Arrival | None = None
        self._recent: deque[Arrival] = deque(maxlen=_UPDATES_KEPT)
        self._last_loss: Arrival | None = None  # until the next update

    @property
    def is_whole(self) -> bool:
        return self._patched is not None

    def miss_grid(self) -> None:
        self._patched = None

    def miss_update(self, now: int) -> None:
        """An update is lost, so only a grid that is newer than that, and than the next one, will do."""
        self._patched, self._last_loss = None, Arrival(stamp=now, received=now)

    def forget_stamps(self, keeps_grid: bool, now: int) -> None:
        """The clock has gone back. An unstamped grid that was overtaken may still be on its way."""
        self.whole, self._patched = Arrival(sent=self.whole.sent), self._patched if keeps_grid else None
        self._last_loss = self._last_loss and Arrival(received=now)
        shift = now - self._recent[-1].received if self._recent else 0
        kept = [
            a._replace(received=a.received + shift, time=0, heard_since=0)
            for a in self._recent
            if not a.stamp
        ]
        self._recent = deque(kept, _UPDATES_KEPT)

    def replace(self, grid: Arrival) -> Arrival:
        self._patched, self.whole = None, grid
        if self._last_loss and _may_be_after(self._last_loss, grid):
            raise CannotCheck(Code.NO_DATA, _MISSED)
        for update in self._recent:
            if update.is_after(self.whole):
                grid = self._with(update, grid, _patched(grid.data, update.data))
            elif _may_be_after(update, self.whole):
                grid = self._with(update, grid, _worse_of(grid.data, update.data, self._threshold))
        self._patched = grid
        return grid

    def patch(self, update: Arrival) -> Arrival | None:
        if self._last_loss or (self._recent and self._recent[-1].is_after(update)):
            update = update._replace(order=Order.AFTER_LOSS)
        if len(self._recent) == _UPDATES_KEPT:
            self._recent[1] = self._recent[1]._replace(order=Order.AFTER_LOSS)  # the one before is dropped
        self._recent.append(update)
        self._last_loss = None
        if self._patched is None or self.whole.is_after(update):
            return None
        grid, self._patched = self._patched, None
        self._patched = self._with(update, grid, _patched(grid.data, update.data))
        return self._patched

    def _with(self, update: Arrival, grid: Arrival, patched: Grid) -> Arrival:
        if update.order != Order.NEXT or update.heard_since > self.whole.time:
            raise CannotCheck(Code.NO_DATA, _MISSED)
        return max(update, grid, key=lambda arrival: arrival.time)._replace(data=patched, slot=grid.slot)


def _may_be_after(update: Arrival, grid: Arrival) -> bool:
    is_after = update.is_after(grid)
    return grid.received - update.received <= _OVERTAKING if is_after is None else is_after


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
    return grid._replace(cells=cells)
