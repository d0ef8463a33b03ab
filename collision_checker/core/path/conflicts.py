"""When two movers first meet, within one window of time."""

import math

from ..broadphase.entries import PAIR_MASK, PAIR_SHIFT
from ..filter.swept_boxes import forget_swept_boxes, knots_near, swept_box_of, swept_box_through
from ..geometry import Array, Record
from ..motion import MotionState, Trajectory
from ..pieces import Geometry
from ..runtime.decorators import inline, kernel
from ..scratch import Scratch, gave_up
from ..tolerances import roundoff_for
from ..tracks import Tracks, state_at, state_before, waypoint_after
from .casts import CONTACT, NO_CAST, Search, Sweep
from .leaving import NO_CONTACT
from .movers import Mover, cast_at_mover, nested


@kernel
def meeting_times(
    geometry: Geometry,
    tracks: Tracks,
    pairs: Array,
    period: tuple[float, float],
    search: Search,
    scratch: Scratch,
    times: Array,
) -> None:
    """Write each pair's time, or inf. Stops if the scratch's effort fails."""
    start, end = period
    forget_swept_boxes(scratch.memos)
    for index in range(len(pairs)):
        a, b = tracks.movers[pairs[index] >> PAIR_SHIFT], tracks.movers[pairs[index] & PAIR_MASK]
        times[index] = math.inf
        opens = max(start, a.since, b.since)
        if opens > min(end, a.until, b.until) or gave_up(scratch.effort):
            continue
        body = Geometry(geometry.vertices, geometry.pieces[a.first_piece : a.end_piece])
        count, roundoff = _load_track(tracks, a, opens, min(end, a.until), scratch.knots)
        knots = scratch.knots[:count]
        if b.end_piece - b.first_piece + len(body.pieces) > 2:
            there = state_at(tracks, b, opens)
            now = MotionState(knots[0].x - there.x, knots[0].y - there.y, knots[0].yaw, there.yaw, 0.0)
            if nested(body, now, geometry, b, scratch.counting):
                times[index] = opens
                continue
        closes = knots[-1].time
        own = swept_box_through(knots, knots[0], knots[-1], opens, closes, a)
        other = swept_box_of(
            tracks, pairs[index] & PAIR_MASK, opens, closes, scratch.memos[0], scratch.effort
        )
        near = knots_near(knots, own, other, search.margin + search.tolerance)
        sweep = Sweep(
            body,
            Trajectory(knots, 0.0, 0.0, 0.0),
            Search(CONTACT, search.margin, search.tolerance, roundoff, 0.0),
        )
        times[index] = cast_at_mover(
            sweep, near, Mover(geometry, tracks, b), NO_CONTACT, NO_CAST, scratch
        ).time


@inline
def _load_track(tracks: Tracks, mover: Record, start: float, end: float, knots: Array) -> tuple[int, float]:
    """Returns the number of knots, and the round-off among them."""
    upcoming, time = waypoint_after(tracks, mover, start), start
    count, extent = 0, 0.0
    while True:
        state, knot = state_before(tracks, mover, upcoming, time), knots[count]
        knot.x, knot.y, knot.yaw, knot.inflation = state
        knot.time = time
        extent = max(extent, max(abs(state.x), abs(state.y)) + state.inflation + mover.reach * abs(state.yaw))
        count += 1
        if time == end and count > 1:
            return count, roundoff_for(extent, mover.reach)
        time = end
        if upcoming < mover.end_waypoint and tracks.waypoints[upcoming].time < end:
            time, upcoming = tracks.waypoints[upcoming].time, upcoming + 1
