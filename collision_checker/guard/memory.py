"""What the sensors have shown: the returns that are now out of view, and the space that was seen.

All is in one frame that does not jump, such as odom. Time forgets nothing, since a post in a lidar's blind
zone is still there an hour later. Driving does, since odometry drifts, and a place is then unseen, not free.
"""

import functools
import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checker import Checker
from ..core.geometry import Array
from ..engine.outlines import Outlines
from ..engine.validation import as_amount, as_vector
from ..scene import Scene, scene_of_outlines
from ..shapes import DOT, Shape
from . import returns
from .returns import BEARING, BEARINGS, BOX, ELEVATIONS, LENGTH, RANGE_NOISE, SLOPE, START, View
from .seen import CELL, SeenGrid

REMEMBERED = "remembered return"
"""The id of each."""

MOST_RETURNS = 30_000
"""Beyond that the oldest are forgotten."""

_FAN_CELL = 0.01
"""Metres. The returns of a fan in one such cell are kept as one."""

_STRIDE = 0.1
"""Metres in which driving is counted, so that noise in the pose of a standing robot adds up to nothing."""

_SHIFT, _TURN = 0.01, 0.01
"""Metres and radians within which the robot counts as standing where it stood."""

_DEEP = 0.03
"""Metres. Nothing can be so far inside the robot, so a return there is an error."""

_NO_RADII = np.empty(0)


class Rays(NamedTuple):
    """One message of a sensor. A ray that is no return has met the floor, say, or the robot, or nothing."""

    origin: Array  # x, y, z
    ends: Array  # (N, 3)
    is_return: Array
    range_min: float = 0.0
    # Of a fan: these met nothing, and show only what lies beyond range_min. A beam that failed is one of
    # them that ends at range_min, so that its neighbours do not clear what it may have met.
    is_empty: Array | None = None
    radii: Array | None = None  # how far each return may be from its end
    cell_size: float | None = None  # of a cloud, which is thinned to it. None for a fan in one plane


