import numpy as np
import pytest
import shapely

import collision_checker as cc

from ..oracle import Region
from .common import ROBOT, clutter, wall


def test_rays_stop_at_the_first_obstacle():
    scene = cc.Scene([wall(5), cc.circle(1, (3, 0))], ids=["wall", "drum"])
    hits = scene.cast_rays([(0, 0), (9, 0), (0, 0), (3, 0)], [(9, 0), (0, 0), (1.9, 0), (9, 0)])
    assert hits.distance == pytest.approx([2, 3.98, np.inf, 0])
    assert hits.obstacle.tolist() == ["drum", "wall", None, "drum"]
    np.testing.assert_allclose(hits.point[:2], [(2, 0), (5.02, 0)], atol=1e-9)
    np.testing.assert_allclose(hits.normal[:2], [(1, 0), (-1, 0)], atol=1e-9)


def test_rays_agree_with_shapely():
    rings = clutter()
    starts, ends = np.random.default_rng(2).uniform(0, 45, (2, 100, 2))
    solid = shapely.union_all([Region(ring).core for ring in rings])
    crossed = shapely.intersection(shapely.linestrings(np.stack([starts, ends], axis=1)), solid)
    expected = np.nan_to_num(shapely.distance(shapely.points(starts), crossed), nan=np.inf)
    assert cc.Scene(rings).cast_rays(starts, ends).distance == pytest.approx(expected, abs=1e-7)


def test_no_rays():
    assert cc.Scene([ROBOT]).cast_rays([], []).distance.shape == (0,)


@pytest.mark.parametrize(
    ("obstacle", "ends", "message"),
    [
        (ROBOT, [(1, 1), (2, 2)], "1 starts for 2 ends"),
        (ROBOT, [(np.nan, 1)], r"ends\[0\]"),
        (cc.drifting(ROBOT, (1, 0, 0)), [(1, 1)], "moving"),
    ],
)
def test_bad_rays(obstacle, ends, message):
    with pytest.raises(ValueError, match=message):
        cc.Scene([obstacle]).cast_rays([(0, 0)], ends)
