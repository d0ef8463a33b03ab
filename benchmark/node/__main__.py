"""Measure the node beside a bare rclpy node, in turn, and check that it answers as the library does."""

import argparse
import contextlib
import functools
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from nav2_msgs.srv import IsPathValid
from rclpy.serialization import deserialize_message, serialize_message

import collision_checker as cc
from collision_checker.engine.outlines import Outlines
from collision_checker.monitor.cdr.decoding import decode_obstacles
from collision_checker.msg import ObstacleArray
from collision_checker.ros.dds import quick_heartbeats
from collision_checker.scene import scene_of_outlines
from collision_checker.srv import CheckPath, CheckPaths

from ..rows import Row, save
from ..workloads import FOOTPRINT
from . import guard, markers, messages
from .inputs import Inputs, checker_of, make_inputs
from .prepared import prepared
from .probe import Probe
from .processes import Process, bare_node, calm_the_collector, our_node
from .traffic import Traffic, summarise

_SETTINGS = {"source_timeout": 0.0, "serve_is_path_valid": True}
_NAV2_PATIENCE = 20.0  # milliseconds
_IDLE_SECONDS, _BUSY_SECONDS = 10, 25


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmark/node/run", description=__doc__)
    parser.add_argument("--output", type=Path, metavar="FOLDER", help="where to keep the rows")
    parser.add_argument("--data", type=Path, help="holds nav2_maps/, for the cost of markers")
    options, rows = parser.parse_args(), []
    os.environ.update(quick_heartbeats())  # as the manual advises for a caller with large requests
    rclpy.init()
    for row in _measure(make_inputs(), options.data):
        rows.append(row)
        beside = f", {row.peer} {row.theirs:.4g}" if row.peer else ""
        verdict = {True: ": met", False: ": MISSED", None: ""}[row.met]
        print(f"{row.work}: {row.ours:.4g} {row.unit}{beside}{verdict}. {row.note}", flush=True)
    rclpy.shutdown()
    if options.output:
        save("node", rows, options.output)


def _measure(inputs: Inputs, data: Path | None) -> Iterator[Row]:
    yield _start()  # first, since it also fills the cache
    checker = checker_of(inputs.polygons)
    obstacles = serialize_message(messages.obstacle_array(inputs.polygons))
    plan = serialize_message(messages.path(inputs.plan))
    calm_the_collector()
    with (
        our_node(**_SETTINGS) as node,
        bare_node() as peer,
        contextlib.closing(Probe(node.namespace)) as ours,
        contextlib.closing(Probe(peer.namespace)) as bare,
    ):
        ours.connect(plan, obstacles)
        bare.connect(plan)
        _agree(ours.check_plan(plan), checker.check_path(inputs.plan, clearance=True))
        mine, theirs = _in_turn(lambda: ours.check_plan(plan), lambda: bare.check_plan(plan))
        work = "a 1,000-pose plan among 1,000 obstacles, publish to verdict"
        yield Row(
            work, mine, "ms", "rclpy, only receiving and replying", theirs, 16, note="free, with clearance"
        )
        mine, theirs = _in_turn(lambda: ours.check_plan(plan), lambda: bare.check_plan(plan), calls=1)
        yield Row(
            "the same by single plans, in turn", mine, "ms", "rclpy, only receiving and replying", theirs, 14
        )
        yield _polygons(obstacles, inputs, checker)
        yield from _services(ours, bare, inputs, checker)
        yield _cpu_of_a_request(((node, ours), (peer, bare)), inputs)
        yield _idle(node, ours)
        yield from _busy(ours, inputs)
        peak = node.megabytes("VmHWM")
        yield Row("resident memory", peak, "MB", "the limit", 350, at_most=1, note="the peak over these rows")
        ours.connect(plan, obstacles)
        yield _longest_valid_path(ours, inputs)
        yield _delay_by_a_request(ours, plan, inputs)
        yield _among_movers(node, ours, plan, inputs)
    yield from guard.rows()
    if data:
        yield from markers.rows(data)


def _milliseconds(work: Callable[[], Any], count: int) -> list[float]:
    times = []
    for _ in range(count):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1e3)
    return times


