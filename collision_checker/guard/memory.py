"""What the sensors have shown: the returns that are now out of view, and the space that was seen.

All is in one frame that does not jump, such as odom. Time forgets nothing, since a post in a lidar's blind
zone is still there an hour later. Driving does, since odometry drifts, and a place is then unseen, not free.
"""

import copy
import functools
import math
import operator
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..checker import Checker
from ..core.geometry import Array, Transform
from ..engine.layers import Cells
from ..engine.outlines import Outlines
from ..engine.transforms import transform_points
from ..engine.validation import as_amount, as_vector
from ..results import Reason
from ..scene import Scene, scene_of_outlines
from ..shapes import DOT, Shape
from . import returns
from .clearing import clear
from .rays import Rays
from .returns import BOX, RANGE_NOISE, Sensor
from .seen import CELL, SeenGrid

REMEMBERED = "remembered return"
"""The id of each."""

MOST_RETURNS = 30_000
"""Beyond that the oldest are forgotten."""

_STRIDE = 0.1
"""Metres in which driving is counted, so that noise in the pose of a standing robot adds up to nothing."""

_SHIFT, _TURN = 0.01, 0.01
"""Metres and radians within which the robot counts as standing where it stood."""

_DEEP = 0.03
"""Metres. Nothing can be so far inside the robot, so a return there is an error."""

_IN_PLACE = (0.0, 0.0, 0.0)
_NOTHING = Scene._of()


