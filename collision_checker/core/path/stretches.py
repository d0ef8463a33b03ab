"""Every stretch of a path that is blocked: the search for contact, taken up again wherever a contact ends."""

import math
from typing import NamedTuple

import numpy as np

from ..broadphase.index import gather_by_call
from ..broadphase.sorting import sort_items
from ..codes import TOO_LARGE
from ..geometry import POSE, Array, Integer, Point, record_type
from ..handle import EXAMPLE, body_of, contents_of, continues, layer_at, layer_count
from ..layers import moves
from ..motion import state_among
from ..narrowphase.containment import NOWHERE
from ..pieces import Geometry, convex_of, is_outline
from ..runtime.decorators import inline, linked
from ..runtime.memory import array_at
from ..scratch import EXAMPLE_SCRATCH, Scratch, borrow_scratch, gave_up, give_up, return_scratch
from .advancement import time_of_exit
from .casts import (
    CONTACT,
    EXAMPLE_SWEEP,
    EXAMPLE_TARGET,
    NO_CAST,
    Search,
    Sweep,
    Target,
    cast,
    range_of_interest,
)
from .inspection import inspect
from .movers import Mover, nested, own_station, relative_sweep
from .queries import Path, read_only, segments_in
from .safe_steps import NEVER, Circle, PiecePair
from .sampled import nearest_at
from .spans import Span, before_first_span, next_span, point_in

STRETCH = record_type(start="f8", end="f8", obstacle="i8")


class Stretches(NamedTuple):
    """A list that is sorted and disjoint, with room to grow."""

    room: Array
    used: int


@linked(EXAMPLE, read_only(0, 3), read_only(0), read_only(0), False, np.empty(0, STRETCH), from_python=True)
def find_stretches(
    handle: int, table: Array, times: Array, margins: Array, arcs: bool, found: Array
) -> tuple[int, int]:
    """Write them, overlapping and in any order. Returns how many, and the Reason if the search gave up."""
    contents, body, scratch = contents_of(handle), body_of(handle), borrow_scratch(handle)
    path = Path(array_at(table.ctypes.data, len(table), POSE), times, margins, arcs, 0)
    fault, roundoff, _, _ = inspect(handle, path, 0.0)
    scratch.effort[0].work, scratch.effort[0].fault = contents.budget, fault
    search, count = Search(CONTACT, contents.margin, contents.tolerance, roundoff, 0.0), 0
    for number in range(layer_count(handle)):
        if continues(handle, number):
            continue
        for side in range(1, -2, -2):
            span, half_turn = before_first_span(scratch), False
            while span.start + span.length < segments_in(path) and not gave_up(scratch.effort):
                layer = layer_at(handle, number)
                span = next_span(
                    path, side, span, layer, body.reach + range_of_interest(search, 0.0), scratch
                )
                half_turn |= span.half_turn
                sweep, first = Sweep(body.geometry, span.motion, search), count
                if moves(layer):
                    sort_items(scratch.found[: span.found])
                    for knot in span.motion.knots:
                        knot.time += layer.time_offset
                    for item in scratch.found[: span.found]:
                        mover = Mover(layer.geometry, layer.tracks, layer.tracks.movers[item])
                        count += _by_mover(sweep, mover, layer.first_obstacle, found[count:], scratch)
                else:
                    count += _by_pieces(handle, number, path, span, sweep, found[count:], scratch)
                for stretch in found[first:count]:
                    stretch.start = span.start + stretch.start * min(span.length, 1.0)
                    stretch.end = span.start + stretch.end * min(span.length, 1.0)
            if not half_turn:
                break
    fault = scratch.effort[0].fault
    return_scratch(scratch)
    return count, fault


@inline
def _by_pieces(
    handle: int, number: int, path: Path, span: Span, sweep: Sweep, room: Array, scratch: Scratch
) -> int:
    """Among the span's knots. Returns how many. An updated grid's outline is whole only with its patch."""
    layers, count = (number, number + 1 + continues(handle, number + 1)), 0
    for part in range(layers[0], layers[1]):
        layer = layer_at(handle, part)
        items = scratch.found[: gather_by_call(layer.broadphase, span.box, scratch.found).found]
        sort_items(items)
        for item in items:
            piece = layer.geometry.pieces[item]
            if is_outline(piece):
                target = Target(
                    convex_of(layer.geometry, piece), Circle(piece.x, piece.y, piece.outer), Point(0.0, 0.0)
                )
                count = _by_target(
                    sweep, target, layer.first_obstacle + piece.owner, Stretches(room, count), scratch
                )
    # Between two stretches no outline is crossed, so one pose tells whether the body is inside.
    crossings = count
    for between in range(
        crossings + 1 if layer_at(handle, number).has_interior or body_of(handle).has_interior else 0
    ):
        start, end = _gap_before(between, Stretches(room, crossings), sweep)
        if start < end:
            at = point_in(path, span, (start + end) / 2, math.nan)
            holder = nearest_at(handle, handle, layers, at, 0.0, scratch).owner
            if holder != NOWHERE:
                count = _append(Stretches(room, count), start, end, holder, scratch)
    return count


