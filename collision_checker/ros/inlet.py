"""A subscription that takes bytes, can be emptied on demand, and matches its publishers' QoS."""

from collections.abc import Callable, Iterator
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks  # its own module differs by distribution

NEWEST_ONLY = 1
DEEP = 4000
"""For messages that add up. Fast DDS holds 5,000 at most."""


def take_waiting(subscription: Any, most: int) -> Iterator[Any]:
    """The executor hands over one message each time round, and so falls behind while queries are slow."""
    for _ in range(most):
        with subscription.handle:
            found = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if found is None:
            return
        yield found[0]


class Inlet:
    """Hands each message to `receive`, and says when some may have been lost.

    `on_deaf` is for a publisher whose QoS does not match, and `on_overflow` for a deep queue that is full.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        receive: Callable[[bytes], None],
        on_deaf: Callable[[str], None],
        *,
        qos: str = "auto",
        usually_latched: bool = False,
        depth: int = NEWEST_ONLY,
        on_overflow: Callable[[], None] = lambda: None,
    ) -> None:
        self._node, self._kind, self._topic, self._depth = node, kind, topic, depth
        self._receive, self._on_deaf, self._on_overflow = receive, on_deaf, on_overflow
        self._adapts = qos == "auto"
        self._reliable = qos != "best_effort"
        self._latched = qos == "latched" or (self._adapts and usually_latched)
        self.received = 0
        self.publishers = 0
        self.needs_survey = False
        self._subscription = self._subscribe()

    @property
    def topic(self) -> str:
        return str(self._subscription.topic_name)

    def drain(self, taken: int = 0) -> None:
        for data in take_waiting(self._subscription, self._depth - taken):
            taken += 1
            self.deliver(data)
        if taken >= self._depth > NEWEST_ONLY:
            self._on_overflow()

    def survey(self) -> None:
        """Count the publishers, and subscribe anew if one of them could not be heard."""
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self._topic)]
        self.publishers, self.needs_survey = len(offers), False
        if not (self._adapts and offers):
            return
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        # A change can lose a message, so a subscription that works is left alone.
        is_deaf = (self._reliable and not reliable) or (self._latched and not latched)
        if is_deaf or (latched and not self._latched and not self.received):
            self._reliable, self._latched = reliable, latched
            self.drain()
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe()
        if is_deaf:
            self._report_deafness()

    def _subscribe(self) -> Any:
        profile = QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy.RELIABLE if self._reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if self._latched else DurabilityPolicy.VOLATILE,
        )
        events = SubscriptionEventCallbacks(incompatible_qos=self._on_mismatch)
        return self._node.create_subscription(
            self._kind, self._topic, self._on_message, profile, event_callbacks=events, raw=True
        )

    def _on_mismatch(self, _: Any) -> None:
        # A subscription cannot safely be destroyed in its own event's callback.
        self.needs_survey = self._adapts
        self._report_deafness()

    def _report_deafness(self) -> None:
        remedy = "waiting for its next message" if self._adapts else "set qos to auto"
        self._on_deaf(f"a publisher on {self.topic} went unheard because of its QoS: {remedy}")

    def _on_message(self, data: bytes) -> None:
        self.deliver(data)
        self.drain(taken=1)

    def deliver(self, data: bytes) -> None:
        self.received += 1
        self._receive(data)
