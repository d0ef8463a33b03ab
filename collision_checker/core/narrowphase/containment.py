"""Whether a point is inside: the side test for convex pieces, ray casting for other rings."""

from typing import NamedTuple

from ..geometry import Array, Point, cross, minus
from ..pieces import CUTOUT, FILL, Geometry
from ..runtime.decorators import helper, inline

NOWHERE = -1


class Holder(NamedTuple):
    piece: int  # or NOWHERE
    work: int


@inline
def in_convex(points: Array, point: Point) -> bool:
    for index in range(len(points)):
        if cross(minus(points[index], points[index - 1]), minus(point, points[index])) < 0:
            return False
    return len(points) > 2


@inline
def winding(geometry: Geometry, ring: int, point: Point) -> tuple[int, int]:
    """How often a ring goes round a point, from the edges that a ray along +x crosses; and the work.

    Edge number n knows the y range of the next `n & -n` edges, so most are skipped in long runs.
    """
    turns, number, work = 0, 1, 0
    while number < geometry.pieces[ring].count:
        edge, work = geometry.pieces[ring + number], work + 1
        if not edge.run_low <= point.y < edge.run_high:
            number += number & -number
            continue
        start, end = geometry.vertices[edge.first], geometry.vertices[edge.first + 1]
        side = cross(minus(end, start), minus(point, start))
        turns += int(start.y <= point.y < end.y and side > 0) - int(end.y <= point.y < start.y and side < 0)
        number += 1
    return turns, work


@helper
def fill_holding(geometry: Geometry, items: Array, point: Point) -> Holder:
    """The first FILL among the items that holds a point outside its holes.

    The items are in order, so each polygon's holes come straight after it.
    """
    holder, work = NOWHERE, len(items)
    for item in items:
        kind = geometry.pieces[item].kind
        if kind == FILL and holder != NOWHERE:
            break
        if kind == FILL or (kind == CUTOUT and item - geometry.pieces[item].past_fill == holder):
            turns, edges = winding(geometry, item, point)
            work += edges
            if turns != 0 or geometry.pieces[item].count == 0:
                holder = item if kind == FILL else NOWHERE
    return Holder(holder, work)
