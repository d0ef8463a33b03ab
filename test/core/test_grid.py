import numpy as np
import pytest

from collision_checker.core.codes import NONE, OBSTACLE, OUTSIDE_MAP, UNKNOWN_CELL
from collision_checker.core.grid import PATCH, trace_outline


def traced(cells, outside, room):
    edges = np.zeros((room, 5), np.int32)
    return trace_outline(cells, outside, np.zeros((cells.shape[1] + 1, 2), np.int64), edges), edges


@pytest.mark.parametrize("outside", [NONE, OUTSIDE_MAP])
@pytest.mark.parametrize("blocked", [0.0, 0.01, 0.05, 0.5, 0.99, 1.0])
def test_the_outline_is_each_side_between_free_and_blocked_once(outside, blocked):
    chances = [1 - blocked, blocked / 2, blocked / 2]
    cells = (
        np.random.default_rng(0).choice([NONE, OBSTACLE, UNKNOWN_CELL], (9, 128), p=chances).astype(np.uint8)
    )
    padded, expected = np.pad(cells, 1, constant_values=outside), []
    for y, x in np.ndindex(10, 129):
        here = padded[y + 1, x + 1]
        for neighbour, end in ((padded[y, x + 1], (x + 1, y)), (padded[y + 1, x], (x, y + 1))):
            if (here == NONE) != (neighbour == NONE):
                expected.append((x, y, *end, max(here, neighbour)))

    count, edges = traced(cells, outside, 4 * cells.size)
    sides = []
    for x0, y0, x1, y1, reason in edges[:count].tolist():
        assert x1 - x0 + y1 - y0 <= PATCH
        sides += [(x, y0, x + 1, y0, reason) for x in range(x0, x1)]
        sides += [(x0, y, x0, y + 1, reason) for y in range(y0, y1)]
    assert sorted(sides) == sorted(expected)


def test_edges_that_do_not_fit_are_still_counted():
    assert (
        traced(np.eye(5, dtype=np.uint8), NONE, 3)[0] == traced(np.eye(5, dtype=np.uint8), NONE, 100)[0] > 3
    )
