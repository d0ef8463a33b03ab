"""Obstacles from topics, and never FREE when unsure. The clock is simulated, so ages are exact."""

import itertools
import json
import math

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs import msg as geometry
from rclpy.serialization import serialize_message

from collision_checker.msg import ObstacleArray, PathResult

from .harness import BEST_EFFORT, COLLISION, FREE, LATCHED, UNKNOWN
from .messages import SECOND, box, header, obstacle, obstacles, path, polygon, ring

AISLE = [(0, 0, 0), (10, 0, 0)]
_epochs = itertools.count(9000, -100)


@pytest.fixture(scope="module")
def running(start_node_for_module):
    limits = {"max_polygons": 2000, "lifetime": 1.0}
    return start_node_for_module(robot_radius=0.25, use_sim_time=True, check_rate=50, obstacle_polygon=limits)


@pytest.fixture
def node(running):
    """Winding the clock back makes it forget. `node.start` is the time, and both sources say all clear."""
    running.start = next(_epochs)
    running.set_clock(running.start)
    running.publish("obstacles", obstacles())
    running.publish("obstacle_polygon", polygon([]))
    assert running.plan(AISLE).free
    return running


def test_a_source_that_goes_silent_is_reported_without_a_new_plan(node):
    assert node.set_clock(node.start + 1.9).data_age == pytest.approx(1.9)
    node.publish("obstacle_polygon", polygon([]))
    assert node.check_path(AISLE).free
    result = node.set_clock(node.start + 2.1)
    assert (result.status, result.reason_code, result.source) == (
        UNKNOWN,
        result.REASON_STALE_DATA,
        "obstacles",
    )
    assert "source 'obstacles'" in result.reason
    assert "stale" in node.check_paths([AISLE]).reason
    node.publish("obstacles", obstacles())
    assert node.result(status=FREE).data_age == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("offset", "code", "words"),
    [(-3, PathResult.REASON_STALE_DATA, "3.00 s old"), (1e6, PathResult.REASON_CLOCK, "use_sim_time")],
)
def test_age_runs_from_the_stamp(node, offset, code, words):
    node.publish("obstacles", obstacles(stamp=(node.start + offset) * SECOND))
    assert words in node.result(reason_code=code).reason
    node.publish("obstacles", obstacles())
    assert node.check_path(AISLE).free


FAR = obstacle(box(50, 50))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (obstacles(FAR, obstacle([(math.nan, 0)], id="ghost")), "'ghost'"),
        (obstacles(FAR, obstacle([], id="nothing")), "'nothing' has no points"),
        (obstacles(FAR, obstacle([(0, 9)], radius=-1)), "radius"),
        (obstacles(FAR, obstacle(box(0, 9), hole_starts=[2])), "hole_starts"),
        (obstacles(FAR, obstacle([(0, 9)], velocity=(math.inf, 0, 0))), "velocity"),
        (obstacles(FAR, obstacle([(0, 9)], track=[(0, 0, 9, 0), (-1, 1, 9, 0)])), "times must rise"),
        (obstacles(FAR, obstacle([(0, 9)], track=[(1, 0, 9, 0), (2, 1, 9, 0)])), "a track needs"),
        (obstacles(FAR, obstacle([(0, 9)], track=[(0, 0, 9, 0), (1.8e9, 1, 9, 0)])), "a track needs"),
        (obstacles(FAR, obstacle([(0, 9)], track=[(0, 0, 9, 0)])), "a track needs"),
        ((ObstacleArray, serialize_message(obstacles(FAR, FAR))[:-40]), "cut short"),
    ],
)
def test_one_bad_obstacle_spoils_its_source_until_good_data_comes(node, data, words):
    node.publish("obstacles", data)
    result = node.result(status=UNKNOWN)
    assert (result.reason_code, result.source) == (PathResult.REASON_BAD_DATA, "obstacles")
    assert words in result.reason
    assert node.check_path(AISLE).reason == result.reason
    node.publish("obstacles", obstacles(FAR))
    assert node.check_path(AISLE).free


def test_polygons_add_up_until_an_empty_one(node):
    for x in (7, 3):
        node.publish("obstacle_polygon", polygon(box(x, 0)))
    assert node.check_path(AISLE).point.x == pytest.approx(2.5)
    assert node.check_path(AISLE[::-1]).point.x == pytest.approx(7.5)
    assert node.check_path(AISLE).source == "obstacle_polygon"
    node.publish("obstacle_polygon", polygon([]))
    assert node.check_path(AISLE).clearance == math.inf


def test_a_polygon_lives_on_by_being_repeated_and_expiry_is_not_news(node):
    for x in (7, 3):
        node.publish("obstacle_polygon", polygon(box(x, 0)))
    node.check_path(AISLE)
    node.set_clock(node.start + 0.8)
    node.publish("obstacle_polygon", polygon(box(7, 0)))
    node.check_path(AISLE)
    assert node.set_clock(node.start + 1.2).point.x == pytest.approx(6.5)
    assert node.set_clock(node.start + 1.9).free
    node.publish("obstacles", obstacles())
    node.check_path(AISLE)
    result = node.set_clock(node.start + 2.9)
    assert (result.reason_code, result.source) == (PathResult.REASON_STALE_DATA, "obstacle_polygon")


