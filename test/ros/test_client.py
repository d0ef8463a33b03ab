import subprocess
import sys

import numpy as np
import pytest

from collision_checker.msg import PathResult
from collision_checker.ros.client import Client

from ..pages import ROOT, blocks
from . import messages
from .harness import COLLISION, FREE, UNKNOWN

LANES = np.array([[(0, y, 0), (10, y, 0)] for y in (0, 2, 20)], np.float32)


@pytest.fixture(scope="module")
def node(start_node_for_module):
    node = start_node_for_module(robot_radius=0.5, source_timeout=0.0)
    node.publish("obstacles", messages.obstacles(messages.obstacle(messages.box(5, 0), id="pallet")))
    node.until(lambda: node.check_path(LANES[0]).status == COLLISION)
    return node


@pytest.fixture(scope="module")
def client(node):
    client = Client(node.client)
    client.check_paths([], timeout=30)
    yield client
    client.close()


def test_arrays_go_in_and_come_back(client):
    verdicts = client.check_paths(LANES, clearance=True, names=True)
    assert verdicts.free.tolist() == [False, True, True]
    assert verdicts.status.tolist() == [COLLISION, FREE, FREE]
    assert verdicts.clearance == pytest.approx([0, 1, 19], abs=1e-3)
    assert verdicts.pose[0] == pytest.approx((4, 0, 0), abs=1e-3)
    assert verdicts.normal[1] == pytest.approx((0, -1), abs=0.05)
    assert (verdicts.point.shape, verdicts.obstacle[0], verdicts.header.frame_id) == ((3, 2), "pallet", "map")
    with pytest.raises(TypeError, match="free"):
        bool(verdicts)


def test_paths_may_differ_in_length_and_a_bad_one_is_unknown(client):
    verdicts = client.check_paths([[(0, 2, 0)], [], LANES[0], [(np.nan, 0, 0)]])
    assert verdicts.status.tolist() == [FREE, UNKNOWN, COLLISION, UNKNOWN]
    assert client.check_paths([]).pose.shape == (0, 3)


def test_points_face_along_their_path(client):
    plank, past_the_pallet = [[-2, -0.1], [2, -0.1], [2, 0.1], [-2, 0.1]], np.array([(6, -5, 0), (6, 5, 0)])
    assert client.check_paths([past_the_pallet], footprint=plank).status[0] == COLLISION
    verdicts = client.check_paths([past_the_pallet[:, :2]], footprint=np.array(plank))
    assert verdicts.free[0] and verdicts.tangent[0]


def test_overrides_and_times_reach_the_node(client):
    assert client.check_paths(LANES, margin=2, step=None).free.tolist() == [False, False, True]
    verdicts = client.check_paths(LANES, times=[[0, 20]] * 3)
    assert (verdicts.timing, verdicts.time[0]) == ("given", pytest.approx(8, abs=0.01))


def test_a_refused_request_is_unknown_with_its_reason(client):
    verdicts = client.check_paths(LANES, header=messages.header("nowhere"))
    assert verdicts.reason_code.tolist() == [PathResult.REASON_NO_TRANSFORM] * 3
    assert "nowhere" in verdicts.reason and not verdicts.free.any()


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"paths": LANES[0]}, ValueError, "to check one path"),
        ({"paths": [LANES[0], LANES[1, :, :2]]}, ValueError, "all be"),
        ({"paths": LANES, "times": [[0], [1, 2, 3], [4, 5]]}, ValueError, "a time for each pose"),
        ({"paths": LANES, "margins": 1}, TypeError, "there are footprint, robot_radius, margin"),
    ],
)
def test_a_mistaken_call_says_what_is_wrong(client, arguments, error, words):
    with pytest.raises(error, match=words):
        client.check_paths(**arguments)


def test_a_callback_may_call_it(node, client):
    answers = []
    timer = node.client.create_timer(0.01, lambda: answers.append(client.check_paths(LANES)))
    node.until(lambda: answers)
    node.client.destroy_timer(timer)
    assert answers[0].free.tolist() == [False, True, True]


def test_a_missing_node_is_a_timeout(node):
    client = Client(node.client, "nobody/check_paths")
    with pytest.raises(TimeoutError, match=f"{node.namespace}/nobody/check_paths"):
        client.check_paths(LANES, timeout=0.05)
    client.close()


def test_the_guides_example_runs_without_numba(node):
    (example,) = (
        block.text
        for block in blocks(ROOT / "docs" / "robot.md")
        if block.language == "python" and "Client" in block.text
    )
    program = f"{example}\nimport sys\nassert 'numba' not in sys.modules"
    command = [sys.executable, "-c", program, "--ros-args", "-r", f"__ns:={node.namespace}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, "[ True False  True]\n"), done.stderr
