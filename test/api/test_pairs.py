import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, STRAIGHT, U, rectangle

STILL = [(0, 0, 0), (0, 0, 0)]


@pytest.mark.parametrize(
    ("a", "b", "distance", "point_a", "normal"),
    [
        (cc.circle(1), cc.circle(2, (3, 4)), 2, (0.6, 0.8), (0.6, 0.8)),
        (cc.circle(3), cc.circle(4, (3, 4)), -2, (1.8, 2.4), (0.6, 0.8)),
        (ROBOT, [(3.5, 4.3)], 5, (0.5, 0.3), (0.6, 0.8)),
        (ROBOT, [(0.1, 0.2)], -0.1, (0.1, 0.3), (0, 1)),
        (ROBOT, [(0.5, 0.1), (2, 0), (2, 1)], 0, (0.5, 0.1), (1, 0)),
        (ROBOT, [(0.4, 0.1), (2, 0), (2, 1)], -0.1, (0.5, 0.1), (1, 0)),
        (cc.capsule((-1, 0), (1, 0), 0.5), cc.capsule((0, 2), (0, 3), 0.25), 1.25, (0, 0.5), (0, 1)),
        (cc.polygon(U), cc.circle(0.1, (0, 0.2)), 0.2, (0, 0.5), (0, -1)),
    ],
)
def test_distance_with_its_witnesses_either_way_round(a, b, distance, point_a, normal):
    point_b = point_a + distance * np.array(normal)
    assert np.hstack(cc.distance(a, b)) == pytest.approx([distance, *point_a, *point_b, *normal])
    assert np.hstack(cc.distance(b, a)) == pytest.approx([distance, *point_b, *point_a, *-np.array(normal)])


@pytest.mark.parametrize("b", [ROBOT, cc.circle(0.1), cc.capsule((-2, 0), (2, 0)), cc.box(9, 9)], ids=repr)
def test_concentric_shapes_are_parted_along_the_normal(b):
    found = cc.distance(ROBOT, b)
    assert found.distance < 0
    assert np.hypot(*found.normal) == pytest.approx(1)
    assert cc.distance(ROBOT, b.at((*-found.distance * found.normal, 0))).distance == pytest.approx(0)


@pytest.mark.parametrize(
    "b", [cc.circle(0.1, (1.5, 0)), cc.box(9, 9), cc.box(0.2, 1.2), cc.polygon(U)], ids=repr
)
def test_concave_overlap_is_negative(b):
    assert cc.distance(U, b).distance < 0
    assert cc.distance(b, U).distance < 0


def test_a_millimetre_is_resolved_far_from_the_origin():
    x, y = 9e9, -9e9
    found = cc.distance(ROBOT.at((x, y, 0)), ROBOT.at((x + 1.001, y, 0)))
    assert found.distance == pytest.approx(0.001, abs=4e-6)


@pytest.mark.parametrize(
    ("a", "b", "corners", "radius"),
    [
        (rectangle(0, 0, 1, 1), rectangle(2, 0, 4, 1), rectangle(-4, -1, -1, 1), 0),
        (cc.circle(1, (3, 0)), cc.circle(2, (0, 1)), [(3, -1)], 3),
        (cc.capsule((0, 0), (1, 0), 0.5), [(0, 0), (0, 2)], rectangle(0, -2, 1, 0), 0.5),
        ([(0, 0), (1, 1)], [(0, 0), (2, 2)], [(-2, -2), (1, 1)], 0),
        (
            [(0, 0), (1, 0), (0, 1)],
            [(0, 1), (1, 0), (0, 0)],
            [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)],
            0,
        ),
    ],
)
def test_the_minkowski_difference_is_explicit(a, b, corners, radius):
    [part] = cc.minkowski_difference(a, b).parts
    assert sorted(part.points.tolist()) == sorted(np.array(corners).tolist())
    assert part.radius == radius


@pytest.mark.parametrize(("x", "meet"), [(0.9, True), (1, True), (1.000001, False)])
def test_the_difference_holds_the_origin_exactly_when_shapes_meet(x, meet):
    assert cc.minkowski_difference(ROBOT, cc.circle(0.5, (x, 0))).contains([(0, 0)]).tolist() == [meet]


def test_a_concave_shape_is_not_taken_as_its_hull():
    with pytest.raises(ValueError, match="b is not convex"):
        cc.minkowski_difference(ROBOT, U)


@pytest.mark.parametrize(
    ("b", "b_motion", "fraction"),
    [
        (rectangle(2, -1, 2.001, 1), STILL, 0.375),
        (ROBOT, [(5, 0, 0), (1, 0, 0)], 0.5),
        (ROBOT, [(2, 0, 0), (6, 0, 0)], None),
        (ROBOT, [(5, 0, 0), (5, 0, 0)], 1),
        (ROBOT, [(0.5, 0, 0), (9, 0, 0)], 0),
        (cc.circle(0.5), [(3, 0.6, 0), (3, 0.6, 0)], 2.1 / 4),
        (rectangle(1, 0.3, 9, 1), STILL, 0.125),
        (rectangle(1, 0.300001, 9, 1), STILL, None),
        (U, [(2, 0, 0), (2, 0, 0)], 0.625),
    ],
)
def test_time_of_impact_is_exact_for_translation(b, b_motion, fraction):
    expected = fraction and pytest.approx(fraction, abs=1e-9)
    assert cc.time_of_impact(ROBOT, STRAIGHT, b, b_motion) == expected
    assert cc.time_of_impact(b, b_motion, ROBOT, STRAIGHT) == expected


def test_time_of_impact_of_a_turn_is_never_late():
    turn, post, exact = [(0, 0, 0), (0, 0, np.pi / 2)], [(0, 0.55)], np.arccos(0.3 / 0.55) / (np.pi / 2)
    assert exact - 1e-5 <= cc.time_of_impact(ROBOT, turn, post, STILL) <= exact
    assert exact - 1e-5 <= cc.time_of_impact(post, STILL, ROBOT, turn) <= exact


def test_a_half_turn_of_either_shape_is_checked_both_ways():
    arm, turn = [(0, 0), (1, 0)], [(0, 0, 0), (0, 0, np.pi)]
    for post in ([(0, 0.5)], [(0, -0.5)]):
        assert cc.time_of_impact(arm, turn, post, STILL) == pytest.approx(0.5, abs=1e-4)
        assert cc.time_of_impact(post, STILL, arm, turn) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("motion", [[(0, 0, 0)], [(0, 0), (1, 0)], [(0, 0, 0), (np.nan, 0, 0)], STILL * 2])
def test_a_malformed_motion_is_named(motion):
    with pytest.raises(ValueError, match="b's motion"):
        cc.time_of_impact(ROBOT, STILL, ROBOT, motion)
