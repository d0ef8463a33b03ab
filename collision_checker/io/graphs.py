"""Nav2's route graphs: GeoJSON whose points are nodes, and whose lines are directed edges between them."""

import json
import math
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..engine.geojson import GeoJson, parts_of
from ..engine.validation import check_range
from . import InputWarning
from .errors import naming
from .geojson import read_features

_LINES = ("LineString", "MultiLineString")

_ASTRAY = 0.05
"""Metres by which the line that is drawn for an edge may be off it."""


class Edge(NamedTuple):
    id: int  # some of Nav2's own graphs repeat these
    start: int
    end: int


class Graph(NamedTuple):
    nodes: dict[int, complex]  # where each is, as x + iy
    edges: list[Edge]


def read_graph(file: Path) -> Graph:
    """Raises OSError if the file cannot be opened, and ValueError, naming the feature, if it is malformed."""
    nodes: dict[int, complex] = {}
    frames: dict[str, int] = {}  # with a node in each
    lines, others = [], []
    with naming(file):
        for index, feature in enumerate(read_features(file)):
            properties, geometry = _object(feature, "properties"), _object(feature, "geometry")
            kind, name = geometry.get("type"), _name(index, properties)
            with naming(name):
                if kind == "Point":
                    _add_node(properties, geometry, nodes, frames)
                elif kind in _LINES:
                    edge = Edge(*(_id(properties, key) for key in ("id", "startid", "endid")))
                    lines.append((name, edge, geometry))
                elif kind is None or "startid" in properties or "endid" in properties:
                    raise ValueError("its geometry must be a Point for a node, or a LineString for an edge")
                else:
                    others.append(name)
        if not lines:
            raise ValueError(
                'it has no edges: a route graph has lines with an "id", a "startid" and an "endid"'
            )
        for name, edge, _ in lines:
            for key, node in (("startid", edge.start), ("endid", edge.end)):
                if node not in nodes:
                    raise ValueError(f'{name}: its "{key}" is {node}, but no node has that id')
    astray = [name for name, edge, line in lines if _is_astray(line, nodes[edge.start], nodes[edge.end])]
    _warn(file, others, "neither a node nor an edge, and is passed over")
    _warn(
        file,
        astray,
        "drawn off the straight line between its nodes, which is what Nav2 drives and is checked",
    )
    return Graph(nodes, [edge for _, edge, _ in lines])


def _object(feature: GeoJson, key: str) -> GeoJson:
    return value if isinstance(value := feature.get(key), Mapping) else {}


def _name(index: int, properties: GeoJson) -> str:
    return f"feature {index}" + (f" (id {_shown(properties['id'])})" if "id" in properties else "")


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:40]


def _id(properties: GeoJson, key: str) -> int:
    if key not in properties:
        raise ValueError(f'its properties have no "{key}"')
    value = properties[key]
    if not (type(value) is int or (type(value) is float and value.is_integer())):
        raise ValueError(f'its "{key}" must be a whole number without quotes, not {_shown(value)}')
    return int(value)


def _add_node(properties: GeoJson, point: GeoJson, nodes: dict[int, complex], frames: dict[str, int]) -> None:
    number, parts = _id(properties, "id"), list(parts_of(point))
    if not parts:
        raise ValueError("it has no coordinates")
    place = complex(*check_range(parts[0][0][0], "coordinates"))
    if nodes.setdefault(number, place) != place:
        raise ValueError("a node in another place has the same id")
    # A node that names no frame is in the route server's, which is map by default.
    frames.setdefault(str(properties.get("frame") or "map").lstrip("/"), number)
    if len(frames) > 1:
        (first, other), (own, _) = frames.items()
        raise ValueError(
            f"it is in the frame {own!r} and node {other} in {first!r}: put all in the obstacles'"
        )


def _is_astray(line: GeoJson, start: complex, end: complex) -> bool:
    """Nav2 never reads a line's coordinates, so they may be missing or malformed."""
    try:
        points = [complex(*point) for part in parts_of(line) for point in part[0]]
    except (ValueError, OverflowError):
        return False
    step = end - start
    shares = (min(max(((point - start) / (step or math.inf)).real, 0.0), 1.0) for point in points)
    return any(abs(start + share * step - point) > _ASTRAY for point, share in zip(points, shares))


def _warn(file: Path, names: list[str], problem: str) -> None:
    if names:
        more = f"; so are {len(names) - 1:,} more" * (len(names) > 1)
        warnings.warn(f"{file}: {names[0]} is {problem}{more}", InputWarning, stacklevel=3)
