"""OccupancyGrid, with its updates."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...scene import Scene, with_cells
from ..cdr.decoding import Grid, decode_grid, decode_grid_update, flatten
from ..clock import SECOND
from ..faults import CannotCheck, Code
from ..frames import Anchor
from ..topics import Delivery, Order, Sequences, Topic
from .base import Context, Source, Strictness, check_stamp
from .grid_updates import PatchedGrid, When
from .settings import CELL_SETTINGS, TOPIC_SETTINGS, SourceSettings

_UPDATE = "map_msgs/msg/OccupancyGridUpdate"
_MISSED_UPDATES = (
    "its last whole grid was stale when it came, so updates may have been missed: "
    "it needs get_costmap, or Nav2's always_send_full_costmap"
)


class CostmapSource(Source):
    """Placed at its stamp, like any other sighting."""

    MESSAGE = "nav_msgs/msg/OccupancyGrid"
    SETTINGS = (*TOPIC_SETTINGS, *CELL_SETTINGS, "updates")
    DEFAULTS: ClassVar[Mapping[str, Any]] = {"timeout": 5.0, "updates": True}
    _AFTER_REWIND = "no whole grid since the clock went back, and updates need one"
    _grid: Grid
    _placed_by: Anchor

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        self._newest = PatchedGrid(settings.threshold)  # which may still await its transform
        self._update_sequences = Sequences()
        self._listening_since, self._has_new_update = 0, False

    def topics(self) -> list[Topic]:
        grids = super().topics()[0]._replace(usually_latched=True)
        updates = self._topic(f"{grids.name}_updates", _UPDATE, self._receive_update, adds_up=True)
        updates = updates._replace(owner=f"{self.name}.updates", qos="auto", miss=self._lose)
        return [grids, updates] if self.settings.updates else [grids]

    def rewind(self) -> None:
        super().rewind()
        self._newest.forget_stamps(not self.settings.timeout, self._clock.now)

    def advance(self) -> bool:
        # What came before a simulation's clock did counts as received at its first tick.
        whole, self._listening_since = (
            self._newest.whole,
            min(self._listening_since or self._clock.now, self._clock.now),
        )
        if not whole.received:
            self._newest.whole = whole._replace(received=self._clock.now)
        return super().advance()

    @property
    def needs_whole_grid(self) -> bool:
        """Whether updates are coming that it cannot use, or that may not have been the first."""
        is_late_start = 0 < self._newest.whole.stamp < self._listening_since
        return self._has_new_update and (is_late_start or not self._newest.is_whole or bool(self._fault))

    def receive_fetched(self, grid: Grid, asked: int) -> None:
        """A whole grid that was asked for at this time of the wall clock."""
        self._enqueue(lambda: self._take_whole(grid, asked))

    def _miss(self, reason: str) -> None:
        super()._miss(reason)
        self._newest.miss_grid()

    def _lose(self, reason: str) -> None:
        super()._miss(reason)
        self._newest.miss_update(self._clock.now)

    def _read(self, data: bytes, delivery: Delivery) -> Grid:
        self._newest.miss_grid()  # until it has been read
        return self._take_whole(self._decoded(decode_grid(data)), delivery.sent)

    def _take_whole(self, grid: Grid, sent: int) -> Grid:
        self._has_new_update = False
        return self._newest.replace(grid, When(grid.stamp, sent, self._clock.now))

    def _receive_update(self, data: bytes, delivery: Delivery) -> None:
        def read() -> Grid | None:
            follows_gap = self._update_sequences.order_of(delivery) != Order.NEXT
            try:
                update = self._decoded(decode_grid_update(data))
                # Among the recent ones, it would pass for newer than every grid to come.
                if self._clock.now:
                    check_stamp(update.stamp, self._clock.now)
            except Exception:
                self._newest.miss_update(self._clock.now)
                raise
            return self._newest.patch(update, When(update.stamp, delivery.sent, self._clock.now), follows_gap)

        self._has_new_update = True
        self._enqueue(read)

    def _decoded(self, message: Any) -> Any:
        if self._clock.is_left_over(message.stamp):
            raise CannotCheck(Code.CLOCK, self._AFTER_REWIND)
        return message

    def _accept(self, message: Grid, anchor: Anchor, stamp: int) -> None:
        whole = self._newest.whole
        was_stale = whole.stamp and 0 < self.settings.timeout * SECOND < whole.received - whole.stamp
        if was_stale and message.stamp != whole.stamp:
            raise CannotCheck(Code.STALE_DATA, _MISSED_UPDATES)
        stale, self._scenes = self._scenes, {}
        if stale and _layout(message) == _layout(self._grid):
            differs = message.cells != self._grid.cells
            rows = _span(differs.any(axis=1))
            columns = _span(differs[rows].any(axis=0))
            self._scenes = {
                purpose: (placing, with_cells(scene, message.cells[rows, columns], rows.start, columns.start))
                for purpose, (placing, scene) in stale.items()
            }
        self._grid, self._placed_by = message, anchor

    def _scene(self, path_frame: str, strictness: Strictness) -> Scene:
        settings, grid = self.settings, self._grid
        threshold = min(settings.threshold, strictness.costmap_threshold)
        unknown = "blocked" if strictness.unknown_blocks else settings.unknown
        transform = self._frames.to_global(self._placed_by, path_frame)

        def build() -> Scene:
            origin = transform.poses(flatten(grid.origin))[0]
            return Scene.from_grid(
                grid.cells,
                grid.resolution,
                origin,
                unknown,
                settings.outside,
                threshold=threshold,
                cell_shape=settings.cell_shape,
                broadphase=self._broadphase,
            )

        purpose = threshold, unknown, path_frame == self._placed_by.frame != self._placed_by.fixed_frame
        return self._remembered(purpose, transform, build)


class MapSource(CostmapSource):
    """Holds whatever its stamp. It is fixed to its frame, and so follows that frame's latest transform."""

    DEFAULTS: ClassVar[Mapping[str, Any]] = {"timeout": 0.0}

    @property
    def age(self) -> float:
        return super().age if self.settings.timeout or self._stamp is None else 0.0

    def _decoded(self, message: Any) -> Any:
        return message._replace(stamp=0)

    def _anchor(self, frame: str, stamp: int) -> Anchor:
        return Anchor(frame, frame)

    def _scene(self, path_frame: str, strictness: Strictness) -> Scene:
        return super()._scene(path_frame, strictness._replace(costmap_threshold=100))


def _layout(grid: Grid) -> tuple[Any, ...]:
    return grid.cells.shape, grid.resolution, grid.origin.tobytes()


def _span(flags: NDArray[np.bool_]) -> slice:
    """From the first that is set to the last, or just the first of all if none is."""
    found = np.flatnonzero(flags).tolist() or [0]
    return slice(found[0], found[-1] + 1)
