"""How close a robot may come once it is found within the margin.

It may drive along a wall, turn and leave, but all its moves together bring it only a little closer than where
it was found. That is measured from there, and not from where it is now, or each check would give up more.
"""

import math
from typing import NamedTuple

import numpy as np

from ..checker import Checker
from ..core.geometry import Array
from ..scene import has_movers

ALLOWANCE = 0.01
"""Metres by which a robot that is found within the margin may come closer, in all."""

TOLERANCE = 1e-4
"""Metres, of the guard's checks. A smaller gap is a touch."""

_STEERED = 0.8
"""The share of the allowance that commands may use up. The rest is left for the proof of the way out."""

_NEARBY = 0.1
"""Metres. So near where the robot was found, a scan's noise takes as much off the gap there as here."""


class Room(NamedTuple):
    gap: float
    floor: float  # the gap that the proof keeps: the margin, or less for a robot that is within it
    aim: float  # the gap that the command's own arc keeps

    @property
    def touches(self) -> bool:
        return not self.floor > 0 and not self.gap > TOLERANCE


class Leaving:
    def __init__(self) -> None:
        self._entry: Array | None = None  # where the robot was found within the margin
        self._entry_gap = 0.0

    def room(self, checker: Checker, pose: Array, time: float) -> Room:
        """The checker has the whole margin."""
        entry, margin = self._entry, checker.margin
        poses = pose[None] if entry is None else np.array([pose, entry])
        limit = margin + 2 * ALLOWANCE  # more room changes no check
        gaps = checker.clearance(poses, time if has_movers(checker.scene) else None, limit=limit)
        gap = float(gaps[0])
        if gap > margin:
            return Room(gap, margin, margin)
        if entry is None:
            self._entry, self._entry_gap = pose, gap
        found_at = self._entry_gap
        if entry is not None and math.dist(pose[:2], entry[:2]) <= _NEARBY:
            # Noise only ever takes off a gap, so the largest is the truest.
            found_at = min(float(gaps[1]), margin)
            self._entry_gap = max(self._entry_gap, found_at)
        if found_at <= TOLERANCE < gap:  # A robot that has come clear of a touch does not go back to it.
            found_at = self._entry_gap = max(self._entry_gap, gap)
        allowance = _allowance(found_at)
        floor, aim = found_at - allowance, found_at - _STEERED * allowance
        # Every proof keeps the gap above the floor, so a gap that is not is none of the guard's doing.
        if not gap > floor:
            floor = gap - _allowance(gap)
        return Room(gap, floor, aim)

    def drives_on(self, room: Room, margin: float) -> None:
        """A robot that only stands where noise puts it now within the margin, now outside, has not left."""
        if room.gap > margin:
            self._entry = None


def _allowance(gap: float) -> float:
    """If the robot did not touch, it never will."""
    return min(ALLOWANCE, gap / 2) if gap > TOLERANCE else ALLOWANCE
