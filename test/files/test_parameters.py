import math

import pytest

from collision_checker.io.parameters import read_parameters
from collision_checker.io.robots import read_robot

from ..pages import ROOT

SECTIONS = """
/**:
  ros__parameters: {a: all, b: all, people: {type: polygon, limits: {timeout: 1}}}
checker:
  ros__parameters: {a: root}
/**/checker:
  ros__parameters: {b: any namespace, people.type: map}
robot1:
  checker:
    ros__parameters: {a: nested}
/*/checker:
  ros__parameters: {c: one namespace}
/robot2/*:
  ros__parameters: {a: any node}
"""
SCALARS = {
    "1e-4": 1e-4,
    "4e9": 4e9,
    "-.5": -0.5,
    "2.": 2.0,
    "08": 8.0,
    "-.inf": -math.inf,
    "0": 0,
    "-12": -12,
    "010": 8,
    "0x1F": 31,
    "y": True,
    "Off": False,
    "tRue": "tRue",
    "'1'": "1",
    '""': "",
    "!!str 1": "1",
    "1_000": "1_000",
    "1:30": "1:30",
    "null": "null",
    "[1e3, 2.5]": [1000.0, 2.5],
    "[map, 'on']": ["map", "on"],
}
TRIANGLE = '"[[1, 0], [-1, 2], [-1, -2]]"'


def read_footprint(*arguments):
    return read_robot(*arguments).footprint


def costmap(name, settings):
    return f"{name}_costmap:\n  {name}_costmap:\n    ros__parameters: {{{settings}}}\n"


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "params.yaml").write_text(text)
        return tmp_path / "params.yaml"

    return save


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ("other", {"a": "all", "b": "all", "people.type": "polygon"}),
        ("checker", {"a": "root"}),
        ("/robot1/checker", {"a": "nested", "c": "one namespace"}),
        ("/robot2/checker", {"a": "any node", "c": "one namespace"}),
        ("/site/robot1/checker", {"a": "all"}),
    ],
)
def test_a_node_gets_every_section_that_matches_it_and_the_later_wins(save, node, expected):
    usual = {"b": "any namespace", "people.type": "map", "people.limits.timeout": 1}
    assert read_parameters(save(SECTIONS), node) == usual | expected


@pytest.mark.parametrize("text", SCALARS)
def test_values_are_typed_as_by_rcl(save, text):
    found = read_parameters(save(f"n:\n  ros__parameters:\n    value: {text}\n"), "n")["value"]
    assert repr(found) == repr(SCALARS[text])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it has no ros__parameters"),
        ("margin: 0.1", "line 1: 'margin' is out of place"),
        ("ros__parameters: {margin: 0.1}", "line 1: 'ros__parameters' is out of place"),
        ("n:\n  ros_parameters:\n    margin: 0.1", "line 3: 'margin' is out of place"),
        ("n:\n  ros__parameters:\n    margin:\n", "line 3: 'margin' must be a single value"),
        ("n:\n  ros__parameters:\n    footprint: [[1, 0]]", "line 3: .* in quotes"),
        ("n: &n {n: *n}", "nested too deeply"),
    ],
)
def test_a_bad_file_names_the_cause(save, text, message):
    with pytest.raises(ValueError, match=rf"params\.yaml: .*{message}"):
        read_parameters(save(text), "n")


def test_our_own_files_invent_no_robot():
    for file in ("collision_checker.yaml", "nav2.yaml"):
        with pytest.raises(ValueError, match="no footprint or robot_radius"):
            read_footprint(ROOT / "launch" / file)


def test_the_footprint_of_nav2s_costmaps(save):
    others = "amcl:\n  ros__parameters: {alpha1: 0.2}\n"
    settings = f"robot_radius: 0.5, footprint: {TRIANGLE}"
    file = save(others + costmap("local", settings) + costmap("global", settings))
    assert read_footprint(file).bounds == (-1, -2, 1, 2)

    file = save(others + costmap("local", settings) + costmap("global", "robot_radius: 1, footprint: '[]'"))
    with pytest.raises(ValueError, match=r"/local_costmap/local_costmap and .* differ; .* --node"):
        read_footprint(file)
    assert read_footprint(file, "global_costmap/global_costmap").bounds == (-1, -1, 1, 1)
    with pytest.raises(ValueError, match="no footprint or robot_radius for amcl"):
        read_footprint(file, "amcl")


def test_our_node_comes_first_and_padding_widens_the_footprint(save):
    padded = costmap("local", "robot_radius: 1, footprint_padding: 0.25")
    assert read_footprint(save(padded)).bounds == (-1.25, -1.25, 1.25, 1.25)
    ours = f"collision_checker:\n  ros__parameters:\n    footprint: {TRIANGLE}\n"
    assert read_footprint(save(padded + ours)).bounds == (-1, -2, 1, 2)
