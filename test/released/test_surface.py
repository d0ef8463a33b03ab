import json
from pathlib import Path

import pytest

from collision_checker.io.parameters import read_parameters
from collision_checker.monitor.guard import GuardMonitor
from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters

from . import surface

HERE = Path(__file__).parent
FORMATS = sorted(HERE.glob("format_*"))
# These defaults gave a wrong FREE. The changelog says what to write.
NEW_ARGUMENTS = {"threshold=100*": "threshold=None*"} | {"ids": "ids=()"}  # the latter is only optional now
NEW_FLAG_DEFAULTS = {"check --heading": None, "check --threshold": None}
NEW_DEFAULTS = {"heading": "either"}
NEW_SOURCE_DEFAULTS = {"map": {"seen.threshold": 65}, "file": {"seen.threshold": 0}}


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def release(request):
    return json.loads((request.param / "surface.json").read_text())


def test_every_name_is_there_and_takes_its_arguments(release):
    today = surface.library()
    for name, released in release["library"].items():
        released = [NEW_ARGUMENTS.get(word, word) for word in released]
        by_position = [word for word in released if not str(word).endswith("*")]
        assert today[name][: len(by_position)] == by_position, name
        assert set(released) <= set(today[name]), name
        assert all("=" in word for word in set(today[name]) - set(released)), name


def test_every_flag_is_there_with_its_default_and_choices(release):
    today = surface.flags()
    for flag, (default, choices) in release["flags"].items():
        assert today[flag][0] == NEW_FLAG_DEFAULTS.get(flag, default), flag
        assert set(choices) <= set(today[flag][1]), flag


def test_no_message_or_service_has_changed(release):
    """A new constant changes neither the bytes nor the type's hash."""
    today = surface.interfaces()
    for name, lines in release["interfaces"].items():
        assert [line for line in today[name] if line in lines or "=" not in line] == lines, name


def declared_with(given, kind=Monitor):
    """Each parameter's default, and the monitor."""
    defaults = {"autostart": True}

    def note(parameter):
        default = parameter.default
        defaults[parameter.name] = list(default) if type(default) is tuple else default

    return defaults, kind(Parameters(given, note), None)


def test_every_parameter_and_default_topic_is_there(release):
    defaults, monitor = declared_with({"robot_radius": 0.3})
    assert (release["parameters"] | NEW_DEFAULTS).items() <= defaults.items()
    assert {stream.topic.name: stream.topic.type for stream in monitor.streams} == {
        "plan": "nav_msgs/msg/Path",
        "obstacles": "collision_checker/msg/ObstacleArray",
        "obstacle_polygon": "geometry_msgs/msg/PolygonStamped",
    }


def test_every_parameter_of_the_guard_is_there():
    released = json.loads((HERE / "format_2" / "surface.json").read_text())["guard parameters"]
    assert released.items() <= declared_with({"robot_radius": 0.3}, GuardMonitor)[0].items()


def test_every_type_of_source_has_its_settings(release, tmp_path):
    (tmp_path / "site.json").write_text('{"type": "Point", "coordinates": [0, 0]}')
    given = {"robot_radius": 0.3, "sources": ["seen"], "seen.file": str(tmp_path / "site.json")}
    for kind, released in release["sources"].items():
        defaults, _ = declared_with(given | {"seen.type": kind})
        assert (released | NEW_SOURCE_DEFAULTS.get(kind, {})).items() <= defaults.items(), kind


@pytest.mark.parametrize(
    "file", sorted(HERE.glob("*/*.yaml")), ids=lambda file: file.relative_to(HERE).as_posix()
)
def test_a_released_parameter_file_is_used_whole(file):
    """Those that were shipped, and those in the manual."""
    nodes = {"collision_checker": Monitor, "velocity_guard": GuardMonitor}
    names = [name for name in nodes if f"/{name}:" in file.read_text()] or ["collision_checker"]
    for name in names:
        given = read_parameters(file, f"/{name}")
        assert given and set(given) <= set(declared_with(given, nodes[name])[0])
