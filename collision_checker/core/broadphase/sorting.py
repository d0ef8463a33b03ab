"""Sorting float keys: from nothing by radix, or from a nearly right order by insertion."""

import numpy as np

from ..geometry import Array
from ..runtime.decorators import helper, inline, kernel, kernel_that_allocates

_DIGIT_BITS = 11
_DIGITS = 6
_RADIX = 1 << _DIGIT_BITS
_SIGN_BIT = -(2**63)

_MOVES_PER_KEY = 8
"""Beyond this, insertion costs more than a radix sort."""


@inline
def _digit(code: int, place: int) -> int:
    return (code >> (place * _DIGIT_BITS)) & (_RADIX - 1)


@kernel_that_allocates
def radix_order(keys: Array) -> Array:
    """The stable order of the keys, least significant digit first."""
    count = len(keys)
    codes, spare_codes = np.empty(count, np.int64), np.empty(count, np.int64)
    order, spare_order = np.empty(count, np.int64), np.empty(count, np.int64)
    tallies = np.zeros((_DIGITS, _RADIX), np.int32)
    for item in range(count):
        # Flipping a negative float's bits, and a positive one's sign, orders them as unsigned integers.
        raw = np.float64(keys[item] + 0.0).view(np.int64)  # the sum turns -0.0 into 0.0
        codes[item], order[item] = raw ^ (raw >> 63 | _SIGN_BIT), item
        for place in range(_DIGITS):
            tallies[place, _digit(codes[item], place)] += 1

    for place in range(_DIGITS):
        if count == 0 or tallies[place, _digit(codes[0], place)] == count:
            continue
        _deal(codes, order, place, tallies[place], spare_codes, spare_order)
        codes, spare_codes, order, spare_order = spare_codes, codes, spare_order, order
    return order


@helper
def _deal(codes: Array, order: Array, place: int, tally: Array, to_codes: Array, to_order: Array) -> None:
    start = 0
    for digit in range(_RADIX):
        start, tally[digit] = start + tally[digit], start
    for item in range(len(codes)):
        digit = _digit(codes[item], place)
        slot = tally[digit]
        to_codes[slot], to_order[slot], tally[digit] = codes[item], order[item], slot + 1


@kernel
def repair_order(sorted_keys: Array, order: Array) -> bool:
    """Sort keys that stand in last frame's order, and `order` with them. Gives up if they moved far."""
    moves = _MOVES_PER_KEY * len(order)
    for end in range(1, len(order)):
        key, item, slot = sorted_keys[end], order[end], end
        while slot > 0 and sorted_keys[slot - 1] > key:
            sorted_keys[slot], order[slot] = sorted_keys[slot - 1], order[slot - 1]
            slot -= 1
        sorted_keys[slot], order[slot] = key, item
        moves -= end - slot
        if moves < 0:
            return False
    return True


@helper
def sort_items(items: Array) -> int:
    """Shell sort, for the short lists that a look-up finds. Returns its work."""
    gap, work = 1, 0
    while gap < len(items) // 3:
        gap = 3 * gap + 1
    while gap > 0:
        for end in range(gap, len(items)):
            item, slot = items[end], end
            while slot >= gap and items[slot - gap] > item:
                items[slot] = items[slot - gap]
                slot -= gap
            items[slot] = item
        gap, work = gap // 3, work + 4 * (len(items) - gap)
    return max(work, 0)


@inline
def sort_distinct(keys: Array, into: Array) -> None:
    """By counting the keys below each. That has no branch to guess wrongly, and compares in vectors."""
    for key in keys:
        rank = 0
        for index in range(len(keys)):
            rank += keys[index] < key
        into[np.uint64(rank)] = key
