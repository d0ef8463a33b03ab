"""Conservative advancement of a rectangle past eight edges at once, in float32.

Why a step is safe
------------------
Along any direction, the empty slab between the rectangle and an edge is no wider than their gap. Along that
of their closest points, it is the gap. If the closest point of the edge is an end, the slab is taken to turn
with the body, and only the two ends can narrow it. Otherwise it stays along the edge, and only the corners
can: the nearest and its two neighbours, since the fourth is farther and slower than one of those. If the body
kept its velocity v and its spin w, then t stations later each such vertex would leave a width of at least

    width - closing * t - acceleration * t^2 / 2

A corner's acceleration is at most w^2 times its lever. An end's, seen from the body at a range of up to r, is
at most w^2 r + 2 |w| |v|. An edge's parabolas are bounded by one, whose root is a safe step within a segment.
At each pose the velocity changes, by up to the run's `bend` at any point of the body. From the share s of a
segment on, that moves it by at most bend * (t^2 / 2 + s t). With this taken off too, the root is a safe step
across any number of segments. Each lane takes the longer of the two, and the step is the shortest of any
lane. It holds backwards in time as well.

How wrong it can be
-------------------
With u and S as in `segments.py`, the widths are exact for shapes that are displaced by no more than:

  rounding the inputs     the ends, and a middle, a direction and a half length: 8 uS. The pose: 4 uS.
                          The footprint's numbers, a radius, and the bound that a gap must keep: 8 uS
  a change of frame       the cosine and sine are off by 12 u. That moves the rectangle's middle, and the
                          edge's middle and its ends, each by 22 uS with the products: 66 uS
  a direction's length    is then within 24 u of 1, and scales terms that come to at most S: 24 uS
  the formulas            round at most 16 times on the way to a width, each a term of at most 2 S: 32 uS

That is 142 uS, within ERROR_PER_METRE, and a yaw's error is added. The slab's direction may be anything, so
its own rounding does no harm. Those shapes move as the true ones do, so a step that keeps them `error`
farther apart than is needed is safe for the true ones. A closing rate is off by a like multiple of u times
the fastest point's speed. That `drift` is added to it, and covers cancellation in the root too. The
accelerations' errors are relative, and they are enlarged by 2**-16.
"""

import math
from typing import NamedTuple

from ..geometry import Array, Point, Transform, cross, dot, minus, rotated, scaled, unrotated, unsigned
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import (
    BLOCK,
    ERROR_PER_METRE,
    RADIUS,
    Segments,
    beyond_rectangle,
    segments_at,
    segments_from,
)
from ..runtime.decorators import inline
from ..runtime.lanes import (
    LANES,
    Lanes,
    copysign,
    greatest,
    if_less,
    lanes_at,
    maximum,
    minimum,
    spread,
    sqrt,
    store_lanes,
)
from .covers import ERROR_PER_RADIAN, cos_and_sin, lever_of, wrapped
from .room import AT_ONCE, Room, fetch_upcoming

WORK_PER_STEP = 16

_X, _Y, _COS, _SIN, _VX, _VY, _SPIN, _OF_CORNERS, _OF_ENDS = range(0, 9 * AT_ONCE, AT_ONCE)
_BEND, _SHARE, _DRIFT, _ERROR, _FLOOR, _LEAST_ROOM = range(9 * AT_ONCE, 15 * AT_ONCE, AT_ONCE)
_AHEAD, _BEHIND = 15 * AT_ONCE, 16 * AT_ONCE
"""The rows of the room's frames, with a column for each probe. The accelerations are doubled."""

_YAW, _STATIONS, _SIZE = _COS, _OF_ENDS, _ERROR
"""Rows that hold other numbers until `_place` has finished."""

_GAPS, _CLOSING, _FARTHER, _FASTER, _CURVATURE, _BENT, _SLOPES, _SLAB = (
    LANES * row for row in (0, 1, 2, 4, 6, 7, 8, 10)
)
"""What is measured for each probe. Two more vertices are `farther` than the nearest, and close `faster`."""

_LEAST_ERROR, _NO_LENGTH = 1e-7, 1e-12
"""Metres. They keep all squares within float32's range."""

_OVERSHOOT = 2.0**-20
"""Of a segment. A step to its end goes so much farther, so that rounding cannot leave it short."""

_ENLARGED = 1 + 2.0**-16


class Frame(NamedTuple):
    """The rectangle's middle in a block's frame."""

    x: float
    y: float
    cos: float
    sin: float


