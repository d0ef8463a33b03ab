"""Plans in, verdicts out, and the two services, on a node with its default sources."""

import math

import numpy as np
import pytest
from nav_msgs.msg import Path
from rclpy.serialization import serialize_message
from std_msgs.msg import Bool

import collision_checker as cc
from collision_checker.msg import GuardState, PathResult

from .harness import COLLISION, FREE, UNKNOWN
from .messages import batch, box, nanoseconds, now, obstacle, obstacles, path, yaw_of

THROUGH = [(0, 0, 0), (2, 0, 0), (10, 0, 0)]
BESIDE = [(0, 2, 0), (10, 2, 0)]


@pytest.fixture(scope="module")
def running(start_node_for_module):
    return start_node_for_module(footprint=str([list(p) for p in box(0, 0, 1, 0.5)]), source_timeout=0)


@pytest.fixture
def node(running):
    running.publish("obstacles", obstacles(obstacle(box(5, 9), id="shelf"), obstacle(box(5, 0), id="pallet")))
    return running


def test_a_blocked_plan_says_where_and_with_what(node):
    stamp = now()
    result = node.plan(THROUGH, stamp=stamp)
    assert (result.status, result.free, result.proved) == (COLLISION, False, True)
    assert (result.source, result.obstacle, result.reason) == (
        "obstacles",
        "pallet",
        "hits obstacle 'pallet'",
    )
    assert (result.header.frame_id, nanoseconds(result.path_stamp)) == ("map", stamp)
    assert (result.segment, result.heading, result.timing) == (1, "given", "nominal")
    spot = (
        result.fraction,
        result.travelled,
        result.time,
        result.pose.position.x,
        result.point.x,
        result.normal.x,
    )
    assert spot == pytest.approx((0.25, 4, 8, 4, 4.5, 1), abs=1e-3)


def test_a_free_plan_has_its_clearance(node):
    result = node.plan(BESIDE)
    assert (result.status, result.free, result.reason, result.obstacle) == (FREE, True, "", "pallet")
    assert 1.249 <= result.clearance <= 1.25


def test_the_verdict_is_repeated_and_follows_the_obstacles(node):
    flags = node.listen("~/path_is_free", Bool)
    node.plan(THROUGH)
    for seen, free in [([], True), ([obstacle([(7, 0)], 0.1)], False)]:
        node.publish("obstacles", obstacles(*seen))
        node.result(free=free)
        node.until(lambda free=free: [flag.data for flag in flags[-3:]] == [free] * 3)
    assert node.result().obstacle == "0"


def test_an_empty_plan_clears_the_verdict(node):
    assert node.plan(BESIDE).free
    result = node.plan([])
    assert (result.status, result.reason_code, result.segment) == (UNKNOWN, PathResult.REASON_EMPTY_PATH, -1)
    assert math.isnan(result.clearance)
    assert math.isnan(result.pose.position.x)


def mixed_frames():
    message = path(BESIDE)
    message.poses[1].header.frame_id = "odom"
    return message


@pytest.mark.parametrize(
    ("message", "code", "words"),
    [
        (path([(0, 2, 0), (math.nan, 2, 0)]), PathResult.REASON_NON_FINITE, "non-finite"),
        (path([(0, 2, 0), (1e11, 2, 0)]), PathResult.REASON_OUT_OF_RANGE, "out of range"),
        (path(BESIDE, frame="moon"), PathResult.REASON_NO_TRANSFORM, "'moon'"),
        (mixed_frames(), PathResult.REASON_MALFORMED_PATH, "another frame"),
    ],
)
def test_a_bad_path_is_unknown_with_its_cause_and_the_node_serves_on(node, message, code, words):
    message.header.stamp = path([], stamp=now()).header.stamp
    for result in (node.plan(message), node.check_path(message)):
        assert (result.status, result.reason_code, result.free) == (UNKNOWN, code, False)
        assert words in result.reason
    assert node.plan(BESIDE).free


def test_a_plan_cut_short_is_unknown_under_its_own_stamp(node):
    message = path(BESIDE, stamp=now())
    node.publish("plan", (Path, serialize_message(message)[:-16]))
    assert node.result(path_stamp=message.header.stamp).reason_code == PathResult.REASON_MALFORMED_PATH


