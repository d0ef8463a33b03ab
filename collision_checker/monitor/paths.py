"""Paths as the monitor holds them: a plan, or those of a request."""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.batches import Batch, many_paths, one_path
from ..results import Reason
from .cdr.decoding import Path, decode_path, header_of
from .faults import Code, Fault, fault_of
from .frames import Anchor

_NO_POSES = one_path(np.empty((0, 3)), None)


class Paths(NamedTuple):
    """What is to be checked or, with a `fault`, why nothing can be."""

    stamp: int = 0
    frame: str = ""
    batch: Batch = _NO_POSES
    stamps: Array | None = None  # of each pose of one path; None for a batch
    anchor: Anchor | None = None  # once it is settled for good
    ends_at_goal: bool = True
    goals: tuple[Array, ...] = ()  # of other plans, in the global frame: a local plan may reach one
    fault: Fault | None = None


def path_of(path: Path) -> Paths:
    return Paths(path.stamp, path.frame, one_path(path.poses, None), path.stamps)


def unreadable(stamp: int, error: Exception) -> Paths:
    if isinstance(error, ValueError):
        return Paths(stamp, fault=Fault(Reason.MALFORMED_PATH, f"the path cannot be read: {error}"))
    return Paths(stamp, fault=fault_of(error, "reading a path"))


def read_path(data: bytes) -> Paths:
    try:
        return path_of(decode_path(data))
    except Exception as error:
        return unreadable(header_of(data)[0], error)


def read_batch(stamp: int, frame: str, poses: Array, offsets: Array, times: Array) -> Paths:
    """The flat arrays of CheckPaths.srv, checked against each other."""
    try:
        if len(poses) % 3:
            raise ValueError(f"poses must hold x, y and yaw for each pose, not {len(poses)} numbers")
        return Paths(stamp, frame, many_paths(poses.reshape(-1, 3), times if len(times) else None, offsets))
    except ValueError as error:
        return Paths(stamp, fault=Fault(Code.BAD_REQUEST, f"bad request: {error}"))
