"""A robot in closed loop with a guard. The base and the judge share nothing with the guard.

Points and poses are complex numbers here, and the base is integrated in small steps.
"""

import math
import random
from typing import NamedTuple

import numba
import numpy as np
import shapely

import collision_checker as cc

STEP = 0.002
"""Seconds. Commands are heard on these steps."""


BASES = (
    "own limits",
    "keeps its curve",
    "speed first",
    "turn first",
    "any order",
    "torque limit",
    "car",
    "wild",
)
"""How a base reaches a command, and which axis it brakes first. Most keep the promise barely."""

_OWN_LIMITS, _KEEPS_CURVE, _SPEED_FIRST, _TURN_FIRST, _ANY_ORDER, _TORQUE, _CAR, _WILD = range(len(BASES))


class Robot(NamedTuple):
    outline: object  # Shapely's; grown by the radius
    radius: float = 0.0
    margin: float = 0.05
    deceleration: float = 1.0
    angular_deceleration: float = 2.0
    reaction_time: float = 0.1
    base: str = "own limits"
    eagerness: float = 1.0  # how many times as fast it speeds up as it brakes
    turning_radius: float = 0.0

    @property
    def footprint(self):
        return cc.Shape(part._replace(radius=self.radius) for part in cc.shapes.as_shape(self.outline).parts)

    def guard(self, kind=cc.Guard, **options):
        return kind(
            self.footprint,
            self.margin,
            reaction_time=self.reaction_time,
            deceleration=self.deceleration,
            angular_deceleration=self.angular_deceleration,
            minimum_turning_radius=self.turning_radius,
            **options,
        )


@numba.njit
def _towards(value, target, braking, eagerness):
    """`braking` is the most by which it may fall in this step."""
    if value * target < 0:
        target = 0.0
    most = braking * eagerness if abs(target) > abs(value) else braking
    return value + max(-most, min(target - value, most))


