"""Feeds the guard's memory from the sources, and puts what it holds in the global frame.

Another thread may bring the memory up to date. It works on a copy, and decisions use the old one meanwhile.
That is safe: the old one has seen less and cleared less, and the messages that it lacks still count whole.
"""

import contextlib
import copy
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, cast

from ...engine.layers import Cells
from ...engine.limits import MAX_COORDINATE
from ...guard.memory import Memory
from ...guard.rays import Rays
from ...guard.seen import CELL
from ...results import Reason
from ...scene import Scene, layers_of
from ...shapes import Shape
from ..faults import CannotCheck, Fault, fault_of
from ..frames import Anchor, Frames
from ..snapshot import require
from ..sources import Source
from ..sources.sensors import SensorDecoder, SensorLayer
from ..world import sum_of, whole_robot
from ..zones import PlacedZone, Zones
from .commands import Triple

_SPARE_REACH = 0.2
"""Metres by which the next decision may look farther than the last, and still find its scene ready."""

_MOST_WAITING = 3
"""Messages of one sensor that the memory lacks. Newer ones then count only until they are replaced."""

_Sensor = tuple[str, str]
"""Its source and frame."""


class _Robot(NamedTuple):
    """In the memory's frame."""

    pose: Triple
    shape: Shape

    def stands_as(self, other: "_Robot | None") -> bool:
        """Whether no point is half a cell from where the other has it."""
        if other is None or other.shape is not self.shape:
            return False
        turn = abs(math.remainder(self.pose[2] - other.pose[2], math.tau))
        return math.dist(self.pose[:2], other.pose[:2]) + turn * self.shape._body.reach < CELL / 2


class _Message(NamedTuple):
    """On its way into the memory."""

    sensor: _Sensor
    layer: SensorLayer
    rays: Rays
    robot: _Robot
    body: Shape
    zones: list[Shape]


class _Question(NamedTuple):
    """What a decision asks of the memory."""

    reach: float
    placement: Triple
    maps: list[Cells]

    def covers(self, other: "_Question") -> bool:
        has_same_maps = [*map(id, self.maps)] == [*map(id, other.maps)]
        return self.reach >= other.reach and self.placement == other.placement and has_same_maps


class _Update(NamedTuple):
    """Once made, its memory is never changed."""

    memory: Memory
    newest: dict[_Sensor, SensorLayer]  # whose returns the memory does not list
    robot: _Robot | None = None
    messages: int = 0  # that it has added
    unseen: tuple[_Question, Scene] | None = None


