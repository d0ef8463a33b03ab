"""What all sources share: waiting for transforms, ageing, and refusing to answer when unsure."""

import importlib
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node

from ...core.geometry import Array
from ...msg import PathResult
from ...scene import Scene
from ..clock import MOST_AHEAD, SECOND, Clock
from ..frames import LATEST, Frames, NoTransform, Transform
from ..inlet import DEEP, Inlet
from ..log import Log
from ..refusal import Refusal
from ..settings import SourceSettings

ANOTHER_CLOCK = 1e8
"""Seconds. Data of this age has a simulation's stamp, and the node the real time."""

_MOST_SUPERSEDED = 8
"""Messages that wait at once, of a kind where each replaces the last."""

_COARSEST_STEP = 1e-3
"""Metres between neighbouring float32 values, beyond which a source is warned of."""


class Context(NamedTuple):
    node: Node
    clock: Clock
    frames: Frames
    log: Log
    broadphase: str
    on_change: Callable[[], None]


class Strictness(NamedTuple):
    """What one request counts as blocked, beyond what the sources' settings do."""

    costmap_threshold: int = 100
    unknown_blocks: bool = False


AS_SET = Strictness()


class _Arrival(NamedTuple):
    message: Any  # decoded, with a stamp and a frame
    received: int


def interface(name: str, needed_by: str) -> Any:
    """The class of "package/msg/Type", from a package that may not be installed."""
    package, folder, kind = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.{folder}"), kind)
    except (ImportError, AttributeError):
        raise ValueError(f"{needed_by} needs {name}: install or update the package {package}") from None


