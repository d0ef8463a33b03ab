"""What the guard's node decides, from bytes and with no ROS."""

import math
import random
from concurrent.futures import Future

import numpy as np
import pytest
import shapely

from collision_checker import Guard, Reason
from collision_checker.monitor.faults import Code
from collision_checker.monitor.guard import GuardMonitor
from collision_checker.monitor.guard.commands import CommandCode
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.transform_buffer import TransformBuffer

from ..simulation import wire
from .drives import Drive, Robot, least_gap
from .sensing import odometry, twist

SECOND, START = 10**9, 1000.0
BEARINGS = np.radians(np.arange(-120, 121))


class Rig:
    """A robot before a wall along x = `wall`."""

    def __init__(self, wall=9.0, has_transforms=True, **parameters):
        self.wall, self.time, self.declared = wall, START, {}
        parameters = {"robot_radius": 0.3} | parameters

        given = Parameters(parameters, lambda parameter: self.declared.update({parameter.name: parameter}))
        self.monitor = GuardMonitor(given, TransformBuffer() if has_transforms else None)

    def stamp(self, age=0.0):
        return round((self.time - age) * SECOND)

    def send(self, topic, data):
        self.monitor.receive(topic, data, self.stamp())

    def place(self, pose=(0, 0, 0), age=0.0):
        link = "odom", "base_link", (complex(*pose[:2]), pose[2])
        self.send("/tf", wire.transforms(self.stamp(age), [link]))

    def scan(self, x=0.0, age=0.0):
        ranges = np.where(np.cos(BEARINGS) > 0.01, (self.wall - x) / np.cos(BEARINGS), math.inf)
        self.send("scan", wire.scan(self.stamp(age), "base_link", ranges, BEARINGS[0], math.radians(1)))

    def step(self, seconds=0.05, without=(), velocity=(0, 0, 0), command=twist(1.0)):  # noqa: B008
        self.time += seconds
        for name, send in {
            "tf": self.place,
            "scan": self.scan,
            "odom": lambda: self.send("odom", odometry(self.stamp(), (0, 0, 0), velocity)),
            "command": lambda: self.send("cmd_vel_smoothed", command),
        }.items():
            if name not in without:
                send()
        return self.decide()

    def decide(self):
        self.monitor.advance(self.stamp())
        return self.monitor.decide()


def assert_stops(decision, code, words):
    assert (decision.twist, decision.share, decision.why.code) == ((0, 0, 0), 0, code), decision.why
    assert decision.is_limited and words in decision.summary


def test_it_passes_a_safe_command_and_names_what_limits_another():
    decision = Rig().step(command=twist(0.5, 0.0, -0.1))
    assert (decision.twist, decision.summary) == ((0.5, 0.0, -0.1), "PASSING")
    decision = Rig(wall=1.0).step(velocity=(0.8, 0, 0))
    assert (decision.why.code, decision.why.source, decision.obstacle) == (
        Reason.OBSTACLE,
        "scan",
        "beam 120",
    )
    assert 0 < decision.twist[0] < 1 and decision.summary.startswith("SLOWED")


@pytest.mark.parametrize(
    ("silent", "at_first", "later", "words"),
    [
        ("scan", Code.NO_DATA, Code.STALE_DATA, "'scan'"),
        ("odom", Code.NO_DATA, Code.STALE_DATA, "'odom_topic'"),
        ("tf", Code.NO_TRANSFORM, Code.NO_TRANSFORM, "base_link"),
        ("command", CommandCode.NO_COMMAND, CommandCode.NO_COMMAND, "STOPPED"),
    ],
)
def test_each_silence_is_a_stop_until_it_ends(silent, at_first, later, words):
    rig = Rig()
    assert_stops(rig.step(without=[silent]), at_first, words)
    assert not rig.step(1.0).is_limited
    assert not rig.step(without=[silent]).is_limited
    decisions = [rig.step(without=[silent]) for _ in range(12)]
    assert_stops(decisions[-1], later, words)
    assert not [rig.step() for _ in range(10)][-1].is_limited


