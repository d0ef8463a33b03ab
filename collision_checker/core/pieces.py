"""Every shape is cut into convex pieces, each some points plus a radius.

A convex ring is one SOLID piece. Any other ring is a FILL (or a CUTOUT, for a hole), which only says what
is inside, followed by one EDGE piece for each side. A polyline is edges alone. A polygon of no
points is the whole plane, less its holes.
"""

import math
from typing import NamedTuple

from .codes import OBSTACLE
from .geometry import (
    Array,
    Box,
    Point,
    Record,
    cross,
    dot,
    empty_box,
    grown,
    including,
    minus,
    record_type,
    store_box,
)
from .runtime.decorators import helper, inline, kernel
from .tolerances import EVERYWHERE, HARMLESS_DENT, SAME_VERTEX

POLYGON, HOLE, POLYLINE = range(3)
"""Kinds of ring. A hole follows its polygon."""

SOLID, EDGE, FILL, CUTOUT = range(4)
"""Kinds of piece."""

PIECE = record_type(
    x="f8",  # the centre, which lies in the piece
    y="f8",
    outer="f8",  # radius of a circle about the centre that holds the piece
    inner="f8",  # and of one that the piece holds
    radius="f8",  # by which the points are rounded
    lever_arm="f8",  # of the farthest point from the shape's origin, without the radius
    run_low="f8",  # the y range of a run of edges: see `winding`
    run_high="f8",
    first="i4",  # vertex
    count="i4",
    owner="i4",  # the obstacle
    past_fill="i4",  # a CUTOUT's: how many pieces back its FILL is
    kind="u1",
    reason="u1",  # given for a hit on it
    leads="?",  # the first of pieces that hang together
)


class Geometry(NamedTuple):
    vertices: Array
    pieces: Array


class Convex(NamedTuple):
    points: Array  # anticlockwise
    radius: float
    lever_arm: float


@inline
def convex_of(geometry: Geometry, piece: Record) -> Convex:
    return Convex(geometry.vertices[piece.first : piece.first + piece.count], piece.radius, piece.lever_arm)


@inline
def is_outline(piece: Record) -> bool:
    return piece.kind <= EDGE


@kernel
def cut_into_pieces(
    points: Array, offsets: Array, kinds: Array, radii: Array, owners: Array, into: Geometry, boxes: Array
) -> tuple[int, int]:
    """Fill `into` and each piece's box; return how many vertices and pieces there are.

    Each output needs room for one item for each point and ring.
    """
    first = pieces = fill = 0
    for ring in range(len(kinds)):
        if offsets[ring] == offsets[ring + 1]:
            _describe_plane(into.pieces[pieces], owners[ring], boxes[pieces])
            fill, pieces = pieces, pieces + 1
            continue
        closed = kinds[ring] != POLYLINE
        count = _copy_distinct(points[offsets[ring] : offsets[ring + 1]], closed, into.vertices[first:])
        has_holes = kinds[ring] == HOLE or (ring + 1 < len(kinds) and kinds[ring + 1] == HOLE)
        convex_count = count if count <= 2 else 0
        if closed and count > 2:
            convex_count = _make_convex(into.vertices[first : first + count])
        radius, owner = radii[ring], owners[ring]

        if convex_count and not has_holes:
            _describe(into, pieces, SOLID, first, convex_count, radius, owner, boxes)
            into.pieces[pieces].leads = True
            first, pieces = first + convex_count, pieces + 1
            continue
        if closed:
            count = (convex_count or count) + 1
            _copy_point(into.vertices[first], into.vertices[first + count - 1])
            _describe(into, pieces, CUTOUT if kinds[ring] == HOLE else FILL, first, count, 0.0, owner, boxes)
            fill = fill if kinds[ring] == HOLE else pieces
            into.pieces[pieces].past_fill = pieces - fill
            pieces += 1
        for edge in range(count - 1):
            _describe(into, pieces + edge, EDGE, first + edge, 2, radius, owner, boxes)
        into.pieces[pieces].leads = True
        _measure_runs(into, pieces - 1, count - 1)
        first, pieces = first + count, pieces + count - 1
    return first, pieces


@inline
def _describe_plane(piece: Record, owner: int, box: Record) -> None:
    piece.x = piece.y = piece.outer = piece.inner = piece.radius = piece.lever_arm = 0.0
    piece.first = piece.count = piece.past_fill = 0
    piece.kind, piece.reason, piece.leads, piece.owner = FILL, OBSTACLE, False, owner
    store_box(box, Box(-EVERYWHERE, -EVERYWHERE, EVERYWHERE, EVERYWHERE))


