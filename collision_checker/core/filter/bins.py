"""What one call has learnt about poses that are nearly alike, as those of rollouts and of searches are.

Poses are rounded into bins. A bin may own some memory, for what holds at all of its poses.
"""

import math

from ..geometry import Point, Record, Transform, length, record_type, unsigned
from ..narrowphase.gjk import direction_to
from ..runtime.decorators import helper, inline
from ..runtime.memory import allocate, array_at

_BINS = record_type(slots="i8", filled="i8", used="i8", unused="i8")
_BIN = record_type(visits="i8", address="i8", subject="i8", column="i8", row="i8", cos="i4", sin="i4")
"""A slot of a hash table, empty while it has no visits. The cosine and sine are times _STEPS, and rounded."""

_STEPS, _MOST_ROUNDING = 8, 0.7072
_TURN_PER_ROUNDING = math.asin(_MOST_ROUNDING / _STEPS) / _MOST_ROUNDING
"""Rounding two numbers moves them by r, at most half the root of 2. A heading turns by asin(r / _STEPS)."""

_MOST_SLOTS, _POSES_PER_SLOT = 1 << 13, 8
_TO_SLOTS = _BINS.itemsize
_TO_MEMORY = _TO_SLOTS + _MOST_SLOTS * _BIN.itemsize
_MEMORY = 4 << 20


@inline
def _tally(bins: int) -> Record:
    return array_at(bins, 1, _BINS)[0]


@inline
def _slot(bins: int, number: int) -> Record:
    return array_at(bins + _TO_SLOTS, _MOST_SLOTS, _BIN)[unsigned(number & _tally(bins).slots - 1)]


@helper
def open_bins(poses: int) -> int:
    """For a call with so many. The caller must `free` the address."""
    bins, slots = allocate(_TO_MEMORY + _MEMORY), 64
    while slots < min(poses // _POSES_PER_SLOT, _MOST_SLOTS):
        slots *= 2
    _tally(bins).slots = _tally(bins).filled = _tally(bins).used = slots
    return bins


@inline
def make_room(bins: int, visits: int, size: int) -> bool:
    """For so many visits, and bytes in all, by forgetting everything if need be. This comes first.

    False if the bins have filled up before any was given memory.
    """
    tally, of_use = _tally(bins), True
    if 2 * (tally.filled + visits) > tally.slots or tally.used + size > _MEMORY:
        tally.filled, tally.used, of_use = 0, 0, tally.used > 0
        for number in range(tally.slots):
            _slot(bins, number).visits = 0
    return of_use


@inline
def visit(bins: int, subject: int, at: Record, scale: float, lever: float) -> Record:
    """A pose's bin, of which there are `scale` to a metre. Each subject has bins of its own."""
    steps = _STEPS if lever > 0 else 0
    column, row = math.floor(at.x * scale), math.floor(at.y * scale)
    cos, sin = math.floor(at.cos * steps + 0.5), math.floor(at.sin * steps + 0.5)
    number = (subject + 7919 * column + 104729 * row + 31 * cos + 1009 * sin & 0x7FFFFFFF) * 2654435761 >> 20
    while True:
        slot = _slot(bins, number)
        if slot.visits == 0:
            slot.subject, slot.column, slot.row, slot.cos, slot.sin = subject, column, row, cos, sin
            slot.address, _tally(bins).filled = 0, _tally(bins).filled + 1
        place = (slot.subject ^ subject) | (slot.column ^ column) | (slot.row ^ row)
        if place | (int(slot.cos) ^ cos) | (int(slot.sin) ^ sin) == 0:
            slot.visits += 1
            return slot
        number += 1


@inline
def reserve(bins: int, slot: Record, size: int) -> None:
    """Give a bin an `address`, with so many bytes."""
    slot.address = bins + _TO_MEMORY + _tally(bins).used
    _tally(bins).used += (size + 31) & -32


@inline
def centre_of(slot: Record, scale: float) -> Transform:
    cos, sin = direction_to(Point(float(slot.cos), float(slot.sin)))
    return Transform((slot.column + 0.5) / scale, (slot.row + 0.5) / scale, cos, sin)


@inline
def most_deviation(scale: float, lever: float) -> float:
    """How far a point within `lever` of the origin can be from where its bin's centre puts it."""
    return _MOST_ROUNDING * (1 / scale + _TURN_PER_ROUNDING * lever)


@inline
def deviation_from(slot: Record, at: Record, scale: float, lever: float) -> float:
    """The same, at one of the bin's poses."""
    aside = Point(at.x * scale - (slot.column + 0.5), at.y * scale - (slot.row + 0.5))
    turned = Point(at.cos * _STEPS - slot.cos, at.sin * _STEPS - slot.sin)
    return length(aside) / scale + _TURN_PER_ROUNDING * length(turned) * lever