def _in_turn(*works: Callable[[], Any], calls: int = 10) -> list[float]:
    """The median of each, over rounds that alternate so that a slow spell falls on all alike."""
    rounds = [[_milliseconds(work, calls) for work in works] for _ in range(120 // calls)]
    return np.median(rounds, axis=(0, 2)).tolist()


def _agree(found: Any, expected: Any) -> None:
    same_clearance = np.allclose(found.clearance, expected.clearance, atol=1e-3, equal_nan=True)
    if not same_clearance or math.dist(summarise(found), summarise(expected)) > 0.01:
        raise AssertionError(f"the node's answer is not the library's: {found.reason}")


def _polygons(data: bytes, inputs: Inputs, checker: cc.Checker) -> Row:
    def first_query() -> cc.PathResult:
        """As the node's source does it."""
        _, _, found, ids = decode_obstacles(data)
        outlines = Outlines(found.vertices[:, :2], found.offsets, found.kinds, found.radii, found.owners)
        scene = scene_of_outlines(outlines, ids, "auto")
        return cc.Checker(scene, footprint).check_path(inputs.plan[:2], clearance=True)

    footprint = cc.polygon(FOOTPRINT)
    _agree(first_query(), checker.check_path(inputs.plan[:2], clearance=True))
    mine, theirs = _in_turn(first_query, lambda: deserialize_message(data, ObstacleArray))
    work, note = "1,000 polygons from bytes to ready", "with a first query"
    return Row(work, mine, "ms", "rclpy, only deserialising", theirs, at_least=4, note=note)


def _services(ours: Probe, bare: Probe, inputs: Inputs, checker: cc.Checker) -> Iterator[Row]:
    def measure(kind: Any, name: str, load: str, request: Any, library: Callable[[], Any]) -> Row:
        call, call_bare = (probe.service(kind, f"collision_checker/{name}") for probe in (ours, bare))
        response = call(request)
        _agree(getattr(response, "result", response), library())
        mine, empty, kernel = _in_turn(lambda: call(request), lambda: call_bare(request), library)
        peer, note = "an empty rclpy server, plus the library", f"{empty:.2f} + {kernel:.2f} ms"
        return Row(f"`{name}` with {load}", mine, "ms", peer, empty + kernel, at_most=1.3, note=note)

    _, plan, arcs = inputs
    batch, single = messages.batch_request(arcs), CheckPath.Request(path=messages.path(plan))
    yield measure(CheckPaths, "check_paths", "1,000 arcs", batch, lambda: checker.check_paths(arcs))
    yield measure(
        CheckPath, "check_path", "1,000 poses", single, lambda: checker.check_path(plan, clearance=True)
    )


def _there_and_back(inputs: Inputs, length: int) -> Any:
    return messages.path(np.pad(inputs.plan, ((0, length), (0, 0)), "reflect")[:length])


def _cpu_of_a_request(servers: tuple[tuple[Process, Probe], ...], inputs: Inputs) -> Row:
    request = prepared(CheckPath.Request(path=messages.path(inputs.plan)))

    def spend(server: Process, call: Callable[[Any], Any], count: int) -> float:
        before = server.cpu_seconds()
        _milliseconds(partial(call, request), count)
        return (server.cpu_seconds() - before) * 1e3 / count

    calls = [(server, probe.service(CheckPath, "collision_checker/check_path")) for server, probe in servers]
    mine, theirs = np.median(
        [[spend(*calls[0], 200), spend(*calls[1], 20)] for _ in range(5)], axis=0
    ).tolist()
    return Row("the node's CPU for a 1,000-pose `check_path`", mine, "ms", "an empty rclpy server", theirs, 6)


def _longest_valid_path(probe: Probe, inputs: Inputs) -> Row:
    call, lengths = probe.service(IsPathValid, "is_path_valid"), [1000, *range(2500, 30_001, 2500)]
    requests = [prepared(IsPathValid.Request(path=_there_and_back(inputs, length))) for length in lengths]
    if not all(call(request).is_valid for request in requests):
        raise AssertionError("the node calls a free path invalid")

    # Every length in every round, or one slow spell would decide the answer.
    times = [[_milliseconds(partial(call, request), 1)[0] for request in requests] for _ in range(60)]
    curves = np.maximum.accumulate(np.percentile(times, [95, 50], axis=0), axis=-1)
    mostly, half = (int(np.interp(_NAV2_PATIENCE, curve, lengths, left=0)) // 100 * 100 for curve in curves)
    work = f"the longest path that `is_path_valid` answers within {_NAV2_PATIENCE:g} ms"
    note = f"in 95% of calls, and {half:,} in half of them; sent as from C++"
    return Row(work, mostly, "poses", note=note)


def _delay_by_a_request(probe: Probe, plan: bytes, inputs: Inputs) -> Row:
    """The longest wait for a verdict, of plans that are sent one after another while a request is open."""
    request = prepared(CheckPath.Request(path=_there_and_back(inputs, 50_000)))
    client = probe.node.create_client(CheckPath, "collision_checker/check_path")
    probe.spin_until(client.service_is_ready, "check_path")
    waits = []
    for _ in range(20):
        answer = client.call_async(request)
        while not answer.done():
            waits += _milliseconds(partial(probe.check_plan, plan), 1)
        if not answer.result().result.free:
            raise AssertionError("the node calls a free path blocked")
    work = "plan to verdict during a 50,000-pose `check_path`, at worst"
    return Row(work, max(waits), "ms", "the limit", 50, at_most=1, note=f"of {len(waits):,} plans")


def _idle(node: Process, probe: Probe) -> Row:
    before = node.cpu_seconds()
    probe.spin_for(_IDLE_SECONDS)
    percent = 100 * (node.cpu_seconds() - before) / _IDLE_SECONDS
    return Row("idle CPU", percent, "% of a core", note="checking the plan again at the default 10 Hz")


def _busy(probe: Probe, inputs: Inputs) -> Iterator[Row]:
    traffic = Traffic(inputs, probe)
    traffic.begin()
    traffic.run(_BUSY_SECONDS, scene_rate=10, plan_rate=40)
    if (wrong := traffic.wrong_results()) or not traffic.marker_count:
        raise AssertionError(
            f"under load, {wrong} results were wrong and {traffic.marker_count} markers came"
        )
    latencies = traffic.plan_latencies()
    for rank in (50, 99):
        work = f"plan to verdict with obstacles at 10 Hz and markers subscribed, p{rank}"
        yield Row(work, float(np.percentile(latencies, rank)), "ms", note=f"of {len(latencies):,} plans")


def _among_movers(node: Process, probe: Probe, plan: bytes, inputs: Inputs) -> Row:
    crowd = messages.obstacle_array(inputs.polygons + [polygon + 100 for polygon in inputs.polygons])
    for mover, (x, y) in zip(crowd.obstacles, np.random.default_rng(0).normal(0, 0.5, (2000, 2)).tolist()):
        mover.velocity.linear.x, mover.velocity.linear.y = x, y
    data, latencies, cpu, started = serialize_message(crowd), [], node.cpu_seconds(), time.monotonic()

    def is_about(stamp: int) -> bool:
        return messages.nanoseconds(probe.result.header.stamp) - probe.result.data_age * 1e9 > stamp - 1e6

    probe.check_plan(plan)
    for tick in range(100):
        probe.spin_for(started + tick / 10 - time.monotonic())
        stamp = probe.send_obstacles(data)
        probe.spin_until(functools.partial(is_about, stamp), "a verdict on the movers")
        latencies.append((time.time_ns() - stamp) / 1e6)
    note = f"the node uses {(node.cpu_seconds() - cpu) / (time.monotonic() - started):.0%} of a core"
    return Row("2,000 movers at 10 Hz, publish to verdict", float(np.median(latencies)), "ms", note=note)


def _start() -> Row:
    def import_both() -> None:
        subprocess.run([sys.executable, "-c", "import rclpy, numba"], check=True)

    starts, imports = [], []
    for _ in range(7):
        with our_node() as node:
            starts.append(node.seconds_to_ready * 1e3)
        imports += _milliseconds(import_both, 1)
    mine, theirs = float(np.median(starts)), float(np.median(imports))
    return Row("start to ready, cache warm", mine, "ms", "importing rclpy and numba", theirs, at_most=3)


main()
