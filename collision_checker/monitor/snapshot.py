"""The world at one moment, as one check sees it."""

import bisect
import itertools
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from ..scene import Scene, id_of, layers_of
from ..shapes import Shape
from .faults import CannotCheck, Fault
from .settings import Settings
from .transforms import Transform3D

Value = TypeVar("Value")


class Snapshot(NamedTuple):
    """Immutable, so any thread may check against it. All is in the global frame, and time 0 is `now`."""

    now: int
    settings: Settings
    layers: Mapping[str, Scene]  # by source; with a `fault`, only those that are sound
    scene: Scene
    age: float  # of the oldest data
    fault: Fault | None
    doubt: Fault | None  # why nothing is proved free, although a collision is
    published_footprint: Shape | Fault | None
    robot: Transform3D | Fault
    path_transform: Transform3D | Fault  # of the paths that it was taken for

    def footprint(self, settings: Settings) -> Shape:
        shape = require(self.published_footprint) if settings.footprint_topic else settings.shape
        assert shape is not None  # Settings.checked has seen to it
        return shape

    def name(self, index: int) -> tuple[str, str]:
        """The source and id of one of the scene's obstacles. A grid goes by its source's name."""
        if index < 0:
            return "", ""
        firsts = list(itertools.accumulate(map(len, self.layers.values()), initial=0))
        number = bisect.bisect_right(firsts, index) - 1
        source, scene = list(self.layers.items())[number]
        return source, source if self.is_grid(source) else str(id_of(scene, index - firsts[number]))

    def is_grid(self, source: str) -> bool:
        return source in self.layers and any(layer.grid for layer in layers_of(self.layers[source]))


def require(value: Value | Fault) -> Value:
    if isinstance(value, Fault):
        raise CannotCheck(*value)
    return value
