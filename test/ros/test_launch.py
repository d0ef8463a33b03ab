import importlib.util
import os
import re
import signal
import subprocess
import sys
import time

import pytest
import rclpy
import yaml
from rcl_interfaces.srv import GetParameters

from collision_checker.monitor.settings import Settings

from ..pages import ROOT
from .harness import PATIENCE, PATIENCE_TO_COMPILE
from .test_demo import assert_is_the_tour

needs_launch = pytest.mark.skipif(
    not importlib.util.find_spec("ros2launch"), reason="launch_ros is not installed"
)
SHIPPED = ROOT / "launch" / "collision_checker.yaml"


def test_the_commented_file_holds_every_default():
    written = yaml.safe_load(SHIPPED.read_bytes())["/**"]["ros__parameters"]
    left_unset = ("sources", "local_plan_topics", "source_timeout")
    defaults = {name: getattr(Settings(), name) for name in Settings.names() if name not in left_unset}
    assert written == defaults | {"plan_topics": ["plan"], "autostart": True}


def test_with_only_the_commented_file_no_robot_is_invented(start_node):
    assert "the robot has no size" in start_node(wait=False, params_file=SHIPPED).failure()


def test_the_commented_file_starts_a_node_with_its_example_sources(start_node, tmp_path):
    (tmp_path / "keep_out.geojson").write_text('{"type": "Point", "coordinates": [0, 0]}')
    settings, example = SHIPPED.read_text().replace("/path/to", str(tmp_path)).split("    #\n")
    (tmp_path / "all.yaml").write_text(settings + re.sub("(?m)^    # ", "    ", example))
    node = start_node(params_file=tmp_path / "all.yaml", robot_radius=0.3)
    assert node.check_path([(0, 0, 0)]).source == "building"


@pytest.fixture
def launch(tmp_path):
    processes = []

    def start(*arguments):
        command = [sys.executable, "-c", "from ros2cli.cli import main; raise SystemExit(main())", "launch"]
        with (tmp_path / "output").open("w") as output:
            process = subprocess.Popen(
                [*command, "collision_checker", *arguments],
                stdout=output,
                stderr=output,
                env={**os.environ, "ROS_LOG_DIR": str(tmp_path)},
                start_new_session=True,
            )
        processes.append(process)
        return process, (tmp_path / "output").read_text

    yield start
    for process in processes:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def sized(tmp_path):
    (tmp_path / "sized.yaml").write_text("/**: {ros__parameters: {robot_radius: 0.2}}")
    return f"params_file:={tmp_path / 'sized.yaml'}"


def wait_for(process, output, words, times=1):
    deadline = time.monotonic() + PATIENCE_TO_COMPILE
    while output().count(words) < times:
        assert process.poll() is None and time.monotonic() < deadline, output()
        time.sleep(0.05)


@needs_launch
@pytest.mark.parametrize(
    ("file", "has_own_parameters", "heading"),
    [("collision_checker", True, "tangent"), ("nav2", False, "auto"), ("nav2", True, "tangent")],
)
def test_arguments_reach_the_node(ros, launch, tmp_path, file, has_own_parameters, heading):
    if heading == "auto":
        pytest.importorskip("nav2_msgs")
    namespace, own = f"launched_{os.getpid()}_{file}_{heading}", tmp_path / "own.yaml"
    own.write_text("/**: {ros__parameters: {robot_radius: 0.2, heading: tangent}}")
    options = [f"params_file:={own}"] if has_own_parameters else []
    process, output = launch(f"{file}.launch.py", f"namespace:={namespace}", "use_sim_time:=true", *options)

    tester = rclpy.create_node("tester", namespace=namespace)
    client = tester.create_client(GetParameters, "collision_checker/get_parameters")
    deadline = time.monotonic() + PATIENCE_TO_COMPILE
    while not (client.wait_for_service(0.1) and "Ready" in output()):
        assert process.poll() is None and time.monotonic() < deadline, output()
        time.sleep(0.05)
    future = client.call_async(GetParameters.Request(names=["use_sim_time", "heading"]))
    rclpy.spin_until_future_complete(tester, future, timeout_sec=PATIENCE)
    tester.destroy_node()
    assert (future.result().values[0].bool_value, future.result().values[1].string_value) == (True, heading)

    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(PATIENCE) == 0
    assert "process has finished cleanly" in output()


@needs_launch
def test_the_guard_starts_in_its_namespace(launch, sized):
    namespace = f"guarded_{os.getpid()}"
    process, output = launch(
        "velocity_guard.launch.py", f"namespace:={namespace}", "use_sim_time:=true", sized
    )
    wait_for(process, output, "Ready")
    assert f"/{namespace}/cmd_vel_smoothed to /{namespace}/cmd_vel" in output()
    assert "/clock is silent" in output()


@needs_launch
@pytest.mark.parametrize("name", ["collision_checker", "velocity_guard"])
def test_a_node_that_dies_is_restarted_if_asked(launch, sized, name):
    process, output = launch(
        f"{name}.launch.py", f"namespace:=respawned_{os.getpid()}", "respawn:=true", sized
    )
    wait_for(process, output, "Ready")
    os.kill(int(re.search(r"process started with pid \[(\d+)", output())[1]), signal.SIGKILL)
    wait_for(process, output, "Ready", times=2)


@needs_launch
def test_the_demo_plays_and_ends_leaving_no_process(launch):
    process, output = launch("demo.launch.py", f"namespace:=demo_{os.getpid()}")
    assert process.wait(PATIENCE_TO_COMPILE) == 0
    assert_is_the_tour(output())
    assert output().count("process has finished cleanly") == 2
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
