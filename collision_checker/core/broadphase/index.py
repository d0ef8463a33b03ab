"""One way to build and to ask either broadphase."""

import numpy as np

from ..geometry import Array, Box
from ..jit import inline
from .entries import ENTRY, LEVEL, Gathered, Index
from .sorting import radix_order
from .spatial_hash import build_hash, gather_in_level
from .sweep_and_prune import best_axis, fill_sweep, gather_along_sweep

METHODS = ("auto", "sweep_and_prune", "spatial_hash")

_FEW_BOXES = 32
"""Up to here a sweep answers as fast as the hash."""


def starts_along(boxes: Array, axis: int) -> Array:
    return boxes["ymin" if axis else "xmin"].copy()


def build_index(boxes: Array, method: str) -> Index:
    if len(boxes) and (method == "spatial_hash" or (method == "auto" and len(boxes) > _FEW_BOXES)):
        return Index(*build_hash(boxes), 0, len(boxes))
    axis = best_axis(boxes, 0)
    entries = np.empty(len(boxes), ENTRY)
    fill_sweep(boxes, radix_order(starts_along(boxes, axis)), axis, entries)
    return Index(entries, np.empty(0, LEVEL), np.empty(0, np.int32), axis, len(boxes))


@inline
def gather(index: Index, box: Box, found: Array) -> Gathered:
    """Write the items whose boxes meet `box`, each once. `found` needs room for one more than all."""
    if len(index.levels) == 0:
        return gather_along_sweep(index, box, found)
    gathered = Gathered(0, 0)
    for number in range(len(index.levels)):
        gathered = gather_in_level(index, index.levels[number], box, found, gathered)
    return gathered
