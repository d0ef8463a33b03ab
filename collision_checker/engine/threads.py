"""Share blocks of work among threads. Kernels release the GIL, so plain threads use every core."""

import contextlib
import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .limits import MAX_THREADS

_LARGEST_BLOCK = 65_536
"""Poses, among several threads. One that has finished early takes over more."""

_SMALLEST_BLOCK = 4_096
"""Poses. Less is done before another thread has woken."""

_BLOCKS_PER_THREAD = 2


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, as threads do not survive a fork. It starts threads only as they are needed."""
    return ThreadPoolExecutor(MAX_THREADS, "collision_checker")


def in_blocks(run: Callable[[slice], int], items: int, poses: int, threads: int) -> None:
    """Call `run` on slices that cover the items, which hold so many poses between them.

    It returns how many it has done. It may stop early, so that an interrupt is heard.
    """
    blocks = 1
    if threads > 1:
        wanted = max(-(-poses // _LARGEST_BLOCK), min(threads * _BLOCKS_PER_THREAD, poses // _SMALLEST_BLOCK))
        blocks = min(wanted, items)
    if blocks <= 1:
        done = 0
        while done < items:
            done += run(slice(done, items))
        return
    waiting, is_over = iter(range(blocks)), False

    def work() -> None:
        for block in waiting:
            start, stop = items * block // blocks, items * (block + 1) // blocks
            while start < stop and not is_over:
                start += run(slice(start, stop))

    others = []
    with contextlib.suppress(RuntimeError):  # the pool closes when the main thread ends
        for _ in range(min(threads, blocks) - 1):
            others.append(_pool(os.getpid()).submit(work))
    try:
        work()
        for other in others:
            other.result()
    finally:
        is_over = True  # after Ctrl-C or an error, the others end with their present turn
