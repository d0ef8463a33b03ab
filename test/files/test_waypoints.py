import math

import pytest
import yaml

from .test_echoes import BARE
from .test_path_files import POSES, survivors


def saved(poses, order=lambda z, w: [w, 0, 0, z], **style):
    waypoints = {
        f"waypoint{number}": {"pose": [x, y, 0], "orientation": order(math.sin(yaw / 2), math.cos(yaw / 2))}
        for number, (x, y, yaw) in enumerate(poses)
    }
    return yaml.dump({"waypoints": waypoints}, sort_keys=False, **style)


@pytest.mark.parametrize("name", ["waypoints.yaml", "waypoints"])
@pytest.mark.parametrize("flow", [False, None])
def test_the_panels_waypoints_are_read_in_the_order_of_the_file(read, name, flow):
    poses = POSES.tolist() * 4  # as text, waypoint10 sorts before waypoint2
    found = read(saved(poses, default_flow_style=flow), name)
    assert found.poses.ravel() == pytest.approx([value for pose in poses for value in pose])


def test_a_list_of_ros_poses_may_be_called_waypoints(read):
    assert read(yaml.dump({"waypoints": BARE}), "route.yaml").poses == pytest.approx(POSES)


def test_a_quaternion_in_the_other_order_is_refused_where_it_matters(read):
    text = saved(POSES.tolist(), lambda z, w: [0, 0, z, w])
    with pytest.raises(ValueError, match=r"line 13: .* \[w, x, y, z\]"):
        read(text, "route.yaml")
    assert read(text, "route.yaml", needs_yaws=False).poses[:, :2].tolist() == POSES[:, :2].tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("waypoints: {}", "it has no poses"),
        ("waypoints:\n  a: {pose: [1, 2, 0]}", r"line 2: 'a' has no orientation: \[w, x, y, z\]"),
        ("waypoints:\n  a: {pose: [1, 2], orientation: [1, 0, 0, 0]}", "'a' has no pose"),
        (saved(POSES.tolist()).replace("waypoint1", "waypoint0"), "'waypoint0' is given twice"),
    ],
)
def test_a_broken_file_names_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, "route.yaml")


def test_a_damaged_file_is_refused_or_gives_finite_poses(read):
    assert len(list(survivors(read, saved(POSES.tolist()), 200))) > 5
