"""GeoJSON features as obstacles. Coordinates are metres in the scene's frame, not degrees."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.outlines import HOLE, POLYGON, POLYLINE, Outlines

_Ring = tuple[NDArray[np.float64], int]  # points and kind
_JSON_NAMES: dict[type, str] = {dict: "an object", list: "an array", str: "a string"}


def read_geojson(file: Path) -> tuple[Outlines, list[Any] | None]:
    """The rings of every feature, and the features' ids unless none has one."""
    try:
        document = json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text") from None

    names, points, kinds, radii, owners = [], [np.empty((0, 2))], [], [], []
    for index, feature in enumerate(_features(document)):
        name = None
        try:
            name = _name(feature)
            rings, radius = list(_rings(_member(feature, "geometry", dict))), _radius(feature)
            if not rings:
                raise ValueError("its geometry is empty")
        except (ValueError, OverflowError) as error:
            raise ValueError(f"feature {index}{'' if name is None else f' ({name!r})'}: {error}") from None
        names.append(name)
        for ring, kind in rings:
            points.append(ring)
            kinds.append(kind)
            radii.append(radius)
            owners.append(index)

    outlines = Outlines(
        np.concatenate(points),
        np.cumsum([len(ring) for ring in points], dtype=np.int64),
        np.array(kinds, dtype=np.int64),
        np.array(radii, dtype=np.float64),
        np.array(owners, dtype=np.int64),
    )
    if all(name is None for name in names):
        return outlines, None
    return outlines, [index if name is None else name for index, name in enumerate(names)]


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of a repeated member, which could drop an obstacle."""
    unique = {}
    for key, value in members:
        if key in unique:
            raise ValueError(f"{key[:40]!r} is given twice in one object")
        unique[key] = value
    return unique


def _member(parent: Any, key: str, kind: type) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f'expected a GeoJSON object whose "{key}" is {_JSON_NAMES[kind]}')
    return value


def _features(document: Any) -> list[Any]:
    kind = _member(document, "type", str)
    if kind == "FeatureCollection":
        return list(_member(document, "features", list))
    return [document if kind == "Feature" else {"geometry": document}]


def _properties(feature: Any) -> dict[str, Any]:
    properties = feature.get("properties") if isinstance(feature, dict) else None
    return properties if isinstance(properties, dict) else {}


def _name(feature: Any) -> Any:
    own = feature.get("id") if isinstance(feature, dict) else None
    for name in (own, _properties(feature).get("id"), _properties(feature).get("name")):
        if name not in (None, ""):
            return name if type(name) in (str, int) else json.dumps(name)
    return None


def _radius(feature: Any) -> float:
    radius = _properties(feature).get("radius")
    if radius is not None and type(radius) not in (int, float):
        raise ValueError("its radius must be a number, without quotes")
    return float(radius or 0)


def _rings(geometry: Any) -> Iterator[_Ring]:
    kind = _member(geometry, "type", str)
    if kind == "GeometryCollection":
        for member in _member(geometry, "geometries", list):
            yield from _rings(member)
        return
    single = kind.removeprefix("Multi")
    if single not in ("Point", "LineString", "Polygon"):
        raise ValueError(f"{kind[:40]!r} is not a GeoJSON geometry")
    coordinates = _member(geometry, "coordinates", list)
    for part in [coordinates] if single == kind else coordinates:
        if single == "Point":
            yield _points([part]), POLYGON
        elif single == "LineString":
            yield _points(part), POLYLINE
        else:
            for index, ring in enumerate(_filled(part)):
                yield _points(ring), HOLE if index else POLYGON


def _filled(coordinates: Any) -> list[Any]:
    if not isinstance(coordinates, list) or not coordinates:
        raise ValueError("its coordinates are empty, or not nested as its type requires")
    return coordinates


def _points(positions: Any) -> NDArray[np.float64]:
    for position in _filled(positions):
        if not 2 <= len(_filled(position)) <= 4 or any(type(value) not in (int, float) for value in position):
            raise ValueError("each position must be the numbers [x, y] or [x, y, z], without quotes")
    return np.array([position[:2] for position in positions], dtype=np.float64)
