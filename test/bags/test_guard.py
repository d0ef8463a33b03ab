"""`collision-checker replay --guard`."""

import re

import pytest

pytest.importorskip("rosbags")

from ..simulation.world import SECOND
from .guarded import PARAMETERS, TOPICS, drive
from .recording import START


@pytest.fixture
def params(tmp_path):
    (tmp_path / "guard.yaml").write_text(PARAMETERS)
    return tmp_path / "guard.yaml"


def figure(pattern, text):
    return float(re.search(pattern + r" (\d+\.\d+)", text)[1])


def test_it_tells_when_how_much_and_why_and_what_the_base_can_do(record, params, run, run_json):
    bag = record(drive(), types=TOPICS)
    status, out, err = run(bag, params, "--guard")
    assert status == 1 and "the commands on cmd_vel are taken" in err
    assert re.search(r"SLOWED to \d+%: source 'scan': .* at \(2\.85, .*asked for 1\.00 m/s, would have", out)
    assert figure("\ndeceleration:", out) == pytest.approx(0.8, abs=0.01) and "lower it to 0.72" in out
    assert figure("delay: up to", out) == pytest.approx(0.12, abs=0.01) and "raise it to 0.16" in out
    limited = [check for check in run_json(bag, params, "--guard")[1] if check["obstacle"]]
    assert 1.5 < limited[0]["bag_time"] < limited[-1]["bag_time"] < 2.55
    assert all(check["twist"][0] == check["share"] < check["command"][0] for check in limited)


@pytest.mark.parametrize("without", ["", "/tf"])
@pytest.mark.parametrize("is_stamped", [False, True])
def test_a_safe_drive_passes(without, is_stamped, record, params, run):
    messages = [message for message in drive(9.0, is_stamped=is_stamped) if message[0] != without]
    types = TOPICS | {"cmd_vel": TOPICS["cmd_vel"] + "Stamped" * is_stamped}
    status, out, _ = run(record(messages, types=types), params, "--guard")
    assert status == 0 and "0.00 s limited" in out and figure(" s:", out) > 2.4


def test_gentle_commands_show_only_the_least_that_the_base_can_brake(record, params, run):
    ramp = drive(9.0, lambda seconds: min(max(0.4 * (4 - seconds), 0.0), 0.8))
    out = run(record(ramp, types=TOPICS), params, "--guard")[1]
    assert figure("deceleration: at least", out) == pytest.approx(0.4, abs=0.02) and "lower it" not in out


def test_a_lidar_that_dies_is_no_pass(record, params, run):
    messages = [m for m in drive(9.0) if m[0] != "/scan" or m[1] < START + SECOND]
    status, out, _ = run(record(messages, types=TOPICS), params, "--guard")
    assert status == 2 and "STOPPED: source 'scan': its data is stale" in out


@pytest.mark.parametrize(
    ("topic", "words"), [("/cmd_vel", "no commands on"), ("/odom", "no messages on /odom")]
)
def test_a_topic_that_is_missing_is_named(topic, words, record, params, run):
    status, _, err = run(record([m for m in drive() if m[0] != topic], types=TOPICS), params, "--guard")
    assert status == 2 and words in err


def test_it_is_set_up_from_nav2s_file(record, tmp_path, run):
    (file := tmp_path / "nav2.yaml").write_text(
        "local_costmap: {local_costmap: {ros__parameters: {robot_radius: 0.3}}}\n"
        "velocity_smoother: {ros__parameters: {max_decel: [-0.9, 0.0, -2.0]}}\n"
        "collision_monitor: {ros__parameters: {base_frame_id: base_link, observation_sources: [lidar],"
        " polygons: [near], near: {action_type: stop}}}\n"
    )
    status, out, err = run(record(drive(), types=TOPICS), file, "--guard")
    assert (
        status == 1 and "source 'lidar'" in out and "only Nav2's collision monitor has the stop zone" in err
    )
