"""Python's log as ROS's, in a way that a fault at 1 kHz cannot flood."""

import logging
import math
import time
from typing import Any

from ..engine.text import plain

_INFO_PERIOD, _WARNING_PERIOD = 1.0, 10.0  # [s]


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
