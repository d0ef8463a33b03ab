"""Which of the pieces found in a window the path really passes, in which order to take them, and where."""

import math
from typing import NamedTuple

from ...broadphase.sorting import sort_items
from ...geometry import Array, Record, dot, forward, minus
from ...jit import inline
from ...pieces import is_outline
from .windows import Course, Window, covered

_ITEM_BITS = 40
_RANKS = 1024.0


class Passing(NamedTuple):
    first: int  # the segments, counted from the window's start, in which a piece may be near
    end: int
    distance: float  # the least from its centre to a pose that was looked at


@inline
def passing(course: Course, window: Window, piece: Record, within: float) -> Passing:
    """`within` is how near to the origin the piece must come."""
    if window.span < 1:
        return Passing(0, 1, 0.0)
    poses, limit = course.poses[covered(window.start, window.span)], (within + piece.outer + window.pad) ** 2
    last_pose, first, last, least, index = len(poses) - 1, 2 * len(poses), -len(poses), math.inf, 0
    while index < last_pose + window.skip:
        offset = minus(poses[forward(min(index, last_pose))], piece)
        square = dot(offset, offset)
        first, last = min(first, index if square <= limit else first), index if square <= limit else last
        least, index = min(least, square), index + window.skip
    half = (window.skip + 1) >> 1
    if last < 0:
        return Passing(0, 0, math.inf)
    return Passing(max(first - half, 0), min(last + half, max(last_pose, 1)), math.sqrt(least))


@inline
def shortlist(
    course: Course,
    window: Window,
    pieces: Array,
    within: float,
    nearest_first: bool,
    items: Array,
    job: Record,
) -> int:
    """Keep the items that are passed, the earliest or else the nearest first, whatever their order was."""
    kept = 0
    for item in items:
        piece = pieces[forward(item)]
        way = passing(course, window, piece, within)
        rank = way.first
        if nearest_first:
            rank = int(_RANKS * min(max(way.distance - piece.outer, 0.0) / within, 1.0))
        items[forward(kept)] = rank << _ITEM_BITS | item
        kept += int(is_outline(piece) & (way.end > 0))
    job.work -= len(items) * (1 + int(window.span) // (4 * window.skip))
    if kept > 1:
        job.work -= sort_items(items[:kept])
    for slot in range(kept):
        items[slot] &= (1 << _ITEM_BITS) - 1
    return kept


@inline
def narrowed(window: Window, way: Passing) -> Window:
    span = min(window.span, float(way.end - way.first))
    return Window(window.start + way.first, span, window.size, window.found, window.skip, window.pad)
