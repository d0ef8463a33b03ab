"""A hierarchical spatial hash.

Boxes of like size share a level. Each is filed once, in the cell of its lower corner, so a look-up reaches
back by the level's largest box. A row's cells fall in consecutive buckets, which makes a row one scan.
"""

import math

import numpy as np

from ..geometry import Array, Box, Record, empty_box, joined, longer_side, overlap, store_box, unsigned
from ..runtime.decorators import helper, inline, kernel, kernel_that_allocates
from ..runtime.rows import meets
from ..tolerances import EPSILON
from .entries import ENTRY, LEVEL, Gathered, Index, pair_code

_SIZE_RATIO = 8.0
"""Between the largest boxes of one level and of the next."""

_MAX_LEVELS = 16

_CROWD = 6
"""Boxes that share the average box's bucket, above which the cells shrink."""

_GROUP = 4
"""Entries tested at a time. Most rows need one group, so the processor foresees where a scan ends."""

_MAX_CELLS_ACROSS = 2.0**36
_GOLDEN_RATIO = 0.6180339887498949
_ANY_ROW = -1


@inline
def _column(level: Record, x: float) -> int:
    return int((x - level.xmin) * level.scale)


@inline
def _row(level: Record, y: float) -> int:
    return int((y - level.ymin) * level.scale)


@inline
def _bucket(level: Record, row: int, column: int) -> int:
    mask = level.buckets - 1
    return ((row & mask) * level.stride + column) & mask


@inline
def _bucket_of(level: Record, box: Record) -> int:
    return level.first_bucket + _bucket(level, _row(level, box.ymin), _column(level, box.xmin))


@kernel_that_allocates
def build_hash(boxes: Array) -> tuple[Array, Array, Array]:
    """The entries, levels and bucket starts of an Index. The level of the largest boxes comes first."""
    levels, level_of = np.zeros(_MAX_LEVELS, LEVEL), np.empty(len(boxes), np.int64)
    levels = levels[: _sort_into_levels(boxes, levels, level_of)]
    starts = np.zeros(levels[-1].first_bucket + levels[-1].buckets + 1, np.int32)
    entries = np.zeros(len(boxes) + _GROUP, ENTRY)  # the last group may reach past the boxes
    for number in range(len(levels)):
        _choose_cells(boxes, level_of, number, levels[number], starts)
    _file_boxes(boxes, level_of, levels, starts, entries)
    return entries, levels, starts


@helper
def _sort_into_levels(boxes: Array, levels: Array, level_of: Array) -> int:
    largest = 0.0
    for item in range(len(boxes)):
        largest, level_of[item] = max(largest, longer_side(boxes[item])), _MAX_LEVELS
    used = filed = buckets = 0
    while filed < len(boxes):
        level = levels[used]
        smallest = largest / _SIZE_RATIO if used + 1 < _MAX_LEVELS else 0.0
        largest, bounds = 0.0, empty_box()
        for item in range(len(boxes)):
            box = boxes[item]
            if level_of[item] < used:
                continue
            if longer_side(box) < smallest:
                largest = max(largest, longer_side(box))
                continue
            bounds = joined(bounds, box)
            level.width = max(level.width, box.xmax - box.xmin)
            level.height = max(level.height, box.ymax - box.ymin)
            level.count += 1
            level_of[item] = used
        store_box(level, bounds)
        # Subtracting a width must not round past the corner that it was measured from.
        level.width, level.height = level.width * (1 + 4 * EPSILON), level.height * (1 + 4 * EPSILON)
        level.first_entry, level.first_bucket, level.buckets = filed, buckets, 4
        while level.buckets < 2 * level.count:
            level.buckets *= 2
        used, filed, buckets = used + 1, filed + level.count, buckets + level.buckets
    return used


