"""Vector instructions on rows of float64, for the three loops that LLVM leaves scalar or gathers for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from .decorators import natively
from .lanes import LANES, best_lane

_DOUBLE, _WORD, _INDEX = ir.DoubleType(), cgutils.int32_t, cgutils.intp_t


def _load(builder: Any, numbers: Any, first: Any, on: int, count: int) -> Any:
    place = builder.gep(numbers, [builder.add(first, _INDEX(on))])
    return builder.load(builder.bitcast(place, ir.VectorType(_DOUBLE, count).as_pointer()), align=8)


def _pick(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_WORD, len(lanes))(list(lanes)))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed(">", a, b), a, b)


def _second_differences(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """It compares their high words, which order as magnitudes do, with NaN on top."""
    array, words = (
        context.make_array(signature.args[0])(context, builder, arguments[0]),
        ir.VectorType(_WORD, 16),
    )
    most = cgutils.alloca_once_value(builder, words(None))

    def include(a: Any, b: Any, c: Any) -> None:
        twice = builder.fmul(b, b.type([2.0] * LANES), flags=["contract"])
        change = builder.bitcast(builder.fsub(builder.fadd(a, c), twice, flags=["contract"]), words)
        high = builder.and_(change, words([0, 2**31 - 1] * LANES))
        builder.store(_larger(builder, high, builder.load(most)), most)

    last = builder.sub(array.nitems, _INDEX(LANES + 6))
    for first in (_INDEX(0), _larger(builder, builder.sub(last, _INDEX(LANES)), _INDEX(0)), last):
        include(*(_load(builder, array.data, first, on, LANES) for on in (0, 3, 6)))
    # All between is loaded in whole cache lines, which takes half as long.
    aligned = builder.and_(
        builder.neg(builder.lshr(builder.ptrtoint(array.data, _INDEX), _INDEX(3))), _INDEX(7)
    )
    with cgutils.for_range_slice(builder, aligned, builder.sub(last, _INDEX(1)), _INDEX(LANES)) as (first, _):
        line, next_line = (_load(builder, array.data, first, on, LANES) for on in (0, LANES))
        include(*(_pick(builder, line, next_line, range(on, on + LANES)) for on in (0, 3, 6)))
    highs = _pick(builder, builder.load(most), words(None), range(1, 2 * LANES, 2))
    high = builder.zext(best_lane(builder, highs, builder.icmp_signed, ">"), ir.IntType(64))
    return builder.bitcast(builder.or_(builder.shl(high, high.type(32)), high.type(2**32 - 1)), _DOUBLE)


@natively(lambda numbers: types.float64(numbers), _second_differences)
def largest_second_difference_of(numbers: np.ndarray) -> float:
    """Down the columns of five or more rows of three, rounded up. NaN unless all are finite."""
    changes = np.abs(numbers[:-6] + numbers[6:] - 2 * numbers[3:-3])
    return float((changes.view(np.int64).max() | 2**32 - 1).view(np.float64))


def _four_lengths(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    numbers, first, count = arguments
    data = context.make_array(signature.args[0])(context, builder, numbers).data
    moves = builder.fsub(_load(builder, data, first, 3, 12), _load(builder, data, first, 0, 12))
    squares = builder.fmul(moves, moves)
    sums = builder.fadd(*(_pick(builder, squares, squares, range(axis, 12, 3)) for axis in (0, 1)))
    kind, four = ir.FunctionType(sums.type, [sums.type]), ir.VectorType(_INDEX, 4)
    lengths = builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v4f64"), [sums])
    counts = _pick(builder, builder.insert_element(four(None), count, _WORD(0)), four(None), [0] * 4)
    lengths = builder.select(builder.icmp_signed("<", four([0, 1, 2, 3]), counts), lengths, sums.type(None))
    a, b, c, d = (builder.extract_element(lengths, _WORD(lane)) for lane in range(4))
    return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))


@natively(lambda numbers, *_: types.float64(numbers, types.intp, types.intp), _four_lengths)
def four_lengths(numbers: np.ndarray, first: int, count: int) -> float:
    """The sum for up to four segments that join rows of x, y and yaw. All five rows must be there."""
    return float(np.hypot(*np.diff(numbers[first : first + 15].reshape(5, 3), axis=0)[:count, :2].T).sum())


def _meets(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    own = _load(builder, builder.bitcast(arguments[0], _DOUBLE.as_pointer()), _INDEX(0), 0, 4)
    other = own.type(None)
    for side in range(4):
        other = builder.insert_element(other, builder.extract_value(arguments[1], side), _WORD(side))
    starts, ends = _pick(builder, own, other, [0, 1, 4, 5]), _pick(builder, own, other, [6, 7, 2, 3])
    apart = builder.bitcast(builder.fcmp_unordered(">", starts, ends), ir.IntType(4))
    return builder.icmp_unsigned("==", apart, apart.type(0))


@natively(lambda record, box: types.boolean(record, box), _meets)
def meets(record: Any, box: Any) -> bool:
    """Whether a record that begins with a box overlaps another box, in one comparison."""
    return all((record[0] <= box[2], record[1] <= box[3], box[0] <= record[2], box[1] <= record[3]))
