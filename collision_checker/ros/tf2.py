"""The monitor's transforms, kept and joined by tf2_ros."""

from geometry_msgs.msg import TransformStamped
from rclpy.time import Time

from ..monitor.faults import log
from ..monitor.transforms import NoTransform, StampedTransform, Transform3D
from .messages import as_stamp, nanoseconds


class Tf2:
    def __init__(self) -> None:
        import tf2_ros

        self._tf2, self._buffer = tf2_ros, tf2_ros.Buffer()

    def add(self, link: StampedTransform, is_static: bool) -> None:
        message = TransformStamped(child_frame_id=link.child)
        message.header.stamp, message.header.frame_id = as_stamp(max(link.stamp, 0)), link.parent
        t, q = message.transform.translation, message.transform.rotation
        t.x, t.y, t.z, q.x, q.y, q.z, q.w = link.transform
        (self._buffer.set_transform_static if is_static else self._buffer.set_transform)(message, "ROS")

    def clear(self) -> None:
        self._buffer.clear()

    def look_up(self, target: str, frame: str, stamp: int) -> StampedTransform:
        try:
            found = self._buffer.lookup_transform(target, frame, Time(nanoseconds=stamp))
        except (self._tf2.TransformException, ValueError) as error:
            is_late = isinstance(error, self._tf2.ExtrapolationException)
            raise NoTransform(f"no transform from '{frame}' to '{target}': {error}", is_late) from None
        t, q = found.transform.translation, found.transform.rotation
        transform = Transform3D(t.x, t.y, t.z, q.x, q.y, q.z, q.w)
        return StampedTransform(nanoseconds(found.header.stamp), target, frame, transform)


def tf2_if_installed() -> Tf2 | None:
    try:
        return Tf2()
    except ImportError:
        log.warning("tf2_ros is not installed: no transforms will be heard")
        return None
