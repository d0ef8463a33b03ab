"""What the markers cost for a long plan on a real map, and whether they hold up a verdict."""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rclpy.serialization import serialize_message
from visualization_msgs.msg import MarkerArray

import collision_checker as cc
from collision_checker.monitor.settings import Settings
from collision_checker.monitor.verdict import Verdict
from collision_checker.ros.markers import Markers

from ..measuring import US, race
from ..rows import Row
from ..workloads import FOOTPRINT
from . import messages
from .probe import Probe
from .processes import our_node

_MARGIN, _ROUNDS, _PLANS_PER_ROUND = 0.1, 10, 200


def rows(data: Path) -> Iterator[Row]:
    depot, x = data / "nav2_maps" / "depot.yaml", np.linspace(2, 28, 1000)
    y = 5.55 + 3.55 * np.tanh((x - 11) / 2)
    plan = np.column_stack([x, y, np.arctan(np.gradient(y, x))])
    yield from _drawing(cc.load_scene(depot), plan)
    yield from _latencies(depot, serialize_message(messages.path(plan)))


def _drawing(scene: cc.Scene, plan: NDArray) -> Iterator[Row]:
    footprint, markers = cc.polygon(FOOTPRINT), Markers("map", 5.0, threading.Lock())
    result = cc.Checker(scene, footprint, _MARGIN).check_path(plan, clearance=True)
    verdict = Verdict(
        scene=scene, footprint=footprint, poses=plan, result=result, settings=Settings(margin=_MARGIN)
    )
    drawing = race({US: lambda: markers.encode(verdict)})
    yield from drawing.rows("the markers of a 1,000-pose plan on the depot map", "ms")
    yield Row("their size", len(drawing.answers[US]) / 1e3, "kB")


def _latencies(depot: Path, plan: bytes) -> Iterator[Row]:
    settings = {"margin": _MARGIN, "sources": ["depot"], "depot.type": "file", "depot.file": str(depot)}
    watched, alone, pictures = [], [], []
    with our_node(**settings) as node, contextlib.closing(Probe(node.namespace)) as probe:
        probe.connect(plan)
        for _ in range(_ROUNDS):
            alone += _waits(probe, plan)
            viewer = probe.node.create_subscription(
                MarkerArray, "collision_checker/markers", lambda data: pictures.append(len(data)), 1, raw=True
            )
            pictures.clear()
            probe.spin_until(lambda: pictures, "markers")
            watched += _waits(probe, plan)
            probe.node.destroy_subscription(viewer)
    for rank in (50, 99):
        ours, theirs = np.percentile([watched, alone], rank, axis=1).tolist()
        work = f"that plan to its verdict with markers subscribed, p{rank}"
        yield Row(work, ours, "ms", "with no subscriber", theirs, note=f"of {len(alone):,} plans each")


def _waits(probe: Probe, plan: bytes) -> Iterator[float]:
    """At uneven intervals, so that plans arrive at every stage of drawing."""
    for pause in np.random.default_rng(0).uniform(0.002, 0.02, _PLANS_PER_ROUND):
        probe.spin_for(pause)
        started = time.perf_counter()
        if not probe.check_plan(plan).free:
            raise AssertionError(f"the plan is not free: {probe.result.reason}")
        yield (time.perf_counter() - started) * 1e3
