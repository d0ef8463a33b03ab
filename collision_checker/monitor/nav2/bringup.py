"""What must change in Nav2 for it to ask the checker, and to drive through the guard."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...io.parameters import Parameters
from ..guard import GuardMonitor
from ..monitor import Monitor
from ..parameters import Parameters as Given
from .nodes import GLOBAL_COSTMAP, LOCAL_COSTMAP, Nav2
from .settings import from_nav2
from .validity import PATIENCE

_MONITORED = "cmd_vel_monitored"
_TREES = {"default_nav_to_pose_bt_xml": "", "default_nav_through_poses_bt_xml": "_through_poses"}
_STOCK_TREE = "_w_replanning_and_recovery.xml"
_BEHAVIORS = {"backup": "BackUp", "drive_on_heading": "DriveOnHeading", "spin": "Spin", "wait": "Wait"}
_HUMBLES_PLUGINS = [
    "nav2_drive_on_heading_bt_node",
    "nav2_is_path_valid_condition_bt_node",
    "nav2_reinitialize_global_localization_service_bt_node",
]


@dataclass
class Bringup:
    checker: Parameters
    guard: Parameters | None
    changes: dict[str, Parameters] = field(default_factory=dict)  # by Nav2's node
    remaps: dict[str, str] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)

    def change(self, node: str, values: dict[str, Any]) -> None:
        self.changes.setdefault(node, {}).update(values)


def bring_up(
    nav2: Nav2, trees: Path, own_checker: Parameters, own_guard: Parameters | None, tree: str = ""
) -> Bringup:
    """With a guard unless `own_guard` is None. Raises ValueError if either node could not start."""
    taken = from_nav2(nav2, own_checker, own_guard or {})
    bringup = Bringup(taken.checker, None if own_guard is None else taken.guard)
    Monitor(Given(taken.checker), None)
    bringup.log.append(_listing("The checker", taken.checker, own_checker))
    bringup.remaps["planner_server:is_path_valid"] = "planner_server/is_path_valid"
    _set_trees(bringup, nav2, trees, tree)
    _add_behaviors(bringup, nav2)
    _have_published(bringup, nav2)
    if own_guard is not None:
        if not taken.guard["sources"]:
            raise ValueError("Nav2's parameters name no sensor that the guard can take: give it `sources`")
        GuardMonitor(Given(taken.guard), None)
        _put_guard_last(bringup, nav2, taken.left_to_the_monitor)
        bringup.log += [_listing("The guard", taken.guard, own_guard), *taken.guard_notes]
    return bringup


def _listing(node: str, parameters: Parameters, own: Parameters) -> str:
    lines = [
        f"  {name}: {json.dumps(value)}" + "  (yours)" * (name in own and own[name] == value)
        for name, value in parameters.items()
    ]
    return "\n".join([f"{node} takes:", *lines])


def _set_trees(bringup: Bringup, nav2: Nav2, trees: Path, chosen: str) -> None:
    navigator = nav2["bt_navigator"]
    family = max(name for name in ("humble", "jazzy", "kilted", "lyrical") if name <= nav2.distribution)
    for parameter, suffix in _TREES.items():
        own = navigator.get(parameter, "")
        if chosen and not suffix:
            bringup.change("bt_navigator", {parameter: chosen})
        elif own and not ("nav2_bt_navigator" in own and own.endswith(_STOCK_TREE)):
            bringup.log.append(
                f"Your tree {own} is kept. It asks the checker only where it calls is_path_valid"
            )
        else:
            file = trees / f"{family}{suffix}{'_guarded' * bool(bringup.guard)}.xml"
            bringup.change("bt_navigator", {parameter: str(file)})
    # [ms] Not in the tree: Humble ignores it there, and while the tree waits for us it hears no other server.
    timeout = max(navigator.get("default_server_timeout", 20), round(1000 * PATIENCE))
    bringup.change("bt_navigator", {"default_server_timeout": timeout})
    if bringup.guard or family == "lyrical":
        # [ms] These trees do not load without our services, and our nodes may have to compile.
        bringup.change("bt_navigator", {"wait_for_service_timeout": 600_000})
    if family == "humble" and (plugins := navigator.get("plugin_lib_names", list[str]())):
        bringup.change("bt_navigator", {"plugin_lib_names": list(dict.fromkeys(plugins + _HUMBLES_PLUGINS))})


def _add_behaviors(bringup: Bringup, nav2: Nav2) -> None:
    listed = nav2["behavior_server"].get("behavior_plugins", list(_BEHAVIORS))
    if lacking := [name for name in _BEHAVIORS if name not in listed]:
        package = "nav2_behaviors/" if nav2.distribution <= "iron" else "nav2_behaviors::"
        plugins = {f"{name}.plugin": package + _BEHAVIORS[name] for name in lacking}
        bringup.change("behavior_server", {"behavior_plugins": listed + lacking, **plugins})
        bringup.log.append(f"The behaviour server also loads {', '.join(lacking)}, which our trees use")


def _have_published(bringup: Bringup, nav2: Nav2) -> None:
    """What the checker needs, and Nav2 may keep to itself."""
    for node in (GLOBAL_COSTMAP, LOCAL_COSTMAP):
        if nav2[node].get("publish_frequency", 1.0) <= 0:
            bringup.change(node, {"publish_frequency": 1.0})
            bringup.log.append(f"{node} is set to publish once a second")
    for controller in nav2.controllers() if nav2.distribution < "lyrical" else []:
        if controller.is_a("MPPIController") and not controller.get("visualize", False):
            # Drawing all its candidates would slow it down.
            settings = {"visualize": True, "TrajectoryVisualizer.trajectory_step": 1_000_000}
            bringup.change(
                controller.node, {controller.prefix + key: value for key, value in settings.items()}
            )
            bringup.log.append(f"{controller.prefix}visualize is set, so that MPPI publishes its path")


def _put_guard_last(bringup: Bringup, nav2: Nav2, left_to_the_monitor: list[str]) -> None:
    guard = bringup.guard
    assert guard is not None
    if not nav2.starts_collision_monitor:
        bringup.remaps["velocity_smoother:cmd_vel_smoothed"] = "cmd_vel_smoothed"
        bringup.remaps["behavior_server:cmd_vel"] = "cmd_vel_nav"
        bringup.log += [f"Only your own collision monitor has {what}" for what in left_to_the_monitor]
    elif left_to_the_monitor:
        topics = {"cmd_vel_in_topic": guard["cmd_vel_in_topic"], "cmd_vel_out_topic": _MONITORED}
        bringup.change("collision_monitor", topics)
        guard["cmd_vel_in_topic"] = _MONITORED
        bringup.log.append(
            f"The collision monitor stays before the guard, for {'; '.join(left_to_the_monitor)}"
        )
    else:
        # Nav2's lifecycle manager insists on it, so it runs, with nothing to do.
        bringup.change(
            "collision_monitor", {"cmd_vel_in_topic": "~/unused_in", "cmd_vel_out_topic": "~/unused_out"}
        )
        bringup.log.append("The guard takes the place of the collision monitor")
    for server in ("docking_server", "following_server"):
        bringup.remaps[f"{server}:cmd_vel"] = guard["cmd_vel_in_topic"]
    if nav2["docking_server"].has("dock_plugins") and not any(
        key.endswith(".exclusion_zones") for key in guard
    ):
        bringup.log.append(
            "Docking goes through the guard, which stops short of a dock that has no exclusion zone"
        )
