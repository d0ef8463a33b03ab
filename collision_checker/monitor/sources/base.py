"""What all sources share: waiting for transforms, ageing, and saying when they cannot be relied on."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...core.geometry import Array
from ...scene import Scene
from ...shapes import Shape
from ..clock import MOST_AHEAD, SECOND, Clock
from ..faults import CannotCheck, Code, Fault, fault_of, log
from ..frames import LATEST, Anchor, Frames, NoTransform
from ..settings import Declare, Settings
from ..topics import Delivery, Topic
from .settings import TOPIC_SETTINGS, SourceSettings

ANOTHER_CLOCK = 1e8
"""Seconds. Data of this age has a simulation's stamp, and the node the real time."""

OUT_OF_ORDER = "its stamps went back, so its last message is not its newest"

DEEP = 4000
"""Messages that may queue up, of a kind that adds up. Fast DDS holds 5,000 at most."""

_MOST_SUPERSEDED = 8
"""And of a kind where each replaces the last. In a queue of one, a second publisher could go unnoticed."""

_SCENES_KEPT = 4
_RATE_MESSAGES = 10

_COARSEST_STEP = 1e-3
"""Metres between neighbouring float32 values, beyond which a source is warned of."""


class Context(NamedTuple):
    settings: Settings
    clock: Clock
    frames: Frames
    publishers: Mapping[str, int]  # by topic
    footprint: Callable[[], Shape | None]  # the robot's at present, if it is known


class Strictness(NamedTuple):
    """What one request counts as blocked, beyond what the sources' settings do."""

    costmap_threshold: int = 100
    unknown_blocks: bool = False


AS_SET = Strictness()


class _Arrival(NamedTuple):
    message: Any  # decoded, with a stamp and a frame
    received: int


