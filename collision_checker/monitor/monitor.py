"""The sources and plans of one node, kept up to date."""

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..scene import Scene
from .check import check
from .clock import Clock
from .faults import Code, Fault, fault_of, log
from .frames import Frames, TransformTree
from .plans import Paths, Plan
from .settings import Declare, Settings
from .snapshot import Snapshot, Value
from .sources import declare_source
from .sources.base import AS_SET, Context, Source, Strictness
from .sources.footprints import FootprintSource
from .topics import Delivery
from .verdict import Verdict

_NOTHING_KNOWN, _NO_PATHS = Delivery(), Paths()


class Monitor:
    """Use it from one thread. Raises ValueError or OSError for bad parameters."""

    def __init__(self, declare: Declare, tree: TransformTree, clock: Clock) -> None:
        self.settings = settings = Settings().declare(declare)
        settings.require_footprint()
        if not settings.sources or len(set(settings.sources)) < len(settings.sources):
            raise ValueError(f"sources must name each source once, not {list(settings.sources)}")
        self.clock, self.frames = clock, Frames(settings, tree, clock)
        context = Context(settings, clock, self.frames)
        self._obstacles = [declare_source(name, declare, context) for name in settings.sources]
        self._footprint = FootprintSource(context) if settings.footprint_topic else None
        self.sources: list[Source] = [*self._obstacles, *filter(None, [self._footprint])]
        self._plan = Plan(self.frames)
        self.topics = [self._plan.topic, *(topic for source in self.sources for topic in source.topics())]

    def configure(self, values: dict[str, Any]) -> None:
        """Change live settings, or raise ValueError and change none."""
        settings = self.settings.replace(values)
        settings.require_footprint()
        self.settings = settings

    def receive(self, topic: str, data: bytes, now: int, delivery: Delivery = _NOTHING_KNOWN) -> None:
        self.set_time(now)
        # Wild numbers in a message are refused by name; NumPy need not warn of each as well.
        with np.errstate(all="ignore"):
            for listener in self.topics:
                if listener.name == topic:
                    listener.receive(data, delivery)

    def miss(self, topic: str, reason: str, now: int) -> None:
        """A message on this topic may have gone unheard."""
        self.set_time(now)
        for listener in self.topics:
            if listener.name == topic:
                listener.miss(reason)

    def set_time(self, now: int) -> None:
        if self.clock.set(now):
            log.warning("the clock went back: dropping obstacles and transforms")
            self.frames.rewind()
            for source in self.sources:
                source.rewind()

    def advance(self, now: int) -> bool:
        """Time has passed, or transforms have come. Returns whether any waiting data was taken in."""
        self.set_time(now)
        self._plan.advance()
        return sum(source.advance() for source in self.sources) > 0

    def snapshot(self, paths: Paths = _NO_PATHS, strictness: Strictness = AS_SET) -> Snapshot:
        """The world as of the last `advance`, for checking these paths. Asking changes nothing."""
        heard = [source for source in self._obstacles if source.settings.required or source.is_heard]
        found = {source.name: _attempt(functools.partial(source.scene, strictness)) for source in heard}
        layers = {name: scene for name, scene in found.items() if isinstance(scene, Scene)}
        fault = next((fault for fault in found.values() if isinstance(fault, Fault)), None)
        if self.clock.now == 0:
            fault = Fault(Code.CLOCK, "use_sim_time is set, but /clock is silent")
        elif not heard:
            names = ", ".join(f"'{source.name}'" for source in self._obstacles)
            fault = Fault(Code.NO_DATA, f"no data yet from any source: {names}")
        return Snapshot(
            self.clock.now,
            self.settings,
            layers,
            functools.reduce(operator.add, layers.values()) if layers else Scene([]),
            max(itertools.filterfalse(math.isnan, (source.age for source in heard)), default=math.nan),
            fault,
            _attempt(self._footprint.footprint) if self._footprint else None,
            _attempt(lambda: self.frames.transform(self.frames.robot_frame)),
            paths.transform or _attempt(lambda: self.frames.transform_of_path(paths.frame, paths.stamp)[0]),
        )

    def verdict(self) -> Verdict:
        """On the plan."""
        return check(self.snapshot(self._plan.path), self._plan.path).worst()


def _attempt(find: Callable[[], Value]) -> Value | Fault:
    try:
        with np.errstate(all="ignore"):
            return find()
    except Exception as error:
        return fault_of(error, "a snapshot")