@pytest.mark.parametrize("command", [twist(math.nan), twist(1, z=math.inf), twist(1)[:-8], twist(1, stamp=1)])
def test_a_bad_command_is_a_stop(command):
    rig = Rig()
    assert not rig.step().is_limited
    assert_stops(rig.step(command=command), CommandCode.BAD_COMMAND, "command")
    assert not rig.step().is_limited


def test_a_stamped_command_is_as_old_as_its_stamp():
    rig = Rig(enable_stamped_cmd_vel=True)
    assert not rig.step(command=twist(1, stamp=0)).is_limited
    assert not rig.step(command=twist(1, stamp=START)).is_limited
    assert_stops(rig.step(command=twist(1, stamp=START - 1)), CommandCode.NO_COMMAND, "old")
    assert_stops(rig.step(command=twist(1, stamp=START + 9)), CommandCode.BAD_COMMAND, "use_sim_time")


def test_bad_data_two_publishers_and_a_bug_are_stops(monkeypatch):
    rig = Rig()
    assert_stops(rig.step(velocity=(math.nan, 0, 0)), Code.BAD_DATA, "NaN")
    rig.send("scan", b"\0\1\0\0junk")
    assert_stops(rig.step(without=["scan"]), Code.BAD_DATA, "'scan'")
    rig.monitor.set_publishers("odom", 2)
    assert not rig.step().is_limited  # the second is silent
    rig.send("odom", odometry(rig.stamp(0.02), (0, 0, 0), (0, 0, 0)))
    assert_stops(rig.step(), Code.BAD_DATA, "two publishers send odometry")
    monkeypatch.setattr(Guard, "limit", lambda *_, **__: 1 / 0)
    assert_stops(Rig().step(), Code.INTERNAL_ERROR, "ZeroDivisionError")


def test_two_odometries_that_disagree_are_a_stop_although_nothing_tells_them_apart():
    rig = Rig()
    rig.monitor.set_publishers("odom", 2)
    assert not [rig.step(velocity=(step / 20, 0, 0), command=twist(0.1)) for step in range(9)][-1].is_limited
    for speed in (0, 0.5, 0):
        decision = rig.step(velocity=(speed, 0, 0))
    assert_stops(decision, Code.BAD_DATA, "two publishers send odometry")


@pytest.mark.parametrize("has_transforms", [True, False])
def test_no_damaged_message_is_an_internal_error(has_transforms):
    rig, rng = Rig(has_transforms=has_transforms), random.Random(0)
    for _ in range(300):
        rig.step(1.0)
        topic, data = rng.choice(
            [("cmd_vel_smoothed", twist(1)), ("odom", odometry(rig.stamp(), (0, 0, 0), (1, 0, 0)))]
        )
        at = rng.choice([rng.randrange(min(len(data), 100)), rng.randrange(len(data))])
        rig.send(topic, data[:at] + rng.randbytes(4) + data[at + rng.choice([4, 4, 4, 99]) :])
        decision = rig.decide()
        assert decision.why.code != Code.INTERNAL_ERROR and np.isfinite(decision.twist).all()


def test_a_command_does_not_outlive_a_clock_that_goes_back():
    rig = Rig()
    rig.step()
    assert_stops(rig.step(-5.0, without=["command"]), CommandCode.NO_COMMAND, "went back")
    assert rig.step(5.0, without=["command"]).is_limited


def test_each_command_is_answered_and_a_stop_is_repeated_for_a_second():
    rig = Rig()

    def sent(count, **options):
        return [rig.monitor.must_send(rig.step(0.2, **options)) for _ in range(count)]

    assert sent(2) == [True, True]
    assert sent(9, without=["command"]) == [False] * 2 + [True] * 5 + [False] * 2
    assert sent(1, command=twist(0)) == [True]


def test_a_standing_command_is_checked_against_each_new_scan():
    rig = Rig()
    rig.monitor.must_send(rig.step())
    rig.wall = 0.35
    assert_stops(decision := rig.step(without=["command"]), Reason.OBSTACLE, "beam")
    assert rig.monitor.must_send(decision)


