"""Files as real tools write them give the right verdict, a refusal or a warning: never a silent FREE."""

import json
from pathlib import Path

import pytest
from PIL import Image

from ..conftest import SHARED_DATA
from ..files.test_echoes import as_csv, as_yaml, header, pose

SHARED_CASES = SHARED_DATA.parent / "files" / "cases.json"
LONG = ("--footprint", "[[1, 0.1], [-0.2, 0.1], [-0.2, -0.1], [1, -0.1]]")
ROUND = ("--radius", "0.9")
# The robot drives from (0, 0) to (4, 0). A long one hits the post only if it faces +y.
POST = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [2, 0.8]}}
SIDEWAYS = {"header": header(), "poses": [{"header": header(), "pose": pose(x, 0, 1.57)} for x in (0, 4)]}
PLOTJUGGLER = ",".join(
    f"/odom/pose/pose/{name}" for name in ("orientation/w", "orientation/z", "position/x", "position/y")
)


@pytest.fixture
def check(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(path="0,0\n4,0\n", robot=LONG, obstacles=POST, name="path.txt"):
        Path(name).write_text(path)
        Path("site.json").write_text(json.dumps(obstacles))
        return run("--obstacles", "site.json", "--path", name, *robot)

    return check


@pytest.mark.parametrize(
    "path",
    [
        "x,y,rot_x,rot_y,rot_z,rot_w\n0,0,0,0,.707,.707\n4,0,0,0,.707,.707\n",
        "# timestamp tx ty tz qx qy qz qw\n5 0 0 0 0 0 .707 .707\n6 4 0 0 0 0 .707 .707\n",
        as_yaml([SIDEWAYS]),
        as_csv([SIDEWAYS]),
        f"__time,{PLOTJUGGLER}\n5,.707,.707,0,0\n6,.707,.707,4,0\n",
        "x,y,yaw\n0,0,1.57 # start\n4,0,1.57 # end\n",
        "x,y,yaw\ncm,cm,deg\n0,0,90\n400,0,90\n",
    ],
    ids=["rot", "TUM", "echo", "echo --csv", "PlotJuggler", "comments", "units"],
)
def test_the_yaw_is_read(check, path):
    assert (check()[0], check(path)[0]) == (0, 1)


def test_a_geojson_line_is_a_path(check):
    line = json.dumps({"type": "LineString", "coordinates": [[0, 0], [4, 0]]})
    assert check(line, ROUND, name="route.geojson")[0] == 1


def test_a_round_robot_needs_no_yaw(check):
    path = "x,y,yaw\n4,0,180\n0,0,-179\n"
    assert (check(path, ROUND)[0], check(path, LONG)[0]) == (1, 2)


def test_a_tiny_obstacle_may_say_that_it_is_in_metres(check):
    assert (
        check(obstacles={"type": "LineString", "coordinates": [[2, 0], [2, 0.01]], "crs": "metres"})[0] == 1
    )


def test_a_radius_in_capitals_is_read(check):
    assert check(obstacles=POST | {"properties": {"RADIUS": 0.75}})[0] == 1


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ({"path": "# t east north\n7 0 0\n8 4 0\n"}, "--columns"),
        ({"path": "x,y,angle_z\n0,0,1.57\n4,0,1.57\n"}, "angle_z"),
        ({"obstacles": POST | {"crs": {"properties": {"name": "EPSG:4326"}}}}, "longitude"),
        ({"obstacles": {"type": "LineString", "coordinates": [[11.57, 48.13], [11.58, 48.14]]}}, "longitude"),
        ({"obstacles": {"type": "LineString", "coordinates": [[[0, 1], [4, 1]]]}}, "nested"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(check, arguments, word):
    status, _, err = check(**arguments)
    assert status == 2 and word in err


@pytest.mark.parametrize(
    "path",
    [
        "# x_m; y_m; psi_rad\n0; 0; -1.57\n2; 0; -1.56\n4; 0.1; -1.52\n",
        "x,y,yaw\n0,0,2.9\n1,0.05,3.1\n2,0.11,3.6\n4,0.25,4.0\n",
    ],
    ids=["from north", "small degrees"],
)
def test_a_yaw_that_does_not_follow_the_travel_must_be_free_along_it_too(check, path):
    ahead = {"type": "LineString", "coordinates": [[4.9, -0.1], [4.9, 0.4]]}
    status, _, err = check(path, obstacles=ahead)
    assert status == 1 and "warning: the yaws in path.txt" in err
    assert check(path, (*LONG, "--heading", "given"), ahead)[0] == 0


def test_unexplored_cells_block_whatever_free_thresh_says(check):
    Image.new("L", (9, 9), 205).save("map.pgm")
    fields = "resolution: 1, origin: [-3, -3, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.25"
    Path("map.yaml").write_text(f"{{image: map.pgm, {fields}}}")
    status, out, _ = check(robot=(*LONG, "--obstacles", "map.yaml"))
    assert status == 1 and "unknown cells of map.yaml" in out
    assert check(robot=(*LONG, "--obstacles", "map.yaml", "--unknown", "free"))[0] == 0


@pytest.mark.skipif(not SHARED_CASES.exists(), reason="the cases are not in ../shared/files")
@pytest.mark.parametrize(
    "case",
    json.loads(SHARED_CASES.read_text()) if SHARED_CASES.exists() else [{"name": "none"}],
    ids=lambda case: case["name"],
)
def test_the_shared_cases(run, monkeypatch, case):
    monkeypatch.chdir(SHARED_CASES.parent)
    status, _, err = run(*case["args"])
    warned = status != 0 and any(line.startswith("warning:") for line in err.splitlines())
    expected = {"collision": 1, "refused": 2}[case["expect"]]
    assert (
        status == expected or (case.get("or_refused") and status == 2) or (case.get("or_warning") and warned)
    )
    assert case.get("names", "") in err and "Traceback" not in err
