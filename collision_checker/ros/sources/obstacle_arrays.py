"""Messages that hold all of a source's obstacles, moving ones included."""

import numpy as np

from ...core.geometry import Array
from ...engine.outlines import Outlines
from ...movers import Mover, drifting, moving
from ...msg import ObstacleArray, PathResult
from ...scene import Scene, advanced, scene_of_outlines
from ...shapes import Shape, polygon, polyline
from ..cdr.decoding import Obstacles, decode_converter_obstacles, decode_obstacles
from ..cdr.kernels import ANGULAR, GROWTH, LINEAR, POLYLINE, Found
from ..clock import FARTHEST_SCHEDULE
from ..frames import Transform
from ..settings import SourceSettings
from .base import ANOTHER_CLOCK, Context, Source, Strictness


class ObstacleArraySource(Source):
    _still: Scene
    _moving: Scene | None

    def open(self) -> None:
        self._listen(ObstacleArray, self.settings.topic, decode_obstacles)

    def scene(self, now: int, strictness: Strictness) -> Scene:
        if not self._moving:
            return self._still
        if self.age(now) > ANOTHER_CLOCK:
            raise self._refusal(
                PathResult.REASON_CLOCK, "its moving obstacles are years old: check use_sim_time"
            )
        return self._still + advanced(self._moving, self.age(now))

    def _accept(self, message: Obstacles, transform: Transform | None, stamp: int) -> None:
        found, ids, broadphase = message.found, message.ids, self._context.broadphase
        if transform:
            found = found._replace(vertices=transform.points(found.vertices, found.heights))
        outlines = Outlines(found.vertices, found.offsets, found.kinds, found.radii, found.owners)
        if not (found.motions.any() or len(found.tracks)):
            self._still, self._moving = scene_of_outlines(outlines, ids, broadphase), None
            return
        moves = found.motions.any(axis=1) | (np.diff(found.track_offsets) > 0)
        indices, movers = np.flatnonzero(moves).tolist(), []
        for index in indices:
            try:
                movers.append(_mover(found, index, transform))
            except ValueError as error:
                raise ValueError(f"obstacle {ids[index]!r}: {error}") from None
        self._still = scene_of_outlines(_only(outlines, ~moves[found.owners]), ids, broadphase)
        self._moving = Scene(movers, [ids[index] for index in indices], broadphase)


class ConverterSource(ObstacleArraySource):
    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        self._type = self._interface("costmap_converter_msgs/msg/ObstacleArrayMsg")

    def open(self) -> None:
        self._listen(self._type, self.settings.topic, decode_converter_obstacles)

    def _accept(self, message: Obstacles, transform: Transform | None, stamp: int) -> None:
        self._warn_of_float32(message.found.vertices)
        super()._accept(message, transform, stamp)


def _only(outlines: Outlines, kept: Array) -> Outlines:
    sizes = np.diff(outlines.offsets)
    vertices, offsets = outlines.vertices[np.repeat(kept, sizes)], np.append(0, np.cumsum(sizes[kept]))
    return Outlines(vertices, offsets, outlines.kinds[kept], outlines.radii[kept], outlines.owners[kept])


def _shape(found: Found, index: int) -> Shape:
    first, end = np.searchsorted(found.owners, (index, index + 1))
    outer, *holes = (
        found.vertices[found.offsets[ring] : found.offsets[ring + 1]] for ring in range(first, end)
    )
    radius = found.radii[first]
    return polyline(outer, radius) if found.kinds[first] == POLYLINE else polygon(outer, holes, radius)


def _mover(found: Found, index: int, transform: Transform | None) -> Mover:
    shape, motion = _shape(found, index), found.motions[index]
    track = found.tracks[found.track_offsets[index] : found.track_offsets[index + 1]]
    if len(track):
        if len(track) < 2 or track[0, 0] != 0 or track[-1, 0] > FARTHEST_SCHEDULE:
            raise ValueError("a track needs two or more points, timed in seconds after the stamp and from 0")
        poses = transform.poses(track[:, 1:]) if transform else track[:, 1:]
        x, y, yaw = poses[0]
        return moving(
            shape.at((-x, -y, 0)), track[:, 0], poses - (0, 0, yaw), "continue", growth=motion[GROWTH]
        )
    linear, angular = motion[LINEAR : LINEAR + 3], motion[ANGULAR : ANGULAR + 3]
    if transform:
        linear, angular = transform.rotation @ linear, transform.rotation @ angular
    return drifting(shape, (linear[0], linear[1], angular[2]), growth=motion[GROWTH])
