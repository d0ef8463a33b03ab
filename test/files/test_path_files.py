import csv
import json
import math

import numpy as np
import pytest

from collision_checker.io import InputWarning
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


NO_YAWS = ("z", "w", "w_tr_right_m", "steering_angle", "yaw_rate", "header", "roll_deg", "omega [rad/s]")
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
    "unnamed last columns": "id,x,y,yaw,task,,\n"
    + rows("{i},{x},{y},{yaw},,,").replace(",,,", ",beep,wait,", 1),
    "index, no header": rows("{i},{x},{y},{yaw}"),
    "extra columns": "stamp,heading,vx,y,yaw_rate,x,phi,note\n" + rows("1 May 10:00,{yaw},9,{y},9,{x},9,"),
    "units": "X (mm),posY,yaw_deg\n" + rows("{mm},{y},{deg}"),
    "degree sign": "x,y,Heading [°]\n" + rows("{x},{y},{deg}"),
    "quaternion": "pose.position.x,pose.position.y,pose.orientation.z,pose.orientation.w\n"
    + rows("{x},{y},{qz},{qw}"),
    "TUM": "# timestamp x y z qx qy qz qw\n" + rows("{i}.5 {x} {y} 0 0 0 {qz} {qw}"),
    "TUM's own header": "# ground truth\n# timestamp tx ty tz qx qy qz qw\n"
    + rows("{i}.5 {x} {y} 0 0 0 {qz} {qw}"),
    "TUM, no header": rows("{i:.18e} {x} {y} 0 0 0 {qz} {qw}"),
    "EuRoC": "#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
    "q_RS_z []\n" + rows("{i},{x},{y},0,{qw},0,0,{qz}"),
    "raceline": "# 3f2a\n# 2024-05-01 10:00:00\n# s_m; x_m; y_m; psi_rad; kappa_radpm; vx_mps; ax_mps2\n"
    + rows("{i}.0; {x}; {y}; {yaw}; 0.0; 2.0; 0.0"),
    "rot": "id,pose_x,pose_y,rot_x,rot_y,rot_z,rot_w,task\n" + rows("{i},{x},{y},0,0,{qz},{qw},"),
    "rostopic echo -p": "%time,field.header.frame_id,field.pose.pose.position.x,field.pose.pose.position.y,"
    "field.pose.pose.orientation.z,field.pose.pose.orientation.w,field.twist.twist.angular.z\n"
    + rows("{i},odom,{x},{y},{qz},{qw},9"),
    "PlotJuggler": "__time,/imu/angular_velocity/x,/odom/pose/pose/orientation/w,"
    "/odom/pose/pose/orientation/z,/odom/pose/pose/position/x,/odom/pose/pose/position/y,/odom/twist/twist/linear/x\n"
    + rows("{i}.0,,{qw},{qz},{x},{y},9\n{i}.5,9,,,,,"),
    "PlotJuggler's yaw": "__time,/a/odom/pose/orientation/yaw_deg,/a/odom/pose/position/x,"
    "/a/odom/pose/position/y\n" + rows("{i},{deg},{x},{y}"),
    "row of units": "t,x,y,yaw\n,mm,m,°\n" + rows("{i},{mm},{y},{deg}"),
    "row of no units": "x,y,yaw\n-,-,-\n" + BARE,
    "commented units": "# x y yaw\n# [mm] [m] [deg]\n" + rows("{mm} {y} {deg}"),
    "units in words": "x in mm;y in m;yaw in degrees\n" + rows("{mm};{y};{deg}"),
    "comments after rows": "x,y,yaw  # by hand\n" + rows("{x},{y},{yaw}  # dock, bay 2"),
    "comments after bare rows": rows("{x} {y} {yaw} % stop 1 2 3"),
    "marks that are no comments": "bay #,load %,x,y,yaw\n" + rows("A #{i},5 %,{x},{y},{yaw}"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_poses(read, name):
    assert read(SAVED_AS[name]).poses == pytest.approx(POSES, abs=1e-12)


@pytest.mark.parametrize(
    "text", [rows("{x} {y}"), *(f"x,y,{name}\n" + rows("{x},{y},7") for name in NO_YAWS)]
)
def test_a_path_without_yaws_has_two_columns(read, text):
    assert read(text).poses.tolist() == POSES[:, :2].tolist()


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (rows("{i}.5,{y},{x},{deg}"), "t,y,x,yaw_deg"),
        (rows("a;{y};{x};{deg}"), "x=3, y=2, yaw_deg=4"),
        ("# t east north kurs\n" + rows("{i} {x} {y} {yaw}"), "_,x,y,yaw"),
        ("title\nost,nord,Kurs,x\n" + rows("{x},{y},{deg},9"), "x=ost,y=nord,yaw_deg=Kurs"),
        ("ost,nord,Kurs\nmm,m,deg\n" + rows("{mm},{y},{deg}"), "x=ost,y=nord,yaw=Kurs"),
        ("ost_mm,nord_m,Kurs_deg\n" + rows("{mm},{y},{deg}"), "x,y,yaw"),
        ("x,y,z,w\n" + rows("{x},{y},{qz},{qw}"), "x,y,qz,qw"),
        ("x y yaw\n" + rows("{i} {x} {y} {yaw}"), "index,x,y,yaw"),
    ],
)
def test_the_user_says_which_column_is_which(read, text, columns):
    assert read(text, columns=columns).poses == pytest.approx(POSES, abs=1e-12)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("x,y", "it has 3 columns, but --columns names 2"),
        ("a,b,c", "no x and y"),
        ("x=1,y", "either a name for every column"),
        ("x=1,y=2,jaw=3", "'jaw' is not"),
        ("x=1,y=4", "y=4"),
        ("x=1,y=1", "y=1"),
        ("x=x,y=north", "no header that has all of x, north"),
    ],
)
def test_columns_that_do_not_fit_the_file_are_refused(read, columns, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN, columns=columns)


