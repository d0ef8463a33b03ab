"""What the monitor wants to hear, and what is known of each message's way to it."""

from collections.abc import Callable
from typing import NamedTuple


class Delivery(NamedTuple):
    """What DDS tells of a message. The defaults are for when it tells nothing, as in a bag."""

    sent: int = 0  # by the publisher's wall clock


class Topic(NamedTuple):
    name: str
    type: str  # "package/msg/Type"
    owner: str  # for error messages
    receive: Callable[[bytes, Delivery], None]
    miss: Callable[[str], None]  # a message may have gone unheard, for this reason
    qos: str = "auto"
    usually_latched: bool = False
    adds_up: bool = False  # rather than each message replacing the last
