"""Paths as the monitor holds them: a plan, or those of a request."""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.batches import Batch, many_paths, one_path
from ..results import Reason
from .cdr.decoding import Path, decode_path, flatten, stamp_of
from .faults import Code, Fault, fault_of
from .frames import Frames, NoTransform
from .topics import Delivery, Topic
from .transforms import Transform3D

_NO_POSES = one_path(np.empty((0, 3)), None)


class Paths(NamedTuple):
    """What is to be checked or, with a `fault`, why nothing can be."""

    stamp: int = 0
    frame: str = ""
    batch: Batch = _NO_POSES
    stamps: Array | None = None  # of each pose of one path; None for a batch
    transform: Transform3D | None = None  # once it is settled for good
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


class Plan:
    """The newest path on a topic."""

    def __init__(self, frames: Frames) -> None:
        self.topic = Topic("plan", "nav_msgs/msg/Path", "the plan", self._receive, self._miss)
        self.path = Paths(fault=Fault(Code.NO_PLAN, "no plan yet"))
        self._frames = frames

    def advance(self) -> None:
        """Keep the transform at its stamp, which tf2 will forget."""
        if self.path.transform is None and not self.path.fault:
            try:
                transform, is_final = self._frames.transform_of_path(self.path.frame, self.path.stamp)
            except NoTransform:
                return
            self.path = self.path._replace(transform=transform if is_final else None)

    def _receive(self, data: bytes, delivery: Delivery) -> None:
        self.path = read_path(data)

    def _miss(self, reason: str) -> None:
        self.path = Paths(fault=Fault(Code.NO_PLAN, reason))
