"""Before the searches: refuse a path that cannot be judged, and see how exactly the rest can be."""

import math
from typing import NamedTuple

import numpy as np

from ..codes import BAD_TIMES, EMPTY_PATH, NON_FINITE, NONE, OUT_OF_RANGE, TOO_FINE, TOO_LARGE
from ..geometry import Array
from ..handle import contents_of
from ..motion import largest_second_difference, sweep_of
from ..runtime.decorators import inline
from ..tolerances import MAX_COORDINATE, ROUNDOFFS_PER_TOLERANCE, roundoff_for
from .queries import Path, leg_of

MAX_POSES = 10_000_000
"""In one path, given or sampled."""

_MAGNITUDE = 2**63 - 1

_NEAR_ORIGIN = 1e8
"""Tolerances. Within so many, a coordinate adds under a millionth of one to the round-off."""


class Inspection(NamedTuple):
    fault: int  # a Reason, or NONE
    roundoff: float  # metres by which a gap may be off
    bend: float  # the poses' largest second difference
    spacing: float  # the farthest that a point moves between samples; NaN if there are none


@inline
def largest_magnitude(values: Array) -> float:
    """NaN if there is one. Magnitudes order as their bits do, and integers compare in vectors."""
    bits, largest = values.view(np.int64), 0
    for index in range(len(bits)):
        largest = max(largest, bits[index] & _MAGNITUDE)
    return np.int64(largest).view(np.float64)  # type: ignore[return-value]


@inline
def samples_in(sweep: float, step: float) -> float:
    return max(-(-sweep // step), 1.0) if step < sweep else 1.0


@inline
def inspect(handle: int, path: Path, step: float) -> Inspection:
    """`step` is 0 unless the path is to be sampled."""
    contents = contents_of(handle)
    if not 0 < len(path.poses) <= MAX_POSES:
        return Inspection(TOO_LARGE if len(path.poses) else EMPTY_PATH, math.nan, math.nan, math.nan)
    # Reading the poses once is enough if their bends cannot take them so far out that round-off would grow.
    count = len(path.poses)
    bend = largest_second_difference(path.poses) if count > 4 else math.inf
    a, b = path.poses[0], path.poses[min(1, count - 1)]
    first_step = max(abs(b.x - a.x), abs(b.y - a.y), abs(b.yaw - a.yaw))
    largest = max(abs(a.x), abs(a.y), abs(a.yaw)) + count * (first_step + count * bend / 2)
    finest = min(contents.tolerance, step or math.inf)
    if not largest <= min(max(contents.extent, finest * _NEAR_ORIGIN), MAX_COORDINATE / 2):
        largest = largest_magnitude(path.poses)
    if not largest <= MAX_COORDINATE:
        return Inspection(OUT_OF_RANGE if largest < math.inf else NON_FINITE, math.nan, math.nan, math.nan)
    # The error of a yaw moves an arc as if the body were as long as its chord.
    lever_arm = contents.body.reach + (_longest_chord(path) if path.arcs else 0.0)
    margin = contents.margin + (largest_magnitude(path.margins) if len(path.margins) else 0.0)
    roundoff = roundoff_for(max(largest, contents.extent) + margin, lever_arm)
    if roundoff * ROUNDOFFS_PER_TOLERANCE > finest:
        return Inspection(TOO_FINE, roundoff, bend, math.nan)
    previous = -MAX_COORDINATE
    for time in path.times:
        if not previous <= time <= MAX_COORDINATE:
            return Inspection(BAD_TIMES, roundoff, bend, math.nan)
        previous = time
    if step == 0:
        return Inspection(NONE, roundoff, bend, math.nan)
    spacing = samples = 0.0
    for segment in range(len(path.poses) - 1):
        sweep = sweep_of(leg_of(path, segment, 1), contents.body.reach)
        own = samples_in(sweep, step)
        spacing = max(spacing, min(sweep / own, step))
        samples += own
    return Inspection(NONE if samples < MAX_POSES else TOO_LARGE, roundoff, bend, spacing)


@inline
def _longest_chord(path: Path) -> float:
    longest = 0.0
    for index in range(len(path.poses) - 1):
        a, b = path.poses[index], path.poses[index + 1]
        longest = max(longest, abs(b.x - a.x) + abs(b.y - a.y))
    return longest
