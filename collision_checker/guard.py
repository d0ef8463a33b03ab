"""Pass a velocity command only as far as the robot is proved able to stop after it.

Why the promise holds from one call to the next. A command is passed only if the robot stays clear whenever
the base hears it, and whichever earlier ones are still on their way, provided that zero follows within
`reaction_time`. engine/stopping.py derives the path that holds all those motions. The next call either proves
as much for its own command, or sends that zero. So the robot always moves in a way that the last proof held.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .checker import Checker
from .core.geometry import Array
from .core.tolerances import finest_tolerance
from .engine.limits import MAX_COORDINATE
from .engine.stopping import Base, Twist, seconds_to_shed, steady_path, stopping_path
from .engine.unheard import SentCommands, Sighting
from .engine.validation import IN_RANGE, as_amount, as_numbers, as_time
from .results import PathResult, Reason, Status
from .scene import Scene, has_movers
from .shapes import Shape, ShapeLike, as_shape

_LEAST_ROOM, _ROOM_TO_RESTART = 0.01, 0.05
"""Metres ahead without which the robot stops, and without which it stays stopped. Noise lies in between."""

_LEAD = 3.5
"""Reaction times by which slowing down leads. The proof needs 1, and a base that lags its commands 2 more."""

_ALLOWANCE = 0.01
"""Metres by which a robot that is found within the margin may come closer, in all, while it gets out."""

_HAIR = 1e-6
"""Metres added to the margin, so that a robot put exactly on it is within it, where it has the allowance."""

_TOLERANCE = 1e-4
_BUDGET = 20_000_000
_HALVINGS = 7
_MOST_TWISTS = 500
_STOP = Twist(0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class GuardResult:
    """What to send to the base, and why. What does not apply is NaN, -1, None or empty."""

    twist: Array
    share: float  # of the command
    reason: str
    reason_code: Reason
    obstacle: Any
    obstacle_index: int
    point: Array  # on the obstacle
    path: Array  # arcs on which the robot would come to rest,
    margins: Array  # and how far it may be from each of those poses

    @property
    def limited(self) -> bool:
        return self.reason_code != Reason.NONE


class _Objection(NamedTuple):
    code: Reason
    reason: str
    contact: PathResult | None = None


class _Look(NamedTuple):
    """What one call knows."""

    checker: Checker
    pose: Array
    twists: list[Twist]  # the velocity, and each command that the base may yet obey
    horizon: float  # seconds from the pose until the base has heard the next call's command
    time: float
    gap: float
    floor: float  # the gap that must be kept: the margin, or less for a robot that is within it

    @property
    def is_inside(self) -> bool:
        return not self.gap > self.checker.margin


class Guard:
    """Keeps one robot's commands safe. Call `limit` once a control period, and send on what it gives.

    The base must hear each command within `reaction_time` of the call before, so that is the control period
    plus all delays. It must then move its velocity straight towards the command, as fast as both
    accelerations allow. Such a robot never comes within `margin` of a still obstacle that is shown in time.
    """

    # So that setting anything but `footprint` and `margin` raises, rather than being ignored.
    __slots__ = (
        "_base",
        "_checker",
        "_entry",
        "_footprint",
        "_has_stopped",
        "_limited",
        "_margin",
        "_reaction_time",
        "_sent",
    )

    def __init__(
        self,
        footprint: ShapeLike,
        margin: float = 0.05,
        acceleration: float = 1.0,
        angular_acceleration: float = 2.0,
        reaction_time: float = 0.1,
    ) -> None:
        self.margin = margin
        self._reaction_time = as_amount(reaction_time, "reaction_time")
        self._base = Base(
            as_amount(acceleration, "acceleration", positive=True),
            as_amount(angular_acceleration, "angular_acceleration", positive=True),
            0.0,
        )
        self.footprint = footprint
        self._sent = SentCommands(self._reaction_time)
        self._limited, self._has_stopped = _STOP, False  # the last command, if an obstacle limited it
        self._entry: Array | None = None  # where the robot was found within the margin

    @property
    def footprint(self) -> Shape:
        """It may be replaced, as when the robot takes up a load."""
        return self._footprint

    @footprint.setter
    def footprint(self, footprint: ShapeLike) -> None:
        self._footprint = as_shape(footprint, "footprint")
        self._base = self._base._replace(
            lever=float(self._footprint._body.geometry.pieces["lever_arm"].max())
        )

    @property
    def margin(self) -> float:
        """It may be replaced too."""
        return self._margin

    @margin.setter
    def margin(self, margin: float) -> None:
        self._margin = as_amount(margin, "margin")
        self._checker: Checker | None = None

    def limit(
        self,
        scene: Scene,
        pose: ArrayLike,
        velocity: ArrayLike,
        command: ArrayLike,
        *,
        time: float | None = None,
        age: float = 0.0,
    ) -> GuardResult:
        """The command, or a share of it. Twists are (vx, vy, omega) in the robot's frame.

        `time` is now, on the clock of the scene's movers, which need it. With it, the guard knows sooner that
        an earlier command is done with. `age` is how long ago the pose and the velocity were measured.
        """
        given = {"pose": pose, "velocity": velocity, "command": command}
        vectors = {name: _as_triple(values, name) for name, values in given.items()}
        age, time = as_amount(age, "age"), None if time is None else as_time(time, "time")
        scene = scene if isinstance(scene, Scene) else Scene(scene)
        if time is None and has_movers(scene):
            raise ValueError("the scene has moving obstacles: pass time=, in seconds on their clock")
        for name, vector in vectors.items():
            if not all(abs(number) <= MAX_COORDINATE for number in vector):
                code = Reason.OUT_OF_RANGE if all(map(math.isfinite, vector)) else Reason.NON_FINITE
                return _result(_STOP, 0.0, _Objection(code, f"the {name} must be {IN_RANGE}"))

        place, moving, wish = vectors["pose"], Twist(*vectors["velocity"]), Twist(*vectors["command"])
        sent = self._sent.outstanding(Sighting(place, moving, age), time, self._base)
        # Zero is always among them, since a caller may send it without asking.
        look = self._look(
            scene, np.array(place), [moving, _STOP, *sent], self._reaction_time + age, time or 0.0
        )
        share, objection = 1.0, None
        if wish != _STOP:
            share, objection = self._prove(look, wish, *self._ease(look, wish))
            self._limited, self._has_stopped = wish if objection else _STOP, share == 0
        twist = _times(wish, share)
        if twist != _STOP:
            self._sent.add(twist)
            if not look.is_inside:
                self._entry = None
        return _result(twist, share, objection, self._sweep(look, twist))

    def _look(self, scene: Scene, pose: Array, twists: list[Twist], horizon: float, time: float) -> _Look:
        """Within the margin, the floor is set by where the robot was found there, and not by where it is now.

        Otherwise each call could give up a little more. Every proof keeps the gap above the floor, so a gap
        that is not is none of the guard's doing. Nor is a scene in which that place is clear.
        """
        checker = self._checker
        if not (checker and checker.scene is scene and checker.footprint is self._footprint):
            checker = self._checker = Checker(
                scene, self._footprint, self._margin + _HAIR, _TOLERANCE, budget=_BUDGET
            )
        poses = pose[None] if self._entry is None else np.array([pose, self._entry])
        when = time if has_movers(checker.scene) else None
        gaps = checker.clearance(poses, when, limit=self._margin + 1.0).tolist()
        gap, at_entry = gaps[0], gaps[-1]
        if gap > checker.margin:
            return _Look(checker, pose, twists, horizon, time, gap, checker.margin)
        if self._entry is None or at_entry > checker.margin or not gap > _floor(at_entry):
            self._entry, at_entry = pose, gap
        return _Look(checker, pose, twists, horizon, time, gap, _floor(at_entry))

    def _ease(self, look: _Look, wish: Twist) -> tuple[float, _Objection | None]:
        """The share that brings the robot smoothly to rest. The proof alone would give all or nothing.

        This is no part of the proof. It follows the command's own arc, and among movers their predictions.
        """
        shedding, age = seconds_to_shed(wish, self._base), look.horizon - self._reaction_time
        lead = _LEAD * self._reaction_time + 2 * age
        reach = max(self._footprint._body.reach, _LEAST_ROOM)
        pace = math.hypot(wish.x, wish.y) + reach * abs(wish.yaw)
        before = self._limited
        is_easing = wish.x * before.x + wish.y * before.y + wish.yaw * before.yaw * reach**2 > 0
        least = (_ROOM_TO_RESTART if is_easing and self._has_stopped else _LEAST_ROOM) / max(pace, 1e-9)

        def needed(share: float) -> float:
            """Distances are in seconds of the whole command."""
            return share * (lead + share * shedding / 2)

        ahead = min(max(needed(1.0), least), math.tau / max(abs(wish.yaw), 1e-9))
        path = steady_path(look.pose, *wish, ahead)
        found = _check(look, path, None, look.checker.margin, seconds=min(ahead, needed(1.0)))
        if found.status != Status.COLLISION:
            return 1.0, None
        free = ahead * (found.segment + found.fraction) / (len(path) - 1)
        if free < least:
            return 0.0, _objection_to(found)
        attainable = (seconds_to_shed(look.twists[0], self._base) + look.horizon) / shedding
        if not is_easing and free >= needed(attainable):
            return 1.0, None
        return 2 * free / (lead + math.sqrt(lead**2 + 2 * shedding * free)), _objection_to(found)

    def _prove(
        self, look: _Look, wish: Twist, most: float, objection: _Objection | None
    ) -> tuple[float, _Objection | None]:
        """The largest share, up to `most`, that is found to have a proof. Zero needs none."""
        if most == 0 or not (refusal := self._refusal(look, _times(wish, most))):
            return most, objection
        proved, refused = 0.0, most
        for _ in range(0 if self._refusal(look, _STOP) else _HALVINGS):
            share = (proved + refused) / 2
            if self._refusal(look, _times(wish, share)):
                refused = share
            else:
                proved = share
        return proved, refusal

    def _refusal(self, look: _Look, twist: Twist) -> _Objection | None:
        """None if the robot is proved to stop in time after this twist."""
        path, margins = self._sweep(look, twist)
        if not len(path) or len(look.twists) > _MOST_TWISTS:
            return _Objection(Reason.TOO_LARGE, "too many turns before rest, or too many commands at once")
        if look.floor > 0 and not (found := _check(look, path, margins, look.floor)).free:
            return _objection_to(found)
        if not look.is_inside:
            return None
        # All that it is not yet near keeps the whole margin. Margins do not count against what is being left,
        # so where no floor has been checked, since the robot touches, they come out of the tolerance.
        tolerance = _ALLOWANCE if look.floor > 0 else min(look.gap - look.floor, _ALLOWANCE) - margins.max()
        found = _check(look, path, margins, look.checker.margin, tolerance)
        return None if found.free else _objection_to(found)

    def _sweep(self, look: _Look, twist: Twist) -> tuple[Array, Array]:
        return stopping_path(look.pose, np.array([*look.twists, twist]), look.horizon, *self._base)


def _check(
    look: _Look,
    path: Array,
    margins: Array | None,
    margin: float,
    tolerance: float = _TOLERANCE,
    seconds: float = 0.0,
) -> PathResult:
    """A robot within this margin may leave it, at the cost of the tolerance. The path takes `seconds`."""
    checker, scene, footprint = look.checker, look.checker.scene, look.checker.footprint
    extent = max(scene._stack.extent, abs(look.pose[0]), abs(look.pose[1]))
    finest = 1e-8 + 2 * finest_tolerance(extent, footprint._body.reach)
    start = "leave" if look.gap <= margin and tolerance >= finest else "blocked"
    if look.gap > margin:  # The robot must not count as in contact where it stands.
        tolerance = min(tolerance, (look.gap - margin) / 2)
    if (margin, tolerance) != (checker.margin, checker.tolerance):
        checker = Checker(scene, footprint, margin, max(finest, tolerance), budget=_BUDGET)
    times = np.linspace(look.time, look.time + seconds, len(path)) if has_movers(scene) else None
    return checker.check_path(path, times=times, between="arc", start=start, margins=margins)


def _floor(gap: float) -> float:
    """The least gap for a robot that was found at this one. If it did not touch, it never will."""
    return gap - (min(_ALLOWANCE, gap / 2) if gap > _TOLERANCE else _ALLOWANCE)


def _times(twist: Twist, share: float) -> Twist:
    return Twist(twist.x * share, twist.y * share, twist.yaw * share) if share else _STOP


def _as_triple(values: ArrayLike, name: str) -> list[float]:
    array = as_numbers(values, name)
    if array.shape != (3,):
        raise ValueError(f"{name} must be 3 numbers, not an array of shape {array.shape}")
    return array.astype(np.float64).tolist()


def _objection_to(found: PathResult) -> _Objection:
    if found.status == Status.COLLISION:
        return _Objection(found.reason_code, f"the command {found.reason}", found)
    return _Objection(found.reason_code, f"no proof: {found.reason}")


def _result(
    twist: Twist, share: float, objection: _Objection | None, sweep: tuple[Array, Array] | None = None
) -> GuardResult:
    code, reason, contact = objection or (Reason.NONE, "", None)
    what = (
        (None, -1, np.full(2, math.nan))
        if contact is None
        else (contact.obstacle, contact.obstacle_index, contact.point)
    )
    return GuardResult(
        np.array(twist), share, reason, code, *what, *(sweep or (np.empty((0, 3)), np.empty(0)))
    )
