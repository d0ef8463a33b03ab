"""Maps and costmaps, from topics and files."""

import itertools
import math
import signal

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from rclpy.duration import Duration

from collision_checker.io.maps import read_map
from collision_checker.msg import PathResult

from .harness import COLLISION, FREE, LATCHED, UNKNOWN
from .messages import SECOND, box, grid, grid_update, obstacle, obstacles

ROW = [(0.5, 1.5, 0), (9.5, 1.5, 0)]
_epochs = itertools.count(9000, -100)


def cells(**at_column):
    """10 x 3 free cells, with `c5=100` in column 5 of the middle row."""
    values = np.zeros((3, 10))
    for name, value in at_column.items():
        values[1, int(name[1:])] = value
    return values


@pytest.fixture(scope="module")
def running(start_node_for_module):
    pytest.importorskip("map_msgs.msg")
    return start_node_for_module(
        robot_radius=0.25,
        use_sim_time=True,
        check_rate=50,
        tf=True,
        sources=["map", "costmap"],
        map={"type": "map"},
        costmap={
            "type": "costmap",
            "unknown": "free",
            "outside": "free",
            "threshold": 99,
            "cell_shape": "center",
        },
    )


@pytest.fixture
def node(running):
    running.start = next(_epochs)
    running.set_clock(running.start)
    for topic in ("map", "costmap"):
        running.publish(topic, grid(cells()), LATCHED)
    assert running.plan(ROW).free
    return running


def test_a_map_blocks_by_its_cells_edges_its_unknown_cells_and_its_outside(node):
    node.publish("map", grid(cells(c2=64, c5=65, c8=-1)))
    hit, unknown = node.check_path(ROW), node.check_path(ROW[::-1])
    assert (hit.source, hit.obstacle, hit.point.x) == ("map", "map", pytest.approx(5))
    assert (unknown.reason_code, unknown.point.x) == (PathResult.REASON_UNKNOWN_CELL, pytest.approx(9))
    assert node.check_path([(1, 1, 0), (1, 9, 0)]).reason_code == PathResult.REASON_OUTSIDE_MAP


def test_each_source_has_its_own_choices(node):
    node.publish("costmap", grid(cells(c1=-1, c2=98, c5=99)[:, :7]))
    hit = node.check_path(ROW)
    assert (hit.source, hit.point.x) == ("costmap", pytest.approx(5.5))
    assert node.check_path([(x, 1.1, 0) for x, _, _ in ROW]).free


def test_a_maps_origin_may_have_a_yaw(node):
    node.publish("map", grid(cells(c5=100), origin=(0, 0, math.pi / 2)))
    assert node.check_path([(-1.5, 0.5, 0), (-1.5, 9.5, 0)]).point.y == pytest.approx(5)


def test_a_map_never_expires_and_a_costmap_lasts_five_seconds_from_its_last_update(node):
    node.publish("map", grid(cells(), stamp=2 * 10**9 * SECOND))
    assert node.set_clock(node.start + 4.9).free
    node.publish("costmap_updates", grid_update([[0]], 0, 0))
    node.check_path(ROW)
    assert node.set_clock(node.start + 9.8).free
    result = node.set_clock(node.start + 10)
    assert (result.reason_code, result.source) == (PathResult.REASON_STALE_DATA, "costmap")


def test_a_map_outlives_a_bags_loop(node):
    assert "source 'costmap': no data since the clock went back" in node.set_clock(node.start - 50).reason
    node.publish("costmap", grid(cells()))
    assert node.check_path(ROW).free


def test_updates_patch_the_costmap(node):
    node.publish("costmap_updates", grid_update([[0, 0, 0], [0, 0, 100]], 4, 0))
    node.publish("costmap_updates", grid_update([[100]], 8, 1))
    assert node.check_path(ROW).point.x == pytest.approx(6.5)
    node.publish("costmap_updates", grid_update([[0]], 6, 1))
    assert node.check_path(ROW).point.x == pytest.approx(8.5)


def test_an_update_that_overtakes_its_grid_is_not_lost(node):
    node.publish("costmap_updates", grid_update([[100]], 6, 1, stamp=node.start * SECOND))
    assert node.check_path(ROW).status == COLLISION
    node.publish("costmap", grid(cells(), stamp=(node.start - 1) * SECOND))
    assert node.check_path(ROW).status == COLLISION
    node.publish("costmap", grid(cells(), stamp=node.start * SECOND + 1))
    assert node.check_path(ROW).free


@pytest.mark.parametrize("update_is_newer", [False, True])
def test_an_unstamped_update_that_queues_beside_a_grid_hides_nothing(node, update_is_newer):
    update = grid_update([[100 * update_is_newer]], 6, 1)
    sends = [
        (node.publisher("costmap_updates", type(update)), update),
        (node.publisher("costmap", OccupancyGrid), grid(cells(c2=100, c6=100 * (not update_is_newer)))),
    ]
    node.freeze()
    for publisher, message in reversed(sends) if update_is_newer else sends:
        publisher.publish(message)
    node.process.send_signal(signal.SIGCONT)
    node.until(lambda: all(publisher.wait_for_all_acked(Duration(seconds=1)) for publisher, _ in sends))
    assert [node.check_path(way).point.x for way in (ROW, ROW[::-1])] == pytest.approx([2.5, 6.5])


