"""GeoJSON files."""

import json
from pathlib import Path
from typing import Any

from ..engine.geojson import GeoJson, features_of

GEOJSON_SUFFIXES = (".geojson", ".json")


def read_features(file: Path) -> list[GeoJson]:
    try:
        return features_of(json.loads(file.read_bytes(), object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: not valid JSON: {_cause(error)}") from None
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text") from None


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
