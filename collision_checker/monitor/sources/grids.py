"""OccupancyGrid, with its updates."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...scene import Scene, with_cells
from ..cdr.decoding import Grid, decode_grid, decode_grid_update, flatten
from ..clock import SECOND
from ..faults import CannotCheck, Code, Fault
from ..feeds import Context, Decoder
from ..frames import Anchor
from ..source_settings import CELL_SETTINGS, TOPIC_SETTINGS, SourceSettings
from ..streams import Arrival, Kind, Topic
from .grid_updates import PatchedGrid
from .layers import SCENES_KEPT, Layer, Strictness

_UPDATE = "map_msgs/msg/OccupancyGridUpdate"
_MISSED_UPDATES = (
    "its last whole grid was stale when it came, so updates may have been missed: "
    "it needs get_costmap, or Nav2's always_send_full_costmap"
)


class CostmapDecoder(Decoder[Layer]):
    """Placed at its stamp, like any other sighting."""

    MESSAGE = "nav_msgs/msg/OccupancyGrid"
    SETTINGS = (*TOPIC_SETTINGS, *CELL_SETTINGS, "updates")
    DEFAULTS: ClassVar[Mapping[str, Any]] = {"updates": True}

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        if not settings.threshold:
            raise ValueError(f"{name}.threshold must be from 1 to 100, not 0")
        self._newest = PatchedGrid(settings.threshold)  # which may still await its transform
        self._has_new_update = False
        self._grid: Grid | None = None  # the last that was placed, with its scenes and their transforms
        self._scenes: dict[Any, tuple[Any, Scene]] = {}

    def topics(self) -> list[Topic]:
        (grids,) = super().topics()
        updates = Topic(f"{grids.name}_updates", _UPDATE, f"{self.name}.updates", Kind.ITEM, grids.is_stamped)
        return [grids._replace(usually_latched=True), *[updates] * self.settings.updates]

    def needs_whole_grid(self, listening_since: int) -> bool:
        """Whether updates are coming that it cannot use, or that may not have been the first."""
        is_late_start = 0 < self._newest.whole.stamp < listening_since
        return self._has_new_update and (is_late_start or not self._newest.is_whole)

    def admit(self, topic: Topic, arrival: Arrival) -> Arrival | None:
        self._has_new_update = topic.type == _UPDATE
        try:
            if arrival.fault:
                raise CannotCheck(*arrival.fault)
            read = decode_grid_update if self._has_new_update else decode_grid
            message = arrival.data if isinstance(arrival.data, Grid) else read(arrival.data)
        except Exception:
            if self._has_new_update:
                self._newest.miss_update(arrival.received)
            self._newest.miss_grid()
            raise
        arrival = arrival._replace(data=message._replace(frame=message.frame or self.settings.frame))
        patched = self._newest.patch(arrival) if self._has_new_update else self._newest.replace(arrival)
        whole = self._newest.whole
        if (
            patched
            and patched.time > whole.time
            and 0 < self.settings.timeout * SECOND < whole.received - whole.time
        ):
            self._newest.miss_grid()
            raise CannotCheck(Code.STALE_DATA, _MISSED_UPDATES)
        return patched

    def miss(self, topic: Topic, fault: Fault, is_sure: bool) -> None:
        if topic.type == _UPDATE:
            self._newest.miss_update(self._context.clock.now)
        self._newest.miss_grid()

    def rewind(self) -> None:
        self._newest.forget_stamps(not self.settings.timeout, self._context.clock.now)

    def place(self, grid: Grid, arrival: Arrival) -> Layer:
        anchor, scenes = self._anchor(grid, arrival), {}
        if self._scenes and self._grid and _layout(grid) == _layout(self._grid):
            differs = grid.cells != self._grid.cells
            rows = _span(differs.any(axis=1))
            columns = _span(differs[rows].any(axis=0))
            scenes = {
                purpose: (transform, with_cells(scene, grid.cells[rows, columns], rows.start, columns.start))
                for purpose, (transform, scene) in self._scenes.items()
            }
        self._grid, self._scenes = grid, scenes

        def layer(path_frame: str, strictness: Strictness, age: float) -> Scene:
            settings, transform = self.settings, self._frames.to_global(anchor, path_frame)
            threshold = min(settings.threshold, 100 if self.IS_TIMELESS else strictness.costmap_threshold)
            unknown = strictness.unknown(settings.unknown)
            purpose = threshold, unknown, path_frame == anchor.frame != anchor.fixed_frame
            if purpose not in scenes or scenes[purpose][0] != transform:
                if len(scenes) >= SCENES_KEPT:
                    scenes.clear()
                placing = grid.resolution, transform.poses(flatten(grid.origin))[0], unknown, settings.outside
                options: dict[str, Any] = {
                    "cell_shape": settings.cell_shape,
                    "broadphase": self._context.settings.broadphase,
                }
                scenes[purpose] = (
                    transform,
                    Scene.from_grid(grid.cells, *placing, threshold=threshold, **options),
                )
            return scenes[purpose][1]

        return layer


class MapDecoder(CostmapDecoder):
    """It is fixed to its frame, and so follows that frame's latest transform."""

    # SLAM packages publish probabilities, and map_server takes a cell as occupied from 65%.
    DEFAULTS: ClassVar[Mapping[str, Any]] = {"timeout": 0.0, "threshold": 65}
    IS_TIMELESS = True

    def _anchor(self, message: Grid, arrival: Arrival) -> Anchor:
        return Anchor(message.frame, message.frame)


def _layout(grid: Grid) -> tuple[Any, ...]:
    return grid.cells.shape, grid.resolution, grid.origin.tobytes()


def _span(flags: NDArray[np.bool_]) -> slice:
    """From the first that is set to the last, or just the first of all if none is."""
    found = np.flatnonzero(flags).tolist() or [0]
    return slice(found[0], found[-1] + 1)
