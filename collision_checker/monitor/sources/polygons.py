"""Messages that hold one polygon each, and so add up."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from ...core.geometry import Array
from ...engine.validation import check_range
from ...scene import Scene
from ..cdr.decoding import Polygon, decode_polygon
from ..clock import SECOND
from ..faults import CannotCheck, Code, Fault
from ..frames import Anchor
from ..settings import Declare
from ..topics import Delivery, Order, Sequences
from .base import Context, Source, Strictness
from .settings import TOPIC_SETTINGS, SourceSettings

_UNHEARD = "some of its polygons went unheard"


class _Held(NamedTuple):
    name: str
    points: Array  # as given, in the anchor's frame
    anchor: Anchor
    fixed_points: Array  # in its fixed frame
    given_stamp: int
    until: float


class _Lost(NamedTuple):
    """A polygon that could not be used. It is out there for as long as a good one would be."""

    fault: Fault
    until: float


class PolygonSource(Source):
    MESSAGE = "geometry_msgs/msg/PolygonStamped"
    SETTINGS = (*TOPIC_SETTINGS, "max_polygons")
    _HAS_ID = False
    ADDS_UP = True

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        self._held: dict[Any, _Held] = {}
        self._lost: dict[int | None, _Lost] = {}
        self._next_expiry = math.inf
        self._serials = itertools.count()
        self._sequences = Sequences()

    @classmethod
    def declare(cls, defaults: SourceSettings, declare: Declare, prefix: str) -> SourceSettings:
        settings = super().declare(defaults, declare, prefix)
        return settings.replace({"lifetime": settings.timeout}).declare(declare, prefix, ("lifetime",))

    def fault(self) -> Fault | None:
        return super().fault() or next((lost.fault for lost in self._lost.values()), None)

    def advance(self) -> bool:
        has_changed = super().advance()
        self._expire(self._clock.now)
        return has_changed

    def _receive(self, data: bytes, delivery: Delivery) -> None:
        order = self._sequences.order_of(delivery, self.publishers)
        if order == Order.AFTER_LOSS:
            self._lose(_UNHEARD)
        elif order == Order.FIRST_HEARD:
            self._miss(_UNHEARD)
        super()._receive(data, delivery)
        if order == Order.STRAY and self.settings.lifetime:
            self._lose(_UNHEARD)

    def _miss(self, reason: str) -> None:
        """Without a lifetime, there would be no end to the wait for what was sent before we could hear."""
        if self.settings.lifetime:
            self._lose(reason)
        else:
            self._fault = Fault(Code.NO_DATA, reason)

    def _lose(self, reason: str) -> None:
        self._spoil(Fault(Code.NO_DATA, reason))

    def _read(self, data: bytes, delivery: Delivery) -> Polygon:
        return decode_polygon(data, self._HAS_ID)

    def _scene(self, path_frame: str, strictness: Strictness) -> Scene:
        groups = self._remembered(path_frame, None, lambda: self._grouped(path_frame))
        transforms = [self._frames.transform(frame) for frame in groups]

        def build() -> Scene:
            rings = [ring for group in groups.values() for ring in group]
            placed = [
                transform.points(np.concatenate([points for _, points in group]))
                for transform, group in zip(transforms, groups.values())
            ]
            vertices = np.concatenate([np.empty((0, 3)), *placed])[:, :2]
            offsets, ids = np.cumsum([0, *(len(points) for _, points in rings)]), [name for name, _ in rings]
            return Scene.from_arrays(vertices, offsets, ids=ids, broadphase=self._broadphase)

        return self._remembered(("scene", path_frame), transforms, build)

    def _grouped(self, path_frame: str) -> dict[str, list[tuple[str, Array]]]:
        """Names and points, by the frame that they move with. See `Frames.to_global`."""
        groups: dict[str, list[tuple[str, Array]]] = {}
        for held in self._held.values():
            if held.anchor.frame == path_frame:
                groups.setdefault(path_frame, []).append((held.name, held.points))
            else:
                groups.setdefault(held.anchor.fixed_frame, []).append((held.name, held.fixed_points))
        return groups

    def rewind(self) -> None:
        super().rewind()
        if self.settings.timeout:
            self._held, self._lost, self._scenes = {}, {}, {}
        until = self._expiry(self._clock.now)
        self._held = {key: held._replace(given_stamp=0, until=until) for key, held in self._held.items()}
        self._lost = {key: lost._replace(until=until) for key, lost in self._lost.items()}

    def _accept(self, message: Polygon, anchor: Anchor, stamp: int) -> None:
        if message.id in self._held and 0 < message.stamp < self._held[message.id].given_stamp:
            del self._held[message.id]
            self._scenes.clear()
            raise ValueError(f"the stamps of polygon {message.id} went back")
        if len(message.points) == 0 and message.id is None:
            seen_since = {
                key: held for key, held in self._held.items() if 0 < message.stamp < held.given_stamp
            }
            self._held, self._lost, self._scenes = seen_since, {}, {}
        elif len(message.points) == 0 and message.id is not None:
            self._held.pop(message.id, None)
            self._scenes.clear()
        else:
            self._warn_of_float32(message.points)
            self._hold(message, anchor, stamp)
        if message.id is not None:
            self._lost.pop(message.id, None)

    def _hold(self, message: Polygon, anchor: Anchor, stamp: int) -> None:
        points = check_range(anchor.transform.points(message.points), "a polygon's points")
        number, now, until = message.id, self._clock.now, self._expiry(stamp)
        if until < now:
            reason = (
                f"a polygon came {(now - stamp) / SECOND:.2f} s old, past its lifetime: check use_sim_time"
            )
            raise CannotCheck(Code.STALE_DATA, reason)
        key = (anchor.frame, points.tobytes()) if number is None else number
        most = self.settings.max_polygons
        if key not in self._held and len(self._held) >= most:
            self._expire(now)
            if len(self._held) >= most:
                raise ValueError(f"it has sent more polygons than max_polygons, {most:,}")
        before = self._held.get(key)
        name = before.name if before else str(next(self._serials) if number is None else number)
        self._held[key] = _Held(
            name, message.points, anchor, points, message.stamp, max(until, before.until if before else until)
        )
        if before is None or before.anchor != anchor or not np.array_equal(before.points, message.points):
            self._scenes.clear()

    def _reject(self, fault: Fault, message: Any = None) -> None:
        super()._reject(fault)
        has_room = message is not None and len(self._lost) < self.settings.max_polygons
        self._lost[message.id if has_room else None] = _Lost(fault, self._expiry(self._clock.now))

    def _expiry(self, stamp: int) -> float:
        until = stamp + (self.settings.lifetime * SECOND or math.inf)
        self._next_expiry = min(self._next_expiry, until)
        return until

    def _expire(self, now: int) -> None:
        if self.settings.lifetime >= self.settings.timeout > 0:
            # Only a source that has spoken since has let a polygon go; one that has died has not.
            now = min(now, self._stamp or 0)
        if now <= self._next_expiry:
            return
        held = {key: held for key, held in self._held.items() if now <= held.until}
        if len(held) < len(self._held):
            self._held, self._scenes = held, {}
        self._lost = {key: lost for key, lost in self._lost.items() if now <= lost.until}
        untils = [item.until for item in self._held.values()] + [item.until for item in self._lost.values()]
        self._next_expiry = min(untils, default=math.inf)


class PolygonInstanceSource(PolygonSource):
    """A polygon replaces the last of its id, and an empty one removes it."""

    MESSAGE = "geometry_msgs/msg/PolygonInstanceStamped"
    _HAS_ID = True
