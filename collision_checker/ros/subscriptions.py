"""Subscriptions that take bytes, are emptied on demand, and hear publishers of any QoS."""

import functools
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks  # the latter's module varies

from ..monitor.streams import Kind, Topic
from .messages import interface
from .waiting import Waiter

_ABOUT = "source_timestamp", "publication_sequence_number", "received_timestamp"


class _QoS(NamedTuple):
    reliable: bool
    latched: bool

    @classmethod
    def of(cls, profile: QoSProfile) -> "_QoS":
        reliable = profile.reliability == ReliabilityPolicy.RELIABLE
        return cls(reliable, profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)

    def hears(self, offer: "_QoS") -> bool:
        return self.reliable <= offer.reliable and self.latched <= offer.latched


class Taken(NamedTuple):
    """Times are by the wall clocks, and each is 0 if the middleware does not tell it."""

    sent: int
    sequence: int
    received: int
    subscription: _QoS
    data: bytes


class Subscriber:
    """One topic. `miss` is told why a message may have gone unheard.

    With `qos: auto` each kind of publisher gets a subscription of its own. None is ever given up, since a
    weaker one loses large messages and latched ones, and so does the change from one to another.
    """

    def __init__(
        self, node: Node, topic: Topic, group: Waiter, miss: Callable[[str, str, bool], None]
    ) -> None:
        self._node, self.topic, self._group = node, topic, group
        self._miss = miss
        self._type = interface(topic.type, topic.owner)
        self._subscriptions: dict[_QoS, Subscription] = {}
        self._adds_up, self._depth = topic.kind == Kind.ITEM, topic.kind.depth
        self._taken: deque[tuple[int, int]] = deque(maxlen=2 * self._depth + 16)  # sent, and number
        latched = topic.qos == "latched" or (topic.qos == "auto" and topic.usually_latched)
        self._subscribe(_QoS(topic.qos != "best_effort", latched))

    def count_publishers(self) -> int:
        return int(self._node.count_publishers(self._name))

    def take(self) -> list[Taken]:
        """All that waits, each message once although two subscriptions can hear one publisher."""
        found: list[Taken] = []
        for qos in list(self._subscriptions):
            self._take_from(qos, found)
        if len(self._subscriptions) > 1:
            found.sort(key=lambda message: message.sent)
        fresh = []
        for message in found:
            is_copy = bool(message.sent) and len(self._subscriptions) > 1 and message[:2] in self._taken
            if not is_copy and self._is_past(message):
                self._taken.clear()  # a latched publisher's past is played again from there
            if not is_copy:
                self._taken.append(message[:2])
                fresh.append(message)
        return fresh

    def survey(self) -> None:
        """Subscribe for each kind of publisher that has appeared."""
        if self.topic.qos != "auto":
            return
        for offer in {
            _QoS.of(info.qos_profile) for info in self._node.get_publishers_info_by_topic(self._name)
        }:
            if offer not in self._subscriptions:
                if not any(qos.hears(offer) for qos in self._subscriptions):
                    self._report_mismatch()
                self._subscribe(offer)

    def _take_from(self, qos: _QoS, found: list[Taken]) -> None:
        with (handle := self._subscriptions[qos].handle):
            for _ in range(self._depth):
                if (message := handle.take_message(self._type, True)) is None:
                    return
                sent, sequence, received = [message[1].get(name) or 0 for name in _ABOUT]
                found.append(Taken(sent, sequence, received, qos, message[0]))
        self._report_loss("messages came too fast, and some may be lost")

    def _is_past(self, message: Taken) -> bool:
        is_older = bool(self._taken) and message.sent < self._taken[-1][0]
        return self._adds_up and message.subscription.latched and is_older

    def _subscribe(self, qos: _QoS) -> None:
        profile = QoSProfile(
            # Cyclone DDS does not tell of a message that a full queue has dropped.
            history=HistoryPolicy.KEEP_ALL if self._adds_up else HistoryPolicy.KEEP_LAST,
            depth=self._depth,
            reliability=ReliabilityPolicy.RELIABLE if qos.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if qos.latched else DurabilityPolicy.VOLATILE,
        )
        events = SubscriptionEventCallbacks(
            incompatible_qos=functools.partial(self._on_mismatch, qos),
            message_lost=(lambda _: self._report_loss("a message was lost on its way"))
            if self._adds_up
            else None,
        )
        self._subscriptions[qos] = subscription = self._node.create_subscription(
            self._type,
            self.topic.name,
            lambda _: None,
            profile,
            callback_group=self._group,
            event_callbacks=events,
            raw=True,
        )
        self._name = subscription.topic_name

    def _on_mismatch(self, qos: _QoS, event: Any) -> None:
        """The publisher may be gone again before a survey finds it."""
        if int(event.last_policy_kind) == QoSPolicyKind.DURABILITY:
            weaker = qos._replace(latched=False)
        else:
            weaker = qos._replace(reliable=False)
        if not any(other.hears(weaker) for other in self._subscriptions):
            self._report_mismatch()
        self.survey()

    def _report_mismatch(self) -> None:
        remedy = "waiting for its next message" if self.topic.qos == "auto" else "set qos to auto"
        reason = f"a publisher on {self._name} went unheard because of its QoS: {remedy}"
        self._miss(self.topic.name, reason, False)

    def _report_loss(self, reason: str) -> None:
        if self._adds_up:
            self._miss(self.topic.name, reason, True)
