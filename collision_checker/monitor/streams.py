"""The way in for every message: how old it is, whether it is in order or follows a loss, and who speaks."""

import math
from collections import deque
from collections.abc import Callable, Hashable
from enum import Enum, auto
from typing import Any, NamedTuple

from .cdr.decoding import header_of
from .clock import ANOTHER_CLOCK, MOST_AHEAD, SECOND, Clock
from .faults import Code, Fault

_RATE_MESSAGES, _MOST_FRAMES = 10, 64
_OUT_OF_ORDER = Fault(Code.BAD_DATA, "its stamps went back, so its last message is not its newest")


class Kind(Enum):
    """What a message does to those before it."""

    LAST_WORD = auto()  # replaces them, whoever sent them: a plan or a command
    STATE = auto()  # replaces its own publisher's
    VIEW = auto()  # replaces its own publisher's in the same frame: sensors may share a topic
    ITEM = auto()  # adds to them

    @property
    def depth(self) -> int:
        """How many may queue up. Fast DDS holds 5,000, and in a queue of one a second speaker could hide."""
        return {Kind.LAST_WORD: 100, Kind.ITEM: 4000}.get(self, 8)


class Topic(NamedTuple):
    name: str
    type: str  # "package/msg/Type"
    owner: str  # for error messages
    kind: Kind
    is_stamped: bool = True  # it starts with a header, whose stamp tells its age
    qos: str = "auto"
    usually_latched: bool = False


class Delivery(NamedTuple):
    """What DDS tells of a message. Each is 0 where it is not known, as in a bag."""

    sent: int = 0  # by the publisher's wall clock
    sequence: int = 0  # each publisher numbers its messages from 1
    since_sent: int = 0  # by the monitor's clock; negative if the publisher's is ahead
    since_received: int = 0
    is_reliable: bool = True  # these tell the subscriptions apart, of which one can lag behind another
    is_latched: bool = False


class Order(Enum):
    """How a message stands to those that were heard before it."""

    NEXT = auto()
    AFTER_LOSS = auto()
    FIRST_HEARD = auto()  # of a publisher that had already sent some
    STRAY = auto()  # out of its place, or of another publisher


class Arrival(NamedTuple):
    data: Any = b""  # bytes, until it is read
    stamp: int = 0
    sent: int = 0
    received: int = 0  # when the monitor got it
    time: int = 0  # the latest moment at which it can have been true, from which its age counts
    slot: Hashable = None  # it replaces only what came in the same one
    order: Order = Order.NEXT
    heard_since: int = 0  # if nothing numbers them, what was sent before this time may have gone unheard
    lead: int = 0  # by how much its publisher's clock is known to be ahead
    fault: Fault | None = None  # why it must not be used

    def is_after(self, other: "Arrival") -> bool | None:
        if self.stamp and other.stamp and self.stamp != other.stamp:
            return self.stamp > other.stamp
        return self.sent > other.sent if self.sent and other.sent else None


def time_of(stamp: int, arrived: int) -> int:
    """A stamp can only make data older."""
    return min(stamp or arrived, arrived)


