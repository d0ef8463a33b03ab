"""The robot's velocity, and where it was when that was measured."""

import math
from typing import NamedTuple

import numpy as np

from ..cdr.reader import Reader
from ..feeds import Decoder
from ..frames import Anchor
from ..streams import Arrival, Topic
from ..transforms import IDENTITY, StampedTransform, Transform3D
from .commands import Triple

_COVARIANCE = 36

_DISAGREEMENT = 0.15
"""m/s and rad/s. No base gains and loses so much from one message to the next."""


class Odometry(NamedTuple):
    stamp: int
    frame: str
    child: str  # the frame of the twist
    pose: Transform3D
    linear: Triple
    angular: Triple


class Motion(NamedTuple):
    place: Anchor
    velocity: Triple
    unknown_age: float  # how much older than its message the place may be


def zigzags(motions: list[Motion]) -> bool:
    """Whether these velocities, in their order, are those of two publishers that disagree."""
    steps = np.diff([motion.velocity for motion in motions], axis=0)
    return bool(
        (np.where(np.abs(steps) > _DISAGREEMENT, steps, 0)[1:] * steps[:-1] < -(_DISAGREEMENT**2)).any()
    )


class OdometryDecoder(Decoder[Motion]):
    """The pose is that of the transforms at the message's stamp, since those also place what the sensors see.

    Where none are heard, the message's own pose is the link to the robot.
    """

    MESSAGE = "nav_msgs/msg/Odometry"

    def read(self, data: bytes) -> Odometry:
        reader = Reader(data)
        stamp, frame, child = reader.time(), reader.text(reader.frame()), reader.text(reader.frame())
        pose, twist = (reader.numbers("d", count + _COVARIANCE)[:count] for count in (7, 6))
        reader.finish(reader.at)
        frames = frame or self._frames.global_frame, child or self._frames.robot_frame
        return Odometry(stamp, *frames, Transform3D(*pose), twist[:3], twist[3:])

    def admit(self, topic: Topic, arrival: Arrival) -> Arrival:
        if arrival.fault or not self._frames.is_linked_by_odometry:
            return arrival
        message = self.read(arrival.data)
        if not (math.isfinite(sum(message.pose)) and abs(math.hypot(*message.pose[3:]) - 1) < 0.005):
            raise ValueError("its pose is not finite, or its quaternion is not of unit length")
        if message.frame == message.child:
            raise ValueError(f"its pose is that of '{message.frame}' in itself")
        self._frames.add(StampedTransform(*message[:4]), arrival.time)
        return arrival._replace(data=message)

    def place(self, message: Odometry, arrival: Arrival) -> Motion:
        robot, linear, angular = self._frames.robot_frame, message.linear, message.angular
        if not all(map(math.isfinite, linear + angular)):
            raise ValueError("its twist holds NaN or infinity")
        place = self._frames.anchor_message(robot, arrival)
        if (mount := self._frames.transform(message.child, target=robot)) != IDENTITY:
            angular = tuple(mount.rotation @ angular)
            linear = tuple(mount.rotation @ linear - np.cross(angular, mount[:3]))
        # With no stamp it may be placed by the latest transform, which may be this old.
        is_vague = not (arrival.stamp or self._frames.is_linked_by_odometry)
        unknown_age = self._context.settings.transform_tolerance if is_vague else 0.0
        return Motion(place, (linear[0], linear[1], angular[2]), unknown_age)
