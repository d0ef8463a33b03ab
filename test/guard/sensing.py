"""A lidar among walls, and the one way in which these tests drive a guard with a sensor."""

import math
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np
import shapely

from collision_checker.guard.rays import fan
from collision_checker.monitor.clock import SECOND
from collision_checker.monitor.guard import GuardMonitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.transform_buffer import TransformBuffer

from ..simulation import wire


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


class Worker:
    """In the place of the node's other thread. Each job takes `lag` checks."""

    def __init__(self, lag):
        self.lag, self.jobs = lag, []

    def submit(self, work):
        self.jobs.append([0, Future(), work])
        return self.jobs[-1][1]

    def tick(self):
        for job in self.jobs:
            job[0] += 1
        while self.jobs and self.jobs[0][0] >= self.lag:
            _, future, work = self.jobs.pop(0)
            future.set_result(work())


class Guarded:
    """All that the node runs but ROS. It takes what a robot publishes, and gives what its base is sent."""

    def __init__(self, robot, lidar, period=0.05, lag=0, **parameters):
        given = {
            "footprint": str(shapely.get_coordinates(robot.outline)[:-1].tolist()),
            "deceleration": float(robot.deceleration),
            "angular_deceleration": float(robot.angular_deceleration),
            "minimum_turning_radius": robot.turning_radius,
            "reaction_time": robot.reaction_time,
            "check_rate": 1 / period,
        }
        self.monitor, self._lidar = GuardMonitor(Parameters(given | parameters), TransformBuffer()), lidar
        self.worker = Worker(lag)
        self.monitor.sight.start_work = self.worker.submit if lag else None
        self.mount("laser", lidar.height)

    def mount(self, frame, height):
        mount = wire.Writer().put("I", 1).header(0, "base_link").text(frame)
        self._send("/tf_static", mount.put("d", self._lidar.x, 0, height, 0, 0, 0, 1).done(), 0.0)

    def scan(self, time, ranges, frame="laser"):
        lidar = self._lidar
        angles = lidar.bearings[0], math.radians(lidar.view) / lidar.beams
        limits = lidar.range_min, lidar.range_max
        self._send("scan", wire.scan(_stamp(time), frame, ranges, *angles, limits=limits), time)

    def limit(self, time, pose, velocity, command):
        link = "odom", "base_link", (complex(*pose[:2]), pose[2])
        self._send("/tf", wire.transforms(_stamp(time), [link]), time)
        self._send("odom", odometry(_stamp(time), pose, velocity), time)
        self._send("cmd_vel_smoothed", twist(*command), time)
        self.worker.tick()
        self.monitor.advance(_stamp(time))
        decision = self.monitor.decide()
        assert decision.result, decision.why
        return decision.result

    def _send(self, topic, data, time):
        self.monitor.receive(topic, data, _stamp(time))


def _stamp(time):
    return round((1000 + time) * SECOND)


def twist(x, y=0.0, omega=0.0, z=0.0, stamp=None):
    writer = wire.Writer() if stamp is None else wire.Writer().header(round(stamp * SECOND), "")
    return writer.put("d", x, y, z, 0, 0, omega).done()


def odometry(stamp, pose, velocity, child="base_link"):
    writer = wire.Writer().header(stamp, "odom").text(child).pose(complex(*pose[:2]), pose[2])
    return writer.put("d", *[0] * 36, *velocity[:2], 0, 0, 0, velocity[2], *[0] * 36).done()


def drive(base, guarded, lidar, walls, driver, seconds, rng):
    """Checks at 20 Hz and scans at 10 Hz. `driver` is a command, or gives one for a pose."""
    results = []
    for step in range(round(seconds / 0.05)):
        pose, velocity = base.state()
        if step % 2 == 0:
            guarded.scan(base.time, lidar.scan(pose, walls, rng))
        results.append(guarded.limit(base.time, pose, velocity, driver(pose) if callable(driver) else driver))
        base.send(results[-1].twist)
    return results
