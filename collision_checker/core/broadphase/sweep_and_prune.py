"""Sweep-and-prune: sort boxes by where they start on one axis, and test only those that overlap on it."""

import math

import numpy as np

from ..geometry import Array, Box, Record, overlap, store_box
from ..runtime.decorators import helper, inline, kernel, kernel_that_allocates
from .entries import ENTRY, Gathered, Index, pair_code

_STRIP_WIDTH = 4.0
"""In mean box widths. Narrower strips hold too many boxes twice."""

_FAIR_TESTS = 16
"""Tests for each box and each pair found, beyond which the spatial hash is faster."""

CROWDED = -1


@inline
def _start(box: Record, axis: int) -> float:
    return box.ymin if axis else box.xmin


@inline
def _end(box: Record, axis: int) -> float:
    return box.ymax if axis else box.xmax


@inline
def _spread(boxes: Array, axis: int) -> float:
    """How many box widths the boxes are spread over."""
    total = squares = widths = 0.0
    for box in boxes:
        offset = _start(box, axis) - _start(boxes[0], axis)
        total, squares = total + offset, squares + offset * offset
        widths += _end(box, axis) - _start(box, axis)
    return math.sqrt(max(squares * len(boxes) - total * total, 0.0)) / (widths + 1e-9)


@kernel
def best_axis(boxes: Array, current: int) -> int:
    """The axis of the greater spread. A change throws an order away, so it must be clearly better."""
    return 1 - current if _spread(boxes, 1 - current) > 1.25 * _spread(boxes, current) else current


@kernel
def fill_sweep(boxes: Array, order: Array, axis: int, entries: Array) -> None:
    farthest = -math.inf
    for slot in range(len(order)):
        box, entry = boxes[order[slot]], entries[slot]
        farthest = max(farthest, _end(box, axis))
        store_box(entry, box)
        entry.key, entry.number = farthest, order[slot]


@inline
def gather_along_sweep(index: Index, box: Box, found: Array) -> Gathered:
    entries, start, end = index.entries, _start(box, index.axis), _end(box, index.axis)
    first, high = 0, len(entries)
    while first < high:
        middle = (first + high) >> 1
        if entries[middle].key < start:
            first = middle + 1
        else:
            high = middle
    count, slot = 0, first
    while slot < len(entries) and _start(entries[slot], index.axis) <= end:
        found[count] = entries[slot].number
        count += int(overlap(entries[slot], box))
        slot += 1
    return Gathered(count, slot - first)


@inline
def _strip(position: float, origin: float, scale: float) -> int:
    return int((position - origin) * scale)


@kernel_that_allocates
def sweep_pairs(boxes: Array, order: Array, axis: int, may_give_up: bool, pairs: Array) -> int:
    """Write overlapping pairs' codes and return their number; stops early once `pairs` is full.

    One sweep over a square of n boxes makes n**1.5 tests, so the sorted boxes are dealt into strips
    along the axis and each strip is swept alone. Returns CROWDED if that goes badly and it may give up.
    """
    across = 1 - axis
    low, high, widths = math.inf, -math.inf, 0.0
    for box in boxes:
        low, high = min(low, _start(box, across)), max(high, _end(box, across))
        widths += _end(box, across) - _start(box, across)
    scale = len(boxes) / max(_STRIP_WIDTH * widths, 16 * (high - low), 1e-9)

    ends = np.zeros(_strip(high, low, scale) + 2, np.int64)
    for box in boxes:
        for strip in range(
            _strip(_start(box, across), low, scale), _strip(_end(box, across), low, scale) + 1
        ):
            ends[strip + 1] += 1
    for strip in range(1, len(ends)):
        ends[strip] += ends[strip - 1]
    entries = np.empty(ends[-1], ENTRY)
    _deal_into_strips(boxes, order, axis, low, scale, ends, entries)
    return _sweep_strips(entries, ends, may_give_up, pairs)


@helper
def _deal_into_strips(
    boxes: Array, order: Array, axis: int, origin: float, scale: float, ends: Array, entries: Array
) -> None:
    """Entries lie with the sweep along x. Their key is 1 in the first strip that they reach."""
    for item in order:
        box = boxes[item]
        turned = Box(_start(box, axis), _start(box, 1 - axis), _end(box, axis), _end(box, 1 - axis))
        home = _strip(turned.ymin, origin, scale)
        for strip in range(home, _strip(turned.ymax, origin, scale) + 1):
            entry = entries[ends[strip]]
            store_box(entry, turned)
            entry.key, entry.number = int(strip == home), item
            ends[strip] += 1


@helper
def _sweep_strips(entries: Array, ends: Array, may_give_up: bool, pairs: Array) -> int:
    count = tests = first = 0
    for end in ends:
        for slot in range(first, end):
            a, later = entries[slot], slot + 1
            while later < end and entries[later].xmin <= a.xmax:
                b = entries[later]
                pairs[count] = pair_code(a.number, b.number)
                # A pair belongs to the first strip that holds both, which is home to one of them.
                count += int((a.ymin <= b.ymax) & (b.ymin <= a.ymax) & (a.key + b.key > 0))
                if count == len(pairs):
                    return count
                later += 1
            tests += later - slot
            if may_give_up and tests > _FAIR_TESTS * (len(entries) + count):
                return CROWDED
        first = end
    return count
