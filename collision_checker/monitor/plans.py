"""The newest plan of each topic, and which of them the robot may still be driving."""

import contextlib
import math

import numpy as np

from ..core.geometry import Array
from ..engine.transforms import wrapped
from .clock import SECOND, Clock
from .faults import CannotCheck, Code, Fault
from .frames import Frames
from .paths import Paths, read_path
from .route import nearest_points
from .settings import Settings
from .streams import Arrival, Kind, Stream, Topic

_LOCAL_PLAN_TIMEOUT = SECOND
"""A controller repeats its local plan many times a second while it drives."""

_AT_REST = SECOND
_RESTING_SLACK = 0.01
"""A robot that has kept within so many metres and radians of one pose for so long is at rest."""

_GOAL_SLACK = 0.05
"""Metres and radians. A robot stops just inside its tolerance, where localisation may put it just outside."""

_NEVER_RESTED = np.full(3, math.inf), 0
_REWOUND = Fault(Code.CLOCK, "the plan was stamped before the clock went back")


class Plan:
    """The newest path on a topic."""

    def __init__(self, topic: str, ends_at_goal: bool, frames: Frames, clock: Clock) -> None:
        # Its stamp says where it lies, and not how old it is.
        wanted = Topic(topic, "nav_msgs/msg/Path", "the plan", Kind.LAST_WORD, is_stamped=False)
        self.stream = Stream(wanted, clock, self._take, self._miss)
        self._newest_bytes: bytes | None = None
        self.ends_at_goal, self._frames, self._clock = ends_at_goal, frames, clock
        self.path: Paths | None = None
        self.changed = 0  # when it came, or was finished
        self.is_finished = self._has_been_away = False
        self._resting: tuple[Array, int] = _NEVER_RESTED  # where, and since when

    @property
    def is_silent(self) -> bool:
        return not self.ends_at_goal and self._clock.now - self.changed > _LOCAL_PLAN_TIMEOUT

    def goal(self) -> Array | None:
        """In the global frame."""
        with contextlib.suppress(CannotCheck):
            return self._poses(slice(-1, None))[0] if self.ends_at_goal else None
        return None

    def deviation(self) -> float:
        """How far the robot is from it; NaN if that cannot be told."""
        with contextlib.suppress(CannotCheck):
            points = self._poses(slice(None))[:, :2]
            robot = np.array(self._frames.robot().pose[:2])
            return float(nearest_points(np.vstack([points, points[-1]]), robot)[1].min())
        return math.nan

    def advance(self, settings: Settings) -> None:
        self._read()
        if not self.path or self.path.fault or self.is_finished:
            return
        with contextlib.suppress(CannotCheck):
            if not self.path.anchor:
                # tf2 will forget the transform at its stamp.
                anchor, is_final = self._frames.anchor_path(self.path.frame, self.path.stamp)
                self.path = self.path._replace(anchor=anchor) if is_final else self.path
            if settings.xy_goal_tolerance and self.ends_at_goal and self._has_arrived(settings):
                self.is_finished, self.changed = True, self._clock.now

    def rewind(self) -> None:
        self._read()
        self.changed, self._resting = min(self.changed, self._clock.now), _NEVER_RESTED
        if self.path and self._stamp_that_matters(self.path):
            self.path = Paths(self.path.stamp, fault=_REWOUND)

    def _poses(self, which: slice) -> Array:
        if not self.path or not len(self.path.batch.poses):
            raise CannotCheck(Code.NO_PLAN, "there is no path")
        anchor = self.path.anchor or self._frames.anchor_path(self.path.frame, self.path.stamp)[0]
        return self._frames.to_global(anchor).poses(self.path.batch.poses[which])

    def _has_arrived(self, settings: Settings) -> bool:
        """Whether the robot has come to rest at the goal, with its last turn made."""
        goal, robot = self._poses(slice(-1, None))[0], np.array(self._frames.robot().pose)
        near = settings.xy_goal_tolerance + _GOAL_SLACK
        if not math.dist(goal[:2], robot[:2]) <= near:
            self._has_been_away = True
            return False
        by_odometry = np.array(self._frames.anchor(self._frames.robot_frame).transform.pose)
        if not np.abs(wrapped(by_odometry - self._resting[0])).max() <= _RESTING_SLACK:
            self._resting = by_odometry, self._clock.now
        is_turned = (
            settings.heading == "tangent"
            or abs(wrapped(goal[2] - robot[2])) <= settings.yaw_goal_tolerance + _GOAL_SLACK
        )
        # A round trip also starts at its goal.
        is_driven = (
            self._has_been_away or np.hypot(*(self._poses(slice(None)) - goal)[:, :2].T).max() <= 2 * near
        )
        return bool(is_turned and is_driven) and self._clock.now - self._resting[1] >= _AT_REST

    def _stamp_that_matters(self, path: Paths) -> int:
        """When it was made, if the clock decides where it lies or when it is driven; or else 0."""
        if path.stamps is not None and len(path.stamps) and 0 != path.stamps[0] < path.stamps[-1]:
            return path.stamp or int(path.stamps[0])
        return path.stamp if self._frames.is_on_robot(path.frame) else 0

    def _take(self, arrival: Arrival) -> None:
        self._newest_bytes, self.changed = arrival.data, arrival.time

    def _miss(self, fault: Fault, is_sure: bool) -> None:
        self.changed = self._clock.now
        self._hold(Paths(fault=fault._replace(code=Code.NO_PLAN)))

    def _read(self) -> None:
        if self._newest_bytes is not None:
            path = read_path(self._newest_bytes)._replace(ends_at_goal=self.ends_at_goal)
            is_left_over = self._clock.is_left_over(self._stamp_that_matters(path))
            self._hold(Paths(path.stamp, fault=_REWOUND) if is_left_over else path)

    def _hold(self, path: Paths) -> None:
        self.path, self._newest_bytes, self._resting = path, None, _NEVER_RESTED
        self.is_finished = self._has_been_away = False


def current_plans(plans: list[Plan], settings: Settings) -> tuple[dict[str, Paths], Fault | None]:
    """The paths to check, by topic; and why there is no FREE, unless one of them is being driven."""
    paths, why, is_driven = {}, "no plan yet", False
    heard = sorted((plan for plan in plans if plan.path), key=lambda plan: plan.changed)
    for plan in heard:
        assert plan.path
        if plan.is_finished:
            why = "the robot has reached its goal"
        elif plan.is_silent and heard[-1].changed > plan.changed:
            continue
        elif settings.max_deviation and (deviation := plan.deviation()) > settings.max_deviation:
            why = f"the robot is {deviation:.2f} m from its plan, and so is not following it"
        else:
            # What made a controller give up stands until there is a new plan.
            why, is_driven = (
                "the controller has stopped" if plan.is_silent else why,
                is_driven or not plan.is_silent,
            )
            needs_goals = settings.xy_goal_tolerance and not plan.ends_at_goal
            goals = tuple(goal for other in heard if needs_goals and (goal := other.goal()) is not None)
            paths[plan.stream.topic.name] = plan.path._replace(goals=goals) if goals else plan.path
    return paths, None if is_driven else Fault(Code.NO_PLAN, why)
