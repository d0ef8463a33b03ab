"""Pictures as RViz gets them. test/test_picture.py tests what they show."""

import math
import threading

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs.msg import Marker, MarkerArray

import collision_checker as cc
from collision_checker.monitor.verdict import Verdict
from collision_checker.picture.marks import AMBER, GREEN, rgba
from collision_checker.ros.markers import Markers
from collision_checker.ros.markers.encoding import Fields, encode_markers

from ..test_picture import AISLE, POST, ROBOT, checked


def assert_valid_in_rviz(array, frame="map"):
    """The conditions under which RViz's marker displays warn, fail or show nothing."""
    clear, *added = array.markers
    assert (clear.action, clear.ns) == (Marker.DELETEALL, "")
    assert len({(marker.ns, marker.id) for marker in array.markers}) == len(array.markers)
    for marker in added:
        turn, scale, count = marker.pose.orientation, marker.scale, len(marker.points)
        assert (marker.action, marker.header.frame_id) == (Marker.ADD, frame)
        assert math.hypot(turn.x, turn.y, turn.z, turn.w) == 1
        assert min(scale.x, scale.y, scale.z, marker.color.a, marker.lifetime.sec) > 0
        assert np.isfinite(
            np.float32([*points_of(marker).ravel(), marker.pose.position.x, marker.pose.position.y])
        ).all()
        assert {
            Marker.LINE_LIST: count > 0 and count % 2 == 0,
            Marker.TRIANGLE_LIST: count > 0 and count % 3 == 0 and len(marker.colors) == count // 3,
            Marker.TEXT_VIEW_FACING: count == 0 and marker.text.strip() and marker.text.isascii(),
        }[marker.type]
        if marker.type == Marker.TRIANGLE_LIST:  # clockwise triangles are black, and translucent ones blotch
            corners = points_of(marker).reshape(-1, 3, 2) @ (1, 1j)
            sides = corners[:, 1:] - corners[:, :1]
            assert ((sides[:, 0].conj() * sides[:, 1]).imag > -1e-9).all() and marker.color.a == 1


def points_of(marker):
    origin = (marker.pose.position.x, marker.pose.position.y)
    return np.reshape([(point.x, point.y) for point in marker.points], (-1, 2)) + origin


def colour_of(marker):
    return pytest.approx((marker.color.r, marker.color.g, marker.color.b, marker.color.a))


def drawn(verdict):
    """Each namespace's markers, as a subscriber gets them."""
    array = deserialize_message(Markers("map", 5.0, threading.Lock()).encode(verdict), MarkerArray)
    assert_valid_in_rviz(array)
    names = {marker.ns for marker in array.markers[1:]}
    return {name: [marker for marker in array.markers if marker.ns == name] for name in names}


@pytest.mark.parametrize("padding", range(9))
def test_the_bytes_are_a_marker_array_at_every_alignment(padding):
    name = "n" * padding
    mark = Fields(
        name, Marker.LINE_STRIP, (0.5, 0.25, 1, 0.75), (1, 2, 3), (8, 9, 10), [(4, 5), (6, 7)], "t" * padding
    )
    data = encode_markers([mark, mark._replace(points=())], "f" * padding, 3)
    array = deserialize_message(data, MarkerArray)
    _, full, empty = array.markers
    assert (full.ns, full.text, full.header.frame_id) == (name, "t" * padding, "f" * padding)
    assert (full.type, full.lifetime.sec, full.scale.z, full.pose.position.z) == (Marker.LINE_STRIP, 3, 3, 10)
    assert colour_of(full) == mark.colour
    assert points_of(full).tolist() == [[12, 14], [14, 16]]
    assert (len(empty.points), empty.text) == (0, full.text)
    assert 0 <= len(serialize_message(array)) - len(data) < 4


def test_the_released_namespaces_are_still_drawn():
    grid, mover = cc.Scene.from_grid([[100]], 1.0, (0, 5, 0), outside="free"), cc.drifting(POST, (0, 1, 0))
    scene = grid + cc.Scene([POST, mover])
    always = {"verdict", "path", "footprint", "map", "obstacles", "movers", "tracks"}
    assert always | {"contact"} <= set(drawn(checked(scene, times=[0, 4, 10.0])))
    assert always | {"closest_approach"} <= set(drawn(checked(scene, AISLE[:2], times=[0, 4.0])))


def test_drawing_waits_while_a_verdict_is_made():
    deciding = threading.Lock()
    drawing = threading.Thread(target=Markers("map", 5.0, deciding).encode, args=[checked([POST])])
    drawn(checked([POST]))  # so that nothing is left to compile
    with deciding:
        drawing.start()
        drawing.join(0.3)
        assert drawing.is_alive()
    drawing.join()


@pytest.mark.parametrize(
    "poses", [None, np.empty((0, 3)), [(1, 2, 0)], [(0, 0, 0), (math.nan, 0, 0), (1e300, 0, 0), (3, 0, 0)]]
)
@pytest.mark.parametrize("scene", [None, cc.Scene([]), cc.Scene([POST])])
def test_an_unknown_verdict_is_a_warning_that_says_why(scene, poses):
    reason = "source 'Förderband\0' has gone silent " + "x" * 10_000
    seen = drawn(
        Verdict(
            reason=reason,
            scene=scene,
            footprint=ROBOT,
            poses=None if poses is None else np.array(poses, float),
        )
    )
    assert all(colour_of(marker) != rgba(GREEN) for markers in seen.values() for marker in markers)
    *_, plate, _, _, words = seen["verdict"]
    assert colour_of(plate) == rgba(AMBER) and len(words.text) < 250
    assert words.text.replace("\n", " ").startswith("UNKNOWN source 'F?rderband")
    assert ("obstacles" in seen) == bool(scene is not None and len(scene))


@pytest.mark.parametrize("poses", [[(6, 0, 0)], [(6, 0, 0), (6, 0, 0)], [(0, 0, 0)]])
@pytest.mark.parametrize("obstacles", [[], [POST], [cc.box(99, 99)], [cc.circle(0, (6, 0))]])
def test_paths_that_go_nowhere_are_valid(obstacles, poses):
    verdict = checked(obstacles, poses)
    assert ("contact" in drawn(verdict)) == (verdict.result.status == cc.Status.COLLISION)


def test_points_far_from_the_origin_survive_float32():
    place = np.array([500_000.0, 3_900_000.0, 0])
    marker = drawn(checked([POST.at(place)], AISLE + place))["obstacles"][0]
    assert max(abs(value) for point in marker.points for value in (point.x, point.y)) < 1000
    assert points_of(marker).min(axis=0) - place[:2] == pytest.approx((5.5, -0.5))
