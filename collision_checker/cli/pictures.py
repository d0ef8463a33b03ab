"""What --plot saves."""

import contextlib
from collections.abc import Iterator
from pathlib import Path


def picture_files(name: str, count: int) -> list[Path]:
    """Whatever would stop a picture is found here, before any work is done."""
    from .. import plot  # noqa: F401  (says how to install matplotlib)

    file = Path(name)
    if file.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"--plot {name}: the name must end in .png, .svg or .pdf")
    if not file.parent.is_dir():
        raise ValueError(f"--plot {name}: the folder {file.parent} does not exist")
    return [file] if count == 1 else [file.with_stem(f"{file.stem}-{n + 1}") for n in range(count)]


@contextlib.contextmanager
def saving(file: Path) -> Iterator[None]:
    """The figure that is made within."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield
    pyplot.savefig(file, dpi=150)
    pyplot.close()
