"""A random scene with a batch of paths, most of them aimed to graze, and the oracle's judgement of it."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

import collision_checker as cc

from .. import oracle
from ..filtering import unfiltered
from ..oracle import Region, Track
from .shapes import KINDS, mapped, region, twin

OFFSETS = (0.0, 0.0, 0.0, 1e3, 4e6, -9.9e9)

GRAZES = (-1e-2, -1e-6, 0.0, 0.0, 1e-4, 0.5, 1.01, 1.01, 1.1, 2.0, 10.0, 100.0)
"""How far outside the margin a path is aimed, in tolerances."""


@dataclass
class Trial:
    footprint: Region
    obstacles: list
    paths: np.ndarray
    times: np.ndarray | None = None
    margin: float = 0.0
    tolerance: float = 1e-4
    broadphase: str = "auto"
    offset: float = 0.0  # of the library's coordinates from the oracle's
    grazing: np.ndarray | None = None  # the pose that each path was aimed at
    arcs: bool = False
    margins: np.ndarray | None = None
    filtered: bool = True

    @property
    def noise(self):
        return 1e-9 + 4 * np.spacing(abs(self.offset))

    def checker(self):
        obstacles = [twin(_shifted(obstacle, lambda xy: xy + self.offset)) for obstacle in self.obstacles]
        scene = cc.Scene(obstacles, broadphase=self.broadphase)
        return cc.Checker(scene, twin(self.footprint), self.margin, self.tolerance)

    def away(self, poses):
        return poses + (self.offset, self.offset, 0)

    def run(self, **options):
        options = {"between": "arc" if self.arcs else "straight", "margins": self.margins, **options}
        checker = self.checker() if self.filtered else unfiltered(self.checker())
        return checker.check_paths(self.away(self.paths), times=self.times, **options)

    def faults(self, results):
        arguments = (self.footprint, self.obstacles, self.paths, results, self.margin, self.tolerance)
        return oracle.broken_promises(*arguments, self.times, self.noise, self.arcs, self.margins)

    def moved_away(self, offset):
        """The same trial, on the numbers that float64 has there."""

        def rounded(xy):
            return xy + offset - offset

        return replace(
            self,
            obstacles=[_shifted(obstacle, rounded) for obstacle in self.obstacles],
            paths=_with_xy(self.paths, rounded),
            grazing=_with_xy(self.grazing, rounded),
            tolerance=max(self.tolerance, 1e-14 * abs(offset)),
            offset=offset,
        )


def make_trial(
    seed, count, footprint=None, obstacle=None, offset=None, moving=None, arcs=False, margins=False
):
    """What is not given is drawn too."""
    rng = np.random.default_rng(seed)
    size = rng.choice([1, 1, 1, 1 / 64, 8])
    robot = region(rng, footprint or rng.choice(list(KINDS)), size * rng.choice([0.25, 1]))
    obstacles = [region(rng, obstacle or rng.choice(list(KINDS)), size * rng.choice([0.25, 1, 4]))]
    for shift in rng.uniform(-6, 6, (rng.choice([0, 0, 1, 2]), 2)) * size:
        obstacles.append(mapped(region(rng, rng.choice(list(KINDS)), size), shift.__add__))
    length, times = rng.integers(2, 5), None
    if rng.random() < 0.25 if moving is None else moving:
        # Some segments take no time, as a tangent path's turns do.
        times = (rng.uniform(0.2, 1.5, length) * (rng.random(length) < 0.9)).cumsum() - 0.5
        obstacles[0] = replace(
            track(rng, obstacles[0], size), before=str(rng.choice(["stay", "stay", "absent"]))
        )
    trial = Trial(
        robot,
        obstacles,
        _wander(rng, count, length, size),
        times,
        margin=size * rng.choice([0, 0, 0.125, rng.uniform(0, 1)]),
        tolerance=rng.choice([1e-4, 1e-4, 1e-2, 1e-6]),
        broadphase=str(rng.choice(["auto", "sweep_and_prune", "spatial_hash"])),
        arcs=arcs,
        margins=size * rng.uniform(0, 0.5, length) * (rng.random(length) < 0.8) if margins else None,
    )
    offset = rng.choice(OFFSETS) if offset is None else offset
    trial.tolerance = trial.moved_away(offset).tolerance
    _aim(rng, trial, size)
    if rng.random() < 0.1:
        _subdivide(trial, rng.integers(2, 50))
    trial.filtered = rng.random() < 0.75
    return trial.moved_away(offset)


def track(rng, shape, size=1.0):
    count = rng.integers(1, 5)
    steps = rng.uniform(-1, 1, (count, 3)) * (2 * size, 2 * size, rng.choice([0, 0.3, 3]))
    after = str(rng.choice(["stay", "vanish", "continue"]))
    times, growth = rng.uniform(0.3, 1.2, count).cumsum(), size * rng.choice([0, 0, 0.2])
    return Track(shape, times, steps.cumsum(axis=0), after, growth)


def _with_xy(poses, change):
    return None if poses is None else np.concatenate([change(poses[..., :2]), poses[..., 2:]], axis=-1)


def _shifted(obstacle, change):
    if isinstance(obstacle, Track):
        return replace(obstacle, poses=_with_xy(obstacle.poses, change))
    return mapped(obstacle, change)


def _wander(rng, count, length, size):
    """Waits, straight runs, turns on the spot and half turns; some from one lattice point to another."""
    steps = rng.uniform(-1, 1, (count, length, 3))
    steps[..., :2] *= size * rng.choice([0, 0.05, 1, 1, 5], (count, length, 1))
    steps[..., 2] *= rng.choice([0, 0, 1e-3, 0.3, np.pi], (count, length))
    steps[..., 2][rng.random((count, length)) < 0.02] = np.pi
    steps[:, 0] = rng.uniform(-1, 1, (count, 3)) * (6 * size, 6 * size, 7)
    paths, pitch = steps.cumsum(axis=1), np.array([size / 4, size / 4, np.pi / 2])
    paths[::5] = (paths[::5] / pitch).round() * pitch
    return paths


def _subdivide(trial, parts):
    """Many short segments, as planners send."""
    given = np.arange(trial.paths.shape[1])
    weights = np.maximum(1 - np.abs(np.arange(given[-1] * parts + 1)[:, None] / parts - given), 0)
    segments = np.minimum(np.arange(len(weights)) // parts, given[-2])
    steps = np.diff(trial.paths, axis=1)[:, segments]
    shares = np.arange(len(weights)) / parts - segments
    trial.paths = oracle.partway(trial.paths[:, segments], steps, shares, trial.arcs)
    trial.margins = None if trial.margins is None else weights @ trial.margins
    trial.times = None if trial.times is None else np.maximum.accumulate(weights @ trial.times)


def _aim(rng, trial, size):
    """Move three paths in four so that, within one segment, they pass the first obstacle on a tangent."""
    paths, count = trial.paths, len(trial.paths)
    target = trial.obstacles[0] if trial.times is not None else Track(trial.obstacles[0])
    times = np.zeros(paths.shape[1]) if trial.times is None else trial.times
    segment = rng.integers(0, paths.shape[1] - 1, count)
    share = np.where(rng.random(count) < 0.2, rng.integers(0, 2, count), rng.random(count))
    duration = np.diff(times)[segment]
    moment = times[segment] + share * duration
    step = paths[np.arange(count), segment + 1] - paths[np.arange(count), segment]
    pose = paths[np.arange(count), segment] + share[:, None] * step
    other = target.poses_at(moment)

    parallel = rng.random(count) < 0.3
    own, theirs = (
        rng.choice(np.angle(np.subtract(*shape.sides)), count) for shape in (trial.footprint, target.region)
    )
    turned = np.where(parallel, other[:, 2] + theirs - own - pose[:, 2], 0)
    pose[:, 2] += turned
    line = shapely.shortest_line(trial.footprint.at(pose), target.region.at(other))
    near, far = (shapely.get_coordinates(line).reshape(-1, 2, 2) @ [1, 1j]).T
    normal = np.exp(1j * np.angle(far - near))
    margins = trial.margin + (np.zeros(len(times)) if trial.margins is None else trial.margins)
    widening = np.diff(margins)[segment]
    wanted = trial.footprint.radius + target.radii_at(moment) + margins[segment] + share * widening
    shift = far - near - normal * (wanted + trial.tolerance * rng.choice(GRAZES, count))

    # Per segment, the touching point of each body moves by its step and by its turn about its origin.
    drift = (target.poses_at(moment + 1e-6) - other) * 1e6 * duration[:, None]
    swell = (target.radii_at(moment + 1e-6) - target.radii_at(moment)) * 1e6 * duration + widening
    ours = step @ [1, 1j, 0] + 1j * step[:, 2] * (near - pose @ [1, 1j, 0])
    its = drift @ [1, 1j, 0] + 1j * drift[:, 2] * (far - other @ [1, 1j, 0])
    correction = -normal * (((ours - its) / normal).real + swell)
    lean = (np.arange(paths.shape[1]) > segment[:, None]) - share[:, None]
    move = shift[:, None] + lean * correction[:, None]
    if trial.arcs:  # the same pose and velocity at the graze, with the segment bent about them
        turn = np.where(step[:, 2:] == 0, 1e-100, step[:, 2:])
        move += (step @ [1, 1j, 0] + correction)[:, None] * (np.expm1(1j * turn * lean) / (1j * turn) - lean)

    aimed = (rng.random(count) < 0.75) & (np.abs(correction) < 20 * size)
    paths[aimed] += np.stack([move.real, move.imag, np.broadcast_to(turned[:, None], move.shape)], axis=-1)[
        aimed
    ]
    trial.grazing = pose + np.column_stack([shift.real, shift.imag, np.zeros(count)])