def test_a_polygon_that_comes_past_its_lifetime_is_not_dropped(node):
    node.publish("obstacle_polygon", polygon(box(5, 0), stamp=(node.start - 1.5) * SECOND))
    assert node.check_path(AISLE).reason_code == PathResult.REASON_STALE_DATA
    node.publish("obstacle_polygon", polygon(box(5, 9)))
    assert node.check_path(AISLE).reason_code == PathResult.REASON_STALE_DATA


def test_an_older_all_clear_does_not_undo_newer_data(node):
    now, earlier = node.start * SECOND, (node.start - 0.5) * SECOND
    for message in (obstacles(obstacle(box(5, 0)), stamp=now), obstacles(stamp=earlier)):
        node.publish("obstacles", message)
        assert not node.check_path(AISLE).free
    node.publish("obstacles", obstacles(stamp=earlier + 1000))
    assert node.check_path(AISLE).free
    for message in (polygon(box(5, 0), stamp=now), polygon([], stamp=earlier)):
        node.publish("obstacle_polygon", message)
        assert node.check_path(AISLE).status == COLLISION


def test_a_good_polygon_does_not_excuse_a_bad_one(node):
    node.publish("obstacle_polygon", polygon([(math.nan, 0)]))
    node.publish("obstacle_polygon", polygon(box(0, 9)))
    assert node.check_path(AISLE).reason_code == PathResult.REASON_BAD_DATA
    assert node.set_clock(node.start + 1.1).free


def test_a_burst_of_polygons_is_kept_whole_up_to_the_cap(node):
    publisher = node.publisher("obstacle_polygon", geometry.PolygonStamped)
    for data in [serialize_message(polygon([(x, 9)])) for x in range(1999)]:
        publisher.publish(data)
    node.publish("obstacle_polygon", polygon([(1999, 9)]))
    assert list(node.check_paths([[(x, 9, 0)] for x in range(2000)]).status) == [COLLISION] * 2000
    node.publish("obstacle_polygon", polygon([(0, 20)]))
    node.publish("obstacle_polygon", polygon([(0, 9)]))
    assert "max_polygons" in node.check_path(AISLE).reason
    node.publish("obstacle_polygon", polygon([]))
    assert node.check_path(AISLE).free


def test_float32_far_from_the_origin_is_warned_of(node):
    node.publish("obstacle_polygon", polygon(box(0, 3.9e6)))
    node.until(lambda: "rounded to 0.25 m" in node.log)
    node.diagnostic("source obstacle_polygon", lambda status: status.level == DiagnosticStatus.WARN)


def test_a_bag_that_loops_back_starts_afresh(node):
    node.publish("obstacle_polygon", polygon(box(5, 0)))
    node.result(status=COLLISION)
    result = node.set_clock(node.start - 50)
    assert (result.reason_code, result.source) == (PathResult.REASON_NO_DATA, "obstacles")
    node.publish("obstacles", obstacles(stamp=(node.start - 50) * SECOND))
    node.publish("obstacle_polygon", polygon(box(5, 9)))
    assert node.check_path(AISLE).free


def test_a_clock_that_jumps_ahead_makes_data_stale(node):
    assert node.set_clock(node.start + 1e6).reason_code == PathResult.REASON_STALE_DATA


def test_nothing_is_free_before_the_clock_and_the_first_data(start_node):
    node = start_node(robot_radius=0.25, use_sim_time=True)
    assert node.plan(AISLE).reason_code == PathResult.REASON_CLOCK
    result = node.set_clock(5)
    assert (result.reason_code, "'obstacles'" in result.reason) == (PathResult.REASON_NO_DATA, True)
    node.publish("obstacles", obstacles())
    assert node.result(status=FREE).free


def test_data_sent_once_before_the_clocks_first_tick_is_kept(start_node):
    node = start_node(robot_radius=0.25, use_sim_time=True)
    node.publish("obstacles", obstacles(obstacle(box(3, 0)), stamp=50 * SECOND))
    for x in (7, 5):
        node.publish("obstacle_polygon", polygon(box(x, 0)))
    assert node.check_path(AISLE).reason_code == PathResult.REASON_CLOCK
    node.set_clock(50)
    assert [node.check_path(way).point.x for way in (AISLE, AISLE[::-1])] == pytest.approx([2.5, 7.5])


def test_polygons_of_a_dying_source_hold_until_it_is_stale(start_node):
    node = start_node(robot_radius=0.25, use_sim_time=True, check_rate=50)
    node.plan(AISLE)
    for time, y in [(10, 0), (10.3, 5)]:
        node.set_clock(time)
        node.publish("obstacle_polygon", polygon(box(5, y)))
        node.check_path(AISLE)
    assert [node.set_clock(time).status for time in (12.2, 12.4)] == [COLLISION, UNKNOWN]
    node.publish("obstacle_polygon", polygon(box(5, 5)))
    assert node.check_path(AISLE).free


