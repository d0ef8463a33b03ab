"""The exact search: follow a path without a gap between poses, to its first contact or closest approach.

Only outlines are compared. Nothing gets inside anything without crossing its outline, so the caller need
settle containment at the first pose alone.
"""

import math

from ..broadphase.sorting import sort_items
from ..filter.swept_boxes import knots_near, near_swept_rectangle, swept_box_of, swept_box_through
from ..geometry import Point, Transform, seen_from, transform_of, unsigned
from ..handle import EXAMPLE, body_of, contents_of, layer_at, layer_count
from ..layers import Body, Layer, moves
from ..narrowphase.containment import NOWHERE
from ..pieces import convex_of, is_outline
from ..pose.distance import distance_to_piece
from ..pose.gaps import Nearest, nothing, numbered, placed
from ..runtime.decorators import inline, linked
from ..scratch import EXAMPLE_SCRATCH, MEMOS, SPAN_AMONG_MOVERS, Scratch, gave_up, spend
from ..tolerances import EPSILON
from .advancement import Cast
from .casts import CLEARANCE, CONTACT, NO_CLOSER, Search, Sweep, Target, is_better, range_of_interest
from .leaving import AllowedContact, cast_at_piece, is_leaving
from .movers import Encounter, Mover, cast_at_mover, frame_of
from .queries import (
    EXAMPLE_HIT,
    EXAMPLE_PATH_QUERY,
    Hit,
    PathPoint,
    PathQuery,
    is_before,
    is_hit,
    segments_in,
    without_margins,
)
from .safe_steps import NEVER, Circle
from .spans import Span, before_first_span, next_span, point_in

_FEW_PIECES = 4
"""No more are worth sifting by a swept rectangle."""

_ITEM_BITS = 40
"""To sort movers by their knots, those are put in the bits above these."""


@inline
def first_contact(handle: int, layers: tuple[int, int], query: PathQuery, best: Hit, scratch: Scratch) -> Hit:
    """With a range of the handle's layers, if that is before the best so far; or else that."""
    for number in range(layers[0], layers[1]):
        if is_leaving(query.allowed):
            best = _follow(handle, number, query, NO_CLOSER, best, scratch)
        best = _follow(handle, number, query, CONTACT, best, scratch)
    return best


@inline
def closest_approach(
    handle: int, layers: tuple[int, int], query: PathQuery, best: Hit, scratch: Scratch
) -> Hit:
    """Likewise, of a path that touches nothing. The closer the best so far, the less there is to search."""
    for number in range(layers[0], layers[1]):
        best = _follow(handle, number, query, CLEARANCE, best, scratch)
    return best


@linked(EXAMPLE, 0, EXAMPLE_PATH_QUERY, CONTACT, EXAMPLE_HIT, EXAMPLE_SCRATCH)
def _follow(handle: int, number: int, query: PathQuery, goal: int, best: Hit, scratch: Scratch) -> Hit:
    body, layer, allowed = body_of(handle), layer_at(handle, number), query.allowed
    allowed = AllowedContact(allowed.at, allowed.time + layer.time_offset, 0.0, allowed.within, allowed.depth)
    path = query.path if goal == CONTACT else without_margins(query.path)
    # A piece that is set back must be found wherever the body comes near it.
    margin = allowed.within + allowed.depth if goal == NO_CLOSER else query.margin
    search = Search(goal, margin, query.tolerance, query.roundoff, 0.0)
    for side in range(1, -2, -2):
        span, half_turn = before_first_span(scratch), False
        while not gave_up(scratch.effort):
            end = (
                best.at.segment - path.first + best.at.fraction
                if goal != CLEARANCE and is_hit(best)
                else NEVER
            )
            if span.start + span.length >= min(end, segments_in(path)):
                break
            span = next_span(
                path, side, span, layer, body.reach + range_of_interest(search, best.gap), scratch
            )
            half_turn |= span.half_turn
            if span.found == 0 or gave_up(scratch.effort):
                continue

            # A contact that is known limits the search, with a little to spare for its rounding.
            known = Cast(
                (end * (1 + 4 * EPSILON) - span.start) / min(span.length, 1.0), best.gap, best.clearance
            )
            sweep, mover = Sweep(body.geometry, span.motion, search), NOWHERE
            if moves(layer):
                met, mover = _among_movers(handle, layer, span, sweep, allowed, known, scratch)
            else:
                met = _among_pieces(handle, layer, span, sweep, allowed, known, scratch)

            best = Hit(best.at, best.gap, met.cast.clearance, best.near, best.is_nearest)
            if is_better(met.cast, known) and not gave_up(scratch.effort):
                at = point_in(path, span, met.cast.station, met.time - layer.time_offset)
                if goal == CLEARANCE or is_before(at, best.at):
                    near = _describe(body, at, layer, mover, met, scratch)
                    best = Hit(
                        at, met.cast.gap, best.clearance, near, met.is_alone and layer_count(handle) == 1
                    )
        if not half_turn:
            break
    return best


