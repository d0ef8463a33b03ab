"""Keeping inside a lane, a yard or a track."""

import math

import numpy as np

from .checker import Checker
from .core.geometry import Array
from .core.tolerances import finest_tolerance
from .shapes import DOT, Outside, Part, Shape, ShapeLike, as_shape

_SAG = 1e-5
"""Metres by which the chords that stand for a rounded corner may cut it."""

_ADVICE = "Give one polygon, such as Shapely's `buffer` and `union_all` make"


def outside(shape: ShapeLike) -> Outside:
    """An obstacle: the whole plane but this shape. Its holes are obstacle too."""
    inside = as_shape(shape)
    areas = [_sharpened(part) for part in inside.parts]
    rings = tuple(np.vstack([ring, ring[:1]]) for ring, _ in areas)
    if not _are_apart(rings):
        raise ValueError(f"outside() needs parts that neither touch nor lie within each other. {_ADVICE}")
    infields = [Part(hole, (), 0.0, True) for _, holes in areas for hole in holes]
    return Outside(inside, (Part(np.empty((0, 2)), rings, 0.0, True), *infields))


def _are_apart(rings: tuple[Array, ...]) -> bool:
    """Whether no closed ring meets the area of another.

    The numbers of any two differ in some bit, so two checks for each bit cover every pair.
    """
    tolerance = finest_tolerance(2 * max(np.abs(ring).max() for ring in rings), 0.0)
    for bit in range((len(rings) - 1).bit_length()):
        these, those = ([r for number, r in enumerate(rings) if number >> bit & 1 == side] for side in (0, 1))
        if not Checker(those, DOT, tolerance=tolerance).check_paths(these).free.all():
            return False
        # No outlines meet, so one point tells whether one of those lies within one of these.
        if Checker(these, DOT, tolerance=tolerance).collides([(*ring[0], 0) for ring in those]).any():
            return False
    return True


def _sharpened(part: Part) -> tuple[Array, tuple[Array, ...]]:
    """The ring and holes of a polygon that the part holds, and that is within _SAG of it."""
    points, holes = _distinct(part.points), part.holes
    if part.radius == 0:
        if not part.closed or np.linalg.matrix_rank(points - points[0]) < 2:
            raise ValueError("outside() needs a shape with an inside: a polygon, or a line with a radius")
        return points, holes
    if not part.closed:
        is_loop = len(points) > 2 and (part.points[0] == part.points[-1]).all()
        points, holes = (
            (points, (points,)) if is_loop else (_distinct(np.vstack([part.points, part.points[::-1]])), ())
        )
    ring = _grown(_turning(points, 1), part.radius)
    holes = tuple(_grown(_turning(_distinct(hole), -1), part.radius) for hole in holes)
    # Where the rounding runs into itself, a ring passes through the part's inside.
    core = Shape([part._replace(radius=max(part.radius - 4 * _SAG, 0.0))])
    if (
        not Checker([core], DOT, tolerance=_SAG)
        .check_paths([np.vstack([r, r[:1]]) for r in (ring, *holes)])
        .free.all()
    ):
        raise ValueError(f"outside() cannot round a shape whose radius bridges its dents or bends. {_ADVICE}")
    return ring, holes


def _distinct(ring: Array) -> Array:
    moves = (ring != np.roll(ring, 1, axis=0)).any(axis=1)
    return ring[moves] if moves.any() else ring[:1]


def _turning(ring: Array, way: int) -> Array:
    """Anticlockwise if `way` is 1, and clockwise if it is -1."""
    spokes = (ring - ring[0]) @ [1, 1j]
    return ring if way * (spokes.conj() * np.roll(spokes, -1)).imag.sum() >= 0 else ring[::-1]


def _grown(ring: Array, radius: float) -> Array:
    """Moved to its right: round the corners that turn left, and mitred at the others."""
    corners = ring @ [1, 1j]
    arriving, leaving = corners - np.roll(corners, 1), np.roll(corners, -1) - corners
    turns = np.angle(leaving * arriving.conj()) if len(ring) > 1 else np.array([math.tau])
    turns[turns < 1e-9 - math.pi] = math.pi  # the end of a line
    step = 2 * math.acos(max(1 - _SAG / radius, 0.5))
    grown = []
    for corner, onset, turn in zip(corners, np.angle(arriving) - math.pi / 2, turns):
        if turn > 0:
            grown += [
                *corner + radius * np.exp(1j * np.linspace(onset, onset + turn, math.ceil(turn / step) + 1))
            ]
        else:
            grown.append(corner + radius / math.cos(turn / 2) * np.exp(1j * (onset + turn / 2)))
    return np.column_stack([np.real(grown), np.imag(grown)])
