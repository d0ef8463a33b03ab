"""One path, with margins, that holds every way in which a base may come to rest.

Measure a twist by the seconds that the base needs to shed it: ||w|| = max(|w_xy| / a, |w_yaw| / alpha). That
is a norm, and in it the base moves its velocity w at a speed of 1 towards the command that it last heard.
It starts at v. Until the horizon H it may obey any of the commands c_j, in any order; then it brakes.

1. The velocities until H. Write w = v + sum b_j (c_j - v), and let d_j = ||c_j - v||. Steering to c_j moves
   b towards its j-th unit vector, so b >= 0 and sum b_j <= 1 throughout. The sum D = sum b_j d_j grows at
   the rate (d_j - D) / ||c_j - w||, which is at most 1 since ||w - v|| <= D. So D <= H, and b lies in a
   polytope with two constraints besides b >= 0. Each of its corners mixes at most two of the twists.
2. Braking only scales w down, over ||w|| seconds. So each velocity is a share of a point in the hull of
   the corners. Over time those shares add up to at most H + T / 2, where T is the largest norm of a corner.
3. Take any twist u, and split w = p u + e by a projection. The path is the arc R(s) of the steady twist u,
   and the robot's progress s is the integral of p. So a robot that hears early or late is elsewhere on the
   path, not beside it. By 2, s stays within H + T / 2 times the least and the greatest p of a corner.
4. If G is the true pose, G R(s)^-1 changes at the rate G e R(s)^-1. So a point of the robot within `lever`
   of its origin ends no farther from where the path has it than the integral over time of
       |e_xy| + |e_yaw| (lever + |u_xy| |s_end - s|).
   |e_xy| and |e_yaw| are convex in w and scale with it, so a bound at the corners holds for each velocity.
   Either bound them outright, which gives one margin for the whole path. Or, if p > 0 at every corner,
   bound them per unit of p. That margin starts at 0 and is convex in s, so it lies under its chords.

e is what a changing curvature or a velocity askew to the command adds. If all the twists are multiples of
one, it is 0.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.jit import inline, kernel_that_allocates

_LEAST_LEGS = 8
_MOST_LEGS = 1024
_MOST_TURN = 2.0
"""Radians in one leg. The check takes the shorter turn."""


class Twist(NamedTuple):
    x: float
    y: float
    yaw: float


class Base(NamedTuple):
    acceleration: float
    angular_acceleration: float
    lever: float  # the farthest vertex from the origin. A radius about it is not changed by a turn


class Tube(NamedTuple):
    """The arc of a twist from `first` to `last` seconds. At s its margin is fixed + (linear + square s) s."""

    twist: Twist
    first: float
    last: float
    fixed: float
    linear: float
    square: float


def seconds_to_shed(twist: Twist, base: Base) -> float:
    return max(math.hypot(twist.x, twist.y) / base.acceleration, abs(twist.yaw) / base.angular_acceleration)


_norm = inline(seconds_to_shed)


@inline
def _row(table: Array, index: int) -> Twist:
    return Twist(table[index, 0], table[index, 1], table[index, 2])


@inline
def _plus(a: Twist, share: float, b: Twist) -> Twist:
    return Twist(a.x + share * b.x, a.y + share * b.y, a.yaw + share * b.yaw)


@inline
def _dot(a: Twist, b: Twist, arm: float) -> float:
    return a.x * b.x + a.y * b.y + a.yaw * b.yaw * arm * arm


@inline
def _corners(twists: Array, horizon: float, base: Base, corners: Array) -> int:
    """Step 1. The first twist is the velocity. Returns how many were written."""
    velocity, count = _row(twists, 0), 0
    for i in range(len(twists)):
        near = _row(twists, i)
        to_near = _norm(_plus(near, -1.0, velocity), base)
        for j in range(len(twists) if to_near <= horizon else 0):
            to_far = _norm(_plus(_row(twists, j), -1.0, velocity), base)
            if i == j or to_far > horizon:
                share = 0.0 if i == j else (horizon - to_near) / (to_far - to_near)
                corner = _plus(near, share, _plus(_row(twists, j), -1.0, near))
                corners[count, 0], corners[count, 1], corners[count, 2] = corner
                count += 1
    return count


@inline
def _axis(corners: Array, arm: float) -> Twist:
    """A twist near the middle of the corners, whichever way each points. Any would be sound."""
    longest = _row(corners, 0)
    for index in range(len(corners)):
        if _dot(_row(corners, index), _row(corners, index), arm) > _dot(longest, longest, arm):
            longest = _row(corners, index)
    low = high = longest
    for index in range(len(corners)):
        corner = _row(corners, index)
        w = _plus(Twist(0.0, 0.0, 0.0), math.copysign(1.0, _dot(corner, longest, arm)), corner)
        low = Twist(min(low.x, w.x), min(low.y, w.y), min(low.yaw, w.yaw))
        high = Twist(max(high.x, w.x), max(high.y, w.y), max(high.yaw, w.yaw))
    middle = _plus(low, 1.0, high)
    return middle if _dot(middle, middle, arm) > 1e-100 else Twist(1.0, 0.0, 0.0)


@inline
def _tube(corners: Array, horizon: float, base: Base) -> Tube:
    """Steps 2 to 4."""
    duration, speed = horizon, 0.0
    for index in range(len(corners)):
        duration = max(duration, horizon + _norm(_row(corners, index), base) / 2)
        speed = max(speed, math.hypot(corners[index, 0], corners[index, 1]))
    arm = base.lever + speed * duration / 2 + 1e-3  # about what an error of a radian costs
    axis = _axis(corners, arm)
    least = most = slip = spin = slip_rate = spin_rate = 0.0
    for index in range(len(corners)):
        corner = _row(corners, index)
        progress = _dot(corner, axis, arm) / _dot(axis, axis, arm)
        error = _plus(corner, -progress, axis)
        aside, turn = math.hypot(error.x, error.y), abs(error.yaw)
        least, most = min(least, progress), max(most, progress)
        slip, spin = max(slip, aside), max(spin, turn)
        if progress > 0:
            slip_rate, spin_rate = max(slip_rate, aside / progress), max(spin_rate, turn / progress)
        elif progress < 0 or aside + turn > 0:
            slip_rate = math.inf
    first, last, pace = least * duration, most * duration, math.hypot(axis.x, axis.y)
    fixed = (slip + spin * (base.lever + pace * (last - first))) * duration
    linear, square = slip_rate + spin_rate * base.lever, spin_rate * pace / 2
    if (linear + square * last) * last <= 1.5 * fixed:  # starting at 0 is worth a little more at the end
        return Tube(axis, first, last, 0.0, linear, square)
    return Tube(axis, first, last, fixed, 0.0, 0.0)


@inline
def _legs(twist: Twist, seconds: float) -> int:
    return max(int(min(abs(twist.yaw * seconds) / _MOST_TURN, _MOST_LEGS)) + 1, _LEAST_LEGS)


@inline
def _drive(pose: Array, twist: Twist, seconds: float, end: Array) -> None:
    half = twist.yaw * seconds / 2
    chord = seconds * math.sin(half) / half if half else seconds
    cos, sin = chord * math.cos(pose[2] + half), chord * math.sin(pose[2] + half)
    end[0] = pose[0] + cos * twist.x - sin * twist.y
    end[1] = pose[1] + sin * twist.x + cos * twist.y
    end[2] = pose[2] + 2 * half


@kernel_that_allocates
def stopping_path(
    pose: Array, twists: Array, horizon: float, acceleration: float, angular_acceleration: float, lever: float
) -> tuple[Array, Array]:
    """Poses to join by arcs, and their margins. `twists` are the velocity, and then the commands.

    If the robot may move either way, the path goes back first. It is empty if it would turn too often.
    """
    base, corners = Base(acceleration, angular_acceleration, lever), np.empty((len(twists) ** 2, 3))
    tube = _tube(corners[: _corners(twists, horizon, base, corners)], horizon, base)
    back = _legs(tube.twist, tube.first) if tube.first < 0 else 0
    forth = _legs(tube.twist, tube.last - tube.first)
    count = back + forth + 1 if forth <= _MOST_LEGS else 0
    path, margins = np.empty((count, 3)), np.empty(count)
    for index in range(count):
        if index < back:
            seconds = tube.first * index / back
        else:
            seconds = tube.first + (tube.last - tube.first) * (index - back) / forth
        _drive(pose, tube.twist, seconds, path[index])
        margins[index] = tube.fixed + (tube.linear + tube.square * seconds) * seconds
    return path, margins


@kernel_that_allocates
def steady_path(pose: Array, x: float, y: float, yaw: float, seconds: float) -> Array:
    """Poses to join by arcs, evenly timed, under one twist that makes at most a few turns."""
    path = np.empty((_LEAST_LEGS + 1, 3))
    for index in range(len(path)):
        _drive(pose, Twist(x, y, yaw), seconds * index / _LEAST_LEGS, path[index])
    return path
