"""A bag's replay against the running node. DRIVES='*' compares every recorded drive."""

import os
from collections import deque

import pytest

pytest.importorskip("rosbags")
pytest.importorskip("map_msgs")

from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock

from collision_checker.io.bags import open_bag
from collision_checker.io.parameters import read_parameters
from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.transform_buffer import TransformBuffer
from collision_checker.replay.checker import replay
from collision_checker.ros.messages import interface

from ..conftest import SHARED_DATA
from ..pages import ROOT
from .harness import LATCHED, RELIABLE
from .messages import SECOND, header

NAV2 = ROOT / "launch" / "nav2.yaml"
CHECK_RATE = 10 if "DRIVES" in os.environ else 5
BAGS = sorted(SHARED_DATA.glob(f"nav2_drives/{os.environ.get('DRIVES', 'round_follow_path_only')}/*.mcap"))


@pytest.mark.parametrize("file", BAGS, ids=lambda file: file.stem)
def test_replay_gives_the_verdicts_of_the_node(file, start_node):
    node = start_node(
        params_file=NAV2, tf=True, use_sim_time=True, check_rate=100.0, serve_is_path_valid=False
    )
    parameters, publishers = read_parameters(NAV2, "collision_checker") | {"check_rate": CHECK_RATE}, {}
    for topic in (stream.topic for stream in Monitor(Parameters(parameters), TransformBuffer()).streams):
        name, is_latched = topic.name.lstrip("/"), topic.usually_latched or topic.qos == "latched"
        qos = LATCHED if is_latched else RELIABLE
        publishers[f"/{name}"] = node.publisher(name, interface(topic.type, topic.owner), qos)
    with open_bag(file) as bag:
        checks, waiting = list(replay(bag, parameters)), deque(bag.messages(publishers))

    def result_at(time):
        stamp = header(stamp=time).stamp
        node.publisher("clock", Clock).publish(Clock(clock=stamp))
        return node.result(lambda result: result.header.stamp == stamp)

    node.set_clock(bag.start // SECOND - 1)  # which repeats it until the node listens
    for bag_time, verdict, *_ in checks:
        result_at(verdict.stamp - 1)
        while waiting and waiting[0].time <= verdict.stamp:
            message = waiting.popleft()
            publishers[message.topic].publish(message.data)
        for publisher in publishers.values():
            assert publisher.wait_for_all_acked(Duration(seconds=30))
        result = result_at(verdict.stamp)
        names = ("status", "free", "reason_code", "source", "travelled", "clearance")
        said = {name: getattr(result, name) for name in names}
        assert said == pytest.approx({n: getattr(verdict, n) for n in names}, abs=1e-6, nan_ok=True), bag_time
    assert len(checks) > 3 * CHECK_RATE
