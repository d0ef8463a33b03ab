"""Which CPUs machine code is made for, and which code this CPU can run."""

import functools
import os
from typing import NamedTuple

import numba
from numba.core.codegen import get_host_cpu_features
from numba.core.registry import cpu_target

_X86_64_V2 = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
_X86_64_V3 = f"{_X86_64_V2},+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"


class Target(NamedTuple):
    """In LLVM's words."""

    triple: str
    cpu: str
    features: str


@functools.cache
def own_target() -> Target:
    """What this process compiles for: its very CPU, unless numba was told otherwise."""
    return Target(*cpu_target.target_context.codegen().magic_tuple())


@functools.cache
def fitting_targets() -> list[Target]:
    """All whose code may be loaded here, the fastest first."""
    own = own_target()
    return [own, *(Target(own.triple, "generic", level) for level in _levels_within(own.features))]


def compile_portably() -> None:
    """For every CPU of this one's level, here and in child processes. Call it before importing any kernel."""
    if numba.config.CPU_NAME is None:
        best = _levels_within(numba.config.CPU_FEATURES or get_host_cpu_features())[0]
        os.environ.update(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=best)
        numba.config.reload_config()


def _levels_within(features: str) -> list[str]:
    """The last is what every CPU of an architecture has, which on ARM includes NEON."""
    present = set(features.split(","))
    return [*(level for level in (_X86_64_V3, _X86_64_V2) if present.issuperset(level.split(","))), ""]
