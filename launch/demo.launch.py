"""Plays the warehouse demo and exits. With rviz:=true it goes slowly, shows the guard, and takes clicks."""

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

_FOLDER = Path(get_package_share_directory("collision_checker"), "launch")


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
    guard = Node(
        package="collision_checker",
        executable="velocity_guard",
        namespace=LaunchConfiguration("namespace"),
        parameters=[str(_FOLDER / "demo.yaml")],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
    )
    return [demo, guard] if is_watched else [demo]


def generate_launch_description() -> LaunchDescription:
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
                str(_FOLDER / "collision_checker.launch.py"),
                launch_arguments={"params_file": str(_FOLDER / "demo.yaml"), "use_sim_time": "false"}.items(),
            ),
            OpaqueFunction(function=_demo),
        ]
    )
