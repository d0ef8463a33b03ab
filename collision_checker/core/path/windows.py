"""A path is followed a window at a time: its knots, its swept box, and what the broadphase finds there."""

import math
from typing import NamedTuple

from ..broadphase.index import gather
from ..geometry import (
    Array,
    Box,
    Point,
    Record,
    box_around,
    dot,
    grown,
    including,
    lerp,
    longer_side,
    minus,
    unsigned,
    wrap_large,
)
from ..layers import WINDOW, WINDOW_AMONG_MOVERS, Layer, Query, Spot, moves
from ..motion import (
    Leg,
    Legs,
    bend_of,
    curve,
    is_half,
    leg_at,
    leg_between,
    moment_at,
    part_of,
    stray_of,
    turn_between,
)
from ..runtime.decorators import inline
from ..tolerances import LARGE_YAW

_CROWD = 48
"""Finding more than this halves the window, while that still shrinks its box much."""

_WORTH_HALVING = 0.9
"""A part of a segment that still finds this share of what twice that part found is not worth having."""

_SHORTEST_SPAN = 2.0**-30


_FIRST_LOOK = 6.0
"""Metres. A longer window is halved unseen unless it has grown from shorter ones, as a hit may come early."""

_MOST_SKIPPED = 8
MOST_SAMPLES = 32
"""Poses of a window, after its first, that stand for all."""


class Window(NamedTuple):
    """Whole segments, or a part of one. `start` and `span` count segments from the job's first pose."""

    start: float
    span: float
    size: float  # the longer side of its box
    found: int
    skip: int  # looking at every so many poses is enough for a first sifting,
    pad: float  # as the origin is within this of one of those, with the margins and arcs allowed for


class Course(NamedTuple):
    """A way to follow a job's path."""

    poses: Array
    times: Array
    margins: Array  # empty if they do not count
    arcs: bool
    side: int  # to which half turns go


@inline
def course_of(query: Query, job: Record, with_margins: bool, side: int) -> Course:
    rows = slice(job.first, job.last + 1)
    margins = query.margins[rows] if with_margins else query.margins[:0]
    return Course(query.poses[rows], query.times[rows], margins, query.arcs, side)


@inline
def leg_of(course: Course, segment: int, job: Record) -> Leg:
    """A half turn marks the job, to be followed again on the other side."""
    following = course.poses[min(segment + 1, len(course.poses) - 1)]
    leg = leg_between(course.poses[segment], following, course.side, course.arcs)
    job.half_turn |= is_half(leg.turn)
    return leg


@inline
def value_at(values: Array, segment: int, fraction: float, otherwise: float) -> float:
    """A time or a margin, between those of two poses."""
    if len(values) == 0:
        return otherwise
    start, end = values[segment], values[min(segment + 1, len(values) - 1)]
    return end if fraction == 1 else min(lerp(start, end, fraction), max(start, end))


@inline
def margin_at(query: Query, job: Record, segment: int, fraction: float) -> float:
    return query.margin + value_at(query.margins[job.first : job.last + 1], segment, fraction, 0.0)


@inline
def covered(start: float, span: float) -> slice:
    return slice(int(start), int(start) + math.ceil(span) + 1)


@inline
def _part(course: Course, start: float, span: float, job: Record) -> Leg:
    return part_of(leg_of(course, int(start), job), start % 1, start % 1 + span)


@inline
def _box_of(course: Course, start: float, span: float, skip: int, job: Record) -> tuple[Box, float]:
    """A box, and how far the origin may stray from it by the arcs."""
    if span < 1:
        leg = _part(course, start, span, job)
        box = including(box_around(leg, 0.0), Point(leg.x + leg.chord.x, leg.y + leg.chord.y))
        return box, stray_of(bend_of(leg.chord, leg.turn)) if leg.curved else 0.0
    poses, index, bend = course.poses[covered(start, span)], 0, 0.0
    box = box_around(poses[-1], 0.0)
    while index < len(poses):
        box, index = including(box, poses[unsigned(index)]), index + skip
    for index in range(len(poses) - 1 if course.arcs else 0):
        a, b = poses[index], poses[index + 1]
        bend = max(bend, bend_of(minus(b, a), turn_between(a.yaw, b.yaw, 1)))
    job.work -= len(poses)
    return grown(box, skip * job.stride / 2 if skip > 1 else 0.0), stray_of(bend)


@inline
def _largest(values: Array) -> float:
    largest = 0.0
    for index in range(len(values)):
        largest = max(largest, values[index])
    return largest


@inline
def before_first_window() -> Window:
    return Window(-float(WINDOW), float(WINDOW), 0.0, 0, 1, 0.0)


