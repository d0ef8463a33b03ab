"""The robot's outline from Nav2's published_footprint, which comes placed at the robot's pose."""

from geometry_msgs.msg import PolygonStamped

from ...shapes import Shape, polygon
from ..cdr.decoding import Polygon, decode_polygon
from ..frames import Transform
from ..settings import Settings, SourceSettings
from .base import Context, Source


class FootprintSource(Source):
    """It waits and refuses as a source of obstacles does, but gives a shape, which never goes stale."""

    shape: Shape

    def __init__(self, settings: Settings, context: Context) -> None:
        super().__init__("footprint_topic", SourceSettings(topic=settings.footprint_topic), context)
        self._target_frame = settings.robot_base_frame

    def open(self) -> None:
        self._listen(PolygonStamped, self.settings.topic, decode_polygon)

    def _accept(self, message: Polygon, transform: Transform | None, stamp: int) -> None:
        if len(message.points) < 3:
            raise ValueError(f"a footprint needs at least 3 points, not {len(message.points)}")
        if not message.frame:
            raise ValueError("a footprint needs a frame, such as the robot's own")
        points = message.points[:, :2]
        self._warn_of_float32(points)
        shape = polygon(transform.points(points, message.points[:, 2]) if transform else points)
        left, bottom, right, top = shape.bounds
        if (away := max(left, bottom, -right, -top)) > max(right - left, top - bottom):
            raise ValueError(f"the footprint is {away:.2f} m from the robot: is '{message.frame}' its frame?")
        self.shape = shape
