import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import collision_checker as cc
from collision_checker.cli.yaws import doubt_about_yaws
from collision_checker.picture.marks import DARK_RED

from ..pages import child_environment

BOX = "[[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]]"
AWKWARD_ID = "$\\oops$ \x1b[2J\n<b>\u202e\ud800"


def save_post(name, x, y):
    geometry = {"type": "Point", "coordinates": [x, y]}
    return json.dumps({"type": "Feature", "id": name, "properties": {"radius": 0.25}, "geometry": geometry})


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("post.json").write_text(save_post("post", 5, 1))
    Path("awkward.json").write_text(save_post(AWKWARD_ID, 5, 1))
    Path("nothing.json").write_text('{"type": "FeatureCollection", "features": []}')
    Path("free.csv").write_text("x,y,yaw\n1,2,0\n9,2,0\n")
    Path("blocked.csv").write_text("x,y,yaw\n1,1,0\n\n2,1,0\n9,1,0\n")
    Path("broken.csv").write_text("x,y,yaw\n1,1,0\n2,one,0\n")
    Path("far.csv").write_text("x,y,yaw\n1,1,0\n1e12,1,0\n")
    Image.fromarray(np.array([[255, 255, 255, 205]] * 2, dtype=np.uint8)).save("map.pgm")
    Path("map.yaml").write_text(
        "image: map.pgm\nresolution: 2\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.1"
    )


@pytest.fixture
def check(run):
    def check(paths, options="", obstacles="post.json", robot=("--footprint", BOX)):
        return run(*robot, *f"--obstacles {obstacles} --path {paths} {options}".split())

    return check


def test_a_free_path_gives_its_clearance(check):
    status, out, _ = check("free.csv", "--json")
    record = json.loads(out)
    assert (status, record["status"], record["free"], record["proved"]) == (0, "FREE", True, True)
    assert record["clearance"] == pytest.approx(0.5, abs=1e-3) and record["obstacle"] == "post"


def test_arcs_are_followed_as_driven(check):
    Path("turn.csv").write_text("x,y,yaw\n3,3,-1.3\n7,3,1.3\n")  # its lowest point is at (5, 1.48)
    assert check("turn.csv")[0] == 0
    assert (
        check("turn.csv", "--between arc")[0]
        == check("turn.csv", "--between arc", robot=("--radius", "0.3"))[0]
        == 1
    )


def test_a_robot_in_contact_may_back_away(check):
    Path("back.csv").write_text("x,y,yaw\n4.26,1,0\n2,1,0\n")
    assert check("back.csv")[0] == 1
    status, out, _ = check("back.csv", "--start leave --plot back.png")
    assert status == 0 and "in contact" in out and Path("back.png").exists()
    assert json.loads(check("back.csv", "--start leave --json")[1])["started_in_contact"] is True


def test_each_paths_plot_marks_its_own_stretches(check):
    assert check("blocked.csv free.csv", "--plot plan.svg")[0] == 1
    assert [DARK_RED in Path(f"plan-{number}.svg").read_text() for number in (1, 2)] == [True, False]


def test_a_collision_says_where_and_with_what(check):
    status, out, _ = check("blocked.csv")
    assert status == 1
    assert out.startswith("COLLISION  blocked.csv\n") and "obstacle 'post' of post.json" in out
    assert "x 4.750, y 1.000" in out and "3.250 m, between lines 4 and 5" in out


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("free.csv", "--margin 0.5", 1),
        ("free.csv", "--margin 0.49 --threads 2 --broadphase spatial_hash --tolerance 1e-6", 0),
        ("blocked.csv", "--mode sampled", 0),
        ("blocked.csv", "--mode sampled --step 0.1", 1),
        ("free.csv", "--obstacles map.yaml", 1),
        ("free.csv", "--obstacles map.yaml --unknown free", 1),
        ("free.csv", "--obstacles map.yaml --unknown free --outside free", 0),
        ("far.csv", "", 2),
        ("blocked.csv", "--mode sampled --require-proof", 2),
        ("blocked.csv", "--mode sampled --step 0.1 --require-proof", 1),
        ("free.csv", "--mode sampled --step 0.1 --require-proof", 0),
        ("free.csv", "--mode sampled --step 0.1 --require-proof --no-clearance", 0),
        ("free.csv", "--require-proof", 0),
        ("free.csv", "--columns y,x,yaw", 0),
        ("blocked.csv", "--columns x=y,y=x", 0),
    ],
)
def test_options_decide_the_exit_status(check, path, options, expected):
    assert check(path, options)[0] == expected


