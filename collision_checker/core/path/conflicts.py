"""When two movers first meet, within one window of time."""

import math

from ..broadphase.entries import PAIR_MASK, PAIR_SHIFT
from ..codes import FREE, UNKNOWN
from ..geometry import Array, Record
from ..layers import Scratch
from ..motion import Moment
from ..pieces import Geometry
from ..runtime.decorators import inline, kernel
from ..tolerances import roundoff_for
from ..tracks import Tracks, state_at, state_before, waypoint_after
from .leaving import NO_START
from .movers import meet_mover, nested
from .piece_pairs import Search
from .swept_boxes import forget_swept_boxes, knots_near, swept_box_of, swept_box_through


@kernel
def meeting_times(
    geometry: Geometry,
    tracks: Tracks,
    pairs: Array,
    start: float,
    end: float,
    search: Search,
    scratch: Scratch,
    jobs: Array,
    times: Array,
) -> None:
    """Write each pair's time, or inf. Stops if the one job, which holds the budget, becomes UNKNOWN."""
    job = jobs[0]
    job.status = FREE
    forget_swept_boxes(scratch.swept_boxes)
    for index in range(len(pairs)):
        a, b = tracks.movers[pairs[index] >> PAIR_SHIFT], tracks.movers[pairs[index] & PAIR_MASK]
        times[index] = math.inf
        opens = max(start, a.since, b.since)
        if opens > min(end, a.until, b.until) or job.status == UNKNOWN:
            continue
        body = Geometry(geometry.vertices, geometry.pieces[a.first_piece : a.end_piece])
        knots = scratch.knots[: _load_track(tracks, a, opens, min(end, a.until), scratch.knots, job)]
        if b.end_piece - b.first_piece + len(body.pieces) > 2:
            there = state_at(tracks, b, opens)
            now = Moment(knots[0].x - there.x, knots[0].y - there.y, knots[0].yaw, there.yaw, 0.0)
            if nested(body, now, geometry, b, scratch.counting):
                times[index] = opens
                continue
        closes = knots[-1].time
        own = swept_box_through(knots, knots[0], knots[-1], opens, closes, a)
        other = swept_box_of(tracks, pairs[index] & PAIR_MASK, opens, closes, scratch.swept_boxes[0], job)
        near = knots_near(knots, own, other, search.margin + search.tolerance)
        times[index] = meet_mover(body, knots, near, geometry, tracks, b, search, NO_START, scratch, job).time


@inline
def _load_track(tracks: Tracks, mover: Record, start: float, end: float, knots: Array, job: Record) -> int:
    upcoming, time, count, extent = waypoint_after(tracks, mover, start), start, 0, 0.0
    while True:
        state, knot = state_before(tracks, mover, upcoming, time), knots[count]
        knot.x, knot.y, knot.yaw, knot.inflation = state
        knot.time = time
        extent = max(extent, max(abs(state.x), abs(state.y)) + state.inflation + mover.reach * abs(state.yaw))
        count += 1
        if time == end and count > 1:
            job.roundoff = roundoff_for(extent, mover.reach)
            return count
        time = end
        if upcoming < mover.end_waypoint and tracks.waypoints[upcoming].time < end:
            time, upcoming = tracks.waypoints[upcoming].time, upcoming + 1
