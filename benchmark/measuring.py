"""Time contenders in turn, so that whatever else the machine does falls on all of them alike."""

import ctypes
import gc
import re
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numba

from .rows import Row

US = "collision_checker"
EMPTY = "an empty numba call"

_ROUNDS, _SINGLE_CALLS = 9, 101
_TURN = 0.03
"""Seconds for which a contender repeats its call in each round."""

_PATIENCE = 2.0
"""Seconds after which a slow contender sits out the remaining rounds."""

_PER_SECOND = {"s": 1.0, "ms": 1e3, "µs": 1e6, "ns": 1e9}


@numba.njit
def empty(x: float, y: float, yaw: float) -> bool:
    return True


class Race(NamedTuple):
    seconds: dict[str, float]  # the median for one call
    answers: dict[str, Any]

    def rows(
        self,
        work: str,
        unit: str,
        each: int = 1,
        at_least: Mapping[str, float] | None = None,
        at_most: float | None = None,
        note: str = "",
    ) -> Iterator[Row]:
        """The first contender against each other one, in time for one of `each` items."""
        (_, ours), *peers = ((name, took * _PER_SECOND[unit] / each) for name, took in self.seconds.items())
        if not peers:
            yield Row(work, ours, unit, note=note)
        for number, (peer, theirs) in enumerate(peers):
            yield Row(
                work, ours, unit, peer, theirs, (at_least or {}).get(peer), at_most, "" if number else note
            )


def race(contenders: Mapping[str, Callable[[], Any]]) -> Race:
    """A first call, which is not timed, gives each one's answer and warms it up."""
    answers = {name: call() for name, call in contenders.items()}
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    gc.collect()
    for _ in range(_ROUNDS):
        for name, call in contenders.items():
            ends = time.perf_counter() + _TURN
            while sum(samples[name][-_ROUNDS:]) < _PATIENCE and time.perf_counter() < ends:
                samples[name].append(seconds_for(call))
    return Race({name: statistics.median(times) for name, times in samples.items()}, answers)


def race_by_single_calls(contenders: Mapping[str, Callable[[], Any]]) -> Race:
    """As on a robot, where each call follows other work and finds the processor's caches cold."""
    answers = {name: call() for name, call in contenders.items()}
    gc.collect()
    rounds = [[seconds_for(call) for call in contenders.values()] for _ in range(_SINGLE_CALLS)]
    return Race(dict(zip(contenders, map(statistics.median, zip(*rounds)))), answers)


def seconds_for(call: Callable[[], Any]) -> float:
    started = time.perf_counter()
    answer = call()  # noqa: F841 (freeing it is no part of the work)
    return time.perf_counter() - started


def megabytes_for(call: Callable[[], Any]) -> float:
    """How far resident memory peaks above where it stood."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_megabytes()
    call()
    return _peak_megabytes() - before


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
