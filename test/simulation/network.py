"""Carries messages to the monitor, and in a storm drops, delays, reorders and repeats them."""

import heapq
import itertools
from dataclasses import dataclass
from typing import Any

from collision_checker.monitor.streams import Delivery

from .world import TICK

JAZZY, HUMBLE, CYCLONE, BAG = "jazzy", "humble", "cyclone", "bag"
"""Jazzy tells a message's number, when it was sent and received, and of a loss. Humble has no numbers.
Cyclone tells only when it was sent, and a bag nothing."""


@dataclass(eq=False)
class Report:
    """A message, with what it truly says."""

    publisher: "Publisher"
    truth: Any
    stamp: int
    sent_at: int
    sent_tick: int
    epoch: int
    order: int
    sequence: int
    heard_at: int | None = None  # in ticks


class Publisher:
    """`heard` is its topic's list of the reports that have reached the monitor, or that it was told of.

    Its clock is ahead by `lead`. Nothing can tell a delay from a smaller lead, so it is `is_prompt`.
    """

    def __init__(self, network, topic, heard, adds_up=False, already_sent=0, lead=0):
        self.network, self.topic, self.heard, self.adds_up = network, topic, heard, adds_up
        self.sequence, self.sent, self.lead, self.is_prompt = already_sent, [], lead, bool(lead)
        self.arrives = 0  # its last message, in ticks
        self.has_lost = self.is_gone = False
        network.count(topic, +1)

    def leave(self):
        self.is_gone = True
        self.network.count(self.topic, -1)

    def publish(self, data, truth, stamp, delay=None):
        world = self.network.world
        self.sequence += 1
        order = next(self.network.orders)
        report = Report(self, truth, stamp, world.now, world.ticks, world.epoch, order, self.sequence)
        self.sent.append(report)
        self.network.send(report, data, delay)


class Network:
    def __init__(self, world, kind):
        self.world, self.kind, self.monitor = world, kind, None
        self.is_stormy, self.orders = False, itertools.count(1)
        self.publishers, self._queue = {}, []
        self.prompt_transform = -1  # the last tick whose transforms came within it

    def count(self, topic, change):
        self.publishers[topic] = self.publishers.get(topic, 0) + change

    def send(self, report, data, delay):
        world, publisher = self.world, report.publisher
        is_transform = publisher.topic == "/tf"
        # Nothing there shows that a message which adds to the others is missing: their queues keep all.
        keeps_all = publisher.adds_up and self.kind in (BAG, CYCLONE)
        may_lose = self.is_stormy and delay is None and not keeps_all
        may_delay = may_lose and not publisher.is_prompt
        may_shuffle = may_delay and (self.kind == JAZZY or not publisher.adds_up)
        if may_lose and world.chance(0.08):
            publisher.has_lost = True
            world.tell(publisher.topic, report.order, "is dropped")
            if not is_transform and self.kind != BAG and world.chance(0.2):
                self._schedule(max(world.ticks, publisher.arrives), report, None)  # for its QoS
            return
        if delay is None or publisher.is_prompt:
            delay = world.random.randint(1, 3) if may_delay and world.chance(0.2) else 0
        arrives = world.ticks + delay
        if not (may_shuffle and world.chance(0.3)):
            arrives = publisher.arrives = max(arrives, publisher.arrives)
        if is_transform and arrives == world.ticks:
            self.prompt_transform = arrives
        # DDS reports a loss, but that may be noticed after the next message, whose number must then tell.
        is_plain = self.kind == JAZZY and self.publishers[publisher.topic] == 1 and report.sequence > 8
        if publisher.has_lost and publisher.adds_up and not is_plain:
            self._schedule(arrives, report, b"")
        publisher.has_lost &= arrives != publisher.arrives
        self._schedule(arrives, report, data)
        if may_shuffle and world.chance(0.04):
            self._schedule(arrives + world.random.randint(0, 2), report, data)

    def deliver(self):
        """All that has arrived, which after a stall has waited."""
        world, monitor = self.world, self.monitor
        for topic, count in self.publishers.items():
            monitor.set_publishers(topic, count if self.kind != BAG else 1)
        while self._queue and self._queue[0][0] <= world.ticks:
            arrived, _, report, data = heapq.heappop(self._queue)
            topic = report.publisher.topic
            if data:
                monitor.receive(topic, data, world.now, self._delivery(report, arrived))
            else:
                monitor.miss(topic, "lost", world.now, is_lost=data is not None)
            if topic != "/tf":
                world.tell(
                    topic,
                    report.order,
                    "arrives:" if data else "follows a loss:" if data == b"" else "is missed:",
                    report.truth,
                )
            if data != b"":
                report.heard_at = world.ticks
                report.publisher.heard.append((world.ticks, world.epoch, report))

    def _delivery(self, report, arrived):
        if self.kind == BAG:
            return Delivery()
        since_sent = (self.world.ticks - report.sent_tick) * TICK - report.publisher.lead
        since_received = (self.world.ticks - arrived) * TICK * (self.kind != CYCLONE)
        return Delivery(report.order, report.sequence * (self.kind == JAZZY), since_sent, since_received)

    def _schedule(self, tick, report, data):
        heapq.heappush(self._queue, (tick, next(self.orders), report, data))
