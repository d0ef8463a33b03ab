"""Range, as from sonar or infrared. What it met may be anywhere across its cone, so it is read as a fan."""

import math

import numpy as np

from ..cdr.sensors import Scan, decode_range
from ..source_settings import SENSOR_SETTINGS
from .scans import ScanDecoder

_BEAMS = 33


class RangeDecoder(ScanDecoder):
    MESSAGE = "sensor_msgs/msg/Range"
    SETTINGS = tuple(name for name in SENSOR_SETTINGS if name != "min_points")
    IS_ONE_READING = True

    def read(self, data: bytes) -> Scan:
        stamp, frame, cone, least, most, reading = decode_range(data)
        if not (frame or self.settings.frame):
            raise ValueError(f"the reading names no frame: set {self.name}.frame to the sensor's")
        if not (0 <= least <= most and most > 0 and 0 <= cone <= math.tau):
            raise ValueError(
                f"its min_range is {least:g}, its max_range {most:g} and its field_of_view {cone:g}"
            )
        ranges = np.full(_BEAMS, reading, np.float32)
        return Scan(stamp, frame, -cone / 2, cone / (_BEAMS - 1), 0.0, least, most, ranges)
