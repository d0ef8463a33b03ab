"""What scans and clouds share: leaving out points by their place on the robot, and a scene of discs."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...checker import Checker
from ...core.geometry import Array
from ...engine.handle import Handle
from ...engine.outlines import Outlines
from ...jit import load_kernels
from ...scene import Scene, scene_of_outlines
from ...shapes import DOT, Shape
from ..feeds import Context, Decoder
from ..frames import Anchor
from ..source_settings import SourceSettings
from ..streams import Kind
from ..transforms import IDENTITY, Transform3D
from . import point_kernels
from .layers import SCENES_KEPT, Layer
from .point_kernels import Sieve


class Cylinders(NamedTuple):
    """Upright in the anchor's fixed frame. Together they hold every point that counts."""

    centres: Array  # x, y, z
    radii: Array
    half_heights: Array | float
    names: Sequence[str]


class SensorDecoder(Decoder[Layer]):
    KIND = Kind.VIEW

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        if settings.min_height >= settings.max_height:
            raise ValueError(f"{name}.min_height must be below {name}.max_height")
        point_kernels.warm_up()
        load_kernels()

    def _layer(self, cylinders: Cylinders, anchor: Anchor) -> Layer:
        broadphase, undone = self._context.settings.broadphase, anchor.transform.inverse()
        discs = functools.lru_cache(SCENES_KEPT)(lambda transform: _discs(cylinders, transform, broadphase))
        return lambda path_frame, *_: discs(self._frames.to_global(anchor, path_frame) @ undone)

    def _refuse_empty(self, problem: str) -> None:
        """A covered sensor sends what one in an empty field does."""
        if not self.settings.empty_is_clear:
            raise ValueError(
                f"{problem}: is it covered? If that means all clear, set {self.name}.empty_is_clear"
            )

    def _sift(self, points: Array, anchor: Anchor, zeros_failed: bool) -> tuple[Array, int]:
        """Which of (3, N) points are obstacles, and how many are readings at all."""
        settings, to_robot = self.settings, IDENTITY
        sieve = Sieve(float(settings.min_height), float(settings.max_height))
        # While the footprint is unknown, nothing is left out for it.
        if settings.self_filter and (footprint := self._context.footprint()):
            body = _body(footprint, settings.self_filter_padding)
            box = np.add(footprint.bounds, np.array([-1, -1, 1, 1]) * settings.self_filter_padding)
            sieve = Sieve(sieve.min_height, sieve.max_height, body.address, *box.tolist())
        if sieve != Sieve(-math.inf, math.inf):
            to_robot = self._frames.transform(anchor.frame, anchor.stamp, self._frames.robot_frame)
        kept = np.empty(points.shape[1], bool)
        return kept, point_kernels.sift(points, matrix_of(to_robot), sieve, zeros_failed, kept)


def matrix_of(transform: Transform3D) -> Array:
    return np.column_stack([transform.rotation, transform[:3]])


@functools.lru_cache(maxsize=4)
def _body(footprint: Shape, padding: float) -> Handle:
    return Checker([footprint], DOT, padding).handle


def _discs(cylinders: Cylinders, transform: Transform3D, broadphase: str) -> Scene:
    """Seen from above. A cylinder that leans covers more ground."""
    centres, radii, half_heights, names = cylinders
    radii = radii + math.hypot(*transform.rotation[:2, 2]) * half_heights
    offsets = np.arange(len(centres) + 1)
    outlines = Outlines(
        transform.points(centres)[:, :2], offsets, np.zeros_like(offsets[1:]), radii, offsets[:-1]
    )
    return scene_of_outlines(outlines, names, broadphase)
