"""Seeded inputs. The footprint is 1.0 x 0.6 m, and worlds hold one obstacle to 10 square metres."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

LENGTH, WIDTH = 1.0, 0.6
FOOTPRINT = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (LENGTH / 2, WIDTH / 2)


def side_of_world(count: int) -> float:
    return float(np.sqrt(10 * count))


def world(rng: Generator, count: int) -> tuple[NDArray, NDArray]:
    """Convex obstacles of 3 to 8 vertices and radius 0.2 to 0.8 m, as vertices and offsets."""
    sides = rng.integers(3, 9, count)
    offsets = np.append(0, np.cumsum(sides))
    owner = np.repeat(np.arange(count), sides)
    corner = np.arange(offsets[-1]) - offsets[owner] + rng.uniform(-0.35, 0.35, offsets[-1])
    angle = rng.uniform(0, 2 * np.pi, count)[owner] + corner * 2 * np.pi / sides[owner]
    centres = rng.uniform(0, side_of_world(count), (count, 2))
    radii = rng.uniform(0.2, 0.8, count)
    return centres[owner] + radii[owner, None] * np.column_stack([np.cos(angle), np.sin(angle)]), offsets


def poses(rng: Generator, count: int, low: float = 0.0, high: float = 100.0) -> NDArray:
    return rng.uniform([low, low, -np.pi], [high, high, np.pi], (count, 3))


def arcs(rng: Generator, starts: NDArray, length: int = 100) -> NDArray:
    """From each start, an arc of poses 5 cm apart."""
    curvature = rng.uniform(-0.5, 0.5, (len(starts), 1))
    along = np.arange(length) * 0.05
    chord = along * np.sinc(curvature * along / (2 * np.pi))
    x, y, yaw = starts.T[..., None]
    bearing = yaw + curvature * along / 2
    return np.stack([x + chord * np.cos(bearing), y + chord * np.sin(bearing), yaw + curvature * along], -1)


def rough(paths: NDArray) -> NDArray:
    """As a grid planner gives them: on 5 cm cells, with eight headings."""
    steps = np.array([0.05, 0.05, np.pi / 4])
    return np.round(paths / steps) * steps


def boxes(rng: Generator, count: int) -> NDArray:
    """One box to a square metre, as xmin, ymin, xmax, ymax: about count / 2 overlapping pairs."""
    centres = rng.uniform(0, np.sqrt(count), (count, 2))
    halves = rng.uniform(0.1, 0.4, (count, 2))
    return np.hstack([centres - halves, centres + halves])


def rings_of(vertices: NDArray, offsets: NDArray) -> list[NDArray]:
    return np.split(vertices, offsets[1:-1])
