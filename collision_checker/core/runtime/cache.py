"""Where compiled kernels are kept, and whether what is kept there can be trusted."""

import contextlib
import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numba
import numpy as np

_CORE = Path(__file__).parents[1]
_SEAL = "sha256"


def _digest(files: Iterable[Path], salt: str = "") -> str:
    digest = hashlib.sha256(salt.encode())
    # colcon's --symlink-install leaves a dead link for each file that an upgrade removes.
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _candidate_roots() -> Iterable[Path]:
    if os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(os.environ["NUMBA_CACHE_DIR"]) / "collision_checker"
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if home.is_absolute():
        yield home / "collision_checker"
    if hasattr(os, "getuid"):
        with contextlib.suppress(OSError):
            shared = Path(tempfile.gettempdir()) / f"collision_checker-{os.getuid()}"
            shared.mkdir(mode=0o700, exist_ok=True)
            # The cache holds code, so nobody else may have made this folder or be able to write there.
            if shared.lstat().st_uid == os.getuid() and not shared.lstat().st_mode & 0o022:
                yield shared


@functools.cache
def _core_version() -> str:
    """Of all of core/. numba notices an edit only in a kernel's own file, not in its helpers."""
    stack = f"{sys.version} {numba.__version__} {np.__version__} {os.environ.get('NUMBA_BOUNDSCHECK')}"
    return _digest(_CORE.rglob("*.py"), stack)


@functools.cache
def version() -> str:
    """Of the whole package. Code outside core/ may compile in a helper or a constant from any file."""
    return _digest(_CORE.parent.rglob("*.py"), _core_version())


@functools.cache
def version_folder() -> Path | None:
    """The folder for this version of core/, or None if nowhere can be written."""
    for root in _candidate_roots():
        with contextlib.suppress(OSError):
            (root / _core_version()).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root / _core_version()).close()
            return root / _core_version()
    return None


def kernel_folder(source: Path, name: str) -> Path | None:
    """One kernel's folder, emptied unless it is as `seal` left it."""
    root = version_folder()
    if root is None:
        return None
    # core/ imports nothing else of ours, so its kernels outlast an edit elsewhere.
    code = _core_version() if _CORE in source.parents else version()
    # Each install gets a folder, as it does in numba.
    folder = root / f"{name}-{_digest((), f'{source} {code}')}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            if (folder / _SEAL).read_bytes() == _checksum(folder):
                return folder
        for file in _compiled_files(folder):
            file.unlink(missing_ok=True)
    except OSError:
        return None
    return folder


def seal(folder: Path) -> None:
    """Record what numba has just written. It would run damaged machine code without noticing."""
    with contextlib.suppress(OSError):
        (folder / _SEAL).write_bytes(_checksum(folder))


def is_cached() -> bool:
    """Whether this version has compiled anything to disk before."""
    root = version_folder()
    return root is not None and any(root.glob(f"*/{_SEAL}"))


def _compiled_files(folder: Path) -> list[Path]:
    return list(folder.glob("*/*.nb[ic]"))


def _checksum(folder: Path) -> bytes:
    return _digest(_compiled_files(folder)).encode()
