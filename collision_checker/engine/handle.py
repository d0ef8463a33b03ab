"""A scene, a footprint and their settings, packed once so that a query is one kernel call."""

import functools
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import NativeValue, box, make_attribute_wrapper, models, register_model, unbox

from ..core.cache import version
from ..core.geometry import Array
from ..core.queries.handle import Contents, pack_contents, pack_layer
from ..core.queries.state import Body
from .limits import DEFAULT_BUDGET, MAX_COORDINATE
from .stack import Stack

_ALL_TIME = (-MAX_COORDINATE, MAX_COORDINATE)
_ADDRESS = object if numba.config.DISABLE_JIT else np.int64  # type: ignore[attr-defined]


class HandleType(types.Type):
    """Its name holds our version, so that a user's cached function is compiled again after an upgrade."""


class Handle:
    """Kernels take its `address`, which is good for as long as it lives."""

    _numba_type_ = HandleType(f"collision_checker.Handle({version()})")

    def __init__(
        self,
        stack: Stack,
        body: Body,
        margin: float = 0.0,
        tolerance: float = 0.0,
        budget: int = DEFAULT_BUDGET,
        period: tuple[float, float] | None = None,
    ) -> None:
        self.stack, self._settings = stack, (body, margin, tolerance, budget)
        self._layers, firsts = [layer.packed for layer in stack.still], stack.still_firsts
        pieces, most_found, longest_track = len(body.geometry.pieces), stack.most_pieces, 0
        for first, layer in stack.moving:
            self._layers.append(pack_layer(layer.between(*(period or _ALL_TIME))))
            firsts, pieces = [*firsts, first], max(pieces, len(layer.geometry.pieces))
            most_found, longest_track = (
                max(most_found, len(layer.movers)),
                max(longest_track, layer.longest_track),
            )
        addresses = np.empty(len(firsts), _ADDRESS)
        for number, packed in enumerate(self._layers):
            addresses[number] = packed.address
        self._contents = pack_contents(
            Contents(
                body,
                addresses,
                np.array(firsts, np.int64),
                _counting(pieces.bit_length()),
                margin,
                tolerance,
                budget,
                stack.extent,
                most_found,
                longest_track,
            )
        )
        self.address = self._contents.address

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
