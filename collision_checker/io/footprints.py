"""Footprints as Nav2 writes them."""

import re

import numpy as np
from numpy.typing import NDArray

# Nav2 skips commas and blanks wherever they stand, and needs none before a sign.
_TOKEN = re.compile(
    r"(?P<number>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)(?![.\d])"
    r"|(?P<open>\[)|(?P<close>\])|(?P<gap>[\s,]+)|(?P<other>[^][\s,]+)",
    re.ASCII,
)
_EXAMPLE = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"


def parse_footprint(text: str, name: str = "footprint") -> NDArray[np.float64]:
    """Read "[[x, y], ...]" as an (N, 2) array. "[]" and "" give no points, meaning: use the radius."""
    try:
        return _points_in(text)
    except ValueError as error:
        raise ValueError(f'{name}: {error}; write it like "{_EXAMPLE}"') from None


def _points_in(text: str) -> NDArray[np.float64]:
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
            raise ValueError(f"unexpected {token[0][:20]!r} at character {token.start() + 1}")
    if depth:
        raise ValueError("a closing ] is missing")
    for number, point in enumerate(points, start=1):
        if len(point) != 2:
            raise ValueError(f"point {number} has {len(point)} numbers, not 2")
        if not np.isfinite(point).all():
            raise ValueError(f"point {number} is too large")
    # Two points are far more often a box's corners than a robot with no width.
    if 0 < len(points) < 3:
        raise ValueError(f"at least 3 points are needed, not {len(points)}")
    return np.array(points, dtype=np.float64).reshape(-1, 2)