@inline
def _by_mover(sweep: Sweep, mover: Mover, first_obstacle: int, room: Array, scratch: Scratch) -> int:
    """Likewise."""
    if sweep.motion.knots[0].time > mover.own.until or sweep.motion.knots[-1].time < mover.own.since:
        return 0
    relative, obstacle, count = relative_sweep(sweep, mover, scratch), first_obstacle + mover.own.owner, 0
    for piece in mover.geometry.pieces[mover.own.first_piece : mover.own.end_piece]:
        if is_outline(piece):
            target = Target(
                convex_of(mover.geometry, piece),
                Circle(0.0, 0.0, piece.lever_arm + piece.radius),
                Point(0.0, 0.0),
            )
            count = _by_target(relative, target, obstacle, Stretches(room, count), scratch)
    crossings, knots = count, relative.motion.knots
    for between in range(crossings + 1):
        start, end = _gap_before(between, Stretches(room, crossings), relative)
        if start < end and nested(
            sweep.body, state_among(knots, (start + end) / 2), mover.geometry, mover.own, scratch.counting
        ):
            count = _append(Stretches(room, count), start, end, obstacle, scratch)
    for stretch in room[:count]:
        stretch.start, stretch.end = own_station(knots, stretch.start), own_station(knots, stretch.end)
    return count


@linked(EXAMPLE_SWEEP, EXAMPLE_TARGET, 0, Stretches(np.empty(0, STRETCH), 0), EXAMPLE_SCRATCH)
def _by_target(sweep: Sweep, target: Target, obstacle: int, known: Stretches, scratch: Scratch) -> int:
    """Add where the body's outline is near one piece. What is known to be blocked is not searched again."""
    body, motion, (_, margin, tolerance, roundoff, _) = sweep
    last = len(motion.knots) - 1.0
    for index in range(len(body.pieces)):
        own, station = Geometry(body.vertices, body.pieces[index : index + 1]), 0.0
        pair = PiecePair(
            convex_of(body, own.pieces[0]),
            target.convex,
            target.set_back,
            target.bound,
            motion.knots,
            0.0,
            0.0,
            last,
        )
        while station < last and not gave_up(scratch.effort):
            onward = Sweep(own, motion, Search(CONTACT, margin, tolerance, roundoff, station))
            start = cast(onward, target, NO_CAST, scratch).station
            if start == NEVER:
                break
            station = _end_of_stretch_at(known, start)
            if station == start:
                station = time_of_exit(pair, start, margin, tolerance, roundoff, scratch.effort)
                known = Stretches(known.room, _merge(known, start, station, obstacle, scratch))
    return known.used


@inline
def _end_of_stretch_at(known: Stretches, station: float) -> float:
    for stretch in known.room[: known.used]:
        if stretch.start <= station < stretch.end:
            return stretch.end
    return station


@inline
def _gap_before(number: int, known: Stretches, sweep: Sweep) -> tuple[float, float]:
    start = known.room[number - 1].end if number else 0.0
    return start, known.room[number].start if number < known.used else len(sweep.motion.knots) - 1.0


@inline
def _append(known: Stretches, start: float, end: float, obstacle: Integer, scratch: Scratch) -> int:
    if known.used == len(known.room):
        give_up(scratch.effort, TOO_LARGE)
        return known.used
    stretch = known.room[known.used]
    stretch.start, stretch.end, stretch.obstacle = start, end, obstacle
    return known.used + 1


@inline
def _merge(known: Stretches, start: float, end: float, obstacle: int, scratch: Scratch) -> int:
    """Returns how many there are then. A stretch is named for the obstacle that begins it."""
    room, kept = known.room, 0
    for stretch in room[: known.used]:
        if stretch.end < start or end < stretch.start:
            room[kept] = stretch
            kept += 1
        else:
            obstacle = stretch.obstacle if stretch.start <= start else obstacle
            start, end = min(start, stretch.start), max(end, stretch.end)
    count = _append(Stretches(room, kept), start, end, obstacle, scratch)
    for slot in range(count - 1, 0, -1):
        if room[slot - 1].start > start:
            room[slot] = room[slot - 1]
            _append(Stretches(room, slot - 1), start, end, obstacle, scratch)
    return count