class Sight:
    def __init__(self, sources: Sequence[Source], frames: Frames, zones: Zones) -> None:
        self.placement: Triple = (0.0, 0.0, 0.0)
        self.start_work: Callable[[Callable[[], Any]], Future[Any]] | None = None  # on another thread
        self.give_way: Callable[[], None] = lambda: None  # called between the steps of that work
        self._frames, self._zones = frames, zones
        self._last_placed: dict[str, Shape] = {}  # zones, in the memory's frame
        self._own_footprints = [source.decoder.footprint for source in sources if source.decoder.footprint]
        self._sensors: list[Source] = []
        for source in sources:
            if isinstance(source.decoder, SensorDecoder):
                source.decoder.gives_rays = True
                self._sensors.append(source)
        self.rewind()

    @property
    def memory(self) -> Memory:
        return self._known.memory

    @property
    def has_sensors(self) -> bool:
        """With none, nothing is unseen."""
        return any(source.settings.required or source.is_heard for source in self._sensors)

    @property
    def has_news(self) -> bool:
        return any(self._news())

    def rewind(self) -> None:
        self._known = _Update(Memory(), {})
        self._robot: _Robot | None = None
        self._asked: _Question | None = None
        self._waiting: list[_Message] = []
        self._working: Future[_Update] | None = None
        self._failure: Fault | None = None  # of the last update

    def forget(self) -> None:
        """Messages that are on their way come first: they say where each sensor is blind now."""
        if self._robot:
            messages = [] if self._failure else self._waiting
            update = _updated(self._known, [], messages, self._robot, None, lambda: None)
            update.memory.forget()
            self._waiting, self._working = [], None
            self._adopt(update)

    def collect(self) -> None:
        """Take over what the other thread has finished. What failed is tried again."""
        if self._working and self._working.done():
            work, self._working = self._working, None
            try:
                self._adopt(work.result())
            except Exception as error:
                self._failure = fault_of(error, "the memory's update")
            self._start()

    def update(self, robot: Anchor, footprint: Shape) -> None:
        """The memory is in the robot's fixed frame, so that a localiser's jumps move all of it."""
        placement, pose = self._frames.transform(robot.fixed_frame).pose, robot.transform.pose
        if not max(map(abs, placement + pose)) <= MAX_COORDINATE / 4 or math.isnan(sum(placement + pose)):
            raise CannotCheck(Reason.OUT_OF_RANGE, "the robot's pose is out of range")
        self.placement, self._robot = placement, _Robot(pose, whole_robot(footprint, *self._own_footprints))
        for source, layer, rays in self._news():
            sensor, body = (source.name, layer.frame), source.decoder.footprint or footprint
            if sum(message.sensor == sensor for message in self._waiting) < _MOST_WAITING:
                zones, layer.rays = self._zones_of(source, robot.fixed_frame), None
                self._waiting = [*self._waiting, _Message(sensor, layer, rays, self._robot, body, zones)]
        self._start()
        require(self._failure)

    def remembered(self) -> dict[str, Scene]:
        """By source. With the messages that each holds, that is all that they have shown."""
        scenes: dict[str, list[Scene]] = {}
        for sensor, scene in self.memory.by_source(self.placement).items():
            scenes.setdefault(cast(_Sensor, sensor)[0], []).append(scene)
        for (source, _), layer in self._replaced():
            scenes.setdefault(source, []).append(layer.scene_in(self._frames.global_frame))
        return {name: sum_of(of_its_sensors) for name, of_its_sensors in scenes.items()}

    def unseen(self, reach: float, scene: Scene) -> Scene:
        """What the scene's grids call free is seen."""
        known, maps = self._known, [layer.grid for layer in layers_of(scene) if layer.grid]
        self._asked = question = _Question(reach, self.placement, maps)
        if self._robot and known.robot:
            question = question._replace(reach=reach + math.dist(self._robot.pose[:2], known.robot.pose[:2]))
        if known.unseen and known.unseen[0].covers(question):
            return known.unseen[1]
        return known.memory.unseen(*question)

    def rest(self) -> None:
        """No scenes need be built ahead, until a decision asks again."""
        self._asked = None

    def copy(self) -> "Sight":
        """For another thread to draw."""
        twin = copy.copy(self)
        twin._known = self._known._replace(memory=copy.copy(self.memory))  # which keeps the scenes last built
        return twin

    def _start(self) -> None:
        if self._working or not self._robot:
            return
        gone = [*dict(self._replaced()).keys() - {message.sensor for message in self._waiting}]
        if self._waiting or gone or self._failure or not self._robot.stands_as(self._known.robot):
            asked = self._asked and _Question(
                self._asked.reach + _SPARE_REACH, self.placement, self._asked.maps
            )
            work = functools.partial(
                _updated, self._known, gone, self._waiting, self._robot, asked, self.give_way
            )
            if self.start_work:
                self._working = self.start_work(work)
            else:
                self._adopt(work())

    def _adopt(self, update: _Update) -> None:
        self._known, self._waiting, self._failure = update, self._waiting[update.messages :], None

    def _replaced(self) -> list[tuple[_Sensor, SensorLayer]]:
        """The messages that neither their source holds nor the memory lists."""
        held = {id(layer) for source in self._sensors for _, layer in source.held()}
        unlisted = [*self._known.newest.items(), *(message[:2] for message in self._waiting)]
        return [(sensor, layer) for sensor, layer in unlisted if id(layer) not in held]

    def _zones_of(self, source: Source, frame: str) -> list[Shape]:
        """A stale transform must not erase the pallet that the forks are in: its last place counts."""
        for name in source.settings.exclusion_zones:
            if isinstance(zone := self._zones.place(name), PlacedZone):
                self._last_placed[name] = zone.shape.at(self._frames.transform(frame).inverse().pose)
            elif not zone:
                self._last_placed.pop(name, None)
        return [shape for name, shape in self._last_placed.items() if name in source.settings.exclusion_zones]

    def _news(self) -> Iterator[tuple[Source, SensorLayer, Rays]]:
        for source in self._sensors:
            for _, layer in source.held():
                if isinstance(layer, SensorLayer) and layer.rays and not source.fault():
                    yield source, layer, layer.rays


def _updated(
    known: _Update,
    gone: list[_Sensor],
    messages: list[_Message],
    robot: _Robot,
    question: _Question | None,
    give_way: Callable[[], None],
) -> _Update:
    """With the scenes that the next decision is likely to ask for, so that no command waits for those."""
    give_way()
    memory, newest, unseen = known.memory.copy(), dict(known.newest), None
    for sensor in gone:
        memory.retire(sensor)
        del newest[sensor]
    for sensor, layer, rays, then, body, zones in messages:
        memory.move(*then)
        give_way()
        memory.add(rays, sensor, shows_all=layer.shows_all, body=body, zones=zones)
        newest[sensor] = layer
    memory.move(*robot)
    if question:
        with contextlib.suppress(ValueError):  # the decision says why
            give_way()
            memory.by_source(question.placement)
            give_way()
            unseen = question, memory.unseen(*question)
    return _Update(memory, newest, robot, len(messages), unseen)
