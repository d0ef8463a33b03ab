"""python -m test.bags.guarded FOLDER writes a small bag, and a guard's parameters as FOLDER.yaml.

A driver heads for a wall at 1 m/s, and lets go late. The base hears 0.12 s late, and brakes at 0.8 m/s^2.
"""

import math
import sys
from pathlib import Path

import numpy as np

from ..simulation import wire
from ..simulation.world import SECOND, Pose
from .recording import START, TYPES, write

PARAMETERS = "/**/velocity_guard:\n  ros__parameters:\n    robot_radius: 0.3\n"
TOPICS = TYPES | {"odom": "nav_msgs/msg/Odometry", "cmd_vel": "geometry_msgs/msg/Twist"}
_STEP, _DELAY, _BRAKING = 0.02, 6, 0.8
_BEARINGS = np.radians(np.arange(-180, 180))


def drive(wall=2.85, command=lambda seconds: float(seconds < 2.5), is_stamped=False):
    """Topics, times and bytes, in a room that ends at x = `wall`."""
    x = speed = 0.0
    for step in range(250):
        time = START + round(step * _STEP * SECOND)
        yield "/tf", time, wire.transforms(time, [("odom", "base_link", Pose(x + 0j))])
        odometry = wire.Writer().header(time, "odom").text("base_link").pose(x + 0j, 0)
        yield "/odom", time, odometry.put("d", *[0] * 36, speed, *[0] * 41).done()
        if step % 5 == 0:
            ranges = 1 / np.maximum(np.cos(_BEARINGS) / (wall - x), 1 / 20)
            yield "/scan", time, wire.scan(time, "base_link", ranges, -math.pi, math.radians(1))
        if step % 2 == 0:
            writer = wire.Writer().header(time, "") if is_stamped else wire.Writer()
            yield "/cmd_vel", time, writer.put("d", command(step * _STEP), *[0] * 5).done()
        heard = command((step - _DELAY) // 2 * 2 * _STEP) if step >= _DELAY else 0.0
        change = min(max(heard - speed, -_BRAKING * _STEP), _BRAKING * _STEP)
        x, speed = x + (speed + change / 2) * _STEP, speed + change


if __name__ == "__main__":
    write(Path(sys.argv[1]), drive(), types=TOPICS)
    Path(f"{sys.argv[1]}.yaml").write_text(PARAMETERS)