@pytest.mark.parametrize("has_transforms", [True, False])
def test_the_proof_starts_where_and_when_odometry_was_measured(has_transforms):
    rig = Rig(has_transforms=has_transforms)
    rig.place((1, 0, 0), age=0.2)
    rig.send("odom", odometry(rig.stamp(0.2), (7, 7, 7) if has_transforms else (1, 0, 0), (1, 0, 0)))
    rig.scan(age=0.2)
    path = rig.step(0.0, without=["odom", "scan"]).result.path
    assert path[[0, -1]] == pytest.approx(np.array([(1, 0, 0), (1 + 1.05 * (0.2 + 0.1) + 1.05**2 / 2, 0, 0)]))


def test_a_twist_of_another_frame_on_the_robot_is_brought_to_the_base():
    rig = Rig()
    rig.send("/tf_static", wire.transforms(0, [("base_link", "imu", (0.5 + 0j, math.pi / 2))]))
    rig.step(command=twist(0))
    rig.send("odom", odometry(rig.stamp(), (0, 0, 0), (0.5, 0, 1), "imu"))  # on the spot
    assert rig.decide().result.path[-1] == pytest.approx([0, 0, 0.1 + 0.25], abs=1e-9)


def test_a_mover_is_where_it_is_now_however_long_the_node_has_run():
    rig = Rig(sources=["people"], **{"people.type": "obstacle_array"})
    for seconds in (0.05, 500.0):
        rig.step(seconds)
        rig.send("people", wire.obstacle_array(rig.stamp(0.4), "odom", [([1.1 - 1.6j], 0.2, 1.5j, False)]))
        assert 0 < rig.step(0.0, velocity=(1, 0, 0)).share < 1


def test_a_live_footprint_counts():
    rig = Rig(wall=1.0)
    assert not rig.step(command=twist(0.2)).is_limited
    rig.monitor.configure({"robot_radius": 0.95})
    assert rig.step(command=twist(0.2)).share == 0


def test_only_its_own_parameters_are_declared_and_they_are_checked():
    rig = Rig()
    assert not {"mode", "heading", "plan_topics", "tolerance", "serve_is_path_valid"} & set(rig.declared)
    assert {stream.topic.name for stream in rig.monitor.streams} == {
        "/tf",
        "/tf_static",
        "scan",
        "odom",
        "cmd_vel_smoothed",
    }
    for name, value in [("check_rate", 5), ("acceleration", 0), ("global_frame", "base_link")]:
        with pytest.raises(ValueError, match=name):
            Rig(**{name: value})


@pytest.mark.parametrize("seed", range(3))
def test_with_late_scans_and_late_odometry_it_stops_at_the_wall(seed):
    rng, robot = random.Random(seed), Robot(shapely.Point(0, 0), 0.3)
    rig, base = Rig(wall=5.0), Drive(robot)
    odometry_age = rng.choice([0.05, 0.15])
    for step in range(160):
        rig.time = START + base.time
        rig.place(base.state()[0])
        rig.send("odom", odometry(rig.stamp(odometry_age), *base.state(odometry_age)))
        if step % 2:
            rig.scan(base.state(0.2)[0][0] + rng.gauss(0, 0.003), age=0.2)
        rig.send("cmd_vel_smoothed", twist(2.0))
        base.send(rig.decide().twist)
    assert base.states[:, 3].max() > 1.5 and not base.state()[1].any()
    assert 0.045 < least_gap(robot, base.states, shapely.LineString([(5, -9), (5, 9)])) < 0.1


def test_the_base_and_the_unseen_speed_are_parameters():
    rig = Rig(acceleration=2.0, angular_deceleration=0.7, unseen_speed=0.2)
    decision = rig.step(command=twist(-1.0))
    assert decision.result.premises == (0.1, 2.0, 0.7, ())
    assert decision.why.code == Reason.UNSEEN and 0.16 < -decision.twist[0] <= 0.2
    assert Rig(wall=0.9, minimum_turning_radius=0.5).step(command=twist(0.5)).result.margins.max() > 0


