"""A second core, and a hundred times the obstacles."""

import functools
import multiprocessing
from collections.abc import Iterator

from numpy.typing import NDArray

import collision_checker as cc

from ..agreement import require
from ..arena import arena
from ..measuring import US, Race, race
from ..rows import Row

ONE, APART = "one thread", "two processes"


@functools.cache
def _work() -> tuple[cc.Checker, NDArray]:
    world = arena()
    return world.checker, world.arcs(20_000)


def _check_half() -> None:
    checker, arcs = _work()
    checker.check_paths(arcs[: len(arcs) // 2])


def measure() -> Iterator[Row]:
    (one, arcs), large = _work(), arena(100_000)
    two = cc.Checker(one.scene, one.footprint, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as other:

        def in_two_processes() -> None:
            theirs = other.apply_async(_check_half)
            _check_half()
            theirs.get()

        seconds, answers = race(
            {
                US: lambda: two.check_paths(arcs).pose,
                ONE: lambda: one.check_paths(arcs).pose,
                APART: in_two_processes,
            }
        )
    require(answers[US].tobytes() == answers[ONE].tobytes(), ONE, "batches")
    gain = seconds[ONE] / seconds.pop(APART)
    note = f"two processes with half each gained {gain:.2f}x, which shows how free the second core was."
    yield from Race(seconds, answers).rows("20,000 arcs on two threads", "ms", at_least={ONE: 1.7}, note=note)

    short = race({US: lambda: two.check_path(arcs[0]), ONE: lambda: one.check_path(arcs[0])})
    yield from short.rows("one short path with two threads allowed", "µs", at_most=1.05)

    spread = large.arcs(len(arcs))
    worlds = race(
        {US: lambda: large.checker.check_paths(spread), "1,000 obstacles": lambda: one.check_paths(arcs)}
    )
    yield from worlds.rows("20,000 arcs spread among 100,000 obstacles, each", "µs", len(arcs), at_most=2)
