"""Whatever state the cache is in, the library starts and answers rightly."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# The smallest kernel that calls a helper in another file.
PROGRAM = """
import json, numpy as np
from collision_checker.core.broadphase.sweep_and_prune import ENTRY, fill_sweep
from collision_checker.core.geometry import BOX
from collision_checker.core.runtime.decorators import loaded_kernels

entries = np.zeros(1, ENTRY)
fill_sweep(np.array([(1, 2, 3, 4)], BOX), np.zeros(1, np.int64), 0, entries)
(kernel,) = loaded_kernels.values()
print(json.dumps([entries[0].xmin, "compiled" if kernel.stats.cache_misses else "loaded"]))
"""

# A kernel outside core/ with a helper from another folder, as the monitor's have from engine/transforms.py.
OUTER_KERNEL = """
from ..core.runtime.decorators import inline, kernel
from ..engine.transforms import wrapped

_wrapped = inline(wrapped)

@kernel
def turn(angle):
    return _wrapped(angle)
"""
OUTER_PROGRAM = """
import json
from collision_checker.core.runtime.decorators import loaded_kernels
from collision_checker.monitor.outer import turn

angle = turn(1.0)
(kernel,) = loaded_kernels.values()
print(json.dumps([angle, "compiled" if kernel.stats.cache_misses else "loaded"]))
"""


class Install:
    def __init__(self, folder):
        self.package, self.home, self.temporary = (
            folder / "site/collision_checker",
            folder / "home",
            folder / "tmp",
        )
        shutil.copytree(
            ROOT / "collision_checker", self.package, ignore=shutil.ignore_patterns("__pycache__")
        )
        self.temporary.mkdir()

    def start(self, program=PROGRAM):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))
        }
        environment = {**inherited, "HOME": str(self.home), "TMPDIR": str(self.temporary)}
        command = [sys.executable, "-B", "-c", program]
        return subprocess.Popen(command, cwd=self.package.parent, env=environment, stdout=subprocess.PIPE)

    def run(self, program=PROGRAM):
        return answer_of(self.start(program))


def answer_of(process):
    return json.loads(process.communicate(timeout=300)[0])


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_a_second_start_loads_what_the_first_compiled_and_an_upgrade_does_not(install):
    assert install.run() == [1, "compiled"]
    assert install.run() == [1, "loaded"]
    helpers = install.package / "core/geometry.py"
    helpers.write_text(helpers.read_text().replace("= box.xmin, box.ymin,", "= box.xmin + 10, box.ymin,"))
    assert install.run() == [11, "compiled"]


def test_an_upgrade_of_a_helper_outside_core_renews_the_kernels_outside_core(install):
    (install.package / "monitor/outer.py").write_text(OUTER_KERNEL)
    assert install.run() == install.run(OUTER_PROGRAM) == [1, "compiled"]
    assert install.run(OUTER_PROGRAM) == [1, "loaded"]
    helpers = install.package / "engine/transforms.py"
    helpers.write_text(helpers.read_text().replace("return angles -", "return 10 + angles -"))
    (install.package / "removed.py").symlink_to("nowhere.py")
    assert install.run(OUTER_PROGRAM) == [11, "compiled"]
    assert install.run() == [1, "loaded"]


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi"])
def test_a_corrupt_cache_is_replaced(install, pattern):
    install.run()
    (file,) = install.home.rglob(pattern)
    content = bytearray(file.read_bytes())
    content[len(content) // 4 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 4)
    file.write_bytes(content)
    assert install.run() == [1, "compiled"]
    assert install.run() == [1, "loaded"]


def test_two_programs_compile_at_once(install):
    assert [answer_of(process)[0] for process in [install.start(), install.start()]] == [1, 1]
    assert install.run()[0] == 1
    assert install.run() == [1, "loaded"]


def test_without_a_home_the_cache_is_temporary_and_the_install_is_never_written(install):
    install.home.touch()  # not even root can make a folder in a file
    before = sorted(install.package.rglob("*"))
    assert install.run() == [1, "compiled"]
    assert install.run() == [1, "loaded"]
    assert sorted(install.package.rglob("*")) == before


def test_with_nowhere_safe_to_write_it_compiles_in_memory(install):
    install.home.touch()
    open_to_all = install.temporary / f"collision_checker-{os.getuid()}"
    open_to_all.mkdir()
    open_to_all.chmod(0o777)
    assert install.run() == [1, "compiled"]
    assert not list(install.temporary.parent.rglob("*.nbi"))


def test_warming_up_loads_every_kernel():
    program = """
import pathlib, re, collision_checker as cc
from collision_checker.core.runtime.decorators import loaded_kernels
cc.warm_up()
files = pathlib.Path("collision_checker/core").rglob("*.py")
sources = [file.read_text() for file in files if "3d" not in file.name]
kernels = re.findall(r"@kernel\\w*\\ndef (\\w+)", "".join(sources))
print(len(kernels) > 10, set(kernels) - {name.rpartition(".")[2] for name in loaded_kernels})
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "True set()\n"
