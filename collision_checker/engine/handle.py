"""A scene, a footprint and their settings, packed once so that a query is one kernel call."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import NativeValue, box, make_attribute_wrapper, models, register_model, unbox

from ..core.filter.tiles import POSES_ASKED, free_tilings
from ..core.geometry import Array
from ..core.handle import Contents, pack_contents, pack_layer
from ..core.layers import Body
from ..core.runtime.cache import version
from ..core.runtime.memory import as_addresses
from .frozen import Frozen
from .limits import DEFAULT_BUDGET, MAX_COORDINATE
from .stack import Stack

_ALL_TIME = (-MAX_COORDINATE, MAX_COORDINATE)


class HandleType(types.Type):
    """Its name holds our version, so that a user's cached function is compiled again after an upgrade."""


class Handle(Frozen):
    """Kernels take its `address`, which is good for as long as it lives."""

    stack: Stack
    address: int
    _settings: tuple[Body, float, float, int, bool]

    _numba_type_ = HandleType(f"collision_checker.Handle({version()})")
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


@register_model(HandleType)
class _HandleModel(models.StructModel):
    """In a user's compiled code. `reference` keeps the Python object alive, in a jitclass for instance."""

    def __init__(self, manager: Any, kind: HandleType) -> None:
        reference = types.MemInfoPointer(types.voidptr)
        members = [("address", types.intp), ("reference", reference), ("owner", types.pyobject)]
        super().__init__(manager, kind, members)


make_attribute_wrapper(HandleType, "address", "address")


@unbox(HandleType)
def _from_python(kind: HandleType, owner: Any, c: Any) -> NativeValue:
    handle = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    address = c.pyapi.object_getattr_string(owner, "address")
    handle.address, handle.owner = c.pyapi.number_as_ssize_t(address), owner
    c.pyapi.decref(address)
    handle.reference = c.pyapi.nrt_meminfo_new_from_pyobject(cgutils.voidptr_t(None), owner)
    return NativeValue(handle._getvalue())


@box(HandleType)
def _to_python(kind: HandleType, value: Any, c: Any) -> Any:
    owner = cgutils.create_struct_proxy(kind)(c.context, c.builder, value).owner
    c.pyapi.incref(owner)
    c.context.nrt.decref(c.builder, kind, value)
    return owner