@pytest.mark.parametrize("frame", ["", "/map"])
def test_a_hand_written_path_is_understood(node, frame):
    message = path([(0, 0, 0), (0, 0, 0), (10, 0, 0)], frame)
    for pose in message.poses:
        pose.pose.orientation.w = 0.0
    assert node.check_path(message).travelled == pytest.approx(4, abs=1e-3)


def test_holes_and_polylines_enclose_nothing(node):
    courtyard = obstacle(box(5, 0, 30) + box(5, 0, 20), hole_starts=[4])
    node.publish("obstacles", obstacles(courtyard, obstacle(box(5, 0, 16), polyline=True, id="fence")))
    assert node.check_path(THROUGH).obstacle == "fence"
    assert node.check_path(THROUGH).free
    assert node.check_path([(5, 12, 0)]).status == COLLISION


@pytest.mark.parametrize(
    ("overrides", "status"),
    [
        ({"margin": 1.3}, COLLISION),
        ({"margin": 0.0}, FREE),
        ({"robot_radius": 1.6}, COLLISION),
        ({"footprint": "[[0, 0], [1, 0], [0, -1.6]]"}, COLLISION),
        ({"margin": 1.3, "lookahead": 3.0}, FREE),
    ],
)
def test_a_request_overrides_the_settings_for_itself_alone(node, overrides, status):
    assert node.check_path(BESIDE, **overrides).status == status
    assert node.check_path(BESIDE).clearance == pytest.approx(1.25, abs=1e-3)


def test_an_override_of_zero_means_zero(node):
    assert node.check_path(BESIDE, robot_radius=0.0).clearance == pytest.approx(1.5, abs=1e-3)
    assert math.isnan(node.check_path(BESIDE, clearance=False).clearance)


@pytest.mark.parametrize(
    "overrides",
    [{"margin": -1.0}, {"margin": math.nan}, {"mode": "fast"}, {"footprint": "[[0, 0]"}, {"tolerance": 0.0}],
)
def test_a_bad_override_is_unknown_by_name(node, overrides):
    (name,) = overrides
    single = node.check_path(BESIDE, **overrides)
    many = node.check_paths([BESIDE], **{name: [overrides[name]]})
    assert single.reason_code == many.reason_code[0] == PathResult.REASON_BAD_REQUEST
    assert name in single.reason
    assert many.reason == single.reason


def test_a_sampled_free_is_not_free_until_it_is_proved(node):
    missed = node.check_path(THROUGH, mode="sampled")
    assert (missed.status, missed.proved, missed.free, missed.s) == (FREE, False, False, 8)
    assert "step" in missed.reason
    assert node.check_paths([THROUGH], mode=["sampled"]).free == [False]
    assert node.check_path(THROUGH, mode="sampled", step=0.1).status == COLLISION
    assert node.check_path(BESIDE, mode="sampled", step=0.1).free


def test_unset_yaws_are_checked_both_ways_unless_auto_derives_them(node):
    northward = [(5.9, y, 0) for y in (-3, -2, 3, 4)]
    assert node.plan(northward).status == COLLISION
    # Sideways it stops short of the pallet. Facing along the path, its nose does not.
    up_to_it = [(5.0, y, 0) for y in (3, 2, 0.8)]
    assert node.check_path(up_to_it, heading="given").free
    for poses in (up_to_it, up_to_it[::2]):
        assert (node.plan(poses).status, node.plan(poses).heading) == (COLLISION, "tangent")
        response = node.check_paths([[(0, 5, 0), (1, 5, 0)], poses], names=True)
        assert (response.free, response.tangent) == ([True, False], [False, True])
        assert response.obstacle[1] == "pallet"
    result = node.check_path(northward, heading="auto")
    assert (result.free, result.heading) == (True, "tangent")
    assert yaw_of(result.pose) == pytest.approx(math.pi / 2)


