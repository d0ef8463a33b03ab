"""Digests of all that a kernel's machine code follows from. None depends on where the package lies."""

import functools
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import llvmlite
import numba
import numpy as np

PACKAGE = Path(__file__).parents[2]
_CORE = PACKAGE / "core"
_SETTINGS = ("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "USING_SVML")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@functools.cache
def core_version() -> str:
    """core/ imports nothing else of ours, so its kernels outlast an edit elsewhere."""
    libraries = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    return digest(libraries, [getattr(numba.config, name) for name in _SETTINGS], *_sources(_CORE))


@functools.cache
def version() -> str:
    """Code outside core/ may compile in a helper or a constant from any file, but for what ROS generates."""
    return digest(core_version(), *_sources(PACKAGE, but=("core", "msg", "srv")))


@functools.cache
def version_of(source: str) -> str:
    """Of the kernels in this file."""
    if Path(source).is_relative_to(_CORE):
        return core_version()
    if Path(source).is_relative_to(PACKAGE):
        return version()
    return digest(version(), Path(source).read_bytes())  # a test's or a benchmark's


def _sources(folder: Path | str, but: tuple[str, ...] = ()) -> Iterator[tuple[str, object]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        # colcon's --symlink-install leaves a dead link for each file that an upgrade removes.
        if entry.name.endswith(".py") and entry.is_file():
            with open(entry, "rb", buffering=0) as file:
                yield entry.name, hashlib.sha256(file.read()).hexdigest()
        elif entry.is_dir() and entry.name not in but and (inner := list(_sources(entry.path))):
            yield entry.name, inner
