"""PointCloud2, thinned to one disc for each cell of the floor."""

import numpy as np

from ...engine.validation import IN_RANGE
from ..cdr.decoding import Names
from ..cdr.sensors import Cloud, decode_cloud
from ..source_settings import SENSOR_SETTINGS
from ..streams import Arrival
from .layers import Layer
from .point_kernels import BOX_COLUMNS, CELL, HIGH, LOW, OUT_OF_RANGE, TABLE_SIDE, thin
from .sensors import Cylinders, SensorDecoder, matrix_of


class CloudDecoder(SensorDecoder):
    MESSAGE = "sensor_msgs/msg/PointCloud2"
    SETTINGS = (*SENSOR_SETTINGS, "cell_size")

    def read(self, data: bytes) -> Cloud:
        return decode_cloud(data)

    def place(self, message: Cloud, arrival: Arrival) -> Layer:
        anchor = self._anchor(message, arrival)
        points = np.array(message.coordinates, np.float64).reshape(3, -1)
        # No sensor sees its own origin, but something may well stand at that of a map.
        zeros_failed = anchor.frame != anchor.fixed_frame
        kept, readings = self._sift(points, anchor, zeros_failed)
        if not readings:
            self._refuse_empty(f"none of the cloud's {len(kept):,} points is a reading")
        table, boxes = np.full(TABLE_SIDE**2, -1, np.int64), np.empty((np.count_nonzero(kept), BOX_COLUMNS))
        count = thin(points, kept, matrix_of(anchor.transform), float(self.settings.cell_size), table, boxes)
        if count == OUT_OF_RANGE:
            raise ValueError(f"a cloud's points must be {IN_RANGE}")
        low, high = boxes[:count, LOW:HIGH], boxes[:count, HIGH:CELL]
        halves, names = (high - low) / 2, Names(count, "cell {}".format)
        if message.coordinates[0].dtype.char == "f" and len(kept):
            self._warn_of_float32(points[:, kept.argmax()])
        return self._layer(
            Cylinders(low + halves, np.hypot(halves[:, 0], halves[:, 1]), halves[:, 2], names), anchor
        )
