"""The monitor's transforms, from tf2_ros."""

from rclpy.node import Node
from rclpy.time import Time

from ..monitor.faults import log
from ..monitor.frames import NoTransform, StampedTransform
from ..monitor.transforms import Transform3D
from .messages import nanoseconds
from .subscriptions import take_waiting


class Tf2:
    def __init__(self, node: Node) -> None:
        try:
            import tf2_ros
        except ImportError:
            log.warning("tf2_ros is not installed: data in any other frame will be UNKNOWN")
            self._buffer = None
            return
        self._tf2 = tf2_ros
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)

    def look_up(self, target: str, frame: str, stamp: int) -> StampedTransform:
        missing = f"no transform from '{frame}' to '{target}'"
        if self._buffer is None or stamp < 0:
            raise NoTransform(f"{missing}: {'the stamp is negative' if stamp < 0 else 'tf2_ros is missing'}")
        try:
            found = self._buffer.lookup_transform(target, frame, Time(nanoseconds=stamp))
        except (self._tf2.TransformException, ValueError) as error:
            is_late = isinstance(error, self._tf2.ExtrapolationException)
            raise NoTransform(f"{missing}: {error}", is_late) from error
        t, q = found.transform.translation, found.transform.rotation
        return StampedTransform(
            Transform3D(t.x, t.y, t.z, q.x, q.y, q.z, q.w), nanoseconds(found.header.stamp)
        )

    def drain(self) -> None:
        if self._buffer is not None:
            for subscription in (self._listener.tf_static_sub, self._listener.tf_sub):
                for message, _ in take_waiting(subscription, subscription.qos_profile.depth):
                    subscription.callback(message)

    def clear(self) -> None:
        if self._buffer is not None:
            self._buffer.clear()
