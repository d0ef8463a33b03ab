"""A file past a stated limit is refused by a process that has little memory and time."""

import subprocess
import sys

import pytest

from collision_checker.engine.limits import MAX_OBSTACLES, MAX_PATH_POSES
from collision_checker.io.text_files import MAX_WHOLE_BYTES

from ..pages import child_environment

PROGRAM = """
import pathlib, resource, sys
from collision_checker.io.path_files import read_path
from collision_checker.io.scenes import load_scene

in_use = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
for kind, amount in [(resource.RLIMIT_AS, in_use + 300_000_000), (resource.RLIMIT_CPU, 20)]:
    resource.setrlimit(kind, (amount, amount))
globals()[sys.argv[1]](pathlib.Path(sys.argv[2]))
"""
FILES = {
    "table": ("read_path", "a.csv", b"x,y,yaw\n", b"0.5,1,0\n", MAX_PATH_POSES + 1, "10,000,000"),
    "echo": ("read_path", "a.txt", b"poses:\n", b"- pose: 0\n", MAX_WHOLE_BYTES // 10, "100 MB"),
    "line": ("read_path", "a.json", b'{"coordinates": [', b"[0,1],", MAX_PATH_POSES + 1, "10,000,000"),
    "features": ("load_scene", "a.json", b"[", b'{"type":"Feature"},', MAX_OBSTACLES + 1, "5,000,000"),
    "map": ("load_scene", "a.yaml", b"data:\n", b"- 100, 10\n", MAX_WHOLE_BYTES // 10, "100 MB"),
}


@pytest.mark.parametrize("kind", FILES)
def test_too_much_is_refused_before_it_is_parsed(kind, tmp_path):
    reader, name, start, item, count, limit = FILES[kind]
    (tmp_path / name).write_bytes(start + item * count)
    command = [sys.executable, "-c", PROGRAM, reader, tmp_path / name]
    done = subprocess.run(command, env=child_environment(), capture_output=True, text=True)
    (tmp_path / name).unlink()
    assert f"the limit of {limit}" in done.stderr.splitlines()[-1]
