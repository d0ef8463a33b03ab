"""Age, order, loss and second speakers, whatever the middleware tells of them."""

import numpy as np
import pytest

from collision_checker import Status
from collision_checker.monitor.faults import Code
from collision_checker.monitor.sources import obstacle_arrays

from . import wire
from .bench import AISLE, Bench
from .world import SECOND, TICK, Pose

POST = (5 + 0j, 0.1, 0j)


def bench_on_the_aisle(**given):
    bench = Bench(**given)
    bench.plan(AISLE)
    return bench


@pytest.mark.parametrize("lead", [0.9, 0.0, None])
def test_a_source_that_dies_is_stale_a_timeout_after_its_last_message(lead):
    bench = bench_on_the_aisle(source_timeout=0.3)
    bench.see(lead=lead)
    bench.wait(0.29)
    assert bench.verdict().free
    bench.wait(0.02)
    assert "past obstacles.timeout of 0.3 s" in bench.verdict().reason


@pytest.mark.parametrize("told", ["since_sent", "since_received"])
@pytest.mark.parametrize("lead", [0.9, None])
def test_a_message_that_has_waited_is_as_old_as_the_middleware_says(told, lead):
    bench = bench_on_the_aisle()
    bench.see(lead=lead, **{told: 4 * SECOND})
    assert (bench.verdict().reason_code, bench.verdict().data_age) == (Code.STALE_DATA, 4)


def test_a_clock_that_is_ahead_hides_no_stall():
    bench = bench_on_the_aisle(source_timeout=0.3)
    bench.see(lead=0.9, since_sent=-9 * TICK)
    bench.wait(1.1)
    bench.see(lead=-0.1, since_sent=TICK)
    assert bench.verdict().data_age == pytest.approx(1.0)


def test_what_a_clock_that_is_ahead_has_stamped_is_placed_where_the_robot_was():
    bench = bench_on_the_aisle()
    for step in range(12):
        bench.place(robot=step / 10)
        if step == 1:
            bench.see((2 + 0j, 0.1, 0j), frame="base_link", lead=0.9)
        bench.wait(0.1)
    assert bench.verdict().point[0] == pytest.approx(2.0)


@pytest.mark.parametrize(("lag", "since_sent"), [(0.4, 0), (0.6, -5 * TICK)])
def test_a_slow_sensor_on_a_clock_that_is_ahead_is_placed_by_its_stamp(lag, since_sent):
    bench = bench_on_the_aisle()
    for step in range(11):
        bench.wait(0.1)
        links = [("map", "odom", Pose()), ("odom", "base_link", Pose(step / 10))]
        bench.send("/tf", wire.transforms(bench.now + 5 * TICK, links), since_sent=since_sent)
    bench.see((2 + 0j, 0.1, 0j), frame="base_link", lead=0.5 - lag, since_sent=since_sent)
    assert bench.verdict().point[0] == pytest.approx(2.9 - lag)


def test_data_in_the_map_does_not_wait_for_a_localiser_that_stamps_ahead():
    bench = Bench(global_frame="odom")
    bench.plan(AISLE, frame="odom")
    for _ in range(7):
        bench.send("/tf", wire.transforms(bench.now + SECOND, [("map", "odom", Pose())]))
        bench.wait(0.2)
    bench.see(POST)
    assert bench.verdict().status == Status.COLLISION


def test_what_the_robot_saw_before_the_clock_went_back_is_not_placed_where_it_is_now():
    bench = bench_on_the_aisle()
    bench.verdict()
    bench.wait(-5)
    bench.place()
    bench.see(frame="base_link", lead=None, since_sent=TICK)
    assert bench.verdict().reason_code == Code.NO_TRANSFORM


def test_frames_that_make_a_loop_are_no_internal_error():
    bench = Bench(from_robot=True)
    bench.send(
        "/tf_static", wire.transforms(0, [("foot", "base_link", Pose()), ("base_link", "foot", Pose())])
    )
    bench.see()
    bench.plan(AISLE, frame="odom")
    assert bench.verdict().reason_code == Code.NO_TRANSFORM


def test_one_of_two_sensors_on_a_topic_is_missed_when_it_dies():
    bench = bench_on_the_aisle(sources=["scan"], source_timeout=0.5, **{"scan.type": "scan"})
    reasons = []
    for step in range(10):
        bench.wait(0.1)
        bench.place()
        for frame in ["base_link", "odom"][step > 1 :]:
            bench.send("scan", wire.scan(bench.now, frame, [5.0], 1.0, 0.0))
        reasons.append(bench.verdict().reason)
    assert reasons[:7] == [""] * 7 and "in the frame 'base_link' its data is stale" in reasons[-1]


def test_a_second_publisher_of_the_footprint_is_noticed():
    bench = bench_on_the_aisle(footprint_topic="outline")
    bench.monitor.set_publishers("outline", 2)
    bench.see()
    for sequence in (7, 1):
        bench.send("outline", wire.polygon(0, "base_link", [1j, -1j, 1 + 0j]), sequence=sequence)
    assert "'footprint_topic': two publishers" in bench.verdict().reason


