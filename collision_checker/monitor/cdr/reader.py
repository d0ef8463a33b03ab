"""Reads a message's first few fields one by one, and hands the rest to a kernel."""

import functools
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels import BAD_HOLES, MIXED_FRAMES, Body, Span

_PREFIX_BYTES = 4
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_MOST_PADDING = 3
_DAMAGED = "the message is cut short, damaged or of another definition"


@functools.lru_cache(maxsize=64)
def _layout(order: str, code: str, count: int) -> tuple[int, struct.Struct]:
    return struct.calcsize(f"={code}"), struct.Struct(f"{order}{count}{code}")


class Reader:
    def __init__(self, data: bytes) -> None:
        if len(data) < _PREFIX_BYTES or data[:2] not in _BYTE_ORDERS:
            raise ValueError("the message is not plain CDR")
        self.order = _BYTE_ORDERS[data[:2]]
        self.bytes = memoryview(data).toreadonly()[_PREFIX_BYTES:]
        self.at = 0

    def numbers(self, code: str, count: int = 1) -> tuple[Any, ...]:
        alignment, layout = _layout(self.order, code, count)
        return layout.unpack(self._take(alignment, layout.size))

    def flag(self) -> bool:
        (value,) = self.numbers("B")
        if value > 1:
            raise ValueError(_DAMAGED)
        return bool(value)

    def sequence(self, code: str, width: int = 1) -> NDArray[Any]:
        """A sequence whose items are `width` numbers of one type, as a flat read-only array."""
        (count,) = self.numbers("I")
        dtype = np.dtype(self.order + code)
        return np.frombuffer(self._take(dtype.itemsize, dtype.itemsize * width * count), dtype)

    def time(self) -> int:
        """In nanoseconds."""
        seconds, nanoseconds = self.numbers("i", 2)
        return int(seconds * 1_000_000_000 + nanoseconds % 2**32)

    def header(self) -> tuple[int, Span]:
        """The stamp and the frame."""
        return self.time(), self.frame()

    def frame(self) -> Span:
        """As a span for `text`, less any leading slash."""
        (length,) = self.numbers("I")
        start = self.at
        name = self._take(1, length)
        if length and name[-1] != 0:
            raise ValueError(_DAMAGED)
        slash = int(name[:1] == b"/")
        return start + slash, max(length - 1 - slash, 0)

    def text(self, span: Span) -> str:
        start, length = span
        return str(self.bytes[start : start + length], "utf-8", "replace")

    def body(self) -> Body:
        return Body(np.frombuffer(self.bytes, np.uint8), self.order == ">")

    def finish(self, end: int, item: str = "") -> None:
        """Raise unless the reading stopped where the message does. A damaged count leaves bytes over."""
        if end == MIXED_FRAMES:
            raise ValueError(f"{item} is in another frame than the rest")
        if end == BAD_HOLES:
            raise ValueError(f"{item}: hole_starts must cut a polygon's points into rings of 3 or more")
        if end < 0 or len(self.bytes) - end > _MOST_PADDING:
            raise ValueError(_DAMAGED)

    def _take(self, alignment: int, size: int) -> memoryview:
        start = self.at + -self.at % alignment
        if start + size > len(self.bytes):
            raise ValueError(_DAMAGED)
        self.at = start + size
        return self.bytes[start : self.at]
