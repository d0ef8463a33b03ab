import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from collision_checker.three_d import Convex, distance, time_of_impact

TRIANGLE = np.array([[0.0, 0, 0], [4, 0, 0], [0, 4, 0]])
CUBE = np.array(list(itertools.product([0.0, 1.0], repeat=3)))
STILL = np.zeros((2, 3))


def exact(points):
    return np.array([[Fraction(value) for value in point] for point in np.asarray(points, float).tolist()])


def point_to_segment(p, a, b):
    """This and the closed forms below give squared distances, in rational arithmetic."""
    along = min(1, max(0, (p - a) @ (b - a) / ((b - a) @ (b - a)))) if (a != b).any() else 0
    offset = p - a - along * (b - a)
    return offset @ offset


def cross(u, v):
    return np.roll(u, -1) * np.roll(v, -2) - np.roll(u, -2) * np.roll(v, -1)


def edges(triangle):
    return zip(triangle, np.roll(triangle, -1, axis=0))


def over_face(p, triangle):
    normal = cross(triangle[1] - triangle[0], triangle[2] - triangle[0])
    inside = normal @ normal > 0 and all(cross(b - a, p - a) @ normal >= 0 for a, b in edges(triangle))
    return inside, normal


def point_to_triangle(p, triangle):
    inside, normal = over_face(p, triangle)
    if inside:
        return ((p - triangle[0]) @ normal) ** 2 / (normal @ normal)
    return min(point_to_segment(p, a, b) for a, b in edges(triangle))


def segment_to_segment(p, q, a, b):
    normal = cross(q - p, b - a)
    area = normal @ normal
    if area and all(0 <= cross(a - p, edge) @ normal <= area for edge in (q - p, b - a)):
        return ((a - p) @ normal) ** 2 / area
    return min(point_to_segment(*ends) for ends in [(p, a, b), (q, a, b), (a, p, q), (b, p, q)])


def segment_to_triangle(p, q, triangle):
    normal = over_face(p, triangle)[1]
    above_p, above_q = (p - triangle[0]) @ normal, (q - triangle[0]) @ normal
    if above_p * above_q < 0 and over_face(p + (q - p) * above_p / (above_p - above_q), triangle)[0]:
        return 0
    to_edges = [segment_to_segment(p, q, a, b) for a, b in edges(triangle)]
    return min(point_to_triangle(p, triangle), point_to_triangle(q, triangle), *to_edges)


CLOSED_FORMS = {
    (2, 2): lambda a, b: segment_to_segment(*a, *b),
    (1, 3): lambda a, b: point_to_triangle(*a, b),
    (2, 3): lambda a, b: segment_to_triangle(*a, b),
}


def awkward_points(rng, count):
    """Points on a small lattice, so often repeated, parallel or coplanar; then nearly so, and turned."""
    points = rng.integers(-1, 2, (count, 3)) * rng.choice([[1, 1, 1], [1, 1, 0], [1, 0, 0]])
    points = points + rng.normal(size=(count, 3)) * rng.choice([0, 0, 1e-15, 1e-12, 1e-9, 1e-6, 1])
    return points @ np.linalg.qr(rng.normal(size=(3, 3)))[0] if rng.random() < 0.7 else points


@pytest.mark.parametrize(
    "sizes", CLOSED_FORMS, ids=["segment-segment", "sphere-triangle", "capsule-triangle"]
)
def test_distance_matches_the_closed_form(sizes):
    rng = np.random.default_rng(sizes)
    for _ in range(200):
        a, b = np.split(awkward_points(rng, sum(sizes)), [sizes[0]])
        apart = math.sqrt(CLOSED_FORMS[sizes](exact(a), exact(b)))
        found = distance(Convex(a, 0.25), b)
        assert found.distance == pytest.approx(apart - 0.25, abs=1e-11)
        assert distance(found.point_b, b).distance <= 1e-11
        assert distance(found.point_a, a).distance <= 0.25 + 1e-11
        if apart > 1e-11:
            assert found.point_b - found.point_a == pytest.approx(found.distance * found.normal, abs=1e-11)


def test_the_normal_separates_clouds_by_their_distance():
    rng = np.random.default_rng(1)
    for _ in range(100):
        a, b = rng.normal(size=(2, 200, 3))
        a, b = a / np.linalg.norm(a, axis=1)[:, None], b / np.linalg.norm(b, axis=1)[:, None] + [2, 0.5, 0]
        found = distance(a, b)
        assert (b @ found.normal).min() - (a @ found.normal).max() == pytest.approx(found.distance, abs=1e-11)


