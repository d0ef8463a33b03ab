"""GeoJSON files."""

import contextlib
import itertools
import json
import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.geojson import GeoJson, features_of, parts_of
from ..engine.limits import MAX_OBSTACLES, MAX_VERTICES
from .text_files import open_text

GEOJSON_SUFFIXES = (".geojson", ".json")

_FEATURE, _POINT = re.compile(rb'"Feature"'), re.compile(rb"\[\s*[-\d]")
_SITE_IN_DEGREES = 0.05
"""About 5 km. As metres, all that the file holds would fit in the palm of a hand."""


def read_features(file: Path, most_points: int = MAX_VERTICES) -> list[GeoJson]:
    _refuse_too_much(file, most_points)
    try:
        with open_text(file) as stream:
            document = json.load(stream, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: not valid JSON: {_cause(error)}") from None
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text") from None
    features = features_of(document)
    if not document.get("crs") and _look_like_degrees(features):
        raise ValueError(
            "its coordinates look like longitude and latitude; project them to metres in the path's frame, "
            'or add "crs": "metres" if they are metres already'
        )
    return features


def _refuse_too_much(file: Path, most_points: int) -> None:
    """By counting, since parsing takes twenty times the file's size in memory."""
    if file.stat().st_size > MAX_OBSTACLES:  # which a pipe's is not
        with open_text(file) as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            for pattern, limit, what in [
                (_FEATURE, MAX_OBSTACLES, "features"),
                (_POINT, most_points, "points"),
            ]:
                if any(itertools.islice(pattern.finditer(content), limit, None)):
                    raise ValueError(f"it has more {what} than the limit of {limit:,}")


def _look_like_degrees(features: list[GeoJson]) -> bool:
    """The standard has longitude and latitude and no `crs`, so only the numbers can tell."""
    low, high = np.full(2, np.inf), np.full(2, -np.inf)
    with contextlib.suppress(ValueError):  # whoever takes the features names the malformed one
        for feature in features:
            for points, *_ in parts_of(feature):
                low, high = np.minimum(low, points.min(axis=0)), np.maximum(high, points.max(axis=0))
                if not (high < low + _SITE_IN_DEGREES).all():
                    return False
        # Around (0, 0) is open sea.
        return bool((high > low).any() and (np.abs(low) <= (180, 90)).all() and np.abs(low).max() > 1)
    return False


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not after:
        return "the file ends too soon" if before else "the file is empty"
    if before.endswith(",") and after[0] in "]}":
        return "a comma follows the last item"
    return f"{error.msg.removesuffix(' at')} at {after.splitlines()[0][:20]!r}"


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of a repeated member, which could drop an obstacle."""
    unique = {}
    for key, value in members:
        if key in unique:
            raise ValueError(f"{key[:40]!r} is given twice in one object")
        unique[key] = value
    return unique
