"""A body on timed knots against one mover."""

import math
from typing import NamedTuple

import numpy as np

from ..codes import TOO_FINE
from ..geometry import Array, Point, Record, Transform, dot, lerp, minus, seen_from, transform_of, unsigned
from ..layers import EMPTY_LAYER
from ..motion import MotionState, Trajectory, curve, deviation_of, leg_at, state_among, state_of
from ..narrowphase.containment import NOWHERE
from ..pieces import Geometry, convex_of, is_outline
from ..pose.enclosure import enclosure_among
from ..runtime.decorators import helper, inline, linked
from ..scratch import EXAMPLE_SCRATCH, Scratch, give_up, spend
from ..tolerances import ROUNDOFFS_PER_TOLERANCE, roundoff_for
from ..tracks import MOVER, Tracks, is_present, state_at, state_before, waypoint_after
from .advancement import Cast
from .casts import CONTACT, EXAMPLE_SWEEP, NO_CAST, Search, Sweep, Target, is_better
from .leaving import NO_CONTACT, AllowedContact, cast_at_piece, is_leaving
from .safe_steps import NEVER, Circle


class Mover(NamedTuple):
    geometry: Geometry  # of its whole layer, as are the tracks
    tracks: Tracks
    own: Record


_EXAMPLE_MOVER = Mover(EMPTY_LAYER.geometry, EMPTY_LAYER.tracks, np.zeros(1, MOVER)[0])


class Encounter(NamedTuple):
    cast: Cast  # its station is among the body's knots
    time: float  # the mover's. Worked out from the station, it could be rounded past the mover's end
    piece: int  # of the mover; NOWHERE if it has appeared around the body, or within it
    is_alone: bool  # no other piece came into question


class Merged(NamedTuple):
    motion: Trajectory
    extent: float  # the largest coordinate of the mover, or turn at its reach


@inline
def _merge_with_track(knots: Array, tracks: Tracks, mover: Record, merged: Array) -> Merged:
    """The robot's motion relative to a mover, with a knot wherever either has one, while it is there."""
    upcoming = waypoint_after(tracks, mover, knots[0].time)
    count, knot, previous, own_previous = 0, 0, Point(0.0, 0.0), state_of(knots[0])
    stride = bend = inflation = extent = 0.0
    while knot < len(knots):
        time, station, own = knots[unsigned(knot)].time, float(knot), state_of(knots[unsigned(knot)])
        waypoint_time = (
            tracks.waypoints[unsigned(upcoming)].time if upcoming < mover.end_waypoint else math.inf
        )
        if min(waypoint_time, mover.until) < time:  # the mover's knot comes first, within a leg of the robot
            if count > 0 and merged[count - 1].time >= mover.until:
                break
            time = min(waypoint_time, mover.until)
            station -= (knots[knot].time - time) / (knots[knot].time - knots[knot - 1].time)
            own = state_among(knots, station)
        else:
            knot += 1
        upcoming += int(waypoint_time <= time)
        if time < mover.since:
            continue

        other, into = state_before(tracks, mover, upcoming, time), merged[unsigned(count)]
        here = minus(own, other)
        into.x, into.y, into.yaw, into.other_yaw = here.x, here.y, own.yaw, other.yaw
        into.inflation, into.time, into.station = own.inflation + other.inflation, time, station
        into.bend = 0.0
        if count > 0 and knots[unsigned(leg_at(knots, merged[unsigned(count - 1)].station))].bend > 0:
            curve(merged[count - 1], minus(own, own_previous), own.yaw - own_previous.yaw)
            bend = max(bend, merged[count - 1].bend)
        leg = minus(here, previous if count else here)
        stride, inflation = max(stride, dot(leg, leg)), max(inflation, into.inflation)
        previous, own_previous, count = here, own, count + 1
        extent = max(extent, max(abs(other.x), abs(other.y)) + other.inflation + mover.reach * abs(other.yaw))
    if count == 1:
        merged[1] = merged[0]
    deviation = deviation_of(bend)
    return Merged(
        Trajectory(merged[: max(count, 2)], math.sqrt(stride) + 2 * deviation, deviation, inflation), extent
    )


