"""Single situations, with their right answers worked out by hand."""

import math

import numpy as np
import pytest

from collision_checker import Reason, Status
from collision_checker.monitor.faults import Code

from . import wire
from .bench import AISLE, START, Bench
from .world import Pose


@pytest.mark.parametrize("seconds", [None, [-30.8, -10.8, -10, 10]])
def test_a_robot_on_the_way_back_is_timed_from_there(seconds):
    bench = Bench(from_robot=True)
    bench.place(5 + 0.4j)
    bench.see((3 - 3.6j, 0.3, 1j))
    bench.plan([0j, 10 + 0j, 10 + 0.4j, 0.4j], seconds)
    verdict = bench.verdict()
    assert (verdict.status, verdict.segment) == (Status.COLLISION, 2)
    assert verdict.time == pytest.approx(4 - 0.6 / math.hypot(0.5, 1), abs=1e-3)


def test_an_early_robot_joins_the_path_and_waits_there():
    bench = Bench(from_robot=True)
    bench.place(1j)
    bench.see((-4 + 0j, 0.1, 1 + 0j))
    bench.plan(AISLE, [20, 40])
    assert bench.verdict().time == pytest.approx(3.6, abs=1e-3)


def test_a_robot_in_the_middle_of_a_wait_leaves_on_time():
    bench = Bench(from_robot=True)
    bench.place(2 + 0j)
    bench.see((4 - 4j, 0.1, 1j))
    bench.plan([0j, 2 + 0j, 2 + 0j, 10 + 0j], [-22, -20, 2, 10])
    assert bench.verdict().time == pytest.approx(4 - 0.4 / math.sqrt(2), abs=1e-3)


@pytest.mark.parametrize(
    ("seen_in", "planned_in", "y"), [("odom", "odom", 0), ("base_link", "odom", 0), ("odom", "map", 1)]
)
def test_what_the_robot_has_seen_jumps_with_odom(seen_in, planned_in, y):
    bench = Bench()
    bench.place()
    bench.see((5 + 0j, 0.1, 0j), frame=seen_in)
    bench.plan([point + 1j * y for point in AISLE], frame=planned_in)
    assert bench.verdict().free == bool(y)
    bench.wait(0.1)
    bench.place(odom=1j)
    assert bench.verdict().pose[:2] == pytest.approx((4.6, 1), abs=1e-3)


def test_a_timed_plan_ends_when_the_clock_goes_back_and_an_untimed_one_stays():
    for seconds, code in [([0, 20], Code.CLOCK), (None, Reason.NONE)]:
        bench = Bench()
        bench.plan(AISLE, seconds)
        bench.wait(-990)
        bench.see((5 + 5j, 0.1, 1j))
        assert bench.verdict().reason_code == code


def test_a_transform_from_before_two_rewinds_is_ignored():
    bench = Bench(from_robot=True)
    left_over = wire.transforms(bench.now, [("odom", "base_link", Pose())])
    for seconds in (0, -300, -9):
        bench.wait(seconds)
        bench.place()
    bench.send("/tf", left_over)
    bench.wait(0.1)
    bench.place()
    bench.see()
    bench.plan(AISLE)
    assert bench.verdict().free


def test_what_a_second_publisher_saw_counts_until_it_is_stale():
    bench = Bench()
    bench.monitor.set_publishers("obstacles", 2)
    bench.plan(AISLE)
    bench.see((5 + 0j, 0.1, 0j), sequence=7)
    statuses = []
    for sequence in range(1, 4):
        bench.wait(0.9)
        bench.see(sequence=sequence)
        statuses.append(bench.verdict().status)
    assert statuses == [Status.UNKNOWN, Status.UNKNOWN, Status.FREE]


def test_two_publishers_that_count_alike_are_told_apart():
    bench = Bench()
    bench.monitor.set_publishers("obstacles", 2)
    bench.plan(AISLE)
    bench.see(sequence=4)
    bench.see(sequence=3)
    bench.wait(1.5)
    bench.see((5 + 0j, 0.1, 0j), sequence=4)
    bench.see(sequence=5)
    bench.wait(1.0)
    assert "two publishers" in bench.verdict().reason


def test_a_second_publisher_that_went_unheard_counts_as_having_spoken():
    bench = Bench()
    bench.plan(AISLE)
    bench.see(sequence=1)
    bench.wait(1.5)
    bench.monitor.miss("obstacles", "of another QoS", bench.now)
    bench.monitor.set_publishers("obstacles", 2)
    bench.wait(1.0)
    bench.see(sequence=2)
    assert "two publishers" in bench.verdict().reason


@pytest.mark.parametrize(
    ("frame", "odom", "status"), [("", None, "COLLISION"), ("", 3j, "UNKNOWN"), ("odom", 3j, "COLLISION")]
)
def test_a_converter_must_be_given_a_frame_where_two_are_possible(frame, odom, status):
    bench = Bench(**{"sources": ["seen"], "seen.type": "costmap_converter", "seen.frame": frame})
    if odom:
        bench.place(odom=odom)
    bench.send("seen", wire.converter_array(0, "", [([5 + 0j], 0.1, 0j, False)]))
    bench.plan([point + (odom or 0) for point in AISLE])
    assert bench.verdict().status.name == status
    assert ("seen.frame" in bench.verdict().reason + bench.monitor.sources[0].decoder.warning) == (not frame)


