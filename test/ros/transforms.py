"""A look-up for the node's process, so that frames are tested where tf2_ros is not installed."""

import importlib.util
import json
import math
from pathlib import Path

import numpy as np

HAS_TF2 = importlib.util.find_spec("tf2_ros") is not None


class TableLookUp:
    """Reads lines of [parent, child, pose, stamp] from a file. It joins no chains of frames."""

    def __init__(self, file):
        self._file = Path(file)

    def drain(self):
        pass

    clear = drain

    def look_up(self, target, frame, stamp):
        from collision_checker.monitor.frames import NoTransform, StampedTransform
        from collision_checker.monitor.transforms import Transform3D

        rows = [json.loads(line) for line in self._file.read_text().split("\n")[:-1]]
        rows = [row for row in rows if {row[0], row[1]} == {target, frame}]
        if not rows:
            raise NoTransform(f"no transform from '{frame}' to '{target}'")
        parent, _, (x, y, yaw), latest = rows[-1]
        if stamp and latest is not None:
            rows = sorted((row for row in rows if row[3] <= latest), key=lambda row: row[3])
            if not rows[0][3] <= stamp <= rows[-1][3]:
                raise NoTransform(f"no transform from '{frame}' to '{target}' at that time", is_late=True)
            offsets = [row[3] - stamp for row in rows]
            x, y, yaw = (float(np.interp(0, offsets, column)) for column in zip(*(row[2] for row in rows)))
        if parent != target:
            cos, sin = math.cos(yaw), math.sin(yaw)
            x, y, yaw = -cos * x - sin * y, sin * x - cos * y, -yaw
        found = Transform3D(x, y, qz=math.sin(yaw / 2), qw=math.cos(yaw / 2))
        return StampedTransform(found, 0 if latest is None else stamp or latest)
