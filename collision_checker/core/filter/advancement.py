"""Conservative advancement of a rectangle past eight edges at once, in float32.

Why a step is safe
------------------
Outlines that are apart first come within some gap where a vertex meets the other shape. So six distances
stand for each edge: from its two ends to the rectangle, and from the four corners to it. The distance from a
point to a convex shape lies above its tangent. If the body kept its velocity v and its spin w, then t
stations later each of the six would still be at least

    distance - closing * t - acceleration * t^2 / 2

A corner's acceleration is at most w^2 times its lever. An end's, seen from the body at a range of up to r, is
at most w^2 r + 2 |w| |v|. But the body's velocity does change at each pose, by up to the run's `bend` at any
of its points. From the share s of a segment on, those changes move it by at most bend * (t^2 / 2 + s t),
which is taken off too. Where that would be much, or the root is near, the step ends with the segment instead.
An edge's six parabolas are bounded by one, and the step is to the earliest root in any lane. It holds
backwards in time as well.

How wrong it can be
-------------------
With u and S as in `segments.py`, the distances are exact for shapes that are displaced by no more than:

  rounding the inputs     the ends, and a middle, a direction and a half length: 8 uS. The pose: 2 uS.
                          The footprint's numbers, a radius, and the bound that a gap must keep: 8 uS
  a change of frame       the yaw is off by 4 u, and its cosine and sine by 12 u. That moves the rectangle's
                          middle, and the edge's middle and its ends, each by 26 uS with the products: 78 uS
  a direction's length    is then within 24 u of 1, and scales terms that come to at most S: 24 uS
  the formulas            round at most 8 times on the way to a distance, each a term of at most 2 S: 16 uS

That is 136 uS, within ERROR_PER_METRE. Those shapes move as the true ones do, so a step that keeps them
`error` farther apart than is needed is safe for the true ones. A closing rate is taken along a difference
that is exact for them, in the frame of the rectangle or of the edge, however small it is. So it is off only
by a like multiple of u times the fastest point's speed. That `drift` is added to it, and covers cancellation
in the root too. The rest are relative errors, for which the step is shortened by 2**-16.
"""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import Array, Point, Record, Transform, dot, minus, rotated, scaled, unrotated, unsigned
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import BLOCK, ERROR_PER_METRE, RADIUS, Segments, segments_at, segments_from
from ..runtime.decorators import inline
from ..runtime.lanes import (
    LANES,
    Lanes,
    below,
    greatest,
    lanes_at,
    maximum,
    minimum,
    spread,
    sqrt,
    store_lanes,
)
from ..runtime.memory import CACHE_LINE, prefetch
from .covers import cos_and_sin, lever_of, wrapped
from .edges import Room

AT_ONCE = 32
"""Probes that go through each stage before the next begins, so that the processor works on several."""

_X, _Y, _COS, _SIN, _VX, _VY, _SPIN = range(0, 7 * AT_ONCE, AT_ONCE)
_OF_CORNERS, _OF_ENDS, _BEND, _SHARE, _DRIFT, _ERROR = range(7 * AT_ONCE, 13 * AT_ONCE, AT_ONCE)
_FLOOR, _CROSSES, _AHEAD, _BEHIND, FRAMES = range(13 * AT_ONCE, 18 * AT_ONCE, AT_ONCE)
"""The rows of a table with a column for each probe, and its size. The accelerations are doubled."""

_YAW, _STATIONS, _SIZE = _COS, _OF_ENDS, _ERROR
"""Rows that hold other numbers until `_aim` has finished."""

_ENDS, _CORNERS, _TO_ENDS, _RADII, _GAPS, _SEEN = (LANES * row for row in (0, 4, 12, 13, 14, 15))
_FORWARDS, _BACKWARDS, _CURVATURE = (LANES * row for row in range(3))
DISTANCES = _SEEN * AT_ONCE
"""What is measured for each probe: a length and a closing rate for each distance, and then its parabola."""

_LINES = 8

_LEAST_ERROR = 1e-7
"""Metres. It keeps all squares within float32's range."""

_ROOM_FOR_BENDS = 3.0
"""With less room than so many bends, a step that ends with its segment is usually the longer."""

_SHORTENED = 2 * (1 - 2.0**-16)


class Frame(NamedTuple):
    """The rectangle's middle in a block's frame, and its motion in its own."""

    x: float
    y: float
    cos: float
    sin: float
    vx: float
    vy: float
    spin: float


class Distance(NamedTuple):
    length: Lanes
    closing: Lanes  # times the length


