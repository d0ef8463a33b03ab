import numpy as np
import pytest
import shapely

import collision_checker as cc
from collision_checker.core.geometry import Point, transform_of
from collision_checker.core.narrowphase.containment import winding
from collision_checker.core.narrowphase.penetration import signed_separation
from collision_checker.core.pieces import convex_of

from .probes import convex_ring, geometry_of, probe

turns_round = probe(lambda geometry, x, y: winding(geometry, 0, Point(x, y))[0])


@probe
def slab(a, pose, b, enough):
    own, other = convex_of(a, a.pieces[0]), convex_of(b, b.pieces[0])
    return signed_separation(own, transform_of(pose[0], pose[1], pose[2]), other, Point(0.6, -0.8), enough)


def pairs():
    """Two pieces and a pose, the to_world parts, and the signed gap of their explicit difference."""
    rng = np.random.default_rng(0)
    for _ in range(300):
        a, b = (cc.polygon(convex_ring(rng, rng.integers(1, 9)), radius=rng.choice([0, 0.1])) for _ in "ab")
        pose = rng.uniform(-2, 2, 3)
        own, other = a.at(pose).parts[0], b.parts[0]
        difference = shapely.MultiPoint((other.points[:, None] - own.points).reshape(-1, 2)).convex_hull
        gap = difference.distance(shapely.Point(0, 0)) or -difference.boundary.distance(shapely.Point(0, 0))
        yield geometry_of(a), pose, geometry_of(b), own, other, gap - own.radius - other.radius


def width_across(normal, own, other):
    return (other.points @ normal).min() - (own.points @ normal).max() - own.radius - other.radius


def test_the_slab_is_the_way_to_the_minkowski_difference():
    overlaps = 0
    for a, pose, b, own, other, expected in pairs():
        gap, normal = slab(a, pose, b, np.inf)
        assert gap == pytest.approx(expected, abs=1e-12)
        assert width_across(normal, own, other) == pytest.approx(gap, abs=1e-12)
        overlaps += gap < 0
    assert overlaps > 30


def test_an_early_stop_gives_a_true_slab_and_never_a_false_touch():
    for a, pose, b, own, other, expected in pairs():
        gap, normal = slab(a, pose, b, 0.05)
        assert (gap > 0.05) == (expected > 0.05)
        assert width_across(normal, own, other) == pytest.approx(gap, abs=1e-12)


@pytest.mark.parametrize("count", [5, 16, 17, 100])
def test_skipping_runs_of_edges_keeps_the_winding_number(count):
    rng = np.random.default_rng(count)
    ring = rng.integers(-8, 9, (count, 2)).astype(float)
    geometry = geometry_of(cc.polygon(ring))
    # Level with vertices, where a ray is most easily miscounted.
    for x, y in zip(rng.uniform(-8, 8, 200), rng.integers(-8, 9, 200).astype(float)):
        spokes = (ring - (x, y + 1e-9)) @ (1, 1j)
        assert turns_round(geometry, x, y) == round(
            np.angle(np.roll(spokes, -1) / spokes).sum() / (2 * np.pi)
        )
