"""Whatever is imported is declared itself, and not only through another package."""

import configparser
import re
import sys
from xml.etree import ElementTree

import numba
import pytest

from .test_layering import ROOT, SOURCES, imports_of

ON_PYPI = {"PIL": "pillow", "yaml": "pyyaml", "backports": "backports.zstd"}
IN_ROSDEP = {"numba": "python3-numba", "numpy": "python3-numpy", "PIL": "python3-pil", "yaml": "python3-yaml"}
IN_ROSDEP |= {"tf2_ros": "tf2_ros_py", "llvmlite": "python3-numba"}  # rosdep has no key for llvmlite
FOR_EXTRAS = {"matplotlib", "rosbags", "tqdm", "lz4", "backports"}  # which no node imports
SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg")
PACKAGE_XML = ElementTree.parse(ROOT / "package.xml")


def imported_by(sources):
    packages = {name.partition(".")[0] for source in sources for name in imports_of(source)}
    return packages - sys.stdlib_module_names - {"collision_checker", "compression"}


def required_by(text):
    return {name.lower() for name in re.findall(r"(?m)^\s*(\w[\w.-]*)", text)}


def test_pip_is_told_of_every_import():
    declared = [SETUP["options"]["install_requires"], *SETUP["options.extras_require"].values()]
    imported = imported_by(source for source in SOURCES if source.parts[1] != "ros")
    assert {ON_PYPI.get(name, name) for name in imported} == required_by("\n".join(declared))


def test_rosdep_is_told_of_every_import():
    declared = {tag.text for kind in ("depend", "exec_depend") for tag in PACKAGE_XML.iter(kind)}
    imported = imported_by([*SOURCES, *(file.relative_to(ROOT) for file in ROOT.glob("launch/*.py"))])
    assert {IN_ROSDEP.get(name, name) for name in imported - FOR_EXTRAS} - declared == set()


def test_the_scripts_install_every_import():
    lists = [(ROOT / f"scripts/requirements/{name}.txt").read_text() for name in ("node", "ros", "test")]
    declared = {
        re.sub("^ros-(jazzy-)?", "", name).replace("-", "_") for name in required_by("\n".join(lists))
    }
    assert {ON_PYPI.get(name, name) for name in imported_by(SOURCES)} - declared == {
        "tf2_ros"
    }  # has no wheel


@pytest.mark.parametrize("file", ["setup.cfg", "scripts/requirements/node.txt"])
def test_numba_has_one_upper_bound(file):
    (bound,) = {tag.get("version_lt") for tag in PACKAGE_XML.iter() if tag.text == "python3-numba"}
    assert re.search(rf"(?m)^ *numba\S*<{re.escape(bound)}$", (ROOT / file).read_text())
    assert numba.version_info.short < tuple(map(int, bound.split(".")))