class Source:
    """One layer of obstacles. A subclass reads its messages and makes a scene of them."""

    _ADDS_UP = False  # rather than each message replacing the last
    _AFTER_REWIND = "no data since the clock went back"

    def __init__(self, name: str, settings: SourceSettings, context: Context) -> None:
        self.name, self.settings, self._context = name, settings, context
        self.inlets: list[Inlet] = []
        self.warning = ""
        self._target_frame = context.frames.global_frame
        self._waiting: deque[_Arrival] = deque()
        self._stamp: int | None = None  # of the data in use
        self._last_given_stamp = 0
        self._fault: Refusal | None = None  # lasts until good data comes
        self._hindrance: Refusal | None = None  # lasts while a message cannot be placed

    def open(self) -> None:
        """Subscribe or load. The kernels are compiled by now."""
        raise NotImplementedError

    def scene(self, now: int, strictness: Strictness) -> Scene:
        """The obstacles, with time 0 at `now`. Call `vouch` first."""
        raise NotImplementedError

    def _accept(self, message: Any, transform: Transform | None, stamp: int) -> None:
        """Put a message to use, or raise ValueError."""
        raise NotImplementedError

    def _reject(self, fault: Refusal, message: Any = None) -> None:
        """A message is lost."""
        self._fault = fault

    @property
    def is_heard(self) -> bool:
        return not (self._stamp is None and self._fault is None and not self._waiting)

    @property
    def is_waiting(self) -> bool:
        """Whether a transform is expected at any moment."""
        return bool(self._waiting) and self._hindrance is None

    def age(self, now: int) -> float:
        return np.nan if self._stamp is None else (now - self._stamp) / SECOND

    def vouch(self, now: int) -> None:
        """Raise a Refusal unless the data can be relied on."""
        if fault := self._hindrance or self._fault:
            raise self._refusal(fault.code, fault.reason)
        if self._stamp is None and self._waiting:
            frame = self._waiting[0].message.frame
            raise self._refusal(PathResult.REASON_NO_TRANSFORM, f"waiting for a transform from '{frame}'")
        if self._stamp is None:
            raise self._refusal(PathResult.REASON_NO_DATA, f"no data yet on {self.inlets[0].topic}")
        age, timeout = self.age(now), self.settings.timeout
        if 0 < timeout < age:
            hint = ": check use_sim_time" if age > ANOTHER_CLOCK else ""
            reason = f"its data is stale: {age:.2f} s old, past its timeout of {timeout:g} s{hint}"
            raise self._refusal(PathResult.REASON_STALE_DATA, reason)

    def rewind(self, now: int) -> None:
        """The clock has gone back, so what is held is from the future. Only data that never expires stays."""
        self._last_given_stamp = 0
        if not self.settings.timeout:
            self._stamp = self._stamp and min(self._stamp, now)
        elif self.is_heard:
            self._fault = Refusal(PathResult.REASON_NO_DATA, self._AFTER_REWIND)
            self._waiting.clear()
            self._stamp = self._hindrance = None

    def catch_up(self, now: int) -> None:
        """Use the waiting messages whose transforms have come, in order."""
        self._hindrance = None
        while self._waiting:
            message, received = self._waiting[0]
            # What came before a simulation's clock did counts as received at its first tick.
            self._waiting[0] = arrival = _Arrival(message, received or now)
            try:
                self._place(arrival, now)
            except Refusal as refusal:
                if self._keeps_waiting(arrival, refusal, now):
                    return
                self._reject(refusal, message)
            except Exception as error:
                self._reject(self._as_fault(error), message)
            self._waiting.popleft()
            self._context.on_change()

    def _place(self, arrival: _Arrival, now: int) -> None:
        (message, received), frames = arrival, self._context.frames
        _check_stamp(message.stamp, now)
        moment = message.stamp or (LATEST if now - received <= frames.tolerance else received)
        transform = frames.transform(message.frame, moment, now, self._target_frame)
        # The next message is compared with this one, so a publisher whose clock was set back recovers.
        previous, self._last_given_stamp = self._last_given_stamp, message.stamp
        if 0 < message.stamp < previous and not self._ADDS_UP:
            raise ValueError("its stamps went back, so its last message is not its newest")
        stamp = message.stamp or received
        self._accept(message, transform, stamp)
        self._stamp, self._fault = max(stamp, self._stamp or 0) if self._ADDS_UP else stamp, None

    def _keeps_waiting(self, arrival: _Arrival, refusal: Refusal, now: int) -> bool:
        """Earlier data stays in use only while a transform is just late."""
        may_wait = now - arrival.received <= self._context.frames.tolerance and len(self._waiting) < DEEP
        if isinstance(refusal, NoTransform):
            if may_wait and refusal.is_late:
                return True
            holds_up_nothing = arrival.message.frame == self._waiting[-1].message.frame
        else:
            holds_up_nothing = now == 0
        # The last message waits for ever, since there may be no other.
        if len(self._waiting) == 1 or (may_wait and holds_up_nothing):
            self._hindrance = refusal
        return self._hindrance is not None

    def _listen(self, kind: Any, topic: str, read: Callable[[bytes], Any], **options: Any) -> None:
        """`read` decodes a message, or gives None for one that changes nothing."""

        def receive(data: bytes) -> None:
            now = self._context.clock.now()
            try:
                if (message := read(data)) is not None:
                    if len(self._waiting) >= _MOST_SUPERSEDED and not self._ADDS_UP:
                        self._waiting.pop()  # not the oldest, whose transform will come first
                    self._waiting.append(_Arrival(message, now))
            except Exception as error:
                self._spoil(self._as_fault(error))
            self.catch_up(now)
            self._context.on_change()

        options = {"qos": self.settings.qos, "on_overflow": self._on_overflow, **options}
        self.inlets.append(Inlet(self._context.node, kind, topic, receive, self._on_deaf, **options))

    def _on_deaf(self, reason: str) -> None:
        self._fault = Refusal(PathResult.REASON_NO_DATA, reason)
        self._context.on_change()

    def _on_overflow(self) -> None:
        self._spoil(Refusal(PathResult.REASON_BAD_DATA, "messages came too fast, and some may be lost"))

    def _spoil(self, fault: Refusal) -> None:
        # An older message that is still waiting must not pass for the good data that ends a fault.
        while self._waiting:
            self._reject(fault, self._waiting.popleft().message)
        self._reject(fault)

    def _as_fault(self, error: Exception) -> Refusal:
        if isinstance(error, ValueError):
            return Refusal(PathResult.REASON_BAD_DATA, str(error))
        self._context.log.exception(f"source '{self.name}'")
        return Refusal(PathResult.REASON_INTERNAL_ERROR, f"internal error: {error!r}")

    def _refusal(self, code: int, reason: str) -> Refusal:
        return Refusal(code, reason, self.name)

    def _interface(self, name: str) -> Any:
        return interface(name, f"source '{self.name}'")

    def _warn_of_float32(self, points: Array) -> None:
        step = np.spacing(np.float32(np.abs(points[np.isfinite(points)]).max(initial=0.0)))
        if step > _COARSEST_STEP:
            self.warning = f"its float32 points are rounded to {step:.3g} m: send them in a nearer frame"
            self._context.log.warn(f"float32 {self.name}", f"source '{self.name}': {self.warning}", 60.0)


def _check_stamp(stamp: int, now: int) -> None:
    if now == 0:
        raise Refusal(PathResult.REASON_CLOCK, "/clock has not started")
    if stamp - now > MOST_AHEAD:
        reason = f"its stamp is {(stamp - now) / SECOND:.1f} s in the future: check use_sim_time"
        raise Refusal(PathResult.REASON_CLOCK, reason)
