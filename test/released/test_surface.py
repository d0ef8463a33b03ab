import json
from pathlib import Path

import pytest

from collision_checker.io.parameters import read_parameters
from collision_checker.monitor.monitor import Monitor

from . import surface

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text())
# These defaults gave a wrong FREE. The changelog says what to write.
NEW_ARGUMENTS = {"threshold=100*": "threshold=None*"}
NEW_FLAG_DEFAULTS = {"check --heading": None, "check --threshold": None}


def test_every_name_is_there_and_takes_its_arguments():
    today = surface.library()
    for name, released in RELEASED["library"].items():
        released = [NEW_ARGUMENTS.get(word, word) for word in released]
        by_position = [word for word in released if not str(word).endswith("*")]
        assert today[name][: len(by_position)] == by_position, name
        assert set(released) <= set(today[name]), name
        assert all("=" in word for word in set(today[name]) - set(released)), name


def test_every_flag_is_there_with_its_default_and_choices():
    today = surface.flags()
    for flag, (default, choices) in RELEASED["flags"].items():
        assert today[flag][0] == NEW_FLAG_DEFAULTS.get(flag, default), flag
        assert set(choices) <= set(today[flag][1]), flag


def test_no_message_or_service_has_changed():
    assert RELEASED["interfaces"].items() <= surface.interfaces().items()


def declared_with(given):
    """Each parameter's default, and the monitor."""
    defaults = {}

    def declare(parameter):
        defaults[parameter.name] = (
            list(parameter.default) if type(parameter.default) is tuple else parameter.default
        )
        return given.get(parameter.name, parameter.default)

    return defaults, Monitor(declare, None)


def test_every_parameter_and_default_topic_is_there():
    defaults, monitor = declared_with({"robot_radius": 0.3})
    assert RELEASED["parameters"].items() <= defaults.items()
    assert {topic.name: topic.type for topic in monitor.topics} == {
        "plan": "nav_msgs/msg/Path",
        "obstacles": "collision_checker/msg/ObstacleArray",
        "obstacle_polygon": "geometry_msgs/msg/PolygonStamped",
    }


@pytest.mark.parametrize("kind", RELEASED["sources"])
def test_every_type_of_source_has_its_settings(kind, tmp_path):
    (tmp_path / "site.json").write_text('{"type": "Point", "coordinates": [0, 0]}')
    given = {
        "robot_radius": 0.3,
        "sources": ["seen"],
        "seen.type": kind,
        "seen.file": str(tmp_path / "site.json"),
    }
    assert RELEASED["sources"][kind].items() <= declared_with(given)[0].items()


@pytest.mark.parametrize("file", sorted(HERE.glob("*.yaml")), ids=lambda file: file.name)
def test_a_released_parameter_file_is_used_whole(file):
    given = read_parameters(file, "/collision_checker")
    assert len(given) > 3
    assert set(given) <= set(declared_with(given)[0])
