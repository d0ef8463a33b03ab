"""The guard's promise, judged by MuJoCo."""

import cmath
import math
from collections import Counter
from types import SimpleNamespace

import pytest

pytest.importorskip("mujoco")

from ..sensing import Lidar
from .bases import KINDS, block
from .reckless import Trial, drive


class Unguarded:
    def __init__(self, *_, lag):
        self.scan = lambda *_: None
        self.limit = lambda time, pose, velocity, command: SimpleNamespace(twist=command, reason_code=0)


def test_a_reckless_driver_touches_nothing_that_was_shown_and_nothing_fast():
    counts = sum(map(drive, range(18)), Counter())
    assert counts["TOUCHED WHAT WAS SHOWN"] == counts["TOUCHED TOO FAST"] == 0
    assert counts["limited by an obstacle"] > 9 and counts["limited by unseen space"] > 9
    assert counts["faster than 1 m/s"] > 0


@pytest.mark.parametrize("seed", [1532, 1922, 2607])
def test_a_base_that_rocks_as_it_starts_still_only_creeps(seed):
    facts = drive(seed)
    assert facts["touched something unseen"] and not facts["TOUCHED TOO FAST"]


def test_with_no_guard_the_same_driver_does():
    counts = sum((drive(seed, Unguarded) for seed in range(18)), Counter())
    assert counts["TOUCHED WHAT WAS SHOWN"] > 6 and counts["TOUCHED TOO FAST"] > 9


def ring(centre, radius, thickness):
    """Blocks whose faces touch this circle: from outside if the thickness is positive."""
    angles = [math.tau * index / 90 for index in range(90)]
    places = [1j * centre + cmath.rect(radius + thickness / 2, angle) for angle in angles]
    length = 2 * radius * math.tan(math.pi / 90)
    return [block(at.real, at.imag, angle, abs(thickness), length) for at, angle in zip(places, angles)]


@pytest.mark.parametrize(("name", "radius"), [*((name, 2.5) for name in KINDS), ("differential", 1.5)])
def test_a_driver_who_lets_go_in_a_tight_curved_lane(name, radius):
    outer = math.hypot(radius + 0.3, 0.5 + KINDS[name].centre)
    walls = ring(radius, radius - 0.3 - 0.12, -0.1) + ring(radius, outer + 0.12, 0.1)
    trial = Trial(name, walls, Lidar(beams=540), 0.02)
    for _ in range(100):
        x, y, yaw = trial.base.state()[0]
        spoke = complex(x, y - radius)
        askew = math.remainder(yaw - cmath.phase(spoke) - math.pi / 2, math.tau)
        trial.step((2, 0, 2 * (1 / radius + 2 * (abs(spoke) - radius) - 2.5 * askew)))
    trial.base.send((0, 0, 0), 3.0)
    assert trial.base.contact is None and trial.top_speed > 0.25
