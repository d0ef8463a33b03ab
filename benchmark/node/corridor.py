"""Both nodes on a robot in a corridor, which a lidar or a costmap shows to be blocked now here, now there."""

import array
import bisect
import collections
import itertools
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import TransformStamped, Twist
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from collision_checker.msg import GuardState, PathResult

from ..workloads import FOOTPRINT
from . import messages
from .messages import SECOND, nanoseconds, restamped
from .probe import Caller

_RATE, _TIMEOUT, _MARGIN, _ACCELERATION = 10, 0.5, 0.05, 1.0
_BOTH = {
    "global_frame": "odom",
    "marker_rate": 1.0,
    "sources": ["scan", "costmap"],
    **{f"{name}.type": name for name in ("scan", "costmap")},
    **{f"{name}.timeout": _TIMEOUT for name in ("scan", "costmap")},
}
CHECKER_SETTINGS = _BOTH | {"from_robot": True}
GUARD_SETTINGS = _BOTH | {"margin": _MARGIN, "acceleration": _ACCELERATION}

_CELL, _COLUMNS, _ROWS, _ORIGIN = 0.05, 400, 200, -5.0
_HALF_WIDTH, _FRONT, _SWAY = 1.0, float(FOOTPRINT[:, 0].max()), 0.19
_PLACES = [*(_FRONT + _CELL * np.array([4, 6, 10, 20, 50, 100])), math.inf, math.inf, math.inf]
"""Where a barrier may cross the corridor. The robot sways to within 1 cm of the first."""

_BEARINGS = np.linspace(-0.75, 0.75, 1081) * np.pi
_AMPLE_GAP, _ROUNDOFF = 1.5, 1e-3


class _Moment(NamedTuple):
    stamp: int
    x: float  # the robot's
    speed: float
    scanned: float  # the barrier that only the lidar sees
    mapped: float  # the one that only the costmap has