@inline
def _aim(probes: Array, poses: Array, runs: Array, room: Room) -> None:
    """Each probe's segment, from its block's origin."""
    frames = room.frames
    for slot in range(len(probes)):
        probe = probes[slot]
        run, origin = runs[unsigned(probe.run)], room.origins[unsigned(probe.block)]
        segment = min(int(probe.station), run.segments - 1)
        a, b = poses[unsigned(run.first + segment)], poses[unsigned(run.first + segment + 1)]
        frames[_X + slot], frames[_Y + slot] = minus(a, origin)
        frames[_VX + slot], frames[_VY + slot] = minus(b, a)
        frames[_YAW + slot], frames[_SPIN + slot] = a.yaw, b.yaw - a.yaw
        frames[_SHARE + slot], frames[_STATIONS + slot] = probe.station - segment, probe.high - probe.low
        frames[_BEND + slot], frames[_FLOOR + slot], frames[_SIZE + slot] = run.bend, run.floor, origin.size


@inline
def _place(frames: Array, first: int, body: Rectangle, tolerance: float) -> None:
    """Eight probes at their stations: the rectangle's frame, its motion in that, and the bounds."""
    yaw, turn, share = (
        lanes_at(frames, _YAW + first),
        lanes_at(frames, _SPIN + first),
        lanes_at(frames, _SHARE + first),
    )
    move, spin, lever = (
        Point(lanes_at(frames, _VX + first), lanes_at(frames, _VY + first)),
        wrapped(turn),
        lever_of(body),
    )
    place = Point(
        lanes_at(frames, _X + first) + share * move.x, lanes_at(frames, _Y + first) + share * move.y
    )
    cos, sin = cos_and_sin(wrapped(yaw + share * spin))
    heading, speed = Transform(0.0, 0.0, cos, sin), sqrt(dot(move, move))
    middle, own_move = rotated(body.middle, heading), unrotated(move, heading)
    farthest = sqrt(dot(place, place)) + lanes_at(frames, _SIZE + first) + lever
    later, bend = farthest + speed * lanes_at(frames, _STATIONS + first), lanes_at(frames, _BEND + first)
    error = (farthest + speed + body.radius) * ERROR_PER_METRE + (bend * (2 * _OVERSHOOT) + _LEAST_ERROR)
    error = error + (abs(yaw) + abs(turn) + abs(turn)) * (ERROR_PER_RADIAN * lever)
    store_lanes(frames, _X + first, place.x + middle.x)
    store_lanes(frames, _Y + first, place.y + middle.y)
    store_lanes(frames, _COS + first, cos)
    store_lanes(frames, _SIN + first, sin)
    store_lanes(frames, _VX + first, own_move.x - spin * body.middle.y)
    store_lanes(frames, _VY + first, own_move.y + spin * body.middle.x)
    store_lanes(frames, _SPIN + first, spin)
    store_lanes(frames, _OF_CORNERS + first, spin * spin * (2 * _ENLARGED * lever))
    store_lanes(frames, _OF_ENDS + first, abs(spin) * (abs(spin) * later + speed + speed) * (2 * _ENLARGED))
    store_lanes(frames, _BEND + first, bend * _ENLARGED)
    store_lanes(frames, _DRIFT + first, (speed + abs(turn) * later) * ERROR_PER_METRE)
    store_lanes(frames, _ERROR + first, error)
    store_lanes(frames, _FLOOR + first, lanes_at(frames, _FLOOR + first) + error)
    store_lanes(frames, _LEAST_ROOM + first, maximum(error, tolerance) * 0.5)


@inline
def _if_positive(number: Lanes, then: Point, otherwise: Point) -> Point:
    return Point(
        if_less(_NO_LENGTH, number, then.x, otherwise.x), if_less(_NO_LENGTH, number, then.y, otherwise.y)
    )


@inline
def _measure_slabs(edges: Segments, radii: Lanes, half: Point, frames: Array, slot: int, slab: Array) -> None:
    """The edges are in the rectangle's frame."""
    direction = Point(edges.cos, edges.sin)
    arm = scaled(direction, edges.half_length)
    start, end = minus(edges, arm), Point(edges.x + arm.x, edges.y + arm.y)
    to_start, to_end = beyond_rectangle(start, half), beyond_rectangle(end, half)
    # An end is the closest point if the edge leads away from it.
    from_start, from_end = dot(to_start, direction), dot(to_end, direction) * -1.0
    at_an_end, vertex = maximum(from_start, from_end), _if_positive(from_end, end, start)
    across = scaled(Point(edges.sin, edges.cos * -1.0), copysign(1.0, cross(edges, direction)))
    way = _if_positive(at_an_end, _if_positive(from_end, to_end, to_start), across)
    corner, scale = Point(copysign(half.x, way.x), copysign(half.y, way.y)), 1.0 / sqrt(dot(way, way))
    lever = _if_positive(at_an_end, vertex, corner)
    to_middle = minus(edges, vertex)
    one = _if_positive(at_an_end, to_middle, Point(corner.x * -1.0, spread(0.0)))
    other = _if_positive(at_an_end, to_middle, Point(spread(0.0), corner.y * -1.0))
    spin, twice = frames[_SPIN + slot], scale + scale
    closing = dot(way, Point(frames[_VX + slot], frames[_VY + slot])) + cross(lever, way) * spin
    store_lanes(slab, _GAPS, dot(way, minus(vertex, corner)) * scale - radii)
    store_lanes(slab, _CLOSING, closing * scale)
    store_lanes(slab, _FARTHER, abs(dot(one, way)) * twice)
    store_lanes(slab, _FARTHER + LANES, abs(dot(other, way)) * twice)
    store_lanes(slab, _FASTER, cross(one, way) * spin * twice)
    store_lanes(slab, _FASTER + LANES, cross(other, way) * spin * twice)
    store_lanes(
        slab,
        _CURVATURE,
        if_less(_NO_LENGTH, at_an_end, spread(frames[_OF_ENDS + slot]), frames[_OF_CORNERS + slot]),
    )


