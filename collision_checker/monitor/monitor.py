"""The sources and plans of one node, kept up to date."""

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..results import Status
from ..scene import Scene
from ..shapes import Shape
from .check import check
from .clock import Clock
from .faults import Code, Fault, fault_of, log
from .frames import Anchor, Frames, TransformTree
from .paths import Paths
from .plans import Plan, current_plans
from .settings import Declare, Settings
from .snapshot import Snapshot, Value, require
from .sources import declare_source
from .sources.base import AS_SET, Context, Source, Strictness
from .sources.footprints import FootprintSource
from .topics import Delivery
from .verdict import Verdict, severity

_NOTHING_KNOWN, _NO_PATHS = Delivery(), Paths()


class Monitor:
    """Use it from one thread. Raises ValueError or OSError for bad parameters."""

    def __init__(self, declare: Declare, tree: TransformTree | None) -> None:
        self.settings = settings = Settings().declare(declare)
        settings.require_footprint()
        if not settings.sources or len(set(settings.sources)) < len(settings.sources):
            raise ValueError(f"sources must name each source once, not {list(settings.sources)}")
        self.clock, self.is_active = Clock(), True
        self.frames = Frames(settings, tree, self.clock)
        self._publishers: dict[str, int] = {}
        self._context = context = Context(
            settings, self.clock, self.frames, self._publishers, self._known_footprint
        )
        self._obstacles = [declare_source(name, declare, context) for name in settings.sources]
        self._footprint = FootprintSource(context) if settings.footprint_topic else None
        self.sources: list[Source] = [*self._obstacles, *filter(None, [self._footprint])]
        ends_at_goal = dict.fromkeys(settings.plan_topics, True) | dict.fromkeys(
            settings.local_plan_topics, False
        )
        self.plans = [Plan(*item, self.frames, self.clock) for item in ends_at_goal.items()]
        self.topics = [*self.frames.topics(), *(plan.topic for plan in self.plans)]
        self.topics += [topic for source in self.sources for topic in source.topics()]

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

    def miss(self, topic: str, reason: str, now: int, is_lost: bool = False) -> None:
        """A publisher on this topic could not be heard at first; or one of its messages is lost."""
        self.set_time(now)
        for listener in self.topics:
            if listener.name == topic and (tell := listener.lose if is_lost else listener.miss):
                tell(reason)

    def set_publishers(self, topic: str, count: int) -> None:
        self._publishers[topic] = count

    def set_time(self, now: int) -> None:
        if self.clock.set(now):
            log.warning("the clock went back: dropping obstacles and transforms")
            self._rewind()

    def _rewind(self) -> None:
        self.frames.rewind()
        for source in self.sources:
            source.rewind()
        for plan in self.plans:
            plan.rewind()

    def advance(self, now: int) -> bool:
        """Time has passed, or transforms have come. Returns whether any waiting data was taken in."""
        self.set_time(now)
        with np.errstate(all="ignore"):
            for plan in self.plans:
                plan.advance(self.settings)
        return sum(source.advance() for source in self.sources) > 0

    def snapshot(self, paths: Paths = _NO_PATHS, strictness: Strictness = AS_SET) -> Snapshot:
        """The world as of the last `advance`, for checking these paths. Asking changes nothing."""
        with np.errstate(all="ignore"):
            return self._snapshot(paths, strictness)

    def _snapshot(self, paths: Paths, strictness: Strictness) -> Snapshot:
        heard = [source for source in self._obstacles if source.settings.required or source.is_heard]
        anchor = paths.anchor or _attempt(lambda: self.frames.anchor_path(paths.frame, paths.stamp)[0])
        frame = anchor.fixed_frame if isinstance(anchor, Anchor) else ""
        found = {
            source.name: _attempt(functools.partial(source.scene, frame, strictness)) for source in heard
        }
        layers = {name: scene for name, scene in found.items() if isinstance(scene, Scene)}
        fault = next((fault for fault in found.values() if isinstance(fault, Fault)), None)
        if not self.is_active:
            fault = Fault(Code.SHUTDOWN, "the node is inactive")
        elif self.clock.now == 0:
            fault = Fault(Code.CLOCK, "use_sim_time is set, but /clock is silent")
        elif not heard:
            names = ", ".join(f"'{source.name}'" for source in self._obstacles)
            fault = Fault(Code.NO_DATA, f"no data yet from any source: {names}")
        return Snapshot(
            self.clock.now,
            self.settings,
            layers,
            _joined(*layers.values()),
            max(itertools.filterfalse(math.isnan, (source.age for source in heard)), default=math.nan),
            fault,
            next(filter(None, (source.doubt() for source in self._obstacles)), None),
            _attempt(self._footprint.footprint) if self._footprint else None,
            _attempt(self.frames.robot),
            _attempt(lambda: self.frames.to_global(require(anchor))),
        )

    def verdict(self) -> Verdict:
        """The worst on any current plan."""
        with np.errstate(all="ignore"):
            current, idle = current_plans(self.plans, self.settings)
        if not current:
            return check(self.snapshot(), Paths(fault=idle)).worst()
        verdicts = {name: check(self.snapshot(path), path).worst() for name, path in current.items()}
        name, verdict = min(verdicts.items(), key=lambda item: severity(item[1]))
        if idle and verdict.status == Status.FREE:
            return verdict.unknown(idle)
        if verdict.free:
            # Whoever sent the newest plan is waiting for its stamp.
            return verdicts[max(reversed(current), key=lambda name: current[name].ends_at_goal)]
        is_about_plan = verdict.status == Status.COLLISION or not verdict.source
        return (
            verdict._replace(reason=f"{name}: {verdict.reason}")
            if is_about_plan and len(self.plans) > 1
            else verdict
        )

    def _known_footprint(self) -> Shape | None:
        if self._footprint:
            return None if self._footprint.fault() else self._footprint.footprint()
        return self.settings.shape


@functools.lru_cache(maxsize=1)
def _joined(*scenes: Scene) -> Scene:
    """The same object until a source changes, so that its checker is kept too."""
    return functools.reduce(operator.add, scenes) if scenes else Scene([])


def _attempt(find: Callable[[], Value]) -> Value | Fault:
    try:
        return find()
    except Exception as error:
        return fault_of(error, "a snapshot")
