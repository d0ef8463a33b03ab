"""A path from a table of text, as planners, scripts and spreadsheets save one."""

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.transforms import quaternion_yaw
from .path_columns import Column, is_header, pose_columns

_DELIMITERS = ("\t", ";", ",", " ")
# A spreadsheet's #N/A, #NAME? or #DIV/0! is a broken pose and no comment.
_COMMENT = re.compile(r"\s*(?!#N/A|#[A-Z/0]+[!?])[#%]+")
_NUMBER = re.compile(r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2},\d{3}")
_BLANK_SEPARATED = re.compile(r'"([^"]*)"|(\S+(?: [\[(]\w+[\])])?)')  # "x [m]" is one name
_MAX_UNLABELLED_YAW = 4 * math.pi
_ADD_A_HEADER = "name the columns in a header, such as x,y,yaw"


class PathFile(NamedTuple):
    poses: NDArray[np.float64]  # (N, 3), or (N, 2) if the file has no yaw
    lines: list[int]  # where each pose stands
    columns: list[str]  # the names of those that were used

    @property
    def has_yaws(self) -> bool:
        return self.poses.shape[1] == 3


class _Line(NamedTuple):
    number: int
    text: str

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))

    def error(self, cause: object) -> ValueError:
        return ValueError(f"line {self.number}: {cause}")

    def cells(self, delimiter: str) -> list[str]:
        text = self.text[mark.end() :] if (mark := _COMMENT.match(self.text)) else self.text
        if delimiter == " ":
            return [quoted or plain for quoted, plain in _BLANK_SEPARATED.findall(text)]
        try:
            return [
                cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            ]
        except csv.Error as error:
            raise self.error(error) from None


class _Table(NamedTuple):
    rows: list[_Line]
    delimiter: str
    width: int
    columns: dict[str, Column]


def read_path(file: Path) -> PathFile:
    """Raises ValueError, naming the file, the line and the cause, rather than guess or skip a pose."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if "\0" in text:
            raise ValueError("not UTF-8 text; save it as CSV in UTF-8")
        lines = [_Line(*line) for line in enumerate(text.split("\n"), start=1) if line[1].strip(' \t,;"')]
        table = _find_table(lines)
        names = [column.name for column in table.columns.values()]
        return PathFile(_poses(table), [row.number for row in table.rows], names)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None


def _find_table(lines: list[_Line]) -> _Table:
    header = None
    for index, line in enumerate(lines):
        if _header_names(line) and (header is None or header.is_comment):
            header = line
        elif not line.is_comment and (header or _delimiter_of_numbers(line)):
            rows = [row for row in lines[index:] if not row.is_comment]
            return _named_table(header, rows) if header else _bare_table(lines[:index], rows)
    if header or not lines:
        raise ValueError("it has no poses")
    raise lines[0].error("found neither a header that names x and y nor a row of only numbers")


def _filled(cells: list[str]) -> list[str]:
    """Without the empty cells that a trailing delimiter leaves."""
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def _header_names(line: _Line) -> list[str] | None:
    for delimiter in _DELIMITERS:
        if is_header(names := _filled(line.cells(delimiter)), x_beside_y=delimiter == " "):
            return names
    return None


def _delimiter_of_numbers(line: _Line) -> str | None:
    for delimiter in _DELIMITERS:
        cells = _filled(line.cells(delimiter))
        if len(cells) > 1 and all(map(_NUMBER.fullmatch, cells)):
            return delimiter
    return None


def _named_table(header: _Line, rows: list[_Line]) -> _Table:
    names = _header_names(header) or []
    try:
        columns = pose_columns(names)
    except ValueError as error:
        raise header.error(error) from None
    delimiter = _delimiter_under_header(rows[0], len(names))
    if len(_filled(rows[0].cells(delimiter))) == len(names) + 1 and _first_column_counts(rows, delimiter):
        names = ["", *names]
        columns = pose_columns(names)
    return _Table(rows, delimiter, len(names), columns)


def _delimiter_under_header(row: _Line, width: int) -> str:
    """The rows need not share the header's delimiter: numpy.savetxt takes the two separately."""
    # Split at blanks, a row of tabs would lose its empty cells.
    if len(row.cells("\t")) == width:
        return "\t"
    return _delimiter_of_numbers(row) or max(_DELIMITERS, key=lambda mark: min(len(row.cells(mark)), width))


