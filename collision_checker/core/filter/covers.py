"""A run of poses is covered by eight rectangles, one to a lane, which say what it passes and where.

Each rectangle holds the body throughout an eighth of the run. It lies along the yaw in the middle of that
eighth, and is measured from every pose, between which the origin and the yaw are linear. On a smooth run the
ends are enough: over n segments, a number whose second differences are within b keeps within b n^2 / 8 of its
chord. Turned by t, a point (x, y) of the body moves at most |x| t^2 / 2 + |y| t along x, and likewise along
y.

float32 misplaces a rectangle by less than it does a gap (see `segments.py`), but for the yaws: one of size a
is off by up to 4 u a, and turns lengths of up to the run's size. That is the run's `error`. A distance from a
rectangle is also off by ERROR_PER_METRE of itself.
"""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import Array, Point, Record, Transform, length, minus, record_type, to_world, unrotated
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import (
    ERROR_PER_METRE,
    Segments,
    segments_from,
    slabs_to_rectangle,
    square_to_rectangle,
)
from ..runtime.decorators import inline
from ..runtime.lanes import (
    LANES,
    Lanes,
    below,
    greatest,
    if_less,
    lanes_at,
    leading_zeros,
    least,
    lowest_bit,
    maximum,
    minimum,
    rint,
    spread,
    store_lanes,
    strided_lanes,
)

RUN = record_type(
    first="i8",  # pose
    segments="i8",
    leader="i8",  # the first run of the same path
    floor="f8",  # the largest margin in the run, with the deviation of its arcs and the round-off
    roundoff="f8",
    bend="f8",  # the poses' largest second difference; then the largest change of a point's velocity
    # What the filter finds:
    is_free="?",  # that is proved
    doubtful="?",  # it could not follow the run or, if that is free, find its closest approach
    station="f8",  # of what may be the first contact, or of the closest approach; inf if there is none
    until="f8",  # no contact lies beyond this
    gap="f8",  # at that station
    limit="f8",  # a leader's: the least gap of all its runs, or else how far they have looked
    layer="i8",
    piece="i4",  # that may be the nearest at the station, or NOWHERE
    side="i4",  # by the number of the vertex at its end
    other_piece="i4",  # the same again, or another
    other_side="i4",
    is_alone="?",  # no third may be
    work="i8",
    # Its own:
    stride="i8",  # segments from one rectangle's start to the next
    error="f8",  # of the cover
    block="i8",  # that holds the piece, until that is named; or NOWHERE
    lanes="i8",  # a bit for each of its edges that may be the nearest
    gap_error="f8",
    within="f8",  # how far from its cover it looks; NaN for not at all
    probes="i8",
    earliest="f8",  # of the stations at which it may meet a block
    least_bound="f8",  # of its blocks
    **dict.fromkeys(["xmin", "ymin", "xmax", "ymax"], "f8"),
)

COVER = 6 * LANES
"""Numbers in a cover, which has its origin at the run's first pose."""

_LARGEST = 64.0
"""Metres. A run of longer steps has too much in its box."""

_SMOOTH = 0.08
"""Metres or radians from its chord, within which an eighth of a run need not be measured."""

_LARGEST_YAW = 1e4
_NEARLY_HALF_A_TURN = 3.0
_UNIT = 2.0**-24
ERROR_PER_RADIAN = 4 * _UNIT
_DIAGONAL = 1.4143


class Extent(NamedTuple):
    """How far the origin goes along and across each rectangle, and how far the body turns."""

    behind: Lanes
    ahead: Lanes
    right: Lanes
    left: Lanes
    turn: Lanes  # from the rectangle's yaw
    spin: Lanes  # in one segment


class Cover(NamedTuple):
    x: Lanes
    y: Lanes
    cos: Lanes
    sin: Lanes
    half_x: Lanes
    half_y: Lanes


@inline
def wrapped(angle: Lanes) -> Lanes:
    return angle - rint(angle * (1 / math.tau)) * math.tau


