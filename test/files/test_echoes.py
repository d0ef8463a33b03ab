"""The echoes are written here by the rules of rosidl_runtime_py and rostopic."""

import math

import pytest
import yaml

from .test_path_files import POSES, survivors


def header(**more):
    return {**more, "stamp": {"sec": 12, "nanosec": 0}, "frame_id": "map"}


def pose(x, y, yaw):
    turn = {"x": 0.0, "y": 1e-30, "z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    return {"position": {"x": x, "y": y, "z": 0.0}, "orientation": turn}


def covariant(part):
    return part | {"covariance": [0.0] * 36}


BARE = [pose(*row) for row in POSES.tolist()]
STAMPED = [{"header": header(), "pose": one} for one in BARE]
PATH = {"header": header(), "poses": STAMPED}
TWIST = covariant({"twist": {part: dict.fromkeys("xyz", 0.0) for part in ("linear", "angular")}})
TOPICS = {
    "Path": [PATH],
    "Path, repeated": [PATH, PATH],
    "Path whose poses have no frame": [
        PATH | {"poses": [{"header": header() | {"frame_id": ""}, "pose": one} for one in BARE]}
    ],
    "PoseArray": [{"header": header(), "poses": BARE}],
    "PoseStamped": STAMPED,
    "PoseWithCovarianceStamped": [{"header": header(), "pose": covariant({"pose": one})} for one in BARE],
    "Odometry": [
        {"header": header(), "child_frame_id": "base", "pose": covariant({"pose": one}), "twist": TWIST}
        for one in BARE
    ],
}


def leaves(value, name="field"):
    if isinstance(value, dict):
        return [leaf for key, item in value.items() for leaf in leaves(item, f"{name}.{key}")]
    if isinstance(value, list):
        return [leaf for index, item in enumerate(value) for leaf in leaves(item, f"{name}{index}")]
    return [(name, str(value))]


def as_yaml(messages, **style):
    return "".join(yaml.dump(message, sort_keys=False, **style) + "---\n" for message in messages)


def as_flow(messages):
    return as_yaml(messages, default_flow_style=True, width=math.inf)


def as_csv(messages, before=""):
    return "".join(before + ",".join(text for _, text in leaves(message)) + "\n" for message in messages)


def as_ros_1_csv(messages):
    return "%time," + ",".join(name for name, _ in leaves(messages[0])) + "\n" + as_csv(messages, "7,")


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize("write", [as_yaml, as_flow, as_csv, as_ros_1_csv])
def test_every_echo_gives_the_same_poses(read, topic, write):
    assert read(write(TOPICS[topic]), "echo.txt").poses == pytest.approx(POSES, abs=1e-12)


def test_ros_1_yaml(read):
    message = PATH | {"header": {"seq": 3, "stamp": {"secs": 1, "nsecs": 2}, "frame_id": "map"}}
    text = as_yaml([message]).replace("\n- ", "\n- \n  ").replace(":\n", ": \n")
    assert read(text, "echo.txt").poses == pytest.approx(POSES, abs=1e-12)
    assert read(as_yaml([STAMPED]), "poses.yaml").poses == pytest.approx(POSES, abs=1e-12)


@pytest.mark.parametrize("write", [as_yaml, as_csv])
def test_the_tools_notices_are_no_messages(read, write):
    notices = (
        "WARNING: topic [/plan] does not appear to be published yet\n"
        "A message was lost!!!\n\ttotal count change:1\n\ttotal count: 1---\n"
    )
    assert read(notices + write([PATH])).poses == pytest.approx(POSES, abs=1e-12)


@pytest.mark.parametrize("write", [as_yaml, as_flow, as_csv])
def test_an_echo_that_was_cut_off_names_the_flag(read, write):
    with pytest.raises(ValueError, match=r"line \d+: .* --full-length"):
        read(write([PATH | {"poses": [*STAMPED, "..."]}]))


@pytest.mark.parametrize("write", [as_yaml, as_csv, as_ros_1_csv])
def test_of_several_paths_none_is_chosen(read, write):
    with pytest.raises(ValueError, match=r"2 paths that differ; .* --once"):
        read(write([PATH, PATH | {"poses": STAMPED[::-1]}]))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (as_yaml([PATH | {"poses": []}]), "plan.txt", "it has no poses"),
        (as_yaml([PATH | {"poses": "<sequence type: PoseStamped, length: 3>"}]), "plan.txt", "no position.x"),
        (as_yaml([PATH]).rpartition("      w:")[0], "plan.yaml", "no orientation.w"),
        (as_csv([PATH]).rpartition(",")[0], "plan.csv", "32 cells are not a header and whole poses"),
        ("image: map.pgm\n", "map.yaml", "expected a ROS pose"),
        ("1,0,dock,5,6,0,2,0,0,1\n", "other.csv", "which of 10 columns"),
    ],
)
def test_a_broken_echo_names_the_cause(read, text, name, message):
    with pytest.raises(ValueError, match=message):
        read(text, name)


@pytest.mark.filterwarnings("ignore::collision_checker.io.InputWarning")
@pytest.mark.parametrize("write", [as_yaml, as_csv, as_ros_1_csv])
def test_a_damaged_echo_is_refused_or_gives_finite_poses(read, write):
    found = list(survivors(read, write([PATH]), 200))
    assert len(found) > 10 and all(len(path.lines) == len(path.poses) > 0 for path in found)
