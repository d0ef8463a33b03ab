"""Our nodes' parameters, from Nav2's."""

import math
from typing import Any, NamedTuple

from ...io.parameters import Parameters
from ...io.robots import size_in
from ..guard.settings import GUARD_MARGIN, GuardSettings
from .collision_monitor import sensors_of
from .nodes import GLOBAL_COSTMAP, LOCAL_COSTMAP, Nav2, Section

_AS_A_CONTROLLER_DRIVES: Parameters = {
    "transform_tolerance": 0.5,
    "local_plan_topics": [
        "received_global_plan",
        "transformed_global_plan",
        "controller_server/transformed_global_plan",
    ],
    "from_robot": True,
    "heading": "auto",
    "heading_window": 0.6,
    "max_deviation": 1.0,
    "start": "leave",
    "serve_is_path_valid": True,
}
"""launch/nav2.yaml gives the reason for each."""

_STOCK_PADDING = 0.01

_PURE_PURSUIT = "RegulatedPurePursuitController"
_BRAKING_AT_THE_GOAL = 0.05
"""Metres. Regulated Pure Pursuit stops to turn as soon as it is within the goal checker's tolerance."""

_SIZE = ("footprint", "robot_radius", "footprint_topic", "published_padding")


class FromNav2(NamedTuple):
    checker: Parameters
    guard: Parameters
    left_to_the_monitor: list[str]  # what Nav2's collision monitor does, and the guard would not
    guard_notes: list[str]


def from_nav2(nav2: Nav2, own_checker: Parameters, own_guard: Parameters) -> FromNav2:
    """The user's own parameters for our nodes override what is taken. Raises ValueError."""
    sensors = sensors_of(nav2)
    checker = _size(nav2) | _AS_A_CONTROLLER_DRIVES | _start(nav2) | _goal(nav2) | _costmaps(nav2)
    if checker.get("published_padding", 0.0) > _STOCK_PADDING:
        checker["margin"] = checker["published_padding"]  # the user has asked for that room
    guard = _overridden(_size(nav2) | _base(nav2) | _twists(nav2) | sensors.parameters, own_guard)
    heard = {_listens_to(guard, name) for name in guard["sources"]}
    left = sensors.left + [
        f"the source '{name}', which your guard's parameters leave out"
        for name in sensors.of_the_monitor
        if _listens_to(sensors.parameters, name) not in heard
    ]
    return FromNav2(_overridden(checker, own_checker), guard, left, sensors.notes)


def gives_size(parameters: Parameters) -> bool:
    return bool(size_in(parameters) or parameters.get("footprint_topic"))


def _listens_to(parameters: Parameters, source: str) -> str:
    return str(parameters.get(f"{source}.topic", source)).lstrip("/")


def _overridden(taken: Parameters, own: Parameters) -> Parameters:
    has_size = gives_size(own)
    unused = set(taken["sources"]) - set((taken | own)["sources"])
    kept = {
        name: value
        for name, value in taken.items()
        if name.rpartition(".")[0] not in unused and not (has_size and name in _SIZE)
    }
    return kept | {name: value for name, value in own.items() if has_size or name not in _SIZE}


def _size(nav2: Nav2) -> Parameters:
    """The local costmap's, which is also the controller's and the collision monitor's."""
    costmap, published = nav2[LOCAL_COSTMAP], {"footprint_topic": "local_costmap/published_footprint"}
    if not (size := size_in(costmap.given)):
        return published
    return size | published | {"published_padding": costmap.get("footprint_padding", _STOCK_PADDING)}


def _start(nav2: Nav2) -> Parameters:
    """By the controller that is the first to turn on the spot."""

    def angle(controller: Section) -> float:
        if controller.is_a(_PURE_PURSUIT) and controller.get("use_rotate_to_heading", True):
            return controller.get("rotate_to_heading_min_angle", 0.785)
        if controller.get("plugin", "").endswith("MPPIController"):
            return math.pi / 2
        return controller.get("angular_dist_threshold", 0.785)  # as a rotation shim has it

    return {"pull_away_angle": min(math.pi / 2, *map(angle, nav2.controller_plugins() + nav2.controllers()))}


