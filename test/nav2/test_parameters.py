"""From Nav2's parameters to ours."""

import os
from pathlib import Path

import pytest

from collision_checker.io.parameters import read_parameters, read_sections
from collision_checker.monitor.nav2.nodes import Nav2

from ..pages import ROOT
from .stock import DISTRIBUTIONS, GLOBAL, LONG, MPPI, PURE_PURSUIT, brought_up, stock

SQUARE = "[[0, 0], [1, 0], [1, 1], [0, 1]]"


def with_source(**settings):
    named = {f"extra.{key}": value for key, value in settings.items()}
    return {"observation_sources": ["scan", "extra"], "extra.topic": "more", **named}


def keeps_the_monitor(bringup):
    monitor = bringup.changes["collision_monitor"]
    return monitor["cmd_vel_out_topic"] == bringup.guard["cmd_vel_in_topic"]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("is_real", [False, True])
def test_a_stock_robot_needs_no_file_of_ours(distribution, is_real):
    nav2 = stock(distribution)
    if is_real:
        if "NAV2_PARAMS" not in os.environ:
            pytest.skip("NAV2_PARAMS names no folder with Nav2's own files, as humble.yaml and so on")
        nav2 = Nav2(read_sections(Path(os.environ["NAV2_PARAMS"], f"{distribution}.yaml")), distribution)
    bringup = brought_up(nav2)
    checker, guard = bringup.checker, bringup.guard
    assert checker["robot_radius"] == guard["robot_radius"] == 0.22
    assert (checker["xy_goal_tolerance"], checker["goal_overshoot"]) == (0.25, 0.25)
    (lidar,) = guard["sources"]
    assert (guard[f"{lidar}.topic"].lstrip("/"), guard["odom_topic"]) == ("scan", "odom")
    assert not {f"{lidar}.min_height", f"{lidar}.empty_is_clear"} & {key for key in guard if guard[key]}
    assert (guard["cmd_vel_in_topic"], guard["cmd_vel_out_topic"]) == ("cmd_vel_smoothed", "cmd_vel")
    assert guard["enable_stamped_cmd_vel"] == (distribution >= "kilted")
    assert distribution == "humble" or not keeps_the_monitor(bringup)
    assert (
        bringup.remaps["docking_server:cmd_vel"]
        == bringup.remaps["following_server:cmd_vel"]
        == "cmd_vel_smoothed"
    )
    navigator = bringup.changes["bt_navigator"]
    assert navigator["default_nav_through_poses_bt_xml"] == f"trees/{distribution}_through_poses_guarded.xml"
    assert "robot_radius: 0.22" in bringup.log[0]


def test_the_shipped_file_says_the_same_but_for_what_it_cannot_know():
    shipped = read_parameters(ROOT / "launch" / "nav2.yaml", "/collision_checker")
    taken = brought_up(stock()).checker
    assert {name for name in shipped if shipped[name] != taken[name]} == {"goal_overshoot", "pull_away_angle"}


