"""Footprints as Nav2 writes them: its string, and the parameters that hold it."""

import re
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..engine.validation import as_amount
from ..shapes import Shape, circle, polygon
from . import InputWarning
from .errors import naming
from .parameters import Parameters, parameters_of, read_sections

# Nav2 skips commas and blanks wherever they stand, and needs none before a sign.
_TOKEN = re.compile(
    r"(?P<number>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)(?![.\d])"
    r"|(?P<open>\[)|(?P<close>\])|(?P<gap>[\s,]+)|(?P<other>[^][\s,]+)",
    re.ASCII,
)
_EXAMPLE = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"


def parse_footprint(text: str) -> NDArray[np.float64]:
    """Read "[[x, y], ...]" as an (N, 2) array. "[]" and "" give no points, meaning: use the radius."""
    points: list[list[float]] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        if token["open"] and depth < 2:
            depth += 1
            if depth == 2:
                points.append([])
        elif token["close"] and depth > 0:
            depth -= 1
        elif token["number"] and depth == 2:
            points[-1].append(float(token["number"]))
        elif not token["gap"]:
            raise _error(f"unexpected {token[0][:20]!r} at character {token.start() + 1}")
    if depth:
        raise _error("a closing ] is missing")
    for number, point in enumerate(points, start=1):
        if len(point) != 2:
            raise _error(f"point {number} has {len(point)} numbers, not 2")
        if not np.isfinite(point).all():
            raise _error(f"point {number} is too large")
    # Two points are far more often a box's corners than a robot with no width.
    if 0 < len(points) < 3:
        raise _error(f"at least 3 points are needed, not {len(points)}")
    return np.array(points, dtype=np.float64).reshape(-1, 2)


def read_footprint(file: Path, node: str | None = None) -> Shape:
    """From a parameter file: that of `node`, else of our own node, else the one on which all others agree."""
    sections = read_sections(file)
    with naming(file):
        robots = _robots(sections, [node or "/collision_checker"])
        if not robots and not node:
            robots = _robots(sections, list(sections))
        if not robots:
            raise ValueError(
                f"found no footprint or robot_radius for {node or 'any node'}, or a footprint_topic replaces "
                f"them; its sections are {', '.join(sections)}"
            )
        if len({(shape.parts[0].points.tobytes(), shape.parts[0].radius) for shape in robots.values()}) > 1:
            raise ValueError(f"the footprints of {' and '.join(robots)} differ; choose one with --node")
    given = [parameters_of(sections, name) for name in robots]
    for extra in ("footprint_padding", "margin"):
        if amount := next((parameters[extra] for parameters in given if parameters.get(extra)), None):
            message = f"{file}: only the footprint is taken, not its {extra} of {amount}; --margin sets one"
            warnings.warn(message, InputWarning, stacklevel=2)
    return next(iter(robots.values()))


def _robots(sections: dict[str, Parameters], nodes: list[str]) -> dict[str, Shape]:
    return {node: shape for node in nodes if (shape := _shape(parameters_of(sections, node)))}


def _shape(parameters: Parameters) -> Shape | None:
    if parameters.get("footprint_topic"):
        return None
    points = parse_footprint(str(parameters.get("footprint", "")))
    if len(points):
        return polygon(points)
    radius = as_amount(parameters.get("robot_radius", 0), "robot_radius")
    return circle(radius) if radius else None


def _error(cause: str) -> ValueError:
    return ValueError(f'footprint: {cause}; write it like "{_EXAMPLE}"')
