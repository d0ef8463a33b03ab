"""Memory that kernels reach by its address.

Python takes microseconds to pass a kernel a tuple of arrays, and nanoseconds to pass it a number. So what
many calls share is packed once, in numba's own layout, and kernels are given its address.
"""

import ctypes
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from .decorators import kernel, natively, unchecked

Array: TypeAlias = np.ndarray
Value = TypeVar("Value")

CACHE_LINE = 64

_ALIGNMENT = 32
"""Bytes: that of the widest vector."""

_JIT_IS_OFF = numba.config.DISABLE_JIT  # type: ignore[attr-defined]
_MALLOC = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(("PyMem_RawMalloc", ctypes.pythonapi))
_FREE = ctypes.CFUNCTYPE(None, ctypes.c_size_t)(("PyMem_RawFree", ctypes.pythonapi))


class Packed:
    """A tuple of arrays and numbers that kernels can read at `address` for as long as this object lives."""

    __slots__ = ("_bytes", "_value", "address")

    def __init__(self, value: Any, size: int, write: Callable[[Any, Array], int]) -> None:
        self._value, self._bytes = value, np.empty(size, np.uint8)
        self.address: int = write(value, self._bytes)

    def __reduce__(self) -> Any:
        raise TypeError("an address means nothing in a copy")


def as_addresses(addresses: list[int]) -> Array:
    """With the JIT off, an address is the packed value itself."""
    return cast(Array, addresses) if _JIT_IS_OFF else np.array(addresses, np.int64)


def packing(example: Value, checked: bool = True) -> tuple[Callable[[Value], Packed], Callable[[int], Value]]:
    """For values of this one's type: how Python packs one, and how a kernel reads it back.

    Checking a value's type takes ten times as long as packing it.
    """
    if _JIT_IS_OFF:
        return lambda value: Packed(value, 0, lambda same, _: same), lambda same: same  # type: ignore[arg-type,return-value]
    kind, context = numba.typeof(example), cpu_target.target_context
    layout = context.get_data_type(kind)
    size = context.get_abi_sizeof(layout)

    @intrinsic
    def read(_: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return context.unpack_value(builder, kind, builder.inttoptr(arguments[0], layout.as_pointer()))

        return kind(types.intp), build

    def write(value: Any, into: Array) -> int:
        return _write(value, into.ctypes.data)  # type: ignore[call-arg]

    write.__name__ = write.__qualname__ = f"write_{type(example).__name__}"
    writer = kernel(write, (example, np.empty(0, np.uint8)))
    writer = writer if checked else unchecked(writer)
    return lambda value: Packed(value, size, writer), read  # type: ignore[return-value]


@intrinsic
def _write(_: Any, value: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[1], context.get_data_type(value).as_pointer())
        context.pack_value(builder, value, arguments[0], pointer)
        return arguments[1]

    return types.intp(value, types.intp), build


def _call(builder: Any, name: str, returns: Any, argument: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [argument])


def _allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = _call(builder, "PyMem_RawMalloc", cgutils.voidptr_t, arguments[0])
    with builder.if_then(cgutils.is_null(builder, pointer), likely=False):
        context.call_conv.return_user_exc(builder, MemoryError, ())
    return builder.ptrtoint(pointer, cgutils.intp_t)


@natively(lambda size: types.intp(types.intp), _allocate)
def allocate(size: int) -> int:
    """The address of so many bytes, which the caller must `free`."""
    return _MALLOC(int(size))


def _free(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    _call(builder, "PyMem_RawFree", ir.VoidType(), builder.inttoptr(arguments[0], cgutils.voidptr_t))
    return context.get_dummy_value()


@natively(lambda address: types.none(types.intp), _free)
def free(address: int) -> None:
    _FREE(int(address))


def _array(context: Any, builder: Any, kind: Any, pointer: Any, count: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    data = builder.bitcast(pointer, array.data.type)
    context.populate_array(array, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


def _array_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
    return _array(context, builder, signature.return_type, pointer, arguments[1])


@natively(lambda address, count, dtype: dtype.dtype[::1](types.intp, types.intp, dtype), _array_at)
def array_at(address: int, count: int, dtype: Any) -> Array:
    size = int(count) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(int(address)), dtype)


def _is_constant(kind: Any) -> bool:
    return isinstance(kind, types.IntegerLiteral)


def _on_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    count, kind = signature.args[0].literal_value, signature.return_type
    with builder.goto_entry_block():
        pointer = builder.alloca(ir.ArrayType(context.get_data_type(kind.dtype), count))
    pointer.align = _ALIGNMENT
    return _array(context, builder, kind, pointer, cgutils.intp_t(count))


@natively(lambda count, dtype: dtype.dtype[::1](count, dtype) if _is_constant(count) else None, _on_stack)
def on_stack(count: int, dtype: Any) -> Array:
    """An array of a constant length that lasts until the calling function returns. It is not cleared."""
    return np.empty(count, dtype)


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    for_reading = map(cgutils.int32_t, (0, 2, 1))
    callee = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0i8")
    builder.call(callee, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *for_reading])
    return context.get_dummy_value()


@natively(lambda address: types.none(types.intp), _prefetch)
def prefetch(address: int) -> None:
    """Start to bring an address into the processor's cache. It need not be valid."""


def _slot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]]
    )


@natively(
    lambda *_: types.int64(types.int64[::1], types.intp),
    lambda context, builder, *call: builder.load_atomic(_slot(context, builder, *call), "acquire", 8),
)
def published(slots: Array, index: int) -> int:
    """An address that any thread has published, or 0. All that was written there before is visible."""
    return int(slots[index])


def _publish(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    slot, address = _slot(context, builder, signature, arguments), arguments[2]
    return builder.extract_value(builder.cmpxchg(slot, address.type(0), address, "acq_rel", "acquire"), 1)


@natively(lambda *_: types.boolean(types.int64[::1], types.intp, types.int64), _publish)
def publish(slots: Array, index: int, address: int) -> bool:
    """Put an address in an empty slot. False if another thread was first."""
    slots[index] = slots[index] or address
    return bool(slots[index] == address)
