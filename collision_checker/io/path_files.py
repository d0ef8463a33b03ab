"""A path from a file: a table, the echo of a ROS topic, Nav2's waypoints, or a GeoJSON line."""

import codecs
import io
import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.geojson import parts_of
from ..engine.limits import MAX_PATH_POSES
from ..engine.transforms import quaternion_yaw
from . import InputWarning
from .echoes import may_be_an_echo, read_echo
from .errors import naming
from .geojson import GEOJSON_SUFFIXES, read_features
from .lines import NOT_TEXT, Line, Run, runs_of
from .path_columns import QUATERNION, USE_COLUMNS, Column, position_columns, yaw_columns
from .path_rows import Layout, tables_of
from .path_tables import find_layout
from .tables import PlainTable, Table, refuse_first
from .text_files import MAX_WHOLE_BYTES, check_whole_size, open_text
from .user_columns import UserColumns
from .yaml_nodes import YAML_SUFFIXES

_MAX_UNLABELLED_YAW = 4 * math.pi
_TELLING_CHARACTERS = 1 << 16
_TELLING_ROWS = 1000
"""So much of a file's start says what kind it is, and how its table is laid out."""

_TOO_MANY = f"it has more poses than the limit of {MAX_PATH_POSES:,}; split it into several paths"


class PathFile(NamedTuple):
    poses: Array  # (N, 3), or (N, 2) if the file has no yaw
    lines: Array | None  # where each pose stands; None in GeoJSON
    columns: list[str]  # the names of those that were used

    @property
    def has_yaws(self) -> bool:
        return self.poses.shape[1] == 3


def read_path(file: Path, columns: str = "", needs_yaws: bool = True) -> PathFile:
    """Raises ValueError, naming the file, the line and the cause, rather than guess or skip a pose.

    `columns` is the text of --columns. Unless the caller `needs_yaws`, doubtful ones are left out.
    """
    with naming(file):
        if file.suffix.lower() in GEOJSON_SUFFIXES:
            return _geojson_path(file)
        with _open(file) as stream:
            text = _start_of(stream)
            is_yaml = file.suffix.lower() in YAML_SUFFIXES
            if is_yaml or (not columns and may_be_an_echo(text)):
                check_whole_size(file.stat().st_size)
                text += stream.read()
                if echo := read_echo(text, is_yaml, needs_yaws):
                    return _poses(echo.names, None, lambda _: [echo], _raise if needs_yaws else _pass_over)
            return _table_path(file, runs_of(itertools.chain(io.StringIO(text), stream)), columns, needs_yaws)


def _open(file: Path) -> io.TextIOWrapper:
    stream = open_text(file)
    if stream.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        stream.close()
        raise ValueError("not UTF-8 text but UTF-16; save it as UTF-8")
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")


def _start_of(stream: io.TextIOWrapper) -> str:
    text = stream.read(_TELLING_CHARACTERS)
    if "\0" in text:
        raise ValueError(NOT_TEXT)
    text += stream.readline(MAX_WHOLE_BYTES)
    check_whole_size(len(text))
    return text


def _geojson_path(file: Path) -> PathFile:
    parts = [part for feature in read_features(file, MAX_PATH_POSES) for part in parts_of(feature)]
    lines = [points for points, _, _, closed in parts if not closed]
    if not len(lines) == len(parts) == 1:
        others = len(parts) - len(lines)
        raise ValueError(f"a path must be one LineString, not {len(lines)} lines and {others} other shapes")
    return PathFile(lines[0], None, ["x", "y"])


def _table_path(file: Path, runs: Iterator[Run], columns: str, needs_yaws: bool) -> PathFile:
    def warn(doubt: str) -> None:
        warnings.warn(f"{file}: {doubt}", InputWarning, stacklevel=2)

    head = _head_of(runs)
    layout = find_layout([line for run in head for line in run.lines()], UserColumns.parse(columns), warn)
    _refuse_too_many_rows(file, layout)
    # Where nobody has named the columns, what is no yaw also casts doubt on which are x and y.
    on_bad_yaws = _raise if needs_yaws else _pass_over if layout.header or columns else _ask_for_columns
    runs = itertools.chain(head, runs)
    return _poses(layout.names, layout.header, lambda used: tables_of(runs, layout, used), on_bad_yaws)


def _head_of(runs: Iterator[Run]) -> list[Run]:
    head, rows = [], 0
    while rows < _TELLING_ROWS and (run := next(runs, None)):
        head.append(run)
        rows += run.count_rows()
    return head


def _refuse_too_many_rows(file: Path, layout: Layout) -> None:
    """Counting is faster than reading, and keeps nothing. A pipe, which cannot be read twice, has no size."""
    if file.stat().st_size > len("0,0\n") * MAX_PATH_POSES and not layout.is_plotjugglers:
        with _open(file) as stream:
            counts = itertools.accumulate(run.since(layout.start).count_rows() for run in runs_of(stream))
            if any(count > MAX_PATH_POSES for count in counts):
                raise ValueError(_TOO_MANY)


def _raise(error: ValueError) -> None:
    raise error


def _pass_over(error: ValueError) -> None:
    """The yaws are not needed."""


def _ask_for_columns(error: ValueError) -> None:
    raise ValueError(f"{error}. The table has no header, so {USE_COLUMNS}")


def _poses(
    names: list[str],
    header: Line | None,
    tables: Callable[[list[int]], Iterable[Table | PlainTable]],
    on_bad_yaws: Callable[[ValueError], None],
) -> PathFile:
    """`tables` gives the runs of rows, once it is told which columns are used."""
    place, angles = _columns(names, header, position_columns), []
    try:
        angles = _columns(names, header, yaw_columns)
    except ValueError as error:
        on_bad_yaws(error)
    runs, lines, count, marks = [], [], 0, set[str]()
    for table in tables([column.position for column in place + angles]):
        lines.append(table.lines)
        if (count := count + len(lines[-1])) > MAX_PATH_POSES:
            raise ValueError(_TOO_MANY)
        runs.append(_values(table, place, marks))
        try:
            if angles:
                runs[-1] = np.column_stack([runs[-1], _yaws(table, angles, _values(table, angles, marks))])
        except ValueError as error:
            on_bad_yaws(error)
            angles = []
    if not count:
        raise ValueError("it has no poses")
    poses = np.concatenate([run[:, : 3 if angles else 2] for run in runs])
    return PathFile(poses, np.concatenate(lines), [names[column.position] for column in place + angles])


def _columns(
    names: list[str], header: Line | None, find: Callable[[list[str]], list[Column]]
) -> list[Column]:
    try:
        return find(names)
    except ValueError as error:
        raise header.error(error) if header else error from None


def _values(table: Table | PlainTable, columns: list[Column], marks: set[str]) -> Array:
    numbers = table.numbers([column.position for column in columns], marks)
    return numbers * [column.scale or 1.0 for column in columns]


def _yaws(table: Table | PlainTable, columns: list[Column], values: Array) -> Array:
    if len(columns) > 1:
        refuse_first(table, np.abs(values).max(axis=1) > 1.01, "the quaternion's length is not 1")
        parts = {column.meaning: part for column, part in zip(columns, values.T)}
        return quaternion_yaw(*(parts.get(name, 0.0) for name in QUATERNION))
    if columns[0].scale is None:
        cause = "a yaw past two full turns may be in degrees; name its column yaw_deg or yaw_rad"
        refuse_first(table, np.abs(values[:, 0]) > _MAX_UNLABELLED_YAW, cause)
    return values[:, 0]