def test_skew_segments_far_from_the_origin():
    far = np.array([4e9, -4e9, 1e9])
    found = distance(far + [[-1, 0, 0], [3, 0, 0]], far + [[1, -1, 2], [1, 5, 2]])
    assert found.distance == pytest.approx(2, abs=1e-12)
    assert np.array([found.point_a - far, found.point_b - far]).tolist() == [[1, 0, 0], [1, 0, 2]]


def test_hulls_that_meet_share_a_point_and_have_no_normal():
    found = distance(Convex(CUBE, 0.5), Convex([0.3, 0.4, 0.6], 0.25))
    assert found.distance == -0.75
    assert found.point_a == pytest.approx([0.3, 0.4, 0.6]) and found.point_b == pytest.approx(found.point_a)
    assert np.isnan(found.normal).all()


@pytest.mark.parametrize(
    ("radius", "start", "end", "expected"),
    [
        pytest.param(1, (1, 1, 5), (1, 1, -5), 0.4, id="face"),
        pytest.param(1, (2, -0.6, 5), (2, -0.6, -5), 0.42, id="edge"),
        pytest.param(1.3, (-0.3, -0.4, 5), (-0.3, -0.4, -5), 0.38, id="corner"),
        pytest.param(1, (2, -5, 0), (2, 5, 0), 0.4, id="in its plane"),
        pytest.param(0, (1, 1, 1e6), (1, 1, -1e6), 0.5, id="a bullet"),
        pytest.param(1, (1, 1, 5), (1, 1, 1), 1.0, id="touching at the end"),
        pytest.param(1, (1, 1, 0.5), (1, 1, 5), 0.0, id="overlapping at the start"),
        pytest.param(1, (1, 1, 5), (1, 1, 1.001), None, id="stopping short"),
        pytest.param(1, (-5, 1, 1.000001), (9, 1, 1.000001), None, id="skimming"),
        pytest.param(1, (1, 1, 2), (1, 1, 5), None, id="leaving"),
        pytest.param(1, (1, 1, 2), (1, 1, 2), None, id="still"),
    ],
)
def test_a_moving_sphere_against_a_triangle(radius, start, end, expected):
    ball = Convex([0, 0, 0], radius)
    assert time_of_impact(ball, (start, end), TRIANGLE, STILL) == pytest.approx(expected, abs=1e-9)
    assert time_of_impact(TRIANGLE, STILL, ball, (start, end)) == pytest.approx(expected, abs=1e-9)


def test_a_graze_is_a_contact_and_never_late():
    fraction = time_of_impact(Convex([0, 0, 0], 1), ((2, -1, 5), (2, -1, -5)), TRIANGLE, STILL)
    assert 0.5 - 1e-5 < fraction <= 0.5


def test_a_sphere_hits_exactly_when_its_swept_capsule_does():
    rng = np.random.default_rng(2)
    hits = 0
    for _ in range(150):
        motion, triangle = np.split(awkward_points(rng, 5), [2])
        fraction = time_of_impact(Convex([0, 0, 0], 0.3), motion, triangle, STILL)
        assert (fraction is not None) == (segment_to_triangle(*exact(motion), exact(triangle)) <= 0.3**2)
        if fraction:
            hits += 1
            until_contact = exact([motion[0], motion[0] + fraction * (motion[1] - motion[0])])
            assert math.sqrt(segment_to_triangle(*until_contact, exact(triangle))) == pytest.approx(0.3)
    assert hits > 15


def test_both_may_move():
    towards, back = ((0, 0, 0), (4, 0, 0)), ((5, 0.5, 0.5), (1, 0.5, 0.5))
    assert time_of_impact(CUBE, towards, CUBE, back) == pytest.approx(0.5)


@pytest.mark.parametrize("points", [[], [[0, 0]], [[0, 0, math.nan]], [[0, 0, 1e11]], np.zeros((1, 3, 3))])
def test_bad_points_are_refused(points):
    with pytest.raises(ValueError, match="points must"):
        Convex(points)


def test_a_bad_radius_or_motion_is_refused():
    with pytest.raises(ValueError, match="radius"):
        Convex(CUBE, -1)
    with pytest.raises(ValueError, match="motion_b"):
        time_of_impact(CUBE, STILL, CUBE, (1, 0, 0))
