"""Conflicts among ten times the movers, at the same density."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import collision_checker as cc

from .. import workloads
from ..agreement import require
from ..measuring import race
from ..rows import Row

TIMES = np.linspace(0, 10, 20)


def measure() -> Iterator[Row]:
    fleets = {f"{count:,} movers": _fleet(count) for count in (10_000, 1000)}
    result = race({name: partial(cc.find_conflicts, movers) for name, (_, movers) in fleets.items()})
    for name, (tracks, movers) in fleets.items():
        found = result.answers[name]
        for robot in range(0, len(movers), len(movers) // 10):
            others = cc.Checker(movers[:robot] + movers[robot + 1 :], workloads.FOOTPRINT)
            first = found.time[(found.a == robot) | (found.b == robot)].min(initial=np.inf)
            alone = np.nan_to_num(others.check_path(tracks[robot], times=TIMES).time, nan=np.inf)
            require(np.isclose(first, alone, atol=0.01), "check_path", "first conflicts")
    counts = " and ".join(f"{len(found):,}" for found in result.answers.values())
    note = f"each drives a 10 m arc in 10 s, with 25 square metres to itself; {counts} pairs meet."
    yield from result.rows("`find_conflicts` among 10,000 movers", "ms", at_most=15, note=note)


def _fleet(count: int) -> tuple[np.ndarray, list[cc.Mover]]:
    rng, robot = np.random.default_rng(0), cc.polygon(workloads.FOOTPRINT)
    tracks = workloads.arcs(rng, workloads.poses(rng, count, high=np.sqrt(25 * count)), 200)[:, ::10]
    return tracks, [cc.moving(robot, TIMES, track) for track in tracks]
