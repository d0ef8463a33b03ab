"""One message of a sensor, reduced to what the memory needs. This is costly, and any thread may do it."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.validation import as_vector
from . import returns
from .returns import BEARING, BEARINGS, BOX, ELEVATIONS, LENGTH, SLOPE, START, Sensor

_FAN_CELL = 0.01
"""Metres. The returns of a fan in one such cell are kept as one."""

_STANDS_OUT = 0.1
"""Metres by which the beams on both sides of a thin return are longer."""

_MOST_SAMPLED, _DENSE = 40_000, 0.8
"""Rays that are looked at for holes; and the share of its bins whose neighbours a dense cloud fills too."""

_EXACT = np.empty((0, 3))


class Rays(NamedTuple):
    """Make them with `fan` or `cloud`."""

    sensor: Sensor
    boxes: Array  # of the returns
    beams: Array  # seen from above, sorted by bearing
    depths: Array | None  # a cloud's shortest ray in each direction
    holes: Array | None = None  # the directions in which a dense cloud has none, or is next to having none


def fan(
    origin: Array,
    ends: Array,
    is_return: Array,
    is_empty: Array,
    range_min: float,
    errors: Array | None = None,
) -> Rays:
    """Beams in one plane, to (N, 3) ends. One that is no return has met the floor, say, or the robot.

    One that `is_empty` has met nothing, and shows only what lies beyond `range_min`. Give a beam that failed
    as an empty one that ends at `range_min`, so that its neighbours do not clear what it may have met.
    `errors` has x, y and a radius: a return is within that of the segment through end +- (x, y).
    """
    sensor, ends = _checked(origin, ends, range_min, _FAN_CELL, is_return, is_empty, errors)
    x, y, z = (ends - sensor[:3]).T
    beams = np.empty((len(ends), 4))
    with np.errstate(all="ignore"):
        beams[:, BEARING], beams[:, LENGTH] = np.arctan2(y, x), np.hypot(x, y)
        beams[:, SLOPE] = z / np.maximum(beams[:, LENGTH], 1e-9)
    beams[:, START] = np.where(is_empty, range_min + 1e-6, 0.0)
    is_thin = is_return & _stands_out(np.where(is_empty, math.inf, beams[:, LENGTH]))
    beams = beams.compress(np.isfinite(beams[:, LENGTH] + beams[:, SLOPE]), axis=0)
    errors = _EXACT if errors is None else np.ascontiguousarray(errors, np.float64).reshape(len(ends), 3)
    boxes = _downsampled(ends, errors, is_return, sensor)
    boxes["is_thin"] = is_thin.any() and np.isin(
        boxes["key"], _downsampled(ends, errors, is_thin, sensor)["key"]
    )
    return Rays(sensor, boxes, beams.take(np.argsort(beams[:, BEARING], kind="stable"), axis=0), None)


def cloud(origin: Array, ends: Array, is_return: Array, cell_size: float, range_min: float = 0.0) -> Rays:
    """Rays to (N, 3) ends, thinned to one for each cell. An end that is not finite shows nothing."""
    sensor, ends = _checked(origin, ends, range_min, max(cell_size, _FAN_CELL), is_return)
    boxes, others = (_downsampled(ends, _EXACT, chosen, sensor) for chosen in (is_return, ~is_return))
    depths, beams = np.full((ELEVATIONS, BEARINGS), math.inf), np.zeros((BEARINGS, 4))
    beams[:, BEARING] = (np.arange(BEARINGS) + 0.5) / BEARINGS * math.tau - math.pi
    for each in (boxes, others):
        returns.draw_depths(each, sensor, depths, beams)
    boxes["is_thin"] = False
    return Rays(sensor, boxes, beams[beams[:, LENGTH] > 0], depths, _holes(ends, sensor))


def bins_of(offsets: Array) -> tuple[Array, Array]:
    """The rows and columns of (N, 3) directions in a depth image."""
    x, y, z = offsets.T
    rows = (np.arctan2(z, np.hypot(x, y)) / math.pi + 0.5) * (ELEVATIONS - 1) + 0.5
    return rows.astype(int), ((np.arctan2(y, x) / math.tau + 0.5) * BEARINGS).astype(int) % BEARINGS


def _stands_out(lengths: Array) -> Array:
    around, least = np.concatenate([[math.inf] * 2, lengths, [math.inf] * 2]), lengths + _STANDS_OUT
    return (np.fmax(around[:-4], around[1:-3]) > least) & (np.fmax(around[3:-1], around[4:]) > least)


def _holes(ends: Array, sensor: Sensor) -> Array | None:
    # An odd step, which is unlikely to divide an image's rows, falls on other columns in each.
    sampled = ends[:: len(ends) // _MOST_SAMPLED | 1] - sensor[:3]
    filled = np.zeros((ELEVATIONS, BEARINGS), bool)
    with np.errstate(all="ignore"):
        filled[bins_of(sampled[np.isfinite(sampled.sum(axis=1))])] = True
    between = filled & np.roll(filled, 1, axis=1) & np.roll(filled, -1, axis=1)
    return ~between if (between[1:] & filled[:-1]).sum() > _DENSE * filled.sum() else None


def _checked(
    origin: Array, ends: Array, range_min: float, cell_size: float, *columns: Array | None
) -> tuple[Sensor, Array]:
    if np.shape(ends)[1:] != (3,) or any(each is not None and len(each) != len(ends) for each in columns):
        raise ValueError("rays need (N, 3) ends, and N of each of their other arrays")
    x, y, z = as_vector(origin, 3, "origin").tolist()
    return Sensor(x, y, z, float(range_min), float(cell_size)), np.ascontiguousarray(ends, np.float64)


def _downsampled(points: Array, errors: Array, chosen: Array, sensor: Sensor) -> Array:
    room, chosen = min(len(points), 16_384), np.ascontiguousarray(chosen, bool)
    while True:
        boxes = np.empty(room, BOX)
        count = returns.voxel_downsample(points, errors, chosen, sensor, returns.table_for(room), boxes)
        if count >= 0:
            return boxes[:count]
        room *= 4