@inline
def _aim(probes: Array, poses: Array, runs: Array, body: Rectangle, room: Room) -> None:
    """Write the frames of up to AT_ONCE probes, at their stations."""
    frames = room.frames
    for slot in range(len(probes)):
        probe = probes[slot]
        run, origin = runs[unsigned(probe.run)], room.origins[unsigned(probe.block)]
        segment = min(int(probe.station), run.segments - 1)
        a, b = poses[unsigned(run.first + segment)], poses[unsigned(run.first + segment + 1)]
        share, move, spin = probe.station - segment, minus(b, a), wrapped(b.yaw - a.yaw)
        frames[_X + slot] = a.x - origin.x + share * move.x
        frames[_Y + slot] = a.y - origin.y + share * move.y
        frames[_YAW + slot] = wrapped(a.yaw + share * spin)
        frames[_VX + slot], frames[_VY + slot] = move
        frames[_SPIN + slot], frames[_SHARE + slot], frames[_BEND + slot] = spin, share, run.bend
        frames[_STATIONS + slot] = probe.high - probe.low
        frames[_SIZE + slot] = origin.size
    lever = lever_of(body)
    for first in range(0, len(probes), LANES):
        place = Point(lanes_at(frames, _X + first), lanes_at(frames, _Y + first))
        move, spin = (
            Point(lanes_at(frames, _VX + first), lanes_at(frames, _VY + first)),
            lanes_at(frames, _SPIN + first),
        )
        cos, sin = cos_and_sin(lanes_at(frames, _YAW + first))
        heading, speed = Transform(0.0, 0.0, cos, sin), sqrt(dot(move, move))
        middle, own_move = rotated(body.middle, heading), unrotated(move, heading)
        farthest = sqrt(dot(place, place)) + lanes_at(frames, _SIZE + first)
        later = farthest + speed * lanes_at(frames, _STATIONS + first)
        store_lanes(frames, _X + first, place.x + middle.x)
        store_lanes(frames, _Y + first, place.y + middle.y)
        store_lanes(frames, _COS + first, cos)
        store_lanes(frames, _SIN + first, sin)
        store_lanes(frames, _VX + first, own_move.x - spin * body.middle.y)
        store_lanes(frames, _VY + first, own_move.y + spin * body.middle.x)
        store_lanes(frames, _OF_CORNERS + first, spin * spin * (2 * lever))
        store_lanes(frames, _OF_ENDS + first, spin * spin * later * 2.0 + abs(spin) * speed * 4.0)
        store_lanes(frames, _DRIFT + first, (speed + abs(spin) * (farthest + lever)) * ERROR_PER_METRE)
        store_lanes(
            frames, _ERROR + first, (farthest + (lever + body.radius)) * ERROR_PER_METRE + _LEAST_ERROR
        )


@inline
def _frame_at(frames: Array, slot: int) -> Frame:
    return Frame(
        frames[_X + slot],
        frames[_Y + slot],
        frames[_COS + slot],
        frames[_SIN + slot],
        frames[_VX + slot],
        frames[_VY + slot],
        frames[_SPIN + slot],
    )


@inline
def _velocity_at(frame: Frame, point: Point) -> Point:
    return Point(frame.vx - point.y * frame.spin, frame.vy + point.x * frame.spin)


@inline
def _from_end(frame: Frame, half: Point, end: Point) -> Distance:
    inside = Point(
        maximum(minimum(end.x, half.x), half.x * -1.0), maximum(minimum(end.y, half.y), half.y * -1.0)
    )
    away = minus(end, inside)
    return Distance(sqrt(dot(away, away)), dot(away, _velocity_at(frame, end)))


@inline
def _from_corner(frame: Frame, edges: Segments, corner: Point) -> Distance:
    along, aside = unrotated(minus(edges, corner), edges)
    toward = Point(along - maximum(minimum(along, edges.half_length), edges.half_length * -1.0), aside)
    return Distance(sqrt(dot(toward, toward)), dot(toward, unrotated(_velocity_at(frame, corner), edges)))


@inline
def edges_at(room: Room, slot: int, block: int) -> Segments:
    """In the rectangle's frame."""
    return segments_from(_frame_at(room.frames, slot), segments_at(room.numbers, BLOCK * block))


@inline
def gaps_at(room: Room, slot: int) -> Lanes:
    """Between the rounded shapes, unless their outlines cross."""
    return lanes_at(room.distances, _SEEN * slot + _GAPS)


@inline
def error_at(room: Room, slot: int) -> float:
    return room.frames[_ERROR + slot]


@inline
def _fetch_upcoming(room: Room) -> None:
    """The next runs' poses come from memory while the arithmetic goes on."""
    for line in range(_LINES):
        prefetch(room.upcoming[0] + line * CACHE_LINE)
    room.upcoming[0] = min(room.upcoming[0] + _LINES * CACHE_LINE, room.upcoming[1])


