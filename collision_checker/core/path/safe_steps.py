"""How far a body may go before the empty slab between two pieces has lost a given width.

Hold the slab's direction n still. Later, it has lost at most

    n . (the robot's displacement, less the obstacle's) + each one's lever arm * |its turn| + their growth,

since a point at distance r from an axis moves no more than r per radian. That loss is convex between knots,
so it stays under the chord through its values there, or under one steeper by half the bend on an arc.
Without turning, this bound is exact.

A turn is bounded more closely while one vertex stays ahead of the others. Turned by t, a vector w gains at
most t (w x n) + |w| t^2 / 2 along n. If that vertex is the obstacle's, the slab lies along a side of the
robot and is best turned with it. Then w leads from the robot's origin to the vertex, and changes as it moves.
Either way the loss is a parabola on each leg, and a step falls short only by terms of second order.
For that an arc is taken along its tangent, which it leaves by no more than bend * u^2 / 2.
Without this pivot, the clearance of the benchmark's true arcs takes 1.45 times as long.
"""

import math
from typing import NamedTuple

from ..geometry import (
    Array,
    Point,
    Record,
    Transform,
    cross,
    dot,
    length,
    lerp,
    minus,
    scaled,
    unrotated,
    unsigned,
)
from ..motion import MotionState, state_of, velocity_on
from ..pieces import Convex
from ..runtime.decorators import inline
from ..tolerances import EPSILON, PARABOLA_SHARE

NEVER = math.inf

_MOST_TURN = 0.5
"""Radians for which a pivot is used. Farther on, its second-order term is no gain."""

_NEGLIGIBLE = 0.01
"""Of a step."""


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


class PiecePair(NamedTuple):
    a: Convex
    b: Convex
    set_back: Point  # b is taken to be moved by this, in its own frame
    bound: Circle  # holds b throughout
    knots: Array
    speed: float  # the most that the origin moves for each station
    low: float  # the stations between which they may come close
    high: float


class Slab(NamedTuple):
    now: MotionState
    gap: float
    normal: Point  # in the world's frame
    at: Transform  # of a in b's frame
    local_normal: Point  # likewise


class Pivot(NamedTuple):
    """The vertex at which a slab is narrowest."""

    lever: float  # w x n
    radius: float  # no less than |w|
    turns_with_robot: float  # 1 or 0
    most_turn: float  # up to which no other vertex takes over


@inline
def _foremost(points: Array, origin: Point, direction: Point) -> tuple[Point, float]:
    """The point farthest along a direction, from `origin`, and its lead on the next."""
    best, farthest, second = 0, -math.inf, -math.inf
    for index in range(len(points)):
        along = dot(minus(points[index], origin), direction)
        best = index if along > farthest else best
        farthest, second = max(farthest, along), max(second, min(farthest, along))
    return minus(points[unsigned(best)], origin), farthest - second


@inline
def turns_matter(pair: PiecePair, slab: Slab, room: float, safe: float) -> bool:
    """Whether a pivot, which bounds only the robot's turn, could gain much on a step that ends at `safe`."""
    if not pair.low < safe < pair.high:
        return False
    a, b = pair.knots[unsigned(int(safe))], pair.knots[unsigned(int(safe) + 1)]
    turn = lerp(a.yaw, b.yaw, safe - int(safe)) - slab.now.yaw
    others = pair.b.lever_arm * abs(lerp(a.other_yaw, b.other_yaw, safe - int(safe)) - slab.now.other_yaw)
    return a.bend > 0 or pair.a.lever_arm * abs(turn) > _NEGLIGIBLE * room + others


@inline
def pivot_of(pair: PiecePair, slab: Slab) -> Pivot:
    n, own_n = slab.local_normal, unrotated(slab.local_normal, slab.at)
    own, own_lead = _foremost(pair.a.points, Point(0.0, 0.0), own_n)
    other, other_lead = _foremost(pair.b.points, Point(slab.at.x, slab.at.y), Point(-n.x, -n.y))
    if own_lead >= other_lead:
        lever, arm = cross(own, own_n), pair.a.lever_arm
        return Pivot(lever, arm, 0.0, min(_MOST_TURN, own_lead / (arm + abs(lever) + EPSILON)))
    width = 2 * pair.bound.radius + EPSILON
    farthest = length(minus(pair.bound, slab.now)) + pair.bound.radius + pair.speed * (pair.high - pair.low)
    return Pivot(cross(other, n), farthest, 1.0, min(_MOST_TURN, other_lead / width))


@inline
def _loss_but_for_turn(pair: PiecePair, slab: Slab, then: Record) -> float:
    others = pair.b.lever_arm * abs(then.other_yaw - slab.now.other_yaw) + (
        then.inflation - slab.now.inflation
    )
    return dot(slab.normal, minus(then, slab.now)) + others


