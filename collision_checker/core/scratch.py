"""Room that one call works in, so that any number of threads may share a handle."""

from typing import NamedTuple

import numpy as np

from .codes import BUDGET, NONE
from .geometry import Array, record_type
from .handle import contents_of
from .motion import KNOT
from .runtime.decorators import inline
from .runtime.memory import allocate, array_at, free

LONGEST_SPAN, SPAN_AMONG_MOVERS = 32, 8
"""Path segments that share one look-up in the broadphase. Powers of two."""

_DEEPEST_BISECTION = 128
_INTERVAL = record_type(low="f8", high="f8")

_EFFORT = record_type(work="i8", fault="i8")
"""What a search has left to spend, and the Reason why it gave up, or NONE."""

_MEMO = record_type(
    mover="i8",
    work="i8",
    **dict.fromkeys(["opens", "closes", "x", "y", "cos", "sin"], "f8"),
    **dict.fromkeys(["move_x", "move_y", "half_length", "half_width"], "f8"),
)
MEMOS = 512
"""Of movers' swept boxes. A power of two."""

_KNOT_BYTES, _MEMO_BYTES, _EFFORT_BYTES = KNOT.itemsize, _MEMO.itemsize, _EFFORT.itemsize
_STACK_BYTES = _DEEPEST_BISECTION * _INTERVAL.itemsize


class Scratch(NamedTuple):
    found: Array  # by a look-up
    nearby: Array  # by a second look-up, while the first is in use
    knots: Array  # the robot's
    relative: Array  # the robot's and a mover's, merged
    stack: Array
    memos: Array
    counting: Array  # 0, 1, 2, ...: lists all the pieces of a body or a mover
    effort: Array  # one item


def make_scratch(pieces: int = 0, waypoints: int = 0) -> Scratch:
    """For a kernel that has no handle, given the movers' pieces and their longest track."""
    return Scratch(
        np.empty(0, np.int64),
        np.empty(0, np.int64),
        np.zeros(waypoints + 2, KNOT),
        np.empty(2 * waypoints + 3, KNOT),
        np.empty(_DEEPEST_BISECTION, _INTERVAL),
        np.empty(1, _MEMO),
        np.arange(pieces, dtype=np.int64),
        np.zeros(1, _EFFORT),
    )


EXAMPLE_SCRATCH = make_scratch()


@inline
def borrow_scratch(handle: int) -> Scratch:
    contents = contents_of(handle)
    items, knots = contents.most_found + 1, LONGEST_SPAN + 2
    merged = knots + contents.longest_track + 1
    memos = MEMOS if contents.longest_track else 0
    to_knots = 2 * 8 * items
    to_merged = to_knots + knots * _KNOT_BYTES
    to_stack = to_merged + merged * _KNOT_BYTES
    to_memos = to_stack + _STACK_BYTES
    to_effort = to_memos + memos * _MEMO_BYTES
    start = allocate(to_effort + _EFFORT_BYTES)
    return Scratch(
        array_at(start, items, np.int64),
        array_at(start + 8 * items, items, np.int64),
        array_at(start + to_knots, knots, KNOT),
        array_at(start + to_merged, merged, KNOT),
        array_at(start + to_stack, _DEEPEST_BISECTION, _INTERVAL),
        array_at(start + to_memos, memos, _MEMO),
        contents.counting,
        array_at(start + to_effort, 1, _EFFORT),
    )


@inline
def return_scratch(scratch: Scratch) -> None:
    free(scratch.found.ctypes.data)


@inline
def spend(effort: Array, work: int) -> None:
    effort[0].work -= work
    if effort[0].work < 0:
        effort[0].fault = BUDGET


@inline
def give_up(effort: Array, reason: int) -> None:
    if effort[0].fault == NONE:
        effort[0].fault = reason


@inline
def gave_up(effort: Array) -> bool:
    return effort[0].fault != NONE
