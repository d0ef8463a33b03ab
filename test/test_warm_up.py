"""`collision-checker warm-up` shares the kernels among the cores, and misses none."""

import os
import re
import signal
import subprocess
import sys

import pytest

from .installs import OUTER, ROOT, Install, kernels_in

# Each compile notes its process. That of `after` goes on until another process has begun one.
WATCHED = """
import os, pathlib, time
from numba.core import event

class Watcher(event.Listener):
    def on_start(self, happening):
        name, notes = happening.data["dispatcher"].__name__, pathlib.Path(os.environ["TMPDIR"], "notes")
        with notes.open("a") as file:
            print(name, os.getpid(), file=file)
        for _ in range(600 if name == "after" else 0):
            if len(set(notes.read_text().split()[1::2])) == 1:
                time.sleep(0.1)

    def on_end(self, happening):
        pass

event.register("numba:compile", Watcher())
"""


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_it_shows_each_kernel_and_leaves_nothing_to_compile(install):
    heading, *lines = install.warm_up()
    assert heading == f"Compiling 4 of 4 kernels into {install.home}/.cache/collision_checker"
    counts, names = zip(*(re.fullmatch(r"Compiling (\d)/4: .*\.(\w+)", line).groups() for line in lines))
    assert counts == tuple("1234") and set(names) == {"after", "unrelated", "inner", "outer"}
    assert install.run() == install.run(OUTER) == [1, "loaded"]
    assert install.warm_up() == []


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one core")
def test_several_processes_compile_and_no_kernel_is_compiled_twice(install):
    install.edit("monitor/small.py", "@kernel", f"{WATCHED}\n@kernel")
    install.warm_up()
    notes = [line.split() for line in (install.temporary / "notes").read_text().splitlines()]
    names = [name for name, _ in notes]
    assert [names.count(name) for name in ("after", "unrelated", "inner", "outer")] == [1] * 4
    assert len({process for _, process in notes}) > 1


def test_a_kernel_that_does_not_compile_fails_the_command(install):
    install.edit("core/small.py", "return -number", "return number.nothing")
    process = install.start_warm_up()
    printed, said = process.communicate(timeout=300)
    assert (process.returncode, printed) == (2, "") and "Unknown attribute 'nothing'" in said


def test_ctrl_c_ends_every_process_quietly(install):
    install.edit("cli/small.py", "lambda: outer(1)", "lambda: __import__('time').sleep(600)")
    process = install.start_warm_up()
    for _ in range(2):
        process.stderr.readline()
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=300)[1]  # which waits for all that hold the pipe
    assert process.returncode == 130 and "Traceback" not in said


def test_with_a_full_disk_it_ends_and_says_so(install):
    install.edit("core/runtime/cache.py", "draft.write_bytes(", "Path('/dev/full').write_bytes(")
    process = install.start_warm_up()
    said = process.communicate(timeout=300)[1]
    assert process.returncode == 2 and "Is its disk full?" in said and not kernels_in(install.home)


def test_its_steps_reach_every_kernel_and_the_librarys_reach_all_in_2d():
    program = """
import importlib, pathlib, collision_checker as cc
from collision_checker.cli.warm_up import all_steps
from collision_checker.core.runtime.loading import known_kernels, loaded_kernels

steps, known_to_the_command = all_steps(), set(known_kernels)
for file in pathlib.Path("collision_checker").rglob("*.py"):
    if "decorators" in file.read_text():
        importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
cc.warm_up()
left = known_kernels.keys() - loaded_kernels
print([name for name in left if ".monitor." not in name and "3d" not in name])
for step in steps:
    step()
print(len(known_kernels) > 10, known_kernels.keys() - (loaded_kernels.keys() & known_to_the_command))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "[]\nTrue set()\n"
