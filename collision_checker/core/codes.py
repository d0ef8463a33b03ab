"""Verdicts and their reasons, as the kernels write them."""

from enum import IntEnum
from typing import NoReturn


class Status(IntEnum):
    UNKNOWN = 0
    FREE = 1
    COLLISION = 2

    def __bool__(self) -> NoReturn:
        raise TypeError("a Status has no truth value, as COLLISION would be true: use result.free")


class Reason(IntEnum):
    """What was hit, or why the verdict is UNKNOWN. Other codes from 32 up are the node's."""

    NONE = 0
    OBSTACLE = 1
    UNKNOWN_CELL = 2
    OUTSIDE_MAP = 3
    EMPTY_PATH = 10
    NON_FINITE = 11
    OUT_OF_RANGE = 12
    TOO_FINE = 13
    BAD_TIMES = 14
    TOO_LARGE = 15
    BUDGET = 16
    SOLVER = 17
    MALFORMED_PATH = 18
    UNSEEN = 66  # the guard's alone


# Plain integers, which numba folds into the kernels.
UNKNOWN, FREE, COLLISION = (status.value for status in Status)
(
    NONE,
    OBSTACLE,
    UNKNOWN_CELL,
    OUTSIDE_MAP,
    EMPTY_PATH,
    NON_FINITE,
    OUT_OF_RANGE,
    TOO_FINE,
    BAD_TIMES,
    TOO_LARGE,
    BUDGET,
    SOLVER,
    MALFORMED_PATH,
) = (reason.value for reason in Reason if reason != Reason.UNSEEN)
