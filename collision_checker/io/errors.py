"""Errors that say which file, or which part of one, they are about."""

import contextlib
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def naming(file: Path | str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ValueError(f"{file}: nested too deeply") from None
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{file}: {error}") from error
