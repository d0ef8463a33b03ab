"""Imports go one way: ros and cli, the public API, the queries, the two phases, the basics."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = sorted(path.relative_to(ROOT) for path in (ROOT / "collision_checker").rglob("*.py"))
LEVELS = {
    "ros": 4,
    "cli": 4,
    "msg": 4,
    "srv": 4,
    "core.queries": 2,
    "core.broadphase": 1,
    "core.narrowphase": 1,
    "core": 0,
}
PUBLIC_API = 3
LIBRARIES = {"numpy", "numba"}
LIBRARIES_ABOVE_THE_CORE = {"PIL", "yaml", "matplotlib"}


def part_of(module):
    inner = module.removeprefix("collision_checker.") + "."
    return next((part for part in LEVELS if inner.startswith(part + ".")), "api")


def imports_of(source):
    package = ".".join(source.parent.parts)
    for node in ast.walk(ast.parse((ROOT / source).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_imports_go_one_way(source):
    own = "cli" if source.name == "__main__.py" else part_of(".".join(source.with_suffix("").parts))
    level = LEVELS.get(own, PUBLIC_API)
    libraries = LIBRARIES | (LIBRARIES_ABOVE_THE_CORE if level >= PUBLIC_API else set())
    for name in imports_of(source):
        package = name.partition(".")[0]
        if package == "collision_checker":
            other = part_of(name)
            generated = own == "ros" and other in ("msg", "srv")
            assert other == own or generated or LEVELS.get(other, PUBLIC_API) < level, name
        elif own != "ros":
            assert package in libraries or package in sys.stdlib_module_names, name


@pytest.mark.parametrize("module", ["collision_checker", "collision_checker.msg", "collision_checker.srv"])
def test_planners_do_not_pay_for_numba(module):
    pytest.importorskip(module, reason="the interfaces are built by colcon")
    program = f"import sys, {module}; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "False\n"
