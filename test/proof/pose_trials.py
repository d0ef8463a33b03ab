"""A random scene with many poses, half of them aimed to graze, and the oracle's judgement of the answers."""

from dataclasses import dataclass, replace

import numpy as np

import collision_checker as cc

from ..filtering import filtered, unfiltered
from ..oracle import Region, gaps_at
from .shapes import KINDS, region
from .trials import Trial, _aim, make_trial

VARIANTS = ("shapes", "shapes", "without", "outside", "grid")
PLANE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 1e3

SLOPES, DEPTHS = 50, 6
"""Poses of a scene whose gradient, and whose depth, the oracle is asked about."""


@dataclass
class SceneTrial(Trial):
    """Its scene is made in another way than by listing the obstacles."""

    variant: str = "shapes"
    cells: np.ndarray | None = None

    def checker(self):
        plain, origin = super().checker(), (self.offset, self.offset, 0)
        scene = plain.scene
        if self.variant == "without":
            decoys = [cc.box(8, 8).at(origin), cc.outside(cc.box(1, 1).at(origin))]
            decoys += [cc.drifting(decoys[0], (0, 0, 1))] * (self.times is not None)
            scene = (scene + cc.Scene(decoys, ["decoy"] * len(decoys))).without(["decoy"])
        elif self.variant == "outside":
            scene = cc.Scene([cc.outside(self.obstacles[0].holes[0] + self.offset)])
        elif self.variant == "grid":
            shape = "center" if len(self.obstacles[0].points) == 1 else "square"
            scene = cc.Scene.from_grid(self.cells, 0.5, origin, outside="free", cell_shape=shape)
        return cc.Checker(scene, plain.footprint, self.margin, self.tolerance)

    def obstacle(self, index):
        return self.obstacles if self.variant == "grid" else [self.obstacles[index]]


def make_scene_trial(seed, count, variant, **features):
    rng, special = np.random.default_rng(seed), variant in ("outside", "grid")
    trial = make_trial(seed, count, moving=False if special else None, **features)
    trial = SceneTrial(**vars(trial), variant=variant)
    if not special:
        return trial
    if variant == "outside":
        yard = region(rng, rng.choice(["box", "convex", "many-sided"]), 8).points
        yard[0] = (yard[0] + 2 * yard.mean(axis=0)) / 3 if len(yard) > 4 else yard[0]
        obstacles = [Region(PLANE, [yard])]
    else:
        trial.cells = np.zeros((4, 4), int)
        trial.cells.flat[rng.integers(16, size=6)] = 100
        corners = (PLANE / 2e3 + 0.5) if rng.random() < 0.7 else np.array([(0.5, 0.5)])
        obstacles = [Region((corners + cell[::-1]) * 0.5) for cell in np.argwhere(trial.cells)]
    paths = rng.uniform(-4, 4, (count, 1, 3)) + rng.uniform(-1, 1, trial.paths.shape).cumsum(axis=1)
    footprint = region(rng, rng.choice(list(KINDS)), rng.choice([0.25, 1]))
    trial = replace(
        trial, footprint=footprint, obstacles=obstacles, paths=paths, margin=rng.choice([0, 0.125])
    )
    _aim(rng, trial, 1.0)
    return trial.moved_away(trial.offset)