def test_an_update_does_not_revive_a_grid_that_was_stale_when_it_came(node):
    node.publish("costmap", grid(cells(), stamp=(node.start - 600) * SECOND))
    node.check_path(ROW)
    node.publish("costmap_updates", grid_update([[0]], 0, 0))
    assert "always_send_full_costmap" in node.check_path(ROW).reason
    node.publish("costmap", grid(cells(), stamp=node.start * SECOND))
    assert node.check_path(ROW).free


def test_grids_do_not_pile_up_while_the_clock_is_silent(start_node):
    pytest.importorskip("map_msgs.msg")
    node = start_node(robot_radius=0.25, use_sim_time=True, sources=["costmap"], costmap={"type": "costmap"})

    def megabytes_after(updates):
        for _ in range(updates):
            node.publish("costmap_updates", grid_update([[100]], 5, 1))
        node.check_path(ROW)
        with open(f"/proc/{node.process.pid}/statm") as pages:
            return int(pages.read().split()[1]) * 4096 / 1e6

    node.publish("costmap", grid(np.zeros((1500, 1500))), LATCHED)
    before = megabytes_after(20)
    assert megabytes_after(100) - before < 50
    node.set_clock(1)
    assert node.check_path(ROW).status == COLLISION


def test_after_a_bad_update_only_a_whole_grid_will_do(node):
    node.publish("costmap_updates", grid_update([[100, 100]], 9, 1))
    node.publish("costmap_updates", grid_update([[0]], 0, 0))
    assert "not within its grid" in node.check_path(ROW).reason
    node.publish("costmap", grid(cells()))
    assert node.check_path(ROW).free


def short_of_cells():
    message = grid(cells())
    message.info.width = 11
    return message


@pytest.mark.parametrize("topic", ["map", "costmap"])
@pytest.mark.parametrize(
    "message",
    [short_of_cells(), grid(cells(), 0.0), grid(cells(), origin=(math.nan, 0, 0)), grid(cells(c0=-2))],
)
def test_a_bad_grid_is_unknown(node, topic, message):
    node.publish(topic, message)
    for _ in range(2):
        result = node.check_path(ROW)
        assert (result.reason_code, result.source) == (PathResult.REASON_BAD_DATA, topic)


def test_a_costmap_in_another_frame_stays_where_it_was_seen_and_a_map_follows_its_frame(node):
    node.set_transform("map", "floor", (1, 0, 0), node.start * SECOND)
    node.publish("costmap", grid(cells(c2=100), frame="floor"))
    node.publish("map", grid(cells(c6=100), origin=(-1, 0, 0), frame="floor"))
    assert [node.check_path(way).point.x for way in (ROW, ROW[::-1])] == pytest.approx([3.5, 7])
    node.set_transform("map", "floor", (1.125, 0, 0), node.start * SECOND + 1000)
    assert [node.check_path(way).point.x for way in (ROW, ROW[::-1])] == pytest.approx([3.5, 7.125])
    assert node.set_clock(node.start + 1).reason_code == PathResult.REASON_NO_TRANSFORM


@pytest.mark.parametrize("kind", ["map", "file"])
def test_a_pallet_comes_and_goes_in_the_depot_and_then_the_sensor_dies(start_node, shared_data, kind):
    file = shared_data / "nav2_maps/depot.yaml"
    depot = {"type": kind, "file": str(file)}
    node = start_node(
        robot_radius=0.3, use_sim_time=True, tf=True, sources=["depot", "obstacles"], depot=depot
    )
    values, resolution, (x, y, _) = read_map(file)
    node.set_clock(100)
    if kind == "map":
        node.publish("depot", grid(values, resolution, (x, y, 0)), LATCHED)
    node.set_transform("map", "base_link", (x + 5, y + 3, math.pi / 2), 100 * SECOND)

    def after_seeing(*seen):
        node.publish("obstacles", obstacles(*seen, frame="base_link", stamp=100 * SECOND))
        node.check_paths([])
        return node.result(lambda result: (result.obstacle == "pallet") == bool(seen) and result.status)

    node.plan([(x + 5, y + 3 + step / 40, math.pi / 2) for step in range(320)])
    results = [after_seeing(), after_seeing(obstacle(box(4, 0, 0.8, 1.2), id="pallet")), after_seeing()]
    results.append(node.set_clock(102.1))
    assert [result.status for result in results] == [FREE, COLLISION, FREE, UNKNOWN]
    assert [result.source for result in results] == ["depot", "obstacles", "depot", "obstacles"]
    assert results[1].travelled == pytest.approx(4 - 0.4 - 0.3, abs=1e-3)