@inline
def measure(probes: Array, poses: Array, runs: Array, body: Rectangle, tolerance: float, room: Room) -> None:
    """Up to AT_ONCE probes, each at its station and into the slot of its number."""
    _aim(probes, poses, runs, room)
    frames, half = room.frames, Point(spread(body.half.x), spread(body.half.y))
    for first in range(0, len(probes), LANES):
        _place(frames, first, body, tolerance)
    for slot in range(len(probes)):
        frame = Frame(frames[_X + slot], frames[_Y + slot], frames[_COS + slot], frames[_SIN + slot])
        block = BLOCK * probes[slot].block
        edges, radii = segments_at(room.numbers, block), lanes_at(room.numbers, block + RADIUS) + body.radius
        _measure_slabs(segments_from(frame, edges), radii, half, frames, slot, room.slabs[_SLAB * slot :])
        fetch_upcoming(room)


@inline
def gaps_at(room: Room, slot: int) -> Lanes:
    """Between the rounded shapes. None is positive if their outlines cross."""
    return lanes_at(room.slabs, _SLAB * slot + _GAPS)


@inline
def error_at(room: Room, slot: int) -> float:
    return room.frames[_ERROR + slot]


@inline
def set_floor(room: Room, slot: int, floor: float) -> None:
    """In place of its run's."""
    room.frames[_FLOOR + slot] = floor + error_at(room, slot)


@inline
def find_steps(count: int, both_ways: bool, room: Room) -> None:
    """Over which every gap stays above its slot's floor. 0 if one is within half the tolerance of it now."""
    frames, slabs = room.frames, room.slabs
    for slot in range(count):
        at = _SLAB * slot
        spare, closing = lanes_at(slabs, at + _GAPS) - frames[_FLOOR + slot], lanes_at(slabs, at + _CLOSING)
        inverse = 1.0 / spare
        most = least = closing * inverse  # the share of its spare width that a vertex takes for each station
        for vertex in (at, at + LANES):
            loss = (closing + lanes_at(slabs, vertex + _FASTER)) / (
                spare + lanes_at(slabs, vertex + _FARTHER)
            )
            most, least = maximum(most, loss), minimum(least, loss)
        drift = if_less(frames[_LEAST_ROOM + slot], spare, inverse * frames[_DRIFT + slot], math.nan)
        store_lanes(slabs, at + _SLOPES, drift + most)
        if both_ways:
            store_lanes(slabs, at + _SLOPES + LANES, drift - least)
        store_lanes(slabs, at + _CURVATURE, lanes_at(slabs, at + _CURVATURE) * inverse)
        store_lanes(slabs, at + _BENT, inverse * frames[_BEND + slot])
        fetch_upcoming(room)
    for way in range(1 + both_ways):
        row = _BEHIND if way else _AHEAD
        for first in range(0, count, LANES):
            share = lanes_at(frames, _SHARE + first)
            share = 1.0 - share if way else share
            store_lanes(frames, _SHARE + first, share)
            store_lanes(frames, row + first, 2.0 / ((1.0 - share) + _OVERSHOOT))
        for slot in range(count):
            at = _SLAB * slot
            slope, curvature = lanes_at(slabs, at + _SLOPES + LANES * way), lanes_at(slabs, at + _CURVATURE)
            bent = lanes_at(slabs, at + _BENT)
            within = maximum(_haste(slope, curvature), frames[unsigned(row + slot)])
            across = _haste(slope + bent * frames[_SHARE + slot], curvature + bent + bent)
            haste = if_less(across, math.inf, minimum(within, across), math.inf)
            frames[unsigned(row + slot)] = greatest(haste)
            fetch_upcoming(room)
        for first in range(row, row + count, LANES):
            store_lanes(frames, first, 2.0 / maximum(lanes_at(frames, first), 1e-30))


@inline
def _haste(slope: Lanes, curvature: Lanes) -> Lanes:
    """2 / t, for the least t at which slope * t + curvature * t^2 / 4 is 1."""
    return slope + sqrt(slope * slope + curvature)


@inline
def steps_at(room: Room, slot: int) -> tuple[float, float]:
    """Behind and ahead, by `find_steps`."""
    return room.frames[_BEHIND + slot], room.frames[_AHEAD + slot]
