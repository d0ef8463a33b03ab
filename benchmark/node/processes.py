"""Nodes as processes of their own."""

import contextlib
import gc
import importlib.util
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..workloads import FOOTPRINT

_PROGRAM = Path(__file__).resolve().parents[2] / "scripts" / "collision_checker_node"
_ROUTINE = ("[INFO]", "tf2_ros is not installed")
HAS_TF2 = importlib.util.find_spec("tf2_ros") is not None


class Process(NamedTuple):
    pid: int
    namespace: str
    seconds_to_ready: float

    def megabytes(self, field: str) -> float:
        """VmHWM is the peak. RssAnon leaves out mapped files, whose eviction would hide a leak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def calm_the_collector() -> None:
    """As our node does, so that neither the peer nor the measuring side is slowed by Python's collector."""
    gc.freeze()
    gc.set_threshold(50_000)


def our_node(*program: str, **parameters: Any) -> contextlib.AbstractContextManager[Process]:
    """With default settings but for these and the footprint. Python runs `program` for another node."""
    parameters["footprint"] = str(FOOTPRINT.tolist())
    settings = [word for name, value in parameters.items() for word in ("-p", f"{name}:={json.dumps(value)}")]
    return running("/ours", *(program or [str(_PROGRAM)]), "--ros-args", *settings)


def node_with_transforms(name: str, **parameters: Any) -> contextlib.AbstractContextManager[Process]:
    """Either of ours. Without tf2_ros it is given the monitor's own buffer."""
    program = f"""
from collision_checker.monitor.transform_buffer import TransformBuffer
from collision_checker.ros.main import main
main(None if {HAS_TF2} else TransformBuffer(), "{name}")
"""
    return our_node("-c", program, **parameters)


def bare_node() -> contextlib.AbstractContextManager[Process]:
    return running("/bare", "-m", "benchmark.node.bare_node", "--ros-args")


@contextlib.contextmanager
def running(namespace: str, *arguments: str) -> Iterator[Process]:
    command = [sys.executable, *arguments, "-r", f"__ns:={namespace}"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        assert child.stdout
        relay = threading.Thread(target=_relay, args=[child.stdout])
        try:
            _relay(child.stdout, until="Ready")
            process = Process(child.pid, namespace, time.perf_counter() - started)
            relay.start()
            yield process
        finally:
            child.terminate()
            if relay.is_alive():
                relay.join()


def _relay(lines: Iterator[str], until: str | None = None) -> None:
    """Pass on all of a node's log that is not routine."""
    for line in lines:
        if until and until in line:
            return
        if not any(routine in line for routine in _ROUTINE):
            print(line, end="", file=sys.stderr)
    if until:
        raise RuntimeError("the node ended before it was ready")
