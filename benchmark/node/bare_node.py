"""The peer: an ordinary rclpy node with our topics and services, which checks nothing."""

import contextlib

import rclpy
from nav2_msgs.srv import IsPathValid
from nav_msgs.msg import Path
from rclpy.executors import ExternalShutdownException

from collision_checker.msg import PathResult
from collision_checker.srv import CheckPath, CheckPaths

from .processes import calm_the_collector


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("collision_checker")
    results = node.create_publisher(PathResult, "~/result", 10)

    def reply(plan: Path) -> None:
        results.publish(PathResult(path_stamp=plan.header.stamp))

    node.create_subscription(Path, "plan", reply, 1)
    services = {"~/check_path": CheckPath, "~/check_paths": CheckPaths, "is_path_valid": IsPathValid}
    for name, kind in services.items():
        node.create_service(kind, name, lambda _, response: response)
    calm_the_collector()
    node.get_logger().info("Ready")
    with contextlib.suppress(ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
