"""Compile on all cores.

numba compiles one function at a time, so each core gets a process. All go through the same jobs, and put
one off while another process is compiling a kernel that it needs. Kernels pass between them in the cache.
"""

import contextlib
import functools
import gc
import multiprocessing.connection
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import llvmlite.binding

from . import cache, loading
from .loading import Kernel, known_kernels, linked_by, load_kernel, missing_kernels

Job = Callable[[], object]

_MOST_WORKERS = 8
"""More would only take memory, and wait for the longest chain of kernels that call each other."""

_RETRY_PERIOD, _REPORT_PERIOD = 0.2, 1.0  # [s]


class _TakenError(BaseException):
    """Another process is compiling this kernel. No job's `except Exception` may catch that."""


def compile_side_by_side(find_steps: Callable[[], Sequence[Job]]) -> Iterator[str]:
    """Fill the cache with the known kernels, and yield the name of each as it arrives there.

    A kernel with no examples learns its types from the steps, which each process finds for itself.
    """
    missing = missing_kernels()
    count = min(_cores(), _MOST_WORKERS, len(missing))
    with tempfile.TemporaryDirectory() as claims, contextlib.ExitStack() as stack:
        spawn, arguments = multiprocessing.get_context("spawn"), (find_steps, Path(claims), cache.only_root)
        workers = [spawn.Process(target=_work, args=arguments) for _ in range(count)]
        for worker in workers:
            worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)
        ended: Sequence[int] = ()
        # Whichever ends first has either failed, or seen every job through.
        while workers and not ended:
            multiprocessing.connection.wait([worker.sentinel for worker in workers], _REPORT_PERIOD)
            ended = [worker.exitcode for worker in workers if worker.exitcode is not None]
            arrived = missing - missing_kernels()
            missing -= arrived
            yield from sorted(arrived)
        if any(ended):
            raise OSError(f"a process that was compiling ended with status {max(ended, key=abs)}")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _work(find_steps: Callable[[], Sequence[Job]], claims: Path, only_root: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends us
    # These two pay for what each process must repeat: numba's collections cost 7%, and its timing of LLVM 3%.
    gc.set_threshold(500_000)
    llvmlite.binding.ffi.lib._lock._cblist.clear()
    cache.only_root = only_root
    loading.log.disabled = True
    loading.claim = functools.partial(_claim, claims)
    steps = find_steps()
    with_examples = sorted((k for k in known_kernels.values() if k.examples), key=_depth, reverse=True)
    jobs: list[Job] = [*(functools.partial(load_kernel, kernel) for kernel in with_examples), *steps]
    while jobs := [job for job in jobs if not _finishes(job)]:
        time.sleep(_RETRY_PERIOD)


def _depth(kernel: Kernel) -> int:
    """The longest chain of calls starts first, as it decides when all is done."""
    return 1 + max(map(_depth, linked_by(kernel)), default=0)


def _finishes(job: Job) -> bool:
    try:
        job()
    except _TakenError:
        return False
    return True


@contextlib.contextmanager
def _claim(claims: Path, name: str) -> Iterator[None]:
    try:
        (claims / name).mkdir()
    except FileExistsError:
        raise _TakenError from None
    try:
        yield
    finally:
        (claims / name).rmdir()
