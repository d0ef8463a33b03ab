"""The sources' obstacles at one moment, less what zones hide, and the part of the robot that each can hit."""

import bisect
import functools
import itertools
import operator
from collections.abc import Mapping, Sequence

from ..containment import Split
from ..scene import Scene, emptied, id_of, layers_of, span_of
from ..shapes import Shape
from .zones import PlacedZone

Bodies = tuple[tuple[Shape, Scene], ...]
"""Footprints with their obstacles, which have the indices of the whole scene. The node's own comes first."""

_split = functools.lru_cache(maxsize=16)(Split)
"""The same scenes until the source or the zone changes, so that their checker and picture are kept too."""


class World:
    """Immutable. `scenes` and `footprints` are by source; the latter of those that have their own."""

    def __init__(
        self, scenes: Mapping[str, Scene], zones: tuple[PlacedZone, ...], footprints: Mapping[str, Shape]
    ) -> None:
        self._scenes, self.zones, self._footprints = dict(scenes), zones, footprints
        self._splits: list[Split] = []
        for zone in zones:
            for source in self._scenes.keys() & zone.sources:
                self._splits.append(_split(self._scenes[source], zone.shape))
                self._scenes[source] = self._splits[-1].rest
        self.scene = _cached_sum(tuple(self._scenes.values()))

    def holding(self, scenes: Mapping[str, Scene]) -> "World":
        """Other obstacles of the same sources."""
        return World(scenes, self.zones, self._footprints)

    @property
    def hidden(self) -> list[Scene]:
        return [scene for split in self._splits for scene in split.inside]

    def bodies(self, footprint: Shape) -> Bodies:
        if not self._footprints:
            return ((footprint, self.scene),)
        return _bodies(tuple(self._scenes.items()), tuple(self._footprints.items()), footprint)

    def name(self, index: int) -> tuple[str, str]:
        """The source and id of one of the scene's obstacles. A grid goes by its source's name."""
        if index < 0:
            return "", ""
        firsts = list(itertools.accumulate(map(span_of, self._scenes.values()), initial=0))
        number = bisect.bisect_right(firsts, index) - 1
        source, scene = list(self._scenes.items())[number]
        return source, source if self.is_grid(source) else str(id_of(scene, index - firsts[number]))

    def is_grid(self, source: str) -> bool:
        return source in self._scenes and any(layer.grid for layer in layers_of(self._scenes[source]))


@functools.lru_cache(maxsize=4)
def _is_round(footprint: Shape) -> bool:
    return not any(part.points.any() for part in footprint.parts)


def has_no_yaw(bodies: Bodies) -> bool:
    """Whether each is round about the robot's origin."""
    return all(_is_round(footprint) for footprint, _ in bodies)


def sum_of(scenes: Sequence[Scene]) -> Scene:
    return functools.reduce(operator.add, scenes) if scenes else Scene([])


_cached_sum = functools.lru_cache(maxsize=1)(sum_of)


@functools.lru_cache(maxsize=4)
def whole_robot(*footprints: Shape) -> Shape:
    return functools.reduce(operator.or_, footprints)


@functools.lru_cache(maxsize=1)
def _bodies(
    scenes: tuple[tuple[str, Scene], ...], own: tuple[tuple[str, Shape], ...], footprint: Shape
) -> Bodies:
    footprints = dict(own)

    def seen_by(body: Shape) -> Scene:
        return sum_of(
            [s if footprints.get(source, footprint) is body else emptied(s) for source, s in scenes]
        )

    return tuple((body, seen_by(body)) for body in (footprint, *footprints.values()))
