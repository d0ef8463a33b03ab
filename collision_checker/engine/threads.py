"""Share blocks of work among threads. Kernels release the GIL, so plain threads use every core."""

import collections
import contextlib
import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .limits import MAX_THREADS

_LARGEST_BLOCK = 65_536
"""Poses. A block stays in the cache from one kernel to the next."""

_SMALLEST_BLOCK = 4_096
"""Poses. Less is done before another thread has woken."""

_BLOCKS_PER_THREAD = 2


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, as threads do not survive a fork. It starts threads only as they are needed."""
    return ThreadPoolExecutor(MAX_THREADS, "collision_checker")


def in_blocks(run: Callable[[slice], object], items: int, poses: int, threads: int) -> None:
    """Call `run` on slices that cover the items, which hold so many poses between them."""
    blocks = -(-poses // _LARGEST_BLOCK)
    if threads > 1:
        blocks = max(blocks, min(threads * _BLOCKS_PER_THREAD, poses // _SMALLEST_BLOCK))
    blocks = min(blocks, items)
    if blocks <= 1:
        run(slice(0, items))
        return
    waiting = iter([slice(items * block // blocks, items * (block + 1) // blocks) for block in range(blocks)])

    def work() -> None:
        for block in waiting:
            run(block)

    others = []
    with contextlib.suppress(RuntimeError):  # the pool closes when the main thread ends
        for _ in range(min(threads, blocks) - 1):
            others.append(_pool(os.getpid()).submit(work))
    try:
        work()
        for other in others:
            other.result()
    finally:
        collections.deque(
            waiting, 0
        )  # after Ctrl-C or an error, the others end with the blocks that they have
