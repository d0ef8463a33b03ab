"""`collision-checker warm-up`: compile every kernel of the library, the monitor and the guard."""

from ..core.runtime import cache
from ..core.runtime.loading import known_kernels, missing_kernels
from ..core.runtime.targets import compile_portably
from ..core.runtime.workers import Job, compile_side_by_side
from .terminal import notify


def warm_up(into_install: bool) -> None:
    if into_install:
        compile_portably()
        cache.use_only_the_install()
    if (root := cache.writable_root()) is None:
        raise OSError("there is no folder in which to keep the kernels: set NUMBA_CACHE_DIR")
    steps = all_steps()
    if total := len(missing_kernels()):
        notify(f"Compiling {total} of {len(known_kernels)} kernels into {root}")
    for done, name in enumerate(compile_side_by_side(all_steps), 1):
        notify(f"Compiling {done}/{total}: {name.partition('.')[2]}")
    if lost := missing_kernels():
        raise OSError(f"{len(lost)} kernels, such as {min(lost)}, did not reach {root}. Is its disk full?")
    for step in steps:  # which replaces any that is damaged
        step()
    print("Ready.")


def all_steps() -> list[Job]:
    """Between them, they call every kernel."""
    from .. import three_d, warming
    from ..monitor.cdr import decoding
    from ..monitor.sources import point_kernels

    return [
        *warming.STEPS,
        decoding.warm_up,
        point_kernels.warm_up,
        lambda: three_d.distance([0, 0, 0], [1, 0, 0]),
    ]
