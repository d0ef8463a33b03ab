"""Points, boxes and transforms, as scalars that stay in registers."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .runtime.decorators import inline
from .tolerances import LARGE_YAW

Array: TypeAlias = np.ndarray
Integer: TypeAlias = int | np.int64
Record: TypeAlias = Any
"""One row of a record array. Kernels pass it by reference."""


unsigned = np.uint64
"""Marks an index as counted from the front. Testing for a negative one took a third of the hottest loops."""


def record_type(**fields: str) -> np.dtype:
    """A dtype whose rows have attributes, with the JIT on or off."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


POINT = record_type(x="f8", y="f8")
POSE = record_type(x="f8", y="f8", yaw="f8")
BOX = record_type(xmin="f8", ymin="f8", xmax="f8", ymax="f8")


_TABLE_END, _TABLE_STEP = 8.0, 2.0**-5
_ANGLES = np.arange(-_TABLE_END, _TABLE_END + _TABLE_STEP, _TABLE_STEP)
_COSINES, _SINES = np.array([math.cos(a) for a in _ANGLES]), np.array([math.sin(a) for a in _ANGLES])


def as_records(rows: Array, dtype: np.dtype) -> Array:
    """A view of a contiguous float64 table with one record to a row."""
    return rows.reshape(-1).view(dtype)


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    xmin: float
    ymin: float
    xmax: float
    ymax: float


class Transform(NamedTuple):
    """A rigid transform: a pose with its yaw's cosine and sine."""

    x: float
    y: float
    cos: float
    sin: float


@inline
def minus(a: Record, b: Record) -> Point:
    return Point(a.x - b.x, a.y - b.y)


@inline
def scaled(a: Record, factor: float) -> Point:
    return Point(a.x * factor, a.y * factor)


@inline
def dot(a: Record, b: Record) -> float:
    return a.x * b.x + a.y * b.y


@inline
def cross(a: Record, b: Record) -> float:
    return a.x * b.y - a.y * b.x


@inline
def length(a: Record) -> float:
    return math.sqrt(dot(a, a))


@inline
def lerp(start: float, end: float, fraction: float) -> float:
    return start + (end - start) * fraction


@inline
def transform_of(x: float, y: float, yaw: float) -> Transform:
    """A tabulated angle, turned by the small rest. As exact as the C library's, in a third of the time."""
    if not abs(yaw) <= _TABLE_END:
        return Transform(x, y, math.cos(yaw), math.sin(yaw))
    row = int((yaw + _TABLE_END) / _TABLE_STEP + 0.5)
    rest = yaw - (row * _TABLE_STEP - _TABLE_END)
    square = rest * rest
    sin = rest - rest * square * (1 / 6 - square * (1 / 120))
    versine = square * (1 / 2 - square * (1 / 24 - square * (1 / 720)))
    base_cos, base_sin = _COSINES[unsigned(row)], _SINES[unsigned(row)]
    return Transform(
        x,
        y,
        base_cos - (base_cos * versine + base_sin * sin),
        base_sin - (base_sin * versine - base_cos * sin),
    )


@inline
def rotated(a: Record, at: Transform) -> Point:
    return Point(at.cos * a.x - at.sin * a.y, at.sin * a.x + at.cos * a.y)


@inline
def unrotated(a: Record, at: Transform | Record) -> Point:
    return Point(at.cos * a.x + at.sin * a.y, at.cos * a.y - at.sin * a.x)


@inline
def to_world(a: Record, at: Transform) -> Point:
    turned = rotated(a, at)
    return Point(at.x + turned.x, at.y + turned.y)


@inline
def to_local(a: Record, at: Transform) -> Point:
    return unrotated(minus(a, at), at)


@inline
def seen_from(frame: Transform, at: Transform) -> Transform:
    origin, heading = to_local(at, frame), unrotated(Point(at.cos, at.sin), frame)
    return Transform(origin.x, origin.y, heading.x, heading.y)


@inline
def wrap_large(yaw: float) -> float:
    return yaw if abs(yaw) <= LARGE_YAW else math.atan2(math.sin(yaw), math.cos(yaw))


@inline
def shorter_turn(start: float, end: float) -> float:
    turn = end - start
    if abs(turn) <= math.pi:
        return turn
    turn = wrap_large(end) - wrap_large(start)
    return turn - math.tau * math.floor(turn / math.tau + 0.5)


@inline
def empty_box() -> Box:
    return Box(math.inf, math.inf, -math.inf, -math.inf)


@inline
def box_around(a: Record, radius: float) -> Box:
    return Box(a.x - radius, a.y - radius, a.x + radius, a.y + radius)


@inline
def grown(box: Record, by: float) -> Box:
    return Box(box.xmin - by, box.ymin - by, box.xmax + by, box.ymax + by)


@inline
def joined(a: Record, b: Record) -> Box:
    return Box(min(a.xmin, b.xmin), min(a.ymin, b.ymin), max(a.xmax, b.xmax), max(a.ymax, b.ymax))


@inline
def common(a: Record, b: Record) -> Box:
    return Box(max(a.xmin, b.xmin), max(a.ymin, b.ymin), min(a.xmax, b.xmax), min(a.ymax, b.ymax))


@inline
def including(box: Box, a: Record) -> Box:
    return joined(box, Box(a.x, a.y, a.x, a.y))


@inline
def longer_side(box: Record) -> float:
    return max(box.xmax - box.xmin, box.ymax - box.ymin)


@inline
def overlap(a: Record, b: Record) -> bool:
    # One comparison, as four would be too random for the branch predictor.
    return max(max(a.xmin - b.xmax, b.xmin - a.xmax), max(a.ymin - b.ymax, b.ymin - a.ymax)) <= 0


@inline
def store_box(into: Record, box: Record) -> None:
    into.xmin, into.ymin, into.xmax, into.ymax = box.xmin, box.ymin, box.xmax, box.ymax
