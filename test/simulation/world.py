"""The truth: time, frames and the robot. The floor is `odom`; `map` and `site` are beliefs, which jump."""

import cmath
import math
from typing import NamedTuple

SECOND = 10**9
TICK = SECOND // 10
TRANSFORM_TOLERANCE = 3 * TICK
ON_THE_ROBOT = ("base_link", "laser")


class Pose(NamedTuple):
    place: complex = 0j
    yaw: float = 0.0

    def apply(self, point):
        return self.place + cmath.exp(1j * self.yaw) * point

    def then(self, inner):
        return Pose(self.apply(inner.place), self.yaw + inner.yaw)

    def undone(self):
        return Pose(-self.place * cmath.exp(-1j * self.yaw), -self.yaw)


LASER = Pose(0.2 + 0.1j, 0.5)


class World:
    def __init__(self, random):
        self.random, self.story = random, []
        self.ticks = self.epoch = 0  # ticks never go back
        self.now = 1000 * SECOND
        self.in_map = {"map": Pose(), "odom": self.somewhere(1), "site": self.somewhere(1)}
        self._set_off()

    def tell(self, *words):
        self.story.append((self.now, words))

    def chance(self, probability):
        return self.random.random() < probability

    def somewhere(self, reach):
        return Pose(self.offset(reach), self.random.uniform(-math.pi, math.pi))

    def offset(self, most, least=0.0):
        return cmath.rect(self.random.uniform(least, most), self.random.uniform(0, math.tau))

    @property
    def robot(self):
        """On the floor. It moves steadily, so that a transform between two ticks is exact."""
        seconds = (self.now - self._since) / SECOND
        return Pose(self._start.place + self._velocity * seconds, self._start.yaw + self._spin * seconds)

    def pose_of(self, frame):
        """In the map."""
        if frame in ON_THE_ROBOT:
            return self.in_map["odom"].then(self.robot.then(LASER) if frame == "laser" else self.robot)
        return self.in_map[frame]

    def tick(self):
        self.ticks, self.now = self.ticks + 1, self.now + TICK

    def jump(self, frame):
        self.in_map[frame] = self.in_map[frame].then(
            Pose(self.offset(1.5, 0.7), self.random.uniform(-0.2, 0.2))
        )
        self.tell(frame, "jumps")

    def rewind(self):
        self.tell("the clock goes back")
        self.epoch, self.now = self.epoch + 1, self.now - self.random.choice([5, 9, 300]) * SECOND
        self.in_map["odom"] = self.somewhere(1)
        self._set_off()

    def _set_off(self):
        self._since, self._start = self.now, self.somewhere(1)
        self._velocity, self._spin = self.offset(0.3), self.random.uniform(-0.3, 0.3)


def home_of(frame):
    """The frame in which something that is given in this one stands still."""
    return "odom" if frame in ON_THE_ROBOT else frame
