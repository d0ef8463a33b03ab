"""Find the table in a path file, and the names of its columns."""

import re
from collections.abc import Callable

from ..engine.names import words_of
from .lines import DELIMITERS, Line, count_numbers
from .path_columns import LENGTH_UNITS, USE_COLUMNS, is_header
from .path_rows import Layout
from .tables import Row, Table, rows_of
from .user_columns import UserColumns

_TUM = ["timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw"]
_COLUMN_WORDS = {
    *("t", "time", "stamp", "timestamp", "id", "index", "s", "x", "y", "z", "u", "v", "e", "n", "yaw"),
    *("east", "north", "easting", "northing", "lat", "lon", "latitude", "longitude"),
}
_COMMENT_AFTER_NAMES = re.compile(r"(?<=\S) +[#%] .*")

Warn = Callable[[str], None]


def find_layout(lines: list[Line], chosen: UserColumns | None, warn: Warn) -> Layout:
    """From the first lines of a file."""
    names_the_pose = chosen.is_header if chosen else is_header
    layout = _under_a_header(lines, names_the_pose) or _without_a_header(lines, bool(chosen), warn)
    return layout._replace(names=chosen.renamed(layout.names)) if chosen else layout


def _under_a_header(lines: list[Line], names_the_pose: Callable[[list[str], bool], bool]) -> Layout | None:
    header, names, delimiter = None, [], ""
    for line in lines:
        marks = [mark for mark in DELIMITERS if names_the_pose(_names(line, mark), mark == " ")]
        if marks and (header is None or header.is_comment):
            header, names, delimiter = line, _names(line, marks[0]), marks[0]
        elif header and (units := _units(line, len(names))):
            names = [f"{name} [{unit}]" if unit else name for name, unit in zip(names, units)]
        elif header and not line.is_comment:
            # The rows need not share the header's delimiter: numpy.savetxt takes the two separately.
            if delimiter == " " or count_numbers(line.cells(delimiter)) < 2:
                delimiter = line.delimiter(len(names))
            room = max(len(names), len(_header_cells(header, delimiter)))
            return Layout(names, delimiter, line.number, room, header)
        elif not line.is_comment and _is_numbers(line):
            return None
    if header:
        raise ValueError("it has no poses")
    return None


def _header_cells(line: Line, delimiter: str) -> list[str]:
    # Unlike a row's, a header's width is not known, and "load %" and "#points" are names.
    return line._replace(text=_COMMENT_AFTER_NAMES.sub("", line.text)).cells(delimiter, len(line.text))


def _names(line: Line, delimiter: str) -> list[str]:
    names = _header_cells(line, delimiter)
    return names[: max((index + 1 for index, name in enumerate(names) if name), default=0)]


def _units(line: Line, width: int) -> list[str] | None:
    cells = [cell.strip("[]()") for cell in line.cells(line.delimiter(width), width)]
    are_units = sum(cell.lower() in LENGTH_UNITS for cell in cells) >= 2 or set(cells) <= {"-", ""}
    return cells if are_units and len(cells) == width and not count_numbers(cells) else None


def _is_numbers(line: Line) -> bool:
    cells = line.cells(line.delimiter())
    return count_numbers(cells) == len(cells) > 1


def _without_a_header(lines: list[Line], named_by_user: bool, warn: Warn) -> Layout:
    content = [line for line in lines if not line.is_comment]
    if not content:
        raise ValueError("it has no poses")
    first = next(filter(_has_numbers, content), None)
    if first is None:
        raise content[0].error("found neither a header that names x and y nor a row of numbers")
    delimiter = first.delimiter()
    width = len(first.cells(delimiter))
    for line in lines[: lines.index(first)]:
        _require_no_pose(line, delimiter, width)
        if not named_by_user:
            _require_no_header(line, delimiter, width, warn)
    body = content[content.index(first) :]
    if first.cells(delimiter) == list(map(str, range(width))) and any("." in row.text for row in body[1:2]):
        raise first.error("this could be a pose or the columns' numbers; add a header, such as x,y,yaw")
    if named_by_user:
        names = [""] * max(len(line.cells(delimiter)) for line in body)
    else:
        names = _usual_names(Table([""] * width, rows_of(body, delimiter, width), delimiter), body)
    return Layout(names, delimiter, first.number, len(names))


def _has_numbers(line: Line) -> bool:
    """Between blanks most cells must be numbers, or "Run 3 of 5" would be a row."""
    delimiter = line.delimiter()
    cells = line.cells(delimiter)
    return count_numbers(cells) > (max(1, len(cells) / 2) if delimiter == " " else 1)


def _require_no_pose(line: Line, delimiter: str, width: int) -> None:
    """A mistyped first pose must not pass for a title."""
    cells = line.cells(delimiter)
    like_a_pose = re.match(r"\s*[-+.,\u2212]*\d", line.text) or (count_numbers(cells) and len(cells) == width)
    if like_a_pose and not line.is_comment:
        raise line.error(f"{line.text[:60]!r} is not a pose; if it is a title, put # before it")


def _require_no_header(line: Line, delimiter: str, width: int, warn: Warn) -> None:
    """Nor must a header whose names are not known. A comment may have as many words by chance."""
    for mark in DELIMITERS:
        names = _names(line, mark)
        usual = [bool(_COLUMN_WORDS.intersection(words_of(name)[:1])) for name in names]
        fits = len(names) == width and not count_numbers(names)
        like_the_rows = mark == delimiter and not (line.is_comment and mark == " ")
        if (fits and (like_the_rows or any(usual))) or (len(names) > 1 and all(usual)):
            raise line.error(f"{line.text[:60]!r} has no x and y in m, cm or mm; {USE_COLUMNS}")
        if fits:
            warn(f"line {line.number} is taken as a title; if it is a header, {USE_COLUMNS}")
            return


def _usual_names(table: Table, lines: list[Line]) -> list[str]:
    width, first = len(table.names), table.rows[0]
    # If the rest never changes, the first column is the path's x and not its index.
    indexed = len(lines) > 2 and _first_column_counts(lines, table.delimiter) and _rest_changes(table.rows)
    if width == 3 and indexed:
        raise first.error(f"the columns could be x, y, yaw or an index, x, y; {USE_COLUMNS}")
    if width <= 3:
        return ["x", "y", "yaw"][:width]
    if width == 4 and indexed:
        return ["index", "x", "y", "yaw"]
    # With commas, as in EuRoC's files, the quaternion may start with w.
    if width == len(_TUM) and table.delimiter.isspace() and table.ends_in_unit_quaternions():
        return _TUM
    raise first.error(f"cannot tell which of {width} columns are the pose; {USE_COLUMNS}")


def _rest_changes(rows: list[Row]) -> bool:
    return any(row.cells[1:] != rows[0].cells[1:] for row in rows)


def _first_column_counts(lines: list[Line], delimiter: str) -> bool:
    return len(lines) > 1 and any(
        all(line.cells(delimiter)[:1] == [str(count)] for count, line in enumerate(lines, start))
        for start in (0, 1)
    )
