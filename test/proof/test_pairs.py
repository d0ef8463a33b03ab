"""Two shapes: GJK against separating axes and Shapely, symmetry, and rigid moves."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import collision_checker as cc

from ..oracle import Region, Track, gaps_at, least_gaps
from .shapes import CONVEX_KINDS, region, twin
from .strategies import examples, kinds, points, poses, radii, regions, seeds

ORIGIN = (0, 0, 0)


def hull(cloud, radius):
    return Region(shapely.get_coordinates(shapely.MultiPoint(cloud).convex_hull), radius=radius)


def drawn(kinds):
    return st.builds(region, seeds.map(np.random.default_rng), kinds)


convex = st.builds(hull, st.lists(points, min_size=1, max_size=7), radii) | drawn(
    st.sampled_from(list(CONVEX_KINDS))
)
any_shape = regions | drawn(kinds)


def by_separating_axes(a, b):
    """The widest slab between convex shapes: across a side of either, or along a line between vertices."""
    sides = np.concatenate([np.subtract(*a.sides), np.subtract(*b.sides)])
    directions = np.append(1j * sides, np.subtract.outer(a.vertices, b.vertices))
    axes = np.exp(-1j * np.angle([*directions, *-directions]))[:, None]
    return (
        ((b.vertices * axes).real.min(axis=1) - (a.vertices * axes).real.max(axis=1)).max()
        - a.radius
        - b.radius
    )


@examples(800)
@given(convex, convex)
def test_gjk_agrees_with_separating_axes(a, b):
    assert cc.distance(twin(a), twin(b)).distance == pytest.approx(by_separating_axes(a, b), abs=1e-9)


@examples(400)
@given(convex, convex)
def test_moving_b_back_along_the_normal_leaves_them_touching_at_the_witnesses(a, b):
    found = cc.distance(twin(a), twin(b))
    touching = Region(b.points - found.distance * found.normal, radius=b.radius)
    assert np.hypot(*found.normal) == pytest.approx(1)
    assert by_separating_axes(a, touching) == pytest.approx(0, abs=1e-9)
    for shape, witness in [(a, found.point_a), (b, found.point_b)]:
        assert by_separating_axes(shape, Region([witness])) == pytest.approx(0, abs=1e-7)


@examples(400)
@given(convex, convex, points)
def test_the_minkowski_difference_is_the_hull_of_all_differences(a, b, probe):
    difference = cc.minkowski_difference(twin(a), twin(b))
    expected = hull((a.points[:, None] - b.points).reshape(-1, 2), a.radius + b.radius)
    [part] = difference.parts
    assert difference.convex
    found = by_separating_axes(Region(part.points, radius=part.radius), Region([probe]))
    assert found == pytest.approx(by_separating_axes(expected, Region([probe])), abs=1e-9)
    gap = by_separating_axes(a, b)
    if not 0 < gap < 1e-9:
        assert difference.contains((0, 0)) == (gap <= 0)


@pytest.mark.filterwarnings("ignore:.*encountered in buffer")
@examples(600)
@given(any_shape, any_shape)
def test_distance_agrees_with_shapely_and_is_negative_where_interiors_overlap(a, b):
    [gap] = gaps_at(a, [b], ORIGIN)
    overlap = shapely.intersection(*(shape.core.buffer(shape.radius) for shape in (a, b))).area
    for found in (cc.distance(twin(a), twin(b)), cc.distance(twin(b), twin(a))):
        assert max(found.distance, 0) == pytest.approx(gap, abs=1e-9)
        assert found.distance < 0 or overlap < 1e-6


@examples(300)
@given(convex, convex, poses)
def test_depth_is_symmetric_and_survives_a_rigid_move(a, b, move):
    moved = cc.distance(twin(b).at(move), twin(a).at(move))
    assert moved.distance == pytest.approx(cc.distance(twin(a), twin(b)).distance, abs=1e-9)


@examples(300)
@given(any_shape, st.lists(points, min_size=1, max_size=20))
def test_contains_agrees_with_shapely(shape, probes):
    probes = np.vstack([probes, shape.points])
    gaps = gaps_at(Region([(0, 0)]), [shape], np.pad(probes, ((0, 0), (0, 1))))
    inside = twin(shape).contains(probes)
    assert inside[gaps == 0].all()
    assert not inside[gaps > 1e-9].any()


@examples(400)
@given(any_shape, any_shape, st.tuples(poses, poses, poses, poses), st.booleans())
def test_time_of_impact_is_never_late_and_is_a_touch(a, b, ends, turning):
    motions = np.reshape(ends, (2, 2, 3)) * (2, 2, 0.2 * turning)
    robot, other = Track(a, (0, 1), motions[0]), Track(b, (0, 1), motions[1])
    fractions = (
        cc.time_of_impact(twin(a), motions[0], twin(b), motions[1]),
        cc.time_of_impact(twin(b), motions[1], twin(a), motions[0]),
    )
    for fraction in fractions:
        if fraction != 0:
            assert least_gaps(a, [other], motions[0], (0, 1), until=fraction or 1) > 1e-13
        if fraction is not None:
            pose = robot.poses_at(np.array([fraction]))
            assert gaps_at(a, [other], pose, fraction) <= (1e-6 if turning else 1e-9)
