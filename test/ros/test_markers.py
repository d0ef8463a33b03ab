import math

import numpy as np
import pytest
import shapely
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs.msg import Marker, MarkerArray

import collision_checker as cc
from collision_checker.monitor.verdict import Verdict
from collision_checker.ros import markers
from collision_checker.ros.markers import GREEN, GREY, RED, Markers
from collision_checker.ros.markers.encoding import Mark, encode_markers
from collision_checker.scene import advanced

ROBOT = cc.box(1.0, 0.6)
AISLE = np.array([(0.0, 0, 0), (4, 0, 0), (10, 0, 0)])
POST = cc.box(1, 1).at((6, 0, 0))
ELL = [(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)]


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
            Marker.LINE_STRIP: count >= 2,
            Marker.ARROW: count == 2,
            Marker.SPHERE_LIST: count > 0,
            Marker.TEXT_VIEW_FACING: count == 0 and marker.text.strip() and marker.text.isascii(),
        }[marker.type]


def points_of(marker):
    origin = (marker.pose.position.x, marker.pose.position.y)
    return np.reshape([(point.x, point.y) for point in marker.points], (-1, 2)) + origin


def colour_of(marker):
    return pytest.approx((marker.color.r, marker.color.g, marker.color.b, marker.color.a))


def checked(obstacles, poses=AISLE, **options):
    scene = obstacles if isinstance(obstacles, cc.Scene) else cc.Scene(obstacles)
    result = cc.Checker(scene, ROBOT).check_path(poses, clearance=True, **options)
    told = {name: getattr(result, name) for name in ("status", "proved", "reason", "clearance")}
    return Verdict(**told, scene=scene, footprint=ROBOT, poses=np.asarray(poses, float), result=result)


def drawn(verdict, by=None):
    """Each namespace's markers, as a subscriber gets them."""
    array = deserialize_message((by or Markers("map", 5.0)).encode(verdict), MarkerArray)
    assert_valid_in_rviz(array)
    names = {marker.ns for marker in array.markers[1:]}
    return {name: [marker for marker in array.markers if marker.ns == name] for name in names}


def lines_of(marker):
    return shapely.multilinestrings(points_of(marker).reshape(-1, 2, 2))


def assert_traces(marker, *regions, within=1e-9):
    outlines = shapely.union_all([region.boundary for region in regions])
    assert outlines.buffer(within + 1e-6).covers(lines_of(marker))
    assert lines_of(marker).buffer(within + 1e-6).covers(outlines)


