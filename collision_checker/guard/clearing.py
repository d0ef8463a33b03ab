"""Which remembered returns a new message clears. Rays that only pass on both sides of one do not."""

import math

import numpy as np

from ..core.geometry import Array
from . import returns
from .rays import Rays, bins_of
from .returns import BEARING

_THROUGH = 0.002
"""Metres. A thin post fits between two beams, so one must pass so near its return."""

_LEAST_DEPTH = 1.2
"""Metres. A depth camera may fail on what is nearer, which then leaves a hole among its rays."""


def clear(rays: Rays, boxes: Array, is_same_view: Array, kept: Array) -> None:
    """Write which boxes are `kept`. `is_same_view`: the sensor has not moved since it showed the box."""
    if rays.depths is None:
        returns.clear_by_fan(rays.beams, rays.sensor, boxes, kept)
        thin = np.flatnonzero(boxes["is_thin"] & ~kept)
        if len(thin):
            kept[thin] = _beside_beams(rays, boxes[thin]) > _THROUGH
        return
    rows = np.flatnonzero(rays.depths.min(axis=1) < math.inf).tolist()
    returns.clear_by_cloud(rays.depths, (rows[0], rows[-1]), rays.sensor, is_same_view, boxes, kept)
    if rays.holes is not None:
        cleared = np.flatnonzero(~kept)
        offsets = returns.centres(boxes[cleared]) - rays.sensor[:3]
        kept[cleared] = rays.holes[bins_of(offsets)] & (np.linalg.norm(offsets, axis=1) < _LEAST_DEPTH)


def _beside_beams(rays: Rays, boxes: Array) -> Array:
    """How far each is from the nearest."""
    x, y, _ = (returns.centres(boxes) - rays.sensor[:3]).T
    bearings, beams = np.arctan2(y, x), rays.beams[:, BEARING]
    left = np.searchsorted(beams, bearings)
    angles = np.minimum(
        (beams[left % len(beams)] - bearings) % math.tau, (bearings - beams[left - 1]) % math.tau
    )
    return angles * np.hypot(x, y)
