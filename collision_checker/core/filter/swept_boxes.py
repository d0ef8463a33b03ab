"""Rectangles that hold a body throughout a span of its path, and spare the exact search what stays clear.

Two moving things are judged by the straight lines that they roughly follow.
"""

import math
from typing import NamedTuple

from ..geometry import (
    Array,
    Box,
    Point,
    Record,
    Transform,
    dot,
    empty_box,
    grown,
    including,
    lerp,
    minus,
    overlap,
    scaled,
    to_local,
    transform_of,
    unrotated,
    unsigned,
)
from ..layers import Body
from ..motion import Trajectory
from ..pieces import Geometry, convex_of, is_outline
from ..runtime.decorators import inline
from ..scratch import spend
from ..tolerances import EPSILON, NEXT_TO_NOTHING, roundoff_for
from ..tracks import Tracks, state_before, waypoint_after


@inline
def near_swept_rectangle(
    motion: Trajectory, body: Body, geometry: Geometry, within: float, items: Array, effort: Array
) -> int:
    """Keep the items that are `within` a rectangle which holds the body throughout, along its middle yaw."""
    knots = motion.knots
    yaw = (knots[0].yaw + knots[-1].yaw) / 2
    frame, origins, turn = transform_of(knots[0].x, knots[0].y, yaw), empty_box(), 0.0
    for knot in knots:
        origins = including(origins, to_local(knot, frame))
        turn = max(turn, abs(knot.yaw - yaw))
    spare = within + motion.deviation + motion.inflation
    along = min(body.half_length + body.reach * turn, body.reach) + spare
    across = min(body.half_width + body.reach * turn, body.reach) + spare
    swept = Box(origins.xmin - along, origins.ymin - across, origins.xmax + along, origins.ymax + across)
    kept = 0
    for item in items:
        piece, box = geometry.pieces[unsigned(item)], empty_box()
        if is_outline(piece):
            for point in convex_of(geometry, piece).points:
                box = including(box, to_local(point, frame))
            spend(effort, 1 + piece.count // 2)
            items[unsigned(kept)] = item
            kept += overlap(grown(box, piece.radius), swept)
    return kept


class SweptBox(NamedTuple):
    """A rectangle that slides steadily without turning, and holds something throughout a period."""

    start: Transform
    move: Point
    half_length: float
    half_width: float


@inline
def swept_box_through(
    points: Array, a: Record, b: Record, opens: float, closes: float, size: Record
) -> SweptBox:
    """From state a to state b, large enough for a body of this size at all the timed points between."""
    move, rate, yaw = minus(b, a), 1 / max(closes - opens, NEXT_TO_NOTHING), (a.yaw + b.yaw) / 2
    deviation, turn = 0.0, abs(a.yaw - yaw)
    for index in range(len(points)):
        point = points[index]
        aside = minus(minus(point, a), scaled(move, (point.time - opens) * rate))
        deviation, turn = max(deviation, dot(aside, aside)), max(turn, abs(point.yaw - yaw))
    spare = math.sqrt(deviation) + b.inflation
    extent = max(abs(a.x), abs(a.y)) + abs(move.x) + abs(move.y) + spare + size.reach * abs(yaw)
    spare += 2 * roundoff_for(extent, size.reach)
    half_length = min(size.half_length + size.reach * turn, size.reach) + spare
    half_width = min(size.half_width + size.reach * turn, size.reach) + spare
    return SweptBox(transform_of(a.x, a.y, yaw), move, half_length, half_width)


@inline
def forget_swept_boxes(memos: Array) -> None:
    for slot in range(len(memos)):
        memos[slot].mover = -1


@inline
def swept_box_of(
    tracks: Tracks, number: int, opens: float, closes: float, memo: Record, effort: Array
) -> SweptBox:
    """A mover's swept box. A planner's candidates share their times, so `memo` often holds it already."""
    key = tracks.movers.ctypes.data + number  # the memos serve all layers
    if not (memo.mover == key and memo.opens == opens and memo.closes == closes):
        mover = tracks.movers[number]
        first, end = waypoint_after(tracks, mover, opens), waypoint_after(tracks, mover, closes)
        a, b = state_before(tracks, mover, first, opens), state_before(tracks, mover, end, closes)
        box = swept_box_through(tracks.waypoints[first:end], a, b, opens, closes, mover)
        memo.mover, memo.opens, memo.closes, memo.work = key, opens, closes, 4 + end - first
        memo.x, memo.y, memo.cos, memo.sin = box.start
        memo.move_x, memo.move_y = box.move
        memo.half_length, memo.half_width = box.half_length, box.half_width
    spend(effort, memo.work)  # even if it was known, so that no verdict depends on the path before
    start = Transform(memo.x, memo.y, memo.cos, memo.sin)
    return SweptBox(start, Point(memo.move_x, memo.move_y), memo.half_length, memo.half_width)


@inline
def _beyond(offset: float, closing: float) -> float:
    """The least size of `offset - share * closing`; or less, if it passes zero. This needs no division."""
    return abs(offset - closing / 2) - abs(closing) / 2


@inline
def _shares_within(offset: float, closing: float, limit: float) -> tuple[float, float]:
    """The shares of a period between which `offset - share * closing` is within a limit of zero."""
    rate = 1 / (closing if abs(closing) > NEXT_TO_NOTHING else NEXT_TO_NOTHING)
    one, other = (offset - limit) * rate, (offset + limit) * rate
    return min(one, other), max(one, other)


@inline
def knots_near(knots: Array, own: SweptBox, other: SweptBox, within: float) -> slice:
    """The knots that span all the time in which neither axis of `other` parts the swept boxes. Often none."""
    offset = unrotated(minus(other.start, own.start), other.start)
    closing = unrotated(minus(own.move, other.move), other.start)
    heading = unrotated(Point(own.start.cos, own.start.sin), other.start)
    along = other.half_length + abs(heading.x) * own.half_length + abs(heading.y) * own.half_width + within
    across = other.half_width + abs(heading.y) * own.half_length + abs(heading.x) * own.half_width + within
    if max(_beyond(offset.x, closing.x) - along, _beyond(offset.y, closing.y) - across) > 0:
        return slice(0, 0)
    first_along, last_along = _shares_within(offset.x, closing.x, along)
    first_across, last_across = _shares_within(offset.y, closing.y, across)
    first, last = max(max(first_along, first_across), 0.0), min(min(last_along, last_across), 1.0)
    if first > last:
        return slice(0, 0)

    # Many knots may share one time, as in a turn that takes none, so a last digit must not decide.
    opens, closes = knots[0].time, knots[-1].time
    spare = 4 * EPSILON * (abs(opens) + abs(closes))
    enters, leaves = lerp(opens, closes, first) - spare, lerp(opens, closes, last) + spare
    low, high = 0, len(knots)
    for index in range(1, len(knots) - 1):
        low, high = low + int(knots[index].time < enters), high - int(knots[index].time > leaves)
    return slice(low, high)