class Source:
    """One layer of obstacles. A subclass reads its messages and makes a scene of them."""

    MESSAGE: ClassVar[str]
    SETTINGS: ClassVar[tuple[str, ...]] = TOPIC_SETTINGS
    DEFAULTS: ClassVar[Mapping[str, Any]] = {}
    ADDS_UP = False  # rather than each message replacing the last
    _AFTER_REWIND = "no data since the clock went back"

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        self.name, self.settings, self.warning = name, settings, ""
        self._receipts: deque[int] = deque(maxlen=_RATE_MESSAGES)
        self._publishers, self._last_sequence, self._shared_until = context.publishers, 0, -math.inf
        self._had_company, self._others_sequence, self._last_spoke = False, 0, 0
        self._scenes: dict[Any, tuple[Any, Any]] = {}
        self._clock, self._frames = context.clock, context.frames
        self._broadphase = context.settings.broadphase
        self._waiting: deque[_Arrival] = deque()
        self._stamp: int | None = None  # of the data in use
        self._last_given_stamp = 0
        self._fault: Fault | None = None  # lasts until good data comes
        self._hindrance: Fault | None = None  # lasts while a message cannot be placed

    @classmethod
    def declare(cls, defaults: SourceSettings, declare: Declare, prefix: str) -> SourceSettings:
        return defaults.replace(cls.DEFAULTS).declare(declare, prefix, cls.SETTINGS)

    def topics(self) -> list[Topic]:
        return [self._topic(self.settings.topic, self.MESSAGE, self._receive, self.ADDS_UP)]

    def _read(self, data: bytes, delivery: Delivery) -> Any:
        """Decode a message, or raise ValueError. None changes nothing."""
        raise NotImplementedError

    def _accept(self, message: Any, anchor: Anchor, stamp: int) -> None:
        """Put a message to use, or raise ValueError."""
        raise NotImplementedError

    def _scene(self, path_frame: str, strictness: Strictness) -> Scene:
        raise NotImplementedError

    def _reject(self, fault: Fault, message: Any = None) -> None:
        """A message is lost."""
        self._fault = fault

    def scene(self, path_frame: str = "", strictness: Strictness = AS_SET) -> Scene:
        """The obstacles, with time 0 at the present. Raises CannotCheck unless they can be relied on."""
        try:
            if not (fault := self.fault()):
                return self._scene(path_frame, strictness)
        except Exception as error:
            fault = self._fault_of(error)
        raise CannotCheck(fault.code, fault.reason, self.name)

    def health(self) -> Fault | None:
        try:
            self.scene()
        except CannotCheck as error:
            return error.fault
        return None

    @property
    def is_heard(self) -> bool:
        return not (self._stamp is None and self._fault is None and not self._waiting)

    @property
    def rate(self) -> float:
        """Messages a second, over the last few. It falls once the next is overdue."""
        intervals = len(self._receipts) - 1
        if intervals < 1 or (span := self._receipts[-1] - self._receipts[0]) <= 0:
            return math.nan
        return intervals * SECOND / max(span, self._clock.now - self._receipts[0] - span / intervals)

    @property
    def publishers(self) -> int:
        return self._publishers.get(self.settings.topic, 0)

    @property
    def age(self) -> float:
        return math.nan if self._stamp is None else (self._clock.now - self._stamp) / SECOND

    def fault(self) -> Fault | None:
        if fault := self._hindrance or self._fault:
            return fault
        if self._stamp is None and self._waiting:
            return Fault(
                Code.NO_TRANSFORM, f"waiting for a transform from '{self._waiting[0].message.frame}'"
            )
        if self._stamp is None:
            return Fault(Code.NO_DATA, f"no data yet on {self.settings.topic}")
        age, timeout = self.age, self.settings.timeout
        if 0 < timeout < age:
            hint = ": check use_sim_time" if age > ANOTHER_CLOCK else ""
            reason = f"its data is stale: {age:.2f} s old, past its timeout of {timeout:g} s{hint}"
            return Fault(Code.STALE_DATA, reason)
        return None

    def doubt(self) -> Fault | None:
        """Why nothing is proved free, although the obstacles that it holds are there."""
        if self._clock.now <= self._shared_until and (self.settings.timeout or self.publishers > 1):
            reason = "two publishers replace each other's obstacles: give each a source of its own"
            return Fault(Code.BAD_DATA, reason, self.name)
        return None

    def rewind(self) -> None:
        """The clock has gone back, so what is held is from the future. Only data that never expires stays."""
        self._last_given_stamp = self._last_spoke = 0
        self._receipts.clear()
        if self._shared_until > self._clock.now:
            self._shared_until = self._timeout_after(self._clock.now)
        if not self.settings.timeout:
            self._stamp = self._stamp and min(self._stamp, self._clock.now)
        elif self.is_heard:
            self._fault = Fault(Code.NO_DATA, self._AFTER_REWIND)
            self._waiting.clear()
            self._stamp = self._hindrance = None

    def advance(self) -> bool:
        """Use the waiting messages whose transforms have come, in order. Returns whether there were any."""
        self._hindrance, before = None, len(self._waiting)
        while self._waiting:
            message, received = self._waiting[0]
            # What came before a simulation's clock did counts as received at its first tick.
            self._waiting[0] = arrival = _Arrival(message, received or self._clock.now)
            try:
                self._place(arrival)
            except Exception as error:
                if isinstance(error, CannotCheck) and self._keeps_waiting(arrival, error):
                    break
                self._reject(self._fault_of(error), message)
            self._waiting.popleft()
        return len(self._waiting) < before

    def _anchor(self, frame: str, stamp: int) -> Anchor:
        return self._frames.anchor(frame, stamp)

    def _place(self, arrival: _Arrival) -> None:
        (message, received), now = arrival, self._clock.now
        check_stamp(message.stamp, now)
        moment = message.stamp or (LATEST if now - received <= self._frames.tolerance else received)
        anchor = self._anchor(message.frame, moment)
        # The next message is compared with this one, so a publisher whose clock was set back recovers.
        previous, self._last_given_stamp = self._last_given_stamp, message.stamp
        if 0 < message.stamp < previous and not self.ADDS_UP:
            raise ValueError(OUT_OF_ORDER)
        stamp = message.stamp or received
        self._accept(message, anchor, stamp)
        self._stamp, self._fault = max(stamp, self._stamp or 0) if self.ADDS_UP else stamp, None

    def _keeps_waiting(self, arrival: _Arrival, error: CannotCheck) -> bool:
        """Earlier data stays in use only while a transform is just late."""
        now = self._clock.now
        may_wait = now - arrival.received <= self._frames.tolerance and len(self._waiting) < DEEP
        if isinstance(error, NoTransform):
            if may_wait and error.is_late:
                return True
            holds_up_nothing = arrival.message.frame == self._waiting[-1].message.frame
        else:
            holds_up_nothing = now == 0
        # The last message waits for ever, since there may be no other.
        if len(self._waiting) == 1 or (may_wait and holds_up_nothing):
            self._hindrance = error.fault
        return self._hindrance is not None

    def _topic(
        self, name: str, kind: str, receive: Callable[[bytes, Delivery], None], adds_up: bool
    ) -> Topic:
        topic = Topic(
            name, kind, f"source '{self.name}'", receive, self._miss, _MOST_SUPERSEDED, self.settings.qos
        )
        return topic._replace(depth=DEEP, lose=self._lose) if adds_up else topic

    def _receive(self, data: bytes, delivery: Delivery) -> None:
        if not self.ADDS_UP:
            self._watch_for_second_publisher(delivery.sequence)
        self._enqueue(lambda: self._read(data, delivery))

    def _watch_for_second_publisher(self, sequence: int) -> None:
        """What the other one reported counts until it is stale, although it is no longer held."""
        # Two that started together count alike, so a number may follow on from either.
        is_same_publisher = self._others_sequence != self._last_sequence == sequence - 1 > 0
        if not is_same_publisher:
            self._others_sequence = self._last_sequence
        self._last_sequence = sequence
        is_shared, self._had_company = self._had_company or self.publishers > 1, self.publishers > 1
        if not (self.settings.timeout or self.publishers > 1):
            self._shared_until = -math.inf
        elif is_shared and not is_same_publisher and (self.is_heard or self.settings.timeout):
            self._shared_until = self._timeout_after(self._last_spoke or self._clock.now)
        self._last_spoke = self._clock.now

    def _timeout_after(self, time: int) -> float:
        return time + (self.settings.timeout * SECOND or math.inf)

    def _enqueue(self, read: Callable[[], Any]) -> None:
        self._receipts.append(self._clock.now)
        try:
            if (message := read()) is not None:
                if self._clock.is_left_over(message.stamp):
                    raise CannotCheck(Code.CLOCK, "its last message is from before the clock went back")
                if len(self._waiting) >= _MOST_SUPERSEDED and not self.ADDS_UP:
                    self._waiting.pop()  # not the oldest, whose transform will come first
                message = message._replace(frame=message.frame or self.settings.frame)
                self._waiting.append(_Arrival(message, self._clock.now))
        except Exception as error:
            self._spoil(self._fault_of(error))
        self.advance()

    def _remembered(self, purpose: Any, placing: Any, build: Callable[[], Any]) -> Any:
        """Scenes are built when first asked for, and again only if their frame has moved."""
        if purpose not in self._scenes or self._scenes[purpose][0] != placing:
            if len(self._scenes) >= _SCENES_KEPT:
                self._scenes.clear()
            self._scenes[purpose] = placing, build()
        return self._scenes[purpose][1]

    def _miss(self, reason: str) -> None:
        self._last_sequence, self._last_spoke = 0, self._clock.now  # it may be a second publisher's
        self._spoil(Fault(Code.NO_DATA, reason))

    def _lose(self, reason: str) -> None:
        self._miss(reason)

    def _spoil(self, fault: Fault) -> None:
        # An older message that is still waiting must not pass for the good data that ends a fault.
        while self._waiting:
            self._reject(fault, self._waiting.popleft().message)
        self._reject(fault)

    def _fault_of(self, error: Exception) -> Fault:
        if isinstance(error, ValueError):
            return Fault(Code.BAD_DATA, str(error))
        return fault_of(error, f"source '{self.name}'")

    def _warn(self, warning: str) -> None:
        self.warning = warning
        log.warning(f"source '{self.name}': %s", warning)

    def _warn_of_float32(self, points: Array) -> None:
        step = np.spacing(np.float32(np.abs(points[np.isfinite(points)]).max(initial=0.0)))
        if step > _COARSEST_STEP:
            self._warn(f"its float32 points are rounded to {step:.3g} m: send them in a nearer frame")


def check_stamp(stamp: int, now: int) -> None:
    if now == 0:
        raise CannotCheck(Code.CLOCK, "/clock has not started")
    if stamp - now > MOST_AHEAD:
        reason = f"its stamp is {(stamp - now) / SECOND:.1f} s in the future: check use_sim_time"
        raise CannotCheck(Code.CLOCK, reason)
