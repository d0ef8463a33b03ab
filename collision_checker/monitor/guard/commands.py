"""The driver's newest command."""

import math
from enum import IntEnum

from ..cdr.reader import Reader
from ..clock import Clock
from ..faults import Fault
from ..streams import Arrival, Kind, Stream, Topic
from .settings import GuardSettings

Triple = tuple[float, ...]


class CommandCode(IntEnum):
    """As in GuardState.msg."""

    NO_COMMAND = 64
    BAD_COMMAND = 65


class Commands:
    def __init__(self, settings: GuardSettings, clock: Clock) -> None:
        name, is_stamped = settings.cmd_vel_in_topic, settings.enable_stamped_cmd_vel
        kind = "TwistStamped" if is_stamped else "Twist"
        topic = Topic(name, f"geometry_msgs/msg/{kind}", "cmd_vel_in_topic", Kind.LAST_WORD, is_stamped)
        self.stream = Stream(topic, clock, self._take, timeout=settings.command_timeout)
        self.is_new = False
        self._newest: Arrival | Fault = Fault(CommandCode.NO_COMMAND, f"no {kind} yet on {name}")

    def current(self) -> Triple | Fault:
        """vx, vy and omega."""
        if isinstance(newest := self._newest, Fault):
            return newest
        try:
            command = _read(newest, self.stream.topic.is_stamped)
        except ValueError as error:
            return Fault(CommandCode.BAD_COMMAND, f"the last command is bad: {error}")
        if self.stream.staleness(newest.time, "command_timeout"):
            return Fault(CommandCode.NO_COMMAND, f"the last command is over {self.stream.timeout:g} s old")
        return command

    def rewind(self) -> None:
        self._newest = Fault(CommandCode.NO_COMMAND, "no command since the clock went back")

    def _take(self, arrival: Arrival) -> None:
        self._newest, self.is_new = arrival, True


def _read(arrival: Arrival, is_stamped: bool) -> Triple:
    if arrival.fault:
        raise ValueError(arrival.fault.reason)
    reader = Reader(arrival.data)
    if is_stamped:
        reader.header()
    x, y, *_, omega = numbers = reader.numbers("d", 6)
    reader.finish(reader.at)
    if not all(map(math.isfinite, numbers)):
        raise ValueError("it holds NaN or infinity")
    return x, y, omega
