"""A body on timed knots against one mover."""

import math
from typing import NamedTuple

import numpy as np

from ..codes import TOO_FINE
from ..geometry import Array, Point, Record, Transform, dot, lerp, minus, seen_from, transform_of, unsigned
from ..layers import EMPTY_LAYER, EXAMPLE_JOB, Scratch, give_up, make_scratch
from ..motion import Legs, Moment, curve, leg_at, moment_at, moment_of, stray_of
from ..narrowphase.containment import NOWHERE
from ..pieces import Geometry, is_outline
from ..pose.enclosure import enclosure_among
from ..runtime.decorators import helper, inline, linked
from ..tolerances import ROUNDOFFS_PER_TOLERANCE, roundoff_for
from ..tracks import MOVER, Tracks, is_present, state_at, state_before, waypoint_after
from .leaving import NO_START, Start
from .piece_pairs import CONTACT, Search, meet_piece
from .safe_steps import NEVER, Circle


class Meeting(NamedTuple):
    station: float  # among the body's knots; NEVER if there is none
    time: float  # the mover's. Worked out from the station, it could be rounded past the mover's end
    piece: int  # of the obstacle


class Merged(NamedTuple):
    legs: Legs
    extent: float  # the largest coordinate of the mover, or turn at its reach


@inline
def no_meeting() -> Meeting:
    return Meeting(NEVER, NEVER, NOWHERE)


@inline
def _merge_with_track(knots: Array, tracks: Tracks, mover: Record, merged: Array) -> Merged:
    """The robot's motion relative to a mover, with a knot wherever either has one, while it is there."""
    upcoming = waypoint_after(tracks, mover, knots[0].time)
    count, knot, previous, own_previous = 0, 0, Point(0.0, 0.0), moment_of(knots[0])
    stride = bend = inflation = extent = 0.0
    while knot < len(knots):
        time, station, own = knots[unsigned(knot)].time, float(knot), moment_of(knots[unsigned(knot)])
        waypoint_time = (
            tracks.waypoints[unsigned(upcoming)].time if upcoming < mover.end_waypoint else math.inf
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
    stray = stray_of(bend)
    return Merged(Legs(merged[: max(count, 2)], math.sqrt(stride) + 2 * stray, stray, inflation), extent)


@helper
def nested(body: Geometry, now: Moment, geometry: Geometry, mover: Record, counting: Array) -> bool:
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
def _start_seen_from(tracks: Tracks, mover: Record, start: Start) -> Start:
    frame, inflation = frame_of(tracks, mover, start.time)
    inflation = inflation if is_present(mover, start.time, 0.0) else -math.inf
    return Start(seen_from(frame, start.at), start.time, inflation, start.within, start.slight)


_SCRATCH, _GEOMETRY = make_scratch(0), EMPTY_LAYER.geometry
_MOVER = (_GEOMETRY, EMPTY_LAYER.tracks, np.zeros(1, MOVER)[0])


@linked(
    _GEOMETRY,
    _SCRATCH.knots,
    slice(0, 0),
    *_MOVER,
    Search(CONTACT, 0.0, 0.0),
    NO_START,
    _SCRATCH,
    EXAMPLE_JOB,
)
def meet_mover(
    body: Geometry,
    knots: Array,
    near: slice,
    geometry: Geometry,
    tracks: Tracks,
    mover: Record,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> Meeting:
    """The first contact or a closer approach, among the knots that are `near`."""
    if near.stop == 0 or knots[near.start].time > mover.until or knots[near.stop - 1].time < mover.since:
        return no_meeting()
    legs, extent = _merge_with_track(knots[near], tracks, mover, scratch.relative)
    job.work -= 4 * len(legs.knots)
    job.roundoff = max(job.roundoff, roundoff_for(extent, mover.reach))
    if not job.roundoff * ROUNDOFFS_PER_TOLERANCE <= search.tolerance:
        give_up(job, TOO_FINE)
    if job.started_in_contact:
        start = _start_seen_from(tracks, mover, start)
    best, met = NEVER, NOWHERE
    if search.goal == CONTACT and knots[0].time < mover.since == legs.knots[0].time:
        job.work -= len(body.pieces) * (mover.end_piece - mover.first_piece)
        if nested(body, moment_of(legs.knots[0]), geometry, mover, scratch.counting):
            best, met = 0.0, mover.end_piece - 1
    for index in range(mover.first_piece, mover.end_piece):
        piece = geometry.pieces[unsigned(index)]
        if is_outline(piece):
            bound = Circle(0.0, 0.0, piece.lever_arm + piece.radius)
            station = meet_piece(body, geometry, piece, bound, legs, search, start, scratch, job, best)
            best, met = station, met if station == best else index
    if best == NEVER:
        return no_meeting()
    leg = leg_at(legs.knots, best)
    a, b, share = legs.knots[leg], legs.knots[leg + 1], best - leg
    time = min(lerp(a.time, b.time, share), b.time)
    return Meeting(near.start + lerp(a.station, b.station, share), time, met)
