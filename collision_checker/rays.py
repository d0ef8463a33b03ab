"""Rays are the paths of a point."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .core.codes import COLLISION, UNKNOWN
from .core.geometry import Array
from .core.tolerances import finest_tolerance
from .engine.batches import many_paths
from .engine.handle import Handle
from .engine.limits import MAX_BATCH_PATHS, budget_for
from .engine.path_checks import Options, PathCheck
from .engine.stack import Stack
from .engine.validation import as_table, check_range
from .results import PathResults
from .shapes import DOT


@dataclass(frozen=True, eq=False)
class RayHits:
    """A row for each ray. A miss has an infinite distance; a ray that starts inside has 0."""

    distance: Array
    point: Array
    normal: Array  # into the obstacle
    obstacle: Array


def cast_rays(stack: Stack, starts: ArrayLike, ends: ArrayLike) -> RayHits:
    first = check_range(as_table(starts, (2,), "starts", MAX_BATCH_PATHS), "starts")
    last = check_range(as_table(ends, (2,), "ends", MAX_BATCH_PATHS), "ends")
    if len(first) != len(last):
        raise ValueError(f"there are {len(first)} starts for {len(last)} ends")
    if stack.moving:
        raise ValueError("rays have no time: cast them in a scene without moving obstacles")
    paths = np.zeros((len(first), 2, 3))
    paths[:, 0, :2], paths[:, 1, :2] = first, last
    tolerance = finest_tolerance(float(np.abs(paths).max(initial=stack.extent)), 0.0)
    handle = Handle(stack, DOT._body, 0.0, tolerance)
    records = PathCheck(handle, many_paths(paths, None, None), Options()).run(budget_for(len(paths)))
    found = PathResults(records, False, {}, stack.id_of)
    if UNKNOWN in found.status:
        ray = int((found.status == UNKNOWN).argmax())
        raise RuntimeError(f"ray {ray}: {found[ray].reason}")
    distance = np.where(found.status == COLLISION, found.travelled, np.inf)
    return RayHits(distance, found.pose[:, :2].copy(), found.normal.copy(), found.obstacle.copy())
