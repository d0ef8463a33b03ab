"""A recording, played through a monitor as a node would have heard it."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from ..io.bags import Bag
from ..monitor.cdr.decoding import decode_clock
from ..monitor.clock import SECOND
from ..monitor.faults import log
from ..monitor.frames import TRANSFORMS
from ..monitor.monitor import Monitor
from ..monitor.parameters import Parameters
from ..monitor.sources.grids import RAW
from ..monitor.transform_buffer import TransformBuffer

MonitorType = TypeVar("MonitorType", bound=Monitor)

_CLOCK, _CLOCK_TYPE = "/clock", "rosgraph_msgs/msg/Clock"
_LONGEST_SILENCE = 600 * SECOND
"""Checks pause after this. A robot's clock may be set from 1970 to today in the middle of a recording."""


def full_name(topic: str, node: str) -> str:
    return posixpath.join(posixpath.dirname(node), topic.replace("~", node))


def monitor_for(bag: Bag, kind: type[MonitorType], parameters: Mapping[str, Any], node: str) -> MonitorType:
    """A bag tells which grids hold Nav2's costs, whatever their topics' names."""
    sources = [key.removesuffix(".type") for key in parameters if key.endswith(".type")]
    topics = {name: full_name(str(parameters.get(f"{name}.topic", name)), node) for name in sources}
    raw = {f"{name}.raw": True for name, topic in topics.items() if RAW in bag.topics.get(topic, ())}
    return kind(Parameters({**raw, **parameters}), TransformBuffer())


def play(
    bag: Bag, monitor: Monitor, parameters: Mapping[str, Any], node: str
) -> Iterator[tuple[float, bool]]:
    """Seconds since the bag's first message, and whether a check is due.

    It stops after each message, at `check_rate`, and at the bag's end, with the monitor advanced to then.
    """
    listeners = _listeners(monitor, bag, node)
    return _moments(bag, monitor, listeners, _follows_clock(bag, parameters.get("use_sim_time", False)))


def _moments(
    bag: Bag, monitor: Monitor, listeners: dict[str, set[str]], follows_clock: bool
) -> Iterator[tuple[float, bool]]:
    period, due, last, clock = round(SECOND / monitor.settings.check_rate), bag.start, bag.start, 0

    def advance(time: int, is_due: bool = True) -> tuple[float, bool]:
        monitor.advance(clock if follows_clock else time)
        return (time - bag.start) / SECOND, is_due

    def checks_before(time: int) -> Iterator[tuple[float, bool]]:
        return map(advance, range(due, min(time, last + _LONGEST_SILENCE), period))

    for topic, _, time, data in bag.messages([*listeners, *[_CLOCK] * follows_clock]):
        time = max(time, last)  # a recorder's threads may file two messages out of order
        yield from checks_before(time)
        due, last = time + (bag.start - time) % period, time
        if topic == _CLOCK:
            try:
                clock = decode_clock(data)
            except ValueError as error:
                log.warning(f"{_CLOCK} cannot be read: %s", error)
        for name in listeners.get(topic, ()):
            monitor.receive(name, data, clock if follows_clock else time)
        yield advance(time, False)
    if bag.is_whole:  # or else nothing is known from the last message's time on
        yield from checks_before(bag.end)
        yield advance(bag.end)


def _listeners(monitor: Monitor, bag: Bag, node: str) -> dict[str, set[str]]:
    """For each of the bag's topics that the monitor wants, what the monitor calls it."""
    namespace = posixpath.dirname(node)
    full_names, listeners = {}, dict[str, set[str]]()
    for topic in (stream.topic for stream in monitor.streams):
        name = full_name(topic.name, node)
        # The launch file gives a robot in a namespace its own transforms. Not every robot has them.
        if topic.type == TRANSFORMS and namespace + name in bag.topics:
            name = namespace + name
        full_names[topic.name] = name
        if name in bag.topics:
            _require_type(bag, name, topic.type, topic.owner)
            listeners.setdefault(name, set()).add(topic.name)

    sources = {source: full_names[source.settings.topic] for source in monitor.feeds if source.streams}
    lacking = {source: name for source, name in sources.items() if name not in bag.topics}
    if len(lacking) == len(monitor.feeds) or any(source.settings.required for source in lacking):
        wanted = ", ".join(f"{name} (for '{source.name}')" for source, name in lacking.items())
        raise ValueError(f"the bag has no messages on {wanted}. It has: {', '.join(bag.topics)}")
    for source, name in lacking.items():
        log.warning("source '%s' is left out: the bag has no messages on %s", source.name, name)
    return listeners


def _require_type(bag: Bag, topic: str, wanted: str, owner: str) -> None:
    if others := bag.topics[topic] - {wanted}:
        raise ValueError(
            f"the bag's {topic} is a {' and a '.join(sorted(others))}, but {owner} takes {wanted}"
        )


def _follows_clock(bag: Bag, use_sim_time: Any) -> bool:
    if not isinstance(use_sim_time, bool):
        raise ValueError(f"use_sim_time must be true or false, not {use_sim_time!r}")
    if _CLOCK not in bag.topics:
        if use_sim_time:
            log.warning("use_sim_time is set, but the bag has no %s: its own times are used", _CLOCK)
        return False
    if use_sim_time:
        _require_type(bag, _CLOCK, _CLOCK_TYPE, "use_sim_time")
    else:
        log.warning("the bag has a %s, which is followed only with use_sim_time", _CLOCK)
    return use_sim_time
