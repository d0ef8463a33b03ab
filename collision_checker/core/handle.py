"""A checker as kernels see it. A handle is the address of its packed `Contents`."""

from typing import NamedTuple

import numpy as np

from .geometry import Array, unsigned
from .layers import EMPTY_BODY, EMPTY_LAYER, Body, Layer, moves
from .runtime.decorators import inline
from .runtime.memory import packing

EXAMPLE = 0
"""Stands for a handle among the examples of a linked function."""


class Contents(NamedTuple):
    body: Body
    layers: Array  # the address of each, those that stand still first
    still: int  # how many stand still
    first_obstacles: Array  # of each layer
    counting: Array  # see Scratch
    filtered: bool  # False turns all of filter/ off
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
    Contents(EMPTY_BODY, _NUMBERS, 0, _NUMBERS, _NUMBERS, True, _NUMBERS, 0.0, 0.0, 0, 0.0, 0, 0),
    checked=False,  # none of its arrays is the user's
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
def continues(handle: int, number: int) -> bool:
    """Whether a layer holds more of the one before it, as the patch of an updated grid does."""
    if not 0 < number < layer_count(handle) or moves(layer_at(handle, number)):
        return False
    return layer_at(handle, number).first_obstacle == layer_at(handle, number - 1).first_obstacle
