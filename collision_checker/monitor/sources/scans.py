"""LaserScan, read as REP 117 has it."""

import math

import numpy as np

from ...core.geometry import Array
from ..cdr.decoding import Names
from ..cdr.sensors import Scan, decode_scan
from ..clock import SECOND
from ..source_settings import SENSOR_SETTINGS
from ..streams import Arrival
from ..transforms import Transform3D
from .layers import Layer
from .sensors import Cylinders, SensorDecoder

_BEADS = 9
"""Something too close to measure may be anywhere up to range_min. This many discs cover that stretch."""

_LONGEST_SWEEP = 1.0
"""Seconds from a scan's first beam to its last."""


class ScanDecoder(SensorDecoder):
    MESSAGE = "sensor_msgs/msg/LaserScan"
    SETTINGS = (*SENSOR_SETTINGS, "deskew")

    def read(self, data: bytes) -> Scan:
        scan = decode_scan(data)
        if not (scan.frame or self.settings.frame):
            raise ValueError(f"the scan names no frame: set {self.name}.frame to the sensor's")
        if not 0 <= scan.range_min < scan.range_max:
            raise ValueError(
                f"the scan's range_min is {scan.range_min:g} and its range_max {scan.range_max:g}"
            )
        has_spread = scan.angle_increment != 0 or len(scan.ranges) < 2
        if not (has_spread and math.isfinite(scan.angle_min + scan.angle_increment)):
            raise ValueError("the scan's angle_min and angle_increment give its beams no directions")
        if not (self.settings.deskew and scan.stamp):
            return scan._replace(time_increment=0.0)
        if not abs(seconds := _sweep_time(scan)) <= _LONGEST_SWEEP:
            raise ValueError(
                f"by its time_increment the scan took {seconds:g} s: set {self.name}.deskew to false"
            )
        return scan

    def place(self, message: Scan, arrival: Arrival) -> Layer:
        anchor = self._anchor(message, arrival)
        at_last_beam = anchor.transform
        if duration := round(_sweep_time(message) * SECOND):
            at_last_beam = self._frames.transform(anchor.frame, anchor.stamp + duration, anchor.fixed_frame)
        beams, ranges, radii = _returns(message)
        angles = message.angle_min + message.angle_increment * beams
        points = np.array([ranges * np.cos(angles), ranges * np.sin(angles), np.zeros(len(beams))])
        kept, _ = self._sift(points, anchor, zeros_failed=False)
        if not (kept.any() or (radii == 0).any()):
            problem = f"none of the scan's {len(message.ranges):,} beams measured anything"
            if len(beams) or not len(message.ranges):  # it is covered by what the filters leave out
                raise ValueError(problem)
            self._refuse_empty(problem)
        beams, points = beams[kept], points.T[kept]
        if at_last_beam != anchor.transform:
            motion = anchor.transform.inverse() @ at_last_beam
            points = _carried(points, motion, beams[:, None] / (len(message.ranges) - 1))
        names = Names(len(beams), lambda index: f"beam {beams[index]}")
        return self._layer(Cylinders(anchor.transform.points(points), radii[kept], 0.0, names), anchor)


def _sweep_time(scan: Scan) -> float:
    return scan.time_increment * max(len(scan.ranges) - 1, 0)


def _returns(scan: Scan) -> tuple[Array, Array, Array]:
    """The beam, range and radius of each disc."""
    ranges = scan.ranges.astype(np.float64)
    is_hit = (ranges > 0) & (ranges <= scan.range_max) & (ranges < math.inf)
    measured = np.flatnonzero(is_hit & (ranges >= scan.range_min))
    too_close = np.flatnonzero((is_hit & (ranges < scan.range_min)) | (ranges == -math.inf))
    if not len(too_close):
        return measured, ranges[measured], np.zeros(len(measured))
    beads, spacing = np.linspace(0, scan.range_min, _BEADS, retstep=True)
    return (
        np.append(measured, too_close.repeat(_BEADS)),
        np.append(ranges[measured], np.tile(beads, len(too_close))),
        np.repeat([0.0, spacing / 2], [len(measured), len(too_close) * _BEADS]),
    )


def _carried(points: Array, motion: Transform3D, shares: Array) -> Array:
    """Each point after its share of a steady move and turn, by Rodrigues' formula."""
    sine = math.copysign(math.hypot(motion.qx, motion.qy, motion.qz), motion.qw)
    angles = 2 * math.atan2(abs(sine), abs(motion.qw)) * shares
    x, y, z = np.array(motion[3:6]) / (sine or 1.0)
    cross = np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])
    aside = points @ cross
    return points + np.sin(angles) * aside + (1 - np.cos(angles)) * (aside @ cross) + shares * motion[:3]
