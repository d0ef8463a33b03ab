"""The node's parameters: their defaults, meanings and limits, in one place."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from ..io.footprints import parse_footprint
from ..shapes import Shape, as_shape, circle

HOW_TO_QUOTE = (
    'A footprint is a string, so put it in quotes: footprint: "[[x, y], ...]" in a file, '
    "and -p 'footprint:=\"[[x, y], ...]\"' in a shell."
)

Table = TypeVar("Table", bound="SettingsTable")


class Parameter(NamedTuple):
    name: str
    default: Any
    meaning: str
    allowed: str
    is_live: bool


Declare = Callable[[Parameter], Any]
"""Gives a parameter's value as the user set it, or else its default."""


def setting(default: Any, meaning: str, *, live: bool = False, **limits: Any) -> Any:
    """`limits`: the `choices` of a string, or the `least` (by default 0) and `most` of a number."""
    return dataclasses.field(default=default, metadata={"meaning": meaning, "live": live, **limits})


def _live(default: Any, meaning: str, **limits: Any) -> Any:
    return setting(default, meaning, live=True, **limits)


def _allowed(field: dataclasses.Field[Any]) -> str:
    if "choices" in field.metadata:
        return "one of " + ", ".join(field.metadata["choices"])
    if field.type in (int, float):
        kind = "a whole number" if field.type is int else "a number"
        return f"{kind} from {field.metadata.get('least', 0):g} to {field.metadata.get('most', 1e9):g}"
    return {bool: "true or false", str: "a string"}.get(field.type, "a list of names")  # type: ignore[arg-type]


def _is_allowed(field: dataclasses.Field[Any], value: Any) -> bool:
    if field.type in (int, float):
        is_number = type(value) is int or (type(value) is float and field.type is float)
        return is_number and field.metadata.get("least", 0) <= value <= field.metadata.get("most", 1e9)
    if field.type in (bool, str):
        return type(value) is field.type and value in field.metadata.get("choices", [value])
    return isinstance(value, list | tuple) and all(isinstance(name, str) and name for name in value)


@dataclass(frozen=True)
class SettingsTable:
    @classmethod
    def names(cls) -> list[str]:
        return [name for name, field in cls.__dataclass_fields__.items() if field.metadata]

    def replace(self: Table, values: Mapping[str, Any], prefix: str = "") -> Table:
        """A copy with these values, or a ValueError that names the first bad one."""
        for name, value in values.items():
            field = self.__dataclass_fields__[name]
            if not _is_allowed(field, value):
                hint = f". {HOW_TO_QUOTE}" if name == "footprint" else ""
                raise ValueError(f"{prefix}{name} must be {_allowed(field)}, not {value!r}{hint}")
        return dataclasses.replace(self, **values) if values else self

    def declare(self: Table, declare: Declare, prefix: str = "", only: tuple[str, ...] = ()) -> Table:
        """Declare the fields as parameters with these defaults, and return them as the user set them."""
        values = {}
        for name in only or self.names():
            field = self.__dataclass_fields__[name]
            about = field.metadata["meaning"], _allowed(field), field.metadata["live"]
            values[name] = declare(Parameter(prefix + name, getattr(self, name), *about))
        return self.replace(values, prefix)


DEFAULT_SOURCES = {"obstacles": "obstacle_array", "obstacle_polygon": "polygon"}