@helper
def nested(body: Geometry, now: MotionState, geometry: Geometry, mover: Record, counting: Array) -> bool:
    """Whether the one is inside the other, where no outlines need cross."""
    if len(body.pieces) + mover.end_piece - mover.first_piece <= 2:
        return False
    at = seen_from(transform_of(0.0, 0.0, now.other_yaw), transform_of(now.x, now.y, now.yaw))
    items = counting[mover.first_piece : mover.end_piece]
    return enclosure_among(body, at, geometry, items, counting).owner != NOWHERE


@helper
def frame_of(tracks: Tracks, mover: Record, time: float) -> tuple[Transform, float]:
    """A mover's place at a time, and its inflation."""
    state = state_at(tracks, mover, time)
    return transform_of(state.x, state.y, state.yaw), state.inflation


@inline
def _seen_from(tracks: Tracks, mover: Record, allowed: AllowedContact) -> AllowedContact:
    frame, inflation = frame_of(tracks, mover, allowed.time)
    inflation = inflation if is_present(mover, allowed.time, 0.0) else -math.inf
    return AllowedContact(
        seen_from(frame, allowed.at), allowed.time, inflation, allowed.within, allowed.depth
    )


@inline
def relative_sweep(sweep: Sweep, other: Mover, scratch: Scratch) -> Sweep:
    """As the mover sees it, which must be there for some of the time."""
    motion, extent = _merge_with_track(sweep.motion.knots, other.tracks, other.own, scratch.relative)
    spend(scratch.effort, 4 * len(motion.knots))
    goal, margin, tolerance, roundoff, since = sweep.search
    roundoff = max(roundoff, roundoff_for(extent, other.own.reach))
    if not roundoff * ROUNDOFFS_PER_TOLERANCE <= tolerance:
        give_up(scratch.effort, TOO_FINE)
    return Sweep(sweep.body, motion, Search(goal, margin, tolerance, roundoff, since))


@inline
def own_station(relative: Array, station: float) -> float:
    """Among the body's own knots, of one among those that were merged with a mover's."""
    leg = leg_at(relative, station)
    return lerp(relative[leg].station, relative[leg + 1].station, station - leg)


@linked(EXAMPLE_SWEEP, slice(0, 0), _EXAMPLE_MOVER, NO_CONTACT, NO_CAST, EXAMPLE_SCRATCH)
def cast_at_mover(
    sweep: Sweep, near: slice, other: Mover, allowed: AllowedContact, best: Cast, scratch: Scratch
) -> Encounter:
    """The first contact or a closer approach, among the knots that are `near`; or the station NEVER."""
    body, knots, search = sweep.body, sweep.motion.knots, sweep.search
    geometry, tracks, mover = other
    best, met = Cast(NEVER, best.gap, best.clearance), NOWHERE
    if near.stop == 0 or knots[near.start].time > mover.until or knots[near.stop - 1].time < mover.since:
        return Encounter(best, NEVER, met, False)
    relative = relative_sweep(Sweep(body, Trajectory(knots[near], 0.0, 0.0, 0.0), search), other, scratch)
    motion = relative.motion
    if is_leaving(allowed):
        allowed = _seen_from(tracks, mover, allowed)
    if search.goal == CONTACT and knots[0].time < mover.since == motion.knots[0].time:
        spend(scratch.effort, len(body.pieces) * (mover.end_piece - mover.first_piece))
        if nested(body, state_of(motion.knots[0]), geometry, mover, scratch.counting):
            best = Cast(0.0, best.gap, best.clearance)
    for index in range(mover.first_piece, mover.end_piece):
        piece = geometry.pieces[unsigned(index)]
        if is_outline(piece):
            bound = Circle(0.0, 0.0, piece.lever_arm + piece.radius)
            found = cast_at_piece(
                relative, Target(convex_of(geometry, piece), bound, Point(0.0, 0.0)), allowed, best, scratch
            )
            met = index if is_better(found, best) else met
            best = found
    if best.station == NEVER:
        return Encounter(best, NEVER, met, False)
    leg = leg_at(motion.knots, best.station)
    a, b, share = motion.knots[leg], motion.knots[leg + 1], best.station - leg
    station = near.start + own_station(motion.knots, best.station)
    return Encounter(
        Cast(station, best.gap, best.clearance),
        min(lerp(a.time, b.time, share), b.time),
        met,
        mover.end_piece - mover.first_piece == 1,
    )
