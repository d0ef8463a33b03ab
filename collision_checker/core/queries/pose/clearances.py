"""The signed gap at each pose and, if asked, what is nearest and which way leads away from it."""

import math

import numpy as np

from ...broadphase.sorting import sort_items
from ...geometry import POSE, Array, Record, Transform, cross, forward, minus, record_type, transform_of
from ...jit import inline, linked
from ...lanes import LANES, below, lanes_at, lowest_bit
from ...memory import on_stack
from ...narrowphase.containment import NOWHERE
from ...narrowphase.rectangles import Rectangle, gap_to_piece, rectangle_of
from ...narrowphase.segments import ITEM, LAYER
from ...tolerances import MAX_COORDINATE, is_usable
from ..handle import EXAMPLE, body_of, borrow_scratch, contents_of, layer_at, layer_count, return_scratch
from ..state import Scratch, Spot, moves
from .depth import deepest_overlap
from .enclosure import unenclosed
from .filter.building import tiling_for
from .filter.probes import GAPS_AT_ONCE, MOST_SEEN, PROBE, look_up, settle_gaps
from .filter.tiles import BLOCKED, CLEAR, DISTANCES, DOUBTFUL, LISTED, UNTILED, memory_of, tile_at, tiling_at
from .gaps import NO_BUDGET, Look, Nearest, nearest_among, nothing, numbered
from .nearest import nearest

NEAREST = record_type(
    by_x="f8",  # the gradient of the clearance
    by_y="f8",
    by_yaw="f8",
    point_x="f8",
    point_y="f8",
    normal_x="f8",
    normal_y="f8",
    obstacle="i8",
)

_NUMBERS = np.empty(0)
_MOST_CONTENDERS = MOST_SEEN // GAPS_AT_ONCE


@linked(EXAMPLE, np.empty(0, POSE), _NUMBERS, 0.0, _NUMBERS, np.empty(0, NEAREST), from_python=True)
def measure_gaps(handle: int, poses: Array, times: Array, limit: float, gaps: Array, details: Array) -> int:
    """Write each pose's signed gap, or the limit if that is less; NaN where it cannot be judged.

    `details` may be empty. The filter only picks the pieces to be measured, so it changes no digit. Returns
    how many poses it could not help with.
    """
    tiling, scratch = tiling_for(handle, DISTANCES, len(poses)), borrow_scratch(handle)
    timed, look = contents_of(handle).longest_track > 0, Look(limit, len(details) > 0, NO_BUDGET)
    states, probes = on_stack(GAPS_AT_ONCE, np.uint8), on_stack(GAPS_AT_ONCE, PROBE)
    seen, contenders = on_stack(MOST_SEEN, np.float32), on_stack(_MOST_CONTENDERS, np.int64)
    rectangle, unsettled = rectangle_of(body_of(handle).geometry), 0
    for first in range(0, len(poses), GAPS_AT_ONCE):
        chunk, count, slot = poses[first : first + GAPS_AT_ONCE], 0, 0
        if tiling:
            count = look_up(handle, tiling, chunk, states, probes)
            settle_gaps(tiling, probes[:count], limit, states, seen)
        for index in range(len(chunk)):
            pose, time, found = chunk[index], times[first + index] if timed else 0.0, 0
            state = states[index] if tiling else UNTILED
            if slot < count and probes[slot].pose == index:
                found = _contenders(probes[slot], seen, contenders) if state == LISTED else 0
                slot += 1
            elif state == CLEAR and limit > tiling_at(tiling).range:
                state = DOUBTFUL
            unsettled += int(state >= DOUBTFUL)
            gap = math.nan
            if state in (CLEAR, LISTED) and not (timed or look.witnessed):
                gap = _least_gap(handle, rectangle, pose, contenders[:found], limit) if found else limit
            if math.isnan(gap):
                near, by_yaw = _measure(handle, pose, time, state, contenders[:found], look, scratch)
                gap = near.gap
                if look.witnessed:
                    _describe(details[first + index], near, by_yaw)
            gaps[first + index] = gap
    return_scratch(scratch)
    return unsettled


