"""`collision-checker replay`, on bags of our own making."""

import gc
import itertools
import json
import subprocess
import sys
import tracemalloc
from collections import deque

import numpy as np
import pytest

pytest.importorskip("rosbags")

from collision_checker.cli.main import main
from collision_checker.io.bags import open_bag
from collision_checker.io.parameters import read_parameters
from collision_checker.replay.checker import replay

from ..pages import child_environment
from ..simulation import wire
from ..simulation.world import SECOND, Pose
from .recording import PARAMETERS, POST, START, TYPES, drive

STORY = [(0.0, "NO_PLAN"), (0.5, "FREE"), (2.0, "COLLISION"), (3.0, "FREE")]


def changes(checks):
    def gist(check):
        return check["reason_code" if check["status"] == "UNKNOWN" else "status"]

    return [(next(group)["bag_time"], name) for name, group in itertools.groupby(checks, gist)]


def without(topic, messages, after=0.0):
    return [message for message in messages if message[0] != topic or message[1] < START + after * SECOND]


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_json_has_every_check(storage, record, params, run_json):
    status, checks, err = run_json(record(drive(), storage=storage), params)
    assert (status, changes(checks)) == (1, STORY)
    assert "warning" not in err
    assert [check["bag_time"] for check in checks] == pytest.approx([n / 10 for n in range(41)])
    gaps = [abs(POST - 0.05 * tick) - 0.25 for tick in range(41)]
    assert [check["robot_clearance"] for check in checks] == pytest.approx(gaps, abs=1e-6)
    hit = checks[20]
    assert (hit["free"], hit["source"], hit["obstacle"]) == (False, "laser", "beam 0")
    assert [*hit["point"], hit["travelled"]] == pytest.approx([3, 0, 1.75], abs=1e-3)


def test_json_has_the_keys_of_check(record, params, run_json, tmp_path, capsys):
    site, plan = tmp_path / "site.geojson", tmp_path / "plan.csv"
    site.write_text('{"type": "Point", "coordinates": [1, 1]}')
    plan.write_text("0,0\n1,0\n")
    main(["check", "--obstacles", str(site), "--path", str(plan), "--radius", "0.1", "--json"])
    keys = {*json.loads(capsys.readouterr().out), "bag_time", "robot_clearance", "source", "time"}
    assert all(set(check) == keys for check in run_json(record(drive()), params)[1])


def test_the_timeline_has_each_change_with_its_cause_and_place(record, params, run):
    lines = run(record(drive()), params)[1].splitlines()
    assert [line.split()[:3:2] for line in lines[:5]] == [
        ["0.00", "UNKNOWN"],
        ["0.50", "FREE"],
        ["2.00", "COLLISION"],
        ["3.00", "FREE"],
        [],
    ]
    assert "'beam 0' of 'laser' at (3.00, 0.00), after 1.75 m; robot at (1.00, 0.00)" in lines[2]
    assert lines[5] == "41 checks in 4.00 s: 26 FREE, 10 COLLISION, 5 UNKNOWN"


def test_it_checks_at_check_rate_and_at_the_end(record, params, run_json):
    params.write_text(PARAMETERS + "    check_rate: 2\n")
    assert [check["bag_time"] for check in run_json(record(drive(12)), params)[1]] == [0, 0.5, 1, 1.2]


def test_the_exit_status_is_free_only_if_it_stayed_so(record, params, run_json):
    assert run_json(record(drive(19)), params)[0] == 0
    status, checks, _ = run_json(record(without("/scan", drive(19), after=1.05)), params)
    assert (status, changes(checks)[-1], checks[-1]["robot_clearance"]) == (2, (1.4, "STALE_DATA"), None)


def test_without_a_plan_it_warns_and_gives_the_robots_clearance(record, params, run_json):
    status, checks, err = run_json(record(without("/plan", drive())), params)
    assert (status, changes(checks)) == (2, [(0, "NO_PLAN")])
    assert "warning: the bag has no plan on /plan" in err
    assert checks[30]["robot_clearance"] == pytest.approx(0.35)


