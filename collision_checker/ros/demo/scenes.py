"""The demo's warehouse, as messages."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from geometry_msgs.msg import Point, PoseStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage

from ...engine.transforms import quaternion_yaw
from ...msg import Obstacle, ObstacleArray
from ...picture.marks import WHITE
from ..markers import text_marker
from ..markers.encoding import encode_markers

FRAME = "map"

Obstacles = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class DemoScene:
    title: str
    path: Sequence[Sequence[float]]  # x, y, and yaw in degrees
    obstacles: Obstacles = field(default_factory=dict)
    speed: float = 1.0
    mode: str = "continuous"
    silent: bool = False


class Warehouse:
    def __init__(self, file: Path) -> None:
        content = yaml.safe_load(file.read_bytes())
        self.floor = _floor(**content["floor"])
        self.scenes = [DemoScene(**scene) for scene in content["scenes"]]
        self._fixtures = content["fixtures"]

    def obstacles(self, scene: DemoScene) -> ObstacleArray:
        everything = {**self._fixtures, **scene.obstacles}
        message = ObstacleArray(obstacles=[_obstacle(name, **shape) for name, shape in everything.items()])
        message.header.frame_id = FRAME
        return message

    def title(self, text: str) -> bytes:
        """A serialised MarkerArray that shows it above the floor."""
        info = self.floor.info
        length, width = info.width * info.resolution, info.height * info.resolution
        return encode_markers(
            [text_marker("title", text, WHITE, 0.55, (length / 2, width + 0.5, 0.5))], FRAME, 0
        )


def plan(scene: DemoScene) -> PathMessage:
    message = PathMessage(poses=[PoseStamped() for _ in scene.path])
    message.header.frame_id = FRAME
    for stamped, (x, y, yaw) in zip(message.poses, scene.path):
        stamped.pose.position = Point(x=float(x), y=float(y))
        stamped.pose.orientation.z = math.sin(math.radians(yaw) / 2)
        stamped.pose.orientation.w = math.cos(math.radians(yaw) / 2)
    return message


def straight_to(goal: PoseStamped, start: Sequence[float]) -> list[Sequence[float]]:
    """Turn to face the goal, drive there, and turn to its yaw."""
    x, y, turn = goal.pose.position.x, goal.pose.position.y, goal.pose.orientation
    bearing = math.degrees(math.atan2(y - start[1], x - start[0]))
    yaw = math.degrees(quaternion_yaw(turn.x, turn.y, turn.z, turn.w))
    return [start, (start[0], start[1], bearing), (x, y, bearing), (x, y, yaw)]


def _floor(length: float, width: float, resolution: float) -> OccupancyGrid:
    cells = np.full((round(width / resolution), round(length / resolution)), 100, np.int8)
    cells[1:-1, 1:-1] = 0
    message = OccupancyGrid(data=cells.ravel().tolist())
    message.header.frame_id = FRAME
    message.info.height, message.info.width = cells.shape
    message.info.resolution = resolution
    return message


def _obstacle(
    name: str,
    points: Sequence[Sequence[float]],
    radius: float = 0.0,
    polyline: bool = False,
    velocity: Sequence[float] = (0.0, 0.0),
) -> Obstacle:
    corners = [Point(x=float(x), y=float(y)) for x, y in points]
    message = Obstacle(id=name, points=corners, radius=float(radius), polyline=polyline)
    message.velocity.linear.x, message.velocity.linear.y = map(float, velocity)
    return message
