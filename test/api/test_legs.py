"""The lengths, turns and durations that the node's timing and the pictures share."""

import math

import numpy as np
import pytest

from collision_checker.engine.legs import leg_durations, leg_lengths, leg_turns

# A quarter circle of radius 2, a straight, a turn on the spot across the seam, and a half circle of radius 1.
PATH = np.array([(0, 0, 0), (2, 2, math.pi / 2), (2, 5, math.pi / 2), (2, 5, -3), (4, 5, math.pi - 3)])
TURNS = [math.pi / 2, 0, 1.5 * math.pi - 3, math.pi]


def test_lengths_and_turns():
    assert leg_lengths(PATH, True) == pytest.approx([math.pi, 3, 0, math.pi])
    assert leg_lengths(PATH, False) == pytest.approx([math.sqrt(8), 3, 0, 2])
    assert leg_turns(PATH) == pytest.approx(TURNS) and leg_turns(PATH[::-1]) == pytest.approx(TURNS[::-1])


def test_a_leg_takes_as_long_as_the_slower_of_its_move_and_its_turn():
    assert leg_durations(PATH, True, 1.5, 1) == pytest.approx([math.pi / 1.5, 2, *TURNS[2:]])


@pytest.mark.parametrize("column", range(3))
def test_a_nan_spoils_only_its_own_legs(column):
    path = PATH.copy()
    path[1, column] = math.nan
    assert np.isnan(leg_durations(path, True, 1, 1)).tolist() == [True, True, False, False]


def test_a_path_without_legs():
    assert leg_lengths(PATH[:0], True).shape == leg_turns(PATH[:1]).shape == (0,)
