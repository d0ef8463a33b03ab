"""A body on timed knots against one mover."""

import math
from typing import NamedTuple

from ...codes import TOO_FINE
from ...geometry import Array, Point, Record, dot, forward, lerp, minus
from ...jit import inline
from ...pieces import Geometry, is_outline
from ...tolerances import ROUNDOFFS_PER_TOLERANCE, roundoff_for
from ...tracks import Tracks, state_before, waypoint_after
from ..state import Scratch, give_up
from .advancement import NEVER, Legs, leg_at, moment_at, moment_of
from .piece_pairs import Circle, Search, meet_piece


class Meeting(NamedTuple):
    station: float  # among the body's knots; NEVER if there is none
    time: float  # the mover's. Worked out from the station, it could be rounded past the mover's end


class Merged(NamedTuple):
    knots: int
    stride: float
    extent: float  # the largest coordinate of the mover, or turn at its reach


@inline
def _merge_with_track(knots: Array, tracks: Tracks, mover: Record, merged: Array) -> Merged:
    """The robot's motion relative to a mover, with a knot wherever either has one, until it vanishes."""
    upcoming = waypoint_after(tracks, mover, knots[0].time)
    count, knot, stride, extent, previous = 0, 0, 0.0, 0.0, Point(0.0, 0.0)
    while knot < len(knots):
        time, station, own = knots[forward(knot)].time, float(knot), moment_of(knots[forward(knot)])
        waypoint_time = (
            tracks.waypoints[forward(upcoming)].time if upcoming < mover.end_waypoint else math.inf
        )
        if min(waypoint_time, mover.until) < time:  # the mover's knot comes first, within a leg of the robot
            if count > 0 and merged[count - 1].time >= mover.until:
                break
            time = min(waypoint_time, mover.until)
            station -= (knots[knot].time - time) / (knots[knot].time - knots[knot - 1].time)
            own = moment_at(knots, station)
        else:
            knot += 1
        upcoming += int(waypoint_time <= time)

        other, into = state_before(tracks, mover, upcoming, time), merged[forward(count)]
        here = minus(own, other)
        into.x, into.y, into.yaw, into.other_yaw = here.x, here.y, own.yaw, other.yaw
        into.inflation, into.time, into.station = own.inflation + other.inflation, time, station
        leg = minus(here, previous if count else here)
        stride, previous, count = max(stride, dot(leg, leg)), here, count + 1
        extent = max(extent, max(abs(other.x), abs(other.y)) + other.inflation + mover.reach * abs(other.yaw))
    if count == 1:
        merged[1] = merged[0]
    return Merged(max(count, 2), math.sqrt(stride), extent)


@inline
def meet_mover(
    body: Geometry,
    knots: Array,
    near: slice,
    geometry: Geometry,
    tracks: Tracks,
    mover: Record,
    search: Search,
    scratch: Scratch,
    job: Record,
) -> Meeting:
    """The first contact or a closer approach, among the knots that are `near`."""
    if near.stop == 0 or knots[near.start].time > mover.until:
        return Meeting(NEVER, NEVER)
    merged = _merge_with_track(knots[near], tracks, mover, scratch.relative)
    legs = Legs(scratch.relative[: merged.knots], merged.stride)
    job.work -= 4 * merged.knots
    job.roundoff = max(job.roundoff, roundoff_for(merged.extent, mover.reach))
    if not job.roundoff * ROUNDOFFS_PER_TOLERANCE <= search.tolerance:
        give_up(job, TOO_FINE)
    best = NEVER
    for piece in geometry.pieces[mover.first_piece : mover.end_piece]:
        if is_outline(piece):
            bound = Circle(0.0, 0.0, piece.lever_arm + piece.radius + legs.knots[-1].inflation)
            best = meet_piece(body, geometry, piece, bound, legs, search, scratch.stack, job, best)
    if best == NEVER:
        return Meeting(NEVER, NEVER)
    leg = leg_at(legs.knots, best)
    a, b, share = legs.knots[leg], legs.knots[leg + 1], best - leg
    return Meeting(near.start + lerp(a.station, b.station, share), min(lerp(a.time, b.time, share), b.time))
