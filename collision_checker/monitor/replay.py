"""A recording, played through the monitor as a node would have heard it."""

import contextlib
import math
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..checker import Checker
from ..io.bags import Bag
from ..scene import Scene
from ..shapes import Shape
from .cdr.decoding import decode_clock
from .clock import SECOND
from .faults import CannotCheck, log
from .frames import TRANSFORMS
from .monitor import Monitor
from .parameters import Parameters
from .snapshot import require
from .transform_buffer import TransformBuffer
from .verdict import Verdict

NODE = "/collision_checker"

_CLOCK, _CLOCK_TYPE = "/clock", "rosgraph_msgs/msg/Clock"
_LONGEST_SILENCE = 600 * SECOND
"""Checks pause after this. A robot's clock may be set from 1970 to today in the middle of a recording."""


class Robot(NamedTuple):
    """Where it stands, and its own gap to the obstacles."""

    pose: tuple[float, float, float]
    footprint: Shape
    scene: Scene
    clearance: float


class Check(NamedTuple):
    bag_time: float  # seconds since the bag's first message
    verdict: Verdict
    robot: Robot | None  # unless a source, the footprint or the robot's transform is at fault

    @property
    def robot_clearance(self) -> float:
        return self.robot.clearance if self.robot else math.nan


def replay(bag: Bag, parameters: Mapping[str, Any], node: str = NODE) -> Iterator[Check]:
    """A check at `check_rate` by the bag's times, and one at its end. `node` is the node's full name.

    Raises ValueError for bad parameters, and for a topic that is needed and missing or is of another type.
    """
    monitor = Monitor(Parameters(parameters), TransformBuffer())
    listeners = _listeners(monitor, bag, node)
    follows_clock = _follows_clock(bag, parameters.get("use_sim_time", False))
    period, due, last, clock = round(SECOND / monitor.settings.check_rate), bag.start, bag.start, 0

    def check_at(time: int) -> Check:
        monitor.advance(clock if follows_clock else time)
        return Check((time - bag.start) / SECOND, monitor.verdict(), _robot(monitor))

    def checks_before(time: int) -> Iterator[Check]:
        return map(check_at, range(due, min(time, last + _LONGEST_SILENCE), period))

    for topic, _, time, data in bag.messages([*listeners, *[_CLOCK] * follows_clock]):
        time = max(time, last)  # a recorder's threads may file two messages out of order
        yield from checks_before(time)
        due, last = time + (bag.start - time) % period, time
        if topic == _CLOCK:
            try:
                clock = decode_clock(data)
            except ValueError as error:
                log.warning(f"{_CLOCK} cannot be read: %s", error)
        now = clock if follows_clock else time
        for name in listeners.get(topic, ()):
            monitor.receive(name, data, now)
        monitor.advance(now)
    if bag.is_whole:  # or else nothing is known from the last message's time on
        yield from checks_before(bag.end)
        yield check_at(bag.end)


def _listeners(monitor: Monitor, bag: Bag, node: str) -> dict[str, set[str]]:
    """For each of the bag's topics that the monitor wants, what the monitor calls it."""
    namespace = posixpath.dirname(node)
    full_names, listeners = {}, dict[str, set[str]]()
    for topic in (stream.topic for stream in monitor.streams):
        name = posixpath.join(namespace, topic.name.replace("~", node))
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
    plans = [full_names[plan.stream.topic.name] for plan in monitor.plans]
    if not any(name in bag.topics for name in plans):
        log.warning(
            "the bag has no plan on %s, so only the robot's own clearance is found", " or ".join(plans)
        )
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


def _robot(monitor: Monitor) -> Robot | None:
    snapshot = monitor.snapshot()
    with contextlib.suppress(CannotCheck, ValueError):  # the verdict has the reason
        scene, pose = require(snapshot.fault or snapshot.scene), require(snapshot.robot).pose
        footprint = snapshot.footprint(snapshot.settings)
        return Robot(pose, footprint, scene, Checker(scene, footprint).clearance(pose, 0.0).item())
    return None
