"""Lines of text as cells, and cells as numbers, in the ways that scripts and spreadsheets write them."""

import csv
import re
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array

DELIMITERS = ("\t", ";", ",", " ")

# A spreadsheet's #N/A, #NAME? or #DIV/0! is a broken number and no comment. So is C's 1.#INF.
_HASH = r"#(?!N/A|[A-Z/0]+[!?])"
_COMMENT = re.compile(rf"\s*({_HASH}|%)[#%]*")
_COMMENT_AFTER_CELLS = re.compile(rf"{_HASH}(?<!\.#)|%(?<=[\s,;]%)")
_NUMBER = re.compile(r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"\d[.,'\s]\d{3}[.,]\d")
_BLANK_SEPARATED = re.compile(r'"([^"]*)"|([^\s\[(]\S*(?: [\[(]\S*[\])])?|\S+)')  # "x [m]" is one name


class Line(NamedTuple):
    number: int
    text: str

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))

    def error(self, cause: object) -> ValueError:
        return ValueError(f"line {self.number}: {cause}")

    def cells(self, delimiter: str, width: int = 2) -> list[str]:
        """A comment may follow `width` cells. Empty cells past those are left out."""
        text = self.text[mark.end() :] if (mark := _COMMENT.match(self.text)) else self.text
        for end in [*(mark.start() for mark in _COMMENT_AFTER_CELLS.finditer(text)), len(text)]:
            if len(cells := self._split(text[:end], delimiter)) >= width:
                break
        while len(cells) > width and not cells[-1]:
            cells.pop()
        return cells

    def delimiter(self, width: int = 2) -> str:
        """The one that gives enough cells, with the largest share of numbers among them."""

        def fit(delimiter: str) -> tuple[int, float]:
            cells = self.cells(delimiter, width)
            return min(len(cells), width), count_numbers(cells) / max(1, sum(map(bool, cells)))

        return max(DELIMITERS, key=fit)

    def _split(self, text: str, delimiter: str) -> list[str]:
        if delimiter == " ":
            return [quoted or plain for quoted, plain in _BLANK_SEPARATED.findall(text)]
        try:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise self.error(error) from None
        return [cell.strip() for cell in cells]


class Row(NamedTuple):
    line: int
    cells: list[str]

    def error(self, cause: object) -> ValueError:
        return ValueError(f"line {self.line}: {cause}")


class Table(NamedTuple):
    names: list[str]
    rows: list[Row]
    header: Line | None = None  # None if the names are not the file's own
    delimiter: str = ","

    def numbers(self, positions: list[int]) -> Array:
        """These columns, of every row."""
        texts = [(row, row.cells[position], position) for row in self.rows for position in positions]
        for row, cell, position in texts:
            if not _NUMBER.fullmatch(cell):
                hint = "; remove the thousands separators" if _GROUPED.search(cell) else ""
                raise row.error(f"{self.names[position]!r} must be a number, not {cell[:40]!r}{hint}")
        self._require_one_decimal_mark([(row, cell) for row, cell, _ in texts])
        values = np.array([float(cell.replace(",", ".").replace("\u2212", "-")) for _, cell, _ in texts])
        values = values.reshape(-1, len(positions))
        self.refuse_first(~np.isfinite(values).all(axis=1), "a number is too large")
        return values

    def ends_in_unit_quaternions(self) -> bool:
        """Four columns hardly do by chance, so this confirms a layout that has no header."""
        if any(count_numbers(row.cells[-4:]) < 4 for row in self.rows):
            return False
        return bool(np.allclose(np.hypot.reduce(self.numbers([-4, -3, -2, -1]), axis=1), 1, atol=0.01))

    def refuse_first(self, is_bad: Array, cause: str) -> None:
        if is_bad.any():
            raise self.rows[int(is_bad.argmax())].error(cause)

    def _require_one_decimal_mark(self, texts: list[tuple[Row, str]]) -> None:
        commas = [(row, cell) for row, cell in texts if "," in cell]
        # Spreadsheets separate with semicolons just where the comma is the decimal mark.
        may_be_thousands = self.delimiter != ";" and all(_THOUSANDS.fullmatch(cell) for _, cell in commas)
        if commas and (may_be_thousands or any("." in cell for _, cell in texts)):
            row, cell = commas[0]
            raise row.error(
                f"the comma in {cell!r} could mark decimals or thousands; use only decimal points"
            )


def lines_of(text: str) -> list[Line]:
    """Those that hold more than delimiters."""
    return [Line(*line) for line in enumerate(text.split("\n"), start=1) if line[1].strip(' \t,;"')]


def rows_of(lines: list[Line], delimiter: str, width: int) -> list[Row]:
    rows = [Row(line.number, line.cells(delimiter, width)) for line in lines]
    for line, row in zip(lines, rows):
        if len(row.cells) != width:
            raise width_error(line, len(row.cells), width)
    return rows


def width_error(line: Line, count: int, width: int, advice: str = "") -> ValueError:
    if line.text.count('"') % 2:
        return line.error("a quote is not matched; a cell must not hold a line break")
    return line.error(f"expected {width} columns, not {count}: {line.text[:60]!r}{advice}")


def count_numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
