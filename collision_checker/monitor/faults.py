"""Why the monitor answers UNKNOWN without asking the library."""

import logging
from enum import IntEnum
from typing import NamedTuple

log = logging.getLogger("collision_checker")


class Code(IntEnum):
    """These follow the library's `Reason` in PathResult.msg."""

    NO_PLAN = 32
    NO_DATA = 33
    STALE_DATA = 34
    BAD_DATA = 35
    NO_TRANSFORM = 36
    CLOCK = 37
    BAD_REQUEST = 38
    INTERNAL_ERROR = 39
    SHUTDOWN = 40


class Fault(NamedTuple):
    """Keep this and never the exception, whose traceback holds on to whole scenes."""

    code: IntEnum
    reason: str
    source: str = ""

    def __str__(self) -> str:
        return f"source '{self.source}': {self.reason}" if self.source else self.reason


class CannotCheck(Exception):
    def __init__(self, code: IntEnum, reason: str, source: str = "") -> None:
        self.fault = Fault(code, reason, source)

    def __str__(self) -> str:
        return str(self.fault)


def data_fault_of(error: Exception) -> Fault:
    """For an exception from a message, where a ValueError means that the message is bad."""
    return Fault(Code.BAD_DATA, str(error)) if isinstance(error, ValueError) else fault_of(error, "a message")


def fault_of(error: Exception, activity: str) -> Fault:
    """For an exception that is being handled. One that nobody foresaw is logged."""
    if isinstance(error, CannotCheck):
        return error.fault
    log.exception(f"unexpected error in {activity}:")
    return Fault(Code.INTERNAL_ERROR, f"internal error: {error!r}")
