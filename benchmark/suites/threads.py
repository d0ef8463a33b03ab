"""A second core, and a hundred times the obstacles."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import collision_checker as cc

from ..agreement import require
from ..arena import arena
from ..measuring import US, Race, race
from ..rows import Row

ONE = "one thread"


def measure() -> Iterator[Row]:
    world, large = arena(), arena(100_000)
    arcs, one = world.arcs(20_000), world.checker
    two = cc.Checker(one.scene, one.footprint, threads=2)
    block = bytes(10_000_000)
    with ThreadPoolExecutor(2) as pool:
        seconds, answers = race(
            {
                US: lambda: two.check_paths(arcs).pose,
                ONE: lambda: one.check_paths(arcs).pose,
                "hashing together": lambda: list(pool.map(hashlib.sha256, [block] * 2)),
                "hashing in turn": lambda: list(map(hashlib.sha256, [block] * 2)),
            }
        )
    require(answers[US].tobytes() == answers[ONE].tobytes(), ONE, "batches")
    gain = seconds.pop("hashing in turn") / seconds.pop("hashing together")
    note = f"meanwhile a second thread made hashing {gain:.2f}x as fast, which shows how free its core was."
    yield from Race(seconds, answers).rows("20,000 arcs on two threads", "ms", at_least={ONE: 1.7}, note=note)

    short = race({US: lambda: two.check_path(arcs[0]), ONE: lambda: one.check_path(arcs[0])})
    yield from short.rows("one short path with two threads allowed", "µs", at_most=1.05)

    spread = large.arcs(len(arcs))
    worlds = race(
        {US: lambda: large.checker.check_paths(spread), "1,000 obstacles": lambda: one.check_paths(arcs)}
    )
    yield from worlds.rows("20,000 arcs spread among 100,000 obstacles, each", "µs", len(arcs), at_most=2)
