import contextlib
import importlib.util
import os
from pathlib import Path

import pytest

HAS_ROS = all(map(importlib.util.find_spec, ("rclpy", "collision_checker.msg")))
collect_ignore_glob = [] if HAS_ROS else ["test_*.py"]

# Tests must never reach a real robot, whatever shell they are run from.
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_PYTHON_CHECK_FIELDS="1")
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(variable, None)

# Tests wait for each message to be acknowledged, which Fast DDS asks for only every 3 s by default.
_PROFILES = Path(__file__).parents[2] / "launch" / "quick_heartbeats"
os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(_PROFILES / "fast_dds_2.xml")
os.environ["FASTDDS_DEFAULT_PROFILES_FILE"] = str(_PROFILES / "fast_dds_3.xml")


@pytest.fixture(scope="session")
def ros():
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


def _starter(tmp_path_factory):
    from .harness import RunningNode

    with contextlib.ExitStack() as stack:

        def start(wait=True, kind=RunningNode, **options):
            node = kind(tmp_path_factory.mktemp("node"), **options)
            stack.callback(node.close)
            if wait:
                node.wait_until_ready()
            return node

        yield start


@pytest.fixture
def start_node(ros, tmp_path_factory):
    """Starts a node with the given parameters, and stops it after the test."""
    yield from _starter(tmp_path_factory)


@pytest.fixture(scope="module")
def start_node_for_module(ros, tmp_path_factory):
    yield from _starter(tmp_path_factory)
