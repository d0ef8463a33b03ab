"""Short ways to write the messages that tests send. Stamps are nanoseconds."""

import array
import math
import time

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Point32, Polygon, PolygonStamped, Pose, PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import Header

from collision_checker.msg import Obstacle, ObstacleArray, TrackPoint
from collision_checker.srv import CheckPaths

SECOND = 1_000_000_000


def now():
    return time.time_ns()


def nanoseconds(stamp):
    return stamp.sec * SECOND + stamp.nanosec


def header(frame="map", stamp=0):
    return Header(frame_id=frame, stamp=Time(sec=int(stamp) // SECOND, nanosec=int(stamp) % SECOND))


def box(x, y, length=1.0, width=None):
    """The corners of a rectangle about (x, y)."""
    dx, dy = length / 2, (length if width is None else width) / 2
    return [(x - dx, y - dy), (x + dx, y - dy), (x + dx, y + dy), (x - dx, y + dy)]


def pose(x, y, yaw=0.0):
    orientation = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    return Pose(position=Point(x=float(x), y=float(y)), orientation=orientation)


def yaw_of(pose):
    return 2 * math.atan2(pose.orientation.z, pose.orientation.w)


def path(poses, frame="map", stamp=0, stamps=None):
    stamps = [0] * len(poses) if stamps is None else stamps
    stamped = [PoseStamped(header=header("", at), pose=pose(*row)) for row, at in zip(poses, stamps)]
    return Path(header=header(frame, stamp), poses=stamped)


def batch(paths, frame="map", stamp=0, times=(), **fields):
    return CheckPaths.Request(
        header=header(frame, stamp),
        poses=[float(number) for poses in paths for row in poses for number in row],
        offsets=np.cumsum([0, *map(len, paths)]).tolist(),
        times=[float(time) for time in times],
        **fields,
    )


def _points(kind, points):
    return [kind(**dict(zip("xyz", map(float, point)))) for point in points]


def obstacle(points, radius=0.0, velocity=(0, 0, 0), track=(), **fields):
    """`velocity` is vx, vy and omega; `track` has rows of time, x, y and yaw."""
    message = Obstacle(points=_points(Point, points), radius=float(radius), **fields)
    twist = message.velocity
    twist.linear.x, twist.linear.y, twist.angular.z = map(float, velocity)
    message.track = [TrackPoint(**dict(zip(("time", "x", "y", "yaw"), map(float, row)))) for row in track]
    return message


def obstacles(*items, frame="map", stamp=0):
    return ObstacleArray(header=header(frame, stamp), obstacles=list(items))


def ring(points):
    return Polygon(points=_points(Point32, points))


def polygon(points, frame="map", stamp=0):
    return PolygonStamped(header=header(frame, stamp), polygon=ring(points))


def cell_data(cells):
    return array.array("b", np.asarray(cells, np.int8).tobytes())


def grid(cells, resolution=1.0, origin=(0, 0, 0), frame="map", stamp=0):
    message = OccupancyGrid(header=header(frame, stamp), data=cell_data(cells))
    message.info.height, message.info.width = np.shape(cells)
    message.info.resolution, message.info.origin = float(resolution), pose(*origin)
    return message


def grid_update(cells, column, row, frame="map", stamp=0):
    kind = pytest.importorskip("map_msgs.msg").OccupancyGridUpdate
    message = kind(header=header(frame, stamp), x=int(column), y=int(row), data=cell_data(cells))
    message.height, message.width = np.shape(cells)
    return message