class Corridor(Caller):
    """Sends the world, and judges each answer by plain geometry. `tally` counts (node, outcome)."""

    def __init__(self, namespace: str) -> None:
        super().__init__("corridor", namespace)
        self.tally: collections.Counter[tuple[str, str]] = collections.Counter()
        self._moments: collections.deque[_Moment] = collections.deque(maxlen=60 * _RATE)
        self._cells = np.zeros((_ROWS, _COLUMNS), np.int8)
        self._plan = serialize_message(messages.path(np.linspace((-1, 0, 0), (9, 0, 0), 400), "odom"))
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._send = {
            topic: self.node.create_publisher(kind, topic, qos).publish
            for kind, topic, qos in [
                (TFMessage, "/tf", 10),
                (Odometry, "odom", 10),
                (LaserScan, "scan", 1),
                (OccupancyGrid, "costmap", latched),
                (OccupancyGridUpdate, "costmap_updates", 100),
                (Path, "plan", 1),
                (Twist, "cmd_vel_smoothed", 1),
            ]
        }
        self._listen(PathResult, "checker", "collision_checker/result", self._judge_checker)
        self._listen(GuardState, "guard", "velocity_guard/state", self._judge_guard)
        for name, topic in (("checker", "collision_checker/markers"), ("guard", "velocity_guard/markers")):
            self._listen(MarkerArray, name, topic, lambda _: "markers", raw=True)

    def run(self, seconds: int, each_second: Callable[[], None] = lambda: None) -> None:
        rng, started = np.random.default_rng(0), time.monotonic()
        for second in range(seconds):
            scanned, mapped = rng.choice(_PLACES, 2).tolist()
            for tick in range(_RATE):
                self.spin_for(started + second + tick / _RATE - time.monotonic())
                stamp = time.time_ns()
                x, speed = _SWAY * math.sin(stamp / SECOND), _SWAY * math.cos(stamp / SECOND)
                self._moments.append(_Moment(stamp, x, speed, scanned, mapped))
                self._send_robot(self._moments[-1])
                self._send_costmap(self._moments[-1], is_whole=not tick and second % 60 in (0, 3))
            self._send["plan"](restamped(self._plan, time.time_ns()))
            each_second()

    def _send_robot(self, now: _Moment) -> None:
        header = _header(now, "odom")
        place, odometry = TransformStamped(header=header, child_frame_id="base_link"), Odometry(header=header)
        place.transform.translation.x = odometry.pose.pose.position.x = now.x
        odometry.twist.twist.linear.x = now.speed
        self._send["/tf"](TFMessage(transforms=[place]))
        self._send["odom"](odometry)

        with np.errstate(divide="ignore"):
            nearness = np.abs(np.sin(_BEARINGS)) / _HALF_WIDTH, np.cos(_BEARINGS) / (now.scanned - now.x)
            ranges = array.array("f", (1 / np.maximum(*nearness)).astype(np.float32).tobytes())
        scan = LaserScan(header=_header(now, "base_link"), ranges=ranges, range_max=30.0)
        scan.angle_min, scan.angle_max = _BEARINGS[[0, -1]].tolist()
        scan.angle_increment = float(_BEARINGS[1] - _BEARINGS[0])
        self._send["scan"](scan)

        command = Twist()
        command.linear.x = 0.5
        self._send["cmd_vel_smoothed"](command)

    def _send_costmap(self, now: _Moment, is_whole: bool) -> None:
        """An update holds only what has changed, so one that is lost or misplaced stays wrong."""
        before, self._cells = self._cells, np.zeros_like(self._cells)
        if math.isfinite(now.mapped):
            self._cells[_ROWS // 2 - 20 : _ROWS // 2 + 20, round((now.mapped - _ORIGIN) / _CELL)] = 100
        if is_whole:
            grid = OccupancyGrid(header=_header(now, "odom"), data=array.array("b", self._cells.tobytes()))
            grid.info.resolution, grid.info.width, grid.info.height = _CELL, _COLUMNS, _ROWS
            grid.info.origin.position.x = grid.info.origin.position.y = _ORIGIN
            self._send["costmap"](grid)
            return
        changed = np.argwhere(self._cells != before)
        (top, left), (bottom, right) = (changed[[0, -1]] if len(changed) else np.zeros((2, 2), int)).tolist()
        patch = self._cells[top : bottom + 1, left : right + 1]
        update = OccupancyGridUpdate(header=_header(now, "odom"), x=left, y=top)
        (update.height, update.width), update.data = patch.shape, array.array("b", patch.tobytes())
        self._send["costmap_updates"](update)

    def _listen(self, kind: Any, node: str, topic: str, judge: Callable[[Any], str], **options: Any) -> None:
        self.node.create_subscription(
            kind, topic, lambda message: self.tally.update([(node, judge(message))]), 100, **options
        )

    def _within(self, seconds: float, message: Any) -> tuple[list[_Moment], set[float]]:
        """What was sent so long before a message's stamp, and where the nearest barrier could then be."""
        end = nanoseconds(message.header.stamp)
        first = bisect.bisect_left(self._moments, (end - round((seconds + _ROUNDOFF) * SECOND),))
        moments = [moment for moment in itertools.islice(self._moments, first, None) if moment.stamp <= end]
        return moments, {min(one.scanned, other.mapped) for one in moments for other in moments}

    def _judge_checker(self, result: PathResult) -> str:
        if result.status == PathResult.UNKNOWN:
            return "unknown"
        _, barriers = self._within(min(result.data_age, _TIMEOUT), result)
        if result.free:
            return "free" if math.inf in barriers else "wrong"
        return "blocked" if _is_among(result.pose.position.x + _FRONT, barriers) else "wrong"

    def _judge_guard(self, state: GuardState) -> str:
        if state.reason_code not in (GuardState.REASON_NONE, GuardState.REASON_OBSTACLE):
            return "wrong" if state.share else "unknown"
        moments, barriers = self._within(_TIMEOUT, state)
        stops = [now.x + _FRONT + max(now.speed, 0) ** 2 / (2 * _ACCELERATION) for now in moments]
        if not stops or (state.share and max(barriers) - min(stops) < _MARGIN):
            return "wrong"
        if not state.limited:
            return "free"
        near = {barrier for barrier in barriers if barrier - max(stops) < _AMPLE_GAP}
        return "blocked" if _is_among(state.point.x, near) else "wrong"


def _header(now: _Moment, frame: str) -> Header:
    return Header(stamp=Time(nanoseconds=now.stamp).to_msg(), frame_id=frame)


def _is_among(x: float, barriers: set[float]) -> bool:
    return any(abs(x - barrier) < _ROUNDOFF for barrier in barriers)