def test_the_path_that_is_driven_counts_until_there_is_a_newer_plan():
    bench = Bench(local_plan_topics=["local_plan"], source_timeout=0.0)
    bench.see((1 + 1j, 0.1, 0j))
    bench.plan(AISLE)
    assert bench.verdict().free
    bench.plan([0j, 1 + 1j], topic="local_plan")
    bench.wait(0.5)
    bench.plan(AISLE)
    assert bench.verdict().reason == "local_plan: hits obstacle '0'"
    bench.plan([0j, 1 + 1j], topic="local_plan")
    bench.wait(60)
    assert bench.verdict().status == Status.COLLISION
    bench.plan(AISLE)
    assert bench.verdict().free


@pytest.mark.parametrize(("topic", "is_free"), [("plan", False), ("local_plan", True)])
def test_only_a_plan_that_ends_at_the_goal_turns_there(topic, is_free):
    footprint = "[[0.6, 0.1], [-0.6, 0.1], [-0.6, -0.1], [0.6, -0.1]]"
    bench = Bench(footprint=footprint, heading="auto", local_plan_topics=["local_plan"])
    bench.see((0.4 + 1.5j, 0.05, 0j))
    bench.plan([0j, 1j, 1.5j], topic=topic)
    assert bench.verdict().free == is_free


@pytest.mark.parametrize("from_robot", [False, True])
def test_arcs_are_checked_cut_and_timed_as_arcs(from_robot):
    bench = Bench(between="arc", from_robot=from_robot, lookahead=5.0)
    on_arc = [4j - 4j * np.exp(1j * angle) for angle in (0.3, 1.2, 1.65)]
    bench.place(on_arc[0], yaw=0.3)
    bench.plan([0j, 4j - 4j * np.exp(2j)], yaws=[0.0, 2.0])
    bench.see((on_arc[1], 0.0, 0j))
    angle = 1.2 - 0.3 * from_robot - 2 * math.asin(0.3 / 8)
    assert (bench.verdict().travelled, bench.verdict().time) == pytest.approx(
        (4 * angle, 8 * angle), abs=0.02
    )
    bench.see((on_arc[2], 0.0, 0j))
    assert bench.verdict().clearance == pytest.approx(
        8 * math.sin((0.4 - 0.3 * from_robot) / 2) - 0.3, abs=0.01
    )


def test_a_half_turn_that_is_cut_is_still_checked_both_ways():
    for y in (0.8, -0.8):
        bench = Bench(footprint="[[1, 0.1], [0, 0.1], [0, -0.1], [1, -0.1]]", lookahead=0.5)
        bench.see((0.5 + 1j * y, 0.05, 0j))
        bench.plan([0j, 1 + 0j], yaws=[0.0, math.pi])
        assert bench.verdict().status == Status.COLLISION


def test_a_robot_in_contact_may_leave_and_not_press_on():
    bench = Bench(start="leave")
    bench.see((0.35 + 0j, 0.1, 0j))
    bench.plan([0j, -1 + 0j])
    assert (bench.verdict().free, bench.verdict().reason) == (True, "it starts in contact, and leaves it")
    bench.plan([0j, 1 + 0j])
    assert bench.verdict().status == Status.COLLISION


def test_asking_changes_nothing_and_a_snapshot_never_changes():
    bench = Bench()
    bench.see((5 + 0j, 0.1, 0j))
    bench.plan(AISLE)
    first, snapshot = bench.verdict(), bench.monitor.snapshot()
    assert str(bench.monitor.verdict()[:20]) == str(first[:20])
    bench.see()
    assert (bench.verdict().free, len(snapshot.scene)) == (True, 1)


def test_what_a_second_publisher_saw_outlasts_it():
    bench = Bench()
    bench.plan(AISLE)
    for publishers, sequence, discs in [(1, 1, []), (2, 1, [(5 + 0j, 0.1, 0j)]), (1, 2, [])]:
        bench.monitor.set_publishers("obstacles", publishers)
        bench.wait(0.1)
        bench.see(*discs, sequence=sequence + 50 * (publishers == 1))
    assert "two publishers" in bench.verdict().reason


def test_the_way_to_a_pass_that_the_robot_is_not_on_is_no_collision():
    bench = Bench(from_robot=True)
    bench.place(2 + 0.12j)
    bench.see(*((x / 10 + 0.45j, 0.01, 0j) for x in range(50)))
    bench.plan([0j, 6 + 0j, 6 + 0.9j, 0.9j])
    assert bench.verdict().free


@pytest.mark.parametrize(
    ("sequences", "is_free"), [([7, 8], True), ([7, 8, 2], True), ([1, 3], False), ([1, 3, -5], True)]
)
def test_polygons_that_last_for_ever_are_doubted_only_after_a_sure_loss(sequences, is_free):
    """A negative number stands for an empty polygon."""
    bench = Bench(source_timeout=0.0)
    bench.plan(AISLE)
    bench.monitor.miss("obstacle_polygon", "of another QoS", bench.now)
    for sent, number in enumerate(sequences, 1):
        bench.send(
            "obstacle_polygon", wire.polygon(0, "map", [9j] * (number > 0)), sent=sent, sequence=abs(number)
        )
    assert bench.verdict().free == is_free


def test_a_first_polygon_that_was_overtaken_clears_nothing():
    bench = Bench()
    bench.plan(AISLE)
    bench.send("obstacle_polygon", wire.polygon(0, "map", [5 + 0j]), sent=2, sequence=2)
    bench.send("obstacle_polygon", wire.polygon(0, "map", []), sent=1, sequence=1)
    assert not bench.verdict().free


def test_a_free_verdict_bears_the_stamp_of_the_plan_and_not_of_the_local_one():
    bench = Bench(local_plan_topics=["local_plan"])
    bench.see((1 + 2j, 0.1, 0j))
    bench.plan(AISLE)
    bench.wait(0.1)
    bench.plan([0j, 1 + 1j], topic="local_plan")
    assert (bench.verdict().free, bench.verdict().path_stamp) == (True, START)
