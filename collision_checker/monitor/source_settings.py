"""The settings of a source. Each type of source says which of them it takes."""

import math
from dataclasses import dataclass

from .settings import SettingsTable, setting

TOPIC_SETTINGS = ("topic", "timeout", "required", "qos", "frame")
SENSOR_SETTINGS: tuple[str, ...] = (
    *TOPIC_SETTINGS,
    "min_height",
    "max_height",
    "self_filter",
    "self_filter_padding",
)
SENSOR_SETTINGS += ("empty_is_clear", "min_range", "max_range", "min_points")
CELL_SETTINGS = ("threshold", "unknown", "outside", "cell_shape")


@dataclass(frozen=True)
class SourceSettings(SettingsTable):
    topic: str = setting("", "Where it sends its messages.")
    timeout: float = setting(0.0, "[s] Older data is stale. 0 keeps data for ever.")
    required: bool = setting(True, "Every verdict is UNKNOWN until it has been heard.")
    qos: str = setting("auto", "How to subscribe.", choices=("auto", "reliable", "best_effort", "latched"))
    frame: str = setting("", "The frame of a message that names none. Empty is the global frame.")
    lifetime: float = setting(0.0, "[s] How long a polygon stays unless repeated. 0 is for ever.")
    max_polygons: int = setting(10_000, "With more polygons than this the verdict is UNKNOWN.", least=1)
    updates: bool = setting(False, "Also apply <topic>_updates. Needs map_msgs.")
    raw: bool = setting(False, "It sends nav2_msgs/Costmap, as a topic named costmap_raw does.")
    threshold: int = setting(
        100, "Cells of this value and above are occupied. 0 is as a file says.", most=100
    )
    unknown: str = setting("blocked", "What unknown cells are.", choices=("blocked", "free"))
    outside: str = setting("blocked", "What lies beyond the grid.", choices=("blocked", "free"))
    cell_shape: str = setting("square", "A cell is its square, or its centre.", choices=("square", "center"))
    min_height: float = setting(-math.inf, "[m] Lower points are left out.", least=-math.inf)
    max_height: float = setting(math.inf, "[m] Higher points are left out.", least=-math.inf, most=math.inf)
    self_filter: bool = setting(False, "Leave out the points within the robot's footprint.")
    self_filter_padding: float = setting(0.0, "[m] And those within this of it. It must be below margin.")
    empty_is_clear: bool = setting(False, "A message with no returns means all clear, not a blind sensor.")
    min_range: float = setting(0.0, "[m] Nearer readings are left out.")
    max_range: float = setting(math.inf, "[m] Readings from this on are left out.", least=1e-3, most=math.inf)
    min_points: int = setting(1, "A point counts only among so many within about 0.1 m.", least=1)
    sensor_frame: str = setting("", "Where a cloud's rays start, if not at the origin of its frame.")
    beam_order: str = setting(
        "unknown", "How a scan's beams follow in time.", choices=("unknown", "as_listed", "reversed")
    )
    stamp_at: str = setting("unknown", "Which end of a scan is stamped.", choices=("unknown", "start", "end"))
    deskew: bool = setting(True, "Place each beam by the transform at its own time.")
    cell_size: float = setting(0.05, "[m] The points of each cell become one disc.", least=1e-3)
    file: str = setting("", "A map_server YAML or GeoJSON file, in the global frame.")
    footprint: str = setting("", "The part of the robot that it is checked against. Empty is the node's.")
    exclusion_zones: tuple[str, ...] = setting((), "The names of zones in which its obstacles do not count.")
