"""What the guard would have done with a recording's commands. The robot still drives as it was recorded."""

import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..io.bags import Bag
from ..monitor.clock import SECOND
from ..monitor.faults import CannotCheck, Fault, log
from ..monitor.guard import Decision, GuardMonitor
from ..monitor.guard.commands import Commands, Triple
from ..monitor.guard.settings import GuardSettings
from .braking import Stops
from .playing import full_name, monitor_for, play

NODE = "/velocity_guard"

_STAMPED = "geometry_msgs/msg/TwistStamped"
_LEAST_SPEED, _LEAST_TURN_RATE = 0.15, 0.3


class GuardCheck(NamedTuple):
    bag_time: float
    command: Triple | None  # the one that stands
    decision: Decision


class GuardReplay:
    """Raises ValueError for bad parameters, and for a topic that is needed and missing or of another type."""

    def __init__(self, bag: Bag, parameters: Mapping[str, Any], node: str = NODE) -> None:
        names = [
            str(parameters.get(name, getattr(GuardSettings, name)))
            for name in ("cmd_vel_in_topic", "cmd_vel_out_topic")
        ]
        if not (recorded := [name for name in names if full_name(name, node) in bag.topics]):
            wanted = " or ".join(full_name(name, node) for name in names)
            raise ValueError(f"the bag has no commands on {wanted}. It has: {', '.join(bag.topics)}")
        if recorded[0] != names[0]:
            log.warning(f"the bag has no {names[0]}, so the commands on %s are taken", recorded[0])
        of_driver, of_base = (
            {
                "cmd_vel_in_topic": name,
                "enable_stamped_cmd_vel": _STAMPED in bag.topics[full_name(name, node)],
            }
            for name in (recorded[0], recorded[-1])
        )
        advising: Any = functools.partial(GuardMonitor, is_advisory=True)
        self._monitor: GuardMonitor = monitor_for(bag, advising, {**parameters, **of_driver}, node)
        self._monitor.frames.is_linked_by_odometry = not any(name.endswith("/tf") for name in bag.topics)
        self.settings, self.check_rate = self._monitor.guard_settings, self._monitor.settings.check_rate
        self._to_base = Commands(self.settings.replace(of_base), self._monitor.clock)
        self._monitor.streams.append(self._to_base.stream)
        self.stops, self.turning_stops = Stops(_LEAST_SPEED), Stops(_LEAST_TURN_RATE)
        self._moments = play(bag, self._monitor, parameters, node)
        self._measured: object = None

    def __iter__(self) -> Iterator[GuardCheck]:
        """A decision for each command, and at `check_rate`."""
        commands = self._monitor.commands
        for bag_time, is_due in self._moments:
            self._watch_the_base()
            if is_due or commands.is_new:
                commands.is_new, command = False, commands.current()
                yield GuardCheck(
                    bag_time, None if isinstance(command, Fault) else command, self._monitor.decide()
                )

    def _watch_the_base(self) -> None:
        now = self._monitor.clock.now / SECOND
        if self._to_base.is_new and not isinstance(command := self._to_base.current(), Fault):
            self.stops.command(now, math.hypot(*command[:2]))
            self.turning_stops.command(now, abs(command[2]))
        self._to_base.is_new = False
        try:
            motion, age = self._monitor.odometry.newest()
        except CannotCheck:
            return  # the decision says why
        if motion is not self._measured:
            self._measured = motion
            self.stops.measure(now - age, math.hypot(*motion.velocity[:2]))
            self.turning_stops.measure(now - age, abs(motion.velocity[2]))