@inline
def _copy_point(point: Record, into: Record) -> None:
    into.x, into.y = point.x, point.y


@inline
def _same(a: Record, b: Record) -> bool:
    return max(abs(a.x - b.x), abs(a.y - b.y)) <= SAME_VERTEX


@inline
def _copy_distinct(points: Array, closed: bool, into: Array) -> int:
    count = 0
    for point in points:
        if count == 0 or not _same(point, into[count - 1]):
            _copy_point(point, into[count])
            count += 1
    while closed and count > 1 and _same(into[0], into[count - 1]):
        count -= 1
    return count


@helper
def _make_convex(ring: Array) -> int:
    """Put a convex ring anticlockwise and return how many vertices it needs; 0 if it is not convex."""
    loops = 0  # that the direction of travel makes
    left = right = perimeter = 0.0  # the turns to each side, as tangents
    straight = True
    before = minus(ring[-1], ring[-2])
    for index in range(len(ring)):
        after = minus(ring[index], ring[index - 1])
        turn, onward = cross(before, after), dot(before, after)
        angle = abs(turn) / onward if onward > 0 else math.inf
        left += angle if turn >= 0 else 0.0
        right += angle if turn <= 0 else 0.0
        loops += int((turn > 0) & (before.y < 0) & (after.y >= 0))
        loops -= int((turn < 0) & (before.y >= 0) & (after.y < 0))
        perimeter += abs(after.x) + abs(after.y)
        straight &= turn == 0
        before = after
    if straight:
        _keep_ends(ring)
        return 2
    if len(ring) > 3 and (abs(loops) != 1 or min(left, right) * perimeter > HARMLESS_DENT):
        return 0
    if loops < 0:
        for index in range(len(ring) // 2):
            early, late = ring[index], ring[-1 - index]
            early.x, early.y, late.x, late.y = late.x, late.y, early.x, early.y
    return len(ring)


@inline
def _keep_ends(line: Array) -> None:
    origin, direction = Point(line[0].x, line[0].y), minus(line[1], line[0])
    low = high = origin
    for point in line:
        if dot(minus(point, low), direction) < 0:
            low = Point(point.x, point.y)
        if dot(minus(point, high), direction) > 0:
            high = Point(point.x, point.y)
    line[0].x, line[0].y, line[1].x, line[1].y = low.x, low.y, high.x, high.y


@helper
def _describe(
    into: Geometry, index: int, kind: int, first: int, count: int, radius: float, owner: int, boxes: Array
) -> None:
    points, piece = into.vertices[first : first + count], into.pieces[index]
    box, sum_x, sum_y = empty_box(), 0.0, 0.0
    for point in points:
        box = including(box, point)
        sum_x, sum_y = sum_x + (point.x - points[0].x), sum_y + (point.y - points[0].y)
    centre = Point(points[0].x + sum_x / count, points[0].y + sum_y / count)

    has_area = kind == SOLID and count > 2
    outer = lever_arm = 0.0  # these three are squared
    inner = math.inf if has_area else 0.0
    for corner in range(count):
        spoke = minus(points[corner], centre)
        outer, lever_arm = max(outer, dot(spoke, spoke)), max(lever_arm, dot(points[corner], points[corner]))
        if has_area:
            side = minus(points[corner], points[corner - 1])
            inner = min(inner, max(cross(spoke, side), 0.0) ** 2 / dot(side, side))

    piece.x, piece.y = centre
    piece.outer, piece.inner = math.sqrt(outer) + radius, math.sqrt(inner) + radius
    piece.radius, piece.lever_arm = radius, math.sqrt(lever_arm)
    piece.first, piece.count, piece.owner = first, count, owner
    piece.kind, piece.reason, piece.leads = kind, OBSTACLE, False
    store_box(boxes[index], grown(box, radius))


@inline
def _measure_runs(geometry: Geometry, ring: int, edges: int) -> None:
    """Give edge number n, counted from 1, the y range of the `n & -n` edges that start with it."""
    for number in range(edges, 0, -1):
        edge = geometry.pieces[ring + number]
        start, end = geometry.vertices[edge.first].y, geometry.vertices[edge.first + 1].y
        edge.run_low, edge.run_high = min(start, end), max(start, end)
        step = 1
        while step < number & -number and number + step <= edges:
            later = geometry.pieces[ring + number + step]
            edge.run_low, edge.run_high = min(edge.run_low, later.run_low), max(edge.run_high, later.run_high)
            step *= 2
