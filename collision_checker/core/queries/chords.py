"""When two moving things may be near each other, judged by the straight lines that they roughly follow."""

import math
from typing import NamedTuple

from ..geometry import Array, Point, Record, dot, length, lerp, minus, scaled
from ..jit import inline
from ..tolerances import EPSILON, NEXT_TO_NOTHING, rounding_for
from ..tracks import Tracks, state_before, waypoint_after


class Chord(NamedTuple):
    """A disc in steady motion, which holds something throughout a period."""

    start: Point
    move: Point
    radius: float


@inline
def chord_through(points: Array, a: Record, b: Record, opens: float, closes: float, reach: float) -> Chord:
    """From a to b, wide enough for all within `reach` of the timed points between them."""
    move, rate, stray = minus(b, a), 1 / max(closes - opens, NEXT_TO_NOTHING), 0.0
    for index in range(len(points)):
        point = points[index]
        aside = minus(minus(point, a), scaled(move, (point.time - opens) * rate))
        stray = max(stray, dot(aside, aside))
    extent = max(abs(a.x), abs(a.y)) + abs(move.x) + abs(move.y) + math.sqrt(stray)
    return Chord(Point(a.x, a.y), move, math.sqrt(stray) + reach + 2 * rounding_for(extent, reach))


@inline
def forget_chords(known: Array) -> None:
    for slot in range(len(known)):
        known[slot].mover = -1


@inline
def chord_of(tracks: Tracks, number: int, opens: float, closes: float, memo: Record, job: Record) -> Chord:
    """A mover's chord. A planner's candidates share their times, so `memo` often holds it already."""
    if not (memo.mover == number and memo.opens == opens and memo.closes == closes):
        mover = tracks.movers[number]
        first, end = waypoint_after(tracks, mover, opens), waypoint_after(tracks, mover, closes)
        a, b = state_before(tracks, mover, first, opens), state_before(tracks, mover, end, closes)
        chord = chord_through(tracks.waypoints[first:end], a, b, opens, closes, mover.reach + b.swell)
        memo.mover, memo.opens, memo.closes, memo.work = number, opens, closes, 4 + end - first
        (memo.x, memo.y), (memo.move_x, memo.move_y), memo.radius = chord
    job.work -= memo.work  # even if it was known, so that no verdict depends on the path before
    return Chord(Point(memo.x, memo.y), Point(memo.move_x, memo.move_y), memo.radius)


@inline
def knots_near(knots: Array, own: Chord, other: Chord, within: float) -> slice:
    """The knots that span all the time in which two chords' discs are within a range. Often none."""
    opens, closes = knots[0].time, knots[-1].time
    offset, closing = minus(other.start, own.start), minus(own.move, other.move)
    way_squared = max(dot(closing, closing), NEXT_TO_NOTHING)
    share, radius = dot(offset, closing) / way_squared, own.radius + other.radius + within
    nearest = minus(offset, scaled(closing, min(max(share, 0.0), 1.0)))
    if dot(nearest, nearest) > radius * radius:
        return slice(0, 0)
    miss = length(minus(offset, scaled(closing, share)))
    half = math.sqrt(max(radius - miss, 0.0) * (radius + miss) / way_squared)
    enters, leaves = (
        lerp(opens, closes, min(max(share - half, 0.0), 1.0)),
        lerp(opens, closes, max(min(share + half, 1.0), 0.0)),
    )
    # Many knots may share one time, as in a turn that takes none, so a last digit must not decide.
    spare = 4 * EPSILON * (abs(opens) + abs(closes))
    enters, leaves = enters - spare, leaves + spare
    low, high = 0, len(knots)
    for index in range(1, len(knots) - 1):
        low, high = low + int(knots[index].time < enters), high - int(knots[index].time > leaves)
    return slice(low, high)
