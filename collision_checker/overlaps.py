"""Which boxes overlap."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .core.broadphase.entries import PAIR_MASK, PAIR_SHIFT
from .core.broadphase.index import METHODS, build_index, starts_along
from .core.broadphase.sorting import radix_order, repair_order
from .core.broadphase.spatial_hash import hash_pairs
from .core.broadphase.sweep_and_prune import CROWDED, best_axis, sweep_pairs
from .core.geometry import BOX, Array, as_records
from .engine.frozen import Frozen
from .engine.limits import MAX_PAIRS, MAX_VERTICES
from .engine.validation import as_table, check_choice, check_range


def overlapping_pairs(boxes: ArrayLike, method: str = "auto") -> Array:
    """The sorted (M, 2) pairs i < j of (N, 4) boxes, xmin, ymin, xmax, ymax, that overlap or touch.

    "auto" sweeps, and changes to the spatial hash if the sweep meets too many boxes that do not overlap.
    """
    check_choice(method, METHODS, "method")
    return decode_pairs(SweepAndPrune()._pair_codes(_as_boxes(boxes), method))


class SweepAndPrune(Frozen):
    """`overlapping_pairs` for boxes that move a little from frame to frame. Use one from one thread."""

    def __init__(self) -> None:
        self._axis = 0
        self._order = np.empty(0, np.int64)

    def pairs(self, boxes: ArrayLike) -> Array:
        """As `overlapping_pairs`, but sorting starts from the last call's order."""
        return decode_pairs(self._pair_codes(_as_boxes(boxes), "sweep_and_prune"))

    def _pair_codes(self, boxes: Array, method: str) -> Array:
        if len(boxes) < 2:
            return np.empty(0, np.int64)
        codes = None
        if method != "spatial_hash":
            self._sort(boxes)
            codes = _collect(
                lambda out: sweep_pairs(boxes, self._order, self._axis, method == "auto", out), boxes
            )
        if codes is None:
            index, found = build_index(boxes, "spatial_hash"), np.empty(len(boxes) + 1, np.int64)
            codes = _collect(lambda out: hash_pairs(index, found, out), boxes)
        assert codes is not None
        return codes

    def _sort(self, boxes: Array) -> None:
        axis, same_boxes = best_axis(boxes, self._axis), len(self._order) == len(boxes)
        keys = starts_along(boxes, axis)
        if not (same_boxes and axis == self._axis and repair_order(keys[self._order], self._order)):
            self._axis, self._order = axis, radix_order(keys)


def decode_pairs(codes: Array) -> Array:
    codes = np.sort(codes)
    return np.column_stack([codes >> PAIR_SHIFT, codes & PAIR_MASK])


def _collect(search: Callable[[Array], int], boxes: Array) -> Array | None:
    """Run a search with ever more room until its pairs fit. None if it gives up."""
    room = 4 * len(boxes)
    while True:
        codes = np.empty(min(room, MAX_PAIRS + 1), np.int64)
        count = search(codes)
        if count < len(codes):
            return None if count == CROWDED else codes[:count]
        if count > MAX_PAIRS:
            raise ValueError(f"more pairs overlap than the limit of {MAX_PAIRS:,}")
        room *= 8


def _as_boxes(boxes: ArrayLike) -> Array:
    table = check_range(as_table(boxes, (4,), "boxes", MAX_VERTICES), "boxes")
    inverted = (table[:, 0] > table[:, 2]) | (table[:, 1] > table[:, 3])
    if inverted.any():
        row = inverted.argmax()
        raise ValueError(f"boxes[{row}] is {table[row].tolist()}: a minimum exceeds its maximum")
    return as_records(table, BOX)
