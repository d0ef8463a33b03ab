"""Poses as `ros2 topic echo` and `rostopic echo` print them: one path, or a pose in each message."""

import re
from collections.abc import Iterator

import yaml

from .lines import Line, Run, count_numbers
from .path_columns import QUATERNION
from .tables import Row, Table, rows_of
from .waypoints import waypoint_rows
from .yaml_nodes import documents_of, error_at, fields_of, line_of, text_of

_NAMES = ["x", "y", "z", *QUATERNION]
_FIELDS = [("position", axis) for axis in "xyz"] + [("orientation", axis) for axis in "xyzw"]
_CUT_OFF = "the echo was cut off with '...'; save it again with ros2 topic echo --full-length"
# What the tools print among the messages.
_NOTICES = re.compile(r"^(WARNING: .*|A message was lost!!!|\ttotal count.*)$", re.MULTILINE)

_YAML = re.compile(r"^(poses|waypoints): *($|\[|')|\bposition: *(\{|\n +x:)", re.MULTILINE)
_ROS_1_CSV = re.compile(r"\s*%time,.*,field\.poses0\.")
_ROS_2_CSV = re.compile(r"\s*\d+,\d+,([A-Za-z_/][\w/]*)?,")  # a header: sec, nanosec, frame_id
_HEADER_CELLS = 3
# Where the pose starts in a PoseStamped, a PoseWithCovarianceStamped and an Odometry, by their cells.
_POSE_STARTS = {10: 3, 46: 3, 89: 4}


def may_be_an_echo(start: str) -> bool:
    start = _NOTICES.sub("", start)
    if _YAML.search(start) or _ROS_1_CSV.match(start):
        return True
    cells = start.lstrip().partition("\n")[0].split(",")
    return bool(_ROS_2_CSV.match(start)) and len(cells) >= _HEADER_CELLS + len(_NAMES)


def read_echo(text: str, is_yaml: bool, needs_yaws: bool) -> Table | None:
    """None for a table that only starts like one. `rostopic echo -p` of single poses is an ordinary table."""
    text = _NOTICES.sub("", text)
    if is_yaml or _YAML.search(text):
        return _yaml_table(documents_of(text), needs_yaws)
    lines = Run(1, text.split("\n")).lines()
    return Table(_NAMES, _ros_1_poses(lines)) if _ROS_1_CSV.match(text) else _ros_2_table(lines)


def _only_path(paths: list[list[Row]]) -> list[Row]:
    if len({tuple(tuple(row.cells) for row in path) for path in paths}) > 1:
        raise ValueError(f"it holds {len(paths)} paths that differ; echo one, with --once or ROS 1's -n 1")
    return paths[0] if paths else []


def _yaml_table(messages: Iterator[yaml.Node], needs_yaws: bool) -> Table:
    """Each message is dropped once it is read, since its nodes take a hundred times its size."""
    paths: list[list[Row]] = []
    poses: list[Row] = []
    for message in messages:
        fields = fields_of(message)
        body = fields.get("poses", fields.get("waypoints", message))
        if isinstance(body, yaml.SequenceNode):
            paths.append(list(map(_yaml_pose, body.value)))
        elif "waypoints" in fields:
            paths.append(waypoint_rows(body, needs_yaws))
        else:
            poses.append(_yaml_pose(body))
    return Table(_NAMES, _only_path([*paths, poses] if poses else paths))


def _yaml_pose(node: yaml.Node) -> Row:
    if node.value == "...":
        raise error_at(node, _CUT_OFF)
    fields = fields_of(node)
    if "pose" in fields:
        return _yaml_pose(fields["pose"])
    cells = []
    for part, axis in _FIELDS:
        value = fields_of(fields.get(part)).get(axis)
        if value is None:
            raise error_at(
                node, f"expected a ROS pose, as a topic's echo has them, but found no {part}.{axis}"
            )
        cells.append(text_of(value, f"{part}.{axis}"))
    return Row(line_of(fields["position"]), cells)


def _ros_1_poses(lines: list[Line]) -> list[Row]:
    names = lines[0].text.split(",")
    starts = [index for index, name in enumerate(names) if name.endswith(".position.x")]
    messages = rows_of(lines[1:], ",", len(names))
    return _only_path([[_pose_at(message, start) for start in starts] for message in messages])


def _ros_2_table(lines: list[Line]) -> Table | None:
    messages = [Row(line.number, line.text.strip().split(",")) for line in lines]
    for message in messages:
        if message.cells[-1] == "...":
            raise message.error(_CUT_OFF)
    widths = {len(message.cells) for message in messages}
    if len(widths) == 1 and (start := _POSE_STARTS.get(widths.pop())):
        table = Table(_NAMES, [_pose_at(message, start) for message in messages])
        return table if table.ends_in_unit_quaternions() else None
    # In a Path each pose has a header too, and in a PoseArray none.
    is_path = not count_numbers([messages[0].cells[2 * _HEADER_CELLS - 1]])
    table = Table(
        _NAMES, _only_path([_listed_poses(message, _HEADER_CELLS * is_path) for message in messages])
    )
    return table if is_path or table.ends_in_unit_quaternions() else None


def _listed_poses(message: Row, skipped: int) -> list[Row]:
    stride = skipped + len(_NAMES)
    if (len(message.cells) - _HEADER_CELLS) % stride:
        raise message.error(
            f"its {len(message.cells)} cells are not a header and whole poses, as an echo's are"
        )
    return [_pose_at(message, start) for start in range(_HEADER_CELLS + skipped, len(message.cells), stride)]


def _pose_at(message: Row, start: int) -> Row:
    return Row(message.line, message.cells[start : start + len(_NAMES)])
