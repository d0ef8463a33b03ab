"""Feeds the guard's memory from the sources, and puts what it holds in the global frame."""

import copy
from collections.abc import Iterator, Sequence
from typing import cast

from ...engine.limits import MAX_COORDINATE
from ...guard.memory import Memory
from ...results import Reason
from ...scene import Scene, layers_of
from ...shapes import Shape
from ..faults import CannotCheck
from ..frames import Anchor, Frames
from ..sources import Source
from ..sources.sensors import SensorDecoder, SensorLayer
from ..world import sum_of, whole_robot
from ..zones import PlacedZone, Zones


class Sight:
    def __init__(self, sources: Sequence[Source], frames: Frames, zones: Zones) -> None:
        self.memory, self.placement, self._frames = Memory(), (0.0, 0.0, 0.0), frames
        self._zones = zones
        self._last_placed: dict[str, Shape] = {}  # zones, in the memory's frame
        self._own_footprints = [source.decoder.footprint for source in sources if source.decoder.footprint]
        self._sensors: list[Source] = []
        self._last_asked: tuple[float, Scene] | None = None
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
        self.memory.move(pose, whole_robot(footprint, *self._own_footprints))
        for source, layer in self._news():
            rays, layer.rays = layer.rays, None
            if rays:
                body, zones = source.decoder.footprint or footprint, self._zones_of(source, robot.fixed_frame)
                self.memory.add(
                    rays, (source.name, layer.frame), shows_all=layer.shows_all, body=body, zones=zones
                )

    def remembered(self) -> dict[str, Scene]:
        """By source."""
        scenes: dict[str, list[Scene]] = {}
        for sensor, scene in self.memory.by_source(self.placement).items():
            scenes.setdefault(cast(tuple[str, str], sensor)[0], []).append(scene)
        return {name: sum_of(of_its_sensors) for name, of_its_sensors in scenes.items()}

    def unseen(self, reach: float, scene: Scene) -> Scene:
        """What the scene's grids call free is seen."""
        self._last_asked = reach, scene
        maps = [layer.grid for layer in layers_of(scene) if layer.grid]
        return self.memory.unseen(reach, self.placement, maps)

    def prepare(self) -> None:
        """Build the scenes that the next decision is likely to ask for, so that no command waits for that."""
        if self._last_asked:
            self.remembered()
            self.unseen(*self._last_asked)

    def copy(self) -> "Sight":
        """For another thread to draw."""
        twin = copy.copy(self)
        twin.memory = self.memory.copy()
        return twin

    def _zones_of(self, source: Source, frame: str) -> list[Shape]:
        """A stale transform must not erase the pallet that the forks are in: its last place counts."""
        for name in source.settings.exclusion_zones:
            if isinstance(zone := self._zones.place(name), PlacedZone):
                self._last_placed[name] = zone.shape.at(self._frames.transform(frame).inverse().pose)
            elif not zone:
                self._last_placed.pop(name, None)
        return [shape for name, shape in self._last_placed.items() if name in source.settings.exclusion_zones]

    def _news(self) -> Iterator[tuple[Source, SensorLayer]]:
        for source in self._sensors:
            for layer, _ in [] if source.fault() else source.values():
                if isinstance(layer, SensorLayer) and layer.rays:
                    yield source, layer
