"""The lines of a table, and their cells, in the ways that scripts and spreadsheets write them."""

import csv
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

DELIMITERS = ("\t", ";", ",", " ")
NUMBER = re.compile(r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
NOT_TEXT = "it holds NUL bytes, so it is binary, damaged or UTF-16; a path must be UTF-8 text"

_FILLERS = ' \t,;"\n'
# A spreadsheet's #N/A, #NAME? or #DIV/0! is a broken number and no comment. So is C's 1.#INF.
_HASH = r"#(?!N/A|[A-Z/0]+[!?])"
_COMMENT = re.compile(rf"\s*({_HASH}|%)[#%]*")
_CONTENT = re.compile(rf"(?!{_COMMENT.pattern})[{_FILLERS}]*[^{_FILLERS}]")
_COMMENT_AFTER_CELLS = re.compile(rf"{_HASH}(?<!\.#)|%(?<=[\s,;]%)")
_BLANK_SEPARATED = re.compile(r'"([^"]*)"|([^\s\[(]\S*(?: [\[(]\S*[\])])?|\S+)')  # "x [m]" is one name
_MARKS = re.compile(r'["#%\[(]')
_OPENS_A_CELL = re.compile(r'(?:^|[\t ,;])"((?:[^"]|"")*)$')
_CLOSES_A_CELL = re.compile(r'((?:[^"]|"")*)"(?:[\t ,;]|$)')
_MOST_LINES_IN_A_CELL = 200
_LINES_AT_ONCE = 5000


class Line(NamedTuple):
    number: int
    text: str

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))

    def error(self, cause: object) -> ValueError:
        return ValueError(f"line {self.number}: {cause}")

    def cells(self, delimiter: str, width: int = 2, least: int | None = None) -> list[str]:
        """A comment may follow `least` cells, which is `width` if not given. Empty cells past `width` go."""
        text = self.text
        if not _MARKS.search(text):
            cells = text.split() if delimiter == " " else [cell.strip() for cell in text.split(delimiter)]
        else:
            text = text[mark.end() :] if (mark := _COMMENT.match(text)) else text
            for end in [*(mark.start() for mark in _COMMENT_AFTER_CELLS.finditer(text)), len(text)]:
                if len(cells := self._split(text[:end], delimiter)) >= (least or width):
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


def count_numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


class Run(NamedTuple):
    """Lines that follow each other."""

    first: int  # the number of the first
    texts: list[str]

    def lines(self) -> list[Line]:
        """Those that hold more than delimiters."""
        numbered = enumerate(self.texts, self.first)
        return [Line(number, text.rstrip("\n")) for number, text in numbered if text.strip(_FILLERS)]

    def since(self, number: int) -> "Run":
        return Run(number, self.texts[number - self.first :]) if number > self.first else self

    def count_rows(self) -> int:
        """Of its lines, those that are no comments."""
        return sum(map(bool, map(_CONTENT.match, self.texts)))

    def has_rows(self) -> bool:
        return any(map(_CONTENT.match, self.texts))


def runs_of(texts: Iterator[str]) -> Iterator[Run]:
    """A row with a line break in a quoted cell becomes one line."""
    first = 1
    while batch := list(itertools.islice(texts, _LINES_AT_ONCE)):
        whole = "".join(batch)
        if "\0" in whole:  # a crash leaves zeros in place of rows
            raise ValueError(NOT_TEXT)
        if '"' in whole:
            for index, text in enumerate(batch):
                if text.count('"') % 2 and not _COMMENT.match(text):
                    _join_broken_cell(batch, index, texts, first + index)
        yield Run(first, batch)
        first += len(batch)


def _join_broken_cell(batch: list[str], index: int, more: Iterator[str], number: int) -> None:
    """Leaves the joined lines empty, so that later ones keep their numbers. A lone quote is left alone."""
    if not (opening := _OPENS_A_CELL.search(batch[index])):
        return
    for end in range(index + 1, index + _MOST_LINES_IN_A_CELL):
        if end == len(batch):
            batch.append(next(more, ""))
        if batch[end].count('"') % 2:
            break
    if not (closing := _CLOSES_A_CELL.match(batch[end])):
        return
    row = Line(number, " ".join(text.rstrip("\n") for text in batch[index : end + 1]))
    delimiter = row.delimiter()
    quoted = [opening[1], *batch[index + 1 : end], closing[1]]
    cells = [cell.strip() for text in quoted for cell in text.split(delimiter.strip() or None)]
    # Two stray quotes, such as ditto marks, would swallow the poses between them.
    if len(cells) > len(row.cells(delimiter)) and count_numbers(cells) > 1:
        raise row.error(
            f"the quotes from here to line {number + end - index} could hold a note, or hide poses; "
            "remove them, or the line break"
        )
    batch[index : end + 1] = [row.text] + [""] * (end - index)
