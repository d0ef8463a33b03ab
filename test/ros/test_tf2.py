"""Our transform buffer answers as tf2_ros does, on seeded trees whose frames change their parents."""

import random
from collections import Counter

import numpy as np
import pytest

from collision_checker.monitor.transform_buffer import TransformBuffer
from collision_checker.monitor.transforms import LATEST, NoTransform, StampedTransform, Transform3D
from collision_checker.ros.tf2 import Tf2

pytest.importorskip("tf2_ros")

FRAMES, TICK = "abcdefg", 10**8


def answer(tree, *question):
    try:
        found = tree.look_up(*question)
    except NoTransform:
        return None
    return found.stamp, np.column_stack([found.transform.rotation, found.transform[:3]])


def random_transform(rng):
    turn = np.array([rng.gauss(0, 1) for _ in range(4)])
    return Transform3D(*(rng.uniform(-5, 5) for _ in range(3)), *(turn / np.linalg.norm(turn)).tolist())


@pytest.mark.parametrize("seed", range(10))
def test_the_same_transform_or_none(seed):
    rng, counts = random.Random(seed), Counter()
    for _ in range(30):
        trees, now, links = (TransformBuffer(), Tf2()), 1000 * TICK, {}
        for _ in range(120):
            now += rng.choice([0, 1, 1, 2, 30]) * TICK
            for index, child in enumerate(FRAMES[1:], 1):
                if child not in links or rng.random() < 0.03:
                    # A parent comes earlier in the alphabet, so there are no loops.
                    links[child] = rng.choice(FRAMES[:index] + "z"), rng.random() < 0.3
                if rng.random() < 0.7:
                    (parent, is_static), stamp = links[child], now + rng.choice([0, 0, 0, 5, -3, -120]) * TICK
                    link = StampedTransform(stamp, parent, child, random_transform(rng))
                    for tree in trees:
                        tree.add(link, is_static)
            for _ in range(4):
                stamp = rng.choice(
                    [LATEST, now, now - rng.randrange(40) * TICK, now - rng.randrange(120 * TICK)]
                )
                target, frame = rng.sample(FRAMES, 2)
                ours, theirs = (answer(tree, target, frame, stamp) for tree in trees)
                counts[theirs is None] += 1
                assert (ours is None) == (theirs is None)
                if theirs:
                    np.testing.assert_allclose(ours[1], theirs[1], atol=1e-6)
                    assert stamp != LATEST or ours[0] == theirs[0]
    assert min(counts[True], counts[False]) > 2000
