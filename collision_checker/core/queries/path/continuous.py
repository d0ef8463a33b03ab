"""Follow paths without a gap between poses, to their first contact or their closest approach.

Only outlines are compared. Nothing gets inside anything without crossing its outline, so `sampled` need
settle containment at the first pose alone.
"""

import math

from ...broadphase.sorting import sort_items
from ...codes import BUDGET, COLLISION, FREE, UNKNOWN
from ...geometry import Array, Record
from ...jit import inline, kernel
from ...pieces import is_outline
from ..state import (
    SWEPT_BOX_MEMOS,
    WINDOW_AMONG_MOVERS,
    Body,
    Layer,
    Query,
    Scratch,
    check_credit,
    give_up,
    locate,
    moves,
    note_contact,
    settle,
)
from ..sweep.advancement import NEVER, Legs
from ..sweep.movers import Meeting, meet_mover
from ..sweep.piece_pairs import CONTACT, Circle, Search, meet_piece, range_of_interest
from ..sweep.swept_boxes import forget_swept_boxes, knots_near, swept_box_of, swept_box_through
from .windows import Window, before_first_window, load_knots, next_window, set_times, spot_at


@kernel
def sweep_paths(query: Query, body: Body, layer: Layer, goal: int, scratch: Scratch, jobs: Array) -> None:
    search = Search(goal, query.margin, query.tolerance)
    forget_swept_boxes(scratch.swept_boxes)
    for job in jobs:
        check_credit(query, job)
        side = 1
        while job.status == FREE or (job.status == COLLISION and goal == CONTACT):
            _follow(query, body, layer, search, side, scratch, job)
            if side < 0 or not job.half_turn:
                break
            side = -1
        settle(query, job)


@inline
def _follow(
    query: Query, body: Body, layer: Layer, search: Search, side: int, scratch: Scratch, job: Record
) -> None:
    window = before_first_window()
    while job.status != UNKNOWN and window.start + window.span < _segments_of_interest(job):
        radius = body.reach + range_of_interest(search, job) + job.roundoff
        window = next_window(query, job, window, layer, radius, scratch.found)
        if job.work < 0:
            give_up(job, BUDGET)
        if window.found == 0 or job.status == UNKNOWN:
            continue
        legs, items = load_knots(query, job, window, side, scratch.knots), scratch.found[: window.found]
        job.work -= sort_items(items)  # so that the answer does not depend on the broadphase
        if moves(layer):
            set_times(query, job, window, layer.time_offset, legs.knots)
            station, time = _meet_movers(body, layer, window, legs.knots, search, scratch, job)
        else:
            station, time = _meet_pieces(body, layer, items, legs, search, scratch, job), math.nan
        if station == NEVER or job.status == UNKNOWN:
            continue
        spot = spot_at(query, job, window, legs.knots, station, time - layer.time_offset)
        if search.goal == CONTACT:
            note_contact(job, spot)
        else:
            locate(job, spot)


@inline
def _segments_of_interest(job: Record) -> float:
    if job.status == COLLISION:
        return job.segment - job.first + job.fraction
    return max(job.last - job.first, 1)


@inline
def _meet_pieces(
    body: Body, layer: Layer, items: Array, legs: Legs, search: Search, scratch: Scratch, job: Record
) -> float:
    best, own, theirs = NEVER, body.geometry, layer.geometry
    for item in items:
        piece = theirs.pieces[item]
        if is_outline(piece):
            bound = Circle(piece.x, piece.y, piece.outer)
            best = meet_piece(own, theirs, piece, bound, legs, search, scratch.stack, job, best)
    return best


@inline
def _meet_movers(
    body: Body, layer: Layer, window: Window, knots: Array, search: Search, scratch: Scratch, job: Record
) -> Meeting:
    best, tracks, opens, closes = Meeting(NEVER, NEVER), layer.tracks, knots[0].time, knots[-1].time
    own = swept_box_through(knots, knots[0], knots[-1], opens, closes, body)
    first_memo = int(window.start) // WINDOW_AMONG_MOVERS * (len(tracks.movers) | 1)
    for item in scratch.found[: window.found]:
        mover, memo = tracks.movers[item], scratch.swept_boxes[(first_memo + item) & (SWEPT_BOX_MEMOS - 1)]
        other = swept_box_of(tracks, item, opens, closes, memo, job)
        near = knots_near(knots, own, other, range_of_interest(search, job) + job.roundoff)
        if job.work < 0:
            give_up(job, BUDGET)
        if job.status == UNKNOWN:
            break
        if near.stop > 0 and (search.goal != CONTACT or near.start < best.station):
            meeting = meet_mover(
                body.geometry, knots, near, layer.geometry, tracks, mover, search, scratch, job
            )
            # An approach is reported only if it is closer than all before it.
            if meeting.station < (best.station if search.goal == CONTACT else NEVER):
                best = meeting
    return best
