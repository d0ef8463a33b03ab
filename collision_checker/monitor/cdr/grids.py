"""Grids and their updates, with occupancies or with Nav2's costs. Each raises ValueError."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .kernels import Floats
from .reader import Reader

OCCUPANCIES = np.array([0, *(1 + 97 * (cost - 1) // 251 for cost in range(1, 253)), 99, 100, -1], np.int8)
"""The value that Nav2 publishes for each cost."""


class Grid(NamedTuple):
    stamp: int
    frame: str
    cells: NDArray[np.int8]
    resolution: float
    origin: Floats  # one row of position and quaternion


class GridUpdate(NamedTuple):
    stamp: int
    frame: str
    cells: NDArray[np.int8]
    column: int
    row: int


def decode_grid(data: bytes, has_costs: bool = False) -> Grid:
    """An OccupancyGrid, or with `has_costs` a nav2_msgs/Costmap."""
    reader = Reader(data)
    stamp, frame = reader.header()
    reader.time()  # map_load_time
    if has_costs:
        reader.header()  # update_time and layer
    # The shortest decimal of a float32 gives back the 0.05 that a map's file held.
    resolution = float(str(np.float32(reader.numbers("f")[0])))
    width, height = reader.numbers("I", 2)
    origin = np.array([reader.numbers("d", 7)])
    return Grid(stamp, reader.text(frame), _cells(reader, width, height, has_costs), resolution, origin)


def decode_grid_update(data: bytes, has_costs: bool = False) -> GridUpdate:
    reader = Reader(data)
    stamp, frame = reader.header()
    column, row = reader.numbers("i", 2)
    width, height = reader.numbers("I", 2)
    return GridUpdate(stamp, reader.text(frame), _cells(reader, width, height, has_costs), column, row)


def _cells(reader: Reader, width: int, height: int, has_costs: bool) -> NDArray[np.int8]:
    cells = reader.sequence("i1")
    reader.finish(reader.at)
    if len(cells) != width * height:
        raise ValueError(f"a grid of {width} x {height} has {len(cells)} cells")
    return (OCCUPANCIES[cells.view(np.uint8)] if has_costs else cells).reshape(height, width)
