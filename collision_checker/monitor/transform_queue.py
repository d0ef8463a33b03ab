"""Messages that wait for their transforms."""

from collections.abc import Callable

from .clock import Clock
from .faults import Fault, data_fault_of
from .streams import Arrival, Kind
from .transforms import NoTransform


class TransformQueue:
    """`read` decodes a message, and `use` puts it to use or raises. Then `reject` is told why."""

    def __init__(
        self,
        kind: Kind,
        clock: Clock,
        tolerance: int,
        read: Callable[[Arrival], Arrival],
        use: Callable[[Arrival], None],
        reject: Callable[[Arrival, Fault], None],
    ) -> None:
        self.waiting: list[Arrival] = []
        self.fault: Fault | None = None  # lasts while a message cannot be placed
        self._holds_last = False  # the last that came
        self._kind, self._clock, self._tolerance = kind, clock, tolerance
        self._read, self._use, self._reject = read, use, reject

    def add(self, arrival: Arrival) -> None:
        same = (
            []
            if self._kind == Kind.ITEM
            else [i for i, a in enumerate(self.waiting) if a.slot == arrival.slot]
        )
        if len(same) >= self._kind.depth:
            del self.waiting[same[-1]]  # not the oldest, whose transform will come first
        self.waiting.append(arrival)
        self._holds_last = True

    def advance(self) -> bool:
        """Use those whose transforms have come. Returns whether any has left the queue."""
        self.fault, before = None, len(self.waiting)
        if self._kind == Kind.ITEM:
            while self.waiting and self._is_settled(0):
                del self.waiting[0]
        else:
            # From the newest, so that those it replaces are never read.
            settled = set()
            for index in reversed(range(before)):
                if (slot := self.waiting[index].slot) in settled or self._is_settled(index):
                    settled.add(slot)
                    self._holds_last &= index < before - 1
                    del self.waiting[index]
        return len(self.waiting) < before

    def _is_settled(self, index: int) -> bool:
        try:
            self.waiting[index] = self._read(self.waiting[index])
            self._use(self.waiting[index])
            return True
        except NoTransform as error:
            if self._keeps_waiting(self.waiting[index], error):
                return False
            fault = error.fault
        except Exception as error:
            fault = data_fault_of(error)
        self._reject(self.waiting[index], fault)
        return True

    def _keeps_waiting(self, arrival: Arrival, error: NoTransform) -> bool:
        """Earlier data stays in use only while a transform is just late."""
        has_room = self._kind != Kind.ITEM or len(self.waiting) < self._kind.depth
        may_wait = has_room and self._clock.now - arrival.received <= self._tolerance
        if may_wait and error.is_late:
            return True
        # The last message waits for ever, since there may be no other.
        if (self._holds_last and arrival is self.waiting[-1]) or (may_wait and self._kind == Kind.ITEM):
            self.fault = error.fault
            return True
        return False
