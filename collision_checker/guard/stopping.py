"""One path, with margins, that holds every pose in which a base may be until it is at rest.

base.py has the premises. Until the horizon H, each part of the twist is anywhere within its bounds. Then the
base brakes at a and alpha, and is at rest by E = H + (|vx| + |vy|) / a + |omega| / alpha, for the largest
parts.

1. The twist at time t. No part grows while it brakes, so each keeps its bounds. The seconds that it needs to
   stop are at most E - t, so also |vx| + |vy| <= a (E - t) and |omega| <= alpha (E - t). Nothing else is
   used, so the order in which the axes slow down does not matter.
2. The heading. Let L(t) and R(t) be the integrals of those bounds on turning left and right. The heading at
   t is within [-R(t), L(t)]. Cut [-R(E), L(E)] into slices. A robot that is to have a heading in the slice
   [p, q] at some later time must also be within [p - (L(E) - L(t)), q + (R(E) - R(t))].
3. The position, for one slice. Take a direction d and a step of time. Driving forward, left, back or right
   gains g along d for each metre, where g is the most that the headings of step 2 allow, and at least 0. The
   greatest rate of gain is then a linear program over the four speeds, with the bounds of step 1. Any
   multiplier m >= 0 for their sum bounds it by
       m a (E - t) + sum of bound * max(g - m, 0),
   which is linear in t, so its value in the middle of the step gives its integral. The sum over the steps
   bounds d . position. Several directions give a convex polygon.
4. The path. Cut the polygon into rows, and drive along the middle of each, at the middle heading of the
   slice. A point of the robot within `lever` of its origin is then never farther from where the path has it
   than half the row's width, plus `lever` times half the slice. That is the margin.

A robot that hardly leaves its place is better held by one turn on the spot, with the distance as its margin.
One that drives straight has one slice and one row, and no margin.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array, Point, dot
from ..core.runtime.decorators import helper, inline, kernel_that_allocates
from .base import Base, Bounds, Twist

_FINE = 0.004
"""Metres. Narrower slices and rows would gain less than a lidar's noise."""

_MOST_SLICES, _MOST_ROWS, _MOST_STROKES = 12, 12, 24
"""Each stroke along a row is a segment to check."""

_STEPS = 14
"""Of time. The first two last until the horizon."""

_SLANTS = (0.0, 0.4, -0.4, 1.0, -1.0, 2.5, -2.5)
"""Of the polygon's sides at the ends of the rows, in lengths for each width."""

_MOST_TURN = 2000.0
"""Radians before rest. Beyond that the twist is taken for a fault."""

_LEGS = 8
"""Of a turn or an arc. Each is under half a turn, since the check takes the shorter way."""

_START, _COS, _SIN, _COS_HALF, _SIN_HALF = range(5)
"""The columns for a step: when it starts, its middle heading, and half the spread of its headings."""


class _Envelope(NamedTuple):
    """Step 1."""

    speeds: tuple[float, float, float, float]  # forward, left, back and right
    left: float
    right: float
    deceleration: float
    angular_deceleration: float
    horizon: float
    end: float


def stopping_sweep(
    pose: Array, bounds: Bounds, horizon: float, base: Base, lever: float
) -> tuple[Array, Array]:
    """Poses to join by arcs, from `pose` on, and their margins. Empty if the robot would turn too often."""
    low, high = bounds
    end = horizon + base.seconds_to_stop(bounds.largest)
    speeds = high.x, high.y, -low.x, -low.y
    braking = base.deceleration, base.angular_deceleration
    return _sweep(pose, np.array([*speeds, high.yaw, -low.yaw, *braking, horizon, end]), lever)


@inline
def _integral(bound: float, deceleration: float, end: float, time: float) -> float:
    """Of min(bound, deceleration * (end - t)), from 0 to `time`."""
    braking = max(time - (end - bound / deceleration), 0.0)
    return bound * time - deceleration * braking * braking / 2


@inline
def _turns(envelope: _Envelope, time: float) -> tuple[float, float]:
    """L and R."""
    left = _integral(envelope.left, envelope.angular_deceleration, envelope.end, time)
    right = _integral(envelope.right, envelope.angular_deceleration, envelope.end, time)
    return left, right


