import numpy as np
import pytest

import collision_checker as cc

from ..oracle import Region, broken_promises, gaps_at
from .common import ROBOT, ROBOT_REGION, rectangle, wanderings

DOT = cc.circle(0)
ROW = [[0, 1, 65, 99, 100, -1]]


def blocked_in_row(threshold=100, **options):
    checker = cc.Checker(cc.Scene.from_grid(ROW, 1.0, threshold=threshold, **options), DOT)
    return checker.collides([(x + 0.5, 0.5, 0) for x in range(7)]).astype(int).tolist()


def test_which_cells_block():
    assert blocked_in_row() == [0, 0, 0, 0, 1, 1, 1]
    assert blocked_in_row(unknown="free") == [0, 0, 0, 0, 1, 0, 1]
    assert blocked_in_row(outside="free") == [0, 0, 0, 0, 1, 1, 0]
    assert blocked_in_row(threshold=65) == [0, 0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("wall", [1, 88, 99, 0.9, 99.5])
def test_a_wall_that_is_neither_0_nor_100_needs_a_threshold(wall):
    with pytest.raises(ValueError, match=r"cells\[0, 2\].*=100 for a costmap.*=65 for a map.*=1 for a grid"):
        cc.Scene.from_grid([[0, -1, wall, 100]], 1.0)


@pytest.mark.parametrize(
    ("cell", "reason", "word", "x"),
    [
        (100, cc.Reason.OBSTACLE, "obstacle", 2),
        (-1, cc.Reason.UNKNOWN_CELL, "unknown", 2),
        (0, cc.Reason.OUTSIDE_MAP, "outside", 3),
    ],
)
def test_a_hit_is_at_the_edge_and_says_on_what(cell, reason, word, x):
    checker = cc.Checker(cc.Scene.from_grid([[0, 0, cell]], 1.0), DOT)
    entering, within = checker.check_paths([[(0.5, 0.5), (9, 0.5)], [(x + 0.5, 0.5)]])
    assert x - 1e-4 <= entering.pose[0] <= x
    for result in (entering, within):
        assert result.reason_code == reason
        assert word in result.reason


def test_deep_in_a_block_and_far_outside():
    cells = np.full((100, 100), 100)
    checker = cc.Checker(cc.Scene.from_grid(cells, 1.0, outside="free"), DOT)
    assert checker.clearance([(50, 40, 0), (-1000, 50, 0)]) == pytest.approx([-40, 1000])
    assert cc.Checker(cc.Scene.from_grid(0 * cells, 1.0), ROBOT).collides([(1e6, 0, 0)]).all()


def test_a_cell_under_the_footprint_is_a_hit():
    scene = cc.Scene.from_grid([[100]], 0.05, outside="free")
    for footprint in (ROBOT, cc.polygon([(-1, -1), (1, -1), (0.5, 0), (1, 1), (-1, 1)])):
        assert cc.Checker(scene, footprint).check_path([(0, 0, 0)]).status == cc.Status.COLLISION


def test_a_point_cannot_slip_between_diagonal_cells():
    checker = cc.Checker(cc.Scene.from_grid([[0, 100], [100, 0]], 1.0), DOT)
    assert checker.check_path([(0.5, 0.5), (1.5, 1.5)]).fraction == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("cell_shape", ["square", "center"])
@pytest.mark.parametrize("origin", [(0, 0, 0), (5, -3, 0.7)])
def test_a_grid_agrees_with_its_cells_one_by_one(origin, cell_shape):
    cells = np.random.default_rng(3).choice([0, 100, -1], (20, 24), p=[0.9, 0.06, 0.04])
    corners = rectangle(0, 0, 1, 1) if cell_shape == "square" else np.array([(0.5, 0.5)])
    turn = np.array([[np.cos(origin[2]), np.sin(origin[2])], [-np.sin(origin[2]), np.cos(origin[2])]])
    regions = [Region((corners + (x, y)) * 0.5 @ turn + origin[:2]) for y, x in np.argwhere(cells)]
    checker = cc.Checker(cc.Scene.from_grid(cells, 0.5, origin, outside="free", cell_shape=cell_shape), ROBOT)
    paths = wanderings(100, 4, side=11)
    assert broken_promises(ROBOT_REGION, regions, paths, checker.check_paths(paths, clearance=True)) == []
    gaps = gaps_at(ROBOT_REGION, regions, paths[:, 0])
    np.testing.assert_array_equal(checker.collides(paths[:, 0]), gaps == 0)
    np.testing.assert_allclose(np.maximum(checker.clearance(paths[:, 0]), 0), gaps, atol=1e-9)


def test_any_layout_of_cells_and_later_changes_to_them():
    cells = np.zeros((3, 2), np.int8)
    cells[2, 0] = 100
    checkers = [cc.Checker(cc.Scene.from_grid(grid, 1.0), DOT) for grid in (cells.T, cells.T.astype(float))]
    cells[:] = 0
    for checker in checkers:
        assert checker.collides([(2.5, 0.5, 0), (0.5, 1.5, 0)]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cells": [0, 100]}, "cells"),
        ({"cells": np.empty((0, 3))}, "cells"),
        ({"cells": [[0, 254]]}, r"cells\[0, 1\]"),
        ({"cells": [[np.nan]]}, r"cells\[0, 0\]"),
        ({"cells": [[True]]}, "booleans"),
        ({"resolution": 0}, "resolution"),
        ({"resolution": 1e10}, "corner"),
        ({"origin": (0, np.nan, 0)}, "origin"),
        ({"unknown": "maybe"}, "unknown"),
        ({"outside": True}, "outside"),
        ({"threshold": 0}, "threshold"),
    ],
)
def test_a_malformed_grid_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        cc.Scene.from_grid(**{"cells": ROW, "resolution": 1.0, "threshold": 100, **change})