class Memory:
    """Tell it where the robot is with `move`, and what each sensor shows with `add`. Use it from one thread.

    It forgets what was last shown more than `distance` metres of driving ago, or is over `reach` away.
    """

    def __init__(self, distance: float = 10.0, reach: float = 8.0) -> None:
        self._distance = as_amount(distance, "distance", positive=True)
        self._reach = as_amount(reach, "reach", positive=True)
        self._grid = SeenGrid(self._reach)
        self._boxes = np.empty(0, BOX)
        self._views: dict[Hashable, View] = {}  # each source's last
        self._odometer, self._stance = 0.0, 0
        self._pose = self._counted = self._stood = np.zeros(3)
        self._footprint: Shape | None = None
        self._remembered: Scene | None = None
        self._unseen: tuple[Array, tuple[float, ...], Scene] | None = None

    def move(self, pose: ArrayLike, footprint: Shape) -> None:
        """The robot is here now. Call this before the first `add`, and before each decision."""
        pose = as_vector(pose, 3, "pose")
        if self._footprint is None:
            self._counted = pose
        elif footprint is self._footprint and (pose == self._pose).all():
            return
        self._pose, self._footprint = pose, footprint
        if (stride := math.dist(pose[:2], self._counted[:2])) >= _STRIDE:
            self._odometer, self._counted = self._odometer + stride, pose
            self._drop_the_old()
        turn = abs(math.remainder(pose[2] - self._stood[2], math.tau))
        if math.dist(pose[:2], self._stood[:2]) > _SHIFT or turn > _TURN:
            self._stance, self._stood = self._stance + 1, pose
        self._grid.follow(pose[:2])
        self._grid.stand(footprint, pose, self._odometer)

    def add(self, rays: Rays, source: Hashable = "", *, shows_all: bool = False) -> None:
        """With `shows_all`, whatever the message does not list is taken to be free."""
        x, y, z = as_vector(rays.origin, 3, "origin").tolist()
        number = self._views[source].source if source in self._views else len(self._views)
        cell_size = max(rays.cell_size or 0.0, _FAN_CELL)
        view = View(x, y, z, float(rays.range_min), float(cell_size), self._odometer, self._stance, number)
        ends = np.ascontiguousarray(rays.ends, np.float64)
        is_return = np.ascontiguousarray(rays.is_return, bool)
        radii = _NO_RADII if rays.radii is None else np.ascontiguousarray(rays.radii, np.float64)
        flags = (is_return, rays.is_empty, rays.radii)
        if ends.shape[1:] != (3,) or any(
            each is not None and np.shape(each) != (len(ends),) for each in flags
        ):
            raise ValueError("rays need (N, 3) ends, and N of each of their other arrays")
        self._views[source] = view

        boxes, kept = self._boxes, np.ones(len(self._boxes), bool)
        if shows_all:
            kept = boxes["source"] != number
            self._grid.fill(self._odometer)
        elif rays.cell_size is None:
            self._clear_by_fan(ends, rays.is_empty, view, kept)
        else:
            self._clear_by_cloud(ends, view, kept)
        boxes = boxes[kept & ~self._are_inside(boxes, kept)]
        boxes["is_new"] &= boxes["source"] != number
        self._boxes = _downsampled(ends, radii, is_return, view, self._reach, boxes)
        self._remembered = None
        if (excess := len(self._boxes) - MOST_RETURNS) > 0:
            is_old = np.zeros(len(self._boxes), bool)
            is_old[np.argsort(self._boxes["odometer"], kind="stable")[:excess]] = True
            self._drop(is_old)

    def add_free(self, is_free: Callable[[Array], Array]) -> None:
        """For a map: `is_free` says which of (N, 2) points it calls free."""
        centres = self._grid.centres(self._pose[:2], self._reach)
        self._grid.mark(centres[is_free(centres)], self._odometer)

    def forget(self) -> None:
        """All is unseen again. What is too close for a sensor to show is kept: backing away shows it."""
        centres, kept = returns.centres(self._boxes), np.zeros(len(self._boxes), bool)
        for view in self._views.values():
            if view.range_min:
                kept |= np.hypot(*(centres[:, :2] - view[:2]).T) < view.range_min + RANGE_NOISE
        self._boxes, self._remembered = self._boxes[kept], None
        self._grid.fill()
        if self._footprint is not None:
            self._grid.stand(self._footprint, self._pose, self._odometer)

    def remembered(self) -> Scene:
        """The returns that are not in their source's newest message. Add it to the scene of those."""
        if self._remembered is None:
            boxes = self._boxes[~self._boxes["is_new"]]
            offsets, count = np.arange(len(boxes) + 1), len(boxes)
            discs = (
                returns.centres(boxes)[:, :2],
                offsets,
                0 * offsets[1:],
                returns.radii_of(boxes),
                offsets[:-1],
            )
            self._remembered = scene_of_outlines(Outlines(*discs), [REMEMBERED] * count, "auto")
        return self._remembered

    def unseen(self, reach: float = math.inf) -> Scene:
        """For `Guard.limit`. All that is over `reach` from the robot counts as unseen, which saves time."""
        cells, origin = self._grid.unseen(
            self._pose[:2], min(self._reach, reach), self._odometer - self._distance
        )
        if not (self._unseen and self._unseen[1] == origin and np.array_equal(self._unseen[0], cells)):
            self._unseen = cells, origin, Scene.from_grid(cells * np.int8(100), CELL, origin)
        return self._unseen[2]

    def remembered_points(self) -> Array:
        """(N, 3), for a picture."""
        return returns.centres(self._boxes[~self._boxes["is_new"]])

    def seen_edges(self) -> Array:
        """The outline of what was seen as (N, 2, 2) segments, for a picture."""
        return self.unseen()._stack.still[0].grid_edges

    def _clear_by_fan(self, ends: Array, is_empty: Array | None, view: View, kept: Array) -> None:
        x, y, z = (ends - view[:3]).T
        beams = np.empty((len(ends), 4))
        beams[:, BEARING], beams[:, LENGTH] = np.arctan2(y, x), np.hypot(x, y)
        beams[:, SLOPE] = z / np.maximum(beams[:, LENGTH], 1e-9)
        beams[:, START] = 0.0 if is_empty is None else np.where(is_empty, view.range_min + 1e-6, 0.0)
        beams = beams[np.isfinite(beams).all(axis=1)]
        if len(beams):
            beams = beams[np.argsort(beams[:, BEARING], kind="stable")]
            returns.clear_by_fan(beams, view, self._boxes, kept)
            self._grid.trace(np.array(view[:2]), beams, self._odometer)

    def _clear_by_cloud(self, ends: Array, view: View, kept: Array) -> None:
        boxes = _downsampled(ends, _NO_RADII, np.ones(len(ends), bool), view, 1e3, self._boxes[:0])
        if not len(boxes):
            return
        depths = np.full((ELEVATIONS, BEARINGS), math.inf)
        returns.draw_depths(boxes, view, depths)
        rows = np.flatnonzero(depths.min(axis=1) < math.inf)
        returns.clear_by_cloud(depths, int(rows[0]), int(rows[-1]), view, self._boxes, kept)
        self._grid.trace(
            np.array(view[:2]), _longest_beams(returns.centres(boxes) - view[:3]), self._odometer
        )

    def _are_inside(self, boxes: Array, among: Array) -> Array:
        inside = np.zeros(len(boxes), bool)
        if self._footprint is None:
            return inside
        (x, y, yaw), reach = self._pose.tolist(), self._footprint._body.reach
        near = np.flatnonzero(among & (np.abs(boxes["x0"] - x) < reach) & (np.abs(boxes["y0"] - y) < reach))
        if len(near):
            cos, sin, poses = math.cos(yaw), math.sin(yaw), np.zeros((len(near), 3))
            poses[:, :2] = (returns.centres(boxes[near])[:, :2] - (x, y)) @ np.array(
                [[cos, -sin], [sin, cos]]
            )
            inside[near] = _point_against(self._footprint).clearance(poses, limit=0.0) < -_DEEP
        return inside

    def _drop_the_old(self) -> None:
        boxes, (x, y, _) = self._boxes, self._pose
        is_far = np.maximum(np.abs(boxes["x0"] - x), np.abs(boxes["y0"] - y)) > self._reach + 1
        self._drop(is_far | (boxes["odometer"] < self._odometer - self._distance))

    def _drop(self, which: Array) -> None:
        if which.any():
            self._grid.mark(returns.centres(self._boxes[which]))
            self._boxes, self._remembered = self._boxes[~which], None


