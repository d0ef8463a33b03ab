"""What the monitor wants to hear, and what is known of each message's way to it."""

from collections.abc import Callable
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
    adds_up: bool = False  # so every message counts, rather than each replacing the last


class Sequences:
    """Finds gaps in the publishers' numbering. Most of rclpy's releases do not say who sent a message."""

    def __init__(self) -> None:
        self._expected: list[int] = []

    def __len__(self) -> int:
        """How many publishers seem to have been heard."""
        return len(self._expected)

    def follows_gap(self, sequence: int, publishers: int) -> bool:
        if not sequence:
            return False
        if is_expected := sequence in self._expected:
            self._expected.remove(sequence)
        self._expected = [sequence + 1, *self._expected][: max(publishers, 1)]
        return not is_expected and sequence != 1
