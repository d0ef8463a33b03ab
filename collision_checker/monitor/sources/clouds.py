"""PointCloud2, thinned to one disc for each cell of the floor."""

import functools
import math

import numpy as np

from ...engine.thinning import thin
from ...guard.rays import cloud
from ..cdr.decoding import Names
from ..cdr.sensors import Cloud, decode_cloud
from ..feeds import Later
from ..source_settings import SENSOR_SETTINGS
from ..streams import Arrival
from ..transforms import IDENTITY
from .layers import Layer
from .point_kernels import transform
from .sensors import MOST_LONE, Cylinders, Placement, PointFilter, SensorDecoder, matrix_of

_READINGS_PER_ERROR = 50
"""In a sparser cloud, one point may be all that there is of an obstacle."""


class CloudDecoder(SensorDecoder):
    MESSAGE = "sensor_msgs/msg/PointCloud2"
    SETTINGS = (*SENSOR_SETTINGS, "cell_size", "sensor_frame")

    def read(self, data: bytes) -> Cloud:
        if not ((cloud := decode_cloud(data)).frame or self.settings.frame):
            raise ValueError(f"the cloud names no frame: set {self.name}.frame to the sensor's")
        return cloud

    def place(self, message: Cloud, arrival: Arrival) -> Later:
        anchor, frames = self._anchor(message, arrival), self._frames
        placement, eye, origin = self._placement(anchor), self.settings.sensor_frame, IDENTITY
        if not eye and anchor.frame == anchor.fixed_frame:  # a map's origin is no sensor's
            needs_origin = self.gives_rays or self.settings.min_range or self.settings.max_range < math.inf
            eye = frames.robot_frame if needs_origin else ""
        if eye:
            origin = frames.anchor_message(eye, arrival, anchor.frame).transform
        ranges = dict(zip("xyz", map(float, origin)), max_range=float(self.settings.max_range))
        return Later(functools.partial(self._thin, message, self._filter(anchor, **ranges), placement))

    def _thin(self, message: Cloud, filters: PointFilter, placement: Placement) -> Layer:
        anchor, to_memory, _ = placement
        self.give_way()
        points, cell_size = (
            np.array(message.coordinates, np.float64).reshape(3, -1),
            float(self.settings.cell_size),
        )
        # No sensor sees its own origin, but something may well stand at that of a map.
        kept, inside, readings = filters.sift(points, zeros_failed=anchor.frame != anchor.fixed_frame)
        if not readings:
            self._refuse_empty(f"none of the cloud's {len(kept):,} points is a reading")
        if 0 < np.count_nonzero(inside) <= min(MOST_LONE, readings // _READINGS_PER_ERROR):
            kept &= ~inside
        self.give_way()
        centres, radii, half_heights = thin(points, kept, filters.to_fixed, cell_size)
        rays = None
        if message.coordinates[0].dtype.char == "f" and len(kept):
            self._warn_of_float32(points[:, kept.argmax()])
        if to_memory:
            self.give_way()
            ends, sieve = np.empty((len(kept), 3)), filters.sieve
            transform(points, matrix_of(to_memory), ends)
            origin = to_memory.points(np.array([sieve.x, sieve.y, sieve.z]))
            self.give_way()
            rays = cloud(origin, ends, kept, cell_size, sieve.min_range)
        cylinders = Cylinders(centres, radii, half_heights, Names(len(radii), "cell {}".format))
        layer = self._layer(cylinders, placement, rays)
        layer.shows_all = self.settings.empty_is_clear
        return layer
