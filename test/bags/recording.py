"""python -m test.bags.recording FOLDER writes a small bag, and its parameters as FOLDER.yaml.

A robot drives along x at 0.5 m/s, past a post. Its plan comes at 0.5 s. From 2 s to 3 s someone stands on it.
"""

import cmath
import math
import sys
from pathlib import Path

from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from ..simulation import wire
from ..simulation.world import SECOND, TICK, Pose

START = 1_700_000_000 * SECOND
POST, PERSON = 1.5 + 0.6j, 3 + 0j
PARAMETERS = """\
/**/collision_checker:
  ros__parameters:
    robot_radius: 0.25
    from_robot: true
    sources: [laser]
    laser: {type: scan, topic: scan, timeout: 0.35}
"""
TYPES = {
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "plan": "nav_msgs/msg/Path",
    "scan": "sensor_msgs/msg/LaserScan",
    "clock": "rosgraph_msgs/msg/Clock",
}


def drive(ticks=40, start=START, clock=None):
    """Topics, times and bytes. With `clock`, stamps follow a simulation's clock that starts there."""
    yield "/tf_static", start, wire.transforms(0, [("map", "odom", Pose()), ("base_link", "laser", Pose())])
    for tick in range(ticks + 1):
        time, stamp, robot = start + tick * TICK, (clock or start) + tick * TICK, Pose(0.05 * tick + 0j)
        if clock:
            yield "/clock", time, wire.Writer().put("i", *divmod(stamp, SECOND)).done()
        yield "/tf", time, wire.transforms(stamp, [("odom", "base_link", robot)])
        post = POST - robot.place
        ranges = [abs(PERSON - robot.place) if 20 <= tick < 30 else math.inf, abs(post)]
        yield "/scan", time, wire.scan(stamp, "laser", ranges, 0.0, cmath.phase(post))
        if tick == 5:
            yield "/plan", time, wire.path(stamp, "map", [Pose(0j), Pose(4 + 0j)], [0, 0])


def write(folder, messages, storage="MCAP", compression="NONE", types=TYPES):
    writer = Writer(folder, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, time, data in messages:
            if topic not in connections:
                kind = types.get(topic.rpartition("/")[2], "my_msgs/msg/Other")
                connections[topic] = writer.add_connection(topic, kind, msgdef="", rihs01="none")
            writer.write(connections[topic], time, data)
    return folder


if __name__ == "__main__":
    write(Path(sys.argv[1]), drive())
    Path(f"{sys.argv[1]}.yaml").write_text(PARAMETERS)
