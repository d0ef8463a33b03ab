"""Starts the velocity guard, which takes cmd_vel_smoothed and gives cmd_vel."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    defaults = Path(get_package_share_directory("collision_checker"), "launch", "velocity_guard.yaml")
    guard = Node(
        package="collision_checker",
        executable="velocity_guard",
        name="velocity_guard",
        namespace=LaunchConfiguration("namespace"),
        parameters=[
            LaunchConfiguration("params_file"),
            {"use_sim_time": ParameterValue(LaunchConfiguration("use_sim_time"), value_type=bool)},
        ],
        # As in Nav2, a robot in a namespace has transforms of its own.
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
        output="screen",
        respawn=LaunchConfiguration("respawn"),
        respawn_delay=0.5,
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", default_value=str(defaults), description="Its parameters"),
            DeclareLaunchArgument("namespace", default_value="", description="The robot's namespace"),
            DeclareLaunchArgument("use_sim_time", default_value="false", description="Take time from /clock"),
            DeclareLaunchArgument("respawn", default_value="false", description="Restart it if it dies"),
            guard,
        ]
    )
