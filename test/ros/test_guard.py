"""The velocity guard as a process, over DDS. test/guard/test_monitor.py has all that it decides."""

import math
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import ListParameters
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import LaserScan, PointCloud2, Range
from std_srvs.srv import Empty
from visualization_msgs.msg import MarkerArray

from collision_checker import Reason
from collision_checker.monitor.faults import Code
from collision_checker.monitor.guard.commands import CommandCode
from collision_checker.msg import GuardState

from ..guard.test_monitor import Rig
from ..pages import ROOT
from ..simulation import wire
from . import messages
from .harness import BEST_EFFORT, RunningNode
from .test_markers import assert_valid_in_rviz, points_of

SHIPPED = ROOT / "launch" / "velocity_guard.yaml"
NEVER_STALE = {"source_timeout": 0.0, "odom_timeout": 1e6, "command_timeout": 1e6}
BUG = """
from collision_checker.ros.inputs import Inputs
import signal
signal.signal(signal.SIGUSR1, lambda *_: setattr(Inputs, "catch_up", lambda self: 1 / 0))
"""
HELD_TERMINAL = """
import os, pty, signal, termios, threading
(screen, terminal), log = pty.openpty(), os.dup(2)
os.dup2(terminal, 2)
def show():
    while True:
        os.write(log, os.read(screen, 4096))
threading.Thread(target=show, daemon=True).start()
signal.signal(signal.SIGWINCH, lambda *_: termios.tcflow(terminal, termios.TCOOFF))  # as Ctrl-S does
"""


class RunningGuard(RunningNode):
    """On a simulated clock, so that no test depends on how fast it runs."""

    NAME, RESULTS = "velocity_guard", ("~/state", GuardState)

    def sense(self, time, wall=9.0, speed=0.0, without=(), yaw=0.0):
        self.set_clock(time)
        stamp = round(time * messages.SECOND)
        odometry = Odometry(header=messages.header("odom", stamp), child_frame_id="base_link")
        odometry.twist.twist.linear.x = speed
        scan = LaserScan(header=messages.header("base_link", stamp), angle_min=-1.5, angle_max=1.5)
        scan.angle_increment, scan.range_max = 0.01, 30.0
        scan.ranges = (wall / np.cos(np.linspace(-1.5, 1.5, 301))).tolist()
        if "tf" not in without:
            self.set_transform("odom", "base_link", (0, 0, yaw), stamp)
        for topic, message in {"odom": odometry, "scan": scan}.items():
            if topic not in without:
                self.publish(topic, message)

    def command(self, speed):
        self.publish("cmd_vel_smoothed", Twist(linear=Vector3(x=speed)))


@pytest.fixture
def start_guard(start_node):
    def start(output=Twist, **options):
        options = {"tf": True, "use_sim_time": True, "robot_radius": 0.3, "odom_timeout": 1e6, **options}
        guard = start_node(kind=RunningGuard, params_file=SHIPPED, **options)
        guard.sent = guard.listen("cmd_vel", output)
        guard.until(lambda: guard.client.count_publishers("cmd_vel"))
        return guard

    return start


def drive(guard, time):
    """Until the base hears 1 m/s."""
    guard.sense(time)
    guard.sent.clear()

    def is_passed():
        guard.command(1.0)
        for _ in range(50):  # or it would never catch up with the stops that came before
            guard.spin(0.001)
        return guard.sent and guard.sent[-1].linear.x == 1

    guard.until(is_passed)


def assert_stops(guard, code, words, level=DiagnosticStatus.ERROR):
    state = guard.result(reason_code=code)
    assert (state.limited, state.share, state.twist) == (True, 0, Twist()) and words in state.reason
    guard.until(lambda: guard.sent[-1] == Twist())
    assert guard.diagnostic("guard", lambda status: words in status.message).level == level


def test_it_passes_slows_and_shows_why(start_guard):
    guard = start_guard()
    drive(guard, 10.0)
    assert not guard.result(share=1.0).limited

    guard.sense(10.1, wall=1.15, speed=0.8)
    state = guard.result(lambda state: state.share > 0, reason_code=GuardState.REASON_OBSTACLE)
    assert (state.source, state.obstacle, state.header.frame_id) == ("scan", "beam 150", "odom")
    assert state.point.x == pytest.approx(1.15) and state.twist.linear.x == state.share < 1
    guard.until(lambda: guard.sent[-1] == state.twist)
    assert guard.diagnostic("guard", lambda status: "SLOWED" in status.message).level == DiagnosticStatus.WARN
    assert guard.diagnostic("source odom_topic").level == DiagnosticStatus.OK

    arrays = guard.listen("~/markers", MarkerArray)
    assert_valid_in_rviz(array := guard.until(lambda: arrays)[0], "odom")
    points = {marker.ns: points_of(marker) for marker in array.markers}
    assert points["limit"].mean(axis=0) == pytest.approx((1.15, 0.0), abs=1e-5)
    assert 0.35 + 0.8**2 / 2 < points["sweep"][:, 0].max() < 1.15


