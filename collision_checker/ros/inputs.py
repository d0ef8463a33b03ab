"""A monitor, fed from a node's parameters, clock and topics."""

import contextlib
from collections.abc import Iterator
from typing import Generic, TypeVar

from rclpy.node import Node

from ..monitor.frames import TRANSFORMS, TransformTree
from ..monitor.monitor import Monitor
from ..monitor.sources.grids import CostmapDecoder
from ..monitor.streams import Delivery, Kind, Stream
from .clock import NodeClock
from .messages import interface
from .nav2 import CostmapFetcher
from .parameters import parameters_of
from .subscriptions import Subscriber
from .waiting import Waiter

MonitorType = TypeVar("MonitorType", bound=Monitor)


class Inputs(Generic[MonitorType]):
    """Hold `lock` to use the monitor. `waiter` wakes for a message, and for a change by another thread."""

    def __init__(self, node: Node, tree: TransformTree | None, kind: type[MonitorType]) -> None:
        self.monitor = kind(parameters_of(node), tree)
        self.waiter = Waiter(node)
        self.lock = self.waiter.lock
        self.has_changed = True  # since the verdict: whoever renews that resets this
        self._node, self._clock = node, NodeClock(node)
        self.now = self._clock.now
        self._subscribers: dict[str, Subscriber] = {}
        costmaps = [source for source in self.monitor.sources if type(source.decoder) is CostmapDecoder]
        self._fetchers = [CostmapFetcher(node, source, self) for source in costmaps]
        for stream in self.monitor.streams:
            interface(stream.topic.type, stream.topic.owner)

    def subscribe(self, streams: list[Stream]) -> None:
        for topic in (stream.topic for stream in streams):
            if topic.name not in self._subscribers:
                self._subscribers[topic.name] = Subscriber(self._node, topic, self.waiter, self._miss)

    def catch_up(self) -> None:
        """Take in all that has arrived or can now be placed."""
        with self.lock:
            for name, subscriber in self._subscribers.items():
                if not (messages := subscriber.take()):
                    continue
                if subscriber.topic.kind != Kind.LAST_WORD:
                    self.monitor.set_publishers(name, subscriber.count_publishers())
                if subscriber.topic.type != TRANSFORMS:
                    self._on_change()
                for message in messages:
                    ages = self._clock.since(now := self.now(), message.sent, message.received)
                    delivery = Delivery(
                        message.sent, message.sequence, ages[0], ages[1], *message.subscription
                    )
                    self.monitor.receive(name, message.data, now, delivery)
            if self.monitor.advance(self.now()):
                self._on_change()

    def survey(self) -> None:
        """Notice the publishers that have come or gone, and ask for the grids that are needed."""
        with self.lock:
            self.catch_up()
            for name, subscriber in self._subscribers.items():
                subscriber.survey()
                self.monitor.set_publishers(name, subscriber.count_publishers())
            for fetcher in self._fetchers:
                fetcher.poll()

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            self.monitor.set_time(self.now())
            yield
            self._on_change()

    def _on_change(self) -> None:
        self.has_changed = True
        self.waiter.wake()

    def _miss(self, topic: str, reason: str, is_lost: bool) -> None:
        with self.changing():
            self.monitor.miss(topic, reason, self.now(), is_lost)
