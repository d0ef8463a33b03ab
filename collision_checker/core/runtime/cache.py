"""Where compiled kernels are kept, and whether what is kept there can be trusted.

A kernel is one file, `<root>/<version and target>/<name>-<signature>`, so code that is out of date or does
not fit the CPU is never even opened. The roots are the install, which only its build writes, and the user's
cache.
"""

import contextlib
import functools
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .targets import Target, fitting_targets, own_target
from .versions import PACKAGE, core_version, digest, version

_IN_PACKAGE = "compiled"
_CHECKSUM_BYTES = 32

only_root: Path | None = None
"""If set, no other is read or written."""


def read(code_version: str, name: str, signature: object) -> bytes | None:
    for folder in folders(code_version):
        with contextlib.suppress(OSError):
            stored = (folder / _file_name(name, signature)).read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            # numba would run damaged machine code without noticing.
            if checksum == hashlib.sha256(content).digest():
                return content
    return None


def write(code_version: str, name: str, signature: object, content: bytes) -> None:
    """Others see all of it or nothing. A full disk loses the file, not the kernel."""
    root = writable_root()
    if root is None:
        return
    folder = _folder(root, code_version, own_target())
    draft = folder / f".{os.urandom(8).hex()}"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(hashlib.sha256(content).digest() + content)
            draft.replace(folder / _file_name(name, signature))
        finally:
            draft.unlink(missing_ok=True)


def names_kept(code_version: str) -> set[str]:
    return {file.name.partition("-")[0] for folder in folders(code_version) for file in folder.glob("*-*")}


def folders(code_version: str) -> Iterator[Path]:
    """Where kernels of this version that fit this CPU are looked for, in order."""
    if only_root is not None:
        yield _folder(only_root, code_version, own_target())
        return
    for root in _installed_roots():
        yield from (_folder(root, code_version, target) for target in fitting_targets())
    # A process that finds all in the install never gets here, and leaves the user's home alone.
    if users := _users_root():
        yield from (_folder(users, code_version, target) for target in fitting_targets())


def writable_root() -> Path | None:
    return only_root or _users_root()


def use_only_the_install() -> None:
    """For the step that builds it. What an earlier version left there goes."""
    global only_root
    only_root = PACKAGE / _IN_PACKAGE
    _check_writable(only_root)
    for outdated in set(only_root.iterdir()) - {*folders(core_version()), *folders(version())}:
        shutil.rmtree(outdated)


def _file_name(name: str, signature: object) -> str:
    return f"{name}-{digest(signature)}"


@functools.cache
def _folder(root: Path, code_version: str, target: Target) -> Path:
    return root / digest(code_version, target)


@functools.cache
def _installed_roots() -> list[Path]:
    """A checkout's package also takes in the folder that colcon made of it."""
    roots = (Path(folder, _IN_PACKAGE) for folder in sys.modules[__name__.partition(".")[0]].__path__)
    return list(filter(os.path.isdir, roots))


@functools.cache
def _users_root() -> Path | None:
    for root in _candidate_roots():
        with contextlib.suppress(OSError):
            _check_writable(root)
            return root
    return None


def _check_writable(root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=root).close()


def _candidate_roots() -> Iterator[Path]:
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
