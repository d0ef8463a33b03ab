"""A robot in closed loop with a guard. The base and the judge share nothing with the guard.

Points and poses are complex numbers here, and the base is integrated in small steps.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
import shapely

import collision_checker as cc

STEP = 0.002
"""Seconds. Commands are heard on these steps."""


class Robot(NamedTuple):
    outline: object  # Shapely's; grown by the radius
    radius: float = 0.0
    margin: float = 0.05
    acceleration: float = 1.0
    angular_acceleration: float = 2.0
    reaction_time: float = 0.1

    @property
    def footprint(self):
        return cc.Shape(part._replace(radius=self.radius) for part in cc.shapes.as_shape(self.outline).parts)

    def guard(self, kind=cc.Guard):
        return kind(self.footprint, *self[2:])


@numba.njit
def _advance(states, heard, first, last, acceleration, angular_acceleration):
    """A state is x, y, yaw, vx, vy, omega."""
    for step in range(first, last):
        now, then = states[step], states[step + 1]
        dx, dy, dw = heard[step, 0] - now[3], heard[step, 1] - now[4], heard[step, 2] - now[5]
        needs = max(math.hypot(dx, dy) / acceleration, abs(dw) / angular_acceleration)
        done = 1.0 if needs <= STEP else STEP / needs
        mean = 1 - needs / STEP / 2 if needs <= STEP else done / 2
        then[3], then[4], then[5] = now[3] + done * dx, now[4] + done * dy, now[5] + done * dw
        turn = (now[5] + mean * dw) * STEP
        move = complex(now[3] + mean * dx, now[4] + mean * dy) * np.exp(1j * (now[2] + turn / 2)) * STEP
        then[0], then[1], then[2] = now[0] + move.real, now[1] + move.imag, now[2] + turn


class Drive:
    """`delay` gives, for each command, how long the base takes to hear it. They are heard in order."""

    def __init__(self, robot, pose=(0, 0, 0), period=0.05, delay=lambda: 0.05, seconds=30.0):
        self._robot, self._period, self._delay = robot, round(period / STEP), delay
        self._states = np.zeros((round(seconds / STEP) + 1, 6))
        self._states[0, :3] = pose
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
        while self._step < self._last_heard or self.state()[1].any():
            self._run(100)

    def _run(self, steps):
        assert self._step + steps < len(self._states)
        _advance(self._states, self._heard, self._step, self._step + steps, *self._robot[3:5])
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
