"""A path table's lines as rows, whose cells stand under the right names or are refused."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .lines import NUMBER, Line, Run
from .tables import PlainTable, Row, Table, width_error

_NAME_THEM_ALL = "; name every column, in the header or with --columns, such as index,x,y,yaw"
_SUMMARY = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_OF_TEXT = re.compile(r"note|comment|remark|descr|label|name|tag|task|action|command", re.IGNORECASE)


class Layout(NamedTuple):
    names: list[str]
    delimiter: str
    start: int  # the number of the first row's line
    room: int  # the most cells of a row; a spreadsheet's header has an empty one above an unnamed column
    header: Line | None = None  # None if the names are not the file's own

    @property
    def is_plotjugglers(self) -> bool:
        return bool(self.header and self.header.text.lstrip('"').startswith("__time"))


def tables_of(runs: Iterator[Run], layout: Layout, used: list[int]) -> Iterator[Table | PlainTable]:
    """One for each run. `used` has the positions of x, y and any angles."""
    body = filter(Run.has_rows, (run.since(layout.start) for run in runs))
    following = next(body, None)
    while run := following:
        following = next(body, None)
        plain = PlainTable.parse(run, layout.delimiter, len(layout.names))
        yield plain or _table(run, layout, used, is_last=following is None)


def _table(run: Run, layout: Layout, used: list[int], is_last: bool) -> Table:
    rows = _rows([line for line in run.lines() if not line.is_comment], layout, max(used) + 1)
    if is_last and any(map(_SUMMARY.fullmatch, rows[-1].cells)):
        raise rows[-1].error("this row looks like a summary and not a pose; remove it")
    if layout.is_plotjugglers:
        # It writes a row for each message of any topic, and leaves the other topics' cells empty.
        rows = [row for row in rows if any(_cell(row, position) for position in used[:2])]
    table = Table(layout.names, rows, layout.delimiter)
    _require_no_shift(table, used)
    return table


def _rows(lines: list[Line], layout: Layout, least: int) -> list[Row]:
    delimiter, width = layout.delimiter, len(layout.names)
    rows = [Row(line.number, line.cells(delimiter, width, least)) for line in lines]
    for line, (_, cells) in zip(lines, rows):
        if len(cells) > width and len(line.cells(delimiter, layout.room + 1, least)) > layout.room:
            # R and pandas may leave the first column unnamed, and a person the last.
            raise width_error(line, len(cells), width, _NAME_THEM_ALL)
    return rows


def _cell(row: Row, position: int) -> str:
    return row.cells[position] if position < len(row.cells) else ""


def _require_no_shift(table: Table, used: list[int]) -> None:
    """A row may leave off its last columns, unless it could as well have left out one before the pose."""
    short = [row for row in table.rows if len(row.cells) < len(table.names)]
    before = [position for position in range(max(used)) if position not in used]
    if not (short and before):
        return
    of_text = [_holds_text(table, position) for position in range(len(table.names))]
    for position in before:
        if _counts(table.rows, position):
            continue
        others = [row.cells[position] for row in table.rows if len(row.cells) >= len(table.names)]
        are_whole = bool(others) and all(map(str.isdecimal, others))
        for row in short:
            cell, omitted = _cell(row, position), len(row.cells)
            # Text keeps its place, since moved into the pose it would be no number.
            if not NUMBER.fullmatch(cell) or (of_text[omitted] and NUMBER.fullmatch(row.cells[-1])):
                continue
            # Between blanks, an empty cell leaves no trace.
            if others and table.delimiter != " " and (cell.isdecimal() or not are_whole):
                continue
            first, last = (table.names[place] or f"column {place + 1}" for place in (position, omitted))
            raise row.error(
                f"it has {omitted} of {len(table.names)} cells, and could lack {first!r} or {last!r}; "
                "give every row all its cells"
            )


def _holds_text(table: Table, position: int) -> bool:
    cells = [cell for row in table.rows if (cell := _cell(row, position))]
    return not any(map(NUMBER.fullmatch, cells)) and bool(cells or _OF_TEXT.search(table.names[position]))


def _counts(rows: list[Row], position: int) -> bool:
    cells = [_cell(row, position) for row in rows]
    return all(map(str.isdecimal, cells)) and {int(b) - int(a) for a, b in itertools.pairwise(cells)} == {1}
