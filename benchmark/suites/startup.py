"""A new process, from nothing to every kernel ready."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from ..measuring import US, race, seconds_for
from ..rows import Row


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:

        def python(code: str) -> None:
            subprocess.run(
                [sys.executable, "-c", code], env={**os.environ, "NUMBA_CACHE_DIR": cache}, check=True
            )

        warm_up = partial(python, "import collision_checker; collision_checker.warm_up()")
        yield Row("`warm_up()` in a new process, compiling", seconds_for(warm_up), "s")
        result = race({US: warm_up, "importing numba alone": partial(python, "import numba")})
        yield from result.rows("the same from the cache", "s")
