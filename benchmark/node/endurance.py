"""Hold the node under load, then under ten times that load, and check every answer.

The load: 1,000 polygons and a 1,000-pose plan at 20 Hz each, a marker subscriber, and four clients that call
5 times a second each, two with a 1,000-pose path and two with 1,000 arcs. With --sensors, hold the checker
and the guard on scans and costmap updates instead. Exits with 1 if a check fails.
"""

import argparse
import contextlib
import multiprocessing
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from threading import Barrier

import numpy as np
import rclpy
from numpy.typing import NDArray

from collision_checker.srv import CheckPath, CheckPaths

from . import corridor, messages
from .inputs import Inputs, make_inputs
from .probe import Caller, Probe
from .processes import Process, calm_the_collector, node_with_transforms, our_node
from .traffic import Answer, Traffic

_TOPIC_RATE, _CALL_RATE = 20.0, 5.0
_MOST_GROWTH = 10.0
"""Megabytes from the second tenth of a run to its last. The buffers of a few requests come and go."""

_MOST_LAG = 1000.0
"""Milliseconds. A node that queued what it could not keep up with would pass this within seconds."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmark/node/soak", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="at the usual load; a tenth at ten times it")
    parser.add_argument("--sensors", action="store_true", help="both nodes, scans and costmap updates")
    arguments = parser.parse_args()
    if arguments.seconds < 10:
        parser.error("--seconds must be at least 10")
    rclpy.init()
    has_held = (_with_sensors if arguments.sensors else _with_requests)(arguments.seconds)
    rclpy.shutdown()
    return 0 if has_held else 1


def _with_sensors(seconds: int) -> bool:
    with (
        node_with_transforms("collision_checker", **corridor.CHECKER_SETTINGS) as checker,
        node_with_transforms("velocity_guard", **corridor.GUARD_SETTINGS) as guard,
        contextlib.closing(corridor.Corridor(checker.namespace)) as world,
    ):
        world.run(5)  # until all have found each other
        world.tally.clear()
        print(f"{seconds} s of scans and costmap updates", flush=True)
        nodes, memory = {"checker": checker, "guard": guard}, []
        cpu = [node.cpu_seconds() for node in nodes.values()]
        world.run(seconds, lambda: memory.append([node.megabytes("RssAnon") for node in nodes.values()]))
        checks = {}
        for (name, node), before, megabytes in zip(nodes.items(), cpu, np.transpose(memory)):
            print(f"  the {name} used {(node.cpu_seconds() - before) / seconds:.0%} of a core")
            free, blocked, unknown, wrong, markers = (
                world.tally[name, outcome] for outcome in ("free", "blocked", "unknown", "wrong", "markers")
            )
            claims = {
                f"every answer is right: {wrong} wrong": not wrong,
                f"it answers: {free:,} free, {blocked:,} blocked, {unknown:,} unknown": (
                    free and blocked and free + blocked > max(20 * unknown, 5 * seconds)
                ),
                **_flat_memory(megabytes),
                f"markers keep coming: {markers:,}": markers >= seconds / 2,
            }
            checks |= {f"{name}: {claim}": holds for claim, holds in claims.items()}
    return _report(checks)


def _with_requests(seconds: int) -> bool:
    inputs = make_inputs()
    with our_node() as node, contextlib.closing(Probe(node.namespace)) as probe:
        traffic = Traffic(inputs, probe)
        calm_the_collector()
        held = [
            _soak(node, traffic, inputs, *phase) for phase in [(seconds, 1), (max(seconds // 10, 10), 10)]
        ]
    return all(held)


def _soak(node: Process, traffic: Traffic, inputs: Inputs, seconds: int, factor: int) -> bool:
    print(f"{seconds} s at {factor} x the load", flush=True)
    memory: list[float] = []
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(4, context) as pool:
        ready = manager.Barrier(5, timeout=60)
        clients = [
            pool.submit(_call_steadily, node.namespace, paths, factor * _CALL_RATE, seconds, ready)
            for paths in (inputs.plan, inputs.plan, inputs.arcs, inputs.arcs)
        ]
        ready.wait()
        traffic.begin()
        ready.wait()
        started, cpu = time.monotonic(), node.cpu_seconds()
        rate = factor * _TOPIC_RATE
        traffic.run(seconds, rate, rate, lambda: memory.append(node.megabytes("RssAnon")))
        elapsed, cpu = time.monotonic() - started, node.cpu_seconds() - cpu
        calls, losses = zip(*(client.result() for client in clients))

    singles, batches = calls[0] + calls[1], calls[2] + calls[3]
    wrong = traffic.wrong_results()
    wrong += traffic.wrong(singles, lambda checker: checker.check_path(inputs.plan, clearance=True))
    wrong += traffic.wrong(batches, lambda checker: checker.check_paths(inputs.arcs))
    plans, scenes = traffic.plan_latencies(), traffic.scene_latencies()

    _print_latencies("plan to verdict", plans)
    _print_latencies("obstacles to verdict", scenes)
    for name, answers in (("check_path", singles), ("check_paths", batches)):
        _print_latencies(name, [(answer.received - answer.asked) / 1e6 for answer in answers])
    print(
        f"  plans sent at {len(plans) / elapsed:.0f} Hz, {traffic.dropped_plans():,} dropped for newer ones"
    )
    print(f"  the node used {cpu / elapsed:.0%} of a core")
    lag, answered = max(plans.max(), scenes.max()), len(singles + batches)
    checks = {
        f"every request is answered: {answered:,}, and {sum(losses)} lost": not sum(losses),
        f"every answer is right for the path and the obstacles that it names: {wrong} wrong": not wrong,
        f"no backlog: a verdict follows each message within {lag:.0f} ms": lag < _MOST_LAG,
        **_flat_memory(memory),
        f"markers keep coming: {traffic.marker_count:,}": traffic.marker_count >= seconds,
    }
    return _report(checks)


def _flat_memory(megabytes: NDArray | list[float]) -> dict[str, bool]:
    _, early, *_, late = (float(np.median(tenth)) for tenth in np.array_split(megabytes, 10))
    return {f"memory is flat: {early:.1f} MB, then {late:.1f} MB": late - early < _MOST_GROWTH}


def _report(checks: dict[str, bool]) -> bool:
    for claim, holds in checks.items():
        print(f"  {'ok' if holds else 'FAILED':<7}{claim}", flush=True)
    return all(checks.values())


def _call_steadily(
    namespace: str, paths: NDArray, rate: float, seconds: float, ready: Barrier
) -> tuple[list[Answer], int]:
    """One client, in a process of its own. Returns its answers, and how many never came."""
    rclpy.init()
    answers, lost = [], 0
    with contextlib.closing(Caller(f"client_{multiprocessing.current_process().pid}", namespace)) as caller:
        request: CheckPath.Request | CheckPaths.Request
        if paths.ndim == 2:
            call = caller.service(CheckPath, "collision_checker/check_path")
            request = CheckPath.Request(path=messages.path(paths))
        else:
            call = caller.service(CheckPaths, "collision_checker/check_paths")
            request = messages.batch_request(paths)
        ready.wait()  # all have started
        ready.wait()  # the node has obstacles
        started, tick = time.monotonic(), 0
        while time.monotonic() < started + seconds - 1 / rate:
            time.sleep(max(0.0, started + (tick + random.random()) / rate - time.monotonic()))
            tick, asked = tick + 1, time.time_ns()
            try:
                response = call(request)
                answers.append(Answer.of(asked, getattr(response, "result", response)))
            except TimeoutError:
                lost += 1
    rclpy.shutdown()
    return answers, lost


def _print_latencies(name: str, milliseconds: NDArray | list[float]) -> None:
    p50, p99, most = np.percentile(milliseconds, [50, 99, 100])
    print(f"  {name:<21} p50 {p50:6.1f}   p99 {p99:6.1f}   max {most:6.1f} ms   of {len(milliseconds):,}")


if __name__ == "__main__":
    sys.exit(main())
