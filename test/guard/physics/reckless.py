"""python -m test.guard.physics.reckless [DRIVES [FIRST_SEED]]

Seeded drives in MuJoCo, by a driver who aims at the obstacles, forwards and backwards.
"""

import cmath
import math
import random
import sys
from collections import Counter

import numpy as np
import shapely

import collision_checker as cc

from ..reckless import command_towards, run
from ..sensing import Guarded, Lidar
from .bases import KINDS, MOTOR_LAG, Base, block, post, robot_of

PERIOD, UNSEEN_SPEED = 0.05, 0.1

_SHOWN = 0.04
"""Metres. A contact so near to where a beam once ended was with something that the lidar had shown."""


class Trial:
    def __init__(self, name, obstacles, lidar, delay, seed=0, adapter=Guarded):
        self.base, self._lidar, self._rng = Base(name, obstacles, delay), lidar, np.random.default_rng(seed)
        robot = robot_of(name)._replace(reaction_time=PERIOD + delay + MOTOR_LAG)
        self._guarded = adapter(robot, lidar, PERIOD, lag=seed % 4)
        self._shown, self._steps = [np.array([math.inf])], 0
        self.top_speed, self.reasons = 0.0, set()

    def step(self, command):
        base, lidar = self.base, self._lidar
        pose, velocity = base.state()
        if self._steps % 2 == 0:
            distances = base.distances(lidar)
            ranges = lidar.readings(distances, self._rng)
            self._guarded.scan(base.time, ranges)
            is_near = np.isfinite(ranges)
            self._shown.append(
                lidar.origin(pose) + distances[is_near] * np.exp(1j * (pose[2] + lidar.bearings[is_near]))
            )
        result = self._guarded.limit(base.time, pose, velocity, command)
        base.send(result.twist, PERIOD)
        self._steps += 1
        self.top_speed = max(self.top_speed, abs(velocity[0]))
        self.reasons.add(result.reason_code)

    @property
    def touched_what_was_shown(self):
        contact = self.base.contact
        return bool(contact) and np.abs(np.concatenate(self._shown) - contact.point).min() < _SHOWN


def _world(rng, outline):
    """A room, with posts and blocks that are at least 8 cm from the robot."""
    half = rng.uniform(2, 5)
    obstacles = [block(half * x, half * y, math.pi / 2 * abs(x), 2 * half, 0.1) for x, y in _SIDES]
    targets = [(half * x, half * y) for x, y in _SIDES]
    for _ in range(rng.randint(4, 12)):
        place = cmath.rect(rng.uniform(0.5, half), rng.uniform(0, math.tau))
        x, y, yaw = place.real, place.imag, rng.uniform(0, math.pi)
        if rng.random() < 0.5:
            radius = rng.choice([0.015, 0.03, 0.15])
            obstacle, shape = post(x, y, radius), shapely.Point(x, y).buffer(radius)
        else:
            length, width = rng.uniform(0.2, 2), rng.uniform(0.05, 0.5)
            corners = (
                place + cmath.exp(1j * yaw) * np.array([x * length + 1j * y * width for x, y in _CORNERS]) / 2
            )
            obstacle, shape = (
                block(x, y, yaw, length, width),
                shapely.Polygon(np.c_[corners.real, corners.imag]),
            )
        if shape.distance(outline) > 0.08:
            obstacles.append(obstacle)
            targets.append((x, y))
    return obstacles, targets


_SIDES, _CORNERS = [(1, 0), (0, 1), (-1, 0), (0, -1)], [(1, 1), (-1, 1), (-1, -1), (1, -1)]


def drive(seed, adapter=Guarded):
    """What happened, as counts to be added up."""
    rng, name = random.Random(seed), list(KINDS)[seed % len(KINDS)]
    obstacles, targets = _world(rng, robot_of(name).outline)
    lidar = Lidar(
        KINDS[name].centre + rng.choice([0.0, 0.4, 0.5]), 270, rng.choice([270, 540]), range_min=0.15
    )
    trial = Trial(name, obstacles, lidar, rng.choice([0.02, 0.05, 0.1, 0.15]), seed, adapter)
    command, fickleness = None, rng.choice([0.02, 0.05, 0.2])
    for _ in range(120):
        if command is None or rng.random() < fickleness:
            command = command_towards(rng, trial.base.state()[0], targets, False)
        trial.step(command)
        if trial.base.contact:
            break
    trial.base.send((0, 0, 0), 2.0)

    contact = trial.base.contact
    facts = {
        "drives": True,
        f"base: {name}": True,
        "faster than 1 m/s": trial.top_speed > 1,
        "limited by an obstacle": cc.Reason.OBSTACLE in trial.reasons,
        "limited by unseen space": cc.Reason.UNSEEN in trial.reasons,
        "touched something unseen": bool(contact) and not trial.touched_what_was_shown,
        "TOUCHED WHAT WAS SHOWN": trial.touched_what_was_shown,
        "TOUCHED TOO FAST": bool(contact) and contact.speed > UNSEEN_SPEED,
    }
    return Counter({name: int(holds) for name, holds in facts.items()})


def main(drives=3000, first_seed=0):
    return run(drive, range(first_seed, first_seed + drives))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
