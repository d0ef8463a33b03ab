"""Paths of many poses, as planners give them, among obstacles and on maps: the filter's work."""

from dataclasses import replace

import numpy as np

import collision_checker as cc

from ..oracle import Region
from .pose_trials import SceneTrial
from .shapes import KINDS, mapped, region
from .trials import GRAZES, OFFSETS

STYLES = ("smooth", "rough", "cusps", "noisy")
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def make_plans(seed, count, style=None, variant=None, arcs=False, margins=False):
    """What is not given is drawn too. Three footprints in four are rounded rectangles, circles included."""
    rng = np.random.default_rng(seed)
    style, variant = style or rng.choice(STYLES), variant or rng.choice(["shapes", "shapes", "grid"])
    size = rng.choice([1, 1, 1 / 16, 4]) if variant == "shapes" else 1
    kind = rng.choice(["box", "box", "point", rng.choice(list(KINDS))])
    trial = SceneTrial(
        region(rng, kind, size * rng.choice([0.25, 0.5])),
        [],
        _plans(
            rng,
            count,
            rng.choice([9, 10, 14, 17, 24, 40, 140], p=[0.2, 0.2, 0.2, 0.2, 0.1, 0.08, 0.02]),
            size,
            style,
        ),
        margin=size * rng.choice([0, 0, 0.125, rng.uniform(0, 0.3)]),
        tolerance=rng.choice([1e-4, 1e-4, 1e-4, 1e-2, 1e-6]),
        broadphase=str(rng.choice(["auto", "sweep_and_prune", "spatial_hash"])),
        arcs=arcs,
        variant=str(variant),
    )
    trial.margins = size * rng.uniform(0, 0.1, trial.paths.shape[1]) if margins else None
    if variant == "grid":
        trial.cells = np.zeros((5, 5), int)
        trial.cells.flat[rng.integers(25, size=4)] = 100
        corners = _SQUARE if rng.random() < 0.7 else np.array([(0.5, 0.5)])
        trial.obstacles = [Region((corners + cell[::-1]) * 0.5) for cell in np.argwhere(trial.cells)]
    else:
        for shift in rng.uniform(-1, 3, (rng.integers(1, 4), 2)) * size:
            shape = region(
                rng, rng.choice(list(KINDS)), size * rng.choice([0.25, 0.25, 1, 8], p=[0.4, 0.3, 0.25, 0.05])
            )
            trial.obstacles.append(mapped(shape, shift.__add__))
    offset = rng.choice(OFFSETS)
    _aim(rng, trial, trial.moved_away(offset).tolerance)
    return trial.moved_away(offset)


def _plans(rng, count, length, size, style):
    speeds = np.tile(rng.uniform(0.5, 4, (count, 1)) * size / length, length)
    spins = np.tile(rng.normal(0, 1.5, (count, 1)) * (rng.random((count, 1)) < 0.9) / length, length)
    if style == "cusps":  # it reverses, waits, and turns on the spot by up to half a turn
        speeds *= np.where(rng.random(speeds.shape) < 0.05, -1, 1).cumprod(axis=1)
        on_the_spot = rng.random(speeds.shape) < 0.05
        speeds[on_the_spot] = 0
        spins[on_the_spot] = rng.choice([0, 0.3, -np.pi / 2, 2.9, np.pi], on_the_spot.sum())
    yaws = rng.uniform(-7, 7, (count, 1)) + spins.cumsum(axis=1)
    sideways = rng.choice([0, 0, 0, 1.0], (count, 1))
    points = (rng.uniform(-2, 4, (count, 2)) @ [size, size * 1j])[:, None] + (
        speeds * np.exp(1j * (yaws + sideways))
    ).cumsum(axis=1)
    paths = np.dstack([points.real, points.imag, yaws])
    if style == "rough":
        pitch = np.array([size / 16, size / 16, np.pi / 4])
        paths = (paths / pitch).round() * pitch
    if style == "noisy":
        paths += rng.normal(size=paths.shape) * (size, size, 1) * 10 ** rng.uniform(-5, -1.5, (count, 1, 1))
    paths[::2, :, 2] = np.angle(np.exp(1j * paths[::2, :, 2]))
    return paths


def _aim(rng, trial, tolerance):
    """Shift most free paths until they graze. The library finds where; the oracle will judge."""
    checker = replace(trial, margin=0.0, tolerance=1e-7).checker()
    wanted = trial.margin + tolerance * rng.choice(GRAZES, len(trial.paths))
    aimed = rng.random(len(trial.paths)) < 0.75
    for _ in range(2):
        found = checker.check_paths(trial.paths, clearance=True, between="arc" if trial.arcs else "straight")
        near, chosen = checker.nearest(np.nan_to_num(found.pose)), aimed & (found.status == cc.Status.FREE)
        trial.paths[chosen, :, :2] += (near.normal * (near.clearance - wanted)[:, None])[chosen, None]