@dataclass(frozen=True)
class Settings(SettingsTable):
    global_frame: str = setting("map", "The frame in which paths are checked and results are given.")
    robot_base_frame: str = setting("base_link", "The frame of the footprint.")
    odom_frame: str = setting("odom", "What the robot has seen stays put in this frame.")
    transform_tolerance: float = setting(0.3, "[s] How old the latest transform, or a wait for one, may be.")
    footprint: str = _live("", 'The robot\'s outline, "[[x, y], ...]". "" or "[]" uses robot_radius.')
    robot_radius: float = _live(0.0, "[m] The radius of a round robot.")
    footprint_topic: str = setting("", "Take the footprint from this topic, such as published_footprint.")
    published_padding: float = setting(
        -1.0, "[m] The given size holds while that topic shows it, padded by this. -1 is never.", least=-1
    )
    margin: float = _live(0.0, "[m] A gap of this or less is a collision.")
    tolerance: float = _live(1e-4, "[m] A gap within this above margin may be either.", least=1e-9)
    mode: str = _live("continuous", "Check the whole motion, or samples.", choices=("continuous", "sampled"))
    step: float = _live(0.0, "[m] Sampled mode: the most motion between samples. 0 tests the given poses.")
    heading: str = _live("either", "Where yaws come from.", choices=("either", "given", "tangent", "auto"))
    heading_window: float = _live(0.0, "[m] Tangent headings follow a chord this long. 0 is each step.")
    pull_away_angle: float = _live(0.0, "[rad] It can drive off with this much heading error. 0 is never.")
    xy_goal_tolerance: float = _live(0.0, "[m] The robot stops this far from the goal, and turns there.")
    goal_overshoot: float = _live(0.0, "[m] Or it drives on by up to this, as MPPI does.")
    yaw_goal_tolerance: float = _live(0.25, "[rad] With its yaw within this as well, it has finished.")
    max_deviation: float = _live(0.0, "[m] A robot this far from a plan is not following it. 0 is never.")
    between: str = _live("straight", "How the robot moves between poses.", choices=("straight", "arc"))
    start: str = _live("blocked", "Whether a robot in contact may leave.", choices=("blocked", "leave"))
    clearance: bool = _live(True, "Find the closest approach of a free path.")
    from_robot: bool = _live(False, "Check from the robot's present pose onward.")
    lookahead: float = _live(0.0, "[m] How far along the path to check. 0 is to the end.")
    nominal_speed: float = _live(0.5, "[m/s] Times a path whose stamps do not.", least=1e-6)
    nominal_turn_rate: float = _live(1.0, "[rad/s] Times a path whose stamps do not.", least=1e-6)
    budget: int = _live(200_000_000, "Units of work after which a query is UNKNOWN.", least=1, most=10**18)
    threads: int = _live(1, "Cores that one large query may use.", least=1, most=256)
    broadphase: str = setting(
        "auto", "How obstacles are indexed.", choices=("auto", "sweep_and_prune", "spatial_hash")
    )
    check_rate: float = setting(10.0, "[Hz] How often the verdict is renewed.", least=1e-3, most=1000)
    marker_rate: float = setting(5.0, "[Hz] The most that markers are sent. 0 is never.", most=100)
    plan_topics: tuple[str, ...] = setting(("plan",), "The topics of plans that end at the goal.")
    local_plan_topics: tuple[str, ...] = setting((), "The topics of the stretch that a controller follows.")
    sources: tuple[str, ...] = setting(tuple(DEFAULT_SOURCES), "The names of the sources of obstacles.")
    source_timeout: float = setting(2.0, "[s] Older data is stale. 0 keeps data for ever.")
    serve_is_path_valid: bool = setting(False, "Serve Nav2's is_path_valid.")
    widest_filter: tuple[float, str] = (
        0.0,
        "",
    )  # no parameter: the greatest self_filter_padding, and its source
    is_one_body: bool = False  # no parameter: a request's robot replaces the sources' footprints too

    def checked(self) -> "Settings":
        padding, source = self.widest_filter
        if padding and padding >= self.margin:
            raise ValueError(
                f"{source}.self_filter_padding, {padding:g}, must be below margin, {self.margin:g}, "
                "or an obstacle vanishes before it counts as hit"
            )
        if self.shape is None and not self.footprint_topic:
            raise ValueError(
                'the robot has no size: set footprint, such as "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], '
                '[0.3, -0.2]]", or robot_radius, or footprint_topic'
            )
        return self

    @functools.cached_property
    def shape(self) -> Shape | None:
        points = parse_footprint(self.footprint)
        if len(points):
            return as_shape(points, "footprint")
        return circle(self.robot_radius) if self.robot_radius > 0 else None

    @property
    def size_until_published(self) -> Shape | None:
        """The given size, if it holds until `footprint_topic` shows another."""
        return self.shape if self.published_padding >= 0 else None

    def overridden(self, values: Mapping[str, Any]) -> "Settings":
        """For one request. A robot that it describes replaces the node's, however that was given."""
        if values.get("robot_radius") == 0:
            # 0 means 0: a point, where the parameter would mean "not set".
            values = {**values, "robot_radius": math.ulp(0.0)}
        if "footprint" in values or "robot_radius" in values:
            values = {"footprint": "", "robot_radius": 0.0, **values, "footprint_topic": ""}
            return dataclasses.replace(self.replace(values), is_one_body=True).checked()
        return self.replace(values).checked()
