import numpy as np
import pytest
import shapely

import collision_checker as cc
from collision_checker.core.pieces import CUTOUT, EDGE, FILL, SOLID

from .probes import convex_ring, geometry_of

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]
PENTAGRAM = [(np.cos(angle), np.sin(angle)) for angle in np.arange(5) * 4 * np.pi / 5]


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [
        (cc.polygon(SQUARE), [SOLID]),
        (cc.polygon([*SQUARE, SQUARE[0]][::-1]), [SOLID]),
        (cc.polygon([(0, 0), (2, 1e-14), (4, 0), (4, 4)]), [SOLID]),
        (cc.circle(1.0), [SOLID]),
        (cc.polygon([(0, 0), (2, 1e-6), (4, 0), (4, 4)]), [FILL] + [EDGE] * 4),
        (cc.polygon(PENTAGRAM), [FILL] + [EDGE] * 5),
        (cc.polygon(SQUARE * 2), [FILL] + [EDGE] * 8),
        (cc.polygon(SQUARE, [[(1, 1), (2, 1), (1, 2)]]), [FILL] + [EDGE] * 4 + [CUTOUT] + [EDGE] * 3),
        (cc.polyline(SQUARE), [EDGE] * 3),
    ],
)
def test_what_a_shape_is_cut_into(shape, kinds):
    assert geometry_of(shape).pieces["kind"].tolist() == kinds


def test_a_ring_on_one_line_keeps_its_two_ends():
    assert geometry_of(cc.polygon([(1, 1), (3, 3), (0, 0), (2, 2)])).vertices.tolist() == [(0, 0), (3, 3)]


@pytest.mark.parametrize("seed", range(20))
def test_a_piece_is_anticlockwise_and_lies_between_its_circles(seed):
    rng = np.random.default_rng(seed)
    ring = convex_ring(rng, 3 + seed)[:: (-1) ** seed] + rng.uniform(-5, 5, 2)
    vertices, (piece,) = geometry_of(cc.polygon(ring, radius=0.25))
    outline, centre = shapely.LinearRing(vertices.tolist()), shapely.Point(piece.x, piece.y)
    assert outline.is_ccw
    assert piece.inner == pytest.approx(outline.distance(centre) + 0.25)
    assert piece.outer == pytest.approx(outline.hausdorff_distance(centre) + 0.25)
