"""Rows as a Markdown table and as a chart."""

import math
import os
import platform
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from .rows import Row

_COLUMNS = ("work", "ours", "against", "theirs", "ratio", "target")
_PACKAGES = ("numpy", "numba", "shapely", "commonroad-drivability-checker", "coal")


def markdown(suites: Mapping[str, Sequence[Row]], for_manual: bool = False) -> str:
    """The manual names the machine, and has no targets."""
    lines, columns = [_machine(), ""] if for_manual else [], 5 if for_manual else 6
    for title, rows in suites.items():
        lines += [f"### {title}", "", f"| {' | '.join(_COLUMNS[:columns])} |", "|---" * columns + "|"]
        for above, row in zip([None, *rows], rows):
            repeats = above is not None and (above.work, above.ours) == (row.work, row.ours)
            ours = ["", ""] if repeats else [row.work, _amount(row.ours, row.unit)]
            cells = [*ours, row.peer, _amount(row.theirs, row.unit), _ratio(row), _target(row)]
            lines.append(f"| {' | '.join(cells[:columns])} |")
        notes = [f"- {row.work}: {row.note}" for row in rows if row.note]
        lines += ["", *notes, ""] if notes else [""]
    return "\n".join(lines)


def draw_chart(rows: Sequence[Row], file: Path) -> None:
    """The speed-up of each row that has one as its target."""
    from matplotlib.figure import Figure

    rows = [row for row in rows if row.at_least is not None]
    if not rows:
        return
    places, ratios = range(len(rows)), [row.theirs / row.ours for row in rows]
    figure = Figure(figsize=(9, 1.1 + 0.45 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.barh(places, [ratio - 1 for ratio in ratios], 0.6, left=1, color="#5fa8d3")
    axes.secondary_yaxis("right").set_yticks(places, [f"{_figure(ratio)}x" for ratio in ratios])
    axes.set_yticks(places, [f"{row.work}\nagainst {row.peer}" for row in rows], fontsize=8.5)
    axes.set(xscale="log", xlim=(min(*ratios, 1) * 0.9, max(ratios) * 1.1), xlabel="times as fast")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.invert_yaxis()
    figure.savefig(file, dpi=130)


def _machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    hardware = f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores"
    return f"{hardware}; Python {platform.python_version()}, {packages}."


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _amount(value: float, unit: str) -> str:
    return "" if math.isnan(value) else f"{_figure(value)} {unit}"


def _ratio(row: Row) -> str:
    if not (row.theirs > 0 and row.ours > 0):
        return ""
    if row.at_most is not None:
        return f"{_figure(row.ours / row.theirs)}x the cost"
    return f"{_figure(row.theirs / row.ours)}x as fast"


def _target(row: Row) -> str:
    if row.met is None:
        return ""
    bound = f"at least {row.at_least:g}x" if row.at_least is not None else f"at most {row.at_most:g}x"
    return f"{bound}: {'met' if row.met else '**missed**'}"