@inline
def next_window(
    course: Course, job: Record, previous: Window, layer: Layer, radius: float, found: Array
) -> Window:
    """The window that follows, with the items within `radius` of it."""
    start, span = previous.start + previous.span, previous.span
    skip = _MOST_SKIPPED
    while skip > 1 and skip * job.stride > radius:
        skip >>= 1
    longest = WINDOW_AMONG_MOVERS if moves(layer) else min(WINDOW, MOST_SAMPLES * skip)
    span = min(2 * span if span < longest and start % (2 * span) == 0 else span, longest)
    # The time of a point within a segment would be rounded, and a mover misplaced.
    shortest, before_halving = 1.0 if moves(layer) else _SHORTEST_SPAN, math.inf
    widest = max(_FIRST_LOOK, 4 * radius, 3 * previous.size) if layer.broadphase.size > _CROWD else math.inf
    while True:
        box, stray = _box_of(course, start, span, skip, job)
        box = grown(box, stray)
        if longer_side(box) > widest and span > shortest:
            span /= 2
            continue
        within = radius + _largest(course.margins[covered(start, span)])
        count, work = gather(layer.broadphase, grown(box, within), found)
        job.work -= 1 + work
        if span < 1 and count > _WORTH_HALVING * before_halving:
            span = shortest = 2 * span
            before_halving = math.inf
        elif count <= _CROWD or longer_side(box) <= 2 * within or span <= shortest:
            pad = skip * job.stride / 2 + stray + (within - radius if len(course.margins) else 0.0)
            return Window(start, span, longer_side(box), count, skip, pad)
        else:
            span, before_halving = span / 2, count


@inline
def load_knots(course: Course, job: Record, window: Window, knots: Array) -> Legs:
    rows = covered(window.start, window.span)
    poses, margins = course.poses[rows], course.margins[rows]
    count, stride = max(len(poses), 2), job.stride**2
    for index in range(len(poses)):
        pose, knot = poses[index], knots[index]
        knot.x, knot.y, knot.yaw, knot.other_yaw, knot.inflation, knot.bend = (
            pose.x,
            pose.y,
            pose.yaw,
            0.0,
            0.0,
            0.0,
        )
    if len(poses) == 1:
        knots[1] = knots[0]
    turn = job.stride  # as a bound for both, that is close enough where all steps are short
    if window.skip == 1 or turn >= 3:
        stride = turn = 0.0
        for index in range(len(poses) - 1):
            a, b = poses[unsigned(index)], poses[unsigned(index + 1)]
            stride, turn = max(stride, dot(minus(b, a), minus(b, a))), max(turn, abs(b.yaw - a.yaw))
    if turn >= 3 or abs(knots[0].yaw) > LARGE_YAW:
        knots[0].yaw = wrap_large(knots[0].yaw)
        for index in range(count - 1):
            knots[index + 1].yaw = knots[index].yaw + leg_of(course, rows.start + index, job).turn
    for index in range(count if len(margins) else 0):
        knots[index].inflation = margins[min(index, len(margins) - 1)]
    if window.span < 1:
        leg, a, b = _part(course, window.start, window.span, job), knots[0], knots[1]
        a.x, a.y, a.yaw = leg.x, leg.y, leg.yaw
        b.x, b.y, b.yaw = leg.x + leg.chord.x, leg.y + leg.chord.y, leg.yaw + leg.turn
        a.inflation, b.inflation = (
            lerp(a.inflation, b.inflation, window.start % 1),
            lerp(a.inflation, b.inflation, window.start % 1 + window.span),
        )
        stride = dot(leg.chord, leg.chord)
    bend = 0.0
    for index in range(count - 1 if course.arcs else 0):
        a, b = knots[index], knots[index + 1]
        curve(a, minus(b, a), b.yaw - a.yaw)
        bend = max(bend, a.bend)
    return Legs(knots[:count], math.sqrt(stride) + 2 * stray_of(bend), stray_of(bend), _largest(margins))


@inline
def spot_at(course: Course, window: Window, knots: Array, station: float, time: float) -> Spot:
    """`time` is NaN if it is to follow from the station."""
    leg, whole = leg_at(knots, station), int(window.start)
    fraction = window.start - whole + (station - leg) * min(window.span, 1.0)
    now = moment_at(knots, station)
    time = value_at(course.times, whole + leg, fraction, math.nan) if math.isnan(time) else time
    return Spot(whole + leg, fraction, now.x, now.y, now.yaw, time)


@inline
def set_times(course: Course, window: Window, time_offset: float, knots: Array) -> None:
    times = course.times[covered(window.start, window.span)]
    for index in range(len(knots)):
        knots[index].time = times[min(index, len(times) - 1)] + time_offset
