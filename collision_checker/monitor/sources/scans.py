"""LaserScan, read as REP 117 has it."""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...guard.rays import fan
from ..cdr.decoding import Names
from ..cdr.sensors import Scan, decode_scan
from ..clock import SECOND
from ..feeds import Later
from ..source_settings import SENSOR_SETTINGS, SourceSettings
from ..streams import Arrival
from .layers import Layer
from .scan_timing import Sweep
from .sensors import MOST_LONE, Cylinders, Placement, PointFilter, SensorDecoder

_BEADS = 9
"""Something too close to measure may be anywhere up to range_min. This many discs cover that stretch."""

_LONGEST_SWEEP = 1.0
"""Seconds from a scan's first beam to its last."""

_DENSE = 0.06
"""Radians between beams. In a sparser scan, one beam may be all that there is of an obstacle."""

_HOUSING, _FARTHEST = 0.02, 100.0
"""Metres. A shorter range is inside the lidar, and an empty beam is followed no farther than the other."""


class ScanDecoder(SensorDecoder):
    MESSAGE = "sensor_msgs/msg/LaserScan"
    SETTINGS = (*SENSOR_SETTINGS, "deskew", "beam_order", "stamp_at")
    IS_ONE_READING = False  # that all its beams share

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

    def place(self, message: Scan, arrival: Arrival) -> Later:
        anchor = self._anchor(message, arrival)
        sweep = Sweep.of(self._frames, anchor, round(_sweep_time(message) * SECOND), self.settings)
        filters, placement = self._filter(anchor), self._placement(anchor)
        return Later(lambda: self._placed(message, sweep, filters, placement))

    def _placed(self, message: Scan, sweep: Sweep, filters: PointFilter, placement: Placement) -> Layer:
        anchor, to_memory, count = placement.anchor, placement.to_memory, len(message.ranges)
        self.give_way()
        beams = _beams(message, self.settings)
        # Each beam's end, and then the discs of those that met something too close.
        beads, spacing = np.linspace(0, message.range_min, _BEADS, retstep=True)
        too_close = np.flatnonzero(beams.is_too_close)
        numbers = np.append(np.arange(count), too_close.repeat(_BEADS))
        ranges = np.append(beams.lengths, np.tile(beads, len(too_close)))
        angles = message.angle_min + message.angle_increment * numbers
        points = np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles), np.zeros(len(numbers))])
        # What a cone met may lie between two of its beams.
        radii = ranges * (message.angle_increment / 2 if self.IS_ONE_READING else 0.0)
        radii[count:] += spacing / 2

        self.give_way()
        readings = points.T.copy()
        readings[0, :count][~beams.is_measured] = math.nan
        kept, inside, _ = filters.sift(readings, zeros_failed=False)
        is_error = np.zeros(count, bool)
        if not self.IS_ONE_READING and abs(message.angle_increment) <= _DENSE:
            is_error = _error_codes(message, numbers, inside)
            kept &= ~is_error[numbers]
        if not kept.any():
            self._refuse_blind(np.where(is_error, math.nan, message.ranges), message, beams)

        self.give_way()
        halves = None
        if sweep != Sweep():
            shares = numbers / (count - 1)
            middles, halves, bulges = sweep.place(points, shares, self.settings)
            points, radii = np.where(kept[:, None], middles, points), radii + bulges
        rays = None
        if to_memory:
            errors = np.zeros((count, 3)) if halves is None else halves[:count] @ to_memory.rotation.T
            errors[:, 2] = radii[:count]
            ends = to_memory.points(points[:count])
            rays = fan(np.array(to_memory[:3]), ends, kept[:count], ~beams.is_measured, beams.blind, errors)
        numbers = numbers[kept]
        names = Names(len(numbers), lambda i: "echo" if self.IS_ONE_READING else f"beam {numbers[i]}")
        halves = halves[kept] @ anchor.transform.rotation.T if halves is not None and halves.any() else None
        cylinders = Cylinders(
            anchor.transform.points(points.compress(kept, axis=0)), radii[kept], 0.0, names, halves
        )
        return self._layer(cylinders, placement, rays)

    def _refuse_blind(self, ranges: Array, scan: Scan, beams: "_Beams") -> None:
        """Nothing is left of the scan. That is all clear only if it shows that the sensor works."""
        if ((ranges >= max(beams.blind, 1e-9)) & (beams.is_measured | (ranges < scan.range_max))).any():
            return
        if self.IS_ONE_READING and ranges[0] >= scan.range_max:
            return
        problem = f"none of the scan's {len(ranges):,} beams measured anything"
        problem = f"its range of {ranges[0]:g} is no measurement" if self.IS_ONE_READING else problem
        if not len(ranges) or (((ranges > 0) & (ranges < beams.blind)) | (ranges == -math.inf)).any():
            raise ValueError(problem)  # it is covered by what the filters leave out
        self._refuse_empty(problem)


def _sweep_time(scan: Scan) -> float:
    return scan.time_increment * max(len(scan.ranges) - 1, 0)


class _Beams(NamedTuple):
    lengths: Array  # up to which each shows anything
    is_measured: Array
    is_too_close: Array
    blind: float  # the range within which nothing is measured


def _beams(scan: Scan, settings: SourceSettings) -> _Beams:
    ranges, blind = scan.ranges.astype(np.float64), max(scan.range_min, settings.min_range)
    # The user's max_range is compared as the driver would have written it.
    is_far = (ranges > scan.range_max) | (ranges >= np.float32(settings.max_range))
    is_hit = (ranges > 0) & (ranges >= settings.min_range) & ~is_far
    is_measured = is_hit & (ranges >= scan.range_min)
    if settings.empty_is_clear:
        is_far |= np.isnan(ranges) | (ranges == 0)
    farthest = min(scan.range_max, settings.max_range, _FARTHEST)
    lengths = np.where(is_measured, ranges, np.where(is_far, farthest, max(blind, 1e-6)))
    return _Beams(lengths, is_measured, (is_hit & ~is_measured) | (ranges == -math.inf), blind)


def _error_codes(scan: Scan, numbers: Array, inside: Array) -> Array:
    """Which beams are lone readings inside the robot, or inside the lidar itself."""
    ranges, count = scan.ranges, len(scan.ranges)
    is_suspect = inside[:count] | ((ranges > 0) & (ranges < _HOUSING))
    if len(numbers) > count:  # too close to measure, and so anywhere up to range_min
        is_suspect[numbers[count::_BEADS]] |= inside[count:].reshape(-1, _BEADS).all(axis=1)
    suspects = np.flatnonzero(is_suspect)
    if len(suspects):
        runs = np.cumsum(np.diff(suspects, prepend=-2) > 1)
        is_suspect[suspects] = np.bincount(runs)[runs] <= MOST_LONE
    return is_suspect & (is_suspect.sum() <= max(count // 4, MOST_LONE))  # so many are a cover
