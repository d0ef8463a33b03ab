"""The guard's promise, held to a simulated base and to Shapely."""

import dataclasses
from collections import Counter

import numpy as np
import pytest
import shapely

import collision_checker as cc

from .drives import BASES, STEP, Drive, Robot, gaps, least_gap
from .reckless import ProofAlone, drive


@pytest.mark.parametrize("kind", [cc.Guard, ProofAlone])
def test_a_reckless_driver_never_comes_too_close(kind):
    counts = sum((drive(seed, kind) for seed in range(120)), Counter())
    assert counts["TOO CLOSE"] == counts["CONTACT"] == 0
    assert counts["came within 3 cm of the margin"] > 8
    assert counts["got out of the margin"] > 5
    assert len([name for name in counts if name.startswith("footprint")]) == 8
    assert all(counts[f"base: {behaviour}"] for behaviour in BASES)


class IgnoresVelocity(ProofAlone):
    def limit(self, scene, pose, velocity, command, **times):
        return super().limit(scene, pose, (0, 0, 0), command, **times)


class IgnoresAge(ProofAlone):
    def limit(self, *arguments, time, age):
        return super().limit(*arguments, time=time)


class ForgetsCommands(ProofAlone):
    def _situations(self, *arguments):
        return [dataclasses.replace(each, in_flight=[]) for each in super()._situations(*arguments)]


class ForgetsWhereItWasFound(ProofAlone):
    def limit(self, *arguments, **times):
        self._leaving.clear()
        return super().limit(*arguments, **times)


class AsAnotherBody(ProofAlone):
    def __init__(self, footprint, *arguments, **options):
        super().__init__(cc.circle(0.01), *arguments, **options)
        self._body = footprint

    def limit(self, scene, *arguments, **times):
        return super().limit([], *arguments, bodies=[(cc.box(2, 2), []), (self._body, scene)], **times)


def test_the_promise_holds_for_each_body():
    assert not any(drive(seed, AsAnotherBody)["TOO CLOSE"] for seed in range(10))


@pytest.mark.parametrize(
    ("kind", "first_seed"),
    [
        (IgnoresVelocity, 460),
        (IgnoresAge, 0),
        (ForgetsCommands, 0),
        (ForgetsWhereItWasFound, 0),
    ],
)
def test_the_drives_fail_without_each_safeguard(kind, first_seed):
    assert any(drive(seed, kind)["TOO CLOSE"] for seed in range(first_seed, first_seed + 300))


@pytest.mark.parametrize("behaviour", BASES)
def test_the_sweep_holds_every_motion_that_the_base_may_make(behaviour):
    """From any velocity, through commands that are heard in any order and at any moments."""
    rng, nearest_misses = np.random.default_rng(0), []
    corners = np.array([0.6 + 0.3j, 0.6 - 0.3j, -0.2 - 0.3j, -0.2 + 0.3j])
    outline = shapely.Polygon([(z.real, z.imag) for z in corners])
    axes = np.array([1, behaviour not in ("car", "torque limit"), 1])
    for seed in range(100):
        reaction_time, is_car = rng.choice([0.1, 0.3]), behaviour == "car"
        braking = rng.uniform(1, 3), rng.uniform(1, 5)
        robot = Robot(
            outline, 0.0, 0.0, *braking, reaction_time, behaviour, rng.choice([1, 1e6]), is_car * 0.8
        )
        base = Drive(robot, period=0.02, delay=lambda: 0.0, seconds=20.0, seed=seed)
        velocity = axes * rng.normal(size=3) * rng.choice([0, 0.05, 1], 3)
        velocity[2] = velocity[0] * base.wheels[0] if is_car else velocity[2]
        commands = velocity + axes * rng.normal(size=(rng.integers(1, 4), 3)) * rng.choice([0, 0.1, 2], 3)
        guard = robot.guard()
        for command in commands:
            result = guard.limit(cc.Scene([]), (0, 0, 0), velocity, command, time=0.0)

        base.state()[1][:] = velocity
        for command in commands[np.sort(rng.integers(len(commands), size=round(reaction_time / 0.02)))]:
            base.send(command)
        base.brake()

        path, margins = _along_arcs(result.path, result.margins)
        true = base.states[np.linspace(0, len(base.states) - 1, 12).astype(int)]
        placed = [(p[:, 0] + 1j * p[:, 1])[:, None] + np.exp(1j * p[:, 2:3]) * corners for p in (true, path)]
        apart = np.abs(placed[0][:, None] - placed[1]).max(axis=2)
        between_samples = np.abs(np.diff(placed[1], axis=0)).max() / 2
        nearest_misses.append((apart - margins).min(axis=1).max() - between_samples)
    assert -1e-3 < max(nearest_misses) < STEP * 0.1


def _along_arcs(path, margins, samples=100):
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


def test_where_nowhere_is_free_the_output_is_zero():
    scene = cc.Scene.from_grid([[100]], 1.0)
    assert not ProofAlone(cc.circle(0.3)).limit(scene, (0, 0, 0), (0, 0, 0), (1, 0, 0)).twist.any()


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_car_at_rest_may_have_its_wheels_turned(is_declared):
    robot = Robot(shapely.box(-0.2, -0.3, 0.8, 0.3), base="car", eagerness=1e6, turning_radius=1.0)
    wall, base = shapely.LineString([(-5, 0.45), (25, 0.45)]), Drive(robot)
    base.wheels[:] = 1.0, 1.0, 2.0
    guard = robot._replace(turning_radius=float(is_declared)).guard()
    for _ in range(40):
        base.send(guard.limit(cc.Scene([wall]), *base.state(), (2, 0, 0), time=base.time).twist)
    base.brake()
    assert (least_gap(robot, base.states, wall) > 0.05) == is_declared
