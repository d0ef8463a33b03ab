import numpy as np
import pytest

import collision_checker as cc
from collision_checker.core.broadphase.index import build_index, gather
from collision_checker.core.broadphase.sorting import radix_order, repair_order
from collision_checker.core.broadphase.sweep_and_prune import best_axis
from collision_checker.core.geometry import BOX, Box, as_records

from .probes import probe

look_up = probe(lambda index, box, found: gather(index, box, found).found)
COUNT = 150


def scene(name):
    rng = np.random.default_rng(0)
    centres, halves = rng.uniform(-10, 10, (COUNT, 2)), rng.uniform(0.1, 0.6, (COUNT, 2))
    if name == "column":
        centres[:, 0] = 0
    elif name == "cross":
        centres[::2, 0] = centres[1::2, 1] = 0
    elif name == "millimetres to kilometres":
        halves *= 10 ** rng.uniform(-3, 3.5, (COUNT, 1))
    elif name == "clusters far apart":
        centres += rng.choice([-9e9, 0, 9e9], (COUNT, 2))
    elif name == "touching":
        centres, halves = np.round(centres), np.full((COUNT, 2), 0.5)
    elif name == "points on one spot":
        centres, halves = 0 * centres, 0 * halves
    return np.hstack([centres - halves, centres + halves])


SCENES = [
    "uniform",
    "column",
    "cross",
    "millimetres to kilometres",
    "clusters far apart",
    "touching",
    "points on one spot",
]
METHODS = ["sweep_and_prune", "spatial_hash"]


def meeting(boxes, box):
    return np.flatnonzero((boxes[:, :2] <= box[2:]).all(axis=1) & (box[:2] <= boxes[:, 2:]).all(axis=1))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", SCENES)
def test_a_look_up_finds_each_box_that_it_meets_once(name, method):
    boxes, found = scene(name), np.empty(COUNT + 1, np.int64)
    index = build_index(as_records(boxes, BOX), method)
    for box, spare in zip(boxes, [0.0, 0.3, 3.0, 1e3, np.inf] * 10):
        grown = box + np.array([-spare, -spare, spare, spare])
        assert sorted(found[: look_up(index, Box(*grown.tolist()), found)]) == meeting(boxes, grown).tolist()


@pytest.mark.parametrize("method", [*METHODS, "auto"])
@pytest.mark.parametrize("name", SCENES)
def test_pairs_are_those_of_brute_force(name, method):
    boxes = scene(name)
    expected = [[a, b] for a, box in enumerate(boxes) for b in meeting(boxes, box) if a < b]
    assert cc.overlapping_pairs(boxes, method).tolist() == expected


def test_sizes_far_apart_get_levels_of_their_own():
    levels = build_index(as_records(scene("millimetres to kilometres"), BOX), "spatial_hash").levels
    assert len(levels) > 5
    assert levels["count"].sum() == COUNT


@pytest.mark.parametrize("current", [0, 1])
def test_the_sweep_runs_along_a_column_or_a_row(current):
    column = scene("column")
    assert best_axis(as_records(column, BOX), current) == 1
    assert best_axis(as_records(column[:, [1, 0, 3, 2]].copy(), BOX), current) == 0


def test_the_radix_sort_is_stable_over_all_floats():
    rng = np.random.default_rng(0)
    special = [0.0, -0.0, 0.0, -0.0, 5e-324, -5e-324, np.inf, -np.inf, 1.0, 1.0, np.nextafter(1, 2)]
    keys = rng.permutation([*special, *(rng.normal(size=300) * 10 ** rng.uniform(-300, 300, 300))])
    assert radix_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()
    assert radix_order(np.empty(0)).tolist() == []


def test_the_last_order_is_repaired_unless_the_keys_have_moved_far():
    keys, order = np.arange(200) + np.random.default_rng(0).uniform(0, 3, 200), np.arange(200)
    assert repair_order(keys.copy(), order)
    assert order.tolist() == np.argsort(keys).tolist()
    assert not repair_order(-keys[order], order)
    assert sorted(order) == list(range(200))
