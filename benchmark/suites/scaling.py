"""Time and memory at one and ten times the size."""

from collections.abc import Iterator

from .. import jobs
from ..measuring import megabytes_for, race
from ..rows import Row

JOBS = {
    "obstacles": (jobs.obstacles, 10_000),
    "vertices in one polygon": (jobs.vertices, 10_000),
    "poses in one path": (jobs.poses_in_path, 100_000),
    "poses in a batch": (jobs.poses_in_batch, 1_000_000),
    "cells": (jobs.cells, 4_000_000),
}

ALLOWANCE = 15
"""For ten times the job: the larger one no longer fits the processor's caches."""


def measure() -> Iterator[Row]:
    for what, (make, count) in JOBS.items():
        large, small = make(10 * count), make(count)
        work, peer = f"{10 * count:,} {what}", f"{count:,}"
        yield from race({work: large, peer: small}).rows(f"{work}: time", "ms", at_most=ALLOWANCE)
        # Memory comes by the page and the heap keeps spare, so less than a megabyte cannot be told from none.
        more, less = (max(megabytes_for(job), 1.0) for job in (large, small))
        yield Row(f"{work}: memory", more, "MB", peer, less, at_most=ALLOWANCE)
