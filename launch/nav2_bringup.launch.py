"""Starts stock Nav2, which then drives only along plans that the checker has proved free.

Our nodes are set up from Nav2's parameters. Any other argument, such as `map`, goes to bringup_launch.py.
"""

import functools
import json
import os
import tempfile
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import get_launch_description_from_python_launch_file
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetRemap
from launch_ros.descriptions import ParameterFile

from collision_checker.io.parameters import Parameters, read_parameters, read_sections
from collision_checker.monitor.nav2.bringup import bring_up
from collision_checker.monitor.nav2.nodes import Nav2
from collision_checker.ros.dds import quick_heartbeats
from launch import Action, LaunchContext, LaunchDescription

OURS = Path(get_package_share_directory("collision_checker"), "launch")
NAV2 = Path(get_package_share_directory("nav2_bringup"))
STOCK = NAV2 / "launch" / "bringup_launch.py"


def generate_launch_description() -> LaunchDescription:
    arguments = [
        ("params_file", NAV2 / "params" / "nav2_params.yaml", "Nav2's parameters"),
        ("checker_params_file", "", "Parameters of the checker that override what it takes from Nav2's"),
        ("tree", "", "The behaviour tree of NavigateToPose, if not ours or the one in Nav2's parameters"),
        ("guard", "false", "Put the velocity guard in the place of Nav2's collision monitor"),
        ("guard_params_file", "", "Parameters of the guard that override what it takes from Nav2's"),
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
    namespace = given["namespace"].strip("/")
    text = Path(given["params_file"]).read_text(encoding="utf-8-sig")
    text = text.replace("<robot_namespace>", f"/{namespace}" if namespace else "")
    document = yaml.safe_load(text)
    # As Nav2 does: with its own arguments declared, and with no comments left.
    for entity in get_launch_description_from_python_launch_file(str(STOCK)).entities:
        if isinstance(entity, DeclareLaunchArgument):
            entity.execute(context)
    # Its file is deleted with it.
    substituted = ParameterFile(_saved(yaml.safe_dump(document)), allow_substs=True)
    nav2 = Nav2(read_sections(substituted.evaluate(context)), os.environ["ROS_DISTRO"], namespace)

    def own(node: str, argument: str) -> Parameters:
        if not given[argument]:
            return nav2.written_for(node)
        return nav2.written_for(node) | read_parameters(Path(given[argument]), f"{namespace}/{node}")

    has_guard = IfCondition(LaunchConfiguration("guard")).evaluate(context)
    own_guard = own("velocity_guard", "guard_params_file") if has_guard else None
    own_checker = own("collision_checker", "checker_params_file")
    bringup = bring_up(nav2, OURS / "behavior_trees", own_checker, own_guard, given["tree"])

    # Not Nav2's RewrittenYaml, which on Humble cannot add a parameter.
    for node, values in bringup.changes.items():
        path = [*node.split("/"), "ros__parameters"]
        functools.reduce(lambda section, key: section.setdefault(key, {}), path, document).update(values)
    arguments = {"params_file": _saved(yaml.safe_dump(document)), "use_namespace": str(bool(namespace))}
    remaps = [SetRemap(*remap) for remap in bringup.remaps.items()]
    nodes = {"collision_checker": bringup.checker, "velocity_guard": bringup.guard}
    return [
        *(LogInfo(msg=line) for line in bringup.log),
        GroupAction([*remaps, _include(STOCK, **arguments)]),
        *(_restarting(node, parameters) for node, parameters in nodes.items() if parameters),
    ]


def _restarting(node: str, parameters: Parameters) -> Action:
    # JSON is YAML in which each string is quoted, and so stays a string.
    file = _saved(json.dumps({"/**": {"ros__parameters": parameters}}, ensure_ascii=False, indent=2))
    # UDP would lose most of a large cloud that is not sent reliably.
    has_cloud = any(parameters.get(f"{source}.type") == "pointcloud" for source in parameters["sources"])
    profile = [SetEnvironmentVariable(*item) for item in quick_heartbeats(by_udp=not has_cloud).items()]
    return GroupAction([*profile, _include(OURS / f"{node}.launch.py", params_file=file, respawn="true")])


def _saved(text: str) -> str:
    """Beside the launch's log."""
    with tempfile.NamedTemporaryFile("wb", suffix=".yaml", dir=launch_config.log_dir, delete=False) as file:
        file.write(text.encode())
    return file.name


def _include(file: Path, **arguments: str) -> Action:
    return IncludeLaunchDescription(str(file), launch_arguments=arguments.items())
