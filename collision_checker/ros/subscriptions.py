"""A subscription that takes bytes, can be emptied on demand, and matches its publishers' QoS."""

from collections.abc import Callable, Iterator
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks  # its own module differs by distribution

from ..monitor.topics import Delivery, Topic
from .messages import interface

_DEEP = 4000
"""For messages that add up. Fast DDS holds 5,000 at most."""


def take_waiting(subscription: Any, most: int) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The executor hands over one message each time round, and so falls behind while queries are slow."""
    for _ in range(most):
        with subscription.handle:
            found = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if found is None:
            return
        yield found


class Subscriber:
    """Hands each message to `receive`, and tells `miss` why one may have been lost."""

    def __init__(
        self,
        node: Node,
        topic: Topic,
        receive: Callable[[str, bytes, Delivery], None],
        miss: Callable[[str, str], None],
    ) -> None:
        self._node, self._topic, self._receive, self._miss = node, topic, receive, miss
        self._depth = _DEEP if topic.adds_up else 1
        self._adapts = topic.qos == "auto"
        self._reliable = topic.qos != "best_effort"
        self._latched = topic.qos == "latched" or (self._adapts and topic.usually_latched)
        self._is_heard = self.needs_survey = False
        self.publishers = 0
        self._subscription = self._subscribe()

    def drain(self, taken: int = 0) -> None:
        for data, info in take_waiting(self._subscription, self._depth - taken):
            taken += 1
            self._deliver(data, info)
        if taken >= self._depth > 1:
            self._miss(self._topic.name, "messages came too fast, and some may be lost")

    def survey(self) -> None:
        """Count the publishers, and subscribe anew if one of them could not be heard."""
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self._topic.name)]
        self.publishers, self.needs_survey = len(offers), False
        if not (self._adapts and offers):
            return
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        # A change can lose a message, so a subscription that works is left alone.
        is_unheard = (self._reliable and not reliable) or (self._latched and not latched)
        if is_unheard or (latched and not self._latched and not self._is_heard):
            self._reliable, self._latched = reliable, latched
            self.drain()
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe()
        if is_unheard:
            self._report_mismatch()

    def _subscribe(self) -> Any:
        profile = QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy.RELIABLE if self._reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if self._latched else DurabilityPolicy.VOLATILE,
        )
        kind, events = (
            interface(self._topic.type, self._topic.owner),
            SubscriptionEventCallbacks(incompatible_qos=self._on_mismatch),
        )
        return self._node.create_subscription(
            kind, self._topic.name, self._on_message, profile, event_callbacks=events, raw=True
        )

    def _on_mismatch(self, _: Any) -> None:
        # A subscription cannot safely be destroyed in its own event's callback.
        self.needs_survey = self._adapts
        self._report_mismatch()

    def _report_mismatch(self) -> None:
        remedy = "waiting for its next message" if self._adapts else "set qos to auto"
        name = self._subscription.topic_name
        self._miss(self._topic.name, f"a publisher on {name} went unheard because of its QoS: {remedy}")

    def _on_message(self, data: bytes, info: dict[str, Any]) -> None:
        self._deliver(data, info)
        self.drain(taken=1)

    def _deliver(self, data: bytes, info: dict[str, Any]) -> None:
        self._is_heard = True
        self._receive(self._topic.name, data, Delivery(info["source_timestamp"]))
