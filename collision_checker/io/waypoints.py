"""The waypoints that Nav2's panel in RViz saves."""

import yaml

from .tables import Row, Table, refuse_first
from .yaml_nodes import error_at, fields_of, line_of, text_of

_LISTS = {"pose": "xyz", "orientation": "wxyz"}
_MOST_TILT = 0.1
"""Of the quaternion's x and y, which are zero on a floor."""


def waypoint_rows(waypoints: yaml.Node, needs_yaws: bool) -> list[Row]:
    """Of x, y, z, qx, qy, qz and qw. They are in the order of the file, as the panel loads them."""
    rows = [_row(name, waypoint) for name, waypoint in fields_of(waypoints).items()]
    if needs_yaws:
        table = Table(["x", "y", "z", "qx", "qy"], rows)
        is_tilted = abs(table.numbers([3, 4])).max(axis=1) > _MOST_TILT
        refuse_first(table, is_tilted, "the robot would be tilted; Nav2's orientation is [w, x, y, z]")
    return rows


def _row(name: str, waypoint: yaml.Node) -> Row:
    fields, cells = fields_of(waypoint), []
    for key, parts in _LISTS.items():
        values = fields.get(key)
        if not isinstance(values, yaml.SequenceNode) or len(values.value) != len(parts):
            expected = f"{key}: [{', '.join(parts)}]"
            raise error_at(waypoint, f"{name[:40]!r} has no {expected}, as Nav2's RViz panel saves it")
        cells += [text_of(value, key) for value in values.value]
    x, y, z, w, *axis = cells
    return Row(line_of(waypoint), [x, y, z, *axis, w])
