"""Transforms between frames. Nothing here ever waits for one."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node
from rclpy.time import Time

from ..engine.transforms import transform_poses
from ..msg import PathResult
from .cdr.kernels import Floats
from .clock import SECOND, nanoseconds
from .inlet import take_waiting
from .refusal import Refusal

LATEST = 0
# Beyond about 6 degrees of tilt, what lies flat in one frame no longer does in the other.
_LEAST_UPRIGHT = 0.995


class NoTransform(Refusal):
    """`is_late`: the frames are connected, but not yet at the time that was asked for."""

    def __init__(self, reason: str, is_late: bool = False) -> None:
        super().__init__(PathResult.REASON_NO_TRANSFORM, reason)
        self.is_late = is_late


LookUp = Callable[[str, str, int], Any]
"""(target frame, source frame, stamp or LATEST) -> TransformStamped, or raises NoTransform."""


class Transform(NamedTuple):
    """Takes points in space to the target frame's ground plane."""

    rotation: Floats
    translation: Floats

    @classmethod
    def from_message(cls, transform: Any) -> "Transform":
        q, t = transform.rotation, transform.translation
        axis, w = np.array([q.x, q.y, q.z]), q.w
        cross = np.array([[0, -q.z, q.y], [q.z, 0, -q.x], [-q.y, q.x, 0]])
        return cls(np.eye(3) + 2 * (w * cross + cross @ cross) / (axis @ axis + w * w), np.array([t.x, t.y]))

    @property
    def pose(self) -> Floats:
        """Where the source frame stands in the target frame: x, y, yaw."""
        return np.append(self.translation, math.atan2(self.rotation[1, 0], self.rotation[0, 0]))

    def points(self, xy: Floats, z: Floats) -> Floats:
        return xy @ self.rotation[:2, :2].T + z[:, None] * self.rotation[:2, 2] + self.translation

    def poses(self, poses: Floats) -> Floats:
        """Rows of x, y, yaw. They keep their distances from each other."""
        if not self.rotation[2, 2] >= _LEAST_UPRIGHT:
            raise NoTransform("poses and grids must be in a frame that is level with the global frame")
        return transform_poses(poses, self.pose)


class Frames:
    def __init__(self, global_frame: str, robot_frame: str, tolerance: float, look_up: LookUp) -> None:
        self.global_frame = global_frame.lstrip("/")
        self._robot_frame = robot_frame.lstrip("/")
        self.tolerance = round(tolerance * SECOND)
        self._look_up = look_up

    def transform(self, frame: str, stamp: int, now: int, target: str = "") -> Transform | None:
        """From `frame` at `stamp` to `target`, or None if they are the same. "" is the global frame."""
        frame, target = (name.lstrip("/") or self.global_frame for name in (frame, target))
        if frame == target:
            return None
        found = self._look_up(target, frame, stamp)
        # A chain of static transforms has no stamp.
        age = now - (nanoseconds(found.header.stamp) or now)
        if stamp == LATEST and age > self.tolerance:
            raise NoTransform(
                f"the transform from '{frame}' to '{target}' is {age / SECOND:.2f} s old, "
                "more than transform_tolerance"
            )
        if stamp == LATEST and -age > max(self.tolerance, 10 * SECOND):
            raise NoTransform(f"the transform from '{frame}' to '{target}' is ahead: check use_sim_time")
        return Transform.from_message(found.transform)

    def transform_of_path(self, frame: str, stamp: int, now: int) -> tuple[Transform | None, bool]:
        """The transform for a path, and whether it is final.

        A path in a frame such as odom moves with it, as the obstacles that are seen there do. One in a
        frame on the robot stays where it was at its stamp; the latest transform stands in for a late one.
        """
        if stamp != LATEST and self._is_on_robot(frame.lstrip("/")):
            try:
                return self.transform(frame, stamp, now), True
            except NoTransform as error:
                if not error.is_late or abs(now - stamp) > self.tolerance:
                    raise
        transform = self.transform(frame, LATEST, now)
        return transform, transform is None

    def _is_on_robot(self, frame: str) -> bool:
        if frame in ("", self.global_frame, self._robot_frame):
            return frame == self._robot_frame
        try:
            return nanoseconds(self._look_up(self._robot_frame, frame, LATEST).header.stamp) == 0
        except NoTransform:
            return False


class Tf2:
    """The look-up through tf2_ros."""

    def __init__(self, node: Node) -> None:
        try:
            import tf2_ros
        except ImportError:
            node.get_logger().warning("tf2_ros is not installed: data in any other frame will be UNKNOWN")
            self._buffer = None
            return
        self._tf2 = tf2_ros
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)

    def look_up(self, target: str, frame: str, stamp: int) -> Any:
        missing = f"no transform from '{frame}' to '{target}'"
        if self._buffer is None or stamp < 0:
            raise NoTransform(f"{missing}: {'the stamp is negative' if stamp < 0 else 'tf2_ros is missing'}")
        try:
            return self._buffer.lookup_transform(target, frame, Time(nanoseconds=stamp))
        except (self._tf2.TransformException, ValueError) as error:
            is_late = isinstance(error, self._tf2.ExtrapolationException)
            raise NoTransform(f"{missing}: {error}", is_late) from error

    def drain(self) -> None:
        if self._buffer is not None:
            for subscription in (self._listener.tf_static_sub, self._listener.tf_sub):
                for message in take_waiting(subscription, subscription.qos_profile.depth):
                    subscription.callback(message)

    def clear(self) -> None:
        """After the clock has gone back, tf2 would take every new transform for an old one."""
        if self._buffer is not None:
            self._buffer.clear()
