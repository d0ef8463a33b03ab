"""OccupancyGrid, with its updates."""

import contextlib
from collections import deque
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid

from ...msg import PathResult
from ...scene import Scene
from ..cdr.decoding import Grid, GridUpdate, decode_grid, decode_grid_update, flatten
from ..clock import SECOND
from ..frames import LATEST, Transform
from ..inlet import DEEP
from ..refusal import Refusal
from ..settings import SourceSettings
from .base import AS_SET, Context, Source, Strictness, interface

_UPDATES_KEPT = 64
_SCENES_KEPT = 4
_MISSED_UPDATES = (
    "its last whole grid was stale when it came, so updates may have been missed: "
    "set Nav2's always_send_full_costmap"
)


class CostmapSource(Source):
    """Placed at its stamp, like any other sighting."""

    _AFTER_REWIND = "no whole grid since the clock went back, and updates need one"

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        self._update_type = None
        if settings.updates:
            self._update_type = interface("map_msgs/msg/OccupancyGridUpdate", f"{name}.updates")
        self._newest: Grid | None = None  # with every update so far; it may still await its transform
        self._recent_updates: deque[GridUpdate] = deque(maxlen=_UPDATES_KEPT)
        self._unsorted: list[GridUpdate] | None = (
            None  # unstamped, and perhaps older than the grid being read
        )
        self._whole_stamp = self._whole_received = 0  # of the last whole grid
        self._cells = np.empty((0, 0), np.int8)
        self._layout = (0.0, (0.0, 0.0, 0.0))  # resolution and origin
        self._scenes: dict[tuple[int, str], Scene] = {}

    def open(self) -> None:
        topic = self.settings.topic
        self._listen(OccupancyGrid, topic, self._read_grid, usually_latched=True)
        if self._update_type:
            self._listen(self._update_type, f"{topic}_updates", self._read_update, depth=DEEP, qos="auto")

    def scene(self, now: int, strictness: Strictness) -> Scene:
        settings = self.settings
        threshold = min(settings.threshold, strictness.costmap_threshold)
        unknown = "blocked" if strictness.unknown_blocks else settings.unknown
        if (threshold, unknown) not in self._scenes:
            if len(self._scenes) >= _SCENES_KEPT:
                self._scenes.popitem()
            try:
                self._scenes[threshold, unknown] = Scene.from_grid(
                    self._cells,
                    *self._layout,
                    unknown,
                    settings.outside,
                    threshold=threshold,
                    cell_shape=settings.cell_shape,
                    broadphase=self._context.broadphase,
                )
            except ValueError as error:
                if strictness == AS_SET:
                    self._reject(self._as_fault(error))
                raise self._refusal(PathResult.REASON_BAD_DATA, str(error)) from None
        return self._scenes[threshold, unknown]

    def rewind(self, now: int) -> None:
        super().rewind(now)
        self._newest = None if self.settings.timeout else self._newest and self._newest._replace(stamp=0)
        self._recent_updates.clear()

    def _on_overflow(self) -> None:
        super()._on_overflow()
        self._newest = None

    def _on_deaf(self, reason: str) -> None:
        super()._on_deaf(reason)
        self._newest = None

    def _read_grid(self, data: bytes) -> Any:
        self._newest = None
        grid = decode_grid(data)
        self._whole_stamp, self._whole_received = grid.stamp, self._context.clock.now()
        # The two topics can overtake each other. Stamps give the order; without, allow for either.
        unsorted = self._unsorted = [] if self.is_heard else [u for u in self._recent_updates if not u.stamp]
        for inlet in self.inlets[1:]:
            inlet.drain()
        self._unsorted = None
        updates, self._recent_updates = self._recent_updates, deque(maxlen=_UPDATES_KEPT)
        for update in updates:
            if update.stamp > grid.stamp > 0:
                grid = _patched(grid, update)
        self._newest = _worse_of(grid, unsorted, self.settings.threshold) if unsorted else grid
        return self._newest

    def _read_update(self, data: bytes) -> Any:
        # After an update that fails, only a whole grid can make the cells right again.
        grid, self._newest = self._newest, None
        update = decode_grid_update(data)
        self._recent_updates.append(update)
        if self._unsorted is not None and not (update.stamp and self._whole_stamp):
            self._unsorted.append(update)
        if grid is None or 0 < update.stamp < grid.stamp:
            self._newest = grid
            return None
        self._newest = _patched(grid, update)
        return self._newest

    def _accept(self, message: Grid, transform: Transform | None, stamp: int) -> None:
        self._whole_received = self._whole_received or self._context.clock.now()
        age = (self._whole_received - self._whole_stamp) / SECOND
        if self._whole_stamp and 0 < self.settings.timeout < age and message.stamp != self._whole_stamp:
            raise Refusal(PathResult.REASON_STALE_DATA, _MISSED_UPDATES)
        self._lay(message, transform)

    def _lay(self, message: Grid, transform: Transform | None) -> None:
        origin = flatten(message.origin)
        x, y, yaw = (transform.poses(origin) if transform else origin)[0].tolist()
        layout = (message.resolution, (x, y, yaw))
        if layout != self._layout or not (
            message.cells is self._cells or np.array_equal(message.cells, self._cells)
        ):
            self._scenes.clear()
        self._cells, self._layout = message.cells, layout


class MapSource(CostmapSource):
    """Holds whatever its stamp. It is fixed to its frame, and so follows that frame's latest transform."""

    def vouch(self, now: int) -> None:
        super().vouch(now)
        assert self._newest is not None  # or there would be a fault
        try:
            transform = self._context.frames.transform(self._newest.frame, LATEST, now)
            self._lay(self._newest, transform)
        except Refusal as error:
            raise self._refusal(error.code, error.reason) from None

    def scene(self, now: int, strictness: Strictness) -> Scene:
        return super().scene(now, strictness._replace(costmap_threshold=100))

    def age(self, now: int) -> float:
        return super().age(now) if self.settings.timeout or self._stamp is None else 0.0

    def _read_grid(self, data: bytes) -> Any:
        return _unplaced(super()._read_grid(data))

    def _read_update(self, data: bytes) -> Any:
        return _unplaced(super()._read_update(data))

    def _accept(self, message: Grid, transform: Transform | None, stamp: int) -> None:
        """`vouch` places it."""


def _unplaced(grid: Grid | None) -> Grid | None:
    return grid and grid._replace(stamp=0, frame="")


def _worse_of(grid: Grid, updates: list[GridUpdate], threshold: int) -> Grid:
    """Each cell as the grid or the updates have it, whichever is more in the way."""
    patched = grid
    for update in updates:
        with contextlib.suppress(ValueError):  # one that does not fit was for an earlier grid
            patched = _patched(patched, update)
    most, least = np.maximum(grid.cells, patched.cells), np.minimum(grid.cells, patched.cells)
    return grid._replace(cells=np.where((least < 0) & (most < threshold), least, most))


def _patched(grid: Grid, update: GridUpdate) -> Grid:
    (height, width), row, column = update.cells.shape, update.row, update.column
    if update.frame not in ("", grid.frame):
        raise ValueError(f"an update is in the frame '{update.frame}', and its grid in '{grid.frame}'")
    if min(row, column) < 0 or row + height > grid.cells.shape[0] or column + width > grid.cells.shape[1]:
        raise ValueError(f"an update of {width} x {height} cells at ({column}, {row}) is not within its grid")
    cells = grid.cells.copy()
    cells[row : row + height, column : column + width] = update.cells
    return grid._replace(cells=cells, stamp=update.stamp)
