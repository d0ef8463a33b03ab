"""`Scene.from_points`."""

import numpy as np
import pytest
import shapely

import collision_checker as cc


def test_a_thinned_cloud_is_never_farther_than_its_points_and_at_most_a_cell_nearer():
    rng = np.random.default_rng(0)
    points = rng.uniform((-20, -0.1, -1), (20, 0.1, 3), (100_000, 3))
    points[::7, rng.integers(3)], points[1] = np.nan, np.inf
    scene = cc.Scene.from_points(points.astype(np.float32), min_height=0.1, max_height=0.6, id="camera")
    counted = points[(points[:, 2] >= 0.1) & (points[:, 2] <= 0.6) & np.isfinite(points).all(axis=1), :2]
    assert len(scene) == pytest.approx(len(np.unique(counted // 0.05, axis=0)), abs=2)
    places = rng.uniform((-22, 0.3), (22, 2), (100, 2))
    gaps = shapely.distance(shapely.points(places), shapely.multipoints(counted))
    near = cc.Checker(scene, cc.circle(0)).nearest(np.column_stack([places, np.zeros(100)]))
    assert (near.clearance <= gaps + 1e-5).all() and (near.clearance >= gaps - 0.05).all()
    assert set(near.obstacle) == {"camera"} and len(scene.without("camera")) == 0


def test_a_mast_hits_the_shelf_that_the_chassis_passes_under():
    shelf = [(3, y, 1.5) for y in np.linspace(0.2, 1, 50)]
    low, high = (cc.Scene.from_points(shelf, **band) for band in ({"max_height": 0.5}, {"min_height": 0.5}))
    path = [(0, 0, 0), (5, 0, 0)]
    assert len(low) == 0 and cc.Checker(low, cc.box(1, 0.8)).is_free_path(path)
    assert [cc.Checker(high, cc.box(0.2, width)).is_free_path(path) for width in (0.3, 0.5)] == [True, False]


def test_flat_points_and_none():
    assert len(cc.Scene.from_points([(0.01, 0.01), (0.3, 0.3), (2, 2)], cell_size=0.5)) == 2
    assert len(cc.Scene.from_points([])) == 0


@pytest.mark.parametrize(
    ("points", "options", "words"),
    [
        ([(0, 0, 0, 0)], {}, "shape"),
        ([(np.nan, 0, 0)], {}, "covered"),
        ([(1e11, 0)], {}, "within"),
        ([(0, 0)], {"min_height": 0.1}, r"\(N, 3\)"),
        ([(0, 0, 0)], {"min_height": 1, "max_height": 0}, "below"),
        ([(0, 0, 0)], {"max_height": np.nan}, "below"),
        ([(0, 0, 0)], {"max_height": "1"}, "max_height"),
        ([(0, 0, 0)], {"cell_size": 0}, "cell_size"),
    ],
)
def test_bad_input_is_named(points, options, words):
    with pytest.raises(ValueError, match=words):
        cc.Scene.from_points(points, **options)
