"""What the node survives: dying peers, its own bugs, and trouble with the cache of kernels."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from visualization_msgs.msg import MarkerArray

from collision_checker.core.runtime import cache
from collision_checker.core.runtime.versions import core_version, version
from collision_checker.msg import PathResult

from ..installs import kernels_in
from .harness import COLLISION, FREE, LATCHED
from .messages import box, grid, obstacle, obstacles, path, polygon

AISLE = [(0, 0, 0), (10, 0, 0)]

PEER = """
import sys, rclpy
from collision_checker.msg import Obstacle, ObstacleArray, PathResult
from geometry_msgs.msg import Point
rclpy.init()
node = rclpy.create_node("peer", namespace=sys.argv[1])
publisher = node.create_publisher(ObstacleArray, "obstacles", 1)
post = Obstacle(points=[Point(x=5.0, y=float(sys.argv[2]))])
node.create_timer(0.05, lambda: publisher.publish(ObstacleArray(obstacles=[post])))
node.create_subscription(PathResult, "collision_checker/result", lambda _: print("heard", flush=True), 1)
rclpy.spin(node)
"""


@pytest.fixture
def start_peer():
    """A process that publishes a post at (5, y) and subscribes to the results."""
    peers = []

    def start(node, y):
        peers.append(
            subprocess.Popen([sys.executable, "-c", PEER, node.namespace, str(y)], stdout=subprocess.PIPE)
        )
        assert peers[-1].stdout.readline() == b"heard\n"
        return peers[-1]

    yield start
    for peer in peers:
        peer.kill()
        peer.communicate()


def test_a_peer_that_hangs_dies_and_returns_never_holds_the_node(start_node, start_peer):
    node = start_node(robot_radius=0.25, source_timeout=1.0, check_rate=200)
    node.plan(AISLE)
    peer = start_peer(node, 3)
    node.result(status=FREE)
    peer.send_signal(signal.SIGSTOP)
    assert node.result(reason_code=PathResult.REASON_STALE_DATA).source == "obstacles"
    seen = len(node.results)
    node.until(lambda: len(node.results) > seen + 100)
    peer.kill()
    start_peer(node, 0)
    assert node.result(status=COLLISION).data_age < 1


BUGS = """
from collision_checker.monitor import check, paths
from collision_checker.monitor.sources import obstacle_arrays
from collision_checker.ros import markers

def sabotage(owner, name, is_victim):
    real = getattr(owner, name)
    setattr(owner, name, lambda *arguments: 1 / 0 if is_victim(*arguments) else real(*arguments))