def test_without_the_guard_nav2s_commands_go_as_they_did():
    bringup = brought_up(stock(), guard=False)
    assert bringup.guard is None and set(bringup.changes) == {"bt_navigator"}
    assert list(bringup.remaps) == ["planner_server:is_path_valid"]
    assert bringup.changes["bt_navigator"]["default_nav_to_pose_bt_xml"] == "trees/jazzy.xml"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"local": {"footprint": LONG}}, {"footprint": LONG, "robot_radius": None}),
        ({"local": {"robot_radius": 0.0}}, {"robot_radius": None, "published_padding": None}),
        ({"local": {"footprint": "[]"}}, {"footprint": None, "robot_radius": 0.22}),
        ({"planner_server": {"GridBased.allow_unknown": False}}, {"global_costmap.unknown": "blocked"}),
        ({"local": {"footprint_padding": 0.1}}, {"margin": 0.1}),
        ({"controller_server": {"general.yaw_goal_tolerance": 6.28}}, {"yaw_goal_tolerance": 3.0}),
        (
            {"controller_server": {"FollowPath.plugin": "Shim", "FollowPath.primary_controller": MPPI}},
            {"pull_away_angle": 0.785},
        ),
        ({"whole": {"rolling_window": True}}, {"global_costmap.outside": "free"}),
        ({"whole": {"publish_frequency": 0.1}}, {"global_costmap.timeout": 30.0}),
        ({"controller_server": {"FollowPath.plugin": PURE_PURSUIT}}, {"goal_overshoot": 0.05}),
        ({"controller_server": {"FollowPath.primary_controller": PURE_PURSUIT}}, {"goal_overshoot": 0.05}),
        (
            {
                "controller_server": {
                    "FollowPath.plugin": PURE_PURSUIT,
                    "FollowPath.use_rotate_to_heading": False,
                }
            },
            {"goal_overshoot": 0.25},
        ),
        (
            {
                "controller_server": {
                    "goal_checker_plugins": ["general", "fine"],
                    "fine.xy_goal_tolerance": 0.03,
                }
            },
            {"xy_goal_tolerance": 0.03},
        ),
    ],
)
def test_what_the_checker_takes(changes, expected):
    checker = brought_up(stock(**changes)).checker
    assert {name: checker.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            {"velocity_smoother": {"max_decel": [-0.8, -0.5, -9]}},
            {"acceleration": 0.5, "angular_acceleration": 2},
        ),
        ({"collision_monitor": {"enable_stamped_cmd_vel": True}}, {"enable_stamped_cmd_vel": True}),
        ({"**": {"enable_stamped_cmd_vel": True}}, {"enable_stamped_cmd_vel": True}),
        ({"collision_monitor": {"cmd_vel_out_topic": "base/cmd_vel"}}, {"cmd_vel_out_topic": "base/cmd_vel"}),
        ({"bt_navigator": {"odom_topic": "odometry/filtered"}}, {"odom_topic": "odometry/filtered"}),
        ({"local": {"footprint_padding": 0.1}}, {"margin": 0.1}),
        ({"local": {"global_frame": "odom_combined"}}, {"global_frame": "odom_combined"}),
        (
            {"collision_monitor": {"scan.type": "range", "scan.topic": "sonar"}},
            {"sources": ["scan", "scan_1"]},
        ),
        ({"controller_server": {"FollowPath.motion_model": "Ackermann"}}, {"minimum_turning_radius": 0.2}),
        (
            {"collision_monitor": with_source(type="pointcloud", max_height=1, source_timeout=0.3)},
            {"extra.topic": "more", "extra.min_height": 0.05, "extra.max_height": 1, "extra.timeout": 0.3},
        ),
        ({"collision_monitor": with_source(type="range", source_timeout=0)}, {"extra.required": False}),
        ({"collision_monitor": with_source(type="polygon")}, {"extra.type": "polygon_instance"}),
        (
            {
                "collision_monitor": {
                    "scan.exclusion_zones": ["dock"],
                    "dock.points": SQUARE,
                    "dock.frame_id": "map",
                }
            },
            {"scan.exclusion_zones": ["dock"], "dock.points": SQUARE, "scan.self_filter": None},
        ),
        (
            {
                "collision_monitor": {
                    "scan.exclusion_zones": ["mast"],
                    "mast.points": SQUARE,
                    "mast.enabled": True,
                }
            },
            {"mast.enabled": True, "scan.self_filter": True},
        ),
    ],
)
def test_what_the_guard_takes(changes, expected):
    bringup = brought_up(stock(**changes))
    assert {name: bringup.guard.get(name) for name in expected} == expected
    assert not keeps_the_monitor(bringup)


@pytest.mark.parametrize(
    ("monitor", "own", "words"),
    [
        (with_source(type="costmap"), {}, "'extra', which is of the type costmap"),
        (with_source(enabled=False), {}, "'extra'"),
        (with_source(type="pointcloud", use_global_height=True), {}, "use_global_height"),
        (with_source(type="pointcloud", transport_type="zstd"), {}, "zstd"),
        (with_source(), {"sources": ["scan"], "cmd_vel_in_topic": "cmd_vel_smoothed"}, "leave out"),
        ({"polygons": ["approach", "near"], "near.action_type": "stop"}, {}, "the stop zone 'near'"),
        ({"polygons": ["near"], "near.action_type": "slowdown"}, {}, "the slowdown zone 'near'"),
        ({"approach.points": SQUARE}, {}, "the approach zone"),
    ],
)
def test_the_monitor_stays_for_what_the_guard_cannot_do(monitor, own, words):
    bringup = brought_up(stock(collision_monitor=monitor), guard=own)
    assert keeps_the_monitor(bringup) and words in "\n".join(bringup.log)
    assert bringup.changes["collision_monitor"]["cmd_vel_in_topic"] == "cmd_vel_smoothed"
    assert bringup.remaps["docking_server:cmd_vel"] == bringup.guard["cmd_vel_in_topic"]


