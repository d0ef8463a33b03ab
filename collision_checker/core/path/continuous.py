"""Follow paths without a gap between poses, to their first contact or their closest approach.

Only outlines are compared. Nothing gets inside anything without crossing its outline, so `sampled` need
settle containment at the first pose alone.
"""

import math

import numpy as np

from ..broadphase.sorting import sort_items
from ..codes import BUDGET, COLLISION, UNKNOWN
from ..geometry import Record, Transform, transform_of, unsigned
from ..handle import EXAMPLE, body_of, layer_at
from ..layers import (
    EXAMPLE_JOB,
    EXAMPLE_QUERY,
    SWEPT_BOX_MEMOS,
    WINDOW_AMONG_MOVERS,
    Body,
    Layer,
    Query,
    Scratch,
    Spot,
    give_up,
    key_of,
    locate,
    make_scratch,
    moves,
    note_contact,
)
from ..motion import Legs
from ..narrowphase.containment import NOWHERE
from ..runtime.decorators import inline, linked
from ..runtime.memory import on_stack
from ..tolerances import EPSILON
from .encounters import Encounter, describe_encounter, is_alone
from .leaving import NO_START, Start
from .movers import frame_of, meet_mover, no_meeting
from .piece_pairs import CLEARANCE, CONTACT, PRESSING, Search, meet_piece, range_of_interest
from .safe_steps import NEVER, Circle
from .shortlists import ITEM_BITS, SAMPLE_ROOM, narrowed, near_swept_rectangle, passing, samples_of, shortlist
from .swept_boxes import knots_near, swept_box_of, swept_box_through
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

_MANY_PIECES = 8
"""For more, a window's knots are loaded once, and not those near each piece in turn."""


@linked(EXAMPLE_QUERY, EXAMPLE, 0, 0, make_scratch(0), EXAMPLE_JOB)
def sweep(query: Query, handle: int, number: int, goal: int, scratch: Scratch, job: Record) -> None:
    """Against one layer of the handle."""
    if goal == CLEARANCE and job.started_in_contact and job.gap <= query.tolerance:
        # Depths are not searched, but none is more than the tolerance beyond that at the start.
        job.clearance = job.gap - query.tolerance
        return
    body, layer = body_of(handle), layer_at(handle, number)
    start = _start_of(query, layer, job) if job.started_in_contact else NO_START
    # A piece that is set back must be found wherever the body comes near it.
    search = Search(goal, start.within + start.slight if goal == PRESSING else query.margin, query.tolerance)
    for side in range(1, -2, -2):
        course, window = course_of(query, job, goal == CONTACT, side), before_first_window()
        while job.status != UNKNOWN and window.start + window.span < _segments_of_interest(job):
            radius = body.reach + range_of_interest(search, job) + job.roundoff
            window = next_window(course, job, window, layer, radius, scratch.found)
            legs = Legs(scratch.knots[:0], 0.0, 0.0, 0.0)
            if window.found > (0 if moves(layer) else _MANY_PIECES):
                legs = load_knots(course, job, window, scratch.knots)
            if job.work < 0:
                give_up(job, BUDGET)
            elif window.found > 0 and moves(layer):
                _meet_movers(course, window, legs, body, layer, search, start, scratch, job)
            elif window.found > 0:
                _meet_pieces(course, window, legs, body, layer, search, start, scratch, job)
        if not job.half_turn:
            break


@inline
def _start_of(query: Query, layer: Layer, job: Record) -> Start:
    pose, time = query.poses[job.first], value_at(query.times, job.first, 0.0, 0.0) + layer.time_offset
    within = margin_at(query, job, 0, 0.0) + query.tolerance
    return Start(transform_of(pose.x, pose.y, pose.yaw), time, 0.0, within, query.slight)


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
def _may_be_excused(search: Search, job: Record) -> bool:
    """Then what is nearest at a contact need not be what was hit."""
    return job.started_in_contact and search.goal != CLEARANCE


