"""The sources and plans of one node, kept up to date."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..results import Status
from ..scene import Scene
from ..shapes import Shape
from .check import check
from .clock import Clock
from .faults import Code, Fault, fault_of, log
from .feeds import Context, Feed
from .footprints import FootprintDecoder
from .frames import Anchor, Frames, TransformTree
from .parameters import Parameters
from .paths import Paths
from .plans import Plan, current_plans
from .settings import Settings
from .snapshot import Snapshot, Value, require
from .source_settings import SourceSettings
from .sources import declare_source
from .sources.layers import AS_SET, Strictness
from .streams import Delivery, Stream
from .verdict import Verdict, severity
from .world import World
from .zones import Zones

_NOTHING_KNOWN, _NO_PATHS = Delivery(), Paths()


class Monitor:
    """Use it from one thread. Raises ValueError or OSError for bad parameters."""

    def __init__(self, parameters: Parameters, tree: TransformTree | None) -> None:
        self.settings = settings = Settings().declare(parameters.declare)
        if not settings.sources or len(set(settings.sources)) < len(settings.sources):
            raise ValueError(f"sources must name each source once, not {list(settings.sources)}")
        self.clock, self.is_active = Clock(), True
        self.frames = Frames(settings, tree, self.clock)
        self._context = context = Context(settings, self.clock, self.frames, self._known_footprint)
        self.sources = [declare_source(name, parameters, context) for name in settings.sources]
        self.zones = Zones(self.sources, parameters, self.frames)
        self._own_footprints = {s.name: s.decoder.footprint for s in self.sources if s.decoder.footprint}
        published = SourceSettings(settings.footprint_topic, required=not settings.size_until_published)
        outline = FootprintDecoder("footprint_topic", published, context)
        self._footprint = Feed(outline, context) if settings.footprint_topic else None
        self.feeds: list[Feed[Any]] = [*self.sources, *filter(None, [self._footprint])]
        ends_at_goal = dict.fromkeys(settings.plan_topics, True) | dict.fromkeys(
            settings.local_plan_topics, False
        )
        self.plans = [Plan(*item, self.frames, self.clock) for item in ends_at_goal.items()]
        self.streams = [*self.frames.streams, *(plan.stream for plan in self.plans)]
        self.streams += [stream for feed in self.feeds for stream in feed.streams]
        parameters.refuse_misspelt()
        paddings = [(s.settings.self_filter_padding, s.name) for s in self.sources if s.settings.self_filter]
        self.settings = dataclasses.replace(settings, widest_filter=max(paddings, default=(0, "")))
        self.configure({})  # which checks them, now that none is misspelt

    def configure(self, values: dict[str, Any]) -> None:
        """Change live settings, or raise ValueError and change none. Other names are passed over."""
        own = {name: value for name, value in values.items() if name in Settings.names()}
        self.settings, self.zones.settings = self.settings.replace(own).checked(), self.zones.changed(values)

    def receive(self, topic: str, data: bytes, now: int, delivery: Delivery = _NOTHING_KNOWN) -> None:
        """It is read by the next `advance`, unless a newer one has replaced it by then."""
        self.set_time(now)
        for stream in self._streams_of(topic):
            stream.receive(data, delivery)

    def miss(self, topic: str, reason: str, now: int, is_lost: bool = False) -> None:
        """A publisher on this topic could not be heard at first; or one of its messages is lost."""
        self.set_time(now)
        for stream in self._streams_of(topic):
            stream.miss(reason, is_lost)

    def set_publishers(self, topic: str, count: int) -> None:
        for stream in self._streams_of(topic):
            stream.publishers = count

    def set_time(self, now: int) -> None:
        if self.clock.set(now):
            log.warning("the clock went back: dropping obstacles and transforms")
            self._rewind()

    def _streams_of(self, topic: str) -> list[Stream]:
        return [stream for stream in self.streams if stream.topic.name == topic]

    def _rewind(self) -> None:
        self.frames.rewind()
        for part in self.streams + self.feeds + self.plans:
            part.rewind()

    def advance(self, now: int) -> bool:
        """Messages or transforms have come, or time has passed. Returns whether any data was taken in."""
        self.set_time(now)
        # Wild numbers in a message are refused by name; NumPy need not warn of each as well.
        with np.errstate(all="ignore"):
            for stream in self.streams:
                stream.advance()
            for plan in self.plans:
                plan.advance(self.settings)
            # The footprint first, by which a sensor's points are filtered.
            return sum(feed.advance() for feed in reversed(self.feeds)) > 0

    def snapshot(self, paths: Paths = _NO_PATHS, strictness: Strictness = AS_SET) -> Snapshot:
        """The world as of the last `advance`, for checking these paths. Asking changes nothing."""
        with np.errstate(all="ignore"):
            return self._snapshot(paths, strictness)

    def _snapshot(self, paths: Paths, strictness: Strictness) -> Snapshot:
        anchor = paths.anchor or _attempt(lambda: self.frames.anchor_path(paths.frame, paths.stamp)[0])
        return Snapshot(
            self.clock.now,
            self.settings,
            *self._surroundings(anchor.fixed_frame if isinstance(anchor, Anchor) else "", strictness),
            self._published_footprint(),
            _attempt(self.frames.robot),
            _attempt(lambda: self.frames.to_global(require(anchor))),
        )

    def _surroundings(
        self, frame: str, strictness: Strictness
    ) -> tuple[World, float, Fault | None, Fault | None]:
        """A snapshot's world, age, fault and doubt, for paths that are fixed in this frame."""
        heard = [source for source in self.sources if source.settings.required or source.is_heard]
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
            names = ", ".join(f"'{source.name}'" for source in self.sources)
            fault = Fault(Code.NO_DATA, f"no data yet from any source: {names}")
        return (
            World(layers, self.zones.placed(), self._own_footprints),
            max(itertools.filterfalse(math.isnan, (source.age for source in heard)), default=math.nan),
            fault,
            next(filter(None, (feed.doubt() for feed in (*self.sources, self._footprint) if feed)), None),
        )

    def verdict(self) -> Verdict:
        """The worst on any current plan."""
        with np.errstate(all="ignore"):
            current, idle = current_plans(self.plans, self.settings)
            snapshots = {name: self._snapshot(path, AS_SET) for name, path in current.items()}
        if not current:
            return check(self.snapshot(), Paths(fault=idle)).worst()
        verdicts = {name: check(snapshots[name], path).worst() for name, path in current.items()}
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
        return None if isinstance(shape := self._footprint_now(), Fault) else shape

    def _footprint_now(self) -> Shape | Fault:
        shape = self._published_footprint() or self.settings.shape
        assert shape is not None  # Settings.checked has seen to it
        return shape

    def _published_footprint(self) -> Shape | Fault | None:
        if not self._footprint:
            return None
        if not self._footprint.is_heard and self.settings.size_until_published:
            return self.settings.size_until_published
        return self._footprint.fault() or self._footprint.newest()[0]


def _attempt(find: Callable[[], Value]) -> Value | Fault:
    try:
        return find()
    except Exception as error:
        return fault_of(error, "a snapshot")
