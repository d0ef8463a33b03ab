"""What each cell of a new tile knows, from the distances at its centre."""

import math

import numpy as np

from ..broadphase.index import gather_by_call
from ..broadphase.sorting import sort_items
from ..codes import NONE
from ..geometry import Array, Point, Record, box_around, unsigned
from ..grid import reason_at
from ..handle import contents_of, layer_at
from ..narrowphase.containment import NOWHERE, fill_holding, in_convex
from ..narrowphase.segments import (
    BLOCK,
    HALF_LENGTH,
    RADIUS,
    SIN,
    Y,
    distances_to_point,
    segment_in_lanes,
)
from ..pieces import SOLID, convex_of
from ..runtime.decorators import helper, inline
from ..runtime.lanes import LANES, lanes_at, minimum, spread, store_lanes
from ..runtime.memory import allocate, array_at, free, on_stack
from .tiles import (
    ACROSS,
    BLOCKED,
    CLEAR,
    DOUBTFUL,
    LISTED,
    TO_BLOCKS,
    TO_CELLS,
    corner_of,
    memory_of,
    tile_at,
)

LONGEST_LIST = 128
_CELLS = ACROSS**2
_UNASKED = -1
_HALF_DIAGONAL = 0.7072
"""Of a cell, rounded up: how far the anchor can be from the centre."""


@helper
def fill_cells(handle: int, tiling: Record, tile: int, blocks_end: int, found: Array) -> int:
    """Write the cells and their lists, and return where those end."""
    (words, numbers), error = memory_of(tile), tile_at(tile).error
    deviation, touching = _HALF_DIAGONAL * tiling.cell + error, tiling.range if tiling.for_contacts else 0.0
    blocks, end = (blocks_end - TO_BLOCKS) // BLOCK, blocks_end
    memory = allocate(4 * _CELLS * (blocks + 1))
    table = array_at(memory, _CELLS * (blocks + 1), np.float32)
    _tabulate(tiling, numbers, blocks, tiling.outer + tiling.range + tiling.cell + 2 * error, table)
    nearest = table[blocks * _CELLS :]
    for cell in range(_CELLS):
        # A body's gap to a block is its distance from the centre, less something between these two.
        most_taken, surely_taken, start = tiling.outer + deviation, tiling.inner - deviation, end
        most = tiling.range if tiling.for_contacts else min(tiling.range, nearest[cell] - surely_taken)
        state = CLEAR
        if nearest[cell] - surely_taken < touching:
            state = BLOCKED
        elif nearest[cell] - most_taken <= most:
            state = DOUBTFUL if max(nearest[cell], tiling.inner + touching) <= deviation else LISTED
            for block in range(blocks):
                gap = table[unsigned(block * _CELLS + cell)] - most_taken
                if gap <= most:
                    end = _insert(words, numbers, start, end, gap, TO_BLOCKS + block * BLOCK)
                    if end - start > 2 * LONGEST_LIST:
                        end, state = end - 2, DOUBTFUL
            numbers[end], end = math.inf, end + 2
        words[TO_CELLS + cell] = start << 2 | state
    _block_inside(handle, tiling, tile, nearest, found)
    free(memory)
    return end


@inline
def _tabulate(tiling: Record, numbers: Array, blocks: int, within: float, table: Array) -> None:
    """Each block's distances to the cells' centres, and then the least. Those not `within` may be inf."""
    centres = on_stack(ACROSS, np.float32)
    for column in range(ACROSS):
        centres[column] = (column + 0.5) * tiling.cell
    for at in range(0, len(table), LANES):
        store_lanes(table, at, math.inf)
    for number in range(blocks * LANES):
        block, lane = number // LANES, TO_BLOCKS + number // LANES * BLOCK + number % LANES
        segment, y, radius = segment_in_lanes(numbers, lane), numbers[lane + Y], numbers[lane + RADIUS]
        height = abs(numbers[lane + SIN]) * numbers[lane + HALF_LENGTH] + radius + within
        low, high = (
            min(max((y - height) * tiling.scale, 0), ACROSS),
            max(min((y + height) * tiling.scale + 1, ACROSS), 0),
        )
        for cell in range(int(low) * ACROSS, int(high) * ACROSS, LANES):
            points = Point(lanes_at(centres, cell % ACROSS), spread(centres[cell // ACROSS]))
            at, distances = block * _CELLS + cell, distances_to_point(segment, points) - radius
            store_lanes(table, at, minimum(lanes_at(table, at), distances))
            at = blocks * _CELLS + cell
            store_lanes(table, at, minimum(lanes_at(table, at), distances))


@inline
def _centre(tiling: Record, cell: int) -> Point:
    return Point((cell % ACROSS + 0.5) * tiling.cell, (cell // ACROSS + 0.5) * tiling.cell)


@inline
def _insert(words: Array, numbers: Array, start: int, end: int, gap: float, block: int) -> int:
    slot = end
    while slot > start and numbers[unsigned(slot - 2)] > gap:
        words[unsigned(slot)], words[unsigned(slot + 1)] = (
            words[unsigned(slot - 2)],
            words[unsigned(slot - 1)],
        )
        slot -= 2
    numbers[unsigned(slot)], words[unsigned(slot + 1)] = gap, block
    return end + 2


@inline
def _block_inside(handle: int, tiling: Record, tile: int, nearest: Array, found: Array) -> None:
    """Find the cells whose centres are inside an obstacle.

    A body that crosses no outline is inside just if its cell's centre is, provided that it covers that centre
    or that no outline passes through the cell. Cells where neither holds are DOUBTFUL already. Two centres
    are alike too if no outline is as near to one as the other is, so only a few need be asked about.
    """
    cells, corner = (
        memory_of(tile).words[TO_CELLS:TO_BLOCKS],
        corner_of(tiling, tile_at(tile).column, tile_at(tile).row),
    )
    inside, apart = on_stack(_CELLS, np.int64), tiling.cell + tile_at(tile).error
    for cell in range(_CELLS):
        inside[cell] = _UNASKED
        for other in (cell - ACROSS, cell - 1 if cell % ACROSS else -1):
            if other >= 0 and inside[other] != _UNASKED and max(nearest[cell], nearest[other]) > apart:
                inside[cell] = inside[other]
        if cells[cell] & 3 in (CLEAR, LISTED):
            if inside[cell] == _UNASKED:
                centre = _centre(tiling, cell)
                inside[cell] = _is_inside(handle, Point(corner.x + centre.x, corner.y + centre.y), found)
            if inside[cell]:
                cells[cell] = BLOCKED


@helper
def _is_inside(handle: int, point: Point, found: Array) -> bool:
    for number in range(contents_of(handle).still):
        layer = layer_at(handle, number)
        if reason_at(layer.grid, point) != NONE:
            return True
        items = found[: gather_by_call(layer.broadphase, box_around(point, 0.0), found).found]
        sort_items(items)
        if fill_holding(layer.geometry, items, point).piece != NOWHERE:
            return True
        for item in items:
            piece = layer.geometry.pieces[item]
            if piece.kind == SOLID and in_convex(convex_of(layer.geometry, piece).points, point):
                return True
    return False