@pytest.mark.parametrize("lead", [None, 9 * TICK, 0])
def test_a_localiser_that_dies_is_missed_however_it_stamps(lead):
    bench = bench_on_the_aisle(from_robot=True)
    codes = []
    for step in range(8):
        links = [("map", "odom", Pose(), 0 if lead is None else bench.now + lead)] * (step < 2)
        bench.send("/tf", wire.transforms(bench.now, [*links, ("odom", "base_link", Pose())]))
        bench.see()
        codes.append(bench.verdict().reason_code)
        bench.wait(0.1)
    assert codes == [0] * 5 + [Code.NO_TRANSFORM] * 3


def test_a_frame_that_gets_a_new_parent_is_not_blended_between_the_two():
    bench = bench_on_the_aisle()
    bench.place(odom=4j)
    bench.send("/tf", wire.transforms(bench.now, [("map", "pallet", Pose(5 + 0j))]))
    bench.wait(0.2)
    bench.place(odom=4j)
    bench.send("/tf", wire.transforms(bench.now, [("odom", "pallet", Pose(5 - 4j))]))
    bench.see((0j, 0.1, 0j), frame="pallet", lead=-0.1)
    assert bench.verdict().point[:2] == pytest.approx((4.9, 0), abs=1e-3)


def test_a_replaced_message_is_never_read(monkeypatch):
    bench, sizes, decode = bench_on_the_aisle(), [], obstacle_arrays.decode_obstacles
    monkeypatch.setattr(obstacle_arrays, "decode_obstacles", lambda d: sizes.append(len(d)) or decode(d))
    for _ in range(20):
        bench.wait(0.01)
        bench.see()
    bench.see(POST)
    assert (bench.verdict().status, len(sizes)) == (Status.COLLISION, 1)


def test_a_fast_source_is_not_starved_by_a_late_transform():
    bench, ages = bench_on_the_aisle(), []
    for _ in range(300):
        bench.wait(0.005)
        links = [("map", "odom", Pose()), ("odom", "base_link", Pose())]
        bench.send("/tf", wire.transforms(bench.now - 2 * TICK, links))
        bench.see(frame="base_link")
        ages.append(bench.verdict().data_age if bench.verdict().free else np.inf)
    assert max(ages[50:]) < 0.41


def test_without_numbers_a_silent_publisher_stops_nothing_and_one_that_speaks_hides_nothing():
    bench = bench_on_the_aisle(source_timeout=0.5)
    bench.monitor.set_publishers("obstacles", 2)
    statuses = []
    for step in range(1, 21):
        bench.wait(0.1)
        if step == 10:
            bench.see(POST, sent=2 * step - 1)
        bench.see(sent=2 * step)
        statuses.append(bench.verdict().status)
    assert statuses[6:] == [Status.FREE] * 3 + [Status.COLLISION] * 6 + [Status.FREE] * 5


@pytest.mark.parametrize("other", [{"lead": -0.15}, {"frame": "odom"}])
def test_stamps_or_frames_that_interleave_show_two_publishers_in_a_bag(other):
    bench = bench_on_the_aisle()
    for _ in range(3):
        bench.wait(0.1)
        bench.place()
        bench.see(POST, **other)
        bench.see()
    assert "two publishers" in bench.verdict().reason


def test_without_numbers_polygons_from_before_the_start_are_waited_for():
    bench = bench_on_the_aisle(source_timeout=1.0)
    bench.verdict()
    for sent, is_free in [(1, False), (2, True)]:
        for _ in range(6):  # one long wait would be a stall
            bench.wait(0.1)
            bench.verdict()
        bench.send("obstacle_polygon", wire.polygon(bench.now, "map", [9j]), sent=sent)
        assert bench.verdict().free == is_free


@pytest.mark.parametrize(("age", "is_free"), [(0, True), (2, False)])
def test_without_numbers_updates_need_a_grid_from_after_the_start(age, is_free):
    bench = bench_on_the_aisle(sources=["grid"], **{"grid.type": "costmap", "grid.outside": "free"})
    cells = np.zeros((2, 2), np.int8)
    bench.send("grid", wire.grid(bench.now - age * SECOND, "map", cells, 1, 0j), sent=1)
    bench.verdict()
    bench.wait(0.5)
    bench.send("grid_updates", wire.grid_update(bench.now, "map", cells, 0, 0), sent=2)
    assert bench.verdict().free == is_free
    bench.wait(20)
    bench.send("grid_updates", wire.grid_update(bench.now, "map", cells, 0, 0), sent=3)
    assert not bench.verdict().free


def test_a_warning_ends_with_its_cause():
    bench, warnings = bench_on_the_aisle(), []
    for x in (4e6, 9):
        bench.send("obstacle_polygon", wire.polygon(bench.now, "map", [complex(x, 9)]))
        bench.verdict()
        warnings.append(bench.monitor.sources[1].decoder.warning)
    assert "float32" in warnings[0] and not warnings[1]
