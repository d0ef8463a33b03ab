"""The robot's velocity, and where it was when that was measured."""

import math
from typing import NamedTuple

import numpy as np

from ..cdr.reader import Reader
from ..faults import CannotCheck, Fault
from ..frames import Anchor
from ..sources.base import Context, Source
from ..sources.settings import SourceSettings
from ..topics import Delivery
from ..transforms import IDENTITY, Transform3D
from .commands import Triple
from .settings import GuardSettings

_COVARIANCE = 36


class Odometry(NamedTuple):
    stamp: int
    frame: str
    child: str  # the frame of the twist
    pose: Transform3D
    linear: Triple
    angular: Triple


class Motion(NamedTuple):
    pose: Triple  # in the global frame
    velocity: Triple
    age: float


def decode_odometry(data: bytes) -> Odometry:
    reader = Reader(data)
    (stamp, frame), child = reader.header(), reader.frame()
    pose, twist = (reader.numbers("d", count + _COVARIANCE)[:count] for count in (7, 6))
    reader.finish(reader.at)
    return Odometry(stamp, reader.text(frame), reader.text(child), Transform3D(*pose), twist[:3], twist[3:])


class OdometrySource(Source):
    """It waits and fails as a source of obstacles does.

    The pose is that of the transforms at the message's stamp, since those also place what the sensors see.
    Only where there are none is it the message's own.
    """

    MESSAGE = "nav_msgs/msg/Odometry"
    _place_of_robot: Anchor
    _velocity: Triple
    _unknown_age: float

    def __init__(self, settings: GuardSettings, context: Context, has_transforms: bool) -> None:
        own = SourceSettings(topic=settings.odom_topic, timeout=settings.odom_timeout)
        super().__init__("odom_topic", own, context)
        self._has_transforms, self._tolerance = has_transforms, context.settings.transform_tolerance

    def motion(self) -> Motion:
        if fault := self.fault() or self.doubt():
            raise CannotCheck(fault.code, fault.reason, self.name)
        pose = self._frames.to_global(self._place_of_robot).pose
        return Motion(pose, self._velocity, max(self.age, 0.0) + self._unknown_age)

    def health(self) -> Fault | None:
        return self.fault()

    def doubt(self) -> Fault | None:
        doubt = super().doubt()
        return doubt and doubt._replace(reason="two publishers send odometry")

    def _read(self, data: bytes, delivery: Delivery) -> Odometry:
        return decode_odometry(data)

    def _anchor(self, frame: str, stamp: int) -> Anchor:
        return self._frames.anchor(self._frames.robot_frame if self._has_transforms else frame, stamp)

    def _accept(self, message: Odometry, anchor: Anchor, stamp: int) -> None:
        if not all(map(math.isfinite, message.linear + message.angular)):
            raise ValueError("its twist holds NaN or infinity")
        if not self._has_transforms:
            if not (math.isfinite(sum(message.pose)) and abs(math.hypot(*message.pose[3:]) - 1) < 0.005):
                raise ValueError("its pose is not finite, or its quaternion is not of unit length")
            anchor = anchor._replace(transform=message.pose)
        robot, linear, angular = self._frames.robot_frame, message.linear, message.angular
        if (mount := self._frames.transform(message.child or robot, target=robot)) != IDENTITY:
            angular = tuple(mount.rotation @ angular)
            linear = tuple(mount.rotation @ linear - np.cross(angular, mount[:3]))
        self._place_of_robot, self._velocity = anchor, (linear[0], linear[1], angular[2])
        # With no stamp it is placed by the latest transform, which may be this old.
        self._unknown_age = self._tolerance if self._has_transforms and not message.stamp else 0.0
