"""Subscriptions that take bytes, are emptied on demand, and hear publishers of any QoS."""

import functools
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks  # the latter's module varies

from ..monitor.topics import Delivery, Topic
from .messages import interface
from .waiting import Waiter

_UNORDERED = "its messages cannot be put in order"


class _QoS(NamedTuple):
    reliable: bool
    latched: bool

    @classmethod
    def of(cls, profile: QoSProfile) -> "_QoS":
        reliable = profile.reliability == ReliabilityPolicy.RELIABLE
        return cls(reliable, profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)

    def hears(self, offer: "_QoS") -> bool:
        return self.reliable <= offer.reliable and self.latched <= offer.latched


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
        self._taken: deque[Delivery] = deque(maxlen=2 * topic.depth + 16)
        self._newest: tuple[int, _QoS | None] = 0, None  # when it was sent, and through which subscription
        latched = topic.qos == "latched" or (topic.qos == "auto" and topic.usually_latched)
        self._subscribe(_QoS(topic.qos != "best_effort", latched))

    def count_publishers(self) -> int:
        return int(self._node.count_publishers(self._name))

    def take(self) -> list[tuple[bytes, Delivery]]:
        """All that waits, each message once."""
        found = [(*message, qos) for qos in list(self._subscriptions) for message in self._take_from(qos)]
        if len(self._subscriptions) > 1:
            found.sort(key=lambda item: item[1].sent)
        if self.topic.lose and found and (unheard := self._history_in(found)):
            self._newest = 0, None
            self._taken.clear()
            found = found[unheard - 1 :]
        return [(data, delivery) for data, delivery, qos in found if self._is_new(delivery, qos)]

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

    def _take_from(self, qos: _QoS) -> Iterator[tuple[bytes, Delivery]]:
        handle = self._subscriptions[qos].handle
        for _ in range(self.topic.depth):
            with handle:
                found = handle.take_message(self._type, True)
            if found is None:
                return
            yield (
                found[0],
                Delivery(found[1]["source_timestamp"], found[1].get("publication_sequence_number") or 0),
            )
        self._report_loss("messages came too fast, and some may be lost")

    def _history_in(self, found: list[tuple[bytes, Delivery, _QoS]]) -> int:
        """Counting from 1, where a latched publisher's past begins, if it must be played again from there."""
        is_past = (qos.latched and d.sent < self._newest[0] and d not in self._taken for _, d, qos in found)
        return next((number for number, is_so in enumerate(is_past, 1) if is_so), 0)

    def _is_new(self, delivery: Delivery, qos: _QoS) -> bool:
        """Two subscriptions can hear one publisher, and one can lag behind the other."""
        sent, through = self._newest
        if delivery.sent <= sent and through != qos:
            # With two publishers it may only be that one's clock is behind.
            if delivery not in self._taken and self.topic.lose:
                self._report_loss(_UNORDERED)
            elif delivery not in self._taken and self.count_publishers() > 1:
                self._miss(self.topic.name, _UNORDERED, False)
            return False
        if delivery.sent and len(self._subscriptions) > 1 and delivery in self._taken:
            return False
        self._taken.append(delivery)
        self._newest = delivery.sent, qos
        return True

    def _subscribe(self, qos: _QoS) -> None:
        profile = QoSProfile(
            depth=self.topic.depth,
            reliability=ReliabilityPolicy.RELIABLE if qos.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if qos.latched else DurabilityPolicy.VOLATILE,
        )
        events = SubscriptionEventCallbacks(
            incompatible_qos=functools.partial(self._on_mismatch, qos),
            message_lost=(lambda _: self._report_loss("a message was lost on its way"))
            if self.topic.lose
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
        if self.topic.lose:
            self._miss(self.topic.name, reason, True)