sabotage(check, "routes_along", lambda batch, *_: len(batch.poses) == 3)
sabotage(paths, "decode_path", lambda data: b"cursed" in data)
sabotage(obstacle_arrays, "decode_obstacles", lambda data: b"cursed" in data)
sabotage(markers.Markers, "encode", lambda *_: True)
"""


def test_a_bug_in_a_callback_is_unknown_and_logged_once(start_node):
    node = start_node(prelude=BUGS, robot_radius=0.25, source_timeout=0)
    node.listen("~/markers", MarkerArray)
    node.until(lambda: "ZeroDivisionError" in node.log)
    for topic, message in [
        ("plan", path([*AISLE, (9, 9, 0)])),
        ("plan", path(AISLE, "cursed")),
        ("obstacles", obstacles(frame="cursed")),
    ]:
        node.publish("obstacles", obstacles())
        assert node.plan(AISLE).free
        node.publish(topic, message)
        assert node.result(free=False).reason_code == PathResult.REASON_INTERNAL_ERROR
    assert node.log.count("unexpected error in a check") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_compilation_exits_cleanly_and_no_service_was_offered(start_node, tmp_path, number):
    cold = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "2"}  # for which the install has no kernels
    node = start_node(wait=False, robot_radius=0.25, env=cold)
    node.until(lambda: kernels_in(tmp_path), patience=120)
    services = [name for name, _ in node.client.get_service_names_and_types()]
    assert f"{node.namespace}/collision_checker/check_path" not in services
    assert node.stop(number) == 0
    assert node.log.count("Compiling") == 1
    assert "Traceback" not in node.log


REPORT_KERNELS = """
import signal
from collision_checker.core.runtime.decorators import loaded_kernels
signal.signal(signal.SIGUSR1, lambda *_: print("kernels:", sorted(loaded_kernels), flush=True))
"""


def test_no_kernel_is_compiled_or_loaded_after_the_start(start_node):
    sources = {
        "sources": ["obstacles", "obstacle_polygon", "map"],
        "map": {"type": "map", "cell_shape": "center"},
    }
    node = start_node(prelude=REPORT_KERNELS, robot_radius=0.25, threads=2, source_timeout=0, **sources)

    def kernels():
        seen = len(node.log)
        node.process.send_signal(signal.SIGUSR1)
        return node.until(lambda: [line for line in node.log[seen:].split("\n")[:-1] if "kernels:" in line])

    at_start, markers = kernels(), node.listen("~/markers", MarkerArray)
    random = np.random.default_rng(8)
    crowd = [
        obstacle([point], size)
        for point, size in zip(random.uniform(20, 999, (3000, 2)), random.random(3000))
    ]
    movers = [
        obstacle(box(5, 9), velocity=(1, 0, 1)),
        obstacle(box(9, 9), track=[(0, 9, 9, 0), (1, 10, 9, 1)]),
    ]
    node.publish(
        "obstacles", obstacles(*crowd, *movers, obstacle(box(5, 0, 30) + box(5, 0, 20), hole_starts=[4]))
    )
    node.publish("obstacle_polygon", polygon([(0, 5), (1, 5), (1, 6), (0.9, 5.1)]))
    node.publish("map", grid([[0, 0, 0], [0, 0, 0], [0, -1, 100]], 20, (-20, -20, 0)), LATCHED)
    long = np.linspace((0, 0, 0), (10, 0, 1), 9000)
    for overrides in [
        {},
        {"mode": "sampled", "step": 0.1},
        {"heading": "auto", "footprint": "[[0,0],[1,0],[0,1]]"},
    ]:
        assert node.check_path(AISLE, **overrides).free
        batch = node.check_paths([long, AISLE], **{k: [v] for k, v in overrides.items()})
        assert batch.free == [True, True], batch.reason
    assert node.plan([(0, 0, 0), (20, 0, 0)]).status == COLLISION
    markers.clear()
    node.until(lambda: len(markers) > 1)
    assert kernels() == at_start
    assert "Traceback" not in node.log


def test_two_nodes_with_no_home_mend_one_corrupt_cache_at_once(start_node, tmp_path):
    start_node(robot_radius=0.25).stop()
    homeless = {"HOME": "/proc/none", "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": "", "TMPDIR": str(tmp_path)}
    homeless.update(ROS_HOME="", ROS_LOG_DIR="")
    root = tmp_path / f"collision_checker-{tmp_path.stat().st_uid}"
    root.mkdir(mode=0o700)
    for folder in filter(Path.is_dir, [*cache.folders(core_version()), *cache.folders(version())]):
        shutil.copytree(folder, root / folder.name, dirs_exist_ok=True)
    # Only two small kernels, since compiling them all takes long.
    files = [*root.glob("*/*.walk_path-*"), *root.glob("*/*.walk_obstacles-*")]
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:-100] + bytes(100))

    no_install = "from collision_checker.core.runtime import cache; cache._installed_roots = list"
    options = {"robot_radius": 0.25, "source_timeout": 0, "env": homeless, "prelude": no_install}
    for node in [start_node(wait=False, **options) for _ in range(2)]:
        node.wait_until_ready()
        node.publish("obstacles", obstacles(obstacle(box(5, 0))))
        assert node.plan(AISLE).travelled == pytest.approx(4.25, abs=1e-3)
    mended = [file for file in root.glob("*/*.walk_path-*") if not file.read_bytes().endswith(bytes(100))]
    assert len(mended) == 1
