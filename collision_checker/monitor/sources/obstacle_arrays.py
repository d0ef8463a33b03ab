"""Messages that hold all of a source's obstacles, moving ones included."""

import functools

import numpy as np

from ...engine.outlines import Outlines, only
from ...scene import Scene, advanced, scene_of_movers, scene_of_outlines
from ..cdr.decoding import Obstacles, decode_converter_obstacles, decode_obstacles
from ..cdr.kernels import ANGULAR, GROWTH, LINEAR
from ..clock import ANOTHER_CLOCK, FARTHEST_SCHEDULE
from ..faults import CannotCheck, Code
from ..feeds import Decoder
from ..streams import Arrival
from ..transforms import Transform3D
from .layers import SCENES_KEPT, Layer, Strictness


class ObstacleArrayDecoder(Decoder[Layer]):
    MESSAGE = "collision_checker/msg/ObstacleArray"

    def read(self, data: bytes) -> Obstacles:
        return decode_obstacles(data)

    def place(self, message: Obstacles, arrival: Arrival) -> Layer:
        anchor, broadphase = self._anchor(message, arrival), self._context.settings.broadphase
        scenes = functools.lru_cache(SCENES_KEPT)(lambda transform: _scenes(message, transform, broadphase))

        def layer(path_frame: str, strictness: Strictness, age: float) -> Scene:
            still, movers = scenes(self._frames.to_global(anchor, path_frame))
            if movers and age > ANOTHER_CLOCK:
                raise CannotCheck(Code.CLOCK, "its moving obstacles are years old: check use_sim_time")
            return still + advanced(movers, age) if movers else still

        return layer


class ConverterDecoder(ObstacleArrayDecoder):
    MESSAGE = "costmap_converter_msgs/msg/ObstacleArrayMsg"

    def read(self, data: bytes) -> Obstacles:
        return decode_converter_obstacles(data)

    def place(self, message: Obstacles, arrival: Arrival) -> Layer:
        self._warn_of_float32(message.found.vertices)
        if not message.frame and len(message.ids):
            remedy = f"set {self.name}.frame to its costmap's"
            if self._frames.is_localised:
                raise ValueError(f"it names no frame, and may be in the map's or the odometry's: {remedy}")
            self._warn(f"it names no frame, so the global frame is assumed: {remedy}")
        return super().place(message, arrival)


def _scenes(message: Obstacles, transform: Transform3D, broadphase: str) -> tuple[Scene, Scene | None]:
    """Of those that stand still, and of those that move."""
    found, ids = message.found._replace(vertices=transform.points(message.found.vertices)[:, :2]), message.ids
    outlines = Outlines(found.vertices, found.offsets, found.kinds, found.radii, found.owners)
    if not (found.motions.any() or len(found.tracks)):
        return scene_of_outlines(outlines, ids, broadphase), None
    moves = found.motions.any(axis=1) | (np.diff(found.track_offsets) > 0)
    tracks, counts = found.tracks, np.diff(found.track_offsets)
    tracked = np.flatnonzero(counts)
    first, last = tracks[found.track_offsets[tracked], 0], tracks[found.track_offsets[tracked + 1] - 1, 0]
    for index in tracked[(counts[tracked] < 2) | (first != 0) | (last > FARTHEST_SCHEDULE)]:
        reason = "a track needs two or more points, timed in seconds after the stamp and from 0"
        raise ValueError(f"obstacle {ids[index]!r}: {reason}")
    if len(tracks):
        tracks = np.column_stack([tracks[:, 0], transform.poses(tracks[:, 1:])])
    linear, angular = (found.motions[:, part : part + 3] @ transform.rotation.T for part in (LINEAR, ANGULAR))
    twists, moving = np.column_stack([linear[:, :2], angular[:, 2]]), moves[found.owners]
    motions = twists, found.motions[:, GROWTH], tracks, found.track_offsets
    movers = scene_of_movers(only(outlines, moving), *motions, ids, broadphase)
    return scene_of_outlines(only(outlines, ~moving), ids, broadphase), movers
