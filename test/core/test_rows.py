"""The vector loops over float64 rows, at every length and alignment."""

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.core.runtime.rows import largest_second_difference_of

from .probes import probe


@probe
def second_difference(numbers):
    return largest_second_difference_of(numbers)


@pytest.mark.parametrize("rows", range(5, 17))
def test_no_number_escapes_the_second_differences(rows):
    for shift in range(8):
        memory = np.full(3 * rows + 16, np.nan)  # so that reading past either end shows
        numbers = memory[shift : shift + 3 * rows]
        for index in range(len(numbers)):
            numbers[:] = np.arange(len(numbers))
            numbers[index] += 0.25
            expected = np.abs(np.diff(numbers.reshape(-1, 3), 2, axis=0)).max()
            assert expected <= second_difference(numbers) < expected * (1 + 1e-5)
            numbers[index] = np.inf
            assert np.isnan(second_difference(numbers))


@pytest.mark.parametrize("poses", range(2, 15))
def test_the_way_travelled_sums_every_segment_before_the_contact(poses):
    xs = np.cumsum(np.random.default_rng(poses).uniform(0.1, 1, poses))
    path = np.column_stack([xs, 0.75 * xs, np.zeros(poses)])
    for wall in (xs[1:] + xs[:-1]) / 2:
        found = cc.Checker([cc.capsule((wall, -99), (wall, 99), 0)], cc.circle(0)).check_path(path)
        assert found.travelled == pytest.approx(1.25 * (wall - xs[0]), abs=2e-4)
