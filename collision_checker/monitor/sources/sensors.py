"""What sensors share: leaving out points by their place on the robot, and a scene of discs."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...checker import Checker
from ...core.geometry import Array
from ...engine.handle import Handle
from ...engine.outlines import Outlines
from ...guard.rays import Rays
from ...jit import load_kernels
from ...scene import Scene, scene_of_outlines
from ...shapes import DOT, Shape
from ..feeds import Context, Decoder
from ..frames import Anchor
from ..source_settings import SourceSettings
from ..streams import Kind
from ..transforms import IDENTITY, Transform3D
from . import point_kernels
from .layers import SCENES_KEPT, Layer, Strictness
from .point_kernels import TABLE_SIDE, Sieve

MOST_LONE = 2
"""So few readings inside the robot's own body are errors. More are an obstacle, or a covered sensor."""


class Cylinders(NamedTuple):
    """Upright in the anchor's fixed frame. Together they hold every point that counts."""

    centres: Array  # x, y, z
    radii: Array
    half_heights: Array | float
    names: Sequence[str]
    halves: Array | None = None  # each may be moved by up to this, either way


class Placement(NamedTuple):
    """Where a message was taken. Only the guard wants the transforms from its frame."""

    anchor: Anchor
    to_memory: Transform3D | None  # the frame in which the robot drives
    to_global: Transform3D | None  # if that cannot change


@dataclass
class SensorLayer:
    """With what the guard's memory needs, until that takes it."""

    scene_in: Callable[[str], Scene]
    frame: str
    rays: Rays | None
    shows_all: bool = False

    def __call__(self, path_frame: str, strictness: Strictness, age: float) -> Scene:
        return self.scene_in(path_frame)


class PointFilter(NamedTuple):
    """For one message. It needs nothing that changes, so any thread may use it."""

    settings: SourceSettings
    sieve: Sieve
    to_robot: Array
    to_fixed: Array
    body: Handle | None  # whose address the sieve holds

    def sift(self, points: Array, zeros_failed: bool) -> tuple[Array, Array, int]:
        """Which of (3, N) points are obstacles, which of those are in the robot, and how many were read."""
        kept, inside = np.empty((2, points.shape[1]), bool)
        readings = point_kernels.sift(points, self.to_robot, self.sieve, zeros_failed, kept, inside)
        if self.settings.self_filter:
            kept &= ~inside
        if self.settings.min_points > 1:
            counts = np.zeros((TABLE_SIDE, TABLE_SIDE), np.int32)
            point_kernels.drop_strays(points, kept, self.to_fixed, int(self.settings.min_points), counts)
        return kept, inside & kept, readings


class SensorDecoder(Decoder[Layer]):
    KIND = Kind.VIEW
    gives_rays = False

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        for low, high in (("min_height", "max_height"), ("min_range", "max_range")):
            if getattr(settings, low) >= getattr(settings, high):
                raise ValueError(f"{name}.{low} must be below {name}.{high}")
        point_kernels.warm_up()
        load_kernels()
        self.give_way: Callable[[], None] = lambda: None  # called between the steps of placing a message

    def _layer(self, cylinders: Cylinders, placement: Placement, rays: Rays | None) -> SensorLayer:
        anchor, broadphase = placement.anchor, self._context.settings.broadphase
        undone = anchor.transform.inverse()
        discs = functools.lru_cache(SCENES_KEPT)(lambda transform: _discs(cylinders, transform, broadphase))
        if placement.to_global:  # so that the guard's next decision need not index them
            self.give_way()
            discs(placement.to_global @ undone)
        return SensorLayer(
            lambda path_frame: discs(self._frames.to_global(anchor, path_frame) @ undone), anchor.frame, rays
        )

    def _placement(self, anchor: Anchor) -> Placement:
        frames = self._frames
        if not self.gives_rays:
            return Placement(anchor, None, None)
        to_memory, to_global = anchor.transform, None
        if not frames.is_on_robot(anchor.frame):
            target = frames.anchor(frames.robot_frame).fixed_frame
            to_memory = frames.transform(anchor.fixed_frame, target=target) @ anchor.transform
        if anchor.fixed_frame == frames.global_frame:
            to_global = frames.to_global(anchor)
        return Placement(anchor, to_memory, to_global)

    def _refuse_empty(self, problem: str) -> None:
        """A covered sensor sends what one in an empty field does."""
        if not self.settings.empty_is_clear:
            raise ValueError(
                f"{problem}: is it covered? If that means all clear, set {self.name}.empty_is_clear"
            )

    def _filter(self, anchor: Anchor, **ranges: Any) -> PointFilter:
        settings, frames, body, to_robot = self.settings, self._frames, None, IDENTITY
        sieve = Sieve(float(settings.min_height), float(settings.max_height))
        # While the footprint is unknown, nothing is left out for it.
        if (settings.self_filter or frames.is_on_robot(anchor.frame)) and (
            shape := self.footprint or self._context.footprint()
        ):
            body, box = _body(shape, settings.self_filter_padding if settings.self_filter else 0.0)
            sieve = sieve._replace(body=body.address, **box)
        if sieve != Sieve(-math.inf, math.inf):
            to_robot = frames.transform(anchor.frame, anchor.stamp, frames.robot_frame)
        sieve = sieve._replace(min_range=float(settings.min_range), **ranges)
        return PointFilter(settings, sieve, matrix_of(to_robot), matrix_of(anchor.transform), body)


def matrix_of(transform: Transform3D) -> Array:
    return np.column_stack([transform.rotation, transform[:3]])


@functools.lru_cache(maxsize=4)
def _body(footprint: Shape, padding: float) -> tuple[Handle, dict[str, Any]]:
    box = np.add(footprint.bounds, np.array([-1, -1, 1, 1]) * padding).tolist()
    return Checker([footprint], DOT, padding).handle, dict(zip(("left", "bottom", "right", "top"), box))


def _discs(cylinders: Cylinders, transform: Transform3D, broadphase: str) -> Scene:
    """Seen from above. A cylinder that leans covers more ground."""
    centres, radii, half_heights, names, halves = cylinders
    radii = radii + math.hypot(*transform.rotation[:2, 2]) * half_heights
    owners = np.arange(len(centres))
    points = centres if halves is None else np.hstack([centres - halves, centres + halves]).reshape(-1, 3)
    offsets = np.arange(0, len(points) + 1, 1 if halves is None else 2)
    return scene_of_outlines(
        Outlines(transform.points(points)[:, :2], offsets, 0 * owners, radii, owners), names, broadphase
    )
