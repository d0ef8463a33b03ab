"""A path is followed a window at a time: its knots, its swept box, and what the broadphase finds there."""

import math
from typing import NamedTuple

from ...broadphase.index import gather
from ...geometry import (
    Array,
    Box,
    Point,
    Record,
    box_around,
    dot,
    empty_box,
    grown,
    including,
    lerp,
    longer_side,
    minus,
    shorter_turn,
    tame,
)
from ...jit import inline
from ...tolerances import HALF_TURN_BAND
from ..state import WINDOW, WINDOW_AMONG_MOVERS, Layer, Query, Spot, moves
from ..sweep.advancement import Legs, leg_at, moment_at

_CROWD = 48
"""Finding more than this halves the window, while that still shrinks its box much."""

_WORTH_HALVING = 0.9
"""A part of a segment that still finds this share of what twice that part found is not worth having."""

_SHORTEST_SPAN = 2.0**-30


class Window(NamedTuple):
    """Whole segments, or a part of one. `start` and `span` count segments from the job's first pose."""

    start: float
    span: float
    found: int


@inline
def turn_between(start: float, end: float, side: int, job: Record) -> float:
    """The shorter turn. Half a turn has none: it goes to `side`, and the job is marked for the other."""
    if abs(end - start) < 3:
        return end - start
    turn = shorter_turn(start, end)
    if abs(turn) < math.pi - HALF_TURN_BAND:
        return turn
    job.half_turn = True
    return turn if turn * side > 0 else turn + side * math.tau


@inline
def _covered(job: Record, start: float, span: float) -> slice:
    first = job.first + int(start)
    return slice(first, min(first + math.ceil(span), job.last) + 1)


@inline
def _along(poses: Array, fraction: float) -> Point:
    return Point(lerp(poses[0].x, poses[-1].x, fraction), lerp(poses[0].y, poses[-1].y, fraction))


@inline
def _box_of(poses: Array, start: float, span: float) -> Box:
    if span < 1:
        return including(box_around(_along(poses, start % 1), 0.0), _along(poses, start % 1 + span))
    box = empty_box()
    for index in range(len(poses)):
        box = including(box, poses[index])
    return box


@inline
def before_first_window() -> Window:
    return Window(-float(WINDOW), float(WINDOW), 0)


@inline
def next_window(
    query: Query, job: Record, previous: Window, layer: Layer, radius: float, found: Array
) -> Window:
    """The window that follows, with the items within `radius` of it."""
    start, span = previous.start + previous.span, previous.span
    longest = WINDOW_AMONG_MOVERS if moves(layer) else WINDOW
    span = min(2 * span if span < longest and start % (2 * span) == 0 else span, longest)
    # The time of a point within a segment would be rounded, and a mover misplaced.
    shortest, before_halving = 1.0 if moves(layer) else _SHORTEST_SPAN, math.inf
    while True:
        poses = query.poses[_covered(job, start, span)]
        box = _box_of(poses, start, span)
        count, work = gather(layer.broadphase, grown(box, radius), found)
        job.work -= len(poses) + work
        if span < 1 and count > _WORTH_HALVING * before_halving:
            span = shortest = 2 * span
            before_halving = math.inf
        elif count <= _CROWD or longer_side(box) <= 2 * radius or span <= shortest:
            return Window(start, span, count)
        else:
            span, before_halving = span / 2, count


@inline
def load_knots(query: Query, job: Record, window: Window, side: int, knots: Array) -> Legs:
    poses = query.poses[_covered(job, window.start, window.span)]
    yaw, stride = tame(poses[0].yaw), 0.0
    count = max(len(poses), 2)
    for index in range(count):
        previous, pose, knot = poses[max(index - 1, 0)], poses[min(index, len(poses) - 1)], knots[index]
        yaw += turn_between(previous.yaw, pose.yaw, side, job)
        stride = max(stride, dot(minus(pose, previous), minus(pose, previous)))
        knot.x, knot.y, knot.yaw = pose.x, pose.y, yaw
    if window.span < 1:
        a, b = moment_at(knots[:2], window.start % 1), moment_at(knots[:2], window.start % 1 + window.span)
        knots[0].x, knots[0].y, knots[0].yaw, knots[1].x, knots[1].y, knots[1].yaw = a[:3] + b[:3]
    return Legs(knots[:count], math.sqrt(stride) * min(window.span, 1.0))


@inline
def time_at(query: Query, job: Record, segment: int, fraction: float) -> float:
    if len(query.times) == 0:
        return math.nan
    end = query.times[min(segment + 1, job.last)]
    return end if fraction == 1 else min(lerp(query.times[segment], end, fraction), end)


@inline
def spot_at(query: Query, job: Record, window: Window, knots: Array, station: float, time: float) -> Spot:
    """`time` is NaN if it is to follow from the station."""
    leg, whole = leg_at(knots, station), int(window.start)
    segment, fraction = (
        job.first + whole + leg,
        window.start - whole + (station - leg) * min(window.span, 1.0),
    )
    now = moment_at(knots, station)
    time = time_at(query, job, segment, fraction) if math.isnan(time) else time
    return Spot(segment, fraction, now.x, now.y, now.yaw, time)


@inline
def set_times(query: Query, job: Record, window: Window, time_offset: float, knots: Array) -> None:
    times = query.times[_covered(job, window.start, window.span)]
    for index in range(len(knots)):
        knots[index].time = times[min(index, len(times) - 1)] + time_offset
