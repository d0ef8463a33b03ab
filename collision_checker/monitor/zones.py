"""Exclusion zones: places in which a source's obstacles do not count, such as a dock's."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..io.footprints import parse_footprint
from ..shapes import Shape, circle, polygon
from .faults import CannotCheck
from .frames import Frames
from .parameters import Parameters
from .settings import SettingsTable, setting
from .sources import Source
from .transforms import Transform3D


@dataclass(frozen=True)
class ZoneSettings(SettingsTable):
    enabled: bool = setting(False, "What is wholly inside it does not count.", live=True)
    frame_id: str = setting("", "The frame that it is fixed to. Empty is robot_base_frame.", live=True)
    type: str = setting("polygon", "Its points, or a radius.", choices=("polygon", "circle"))
    points: str = setting("", 'Its outline, "[[x, y], ...]".', live=True)
    radius: float = setting(0.0, "[m] Of a circle about its frame's origin.", live=True)
    min_height: float = setting(-math.inf, "[m] No higher than its sources'.", least=-math.inf)
    max_height: float = setting(math.inf, "[m] No lower than its sources'.", least=-math.inf, most=math.inf)

    def checked(self, name: str) -> "ZoneSettings":
        if self.type == "circle" and not self.radius:
            raise ValueError(f"{name}.radius must be above 0")
        if self.type == "polygon" and not len(parse_footprint(self.points, f"{name}.points")):
            raise ValueError(f'{name}.points must give the zone\'s outline, "[[x, y], ...]"')
        return self


class PlacedZone(NamedTuple):
    """One that is on, in the global frame."""

    name: str
    shape: Shape
    sources: tuple[str, ...]


class Zones:
    """Raises ValueError for bad parameters."""

    def __init__(self, sources: Sequence[Source], parameters: Parameters, frames: Frames) -> None:
        self.settings: dict[str, ZoneSettings] = {}
        self.sources: dict[str, tuple[str, ...]] = {}  # by zone
        self._frames = frames
        for source in sources:
            for name in dict.fromkeys(source.settings.exclusion_zones):
                if any(name == other.name for other in sources):
                    raise ValueError(f"'{name}' names both a source and an exclusion zone")
                if name not in self.settings:
                    self.settings[name] = ZoneSettings().declare(parameters.declare, f"{name}.")
                self.sources[name] = (*self.sources.get(name, ()), source.name)
                _require_all_heights(name, self.settings[name], source)

    def changed(self, values: Mapping[str, Any]) -> dict[str, ZoneSettings]:
        """The settings, with those of these parameters that are a zone's. Raises ValueError."""
        changed = {}
        for name, settings in self.settings.items():
            own = {key: values[f"{name}.{key}"] for key in settings.names() if f"{name}.{key}" in values}
            changed[name] = settings.replace(own, f"{name}.").checked(name)
        return changed

    def place(self, name: str) -> PlacedZone | str:
        """Or else why it excludes nothing, which is empty if it is off."""
        settings, frames = self.settings[name], self._frames
        if not settings.enabled:
            return ""
        try:
            transform = frames.to_global(frames.anchor(settings.frame_id or frames.robot_frame))
            return PlacedZone(name, _placed(settings, transform), self.sources[name])
        except (CannotCheck, ValueError) as error:
            return str(error)

    def placed(self) -> tuple[PlacedZone, ...]:
        return tuple(zone for zone in map(self.place, self.settings) if isinstance(zone, PlacedZone))


@functools.lru_cache(maxsize=16)
def _placed(settings: ZoneSettings, transform: Transform3D) -> Shape:
    """Seen from above."""
    if settings.type == "circle":
        return circle(settings.radius, transform[:2])
    return polygon(transform.points(np.pad(parse_footprint(settings.points), ((0, 0), (0, 1))))[:, :2])


def _require_all_heights(name: str, zone: ZoneSettings, source: Source) -> None:
    """Obstacles are flat by the time that a zone sees them, so it would hide more than was asked."""
    if source.settings.min_height < zone.min_height or source.settings.max_height > zone.max_height:
        raise ValueError(
            f"the zone '{name}' would hide all heights of '{source.name}': remove the zone's min_height and "
            "max_height, or take the sensor as one source for each band of heights"
        )