@inline
def cos_and_sin(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Of an angle within half a turn, to 12 u: Taylor's series for half of it, and then the double angle."""
    half = angle * 0.5
    q = half * half
    qq = q * q
    sin = half * (
        (1.0 - q * (1 / 6)) + qq * ((1 / 120 - q * (1 / 5040)) + qq * (1 / 362880 - q * (1 / 39916800)))
    )
    cos = (1.0 - q * 0.5) + qq * (
        (1 / 24 - q * (1 / 720)) + qq * ((1 / 40320 - q * (1 / 3628800)) + qq * (1 / 479001600))
    )
    return cos * cos - sin * sin, (sin + sin) * cos


@inline
def lever_of(body: Rectangle) -> float:
    """Of its farthest corner from the origin."""
    return length(Point(abs(body.middle.x) + body.half.x, abs(body.middle.y) + body.half.y))


@inline
def stations_of(run: Record, lanes: int) -> tuple[float, float]:
    """From the first of some rectangles to the last, or backwards if there is none.

    Each shares a segment with the next, and the last ends with the run.
    """
    span = run.stride + 1
    first, last = lowest_bit(lanes | 1 << LANES) * run.stride, (63 - leading_zeros(lanes)) * run.stride + span
    # As floats, since LLVM would branch for the lesser of two integers.
    return min(float(first), float(run.segments - span)), min(float(last), float(run.segments))


@inline
def _poses_at(numbers: Array, run: Record, offset: int, origin: Record) -> tuple[Lanes, Lanes, Lanes]:
    """So many poses into each rectangle."""
    first, stride, last = 3 * (run.first + offset), 3 * run.stride, 3 * (run.segments - run.stride - 1)
    return (
        strided_lanes(numbers, first, stride, last, origin.x),
        strided_lanes(numbers, first + 1, stride, last, origin.y),
        strided_lanes(numbers, first + 2, stride, last, 0.0),
    )


@inline
def _heading(yaw: Lanes) -> Transform:
    cos, sin = cos_and_sin(wrapped(yaw))
    return Transform(0.0, 0.0, cos, sin)


@inline
def _extent_by_ends(
    numbers: Array, run: Record, origin: Record, deviation: float
) -> tuple[Lanes, Transform, Extent]:
    ax, ay, a_yaw = _poses_at(numbers, run, 0, origin)
    bx, by, b_yaw = _poses_at(numbers, run, run.stride + 1, origin)
    yaw, turn = (a_yaw + b_yaw) * 0.5, abs(b_yaw - a_yaw) * 0.5 + deviation
    heading, aside = _heading(yaw), _DIAGONAL * deviation
    a, b = unrotated(Point(ax, ay), heading), unrotated(Point(bx, by), heading)
    behind, ahead = minimum(a.x, b.x) - aside, maximum(a.x, b.x) + aside
    right, left = minimum(a.y, b.y) - aside, maximum(a.y, b.y) + aside
    return yaw, heading, Extent(behind, ahead, right, left, turn, turn + turn)


@inline
def _extent_by_poses(
    numbers: Array, run: Record, origin: Record, lever: float
) -> tuple[Lanes, Transform, Extent]:
    """It also measures the run's bend again, since a yaw may only have wrapped."""
    yaw = _poses_at(numbers, run, (run.stride + 1) // 2, origin)[2]
    heading = _heading(yaw)
    x, y, angle = _poses_at(numbers, run, 0, origin)
    place, turn = unrotated(Point(x, y), heading), wrapped(angle - yaw)
    behind = ahead = place.x
    right = left = place.y
    spin = bend = most_spin = spread(0.0)
    step, most_turn = Point(spin, spin), abs(turn)
    for offset in range(1, run.stride + 2):
        x, y, angle = _poses_at(numbers, run, offset, origin)
        next_place, next_turn = unrotated(Point(x, y), heading), wrapped(angle - yaw)
        next_step, next_spin = minus(next_place, place), next_turn - turn
        if offset > 1:
            bend = maximum(
                bend, abs(next_step.x - step.x) + abs(next_step.y - step.y) + abs(next_spin - spin) * lever
            )
        place, turn = next_place, next_turn
        step, spin = next_step, next_spin
        behind, ahead = minimum(behind, place.x), maximum(ahead, place.x)
        right, left = minimum(right, place.y), maximum(left, place.y)
        most_turn, most_spin = maximum(most_turn, abs(turn)), maximum(most_spin, abs(spin))
    sizes = maximum(abs(behind), abs(ahead)) + maximum(abs(right), abs(left)) + (abs(yaw) + math.tau) * lever
    run.bend = greatest(bend * (1 + 2.0**-10) + sizes * (32 * _UNIT))
    return yaw, heading, Extent(behind, ahead, right, left, most_turn, most_spin)


@inline
def measure_cover(poses: Array, run: Record, body: Rectangle, cover: Array) -> None:
    """Write the cover, and the run's bend. It needs two segments."""
    numbers, origin, lever = poses.view(np.float64), poses[run.first], lever_of(body)
    run.stride = (run.segments + LANES - 2) // LANES
    span, bend = run.stride + 1, run.bend + run.roundoff
    deviation = bend * span * span / 8
    if deviation < _SMOOTH:
        yaw, heading, extent = _extent_by_ends(numbers, run, origin, deviation)
        run.bend = bend * (_DIAGONAL + lever)
    else:
        yaw, heading, extent = _extent_by_poses(numbers, run, origin, lever)
    behind, ahead, right, left, most_turn, most_spin = extent

    arm_x, arm_y = abs(body.middle.x) + body.half.x, abs(body.middle.y) + body.half.y
    half_x = minimum(most_turn * (most_turn * (arm_x / 2) + arm_y) + body.half.x, lever + abs(body.middle.x))
    half_y = minimum(most_turn * (most_turn * (arm_y / 2) + arm_x) + body.half.y, lever + abs(body.middle.y))
    half_x, half_y = half_x + (ahead - behind) * 0.5, half_y + (left - right) * 0.5
    x, y = to_world(
        Point((ahead + behind) * 0.5 + body.middle.x, (left + right) * 0.5 + body.middle.y), heading
    )
    for row, lanes in enumerate((x, y, heading.cos, heading.sin, half_x, half_y)):
        store_lanes(cover, row * LANES, lanes)

    run.error = greatest(if_less(most_spin, _NEARLY_HALF_A_TURN, abs(yaw) + most_turn, math.inf))


@inline
def bound_cover(cover: Cover, origin: Record, lever: float, run: Record) -> None:
    """Write the run's box and error. Until then, that holds its largest yaw."""
    x, y, cos, sin, half_x, half_y = cover
    wide, high = abs(cos) * half_x + abs(sin) * half_y, abs(sin) * half_x + abs(cos) * half_y
    run.xmin, run.xmax = origin.x + least(x - wide), origin.x + greatest(x + wide)
    run.ymin, run.ymax = origin.y + least(y - high), origin.y + greatest(y + high)
    size, largest_yaw = run.xmax - run.xmin + run.ymax - run.ymin + 2 * lever, run.error + math.tau
    run.error = size * (ERROR_PER_METRE + ERROR_PER_RADIAN * largest_yaw) + run.roundoff
    run.doubtful = not (size < _LARGEST and largest_yaw < _LARGEST_YAW)


@inline
def look_within(run: Record, body: Rectangle, gap: float) -> None:
    run.within, run.probes = math.nan if run.doubtful else gap + body.radius + run.error, 0


@inline
def cover_at(covers: Array, run: int) -> Cover:
    at = COVER * run
    return Cover(
        lanes_at(covers, at),
        lanes_at(covers, at + LANES),
        lanes_at(covers, at + 2 * LANES),
        lanes_at(covers, at + 3 * LANES),
        lanes_at(covers, at + 4 * LANES),
        lanes_at(covers, at + 5 * LANES),
    )


@inline
def slabs_to_cover(cover: Cover, edge: Segments) -> Lanes:
    """At most the gap from each rectangle to one edge."""
    return slabs_to_rectangle(segments_from(cover, edge), Point(cover.half_x, cover.half_y))


@inline
def lanes_near(cover: Cover, centre: Point, radius: float) -> int:
    """A bit for each rectangle that comes within a radius of a point."""
    x, y = unrotated(minus(Point(spread(centre.x), spread(centre.y)), cover), cover)
    return below(square_to_rectangle(x, y, Point(cover.half_x, cover.half_y)), radius * radius)
