"""python -m benchmark.node.sensors scan|pointcloud

The odometry and one sensor of a robot in a corridor, whose end is near enough to slow it.
"""

import sys
import time
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from .messages import restamped

_HALF_WIDTH, _END, _SPEED = 0.6, 1.3, 0.5


def _depths(sideways: Any, downwards: Any = 0.0) -> Any:
    """How far ahead the rays with these slopes end, from a sensor 0.5 m above the floor."""
    return 1 / np.maximum(np.maximum(np.abs(sideways) / _HALF_WIDTH, downwards / 0.5), 1 / _END)


def _scan(header: Header) -> LaserScan:
    bearings = np.linspace(-0.75, 0.75, 1080) * np.pi
    ranges = _depths(np.tan(bearings)) / np.abs(np.cos(bearings))
    scan = LaserScan(header=header, ranges=ranges.tolist(), range_max=30.0)
    scan.angle_min, scan.angle_max = bearings[[0, -1]].tolist()
    scan.angle_increment = float(bearings[1] - bearings[0])
    return scan


def _cloud(header: Header) -> PointCloud2:
    sideways, downwards = np.meshgrid(np.linspace(-0.9, 0.9, 640), np.linspace(-0.6, 0.6, 480))
    ahead = _depths(sideways, downwards)
    points = np.stack([ahead, ahead * sideways, 0.5 - ahead * downwards, 0 * ahead], -1).astype("<f4")
    fields = [PointField(name=name, offset=4 * i, datatype=7, count=1) for i, name in enumerate("xyz")]
    cloud = PointCloud2(header=header, height=480, width=640, fields=fields, point_step=16, row_step=16 * 640)
    cloud.data.frombytes(points.tobytes())
    return cloud


def main() -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("sensors")
    make, rate = {"scan": (_scan, 40), "pointcloud": (_cloud, 15)}[sys.argv[1]]

    def repeat(topic: str, message: Any, rate: float) -> None:
        publisher, data = node.create_publisher(type(message), topic, 1), serialize_message(message)
        node.create_timer(1 / rate, lambda: publisher.publish(restamped(data, time.time_ns())))

    odometry = Odometry(header=Header(frame_id="odom"))
    odometry.twist.twist.linear.x = _SPEED
    repeat("odom", odometry, 50)
    repeat("sensor", make(Header(frame_id="base_link")), rate)
    transforms = node.create_publisher(TFMessage, "/tf", 10)

    def place() -> None:
        header = Header(frame_id="odom", stamp=node.get_clock().now().to_msg())
        transforms.publish(
            TFMessage(transforms=[TransformStamped(header=header, child_frame_id="base_link")])
        )

    node.create_timer(1 / 50, place)
    print("Ready", flush=True)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