def test_a_missing_source_is_an_error_that_lists_the_topics(record, params, run):
    bag = record(without("/scan", drive()))
    assert run(bag, params) == (
        2,
        "",
        "error: the bag has no messages on /scan (for 'laser'). It has: /plan, /tf, /tf_static\n",
    )


def test_a_source_that_is_not_required_may_be_missing(record, params, run_json):
    params.write_text(PARAMETERS.replace("[laser]", "[laser, map]\n    map: {type: map, required: false}"))
    _, checks, err = run_json(record(drive()), params)
    assert changes(checks) == STORY
    assert "warning: source 'map' is left out" in err


@pytest.mark.parametrize("topic", TYPES)
def test_a_topic_of_another_type_is_named(topic, record, params, run):
    bag = record(drive(clock=SECOND), types=TYPES | {topic: "std_msgs/msg/String"})
    status, out, err = run(bag, params, "--use-sim-time")
    assert (status, out) == (2, "")
    assert f"/{topic} is a std_msgs/msg/String, but" in err
    assert TYPES[topic] in err


@pytest.mark.parametrize("shared", [(), ("/tf", "/tf_static")])
def test_a_robot_in_a_namespace_is_told_from_the_others(shared, record, params, run_json):
    own = [(topic if topic in shared else f"/robot1{topic}", *rest) for topic, *rest in drive()]
    bag = record([*own, ("/scan", START + 4 * SECOND, b"another robot's")])
    assert changes(run_json(bag, params, "--node", "robot1/collision_checker")[1]) == STORY
    params.write_text(PARAMETERS.replace("/**", "/robot1"))
    assert changes(run_json(bag, params)[1]) == STORY


def test_a_simulation_is_followed_by_its_clock(record, params, run_json):
    bag = record(drive(clock=50 * SECOND))
    status, checks, err = run_json(bag, params)
    assert (status, changes(checks)) == (2, [(0, "STALE_DATA")])
    assert "followed only with use_sim_time" in err
    assert changes(run_json(bag, params, "--use-sim-time")[1]) == STORY
    params.write_text(PARAMETERS + "    use_sim_time: true\n")
    assert changes(run_json(bag, params)[1]) == STORY
    _, checks, err = run_json(record(drive()), params)
    assert changes(checks) == STORY
    assert "the bag has no /clock" in err


def test_when_the_clock_goes_back_what_was_seen_is_dropped(record, params, run_json):
    again = [m for m in drive(start=START + 5 * SECOND, clock=20 * SECOND) if m[0] != "/tf_static"]
    bag = record([*drive(clock=50 * SECOND), *(m for m in again if m[0] != "/scan" or m[1] > START + 5.95e9)])
    _, checks, err = run_json(bag, params, "--use-sim-time")
    assert changes(checks) == [*STORY, (5, "NO_DATA"), (6, "FREE"), (7, "COLLISION"), (8, "FREE")]
    assert "the clock went back" in err


def test_years_between_two_messages_are_not_checked_through(record, params, run_json):
    params.write_text(PARAMETERS + "    check_rate: 1\n")
    _, checks, _ = run_json(record([*drive(1, start=SECOND), *drive()]), params)
    assert [check["status"] for check in checks[-3:]] == ["COLLISION", "FREE", "FREE"]
    assert len(checks) < 700


def test_a_recording_that_was_cut_off_is_replayed_up_to_the_cut(record, params, run_json):
    (file,) = record(drive()).glob("*.mcap")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    status, checks, err = run_json(file.parent, params)
    assert (status, changes(checks)) == (1, STORY[:3])
    assert "cut off" in err


