"""A copy of the package with a few small kernels of its own, and a user with an empty home."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

SOURCES = {
    "core/small_helpers.py": """
from .runtime.decorators import helper

@helper
def step():
    return 1
""",
    "core/small.py": """
from .runtime.decorators import kernel, linked
from .small_helpers import step

@linked(0)
def after(number):
    return number + step()

@linked(0)
def unrelated(number):
    return -number

@kernel
def inner(number):
    return after(number)
""",
    "engine/small_helpers.py": "def same(number):\n    return number\n",
    "monitor/small.py": """
from ..core.runtime.decorators import inline, kernel
from ..core.small import inner
from ..engine.small_helpers import same

_same = inline(same)

@kernel
def outer(number):
    return _same(number)
""",
    "cli/small.py": """
def steps():
    from ..monitor.small import inner, outer
    return [lambda: inner(0), lambda: outer(1)]
""",
}

_CALL = """
import json
from collision_checker.core.runtime.decorators import loaded_kernels
from collision_checker.monitor.small import inner, outer
answer = {}
compiled = {{bool(kernel.stats.cache_misses) for kernel in loaded_kernels.values()}}
print(json.dumps([answer, "compiled" if any(compiled) else "loaded"]))
"""
INNER, OUTER = _CALL.format("inner(0)"), _CALL.format("outer(1)")

WARM_UP = """
import sys
from collision_checker.cli import main, warm_up
from collision_checker.cli.small import steps
warm_up.all_steps = steps
sys.exit(main.main({}))
"""


class Install:
    def __init__(self, folder):
        self.package = folder / "site/collision_checker"
        self.home, self.temporary = folder / "home", folder / "tmp"
        ignored = shutil.ignore_patterns("__pycache__", "compiled")
        shutil.copytree(ROOT / "collision_checker", self.package, ignore=ignored)
        self.temporary.mkdir()
        for name, text in SOURCES.items():
            (self.package / name).write_text(text)

    def edit(self, name, old, new):
        file = self.package / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def move(self):
        self.package = self.package.parent.rename(self.package.parent.with_name("moved")) / self.package.name

    def start(self, program=INNER, **settings):
        ours = ("NUMBA_", "XDG_", "PYTHONPATH")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        return subprocess.Popen(
            [sys.executable, "-B", "-c", program],
            cwd=self.package.parent,
            env={**inherited, "HOME": str(self.home), "TMPDIR": str(self.temporary), **settings},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, program=INNER, **settings):
        """What the program prints. What it says on stderr is left in `said`."""
        return self.answer_of(self.start(program, **settings))

    def answer_of(self, process):
        printed, self.said = process.communicate(timeout=300)
        assert process.returncode == 0, self.said
        return json.loads(printed)

    def start_warm_up(self, *flags, **settings):
        """The command, on the small kernels alone."""
        return self.start(WARM_UP.format(["warm-up", *flags]), **settings)

    def warm_up(self, *flags, **settings):
        """The lines of its progress."""
        printed, said = self.start_warm_up(*flags, **settings).communicate(timeout=300)
        assert printed == "Ready.\n", said
        return said.splitlines()


def kernels_in(folder):
    return sorted(folder.rglob("collision_checker.*-*"))