@helper
def _bound_headings(envelope: _Envelope, least: float, most: float, steps: Array) -> None:
    """Step 2, for the slice from `least` to `most`."""
    all_left, all_right = _turns(envelope, envelope.end)
    for step in range(_STEPS):
        left_before, right_before = _turns(envelope, steps[step, _START])
        left_after, right_after = _turns(envelope, steps[step + 1, _START])
        low = max(-right_after, least - (all_left - left_before))
        high = min(left_after, most + (all_right - right_before))
        middle, half = (low + high) / 2, min(max(high - low, 0.0) / 2, math.pi)
        steps[step, _COS], steps[step, _SIN] = math.cos(middle), math.sin(middle)
        steps[step, _COS_HALF], steps[step, _SIN_HALF] = math.cos(half), math.sin(half)


@inline
def _gain(along: float, across: float, step: Array) -> float:
    """The largest cosine between a unit direction and a heading of the step, given for the middle one."""
    if along >= step[_COS_HALF] and step[_SIN_HALF] > 0:
        return 1.0
    return max(along * step[_COS_HALF] + abs(across) * step[_SIN_HALF], 0.0)


@inline
def _rate(speeds: tuple[float, ...], gains: tuple[float, ...], multiplier: float) -> float:
    rate = 0.0
    for axis in range(4):
        rate += speeds[axis] * max(gains[axis] - multiplier, 0.0)
    return rate


@helper
def _support(envelope: _Envelope, steps: Array, direction: Point) -> float:
    """Step 3: a bound on direction . position."""
    size, total = math.hypot(direction.x, direction.y), 0.0
    for index in range(_STEPS):
        step, until = steps[index], steps[index + 1, _START]
        x = (direction.x * step[_COS] + direction.y * step[_SIN]) / size
        y = (direction.y * step[_COS] - direction.x * step[_SIN]) / size
        gains = _gain(x, y, step), _gain(y, x, step), _gain(-x, y, step), _gain(-y, x, step)
        speed = envelope.deceleration * (envelope.end - (step[_START] + until) / 2)
        rate = _rate(envelope.speeds, gains, 0.0)
        for axis in range(4):
            if envelope.speeds[axis] > 0:
                rate = min(rate, gains[axis] * speed + _rate(envelope.speeds, gains, gains[axis]))
        total += rate * (until - step[_START])
    return total * size