@inline
def _among_pieces(
    handle: int, layer: Layer, span: Span, sweep: Sweep, allowed: AllowedContact, best: Cast, scratch: Scratch
) -> Encounter:
    items, met = scratch.found[: span.found], NOWHERE
    if contents_of(handle).filtered and len(items) > _FEW_PIECES:
        within = range_of_interest(sweep.search, best.gap) + 3 * sweep.search.roundoff
        items = items[
            : near_swept_rectangle(
                span.motion, body_of(handle), layer.geometry, within, items, scratch.effort
            )
        ]
    spend(scratch.effort, sort_items(items))  # so that the broadphase's order changes no digit
    for item in items:
        piece = layer.geometry.pieces[unsigned(item)]
        if is_outline(piece):
            target = Target(
                convex_of(layer.geometry, piece), Circle(piece.x, piece.y, piece.outer), Point(0.0, 0.0)
            )
            found = cast_at_piece(sweep, target, allowed, best, scratch)
            met = item if is_better(found, best) else met
            best = found
    return Encounter(best, math.nan, met, len(items) == 1)


@inline
def _among_movers(
    handle: int, layer: Layer, span: Span, sweep: Sweep, allowed: AllowedContact, best: Cast, scratch: Scratch
) -> tuple[Encounter, int]:
    """And which mover it is with."""
    knots, tracks, items = span.motion.knots, layer.tracks, scratch.found
    for knot in knots:
        knot.time += layer.time_offset
    opens, closes = knots[0].time, knots[-1].time
    own = swept_box_through(knots, knots[0], knots[-1], opens, closes, body_of(handle))
    within = range_of_interest(sweep.search, best.gap) + span.motion.deviation + span.motion.inflation
    kept = 0
    for item in items[: span.found]:
        near = slice(0, len(knots))
        if contents_of(handle).filtered:
            slot = int(span.start) // SPAN_AMONG_MOVERS * (len(tracks.movers) | 1) + item
            other = swept_box_of(
                tracks, item, opens, closes, scratch.memos[unsigned(slot % MEMOS)], scratch.effort
            )
            near = knots_near(knots, own, other, within)
        items[unsigned(kept)] = (near.start << 8 | near.stop) << _ITEM_BITS | item
        kept += near.stop > 0
        if gave_up(scratch.effort):
            break
    if kept > 1:
        spend(
            scratch.effort, sort_items(items[:kept])
        )  # the earliest first, whatever the broadphase's order was

    met, chosen = Encounter(best, math.nan, NOWHERE, False), NOWHERE
    for code in items[:kept]:
        item, near = code & (1 << _ITEM_BITS) - 1, slice(code >> _ITEM_BITS + 8, code >> _ITEM_BITS & 255)
        if gave_up(scratch.effort) or near.start >= (
            NEVER if sweep.search.goal == CLEARANCE else met.cast.station
        ):
            break
        found = cast_at_mover(
            sweep, near, Mover(layer.geometry, tracks, tracks.movers[item]), allowed, met.cast, scratch
        )
        # An approach has a station only if it is closer than all before it.
        if found.cast.station < (NEVER if sweep.search.goal == CLEARANCE else met.cast.station):
            met, chosen = found, item
        met = Encounter(
            Cast(met.cast.station, met.cast.gap, found.cast.clearance),
            met.time,
            met.piece,
            met.is_alone and kept == 1,
        )
    return met, chosen


@inline
def _describe(
    body: Body, at: PathPoint, layer: Layer, mover: int, met: Encounter, scratch: Scratch
) -> Nearest:
    """The distance to the piece that was met."""
    if met.piece == NOWHERE:
        return nothing(-math.inf, 0)
    frame, inflation = Transform(0.0, 0.0, 1.0, 0.0), 0.0
    if mover != NOWHERE:
        frame, inflation = frame_of(layer.tracks, layer.tracks.movers[mover], met.time)
    local = seen_from(frame, transform_of(at.pose.x, at.pose.y, at.pose.yaw))
    near = distance_to_piece(body, local, layer, met.piece, scratch)
    spend(scratch.effort, near.work)
    if mover != NOWHERE:
        near = placed(near, frame, inflation, layer.tracks.movers[mover].owner)
    return numbered(near, layer.first_obstacle)
