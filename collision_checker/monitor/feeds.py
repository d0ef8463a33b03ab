"""An input that must be placed in a frame: a stream, a queue that waits for transforms, and a decoder."""

import math
import operator
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from ..core.geometry import Array
from ..io.footprints import parse_footprint
from ..shapes import Shape, as_shape
from .clock import Clock
from .faults import CannotCheck, Code, Fault, data_fault_of, log
from .frames import Anchor, Frames
from .settings import Settings
from .source_settings import TOPIC_SETTINGS, SourceSettings
from .streams import Arrival, Kind, Stream, Topic
from .transform_queue import TransformQueue

Value = TypeVar("Value")

_MOST_HELD = 1000
"""Messages of one topic, none of which is known to replace another."""

_COARSEST_STEP = 1e-3
"""Metres between neighbouring float32 values, beyond which a source is warned of."""


class Context(NamedTuple):
    settings: Settings
    clock: Clock
    frames: Frames
    footprint: Callable[[], Shape | None]  # the robot's at present, if it is known


class Later(NamedTuple):
    """The costly rest of placing a message. It needs nothing that changes, so any thread may do it."""

    work: Callable[[], Any]


class Decoder(Generic[Value]):
    """Knows one type of message. Its methods raise ValueError for a bad one."""

    MESSAGE: ClassVar[str]
    KIND = Kind.STATE
    SETTINGS: ClassVar[tuple[str, ...]] = TOPIC_SETTINGS
    DEFAULTS: ClassVar[Mapping[str, Any]] = {}
    IS_TIMELESS = False  # it holds whatever its stamp
    from_the_start: Value | None = None

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        self.name, self.settings, self.warning = name, settings, ""
        self._context, self._frames = context, context.frames
        points = parse_footprint(settings.footprint, f"{name}.footprint")
        self.footprint = as_shape(points, f"{name}.footprint") if len(points) else None  # its own

    def topics(self) -> list[Topic]:
        owner, settings = f"source '{self.name}'", self.settings
        return [Topic(settings.topic, self.MESSAGE, owner, self.KIND, not self.IS_TIMELESS, settings.qos)]

    def read(self, data: bytes) -> Any:
        """The message, with a `frame`."""
        raise NotImplementedError

    def place(self, message: Any, arrival: Arrival) -> Value | Later:
        """What it says of the world. Raises NoTransform before it does any costly work."""
        raise NotImplementedError

    def admit(self, topic: Topic, arrival: Arrival) -> Arrival | None:
        """What to queue for a message, if anything. Only this sees those that a newer one replaces."""
        return arrival

    def miss(self, topic: Topic, fault: Fault, is_sure: bool) -> None:
        """A message went unheard, or may have."""

    def reject(self, message: Any, fault: Fault) -> None:
        """A message, read or not, could not be used."""

    def rewind(self) -> None:
        """The clock has gone back."""

    def _anchor(self, message: Any, arrival: Arrival) -> Anchor:
        return self._frames.anchor_message(message.frame, arrival)

    def _warn(self, warning: str) -> None:
        self.warning = warning
        log.warning(f"source '{self.name}': %s", warning)

    def _warn_of_float32(self, points: Array) -> None:
        step = np.spacing(np.float32(np.abs(points[np.isfinite(points)]).max(initial=0.0)))
        if step > _COARSEST_STEP:
            self._warn(f"its float32 points are rounded to {step:.3g} m: send them in a nearer frame")


