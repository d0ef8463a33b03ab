"""Changing obstacles and plans at steady rates, and an audit of what the node made of them."""

import bisect
import math
import time
from collections.abc import Callable
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rclpy.serialization import serialize_message
from visualization_msgs.msg import MarkerArray

import collision_checker as cc

from . import messages
from .inputs import Inputs, checker_of
from .messages import SECOND, nanoseconds
from .probe import Probe

_BLOCKED_POSES = (None, 300, None, 550, 800)
_FIRST_POSES = (0, 10, 20)
_PALLET = np.array([(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)])


class Answer(NamedTuple):
    """What is kept of a result or a response. Times are nanoseconds on the system's clock."""

    asked: int
    checked: int
    received: int
    data_age: float
    summary: tuple[float, float]  # tells one scene's or plan's answer from another's

    @classmethod
    def of(cls, asked: int, message: Any) -> "Answer":
        stamp = nanoseconds(message.header.stamp)
        return cls(asked, stamp, time.time_ns(), message.data_age, summarise(message))


def summarise(result: Any) -> tuple[float, float]:
    """Of a library result or a message, for one path or many."""
    return float(np.sum(result.status, dtype=int)), float(np.nansum(result.travelled))


class Traffic:
    """The scenes and plans take turns, and differ in their answers, so that a mix-up shows."""

    def __init__(self, inputs: Inputs, probe: Probe) -> None:
        scenes = [
            inputs.polygons if pose is None else [*inputs.polygons[1:], inputs.plan[pose, :2] + _PALLET]
            for pose in _BLOCKED_POSES
        ]
        self._checkers = [checker_of(scene) for scene in scenes]
        self._paths = [np.pad(inputs.plan[first:], ((0, first), (0, 0)), "edge") for first in _FIRST_POSES]
        self._scenes = [serialize_message(messages.obstacle_array(scene)) for scene in scenes]
        self._plans = [serialize_message(messages.path(path)) for path in self._paths]
        self.scene_stamps: list[int] = []
        self.plan_stamps: list[int] = []
        self.answers: list[Answer] = []
        self.marker_count = 0
        self._probe = probe
        probe.node.create_subscription(MarkerArray, "collision_checker/markers", self._count, 1, raw=True)

    def begin(self) -> None:
        """Start the record afresh, from a scene and a plan that the node is known to hold."""
        self._probe.connect(self._plans[0], self._scenes[0])
        self.scene_stamps, self.plan_stamps, self.answers, self.marker_count = [], [], [], 0
        self._send_scene()
        self._send_plan()
        self._settle()
        self.answers.append(self._answer(self._probe.result))
        self._probe.on_result = lambda result: self.answers.append(self._answer(result))

    def run(
        self,
        seconds: float,
        scene_rate: float,
        plan_rate: float,
        each_second: Callable[[], None] = lambda: None,
    ) -> None:
        rng = np.random.default_rng(0)
        # Each message leaves at random within its period, or plans would never meet obstacles, or always.
        events = [
            ((tick + rng.random()) / rate, action)
            for rate, action in [
                (scene_rate, self._send_scene),
                (plan_rate, self._send_plan),
                (1, each_second),
            ]
            for tick in range(round(seconds * rate))
        ]
        started = time.monotonic()
        for moment, action in sorted(events, key=lambda event: event[0]):
            self._probe.spin_for(started + moment - time.monotonic())
            action()
        self._settle()
        self._probe.on_result = lambda _: None

    def plan_latencies(self) -> NDArray:
        """Milliseconds from each plan to the first result for it or, if it was dropped, for a later one."""
        return self._latencies(self.plan_stamps, [answer.asked for answer in self.answers])

    def scene_latencies(self) -> NDArray:
        used = [self.scene_stamps[self._scene_of(answer)] for answer in self.answers]
        return self._latencies(self.scene_stamps, used)

    def dropped_plans(self) -> int:
        return len(set(self.plan_stamps) - {answer.asked for answer in self.answers})

    def wrong_results(self) -> int:
        """Those that are not the library's for the plan and the scene that they name, or that go back."""
        numbers = {stamp: number for number, stamp in enumerate(self.plan_stamps)}
        wrong = 0
        for kind, path in enumerate(self._paths):
            answers = [
                a for a in self.answers if a.asked in numbers and numbers[a.asked] % len(self._paths) == kind
            ]
            wrong += self.wrong(answers, methodcaller("check_path", path, clearance=True))
        order = np.array([(answer.asked, self._scene_of(answer)) for answer in self.answers])
        went_back = int((np.diff(order, axis=0) < 0).any(axis=1).sum())
        return wrong + went_back + sum(answer.asked not in numbers for answer in self.answers)

    def wrong(self, answers: list[Answer], check: Callable[[cc.Checker], Any]) -> int:
        """How many answers are not what `check` gives in the scene that their data's age points to."""
        expected = [summarise(check(checker)) for checker in self._checkers]
        scenes = [self._scene_of(answer) for answer in answers]
        return sum(
            scene < 0 or math.dist(answer.summary, expected[scene % len(expected)]) > 0.01
            for answer, scene in zip(answers, scenes)
        )

    def _scene_of(self, answer: Answer) -> int:
        """The number of the obstacle message that was checked against, or -1 if none fits."""
        stamp = answer.checked - round(np.nan_to_num(answer.data_age) * SECOND)
        number = bisect.bisect_left(self.scene_stamps, stamp - 10)
        return number if number < len(self.scene_stamps) and self.scene_stamps[number] <= stamp + 10 else -1

    def _latencies(self, sent: list[int], answered: list[int]) -> NDArray:
        firsts = np.searchsorted(np.maximum.accumulate(answered), sent[1:])
        return (np.array([answer.received for answer in self.answers])[firsts] - sent[1:]) / 1e6

    def _settle(self) -> None:
        def is_current() -> bool:
            answer = self._answer(self._probe.result)
            return (answer.asked, self._scene_of(answer)) == (
                self.plan_stamps[-1],
                len(self.scene_stamps) - 1,
            )

        self._probe.spin_until(is_current, "a result for the last plan and the last obstacles")

    def _send_scene(self) -> None:
        scene = self._scenes[len(self.scene_stamps) % len(self._scenes)]
        self.scene_stamps.append(self._probe.send_obstacles(scene))

    def _send_plan(self) -> None:
        self.plan_stamps.append(self._probe.send_plan(self._plans[len(self.plan_stamps) % len(self._plans)]))

    def _count(self, _: bytes) -> None:
        self.marker_count += 1

    @staticmethod
    def _answer(result: Any) -> Answer:
        return Answer.of(nanoseconds(result.path_stamp), result)