def test_a_sampled_free_admits_that_it_is_not_proved(check):
    assert "not proved" in check("blocked.csv", "--mode sampled")[1]


def test_the_verdict_names_the_file_that_was_hit(check):
    assert "unknown cells of map.yaml" in check("free.csv", obstacles="nothing.json post.json map.yaml")[1]
    assert "'post' of post.json" in check("blocked.csv", obstacles="map.yaml post.json")[1]


NOSE = ("--footprint", "[[1, 0.1], [-0.2, 0.1], [-0.2, -0.1], [1, -0.1]]")


@pytest.mark.parametrize(
    ("rows", "statuses"),
    [
        ("4.4,-2,0 4.4,0,0 4.4,4,0", [1, 1, 0]),
        ("5,-3,0 5,-1,0 5,0,0", [1, 0, 1]),
        ("5,-3,0 5,-1,0 5,0,-1", [1, 0, 1]),
        ("5,-3,0 5,0,0", [1, 0, 1]),
        ("9,1,0 8,1,0 6,1,0", [1, 0, 1]),
        ("9,1,0 6,1,0", [1, 0, 1]),
        ("9,3,0 8,3,0 6,3,0", [0, 0, 0]),
        ("5,-3,-1.571 5,-1,-1.571 5,0,-1.571", [0, 0, 1]),
        ("5,-3,-1.571 5,0,-1.571", [0, 0, 1]),
    ],
    ids=["given", "along", "goal", "two poses", "west", "two west", "both free", "reverse", "two in reverse"],
)
def test_unset_yaws_must_be_free_both_as_given_and_along_the_path(check, rows, statuses):
    Path("plan.csv").write_text("\n".join(["x,y,yaw", *rows.split()]))
    runs = [check("plan.csv", flag, robot=NOSE) for flag in ("", "--heading given", "--heading tangent")]
    assert [status for status, _, _ in runs] == statuses
    assert ("pass --heading given" in runs[0][2]) == (statuses[:2] == [1, 0])
    assert statuses[0] or "warning" not in runs[0][2]


def test_of_two_free_headings_the_closer_is_reported_and_drawn(check):
    Path("plan.csv").write_text("x,y,yaw\n5,-3,0\n5,-2,0\n5,-1,0\n")
    record = json.loads(check("plan.csv", "--json --plot plan.svg", robot=NOSE)[1])
    assert (record["free"], record["heading"]) == (True, "tangent")
    assert record["clearance"] == pytest.approx(0.75, abs=0.01) and "0.75" in Path("plan.svg").read_text()


@pytest.mark.parametrize(
    ("yaws", "doubted"),
    [
        (lambda travel: travel, False),
        (lambda travel: travel + np.pi, False),
        (lambda travel: travel + np.pi * (travel > 0.8), False),
        (lambda travel: travel + 0.3 * np.cos(40 * travel), False),
        (lambda travel: travel - np.pi / 2, True),
        (lambda travel: np.pi / 2 - travel, True),
        (lambda travel: np.linspace(1, 9, len(travel)), True),
    ],
    ids=["forward", "reverse", "both", "weaving", "from north", "compass", "speed"],
)
def test_yaws_that_keep_disagreeing_with_the_travel_are_in_doubt(yaws, doubted):
    travel = np.linspace(0, 2.5, 30)
    poses = np.column_stack([9 * np.sin(travel), -9 * np.cos(travel), yaws(travel)])
    found = [bool(doubt_about_yaws(poses, heading)) for heading in (None, "auto", "given", "tangent")]
    assert found == [doubted, doubted, False, False]


def test_waypoints_that_face_the_next_leg_are_not_in_doubt():
    assert not doubt_about_yaws(np.array([(0, 0, 0), (3, 0, np.pi / 2), (3, 3, np.pi), (0, 3, 0)]), None)


