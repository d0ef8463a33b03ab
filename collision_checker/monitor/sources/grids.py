"""OccupancyGrid, with its updates."""

from collections import deque
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ...scene import Scene
from ..cdr.decoding import Grid, GridUpdate, decode_grid, decode_grid_update, flatten
from ..clock import SECOND
from ..faults import CannotCheck, Code
from ..topics import Delivery, Topic
from ..transforms import IDENTITY, Transform3D
from .base import Context, Source, Strictness
from .settings import CELL_SETTINGS, TOPIC_SETTINGS, SourceSettings

_UPDATES_KEPT = 64
_SCENES_KEPT = 4
_MISSED_UPDATES = (
    "its last whole grid was stale when it came, so updates may have been missed: "
    "set Nav2's always_send_full_costmap"
)


class CostmapSource(Source):
    """Placed at its stamp, like any other sighting."""

    MESSAGE = "nav_msgs/msg/OccupancyGrid"
    SETTINGS = (*TOPIC_SETTINGS, *CELL_SETTINGS, "updates")
    DEFAULTS: ClassVar[Mapping[str, Any]] = {"timeout": 5.0, "updates": True}
    _AFTER_REWIND = "no whole grid since the clock went back, and updates need one"
    _grid: Grid
    _placed_by: Transform3D

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        self._newest: Grid | None = None  # with every update so far; it may still await its transform
        self._recent_updates: deque[tuple[GridUpdate, int]] = deque(maxlen=_UPDATES_KEPT)
        self._whole_stamp = self._whole_sent = self._whole_received = 0  # of the last whole grid
        self._scenes: dict[tuple[Any, ...], Scene] = {}

    def topics(self) -> list[Topic]:
        grids = super().topics()[0]._replace(usually_latched=True)
        updates = self._topic(f"{grids.name}_updates", "map_msgs/msg/OccupancyGridUpdate", self._read_update)
        updates = updates._replace(owner=f"{self.name}.updates", qos="auto", adds_up=True)
        return [grids, updates] if self.settings.updates else [grids]

    def rewind(self) -> None:
        super().rewind()
        self._newest = None if self.settings.timeout else self._newest and self._newest._replace(stamp=0)
        self._recent_updates.clear()

    def _miss(self, reason: str) -> None:
        super()._miss(reason)
        self._newest = None

    def _read(self, data: bytes, delivery: Delivery) -> Grid | None:
        self._newest = None
        grid = decode_grid(data)
        self._whole_stamp, self._whole_sent, self._whole_received = grid.stamp, delivery.sent, self._clock.now
        # The two topics can overtake each other.
        for update, sent in self._recent_updates:
            if update.stamp > grid.stamp if update.stamp and grid.stamp else sent > delivery.sent:
                grid = _patched(grid, update)
        self._recent_updates.clear()
        self._newest = grid
        return grid

    def _read_update(self, data: bytes, delivery: Delivery) -> Grid | None:
        # After an update that fails, only a whole grid can make the cells right again.
        grid, self._newest = self._newest, None
        update = decode_grid_update(data)
        self._recent_updates.append((update, delivery.sent))
        if grid is None or 0 < update.stamp < grid.stamp or delivery.sent < self._whole_sent:
            self._newest = grid
            return None
        self._newest = _patched(grid, update)
        return self._newest

    def _accept(self, message: Grid, transform: Transform3D, stamp: int) -> None:
        self._whole_received = self._whole_received or self._clock.now
        age = (self._whole_received - self._whole_stamp) / SECOND
        if self._whole_stamp and 0 < self.settings.timeout < age and message.stamp != self._whole_stamp:
            raise CannotCheck(Code.STALE_DATA, _MISSED_UPDATES)
        self._use(message, transform)

    def _use(self, grid: Grid, transform: Transform3D) -> None:
        if self._scenes and not np.array_equal(grid.cells, self._grid.cells):
            self._scenes.clear()
        self._grid, self._placed_by = grid, transform

    def _scene(self, strictness: Strictness) -> Scene:
        return self._scene_at(self._placed_by, strictness)

    def _scene_at(self, transform: Transform3D, strictness: Strictness) -> Scene:
        settings, grid = self.settings, self._grid
        threshold = min(settings.threshold, strictness.costmap_threshold)
        unknown = "blocked" if strictness.unknown_blocks else settings.unknown
        origin = tuple(transform.poses(flatten(grid.origin))[0].tolist())
        if (key := (grid.resolution, origin, unknown, threshold)) not in self._scenes:
            if len(self._scenes) >= _SCENES_KEPT:
                self._scenes.clear()
            self._scenes[key] = Scene.from_grid(
                grid.cells,
                grid.resolution,
                origin,
                unknown,
                settings.outside,
                threshold=threshold,
                cell_shape=settings.cell_shape,
                broadphase=self._broadphase,
            )
        return self._scenes[key]


class MapSource(CostmapSource):
    """Holds whatever its stamp. It is fixed to its frame, and so follows that frame's latest transform."""

    DEFAULTS: ClassVar[Mapping[str, Any]] = {"timeout": 0.0}

    @property
    def age(self) -> float:
        return super().age if self.settings.timeout or self._stamp is None else 0.0

    def _read(self, data: bytes, delivery: Delivery) -> Grid | None:
        return _unstamped(super()._read(data, delivery))

    def _read_update(self, data: bytes, delivery: Delivery) -> Grid | None:
        return _unstamped(super()._read_update(data, delivery))

    def _transform(self, frame: str, stamp: int) -> Transform3D:
        return IDENTITY

    def _accept(self, message: Grid, transform: Transform3D, stamp: int) -> None:
        self._use(message, transform)

    def _scene(self, strictness: Strictness) -> Scene:
        transform = self._frames.transform(self._grid.frame)
        return self._scene_at(transform, strictness._replace(costmap_threshold=100))


def _unstamped(grid: Grid | None) -> Grid | None:
    return grid and grid._replace(stamp=0)


def _patched(grid: Grid, update: GridUpdate) -> Grid:
    (height, width), row, column = update.cells.shape, update.row, update.column
    if update.frame not in ("", grid.frame):
        raise ValueError(f"an update is in the frame '{update.frame}', and its grid in '{grid.frame}'")
    if min(row, column) < 0 or row + height > grid.cells.shape[0] or column + width > grid.cells.shape[1]:
        raise ValueError(f"an update of {width} x {height} cells at ({column}, {row}) is not within its grid")
    cells = grid.cells.copy()
    cells[row : row + height, column : column + width] = update.cells
    return grid._replace(cells=cells, stamp=update.stamp)