@pytest.mark.parametrize(
    ("monitor", "words"),
    [
        (
            {"scan.exclusion_zones": ["z"], "z.points": SQUARE, "z.max_height": 0.3},
            "remove the zone's min_height",
        ),
        ({"source_timeout": "1 s"}, "collision_monitor's source_timeout must be"),
    ],
)
def test_it_refuses_to_start_what_would_not_run(monitor, words):
    with pytest.raises(ValueError, match=words):
        brought_up(stock(collision_monitor=monitor))


def test_our_own_files_override_also_by_their_other_names():
    nav2 = stock(local={"footprint": LONG}, velocity_smoother={"max_decel": [-0.8, 0.0, -1.0]})
    bringup = brought_up(nav2, {"robot_radius": 0.5, "margin": 0.1}, {"acceleration": 0.3, "footprint": ""})
    assert not {"footprint", "footprint_topic"} & set(bringup.checker)
    assert "margin: 0.1  (yours)" in bringup.log[0]
    assert (bringup.guard["acceleration"], bringup.guard["footprint"]) == (0.3, LONG)


@pytest.mark.parametrize("name", ["nav2.yaml", "nav2_guard.yaml", "velocity_guard.yaml"])
def test_a_released_file_still_serves_as_ours(name):
    node = "velocity_guard" if "guard" in name else "collision_checker"
    own = read_parameters(ROOT / "test" / "released" / "format_2" / name, node)
    bringup = brought_up(stock(), **{node.partition("_")[2]: own})
    given = bringup.guard if "guard" in name else bringup.checker
    assert {key for key in own if own[key] and given[key] != own[key]} == set()


def test_a_wildcard_in_nav2s_file_is_not_for_our_nodes():
    nav2 = stock(**{"**": {"global_frame": "map"}, "**/velocity_guard": {"margin": 0.1}})
    assert nav2.written_for("velocity_guard") == {"margin": 0.1}


def test_a_users_own_tree_is_kept_unless_another_is_asked_for():
    nav2 = stock(bt_navigator={"default_nav_to_pose_bt_xml": "/robot/mine.xml"})
    bringup = brought_up(nav2)
    assert "default_nav_to_pose_bt_xml" not in bringup.changes["bt_navigator"]
    assert "Your tree /robot/mine.xml is kept" in "\n".join(bringup.log)
    assert brought_up(nav2, tree="b.xml").changes["bt_navigator"]["default_nav_to_pose_bt_xml"] == "b.xml"


@pytest.mark.parametrize("prefix", ["FollowPath.", "FollowPath.primary_controller."])
def test_nav2_is_made_to_publish_what_the_checker_needs(prefix):
    quiet = {f"{prefix}plugin": MPPI, f"{prefix}visualize": False}
    changes = brought_up(stock(controller_server=quiet, whole={"publish_frequency": 0.0})).changes
    assert changes["controller_server"][f"{prefix}visualize"] and changes[GLOBAL]["publish_frequency"] == 1


def test_the_behaviours_that_our_trees_use_are_loaded():
    changes = brought_up(stock(behavior_server={"behavior_plugins": ["spin", "backup", "wait"]})).changes
    assert changes["behavior_server"] == {
        "behavior_plugins": ["spin", "backup", "wait", "drive_on_heading"],
        "drive_on_heading.plugin": "nav2_behaviors::DriveOnHeading",
    }


def test_without_a_monitor_the_guard_has_the_costmaps_lidar_and_frame():
    guard = brought_up(stock("humble", **{"**": {"use_sim_time": True}})).guard
    assert (guard["sources"], guard["robot_base_frame"]) == (["scan"], "base_link")


def test_no_lidar_is_invented():
    nav2 = stock("humble", local={"voxel_layer.scan.data_type": "PointCloud2"})
    assert brought_up(nav2, guard=False).checker
    with pytest.raises(ValueError, match="no sensor that the guard can take"):
        brought_up(nav2)
