"""The velocity guard, from a command's publication to the receipt of its answer."""

import contextlib
import time
from collections.abc import Iterator

import numpy as np
from geometry_msgs.msg import Twist

from ..rows import Row
from .probe import Caller
from .processes import HAS_TF2, node_with_transforms, running

_COMMANDS, _MEAN_PAUSE = 1000, 0.025
_RUNS = 3
"""The middle one counts. On a shared machine, one slow second decides a run's p99."""

_PATIENCE = 0.2
"""Seconds. A command that is stopped, as for a stale sensor, counts as having taken this long."""

_ROBOTS_HEIGHTS = {"sensor.min_height": 0.05, "sensor.max_height": 0.8}


def rows() -> Iterator[Row]:
    for kind, load, limit in [
        ("scan", "a 1,080-beam scan at 40 Hz", {"peer": "the limit", "theirs": 5.0, "at_most": 1}),
        ("pointcloud", "a 640 x 480 cloud at 15 Hz", {"peer": "the limit", "theirs": 10.0, "at_most": 1}),
    ]:
        settings = {"sources": ["sensor"], "sensor.type": kind} | ({} if kind == "scan" else _ROBOTS_HEIGHTS)
        with (
            node_with_transforms("velocity_guard", **settings) as guard,
            running(guard.namespace, "-m", "benchmark.node.sensors", kind, "--ros-args"),
            contextlib.closing(_Driver(guard.namespace)) as driver,
        ):
            runs = [driver.latencies() for _ in range(_RUNS)]
        median, tails = np.median(runs), np.sort(np.percentile(runs, 99, axis=1)).tolist()
        frames = "tf2_ros" if HAS_TF2 else "the monitor's own buffer"
        each = ", ".join(f"{tail:.2f}" for tail in tails)
        note = f"{each} ms in runs of {_COMMANDS:,} commands; p50 {median:.2f} ms; transforms by {frames}"
        work = f"the guard with {load}, command in to command out, p99"
        yield Row(work, tails[_RUNS // 2], "ms", note=note, **limit)


class _Driver(Caller):
    """Each command has a sideways part of its own, by which a share of it is known."""

    def __init__(self, namespace: str) -> None:
        super().__init__("driver", namespace)
        self._commands = self.node.create_publisher(Twist, "cmd_vel_smoothed", 1)
        self.node.create_subscription(Twist, "cmd_vel", self._hear, 10)
        self._number, self._sent_at, self._answered_at = 0, 0.0, 0.0

    def latencies(self) -> list[float]:
        """In milliseconds. Pauses are random, so that commands meet the sensor's messages at every phase."""

        def is_heard() -> float:
            self._send()
            self.spin_for(0.1)
            return self._answered_at

        self.spin_until(is_heard, "the guard to pass a command")
        found = []
        for pause in np.random.default_rng(0).uniform(0, 2 * _MEAN_PAUSE, _COMMANDS):
            self.spin_for(pause)
            self._send()
            self.spin_until(self._is_over, "an answer")
            found.append((self._answered_at - self._sent_at) * 1e3 if self._answered_at else _PATIENCE * 1e3)
        return found

    def _is_over(self) -> bool:
        return bool(self._answered_at) or time.perf_counter() > self._sent_at + _PATIENCE

    def _send(self) -> None:
        self._number, self._answered_at, command = self._number + 1, 0.0, Twist()
        command.linear.x, command.linear.y = 2.0, 2e-6 * self._number
        self._sent_at = time.perf_counter()
        self._commands.publish(command)

    def _hear(self, twist: Twist) -> None:
        is_answer = 0 < twist.linear.x < 2 and round(1e6 * twist.linear.y / twist.linear.x) == self._number
        if is_answer and not self._answered_at:
            self._answered_at = time.perf_counter()
