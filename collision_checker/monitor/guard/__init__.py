"""All that the velocity guard decides: a monitor that also hears odometry and the driver's commands."""

import functools
from typing import NamedTuple

from ...guard import Guard, GuardResult
from ...results import Reason
from ...scene import Scene, advanced, has_movers
from ...shapes import DOT, Shape
from ..clock import SECOND
from ..faults import Fault, fault_of
from ..frames import TransformTree
from ..monitor import Monitor
from ..settings import Declare
from ..snapshot import require
from .commands import CommandCode, Commands, Triple
from .odometry import OdometrySource
from .settings import GuardSettings, declare_if_it_applies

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

    def __init__(self, declare: Declare, tree: TransformTree | None) -> None:
        super().__init__(functools.partial(declare_if_it_applies, declare), tree)
        self.guard_settings = own = GuardSettings().declare(declare)
        own.check(self.settings)
        self.commands = Commands(own, self.clock)
        self._odometry = OdometrySource(own, self._context, has_transforms=tree is not None)
        self.sources.append(self._odometry)
        self.topics += [*self._odometry.topics(), self.commands.topic]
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
        footprint, motion = snapshot.footprint(snapshot.settings), self._odometry.motion()
        if footprint is not self._guard.footprint:
            self._guard.footprint = footprint
        command = self.commands.current()
        self._epoch = self._epoch or snapshot.now  # small times keep their precision
        time = (snapshot.now - self._epoch) / SECOND
        result = self._guard.limit(
            advanced(scene, -time) if has_movers(scene) else scene,
            motion.pose,
            motion.velocity,
            _STOP if isinstance(command, Fault) else command,
            time=time,
            age=motion.age,
        )
        source, obstacle = snapshot.name(result.obstacle_index)
        why = command if isinstance(command, Fault) else Fault(result.reason_code, result.reason, source)
        return Decision(snapshot.now, why, result, obstacle, scene, footprint)
