"""What goes into a search along a path, and what comes out."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import POSE, Array, lerp
from ..motion import MotionSegment, TimedPose, leg_between, state_on
from ..pose.gaps import EXAMPLE_NEAREST, Nearest, nothing
from ..runtime.decorators import inline
from .leaving import NO_CONTACT, AllowedContact


class Path(NamedTuple):
    """A view of some or all of a path."""

    poses: Array
    times: Array  # empty if there are none
    margins: Array  # likewise
    arcs: bool  # join the poses
    first: int  # the number of its first pose in that


class PathQuery(NamedTuple):
    path: Path
    margin: float
    tolerance: float
    roundoff: float  # metres by which a gap may be off
    allowed: AllowedContact


class PathPoint(NamedTuple):
    segment: int  # of the whole path
    fraction: float
    pose: TimedPose


class Hit(NamedTuple):
    """A first contact, or a closest approach."""

    at: PathPoint
    gap: float  # of an approach: the least that was measured
    clearance: float  # and the least that was proved
    near: Nearest  # what was met
    is_nearest: bool  # nothing else can be nearer there


def read_only(*shape: int) -> Array:
    """As an example, it admits arrays that may be written and those that may not."""
    array = np.empty(shape)
    array.flags.writeable = False
    return array


_NO_SEGMENT = 2**62
EXAMPLE_PATH_QUERY = PathQuery(
    Path(np.empty(0, POSE), read_only(0), read_only(0), False, 0), 0.0, 0.0, 0.0, NO_CONTACT
)
EXAMPLE_HIT = Hit(PathPoint(0, 0.0, TimedPose(0.0, 0.0, 0.0, 0.0)), 0.0, 0.0, EXAMPLE_NEAREST, False)


@inline
def no_hit() -> Hit:
    nowhere = PathPoint(_NO_SEGMENT, math.nan, TimedPose(math.nan, math.nan, math.nan, math.nan))
    return Hit(nowhere, math.inf, math.inf, nothing(math.inf, 0), False)


@inline
def is_hit(hit: Hit) -> bool:
    return hit.at.segment != _NO_SEGMENT


@inline
def contact_at(at: PathPoint, near: Nearest) -> Hit:
    return Hit(at, math.inf, math.inf, near, False)


@inline
def is_before(a: PathPoint, b: PathPoint) -> bool:
    return a.segment < b.segment or (a.segment == b.segment and a.fraction < b.fraction)


@inline
def segments_in(path: Path) -> int:
    """A single pose is a segment of no length."""
    return max(len(path.poses) - 1, 1)


@inline
def part_of_path(query: PathQuery, first: int, last: int) -> PathQuery:
    """From one of its poses to another."""
    path, rows = query.path, slice(first, last + 1)
    part = Path(path.poses[rows], path.times[rows], path.margins[rows], path.arcs, path.first + first)
    return PathQuery(part, query.margin, query.tolerance, query.roundoff, query.allowed)


@inline
def without_margins(path: Path) -> Path:
    return Path(path.poses, path.times, path.margins[:0], path.arcs, path.first)


@inline
def leg_of(path: Path, segment: int, side: int) -> MotionSegment:
    return leg_between(
        path.poses[segment], path.poses[min(segment + 1, len(path.poses) - 1)], side, path.arcs
    )


@inline
def value_at(values: Array, segment: int, fraction: float, otherwise: float) -> float:
    """A time or a margin, between those of two poses."""
    if len(values) == 0:
        return otherwise
    start, end = values[segment], values[min(segment + 1, len(values) - 1)]
    return end if fraction == 1 else min(lerp(start, end, fraction), max(start, end))


@inline
def margin_at(query: PathQuery, segment: int, fraction: float) -> float:
    return query.margin + value_at(query.path.margins, segment, fraction, 0.0)


@inline
def point_on(path: Path, segment: int, fraction: float, side: int) -> PathPoint:
    """A half turn goes to `side`. The given poses keep every digit."""
    time = value_at(path.times, segment, fraction, math.nan)
    if fraction == 0 or fraction == 1:
        given = path.poses[min(segment + int(fraction), len(path.poses) - 1)]
        return PathPoint(path.first + segment, fraction, TimedPose(given.x, given.y, given.yaw, time))
    now = state_on(leg_of(path, segment, side), fraction)
    return PathPoint(path.first + segment, fraction, TimedPose(now.x, now.y, now.yaw, time))
