"""Random regions of every kind, about a metre across, and the library's twin of each."""

import numpy as np

import collision_checker as cc

from ..oracle import Region, Track


def _ring(rng, count, radii=1.0):
    angles = (np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count + rng.uniform(0, 7)
    return (np.array([np.cos(angles), np.sin(angles)]) * radii).T


def _box(rng):
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.integers(1, 9, 2) / 8


def _subdivided(rng):
    """Repeated vertices, and vertices that rounding puts to either side of a straight side."""
    ring = _ring(rng, rng.integers(2, 5))
    shares = rng.choice([0, 1e-14, 1e-9, 1 / 3, 0.5], (len(ring), 1))
    return np.stack([ring, ring + shares * (np.roll(ring, -1, axis=0) - ring)], axis=1).reshape(-1, 2)


def _sliver(rng):
    along = np.exp(1j * rng.uniform(0, 7))
    points = _ring(rng, rng.integers(3, 6)) @ [along, 1j * along * 10 ** rng.uniform(-17, -3)]
    return np.column_stack([points.real, points.imag])


def _framed(rng):
    outer = 3 * _ring(rng, 7)
    return Region(outer, [outer[::-1] * rng.uniform(0.5, 0.9)])


CONVEX_KINDS = {
    "point": lambda rng: Region([(0, 0)]),
    "segment": lambda rng: Region(rng.uniform(-1, 1, (2, 2))),
    "box": lambda rng: Region(_box(rng)),
    "convex": lambda rng: Region(_ring(rng, rng.integers(3, 9)) * rng.uniform(0.2, 1, 2)),
    "many-sided": lambda rng: Region(_ring(rng, rng.integers(10, 24))),
}
KINDS = {
    **CONVEX_KINDS,
    "subdivided": lambda rng: Region(_subdivided(rng)),
    "sliver": lambda rng: Region(_sliver(rng)),
    "concave": lambda rng: Region(_ring(rng, 8, rng.uniform(0.15, 1.5, 8))),
    "crossing": lambda rng: Region(rng.uniform(-1, 1, (rng.integers(4, 7), 2))),
    "lattice": lambda rng: Region(rng.integers(-2, 3, (rng.integers(3, 7), 2)) / 2),
    "holed": _framed,
    "polyline": lambda rng: Region(rng.uniform(-1, 1, (rng.integers(2, 6), 2)), closed=False),
}


def region(rng, kind, size=1.0):
    """Of either winding, and at times rounded or away from its origin."""
    made, order = KINDS[kind](rng), rng.choice([1, -1])
    shift = rng.integers(-4, 5, 2) / 4 * rng.choice([0, 1])
    made = mapped(made, lambda points: (points[::order] + shift) * size)
    made.radius = size * rng.choice([0, 0, 0.25, rng.uniform(0, 0.5)])
    return made


def mapped(region, change):
    return Region(
        change(region.points), [change(hole) for hole in region.holes], region.radius, region.closed
    )


def twin(item):
    if isinstance(item, Track):
        return cc.moving(
            twin(item.region), item.times, item.poses, item.after, before=item.before, growth=item.growth
        )
    if item.closed:
        return cc.polygon(item.points, item.holes, item.radius)
    return cc.polyline(item.points, item.radius)