def test_every_fault_gives_zero_with_its_reason(start_guard):
    guard = start_guard(prelude=BUG)
    assert "/clock" in guard.result(reason_code=GuardState.REASON_CLOCK).reason
    drive(guard, 10.0)
    guard.command(math.nan)
    assert_stops(guard, GuardState.REASON_BAD_COMMAND, "NaN")
    drive(guard, 20.0)
    guard.sense(21.0)
    assert_stops(guard, GuardState.REASON_NO_COMMAND, "0.5 s old", DiagnosticStatus.OK)
    drive(guard, 30.0)
    guard.sense(31.0, without=["scan"])
    assert_stops(guard, GuardState.REASON_STALE_DATA, "'scan'")
    drive(guard, 40.0)
    guard.sense(40.1, speed=math.inf)
    assert_stops(guard, GuardState.REASON_BAD_DATA, "'odom_topic'")
    drive(guard, 50.0)
    guard.sense(50.05, without=["tf"])
    guard.set_clock(50.4)
    assert_stops(guard, GuardState.REASON_NO_TRANSFORM, "base_link")
    drive(guard, 60.0)
    guard.process.send_signal(signal.SIGUSR1)
    state = guard.result(reason_code=GuardState.REASON_INTERNAL_ERROR)
    assert "ZeroDivisionError" in state.reason
    guard.until(lambda: guard.sent[-1] == Twist())
    assert guard.diagnostic("guard", lambda status: "ZeroDivisionError" in status.message)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"])
def test_its_last_word_is_zero(start_guard, name):
    guard = start_guard()
    drive(guard, 10.0)
    assert guard.stop(getattr(signal, name)) == 0
    guard.until(lambda: guard.sent[-1] == Twist())
    guard.until(lambda: guard.results[-1].reason_code == GuardState.REASON_SHUTDOWN)


def test_a_frozen_clock_gives_zero_while_commands_go_on(start_guard):
    guard = start_guard(odom_timeout=2.0)
    drive(guard, 10.0)

    def is_stopped():
        guard.command(1.0)
        for _ in range(50):  # or it would never catch up with the stops that came before
            guard.spin(0.001)
        return guard.sent[-1] == Twist()

    guard.until(is_stopped)
    assert_stops(guard, GuardState.REASON_CLOCK, "stood still")
    drive(guard, 10.1)


def test_a_held_terminal_holds_no_decision(start_guard):
    guard = start_guard(prelude=HELD_TERMINAL)
    drive(guard, 10.0)
    guard.process.send_signal(signal.SIGWINCH)
    for step in range(1, 4):  # each change is logged, at most once a second
        time.sleep(1.1)
        guard.command(math.nan)
        assert_stops(guard, GuardState.REASON_BAD_COMMAND, "NaN")
        drive(guard, 10.0 + step / 20)
    assert guard.stop(signal.SIGTERM) == 0


def test_it_remembers_shows_and_forgets(start_guard):
    guard = start_guard()
    guard.sense(10.0, wall=0.355)
    guard.command(1.0)
    guard.result(obstacle="beam 150")
    guard.command(0.0)
    guard.result(limited=False)
    guard.sense(10.1, yaw=math.pi)
    guard.until(lambda: guard.results[-1].header.stamp.nanosec)
    guard.command(-0.08)
    assert guard.result(obstacle="remembered return").source == "scan"

    arrays = guard.listen("~/markers", MarkerArray)
    assert_valid_in_rviz(array := guard.until(lambda: arrays)[0], "odom")
    points = {marker.ns: points_of(marker) for marker in array.markers}
    assert points["remembered"][:, 0] == pytest.approx(0.355, abs=0.05) and points["seen"][:, 0].max() < 0.5

    guard.call("~/forget", Empty, Empty.Request())
    guard.result(limited=False)
    guard.command(-1.0)
    state = guard.result(lambda state: state.share > 0, reason_code=GuardState.REASON_UNSEEN)
    assert 0.08 < -state.twist.linear.x <= 0.1
    assert guard.diagnostic("guard", lambda status: "seen" in status.message).level == DiagnosticStatus.WARN