@pytest.mark.parametrize("names", ["yaw,v", "yaw,theta", "angle_z,v", "qz,qw"])
def test_a_doubtful_yaw_is_left_out_where_none_is_needed(read, names):
    assert read(f"x,y,{names}\n1,2,179,5\n", needs_yaws=False).poses.tolist() == [[1, 2]]


def test_with_no_header_a_doubtful_yaw_puts_x_and_y_in_doubt(read):
    with pytest.raises(ValueError, match=r"no header, .* --columns"):
        read("1,2,179\n", needs_yaws=False)
    assert read("1,2,179\n", needs_yaws=False, columns="t,x,y").poses.tolist() == [[2, 179]]
    assert read("1,2,179\n", needs_yaws=False, columns="x,y,yaw").poses.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    "text",
    [
        "x y yaw\n" + rows("{i} {x} {y} {yaw}"),
        "id,x,y\n" + rows("{i},{x},{y},{yaw}"),
        "id,x,y,task\n0,0.5,2,beep,wait\n1,2.5,2,,\n",
        "id,x,y,task\n0,0.5,2,beep\n1,2.5,2,beep,wait\n",
        "x,y,yaw,\n" + rows("{i},{x},{y},{yaw},"),
        "north,east\n" + BARE,
    ],
)
def test_a_row_with_more_cells_than_the_header_is_never_shifted(read, text):
    with pytest.raises(ValueError, match=r"line \d: .* --columns"):
        read(text)


def test_a_comment_with_a_word_for_each_column_may_be_a_header(read):
    with pytest.warns(InputWarning, match=r"path\.csv: line 1 is taken as a title"):
        assert read("# drawn by hand\n" + rows("{x} {y} {yaw}")).poses == pytest.approx(POSES)


