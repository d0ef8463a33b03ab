"""Python's log as ROS's, in a way that a fault at 1 kHz cannot flood, and a held terminal cannot block."""

import contextlib
import logging
import math
import os
import threading
import time
from collections.abc import Iterator
from typing import Any

from ..engine.text import plain

_INFO_PERIOD, _WARNING_PERIOD, _LAST_WORDS = 1.0, 10.0, 0.5  # [s]


class RosLog(logging.Handler):
    """Logs each format once a period. rclpy throttles by line of code."""

    def __init__(self, logger: Any) -> None:
        super().__init__()
        self._logger = logger
        self._logged_at: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        subject, now = str(record.msg), time.monotonic()
        period = _INFO_PERIOD if record.levelno == logging.INFO else _WARNING_PERIOD
        if now - self._logged_at.get(subject, -math.inf) < period:
            return
        self._logged_at[subject] = now
        if record.levelno == logging.INFO:
            self._logger.info(plain(record.getMessage()))
        elif record.levelno == logging.WARNING:
            self._logger.warning(plain(record.getMessage()))
        else:
            self._logger.error("\n".join(map(plain, self.format(record).splitlines())))


@contextlib.contextmanager
def output_that_never_blocks() -> Iterator[None]:
    """Lines go through a pipe, and are dropped while it is full.

    A thread for the log would not do: rclpy holds the interpreter's lock while it writes.
    """
    with contextlib.ExitStack() as stack:
        for descriptor in (1, 2):
            with contextlib.suppress(OSError):  # it is closed
                stack.enter_context(_piped(descriptor))
        yield


@contextlib.contextmanager
def _piped(descriptor: int) -> Iterator[None]:
    terminal, (outlet, inlet) = os.dup(descriptor), os.pipe()

    def pass_on() -> None:
        while text := os.read(outlet, 1 << 16):
            with contextlib.suppress(OSError):  # it has hung up
                while text:
                    text = text[os.write(terminal, text) :]

    thread = threading.Thread(target=pass_on, name="output", daemon=True)
    thread.start()
    os.set_blocking(inlet, False)
    os.dup2(inlet, descriptor)
    os.close(inlet)
    try:
        yield
    finally:
        os.dup2(terminal, descriptor)
        thread.join(_LAST_WORDS)
