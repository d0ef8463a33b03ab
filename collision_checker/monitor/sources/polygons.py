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
from ..feeds import Context, Decoder
from ..frames import Anchor
from ..source_settings import TOPIC_SETTINGS, SourceSettings
from ..streams import Arrival, Kind, Order, Topic
from .layers import SCENES_KEPT, Layer, Strictness

_UNHEARD = Fault(Code.NO_DATA, "some of its polygons went unheard")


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


class PolygonDecoder(Decoder[Layer]):
    MESSAGE = "geometry_msgs/msg/PolygonStamped"
    KIND = Kind.ITEM
    SETTINGS = (*TOPIC_SETTINGS, "max_polygons")
    _HAS_ID = False

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        super().__init__(name, settings, context)
        self._clock, self._serials = context.clock, itertools.count()
        self._held: dict[Any, _Held] = {}
        self._lost: dict[int | None, _Lost] = {}
        self._scenes: dict[str, tuple[list[str], Any, Scene]] = {}  # with its frames and their transforms
        self._next_expiry, self._spoke_at = math.inf, 0

    def read(self, data: bytes) -> Polygon:
        return decode_polygon(data, self._HAS_ID)

    def place(self, message: Polygon, arrival: Arrival) -> Layer:
        anchor, lifetime = self._anchor(message, arrival), self.settings.lifetime
        # Without a lifetime, there would be no end to the wait for what was sent before we could hear.
        if arrival.order == Order.AFTER_LOSS or (lifetime and arrival.order == Order.FIRST_HEARD):
            self._lose(_UNHEARD, self._clock.now)
        elif lifetime and arrival.heard_since:
            self._lose(_UNHEARD, arrival.heard_since)
        self._accept(message, anchor, arrival.time)
        if lifetime and arrival.order == Order.STRAY:
            self._lose(_UNHEARD, self._clock.now)
        self._spoke_at = max(self._spoke_at, arrival.time)
        return self._scene

    def miss(self, topic: Topic, fault: Fault, is_sure: bool) -> None:
        if is_sure or self.settings.lifetime:
            self._lose(fault, self._clock.now)

    def reject(self, message: Any, fault: Fault) -> None:
        has_room = isinstance(message, Polygon) and len(self._lost) < self.settings.max_polygons
        self._lose(fault, self._clock.now, message.id if has_room else None)

    def _lose(self, fault: Fault, time: int, number: int | None = None) -> None:
        earlier = self._lost[number].until if number in self._lost else 0
        self._lost[number] = _Lost(fault, max(self._expiry(time), earlier))

    def _scene(self, path_frame: str, strictness: Strictness, age: float) -> Scene:
        self._expire(self._clock.now)
        for lost in self._lost.values():
            raise CannotCheck(*lost.fault)
        frames, transforms, scene = self._scenes.get(path_frame, ([], None, None))
        if scene is not None and transforms == [*map(self._frames.transform, frames)]:
            return scene
        groups = self._grouped(path_frame)
        rings = [ring for group in groups.values() for ring in group]
        transforms = [*map(self._frames.transform, groups)]
        placed = [
            transform.points(np.concatenate([points for _, points in group]))
            for transform, group in zip(transforms, groups.values())
        ]
        vertices = np.concatenate([np.empty((0, 3)), *placed])[:, :2]
        offsets, ids = np.cumsum([0, *(len(points) for _, points in rings)]), [name for name, _ in rings]
        scene = Scene.from_arrays(vertices, offsets, ids=ids, broadphase=self._context.settings.broadphase)
        if len(self._scenes) >= SCENES_KEPT:
            self._scenes.clear()
        self._scenes[path_frame] = list(groups), transforms, scene
        return scene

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
        self._spoke_at = min(self._spoke_at, self._clock.now)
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
        if (
            before is None
            or before.anchor[:3] != anchor[:3]
            or not np.array_equal(before.points, message.points)
        ):
            self._scenes.clear()

    def _expiry(self, stamp: int) -> float:
        until = stamp + (self.settings.lifetime * SECOND or math.inf)
        self._next_expiry = min(self._next_expiry, until)
        return until

    def _expire(self, now: int) -> None:
        if self.settings.lifetime >= self.settings.timeout > 0:
            # Only a source that has spoken since has let a polygon go; one that has died has not.
            now = min(now, self._spoke_at)
        if now <= self._next_expiry:
            return
        held = {key: held for key, held in self._held.items() if now <= held.until}
        if len(held) < len(self._held):
            self._held, self._scenes = held, {}
        self._lost = {key: lost for key, lost in self._lost.items() if now <= lost.until}
        untils = [item.until for item in self._held.values()] + [item.until for item in self._lost.values()]
        self._next_expiry = min(untils, default=math.inf)


class PolygonInstanceDecoder(PolygonDecoder):
    """A polygon replaces the last of its id, and an empty one removes it."""

    MESSAGE = "geometry_msgs/msg/PolygonInstanceStamped"
    _HAS_ID = True