@inline
def _row_direction(envelope: _Envelope, steps: Array) -> Point:
    """The main axis, turned as little as the headings allow: walls are met along it. Any would be sound."""
    forward, left, back, right = envelope.speeds
    step = steps[_STEPS // 3]
    middle, half = math.atan2(step[_SIN], step[_COS]), math.atan2(step[_SIN_HALF], step[_COS_HALF])
    angle = math.copysign(max(abs(middle) - half, 0.0), middle)
    if max(left, right) > max(forward, back):
        angle += math.pi / 2 if left >= right else -math.pi / 2
    elif back > forward:
        angle += math.pi
    return Point(math.cos(angle), math.sin(angle))


@inline
def _mixed(along: Point, ahead: float, aside: float) -> Point:
    return Point(ahead * along.x - aside * along.y, ahead * along.y + aside * along.x)


@inline
def _put(path: Array, index: int, place: Point, yaw: float, margin: float) -> None:
    path[index, 0], path[index, 1], path[index, 2], path[index, 3] = place.x, place.y, yaw, margin


@helper
def _add_rows(
    envelope: _Envelope,
    steps: Array,
    yaw: float,
    swing: float,
    most: int,
    path: Array,
    count: int,
    ends: Array,
) -> int:
    """Step 4, for one slice. `swing` is its share of the margin. Returns the path's new length."""
    along = _row_direction(envelope, steps)
    low = -_support(envelope, steps, _mixed(along, 0.0, -1.0))
    width = _support(envelope, steps, _mixed(along, 0.0, 1.0)) - low
    aspect = _support(envelope, steps, along) / max(width, 1e-9)
    for side in range(len(_SLANTS)):
        ends[side, 0] = _support(envelope, steps, _mixed(along, -1.0, _SLANTS[side] * aspect))
        ends[side, 1] = _support(envelope, steps, _mixed(along, 1.0, _SLANTS[side] * aspect))
    rows = min(int(min(width / max(_FINE, swing), most)) + 1, most)
    half = width / rows / 2

    # Each stroke starts near the end of the one before, so the moves between them sweep little more.
    last = Point(path[count - 1, 0], path[count - 1, 1])
    is_downward = dot(last, _mixed(along, 0.0, 1.0)) > low + width / 2
    for row in range(rows):
        aside = low + (2 * (rows - 1 - row if is_downward else row) + 1) * half
        behind = ahead = math.inf
        for side in range(len(_SLANTS)):
            slant = _SLANTS[side] * aspect
            behind = min(behind, ends[side, 0] - slant * aside + abs(slant) * half)
            ahead = min(ahead, ends[side, 1] - slant * aside + abs(slant) * half)
        first, second = -behind, ahead
        if dot(last, along) > (first + second) / 2:
            first, second = second, first
        last = _mixed(along, second, aside)
        _put(path, count, _mixed(along, first, aside), yaw, half + swing)
        _put(path, count + 1, last, yaw, half + swing)
        count += 2
    return count


@inline
def _turn_on_the_spot(left: float, right: float, margin: float, path: Array) -> int:
    """Right, and then left."""
    right = min(right, math.tau)
    turn = min(left + right, math.tau)
    for leg in range(3):
        _put(path, leg, Point(0.0, 0.0), -right * leg / 3, margin)
    for leg in range(_LEGS + 1):
        _put(path, 3 + leg, Point(0.0, 0.0), turn * leg / _LEGS - right, margin)
    return _LEGS + 4


@kernel_that_allocates
def _sweep(pose: Array, figures: Array, lever: float) -> tuple[Array, Array]:
    speeds = figures[0], figures[1], figures[2], figures[3]
    envelope = _Envelope(speeds, figures[4], figures[5], figures[6], figures[7], figures[8], figures[9])
    left, right = _turns(envelope, envelope.end)
    if not left + right <= _MOST_TURN:
        return np.empty((0, 3)), np.empty(0)

    path, count = np.zeros((2 * _MOST_STROKES + 1, 4)), 1
    slices = min(int(min(lever * (left + right) / _FINE, _MOST_SLICES)) + 1, _MOST_SLICES)
    angle = (left + right) / slices
    speed = math.hypot(max(speeds[0], speeds[2]), max(speeds[1], speeds[3]))
    distance = _integral(speed, envelope.deceleration, envelope.end, envelope.end)
    if distance <= lever * angle / 2 + 1e-9:
        count = _turn_on_the_spot(left, right, distance, path)
    else:
        steps, ends = np.zeros((_STEPS + 1, 5)), np.empty((len(_SLANTS), 2))
        steps[1, _START] = envelope.horizon / 2
        for step in range(2, _STEPS + 1):
            steps[step, _START] = envelope.horizon + (envelope.end - envelope.horizon) * (step - 2) / (
                _STEPS - 2
            )
        most = min(_MOST_STROKES // slices, _MOST_ROWS)
        for index in range(slices):
            least = angle * (index if left >= right else slices - 1 - index) - right
            _bound_headings(envelope, least, least + angle, steps)
            count = _add_rows(envelope, steps, least + angle / 2, lever * angle / 2, most, path, count, ends)

    poses, margins = np.empty((count, 3)), np.empty(count)
    heading = Point(math.cos(pose[2]), math.sin(pose[2]))
    for index in range(count):
        offset = _mixed(heading, path[index, 0], path[index, 1])
        poses[index, 0], poses[index, 1] = pose[0] + offset.x, pose[1] + offset.y
        poses[index, 2], margins[index] = pose[2] + path[index, 2], path[index, 3]
    return poses, margins


def steady_path(pose: Array, twist: Twist, seconds: float) -> Array:
    """Poses to join by arcs, evenly timed, under one twist that makes at most a few turns."""
    return _steady_path(pose, twist.x * seconds, twist.y * seconds, twist.yaw * seconds)


@kernel_that_allocates
def _steady_path(pose: Array, x: float, y: float, yaw: float) -> Array:
    path = np.empty((_LEGS + 1, 3))
    for index in range(len(path)):
        share = index / _LEGS
        half = yaw * share / 2
        chord = share * math.sin(half) / half if half else share
        offset = _mixed(Point(math.cos(pose[2] + half), math.sin(pose[2] + half)), chord * x, chord * y)
        path[index, 0], path[index, 1] = pose[0] + offset.x, pose[1] + offset.y
        path[index, 2] = pose[2] + 2 * half
    return path
