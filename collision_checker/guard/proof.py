"""Whether a command is safe to pass.

Why the promise holds from one check to the next. A command is passed only if the robot stays clear whenever
the base hears it, and whichever earlier ones are still in flight, provided that zero follows within the
reaction time. stopping.py derives the path that holds all those motions. The next check either proves as much
for its own command, or sends that zero. So the robot always moves in a way that the last proof held.

The same path must keep out of unseen space, unless no twist that the base may have until rest moves any point
of the robot faster than the speed that is allowed there.
"""

from dataclasses import dataclass, field

import numpy as np

from ..checker import Checker
from ..core.geometry import Array
from ..core.tolerances import finest_tolerance
from ..engine.limits import MAX_COORDINATE
from ..results import PathResult, Reason
from ..scene import Scene, has_movers
from ..shapes import Shape
from .base import OVERSHOOT, STOP, Base, Bounds, Twist, lever_of, top_speed, twist_bounds
from .leaving import ALLOWANCE, TOLERANCE, Leaving
from .result import LimitReason
from .stopping import stopping_sweep

BLUR = 0.09
"""Metres of seen space that a robot needs before it does more than creep. A grid counts a cell as seen as
soon as the robot is in it, and the rest of that cell must not let it hurry on."""

_CREEP = 0.85
"""The share of the unseen speed that is commanded. A body rocks on its wheels as it starts, and so overshoots
so small a speed by up to 12% in MuJoCo."""

BUDGET = 20_000_000


@dataclass
class Situation:
    """What one check knows."""

    scene: Scene
    unseen: Scene | None
    unseen_speed: float
    footprint: Shape
    margin: float
    leaving: Leaving
    base: Base
    pose: Array
    measured: list[Twist]
    in_flight: list[Twist]
    age: float
    time: float
    _checkers: dict[tuple[bool, float, float], Checker] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.room = self.leaving.room(self._checker(False, self.margin, TOLERANCE), self.pose, self.time)

    @property
    def horizon(self) -> float:
        """Seconds from the pose until the base has heard the next check's command."""
        return self.base.reaction_time + self.age

    def bounds(self, twist: Twist) -> Bounds:
        return twist_bounds(self.base, self.measured, [*self.in_flight, twist])

    def sweep(self, bounds: Bounds, longer: float = 0.0) -> tuple[Array, Array]:
        return stopping_sweep(self.pose, bounds, self.horizon + longer, self.base, lever_of(self.footprint))

    def check(self, path: Array, margins: Array | None, gap: float, seconds: float = 0.0) -> PathResult:
        """Whether a path that takes `seconds` keeps this gap. What is nearer already must not come closer."""
        room, times = self.room, None
        if has_movers(self.scene):
            times = np.linspace(self.time, self.time + seconds, len(path))
        if room.gap > gap and not room.touches:
            # It must not count as in contact where it stands.
            checker = self._checker(False, gap, min(TOLERANCE, (room.gap - gap) / 2))
            return checker.check_path(path, times=times, between="arc", margins=margins)
        # Margins do not count against what is being left, so they come out of the tolerance.
        tolerance = TOLERANCE if margins is None else min(room.gap - gap, ALLOWANCE) - margins.max()
        checker = self._checker(False, gap if gap > 0 else self.margin, tolerance)
        start = "leave" if checker.tolerance == tolerance else "blocked"
        return checker.check_path(path, times=times, between="arc", start=start, margins=margins)

    def check_unseen(self, path: Array, margins: Array | None) -> PathResult:
        return self._checker(True, 0.0, TOLERANCE).check_path(path, between="arc", margins=margins)

    def _checker(self, is_unseen: bool, margin: float, tolerance: float) -> Checker:
        """With a coarser tolerance if float64 needs it."""
        key = is_unseen, margin, tolerance
        if key not in self._checkers:
            scene = self.unseen if is_unseen and self.unseen is not None else self.scene
            extent = max(scene._stack.extent, *map(abs, self.pose.tolist()[:2]))
            finest = 1e-8 + 2 * finest_tolerance(extent, self.footprint._body.reach)
            self._checkers[key] = Checker(
                scene, self.footprint, margin, max(finest, tolerance), budget=BUDGET
            )
        return self._checkers[key]


def refusal(situation: Situation, twist: Twist) -> LimitReason | None:
    """None if the robot is proved to stop clear of the obstacles after this twist, or any share of it."""
    path, margins = situation.sweep(situation.bounds(twist))
    if not len(path) or (margins is not None and not margins.max() <= MAX_COORDINATE):
        return LimitReason(Reason.TOO_LARGE, "it is too fast to follow to rest")
    found = situation.check(path, margins, situation.room.floor)
    return None if found.free else LimitReason.of(found)


def unseen_refusal(situation: Situation, twist: Twist) -> LimitReason | None:
    """None if the robot is proved to stop within what was seen after this twist, or any share of it."""
    bounds = situation.bounds(twist)
    speed = top_speed(situation.footprint, bounds)
    if situation.unseen is None or speed == 0:
        return None
    seconds = situation.horizon + situation.base.seconds_to_stop(bounds.largest) / 2
    found = situation.check_unseen(*situation.sweep(bounds, max(BLUR / speed - seconds, 0.0)))
    return None if found.free else LimitReason.of(found, is_unseen=True)


def creeping_share(situation: Situation, command: Twist) -> float:
    """The largest share that needs no seen space. It is 0 until the robot has slowed down."""

    def speed(twist: Twist) -> float:
        return top_speed(situation.footprint, situation.bounds(twist))

    allowed = situation.unseen_speed * (1 + 1e-12)
    if speed(STOP) > allowed:
        return 0.0
    alone = top_speed(situation.footprint, twist_bounds(situation.base, [STOP], [command]))
    share = min(_CREEP * OVERSHOOT * situation.unseen_speed / max(alone, 1e-300), 1.0)
    # With what is measured and in flight, the parts may add up to more.
    for _ in range(16):
        if speed(command.times(share)) <= allowed:
            return share
        share *= 0.85
    return 0.0
