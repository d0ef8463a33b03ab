"""A log that a fault at 1 kHz cannot flood."""

import math
import time
import traceback
from typing import Any

from ..engine.text import plain


class Log:
    """Each subject is logged at most once in its period. rclpy throttles by line of code instead."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._logged_at: dict[str, float] = {}

    def info(self, subject: str, text: str, period: float = 1.0) -> bool:
        if due := self._is_due(subject, period):
            self._logger.info(plain(text))
        return due

    def warn(self, subject: str, text: str, period: float = 10.0) -> None:
        if self._is_due(subject, period):
            self._logger.warning(plain(text))

    def exception(self, subject: str) -> None:
        if self._is_due(f"exception in {subject}", 10.0):
            lines = map(plain, traceback.format_exc().splitlines())
            self._logger.error("\n".join([f"unexpected error in {subject}:", *lines]))

    def _is_due(self, subject: str, period: float) -> bool:
        now = time.monotonic()
        if now - self._logged_at.get(subject, -math.inf) < period:
            return False
        self._logged_at[subject] = now
        return True