@inline
def _next_knot(station: float, way: int) -> int:
    return int(station) + 1 if way > 0 else math.ceil(station) - 1


@inline
def _end_knot(pair: PiecePair, way: int) -> int:
    """The first that need not be reached."""
    return math.ceil(pair.high) + 1 if way > 0 else int(pair.low) - 1


@inline
def _swerve(pair: PiecePair, previous: float, knot: int, way: int) -> float:
    """At the share u of the way to a knot, an arc is within this * u (1 - u) of its chord, and this * u^2 of
    its tangent.
    """
    return pair.knots[unsigned(knot - (way > 0))].bend * (knot - previous) ** 2 / 2


@inline
def _short_of(previous: float, knot: int, share: float, way: int) -> float:
    reached = lerp(previous, knot, share)
    return reached - way * EPSILON * reached  # never rounded beyond what was proved


@inline
def safe_by_lever_arm(pair: PiecePair, station: float, slab: Slab, room: float, way: int) -> float:
    """The station, going forward (`way` 1) or back (-1), up to which the slab loses less than `room`."""
    knot, end, previous, previous_loss = _next_knot(station, way), _end_knot(pair, way), station, 0.0
    while knot * way < end * way:
        then = pair.knots[unsigned(knot)]
        loss = _loss_but_for_turn(pair, slab, then) + pair.a.lever_arm * abs(then.yaw - slab.now.yaw)
        steepest = loss + _swerve(pair, previous, knot, way)
        if steepest >= room:
            return _short_of(previous, knot, (room - previous_loss) / (steepest - previous_loss), way)
        previous, previous_loss, knot = float(knot), loss, knot + way
    return way * NEVER


@inline
def _about_pivot(pair: PiecePair, slab: Slab, pivot: Pivot, then: Record) -> tuple[float, float, float]:
    """The turn, the lever and the loss at a moment."""
    turn = then.yaw - slab.now.yaw
    lever = pivot.lever + pivot.turns_with_robot * cross(slab.normal, minus(then, slab.now))
    return turn, lever, _loss_but_for_turn(pair, slab, then) + turn * (lever + pivot.radius / 2 * turn)


@inline
def safe_by_pivot(
    pair: PiecePair, station: float, slab: Slab, pivot: Pivot, room: float, way: int, safe: float
) -> float:
    """Likewise, going on from a station that is `safe` already."""
    if not pair.low < safe < pair.high or (safe - station) * way < 0:
        return safe
    knot, end, room = _next_knot(safe, way), _end_knot(pair, way), room * PARABOLA_SHARE
    previous = station if knot == _next_knot(station, way) else float(knot - way)
    start = slab.now if previous == station else state_of(pair.knots[unsigned(knot - way)])
    while knot * way < end * way:
        turn, lever, loss = _about_pivot(pair, slab, pivot, start)
        share = 0.0
        if loss < room and abs(turn) < pivot.most_turn:
            swerve = _swerve(pair, previous, knot, way)
            next_turn, next_lever, next_loss = _about_pivot(
                pair, slab, pivot, _ahead(pair, start, previous, knot, way)
            )
            spin = next_turn - turn
            square = spin * (next_lever - lever + pivot.radius / 2 * spin)
            share = _first_root(square + swerve, next_loss - loss - square, room - loss)
            if abs(next_turn) > pivot.most_turn:
                share = min(share, (math.copysign(pivot.most_turn, spin) - turn) / spin)
        if not share >= 1:
            reached = _short_of(previous, knot, share, way)
            return reached if (reached - safe) * way > 0 else safe
        start, previous, knot = state_of(pair.knots[unsigned(knot)]), float(knot), knot + way
    return way * NEVER


@inline
def _ahead(pair: PiecePair, start: MotionState, previous: float, knot: int, way: int) -> MotionState:
    """The moment at a knot, if the origin went straight on from the start."""
    leg, then = knot - (way > 0), state_of(pair.knots[unsigned(knot)])
    if pair.knots[unsigned(leg)].bend == 0:
        return then
    move = scaled(velocity_on(pair.knots[leg], pair.knots[leg + 1], previous - leg), knot - previous)
    return MotionState(start.x + move.x, start.y + move.y, then.yaw, then.other_yaw, then.inflation)


@inline
def _first_root(square: float, slope: float, height: float) -> float:
    """The least u > 0 at which square * u^2 + slope * u reaches a positive height; or inf."""
    discriminant = slope * slope + 4 * square * height
    if discriminant < 0 or (slope <= 0 and square <= 0):
        return math.inf
    root = math.sqrt(discriminant)
    return 2 * height / (slope + root) if slope > 0 else (root - slope) / (2 * square)
