"""Paths as the monitor holds them: a plan, or those of a request."""

import contextlib
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.batches import Batch, many_paths, one_path
from ..results import Reason
from .cdr.decoding import Path, decode_path, flatten, stamp_of
from .clock import SECOND, Clock
from .faults import Code, Fault, fault_of
from .frames import Anchor, Frames, NoTransform
from .topics import Delivery, Topic

_LOCAL_PLAN_TIMEOUT = SECOND
"""A controller repeats its local plan many times a second while it drives."""

_NO_POSES = one_path(np.empty((0, 3)), None)


class Paths(NamedTuple):
    """What is to be checked or, with a `fault`, why nothing can be."""

    stamp: int = 0
    frame: str = ""
    batch: Batch = _NO_POSES
    stamps: Array | None = None  # of each pose of one path; None for a batch
    anchor: Anchor | None = None  # once it is settled for good
    ends_at_goal: bool = True
    fault: Fault | None = None


def path_of(path: Path) -> Paths:
    return Paths(path.stamp, path.frame, one_path(flatten(path.poses), None), path.stamps)


def unreadable(stamp: int, error: Exception) -> Paths:
    if isinstance(error, ValueError):
        return Paths(stamp, fault=Fault(Reason.MALFORMED_PATH, f"the path cannot be read: {error}"))
    return Paths(stamp, fault=fault_of(error, "reading a path"))


def read_path(data: bytes) -> Paths:
    try:
        return path_of(decode_path(data))
    except Exception as error:
        return unreadable(stamp_of(data), error)


def read_batch(stamp: int, frame: str, poses: Array, offsets: Array, times: Array) -> Paths:
    """The flat arrays of CheckPaths.srv, checked against each other."""
    try:
        if len(poses) % 3:
            raise ValueError(f"poses must hold x, y and yaw for each pose, not {len(poses)} numbers")
        return Paths(stamp, frame, many_paths(poses.reshape(-1, 3), times if len(times) else None, offsets))
    except ValueError as error:
        return Paths(stamp, fault=Fault(Code.BAD_REQUEST, f"bad request: {error}"))


_REWOUND = Fault(Code.CLOCK, "the plan was stamped before the clock went back")


class Plan:
    """The newest path on a topic."""

    def __init__(self, topic: str, ends_at_goal: bool, frames: Frames, clock: Clock) -> None:
        self.topic = Topic(topic, "nav_msgs/msg/Path", "the plan", self._receive, self._miss)
        self.path: Paths | None = None
        self._ends_at_goal, self._frames, self._clock = ends_at_goal, frames, clock
        self._received = 0

    def is_current(self, others: "list[Plan]") -> bool:
        """Silence alone ends no plan: what made a controller give up stands until there is a new plan."""
        if self._ends_at_goal or self._clock.now - self._received <= _LOCAL_PLAN_TIMEOUT:
            return self.path is not None
        return self.path is not None and not any(other._received > self._received for other in others)

    def advance(self) -> None:
        """Keep the transform at its stamp, which tf2 will forget."""
        if self.path and not (self.path.anchor or self.path.fault):
            with contextlib.suppress(NoTransform):
                anchor, is_final = self._frames.anchor_path(self.path.frame, self.path.stamp)
                if is_final:
                    self.path = self.path._replace(anchor=anchor)

    def rewind(self) -> None:
        self._received = min(self._received, self._clock.now)
        if self.path and self._stamp_that_matters(self.path):
            self.path = Paths(self.path.stamp, fault=_REWOUND)

    def _stamp_that_matters(self, path: Paths) -> int:
        """When it was made, if the clock decides where it lies or when it is driven; or else 0."""
        if path.stamps is not None and len(path.stamps) and 0 != path.stamps[0] < path.stamps[-1]:
            return path.stamp or int(path.stamps[0])
        return path.stamp if self._frames.is_on_robot(path.frame) else 0

    def _receive(self, data: bytes, delivery: Delivery) -> None:
        path = read_path(data)._replace(ends_at_goal=self._ends_at_goal)
        if self._clock.is_left_over(self._stamp_that_matters(path)):
            path = Paths(path.stamp, fault=_REWOUND)
        self.path, self._received = path, self._clock.now

    def _miss(self, reason: str) -> None:
        self.path, self._received = Paths(fault=Fault(Code.NO_PLAN, reason)), self._clock.now
