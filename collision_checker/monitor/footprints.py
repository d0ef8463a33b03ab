"""The robot's outline from Nav2's published_footprint, which comes placed at the robot's pose."""

from ..shapes import Shape, polygon
from .cdr.decoding import Polygon, decode_polygon
from .feeds import Decoder
from .streams import Arrival


class FootprintDecoder(Decoder[Shape]):
    MESSAGE = "geometry_msgs/msg/PolygonStamped"

    def read(self, data: bytes) -> Polygon:
        return decode_polygon(data)

    def place(self, message: Polygon, arrival: Arrival) -> Shape:
        if len(message.points) < 3:
            raise ValueError(f"a footprint needs at least 3 points, not {len(message.points)}")
        if not message.frame:
            raise ValueError("a footprint needs a frame, such as the robot's own")
        anchor = self._frames.anchor_message(message.frame, arrival, self._frames.robot_frame)
        self._warn_of_float32(message.points)
        shape = polygon(anchor.transform.points(message.points)[:, :2])
        left, bottom, right, top = shape.bounds
        if (away := max(left, bottom, -right, -top)) > max(right - left, top - bottom):
            raise ValueError(f"the footprint is {away:.2f} m from the robot: is '{message.frame}' its frame?")
        return shape
