"""The robot's outline from Nav2's published_footprint, which comes placed at the robot's pose."""

import numpy as np

from ..core.geometry import Array
from ..io.footprints import parse_footprint
from ..shapes import Shape, polygon
from .cdr.decoding import Polygon, decode_polygon
from .feeds import Decoder
from .settings import Settings
from .streams import Arrival

_CORNERS_OF_A_CIRCLE = 16

_RESIZED, _MISPLACED = 0.001, 0.005
"""Metres. The stamp of a moving robot's outline may be a little off, which moves it but keeps its size."""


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
        outline, settings = anchor.transform.points(message.points)[:, :2], self._context.settings
        if settings.size_until_published and _is_only_padded(outline, settings):
            return settings.size_until_published
        shape = polygon(outline)
        left, bottom, right, top = shape.bounds
        if (away := max(left, bottom, -right, -top)) > max(right - left, top - bottom):
            raise ValueError(f"the footprint is {away:.2f} m from the robot: is '{message.frame}' its frame?")
        return shape


def _is_only_padded(outline: Array, settings: Settings) -> bool:
    """Whether it is what Nav2 makes of the given size."""
    given = parse_footprint(settings.footprint)
    if not len(given):
        angles = np.arange(_CORNERS_OF_A_CIRCLE) * (2 * np.pi / _CORNERS_OF_A_CIRCLE)
        given = settings.robot_radius * np.column_stack([np.cos(angles), np.sin(angles)])
    if len(given) != len(outline):
        return False
    padded, shown = (
        points @ (1, 1j) for points in (given + np.sign(given) * settings.published_padding, outline)
    )
    spans = [np.abs(points[:, None] - points) for points in (padded, shown)]
    return bool(np.abs(spans[0] - spans[1]).max() <= _RESIZED and np.abs(padded - shown).max() <= _MISPLACED)
