"""Feeds the guard's memory from the sources, and puts what it holds in the global frame."""

import copy
from collections.abc import Iterator, Sequence

from ...engine.limits import MAX_COORDINATE
from ...guard.memory import Memory
from ...results import Reason
from ...scene import Scene, layers_of
from ...shapes import Shape
from ..faults import CannotCheck
from ..frames import Anchor, Frames
from ..sources import Source
from ..sources.sensors import SensorDecoder, SensorLayer


class Sight:
    def __init__(self, sources: Sequence[Source], frames: Frames) -> None:
        self.memory, self.placement, self._frames = Memory(), (0.0, 0.0, 0.0), frames
        self._sensors: list[Source] = []
        for source in sources:
            if isinstance(source.decoder, SensorDecoder):
                source.decoder.gives_rays = True
                self._sensors.append(source)

    @property
    def has_sensors(self) -> bool:
        """With none, nothing is unseen."""
        return any(source.settings.required or source.is_heard for source in self._sensors)

    @property
    def has_news(self) -> bool:
        return any(self._news())

    def update(self, robot: Anchor, footprint: Shape) -> None:
        """The memory is in the robot's fixed frame, so that a localiser's jumps move all of it."""
        placement, pose = self._frames.transform(robot.fixed_frame).pose, robot.transform.pose
        if not all(abs(number) <= MAX_COORDINATE / 4 for number in placement + pose):
            raise CannotCheck(Reason.OUT_OF_RANGE, "the robot's pose is out of range")
        self.placement = placement
        self.memory.move(pose, footprint)
        for name, layer in self._news():
            rays, layer.rays = layer.rays, None
            if rays:
                self.memory.add(rays, (name, layer.frame), shows_all=layer.shows_all)

    def remembered(self) -> Scene:
        return self.memory.remembered(self.placement)

    def source_of(self, index: int) -> str:
        """Of an obstacle of `remembered`."""
        name, _ = self.memory.source_of(index)
        return str(name)

    def unseen(self, reach: float, scene: Scene) -> Scene:
        """What the scene's grids call free is seen."""
        maps = [layer.grid for layer in layers_of(scene) if layer.grid]
        return self.memory.unseen(reach, self.placement, maps)

    def copy(self) -> "Sight":
        """For another thread to draw."""
        twin = copy.copy(self)
        twin.memory = self.memory.copy()
        return twin

    def _news(self) -> Iterator[tuple[str, SensorLayer]]:
        for source in self._sensors:
            for layer, _ in [] if source.fault() else source.values():
                if isinstance(layer, SensorLayer) and layer.rays:
                    yield source.name, layer
