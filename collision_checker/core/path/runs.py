"""Between the two tiers: cut a path into runs for the filter, and confirm or search what it finds in them."""

import math

import numpy as np

from ..filter.paths import LONGEST_RUN, SHORTEST_RUN
from ..geometry import (
    Array,
    Point,
    Record,
    Transform,
    length,
    minus,
    rotated,
    scaled,
    to_local,
    to_world,
    transform_of,
    unsigned,
)
from ..handle import body_of, contents_of, layer_at
from ..motion import largest_deviation, largest_second_difference
from ..narrowphase.containment import NOWHERE
from ..narrowphase.gjk import direction_to
from ..narrowphase.rectangles import Rectangle, nearest_on_segment
from ..pieces import Geometry
from ..pose.gaps import Nearest
from ..runtime.decorators import inline
from ..scratch import Scratch
from ..tolerances import SAME_VERTEX, TURNING_CLEARANCE_SLACK
from .inspection import Inspection, largest_magnitude
from .queries import Hit, Path, PathQuery, is_hit, margin_at, no_hit, part_of_path, point_on
from .search import closest_approach, first_contact

MOST_RUNS = 64
"""That the filter takes at once."""

LONGEST_PART = 32 * LONGEST_RUN
"""Segments. Callers cut a longer path into parts."""

_RUN_LENGTH = 6.5
"""Metres. A longer run has too much in its box, and too loose a cover."""

_LEAST_TURN = 1e-3
"""Radians. Along a path that turns less, the exact search takes long steps and is precise to a micrometre."""


