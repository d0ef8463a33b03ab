"""A path is followed a span at a time: its knots, and what the broadphase finds around them."""

import math
from typing import NamedTuple

from ..broadphase.index import gather
from ..geometry import (
    Array,
    Box,
    dot,
    empty_box,
    grown,
    including,
    lerp,
    longer_side,
    minus,
    unsigned,
    wrap_large,
)
from ..layers import Layer, moves
from ..motion import (
    TimedPose,
    Trajectory,
    curve,
    deviation_of,
    is_half,
    leg_at,
    part_of,
    state_among,
    turn_between,
)
from ..runtime.decorators import inline
from ..scratch import LONGEST_SPAN, SPAN_AMONG_MOVERS, Scratch, spend
from .queries import Path, PathPoint, leg_of, value_at

_CROWD = 48
"""Finding more than this halves the span, while that still shrinks its box much."""

_WORTH_HALVING = 0.9
"""A part of a segment that still finds this share of what twice that part found is not worth having."""

_SHORTEST_SPAN = 2.0**-30

_FIRST_LOOK = 6.0
"""Metres. A longer span is halved unseen unless it has grown from shorter ones, as a hit may come early."""


class Span(NamedTuple):
    """Whole segments, or a part of one. `start` and `length` count segments."""

    start: float
    length: float
    size: float  # the longer side of the origin's box
    box: Box  # that was looked up
    motion: Trajectory
    half_turn: bool  # it has one, and must be followed on the other side too
    found: int


@inline
def before_first_span(scratch: Scratch) -> Span:
    length = float(LONGEST_SPAN)
    return Span(-length, length, 0.0, empty_box(), Trajectory(scratch.knots, 0.0, 0.0, 0.0), False, 0)


@inline
def next_span(path: Path, side: int, previous: Span, layer: Layer, radius: float, scratch: Scratch) -> Span:
    """The span that follows. The items within `radius` of the origin's way are in `scratch.found`."""
    start, length = previous.start + previous.length, previous.length
    if start / (2 * length) == math.floor(start / (2 * length)):
        length *= 2
    length = min(length, SPAN_AMONG_MOVERS if moves(layer) else LONGEST_SPAN)
    while length > 1 and start + length / 2 >= len(path.poses) - 1:
        length /= 2
    # The time of a point within a segment would be rounded, and a mover misplaced.
    shortest = 1.0 if moves(layer) else _SHORTEST_SPAN
    widest = max(_FIRST_LOOK, 4 * radius, 3 * previous.size) if layer.broadphase.size > _CROWD else math.inf
    before_halving = math.inf
    while True:
        motion, box, half_turn = _load_knots(path, side, start, length, scratch.knots)
        spend(scratch.effort, len(motion.knots))
        if longer_side(box) > widest and length > shortest:
            length /= 2
            continue
        within = radius + motion.inflation
        found, work = gather(layer.broadphase, grown(box, within), scratch.found)
        spend(scratch.effort, work)
        if length < 1 and found > _WORTH_HALVING * before_halving:
            length = shortest = 2 * length
            before_halving = math.inf
        elif found <= _CROWD or longer_side(box) <= 2 * within or length <= shortest:
            return Span(start, length, longer_side(box), grown(box, within), motion, half_turn, found)
        else:
            length, before_halving = length / 2, found


@inline
def _load_knots(
    path: Path, side: int, start: float, length: float, room: Array
) -> tuple[Trajectory, Box, bool]:
    """And a box that holds the origin, and whether there is a half turn."""
    first, last = int(start), len(path.poses) - 1
    knots = room[: max(min(math.ceil(length), last - first), 1) + 1]
    before, half_turn = path.poses[first], False
    yaw = wrap_large(before.yaw)
    for index in range(len(knots)):
        row, knot = unsigned(min(first + index, last)), knots[index]
        pose = path.poses[row]
        turn = turn_between(before.yaw, pose.yaw, side)
        before, yaw = pose, yaw + turn
        half_turn |= is_half(turn)
        knot.x, knot.y, knot.yaw = pose.x, pose.y, yaw
        knot.other_yaw = knot.bend = 0.0
        knot.inflation = path.margins[row] if len(path.margins) else 0.0
        knot.time = path.times[row] if len(path.times) else math.nan
    if length < 1:
        a, b, opens = knots[0], knots[1], start - first
        leg = part_of(leg_of(path, first, side), opens, opens + length)
        a.x, a.y, a.yaw = leg.x, leg.y, leg.yaw
        b.x, b.y, b.yaw = leg.x + leg.chord.x, leg.y + leg.chord.y, leg.yaw + leg.turn
        a.inflation, b.inflation = (
            lerp(a.inflation, b.inflation, opens),
            lerp(a.inflation, b.inflation, opens + length),
        )

    box, inflation = including(empty_box(), knots[0]), knots[0].inflation
    stride = bend = 0.0
    for index in range(len(knots) - 1):
        a, b = knots[unsigned(index)], knots[unsigned(index + 1)]
        if path.arcs:
            curve(a, minus(b, a), b.yaw - a.yaw)
            bend = max(bend, a.bend)
        box = including(box, b)
        stride = max(stride, dot(minus(b, a), minus(b, a)))
        inflation = max(inflation, b.inflation)
    deviation = deviation_of(bend)
    return (
        Trajectory(knots, math.sqrt(stride) + 2 * deviation, deviation, inflation),
        grown(box, deviation),
        half_turn,
    )


@inline
def point_in(path: Path, span: Span, station: float, time: float) -> PathPoint:
    """At a station among the span's knots. `time` is NaN if it is to follow from that."""
    leg, whole = leg_at(span.motion.knots, station), int(span.start)
    fraction = span.start - whole + (station - leg) * min(span.length, 1.0)
    now = state_among(span.motion.knots, station)
    time = value_at(path.times, whole + leg, fraction, math.nan) if math.isnan(time) else time
    return PathPoint(path.first + whole + leg, fraction, TimedPose(now.x, now.y, now.yaw, time))
