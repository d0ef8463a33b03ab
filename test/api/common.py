import dataclasses

import numpy as np

import collision_checker as cc

from ..oracle import Region

CORNERS = [(-0.5, -0.3), (0.5, -0.3), (0.5, 0.3), (-0.5, 0.3)]
ROBOT = cc.polygon(CORNERS)
ROBOT_REGION = Region(CORNERS)
STRAIGHT = [(0, 0, 0), (4, 0, 0)]
U = [(-1, -1), (2, -1), (2, 1), (-1, 1), (-1, 0.5), (1, 0.5), (1, -0.5), (-1, -0.5)]
BROADPHASES = ("auto", "sweep_and_prune", "spatial_hash")


def rectangle(xmin, ymin, xmax, ymax):
    return np.array([(xmin, ymin), (xmax, ymin), (xmax, ymax), (xmin, ymax)], float)


def wall(x):
    return rectangle(x, -1, x + 0.02, 1)


def clutter(count=200, side=45.0, seed=0):
    """Rings of five random points: convex, concave or crossing themselves."""
    rng = np.random.default_rng(seed)
    return rng.uniform(0, side, (count, 1, 2)) + rng.uniform(-0.7, 0.7, (count, 5, 2))


def wanderings(count, length, side=45.0, seed=1):
    rng = np.random.default_rng(seed)
    starts = rng.uniform((0, 0, -3), (side, side, 3), (count, 1, 3))
    return starts + rng.normal(0, 0.15, (count, length, 3)).cumsum(axis=1)


def assert_same(first, second):
    """Every field of two results, or of two batches of results, to the last bit."""
    for field in dataclasses.fields(cc.PathResult):
        ours, theirs = (np.asarray(getattr(result, field.name)) for result in (first, second))
        np.testing.assert_array_equal(ours, theirs, field.name)
