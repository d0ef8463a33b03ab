"""GJK in three dimensions: the point of the Minkowski difference b - a that is nearest the origin.

A simplex of up to four corners of the difference grows towards the origin, and is cut back each time to the
face that holds its nearest point. Every face, from corner to tetrahedron, is solved by one Gram-Schmidt
projection, which stays accurate on the flat and thin faces that parallel edges make.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..runtime.decorators import helper, inline, kernel

Floats = NDArray[np.float64]

MAX_ITERATIONS = 256
FLAT = 1e-15
"""An edge that leaves the span of the others by less than this share of its length adds no dimension."""

# The columns of a simplex's row: a corner of the difference, then the point of a that it came from.
CORNER, ON_A, SIMPLEX_COLUMNS = 0, 3, 6


class Workspace(NamedTuple):
    simplex: Floats
    face: Floats  # the rows of the simplex that are being tried
    basis: Floats  # the face's edges made orthogonal, then what is left of its first corner
    factors: Floats  # [i, j]: how much of basis[j] was taken out of basis[i]
    weights: Floats


def workspace() -> Workspace:
    simplex, face = np.zeros((2, 4, SIMPLEX_COLUMNS))
    return Workspace(simplex, face, np.zeros((5, 3)), np.zeros((5, 4)), np.zeros(4))


@inline
def _dot(u: Floats, v: Floats) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@helper
def _farthest(points: Floats, direction: Floats, sign: float) -> int:
    best = 0
    for index in range(1, len(points)):
        if sign * _dot(points[index], direction) > sign * _dot(points[best], direction):
            best = index
    return best


@helper
def _select_face(work: Workspace, members: int) -> int:
    """Copy the simplex's rows whose bits are set in `members`, and count them."""
    count = 0
    for row in range(4):
        if members >> row & 1:
            for column in range(SIMPLEX_COLUMNS):
                work.face[count, column] = work.simplex[row, column]
            count += 1
    return count


@helper
def _project_origin(work: Workspace, count: int) -> bool:
    """Leave the origin's projection on the face in basis[count], and say whether it lies inside."""
    face, basis, factors, weights = work.face, work.basis, work.factors, work.weights
    for row in range(1, count + 1):
        for axis in range(3):
            basis[row, axis] = face[row, axis] - face[0, axis] if row < count else face[0, axis]
            factors[row, axis + 1] = 0.0
        length_squared = _dot(basis[row], basis[row])
        for _ in range(2):  # the second pass removes what rounding left of the first
            for earlier in range(1, row):
                factor = _dot(basis[row], basis[earlier]) / _dot(basis[earlier], basis[earlier])
                factors[row, earlier] += factor
                for axis in range(3):
                    basis[row, axis] -= factor * basis[earlier, axis]
        if row < count and _dot(basis[row], basis[row]) <= FLAT**2 * length_squared:
            return False
    weights[0] = 1.0
    for row in range(count - 1, 0, -1):
        weights[row] = -factors[count, row]
        for later in range(row + 1, count):
            weights[row] -= weights[later] * factors[later, row]
        weights[0] -= weights[row]
        if weights[row] < 0.0:
            return False
    return weights[0] >= 0.0


@helper
def _reduce_simplex(work: Workspace, count: int, resolution: float) -> int:
    """Cut the simplex back to its nearest face, leave that face projected, and return its size.

    The nearest face is the one with no corner on the origin's side of it. Comparing distances instead
    would lose half the digits, because they hardly change near their minimum.
    """
    best_members, least_overhang = 1, math.inf
    for members in range(1, 1 << count):
        size = _select_face(work, members)
        if not _project_origin(work, size):
            continue
        nearest = work.basis[size]
        distance = math.sqrt(_dot(nearest, nearest))
        if distance <= resolution:
            best_members = members
            break
        overhang = 0.0
        for row in range(count):
            overhang = max(overhang, distance - _dot(work.simplex[row], nearest) / distance)
        if overhang <= least_overhang:
            best_members, least_overhang = members, overhang
    size = _select_face(work, best_members)
    _project_origin(work, size)
    for row in range(size):
        for column in range(SIMPLEX_COLUMNS):
            work.simplex[row, column] = work.face[row, column]
    return size


@kernel
def nearest_points_3d(
    a: Floats, b: Floats, resolution: float, work: Workspace, on_a: Floats, a_to_b: Floats
) -> float:
    """The distance between two hulls, to within `resolution`; NaN if the iterations run out."""
    count, distance = 0, math.inf
    for axis in range(3):
        a_to_b[axis] = b[0, axis] - a[0, axis]
    for _ in range(MAX_ITERATIONS):
        from_a, from_b = a[_farthest(a, a_to_b, 1.0)], b[_farthest(b, a_to_b, -1.0)]
        for axis in range(3):
            work.simplex[count, CORNER + axis] = from_b[axis] - from_a[axis]
            work.simplex[count, ON_A + axis] = from_a[axis]
        if distance - _dot(work.simplex[count], a_to_b) / distance <= resolution:
            return distance
        count = _reduce_simplex(work, count + 1, resolution)
        for axis in range(3):
            a_to_b[axis] = work.basis[count, axis]
            on_a[axis] = 0.0
            for row in range(count):
                on_a[axis] += work.weights[row] * work.simplex[row, ON_A + axis]
        distance = math.sqrt(_dot(a_to_b, a_to_b))
        if distance <= resolution or count == 4:
            return 0.0
    return math.nan
