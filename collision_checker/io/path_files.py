"""A path from a file: a table, the echo of a ROS topic, or a GeoJSON line."""

import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.geojson import parts_of
from ..engine.transforms import quaternion_yaw
from . import InputWarning
from .echoes import read_echo
from .errors import naming
from .geojson import GEOJSON_SUFFIXES, read_features
from .path_columns import QUATERNION, USE_COLUMNS, Column, position_columns, yaw_columns
from .path_tables import find_table
from .tables import Table, lines_of
from .user_columns import UserColumns
from .yaml_nodes import YAML_SUFFIXES

_MAX_UNLABELLED_YAW = 4 * math.pi


class PathFile(NamedTuple):
    poses: Array  # (N, 3), or (N, 2) if the file has no yaw
    lines: list[int] | None  # where each pose stands; None in GeoJSON
    columns: list[str]  # the names of those that were used

    @property
    def has_yaws(self) -> bool:
        return self.poses.shape[1] == 3


def read_path(file: Path, columns: str = "", needs_yaws: bool = True) -> PathFile:
    """Raises ValueError, naming the file, the line and the cause, rather than guess or skip a pose.

    `columns` is the text of --columns. Unless the caller `needs_yaws`, doubtful ones are left out.
    """

    def warn(doubt: str) -> None:
        warnings.warn(f"{file}: {doubt}", InputWarning, stacklevel=2)

    with naming(file):
        if file.suffix.lower() in GEOJSON_SUFFIXES:
            return _geojson_path(file)
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        if "\0" in text:
            raise ValueError("not UTF-8 text: it holds NUL bytes, as UTF-16 does; save it as UTF-8")
        is_yaml = file.suffix.lower() in YAML_SUFFIXES
        echo = read_echo(text, is_yaml) if is_yaml or not columns else None
        table = echo or find_table(lines_of(text), UserColumns.parse(columns), warn)
        return _table_path(table, needs_yaws, bool(echo or columns))


def _geojson_path(file: Path) -> PathFile:
    parts = [part for feature in read_features(file) for part in parts_of(feature)]
    lines = [points for points, _, _, closed in parts if not closed]
    if not len(lines) == len(parts) == 1:
        others = len(parts) - len(lines)
        raise ValueError(f"a path must be one LineString, not {len(lines)} lines and {others} other shapes")
    return PathFile(lines[0], None, ["x", "y"])


def _table_path(table: Table, needs_yaws: bool, is_named: bool) -> PathFile:
    used = _columns(table, position_columns)
    if table.header and table.header.text.lstrip('"').startswith("__time"):
        # PlotJuggler writes a row for each message of any topic, and leaves the other topics' cells empty.
        table = table._replace(rows=[row for row in table.rows if any(row.cells[c.position] for c in used)])
    if not table.rows:
        raise ValueError("it has no poses")
    poses = _values(table, used)
    try:
        if angles := _columns(table, yaw_columns):
            poses = np.column_stack([poses, _yaws(table, angles, _values(table, used + angles)[:, 2:])])
            used += angles
    except ValueError as error:
        if needs_yaws:
            raise
        # Where nobody has named the columns, what is no yaw also casts doubt on which are x and y.
        if table.header is None and not is_named:
            raise ValueError(f"{error}. The table has no header, so {USE_COLUMNS}") from None
    return PathFile(
        poses, [row.line for row in table.rows], [table.names[column.position] for column in used]
    )


def _columns(table: Table, find: Callable[[list[str]], list[Column]]) -> list[Column]:
    try:
        return find(table.names)
    except ValueError as error:
        raise table.header.error(error) if table.header else error from None


def _values(table: Table, columns: list[Column]) -> Array:
    return table.numbers([column.position for column in columns]) * [
        column.scale or 1.0 for column in columns
    ]


def _yaws(table: Table, columns: list[Column], values: Array) -> Array:
    if len(columns) > 1:
        table.refuse_first(np.abs(values).max(axis=1) > 1.01, "the quaternion's length is not 1")
        parts = {column.meaning: part for column, part in zip(columns, values.T)}
        return quaternion_yaw(*(parts.get(name, 0.0) for name in QUATERNION))
    if columns[0].scale is None:
        cause = "a yaw past two full turns may be in degrees; name its column yaw_deg or yaw_rad"
        table.refuse_first(np.abs(values[:, 0]) > _MAX_UNLABELLED_YAW, cause)
    return values[:, 0]
