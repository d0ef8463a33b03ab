"""Conservative advancement of a rectangle past eight edges at once, in float32.

Why a step is safe
------------------
Outlines that are apart first come within some gap where a vertex meets the other shape. So six distances
stand for each edge: from its two ends to the rectangle, and from the four corners to it. The distance from a
point to a convex shape lies above its tangent. If the body kept its velocity v and its spin w, then t stations
later each of the six would still be at least

    distance - closing * t - acceleration * t^2 / 2

A corner's acceleration is at most w^2 times its lever. An end's, seen from the body at a range of up to r,
is at most w^2 r + 2 |w| |v|. But the body's velocity does change at each pose, by up to the run's `bend` at any
of its points. From the share s of a segment on, those changes move it by at most bend * (t^2 / 2 + s t), which
is taken off too. Where that would be much, the step ends with the segment instead. An edge's six parabolas
are bounded by one, and the step is to the earliest root in any lane. It holds backwards in time as well.

How wrong it can be
-------------------
With u and S as in `segments.py`, the distances are exact for shapes that are displaced by no more than:

  rounding the inputs     the ends, and from them a middle, a direction and a half length: 8 uS. The pose: 2 uS.
                          The footprint's own numbers, a radius, and the bound that a gap is compared with: 8 uS
  a change of frame       the yaw is off by 4 u, and its cosine and sine by 12 u. That moves the rectangle's
                          middle, and the edge's middle and its ends, each by 26 uS with the products: 78 uS
  a direction's length    is then within 24 u of 1, and scales terms that come to at most S: 24 uS
  the formulas            round at most 8 times on the way to a distance, each a term of at most 2 S: 16 uS

That is 136 uS, within ERROR_PER_METRE. Those shapes move as the true ones do, so a step that keeps them
`error` farther apart than is needed is safe for the true ones. A closing rate is taken along a difference that
is exact for them, in the frame of the rectangle or of the edge, however small it is. So it is off only by a
like multiple of u times the fastest point's speed. That `drift` is added to it, and covers cancellation in
the root too. The rest are relative errors, for which the step is shortened by 2**-16.
"""

from typing import NamedTuple

from ..geometry import Array, Point, Record, Transform, dot, minus, rotated, unrotated, unsigned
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
from .covers import cos_and_sin, lever_of, wrapped
from .edges import Room

AT_ONCE = 32
"""Probes that go through each stage before the next begins, so that the processor works on several."""

_X, _Y, _COS, _SIN, _VX, _VY, _SPIN, _OF_CORNERS, _OF_ENDS, _DRIFT, _ERROR, FRAMES = range(
    0, 12 * AT_ONCE, AT_ONCE
)
"""The rows of a table of frames, and its size. Some hold other numbers until `aim` has finished."""

_YAW, _STATIONS, _SIZE = _COS, _OF_ENDS, _ERROR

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
    of_corners: float  # twice the acceleration
    of_ends: float
    drift: float
    error: float


class Distance(NamedTuple):
    length: Lanes
    closing: Lanes  # times the length


class Measurement(NamedTuple):
    edges: Segments
    radii: Lanes
    ends: tuple[Distance, Distance]
    corners: tuple[Distance, Distance, Distance, Distance]
    to_ends: Lanes  # the lesser of those two
    gaps: Lanes  # between the rounded shapes


@inline
def aim(probes: Array, poses: Array, runs: Array, body: Rectangle, room: Room, frames: Array) -> None:
    """Write the frames of up to AT_ONCE probes, at their stations."""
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
        frames[_SPIN + slot] = spin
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
def frame_at(frames: Array, slot: int) -> Frame:
    return Frame(
        frames[_X + slot],
        frames[_Y + slot],
        frames[_COS + slot],
        frames[_SIN + slot],
        frames[_VX + slot],
        frames[_VY + slot],
        frames[_SPIN + slot],
        frames[_OF_CORNERS + slot],
        frames[_OF_ENDS + slot],
        frames[_DRIFT + slot],
        frames[_ERROR + slot],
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
def measure(frame: Frame, body: Rectangle, room: Room, block: int) -> Measurement:
    edges = segments_from(frame, segments_at(room.numbers, BLOCK * block))
    radii = lanes_at(room.numbers, BLOCK * block + RADIUS) + body.radius
    half, along = (
        Point(spread(body.half.x), spread(body.half.y)),
        Point(edges.cos * edges.half_length, edges.sin * edges.half_length),
    )
    start = _from_end(frame, half, minus(edges, along))
    end = _from_end(frame, half, Point(edges.x + along.x, edges.y + along.y))
    front, left, back, right = half.x, half.y, half.x * -1.0, half.y * -1.0
    a, b = _from_corner(frame, edges, Point(front, left)), _from_corner(frame, edges, Point(back, left))
    c, d = _from_corner(frame, edges, Point(back, right)), _from_corner(frame, edges, Point(front, right))
    to_ends, to_corners = (
        minimum(start.length, end.length),
        minimum(minimum(a.length, b.length), minimum(c.length, d.length)),
    )
    return Measurement(
        edges, radii, (start, end), (a, b, c, d), to_ends, minimum(to_ends, to_corners) - radii
    )


@inline
def _loss(distance: Distance, floor: Lanes) -> Lanes:
    """The share of its room above the floor that a distance loses for each station."""
    return distance.closing / ((distance.length - floor) * distance.length)


@inline
def safe_stations(
    frame: Frame, seen: Measurement, floor: float, run: Record, station: float
) -> tuple[float, float]:
    """Those behind and ahead, between which every gap stays above a floor. All must be above it now."""
    floors, room = seen.radii + floor, seen.gaps - floor
    a, b = _loss(seen.ends[0], floors), _loss(seen.ends[1], floors)
    c, d = _loss(seen.corners[0], floors), _loss(seen.corners[1], floors)
    e, f = _loss(seen.corners[2], floors), _loss(seen.corners[3], floors)
    forwards = maximum(maximum(maximum(a, b), maximum(c, d)), maximum(e, f))
    backwards = minimum(minimum(minimum(a, b), minimum(c, d)), minimum(e, f))

    segment = min(int(station), run.segments - 1)
    crosses = below(room, _ROOM_FOR_BENDS * run.bend) == 0
    share, bend, inverse = station - segment, run.bend * crosses, 1.0 / room
    curvature = maximum(
        (frame.of_ends + 2 * bend) / (seen.to_ends - floors), inverse * (frame.of_corners + 2 * bend)
    )
    ahead = _first_root(forwards + inverse * (frame.drift + bend * share), curvature)
    behind = _first_root(inverse * (frame.drift + bend * (1 - share)) - backwards, curvature)
    beyond = 1e9 * crosses
    return max(station - behind, segment - beyond), min(station + ahead, segment + 1 + beyond)


@inline
def _first_root(slope: Lanes, curvature: Lanes) -> float:
    """The least t at which slope * t + curvature * t^2 / 4 is 1 in any lane."""
    return _SHORTENED / max(greatest(slope + sqrt(slope * slope + curvature)), 1e-30)