def test_beyond_a_mask_is_free_while_beyond_the_map_is_not(check):
    Image.new("L", (1, 1), 0).save("mask.pgm")
    mask = Path("map.yaml").read_text().replace("map.pgm", "mask.pgm").replace("[0, 0, 0]", "[4, 2.5, 0]")
    Path("mask.yaml").write_text(mask)
    for end, expected in [("4,1", "FREE"), ("4,3", "the map mask.yaml"), ("1,5", "the edge of map.yaml")]:
        Path("short.csv").write_text(f"1,1\n{end}\n")
        assert expected in check("short.csv", "--keep-out mask.yaml --no-clearance", "map.yaml")[1]


def test_a_footprint_may_be_a_capsule_or_come_from_parameters(check):
    Path("robot.yaml").write_text("/**:\n  ros__parameters:\n    robot_radius: 0.3\n    margin: 0.1\n")
    assert (
        "clearance  0.350 m" in check("free.csv", robot=["--capsule", "-0.5", "0", "0.5", "-0.2", "0.2"])[1]
    )
    assert "clearance  0.450 m" in check("free.csv", robot=("--params", "robot.yaml"))[1]


def section(node, settings):
    return f"{node}:\n  ros__parameters: {{{settings}}}\n"


ZONE = "sources: [zone], zone: {type: file, file: map.yaml, outside: free}"


@pytest.mark.parametrize(
    ("settings", "path", "options", "expected"),
    [
        ("margin: 0.4", "free.csv", "", 0),
        ("margin: 0.5", "free.csv", "", 1),
        ("margin: 0.5", "free.csv", "--margin 0", 0),
        ("margin: 0.25, footprint_padding: 0.25", "free.csv", "", 1),
        ("mode: sampled, start: leave", "blocked.csv", "", 1),
        ("step: 0.1", "blocked.csv", "--mode sampled", 1),
        ("between: arc", "turn.csv", "", 1),
        ("between: arc", "turn.csv", "--between straight", 0),
        (ZONE, "free.csv", "", 1),
        (ZONE, "free.csv", "--unknown free", 0),
        (ZONE.replace("map.yaml", "missing.yaml"), "free.csv", "", 2),
        ("margin: wide", "free.csv", "", 2),
        ("heading: tangnet", "free.csv", "", 2),
    ],
)
def test_parameters_make_the_check_stricter_unless_a_flag_overrides(check, settings, path, options, expected):
    Path("turn.csv").write_text("x,y,yaw\n3,3,-1.3\n7,3,1.3\n")
    Path("robot.yaml").write_text(section("/**", f"robot_radius: 0.3, {settings}"))
    assert check(path, options, robot=("--params", "robot.yaml"))[0] == expected


@pytest.mark.parametrize("node", ["collision_checker", "/robot1/collision_checker", "/**"])
@pytest.mark.parametrize("options", ["", "--node costmap"])
def test_our_margin_holds_for_nav2s_footprint(check, node, options):
    Path("robot.yaml").write_text(section("costmap", "robot_radius: 0.3") + section(node, "margin: 0.5"))
    assert check("free.csv", options, robot=("--params", "robot.yaml"))[0] == 1


@pytest.mark.parametrize(("heading", "yaw"), [("given", 0), ("tangent", 0.1)])
def test_the_files_heading_is_taken_unless_it_is_laxer(check, heading, yaw):
    Path("plan.csv").write_text(f"x,y,yaw\n9,1,0\n8,1,{yaw}\n6,1,0\n")
    Path("robot.yaml").write_text(section("/**", f"footprint: '{NOSE[1]}', heading: {heading}"))
    assert check("plan.csv", robot=("--params", "robot.yaml"))[0] == 1
    assert check("plan.csv", "--heading given", robot=("--params", "robot.yaml"))[0] == 0


def test_a_path_with_no_line_for_each_pose_counts_its_poses(check):
    Path("route.json").write_text('{"type": "LineString", "coordinates": [[0, 1], [1, 1], [9, 1]]}')
    assert "between poses 2 and 3" in check("route.json")[1]
    assert json.loads(check("route.json", "--json")[1])["line"] is None