def pose_faults(trial, rng):
    """(pose index, complaint) for each wrong answer about the starts and grazing poses; and the answers."""
    poses = np.vstack([trial.grazing, trial.paths[:, 0]])
    times = np.zeros(len(poses)) if trial.times is None else rng.uniform(*trial.times[[0, -1]], len(poses))
    given, gaps = trial.away(poses), gaps_at(trial.footprint, trial.obstacles, poses, times)
    # A depth can take a millisecond, so only some of the overlaps are measured.
    measured = np.flatnonzero((gaps > 0) | (np.cumsum(gaps == 0) % 16 == 1))
    plain = unfiltered(trial.checker())
    checker, limit = filtered(trial.checker(), given[measured[::8]], times[measured[::8]]), rng.choice(gaps)
    hits, near = checker.collides(given, times), checker.nearest(given[measured], times[measured])
    limited = plain.clearance(given[measured], times[measured], limit=limit)
    plain_near = plain.nearest(given[measured], times[measured], limit=0.0)

    def among_all(found):
        return np.isin(np.arange(len(poses)), measured[found])

    with np.errstate(invalid="ignore"):
        faults = {
            "a miss": ~hits & (gaps <= trial.margin),
            "a false hit": hits & (gaps > trial.margin + trial.tolerance),
            "the filter changes the verdict": hits != plain.collides(given, times),
            "a wrong gap": among_all(
                ~np.isclose(np.maximum(near.clearance, 0), gaps[measured], 0, trial.noise)
            ),
            # The filter orders the search for a depth, which shows in its last digits.
            "the limit or the filter changes a gap": among_all(
                ~np.isclose(limited, np.minimum(near.clearance, limit), 0, 100 * trial.noise * (limited < 0))
                & ~_along_a_ray(trial, given[measured], near)
                & ~_along_a_ray(trial, given[measured], plain_near)
            ),
        }
    found = [(pose, name) for name, wrong in faults.items() for pose in np.flatnonzero(wrong).tolist()]
    poses, times = poses[measured], times[measured]
    apart = np.flatnonzero((near.clearance > 1e-3) & (near.clearance < np.inf))
    apart = rng.permutation(apart)[:SLOPES]
    found += [
        (measured[pose], "a wrong gradient") for pose in _wrong_slopes(trial, poses, times, near, apart, rng)
    ]
    for pose in rng.permutation(np.flatnonzero(near.clearance < -1e-3))[:DEPTHS]:
        way_out = near.clearance[pose] * near.normal[pose]
        if complaint := _wrong_depth(
            trial, poses[pose], times[pose], way_out, near.obstacle_index[pose], rng
        ):
            found.append((measured[pose], complaint))
    return found, hits, near


def _along_a_ray(trial, poses, near):
    """Whether a depth was too costly to be exact: see docs/limits.md."""
    is_ray = np.isclose((near.normal @ [1, 1j]) ** 16, 1, 0, 1e-9)
    if trial.times is not None:  # a mover's rays turn with it, but all start at the robot's origin
        start = near.point - near.clearance[:, None] * near.normal
        is_ray |= np.abs(start - poses[:, :2]).max(axis=1) <= trial.noise
    return (near.clearance < 0) & (near.gradient[:, 2] == 0) & is_ray


def _wrong_slopes(trial, poses, times, near, chosen, rng):
    """The gap is the least of smooth functions, so its tangent plane lies over it in every direction."""
    reach = np.abs(trial.footprint.vertices).max() + trial.footprint.radius + 1e-3
    gaps, directions = near.clearance[chosen], rng.normal(size=(len(chosen), 3)) * (1, 1, 1 / reach)
    steps = directions * 1e-4 * np.minimum(gaps, reach)[:, None]
    here, ahead, behind = (
        gaps_at(trial.footprint, trial.obstacles, poses[chosen] + way * steps, times[chosen])
        for way in (0, 1, -1)
    )
    rise, size = (near.gradient[chosen] * steps).sum(axis=1), np.linalg.norm(steps * (1, 1, reach), axis=1)
    spare = size * (0.01 + 4 * trial.noise / gaps) + 1e-12
    return chosen[~((ahead - here <= rise + spare) & (behind - here <= spare - rise))]


def _wrong_depth(trial, pose, time, way_out, index, rng):
    """There is room to move where the way out ends, and none anywhere nearer."""

    def is_free(shifts):
        places = pose + np.column_stack([shifts.real, shifts.imag, np.zeros(len(shifts))])
        return gaps_at(trial.footprint, trial.obstacle(index), places, time) > 0

    end, spare = complex(*way_out), 1e-5 + 100 * trial.noise
    # In a cusp between two round things, the room is too narrow for any ring of samples.
    rings = (1j ** np.linspace(0, 4, 8), np.zeros(1), 1j ** np.linspace(0, 4, 5000))
    if not any(is_free(end + spare * ring).any() for ring in rings):
        # Where the body fits nowhere at this yaw, the depth is only a lower bound.
        nowhere = trial.variant == "outside" and not is_free(rng.uniform(-20, 20, (5000, 2)) @ [1, 1j]).any()
        return None if nowhere else "the way out does not end in the open"
    nearer = (
        end
        * max(1 - 2 * spare / abs(end), 0)
        * np.append(1, rng.random(11) ** 0.2 * 1j ** rng.uniform(0, 4, 11))
    )
    return "there is a shorter way out" if is_free(nearer).any() else None
