"""With Nav2's own programs, where they are installed."""

import os
import signal
import subprocess
from itertools import pairwise

import pytest
import rclpy
from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes
from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage

from collision_checker.msg import GuardState

from . import messages
from .harness import FREE, LATCHED, UNKNOWN
from .test_guard import NEVER_STALE, assert_stops, drive, start_guard  # noqa: F401
from .test_launch import launch, wait_for  # noqa: F401
from .test_lifecycle import AISLE


def needs(package):
    return pytest.mark.skipif(
        package not in get_packages_with_prefixes(), reason=f"{package} is not installed"
    )


@pytest.fixture
def start_manager(tmp_path):
    program = get_package_prefix("nav2_lifecycle_manager") + "/lib/nav2_lifecycle_manager/lifecycle_manager"
    log, processes = tmp_path / "manager.txt", []

    def start(namespace):
        settings = ["-p", "autostart:=true", "-p", "node_names:=[collision_checker, velocity_guard]"]
        with log.open("w") as output:
            command = [program, "--ros-args", "-r", f"__ns:={namespace}", *settings]
            processes.append(
                subprocess.Popen(command, stderr=output, env={**os.environ, "ROS_LOG_DIR": str(tmp_path)})
            )
        return log.read_text

    yield start
    for process in processes:
        process.kill()
        process.wait()


@needs("nav2_lifecycle_manager")
def test_the_manager_starts_both_nodes_and_stops_the_guard_if_the_checker_dies(
    start_node,
    start_guard,  # noqa: F811
    start_manager,
):
    from nav2_msgs.srv import ManageLifecycleNodes

    guard = start_guard(autostart=False, **NEVER_STALE)
    checker = start_node(namespace=guard.namespace, robot_radius=0.3, source_timeout=0.0, autostart=False)
    checker.publish("obstacles", messages.obstacles())
    assert checker.check_path(AISLE).status == UNKNOWN

    log = start_manager(guard.namespace)
    checker.until(lambda: "Managed nodes are active" in log())
    assert log().count("connected with bond") == 2
    assert checker.check_path(AISLE).status == FREE

    # It loses the requests of a client that it has yet to discover, so ask for nothing until it answers.
    manager, knocks = checker.service("lifecycle_manager/manage_nodes", ManageLifecycleNodes), []
    nothing = ManageLifecycleNodes.Request(command=255)
    checker.until(lambda: knocks.append(manager.call_async(nothing)) or any(knock.done() for knock in knocks))
    for name, status in (("PAUSE", UNKNOWN), ("RESUME", FREE)):
        request = ManageLifecycleNodes.Request(command=getattr(ManageLifecycleNodes.Request, name))
        assert checker.call("lifecycle_manager/manage_nodes", ManageLifecycleNodes, request).success
        assert checker.check_path(AISLE).status == status
    drive(guard, 10.0)

    checker.stop(signal.SIGKILL)
    guard.result(reason_code=GuardState.REASON_SHUTDOWN)
    assert "SERVER collision_checker IS DOWN" in log()
    assert_stops(guard, GuardState.REASON_SHUTDOWN, "inactive")


@needs("nav2_bringup")
@pytest.mark.parametrize("has_guard", [False, True])
def test_after_bringup_we_alone_answer_the_tree(ros, launch, tmp_path, has_guard):  # noqa: F811
    (tmp_path / "map.pgm").write_bytes(b"P5 80 80 255\n" + b"\xff" * 6400)
    thresholds = "negate: 0, occupied_thresh: 0.65, free_thresh: 0.25"
    (tmp_path / "map.yaml").write_text(
        f"{{image: map.pgm, resolution: 0.05, origin: [-2, -2, 0], {thresholds}}}"
    )
    tester = rclpy.create_node("tester")
    frames = ["map", "odom", "base_footprint", "base_link"]
    links = [TransformStamped(header=messages.header(a), child_frame_id=b) for a, b in pairwise(frames)]
    tester.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=links))

    process, output = launch("nav2_bringup.launch.py", f"map:={tmp_path}/map.yaml", f"guard:={has_guard}")
    wait_for(process, output, "Managed nodes are active", times=2)
    wait_for(process, output, "Ready", times=1 + has_guard)

    def services(node):
        return dict(tester.get_service_names_and_types_by_node(node, "/"))

    assert "/is_path_valid" in services("collision_checker")
    assert "/is_path_valid" not in services("planner_server")
    assert "/planner_server/is_path_valid" in services("planner_server")
    drivers = {publisher.node_name for publisher in tester.get_publishers_info_by_topic("/cmd_vel")}
    assert ("velocity_guard" in drivers, "collision_monitor" in drivers) == (has_guard, not has_guard)
    tester.destroy_node()
