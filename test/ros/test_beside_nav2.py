"""Nav2's get_costmap, and its planner server's own is_path_valid."""

import array
import signal
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Path

from .harness import COLLISION, LATCHED
from .messages import SECOND, grid, grid_update, header, now

nav2, nav2_messages = pytest.importorskip("nav2_msgs.srv"), pytest.importorskip("nav2_msgs.msg")
ROW = [(0.5, 1.5, 0), (9.5, 1.5, 0)]


@pytest.mark.parametrize("age", [1, 600])
def test_after_a_late_start_the_whole_grid_is_fetched(start_node, age):
    costmap = {"type": "costmap", "topic": "global_costmap/costmap", "timeout": 60.0}
    started, node = now(), start_node(robot_radius=0.25, sources=["costmap"], costmap=costmap)
    asked = []

    def get_costmap(request, response):
        costs = np.zeros((3, 10), np.uint8)
        costs[1, [2, 3, 6]] = 100, 253, 254
        response.map.header, response.map.data = header(stamp=now()), array.array("B", costs.tobytes())
        response.map.metadata.size_y, response.map.metadata.size_x = costs.shape
        response.map.metadata.resolution = 1.0
        asked.append(request)
        return response

    node.client.create_service(nav2.GetCostmap, "global_costmap/get_costmap", get_costmap)
    node.publish("global_costmap/costmap", grid(np.zeros((3, 10)), stamp=started - age * SECOND), LATCHED)
    node.plan(ROW)
    node.publish("global_costmap/costmap_updates", grid_update([[0]], 0, 0, stamp=now()))
    hit = node.result(status=COLLISION)
    assert hit.reason.startswith("hits obstacle 'costmap' at (6.00, 1.50), 5.25 m ahead")
    node.publish("global_costmap/costmap_updates", grid_update([[0]], 6, 1, stamp=now()))
    assert node.check_path(ROW).free
    for _ in range(2):
        node.diagnostic("verdict")
    assert len(asked) == 1


def test_a_second_server_and_a_missing_local_plan_are_reported(start_node):
    node = start_node(robot_radius=0.25, serve_is_path_valid=True, local_plan_topics=["local_plan"])
    assert node.diagnostic("is_path_valid").level == DiagnosticStatus.OK
    node.client.create_service(nav2.IsPathValid, "is_path_valid", lambda _, response: response)
    error = node.diagnostic("is_path_valid", lambda status: status.level == DiagnosticStatus.ERROR)
    assert f"{node.namespace}/tester serves it too" in error.message
    node.until(lambda: "[ERROR]" in node.log and "serves it too" in node.log)

    node.plan(ROW)
    node.diagnostic("local plan", lambda status: status.level == DiagnosticStatus.WARN)
    node.publisher("local_plan", Path)
    node.diagnostic("local plan", lambda status: status.level == DiagnosticStatus.OK)


def test_a_raw_costmap_and_its_updates_are_taken(start_node):
    node = start_node(robot_radius=0.25, sources=["raw"], raw={"type": "costmap", "topic": "costmap_raw"})
    costmap = nav2_messages.Costmap(header=header(stamp=now()), data=[253] * 30)
    costmap.metadata.resolution, costmap.metadata.size_x, costmap.metadata.size_y = 1.0, 10, 3
    node.publish("costmap_raw", costmap, LATCHED)
    assert node.check_path(ROW).free
    update = nav2_messages.CostmapUpdate(header=header(stamp=now()), x=6, y=1, size_x=1, size_y=1, data=[254])
    node.publish("costmap_raw_updates", update)
    assert node.check_path(ROW).point.x == pytest.approx(6)


def test_a_late_answer_is_logged(start_node):
    node = start_node(robot_radius=0.25, serve_is_path_valid=True)
    request = nav2.IsPathValid.Request()
    node.call("is_path_valid", nav2.IsPathValid, request)
    node.freeze()
    late = node.service("is_path_valid", nav2.IsPathValid).call_async(request)
    time.sleep(0.6)
    node.process.send_signal(signal.SIGCONT)
    node.until(lambda: late.done() and "is_path_valid was answered after" in node.log)
