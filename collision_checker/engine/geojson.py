"""GeoJSON objects, from a file or from `__geo_interface__`. Coordinates are metres, not degrees."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..core.geometry import Array
from .names import METRES_PER_UNIT, words_of

GeoJson = Mapping[str, Any]
Part = tuple[Array, list[Array], float, bool]  # points, holes, radius, and whether it is closed

_LIST = (list, tuple, np.ndarray)
_NUMBER = (float, int, np.floating, np.integer)
_NESTING = {"Point": "[x, y]", "LineString": "[[x, y], ...]", "Polygon": "[[[x, y], ...], ...]"}
_RADIUS_UNITS = {"radius": 1.0} | {f"radius {unit}": scale for unit, scale in METRES_PER_UNIT.items()}
_LIKE_A_RADIUS = re.compile(r"radius|diameter|^(r|rad|radii|dia|diam|buffer)( [cm]?m)?$")
# OGC's names, PROJ's and WKT's, and the EPSG codes of the world's and the larger countries' datums.
_IN_DEGREES = re.compile(
    r"CRS:?(84|83|27)|longlat|latlong|^GEOGC|^WGS.?84$|\b(4326|4979|4258|4937|4269|4267|6318|4617|4283|7844"
    r"|4167|4490|4612|6668|4737|4674|4148|4171|4230|4277|4314|4619)$",
    re.IGNORECASE,
)


def features_of(document: Any) -> list[GeoJson]:
    """The members of a FeatureCollection; anything else is its own only member."""
    if _member(document, "type", str, "a string") != "FeatureCollection":
        return [document]
    _require_metres(document)
    features = list(_member(document, "features", _LIST, "an array"))
    for index, feature in enumerate(features):
        if not isinstance(feature, Mapping):
            raise ValueError(f"feature {index} is not a GeoJSON object")
    return features


def name_of(feature: GeoJson) -> str | int | None:
    properties = {key.lower(): value for key, value in _properties(feature).items()}
    for name in (feature.get("id"), properties.get("id"), properties.get("name")):
        if name not in (None, ""):
            return name if type(name) in (str, int) else json.dumps(name)
    return None


def parts_of(item: GeoJson, radius: float = 0.0) -> Iterator[Part]:
    """Of a geometry, a feature or a collection of either. Heights are dropped."""
    kind = "Feature" if "geometry" in item else _member(item, "type", str, "a string")
    if kind == "FeatureCollection":
        for feature in features_of(item):
            yield from parts_of(feature)
        return
    _require_metres(item)
    radius = _radius({**item, **_properties(item)}, radius)
    if kind == "Feature":
        yield from parts_of(_member(item, "geometry", Mapping, "an object"), radius)
    elif kind == "GeometryCollection":
        for geometry in _member(item, "geometries", _LIST, "an array"):
            yield from parts_of({"geometry": geometry}, radius)
    elif (single := kind.removeprefix("Multi")) in _NESTING:
        coordinates = _member(item, "coordinates", _LIST, "an array")
        for member in [coordinates] if single == kind else coordinates:
            if len(_nested(member, kind)):
                rings = {"Point": [[member]], "LineString": [member], "Polygon": member}[single]
                outer, *holes = (_points(ring, kind) for ring in rings)
                yield outer, holes, radius, single != "LineString"
    else:
        raise ValueError(f"{kind[:40]!r} is not a GeoJSON geometry")


def _member(parent: Any, key: str, kind: Any, described: str) -> Any:
    value = parent.get(key) if isinstance(parent, Mapping) else None
    if not isinstance(value, kind):
        raise ValueError(f'expected a GeoJSON object whose "{key}" is {described}')
    return value


def _properties(item: Any) -> GeoJson:
    properties = item.get("properties") if isinstance(item, Mapping) else None
    return properties if isinstance(properties, Mapping) else {}


def _require_metres(item: GeoJson) -> None:
    if crs := item.get("crs"):
        for name in map(str, _properties(crs).values() or [crs]):
            if _IN_DEGREES.search(name):
                raise ValueError(
                    f"its crs, {name[:60]!r}, is longitude and latitude; project it to metres in the "
                    'path\'s frame, or remove "crs" if the numbers are metres already'
                )


def _radius(members: GeoJson, inherited: float) -> float:
    given = {key: " ".join(words_of(str(key))) for key, value in members.items() if value is not None}
    radii = [key for key, words in given.items() if words in _RADIUS_UNITS]
    if len(radii) > 1:
        raise ValueError(f"both {radii[0]!r} and {radii[1]!r} could be its radius; remove one")
    if radii:
        if not _is_number(members[radii[0]]):
            raise ValueError("its radius must be a number, without quotes")
        return float(members[radii[0]]) * _RADIUS_UNITS[given[radii[0]]]
    for key, words in given.items():
        if _LIKE_A_RADIUS.search(words):
            raise ValueError(
                f'cannot tell whether {key[:40]!r} widens it; give it a "radius" in metres, or 0 for none'
            )
    return inherited


def _is_number(value: Any) -> bool:
    return isinstance(value, _NUMBER) and not isinstance(value, bool)


def _nested(coordinates: Any, kind: str) -> Any:
    if not isinstance(coordinates, _LIST):
        raise _nesting_error(kind)
    return coordinates


def _nesting_error(kind: str) -> ValueError:
    form = _NESTING.get(kind) or f"[{_NESTING[kind.removeprefix('Multi')]}, ...]"
    return ValueError(f"its coordinates are not nested as its type requires: a {kind} has {form}")


def _points(positions: Any, kind: str) -> Array:
    for position in _nested(positions, kind):
        if not (2 <= len(_nested(position, kind)) <= 4 and all(map(_is_number, position))):
            if any(isinstance(value, _LIST) for value in position):
                raise _nesting_error(kind)
            raise ValueError("each position must be the numbers [x, y] or [x, y, z], without quotes")
    return np.array([position[:2] for position in positions], dtype=np.float64)
