import csv
import math

import numpy as np
import pytest

from collision_checker.io.path_files import read_path

from .mutation import mutations

POSES = np.array([[0.5, -1.25, 0.0], [1.5, 2.0, math.pi / 2], [3.25, 2.5, -math.pi / 4]])


def rows(template):
    return "".join(
        template.format(
            i=i,
            x=x,
            y=y,
            yaw=yaw,
            deg=math.degrees(yaw),
            mm=x * 1000,
            qz=math.sin(yaw / 2),
            qw=math.cos(yaw / 2),
        )
        + "\n"
        for i, (x, y, yaw) in enumerate(POSES.tolist())
    )


BARE = rows("{x},{y},{yaw}")
CLEAN = "x,y,yaw\n" + BARE
SAVED_AS = {
    "clean": CLEAN,
    "no header": BARE,
    "no last newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and an empty column": "x\tv\ty\tyaw\n" + rows("{x}\t\t{y}\t{yaw}"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BARE.replace(",", ";").replace(".", ","),
    "aligned with blanks": "   x [m]  y [m]  yaw [rad]\n" + rows("{x:8} {y:8} {yaw:22}"),
    "blanks, no header": rows(" {x:.18e} {y:.18e} {yaw:.18e}"),
    "blanks after commas": CLEAN.replace(",", ", "),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "title": "Run 3 of 5, aisle 2,,\nspeed,0.5\n\n" + CLEAN,
    "title, no header": "Run 3 of 5\n" + BARE,
    "comments": "# x and y in metres\n" + BARE.replace("\n", "\n# 1,2,3\n"),
    "commented header": "# by hand\n# y_m; x_m; psi_rad\n" + rows("{y}; {x}; {yaw}"),
    "savetxt": "# x,y,theta\n" + rows("{x} {y} {yaw}"),
    "quoted": '"X","Y","Theta","note"\n' + rows('"{x}","{y}","{yaw}","left, then; on"'),
    "unnamed index": ",x,y,yaw\n" + rows("{i},{x},{y},{yaw}"),
    "index the header leaves out": "x y yaw\n" + rows("{i} {x} {y} {yaw}"),
    "index, no header": rows("{i},{x},{y},{yaw}"),
    "extra columns": "stamp,heading,vx,y,yaw_rate,x,phi,note\n" + rows("1 May 10:00,{yaw},9,{y},9,{x},9,"),
    "units": "X (mm),posY,yaw_deg\n" + rows("{mm},{y},{deg}"),
    "degree sign": "x,y,Heading [°]\n" + rows("{x},{y},{deg}"),
    "quaternion": "pose.position.x,pose.position.y,pose.orientation.z,pose.orientation.w\n"
    + rows("{x},{y},{qz},{qw}"),
    "TUM": "# timestamp x y z qx qy qz qw\n" + rows("{i}.5 {x} {y} 0 0 0 {qz} {qw}"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "path.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(tmp_path / "path.csv")

    return read


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_poses(read, name):
    assert read(SAVED_AS[name]).poses == pytest.approx(POSES, abs=1e-12)


@pytest.mark.parametrize("text", [rows("{x} {y}"), "x,y,z\n" + rows("{x},{y},7")])
def test_a_path_without_yaws_has_two_columns(read, text):
    assert read(text).poses.tolist() == POSES[:, :2].tolist()


def test_whole_metres_along_x_are_not_an_index(read):
    assert read("0,5,0\n1,5,0\n2,5,0\n").poses.tolist() == [[0, 5, 0], [1, 5, 0], [2, 5, 0]]


def test_it_says_which_lines_and_columns_it_used(read):
    found = read("title\nt,X,Y,psi\n0,1,2,3\n\n1,4,5,6\n")
    assert (found.lines, found.columns) == ([3, 5], ["X", "Y", "psi"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it has no poses"),
        ("x,y\n", "it has no poses"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("x,y,yaw [°]\n0,0,5\n".encode("cp1252"), "line 1: cannot tell whether"),
        ("some\nwords\n", "line 1: found neither"),
        ("lat,lon\n48.1,11.5\n", "line 1: 'lat,lon' has no x and y"),
        ("# t,east,north\n0.5,1,2\n", "line 1: .* has no x and y"),
        ("x_px,y_px\n4,5\n", "line 1: .* has no x and y"),
        ("x,y,x\n1,2,3\n", "line 1: both 'x' and 'x'"),
        ("x,y,theta,psi\n1,2,3,4\n", "line 1: both 'theta' and 'psi'"),
        ("x,y,goal_yaw\n1,2,3\n", "line 1: cannot tell whether 'goal_yaw'"),
        ("1.O,2,0\n" + BARE, "line 1: .* is not a pose"),
        ("nan,2,0\n" + BARE, "line 1: .* is not a pose"),
        ("0,1,2\n" + BARE, "line 1: .* the columns' numbers"),
        (rows("{i},{x},{y}"), "line 1: .* or an index"),
        (rows("{x},{y},0,{yaw}"), "line 1: .* which of 4 columns"),
        ("x,y,yaw\n0,0,0\n1,0,90\n", "line 3: .* degrees"),
        ("x,y,qz,qw\n0,0,5,1\n", "line 2: the quaternion"),
        ("x,y\n1,5,2,5\n", "line 2: expected 2 columns, not 4"),
        ("x\ty\n1,250\t750\n", "line 2: the comma in '1,250'"),
        ("x;y\n1.5;2\n1,5;2\n", "line 3: the comma in '1,5'"),
        (CLEAN + "4,5\n", "line 5: expected 3 columns, not 2"),
        (CLEAN + "4,,0\n", "line 5: 'y' must be a number, not ''"),
        (CLEAN + "4,nan,0\n", "line 5: 'y' must be a number"),
        (CLEAN + "4,1e999,0\n", "line 5: a number is too large"),
        (CLEAN + "#DIV/0!,5,0\n", "line 5: 'x' must be a number"),
        ("#N/A,5,0\n" + BARE, "line 1: .* is not a pose"),
        (CLEAN + CLEAN, "line 5: 'x' must be a number"),
    ],
)
def test_doubt_names_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=rf"path\.csv: {message}"):
        read(content)


@pytest.mark.parametrize("case", [1, 2, 3, 5])
def test_the_parking_solutions_read_as_they_are(shared_data, case):
    file = shared_data / "tpcap_solutions" / f"Solution_Case{case}.csv"
    records = csv.DictReader(file.read_text().splitlines(), delimiter="\t")
    expected = [[float(record[name]) for name in ("x", "y", "theta")] for record in records]
    assert read_path(file).poses.tolist() == expected


@pytest.mark.parametrize("name", ["clean", "no header", "quoted", "aligned with blanks", "TUM"])
def test_a_damaged_file_is_refused_or_gives_finite_poses(read, name):
    accepted = 0
    for data in mutations(SAVED_AS[name].encode(), 400):
        try:
            found = read(data)
        except ValueError as error:
            assert "path.csv: " in str(error) and str(error).isprintable()
        else:
            accepted += 1
            assert np.isfinite(found.poses).all() and found.poses.shape[1] in (2, 3)
            assert found.lines == sorted(set(found.lines)) and len(found.lines) == len(found.poses) > 0
    assert accepted > 20
