"""Passes over a sensor's points, which are the columns of a (3, N) array."""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...core.pose.collisions import pose_is_free
from ...core.runtime.decorators import inline, kernel
from ...core.tolerances import MAX_COORDINATE
from ...engine.thinning import coordinate

TABLE_SIDE = 256
"""Cells. `drop_strays` counts together all those that are a multiple of this apart."""

_NEAR = 0.1
"""Metres. Points are near each other if cells of this size that hold them touch."""


class Sieve(NamedTuple):
    """What is left out. Ranges are from x, y and z in the points' frame, and the rest is in the robot's."""

    min_height: float
    max_height: float
    min_range: float = 0.0
    max_range: float = math.inf
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    body: int = 0  # the address of a checker for a point against the robot
    left: float = math.inf  # and a box around that body
    bottom: float = math.inf
    right: float = -math.inf
    top: float = -math.inf


@kernel
def sift(points: Array, to_robot: Array, sieve: Sieve, zeros_failed: bool, kept: Array, inside: Array) -> int:
    """Say which points are `kept`, and which of those are `inside` the body. Returns how many are readings.

    Each point is left where its ray stops showing anything: NaN if it failed, and no farther than max_range.
    """
    readings = 0
    for i in range(len(kept)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        kept[i] = inside[i] = False
        size, square = abs(x) + abs(y) + abs(z), (x - sieve.x) ** 2 + (y - sieve.y) ** 2 + (z - sieve.z) ** 2
        if not size < math.inf or (zeros_failed and size == 0) or square < sieve.min_range**2:
            points[0, i] = math.nan
            continue
        readings += 1
        if sieve.max_range < math.inf and square >= sieve.max_range**2:
            share = sieve.max_range / math.sqrt(square)
            points[0, i] = sieve.x + share * (x - sieve.x)
            points[1, i] = sieve.y + share * (y - sieve.y)
            points[2, i] = sieve.z + share * (z - sieve.z)
            continue
        height = coordinate(to_robot, 2, x, y, z)
        if height < sieve.min_height or height > sieve.max_height:
            continue
        ahead, aside = coordinate(to_robot, 0, x, y, z), coordinate(to_robot, 1, x, y, z)
        is_near = sieve.left <= ahead <= sieve.right and sieve.bottom <= aside <= sieve.top
        kept[i], inside[i] = True, is_near and not pose_is_free(sieve.body, ahead, aside, 0.0, math.nan)
    return readings


@kernel
def transform(points: Array, matrix: Array, rows: Array) -> None:
    """Into the rows of an (N, 3) array."""
    for i in range(len(rows)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        for axis in range(3):
            rows[i, axis] = coordinate(matrix, axis, x, y, z)


@inline
def _cell_near(points: Array, i: int, matrix: Array, axis: int) -> int:
    value = coordinate(matrix, axis, points[0, i], points[1, i], points[2, i])
    return math.floor(max(-MAX_COORDINATE, min(value, MAX_COORDINATE)) / _NEAR)


@kernel
def drop_strays(points: Array, kept: Array, matrix: Array, least: int, counts: Array) -> None:
    """Keep only points among so many, seen from above. `counts` is TABLE_SIDE square, and starts as 0."""
    mask = TABLE_SIDE - 1
    for i in range(len(kept)):
        if kept[i]:
            counts[_cell_near(points, i, matrix, 1) & mask, _cell_near(points, i, matrix, 0) & mask] += 1
    for i in range(len(kept)):
        if not kept[i]:
            continue
        column, row, near = _cell_near(points, i, matrix, 0), _cell_near(points, i, matrix, 1), 0
        for cell in range(9):
            near += counts[(row + cell // 3 - 1) & mask, (column + cell % 3 - 1) & mask]
        kept[i] = near >= least


def warm_up() -> None:
    points, matrix, kept = np.zeros((3, 1)), np.eye(3, 4), np.zeros(1, bool)
    sift(points, matrix, Sieve(0.0, 0.0), True, kept, kept)
    transform(points, matrix, np.empty((1, 3)))
    drop_strays(points, kept, matrix, 1, np.zeros((TABLE_SIDE, TABLE_SIDE), np.int32))
