"""Rigid transforms in space, as tf2 has them."""

import math
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.transforms import quaternion_yaw, transform_poses
from .faults import CannotCheck, Code

LATEST = 0
MOST_LINKS = 1000
"""In a chain of frames. More make a loop."""

# Beyond about 6 degrees of tilt, what lies flat in one frame no longer does in the other.
_LEAST_UPRIGHT = 0.995


class Transform3D(NamedTuple):
    """Where a frame stands in another: a translation and a unit quaternion."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    qx: float = 0.0
    qy: float = 0.0
    qz: float = 0.0
    qw: float = 1.0

    @property
    def rotation(self) -> Array:
        x, y, z, w = self[3:]
        return np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
                [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
                [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
            ]
        )

    @property
    def pose(self) -> tuple[float, float, float]:
        return self.x, self.y, quaternion_yaw(*self[3:], math.atan2)

    def __matmul__(self, inner: "Transform3D") -> "Transform3D":
        """First `inner`, then this."""
        if IDENTITY in (self, inner):
            return inner if self == IDENTITY else self
        x, y, z, a, b, c, w = self
        px, py, pz, d, e, f, v = inner
        tx, ty, tz = 2 * (b * pz - c * py), 2 * (c * px - a * pz), 2 * (a * py - b * px)
        return Transform3D(
            x + px + w * tx + b * tz - c * ty,
            y + py + w * ty + c * tx - a * tz,
            z + pz + w * tz + a * ty - b * tx,
            w * d + a * v + b * f - c * e,
            w * e + b * v + c * d - a * f,
            w * f + c * v + a * e - b * d,
            w * v - a * d - b * e - c * f,
        )

    def inverse(self) -> "Transform3D":
        x, y, z, qx, qy, qz, qw = self
        return Transform3D(0.0, 0.0, 0.0, -qx, -qy, -qz, qw) @ Transform3D(-x, -y, -z)

    def towards(self, end: "Transform3D", share: float) -> "Transform3D":
        """Part of the way to another, moving and turning steadily."""
        cosine = sum(a * b for a, b in zip(self[3:], end[3:]))
        angle, own, theirs = math.acos(min(abs(cosine), 1.0)), 1 - share, share
        if angle > 1e-6:
            own, theirs = (math.sin(part * angle) / math.sin(angle) for part in (own, theirs))
        theirs = math.copysign(theirs, cosine)
        place = (a + share * (b - a) for a, b in zip(self[:3], end[:3]))
        return Transform3D(*place, *(own * a + theirs * b for a, b in zip(self[3:], end[3:])))

    def points(self, points: Array) -> Array:
        """Rows of x, y, z."""
        return points if self == IDENTITY else points @ self.rotation.T + self[:3]

    def poses(self, poses: Array) -> Array:
        """Rows of x, y, yaw. They keep their distances from each other."""
        if not 1 - 2 * (self.qx**2 + self.qy**2) >= _LEAST_UPRIGHT:
            reason = "poses and grids must be in a frame that is level with the global frame"
            raise CannotCheck(Code.NO_TRANSFORM, reason)
        return poses if self == IDENTITY else transform_poses(poses, self.pose)


IDENTITY = Transform3D()


class StampedTransform(NamedTuple):
    stamp: int  # 0 for a static one, or a chain of them
    parent: str
    child: str
    transform: Transform3D


class NoTransform(CannotCheck):
    """`is_late`: the frames are connected, but not yet at the time that was asked for."""

    def __init__(self, reason: str, is_late: bool = False) -> None:
        super().__init__(Code.NO_TRANSFORM, reason)
        self.is_late = is_late
