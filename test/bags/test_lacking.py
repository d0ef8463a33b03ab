"""Bags that lack a clock, a static transform, or the slash before their topics."""

import math

import numpy as np
import pytest

pytest.importorskip("rosbags")

from collision_checker.io.bag_clocks import find_clock
from collision_checker.io.bags import open_bag

from ..simulation import wire
from ..simulation.world import SECOND, TICK, Pose
from .recording import PARAMETERS, START, drive
from .test_replay import STORY, changes, without

TREE = ["--static-transform", *["0", "0", "0", "0", "0", "0", "map", "odom"], "--static-transform"]


def filed(messages, when):
    """`when` takes and gives seconds since the start."""
    return [
        (topic, START + round(when((time - START) / SECOND) * 1000) * 10**6, data)
        for topic, time, data in messages
    ]


def simulation(clock=50 * SECOND, **options):
    return without("/clock", drive(clock=clock, **options))


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("bare", [("/scan",), ("/scan", "/tf", "/tf_static", "/plan")])
def test_a_topic_needs_no_leading_slash(storage, bare, record, params, run_json):
    # In ROS 1 one topic may be recorded under both spellings.
    messages = [
        (topic[topic in bare and time % SECOND != TICK :], time, data) for topic, time, data in drive()
    ]
    assert changes(run_json(record(messages, storage=storage), params)[1]) == STORY


@pytest.mark.parametrize(
    ("lead", "words"),
    [(3, "3.00 s ahead of"), (-2, "2.00 s behind"), (0.5, "0.50 s ahead of"), (-1.6e9, "000.00 s behind")],
)
def test_a_recorder_whose_clock_was_off_is_allowed_for(lead, words, record, params, run_json):
    bag = record([(topic, time + round(lead * SECOND), data) for topic, time, data in drive()])
    status, checks, err = run_json(bag, params)
    assert (status, changes(checks)) == (1, STORY) and words in err
    if abs(lead) > 1:
        assert {check["status"] for check in run_json(bag, params, "--recorder-clock")[1]} == {"UNKNOWN"}


def test_a_localisers_transform_does_not_set_the_clock(record, params, run_json):
    ahead = [
        ("/tf", time, wire.transforms(time + SECOND, [("map", "odom", Pose())]))
        for time in range(START, START + SECOND, TICK // 4)
    ]
    with open_bag(record(filed(sorted([*drive(), *ahead], key=lambda m: m[1]), lambda t: t + 1))) as bag:
        assert find_clock(bag, False, "odom").at(START + SECOND) == START


@pytest.mark.parametrize("late", [("/scan",), ("/tf",), ("/scan", "/tf")])
def test_data_that_was_late_is_not_made_fresh(late, record, params, run_json):
    messages = [(topic, time + 3 * SECOND * (topic in late), data) for topic, time, data in drive()]
    _, checks, err = run_json(record(sorted(messages, key=lambda message: message[1])), params)
    assert not any(check["free"] for check in checks) and "recorder" not in err


@pytest.mark.parametrize("options", [(), ("--use-sim-time",)])
@pytest.mark.parametrize("dying", [("/scan",), ("/tf",), ("/scan", "/tf")])
def test_what_dies_still_goes_stale(options, dying, record, params, run_json):
    messages = [m for m in simulation() if m[0] not in dying or m[1] <= START + SECOND]
    status, checks, _ = run_json(record([*messages, ("/other", START + 4 * SECOND, b"")]), params, *options)
    assert status == 2 and checks[10]["free"] and not any(check["free"] for check in checks[14:])
    assert checks[-1]["bag_time"] == 4


@pytest.mark.parametrize(
    "when",
    [lambda t: t, lambda t: 5 * t, lambda t: t / 2.5, lambda t: t + 20 * (t > 1), lambda t: t * (1 + 2 * t)],
    ids=["real time", "slow", "fast", "paused", "slowing"],
)
@pytest.mark.parametrize("clock", [1, 400 * SECOND])
def test_a_simulation_with_no_clock_is_followed_by_its_stamps(when, clock, record, params, run_json):
    status, checks, err = run_json(record(filed(simulation(clock), when)), params, "--use-sim-time")
    times, names = zip(*changes(checks))
    assert (status, names) == (1, tuple(name for _, name in STORY)) and "stamps on /tf stand in" in err
    assert times == pytest.approx([when(time) for time, _ in STORY], abs=0.1)


def test_a_reset_of_such_a_simulation_is_followed(record, params, run_json):
    again = without("/tf_static", simulation(20 * SECOND, start=START + 4 * SECOND + TICK))
    _, checks, err = run_json(record([*simulation(), *again]), params, "--use-sim-time")
    assert changes(checks)[-2:] == [(6.1, "COLLISION"), (7.1, "FREE")] and "the clock went back" in err


def test_a_static_transform_can_be_supplied(record, params, run_json):
    bag = record(without("/tf_static", drive()))
    status, _, err = run_json(bag, params)
    assert status == 2 and "--static-transform" in err
    _, checks, err = run_json(bag, params, *TREE, *["0", "0", "0", "0", "0", "0", "base_link", "laser"])
    assert changes(checks) == STORY and "warning" not in err


@pytest.mark.parametrize("namespace", ["", "/robot1"])
def test_it_overrides_the_bags_and_turns_by_roll_then_pitch_then_yaw(namespace, record, params, run_json):
    params.write_text(PARAMETERS.replace("/**", namespace))
    bag = record([(namespace + topic, time, data) for topic, time, data in drive(0)])
    mount = [0.5, -0.25, 0.3, 0.7, 0.2, math.pi]
    (check,) = run_json(bag, params, *TREE, *mount, "base_link", "laser")[1]
    post = complex(0.5, -0.25) + np.exp(0.7j) * complex(1.5 * math.cos(0.2), -0.6)
    assert check["robot_clearance"] == pytest.approx(abs(post) - 0.25, abs=1e-6)


@pytest.mark.parametrize(
    "words", ["a b 0 0 0 0 0 0", "0 0 nan 0 0 0 a b", "0 0 0 180 0 0 a b", "0 0 0 0 0 0 a a"]
)
def test_a_bad_static_transform_is_refused(words, record, params, run):
    status, out, err = run(record(drive(0)), params, "--static-transform", *words.split())
    assert (status, out) == (2, "") and "error: --static-transform takes" in err
