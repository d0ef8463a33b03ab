"""Follow paths without a gap between poses, to their first contact or their closest approach.

Only outlines are compared. Nothing gets inside anything without crossing its outline, so `sampled` need
settle containment at the first pose alone.
"""

import math

from ...broadphase.sorting import sort_items
from ...codes import BUDGET, COLLISION, FREE, UNKNOWN
from ...geometry import Array, Record, Transform, minus, rotated, scaled, seen_from, to_world, transform_of
from ...jit import helper, inline
from ...narrowphase.penetration import witness
from ...pieces import Convex, convex_of, is_outline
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
from ..sweep.advancement import NEVER, Legs
from ..sweep.leaving import Start, no_start, touch_of
from ..sweep.movers import Meeting, frame_of, meet_mover, no_meeting
from ..sweep.piece_pairs import CLEARANCE, PRESSING, Circle, Search, meet_piece, range_of_interest
from ..sweep.swept_boxes import knots_near, swept_box_of, swept_box_through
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
    start = _start_of(query, layer, job) if job.started_in_contact else no_start()
    # A piece that is set back must be found wherever the body comes near it.
    search = Search(goal, start.within + start.slight if goal == PRESSING else query.margin, query.tolerance)
    side = 1
    while job.status == FREE or (job.status == COLLISION and goal != CLEARANCE):
        course = course_of(query, job, goal != CLEARANCE and goal != PRESSING, side)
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
        legs, items = load_knots(course, job, window, scratch.knots), scratch.found[: window.found]
        job.work -= sort_items(items)  # so that the answer does not depend on the broadphase
        if moves(layer):
            set_times(course, window, layer.time_offset, legs.knots)
            meeting = _meet_movers(body, layer, window, legs, search, start, scratch, job)
        else:
            meeting = _meet_pieces(body, layer, items, legs, search, start, scratch, job)
        if meeting.station == NEVER or job.status == UNKNOWN:
            continue
        spot = spot_at(course, window, legs.knots, meeting.station, meeting.time - layer.time_offset)
        if search.goal == CLEARANCE:
            locate(job, spot)
        elif note_contact(job, spot) and job.started_in_contact:
            _describe_hit(body, spot, layer, meeting, scratch.counting, job)


@inline
def _segments_of_interest(job: Record) -> float:
    return job.segment + job.fraction if job.status == COLLISION else max(job.last - job.first, 1)


@inline
def _meet_pieces(
    body: Body,
    layer: Layer,
    items: Array,
    legs: Legs,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> Meeting:
    best, met, own, theirs = NEVER, 0, body.geometry, layer.geometry
    for item in items:
        piece = theirs.pieces[item]
        if is_outline(piece):
            bound = Circle(piece.x, piece.y, piece.outer)
            station = meet_piece(own, theirs, piece, bound, legs, search, start, scratch, job, best)
            best, met = station, met if station == best else item
    return Meeting(best, math.nan, met)


@inline
def _meet_movers(
    body: Body,
    layer: Layer,
    window: Window,
    legs: Legs,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> Meeting:
    best, tracks, knots = no_meeting(), layer.tracks, legs.knots
    opens, closes = knots[0].time, knots[-1].time
    own = swept_box_through(knots, knots[0], knots[-1], opens, closes, body)
    first_memo = int(window.start) // WINDOW_AMONG_MOVERS * (len(tracks.movers) | 1)
    for item in scratch.found[: window.found]:
        mover, memo = tracks.movers[item], scratch.swept_boxes[(first_memo + item) & (SWEPT_BOX_MEMOS - 1)]
        other = swept_box_of(tracks, item, opens, closes, memo, job)
        within = range_of_interest(search, job) + legs.stray + legs.inflation + job.roundoff
        near = knots_near(knots, own, other, within)
        if job.work < 0:
            give_up(job, BUDGET)
        if job.status == UNKNOWN:
            break
        if near.stop > 0 and (search.goal == CLEARANCE or near.start < best.station):
            meeting = meet_mover(
                body.geometry, knots, near, layer.geometry, tracks, mover, search, start, scratch, job
            )
            # An approach is reported only if it is closer than all before it.
            if meeting.station < (NEVER if search.goal == CLEARANCE else best.station):
                best = meeting
    return best


@helper
def _describe_hit(
    body: Body, spot: Spot, layer: Layer, meeting: Meeting, counting: Array, job: Record
) -> None:
    """What is nearest at the spot may be something that is excused, so the piece that was met is named."""
    piece = layer.geometry.pieces[meeting.piece]
    frame, inflation, owner = Transform(0.0, 0.0, 1.0, 0.0), 0.0, int(piece.owner)
    if moves(layer):
        mover = layer.tracks.movers[piece.owner]
        (frame, inflation), owner = frame_of(layer.tracks, mover, meeting.time), mover.owner
    at, convex = seen_from(frame, transform_of(spot.x, spot.y, spot.yaw)), convex_of(layer.geometry, piece)
    b = Convex(convex.points, convex.radius + inflation, convex.lever_arm)
    gap, normal, own = touch_of(body.geometry, at, b, counting, job)
    point = witness(convex_of(body.geometry, body.geometry.pieces[own]), at, b, normal)
    job.nearest, job.obstacle, job.reason = gap, layer.first_obstacle + owner, piece.reason
    job.point_x, job.point_y = to_world(minus(point, scaled(normal, b.radius)), frame)
    job.normal_x, job.normal_y = rotated(normal, frame)
