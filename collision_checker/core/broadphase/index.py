"""One way to build and to ask either broadphase."""

import numpy as np

from ..geometry import Array, Box, common, empty_box, joined, overlap, unsigned
from ..runtime.decorators import inline, kernel, linked
from .entries import EMPTY_INDEX, ENTRY, Gathered, Index
from .lattice import gather_in_lattice
from .sorting import radix_order
from .spatial_hash import build_hash, gather_in_level
from .sweep_and_prune import best_axis, fill_sweep, gather_along_sweep

METHODS = ("auto", "sweep_and_prune", "spatial_hash")

_FEW_BOXES = 32
"""Up to here a sweep answers as fast as the hash."""


def starts_along(boxes: Array, axis: int) -> Array:
    return boxes["ymin" if axis else "xmin"].copy()


@kernel
def bounds_of_boxes(boxes: Array) -> tuple[float, float, float, float]:
    bounds = empty_box()
    for box in boxes:
        bounds = joined(bounds, box)
    return bounds.xmin, bounds.ymin, bounds.xmax, bounds.ymax


def build_index(boxes: Array, method: str) -> Index:
    whole = len(boxes), Box(*bounds_of_boxes(boxes)), EMPTY_INDEX.hidden, 0
    if len(boxes) and (method == "spatial_hash" or (method == "auto" and len(boxes) > _FEW_BOXES)):
        entries, levels, starts = build_hash(boxes)
        return Index(entries, levels, starts, 0, *whole)
    axis = best_axis(boxes, 0)
    entries = np.empty(len(boxes), ENTRY)
    fill_sweep(boxes, radix_order(starts_along(boxes, axis)), axis, entries)
    return Index(entries, EMPTY_INDEX.levels, EMPTY_INDEX.starts, axis, *whole)


@inline
def gather(index: Index, box: Box, found: Array) -> Gathered:
    """Write the items whose boxes meet `box`, each once. `found` needs room for one more than all."""
    gathered = Gathered(0, 0)
    if len(index.levels) == 0 and overlap(index.bounds, box):
        gathered = gather_along_sweep(index, box, found)
    for number in range(len(index.levels)):
        gathered = gather_in_level(index, index.levels[number], box, found, gathered)
    if index.lattice != 0 and overlap(index.bounds, box):
        gathered = gather_in_lattice(index.lattice, common(box, index.bounds), found, gathered)
    if len(index.hidden) == 0:
        return gathered
    kept = 0
    for item in found[: gathered.found]:
        found[unsigned(kept)], kept = item, kept + int(not index.hidden[unsigned(item)])
    return Gathered(kept, gathered.work)


@linked(EMPTY_INDEX, EMPTY_INDEX.bounds, np.empty(0, np.int64))
def gather_by_call(index: Index, box: Box, found: Array) -> Gathered:
    """The same, outside the hottest loops: each copy of `gather` takes a third of a second to compile."""
    return gather(index, box, found)