@helper
def _choose_cells(boxes: Array, level_of: Array, number: int, level: Record, tally: Array) -> None:
    """Start from one cell for each box, and shrink the cells while clusters crowd them."""
    width, height = level.xmax - level.xmin, level.ymax - level.ymin
    smallest = max(level.width, level.height, longer_side(level) / _MAX_CELLS_ACROSS, 1e-9)
    cell = max(math.sqrt(width * height / level.count), longer_side(level) / level.count, smallest)
    best_cell, least_sharing, settled = cell, math.inf, False
    while True:
        level.scale = 1 / cell
        level.stride = _column(level, level.xmax) + 1
        if level.stride * (height * level.scale + 1) > level.buckets:
            level.stride = int(level.buckets * _GOLDEN_RATIO) | 1  # scatters the rows evenly
        for bucket in range(level.first_bucket, level.first_bucket + level.buckets):
            tally[bucket] = 0
        sharing = 0.0
        for item in range(len(boxes)):
            if level_of[item] == number:
                bucket = _bucket_of(level, boxes[item])
                sharing += 2 * tally[bucket] + 1
                tally[bucket] += 1
        if settled or sharing <= _CROWD * level.count:
            return
        if sharing < least_sharing / 2:
            best_cell, least_sharing = cell, sharing
        # Boxes on one spot crowd any cell: go back to the last size that helped.
        settled = cell <= smallest
        if settled and cell == best_cell:
            return
        cell = best_cell if settled else max(cell / 4, smallest)


@helper
def _file_boxes(boxes: Array, level_of: Array, levels: Array, starts: Array, entries: Array) -> None:
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    for item in range(len(boxes) - 1, -1, -1):
        box, level = boxes[item], levels[level_of[item]]
        bucket = _bucket_of(level, box)
        starts[bucket] -= 1
        entry = entries[starts[bucket]]
        store_box(entry, box)
        entry.key, entry.number = _row(level, box.ymin), item


@inline
def _scan(index: Index, first: int, end: int, row: int, box: Box, found: Array, so_far: Gathered) -> Gathered:
    count, group, leeway = so_far.found, int(first), math.inf if row == _ANY_ROW else 0.0
    while True:
        meeting = 0  # a bit for each entry
        for member in range(_GROUP):
            entry = index.entries[unsigned(group + member)]
            # Rows share buckets, and an entry must be found only in its own.
            meeting |= int(meets(entry, box) & (abs(entry.key - row) <= leeway)) << member
        meeting &= (1 << min(int(end) - group, _GROUP)) - 1
        for member in range(_GROUP):
            found[unsigned(count)] = index.entries[unsigned(group + member)].number
            count += meeting >> member & 1
        group += _GROUP
        if group >= end:
            return Gathered(count, so_far.work + 1 + int(end - first))


@inline
def gather_in_level(index: Index, level: Record, box: Box, found: Array, so_far: Gathered) -> Gathered:
    if not overlap(level, box):
        return so_far
    column = _column(level, max(box.xmin - level.width, level.xmin))
    columns = _column(level, min(box.xmax, level.xmax)) + 1 - column
    first_row = _row(level, max(box.ymin - level.height, level.ymin))
    end_row = _row(level, min(box.ymax, level.ymax)) + 1
    if float(columns) * (end_row - first_row) >= level.buckets:
        return _scan(index, level.first_entry, level.first_entry + level.count, _ANY_ROW, box, found, so_far)

    starts, base = index.starts, level.first_bucket
    for row in range(first_row, end_row):
        first = _bucket(level, row, column)
        end = first + columns
        if end > level.buckets:
            so_far = _scan(index, starts[base], starts[base + end - level.buckets], row, box, found, so_far)
            end = level.buckets
        so_far = _scan(
            index, starts[unsigned(base + first)], starts[unsigned(base + end)], row, box, found, so_far
        )
    return so_far


@kernel
def hash_pairs(index: Index, found: Array, pairs: Array) -> int:
    """Write overlapping pairs' codes and return their number; stops early once `pairs` is full."""
    count = 0
    for number in range(len(index.levels)):
        level = index.levels[number]
        for entry in index.entries[level.first_entry : level.first_entry + level.count]:
            box = Box(entry.xmin, entry.ymin, entry.xmax, entry.ymax)
            # The smaller box of a pair finds the larger; within a level, the lower item does.
            for other_number in range(number + 1):
                near = gather_in_level(index, index.levels[other_number], box, found, Gathered(0, 0))
                for other in found[: near.found]:
                    pairs[count] = pair_code(entry.number, other)
                    count += int((other_number < number) | (other > entry.number))
                    if count == len(pairs):
                        return count
    return count
