"""The checker's verdicts on a recording."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..checker import Checker
from ..io.bags import Bag
from ..monitor.faults import CannotCheck, log
from ..monitor.monitor import Monitor
from ..monitor.snapshot import require
from ..monitor.verdict import Verdict
from ..monitor.world import whole_robot
from ..scene import Scene
from ..shapes import Shape
from .playing import full_name, monitor_for, play

NODE = "/collision_checker"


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
    no_clearance: str = ""  # and then why

    @property
    def robot_clearance(self) -> float:
        return self.robot.clearance if self.robot else math.nan


def replay(bag: Bag, parameters: Mapping[str, Any], node: str = NODE) -> Iterator[Check]:
    """A check at `check_rate` by the bag's times, and one at its end. `node` is the node's full name.

    Raises ValueError for bad parameters, and for a topic that is needed and missing or is of another type.
    """
    monitor = monitor_for(bag, Monitor, parameters, node)
    moments = play(bag, monitor, parameters, node)
    plans = [full_name(plan.stream.topic.name, node) for plan in monitor.plans]
    if not any(name in bag.topics for name in plans):
        log.warning(
            "the bag has no plan on %s, so only the robot's own clearance is found", " or ".join(plans)
        )
    for bag_time, is_due in moments:
        if is_due:
            yield Check(bag_time, monitor.verdict(), *_robot(monitor))


def _robot(monitor: Monitor) -> tuple[Robot | None, str]:
    snapshot = monitor.snapshot()
    try:
        scene, pose = require(snapshot.fault or snapshot.scene), require(snapshot.robot).pose
        bodies = snapshot.bodies(snapshot.settings)
        clearance = min(Checker(seen, body).clearance(pose, 0.0).item() for body, seen in bodies)
        footprint = whole_robot(*(body for body, _ in bodies))
    except (CannotCheck, ValueError) as error:
        return None, str(error)
    return Robot(pose, footprint, scene, clearance), "" if len(scene) else "there is no obstacle"