def test_a_late_check_is_in_the_diagnostics(start_guard):
    guard = start_guard()
    drive(guard, 10.0)
    assert guard.diagnostic("premises").message == "as stated"
    guard.sense(10.25)
    status = guard.diagnostic("premises", lambda status: status.level == DiagnosticStatus.WARN)
    assert "0.21 s late" in status.message and status.values["reaction_time"] == "0.310"


def test_clouds_and_ranges_limit_it(start_guard):
    sources = {"eye": {"type": "pointcloud", "empty_is_clear": True}, "sonar": {"type": "range"}}
    guard = start_guard(sources=list(sources), **sources)
    header = messages.header("base_link", 10 * messages.SECOND)
    guard.sense(10.0, without=["scan"])
    guard.command(1.0)
    for x, reading, source in [(0.8, math.inf, "eye"), (3.0, 0.6, "sonar")]:
        guard.publish("eye", deserialize_message(wire.cloud(0, "base_link", [(x, 0, 0)]), PointCloud2))
        guard.publish("sonar", Range(header=header, field_of_view=0.3, max_range=4.0, range=reading))
        state = guard.result(source=source, reason_code=GuardState.REASON_OBSTACLE)
        assert state.point.x == pytest.approx(min(x, reading), abs=0.02)


def test_stamped_commands_from_a_best_effort_driver(start_guard):
    guard = start_guard(TwistStamped, enable_stamped_cmd_vel=True)
    guard.sense(10.0)
    twist = Twist(linear=Vector3(x=0.2, y=-0.01), angular=Vector3(z=0.02))
    driver = guard.client.create_publisher(TwistStamped, "cmd_vel_smoothed", BEST_EFFORT)

    def is_passed():
        driver.publish(TwistStamped(header=messages.header("", 10 * messages.SECOND), twist=twist))
        guard.spin(0.05)
        return guard.sent and guard.sent[-1].twist == twist

    guard.until(is_passed)
    assert guard.sent[-1].header == messages.header("base_link", 10 * messages.SECOND)

    names = guard.call("~/list_parameters", ListParameters, ListParameters.Request()).result.names
    assert "reaction_time" in names and "heading" not in names
    assert guard.set(robot_radius=0.4).successful and not guard.set(reaction_time=0.2).successful


def test_it_refuses_to_feed_itself(start_node):
    guard = start_node(False, RunningGuard, robot_radius=0.3, cmd_vel_in_topic="cmd_vel")
    assert "velocity_guard cannot start: cmd_vel_in_topic and cmd_vel_out_topic" in guard.failure()


def test_the_commented_file_holds_every_default():
    written = yaml.safe_load(SHIPPED.read_bytes())["/**/velocity_guard"]["ros__parameters"]
    scan, declared = written.pop("scan"), {name: item.default for name, item in Rig().declared.items()}
    assert declared.pop("source_timeout") == 0.5
    assert written == {name: value for name, value in declared.items() if "." not in name} | {
        "sources": ["scan"],
        "autostart": True,
    }
    assert scan == {name: declared[f"scan.{name}"] for name in scan}


def test_with_only_the_commented_file_no_robot_is_invented(start_node):
    assert "no size" in start_node(kind=RunningGuard, wait=False, params_file=SHIPPED).failure()


def test_the_message_has_the_codes_of_the_monitor():
    codes = {**Reason.__members__, **Code.__members__, **CommandCode.__members__}
    constants = {name[7:]: getattr(GuardState, name) for name in dir(GuardState) if name[:7] == "REASON_"}
    assert constants == {name: codes[name] for name in {*constants, *CommandCode.__members__}}


def test_the_demo_stops_at_the_wall_and_backs_away(start_node):
    # A busy computer must not end the drive early.
    guard = start_node(kind=RunningGuard, params_file=ROOT / "launch" / "demo.yaml", **NEVER_STALE)
    command = [sys.executable, ROOT / "scripts" / "collision_checker_demo", "--guard"]
    output = subprocess.check_output(
        [*command, "--ros-args", "-r", f"__ns:={guard.namespace}"], text=True, timeout=300
    )
    gaps, speeds = np.array(re.findall(r"(\S+) m +(\S+) m/s", output), float).T
    assert 0.15 < gaps.min() < 0.4 and speeds.max() > 1.5 and speeds[-1] < 0, output
    assert "'map'" in output


def test_a_driver_with_the_other_type_of_twist_is_an_error_that_says_what_to_set(start_guard):
    guard = start_guard()
    guard.client.create_publisher(TwistStamped, "cmd_vel_smoothed", 1)
    error = guard.diagnostic("twists")
    assert error.level == DiagnosticStatus.ERROR and "set enable_stamped_cmd_vel to true" in error.message
