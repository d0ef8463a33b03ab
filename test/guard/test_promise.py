"""The guard's promise, held to a simulated base and to Shapely."""

from collections import Counter

import numpy as np
import pytest
import shapely

import collision_checker as cc

from .drives import STEP, Drive, Robot, gaps
from .reckless import ProofAlone, drive


@pytest.mark.parametrize("kind", [cc.Guard, ProofAlone])
def test_a_reckless_driver_never_comes_too_close(kind):
    counts = sum((drive(seed, kind) for seed in range(120)), Counter())
    assert counts["TOO CLOSE"] == counts["CONTACT"] == 0
    assert counts["came within 3 cm of the margin"] > 8
    assert counts["got out of the margin"] > 5
    assert len([name for name in counts if name.startswith("footprint")]) == 8


class IgnoresVelocity(ProofAlone):
    def limit(self, scene, pose, velocity, command, **times):
        return super().limit(scene, pose, (0, 0, 0), command, **times)


class IgnoresAge(ProofAlone):
    def limit(self, *arguments, time, age):
        return super().limit(*arguments, time=time)


class ForgetsCommands(ProofAlone):
    def _sweep(self, look, twist):
        return super()._sweep(look._replace(twists=look.twists[:2]), twist)


class ForgetsWhereItWasFound(ProofAlone):
    def limit(self, *arguments, **times):
        self._entry = None
        return super().limit(*arguments, **times)


class ChecksOnlyThePath(ProofAlone):
    def _sweep(self, look, twist):
        path, margins = super()._sweep(look, twist)
        return path, 0 * margins


@pytest.mark.parametrize(
    ("kind", "first_seed"),
    [
        (IgnoresVelocity, 0),
        (IgnoresAge, 3),
        (ForgetsCommands, 88),
        (ForgetsWhereItWasFound, 10),
        (ChecksOnlyThePath, 12),
    ],
)
def test_the_drives_fail_without_each_safeguard(kind, first_seed):
    assert any(drive(seed, kind)["TOO CLOSE"] for seed in range(first_seed, 500))


def test_the_sweep_holds_every_motion_that_the_base_may_make():
    """From any velocity, through commands that are heard in any order and at any moments."""
    rng, nearest_misses = np.random.default_rng(0), []
    corners = np.array([0.6 + 0.3j, 0.6 - 0.3j, -0.2 - 0.3j, -0.2 + 0.3j])
    outline = shapely.Polygon([(z.real, z.imag) for z in corners])
    for _ in range(300):
        reaction_time = rng.choice([0.1, 0.3])
        robot = Robot(outline, 0.0, 0.0, rng.uniform(1, 3), rng.uniform(1, 5), reaction_time)
        velocity = rng.normal(size=3) * rng.choice([0, 0.05, 1], 3)
        commands = velocity + rng.normal(size=(rng.integers(1, 4), 3)) * rng.choice([0, 0.1, 2], 3)
        guard = robot.guard()
        for command in commands:
            result = guard.limit(cc.Scene([]), (0, 0, 0), velocity, command, time=0.0)

        base = Drive(robot, period=0.02, delay=lambda: 0.0, seconds=8.0)
        base.state()[1][:] = velocity
        for command in commands[np.sort(rng.integers(len(commands), size=round(reaction_time / 0.02)))]:
            base.send(command)
        base.brake()

        path, margins = _along_arcs(result.path, result.margins)
        true = base.states[:: round(0.05 / STEP)]
        placed = [(p[:, 0] + 1j * p[:, 1])[:, None] + np.exp(1j * p[:, 2:3]) * corners for p in (true, path)]
        apart = np.abs(placed[0][:, None] - placed[1]).max(axis=2)
        between_samples = np.abs(np.diff(placed[1], axis=0)).max() / 2
        nearest_misses.append((apart - margins).min(axis=1).max() - between_samples)
    assert -1e-3 < max(nearest_misses) < 2e-5


def _along_arcs(path, margins, samples=60):
    shares = np.linspace(0, 1, samples)
    places, turns = path[:, 0] + 1j * path[:, 1], np.diff(path[:, 2])[:, None] + 1e-12
    arcs = places[:-1, None] + np.diff(places)[:, None] * np.expm1(1j * turns * shares) / np.expm1(1j * turns)
    poses = np.column_stack([arcs.real.ravel(), arcs.imag.ravel(), (path[:-1, 2:] + turns * shares).ravel()])
    return poses, (margins[:-1, None] + np.diff(margins)[:, None] * shares).ravel()


@pytest.mark.parametrize("kind", [cc.Guard, ProofAlone])
def test_pressing_on_from_within_the_margin_does_not_creep(kind):
    robot, post = Robot(shapely.Point(0, 0), 0.3), shapely.Point(0.33, 0)
    scene, guard, base = cc.Scene([post]), robot.guard(kind), Drive(robot)
    for _ in range(500):
        base.send(guard.limit(scene, *base.state(), (0.004, 0, 0)).twist)
    lost = 0.03 - gaps(robot, base.states[-1:], post)[0]
    assert lost < (0.01 if kind is ProofAlone else 1e-9)


def test_what_is_being_left_must_stay_clear_of_the_whole_sweep():
    """The middle of this sweep keeps its 5 mm from the post. Its side does not."""
    guard, post = ProofAlone(cc.circle(0.3)), cc.Scene([cc.circle(0.0, (0.01, 0.305))])
    result = guard.limit(post, (0, 0, 0), (0.3, -0.05, 0), (0.3, 0.05, 0))
    sides = cc.Checker(post, guard.footprint).clearance(result.path) - result.margins
    assert result.share < 0.9 and sides.min() > 0.0025
    assert not drive(6775, ProofAlone)["TOO CLOSE"]


def test_where_nowhere_is_free_the_output_is_zero():
    scene = cc.Scene.from_grid([[100]], 1.0)
    assert not ProofAlone(cc.circle(0.3)).limit(scene, (0, 0, 0), (0, 0, 0), (1, 0, 0)).twist.any()
