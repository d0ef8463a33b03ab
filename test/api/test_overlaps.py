import numpy as np
import pytest

import collision_checker as cc

from .common import BROADPHASES


def by_brute_force(boxes):
    reaches = (boxes[:, None, :2] <= boxes[None, :, 2:]).all(axis=2)
    return np.argwhere(np.triu(reaches & reaches.T, 1))


def layout(name, count=600):
    rng = np.random.default_rng(4)
    centres, halves = rng.uniform(-12, 12, (count, 2)), rng.uniform(0.1, 0.4, (count, 2))
    if name == "column":
        centres *= (0, 10)
    elif name == "cross":
        centres *= np.resize([(0, 10), (10, 0)], centres.shape)
    elif name == "mixed sizes":
        halves = 10 ** rng.uniform(-3, 3, halves.shape)
    elif name == "touching":
        centres, halves = centres.round(), rng.integers(0, 2, halves.shape)
    elif name == "identical":
        centres, halves = 0 * centres, 0 * halves
    elif name == "far apart":
        centres += rng.choice([-9e9, 0, 9e9], centres.shape)
    return np.hstack([centres - halves, centres + halves])


@pytest.mark.parametrize("method", BROADPHASES)
@pytest.mark.parametrize(
    "name", ["uniform", "column", "cross", "mixed sizes", "touching", "identical", "far apart"]
)
def test_each_pair_comes_once_and_in_order(name, method):
    boxes = layout(name)
    np.testing.assert_array_equal(cc.overlapping_pairs(boxes, method), by_brute_force(boxes))


@pytest.mark.parametrize("method", BROADPHASES)
def test_negative_zero_touches_zero(method):
    boxes = [
        (0.0, 0.0, 1, 1),
        (-1, -1, -0.0, -0.0),
        (-0.0, -0.0, 0.0, 0.0),
        (-3, -3, -2, -2),
        (5e-324, -1, 1, -0.5),
    ]
    assert cc.overlapping_pairs(boxes, method).tolist() == [[0, 1], [0, 2], [1, 2]]


@pytest.mark.parametrize("boxes", [[], [(0, 0, 1, 1)], [(0, 0, 1, 1), (2, 2, 3, 3)]])
def test_no_pairs_is_still_a_table(boxes):
    assert cc.overlapping_pairs(boxes).shape == (0, 2)


def test_a_persistent_sweep_follows_any_change_between_frames():
    rng, sweep, boxes = np.random.default_rng(5), cc.SweepAndPrune(), layout("uniform")
    drifting = [boxes + np.tile(rng.normal(0, 0.02, (len(boxes), 2)), 2) for _ in range(3)]
    column = layout("column")
    for frame in [
        *drifting,
        rng.permutation(boxes),
        column,
        column[:, [1, 0, 3, 2]],
        boxes[:50],
        boxes[:0],
        boxes,
    ]:
        np.testing.assert_array_equal(sweep.pairs(frame), by_brute_force(frame))


@pytest.mark.parametrize("bad", [(0, 0, np.nan, 1), (0, 0, np.inf, 1), (1, 0, 0, 1), (0, 0, 1, 2e10)])
def test_a_malformed_box_is_named(bad):
    for find in (cc.overlapping_pairs, cc.SweepAndPrune().pairs):
        with pytest.raises(ValueError, match=r"boxes\[1\]"):
            find([(0, 0, 1, 1), bad])


def test_an_unknown_method_lists_the_choices():
    with pytest.raises(ValueError, match="sweep_and_prune"):
        cc.overlapping_pairs([], "tree")