@inline
def count_runs(handle: int, path: Path) -> int:
    """0 if the filter does not take the path, whose poses may be anything."""
    contents, segments = contents_of(handle), len(path.poses) - 1
    suits = contents.filtered and contents.body.rectangle.is_body and contents.still > 0
    if not (suits and SHORTEST_RUN <= segments <= LONGEST_PART):
        return 0
    middle = (segments - SHORTEST_RUN) >> 1
    way = minus(path.poses[unsigned(middle + SHORTEST_RUN)], path.poses[unsigned(middle)])
    by_length = length(way) * segments * (1 / (SHORTEST_RUN * _RUN_LENGTH))
    most = min(segments // SHORTEST_RUN, MOST_RUNS)
    return max(int(by_length) + 1 if by_length < most else most, (segments + LONGEST_RUN - 1) // LONGEST_RUN)


@inline
def cut_into_runs(
    handle: int, path: Path, found: Inspection, clearance: bool, leader: int, runs: Array
) -> None:
    """Fill the runs, of which the first is number `leader`. The path's `first` counts the call's poses."""
    segments, start = len(path.poses) - 1, 0
    for number in range(len(runs)):
        run = runs[number]
        end = segments if number + 1 == len(runs) else (number + 1) * segments // len(runs)
        run.first, run.segments = path.first + start, end - start
        run.leader, run.limit, run.roundoff = leader, math.inf, found.roundoff
        run.bend = found.bend if len(runs) == 1 else largest_second_difference(path.poses[start : end + 1])
        run.floor = contents_of(handle).margin + found.roundoff
        if len(path.margins):
            run.floor += largest_magnitude(path.margins[start : end + 1])
        if path.arcs:
            run.floor += largest_deviation(path.poses[start : end + 1])
        start = end
    if clearance and len(runs) and not path.arcs and _turns(path):
        runs[0].limit = 0.0


@inline
def _turns(path: Path) -> bool:
    index = 1
    while index < len(path.poses) and abs(path.poses[index].yaw - path.poses[0].yaw) <= _LEAST_TURN:
        index += 1
    return index < len(path.poses)


@inline
def answer_of_runs(handle: int, query: PathQuery, runs: Array, clearance: bool) -> tuple[Hit, bool, bool]:
    """The hit, whether it is a contact, and whether that is all there is to know: the common case."""
    chosen, is_sure = NOWHERE, has_approach(runs)
    for number in range(len(runs)):
        if not runs[number].is_free:
            hit = _confirmed_contact(handle, query, runs[number], runs[number].first - runs[0].first)
            return hit, True, hit.is_nearest and hit.near.gap > 0
        chosen = number if chosen == NOWHERE and runs[number].gap == runs[0].limit else chosen
        is_sure &= not runs[number].doubtful
    if not (clearance and is_sure):
        return no_hit(), False, not clearance
    hit = _measure_again(handle, query, runs[chosen], runs[chosen].first - runs[0].first)
    return hit, False, hit.is_nearest


@inline
def _confirmed_contact(handle: int, query: PathQuery, run: Record, offset: int) -> Hit:
    # At a run's start the outlines may cross.
    if run.doubtful or run.piece == NOWHERE or run.station == 0:
        return no_hit()
    hit = _measure_again(handle, query, run, offset)
    is_near = hit.gap <= margin_at(query, hit.at.segment, hit.at.fraction) + query.tolerance - query.roundoff
    return hit if is_near else no_hit()


@inline
def contact_in_runs(handle: int, query: PathQuery, runs: Array, best: Hit, scratch: Scratch) -> Hit:
    """With what stands still."""
    for run in runs:
        if run.is_free or is_hit(best):
            continue
        offset = run.first - runs[0].first
        best = _confirmed_contact(handle, query, run, offset)
        if not is_hit(best):
            first, last = 0, run.segments
            if not run.doubtful:
                first, last = min(int(run.station), run.segments - 1), max(int(run.until), 1)
            part = part_of_path(query, offset + first, offset + last)
            best = first_contact(handle, (0, contents_of(handle).still), part, best, scratch)
    return best


@inline
def has_approach(runs: Array) -> bool:
    return len(runs) > 0 and runs[0].limit < math.inf


@inline
def approach_in_runs(handle: int, query: PathQuery, runs: Array, best: Hit, scratch: Scratch) -> Hit:
    """The closest, to what stands still."""
    for run in runs:
        if run.gap == runs[0].limit and not is_hit(best):
            best = _measure_again(handle, query, run, run.first - runs[0].first)
    for run in runs:
        if run.doubtful:
            offset = run.first - runs[0].first
            part = part_of_path(query, offset, offset + run.segments)
            best = closest_approach(handle, (0, contents_of(handle).still), part, best, scratch)
    return best


@inline
def _measure_again(handle: int, query: PathQuery, run: Record, offset: int) -> Hit:
    """In float64, at the run's station and to the edges that the filter found nearest."""
    body, layer = body_of(handle).rectangle, layer_at(handle, run.layer)
    segment = min(int(run.station), run.segments - 1)
    at = point_on(query.path, offset + segment, run.station - segment, 1)
    frame, geometry = transform_of(at.pose.x, at.pose.y, at.pose.yaw), layer.geometry
    piece, other = geometry.pieces[unsigned(run.piece)], geometry.pieces[unsigned(run.other_piece)]
    nearest, way = _nearest_on_side(body, frame, geometry, piece, run.side)
    other_nearest, other_way = _nearest_on_side(body, frame, geometry, other, run.other_side)
    if length(other_way) - other.radius < length(way) - piece.radius - SAME_VERTEX:
        piece, nearest, way = other, other_nearest, other_way
    normal, gap = rotated(direction_to(way), frame), length(way) - body.radius - piece.radius
    point = minus(to_world(nearest, frame), scaled(normal, piece.radius))
    near = Nearest(gap, layer.first_obstacle + piece.owner, np.int64(piece.reason), normal, point, 0)
    return Hit(
        at,
        gap,
        run.gap - TURNING_CLEARANCE_SLACK,
        near,
        run.is_alone and contents_of(handle).longest_track == 0,
    )


@inline
def _nearest_on_side(
    body: Rectangle, at: Transform, geometry: Geometry, piece: Record, side: int
) -> tuple[Point, Point]:
    end = min(side, piece.count - 1)
    start = geometry.vertices[unsigned(piece.first + (end if end else piece.count) - 1)]
    return nearest_on_segment(
        body, to_local(start, at), to_local(geometry.vertices[unsigned(piece.first + end)], at)
    )