class Feed(Generic[Value]):
    """Holds what the newest messages said, and tells when that cannot be relied on."""

    def __init__(self, decoder: Decoder[Value], context: Context, timeout_parameter: str = "") -> None:
        self.decoder, self.name, self.settings = decoder, decoder.name, decoder.settings
        self.streams = [self._stream(topic, context.clock) for topic in decoder.topics()]
        self._clock, self._timeout_parameter = context.clock, timeout_parameter or f"{self.name}.timeout"
        self._queue = TransformQueue(
            decoder.KIND, context.clock, context.frames.tolerance, self._read, self._use, self._reject
        )
        self._held: dict[Hashable, tuple[int, Value | Fault]] = {}  # with its time, by slot
        self._missed: Fault | None = None  # lasts until good data comes
        self.start_work: Callable[[Callable[[], Any]], Future[Any]] | None = None  # on another thread
        self._working: list[tuple[Arrival, Future[Any]]] = []
        if decoder.from_the_start is not None:
            self._held[None] = 0, decoder.from_the_start

    def take(self, topic: Topic, arrival: Arrival) -> None:
        if self.streams[1:] and self.streams[0].is_publishers_first(arrival):
            self.streams[1].forget_numbers(arrival.sent)  # a grid's updates come from the same program
        try:
            if admitted := self.decoder.admit(topic, arrival):
                self._queue.add(admitted)
        except Exception as error:
            self._invalidate(data_fault_of(error))

    def advance(self) -> bool:
        """Returns whether any waiting message was taken in."""
        has_changed = self._collect()
        if not self._working:  # meanwhile, newer messages replace those that wait
            has_changed |= self._queue.advance()
        if len(self._held) > 1:
            newest = max(time for time, _ in self._held.values())
            self._held = {
                slot: h for slot, h in self._held.items() if h[0] == newest or not self._stale(h[0])
            }
        return has_changed

    def rewind(self) -> None:
        """What is held is from the future. Only data that never expires stays."""
        self.decoder.rewind()
        self._working.clear()
        if not self.settings.timeout:
            self._held = {slot: (min(time, self._clock.now), v) for slot, (time, v) in self._held.items()}
        elif self.is_heard:
            self._held, self._missed = {}, Fault(Code.NO_DATA, "no data since the clock went back")
            self._queue.waiting.clear()

    def values(self) -> list[tuple[Value, float]]:
        """With their ages, the newest last. Raises CannotCheck unless they can be relied on."""
        if fault := self.fault():
            raise CannotCheck(*fault)
        return [(value, self._age(time)) for time, value in self.held() if not isinstance(value, Fault)]

    def held(self) -> list[tuple[int, Value | Fault]]:
        """With their times, whether they can be relied on or not."""
        return sorted(self._held.values(), key=operator.itemgetter(0))

    def newest(self) -> tuple[Value, float]:
        return self.values()[-1]

    @property
    def is_heard(self) -> bool:
        return bool(self._held or self._missed or self._queue.waiting or self._working)

    @property
    def age(self) -> float:
        ages = (self._age(time) for time, value in self._held.values() if not isinstance(value, Fault))
        return min(ages, default=math.nan)

    def fault(self) -> Fault | None:
        fault = self._fault()
        return fault and fault._replace(source=self.name)

    def _fault(self) -> Fault | None:
        if fault := self._queue.fault or self._missed:
            return fault
        held = self.held()
        for _, value in held:
            if isinstance(value, Fault):
                return value
        if len(self._held) >= _MOST_HELD:
            return Fault(Code.BAD_DATA, "its publishers cannot be told apart: give each a source of its own")
        if self._held and self.streams:
            return self._stale(held[-1][0]) or self.streams[0].stale_sensor(self._timeout_parameter)
        if self._held:
            return None
        if self._queue.waiting:
            return Fault(Code.NO_TRANSFORM, "waiting for a transform")
        return Fault(Code.NO_DATA, f"no data yet on {self.settings.topic}")

    def health(self) -> Fault | None:
        return self.fault()

    @property
    def has_second_speaker(self) -> bool:
        return any(stream.has_second_speaker for stream in self.streams)

    def doubt(self) -> Fault | None:
        """Why nothing is proved free, although what it holds is there."""
        reason = "two publishers replace each other's messages: give each a topic and a source of its own"
        return Fault(Code.BAD_DATA, reason, self.name) if self.has_second_speaker else None

    def _age(self, time: int) -> float:
        return 0.0 if self.decoder.IS_TIMELESS and not self.settings.timeout else self.streams[0].age(time)

    def _stale(self, time: int) -> Fault | None:
        return self.streams[0].staleness(time, self._timeout_parameter)

    def _stream(self, topic: Topic, clock: Clock) -> Stream:
        def miss(fault: Fault, is_sure: bool) -> None:
            self._invalidate(fault)
            self.decoder.miss(topic, fault, is_sure)

        return Stream(topic, clock, lambda arrival: self.take(topic, arrival), miss, self.settings.timeout)

    def _read(self, arrival: Arrival) -> Arrival:
        if arrival.fault:
            raise CannotCheck(*arrival.fault)
        if not isinstance(arrival.data, bytes):
            return arrival
        message = self.decoder.read(arrival.data)
        return arrival._replace(data=message._replace(frame=message.frame or self.settings.frame))

    def _use(self, arrival: Arrival) -> None:
        self.decoder.warning = ""
        value = self.decoder.place(arrival.data, arrival)
        if isinstance(value, Later) and self.start_work:
            self._working.append((arrival, self.start_work(value.work)))
            return
        self._hold(arrival, value.work() if isinstance(value, Later) else value)
        self._missed = None

    def _collect(self) -> bool:
        has_changed = False
        while self._working and self._working[0][1].done():
            (arrival, work), has_changed = self._working.pop(0), True
            try:
                self._hold(arrival, work.result())
                self._missed = None
            except Exception as error:
                self._reject(arrival, data_fault_of(error))
        return has_changed

    def _reject(self, arrival: Arrival, fault: Fault) -> None:
        self.decoder.reject(arrival.data, fault)
        self._hold(arrival._replace(time=arrival.received), fault)

    def _hold(self, arrival: Arrival, value: Value | Fault) -> None:
        time, before = arrival.time, self._held.get(arrival.slot)
        if self.decoder.KIND == Kind.ITEM and before and not isinstance(before[1], Fault):
            time = max(time, before[0])
        if before or len(self._held) < _MOST_HELD:
            self._held[arrival.slot] = time, value

    def _invalidate(self, fault: Fault) -> None:
        # An older message that is still waiting must not pass for the good data that ends the fault.
        self._queue.advance()
        for arrival in self._queue.waiting:
            self.decoder.reject(arrival.data, fault)
        self._queue.waiting.clear()
        self._working.clear()
        self._missed = fault
