import math

import numpy as np
import pytest

from collision_checker.core.geometry import shorter_turn, transform_of

from .probes import probe

place = probe(lambda yaw: transform_of(0.0, 0.0, yaw))
turn = probe(lambda start, end: shorter_turn(start, end))


def test_tabulated_sines_are_within_an_ulp_of_one():
    seams = np.arange(-8.1, 8.1, 2.0**-6)
    for yaw in [*np.random.default_rng(0).uniform(-9, 9, 5000), *seams, 8.0, -8.0, 1e10]:
        at = place(float(yaw))
        assert abs(at.cos - math.cos(yaw)) <= 2.0**-52
        assert abs(at.sin - math.sin(yaw)) <= 2.0**-52


def test_no_yaw_turns_nothing():
    assert place(0.0)[2:] == (1.0, 0.0)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (0.0, 1.0, 1.0),
        (3.0, -3.0, math.tau - 6),
        (0.0, 100 * math.tau - 1, -1.0),
        (1e9, 1e9 + 7, 7 - math.tau),
    ],
)
def test_the_shorter_turn(start, end, expected):
    assert turn(start, end) == pytest.approx(expected, abs=1e-12)
