"""A look-up for the node's process, so that frames are tested where tf2_ros is not installed."""

import importlib.util
import json
import math
from pathlib import Path

import numpy as np
from geometry_msgs.msg import TransformStamped

from .messages import header, pose

HAS_TF2 = importlib.util.find_spec("tf2_ros") is not None


class TableLookUp:
    """Reads lines of [parent, child, pose, stamp] from a file. It joins no chains of frames."""

    def __init__(self, file):
        self._file = Path(file)

    def __call__(self, target, frame, stamp):
        from collision_checker.ros.frames import NoTransform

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
        found = TransformStamped(header=header(target, 0 if latest is None else stamp or latest))
        found.transform.translation.x, found.transform.translation.y = x, y
        found.transform.rotation = pose(x, y, yaw).orientation
        return found