def _bare_table(above: list[_Line], rows: list[_Line]) -> _Table:
    delimiter = _delimiter_of_numbers(rows[0]) or ","
    first = _filled(rows[0].cells(delimiter))
    for line in above:
        _require_title(line, delimiter, len(first))
    if first == ["0", "1", "2"][: len(first)] and len(rows) > 1 and "." in rows[1].cells(delimiter)[0]:
        raise rows[0].error(f"this could be a pose or the columns' numbers; {_ADD_A_HEADER}")

    counts = len(rows) > 2 and _first_column_counts(rows, delimiter)
    # If the rest never changes, the first column is the path's x and not its index.
    indexed = counts and len({tuple(row.cells(delimiter)[1:]) for row in rows}) > 1
    if indexed and len(first) == 3:
        raise rows[0].error(f"the columns could be x, y, yaw or an index, x, y; {_ADD_A_HEADER}")
    skipped = int(indexed and len(first) == 4)
    if len(first) - skipped > 3:
        raise rows[0].error(f"cannot tell which of {len(first)} columns are the pose; {_ADD_A_HEADER}")
    roles = zip(("x", "y", "yaw"), range(skipped, len(first)))
    return _Table(rows, delimiter, len(first), {role: Column(index, role) for role, index in roles})


def _require_title(line: _Line, delimiter: str, width: int) -> None:
    """Above bare numbers, a mistyped pose or a header that we cannot read must not pass for a title."""
    cells = _filled(line.cells(delimiter))
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if not line.is_comment and (_NUMBER.match(line.text.lstrip()) or (numbers and len(cells) == width)):
        raise line.error(f"{line.text[:60]!r} is not a pose; if it is a title, put # before it")
    if len(cells) == width and not numbers and not (line.is_comment and delimiter == " "):
        raise line.error(f"{line.text[:60]!r} has no x and y in m, cm or mm; {_ADD_A_HEADER}")


def _first_column_counts(rows: list[_Line], delimiter: str) -> bool:
    return len(rows) > 1 and any(
        all(row.cells(delimiter)[:1] == [str(count)] for count, row in enumerate(rows, start))
        for start in (0, 1)
    )


def _poses(table: _Table) -> NDArray[np.float64]:
    texts = [_pose_cells(table, row) for row in table.rows]
    _require_one_decimal_mark(table, texts)
    values = np.array(
        [[float(cell.replace(",", ".").replace("\u2212", "-")) for cell in row] for row in texts]
    )
    _refuse_first(table, ~np.isfinite(values).all(axis=1), "a number is too large")
    values *= [column.scale or 1.0 for column in table.columns.values()]
    by_role = dict(zip(table.columns, values.T))
    if "qw" in by_role:
        _refuse_first(table, np.abs(values[:, 2:]).max(axis=1) > 1.01, "the quaternion's length is not 1")
        yaws = quaternion_yaw(*(by_role.get(part, 0.0) for part in ("qx", "qy", "qz", "qw")))
        return np.column_stack([values[:, :2], yaws])
    if "yaw" in by_role and table.columns["yaw"].scale is None:
        cause = "a yaw past two full turns may be in degrees; name its column yaw_deg or yaw_rad"
        _refuse_first(table, np.abs(by_role["yaw"]) > _MAX_UNLABELLED_YAW, cause)
    return values


def _pose_cells(table: _Table, row: _Line) -> list[str]:
    cells = row.cells(table.delimiter)
    if len(cells) < table.width or any(cells[table.width :]):
        raise row.error(f"expected {table.width} columns, not {len(_filled(cells))}: {row.text[:60]!r}")
    for position, name, _ in table.columns.values():
        if not _NUMBER.fullmatch(cells[position]):
            raise row.error(f"{name!r} must be a number, not {cells[position][:40]!r}")
    return [cells[column.position] for column in table.columns.values()]


def _require_one_decimal_mark(table: _Table, texts: list[list[str]]) -> None:
    commas = [(row, cell) for row, cells in zip(table.rows, texts) for cell in cells if "," in cell]
    if not commas:
        return
    # Spreadsheets separate with semicolons just where the comma is the decimal mark.
    may_be_thousands = table.delimiter != ";" and all(_THOUSANDS.fullmatch(cell) for _, cell in commas)
    if may_be_thousands or any("." in cell for cells in texts for cell in cells):
        row, cell = commas[0]
        raise row.error(f"the comma in {cell!r} could mark decimals or thousands; use only decimal points")


def _refuse_first(table: _Table, is_bad: NDArray[np.bool_], cause: str) -> None:
    if is_bad.any():
        raise table.rows[int(is_bad.argmax())].error(cause)
