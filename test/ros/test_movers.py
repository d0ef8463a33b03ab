"""Moving obstacles, and where a path's times come from. The clock is simulated, so times are exact."""

import itertools
import math

import pytest

from collision_checker.msg import PathResult

from .harness import COLLISION, FREE
from .messages import SECOND, box, obstacle, obstacles, path

AISLE = [(0, 0, 0), (10, 0, 0)]
# Its near side reaches the robot's lane after 9.25 s, and its far side leaves it after 10.75 s.
FORKLIFT = box(5, -10)
_epochs = itertools.count(9000, -100)


@pytest.fixture(scope="module")
def running(start_node_for_module):
    square = str([list(point) for point in box(0, 0, 0.5)])
    return start_node_for_module(footprint=square, use_sim_time=True, check_rate=50, source_timeout=0)


@pytest.fixture
def node(running):
    running.start = next(_epochs)
    running.at = lambda seconds: round((running.start + seconds) * SECOND)
    running.set_clock(running.start)
    shelf, forklift = obstacle(box(0, 20), id="shelf"), obstacle(FORKLIFT, velocity=(0, 1, 0), id="forklift")
    running.publish("obstacles", obstacles(forklift, shelf, stamp=running.at(0)))
    return running


def test_the_same_path_is_blocked_at_one_speed_and_free_at_another(node):
    result = node.plan(AISLE)
    assert (result.obstacle, result.timing, result.time) == (
        "forklift",
        "nominal",
        pytest.approx(9.25, abs=1e-3),
    )
    assert node.check_path(AISLE, nominal_speed=2.0).free
    assert node.check_path([(0, 20, 0)]).obstacle == "shelf"


def test_obstacles_are_advanced_from_their_stamp(node):
    node.plan(AISLE)
    assert node.set_clock(node.start + 0.5).time == pytest.approx(8.75, abs=1e-3)
    assert node.set_clock(node.start + 5).free


def test_a_fast_obstacle_is_caught_between_two_poses(node):
    node.publish("obstacles", obstacles(obstacle([(5, -1000)], velocity=(0, 100, 0))))
    assert node.check_path(AISLE).time == pytest.approx(9.9975, abs=1e-3)


def test_a_track_replaces_the_velocity_and_is_continued(node):
    track = [(0, 7, -10, 1), (2, 7, -10, 1), (4, 7, -7.5, 1)]
    node.publish("obstacles", obstacles(obstacle(FORKLIFT, velocity=(9, 9, 9), track=track)))
    assert node.check_path(AISLE).time == pytest.approx(2 + 9.25 / 1.25, abs=1e-3)


def test_a_track_turns_the_obstacle_about_its_own_point(node):
    gate = obstacle([(5, -1), (5, -4)], track=[(0, 5, -1, 0), (5, 5, -1, math.pi / 2)])
    node.publish("obstacles", obstacles(gate))
    assert node.check_path(AISLE).status == COLLISION
    assert node.check_path(AISLE, nominal_speed=2.0).free


def test_growth_widens_an_obstacle_as_it_ages(node):
    node.publish("obstacles", obstacles(obstacle([(5, 3)], growth=0.1)))
    assert node.check_path(AISLE).free
    node.set_clock(node.start + 20)
    assert node.check_path(AISLE).status == COLLISION


def test_turns_take_time_at_the_nominal_turn_rate(node):
    node.publish("obstacles", obstacles(obstacle(box(2, 3))))
    corner = [(0, 0, 0), (2, 0, 0), (2, 9, 0)]
    result = node.check_path(corner, heading="tangent", nominal_turn_rate=0.5)
    assert result.time == pytest.approx(4 + math.pi + 4.5, abs=1e-3)


@pytest.mark.parametrize(
    ("seconds", "timing", "time"),
    [
        ((0, 5), "stamps", None),
        ((8.5, 11.5), "stamps", 9.775),
        ((-10, 30), "stamps", 9.25),
        ((0, 0), "nominal", 9.25),
        ((0, 1e-4), "nominal", 9.25),
        ((5, 0), "nominal", 9.25),
        ((-9, -4), "nominal", 9.25),
    ],
)
def test_stamps_time_a_path_only_if_they_describe_a_drive(node, seconds, timing, time):
    result = node.check_path(path(AISLE, stamps=[node.at(second) for second in seconds]))
    assert (result.timing, result.free) == (timing, time is None)
    assert time is None or result.time == pytest.approx(time, abs=1e-3)


def test_stamps_from_zero_count_from_now_and_may_wait_in_place(node):
    waiting = path([(0, 0, 0), (4, 0, 0), (4, 0, 0), (10, 0, 0)], stamps=[s * SECOND for s in (0, 8, 12, 24)])
    result = node.check_path(waiting)
    assert (result.timing, result.clearance) == ("stamps", pytest.approx(0.25, abs=1e-3))


def test_a_drive_stamped_by_another_clock_is_unknown(node):
    assert "use_sim_time" in node.check_path(path(AISLE, stamps=[node.at(1e9), node.at(1e9 + 20)])).reason
    only_the_goal = node.check_path(path(AISLE, stamps=[0, node.at(1e9)]))
    assert (only_the_goal.timing, only_the_goal.status) == ("nominal", COLLISION)
    assert node.check_paths([AISLE], times=[1.8e9, 1.8e9 + 20]).reason_code[0] == PathResult.REASON_CLOCK


def test_data_that_never_expires_outlives_a_bags_loop_but_movers_of_another_clock_do_not(node):
    node.plan(AISLE)
    assert node.set_clock(node.start - 50).time == pytest.approx(9.25, abs=1e-3)
    assert node.set_clock(1e9).reason_code == PathResult.REASON_CLOCK


def test_a_batch_takes_times_or_the_nominal_speeds(node):
    timed = node.check_paths([AISLE, AISLE, AISLE], times=[0, 20, 0, 5, 5, 0], names=True)
    assert (timed.timing, timed.obstacle[0], timed.time[0]) == (
        "given",
        "forklift",
        pytest.approx(9.25, abs=1e-3),
    )
    assert (timed.status[1], timed.reason_code[2]) == (FREE, PathResult.REASON_BAD_TIMES)
    untimed = node.check_paths([[(0, 0, 0), (math.nan, 0, 0)], [], AISLE])
    assert (untimed.timing, untimed.time[2]) == ("nominal", pytest.approx(9.25, abs=1e-3))


def test_a_batchs_times_count_from_its_stamp(node):
    assert node.check_paths([AISLE], times=[0, 3], stamp=node.at(8.5)).time[0] == pytest.approx(
        1.275, abs=1e-3
    )
    for stamp in (node.at(-60), node.at(1e9)):
        assert "use_sim_time" in node.check_paths([AISLE], times=[0, 3], stamp=stamp).reason