def test_with_no_sensor_nothing_is_unseen_and_nor_is_what_a_map_calls_free():
    cells = np.zeros((20, 20), np.int8)
    for sources in (["map"], ["scan", "map"]):
        rig = Rig(sources=sources, **{"map.type": "map"})
        rig.send("map", wire.grid(rig.stamp(), "odom", cells, 0.5, -5 - 5j))
        assert not rig.step(command=twist(-1.0)).is_limited


@pytest.mark.parametrize("frame", ["odom", "map"])
def test_a_return_that_is_out_of_view_is_named_as_remembered_until_it_is_forgotten(frame):
    rig = Rig(wall=0.4, global_frame=frame)
    rig.send("/tf_static", wire.transforms(0, [("map", "odom", (0j, 0.0))]))
    rig.step()
    rig.send("/tf_static", wire.transforms(0, [("map", "odom", (5 + 3j, 1.0))]))  # a localiser's jump
    rig.wall = 9.0

    def reverse():
        rig.time += 0.05
        rig.place((0, 0, math.pi))
        return rig.step(0.0, without=["tf"], command=twist(-1.0))

    decision = reverse()
    assert (decision.why.code, decision.why.source) == (Reason.OBSTACLE, "scan")
    assert decision.obstacle == "remembered return" and decision.obstacle in decision.why.reason
    rig.monitor.sight.forget()
    assert reverse().why.code == Reason.UNSEEN


@pytest.mark.parametrize(("empty_is_clear", "code"), [(False, Reason.UNSEEN), (True, Reason.NONE)])
@pytest.mark.parametrize("kind", ["scan", "pointcloud"])
def test_failed_readings_show_nothing_unless_empty_is_clear(kind, empty_is_clear, code):
    rig = Rig(**{"scan.type": kind, "scan.empty_is_clear": empty_is_clear})
    scan = wire.scan(rig.stamp(), "base_link", [2.0] + [0, math.nan] * 120, BEARINGS[0], math.radians(1))
    rig.send("scan", scan if kind == "scan" else wire.cloud(rig.stamp(), "base_link", [(-1, -2, 0)]))
    assert rig.step(0.0, without=["scan"]).why.code == code


def test_the_floor_shows_space_and_no_decision_waits_for_a_cloud():
    rig, jobs = Rig(**{"scan.type": "pointcloud", "scan.min_height": 0.05}), []
    rig.monitor.sources[0].start_work = lambda work: jobs.append((Future(), work)) or jobs[-1][0]
    floor = [(x, y, 0) for x in np.arange(0, 4, 0.04) for y in np.arange(-1, 1, 0.04)]

    def step(points):
        rig.send("scan", wire.cloud(rig.stamp(), "base_link", points))
        return rig.step(0.0, without=["scan"])

    def finish():
        future, work = jobs.pop()
        future.set_result(work())

    assert step(floor).why.code == Code.NO_DATA
    finish()
    assert not any(step([*floor, (x, 0, 0.5)]).is_limited for x in (0.5, 0.6, 0.7))
    assert len(jobs) == 1
    finish()
    assert rig.decide().result.point == pytest.approx([0.5, 0])
    finish()
    assert rig.decide().result.point == pytest.approx([0.7, 0]) and not jobs  # that of 0.6 was never read


def test_a_frozen_clock_is_a_stop():
    rig = Rig()
    rig.step()
    assert not rig.monitor.decide(0.25).is_limited
    assert_stops(rig.monitor.decide(0.35), Code.CLOCK, "stood still")
    rig.monitor.advance(rig.stamp(-0.01))
    assert not rig.monitor.decide(9.0).is_limited


def test_a_late_check_is_reported_and_a_fault_is_not_taken_for_one():
    rig = Rig()
    for step in range(30):
        decision = rig.step(0.04, without=["scan"] if 0 < step < 29 else [], command=twist(0.1))
    assert decision.result.premises.reaction_time == pytest.approx(0.1)
    premises = rig.step(0.29).result.premises
    assert premises.reaction_time == pytest.approx(0.35) and "0.25 s late" in premises.warnings[0]