@numba.njit
def _brake(twist, limits, base, step):
    """Share one step of braking among the axes, so that no more is done than the promise asks."""
    needs, left = np.abs(twist) / limits, STEP
    if base == _KEEPS_CURVE:
        twist *= max(1 - STEP / max(needs.sum(), STEP), 0.0)
        return
    first = 0 if base == _SPEED_FIRST else 2 if base == _TURN_FIRST else (step // 90) ** 2 % 7
    for turn in range(3):
        axis = (first + turn) % 3
        twist[axis] = _towards(twist[axis], 0.0, left * limits[axis], 1.0)
        left = max(left - needs[axis], 0.0)


@numba.njit
def _next_twist(twist, command, limits, base, eagerness, step, wheels):
    """In place. `wheels` holds a car's curvature, its greatest, and how fast it changes."""
    if base == _CAR:
        wish = max(-wheels[1], min(command[2] / command[0], wheels[1])) if command[0] else 0.0
        wheels[0] += max(-wheels[2] * STEP, min(wish - wheels[0], wheels[2] * STEP))
        twist[0] = _towards(twist[0], command[0], limits[0] * STEP, eagerness)
        twist[2] = twist[0] * wheels[0]
    elif base == _TORQUE:
        arm = limits[0] / limits[2]
        left = _towards(twist[0] - arm * twist[2], command[0] - arm * command[2], limits[0] * STEP, 1.0)
        right = _towards(twist[0] + arm * twist[2], command[0] + arm * command[2], limits[0] * STEP, 1.0)
        twist[0], twist[2] = (left + right) / 2, (right - left) / arm / 2
    elif base != _OWN_LIMITS and not command.any():
        _brake(twist, limits, base, step)
    elif base == _WILD:
        for axis in range(3 if step % 20 == 0 else 0):
            twist[axis] = (twist[axis], 1.05 * command[axis], 1.05 * command[axis], 0.0)[random.randrange(4)]
    else:
        for axis in range(3):
            twist[axis] = _towards(twist[axis], command[axis], limits[axis] * STEP, eagerness)


@numba.njit
def _seed(seed):
    random.seed(seed)


@numba.njit
def _advance(states, heard, first, last, limits, base, eagerness, wheels):
    """A state is x, y, yaw, vx, vy, omega."""
    for step in range(first, last):
        now, then = states[step], states[step + 1]
        then[3:] = now[3:]
        _next_twist(then[3:], heard[step], limits, base, eagerness, step, wheels)
        turn = (now[5] + then[5]) / 2 * STEP
        move = complex(now[3] + then[3], now[4] + then[4]) / 2 * np.exp(1j * (now[2] + turn / 2)) * STEP
        then[0], then[1], then[2] = now[0] + move.real, now[1] + move.imag, now[2] + turn


class Drive:
    """`delay` gives, for each command, how long the base takes to hear it. They are heard in order."""

    def __init__(self, robot, pose=(0, 0, 0), period=0.05, delay=lambda: 0.05, seconds=30.0, seed=0):
        self._period, self._delay = round(period / STEP), delay
        self._states = np.zeros((round(seconds / STEP) + 1, 6))
        self._states[0, :3] = pose
        self.robot = robot
        lock, rng = 1 / (robot.turning_radius or math.inf), np.random.default_rng(seed)
        self.wheels = np.array([rng.choice([-lock, 0, lock]), lock, lock * rng.choice([1, 4, 1000])])
        _seed(seed)
        self._heard, self._step, self._last_heard = np.zeros((len(self._states), 3)), 0, 0

    @property
    def time(self):
        return self._step * STEP

    @property
    def states(self):
        return self._states[: self._step + 1]

    def state(self, age=0.0):
        """The pose and the velocity."""
        state = self._states[max(self._step - round(age / STEP), 0)]
        return state[:3], state[3:]

    def send(self, twist):
        """And let one period pass."""
        self._last_heard = max(self._last_heard, self._step + int(self._delay() / STEP + 1e-9))
        self._heard[self._last_heard : self._step + self._period + 500] = twist
        self._run(self._period)

    def brake(self):
        self.send((0, 0, 0))
        self._heard[self._last_heard :] = 0
        while self._step < self._last_heard or np.abs(self.state()[1]).max() > 1e-12:
            self._run(100)

    def _run(self, steps):
        assert self._step + steps < len(self._states)
        robot = self.robot
        limits = np.array([robot.deceleration, robot.deceleration, robot.angular_deceleration], float)
        base = BASES.index(robot.base), float(robot.eagerness), self.wheels
        _advance(self._states, self._heard, self._step, self._step + steps, limits, *base)
        self._step += steps


def _placed(outline, states):
    places, turns = states[:, 0] + 1j * states[:, 1], np.exp(1j * states[:, 2])

    def place(points):
        moved = (points[:, 0] + 1j * points[:, 1]).reshape(len(states), -1) * turns[:, None] + places[:, None]
        return np.column_stack([moved.real.ravel(), moved.imag.ravel()])

    return shapely.transform(np.full(len(states), outline), place)


def gaps(robot, states, obstacles):
    return shapely.distance(_placed(robot.outline, states), obstacles) - robot.radius


def least_gap(robot, states, obstacles, above=math.inf):
    """Over every step. Only where it could be the least, and below `above`, is each one measured."""
    reach = np.hypot(*shapely.get_coordinates(robot.outline).T).max()
    moves = np.diff(states[:, :3], axis=0, prepend=states[:1, :3])
    travelled = np.cumsum(np.hypot(moves[:, 0], moves[:, 1]) + reach * np.abs(moves[:, 2]))
    lowest, least = np.full(len(states), -math.inf), math.inf
    for spacing in (0.2, 0.02, 0.002):
        is_open = lowest < min(least, above)
        if not is_open.any():
            break
        stretch = (travelled[is_open] // spacing).astype(int)
        _, firsts, groups = np.unique(stretch, return_index=True, return_inverse=True)
        measured = gaps(robot, states[is_open][firsts], obstacles)
        lowest[is_open] = measured[groups] - (travelled[is_open] - travelled[is_open][firsts][groups])
        least = min(least, measured.min())
    return least
