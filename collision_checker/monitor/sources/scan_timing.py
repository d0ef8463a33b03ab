"""Where a moving lidar was when it took each beam.

Drivers list their beams in either order, and stamp a scan at either end. Nothing in the message says which.
So unless the user does, a return becomes a segment that holds it for all four.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ..frames import Anchor, Frames
from ..source_settings import SourceSettings
from ..transforms import IDENTITY, NoTransform, Transform3D


class Sweep(NamedTuple):
    """Where the lidar was one scan before its stamp and one after, from where it was at the stamp."""

    before: Transform3D = IDENTITY
    after: Transform3D = IDENTITY

    @classmethod
    def of(cls, frames: Frames, anchor: Anchor, duration: int, settings: SourceSettings) -> "Sweep":
        def moved(nanoseconds: int) -> Transform3D:
            then = frames.transform(anchor.frame, anchor.stamp + nanoseconds, anchor.fixed_frame)
            return IDENTITY if then == anchor.transform else anchor.transform.inverse() @ then

        if not duration:
            return cls()
        if settings.stamp_at == "end":
            return cls(before=moved(-duration))
        after = moved(duration)
        try:
            return cls(IDENTITY if settings.stamp_at == "start" else moved(-duration), after)
        except NoTransform:  # the first scan may be as old as the first transform
            return cls(after.inverse(), after)

    def place(self, points: Array, shares: Array, settings: SourceSettings) -> tuple[Array, Array, Array]:
        """Each point's segment in the frame of the stamp: its middle, half of it, and its radius.

        `shares` say how far through the list each point's beam is.
        """
        first = last = 1 - shares if settings.beam_order == "reversed" else shares
        if settings.beam_order == "unknown":
            first, last = np.minimum(shares, 1 - shares), np.maximum(shares, 1 - shares)
        start, end = (
            _carried(points, self.after, first)
            if settings.stamp_at == "start"
            else _carried(points, self.before, 1 - first),
            _carried(points, self.before, 1 - last)
            if settings.stamp_at == "end"
            else _carried(points, self.after, last),
        )
        middles, halves = (start + end) / 2, (end - start) / 2
        squares = np.einsum("ij,ij->i", halves, halves)
        radii = np.sqrt(squares) * max(map(_angle, self)) / 4  # by which an arc leaves its chord
        if settings.stamp_at == "unknown":  # and the path may bend at the stamp
            along = np.clip(np.einsum("ij,ij->i", points - middles, halves) / (squares + 1e-30), -1, 1)
            radii += np.linalg.norm(points - middles - along[:, None] * halves, axis=1)
        return middles, halves, radii


def _angle(motion: Transform3D) -> float:
    return 2 * math.atan2(math.hypot(*motion[3:6]), abs(motion.qw))


def _carried(points: Array, motion: Transform3D, shares: Array) -> Array:
    """Each point after its share of a steady move and turn, by Rodrigues' formula."""
    sine = math.copysign(math.hypot(*motion[3:6]), motion.qw)
    angles = _angle(motion) * shares[:, None]
    x, y, z = np.array(motion[3:6]) / (sine or 1.0)
    cross = np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])
    aside = points @ cross
    turned = points + np.sin(angles) * aside + (1 - np.cos(angles)) * (aside @ cross)
    return turned + shares[:, None] * motion[:3]