def _goal(nav2: Nav2) -> Parameters:
    """By the goal checker and the controller that take the robot farthest."""
    server = nav2["controller_server"]
    checkers = [server.part(name) for name in server.get("goal_checker_plugins", ["goal_checker"])]
    xy = min(checker.get("xy_goal_tolerance", 0.25) for checker in checkers)
    yaw = min(
        math.pi if checker.is_a("PositionGoalChecker") else checker.get("yaw_goal_tolerance", 0.25)
        for checker in checkers
    )
    stops_to_turn = all(
        controller.is_a(_PURE_PURSUIT) and controller.get("use_rotate_to_heading", True)
        for controller in nav2.controllers()
    )
    overshoot = min(_BRAKING_AT_THE_GOAL, xy)
    if not stops_to_turn:  # It steers to the goal's pose, whatever the goal checker would take.
        overshoot, yaw = xy, min(yaw, 3.0)
    return {"xy_goal_tolerance": xy, "yaw_goal_tolerance": yaw, "goal_overshoot": overshoot}


def _costmaps(nav2: Nav2) -> Parameters:
    whole, server = nav2[GLOBAL_COSTMAP], nav2["planner_server"]
    planners = [server.part(name) for name in server.get("planner_plugins", ["GridBased"])]
    is_unknown_free = any(planner.get("allow_unknown", True) for planner in planners)
    parameters: dict[str, Any] = {
        "global_frame": whole.get("global_frame", "map"),
        "robot_base_frame": nav2[LOCAL_COSTMAP].get("robot_base_frame", "base_link"),
        "odom_frame": _odom_frame(nav2),
        "sources": ["global_costmap", "local_costmap"],
    }
    for name, node, unknown, outside in (
        ("global_costmap", whole, is_unknown_free, whole.get("rolling_window", False)),
        ("local_costmap", nav2[LOCAL_COSTMAP], True, True),
    ):
        settings: dict[str, Any] = {"type": "costmap", "topic": f"{name}/costmap", "cell_shape": "center"}
        settings["unknown"] = "free" if unknown else "blocked"
        settings["outside"] = "free" if outside else "blocked"
        rate = min(node.get("publish_frequency", 1.0), node.get("update_frequency", 5.0))
        if 0 < rate < 0.6:
            settings["timeout"] = 3 / rate  # a costmap may skip a cycle
        parameters |= {f"{name}.{key}": value for key, value in settings.items()}
    return parameters


def _odom_frame(nav2: Nav2) -> str:
    local, whole = (nav2[costmap].get("global_frame", "map") for costmap in (LOCAL_COSTMAP, GLOBAL_COSTMAP))
    return nav2["collision_monitor"].get("odom_frame_id", "odom" if local == whole else local)


def _base(nav2: Nav2) -> Parameters:
    costmap, monitor = nav2[LOCAL_COSTMAP], nav2["collision_monitor"]
    # Nav2's stock files say /odom in places where nothing needs it, even for a robot in a namespace.
    topics = (nav2[name].get("odom_topic", "odom") for name in ("controller_server", "bt_navigator"))
    parameters: dict[str, Any] = {
        "global_frame": _odom_frame(nav2),
        "odom_frame": _odom_frame(nav2),
        # The monitor's heights are above its own frame.
        "robot_base_frame": (
            monitor.get("base_frame_id", "base_footprint")
            if monitor.has("observation_sources")
            else costmap.get("robot_base_frame", "base_link")
        ),
        "odom_topic": next((topic for topic in topics if topic.lstrip("/") != "odom"), "odom"),
        "margin": max(GUARD_MARGIN, costmap.get("footprint_padding", _STOCK_PADDING)),
    }
    # By the names that are only defaults, so that either name in the user's own file overrides them.
    *linear, angular = map(abs, nav2["velocity_smoother"].get("max_decel", [-2.5, 0.0, -3.2]))
    parameters["acceleration"] = min(filter(None, [GuardSettings.acceleration, *linear[:2]]))
    parameters["angular_acceleration"] = min(filter(None, [GuardSettings.angular_acceleration, angular]))
    for controller in nav2.controllers():
        model = controller.part(name := controller.get("motion_model", ""))
        if name == "Ackermann":
            parameters["minimum_turning_radius"] = controller.get("AckermannConstraints.min_turning_r", 0.2)
        elif model.is_a("AckermannMotionModel"):
            parameters["minimum_turning_radius"] = model.get("min_turning_r", 0.2)
    return parameters


def _twists(nav2: Nav2) -> Parameters:
    monitor, name = nav2["collision_monitor"], "enable_stamped_cmd_vel"
    if not nav2.starts_collision_monitor:
        return {"cmd_vel_in_topic": "cmd_vel_smoothed", "cmd_vel_out_topic": "cmd_vel", name: False}
    return {
        "cmd_vel_in_topic": monitor.get("cmd_vel_in_topic", "cmd_vel_smoothed"),
        "cmd_vel_out_topic": monitor.get("cmd_vel_out_topic", "cmd_vel"),
        name: monitor.get(name, nav2["velocity_smoother"].get(name, nav2.distribution >= "kilted")),
    }
