"""Follow paths without a gap between poses, to their first contact or their closest approach.

Only outlines are compared. Nothing gets inside anything without crossing its outline, so `sampled` need
settle containment at the first pose alone.
"""

import math

import numpy as np

from ...broadphase.sorting import sort_items
from ...codes import BUDGET, COLLISION, FREE, UNKNOWN
from ...geometry import Record, transform_of
from ...jit import inline
from ...memory import on_stack
from ...narrowphase.containment import NOWHERE
from ...tolerances import EPSILON
from ..state import (
    SWEPT_BOX_MEMOS,
    WINDOW_AMONG_MOVERS,
    Body,
    Layer,
    Query,
    Scratch,
    Spot,
    give_up,
    locate,
    moves,
    note_contact,
)
from ..sweep.leaving import NO_START, Start
from ..sweep.movers import meet_mover, no_meeting
from ..sweep.piece_pairs import CLEARANCE, CONTACT, PRESSING, Search, meet_piece, range_of_interest
from ..sweep.safe_steps import NEVER, Circle
from ..sweep.swept_boxes import knots_near, swept_box_of, swept_box_through
from .encounters import describe_hit, describe_if_alone
from .shortlists import SAMPLE_ROOM, narrowed, passing, samples_of, shortlist
from .windows import (
    Course,
    Window,
    before_first_window,
    course_of,
    load_knots,
    margin_at,
    next_window,
    set_times,
    spot_at,
    value_at,
)


@inline
def sweep(query: Query, body: Body, layer: Layer, goal: int, scratch: Scratch, job: Record) -> None:
    if goal == CLEARANCE and job.started_in_contact and job.gap <= query.tolerance:
        # Depths are not searched, but none is more than the tolerance beyond that at the start.
        job.clearance = job.gap - query.tolerance
        return
    start = _start_of(query, layer, job) if job.started_in_contact else NO_START
    # A piece that is set back must be found wherever the body comes near it.
    search = Search(goal, start.within + start.slight if goal == PRESSING else query.margin, query.tolerance)
    side = 1
    while job.status == FREE or (job.status == COLLISION and goal != CLEARANCE):
        course = course_of(query, job, goal == CONTACT, side)
        _follow(course, body, layer, search, start, scratch, job)
        if side < 0 or not job.half_turn:
            break
        side = -1


@inline
def _start_of(query: Query, layer: Layer, job: Record) -> Start:
    pose, time = query.poses[job.first], value_at(query.times, job.first, 0.0, 0.0) + layer.time_offset
    within = margin_at(query, job, 0, 0.0) + query.tolerance
    return Start(transform_of(pose.x, pose.y, pose.yaw), time, 0.0, within, query.slight)


@inline
def _follow(
    course: Course, body: Body, layer: Layer, search: Search, start: Start, scratch: Scratch, job: Record
) -> None:
    window = before_first_window()
    while job.status != UNKNOWN and window.start + window.span < _segments_of_interest(job):
        radius = body.reach + range_of_interest(search, job) + job.roundoff
        window = next_window(course, job, window, layer, radius, scratch.found)
        if job.work < 0:
            give_up(job, BUDGET)
        if window.found == 0 or job.status == UNKNOWN:
            continue
        if moves(layer):
            _meet_movers(course, window, body, layer, search, start, scratch, job)
        else:
            _meet_pieces(course, window, body, layer, search, start, scratch, job)


@inline
def _segments_of_interest(job: Record) -> float:
    return job.segment + job.fraction if job.status == COLLISION else max(job.last - job.first, 1)


@inline
def _note(spot: Spot, search: Search, job: Record) -> bool:
    """Returns whether the spot is now the job's."""
    if search.goal != CLEARANCE:
        return note_contact(job, spot)
    locate(job, spot)
    return True


@inline
def _meet_pieces(
    course: Course,
    window: Window,
    body: Body,
    layer: Layer,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> None:
    own, theirs, reach = body.geometry, layer.geometry, body.reach + job.roundoff
    items, within = scratch.found[: window.found], reach + range_of_interest(search, job)
    samples = samples_of(course, window, on_stack(SAMPLE_ROOM, np.float32))
    items = items[: shortlist(samples, window, theirs.pieces, within, search.goal == CLEARANCE, items, job)]
    for item in items:
        piece = theirs.pieces[item]
        way = passing(samples, window, piece, reach + range_of_interest(search, job))
        part = narrowed(window, way)
        if way.end == 0 or part.start >= _segments_of_interest(job) or job.status == UNKNOWN:
            continue
        legs, bound = load_knots(course, job, part, scratch.knots), Circle(piece.x, piece.y, piece.outer)
        # A contact that is known limits the search, with a little to spare for the rounding of its station.
        known = (_segments_of_interest(job) * (1 + 4 * EPSILON) - part.start) / min(part.span, 1.0)
        known = known if job.status == COLLISION else NEVER
        station = meet_piece(own, theirs, piece, bound, legs, search, start, scratch, job, known)
        if station == known or job.status == UNKNOWN:
            continue
        if not _note(spot_at(course, part, legs.knots, station, math.nan), search, job):
            continue
        if job.started_in_contact and search.goal != CLEARANCE:
            describe_hit(body, layer, item, NOWHERE, 0.0, scratch.counting, job)
        elif station > 0:
            describe_if_alone(body, layer, item, items, job)


@inline
def _meet_movers(
    course: Course,
    window: Window,
    body: Body,
    layer: Layer,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> None:
    legs, items = load_knots(course, job, window, scratch.knots), scratch.found[: window.found]
    job.work -= sort_items(items)  # so that the answer does not depend on the broadphase
    set_times(course, window, layer.time_offset, legs.knots)
    best, met, tracks, knots = no_meeting(), NOWHERE, layer.tracks, legs.knots
    opens, closes = knots[0].time, knots[-1].time
    own = swept_box_through(knots, knots[0], knots[-1], opens, closes, body)
    first_memo = int(window.start) // WINDOW_AMONG_MOVERS * (len(tracks.movers) | 1)
    for item in items:
        mover, memo = tracks.movers[item], scratch.swept_boxes[(first_memo + item) & (SWEPT_BOX_MEMOS - 1)]
        other = swept_box_of(tracks, item, opens, closes, memo, job)
        within = range_of_interest(search, job) + legs.stray + legs.inflation + job.roundoff
        near = knots_near(knots, own, other, within)
        if job.work < 0:
            give_up(job, BUDGET)
        if job.status == UNKNOWN:
            return
        if near.stop > 0 and (search.goal == CLEARANCE or near.start < best.station):
            meeting = meet_mover(
                body.geometry, knots, near, layer.geometry, tracks, mover, search, start, scratch, job
            )
            # An approach is reported only if it is closer than all before it.
            if meeting.station < (NEVER if search.goal == CLEARANCE else best.station):
                best, met = meeting, item
    if best.station == NEVER or job.status == UNKNOWN:
        return
    spot = spot_at(course, window, knots, best.station, best.time - layer.time_offset)
    if _note(spot, search, job) and job.started_in_contact and search.goal != CLEARANCE:
        describe_hit(body, layer, best.piece, met, best.time, scratch.counting, job)