@inline
def _keep(room: Room, at: int, distance: Distance) -> Lanes:
    store_lanes(room.distances, at, distance.length)
    store_lanes(room.distances, at + LANES, distance.closing)
    return distance.length


@inline
def measure(probes: Array, poses: Array, runs: Array, body: Rectangle, room: Room) -> None:
    """Up to AT_ONCE probes, each at its station and into the slot of its number."""
    _aim(probes, poses, runs, body, room)
    half = Point(spread(body.half.x), spread(body.half.y))
    for slot in range(len(probes)):
        frame, block, at = _frame_at(room.frames, slot), probes[slot].block, _SEEN * slot
        edges = edges_at(room, slot, block)
        along = scaled(Point(edges.cos, edges.sin), edges.half_length)
        start = _keep(room, at + _ENDS, _from_end(frame, half, minus(edges, along)))
        end = _keep(
            room, at + _ENDS + 2 * LANES, _from_end(frame, half, Point(edges.x + along.x, edges.y + along.y))
        )
        nearest = minimum(start, end)
        store_lanes(room.distances, at + _TO_ENDS, nearest)
        for number in range(4):
            corner = Point(half.x * (-1.0 if number & 1 else 1.0), half.y * (-1.0 if number & 2 else 1.0))
            nearest = minimum(
                nearest, _keep(room, at + _CORNERS + 2 * LANES * number, _from_corner(frame, edges, corner))
            )
        radii = lanes_at(room.numbers, BLOCK * block + RADIUS) + body.radius
        store_lanes(room.distances, at + _RADII, radii)
        store_lanes(room.distances, at + _GAPS, nearest - radii)
        _fetch_upcoming(room)


@inline
def set_floor(room: Room, slot: int, floor: float) -> None:
    room.frames[_FLOOR + slot] = floor


@inline
def find_steps(count: int, both_ways: bool, room: Room) -> None:
    """Over which every gap stays above its slot's floor, provided that it is above it now."""
    frames, seen = room.frames, room.distances
    for slot in range(count):
        at, floor = _SEEN * slot, spread(frames[_FLOOR + slot])
        floors, room_left = lanes_at(seen, at + _RADII) + floor, lanes_at(seen, at + _GAPS) - floor
        most, least = spread(-math.inf), spread(math.inf)
        for first in range(at, at + _TO_ENDS, 2 * LANES):
            length = lanes_at(seen, first)
            loss = lanes_at(seen, first + LANES) / ((length - floors) * length)  # as a share of its room
            most, least = maximum(most, loss), minimum(least, loss)
        bend, share, drift = (
            spread(frames[_BEND + slot]),
            spread(frames[_SHARE + slot]),
            frames[_DRIFT + slot],
        )
        frames[_CROSSES + slot] = crosses = np.float32(
            below(room_left, bend * _ROOM_FOR_BENDS) | below(1.0, (1.0 - share) * most) == 0
        )
        bend, inverse = bend * crosses, 1.0 / room_left
        of_ends = (bend * 2.0 + frames[_OF_ENDS + slot]) / (lanes_at(seen, at + _TO_ENDS) - floors)
        store_lanes(
            seen, at + _CURVATURE, maximum(of_ends, (bend * 2.0 + frames[_OF_CORNERS + slot]) * inverse)
        )
        store_lanes(seen, at + _FORWARDS, (bend * share + drift) * inverse + most)
        store_lanes(seen, at + _BACKWARDS, (bend - bend * share + drift) * inverse - least)
    for way in range(1 + both_ways):
        row = _BEHIND if way else _AHEAD
        # The least t at which slope * t + curvature * t^2 / 4 is 1 in any lane.
        for slot in range(count):
            slope = lanes_at(seen, _SEEN * slot + (_BACKWARDS if way else _FORWARDS))
            frames[unsigned(row + slot)] = greatest(
                slope + sqrt(slope * slope + lanes_at(seen, _SEEN * slot + _CURVATURE))
            )
        for first in range(row, row + count, LANES):
            store_lanes(frames, first, _SHORTENED / maximum(lanes_at(frames, first), 1e-30))


@inline
def safe_stations(room: Room, slot: int, probe: Record, run: Record) -> tuple[float, float]:
    """Those behind and ahead, by `find_steps`."""
    segment, beyond = min(int(probe.station), run.segments - 1), 1e9 * room.frames[_CROSSES + slot]
    behind, ahead = probe.station - room.frames[_BEHIND + slot], probe.station + room.frames[_AHEAD + slot]
    return max(behind, segment - beyond), min(ahead, segment + 1 + beyond)