class Memory:
    """Tell it where the robot is with `move`, and what each sensor shows with `add`. Use it from one thread.

    It forgets what was last shown more than `distance` metres of driving ago, or is over `reach` away.
    """

    def __init__(self, distance: float = 10.0, reach: float = 8.0) -> None:
        self._distance = as_amount(distance, "distance", positive=True)
        self._reach = as_amount(reach, "reach", positive=True)
        self._grid = SeenGrid(self._reach)
        self._boxes = np.empty(0, BOX)  # the oldest first
        self._sensors: dict[Hashable, Sensor] = {}  # where each source was last
        self._bodies: dict[int, tuple[Shape | None, Sequence[Shape]]] = {}  # and its zones, by its number
        self._odometer, self._stance = 0.0, 0
        self._pose = self._counted = self._stood = np.zeros(3)
        self._footprint: Shape | None = None
        self._remembered: tuple[Sequence[float], dict[Hashable, Scene]] | None = None
        self._unseen: tuple[Hashable, Scene] | None = None

    def move(self, pose: ArrayLike, footprint: Shape) -> None:
        """The robot is here now. Call this before the first `add`, and before each decision."""
        pose = as_vector(pose, 3, "pose")
        if self._footprint is None:
            self._counted = pose
        elif footprint is self._footprint and (pose == self._pose).all():
            return
        self._pose, self._footprint = pose, footprint
        if (stride := math.dist(pose[:2], self._counted[:2])) >= _STRIDE:
            # One wild pose must not leave the odometer too large for the grid's float32.
            self._odometer, self._counted = self._odometer + min(stride, 2 * self._distance), pose
            is_old = self._boxes["odometer"] < self._odometer - self._distance
            self._drop(is_old | ~self._are_near(self._boxes))
        turn = abs(math.remainder(pose[2] - self._stood[2], math.tau))
        if math.dist(pose[:2], self._stood[:2]) > _SHIFT or turn > _TURN:
            self._stance, self._stood = self._stance + 1, pose
        self._grid.follow(pose[:2])
        self._grid.stand(footprint, pose, self._odometer)

    def add(
        self,
        rays: Rays,
        source: Hashable = "",
        *,
        shows_all: bool = False,
        body: Shape | None = None,
        zones: Sequence[Shape] = (),
    ) -> None:
        """With `shows_all`, whatever the message does not list is taken to be free.

        `body` is the part of the robot at the source's height. In the `zones` it may overlap what is there.
        """
        sensor, old = rays.sensor, self._boxes
        self._sensors[source] = sensor
        number = list(self._sensors).index(source)
        self._bodies[number] = body, zones
        is_own, kept = old["source"] == number, np.ones(len(old), bool)
        if shows_all:
            kept = ~is_own
            self._grid.fill(self._odometer)
        elif len(rays.beams):
            clear(rays, old, is_own & (old["stance"] == self._stance), kept)
            self._grid.trace(np.array(sensor[:2]), rays.beams, self._odometer)
        for other, (its_body, its_zones) in self._bodies.items():
            kept &= ~self._are_inside(old, kept & (old["source"] == other), its_body, its_zones)

        new = rays.boxes.compress(self._are_near(rays.boxes))
        new["key"] |= (number & 0xFF) << 54
        new["source"], new["odometer"], new["stance"] = number, self._odometer, self._stance
        # As bytes, and by `compress`: numpy would otherwise copy one field at a time, in five times as long.
        boxes = np.concatenate([old.view(np.uint8), new.view(np.uint8)]).view(BOX)
        boxes["is_new"][: len(old)] &= ~is_own
        kept = np.append(kept, np.ones(len(new), bool))
        returns.merge(boxes, len(old), returns.table_for(len(new)), kept)
        self._boxes, self._remembered = boxes.compress(kept), None
        self._drop(np.arange(len(self._boxes)) < len(self._boxes) - MOST_RETURNS)

    def retire(self, source: Hashable) -> None:
        """Its newest message is no longer in the scene, so those returns count as remembered too."""
        self._boxes, self._remembered = self._boxes.copy(), None
        self._boxes["is_new"] &= self._boxes["source"] != list(self._sensors).index(source)

    def forget(self) -> None:
        """All is unseen again. What is too close for a sensor to show is kept: backing away shows it."""
        centres, kept = returns.centres(self._boxes), np.zeros(len(self._boxes), bool)
        for sensor in self._sensors.values():
            if sensor.range_min:
                kept |= np.hypot(*(centres[:, :2] - sensor[:2]).T) < sensor.range_min + RANGE_NOISE
        self._boxes, self._remembered = self._boxes[kept], None
        self._grid.fill()
        if self._footprint is not None:
            self._grid.stand(self._footprint, self._pose, self._odometer)

    def remembered(self, placement: Sequence[float] = _IN_PLACE) -> Scene:
        """The returns that are not in their source's newest message. Add it to the scene of those.

        `placement` is the pose of the memory's frame in that of the scene.
        """
        return functools.reduce(operator.add, self.by_source(placement).values(), Scene([]))

    def by_source(self, placement: Sequence[float] = _IN_PLACE) -> dict[Hashable, Scene]:
        """The same, as a scene for each source."""
        if not (self._remembered and self._remembered[0] == placement):
            is_old, numbers = ~self._boxes["is_new"], self._boxes["source"]
            self._remembered = (
                placement,
                {
                    source: _scene_of(self._boxes.compress(is_old & (numbers == number)), placement)
                    for number, source in enumerate(self._sensors)
                },
            )
        return self._remembered[1]

    def unseen(
        self, reach: float = math.inf, placement: Sequence[float] = _IN_PLACE, maps: Sequence[Cells] = ()
    ) -> Scene:
        """For `Guard.limit`. What is over `reach` from the robot may count as unseen, which saves time.

        What `maps` call free is seen. They are in the frame of the scene.
        """
        cells, corner = self._grid.unseen(self._pose[:2], reach, self._odometer - self._distance)
        for grid in maps:
            centres = corner + (np.argwhere(cells)[:, ::-1] + 0.5) * CELL
            cells[cells] = ~_are_free(transform_points(centres, placement), grid)
        key = corner, tuple(placement), cells.shape, cells.tobytes()
        if not (self._unseen and self._unseen[0] == key):
            origin = (*transform_points(np.array([corner]), placement)[0].tolist(), placement[2])
            self._unseen = key, Scene.from_grid(cells * np.int8(100), CELL, origin)
        return self._unseen[1]

    def copy(self) -> "Memory":
        """To change, while another thread reads this one."""
        twin = copy.copy(self)
        twin._grid, twin._sensors, twin._bodies = self._grid.copy(), dict(self._sensors), dict(self._bodies)
        return twin

    def _are_near(self, boxes: Array) -> Array:
        """With room for the robot to drive before it looks again."""
        x, y, _ = self._pose
        return np.maximum(np.abs(boxes["x0"] - x), np.abs(boxes["y0"] - y)) < self._reach + 1

    def _are_inside(self, boxes: Array, among: Array, body: Shape | None, zones: Sequence[Shape]) -> Array:
        inside = np.zeros(len(boxes), bool)
        if (body := body or self._footprint) is None:
            return inside
        (x, y, yaw), reach = self._pose.tolist(), body._body.reach
        near = np.flatnonzero(among & (np.abs(boxes["x0"] - x) < reach) & (np.abs(boxes["y0"] - y) < reach))
        for zone in zones:
            near = near[~zone.contains(returns.centres(boxes[near])[:, :2])]
        if len(near):
            cos, sin, poses = math.cos(yaw), math.sin(yaw), np.zeros((len(near), 3))
            poses[:, :2] = (returns.centres(boxes[near])[:, :2] - (x, y)) @ np.array(
                [[cos, -sin], [sin, cos]]
            )
            inside[near] = _point_against(body).clearance(poses, limit=0.0) < -_DEEP
        return inside

    def _drop(self, which: Array) -> None:
        if which.any():
            self._grid.mark(returns.centres(self._boxes[which]))
            self._boxes, self._remembered = self._boxes.compress(~which), None


def _scene_of(boxes: Array, placement: Sequence[float]) -> Scene:
    if not len(boxes):
        return _NOTHING
    x, y, yaw = map(float, placement)
    points, radii, owners = np.empty((2 * len(boxes), 2)), np.empty(len(boxes)), np.arange(len(boxes))
    returns.fill_capsules(boxes, Transform(x, y, math.cos(yaw), math.sin(yaw)), points, radii)
    outlines = Outlines(points, np.arange(0, len(points) + 1, 2), 0 * owners, radii, owners)
    return scene_of_outlines(outlines, [REMEMBERED] * len(boxes), "auto")


@functools.lru_cache(maxsize=4)
def _point_against(footprint: Shape) -> Checker:
    return Checker(Scene([footprint]), DOT)


def _are_free(points: Array, grid: Cells) -> Array:
    x, y, yaw = grid.origin
    columns, rows = np.floor(transform_points(points - (x, y), np.array([0, 0, -yaw])).T / grid.resolution)
    is_free = (rows >= 0) & (rows < len(grid.kinds)) & (columns >= 0) & (columns < grid.kinds.shape[1])
    is_free[is_free] = grid.kinds[rows[is_free].astype(int), columns[is_free].astype(int)] == Reason.NONE
    return is_free
