"""A node's process: start, serve, and stop cleanly at any moment."""

import ctypes
import functools
import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _refuse_to_start(name: str, reason: str) -> int:
    print(f"{name} cannot start: {reason}", file=sys.stderr)
    return 2


def _can_write_logs() -> bool:
    from rclpy.logging import get_logging_directory

    try:
        os.makedirs(folder := get_logging_directory(), exist_ok=True)
    except (OSError, RuntimeError):
        return False
    return os.access(folder, os.W_OK)


_FATAL = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGABRT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGVTALRM"]
_FATAL += ["SIGPROF", "SIGXCPU", "SIGIO", "SIGPWR", "SIGSTKFLT", "SIGSYS", "SIGTRAP"]


@functools.cache
def _fatal_signals() -> list[int]:
    """All that would end the process and can be survived. One that is ignored, as under nohup, stays so."""
    numbers = [getattr(signal, name) for name in _FATAL if hasattr(signal, name)]
    numbers += range(getattr(signal, "SIGRTMIN", 1), getattr(signal, "SIGRTMAX", 0) + 1)
    return numbers[:2] + [number for number in numbers[2:] if signal.getsignal(number) == signal.SIG_DFL]


def on_signal(action: Callable[[], None] | None) -> None:
    """None ignores them, even while Python shuts down and has dropped its own handlers."""
    for number in _fatal_signals():
        signal.signal(number, signal.SIG_IGN if action is None else lambda *_: action())


def _never_stall() -> None:
    """Collect garbage in short turns, and keep the memory of one cloud for the next.

    rclpy copies a cloud twice while it holds the GIL, which takes three times as long into fresh pages.
    """
    gc.set_threshold(1000)
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def main(tree: Any = None, name: str = "collision_checker") -> int:
    """`tree` is a `TransformTree` to use in place of tf2_ros. `name` says which node to run."""
    # An exception would not do: raised while numba loads or compiles, it can be swallowed.
    on_signal(lambda: os._exit(0))
    # Loading numba, and the objects of one long Path, would set off collections that walk through all of it.
    gc.set_threshold(50_000)
    # Where SciPy is installed numba loads its BLAS, which no kernel uses, and which slows the start.
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]
    # Imported here so that a signal during these slow imports is handled too.
    import rclpy
    from rclpy.exceptions import NameValidationException, ParameterException
    from rclpy.signals import SignalHandlerOptions

    from ..monitor.settings import HOW_TO_QUOTE
    from .dds import quick_heartbeats
    from .lifecycle import ManagedNode
    from .log import output_that_never_blocks

    if name == "velocity_guard":
        from .guard_node import VelocityGuardNode as NodeType
    else:
        from .node import CollisionCheckerNode as NodeType  # type: ignore[assignment]

    os.environ.update(quick_heartbeats())
    # ROS will not start without a folder for its log files, unless it is told to write none.
    arguments = sys.argv + ([] if _can_write_logs() else ["--ros-args", "--disable-external-lib-logs"])
    try:
        # rclpy's own handlers would close the publishers before the last verdict is out.
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        handle = ManagedNode(name)
    except (RuntimeError, ValueError) as error:
        hint = f"\n{HOW_TO_QUOTE}" if "Sequences cannot be" in str(error) else ""
        return _refuse_to_start(name, f"{error}{hint}")

    def leave() -> None:
        on_signal(None)
        handle.destroy_node()
        rclpy.shutdown()

    def abandon() -> None:
        leave()
        os._exit(0)

    on_signal(abandon)
    try:
        node = NodeType(handle, tree)
    except (ValueError, OSError, NameValidationException, ParameterException) as error:
        leave()
        return _refuse_to_start(name, str(error))
    on_signal(node.stop)
    gc.freeze()
    if name == "velocity_guard":
        _never_stall()
    # A thread that is answering a large request must soon let the verdict on the plan through.
    sys.setswitchinterval(0.0005)
    with output_that_never_blocks():
        node.serve()
    leave()
    return 0
