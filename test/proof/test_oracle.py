"""The judge is judged: by closed forms, by dense samples, and by answers that are known to be wrong."""

from types import SimpleNamespace

import numpy as np
import pytest

from .. import oracle
from ..oracle import COLLISION, FREE, UNKNOWN, Region, Track

ROBOT = Region([(-0.5, -0.3), (0.5, -0.3), (0.5, 0.3), (-0.5, 0.3)])
WALL = Region([(2, -1), (2, 1)])


def test_a_corner_swings_past_a_post():
    gap = oracle.least_gaps(ROBOT, [Region([(0, 0.7)])], [(0, 0, 0), (0, 0, 2)])
    assert gap == pytest.approx(0.7 - np.hypot(0.5, 0.3), abs=oracle.PRECISION)


def test_a_ring_traced_twice_is_filled():
    twice = Region([(-4, -4), (4, -4), (4, 4), (-4, 4)] * 2)
    assert oracle.gaps_at(ROBOT, [twice], [(0, 0, 0), (5, 0, 0)]).tolist() == [0, 0.5]


@pytest.mark.parametrize("seed", range(20))
def test_least_gaps_agree_with_shapely_at_dense_times(seed):
    rng = np.random.default_rng(seed)
    footprint, shape = (Region(rng.uniform(-1, 1, (rng.integers(1, 6), 2)), radius=0.1) for _ in range(2))
    after = rng.choice(["stay", "vanish", "continue"])
    track = Track(shape, (0.3, 1.1, 1.7), rng.uniform(-2, 2, (3, 3)), after, rng.choice([0, 0.3]))
    path, times = rng.uniform(-3, 3, (3, 3)) + (2, 0, 0), (0, 1, 2)
    dense = np.linspace(0, 2, 2001)
    sampled = oracle.gaps_at(footprint, [track], Track(footprint, times, path).poses_at(dense), dense).min()
    assert sampled - 0.01 <= oracle.least_gaps(footprint, [track], path, times) <= sampled + oracle.PRECISION


@pytest.mark.parametrize("seed", range(10))
def test_least_gaps_on_arcs_agree_with_a_twist_integrated_in_small_steps(seed):
    rng = np.random.default_rng(seed)
    shape, (vx, vy, omega) = Region(rng.uniform(-1, 1, (3, 2))), rng.uniform(-3, 3, 3)
    track = Track(shape, (0.3, 0.8), rng.uniform(-3, 3, (2, 3)), before=rng.choice(["stay", "absent"]))
    dense, margins = np.linspace(0, 1, 4001), rng.uniform(0, 0.2, 2)
    way = np.append(0, np.cumsum((vx + 1j * vy) * np.exp(0.5j * omega * (dense[1:] + dense[:-1])))) / 4000
    poses = np.column_stack([way.real, way.imag, omega * dense])
    sampled = max((oracle.gaps_at(ROBOT, [track], poses, dense) - np.interp(dense, (0, 1), margins)).min(), 0)
    gap = oracle.least_gaps(ROBOT, [track], poses[[0, -1]], (0, 1), arcs=True, margins=margins)
    assert sampled - 0.01 <= gap <= sampled + 1e-6


@pytest.mark.parametrize(
    ("end", "status", "fraction", "clearance", "complaint"),
    [
        (3, FREE, np.nan, np.nan, "a miss"),
        (1.5, FREE, np.nan, np.nan, "a miss"),
        (3, COLLISION, 0.5 + 1e-9, 0.0, "a late contact"),
        (3, COLLISION, 0.49, 0.03, "a false hit"),
        (3, COLLISION, 0.5 - 1e-5, 0.0, "clearance is not the gap"),
        (1, FREE, np.nan, 0.5 + 1e-9, "clearance above"),
        (1, FREE, np.nan, 0.498, "clearance over 1 mm below"),
        (1, UNKNOWN, np.nan, np.nan, "no verdict"),
    ],
)
def test_a_wrong_answer_is_caught(end, status, fraction, clearance, complaint):
    answer = SimpleNamespace(status=status, segment=0, fraction=fraction, clearance=clearance)
    [(_, found)] = oracle.broken_promises(ROBOT, [WALL], [(0, 0, 0), (end, 0, 0)], answer)
    assert found.startswith(complaint)
