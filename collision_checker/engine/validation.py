"""Turn what callers pass into what kernels can trust."""

from collections.abc import Collection, Iterable, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.geometry import Array
from .limits import MAX_COORDINATE, check_count

IN_RANGE = f"finite and within {MAX_COORDINATE:g} of zero"
_NUMBER = (float, int, np.floating, np.integer)


def as_numbers(values: ArrayLike, name: str) -> Array:
    """An array of real numbers, not yet copied or converted."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must be an array of numbers, not of {array.dtype.name}")
    return array


def for_kernels(array: Array) -> Array:
    """Any other layout would be another type to numba."""
    return (
        array if array.dtype == np.float64 and array.flags.carray else np.array(array, np.float64, order="C")
    )


def as_table(values: ArrayLike, columns: Collection[int], name: str, limit: int) -> Array:
    array = as_numbers(values, name)
    if array.shape == (0,):
        array = array.reshape(0, max(columns))
    if array.ndim != 2 or array.shape[1] not in columns:
        wanted = " or ".join(f"(N, {count})" for count in columns)
        raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")
    check_count(len(array), limit, f"rows of {name}")
    return for_kernels(array)


def first_out_of_range(array: Array) -> int | None:
    """The first row with a number that is not finite or too large."""
    if array.size == 0 or (array.min() >= -MAX_COORDINATE and array.max() <= MAX_COORDINATE):
        return None
    return int(np.argwhere(~(np.abs(array) <= MAX_COORDINATE))[0, 0])


def check_range(array: Array, name: str) -> Array:
    row = first_out_of_range(array)
    if row is not None:
        raise ValueError(f"{name}[{row}] is {array[row].tolist()}: it must be {IN_RANGE}")
    return array


def as_vector(values: ArrayLike, size: int, name: str) -> Array:
    array = as_numbers(values, name)
    if array.shape != (size,):
        raise ValueError(f"{name} must be {size} numbers, not an array of shape {array.shape}")
    return check_range(array.astype(np.float64), name)


def as_amount(value: Any, name: str, *, positive: bool = False) -> float:
    """A length, time or rate."""
    if not (isinstance(value, _NUMBER) and 0 <= value <= MAX_COORDINATE) or (positive and value == 0):
        least = "above 0" if positive else "at least 0"
        raise ValueError(f"{name} must be a number, {least} and at most {MAX_COORDINATE:g}, not {value!r}")
    return float(value)


def as_limit(value: Any) -> float:
    if not (isinstance(value, _NUMBER) and value >= 0):
        raise ValueError(f"limit must be a number, at least 0, not {value!r}")
    return float(value)


def as_time(value: Any, name: str) -> float:
    if not (isinstance(value, _NUMBER) and -MAX_COORDINATE <= value <= MAX_COORDINATE):
        raise ValueError(f"{name} must be a number, {IN_RANGE}, not {value!r}")
    return float(value)


def as_count(value: Any, name: str, most: int) -> int:
    if not (isinstance(value, _NUMBER) and 1 <= value <= most and value == int(value)):
        raise ValueError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}")
    return int(value)


def as_offsets(values: ArrayLike, total: int, items: str, limit: int) -> Array:
    """Where each run of items starts, and then where the last ends."""
    array = as_numbers(values, "offsets")
    if array.ndim != 1 or len(array) == 0 or array.dtype.kind not in "iu":
        raise ValueError("offsets must be a list of whole numbers: each start, and then the last end")
    check_count(len(array) - 1, limit, "runs in offsets")
    if array[0] != 0 or array[-1] != total:
        raise ValueError(
            f"offsets must run from 0 to the {total} {items}, not from {array[0]} to {array[-1]}"
        )
    falls = np.flatnonzero(array[1:] < array[:-1])
    if len(falls):
        raise ValueError(f"offsets must not decrease, but offsets[{falls[0] + 1}] does")
    return array.astype(np.int64)


def as_list(values: Any, name: str, limit: int) -> list[Any]:
    """Arrays give plain Python values, which read better in a reason."""
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise ValueError(f"{name} must be a list, not a {type(values).__name__}")
    if isinstance(values, Sized):
        check_count(len(values), limit, name)
    return values.tolist() if isinstance(values, np.ndarray) and values.ndim == 1 else list(values)


def check_choice(value: Any, choices: Collection[str], name: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