@pytest.mark.parametrize("padding", range(9))
def test_the_bytes_are_a_marker_array_at_every_alignment(padding):
    name = "n" * padding
    mark = Mark(
        name, Marker.LINE_STRIP, (0.5, 0.25, 1, 0.75), (1, 2, 3), [(4, 5), (6, 7)], (8, 9, 10), "t" * padding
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


def test_a_blocked_path_turns_red_at_first_contact():
    seen = drawn(checked([POST]))
    before, after = seen["path"]
    assert (colour_of(before), colour_of(after)) == (GREEN, RED)
    assert points_of(before) == pytest.approx(np.array([(0, 0), (4, 0), (5, 0)]), abs=1e-3)
    assert points_of(after) == pytest.approx(np.array([(5, 0), (10, 0)]), abs=1e-3)

    body, point, normal = seen["contact"]
    assert_traces(body, shapely.box(4.5, -0.3, 5.5, 0.3), within=1e-3)
    assert points_of(point)[0, 0] == pytest.approx(5.5)
    assert points_of(normal) - points_of(point) == pytest.approx(np.array([(0, 0), (0.5, 0)]))
    assert_traces(seen["footprint"][0], shapely.box(-0.5, -0.3, 0.5, 0.3))
    assert seen["verdict"][0].text.startswith("COLLISION")
    assert "closest_approach" not in seen


def test_a_free_path_shows_its_closest_approach():
    seen = drawn(checked([cc.circle(0.2, (6, 1))]))
    assert [colour_of(marker) for marker in seen["path"]] == [GREEN]
    body, _, gap = seen["closest_approach"]
    assert points_of(gap) == pytest.approx(np.array([(6, 0.3), (6, 0.8)]), abs=0.04)
    assert lines_of(body).distance(shapely.Point(points_of(gap)[0])) < 2e-3
    assert "contact" not in seen


def test_only_a_proved_path_is_green():
    seen = drawn(checked([POST], mode="sampled"))
    assert [colour_of(marker) for marker in seen["path"]] == [GREY]
    assert "not proved" in seen["verdict"][0].text


@pytest.mark.parametrize(
    "poses", [None, np.empty((0, 3)), [(1, 2, 0)], [(0, 0, 0), (math.nan, 0, 0), (1e300, 0, 0), (3, 0, 0)]]
)
@pytest.mark.parametrize("scene", [None, cc.Scene([]), cc.Scene([POST])])
def test_an_unknown_verdict_is_grey_and_says_why(scene, poses):
    reason = "source 'Förderband\0' has gone silent " + "x" * 10_000
    seen = drawn(
        Verdict(
            reason=reason,
            scene=scene,
            footprint=ROBOT,
            poses=None if poses is None else np.array(poses, float),
        )
    )
    assert all(colour_of(marker) == GREY for marker in seen.get("path", []))
    assert (
        seen["verdict"][0].text.replace("\n", " ").startswith("UNKNOWN: source 'F?rderband?' has gone silent")
    )
    assert len(seen["verdict"][0].text) < 250
    assert ("obstacles" in seen) == bool(scene is not None and len(scene))


@pytest.mark.parametrize("poses", [[(6, 0, 0)], [(6, 0, 0), (6, 0, 0)], [(0, 0, 0)]])
@pytest.mark.parametrize("obstacles", [[], [POST], [cc.box(99, 99)], [cc.circle(0, (6, 0))]])
def test_paths_that_go_nowhere_are_valid(obstacles, poses):
    verdict = checked(obstacles, poses)
    assert ("contact" in drawn(verdict)) == (verdict.result.status == cc.Status.COLLISION)


HOLED = ([(0, 0), (6, 0), (6, 6), (0, 6)], [[(2, 2), (4, 2), (4, 4), (2, 4)]])


@pytest.mark.parametrize(
    ("shape", "region"),
    [
        (cc.polygon(ELL), shapely.Polygon(ELL)),
        (cc.polygon(*HOLED), shapely.Polygon(*HOLED)),
        (cc.circle(1, (2, 3)), shapely.Point(2, 3).buffer(1)),
        (cc.polygon([(2, 3)] * 3, radius=1), shapely.Point(2, 3).buffer(1)),
        (cc.capsule((1, 1), (3, 4), 0.5), shapely.LineString([(1, 1), (3, 4)]).buffer(0.5)),
        (cc.polygon(ELL[:3], radius=0.5), shapely.Polygon(ELL[:3]).buffer(0.5)),
        (cc.polygon([ELL[0], *ELL[2::-1]], radius=0.5), shapely.Polygon(ELL[:3]).buffer(0.5)),
    ],
)
def test_an_obstacle_is_drawn_as_its_outline(shape, region):
    far = shapely.box(20, 20, 21, 21)
    assert_traces(drawn(checked([shape, far]))["obstacles"][0], region, far, within=0.01)


@pytest.mark.parametrize(
    ("shape", "core"),
    [
        (cc.polygon(ELL, radius=0.3), shapely.Polygon(ELL)),
        (cc.polygon(*HOLED, radius=0.3), shapely.Polygon(*HOLED)),
        (cc.polyline(ELL, 0.3), shapely.LineString(ELL)),
    ],
)
def test_a_rounded_concave_obstacle_has_all_its_outline_and_nothing_outside(shape, core):
    lines = lines_of(drawn(checked([shape]))["obstacles"][0])
    assert lines.buffer(0.01).covers(core.buffer(0.3).boundary)
    assert core.buffer(0.31).covers(lines)


@pytest.mark.parametrize("cell_shape", ["square", "center"])
def test_a_map_is_drawn_as_it_is_checked(cell_shape):
    scene = cc.Scene.from_grid([[0, 100]], 1.0, (2, 3, 0), outside="free", cell_shape=cell_shape)
    lines = lines_of(drawn(checked(scene))["map"][0])
    assert lines.length > 0
    assert lines.bounds == pytest.approx((3, 3, 4, 4) if cell_shape == "square" else (3.5,) * 4, abs=0.02)


def test_both_bodies_are_shown_at_contact_with_a_mover():
    forklift = cc.drifting(cc.box(1, 1).at((6, -8, 0)), (0, 1, 0))
    walker = cc.moving(cc.box(1, 1), [0, 4], [(0, 5, 0), (4, 5, 0)], after="vanish")
    gone = cc.moving(cc.box(1, 1), [0, 1], [(9, 9, 0), (9, 9, 0)], after="vanish")
    scene = advanced(cc.Scene([cc.circle(1, (0, 9))]) + cc.Scene([walker, forklift, gone]), 2.0)
    seen = drawn(checked(scene, times=[0, 4, 10.0]))
    assert_traces(seen["movers"][0], shapely.box(5.5, -6.5, 6.5, -5.5), shapely.box(1.5, 4.5, 2.5, 5.5))
    tracks = shapely.MultiLineString([[(6, -6), (6, -0.8)], [(2, 5), (4, 5)]])
    assert lines_of(seen["tracks"][0]).intersection(tracks.buffer(1e-3)).length == pytest.approx(
        7.2, abs=0.01
    )
    bodies = shapely.box(4.7, -0.3, 5.7, 0.3), shapely.box(5.5, -1.3, 6.5, -0.3)
    assert_traces(seen["contact"][0], *bodies, within=1e-3)


def test_points_far_from_the_origin_survive_float32():
    place = np.array([500_000.0, 3_900_000.0, 0])
    marker = drawn(checked([POST.at(place)], AISLE + place))["obstacles"][0]
    assert max(abs(value) for point in marker.points for value in (point.x, point.y)) < 1000
    assert points_of(marker).min(axis=0) - place[:2] == pytest.approx((5.5, -0.5))


def test_a_large_world_is_bounded_and_drawn_where_it_matters():
    rng = np.random.default_rng(0)
    speckle = cc.Scene.from_grid(100 * (rng.random((600, 600)) < 0.1), 0.5, (-100, 1, 0), outside="free")
    centres = rng.uniform((-100, -300), (200, -1), (20_000, 2))
    discs = cc.Scene.from_arrays(centres, np.arange(20_001), radii=0.2)
    crowd = cc.Scene([cc.drifting(cc.circle(0.2, centre), (0, -1, 0)) for centre in centres[:300]])
    scene, painter = speckle + discs + crowd, Markers("map", 5.0)
    for x in (0, 150):
        poses = np.linspace((x, 0, 0), (x + 1, 0, 0), 20_000)
        verdict = checked(
            scene + cc.Scene([POST.at((x - 4.2, 0, 0))]), poses, times=np.linspace(0, 1, 20_000)
        )
        assert len(painter.encode(verdict)) < 1_200_000
        seen = drawn(verdict, painter)
        assert sum(len(marker.points) for marker in seen["path"]) <= 2 * markers.MAX_PATH_POINTS
        for name in ("map", "obstacles"):
            distances = np.hypot(*(points_of(seen[name][0]) - (x, 0)).T)
            assert 1000 < len(distances) <= 2 * markers.MAX_SEGMENTS
            assert distances.max() < 100


def test_a_changed_layer_is_drawn_anew():
    painter = Markers("map", 5.0)
    for y in range(2, 12):
        marker = drawn(checked([POST.at((0, y, 0))]), painter)["obstacles"][0]
        assert_traces(marker, shapely.box(5.5, y - 0.5, 6.5, y + 0.5))
