"""LaserScan, Range and PointCloud2. Their readings stay in the message's bytes. Each raises ValueError."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .reader import Reader

_FIELD_TYPES = dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"], 1))
"""By PointField's constants."""


class Scan(NamedTuple):
    stamp: int
    frame: str
    angle_min: float
    angle_increment: float
    time_increment: float
    range_min: float
    range_max: float
    ranges: NDArray[np.float32]


class Cloud(NamedTuple):
    stamp: int
    frame: str
    coordinates: list[NDArray[Any]]  # x, y and z, each with the cloud's height and width


def decode_scan(data: bytes) -> Scan:
    reader = Reader(data)
    stamp, frame = reader.header()
    angle_min, _, angle_increment, time_increment, _, range_min, range_max = reader.numbers("f", 7)
    ranges, _intensities = reader.sequence("f4"), reader.sequence("f4")
    reader.finish(reader.at)
    return Scan(
        stamp, reader.text(frame), angle_min, angle_increment, time_increment, range_min, range_max, ranges
    )


def decode_range(data: bytes) -> tuple[int, str, float, float, float, float]:
    """The stamp, frame, field_of_view, min_range, max_range and range."""
    reader = Reader(data)
    stamp, frame = reader.header()
    reader.numbers("B")  # radiation_type
    cone, least, most, reading = reader.numbers("f", 4)
    if len(reader.bytes) - reader.at >= 4:
        reader.numbers("f")  # variance, which Humble lacks
    reader.finish(reader.at)
    return stamp, reader.text(frame), cone, least, most, reading


def decode_cloud(data: bytes) -> Cloud:
    reader = Reader(data)
    stamp, frame = reader.header()
    height, width, field_count = reader.numbers("I", 3)
    fields = {}
    for _ in range(field_count):
        name = reader.text(reader.frame())
        fields[name] = reader.numbers("I") + reader.numbers("B")
        reader.numbers("I")  # count
    order = ">" if reader.flag() else "<"
    point_step, row_step = reader.numbers("I", 2)
    octets = reader.sequence("u1")
    reader.flag()  # is_dense, which drivers get wrong
    reader.finish(reader.at)

    if height * width == 0 == len(octets):
        return Cloud(stamp, reader.text(frame), [np.empty((0, 0))] * 3)
    if len(octets) == height * width * point_step:
        row_step = width * point_step  # often left unset, or as it was before points were removed
    hides_points = height == 1 and row_step >= (width + 1) * point_step  # a single row needs no padding
    if hides_points or not 0 < width * point_step <= row_step or len(octets) != height * row_step:
        raise ValueError(
            f"a cloud of {width} x {height} points of {point_step} bytes has {len(octets)} bytes"
        )

    def coordinate(name: str) -> NDArray[Any]:
        if name not in fields:
            raise ValueError(f"the cloud has no field '{name}', only {list(fields)}")
        offset, kind = fields[name]
        if kind not in _FIELD_TYPES or offset + np.dtype(_FIELD_TYPES[kind]).itemsize > point_step:
            raise ValueError(
                f"the cloud's field '{name}' is not a number within a point's {point_step} bytes"
            )
        return np.ndarray((height, width), order + _FIELD_TYPES[kind], octets, offset, (row_step, point_step))

    return Cloud(stamp, reader.text(frame), [coordinate(name) for name in "xyz"])
