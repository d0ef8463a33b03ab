"""Rows that are short, broken over lines, or very many."""

import csv
import io
import os

import numpy as np
import pytest

from collision_checker.io import path_files

pytestmark = pytest.mark.filterwarnings("error")

PLACES = [[0.5, 1.5], [2, 1.25], [4.5, -1]]
NOTES = ["two\nlines", "a\n\n# b\n", 'say "stop",\r\nthen; go', "wait\n3,4", "7\n8"]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,task\n0.5,1.5\n2,1.25,halt\n4.5,-1\n",
        "x,y,task,wait\n0.5,1.5\n2,1.25\n4.5,-1\n",
        "x;y;task\n0,5;1,5\n2;1,25;halt\n4,5;-1\n",
        "x y speed task\n0.5 1.5\n2 1.25 0.3\n4.5 -1 0.3 halt\n",
        "x,y,task\n0.5,1.5 # slow, then fast\n2,1.25,halt\n4.5,-1\n",
        "id,x,y,wait\n10,0.5,1.5\n20,2,1.25,5\n30,4.5,-1\n",
        "id x y wait\n1 0.5 1.5\n2 2 1.25\n3 4.5 -1\n",
        "name x y wait\ndock 0.5 1.5\nbay 2 1.25 5\ndoor 4.5 -1\n",
        "t x y aufgabe\n0.1 0.5 1.5\n0.2 2 1.25 halt\n0.3 4.5 -1\n",
        "t,x,y,note\n0.1,0.5,1.5\n0.2,2,1.25\n0.3,4.5,-1\n",
    ],
)
def test_a_row_may_leave_off_its_last_columns(read, text):
    assert read(text).poses.tolist() == PLACES


def test_so_it_may_where_the_user_names_the_columns(read):
    assert read("0.5,1.5\n2,1.25,halt\n4.5,-1\n", columns="x,y,task").poses.tolist() == PLACES


def test_a_row_may_leave_off_the_yaw_only_if_none_is_needed(read):
    text = "x,y,yaw\n0.5,1.5,0\n2,1.25\n4.5,-1,0\n"
    assert read(text, needs_yaws=False).poses.tolist() == PLACES
    with pytest.raises(ValueError, match=r"line 3: .* it has no 'yaw'"):
        read(text)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("t,x,y,z\n0.5,1.5,0\n2,1.25,0\n", 2),
        ("t,x,y,yaw\n0.5,1.5,0\n2,1.25,0\n", 2),
        ("id,x,y,speed\n1,0.5,1.5,0.3\n2.5,1.25,0.3\n", 3),
        ("name x y speed\ndock 0.5 1.5 0.3\n     2 1.25 0.3\n", 3),
        ("name x y speed task\ndock 0.5 1.5 0.3 go\n     2 1.25 0.3 halt\n", 3),
    ],
)
def test_a_row_that_could_lack_an_earlier_cell_is_refused(read, text, line):
    with pytest.raises(ValueError, match=f"line {line}: .* could lack"):
        read(text, needs_yaws=False)


@pytest.mark.parametrize("note", NOTES)
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("column", [0, 1, 2])
def test_a_note_may_hold_line_breaks(read, note, delimiter, column):
    rows = zip([["x", "y"], *PLACES], ["my\nnotes", note, "", note])
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [*row[:column], cell, *row[column:]] for row, cell in rows
    )
    found, breaks = read(text.getvalue()), note.count("\n")
    assert found.poses.tolist() == PLACES
    assert found.lines.tolist() == [3, 4 + breaks, 5 + breaks]


def test_a_lone_quote_hides_no_pose(read):
    assert read('x,y,note\n0.5,1.5,6" pipe\n2,1.25,8" pipe\n4.5,-1,"end\n').poses.tolist() == PLACES
    with pytest.raises(ValueError, match=r"line 3: .* to line 4 .* hide poses"):
        read('x,y,note\n0.5,1.5,slow\n2,1.25,"\n4.5,-1,"\n')


def long_table(count, row="{0}.5,1,0\n"):
    return "".join(map(row.format, range(count)))


def test_a_long_table_is_read_whole(read):
    found = read("x,y,yaw,note\n" + long_table(12_000, '{0}.5,1,0,"a\nb\nc"\n'))
    assert np.array_equal(found.poses[:, 0], np.arange(12_000) + 0.5)
    assert np.array_equal(found.lines, 2 + 3 * np.arange(12_000))


@pytest.mark.parametrize(
    ("last", "message"),
    [("1,5;1;0", "the comma"), ("1;2;3;4", "expected 3"), ("1;2;90", "degrees"), ("Total;2;0", "summary")],
)
@pytest.mark.parametrize("count", [9_999, 10_000])
def test_a_fault_far_down_is_found(read, last, message, count):
    with pytest.raises(ValueError, match=f"line {count + 2}: .*{message}"):
        read("x;y;yaw\n" + long_table(count, "{0}.5;1;0\n") + last)


@pytest.mark.parametrize(("first", "then"), [("0,5;1\n", "0.5;1\n"), ("0.5;1\n", "0,5;1\n")])
def test_the_decimal_mark_may_not_change_far_down(read, first, then):
    with pytest.raises(ValueError, match=r"line 5001: .* use only"):
        read(first * 5000 + then * 5000)


def test_zeros_in_place_of_rows_far_down_are_refused(read):
    with pytest.raises(ValueError, match="NUL bytes"):
        read("x,y,yaw,note\n" + long_table(12_000) + "1,2,0,st\0\0\0op\n3,4,0\n")


def test_a_bad_yaw_far_down_drops_all_of_them(read):
    assert read("x,y,yaw\n" + long_table(7000) + "1,2,90", needs_yaws=False).poses.shape == (7001, 2)


def test_the_limit_counts_only_poses(read, monkeypatch):
    monkeypatch.setattr(path_files, "MAX_PATH_POSES", 6000)
    text = "A title\nx,y,yaw,note\n" + long_table(6000, '{0}.5,1,0,"a\nb"\n# c\n,,\n')
    assert len(read(text).poses) == 6000
    with pytest.raises(ValueError, match="more poses than the limit"):
        read(text + "not even a number\n")


def test_a_pipe_is_read(tmp_path):
    reader, writer = os.pipe()
    os.write(writer, b"x,y\n0.5,1.5\n2,1.25\n4.5,-1\n")
    os.close(writer)
    (tmp_path / "pipe").symlink_to(f"/dev/fd/{reader}")
    assert path_files.read_path(tmp_path / "pipe").poses.tolist() == PLACES
    os.close(reader)
