"""What matters to us in the parameter file that each distribution of Nav2 ships."""

from pathlib import Path

from collision_checker.monitor.nav2.bringup import bring_up
from collision_checker.monitor.nav2.nodes import Nav2

DISTRIBUTIONS = ["humble", "jazzy", "kilted", "lyrical"]
LOCAL, GLOBAL = "local_costmap/local_costmap", "global_costmap/global_costmap"
MPPI = "nav2_mppi_controller::MPPIController"
PURE_PURSUIT = "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
LONG = "[[0.4, 0.25], [-0.4, 0.25], [-0.4, -0.25], [0.4, -0.25]]"


def stock(distribution="jazzy", namespace="", **changes):
    """Each change is a node's name and its parameters. `local` and `whole` are the costmaps."""
    root = "/" * (distribution <= "jazzy")
    nodes = {
        "bt_navigator": {"odom_topic": f"{root}odom", "default_server_timeout": 20},
        "controller_server": {
            "goal_checker_plugins": ["general"],
            "general.xy_goal_tolerance": 0.25,
            "general.yaw_goal_tolerance": 0.25,
            "FollowPath.plugin": "dwb_core::DWBLocalPlanner" if distribution == "humble" else MPPI,
            "FollowPath.visualize": True,
        },
        LOCAL: {
            "robot_radius": 0.22,
            "rolling_window": True,
            "plugins": ["voxel_layer", "inflation_layer"],
            "voxel_layer.observation_sources": "scan",
            "voxel_layer.scan.topic": f"{root}scan",
        },
        GLOBAL: {"robot_radius": 0.22, "update_frequency": 1.0},
        "planner_server": {"GridBased.allow_unknown": True},
        "velocity_smoother": {"max_decel": [-2.5, 0.0, -3.2]},
    }
    if distribution != "humble":
        nodes["collision_monitor"] = {
            "base_frame_id": "base_footprint",
            "source_timeout": 1.0,
            "polygons": ["approach"],
            "approach.type": "polygon",
            "approach.action_type": "approach",
            "approach.footprint_topic": f"{root}local_costmap/published_footprint",
            "observation_sources": ["scan"],
            "scan.min_height": 0.15,
            "scan.max_height": 2.0,
        }
    for name, values in changes.items():
        nodes.setdefault({"local": LOCAL, "whole": GLOBAL}.get(name, name), {}).update(values)
    return Nav2({f"/{name}": values for name, values in nodes.items()}, distribution, namespace)


def brought_up(nav2, checker=None, guard=None, **options):
    return bring_up(nav2, Path("trees"), checker or {}, None if guard is False else guard or {}, **options)
