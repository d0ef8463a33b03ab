"""What every command says to the person who runs it."""

import contextlib
import sys
import warnings
from collections.abc import Iterator

from ..engine.text import plain
from ..io import InputWarning

EXIT_FREE, EXIT_COLLISION, EXIT_UNKNOWN = 0, 1, 2


def notify(message: str) -> None:
    """Progress and errors go to stderr, which leaves stdout to the verdicts."""
    print(plain(message), file=sys.stderr, flush=True)


@contextlib.contextmanager
def printing_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_, **__: notify(f"warning: {message}")
        yield


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
