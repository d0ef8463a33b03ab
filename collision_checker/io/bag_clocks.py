"""The robot's clock, found from the stamps in a bag that has no /clock and was filed by another."""

import bisect
import itertools
import statistics
import struct
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from .bags import TRANSFORMS, Bag, message_types
from .cut_bags import Message

CLOCK = "/clock"

_SECOND = 10**9
_CLOCK_TYPE, _PLAN = "rosgraph_msgs/msg/Clock", "nav_msgs/msg/Path"
_STAMPED = {
    _PLAN,
    *(f"sensor_msgs/msg/{name}" for name in ("LaserScan", "PointCloud2", "Range")),
    *("nav_msgs/msg/Odometry", "nav_msgs/msg/OccupancyGrid", "nav2_msgs/msg/Costmap"),
    *("geometry_msgs/msg/PolygonStamped", "collision_checker/msg/ObstacleArray"),
}
_SAMPLED = 10 * _SECOND
_LATENCY = _SECOND // 4
"""Stamps this close to the recorder's times are by its clock."""

_SAME_CLOCK = _SECOND
"""Two streams whose stamps differ by less share a clock, and a stamp that goes back by more is a reset."""

_TICK = _SECOND // 100
_LONGEST_SILENCE = 600 * _SECOND


class _Stream(NamedTuple):
    topic: str
    frame: str = ""  # the child, of transforms


class Clock(NamedTuple):
    """It runs evenly from one known reading to the next, and with the recorder's beyond them."""

    topic: str  # whose stamps it was found from
    times: "array[int]"  # the recorder's
    readings: "array[int]"

    def at(self, time: int) -> int:
        after = bisect.bisect_right(self.times, time)
        before = max(after - 1, 0)
        elapsed = time - self.times[before]
        if 0 < after < len(self.times) and self.readings[after] > self.readings[before]:
            elapsed *= self.readings[after] - self.readings[before]
            elapsed //= self.times[after] - self.times[before]
        return max(1, self.readings[before] + elapsed)


def find_clock(bag: Bag, is_simulated: bool, odom_frame: str) -> Clock | None:
    """None unless the stamps show that the recorder's clock was not the robot's."""
    sample = _sample(bag, odom_frame)
    # What is sent once may have been latched long before.
    steady = [stream for stream in sample if len({stamp for _, stamp in sample[stream]}) > 1]
    if not steady:
        return None
    pace = max(steady, key=lambda stream: (bool(stream.frame), len(sample[stream])))
    usual = {
        stream: statistics.median_low(stamp - time for time, stamp in sample[stream]) for stream in sample
    }
    if abs(usual[pace]) < _LATENCY:
        return None
    if is_simulated:
        return _simulated_clock(bag, pace)
    # Otherwise some data was late, or had a clock of its own, and the node would have seen that too.
    witnesses = {*steady, *(stream for stream in sample if _PLAN in bag.topics[stream.topic])}
    agreeing = [stream for stream in witnesses if abs(usual[stream] - usual[pace]) < _SAME_CLOCK]
    if len(agreeing) < 2 or any(abs(usual[stream]) < _LATENCY for stream in witnesses):
        return None
    return Clock(pace.topic, array("q", [bag.start]), array("q", [bag.start + usual[pace]]))


def add_clock(bag: Bag, clock: Clock) -> None:
    """As /clock. It ticks through silences too, so that data goes stale in them."""

    def tick(time: int) -> Message:
        return Message(
            CLOCK, _CLOCK_TYPE, time, struct.pack("<2BxxiI", 0, 1, *divmod(clock.at(time), _SECOND))
        )

    def ticks(last: int, time: int) -> Iterator[Message]:
        first = last + _TICK - (last - bag.start) % _TICK
        between = range(first, min(time, last + _LONGEST_SILENCE), _TICK)
        return map(tick, itertools.chain(between, [time] if time > last else []))

    def with_ticks(messages: Iterator[Message]) -> Iterator[Message]:
        yield tick(last := bag.start)
        for message in messages:
            yield from ticks(last, message.time)
            last = max(last, message.time)
            yield message
        if bag.is_whole:
            yield from ticks(last, bag.end)

    bag.add(CLOCK, _CLOCK_TYPE, with_ticks)


def _sample(bag: Bag, odom_frame: str) -> dict[_Stream, list[tuple[int, int]]]:
    """The times and stamps of each stream at the bag's start. Localisers date their transform ahead."""
    topics = [
        name
        for name, types in bag.topics.items()
        if types <= _STAMPED or (types == {TRANSFORMS} and name.endswith("/tf"))
    ]
    found: dict[_Stream, list[tuple[int, int]]] = {}
    end = None
    for stream, time, stamp in _stamps(bag, topics):
        if time > (end := end or time + _SAMPLED):
            break
        if stream.frame != odom_frame:
            found.setdefault(stream, []).append((time, stamp))
    return found


def _simulated_clock(bag: Bag, pace: _Stream) -> Clock:
    """A simulation may run at any speed, pause and be reset."""
    times, readings = array("q"), array("q")
    for stream, time, stamp in _stamps(bag, [pace.topic]):
        if stream == pace and (
            not times or (time > times[-1] and not 0 <= readings[-1] - stamp < _SAME_CLOCK)
        ):
            times.append(time)
            readings.append(stamp)
    return Clock(pace.topic, times, readings)


def _stamps(bag: Bag, topics: list[str]) -> Iterator[tuple[_Stream, int, int]]:
    """With the recorder's times. Zero is no stamp."""
    for topic, kind, time, data in bag.messages(topics):
        try:
            if kind == TRANSFORMS:
                links = message_types().deserialize_cdr(data, kind).transforms  # type: ignore[attr-defined]
                found = [
                    (link.child_frame_id, link.header.stamp.sec, link.header.stamp.nanosec) for link in links
                ]
            else:
                found = [("", *struct.unpack_from("<iI" if data[1] else ">iI", data, 4))]
        except Exception:  # the monitor says what is wrong with it, if it listens
            continue
        for frame, seconds, nanoseconds in found:
            if stamp := seconds * _SECOND + nanoseconds:
                yield _Stream(topic, frame.lstrip("/")), time, stamp
