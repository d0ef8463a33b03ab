"""A checker as kernels see it. A handle is the address of its packed `Contents`."""

from typing import NamedTuple

import numpy as np

from .geometry import Array, unsigned
from .layers import (
    DEEPEST_BISECTION,
    EMPTY_BODY,
    EMPTY_LAYER,
    INTERVAL,
    SHORTLIST,
    SWEPT_BOX_MEMO,
    SWEPT_BOX_MEMOS,
    WINDOW,
    Body,
    Layer,
    Scratch,
)
from .motion import KNOT
from .runtime.decorators import inline
from .runtime.memory import allocate, array_at, free, packing

EXAMPLE = 0
"""Stands for a handle among the examples of a linked function."""

_KNOT_BYTES, _INTERVAL_BYTES, _MEMO_BYTES = KNOT.itemsize, INTERVAL.itemsize, SWEPT_BOX_MEMO.itemsize


class Contents(NamedTuple):
    body: Body
    layers: Array  # the address of each, those that stand still first
    first_obstacles: Array  # of each layer
    counting: Array  # see Scratch
    tilings: Array  # the filter's
    margin: float
    tolerance: float
    budget: int
    extent: float  # the largest coordinate of what stands still
    most_found: int  # by a look-up in one layer, and in its patch
    longest_track: int  # 0 if nothing moves


_NUMBERS = np.empty(0, np.int64)
pack_layer, read_layer = packing(EMPTY_LAYER)
pack_contents, contents_of = packing(
    Contents(EMPTY_BODY, _NUMBERS, _NUMBERS, _NUMBERS, _NUMBERS, 0.0, 0.0, 0, 0.0, 0, 0)
)


@inline
def body_of(handle: int) -> Body:
    return contents_of(handle).body


@inline
def layer_count(handle: int) -> int:
    return len(contents_of(handle).layers)


@inline
def layer_at(handle: int, number: int) -> Layer:
    """A layer is packed once for all the scenes that share it, which number its obstacles differently."""
    contents = contents_of(handle)
    own, first = read_layer(contents.layers[unsigned(number)]), contents.first_obstacles[unsigned(number)]
    return Layer(
        own.geometry,
        own.broadphase,
        own.grid,
        own.tracks,
        own.has_interior,
        own.extent,
        first,
        own.time_offset,
    )


@inline
def borrow_scratch(handle: int) -> Scratch:
    """Room of this call's own, so that any number of threads may share a handle."""
    contents = contents_of(handle)
    items, knots = contents.most_found + SHORTLIST + 1, WINDOW + 2
    merged, memos = knots + contents.longest_track + 1, SWEPT_BOX_MEMOS if contents.longest_track else 0
    to_knots = 2 * 8 * items
    to_merged = to_knots + knots * _KNOT_BYTES
    to_stack = to_merged + merged * _KNOT_BYTES
    to_memos = to_stack + DEEPEST_BISECTION * _INTERVAL_BYTES
    start = allocate(to_memos + memos * _MEMO_BYTES)
    return Scratch(
        array_at(start, items, np.int64),
        array_at(start + 8 * items, items, np.int64),
        array_at(start + to_knots, knots, KNOT),
        array_at(start + to_merged, merged, KNOT),
        array_at(start + to_stack, DEEPEST_BISECTION, INTERVAL),
        array_at(start + to_memos, memos, SWEPT_BOX_MEMO),
        contents.counting,
    )


@inline
def return_scratch(scratch: Scratch) -> None:
    free(scratch.found.ctypes.data)
