"""One run at each size that the limits promise."""

from collections.abc import Iterator

import collision_checker as cc

from .. import jobs
from ..measuring import megabytes_for, seconds_for
from ..rows import Row

JOBS = {
    "index a million obstacles and check 100,000 arcs": (jobs.obstacles, 10**6),
    "index a polygon of a million vertices and drive round it, with clearance": (jobs.vertices, 10**6),
    "a path of a million poses, with clearance": (jobs.poses_in_path, 10**6),
    "a batch of ten million poses": (jobs.poses_in_batch, 10**7),
    "index a 10,000 x 10,000 grid and cross it": (jobs.cells, 10**8),
}


def measure() -> Iterator[Row]:
    cc.warm_up()
    for work, (make, count) in JOBS.items():
        job = make(count)
        yield Row(work, seconds_for(job) * 1e3, "ms")
        yield Row("its memory, beyond the input", megabytes_for(job), "MB")
