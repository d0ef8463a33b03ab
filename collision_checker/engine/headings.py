"""Decide which way the robot faces along each path."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.geometry import POSE, Array, as_records
from ..core.path.headings import face_along_travel, find_unset_yaws
from .batches import Batch, one_path
from .validation import check_choice

HEADINGS = ("given", "tangent", "auto")


class Driven(NamedTuple):
    """Paths with every yaw and turn on the spot spelt out."""

    batch: Batch
    origins: Array | None  # the caller's pose that each pose stands at; None if they are the same
    tangent: Array | bool


def drive(batch: Batch, heading: str) -> Driven:
    check_choice(heading, HEADINGS, "heading")
    if heading == "given" and (batch.yawless is False or not np.any(batch.yawless)):
        return Driven(batch, None, False)
    count, room = len(batch.offsets) - 1, 2 * len(batch.poses)
    always = np.full(count, heading == "tangent") | batch.yawless
    poses, origins = np.empty((room, 3)), np.empty(room, np.int64)
    offsets, tangent = np.zeros(count + 1, np.int64), np.empty(count, bool)
    given, written = as_records(batch.poses, POSE), as_records(poses, POSE)
    face_along_travel(given, batch.offsets, always, heading == "auto", written, origins, offsets[1:], tangent)
    poses, origins = poses[: offsets[-1]], origins[: offsets[-1]]
    times, margins = (values[origins] if len(values) else values for values in (batch.times, batch.margins))
    return Driven(Batch(poses, offsets, times, False, batch.faults, margins), origins, tangent)


def unset_yaws(batch: Batch) -> tuple[Array, Array]:
    """Whether nobody seems to have set each path's; and whether the heading "auto" would miss that."""
    found, missed_by_auto = np.empty(len(batch.offsets) - 1, bool), np.empty(len(batch.offsets) - 1, bool)
    find_unset_yaws(as_records(batch.poses, POSE), batch.offsets, found, missed_by_auto)
    return found, missed_by_auto


def relocate(results: Array, given: Batch, driven: Driven) -> None:
    """Restate segments and fractions for the caller's own paths. A turn is at its next segment's start."""
    if driven.origins is None:
        return
    paths = np.flatnonzero(results["segment"] >= 0)
    pose = driven.batch.offsets[paths] + results["segment"][paths]
    origin = driven.origins[pose]
    turning = origin == driven.origins[np.minimum(pose + 1, driven.batch.offsets[paths + 1] - 1)]
    fractions = np.where(turning, 0.0, results["fraction"][paths])
    results["segment"][paths], results["fraction"][paths] = callers_segments(
        origin, fractions, given.offsets, paths
    )


def callers_segments(poses: Array, fractions: Array, offsets: Array, paths: Array) -> tuple[Array, Array]:
    """The segment and fraction on each path, of a place that is a fraction past one of a batch's poses."""
    firsts = offsets[paths]
    starts = np.minimum(poses, np.maximum(offsets[paths + 1] - 2, firsts))
    return starts - firsts, fractions + (poses - starts)


def apply_heading(path: ArrayLike, heading: str) -> tuple[Array, Array, str]:
    """Poses to check as "given", the index in `path` that each stands at, and the heading used."""
    batch, origins, tangent = drive(one_path(path, None), heading)
    origins = np.arange(len(batch.poses)) if origins is None else origins
    return batch.poses, origins, "tangent" if np.any(tangent) else "given"


def yaws_look_unset(path: ArrayLike) -> bool:
    return apply_heading(path, "auto")[2] == "tangent"
