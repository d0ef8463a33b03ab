"""All that the velocity guard decides: a monitor that also hears odometry and the driver's commands."""

from typing import NamedTuple

from ...guard import Guard, GuardResult
from ...results import Reason
from ...scene import Scene, advanced, has_movers
from ...shapes import DOT, Shape
from ..clock import SECOND
from ..faults import CannotCheck, Code, Fault, fault_of
from ..feeds import Feed
from ..frames import TransformTree
from ..monitor import Monitor
from ..parameters import Parameters
from ..snapshot import require
from ..source_settings import SourceSettings
from .commands import CommandCode, Commands, Triple
from .odometry import OdometryDecoder
from .settings import GuardSettings, as_the_guard_has_it

_STOP = (0.0, 0.0, 0.0)

_INSISTENCE = SECOND
"""For so long a stop is repeated. After that the topic is left quiet, for whoever else drives the base."""


class Decision(NamedTuple):
    stamp: int
    why: Fault = Fault(Reason.NONE, "")  # the command is limited
    result: GuardResult | None = None  # None with a fault
    obstacle: str = ""
    scene: Scene | None = None
    footprint: Shape | None = None

    @property
    def twist(self) -> Triple:
        return _STOP if self.result is None else tuple(self.result.twist.tolist())

    @property
    def share(self) -> float:
        has_command = not isinstance(self.why.code, CommandCode)
        return float(self.result.share) if self.result and has_command else 0.0

    @property
    def is_limited(self) -> bool:
        return self.why.code != Reason.NONE

    @property
    def summary(self) -> str:
        if not self.is_limited:
            return "PASSING"
        return f"SLOWED to {self.share:.0%}: {self.why}" if self.share else f"STOPPED: {self.why}"


class GuardMonitor(Monitor):
    """Ask it to `decide` on each new command, and at `check_rate` in between."""

    def __init__(self, parameters: Parameters, tree: TransformTree | None) -> None:
        parameters.adapt = as_the_guard_has_it
        self.guard_settings = own = GuardSettings().declare(parameters.declare)
        super().__init__(parameters, tree)
        own.check(self.settings)
        self.commands = Commands(own, self.clock)
        odometry = OdometryDecoder(
            "odom_topic", SourceSettings(own.odom_topic, own.odom_timeout), self._context
        )
        self._odometry = Feed(odometry, self._context, "odom_timeout")
        self.feeds.append(self._odometry)
        self.streams += [*self._odometry.streams, self.commands.stream]
        limits = own.acceleration, own.angular_acceleration, own.reaction_time
        self._guard = Guard(DOT, self.settings.margin, *limits)
        self._epoch = self._moved_at = 0
        self._sent: Triple | None = None

    def decide(self) -> Decision:
        """As of the last `advance`. Never raises: whatever goes wrong is a stop that says so."""
        try:
            return self._decide()
        except Exception as error:
            return Decision(self.clock.now, fault_of(error, "a decision"))

    def must_send(self, decision: Decision) -> bool:
        """Each command is answered. In between, the base is told only of a change, or again to stop."""
        is_news, self.commands.is_new = self.commands.is_new or decision.twist != self._sent, False
        if self._sent != _STOP:
            self._moved_at = decision.stamp
        self._sent = decision.twist
        return is_news or (decision.twist == _STOP and decision.stamp - self._moved_at < _INSISTENCE)

    def _rewind(self) -> None:
        super()._rewind()
        self.commands.rewind()
        self._moved_at = self.clock.now

    def _decide(self) -> Decision:
        """Obstacles were placed by where the sensor was at their stamp, so their age moves no still one.

        The pose and the velocity are those of one earlier moment, and the proof starts from then.
        """
        snapshot = self.snapshot()
        scene = require(snapshot.fault or snapshot.doubt or snapshot.scene)
        if self._odometry.has_second_speaker:
            raise CannotCheck(Code.BAD_DATA, "two publishers send odometry", self._odometry.name)
        footprint, (motion, age) = snapshot.footprint(snapshot.settings), self._odometry.newest()
        if footprint is not self._guard.footprint:
            self._guard.footprint = footprint
        command = self.commands.current()
        self._epoch = self._epoch or snapshot.now  # small times keep their precision
        time = (snapshot.now - self._epoch) / SECOND
        result = self._guard.limit(
            advanced(scene, -time) if has_movers(scene) else scene,
            self.frames.to_global(motion.place).pose,
            motion.velocity,
            _STOP if isinstance(command, Fault) else command,
            time=time,
            age=max(age, 0.0) + motion.unknown_age,
        )
        source, obstacle = snapshot.name(result.obstacle_index)
        why = command if isinstance(command, Fault) else Fault(result.reason_code, result.reason, source)
        return Decision(snapshot.now, why, result, obstacle, scene, footprint)
