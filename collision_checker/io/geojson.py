"""GeoJSON files."""

import json
from pathlib import Path
from typing import Any

from ..engine.geojson import GeoJson, features_of


def read_features(file: Path) -> list[GeoJson]:
    try:
        return features_of(json.loads(file.read_bytes(), object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text") from None


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of a repeated member, which could drop an obstacle."""
    unique = {}
    for key, value in members:
        if key in unique:
            raise ValueError(f"{key[:40]!r} is given twice in one object")
        unique[key] = value
    return unique
