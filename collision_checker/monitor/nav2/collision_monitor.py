"""The guard's sources, from those of Nav2's collision monitor."""

from dataclasses import dataclass, field
from typing import Any

from ...io.parameters import Parameters
from ..zones import ZoneSettings
from .nodes import LOCAL_COSTMAP, Nav2, Section

_TYPES = {"scan": "scan", "pointcloud": "pointcloud", "range": "range", "polygon": "polygon_instance"}


@dataclass
class Sensors:
    parameters: Parameters = field(default_factory=lambda: {"sources": []})
    of_the_monitor: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # what only the monitor can do
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, settings: dict[str, Any]) -> None:
        self.parameters["sources"].append(name)
        self.parameters |= {f"{name}.{key}": value for key, value in settings.items()}

    @property
    def has_lidar(self) -> bool:
        return any(self.parameters[f"{name}.type"] == "scan" for name in self.parameters["sources"])


def sensors_of(nav2: Nav2) -> Sensors:
    monitor, sensors = nav2["collision_monitor"], Sensors()
    for name in monitor.get("observation_sources", list[str]()):
        if why := _why_not(monitor.part(name)):
            sensors.left.append(f"the source '{name}', which {why}")
        else:
            _add_source(sensors, monitor, name)
    for name in monitor.get("polygons", list[str]()):
        if not _is_footprint_approach(monitor.part(name)):
            sensors.left.append(f"the {monitor.part(name).get('action_type', '')} zone '{name}'")
    sensors.of_the_monitor = list(sensors.parameters["sources"])
    if sensors.of_the_monitor and (timeout := monitor.get("source_timeout", 2.0)):
        sensors.parameters["source_timeout"] = timeout
    if not sensors.has_lidar:  # without which the robot would creep wherever the others cannot see
        _add_costmap_scans(sensors, nav2[LOCAL_COSTMAP])
    return sensors


def _why_not(source: Section) -> str:
    if (kind := source.get("type", "scan")) not in _TYPES:
        return f"is of the type {kind}"
    if not source.get("enabled", True):
        return "may be enabled while it runs"
    if source.get("use_global_height", False):
        return "has use_global_height"
    if (transport := source.get("transport_type", "raw")) != "raw":
        return f"comes by the transport {transport}"
    return ""


def _is_footprint_approach(zone: Section) -> bool:
    """The one zone whose job the guard does."""
    has_own_shape = any(map(zone.has, ("points", "radius", "polygon_sub_topic")))
    topic = zone.get("footprint_topic", "local_costmap/published_footprint")
    is_the_robot = not has_own_shape and topic.endswith("local_costmap/published_footprint")
    return zone.get("action_type", "") == "approach" and zone.get("type", "") == "polygon" and is_the_robot


def _add_source(sensors: Sensors, monitor: Section, name: str) -> None:
    source = monitor.part(name)
    kind = _TYPES[source.get("type", "scan")]
    settings: dict[str, Any] = {"type": kind, "topic": source.get("topic", "scan")}
    if not (timeout := source.get("source_timeout", monitor.get("source_timeout", 2.0))):
        settings |= {"timeout": 0.0, "required": False}  # the monitor never waits for it
    elif source.has("source_timeout"):
        settings["timeout"] = timeout
    # The monitor ignores the heights that its stock file gives a scan. So must we, or a low lidar is lost.
    if kind == "pointcloud":
        settings["min_height"] = source.get("min_height", 0.05)
        settings["max_height"] = source.get("max_height", 0.5)
        settings["min_range"] = source.get("min_range", 0.0)
    # The first lidar must see something, or it may be covered. Other sensors often have nothing in range.
    if kind == "pointcloud" or (kind == "scan" and sensors.has_lidar):
        settings["empty_is_clear"] = True
    for zone in source.get("exclusion_zones", list[str]()):
        settings["exclusion_zones"] = [*settings.get("exclusion_zones", []), zone]
        _add_zone(sensors, monitor.part(zone), zone)
        if kind != "polygon_instance" and _masks_the_robot(monitor, monitor.part(zone)):
            settings["self_filter"] = True  # or the guard would creep for good among what the zone hides
    sensors.add(name, settings)


def _add_zone(sensors: Sensors, zone: Section, name: str) -> None:
    for key in filter(zone.has, ZoneSettings.names()):
        sensors.parameters[f"{name}.{key}"] = zone.get(key, getattr(ZoneSettings, key))
    if zone.get("frame_hold_timeout", 0.0):
        sensors.notes.append(
            f"the zone '{name}' has no frame_hold_timeout: it hides nothing without its frame"
        )


def _masks_the_robot(monitor: Section, zone: Section) -> bool:
    frames = "", "base_link", monitor.get("base_frame_id", "base_footprint")
    return zone.get("enabled", False) and zone.get("frame_id", "") in frames


def _add_costmap_scans(sensors: Sensors, costmap: Section) -> None:
    topics = []
    for layer in map(costmap.part, costmap.get("plugins", list[str]())):
        for name in layer.get("observation_sources", "").split():
            source = layer.part(name)
            if source.get("data_type", "LaserScan") != "LaserScan":
                sensors.notes.append(f"the guard does not take the costmap's '{name}': give it as a source")
            elif source.get("marking", True):
                topics.append(source.get("topic", name))
    for number, topic in enumerate(dict.fromkeys(topics)):
        settings = {"type": "scan", "topic": topic, "empty_is_clear": number > 0}
        sensors.add(f"scan_{number + 1}" if sensors.parameters["sources"] else "scan", settings)
