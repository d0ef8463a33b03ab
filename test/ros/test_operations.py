"""Starting, diagnostics, logs, namespaces and load."""

import re
import signal
import time
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.serialization import serialize_message
from std_msgs.msg import Bool

from collision_checker.monitor.settings import Settings
from collision_checker.monitor.source_settings import SourceSettings
from collision_checker.msg import ObstacleArray, PathResult
from collision_checker.srv import CheckPath

from .harness import COLLISION, FREE, PATIENCE, RELIABLE, UNKNOWN
from .messages import box, nanoseconds, obstacle, obstacles, path

AISLE = [(0, 0, 0), (10, 0, 0)]


@pytest.fixture(scope="module")
def node(start_node_for_module):
    return start_node_for_module(
        robot_radius=0.25, source_timeout=0, odom_topic="odom", obstacles={"threshold": 1}
    )


def hidden(package):
    return f"import sys; sys.modules[{package!r}] = None"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"robot_radius": 0}, "set footprint"),
        ({"margins": 0.4}, "did you mean 'margin'?"),
        ({"margin": "wide"}, "margin must be a number"),
        ({"footprint": [0.3, 0.2]}, "-p 'footprint:=\"[["),
        ({"obstacles": {"topic": "my topic"}}, "my topic"),
        ({"sources": ["lidar"]}, "lidar.type must be one of obstacle_array"),
        ({"sources": ["site"], "site": {"type": "file", "file": "no.yaml"}}, "site.file must name"),
        (
            {
                "sources": ["seen"],
                "seen": {"type": "costmap_converter"},
                "prelude": hidden("costmap_converter_msgs"),
            },
            "source 'seen' needs costmap_converter_msgs",
        ),
        ({"serve_is_path_valid": True, "prelude": hidden("nav2_msgs")}, "needs nav2_msgs"),
    ],
)
def test_bad_settings_stop_the_start_and_say_what_to_change(start_node, options, words):
    assert words in start_node(wait=False, **{"robot_radius": 0.25, **options}).failure()


def test_a_footprint_without_quotes_is_explained(start_node, tmp_path):
    (tmp_path / "robot.yaml").write_text(
        "/**:\n  ros__parameters:\n    footprint: [[0, 0], [1, 0], [0, 1]]\n"
    )
    assert "put it in quotes" in start_node(wait=False, params_file=tmp_path / "robot.yaml").failure()


def test_parameters_that_do_not_apply_are_warned_of(node):
    assert "do not apply: obstacles.threshold, odom_topic\n" in node.log


def test_an_empty_footprint_in_a_request_does_not_fall_back_to_the_nodes_radius(node):
    node.publish("obstacles", obstacles())
    assert node.check_path(AISLE, footprint="[]").reason_code == PathResult.REASON_BAD_REQUEST
    assert node.check_path(AISLE, footprint="[]", robot_radius=0.0).free


def test_every_parameter_is_described_and_in_the_manual(node):
    names = node.call("~/list_parameters", ListParameters, ListParameters.Request()).result.names
    ours = [name for name in names if name not in ("use_sim_time", "start_type_description_service")]
    described = node.call("~/describe_parameters", DescribeParameters, DescribeParameters.Request(names=ours))
    assert {"margin", "obstacle_polygon.lifetime"} <= set(ours)
    assert all(item.description and item.additional_constraints for item in described.descriptors)
    manual = "".join(
        (Path(__file__).parents[2] / "docs" / page).read_text() for page in ("node.md", "sources.md")
    )
    documented = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]+", manual, re.MULTILINE))))
    assert {*Settings.names(), *SourceSettings.names()} <= documented
    assert {name for name in dir(PathResult) if name.startswith("REASON_")} - {"REASON_NONE"} <= documented


def test_diagnostics_give_each_sources_health_and_the_verdict(node):
    node.plan(AISLE)
    publisher = node.publisher("obstacles", ObstacleArray)
    timer = node.client.create_timer(
        0.1, lambda: publisher.publish(obstacles(obstacle(box(5, 0), id="pallet")))
    )
    source = node.diagnostic("source obstacles", lambda status: float(status.values["rate (Hz)"]) > 0)
    node.client.destroy_timer(timer)
    assert (source.level, source.values["publishers"]) == (DiagnosticStatus.OK, "1")
    assert float(source.values["age (s)"]) >= 0
    verdict = node.diagnostic("verdict")
    assert (verdict.level, verdict.message) == (DiagnosticStatus.WARN, "COLLISION: hits obstacle 'pallet'")
    assert 0 < float(verdict.values["median latency (ms)"]) <= float(verdict.values["greatest latency (ms)"])

    second = node.client.create_publisher(ObstacleArray, "obstacles", RELIABLE)
    assert (
        "2 publishers"
        in node.diagnostic("source obstacles", lambda s: s.level == DiagnosticStatus.WARN).message
    )
    node.client.destroy_publisher(second)
    node.publish("obstacles", obstacles(obstacle([])))
    assert (
        "no points"
        in node.diagnostic("source obstacles", lambda s: s.level == DiagnosticStatus.ERROR).message
    )