@inline
def _contenders(probe: Record, seen: Array, codes: Array) -> int:
    """Write the pieces that may be the nearest, each as its layer << 32 | its item."""
    words, most, found = memory_of(probe.tile).words, probe.least + 2 * tile_at(probe.tile).error, 0
    for first in range(probe.first, probe.end, 8 * LANES):
        lanes = 0
        for at in range(first, min(first + 8 * LANES, probe.end), LANES):
            lanes |= below(lanes_at(seen, at), most) << at - first
        while lanes:
            lane = first - probe.first + lowest_bit(lanes)
            at = words[forward(probe.entry + 2 * (lane >> 3) + 1)] + (lane & 7)
            codes[forward(found)] = int(words[forward(at + LAYER)]) << 32 | int(words[forward(at + ITEM)])
            found += int((found == 0) | (codes[forward(found)] != codes[forward(max(found - 1, 0))]))
            lanes &= lanes - 1
    return found


@inline
def _least_gap(handle: int, rectangle: Rectangle, pose: Record, contenders: Array, limit: float) -> float:
    """The short way, for a rectangle among segments. Otherwise NaN."""
    at, gap = transform_of(pose.x, pose.y, pose.yaw), limit
    for code in contenders:
        geometry = layer_at(handle, code >> 32).geometry
        more = gap_to_piece(rectangle, at, geometry, geometry.pieces[forward(code & 0xFFFFFFFF)])
        if math.isnan(more):
            return more
        gap = min(gap, more)
    return gap


@inline
def _measure(
    handle: int, pose: Record, time: float, state: int, contenders: Array, look: Look, scratch: Scratch
) -> tuple[Nearest, float]:
    """What is nearest, and the gap's derivative by the yaw."""
    if not (is_usable(pose) and abs(time) <= MAX_COORDINATE):
        return nothing(math.nan, 0), math.nan
    spot, at = Spot(0, 0.0, pose.x, pose.y, pose.yaw, time), transform_of(pose.x, pose.y, pose.yaw)
    best = _nearest_of(handle, at, contenders, look)
    for number in range(layer_count(handle) if state != BLOCKED else 0):
        layer = layer_at(handle, number)
        if (state >= DOUBTFUL or moves(layer)) and best.gap >= 0:
            near = nearest(body_of(handle), spot, layer, Look(best.gap, look.witnessed, look.budget), scratch)
            best = best if near.gap >= best.gap else numbered(near, layer.first_obstacle)
    if state == BLOCKED or best.gap < 0:
        deepest, by_yaw = deepest_overlap(handle, spot, look, scratch)
        if state == BLOCKED or deepest.gap < 0:
            return deepest, by_yaw
    return best, -cross(minus(best.point, pose), best.normal)


@inline
def _nearest_of(handle: int, at: Transform, contenders: Array, look: Look) -> Nearest:
    best, start, body = nothing(look.limit, 0), 0, body_of(handle).geometry
    if layer_count(handle) > 1:
        sort_items(contenders)
    while start < len(contenders):
        number, end = contenders[start] >> 32, start
        while end < len(contenders) and contenders[end] >> 32 == number:
            contenders[end], end = contenders[end] & 0xFFFFFFFF, end + 1
        layer, look_on = layer_at(handle, number), Look(best.gap, look.witnessed, look.budget)
        near = nearest_among(body, at, layer.geometry, contenders[start:end], unenclosed(0), look_on)
        best, start = numbered(near, layer.first_obstacle) if near.owner != NOWHERE else best, end
    return best


@inline
def _describe(into: Record, near: Nearest, by_yaw: float) -> None:
    into.obstacle = near.owner
    into.point_x, into.point_y = near.point
    into.normal_x, into.normal_y = near.normal
    into.by_x, into.by_y, into.by_yaw = 0.0 - near.normal.x, 0.0 - near.normal.y, by_yaw
    if (near.owner == NOWHERE and not math.isnan(near.gap)) or math.isinf(near.gap):
        into.by_x = into.by_y = into.by_yaw = 0.0


@linked(EXAMPLE, 0.0, 0.0, 0.0, 0.0, from_python=True)
def pose_clearance(handle: int, x: float, y: float, yaw: float, time: float) -> float:
    poses, times, gaps = on_stack(1, POSE), on_stack(1, np.float64), on_stack(1, np.float64)
    poses[0].x, poses[0].y, poses[0].yaw, times[0] = x, y, yaw, time
    measure_gaps(handle, poses, times, math.inf, gaps, on_stack(1, NEAREST)[:0])
    return gaps[0]
