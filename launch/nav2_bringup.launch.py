"""Starts stock Nav2, which then drives only along plans that the checker has proved free.

Any other argument, such as `map`, goes to nav2_bringup's bringup_launch.py.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetParameter, SetRemap

from launch import Action, LaunchContext, LaunchDescription

OURS = Path(get_package_share_directory("collision_checker"), "launch")
NAV2 = Path(get_package_share_directory("nav2_bringup"))
DISTRIBUTION = os.environ["ROS_DISTRO"]  # their names are in alphabetical order


def generate_launch_description() -> LaunchDescription:
    tree = max(file for file in (OURS / "behavior_trees").glob("*.xml") if file.stem <= DISTRIBUTION)
    arguments = [
        ("params_file", NAV2 / "params" / "nav2_params.yaml", "Nav2's parameters"),
        ("checker_params_file", OURS / "nav2.yaml", "The checker's parameters"),
        ("tree", tree, "The behaviour tree of NavigateToPose"),
        ("guard", "false", "Put the velocity guard in the place of Nav2's collision monitor"),
        ("guard_params_file", OURS / "nav2_guard.yaml", "The guard's parameters"),
        ("namespace", "", "The robot's namespace"),
    ]
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(name, default_value=str(v), description=d) for name, v, d in arguments),
            OpaqueFunction(function=_bring_up),
        ]
    )


def _bring_up(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    # Not Nav2's RewrittenYaml, which on Humble cannot add a parameter.
    parameters = yaml.safe_load(Path(given["params_file"]).read_bytes())

    def change(node: str, **values: Any) -> None:
        parameters.setdefault(node, {}).setdefault("ros__parameters", {}).update(values)

    # [ms] Not in the tree: Humble ignores it there, and while the tree waits for us it hears no other server.
    change("bt_navigator", default_nav_to_pose_bt_xml=given["tree"], default_server_timeout=500)
    if DISTRIBUTION >= "lyrical":
        # [ms] Its tree does not load without our service, and we may have to compile the kernels.
        change("bt_navigator", wait_for_service_timeout=600_000)
    remaps = [SetRemap("planner_server:is_path_valid", "planner_server/is_path_valid")]
    serving = SetParameter("serve_is_path_valid", True)
    ours = [_restarting("collision_checker.launch.py", given["checker_params_file"], serving)]

    if IfCondition(LaunchConfiguration("guard")).evaluate(context):
        # Nav2's lifecycle manager insists on the collision monitor, so it runs, with nothing to do.
        change("collision_monitor", cmd_vel_in_topic="~/unused_in", cmd_vel_out_topic="~/unused_out")
        # Humble has no monitor, and these two would drive the base themselves.
        remaps.append(SetRemap("velocity_smoother:cmd_vel_smoothed", "cmd_vel_smoothed"))
        remaps.append(SetRemap("behavior_server:cmd_vel", "cmd_vel_nav"))
        stamped = SetParameter("enable_stamped_cmd_vel", DISTRIBUTION >= "kilted")
        ours.append(_restarting("velocity_guard.launch.py", given["guard_params_file"], stamped))

    with tempfile.NamedTemporaryFile("w", suffix=".yaml", dir=launch_config.log_dir, delete=False) as file:
        yaml.safe_dump(parameters, file, sort_keys=False)
    arguments = {"params_file": file.name, "use_namespace": str(bool(given["namespace"]))}
    return [GroupAction([*remaps, _include(NAV2 / "launch" / "bringup_launch.py", **arguments)]), *ours]


def _restarting(file: str, params_file: str, *settings: Action) -> Action:
    return GroupAction([*settings, _include(OURS / file, params_file=params_file, respawn="true")])


def _include(file: Path, **arguments: str) -> Action:
    return IncludeLaunchDescription(str(file), launch_arguments=arguments.items())
