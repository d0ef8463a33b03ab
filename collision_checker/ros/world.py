"""All that the node knows of its surroundings, and the view of it that one query gets."""

import bisect
import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rclpy.node import Node

from ..checker import Checker
from ..core.geometry import Array
from ..msg import PathResult
from ..scene import Scene, id_of, layers_of
from ..shapes import Shape
from .clock import Clock
from .frames import LATEST, Frames, LookUp, Tf2
from .log import Log
from .refusal import Refusal
from .settings import Settings, declare_source
from .sources import SOURCE_TYPES, Context, Source
from .sources.base import AS_SET, Strictness
from .sources.footprints import FootprintSource


class View(NamedTuple):
    """One moment's obstacles. With a `refusal` they are only those of the sources that are sound."""

    now: int
    layers: dict[str, Scene]  # by source
    scene: Scene
    age: float
    refusal: Refusal | None

    def checker(self, footprint: Shape, settings: Settings) -> Checker:
        if self.refusal:
            raise Refusal(self.refusal.code, self.refusal.reason, self.refusal.source)
        try:
            return Checker(
                self.scene,
                footprint,
                settings.margin,
                settings.tolerance,
                settings.threads,
                budget=settings.budget,
            )
        except ValueError as error:
            raise Refusal(PathResult.REASON_TOO_FINE, str(error)) from None

    def name(self, index: int) -> tuple[str, str]:
        """The source and id of one of the scene's obstacles. A grid goes by its source's name."""
        if index < 0:
            return "", ""
        firsts = list(itertools.accumulate(map(len, self.layers.values()), initial=0))
        number = bisect.bisect_right(firsts, index) - 1
        source, scene = list(self.layers.items())[number]
        is_grid = any(layer.grid for layer in layers_of(scene))
        return source, source if is_grid else str(id_of(scene, index - firsts[number]))


class World:
    def __init__(
        self, node: Node, settings: Settings, log: Log, look_up: LookUp | None, on_change: Callable[[], None]
    ) -> None:
        if not settings.sources or len(set(settings.sources)) < len(settings.sources):
            raise ValueError(f"sources must name each source once, not {list(settings.sources)}")
        self.log = log
        self.clock = Clock(node.get_clock(), self._on_rewind)
        self._tf2 = None
        if look_up is None:
            self._tf2 = Tf2(node)
            look_up = self._tf2.look_up
        self.frames = Frames(
            settings.global_frame, settings.robot_base_frame, settings.transform_tolerance, look_up
        )
        context = Context(node, self.clock, self.frames, log, settings.broadphase, on_change)
        declared = {name: declare_source(node, name, settings) for name in settings.sources}
        self._obstacles = [
            SOURCE_TYPES[source.type](name, source, context) for name, source in declared.items()
        ]
        self._footprint = FootprintSource(settings, context) if settings.footprint_topic else None
        self.sources: list[Source] = [*self._obstacles, *filter(None, [self._footprint])]

    def catch_up(self) -> None:
        """Take in all that has arrived or can now be placed."""
        self.clock.now()  # so that a rewind does not drop what comes next
        if self._tf2:
            self._tf2.drain()
        for source in self.sources:
            for inlet in source.inlets:
                inlet.drain()
            source.catch_up(self.clock.now())

    def view(self, strictness: Strictness = AS_SET) -> View:
        self.catch_up()
        now = self.clock.now()
        layers, ages, refusals = {}, [], []
        if now == 0:
            refusals.append(Refusal(PathResult.REASON_CLOCK, "use_sim_time is set, but /clock is silent"))
        for source in self._obstacles:
            if not (source.settings.required or source.is_heard):
                continue
            try:
                source.vouch(now)
                layers[source.name] = source.scene(now, strictness)
            except Refusal as refusal:
                refusals.append(refusal.with_traceback(None))
            ages.append(source.age(now))
        if not ages:
            names = ", ".join(f"'{source.name}'" for source in self._obstacles)
            refusals.append(Refusal(PathResult.REASON_NO_DATA, f"no data yet from any source: {names}"))
        scene = functools.reduce(operator.add, layers.values()) if layers else Scene([])
        oldest = max(itertools.filterfalse(math.isnan, ages), default=math.nan)
        return View(now, layers, scene, oldest, refusals[0] if refusals else None)

    def footprint(self, settings: Settings, now: int) -> Shape:
        if settings.footprint_topic and self._footprint:
            self._footprint.vouch(now)
            return self._footprint.shape
        assert settings.shape is not None  # require_footprint has seen to it
        return settings.shape

    def robot_pose(self, settings: Settings, now: int) -> Array:
        transform = self.frames.transform(settings.robot_base_frame, LATEST, now)
        return transform.pose if transform else np.zeros(3)

    def _on_rewind(self, now: int) -> None:
        self.log.warn("rewind", "the clock went back: dropping obstacles and transforms", 1.0)
        if self._tf2:
            self._tf2.clear()
        for source in self.sources:
            source.rewind(now)
