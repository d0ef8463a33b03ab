"""Rows of cells, and cells as numbers."""

import re
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from .lines import NUMBER, Line, Run, count_numbers

_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"\d[.,'\s]\d{3}[.,]\d")
_NOT_IN_A_NUMBER = re.compile(r"[^-+.\deE|]", re.ASCII)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def error(self, cause: object) -> ValueError:
        return ValueError(f"line {self.line}: {cause}")


class Table(NamedTuple):
    """All of a file's rows, or a run of them."""

    names: list[str]
    rows: list[Row]
    delimiter: str = ","

    @property
    def lines(self) -> Array:
        return np.array([row.line for row in self.rows], np.int64)

    def numbers(self, positions: list[int], marks: set[str] | None = None) -> Array:
        """These columns, of every row. `marks` gathers the decimal marks of a file's runs of rows."""
        try:
            cells = [row.cells[position] for row in self.rows for position in positions]
            text = "|".join(cells).replace("\u2212", "-")
            plain = text.replace(",", ".")
            if _NOT_IN_A_NUMBER.search(plain) or plain.count("|") > max(0, len(cells) - 1):
                raise ValueError  # float takes nan and 1_0 too
            values = np.fromiter(map(float, plain.split("|")), float, len(cells))
        except (IndexError, ValueError):
            raise self._first_fault(positions) from None
        self._require_one_decimal_mark(positions, text, set() if marks is None else marks)
        values = values.reshape(-1, len(positions))
        refuse_first(self, ~np.isfinite(values).all(axis=1), "a number is too large")
        return values

    def ends_in_unit_quaternions(self) -> bool:
        """Four columns hardly do by chance, so this confirms a layout that has no header."""
        if any(count_numbers(row.cells[-4:]) < 4 for row in self.rows):
            return False
        return bool(np.allclose(np.hypot.reduce(self.numbers([-4, -3, -2, -1]), axis=1), 1, atol=0.01))

    def _first_fault(self, positions: list[int]) -> ValueError:
        row, position = next(
            (row, position)
            for row in self.rows
            for position in positions
            if position >= len(row.cells) or not NUMBER.fullmatch(row.cells[position])
        )
        name = self.names[position]
        if position >= len(row.cells):
            return row.error(f"expected {len(self.names)} columns, not {len(row.cells)}: it has no {name!r}")
        cell = row.cells[position]
        hint = "; remove the thousands separators" if _GROUPED.search(cell) else ""
        return row.error(f"{name!r} must be a number, not {cell[:40]!r}{hint}")

    def _require_one_decimal_mark(self, positions: list[int], text: str, known: set[str]) -> None:
        marks = known | {mark for mark in ".," if mark in text}
        # Spreadsheets separate with semicolons just where the comma is the decimal mark.
        may_be_thousands = (
            "," in marks - known
            and self.delimiter != ";"
            and all(_THOUSANDS.fullmatch(cell) for cell in text.split("|") if "," in cell)
        )
        if may_be_thousands or len(marks) > 1:
            mark, name = (".", "point") if "," in known else (",", "comma")
            cells = ((row, row.cells[position]) for row in self.rows for position in positions)
            row, cell = next((row, cell) for row, cell in cells if mark in cell)
            raise row.error(
                f"the {name} in {cell!r} could mark decimals or thousands; use only decimal points"
            )
        known |= marks


class PlainTable(NamedTuple):
    """A run of rows that hold only finite numbers, as a long log's do. It is read five times as fast."""

    lines: Array
    values: Array

    @classmethod
    def parse(cls, run: Run, delimiter: str, width: int) -> "PlainTable | None":
        """None for any other run."""
        text = "".join(run.texts).replace(delimiter, " ")
        if text.encode().translate(None, b"0123456789+-.eE \n"):
            return None
        try:
            values = np.loadtxt(run.texts, delimiter=delimiter.strip(" ") or None, ndmin=2)
        except ValueError:
            return None
        is_plain = values.shape == (len(run.texts), width) and np.isfinite(values).all()
        return cls(run.first + np.arange(len(values)), values) if is_plain else None

    def numbers(self, positions: list[int], marks: set[str]) -> Array:
        values = self.values[:, positions]
        if (has_point := (values % 1).any(axis=1)).any():
            if "," in marks:
                refuse_first(
                    self, has_point, "it has a decimal point, and earlier rows a comma; use only points"
                )
            marks.add(".")
        return values


def refuse_first(table: Table | PlainTable, is_bad: Array, cause: str) -> None:
    if is_bad.any():
        raise ValueError(f"line {table.lines[is_bad.argmax()]}: {cause}")


def rows_of(lines: list[Line], delimiter: str, width: int) -> list[Row]:
    rows = [Row(line.number, line.cells(delimiter, width)) for line in lines]
    for line, row in zip(lines, rows):
        if len(row.cells) != width:
            raise width_error(line, len(row.cells), width)
    return rows


def width_error(line: Line, count: int, width: int, advice: str = "") -> ValueError:
    if line.text.count('"') % 2:
        return line.error("a quote is not matched")
    return line.error(f"expected {width} columns, not {count}: {line.text[:60]!r}{advice}")
