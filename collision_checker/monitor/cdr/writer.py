"""Writes a message's fields one by one. Making rclpy's objects would take longer than most checks."""

import functools
import struct
from collections.abc import Callable
from typing import Any

from ..clock import SECOND

_LITTLE_ENDIAN = b"\0\1\0\0"


@functools.lru_cache(maxsize=256)
def _packer(offset: int, code: str, count: int) -> Callable[..., bytes]:
    """With the padding that aligns the first number."""
    padding = -offset % struct.calcsize(f"<{code[0]}") if count else 0
    return struct.Struct(f"<{padding}x{count}{code}").pack


class Writer:
    def __init__(self) -> None:
        self._body = bytearray()

    def __bytes__(self) -> bytes:
        return _LITTLE_ENDIAN + self._body

    def numbers(self, code: str, *values: Any) -> None:
        self._body += _packer(len(self._body) % 8, code, len(values))(*values)

    def block(self, alignment: int, data: bytes) -> None:
        if data:
            self._body += bytes(-len(self._body) % alignment) + data

    def string(self, text: str = "") -> None:
        data = text.encode(errors="replace") + b"\0"
        self._body += _packer(len(self._body) % 8, "I", 1)(len(data)) + data

    def time(self, nanoseconds: int) -> None:
        seconds = min(nanoseconds // SECOND, 2**31 - 1)
        self._body += _packer(len(self._body) % 8, "iI", 1)(seconds, nanoseconds - seconds * SECOND)

    def header(self, stamp: int, frame: str) -> None:
        self.time(stamp)
        self.string(frame)