@functools.lru_cache(maxsize=4)
def _point_against(footprint: Shape) -> Checker:
    return Checker(Scene([footprint]), DOT)


def _downsampled(points: Array, radii: Array, chosen: Array, view: View, reach: float, old: Array) -> Array:
    """The old boxes, and those of the chosen points."""
    room = min(len(points), 16_384)
    while True:
        boxes = np.empty(len(old) + room, BOX)
        boxes[: len(old)] = old
        table = np.empty(2 << len(boxes).bit_length(), np.int32)
        if (
            count := returns.voxel_downsample(points, radii, chosen, view, reach, table, boxes, len(old))
        ) >= 0:
            return boxes[:count]
        room *= 4


def _longest_beams(offsets: Array) -> Array:
    """Seen from above, the longest ray in each direction shows all that the others do."""
    bins = ((np.arctan2(offsets[:, 1], offsets[:, 0]) / math.tau + 0.5) * BEARINGS).astype(
        np.int64
    ) % BEARINGS
    beams = np.zeros((BEARINGS, 4))
    beams[:, BEARING] = (np.arange(BEARINGS) + 0.5) / BEARINGS * math.tau - math.pi
    np.maximum.at(beams[:, LENGTH], bins, np.hypot(offsets[:, 0], offsets[:, 1]))
    return beams[beams[:, LENGTH] > 0]
