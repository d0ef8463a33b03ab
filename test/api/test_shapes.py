import numpy as np
import pytest
import shapely

import collision_checker as cc

from ..oracle import Region, gaps_at
from .common import ROBOT, STRAIGHT, U, rectangle

SQUARE = rectangle(0, 0, 2, 2)
STAR = [(np.cos(0.8 * np.pi * corner), np.sin(0.8 * np.pi * corner)) for corner in range(5)]


@pytest.mark.parametrize(
    ("shape", "inside", "outside"),
    [
        (cc.box(2, 1), [(0, 0), (1, 0.5), (-1, 0)], [(1.001, 0), (0, 0.501)]),
        (cc.circle(1, (3, 0)), [(3, 0), (4, 0), (3.7, 0.7)], [(0, 0), (3.71, 0.71)]),
        (cc.capsule((0, 0), (2, 0), 0.5), [(1, 0.5), (2.5, 0)], [(2.4, 0.4), (1, -0.501)]),
        (cc.capsule((0, 0), (2, 2)), [(1, 1), (2, 2)], [(1, 1.001), (3, 3)]),
        (cc.polygon([(1, 1)]), [(1, 1)], [(1, 1.001)]),
        (cc.polygon([(0, 0), (1, 0), (3, 0), (2, 0)]), [(2.5, 0)], [(3.1, 0), (1, 0.001)]),
        (cc.polygon(U), [(1.5, 0), (0, 0.5), (0, -0.75)], [(0, 0), (-2, 0.5), (-2, 1)]),
        (cc.polygon(SQUARE, radius=0.5), [(2.3, 2.3), (-0.5, 1)], [(2.4, 2.4)]),
        (cc.polygon(SQUARE, [rectangle(0.5, 0.5, 1.5, 1.5)], 0.1), [(0.55, 1), (0.2, 1)], [(0.65, 1)]),
        (cc.polyline([*SQUARE, SQUARE[0]], 0.1), [(1, 0.1), (0, 1)], [(1, 1)]),
        (cc.polyline(SQUARE), [(2, 1)], [(0, 1), (1, 1)]),
        (cc.polygon(STAR), [(0, 0), (0.9, 0)], [(-0.7, 0)]),
        (cc.polygon([(0, 0), (2, 2), (2, 0), (0, 2)]), [(0.2, 1), (1.8, 1)], [(1, 0.2), (1, 1.8)]),
    ],
)
def test_what_a_shape_contains(shape, inside, outside):
    assert shape.contains(inside + outside).tolist() == [True] * len(inside) + [False] * len(outside)


@pytest.mark.parametrize("ring", [SQUARE, U, STAR], ids=["convex", "concave", "crossing"])
def test_winding_closing_and_repeats_change_nothing(ring):
    # Many of these are on the outline, or level with a vertex.
    points = np.mgrid[-2:3:0.25, -2:3:0.25].reshape(2, -1).T
    expected = gaps_at(Region([(0, 0)]), [Region(ring)], np.pad(points, ((0, 0), (0, 1)))) < 1e-12
    for variant in (ring, ring[::-1], [*ring, ring[0]], np.repeat(ring, 2, axis=0), [*ring, *ring]):
        np.testing.assert_array_equal(cc.polygon(variant).contains(points), expected)


def test_at_turns_then_moves_a_copy():
    shape = cc.polygon(SQUARE, [rectangle(0.5, 0.5, 1, 1)], 0.1)
    placed = shape.at((10, 0, np.pi / 2))
    assert placed.bounds == pytest.approx((7.9, -0.1, 10.1, 2.1))
    assert placed.contains([(9.25, 0.75), (8.5, 1.5)]).tolist() == [False, True]
    assert shape.bounds == pytest.approx((-0.1, -0.1, 2.1, 2.1))


def test_a_shape_keeps_its_own_points():
    points = SQUARE.copy()
    shape = cc.polygon(points)
    points += 100
    assert shape.contains((1, 1))


@pytest.mark.parametrize("convert", [np.array, np.ndarray.tolist, lambda ring: shapely.Polygon(ring)])
def test_arrays_and_geo_interfaces_serve_wherever_shapes_do(convert):
    robot, block = convert(rectangle(-0.5, -0.3, 0.5, 0.3)), convert(rectangle(2.5, -1, 3, 1))
    still = [(0, 0, 0)] * 2
    assert cc.distance(robot, block).distance == pytest.approx(2)
    assert cc.minkowski_difference(robot, block).bounds == pytest.approx((-3.5, -1.3, -2, 1.3))
    assert cc.time_of_impact(robot, STRAIGHT, block, still) == pytest.approx(0.5)
    for obstacle in (block, cc.moving(block, (0, 1), still), cc.drifting(block, (0, 0, 0))):
        result = cc.Checker(cc.Scene([obstacle]), robot).check_path(STRAIGHT, times=(0, 1))
        assert result.fraction == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "POINT (3 1)",
        "POINT Z (3 1 7)",
        "MULTIPOINT (3 1, -2 0)",
        "LINESTRING (-3 -3, 3 -3, 3 3, -3 3)",
        "MULTILINESTRING ((2 -1, 2 1), (-1 4, 1 4))",
        "POLYGON ((-5 -5, 5 -5, 5 5, -5 5, -5 -5), (-2 -1, 2 -1, 2 1, -2 1, -2 -1))",
        "MULTIPOLYGON (((2 0, 3 0, 3 1, 2 0)), ((0 1, 1 2, 0 2, 0 1)))",
        "GEOMETRYCOLLECTION (POINT (0 2), LINESTRING (1 -1, 1 1))",
    ],
)
def test_every_kind_of_geometry_as_obstacle_and_as_footprint(text):
    geometry = shapely.from_wkt(text)
    gap = geometry.distance(shapely.box(*ROBOT.bounds))
    assert cc.Checker([geometry], ROBOT).clearance([(0, 0, 0)]) == pytest.approx([gap])
    assert cc.Checker([ROBOT], geometry).clearance([(0, 0, 0)]) == pytest.approx([gap])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cc.polygon([]), "at least one point"),
        (lambda: cc.polygon([(0, 0), (1, np.nan)]), r"points\[1\].*finite"),
        (lambda: cc.polygon([(0, 0), (2e10, 0)]), r"points\[1\].*1e\+10"),
        (lambda: cc.polygon([(0, 0, 0)]), r"\(N, 2\)"),
        (lambda: cc.polygon([(0, 0), (1,)]), "points"),
        (lambda: cc.polygon("square"), "points"),
        (lambda: cc.polygon([(1j, 0)]), "points"),
        (lambda: cc.polygon(SQUARE, [SQUARE, [(np.inf, 0)]]), r"holes\[1\]"),
        (lambda: cc.polygon(SQUARE, 0.5), "holes"),
        (lambda: cc.polygon(SQUARE, radius=-1), "radius"),
        (lambda: cc.circle(np.nan), "radius"),
        (lambda: cc.circle(1, (0, 0, 0)), "center"),
        (lambda: cc.box(1, "2"), "width"),
        (lambda: cc.capsule((0, 0), (np.nan, 0)), r"b\[0\]"),
        (lambda: ROBOT.at((0, 0)), "pose"),
        (lambda: ROBOT.at((0, 0, np.nan)), "pose"),
        (lambda: ROBOT.contains([(0, 0, 0)]), "points"),
        (lambda: cc.Checker([], shapely.Polygon()), "footprint.*empty"),
        (lambda: cc.Checker([], {"type": "Polygon"}), "footprint"),
        (lambda: cc.Checker([], None), "footprint"),
    ],
)
def test_a_malformed_shape_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
