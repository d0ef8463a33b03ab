"""Arrays as ROS messages."""

import array
import math
import struct
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped
from nav_msgs.msg import Path
from numpy.typing import NDArray
from std_msgs.msg import Header

from collision_checker.msg import Obstacle, ObstacleArray
from collision_checker.srv import CheckPaths

SECOND = 10**9


def obstacle_array(polygons: list[NDArray]) -> ObstacleArray:
    obstacles = [
        Obstacle(id=str(index), points=[Point(x=x, y=y) for x, y in polygon.tolist()])
        for index, polygon in enumerate(polygons)
    ]
    return ObstacleArray(header=Header(frame_id="map"), obstacles=obstacles)


def path(poses: NDArray, frame: str = "map") -> Path:
    message = Path(header=Header(frame_id=frame))
    for x, y, yaw in poses.tolist():
        stamped = PoseStamped(header=Header(frame_id=frame))
        position, orientation = stamped.pose.position, stamped.pose.orientation
        position.x, position.y, orientation.z, orientation.w = x, y, math.sin(yaw / 2), math.cos(yaw / 2)
        message.poses.append(stamped)
    return message


def batch_request(paths: NDArray) -> CheckPaths.Request:
    count, length, _ = paths.shape
    offsets = np.arange(count + 1, dtype=np.uint32) * length
    return CheckPaths.Request(poses=array.array("d", paths.tobytes()), offsets=offsets.tolist())


def restamped(data: bytes, stamp: int) -> bytes:
    """A serialised message with another stamp. A sender that serialised each one would measure itself."""
    return data[:4] + struct.pack("=iI", *divmod(stamp, SECOND)) + data[12:]


def nanoseconds(stamp: Any) -> int:
    return stamp.sec * SECOND + stamp.nanosec
