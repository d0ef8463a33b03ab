"""A scene, a footprint and their settings, packed once so that a query is one kernel call."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.filter.tiles import POSES_ASKED, free_tilings
from ..core.geometry import Array
from ..core.handle import Contents, pack_contents, pack_layer
from ..core.layers import Body
from ..core.runtime.addressed import AddressedType
from ..core.runtime.memory import as_addresses
from .frozen import Frozen
from .limits import DEFAULT_BUDGET, MAX_COORDINATE
from .stack import Stack

_ALL_TIME = (-MAX_COORDINATE, MAX_COORDINATE)


class Handle(Frozen):
    """Kernels take its `address`, which is good for as long as it lives."""

    stack: Stack
    address: int
    _settings: tuple[Body, float, float, int, bool]

    _numba_type_ = AddressedType("collision_checker.Handle")
    _tilings = np.zeros(3, np.int64)  # for __del__, if __init__ fails

    def __init__(
        self,
        stack: Stack,
        body: Body,
        margin: float = 0.0,
        tolerance: float = 0.0,
        budget: int = DEFAULT_BUDGET,
        filtered: bool = True,
        period: tuple[float, float] | None = None,
    ) -> None:
        layers, pieces, most_found, longest_track = (
            stack.packed,
            len(body.geometry.pieces),
            stack.most_pieces,
            0,
        )
        for first, layer in stack.moving:
            layers = [*layers, (first, pack_layer(layer.between(*(period or _ALL_TIME))))]
            pieces, longest_track = (
                max(pieces, len(layer.geometry.pieces)),
                max(longest_track, layer.longest_track),
            )
            most_found = max(most_found, len(layer.geometry.pieces))
        tilings = np.zeros(3, np.int64)
        contents = pack_contents(
            Contents(
                body,
                as_addresses([packed.address for _, packed in layers]),
                len(stack.packed),
                np.array([first for first, _ in layers], np.int64),
                _counting(pieces.bit_length()),
                filtered,
                tilings,
                margin,
                tolerance,
                budget,
                stack.extent,
                most_found,
                longest_track,
            )
        )
        vars(self).update(
            stack=stack,
            address=contents.address,
            _settings=(body, margin, tolerance, budget, filtered),
            _tilings=tilings,
            _kept_alive=(layers, contents),
        )

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing() and self._tilings[POSES_ASKED]:
            free_tilings(self._tilings)

    def between(self, start: float, end: float) -> "Handle":
        """For queries between two times, which is faster among many movers."""
        return Handle(self.stack, *self._settings, (start, end)) if self.stack.moving else self

    def __reduce__(self) -> Any:
        raise TypeError("a handle cannot be pickled or copied: do that to its Checker")


@functools.lru_cache(8)
def _counting(bits: int) -> Array:
    return np.arange(1 << bits, dtype=np.int64)