@pytest.mark.parametrize("topic", ["obstacles", "plan"])
def test_a_publisher_of_another_qos_is_unknown_until_it_is_heard(start_node, topic):
    node = start_node(robot_radius=0.25, source_timeout=0)
    node.publish("obstacles", obstacles(obstacle(box(5, 5))))
    assert node.plan(AISLE).free
    blocked = obstacles(obstacle(box(5, 0))) if topic == "obstacles" else path([(5, 5, 0)])
    publisher = node.client.create_publisher(type(blocked), topic, BEST_EFFORT)
    assert "QoS" in node.result(free=False).reason
    node.until(lambda: publisher.publish(blocked) or node.result().status == COLLISION)


def test_listed_sources_of_every_qos_and_a_file_are_layers_of_one_scene(start_node, tmp_path):
    pillar = {"type": "Feature", "id": "pillar", "geometry": {"type": "Point", "coordinates": [9, 0]}}
    (tmp_path / "site.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [pillar]}))
    node = start_node(
        robot_radius=0.25,
        source_timeout=0,
        sources=["zones", "lidar", "camera", "site"],
        zones={"type": "obstacle_array", "topic": "keep_out", "qos": "latched"},
        lidar={"type": "obstacle_array"},
        camera={"type": "polygon", "required": False},
        site={"type": "file", "file": str(tmp_path / "site.geojson")},
    )
    result = node.plan(AISLE)
    assert (result.reason_code, result.source) == (PathResult.REASON_NO_DATA, "zones")
    assert "keep_out" in result.reason
    node.publish("keep_out", obstacles(obstacle(box(0, 9))), LATCHED)
    assert node.check_path(AISLE).source == "lidar"

    # Best effort, which a reliable subscriber would never hear.
    lidar = node.publisher("lidar", ObstacleArray, BEST_EFFORT)
    node.until(lambda: lidar.publish(obstacles(obstacle(box(5, 3), id="crate"))) or node.result().status)
    hits = node.check_paths([AISLE, [(5, 3, 0)], [(0, 9, 0)]], names=True)
    assert list(zip(hits.source, hits.obstacle)) == [("site", "pillar"), ("lidar", "crate"), ("zones", "0")]


def test_polygon_instances_replace_and_remove_by_id(start_node):
    if not hasattr(geometry, "PolygonInstanceStamped"):
        pytest.skip("this geometry_msgs has no PolygonInstanceStamped")
    node = start_node(
        robot_radius=0.25, source_timeout=0, sources=["seen"], seen={"type": "polygon_instance"}
    )

    def after(number, points, stamp=0):
        instance = geometry.PolygonInstance(polygon=ring(points), id=number)
        node.publish("seen", geometry.PolygonInstanceStamped(header=header(stamp=stamp), polygon=instance))
        result = node.check_path(AISLE)
        return result.status, result.obstacle

    assert after(7, box(7, 0)) == (COLLISION, "7")
    assert after(3, box(3, 0)) == (COLLISION, "3")
    assert after(3, box(3, 9)) == (COLLISION, "7")
    assert after(7, []) == (FREE, "3")
    assert after(4, [(math.nan, 0)]) == (UNKNOWN, "")
    assert after(3, box(3, 9)) == (UNKNOWN, "")
    assert after(4, box(3, 5)) == (FREE, "4")
    assert [after(4, box(3, y), stamp)[0] for y, stamp in [(0, 9), (5, 7), (5, 8)]] == [
        COLLISION,
        UNKNOWN,
        FREE,
    ]


def test_costmap_converter_as_it_really_arrives(start_node):
    converter = pytest.importorskip("costmap_converter_msgs.msg")
    node = start_node(
        robot_radius=0.25, use_sim_time=True, sources=["seen"], seen={"type": "costmap_converter"}
    )
    node.set_clock(1)
    shapes = [box(2, 5) + box(2, 5)[:1], [(4, 3), (6, 3)], [(5, -5)]]
    items = [converter.ObstacleMsg(polygon=ring(points)) for points in shapes]
    for frame in ("", "/map"):
        node.publish("seen", converter.ObstacleArrayMsg(header=header(frame), obstacles=items))
        result = node.check_path(AISLE)
        assert (result.free, result.obstacle, result.clearance) == (True, "1", pytest.approx(2.75, abs=1e-3))
    items[2].velocities.twist.linear.y = 0.5
    node.publish("seen", converter.ObstacleArrayMsg(obstacles=items))
    result = node.check_path(AISLE)
    assert (result.status, result.obstacle) == (COLLISION, "2")
    assert result.time == pytest.approx(10 - 0.25 / math.hypot(0.5, 0.5), abs=1e-2)
