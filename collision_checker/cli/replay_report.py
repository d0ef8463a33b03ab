"""A replay's checks, for a person and for a program."""

import array
import json
import math
import re
from collections import Counter
from typing import Any

import numpy as np

from ..engine.text import plain
from ..monitor.faults import Code
from ..monitor.pictures import checked_path
from ..replay.checker import Check
from ..results import Status
from .report import blank_record, json_value, result_fields
from .terminal import EXIT_COLLISION, EXIT_FREE, EXIT_UNKNOWN


def as_json(bag: str, check: Check) -> str:
    verdict = check.verdict
    record = {
        "bag_time": check.bag_time,
        **blank_record(bag, verdict.status, verdict.reason, verdict.reason_code),
    }
    record |= result_fields(verdict)
    record |= {name: getattr(verdict, name) or None for name in ("obstacle", "heading", "source")}
    record |= {"time": json_value(verdict.time), "robot_clearance": json_value(check.robot_clearance)}
    if verdict.result is not None:
        record["started_in_contact"] = verdict.result.started_in_contact
    return json.dumps(record, allow_nan=False)


class Timeline:
    """Keeps a few of the checks that it is given, and for a picture four numbers of each."""

    def __init__(self, keeps_clearances: bool) -> None:
        self._rows = array.array("d") if keeps_clearances else None
        self._counts: Counter[Status] = Counter()
        self._gist: tuple[Any, ...] = ()
        self._duration, self._was_free, self._has_lapsed = 0.0, False, False
        self._last_code: int | None = None
        self._no_clearance = ""
        self._first_collision: Check | None = None
        self._closest_plan: Check | None = None
        self._closest_robot: Check | None = None

    def add(self, check: Check) -> str:
        """Returns a line if the verdict has changed."""
        verdict, robot, plan = check.verdict, self._closest_robot, self._closest_plan
        self._duration, self._last_code = check.bag_time, verdict.reason_code
        self._counts[verdict.status] += 1
        self._no_clearance = check.no_clearance
        self._was_free |= verdict.free
        self._has_lapsed |= self._was_free and not verdict.free and verdict.reason_code != Code.NO_PLAN
        if verdict.status == Status.COLLISION:
            self._first_collision = self._first_collision or check
        elif verdict.clearance < (plan.verdict.clearance if plan else math.inf):
            self._closest_plan = check
        if check.robot_clearance < (robot.robot_clearance if robot else math.inf):
            self._closest_robot = check
        if self._rows is not None:
            self._rows.extend([check.bag_time, verdict.status, verdict.clearance, check.robot_clearance])
        # Two sources that see one obstacle take turns at being the nearer.
        cause = (
            without_figures(verdict.reason + check.no_clearance * verdict.is_idle)
            if verdict.status == Status.UNKNOWN
            else ""
        )
        gist = (verdict.status, verdict.free, verdict.reason_code, cause)
        previous, self._gist = self._gist, gist
        return (
            ""
            if gist == previous
            else plain(f"{check.bag_time:8.2f} s  {verdict.status.name:<9}  {_cause(check)}")
        )

    @property
    def ends_without_a_transform(self) -> bool:
        return self._last_code == Code.NO_TRANSFORM

    def exit_status(self, is_whole: bool) -> int:
        """Every recording starts as UNKNOWN, and between two goals there is nothing to check."""
        if self._first_collision:
            return EXIT_COLLISION
        return EXIT_FREE if is_whole and self._was_free and not self._has_lapsed else EXIT_UNKNOWN

    def summary(self, is_whole: bool) -> str:
        statuses = (Status.FREE, Status.COLLISION, Status.UNKNOWN)
        counts = ", ".join(f"{self._counts[status]:,} {status.name}" for status in statuses)
        lines = [f"{self._counts.total():,} checks in {self._duration:.2f} s: {counts}"]
        if not is_whole:
            lines.append("the bag is cut off or damaged: what is missing, and all after it, was not checked")
        if check := self._first_collision:
            lines.append(f"first collision at {check.bag_time:.2f} s: {_cause(check)}")
        elif check := self._closest_plan:
            lines.append(f"the plan came closest at {check.bag_time:.2f} s: {_cause(check)}")
        if (check := self._closest_robot) and check.robot:
            place = f"{check.robot.clearance:.3f} m, at {as_place(check.robot.pose)}"
            lines.append(f"the robot came closest at {check.bag_time:.2f} s: {place}")
        else:
            lines.append(f"the robot's own clearance was never found: {self._no_clearance}")
        return "\n" + "\n".join(map(plain, lines))

    def draw(self) -> None:
        from ..plot.replay import Moment, draw_replay

        moment = None
        if check := self._first_collision or self._closest_robot or self._closest_plan:
            verdict, robot = check.verdict, check.robot
            if robot:
                verdict = verdict._replace(scene=robot.scene, footprint=robot.footprint)
            title = "first collision" if self._first_collision else "closest approach"
            title += f", at {check.bag_time:.2f} s"
            if self._first_collision:
                title += f": {verdict.reason}"
            elif robot:
                title += f": {robot.clearance:.3f} m"
            moment = Moment(check.bag_time, title, checked_path(verdict), robot.pose if robot else None)
        times, statuses, of_plan, of_robot = np.reshape(self._rows or [], (-1, 4)).T
        draw_replay(times, statuses, of_plan, of_robot, moment)


def _cause(check: Check) -> str:
    verdict, parts = check.verdict, [check.verdict.reason]
    if verdict.segment >= 0:
        if verdict.status == Status.FREE:
            parts.append(f"passes {verdict.clearance:.3f} m from '{verdict.source}'")
        elif f"'{verdict.source}'" not in verdict.reason:
            parts[0] += f" of '{verdict.source}'"
        parts[-1] += f" at {as_place(verdict.point)}, after {verdict.travelled:.2f} m"
    if check.robot:
        parts.append(f"robot at {as_place(check.robot.pose)}")
    elif verdict.is_idle:
        parts.append(f"no clearance: {check.no_clearance}")
    return "; ".join(filter(None, parts))


def without_figures(reason: str) -> str:
    """An age that grows is no new cause."""
    return re.sub(r"\b\d[\d.,]*", "", reason)


def as_place(point: Any) -> str:
    return "({:.2f}, {:.2f})".format(*(round(float(part), 2) + 0.0 for part in point[:2]))  # never -0.00
