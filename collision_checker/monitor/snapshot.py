"""The world at one moment, as one check sees it."""

from typing import NamedTuple, TypeVar

from ..scene import Scene
from ..shapes import Shape
from .faults import CannotCheck, Fault
from .settings import Settings
from .transforms import Transform3D
from .world import Bodies, World

Value = TypeVar("Value")


class Snapshot(NamedTuple):
    """Immutable, so any thread may check against it. All is in the global frame, and time 0 is `now`."""

    now: int
    settings: Settings
    world: World  # with a `fault`, of only those sources that are sound
    age: float  # of the oldest data
    fault: Fault | None
    doubt: Fault | None  # why nothing is proved free, although a collision is
    published_footprint: Shape | Fault | None
    robot: Transform3D | Fault
    path_transform: Transform3D | Fault  # of the paths that it was taken for

    @property
    def scene(self) -> Scene:
        return self.world.scene

    def footprint(self, settings: Settings) -> Shape:
        shape = require(self.published_footprint) if settings.footprint_topic else settings.shape
        assert shape is not None  # Settings.checked has seen to it
        return shape

    def bodies(self, settings: Settings) -> Bodies:
        footprint = self.footprint(settings)
        return ((footprint, self.scene),) if settings.is_one_body else self.world.bodies(footprint)


def require(value: Value | Fault) -> Value:
    if isinstance(value, Fault):
        raise CannotCheck(*value)
    return value
