"""All that the velocity guard decides: a monitor that also hears odometry and the driver's commands."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...engine.limits import MAX_COORDINATE
from ...guard import Guard, GuardResult
from ...results import Reason
from ...scene import Scene, advanced, has_movers, span_of
from ...shapes import DOT, Shape
from ..clock import SECOND
from ..faults import CannotCheck, Code, Fault, fault_of
from ..feeds import Feed
from ..frames import TransformTree
from ..monitor import Monitor
from ..parameters import Parameters
from ..snapshot import require
from ..source_settings import SourceSettings
from ..sources.layers import AS_SET
from ..world import World, sum_of, whole_robot
from ..zones import PlacedZone
from .commands import CommandCode, Commands, Triple
from .odometry import OdometryDecoder, zigzags
from .settings import GuardSettings, as_the_guard_has_it
from .sight import Sight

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
    zones: tuple[PlacedZone, ...] = ()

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
    def is_in_the_way(self) -> bool:
        """Whether what limits the command is a place, and no fault."""
        return bool(self.obstacle) or self.why.code == Reason.UNSEEN

    @property
    def summary(self) -> str:
        if not self.is_limited:
            return "PASSING"
        return f"SLOWED to {min(self.share, 0.99):.0%}: {self.why}" if self.share else f"STOPPED: {self.why}"


class GuardMonitor(Monitor):
    """Ask it to `decide` on each new command, and at `check_rate` in between."""

    def __init__(self, parameters: Parameters, tree: TransformTree | None, is_advisory: bool = False) -> None:
        parameters.adapt = as_the_guard_has_it
        self.guard_settings = own = GuardSettings().declare(parameters.declare)
        super().__init__(parameters, tree)
        own.check(self.settings)
        self.commands = Commands(own, self.clock)
        odometry = OdometryDecoder(
            "odom_topic", SourceSettings(own.odom_topic, own.odom_timeout), self._context
        )
        self.odometry = Feed(odometry, self._context, "odom_timeout")
        self.feeds.append(self.odometry)
        self.streams += [*self.odometry.streams, self.commands.stream]
        self.sight = Sight(self.sources, self.frames, self.zones)
        self._guard = Guard(
            DOT,
            self.settings.margin,
            reaction_time=own.reaction_time,
            deceleration=own.deceleration or own.acceleration,
            angular_deceleration=own.angular_deceleration or own.angular_acceleration,
            minimum_turning_radius=own.minimum_turning_radius,
            unseen_speed=own.unseen_speed,
            advisory=is_advisory,
            period=1 / self.settings.check_rate,
        )
        self._epoch = self._moved_at = 0
        self._ticked = 0, 0.0  # the clock's last value, and the steady time at which it was new
        self._sent: Triple | None = None
        self._zones_on: tuple[PlacedZone, ...] = ()  # at the last decision: a stop must look nothing up

    def advance(self, now: int) -> bool:
        """What a sensor shows is remembered at once, since its next message may come before a decision."""
        self.sight.collect()
        has_changed = super().advance(now)
        if has_changed and self.sight.has_news and (footprint := self._known_footprint()):
            with contextlib.suppress(CannotCheck, ValueError):  # the next decision says why
                self.sight.update(self.odometry.newest()[0].place, footprint)
        return has_changed

    def decide(self, steady_time: float = 0.0) -> Decision:
        """As of the last `advance`. Never raises: whatever goes wrong is a stop that says so.

        `steady_time` is in seconds, by a clock that does not stop when the node's does.
        """
        try:
            self._require_ticking(steady_time)
            return self._decide()
        except Exception as error:
            return self.stop(fault_of(error, "a decision"))

    def stop(self, fault: Fault) -> Decision:
        self._guard.stop(self._time())
        return Decision(self.clock.now, fault, zones=self._zones_on)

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
        self.sight.rewind()
        self._moved_at = self.clock.now

    def _time(self) -> float:
        self._epoch = self._epoch or self.clock.now  # small times keep their precision
        return max(-MAX_COORDINATE, min((self.clock.now - self._epoch) / SECOND, MAX_COORDINATE))

    def _require_ticking(self, steady_time: float) -> None:
        """By a frozen clock nothing would ever be stale."""
        if self.clock.now != self._ticked[0]:
            self._ticked = self.clock.now, steady_time
        timeout = self.guard_settings.odom_timeout
        if self.clock.now and steady_time - self._ticked[1] > timeout:
            raise CannotCheck(Code.CLOCK, f"/clock has stood still for over odom_timeout of {timeout:g} s")

    def _decide(self) -> Decision:
        """Obstacles were placed by where the sensor was at their stamp, so their age moves no still one.

        The pose and the velocity are those of one earlier moment, and the proof starts from then.
        """
        with np.errstate(all="ignore"):
            shown, _, fault, doubt = self._surroundings(self.frames.global_frame, AS_SET)
        self._zones_on = shown.zones
        require(fault or doubt)
        # Where nothing tells publishers apart, all their recent messages are held.
        motions = [] if self.odometry.has_second_speaker else self.odometry.values()
        if not motions or (len(motions) > 2 and zigzags([motion for motion, _ in motions])):
            raise CannotCheck(Code.BAD_DATA, "two publishers send odometry", self.odometry.name)
        footprint, (motion, age) = require(self._footprint_now()), motions[-1]
        if footprint is not self._guard.footprint:
            self._guard.footprint = footprint
        if self.settings.margin != self._guard.margin:
            self._guard.margin = self.settings.margin
        command, time = self.commands.current(), self._time()
        twist, age = _STOP if isinstance(command, Fault) else command, max(age, 0.0) + motion.unknown_age
        worlds = [shown]
        if self.sight.has_sensors:
            self.sight.update(motion.place, footprint)
            if any(twist):  # zero needs no proof
                worlds.append(shown.holding(self.sight.remembered()))
            else:
                self.sight.rest()
        bodies = _bodies_among(worlds, footprint, time)
        result = self._guard.limit(
            bodies[0][1],
            self.frames.to_global(motion.place).pose,
            motion.velocity,
            twist,
            time=time,
            age=age,
            unseen=self._unseen(worlds, bodies[0][1]),
            bodies=bodies[1:],
        )
        past_the_shown = result.obstacle_index - span_of(shown.scene)
        source, obstacle = (
            shown.name(result.obstacle_index) if past_the_shown < 0 else worlds[1].name(past_the_shown)
        )
        why = (
            command
            if isinstance(command, Fault)
            else Fault(result.reason_code, _reason(result, shown), source)
        )
        whole = whole_robot(*(body for body, _ in bodies))
        return Decision(self.clock.now, why, result, obstacle, shown.scene, whole, shown.zones)

    def _unseen(self, worlds: list[World], scene: Scene) -> Callable[[float], Scene] | Scene | None:
        """Where the robot only creeps: what no sensor has seen, and what a zone hides."""
        hidden = [scene for world in worlds for scene in world.hidden]
        if self.sight.has_sensors:
            return lambda reach: sum_of([self.sight.unseen(reach, scene), *hidden])
        return sum_of(hidden) if hidden else None


def _bodies_among(worlds: list[World], footprint: Shape, time: float) -> list[tuple[Shape, Scene]]:
    """With their movers on the guard's clock, by which it is now `time`."""
    bodies = []
    for in_each in zip(*(world.bodies(footprint) for world in worlds)):
        scene = sum_of([scene for _, scene in in_each])
        bodies.append((in_each[0][0], advanced(scene, -time) if has_movers(scene) else scene))
    return bodies


def _reason(result: GuardResult, world: World) -> str:
    if result.reason_code == Reason.UNSEEN:
        for zone in world.zones:
            if zone.shape.contains(result.point):
                return f"the command leads towards what the zone '{zone.name}' hides"
    return result.reason
