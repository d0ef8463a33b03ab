"""What `colcon build` leaves is all that a node needs."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

from .harness import RunningNode
from .test_guard import RunningGuard

pytestmark = pytest.mark.skipif(
    os.environ.get("COLLISION_CHECKER_COMPILE_KERNELS") != "ON",
    reason="the build was not told COLLISION_CHECKER_COMPILE_KERNELS=ON",
)


def files_in(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


@pytest.mark.parametrize("kind", [RunningNode, RunningGuard])
def test_a_first_start_from_a_moved_install_compiles_and_writes_nothing(start_node, tmp_path, kind):
    site = Path(importlib.util.find_spec("collision_checker.msg").origin).parents[2]
    moved, home = tmp_path / "moved", tmp_path / "home"
    shutil.copytree(site, moved, ignore=lambda at, names: [n for n in names if not Path(at, n).exists()])
    before = files_in(moved)
    others = [entry for entry in os.environ["PYTHONPATH"].split(os.pathsep) if Path(entry) != site]
    node = start_node(
        kind=kind,
        prelude=f"import sys; sys.path[0] = {str(moved)!r}\n"
        f"import collision_checker as cc; assert cc.__path__ == [{str(moved / 'collision_checker')!r}]",
        env={"PYTHONPATH": os.pathsep.join(others), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""},
        robot_radius=0.25,
        sources=["scan", "map"],
        scan={"type": "scan"},
        map={"type": "map"},
    )
    assert node.stop() == 0
    assert "Compiling" not in node.log
    assert files_in(moved) == before and not home.exists()
