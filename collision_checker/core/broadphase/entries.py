"""What both broadphases are made of."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import Array, Box, record_type
from ..runtime.decorators import inline

ENTRY = record_type(
    xmin="f8",
    ymin="f8",
    xmax="f8",
    ymax="f8",
    key="f8",  # sweep: the farthest that any entry so far extends; hash: the entry's row
    number="i8",  # the item that it stands for
)

LEVEL = record_type(
    xmin="f8",  # the bounds of its boxes
    ymin="f8",
    xmax="f8",
    ymax="f8",
    width="f8",  # of its widest box
    height="f8",
    scale="f8",  # cells to a metre
    stride="i8",  # buckets from one row to the next
    buckets="i8",  # a power of two
    first_bucket="i8",
    first_entry="i8",
    count="i8",
)


class Index(NamedTuple):
    """Boxes sorted along `axis` or, if there are levels, by their bucket in a spatial hash."""

    entries: Array
    levels: Array
    starts: Array  # each bucket's first entry
    axis: int
    size: int  # how many boxes
    bounds: Box  # of them all
    hidden: Array  # for each item, whether it is left out; empty if none is
    lattice: int  # the address of further items, or 0: see lattice.py


_NOWHERE = Box(math.inf, math.inf, -math.inf, -math.inf)
EMPTY_INDEX = Index(
    np.empty(0, ENTRY), np.empty(0, LEVEL), np.empty(0, np.int32), 0, 0, _NOWHERE, np.empty(0, bool), 0
)


class Gathered(NamedTuple):
    found: int
    work: int


PAIR_SHIFT = 32
"""A pair of items is one int64, the lower item in its upper half, so that sorting orders the pairs."""

PAIR_MASK = (1 << PAIR_SHIFT) - 1


@inline
def pair_code(a: int, b: int) -> int:
    return min(a, b) << PAIR_SHIFT | max(a, b)
