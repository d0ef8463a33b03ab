"""The memory in which the filter follows some runs."""

from typing import NamedTuple

import numpy as np

from ..geometry import POSE, Array, record_type, unsigned
from ..narrowphase.segments import BLOCK
from ..runtime.decorators import inline
from ..runtime.lanes import LANES, Lanes, lanes_at, store_lanes
from ..runtime.memory import CACHE_LINE, allocate, array_at, free, prefetch
from .covers import COVER

PROBES_PER_RUN = 192
"""A run that needs more is left to the exact search."""

MOST_PIECES = 4096
"""In the box of one run."""

AT_ONCE = 32
"""Probes that go through each stage before the next begins, so that the processor works on several."""

_FRAMES, _SLABS = 17 * AT_ONCE, 10 * LANES * AT_ONCE
_LINES = 3

ORIGIN = record_type(x="f8", y="f8", size="f8", run="i8")
"""A block's own. No point of its edges is farther from there than `size`."""

PROBE = record_type(low="f8", high="f8", station="f8", run="i4", block="i4")
"""A block that is still to be cleared between two stations of a run, and is measured next at a third."""


class Room(NamedTuple):
    covers: Array
    numbers: Array  # the blocks, as in segments.py
    words: Array  # the same as int32
    origins: Array
    bounds: Array  # for each block, the least gap that it may have within each rectangle of its run's cover
    probes: Array
    next_probes: Array
    found: Array
    keys: Array
    frames: Array  # see advancement.py
    slabs: Array
    upcoming: Array  # the address of the poses to be fetched next, and where they end


_ORIGIN_BYTES, _PROBE_BYTES, _POSE_BYTES = ORIGIN.itemsize, PROBE.itemsize, POSE.itemsize
_BYTES_PER_PROBE = 4 * (BLOCK + LANES) + _ORIGIN_BYTES + 4 * _PROBE_BYTES


@inline
def open_room(runs: int, found: Array, upcoming: Array) -> Room:
    """The `upcoming` poses are fetched meanwhile."""
    probes, tables = runs * PROBES_PER_RUN + 2, _FRAMES + _SLABS + COVER * runs
    memory = allocate(128 + 4 * tables + probes * _BYTES_PER_PROBE + 8 * runs * MOST_PIECES)
    frames = (memory + 127) & -64
    blocks = frames + 4 * tables
    bounds = blocks + 4 * BLOCK * probes
    origins = bounds + 4 * LANES * probes
    lists = origins + _ORIGIN_BYTES * probes
    room = Room(
        array_at(frames + 4 * (_FRAMES + _SLABS), COVER * runs, np.float32),
        array_at(blocks, BLOCK * probes, np.float32),
        array_at(blocks, BLOCK * probes, np.int32),
        array_at(origins, probes, ORIGIN),
        array_at(bounds, LANES * probes, np.float32),
        array_at(lists, 2 * probes, PROBE),
        array_at(lists + 2 * _PROBE_BYTES * probes, 2 * probes, PROBE),
        found,
        array_at(lists + 4 * _PROBE_BYTES * probes, runs * MOST_PIECES, np.int64),
        array_at(frames, _FRAMES, np.float32),
        array_at(frames + 4 * _FRAMES, _SLABS, np.float32),
        array_at(memory, 2, np.int64),
    )
    room.upcoming[0], room.upcoming[1] = (
        upcoming.ctypes.data,
        upcoming.ctypes.data + _POSE_BYTES * len(upcoming),
    )
    for first in range(0, _FRAMES, LANES):
        store_lanes(room.frames, first, 0.0)
    return room


@inline
def close_room(room: Room) -> None:
    free(room.upcoming.ctypes.data)


@inline
def fetch_upcoming(room: Room) -> None:
    """The next runs' poses come from memory, a few lines at a time, while the arithmetic goes on."""
    address = room.upcoming[0]
    for line in range(_LINES):
        prefetch(address + line * CACHE_LINE)
    room.upcoming[0] = min(address + _LINES * CACHE_LINE, room.upcoming[1])


@inline
def bounds_of(room: Room, block: int) -> Lanes:
    return lanes_at(room.bounds, LANES * block)


@inline
def put_probe(
    probes: Array, slot: int, run: int, block: int, low: float, high: float, station: float
) -> None:
    probe = probes[unsigned(slot)]
    probe.run, probe.block = run, block
    probe.low, probe.high, probe.station = low, high, station
