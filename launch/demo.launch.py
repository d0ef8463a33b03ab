"""Plays the warehouse demo and exits. With rviz:=true it goes slowly, then takes clicks and goals."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.event_handlers import OnProcessExit
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription


def _demo(context: LaunchContext) -> list[Node]:
    is_watched = IfCondition(LaunchConfiguration("rviz")).evaluate(context)
    demo = Node(
        package="collision_checker",
        executable="collision_checker_demo",
        namespace=LaunchConfiguration("namespace"),
        arguments=["--interactive"] if is_watched else [],
        output="screen",
        output_format="{line}",
    )
    return [demo]


def generate_launch_description() -> LaunchDescription:
    folder = Path(get_package_share_directory("collision_checker"), "launch")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "namespace",
                default_value="demo",
                description="Keeps the demo's map and plan from a real robot",
            ),
            # When one ends, be it the demo, the node or RViz, so do the others.
            RegisterEventHandler(OnProcessExit(on_exit=[Shutdown()])),
            IncludeLaunchDescription(
                str(folder / "collision_checker.launch.py"),
                launch_arguments={"params_file": str(folder / "demo.yaml"), "use_sim_time": "false"}.items(),
            ),
            OpaqueFunction(function=_demo),
        ]
    )
