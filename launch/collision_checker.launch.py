"""Starts the node, and RViz if asked."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    share = Path(get_package_share_directory("collision_checker"))
    clock = {"use_sim_time": ParameterValue(LaunchConfiguration("use_sim_time"), value_type=bool)}
    common = {
        "namespace": LaunchConfiguration("namespace"),
        # As in Nav2, a robot in a namespace has transforms of its own.
        "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")],
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value="", description="The robot's namespace"),
            DeclareLaunchArgument(
                "params_file",
                default_value=str(share / "launch" / "collision_checker.yaml"),
                description="The node's parameters",
            ),
            DeclareLaunchArgument("use_sim_time", default_value="false", description="Take time from /clock"),
            DeclareLaunchArgument("respawn", default_value="false", description="Restart it if it dies"),
            DeclareLaunchArgument("rviz", default_value="false", description="Also start RViz"),
            # First, because launch leaves what it has started running when it cannot find a package.
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(share / "resource" / "collision_checker.rviz")],
                parameters=[clock],
                condition=IfCondition(LaunchConfiguration("rviz")),
                **common,
            ),
            Node(
                package="collision_checker",
                executable="collision_checker_node",
                name="collision_checker",
                parameters=[LaunchConfiguration("params_file"), clock],
                output="screen",
                respawn=LaunchConfiguration("respawn"),
                respawn_delay=0.5,
                **common,
            ),
        ]
    )
