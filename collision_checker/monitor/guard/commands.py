"""The driver's newest command."""

import math
from enum import IntEnum

from ..cdr.reader import Reader
from ..clock import MOST_AHEAD, SECOND, Clock
from ..faults import Fault
from ..topics import Delivery, Topic
from .settings import GuardSettings

Triple = tuple[float, ...]


class CommandCode(IntEnum):
    """As in GuardState.msg."""

    NO_COMMAND = 64
    BAD_COMMAND = 65


class Commands:
    def __init__(self, settings: GuardSettings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        kind, name = "TwistStamped" if settings.enable_stamped_cmd_vel else "Twist", settings.cmd_vel_in_topic
        self.topic = Topic(name, f"geometry_msgs/msg/{kind}", "cmd_vel_in_topic", self._receive, None)
        self.is_new = False
        self._command: Triple | Fault = Fault(CommandCode.NO_COMMAND, f"no {kind} yet on {name}")
        self._stamp = 0

    def current(self) -> Triple | Fault:
        """vx, vy and omega."""
        age, timeout = self._clock.now - self._stamp, self._settings.command_timeout
        if isinstance(self._command, Fault):
            return self._command
        if age > timeout * SECOND:
            return Fault(CommandCode.NO_COMMAND, f"the last command is over {timeout:g} s old")
        return self._command

    def rewind(self) -> None:
        self._command = Fault(CommandCode.NO_COMMAND, "no command since the clock went back")

    def _receive(self, data: bytes, delivery: Delivery) -> None:
        self.is_new, now = True, self._clock.now
        try:
            reader = Reader(data)
            stamp = reader.header()[0] if self._settings.enable_stamped_cmd_vel else 0
            x, y, *_, omega = numbers = reader.numbers("d", 6)
            reader.finish(reader.at)
            if not all(map(math.isfinite, numbers)):
                raise ValueError("it holds NaN or infinity")
            if stamp - now > MOST_AHEAD:
                raise ValueError("its stamp is in the future: check use_sim_time")
            self._command, self._stamp = (x, y, omega), min(stamp or now, now)
        except ValueError as error:
            self._command = Fault(CommandCode.BAD_COMMAND, f"the last command is bad: {error}")
