"""What the monitor wants to hear, and what is known of each message's way to it."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple


class Delivery(NamedTuple):
    """What DDS tells of a message. Each is 0 where it is not known, as in a bag."""

    sent: int = 0  # by the publisher's wall clock
    sequence: int = 0  # each publisher numbers its messages from 1


class Topic(NamedTuple):
    name: str
    type: str  # "package/msg/Type"
    owner: str  # for error messages
    receive: Callable[[bytes, Delivery], object]
    miss: Callable[[str], None] | None  # a publisher has gone unheard, for this reason
    depth: int = 1
    qos: str = "auto"
    usually_latched: bool = False
    lose: Callable[[str], None] | None = None  # a message is lost. Only where every message counts


class Order(Enum):
    """How a message stands to those that were heard before it."""

    NEXT = auto()
    AFTER_LOSS = auto()
    FIRST_HEARD = auto()  # of a publisher that had already sent some
    STRAY = auto()  # out of its place, or of another publisher


class Sequences:
    """Follows the publishers' numbering. Most of rclpy's releases do not say who sent a message."""

    def __init__(self) -> None:
        self._expected: list[int] = []
        self._sent, self._has_several = 0, False

    def order_of(self, delivery: Delivery, publishers: int = 1) -> Order:
        sequence, expected = delivery.sequence, self._expected
        is_single, self._has_several = not self._has_several and publishers <= 1, publishers > 1
        is_older, self._sent = is_single and delivery.sent < self._sent, delivery.sent
        if sequence in expected:
            order = Order.NEXT
            expected.remove(sequence)
        elif sequence <= 1:
            order = Order.STRAY if sequence and is_older else Order.NEXT
        elif not expected:
            order = Order.FIRST_HEARD
        else:
            order = Order.AFTER_LOSS if is_single and sequence > expected[0] else Order.STRAY
        self._expected = [sequence + 1, *expected][: max(publishers, 1)] if sequence else []
        return order