def test_a_geojson_path_is_one_line(read):
    line = {"type": "LineString", "coordinates": POSES.tolist()}
    assert read(json.dumps(line), "path.geojson").poses.tolist() == POSES[:, :2].tolist()
    for other, message in [(line, "2 lines"), ({"type": "Point", "coordinates": [0, 0]}, "1 other")]:
        with pytest.raises(ValueError, match=f"one LineString, not .*{message}"):
            read(json.dumps({"type": "GeometryCollection", "geometries": [line, other]}), "path.json")


def test_whole_metres_along_x_are_not_an_index(read):
    assert read("0,5,0\n1,5,0\n2,5,0\n").poses.tolist() == [[0, 5, 0], [1, 5, 0], [2, 5, 0]]


def test_it_says_which_lines_and_columns_it_used(read):
    found = read("title\nt,X,Y,psi\n0,1,2,3\n\n1,4,5,6\n")
    assert (found.lines.tolist(), found.columns) == ([3, 5], ["X", "Y", "psi"])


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
        ("1.O,2,0\n" + BARE, "line 1: 'x' must be a number"),
        ("nan,nan,0\n" + BARE, "line 1: .* is not a pose"),
        ("# t east north\n0 20 4\n1 30 4\n", "line 1: .* has no x and y .* --columns"),
        ("% t east north\n0,20,4\n1,30,4\n", "line 1: .* has no x and y"),
        ("zeit ost nord\n0 20 4\n1 30 4\n", "line 1: .* has no x and y"),
        ("x [in],y [in]\n4,5\n", "line 1: .* has no x and y"),
        ("x,y\n# ft,ft\n4,5\n", "line 1: .* has no x and y"),
        ("x_m,y_m\nmm,mm\n4,5\n", "line 1: .* has no x and y"),
        ("x,y,z,w\n0,0,0,1\n", "line 1: cannot tell whether 'w'"),
        ("x;y\n1.203,5;2\n", "line 2: .* thousands separators"),
        ("x,y,oz,ow\n0,0,0,1\n", "line 1: cannot tell whether 'ow'"),
        ("x,y,angle,goal_yaw\n0,0,0,1\n", "line 1: cannot tell whether 'goal_yaw'"),
        *(
            (f"x,y,{name}\n0,0,1\n", f"line 1: cannot tell whether '{name}' .* --columns")
            for name in ("angle_z", "rot_z", "Rz", "qz", "q3", "EulerZ", "bearing", "yaw1", "Kurs_deg")
        ),
        ("__time,/a/pose/x,/a/pose/y,/b/pose/x,/b/pose/y\n0,1,2,3,4\n", "line 1: both '/a/pose/x' and"),
        (rows("{i} {x} {y} 0 0 0 0.5 0.5"), "line 1: .* which of 8 columns"),
        (rows("{i},{x},{y},0,{qw},0,0,{qz}"), "line 1: .* which of 8 columns"),
        ("name,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "line 4: .* summary"),
        (CLEAN + "4,5,1.#INF\n", "line 5: 'yaw' must be a number"),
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
        ("#N/A,5,0\n" + BARE, "line 1: 'x' must be a number"),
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


def survivors(read, text, count):
    """The damaged copies that are read. The rest must be refused by name."""
    for data in mutations(text.encode(), count):
        try:
            found = read(data)
        except ValueError as error:
            assert "path.csv: " in str(error) and str(error).isprintable()
        else:
            assert np.isfinite(found.poses).all() and found.poses.shape[1] in (2, 3)
            yield found


@pytest.mark.filterwarnings("ignore::collision_checker.io.InputWarning")
@pytest.mark.parametrize(
    "name",
    [
        "row of units",
        "PlotJuggler",
        "TUM, no header",
        "clean",
        "no header",
        "quoted",
        "aligned with blanks",
        "TUM",
    ],
)
def test_a_damaged_file_is_refused_or_gives_finite_poses(read, name):
    found = list(survivors(read, SAVED_AS[name], 400))
    assert len(found) > 20
    for path in found:
        assert (np.diff(path.lines) > 0).all() and len(path.lines) == len(path.poses) > 0