def test_bad_paths_are_unknown_and_the_rest_are_answered(check):
    status, out, err = check("free.csv broken.csv missing.csv far.csv --path blocked.csv", "--json")
    records = [json.loads(line) for line in out.splitlines()]
    assert status == 2
    assert [record["status"] for record in records] == ["FREE", *["UNKNOWN"] * 3, "COLLISION"]
    assert all(list(record) == list(records[0]) for record in records)
    assert "broken.csv: line 3" in records[1]["reason"] and "No such file" in records[2]["reason"]
    assert "[5/5] blocked.csv" in err and "1 FREE, 1 COLLISION, 3 UNKNOWN" in err


def test_json_has_null_for_what_is_not_a_number(check):
    for record in (
        check("free.csv", "--json", "nothing.json")[1],
        check("free.csv", "--json --no-clearance")[1],
    ):
        assert [json.loads(record)[key] for key in ("clearance", "pose", "segment", "obstacle")] == [None] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"obstacles": "missing.yaml"}, "missing.yaml: No such file"),
        ({"obstacles": "free.csv"}, "expected a map's YAML"),
        ({"robot": ("--footprint", "[]")}, "use --radius"),
        ({"robot": ("--footprint", "[[1, 2]")}, "closing ]"),
        ({"robot": ("--radius", "-1")}, "radius"),
        ({"robot": ("--capsule", "0", "0", "1", "0", "-1")}, "radius"),
        ({"robot": ("--params", "map.yaml")}, "map.yaml: line 1"),
        ({"options": "--node amcl"}, "--params"),
        ({"options": "--margin nan"}, "margin"),
        ({"options": "--plot free.csv"}, "must end in .png"),
        ({"options": "--plot nowhere/plan.png"}, "does not exist"),
    ],
)
def test_bad_input_is_one_line_and_status_2(check, arguments, message):
    status, out, err = check("free.csv", **arguments)
    assert (status, out) == (2, "") and message in err.splitlines()[-1] and "Traceback" not in err


def test_a_crash_does_not_read_as_a_collision(check, monkeypatch):
    monkeypatch.setattr(cc.Checker, "check_path", None)
    status, _, err = check("free.csv")
    assert status == 2 and "Traceback" in err


def test_an_id_stays_plain_text(check):
    status, out, _ = check("blocked.csv free.csv", "--plot plan.svg", "awkward.json")
    assert status == 1 and all(line.isprintable() for line in out.split("\n")) and "\\x1b[2J" in out
    assert all("oops" in Path(f"plan-{number}.svg").read_text() for number in (1, 2))
    out = check("blocked.csv", "--json", "awkward.json")[1]
    assert out.strip().isprintable() and json.loads(out)["obstacle"] == AWKWARD_ID


def test_a_parking_solution_is_checked_as_it_is(check, shared_data):
    Path("solution.csv").symlink_to(shared_data / "tpcap_solutions/Solution_Case1.csv")
    status, out, _ = check("solution.csv")
    assert status == 0 and "columns x, y, theta; heading given" in out


def test_warm_up_leaves_nothing_for_a_check_to_compile():
    code = """main(['warm-up'])
from collision_checker.core.runtime.decorators import loaded_kernels as kernels
before = set(kernels)
main('check --obstacles map.yaml post.json --path free.csv --radius 1 --heading tangent'.split())
print(set(kernels) - before)"""
    lines = run_python(code).stdout.splitlines()
    assert (lines[0], lines[1], lines[-1]) == ("Ready.", "COLLISION  free.csv", "set()")


def run_python(code, **environment):
    arguments = [sys.executable, "-c", f"import sys; from collision_checker.cli.main import main; {code}"]
    return subprocess.run(arguments, env=child_environment() | environment, capture_output=True, text=True)


def test_help_has_examples_and_imports_nothing_heavy():
    done = run_python("sys.modules.update(numpy=None, numba=None); main(['check', '--help'])")
    assert done.returncode == 0 and "examples:" in done.stdout


def test_a_missing_matplotlib_says_what_to_install():
    done = run_python("sys.modules['matplotlib'] = None; sys.exit(main(['explore']))")
    assert done.returncode == 2 and "pip install matplotlib" in done.stderr


def test_explore_without_a_window_says_so():
    done = run_python("sys.exit(main(['explore']))", MPLBACKEND="agg")
    assert done.returncode == 2 and "needs a display" in done.stderr
