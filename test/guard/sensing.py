"""A lidar among walls, and the one way in which these tests drive a guard with a sensor."""

import math
from typing import NamedTuple

import numpy as np
import shapely

import collision_checker as cc
from collision_checker.guard import returns
from collision_checker.guard.memory import Memory
from collision_checker.guard.rays import fan


class Lidar(NamedTuple):
    x: float = 0.0  # on the robot
    view: float = 360.0  # degrees
    beams: int = 1080
    range_min: float = 0.05
    range_max: float = 12.0
    noise: float = 0.01
    height: float = 0.2

    @property
    def bearings(self):
        return np.radians((np.arange(self.beams) + 0.5) / self.beams * self.view - self.view / 2)

    def origin(self, pose):
        return complex(*pose[:2]) + self.x * np.exp(1j * pose[2])

    def readings(self, distances, rng):
        """As many drivers do, it gives +inf for what is too close."""
        ranges = distances + rng.normal(0, self.noise, self.beams)
        return np.where((ranges < self.range_min) | (ranges > self.range_max), math.inf, ranges)

    def scan(self, pose, walls, rng):
        """`walls` are Shapely's lines or polygons."""
        lines = shapely.get_parts(walls)
        corners = [shapely.get_coordinates(line) @ (1, 1j) - self.origin(pose) for line in lines]
        starts = np.concatenate([points[:-1] for points in corners])
        sides = np.concatenate([np.diff(points) for points in corners])
        back = np.exp(-1j * (pose[2] + self.bearings))[:, None]
        starts, sides = starts * back, sides * back
        with np.errstate(all="ignore"):
            shares = -starts.imag / sides.imag
            distances = starts.real + shares * sides.real
        is_hit = (shares >= 0) & (shares <= 1) & (distances > 0)
        return self.readings(np.where(is_hit, distances, math.inf).min(axis=1), rng)

    def rays(self, pose, ranges):
        """NaN is a beam that failed."""
        origin, is_return = self.origin(pose), np.isfinite(ranges)
        ends = origin + np.nan_to_num(ranges, nan=self.range_min, posinf=self.range_max) * np.exp(
            1j * (pose[2] + self.bearings)
        )
        ends = np.column_stack([ends.real, ends.imag, np.full(self.beams, self.height)])
        return fan((origin.real, origin.imag, self.height), ends, is_return, ~is_return, self.range_min)


class Guarded:
    """Takes what a robot publishes, and gives what its base is sent."""

    def __init__(self, robot, lidar, period=0.05, **options):
        self._guard, self._lidar = robot.guard(period=period, **options), lidar
        self.memory, self._scene = Memory(), cc.Scene([])

    def scan(self, time, pose, ranges):
        rays = self._lidar.rays(pose, ranges)
        self.memory.move(pose, self._guard.footprint)
        self.memory.add(rays)
        points = returns.centres(rays.boxes)[:, :2]
        self._scene = cc.Scene.from_arrays(points, np.arange(len(points) + 1))

    def limit(self, time, pose, velocity, command):
        self.memory.move(pose, self._guard.footprint)
        scene = self._scene + self.memory.remembered()
        unseen = self.memory.unseen(self._guard.reach(velocity, command))
        return self._guard.limit(scene, pose, velocity, command, time=time, unseen=unseen)


def drive(base, guarded, lidar, walls, driver, seconds, rng):
    """Checks at 20 Hz and scans at 10 Hz. `driver` is a command, or gives one for a pose."""
    results = []
    for step in range(round(seconds / 0.05)):
        pose, velocity = base.state()
        if step % 2 == 0:
            guarded.scan(base.time, pose, lidar.scan(pose, walls, rng))
        results.append(guarded.limit(base.time, pose, velocity, driver(pose) if callable(driver) else driver))
        base.send(results[-1].twist)
    return results