@pytest.mark.parametrize("damage", ["cut", "zeros", "no metadata"])
def test_time_that_was_not_read_has_no_verdict_and_the_bag_does_not_pass(damage, record, params, run_json):
    params.write_text(PARAMETERS.replace("0.35", "0.0"))  # so that no timeout hides the loss
    folder = record(message for message in drive() if damage != "no metadata" or message[1] < START + SECOND)
    (file,) = folder.glob("*.mcap")
    data = file.read_bytes()
    if damage == "no metadata":
        (folder / "metadata.yaml").unlink()
    else:
        start, end = (data.index((START + n * SECOND).to_bytes(8, "little"), 200) - 15 for n in (1, 3))
        file.write_bytes(
            data[:start]
            + (bytes((end - start) // 9 * 9) + data[end - (end - start) % 9 :]) * (damage == "zeros")
        )
    status, checks, err = run_json(folder, params)
    assert (status, changes(checks)) == (2, STORY[:2])
    assert checks[-1]["bag_time"] < 1 and "was not checked" in err


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("/**/collision_checker", "checker", "only for /checker: use --node"),
        ("0.25", "-1", "robot_radius must be"),
        ("from_robot: true", "use_sim_time: 'false'", "use_sim_time must be"),
        ("from_robot", "from_robt", "error: there is no parameter 'from_robt': did you mean 'from_robot'?"),
    ],
)
def test_a_fault_in_the_parameters_is_named(old, new, words, record, params, run):
    params.write_text(PARAMETERS.replace(old, new))
    assert words in run(record(drive(1)), params)[2]


def test_what_is_no_bag_is_named(params, run, tmp_path):
    assert run(tmp_path / "nothing", params)[::2] == (
        2,
        f"error: {tmp_path}/nothing: No such file or directory\n",
    )
    assert "not a ROS 2 bag" in run(tmp_path, params)[2]


@pytest.mark.parametrize(
    ("messages", "title"),
    [
        (list(drive()), "first collision, at 2.00 s"),
        (list(drive(19)), "closest approach, at 1.90 s"),
        (without("/plan", drive()), "closest approach, at 3.00 s: 0.350 m"),
        (without("/tf", drive()), "no clearance was ever found"),
    ],
    ids=["collision", "free", "no plan", "no transform"],
)
def test_the_picture_shows_the_first_collision_or_else_the_closest_approach(
    messages, title, record, params, run
):
    run(record(messages), params, "--plot", params.with_suffix(".svg"))
    assert title in params.with_suffix(".svg").read_text()


def test_memory_stays_level(record, params):
    with open_bag(record(drive(400), storage="SQLITE3")) as bag:
        checks, sizes = replay(bag, read_parameters(params, "collision_checker")), []
        next(checks)
        tracemalloc.start()
        for _ in range(2):
            deque(itertools.islice(checks, 190), maxlen=0)
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert sizes[1] - sizes[0] < 60_000  # the messages alone are more


def test_it_says_what_to_install():
    program = (
        "import sys; sys.modules['rosbags'] = None; import collision_checker.cli.main as m; exit(m.main())"
    )
    command = [sys.executable, "-c", program, "replay", "bag", "--params", "robot.yaml"]
    done = subprocess.run(command, env=child_environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert 'pip install "rosbags' in done.stderr


def test_a_sensor_with_a_clock_of_its_own_is_named_as_the_cause(record, params, run):
    own_clock = {time: data for topic, time, data in drive(clock=3000 * SECOND) if topic == "/scan"}
    messages = [(topic, time, own_clock[time] if topic == "/scan" else data) for topic, time, data in drive()]
    status, out, _ = run(record(messages), params)
    assert status == 2 and "has it a clock of its own?" in out and "no transform" not in out


def test_a_clearance_that_is_never_found_has_its_cause(record, params, run):
    _, out, _ = run(record(without("/plan", without("/tf", drive()))), params)
    assert "clearance was never found: source 'laser': no transform from 'laser' to 'map'" in out


@pytest.mark.parametrize(("cost", "status"), [(253, 0), (254, 1)])
def test_a_costmap_may_hold_nav2s_costs(cost, status, record, run, tmp_path):
    grid = wire.Writer().header(START, "map").put("i", 0, 0).header(0, "master").put("f", 1).put("I", 2, 1)
    grid = grid.pose(1 - 0.5j, 0).cells(np.uint8([0, cost])).done()
    messages = [
        ("/plan", START, wire.path(START, "map", [Pose(), Pose(4 + 0j)], [0, 0])),
        ("/costs", START, grid),
    ]
    (tmp_path / "raw.yaml").write_text(
        "/**: {ros__parameters: {robot_radius: 0.2, sources: [costs], costs: {type: costmap, outside: free}}}"
    )
    bag = record(messages, types=TYPES | {"costs": "nav2_msgs/msg/Costmap"})
    assert run(bag, tmp_path / "raw.yaml")[0] == status
