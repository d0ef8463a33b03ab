"""Plans that cross themselves and double back, and how the manual says that the robot drives them."""

import cmath
import itertools
import math
from typing import NamedTuple

import numpy as np
import shapely

from . import wire
from .network import Publisher
from .world import ON_THE_ROBOT, SECOND, Pose, home_of

SPEED, TURN_RATE = 1.0, 2.0
_SPACING = 0.08
"""Metres of motion between the samples that are judged."""


class Plan(NamedTuple):
    home: str
    poses: list  # in its home, with every turn spelt out
    times: list | None  # on the clock, in seconds; or from its start if the first is 0
    leg: int  # the robot is on the way from this pose to the next
    needs_clock: bool
    seen_from: Pose | None  # the robot, if it is given in a frame on that

    def as_if_seen_from(self, robot):
        shift = robot.then(self.seen_from.undone())
        return self._replace(poses=[shift.then(pose) for pose in self.poses])

    def __repr__(self):
        return f"{self.home} {[(round(p.real, 2), round(p.imag, 2)) for p, _ in self.poses]} {self.times}"


class Planner:
    def __init__(self, network, topic, frame, has_yaws, ends_at_goal):
        self.world, self.heard = network.world, []
        self.frame, self.has_yaws, self.ends_at_goal = frame, has_yaws, ends_at_goal
        self.publisher = Publisher(network, topic, self.heard)
        self.newest = None

    def publish(self):
        world, random = self.world, self.world.random
        corners, leg = self._corners()
        yaws = [random.uniform(-3, 3) if self.has_yaws else 0.0 for _ in corners[:-1]] + [
            random.uniform(-3, 3)
        ]
        given = poses = list(map(Pose, corners, yaws))
        times = self._timetable(corners, leg) if self.has_yaws and world.chance(0.6) else None
        if not self.has_yaws:
            legs = [(a, b, cmath.phase(b - a)) for a, b in itertools.pairwise(corners)]
            poses = [Pose(end, yaw) for *ends, yaw in legs for end in ends] + given[-1:] * self.ends_at_goal
            leg *= 2
        home, is_on_robot = home_of(self.frame), self.frame in ON_THE_ROBOT
        to_home = world.pose_of(home).undone().then(world.pose_of(self.frame))
        needs_clock = is_on_robot or bool(times and times[0])
        poses = [to_home.then(pose) for pose in poses]
        self.newest = Plan(home, poses, times, leg, needs_clock, world.robot if is_on_robot else None)
        stamps = [round(time * SECOND) for time in times] if times else [0] * len(given)
        self.publisher.publish(wire.path(world.now, self.frame, given, stamps), self.newest, world.now)

    def _corners(self):
        """In its frame; with the leg that passes the robot."""
        world = self.world
        robot = world.pose_of(self.frame).undone().then(world.pose_of("base_link")).place
        middle, half = robot + world.offset(world.random.choice([0.05, 0.3, 1.5])), world.offset(2.0, 1.2)
        start, end, aside = middle - half, middle + half, 0.4j * half / abs(half)
        before = world.random.choice(
            [[], [], [start + aside + 2 * half, start + aside], [middle + 1j * half, middle - 1j * half]]
        )
        after = world.random.choice([[end + world.offset(2, 1)], [end - aside, start - aside]])
        return [*before, start, end, *after], len(before)

    def _timetable(self, corners, leg):
        world = self.world
        speed = world.random.uniform(0.6, 2)
        times = np.append(0, np.cumsum(np.abs(np.diff(corners)) / speed))
        if world.chance(0.25):
            return times.tolist()
        lateness = world.random.choice([0, 2, -4, -8])
        return (times - (times[leg] + times[leg + 1]) / 2 + world.now / SECOND - lateness).tolist()


def drive(plan, robot, now, lookahead):
    """Samples of the motion: places, yaws and seconds from now. `robot` is None to start at the start."""
    poses, times = plan.poses, plan.times
    if times and times[0]:
        times = [time - now / SECOND for time in times] if times[-1] > now / SECOND + 1e-6 else None
    approach, is_first_pass = [], True
    if robot:
        a, b = poses[plan.leg : plan.leg + 2]
        here, length = shapely.Point(robot.place.real, robot.place.imag), abs(b.place - a.place)
        leg, whole = (shapely.LineString([(p.real, p.imag) for p, _ in line]) for line in ((a, b), poses))
        along = leg.project(here)
        if not 0.3 < along < length - 0.3 or leg.distance(here) > 3 * whole.distance(here) + 0.49:
            return np.array([robot.place]), np.array([robot.yaw]), np.zeros(1)  # it has left its leg
        earlier = shapely.LineString([(p.real, p.imag) for p, _ in [poses[0], *poses[: plan.leg + 1]]])
        is_first_pass = earlier.length == 0 or earlier.distance(here) > 3 * whole.distance(here) + 0.51
        share = along / length
        joins = Pose(a.place + share * (b.place - a.place), a.yaw + share * _turn(a.yaw, b.yaw))
        approach, poses = [robot, Pose(robot.place, joins.yaw), joins], [joins, *poses[plan.leg + 1 :]]
        if times:
            times = [
                times[plan.leg] + share * (times[plan.leg + 1] - times[plan.leg]),
                *times[plan.leg + 1 :],
            ]
    seconds = _nominal(approach + poses)
    if times and robot:
        lateness = seconds[2] - times[0]
        seconds[3:] = np.add(times, max(lateness, 0) if plan.times[0] else lateness)
    elif times:
        seconds = np.array(times)
    unchecked = 0 if is_first_pass else 2  # the way to a later pass is only timed
    places, yaws, seconds = _samples((approach + poses)[unchecked:], seconds[unchecked:])
    if lookahead:
        off_path = abs(approach[2].place - robot.place) if robot and is_first_pass else 0.0
        kept = np.append(0, np.cumsum(np.abs(np.diff(places)))) <= off_path + lookahead - 2 * _SPACING
        places, yaws, seconds = places[kept], yaws[kept], seconds[kept]
    return places, yaws, np.maximum(seconds, 0)


def _turn(start, end):
    return math.remainder(end - start, math.tau)


def _nominal(poses):
    steps = (
        max(abs(b.place - a.place) / SPEED, abs(_turn(a.yaw, b.yaw)) / TURN_RATE)
        for a, b in itertools.pairwise(poses)
    )
    return np.array([0.0, *itertools.accumulate(steps)])


def _samples(poses, seconds):
    places = np.array([pose.place for pose in poses])
    yaws = np.cumsum([poses[0].yaw, *(_turn(a.yaw, b.yaw) for a, b in itertools.pairwise(poses))])
    motion = np.abs(np.diff(places)) + 0.5 * np.abs(np.diff(yaws)) + 0.5 * np.diff(seconds) + 1e-9
    knots = np.append(0, np.cumsum(motion))
    at = np.sort(np.append(knots, np.arange(0, knots[-1], _SPACING)))
    return [np.interp(at, knots, values) for values in (places, yaws, seconds)]
