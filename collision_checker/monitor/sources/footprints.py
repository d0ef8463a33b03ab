"""The robot's outline from Nav2's published_footprint, which comes placed at the robot's pose."""

from ...shapes import Shape, polygon
from ..cdr.decoding import Polygon, decode_polygon
from ..faults import CannotCheck, Fault
from ..frames import Anchor
from ..topics import Delivery
from .base import Context, Source
from .settings import SourceSettings


class FootprintSource(Source):
    """It waits and fails as a source of obstacles does, but gives a shape, which never goes stale."""

    MESSAGE = "geometry_msgs/msg/PolygonStamped"
    _shape: Shape

    def __init__(self, context: Context) -> None:
        super().__init__("footprint_topic", SourceSettings(topic=context.settings.footprint_topic), context)

    def _read(self, data: bytes, delivery: Delivery) -> Polygon:
        return decode_polygon(data)

    def _anchor(self, frame: str, stamp: int) -> Anchor:
        robot = self._frames.robot_frame
        return Anchor(frame, robot, self._frames.transform(frame, stamp, robot))

    def _accept(self, message: Polygon, anchor: Anchor, stamp: int) -> None:
        if len(message.points) < 3:
            raise ValueError(f"a footprint needs at least 3 points, not {len(message.points)}")
        if not message.frame:
            raise ValueError("a footprint needs a frame, such as the robot's own")
        self._warn_of_float32(message.points)
        shape = polygon(anchor.transform.points(message.points)[:, :2])
        left, bottom, right, top = shape.bounds
        if (away := max(left, bottom, -right, -top)) > max(right - left, top - bottom):
            raise ValueError(f"the footprint is {away:.2f} m from the robot: is '{message.frame}' its frame?")
        self._shape = shape

    def health(self) -> Fault | None:
        return self.fault()

    def footprint(self) -> Shape:
        if fault := self.fault():
            raise CannotCheck(fault.code, fault.reason, self.name)
        return self._shape
