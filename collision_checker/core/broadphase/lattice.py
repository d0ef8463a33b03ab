"""The centres of a grid's blocked cells, indexed by a bit for each cell.

A solid block has far more centres than sides, and a query meets few of them. So a centre's piece is written
only when a look-up finds it, in a place of its own that has cost no memory until then. Threads that find the
same centre write the same bytes.
"""

from typing import NamedTuple

import numpy as np

from ..geometry import POINT, Array, Box, Point, empty_box, including, overlap, to_local, to_world, unsigned
from ..grid import NO_GRID, Grid
from ..pieces import PIECE, SOLID, Geometry
from ..runtime.decorators import inline, kernel, linked
from ..runtime.lanes import count_bits, lowest_bit
from ..runtime.memory import packing
from .entries import Gathered


class Lattice(NamedTuple):
    grid: Grid
    bits: Array  # [row, column // 64]
    ranks: Array  # the same: how many blocked cells come before
    geometry: Geometry  # the centres' pieces and vertices are the last ones
    size: int  # how many centres


_WORDS = np.empty((0, 0), np.int64)
pack_lattice, _lattice_at = packing(
    Lattice(NO_GRID, _WORDS, _WORDS, Geometry(np.empty(0, POINT), np.empty(0, PIECE)), 0)
)


@kernel
def rank_bits(bits: Array, ranks: Array) -> int:
    total = 0
    for row in range(bits.shape[0]):
        for word in range(bits.shape[1]):
            ranks[row, word], total = total, total + count_bits(bits[row, word])
    return total


@inline
def _cells_between(low: float, high: float, resolution: float, count: int) -> tuple[int, int]:
    """The first and the end of those whose centres may be there."""
    return int(min(max(low / resolution, 0.0), count)), int(min(max(high / resolution + 1, 0.0), count))


@linked(0, Box(0.0, 0.0, 0.0, 0.0), np.empty(0, np.int64), Gathered(0, 0))
def gather_in_lattice(address: int, box: Box, found: Array, so_far: Gathered) -> Gathered:
    """The box must be finite."""
    grid, bits, ranks, (vertices, pieces), size = _lattice_at(address)
    local, (count, work) = empty_box(), so_far
    for corner in range(4):
        point = Point(box.xmax if corner & 1 else box.xmin, box.ymax if corner & 2 else box.ymin)
        local = including(local, to_local(point, grid.origin))
    first, end = _cells_between(local.xmin, local.xmax, grid.resolution, grid.cells.shape[1])
    first_row, end_row = _cells_between(local.ymin, local.ymax, grid.resolution, grid.cells.shape[0])
    for row in range(first_row, end_row):
        for word in range(first >> 6, (end + 63) >> 6):
            blocked = bits[unsigned(row), unsigned(word)]
            wanted, work = blocked & -1 << max(first - 64 * word, 0), work + 1
            while wanted and 64 * word + lowest_bit(wanted) < end:
                column, before = 64 * word + lowest_bit(wanted), blocked & ~wanted
                wanted, work = wanted & ~(np.int64(1) << (column & 63)), work + 2
                x, y = to_world(
                    Point((column + 0.5) * grid.resolution, (row + 0.5) * grid.resolution), grid.origin
                )
                if overlap(Box(x, y, x, y), box):
                    from_end = ranks[row, word] + count_bits(before) - size
                    item, corner = len(pieces) + from_end, len(vertices) + from_end
                    piece, vertex = pieces[unsigned(item)], vertices[unsigned(corner)]
                    piece.x, piece.y, vertex.x, vertex.y, piece.first, piece.count = x, y, x, y, corner, 1
                    piece.kind, piece.reason, piece.leads = SOLID, grid.cells[row, column], True
                    found[unsigned(count)], count = item, count + 1
    return Gathered(count, work)
