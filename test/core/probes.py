"""Python cannot call a compiled helper, so the tests reach one through a kernel of their own."""

import warnings

import numba
import numpy as np

from collision_checker.engine.outlines import cut
from collision_checker.shapes import outlines_of


def probe(function):
    compiled = numba.njit(function, _nrt=False)

    def call(*arguments):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", numba.NumbaExperimentalFeatureWarning)
            return compiled(*arguments)

    return call


def geometry_of(shape):
    return cut(outlines_of([shape], [0]))[0]


def convex_ring(rng, count, radius=1.0):
    angles = np.sort(rng.uniform(0, 2 * np.pi, count))
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])