@pytest.mark.parametrize("heading", ["given", "tangent"])
def test_both_services_give_the_librarys_answers(node, heading):
    random = np.random.default_rng(7)
    paths = [random.uniform((2, -3, -3), (8, 3, 3), size=(random.integers(1, 6), 3)) for _ in range(40)]
    checker = cc.Checker(cc.Scene([box(5, 9), box(5, 0)], ["shelf", "pallet"]), box(0, 0, 1, 0.5))
    expected = checker.check_paths(paths, heading=heading, clearance=True)
    assert set(expected.status) == {FREE, COLLISION}
    response = node.check_paths(paths, heading=[heading], clearance=True, names=True)
    assert (response.reason, response.timing, response.header.frame_id) == ("", "", "map")
    assert (response.free, response.obstacle) == (expected.free.tolist(), expected.obstacle.tolist())
    assert response.tangent == [heading == "tangent"] * len(paths)
    for field in ("status", "reason_code", "travelled", "clearance", "pose", "point", "normal"):
        np.testing.assert_allclose(getattr(response, field), getattr(expected, field).ravel(), atol=1e-9)
    places = expected.segment + expected.fraction
    np.testing.assert_allclose(np.add(response.segment, response.fraction), places, atol=1e-9)
    for poses, place, status in zip(paths, places, expected.status):
        result = node.check_path(poses, heading=heading)
        assert result.status == status
        assert result.segment <= max(len(poses) - 2, 0)
        assert status == FREE or result.segment + result.fraction == pytest.approx(place, abs=1e-3)


def test_one_bad_path_in_a_batch_leaves_the_rest_answered(node):
    response = node.check_paths([BESIDE, [], [(math.inf, 0, 0)], THROUGH])
    assert list(response.status) == [FREE, UNKNOWN, UNKNOWN, COLLISION]
    assert list(response.reason_code[1:3]) == [PathResult.REASON_EMPTY_PATH, PathResult.REASON_NON_FINITE]
    assert (response.reason, response.source) == ("", [])


@pytest.mark.parametrize(
    ("field", "value"),
    [("offsets", [0, 9, 5]), ("offsets", [0, 2, 4]), ("poses", [0.0] * 14), ("times", [0.0])],
)
def test_a_batch_whose_arrays_disagree_is_all_unknown(node, field, value):
    request = batch([BESIDE, THROUGH])
    setattr(request, field, value)
    response = node.check_paths(request)
    assert (list(response.status), response.free) == ([UNKNOWN] * 2, [False] * 2)
    assert field in response.reason


def test_the_librarys_codes_are_the_messages():
    assert all(getattr(PathResult, status.name) == status.value for status in cc.Status)
    for reason in cc.Reason:
        message = GuardState if reason == cc.Reason.UNSEEN else PathResult
        assert getattr(message, f"REASON_{reason.name}") == reason.value


@pytest.mark.parametrize(
    ("name", "value", "usual", "reason"),
    [
        ("margin", 2, 0.0, PathResult.REASON_OBSTACLE),
        ("footprint", "[[0, 0], [1, 0], [0, -2]]", str([list(p) for p in box(0, 0, 1, 0.5)]), 1),
        ("mode", "sampled", "continuous", PathResult.REASON_NONE),
        ("budget", 1, 10**8, PathResult.REASON_BUDGET),
    ],
)
def test_a_parameter_changes_the_verdict_live(node, name, value, usual, reason):
    assert node.plan(BESIDE).free
    assert node.set(**{name: value}).successful
    try:
        assert node.result(free=False).reason_code == reason
    finally:
        assert node.set(**{name: usual}).successful
    assert node.result(free=True).proved


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("margin", -0.1, "margin must be a number from 0"),
        ("margin", "wide", "margin must be a number"),
        ("mode", "quick", "continuous, sampled"),
        ("footprint", "[[0, 0], [1, 1]]", "at least 3 points"),
        ("footprint", "[[0, 0], [1, 1], [1e99, 0]]", "footprint"),
        ("footprint", "[]", "the robot has no size"),
        ("global_frame", "odom", "read-only"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_reason(node, name, value, words):
    outcome = node.set(**{name: value})
    assert not outcome.successful
    assert words in outcome.reason
    assert node.check_path(BESIDE).clearance == pytest.approx(1.25, abs=1e-3)