def test_logs_are_throttled_and_ids_stay_plain_text(node):
    node.plan(AISLE)
    before = len(node.log)
    for _ in range(30):
        for seen in ([], [obstacle(box(5, 0), id="\x1b[2J%s\n")]):
            node.publish("obstacles", obstacles(*seen))
            node.check_path(AISLE)
    node.until(lambda: r"\x1b[2J%s\n" in node.log)
    assert node.result().obstacle == "\x1b[2J%s\n"
    stamps = [float(stamp) for stamp in re.findall(r"\[INFO\] \[([\d.]+)\]", node.log[before:])]
    assert len(stamps) <= 2 + stamps[-1] - stamps[0]


def test_a_flood_of_plans_drops_the_old_and_each_result_names_its_own(node):
    node.publish("obstacles", obstacles(obstacle(box(5, 0))))
    node.check_path(AISLE)
    # Plans with odd stamps are blocked. The node is held still, so that they surely pile up.
    plans = [serialize_message(path([(0, 0, 0), (10 * (n % 2), 0, 0)], stamp=n)) for n in range(1, 301)]
    publisher, seen = node.publisher("plan", PathMessage), len(node.results)
    node.freeze()
    for plan in plans[:50]:
        publisher.publish(plan)
    node.process.send_signal(signal.SIGCONT)
    for plan in plans[50:]:
        publisher.publish(plan)
    node.result(lambda result: nanoseconds(result.path_stamp) == 300)
    answers = [(nanoseconds(r.path_stamp), r.status) for r in node.results[seen:] if r.path_stamp.sec == 0]
    assert len(set(answers)) < len(plans)
    assert answers == sorted(answers)
    assert all(status == (COLLISION if stamp % 2 else FREE) for stamp, status in answers)


def test_obstacles_that_a_service_call_takes_in_renew_the_verdict_at_once(start_node):
    node = start_node(robot_radius=0.25, source_timeout=0, check_rate=0.001)
    node.plan(AISLE)
    publisher, service = node.publisher("obstacles", ObstacleArray), node.service("~/check_path", CheckPath)
    slow = CheckPath.Request(path=path(AISLE * 1000))
    for y, status in [(0, COLLISION), (3, FREE)] * 3:
        answer = service.call_async(slow)
        publisher.publish(obstacles(obstacle(box(5, y))))
        node.result(status=status)
        node.until(answer.done)


def test_a_batch_sees_one_scene_while_obstacles_flicker(node):
    publisher = node.publisher("obstacles", ObstacleArray)
    sides = [obstacles(obstacle(box(5, y))) for y in (0, 3)]
    node.publish("obstacles", sides[0])
    timer = node.client.create_timer(0.001, lambda: sides.reverse() or publisher.publish(sides[0]))
    answers = set()
    node.until(
        lambda: answers.add(tuple(node.check_paths([AISLE, [(5, 3, 0)]] * 500).free)) or len(answers) > 1
    )
    node.client.destroy_timer(timer)
    assert answers == {(True, False) * 500, (False, True) * 500}


def test_a_query_past_its_budget_is_unknown_and_the_next_is_answered(node):
    node.publish("obstacles", obstacles(obstacle([(0, 1), (10, 1)])))
    assert node.set(budget=100_000).successful
    assert node.check_path(AISLE, mode="sampled", step=1e-5).reason_code == PathResult.REASON_BUDGET
    assert node.check_path(AISLE, mode="sampled", step=1e-7).reason_code == PathResult.REASON_TOO_LARGE
    assert node.check_path(AISLE).free


def test_a_client_that_leaves_in_mid_call_does_no_harm(node):
    node.publish("obstacles", obstacles())
    leaver = node.client.create_client(CheckPath, "collision_checker/check_path")
    node.until(leaver.service_is_ready)
    leaver.call_async(CheckPath.Request(path=path(AISLE * 2000)))
    node.client.destroy_client(leaver)
    assert node.check_path(AISLE).free


def test_more_signals_during_the_shutdown_do_not_spoil_it(start_node):
    node = start_node(robot_radius=0.25)
    node.check_path(AISLE)
    deadline = time.monotonic() + PATIENCE
    while node.process.poll() is None and time.monotonic() < deadline:
        node.process.send_signal(signal.SIGINT)
        time.sleep(0.005)
    assert node.stop() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_two_robots_keep_apart_and_one_leaves_with_a_last_unknown(node, start_node, number):
    other = start_node(robot_radius=0.25, source_timeout=0)
    flags = other.listen("~/path_is_free", Bool)
    node.publish("obstacles", obstacles(obstacle(box(5, 0))))
    assert other.plan(AISLE).status == UNKNOWN
    other.publish("obstacles", obstacles())
    assert (node.plan(AISLE).status, other.plan(AISLE).status) == (COLLISION, FREE)
    other.until(lambda: flags and flags[-1].data)

    assert other.stop(number) == 0
    assert "Traceback" not in other.log
    other.until(lambda: other.results[-1].reason_code == PathResult.REASON_SHUTDOWN and not flags[-1].data)
    assert node.check_path(AISLE).status == COLLISION
