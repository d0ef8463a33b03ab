"""What a suite measures, and how it is kept for the report."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """Our figure and the one to compare it with, in one unit. Less is better."""

    work: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float = math.nan
    at_least: float | None = None  # the target for theirs / ours
    at_most: float | None = None  # the target for ours / theirs
    note: str = ""

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return self.theirs / self.ours >= self.at_least
        return None if self.at_most is None else self.ours / self.theirs <= self.at_most


def save(suite: str, rows: Iterable[Row], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{suite}.json").write_text(json.dumps([asdict(row) for row in rows], indent=1))


def load(suite: str, folder: Path) -> list[Row]:
    return [Row(**fields) for fields in json.loads((folder / f"{suite}.json").read_text())]