@inline
def _meet_pieces(
    course: Course,
    window: Window,
    loaded: Legs,
    body: Body,
    layer: Layer,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> None:
    """`loaded` holds the window's knots, or none if there are few pieces."""
    own, theirs, reach = body.geometry, layer.geometry, body.reach + job.roundoff
    items, within = scratch.found[: window.found], reach + range_of_interest(search, job)
    shared = len(loaded.knots) > 0
    if shared:
        items = items[
            : near_swept_rectangle(loaded, body, theirs, range_of_interest(search, job), items, job)
        ]
    samples = samples_of(course, window, on_stack(SAMPLE_ROOM, np.float32))
    items = items[: shortlist(samples, window, theirs.pieces, within, search.goal == CLEARANCE, items, job)]
    for item in items:
        piece = theirs.pieces[item]
        way = passing(samples, window, piece, reach + range_of_interest(search, job))
        part = narrowed(window, way)
        if way.end == 0 or part.start >= _segments_of_interest(job) or job.status == UNKNOWN:
            continue
        if not shared:
            loaded = load_knots(course, job, part, scratch.knots)
        knots = loaded.knots[way.first : way.end + 1] if shared else loaded.knots
        legs, bound = (
            Legs(knots, loaded.stride, loaded.stray, loaded.inflation),
            Circle(piece.x, piece.y, piece.outer),
        )
        # A contact that is known limits the search, with a little to spare for the rounding of its station.
        known = (_segments_of_interest(job) * (1 + 4 * EPSILON) - part.start) / min(part.span, 1.0)
        known = known if job.status == COLLISION else NEVER
        station = meet_piece(own, theirs, piece, bound, legs, search, start, scratch, job, known)
        if station == known or job.status == UNKNOWN:
            continue
        if not _note(spot_at(course, part, legs.knots, station, math.nan), search, job):
            continue
        at = transform_of(job.x, job.y, job.yaw)
        if _may_be_excused(search, job) or (station > 0 and is_alone(body, at, theirs, item, items, job)):
            met = Encounter(piece, Transform(0.0, 0.0, 1.0, 0.0), 0.0, layer.first_obstacle + piece.owner)
            describe_encounter(own, at, theirs.vertices, met, scratch.counting, job)
            job.described = key_of(layer)


@inline
def _meet_movers(
    course: Course,
    window: Window,
    legs: Legs,
    body: Body,
    layer: Layer,
    search: Search,
    start: Start,
    scratch: Scratch,
    job: Record,
) -> None:
    set_times(course, window, layer.time_offset, legs.knots)
    knots, tracks, items, kept = legs.knots, layer.tracks, scratch.found, 0
    opens, closes = knots[0].time, knots[-1].time
    own = swept_box_through(knots, knots[0], knots[-1], opens, closes, body)
    within = range_of_interest(search, job) + legs.stray + legs.inflation + job.roundoff
    for item in items[: window.found]:
        slot = int(window.start) // WINDOW_AMONG_MOVERS * (len(tracks.movers) | 1) + item
        memo = scratch.swept_boxes[unsigned(slot & (SWEPT_BOX_MEMOS - 1))]
        near = knots_near(knots, own, swept_box_of(tracks, item, opens, closes, memo, job), within)
        if job.work < 0:
            give_up(job, BUDGET)
            return
        items[unsigned(kept)], kept = (
            (near.start << 8 | near.stop) << ITEM_BITS | item,
            kept + (near.stop > 0),
        )
    if kept > 1:
        job.work -= sort_items(items[:kept])  # the earliest first, whatever the broadphase's order was
    best, met = no_meeting(), NOWHERE
    for code in items[:kept]:
        item, near = code & (1 << ITEM_BITS) - 1, slice(code >> ITEM_BITS + 8, code >> ITEM_BITS & 255)
        if job.status != UNKNOWN and (search.goal == CLEARANCE or near.start < best.station):
            mover = tracks.movers[item]
            meeting = meet_mover(
                body.geometry, knots, near, layer.geometry, tracks, mover, search, start, scratch, job
            )
            # An approach is reported only if it is closer than all before it.
            if meeting.station < (NEVER if search.goal == CLEARANCE else best.station):
                best, met = meeting, item
    if best.station == NEVER or job.status == UNKNOWN:
        return
    if not _note(spot_at(course, window, knots, best.station, best.time - layer.time_offset), search, job):
        return
    mover, at = tracks.movers[met], transform_of(job.x, job.y, job.yaw)
    alone = kept == len(body.geometry.pieces) == mover.end_piece - mover.first_piece == 1
    if alone or _may_be_excused(search, job):
        frame, inflation = frame_of(tracks, mover, best.time)
        found = Encounter(
            layer.geometry.pieces[best.piece], frame, inflation, layer.first_obstacle + mover.owner
        )
        describe_encounter(body.geometry, at, layer.geometry.vertices, found, scratch.counting, job)
        job.described = key_of(layer)
