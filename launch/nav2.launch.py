"""Starts the node beside a stock Nav2 robot. It takes the arguments of collision_checker.launch.py."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    folder = Path(get_package_share_directory("collision_checker"), "launch")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "params_file", default_value=str(folder / "nav2.yaml"), description="The node's parameters"
            ),
            IncludeLaunchDescription(str(folder / "collision_checker.launch.py")),
        ]
    )
