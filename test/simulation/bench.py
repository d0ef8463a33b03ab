"""A monitor that is fed by hand. The robot is round, of radius 0.3 m."""

from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.streams import Delivery
from collision_checker.monitor.transform_buffer import TransformBuffer

from . import wire
from .world import SECOND, Pose

START = 1000 * SECOND
AISLE = [0j, 10 + 0j]


class Bench:
    def __init__(self, **given):
        given = {"robot_radius": 0.3, **given}
        self.monitor = Monitor(Parameters(given), TransformBuffer())
        self.now = START

    def send(self, topic, data, **delivery):
        self.monitor.receive(topic, data, self.now, Delivery(**delivery))

    def place(self, robot=0j, odom=0j, yaw=0.0):
        links = [("map", "odom", Pose(odom)), ("odom", "base_link", Pose(robot, yaw))]
        self.send("/tf", wire.transforms(self.now, links))

    def see(self, *discs, frame="map", lead=0.0, **delivery):
        """Each disc is its centre, radius and velocity. The stamp is `lead` seconds ahead; None is 0."""
        stamp = 0 if lead is None else self.now + round(lead * SECOND)
        items = [([centre], radius, velocity, False) for centre, radius, velocity in discs]
        self.send("obstacles", wire.obstacle_array(stamp, frame, items), **delivery)

    def plan(self, points, seconds=None, frame="map", topic="plan", yaws=None):
        stamps = [0] * len(points) if seconds is None else [self.now + round(s * SECOND) for s in seconds]
        poses = list(map(Pose, points, yaws or [0.0] * len(points)))
        self.send(topic, wire.path(self.now, frame, poses, stamps))

    def wait(self, seconds):
        self.now += round(seconds * SECOND)

    def verdict(self):
        self.monitor.advance(self.now)
        return self.monitor.verdict()