class Stream:
    """One topic. `take` gets each message, and `miss` each that went unheard, with whether that is sure."""

    def __init__(
        self,
        topic: Topic,
        clock: Clock,
        take: Callable[[Arrival], None],
        miss: Callable[[Fault, bool], None] = lambda *_: None,
        timeout: float = 0.0,
    ) -> None:
        self.topic, self.timeout = topic, timeout
        self.publishers = self.listening_since = 0
        self._clock, self._take, self._miss = clock, take, miss
        self._before_clock: deque[tuple[Any, Delivery]] = deque(maxlen=topic.kind.depth)
        self._receipts: deque[int] = deque(maxlen=_RATE_MESSAGES)
        self._newest = Delivery()
        self._last: Arrival | None = None
        self._expected: list[int] = []  # sequence numbers, the last speaker's first
        self._numbered_at = 0  # when the last message that counted among them was sent
        self._frame, self._turn, self._had_company = "", 0, False
        self._frames: dict[str, int] = {}  # with the time of each one's last message
        self._sensors: set[str] = set()  # those that take turns, each of which must stay fresh
        self._spoke_at = self._went_back_at = 0
        self._shared_until = -math.inf
        self._leads, self._leads_since = (0, 0), 0
        self._knows_lead = False

    def receive(self, data: bytes, delivery: Delivery) -> None:
        if not self._clock.now and self.topic.kind != Kind.LAST_WORD:
            self._before_clock.append((data, delivery))
            return
        self.advance()
        adds_up = self.topic.kind == Kind.ITEM
        is_overtaken = delivery.sent < self._newest.sent and delivery[-2:] != self._newest[-2:]
        if is_overtaken and not (adds_up and delivery.is_latched):  # whose past is played again
            # With two publishers it may only be that one's clock is behind.
            if adds_up or self.publishers > 1:
                self.miss("its messages cannot be put in order", adds_up)
            return
        stamp, frame = header_of(data) if self.topic.is_stamped else (0, "")
        now, fault = self._clock.now, self._fault_of(stamp)
        stamp = 0 if fault else stamp
        time = time_of(stamp, now - self._delay(delivery))
        arrival = Arrival(data, stamp, delivery.sent, now, time, lead=max(self._leads), fault=fault)
        self._take(self._placed_in_line(arrival, frame, delivery))

    def receive_answer(self, message: Any, stamp: int, asked: int) -> None:
        """One that has been read, from a service that was asked at this time of the wall clock."""
        now = self._clock.now
        arrival = Arrival(message, stamp, asked, now, time_of(stamp, now), (self._turn, ""))
        self._take(arrival._replace(fault=self._fault_of(stamp)))

    def miss(self, reason: str, is_lost: bool = False) -> None:
        """A publisher could not be heard at first; or one of its messages is lost."""
        if self.topic.kind != Kind.ITEM:
            self._last, self._expected, self._spoke_at = None, [], self._clock.now  # it may be another's
        self._miss(Fault(Code.NO_DATA, reason), is_lost)

    def forget_numbers(self, before: int) -> None:
        """Its publisher was replaced by then. The new one's numbers may follow on by chance."""
        if self._newest.sent < before:
            self._expected = []

    def is_publishers_first(self, arrival: Arrival) -> bool:
        """A service's answer is not."""
        return self._newest.sequence == 1 and self._newest.sent == arrival.sent

    def advance(self) -> None:
        """What came before a simulation's clock did counts as received at its first tick."""
        now = self._clock.now
        self.listening_since = min(self.listening_since or now, now)
        if now and self._before_clock:
            early, self._before_clock = self._before_clock, deque(maxlen=self.topic.kind.depth)
            for message in early:
                self.receive(*message)
            if len(early) == early.maxlen and self.topic.kind == Kind.ITEM:
                self.miss("too many messages came before /clock started", True)

    def rewind(self) -> None:
        self._last = self._last and self._last._replace(stamp=0)
        self._spoke_at = self._went_back_at = self._leads_since = 0
        self._frames = dict.fromkeys(self._sensors, self._clock.now - round(self.timeout * SECOND) - 1)
        self._receipts.clear()
        self._shared_until = min(self._shared_until, self._timeout_after(self._clock.now))

    def age(self, time: int) -> float:
        return (self._clock.now - time) / SECOND

    def staleness(self, time: int, parameter: str) -> Fault | None:
        if not 0 < self.timeout < (age := self.age(time)):
            return None
        reason = f"its data is stale: {age:.2f} s old, past {parameter} of {self.timeout:g} s"
        if age > ANOTHER_CLOCK:
            reason += ": check use_sim_time"
        elif self._last and self.age(self._last.received) < self.timeout < self.age(self._last.time) - 1:
            reason += ". It was old when it came: do the computers' clocks agree?"
        return Fault(Code.STALE_DATA, reason)

    def stale_sensor(self, parameter: str) -> Fault | None:
        """Of several that share the topic."""
        if not self._sensors:
            return None
        frame = min(self._sensors, key=self._frames.__getitem__)
        fault = self.staleness(self._frames[frame], parameter)
        return fault and fault._replace(reason=f"in the frame '{frame}' {fault.reason}")

    @property
    def has_second_speaker(self) -> bool:
        """What the other one reported counts until it is stale, although it is no longer held."""
        return self._clock.now <= self._shared_until and bool(self.timeout or self.publishers > 1)

    @property
    def rate(self) -> float:
        """Messages a second, over the last few. It falls once the next is overdue."""
        intervals = len(self._receipts) - 1
        if intervals < 1 or (span := self._receipts[-1] - self._receipts[0]) <= 0:
            return math.nan
        return intervals * SECOND / max(span, self._clock.now - self._receipts[0] - span / intervals)

    def _fault_of(self, stamp: int) -> Fault | None:
        if self._clock.is_left_over(stamp):
            return Fault(Code.CLOCK, "its last message is from before the clock went back")
        if (ahead := stamp - self._clock.now) > MOST_AHEAD:
            return Fault(Code.CLOCK, f"its stamp is {ahead / SECOND:.1f} s in the future: check use_sim_time")
        return None

    def _delay(self, delivery: Delivery) -> int:
        """Since it was sent. A clock that is ahead would hide that much of a stall, so its lead is added.

        The lead is the most that a recent message seemed to come before it was sent. Where several
        publishers may speak, it cannot be told whose that is. Where nothing says when a message came, only
        one that did not wait for a stall shows it.
        """
        earlier, lead = self._leads
        if self._clock.now - self._leads_since > SECOND // 2:
            earlier, lead, self._leads_since = lead, 0, self._clock.now
        lead = max(lead, delivery.since_received - delivery.since_sent)
        is_mixed = self.publishers > 1 and self.topic.kind in (Kind.LAST_WORD, Kind.ITEM)
        self._leads = (0, 0) if is_mixed else (earlier, lead)
        delay = max(delivery.since_received, delivery.since_sent + max(self._leads), 0)
        self._knows_lead |= bool(delivery.since_received) or not self._clock.stall
        if delivery.sent and not self._knows_lead:
            return max(delay, min(self._clock.stall, delivery.since_sent + MOST_AHEAD))
        return delay

    def _placed_in_line(self, arrival: Arrival, frame: str, delivery: Delivery) -> Arrival:
        kind, last, is_shared = self.topic.kind, self._last, self._had_company or self.publishers > 1
        # Two that started together count alike, so a number may follow on from either.
        follows_on = delivery.sequence in self._expected[:1] and delivery.sequence not in self._expected[1:]
        order = self._order_of(delivery, is_shared)
        self._receipts.append(arrival.received)
        # The next is compared with this one, so a publisher whose clock was set back recovers.
        self._last, self._newest, self._had_company = arrival, delivery, self.publishers > 1
        if kind == Kind.LAST_WORD:
            return arrival
        if kind == Kind.ITEM:
            heard_since = 0 if last else self.listening_since
            if last and self._timeout_after(last.time) < arrival.time:  # as when the network was down
                heard_since = arrival.time - round(self.timeout * SECOND) - 1
            is_unnumbered = bool(delivery.sent and not delivery.sequence)
            return arrival._replace(order=order, heard_since=heard_since * is_unnumbered)
        is_same_frame = frame in ("", self._frame)
        takes_turns = (
            self._note_frame(frame or self._frame, arrival) and kind == Kind.STATE and not delivery.sent
        )
        goes_back = bool(last and last.is_after(arrival) and (is_same_frame or kind == Kind.STATE))
        if not (self.timeout or self.publishers > 1):
            self._shared_until = -math.inf
        elif is_shared and not follows_on and (self.timeout or self._spoke_at):
            if delivery.sequence or not (self.timeout and last and is_same_frame) or goes_back:
                # After a loss, the other's next number may seem to follow on from this one.
                is_contested = self.has_second_speaker and any(
                    n <= delivery.sequence for n in self._expected[1:]
                )
                since = arrival.received if is_contested else self._spoke_at or arrival.received
                self._shared_until = self._timeout_after(since)
            else:
                self._turn += 1  # nothing tells who sent it, so it replaces nothing
        elif (goes_back or takes_turns) and not delivery.sequence and self.timeout:
            # Stamps or frames that interleave are all that shows two publishers in a bag.
            if arrival.received <= self._timeout_after(self._went_back_at):
                self._shared_until = self._timeout_after(arrival.received)
            self._went_back_at = arrival.received
        self._spoke_at = arrival.received
        slot = self._turn, self._frame if kind == Kind.VIEW and self.timeout else ""
        return arrival._replace(slot=slot, fault=arrival.fault or (_OUT_OF_ORDER if goes_back else None))

    def _note_frame(self, frame: str, arrival: Arrival) -> bool:
        """Returns whether it is back after another."""
        is_back, self._frame = frame != self._frame and frame in self._frames, frame
        if frame in self._frames or len(self._frames) < _MOST_FRAMES:
            self._frames[frame] = arrival.time
        if is_back and self.topic.kind == Kind.VIEW:
            self._sensors.add(frame)
        return is_back

    def _order_of(self, delivery: Delivery, is_shared: bool) -> Order:
        """By the publishers' numbering. Most of rclpy's releases do not say who sent a message."""
        sequence, expected = delivery.sequence, self._expected
        is_behind = bool(expected) and 0 < sequence < expected[0] and not is_shared
        if is_behind and 0 <= self._numbered_at - delivery.sent <= MOST_AHEAD:
            return Order.STRAY  # and so is the next, if that was overtaken too
        self._numbered_at = delivery.sent
        if sequence in expected:
            order = Order.NEXT
            expected.remove(sequence)
        elif sequence <= 1:
            order = Order.STRAY if delivery.sent < self._newest.sent and not is_shared else Order.NEXT
        elif not expected:
            order = Order.FIRST_HEARD
        else:
            order = Order.AFTER_LOSS if not is_shared and sequence > expected[0] else Order.STRAY
        self._expected = [sequence + 1, *expected][: max(self.publishers, 1)] if sequence else []
        return order

    def _timeout_after(self, time: int) -> float:
        return time + (self.timeout * SECOND or math.inf)
