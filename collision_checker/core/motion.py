"""Where a body is between two poses, and how far it can have moved. Nothing else knows the shape of a leg.

The yaw always turns at a steady rate. The origin goes along the chord or, on a curved leg, along the circular
arc that a steady twist gives it. An arc of length L that turns by t has the acceleration L |t| towards its
centre, with the leg as the unit of time. That is its `bend`. At the share u of a leg the origin is therefore
within bend * u (1 - u) / 2 of the same share of the chord.
"""

import math
from typing import NamedTuple

import numpy as np

from .geometry import (
    Array,
    Point,
    Record,
    length,
    lerp,
    minus,
    record_type,
    rotated,
    scaled,
    shorter_turn,
    transform_of,
    unsigned,
    wrap_large,
)
from .runtime.decorators import helper, inline, kernel
from .runtime.rows import largest_second_difference_of
from .tolerances import HALF_TURN_BAND, NEXT_TO_NOTHING

KNOT = record_type(
    x="f8",  # the robot's origin, less the obstacle's if that moves
    y="f8",
    yaw="f8",  # unwrapped
    other_yaw="f8",
    inflation="f8",  # metres by which the two have grown
    bend="f8",  # of the robot's leg to the next knot
    chord_x="f8",  # of that leg, if it bends
    chord_y="f8",
    time="f8",
    station="f8",  # where among the robot's own knots this is
)
"""Between two knots all changes at a steady rate, but for the bend. Station 2.5 is half way from 2 to 3."""


class MotionSegment(NamedTuple):
    """The motion from one pose to the next."""

    x: float
    y: float
    yaw: float
    chord: Point
    turn: float
    curved: bool


class Trajectory(NamedTuple):
    """Some knots, and bounds on the motion through them."""

    knots: Array
    stride: float  # no leg is longer, and the origin is always within half of this of a knot
    deviation: float  # and within this of a chord
    inflation: float  # the most at any knot


class TimedPose(NamedTuple):
    x: float
    y: float
    yaw: float
    time: float  # NaN if there is none


class MotionState(NamedTuple):
    x: float
    y: float
    yaw: float
    other_yaw: float
    inflation: float


@inline
def turn_between(start: float, end: float, side: int) -> float:
    """The shorter turn. Half a turn has none, and goes to `side`: 1 is left, and -1 right."""
    if abs(end - start) < 3:
        return end - start
    turn = shorter_turn(start, end)
    return turn + side * math.tau if is_half(turn) and turn * side < 0 else turn


@inline
def is_half(turn: float) -> bool:
    return abs(turn) >= math.pi - HALF_TURN_BAND


@inline
def leg_between(a: Record, b: Record, side: int, arc: bool) -> MotionSegment:
    turn = turn_between(a.yaw, b.yaw, side)
    return MotionSegment(a.x, a.y, wrap_large(a.yaw), minus(b, a), turn, arc and abs(turn) > NEXT_TO_NOTHING)


@inline
def _sine(angle: float) -> float:
    return transform_of(0.0, 0.0, angle).sin


@helper
def _bulge(chord: Point, turn: float, share: float) -> Point:
    """From a share of the chord to that share of the arc."""
    part = scaled(chord, _sine(share * turn / 2) / _sine(turn / 2))
    return minus(rotated(part, transform_of(0.0, 0.0, (share - 1) * turn / 2)), scaled(chord, share))


@inline
def state_on(leg: MotionSegment, share: float) -> MotionState:
    aside = _bulge(leg.chord, leg.turn, share) if leg.curved else Point(0.0, 0.0)
    x, y = leg.x + (leg.chord.x * share + aside.x), leg.y + (leg.chord.y * share + aside.y)
    return MotionState(x, y, leg.yaw + leg.turn * share, 0.0, 0.0)


@inline
def part_of(leg: MotionSegment, start: float, end: float) -> MotionSegment:
    a, b = state_on(leg, start), state_on(leg, end)
    return MotionSegment(a.x, a.y, a.yaw, minus(b, a), leg.turn * (end - start), leg.curved)


@inline
def length_of(leg: MotionSegment) -> float:
    """Of the origin's way."""
    return length(leg.chord) * (leg.turn / 2 / _sine(leg.turn / 2) if leg.curved else 1.0)


@inline
def sweep_of(leg: MotionSegment, reach: float) -> float:
    """No point within `reach` of the origin travels farther than this."""
    return length_of(leg) + reach * abs(leg.turn)


@inline
def bend_of(chord: Point, turn: float) -> float:
    """No less than an arc's: up to half a turn, it is at most 1 + turn**2 / 16 times as long as its chord."""
    return length(chord) * (1 + turn * turn / 16) * abs(turn) if abs(turn) > NEXT_TO_NOTHING else 0.0


@inline
def deviation_of(bend: float) -> float:
    """The farthest that a leg is from its chord."""
    return bend / 8


@inline
def largest_deviation(poses: Array) -> float:
    """Of the arcs that join some poses, from their chords."""
    bend = 0.0
    for index in range(len(poses) - 1):
        a, b = poses[index], poses[index + 1]
        bend = max(bend, bend_of(minus(b, a), turn_between(a.yaw, b.yaw, 1)))
    return deviation_of(bend)


@inline
def largest_second_difference(poses: Array) -> float:
    """Of x, y or yaw, among five or more poses; NaN unless all are finite."""
    return largest_second_difference_of(poses.view(np.float64)) + NEXT_TO_NOTHING


@inline
def curve(knot: Record, chord: Point, turn: float) -> None:
    """Make the leg from a knot an arc."""
    knot.bend, knot.chord_x, knot.chord_y = bend_of(chord, turn), chord.x, chord.y


@inline
def leg_at(knots: Array, station: float) -> int:
    return min(int(station), len(knots) - 2)


@inline
def state_of(knot: Record) -> MotionState:
    return MotionState(knot.x, knot.y, knot.yaw, knot.other_yaw, knot.inflation)


@inline
def state_among(knots: Array, station: float) -> MotionState:
    leg = leg_at(knots, station)
    a, b, share = knots[unsigned(leg)], knots[unsigned(leg + 1)], station - leg
    aside = _bulge(Point(a.chord_x, a.chord_y), b.yaw - a.yaw, share) if a.bend > 0 else Point(0.0, 0.0)
    return MotionState(
        lerp(a.x, b.x, share) + aside.x,
        lerp(a.y, b.y, share) + aside.y,
        lerp(a.yaw, b.yaw, share),
        lerp(a.other_yaw, b.other_yaw, share),
        lerp(a.inflation, b.inflation, share),
    )


@helper
def velocity_on(a: Record, b: Record, share: float) -> Point:
    """Of the origin, for each station, on a leg that bends from knot a to knot b."""
    chord, turn = Point(a.chord_x, a.chord_y), b.yaw - a.yaw
    own = rotated(scaled(chord, turn / 2 / _sine(turn / 2)), transform_of(0.0, 0.0, (share - 0.5) * turn))
    return minus(minus(b, a), minus(chord, own))


@kernel
def place_along(path: Array, arc: bool, stations: Array, poses: Array) -> None:
    """Write the pose at each station of a path of two or more poses."""
    for index in range(len(stations)):
        first, pose = leg_at(path, stations[index]), poses[index]
        now = state_on(leg_between(path[first], path[first + 1], 1, arc), stations[index] - first)
        pose.x, pose.y, pose.yaw = now.x, now.y, now.yaw
