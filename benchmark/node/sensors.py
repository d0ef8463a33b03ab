"""python -m benchmark.node.sensors scan|pointcloud

The odometry and one sensor of a robot that drives down a corridor, behind something near enough to slow it.
"""

import itertools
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

_HALF_WIDTH, _END, _SPEED, _NOISE = 0.6, 1.3, 0.5, 0.01


def _depths(sideways: Any, downwards: Any = 0.0) -> Any:
    """How far ahead the rays with these slopes end, from a sensor 0.5 m above the floor."""
    return 1 / np.maximum(np.maximum(np.abs(sideways) / _HALF_WIDTH, downwards / 0.5), 1 / _END)


def _scan(header: Header, rng: np.random.Generator) -> LaserScan:
    bearings = np.linspace(-0.75, 0.75, 1080) * np.pi
    ranges = _depths(np.tan(bearings)) / np.abs(np.cos(bearings)) + rng.normal(0, _NOISE, 1080)
    scan = LaserScan(header=header, ranges=ranges.tolist(), range_max=30.0)
    scan.angle_min, scan.angle_max = bearings[[0, -1]].tolist()
    scan.angle_increment = float(bearings[1] - bearings[0])
    return scan


def _cloud(header: Header, rng: np.random.Generator) -> PointCloud2:
    sideways, downwards = np.meshgrid(np.linspace(-0.9, 0.9, 640), np.linspace(-0.6, 0.6, 480))
    ahead = _depths(sideways, downwards) + rng.normal(0, _NOISE, sideways.shape)
    points = np.stack([ahead, ahead * sideways, 0.5 - ahead * downwards, 0 * ahead], -1).astype("<f4")
    fields = [PointField(name=name, offset=4 * i, datatype=7, count=1) for i, name in enumerate("xyz")]
    cloud = PointCloud2(header=header, height=480, width=640, fields=fields, point_step=16, row_step=16 * 640)
    cloud.data.frombytes(points.tobytes())
    return cloud


def main() -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("sensors")
    make, rate = {"scan": (_scan, 40), "pointcloud": (_cloud, 15)}[sys.argv[1]]

    rng, started = np.random.default_rng(0), time.time_ns()
    messages = [make(Header(frame_id="base_link"), rng) for _ in range(7)]
    sensor = node.create_publisher(type(messages[0]), "sensor", 1)
    readings = itertools.cycle(map(serialize_message, messages))
    node.create_timer(1 / rate, lambda: sensor.publish(restamped(next(readings), time.time_ns())))

    odometry = Odometry(header=Header(frame_id="odom"))
    odometry.twist.twist.linear.x = _SPEED
    link = TransformStamped(header=odometry.header, child_frame_id="base_link")
    odometer, transforms = (
        node.create_publisher(Odometry, "odom", 1),
        node.create_publisher(TFMessage, "/tf", 10),
    )

    def drive() -> None:
        now = node.get_clock().now()
        odometry.header.stamp = now.to_msg()
        odometry.pose.pose.position.x = link.transform.translation.x = (
            _SPEED * (now.nanoseconds - started) / 1e9
        )
        transforms.publish(TFMessage(transforms=[link]))
        odometer.publish(odometry)

    node.create_timer(1 / 50, drive)
    print("Ready", flush=True)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
