"""--columns: the user's word on which column of a path is which."""

from typing import NamedTuple

from ..engine.names import RADIANS_PER_UNIT, words_of
from .lines import count_numbers
from .path_columns import LENGTH_UNITS, is_header, is_known

_UNITS = {*LENGTH_UNITS, *RADIANS_PER_UNIT}


class UserColumns(NamedTuple):
    names: list[str]
    sources: list[str]  # the file's name or number for each; none if every column is named in order

    @classmethod
    def parse(cls, text: str) -> "UserColumns | None":
        """From "t,x,y", or from "x=east,y=3"."""
        if not text:
            return None
        entries = [entry.partition("=") for entry in text.split(",")]
        names = [name.strip() for name, _, _ in entries]
        sources = [source.strip() for _, equals, source in entries if equals]
        if sources and len(sources) != len(names):
            raise ValueError("--columns takes either a name for every column, or only pairs such as x=east")
        for name, _ in zip(names, sources):
            if not is_known(name):
                raise ValueError(f"--columns: {name!r} is not x, y, yaw, qx, qy, qz or qw, with a known unit")
        return cls(names, sources)

    def is_header(self, cells: list[str], x_beside_y: bool) -> bool:
        if not self.sources:
            return len(cells) == len(self.names) and not count_numbers(cells)
        wanted = {source for source in self.sources if not source.isdecimal()}
        return wanted <= set(cells) if wanted else is_header(cells, x_beside_y)

    def renamed(self, own: list[str]) -> list[str]:
        if not self.sources:
            if len(self.names) != len(own):
                raise ValueError(f"it has {len(own)} columns, but --columns names {len(self.names)}")
            return list(map(_with_unit_of, self.names, own))
        if not any(own) and not all(map(str.isdecimal, self.sources)):
            raise ValueError(f"--columns: found no header that has all of {', '.join(self.sources)}")
        # A row of units has added them to the header's names, in brackets.
        spellings = [
            (str(number), name, name.rpartition(" [")[0]) for number, name in enumerate(own, start=1)
        ]
        renamed = [""] * len(own)
        for name, source in zip(self.names, self.sources):
            found = [index for index, known_as in enumerate(spellings) if source and source in known_as]
            if len(found) != 1 or renamed[found[0]]:
                raise ValueError(
                    f"--columns {name}={source}: expected one column's name or number, used once"
                )
            renamed[found[0]] = _with_unit_of(name, own[found[0]])
        return renamed


def _with_unit_of(name: str, own: str) -> str:
    """The file's unit holds unless the user gives one."""
    unit = _unit(own)
    return f"{name} [{unit}]" if unit and is_known(name) and not _unit(name) else name


def _unit(name: str) -> str | None:
    words = words_of(name)
    return words[-1] if len(words) > 1 and words[-1] in _UNITS else None
