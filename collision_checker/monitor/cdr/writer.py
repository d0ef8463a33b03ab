"""Writes a message's fields one by one. Making rclpy's objects would take longer than most checks."""

import struct
from typing import Any

from ..clock import SECOND

_LITTLE_ENDIAN = b"\0\1\0\0"


class Writer:
    def __init__(self) -> None:
        self._body = bytearray()

    def __bytes__(self) -> bytes:
        return _LITTLE_ENDIAN + self._body

    def numbers(self, code: str, *values: Any) -> None:
        self.block(struct.calcsize(f"<{code}"), struct.pack(f"<{len(values)}{code}", *values))

    def block(self, alignment: int, data: bytes) -> None:
        if data:
            self._body += bytes(-len(self._body) % alignment) + data

    def string(self, text: str = "") -> None:
        data = text.encode(errors="replace") + b"\0"
        self.block(4, len(data).to_bytes(4, "little") + data)

    def time(self, nanoseconds: int) -> None:
        seconds = min(nanoseconds // SECOND, 2**31 - 1)
        self.block(4, struct.pack("<iI", seconds, nanoseconds - seconds * SECOND))

    def header(self, stamp: int, frame: str) -> None:
        self.time(stamp)
        self.string(frame)
