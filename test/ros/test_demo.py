import re
import signal
import subprocess
import sys

import pytest
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from visualization_msgs.msg import MarkerArray

from ..pages import ROOT
from . import messages
from .harness import COLLISION, FREE
from .test_markers import assert_valid_in_rviz

TOUR = [
    ("FREE", "'rack ", 1.0),
    ("COLLISION", "'pallet'", None),
    ("FREE", "'pallet'", 0.35),
    ("COLLISION", "'sign post'", None),
    ("NOT PROVED", "sample", None),
    ("COLLISION", "'rack A'", None),
    ("FREE", "'charging bay'", 0.25),
    ("COLLISION", "'forklift'", None),
    ("FREE", "clearance", None),  # how much depends on the age of the forklift's message
    ("UNKNOWN", "'obstacles'", None),
]


def assert_is_the_tour(output):
    verdicts = re.findall(
        r"(?m)^   (FREE|COLLISION|UNKNOWN|NOT PROVED) +(.*)\n   answered in [\d.]+ ms$", output
    )
    assert [status for status, _ in verdicts] == [status for status, _, _ in TOUR], output
    for (_, text), (_, name, clearance) in zip(verdicts, TOUR):
        assert name in text
        if clearance is not None:
            assert float(re.search(r"clearance (\S+) m", text)[1]) == pytest.approx(clearance, abs=0.002)


@pytest.fixture
def node(start_node):
    return start_node(params_file=ROOT / "launch" / "demo.yaml")


@pytest.fixture
def start_demo(node, tmp_path):
    processes = []

    def start(*options):
        command = [sys.executable, ROOT / "scripts" / "collision_checker_demo", *options]
        with (tmp_path / "output").open("w") as output:
            process = subprocess.Popen(
                [*command, "--ros-args", "-r", f"__ns:={node.namespace}"], stdout=output, stderr=output
            )
        processes.append(process)
        return process, (tmp_path / "output").read_text

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_the_tour_prints_each_verdict_and_ends(node, start_demo):
    demo, output = start_demo()
    assert demo.wait(120) == 0, output()
    assert_is_the_tour(output())


def test_a_click_drops_a_crate_and_a_goal_sets_a_path(node, start_demo):
    demo, output = start_demo("--interactive")
    node.result(status=FREE)
    node.publish("clicked_point", PointStamped(point=Point(x=8.0, y=6.2)))
    assert node.result(status=COLLISION, obstacle="crate 1").travelled == pytest.approx(5.10, abs=1e-3)
    node.until(lambda: "COLLISION  with 'crate 1' at (7.75, 6.20)" in output())

    late = node.listen("~/markers", MarkerArray)
    array = node.until(
        lambda: [array for array in late if "contact" in {marker.ns for marker in array.markers}]
    )[0]
    assert_valid_in_rviz(array)
    assert {"map", "obstacles", "path", "footprint", "verdict"} < {marker.ns for marker in array.markers}

    node.publish("goal_pose", PoseStamped(pose=messages.pose(2.0, 10.0, 1.0)))
    node.until(lambda: "Straight to (2.00, 10.00)\n   FREE" in output())
    node.publish("goal_pose", PoseStamped(pose=messages.pose(2.0, 14.0)))
    node.until(lambda: "COLLISION  with the wall" in output())

    demo.send_signal(signal.SIGINT)
    assert demo.wait(30) == 0
    assert "Traceback" not in output()
