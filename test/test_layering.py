"""Imports go one way, and no layer uses another's private names."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = sorted(path.relative_to(ROOT) for path in (ROOT / "collision_checker").rglob("*.py"))
FROM_THE_BOTTOM = [
    ["core.runtime"],
    ["core"],
    ["core.broadphase", "core.narrowphase"],
    ["core.layers"],
    ["core.handle"],
    ["core.scratch"],
    ["core.filter"],
    ["core.pose"],
    ["core.path"],
    ["engine"],
    ["public"],
    ["picture"],
    ["plot", "io"],
    ["monitor"],
    ["replay"],
    ["ros", "cli"],
]
LEVELS = {layer: level for level, layers in enumerate(FROM_THE_BOTTOM) for layer in layers}
KERNEL_LIBRARIES = {"numpy", "numba", "llvmlite"}
LIBRARIES = KERNEL_LIBRARIES | {"PIL", "yaml", "matplotlib", "rosbags", "tqdm"}
LIBRARIES |= {"backports", "compression", "lz4"}  # what rosbags decompresses with


def layer_of(module):
    inner = module.removeprefix("collision_checker.") + "."
    if inner.startswith(("msg.", "srv.")):
        return "ros"
    if inner.startswith("__main__."):
        return "cli"
    return max((layer for layer in LEVELS if inner.startswith(layer + ".")), key=len, default="public")


def layer_of_file(source):
    return layer_of(".".join(source.with_suffix("").parts))


def nodes_of(source):
    return ast.walk(ast.parse((ROOT / source).read_text()))


def imports_of(source):
    package = ".".join(source.parent.parts)
    for node in nodes_of(source):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def private_names(source):
    """Those that a file defines, and those that it uses."""
    defined, used = set(), {name.rpartition(".")[2] for name in imports_of(source)}
    for node in nodes_of(source):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.Attribute):
            (defined if isinstance(node.ctx, ast.Store) else used).add(node.attr)
    return [{name for name in names if name[0] == "_" != name[-1]} for names in (defined, used)]


# __init__.py gathers the public names from every layer.
@pytest.mark.parametrize(
    "source", [s for s in SOURCES if s != Path("collision_checker/__init__.py")], ids=str
)
def test_imports_go_one_way(source):
    own = layer_of_file(source)
    libraries = KERNEL_LIBRARIES if LEVELS[own] <= LEVELS["public"] else LIBRARIES
    for name in imports_of(source):
        package = name.partition(".")[0]
        if package == "collision_checker":
            assert layer_of(name) == own or LEVELS[layer_of(name)] < LEVELS[own], name
        elif own != "ros":
            assert package in libraries or package in sys.stdlib_module_names, name


def test_private_names_stay_in_their_layer():
    names = {source: private_names(source) for source in SOURCES}
    owners = {}
    for source, (defined, _) in names.items():
        for name in defined:
            owners.setdefault(name, set()).add(layer_of_file(source))
    taken = [
        f"{source}: {name}"
        for source, (_, used) in names.items()
        for name in used & set(owners)
        if layer_of_file(source) not in {*owners[name], "core.runtime"}  # whose are numba's
    ]
    assert taken == []


def test_only_the_runtime_touches_the_private_parts_of_numba():
    documented = {"numba.extending.register_jitable"}
    used = {
        f"{source}: {name}"
        for source in SOURCES
        for name in imports_of(source)
        if name.partition(".")[0] in ("numba", "llvmlite") and name not in documented
        if layer_of_file(source) != "core.runtime"
    }
    assert used == set()


@pytest.mark.parametrize("module", ["collision_checker", "collision_checker.msg", "collision_checker.srv"])
def test_planners_do_not_pay_for_numba(module):
    pytest.importorskip(module, reason="the interfaces are built by colcon")
    program = f"import sys, {module}; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "False\n"
