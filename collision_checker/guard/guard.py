"""Pass a velocity command only as far as the robot is proved able to stop after it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..engine.limits import MAX_COORDINATE
from ..engine.validation import IN_RANGE, as_amount, as_numbers, as_time
from ..results import Reason
from ..scene import Scene, has_movers
from ..shapes import Shape, ShapeLike, as_shape
from .base import STOP, Base, Twist
from .in_flight import CommandsInFlight
from .leaving import Leaving
from .premises import PremiseWatch
from .proof import Situation, creeping_share, refusal, unseen_refusal
from .result import GuardResult, LimitReason, guard_result
from .slowing import Slowing, largest_share, look_ahead

_HAIR = 1e-6
"""Metres added to the margin, so that a robot put exactly on it is within it, where it has the allowance."""


class Guard:
    """Keeps one robot's commands safe. Call `limit` once a control period, and send on what it gives.

    The base must hear each command within `reaction_time` of the call before, so that is the control period
    plus all delays. `period` says how much of it is the former. The base must brake at least as hard as the
    decelerations say, which default to the accelerations. Such a robot never comes within `margin` of a still
    obstacle that is shown in time. A car has a `minimum_turning_radius`. An `advisory` guard is not obeyed.
    """

    # So that setting anything but `footprint` and `margin` raises, rather than being ignored.
    __slots__ = ("_footprint", "_in_flight", "_leaving", "_margin", "_slowing", "_unseen_speed", "_watch")

    def __init__(
        self,
        footprint: ShapeLike,
        margin: float = 0.05,
        acceleration: float = 1.0,
        angular_acceleration: float = 2.0,
        reaction_time: float = 0.1,
        *,
        deceleration: float | None = None,
        angular_deceleration: float | None = None,
        minimum_turning_radius: float = 0.0,
        unseen_speed: float = 0.1,
        period: float | None = None,
        advisory: bool = False,
    ) -> None:
        self.footprint, self.margin = footprint, margin
        base = Base(
            as_amount(reaction_time, "reaction_time"),
            _braking(deceleration, "deceleration", as_amount(acceleration, "acceleration", positive=True)),
            _braking(
                angular_deceleration,
                "angular_deceleration",
                as_amount(angular_acceleration, "angular_acceleration", positive=True),
            ),
            as_amount(minimum_turning_radius, "minimum_turning_radius"),
        )
        if period is not None and as_amount(period, "period") > base.reaction_time:
            raise ValueError(f"reaction_time must include the period of {period:g} s")
        self._unseen_speed = as_amount(unseen_speed, "unseen_speed")
        self._watch = PremiseWatch(base, period, advisory)
        self._in_flight = CommandsInFlight()
        self._slowing = Slowing()

    @property
    def footprint(self) -> Shape:
        """It may be replaced, as when the robot takes up a load."""
        return self._footprint

    @footprint.setter
    def footprint(self, footprint: ShapeLike) -> None:
        self._footprint = as_shape(footprint, "footprint")

    @property
    def margin(self) -> float:
        """It may be replaced too."""
        return self._margin

    @margin.setter
    def margin(self, margin: float) -> None:
        self._margin = as_amount(margin, "margin")
        self._leaving: defaultdict[int, Leaving] = defaultdict(Leaving)  # by the number of the body

    def limit(
        self,
        scene: Scene,
        pose: ArrayLike,
        velocity: ArrayLike,
        command: ArrayLike,
        *,
        time: float | None = None,
        age: float = 0.0,
        unseen: Scene | Callable[[float], Scene] | None = None,
        bodies: Iterable[tuple[ShapeLike, Scene]] = (),
    ) -> GuardResult:
        """The command, or a share of it. Twists are (vx, vy, omega) in the robot's frame.

        `time` is now, on the clock of the scene's movers, which need it. With it the guard also watches its
        premises. `age` is how long ago the pose and the velocity were measured. `unseen` is the space that no
        sensor has seen, into which the robot only creeps. It may be a function that gives
        it, out to so many metres from the robot. `bodies` are more parts of the robot, such as a mast, each
        with the obstacles of its own height. Give them in the same order each time.
        """
        given = {"pose": pose, "velocity": velocity, "command": command}
        vectors = {name: _as_triple(values, name) for name, values in given.items()}
        age, time = as_amount(age, "age"), None if time is None else as_time(time, "time")
        every_body = [
            (
                as_shape(footprint, "footprint"),
                its_scene if isinstance(its_scene, Scene) else Scene(its_scene),
            )
            for footprint, its_scene in [(self._footprint, scene), *bodies]
        ]
        if time is None and any(has_movers(its_scene) for _, its_scene in every_body):
            raise ValueError("the scene has moving obstacles: pass time=, in seconds on their clock")
        for name, vector in vectors.items():
            if not all(abs(number) <= MAX_COORDINATE for number in vector):
                code = Reason.OUT_OF_RANGE if all(map(math.isfinite, vector)) else Reason.NON_FINITE
                if time is not None:
                    self.stop(time)
                reason = LimitReason(code, f"the {name} must be {IN_RANGE}")
                return guard_result(STOP, 0.0, reason, self._watch.premises)

        situations = self._situations(every_body, vectors["pose"], Twist(*vectors["velocity"]), time, age)
        twist = Twist(*vectors["command"])
        if unseen is not None and twist != STOP:
            if callable(unseen):
                unseen = unseen(max(look_ahead(situation, twist) for situation in situations))
            if not isinstance(unseen, Scene) or has_movers(unseen):
                raise ValueError("unseen must be a Scene with no moving obstacles")
            for situation in situations:
                situation.unseen = unseen
        return self._answer(situations, twist)

    def stop(self, time: float) -> None:
        """Say that zero was sent in place of a call of `limit`, so that the next call does not seem late."""
        self._in_flight.advance(as_time(time, "time"))
        self._in_flight.add(STOP)
        self._watch.tick(time)
        self._watch.sent(STOP)

    def _situations(
        self,
        bodies: list[tuple[Shape, Scene]],
        pose: list[float],
        velocity: Twist,
        time: float | None,
        age: float,
    ) -> list[Situation]:
        watch, measured, since = self._watch, [velocity], age
        if time is None:
            self._in_flight.advance_by_motion(pose, velocity, age, watch.base.reaction_time)
        else:
            self._in_flight.advance(time)
            watch.tick(time)
            if shown := watch.observe(pose, velocity, time - age):
                measured.append(shown.velocity)
                since = time - shown.since
        base, place, margin = watch.base, np.array(pose), self._margin + _HAIR
        in_flight = self._in_flight.within(since + base.reaction_time)
        return [
            Situation(
                scene=scene,
                unseen=None,
                unseen_speed=self._unseen_speed,
                footprint=footprint,
                margin=margin,
                leaving=self._leaving[number],
                base=base,
                pose=place,
                measured=measured,
                in_flight=in_flight,
                age=age,
                time=time or 0.0,
            )
            for number, (footprint, scene) in enumerate(bodies)
        ]

    def _answer(self, situations: list[Situation], command: Twist) -> GuardResult:
        share, reason = 1.0, None
        if command != STOP:
            share, reason = min(
                (self._slow_down(each, command) for each in situations), key=lambda pair: pair[0]
            )
            for situation in situations:  # what is proved of a twist holds for any share of it
                share, reason = self._prove(situation, command, share, reason)
            self._slowing.note(command, share)
        twist = command.times(share)
        self._in_flight.add(twist)
        self._watch.sent(twist)
        if twist != STOP:
            for situation in situations:
                situation.leaving.drives_on(situation.room, situation.margin)
        sweep = situations[0].sweep(situations[0].bounds(twist))
        return guard_result(twist, share, reason, self._watch.premises, sweep)

    def _slow_down(self, situation: Situation, command: Twist) -> tuple[float, LimitReason | None]:
        return self._slowing.share(situation, command)

    def _prove(
        self, situation: Situation, command: Twist, most: float, reason: LimitReason | None
    ) -> tuple[float, LimitReason | None]:
        """The largest share, up to `most`, that is found to have a proof. Zero needs none."""
        share, guess = most, self._slowing.last_share(situation, command)
        if share:
            share, why = largest_share(refusal, situation, command, share, guess)
            reason = why or reason
        if share and situation.unseen is not None:
            creeping = creeping_share(situation, command)
            if share > creeping:
                share, why = largest_share(unseen_refusal, situation, command, share, guess, creeping)
                reason = why or reason
        return share, reason


def _braking(value: float | None, name: str, default: float) -> float:
    return default if value is None else as_amount(value, name, positive=True)


def _as_triple(values: ArrayLike, name: str) -> list[float]:
    array = as_numbers(values, name)
    if array.shape != (3,):
        raise ValueError(f"{name} must be 3 numbers, not an array of shape {array.shape}")
    return array.astype(np.float64).tolist()
