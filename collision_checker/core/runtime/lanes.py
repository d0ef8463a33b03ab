"""Eight float32 numbers at a time, as LLVM's portable vectors: AVX or SSE on x86, NEON on ARM.

`+`, `-`, `*`, `/` and `abs` work on lanes, and a plain number stands for eight copies of itself. Each result
is rounded once, as IEEE 754 says, but a product that is added may not be rounded at all. Given only plain
numbers, a function works in float64, so that one formula serves both. With the JIT off, lanes are arrays.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from .decorators import Function, natively

Lanes: TypeAlias = Any
LANES = 8

_VECTOR, _INDICES = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float) else None


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@lower_cast(types.Float, _LANES)
def _spread(context: Any, builder: Any, given: Any, _: Any, number: Any) -> Any:
    single = context.cast(builder, number, given, types.float32)
    first = builder.insert_element(_VECTOR(None), single, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, _INDICES(None))


def _compiled_as(emit: Callable[..., Any], returns: Any = None) -> Callable[[Function], Function]:
    """`emit` takes LLVM's builder and the operands. Without `returns`, it serves float64 too."""

    def signature_for(*given: Any) -> Any:
        kind = _LANES if returns or _LANES in given else types.float64
        return (returns or kind)(*[kind] * len(given))

    return natively(signature_for, lambda _, builder, __, operands: emit(builder, *operands))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        kind = operands[0].type
        symbol = f"llvm.{name}.v{LANES}f32" if kind == _VECTOR else f"llvm.{name}.f64"
        callee = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind] * len(operands)), symbol
        )
        return builder.call(callee, operands)

    return emit


def _extend(operation: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    type_callable(operation)(lambda context: typer)
    lower_builtin(operation, _LANES, types.VarArg(_LANES))(lambda _, b, __, given: emit(b, *given))


_extend(abs, lambda a: _LANES if a == _LANES else None, _llvm("fabs"))
_INSTRUCTIONS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
for _operation, _instruction in _INSTRUCTIONS.items():
    _extend(
        _operation,
        lambda a, b: _LANES(_LANES, _LANES) if _LANES in (a, b) else None,
        functools.partial(getattr(ir.IRBuilder, _instruction), flags=["contract"]),
    )


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_compiled_as(_if_less)
def if_less(a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.add(np.where(a < b, then, otherwise), 0)  # no array, for plain numbers


@_compiled_as(lambda builder, a, b: _if_less(builder, a, b, a, b))
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


@_compiled_as(lambda builder, a, b: _if_less(builder, b, a, a, b))
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


@_compiled_as(_llvm("sqrt"))
def sqrt(a: Lanes) -> Lanes:
    return np.sqrt(a)


@_compiled_as(_llvm("rint"))
def rint(a: Lanes) -> Lanes:
    return np.rint(a)


@_compiled_as(_llvm("copysign"))
def copysign(size: Lanes, sign: Lanes) -> Lanes:
    return np.copysign(size, sign)


@_compiled_as(lambda builder, number: number, _LANES)
def spread(number: float) -> Lanes:
    return np.full(LANES, number, np.float32)


def best_lane(builder: Any, a: Any, compare: Any, comparison: str) -> Any:
    """By shuffles, since LLVM's own reductions have other names under the oldest numba that we support."""
    for swap in (4, 2, 1):
        b = builder.shuffle_vector(a, a, _INDICES([lane ^ swap for lane in range(LANES)]))
        a = builder.select(compare(comparison, a, b), a, b)
    return builder.extract_element(a, cgutils.int32_t(0))


def _across(builder: Any, a: Any, comparison: str) -> Any:
    return builder.fpext(best_lane(builder, a, builder.fcmp_ordered, comparison), ir.DoubleType())


@_compiled_as(lambda builder, a: _across(builder, a, "<"), types.float64)
def least(a: Lanes) -> float:
    return float(a.min())


@_compiled_as(lambda builder, a: _across(builder, a, ">"), types.float64)
def greatest(a: Lanes) -> float:
    return float(a.max())


def _below(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES)), ir.IntType(64))


@_compiled_as(_below, types.int64)
def below(a: Lanes, b: Lanes) -> int:
    """A bit for each lane in which a < b."""
    return int(np.packbits(a < b, bitorder="little")[0])


def _vector_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    numbers = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(numbers, [arguments[1]]), _VECTOR.as_pointer())


@natively(
    lambda *_: _LANES(types.float32[::1], types.intp),
    lambda context, builder, *call: builder.load(_vector_at(context, builder, *call), align=4),
)
def lanes_at(numbers: np.ndarray, first: int) -> Lanes:
    return numbers[first : first + LANES].copy()


def _strided(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    numbers, first, stride, last, origin = arguments
    start = builder.gep(context.make_array(signature.args[0])(context, builder, numbers).data, [first])
    halves = []
    for lanes in (range(LANES // 2), range(LANES // 2, LANES)):
        wide = origins = ir.VectorType(ir.DoubleType(), LANES // 2)(None)
        for slot, lane in enumerate(lanes):
            step = builder.mul(stride, stride.type(lane))
            place = builder.gep(start, [builder.select(builder.icmp_signed("<", step, last), step, last)])
            wide = builder.insert_element(wide, builder.load(place), cgutils.int32_t(slot))
            origins = builder.insert_element(origins, origin, cgutils.int32_t(slot))
        halves.append(builder.fptrunc(builder.fsub(wide, origins), ir.VectorType(ir.FloatType(), LANES // 2)))
    return builder.shuffle_vector(*halves, _INDICES(list(range(LANES))))


@natively(lambda numbers, *_: _LANES(numbers, types.intp, types.intp, types.intp, types.float64), _strided)
def strided_lanes(numbers: np.ndarray, first: int, stride: int, last: int, origin: float) -> Lanes:
    """Every so many float64 numbers from the first on, but none more than `last` after it; less an origin."""
    return (numbers[first + np.minimum(np.arange(LANES) * stride, last)] - origin).astype(np.float32)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _vector_at(context, builder, signature, arguments), align=4)
    return context.get_dummy_value()


@natively(lambda *_: types.none(types.float32[::1], types.intp, _LANES), _store)
def store_lanes(numbers: np.ndarray, first: int, lanes: Lanes) -> None:
    numbers[first : first + LANES] = lanes


@natively(lambda _: types.int64(types.int64), lambda _, b, __, bits: b.cttz(bits[0], cgutils.false_bit))
def lowest_bit(bits: int) -> int:
    return (int(bits) & -int(bits)).bit_length() - 1


@natively(lambda _: types.int64(types.int64), lambda _, b, __, bits: b.ctlz(bits[0], cgutils.false_bit))
def leading_zeros(bits: int) -> int:
    return 64 - (int(bits) % 2**64).bit_length()


@natively(lambda _: types.int64(types.int64), lambda _, b, __, bits: b.ctpop(bits[0]))
def count_bits(bits: int) -> int:
    return (int(bits) % 2**64).bit_count()
