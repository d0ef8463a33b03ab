"""The signed gap at each pose and, if asked, what is nearest and which way leads away from it."""

import math

import numpy as np

from ..broadphase.sorting import sort_items
from ..filter.bins import open_bins
from ..filter.building import tiling_for
from ..filter.poses import CANDIDATES_AT_ONCE, GAPS_AT_ONCE, PROBE, look_up, settle_gaps
from ..filter.shortlists import POSES_FOR_SHORTLISTS, shorten_lists
from ..filter.tiles import BLOCKED, CLEAR, DISTANCES, DOUBTFUL, LISTED, UNTILED, tiling_at
from ..geometry import (
    POSE,
    Array,
    Point,
    Record,
    Transform,
    cross,
    minus,
    record_type,
    transform_of,
    unsigned,
)
from ..handle import EXAMPLE, body_of, contents_of, layer_at, layer_count
from ..motion import TimedPose
from ..narrowphase.containment import NOWHERE
from ..narrowphase.rectangles import Rectangle, ends_of, gap_to_segment, has_formula
from ..runtime.decorators import helper, inline, linked
from ..runtime.memory import free, on_stack
from ..scratch import Scratch, borrow_scratch, return_scratch
from ..tolerances import MAX_COORDINATE, WORK_PER_TURN, is_usable
from .depth import deepest_overlap
from .distance import nearest_obstacle
from .enclosure import unenclosed
from .gaps import (
    GAP,
    NO_BUDGET,
    POINT_TOO,
    DistanceQuery,
    Nearest,
    nearest_among,
    nothing,
    numbered,
    with_work,
)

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
_WORK_PER_POSE = 32


@linked(EXAMPLE, np.empty(0, POSE), _NUMBERS, 0.0, _NUMBERS, np.empty(0, NEAREST), from_python=True)
def measure_gaps(
    handle: int, poses: Array, times: Array, limit: float, gaps: Array, details: Array
) -> tuple[int, int]:
    """Write each pose's signed gap, or the limit if that is less; NaN where it cannot be judged.

    `details` may be empty. The filter only picks the pieces to be measured, so it changes no digit. Returns
    how many poses it has done before its turn was up, and how many of those the filter could not help with.
    """
    tiling, scratch = tiling_for(handle, DISTANCES, len(poses)), borrow_scratch(handle)
    timed, query = (
        contents_of(handle).longest_track > 0,
        DistanceQuery(limit, POINT_TOO if len(details) else GAP, NO_BUDGET),
    )
    states, probes = on_stack(GAPS_AT_ONCE, np.uint8), on_stack(GAPS_AT_ONCE, PROBE)
    candidates, rectangle = on_stack(CANDIDATES_AT_ONCE, np.int64), body_of(handle).rectangle
    crowding = tiling != 0 and len(poses) >= POSES_FOR_SHORTLISTS
    shortlists = open_bins(len(poses)) if crowding else 0
    areas = open_bins(len(poses))
    first = unsettled = spent = 0
    while first < len(poses) and spent < WORK_PER_TURN:
        chunk, answers, count, slot = poses[first : first + GAPS_AT_ONCE], gaps[first:], 0, 0
        if tiling:
            count = look_up(handle, tiling, chunk, states, probes)
            for index in range(len(chunk) if limit > tiling_at(tiling).range else 0):
                states[index] = DOUBTFUL if states[index] == CLEAR else states[index]
            crowding = crowding and shorten_lists(shortlists, tiling, probes[:count], limit)
            settle_gaps(tiling, probes[:count], limit, states, candidates)
        short_way = tiling != 0 and not (timed or query.wanted == POINT_TOO)
        for index in range(len(chunk)):
            answers[index] = limit if short_way and states[index] in (CLEAR, LISTED) else math.nan
        if short_way and count:
            _measure_by_formula(handle, rectangle, chunk, probes[:count], candidates, answers)
        for index in range(len(chunk)):
            if math.isnan(answers[index]):
                while slot < count and probes[slot].pose < index:
                    slot += 1
                state, time = states[index] if tiling else UNTILED, times[first + index] if timed else 0.0
                own = candidates[probes[slot].first : probes[slot].end] if state == LISTED else candidates[:0]
                near, by_yaw = _measure(handle, chunk[index], time, state, own, query, scratch, areas)
                answers[index], unsettled = near.gap, unsettled + int(state >= DOUBTFUL)
                spent += near.work
                if query.wanted == POINT_TOO:
                    _describe(details[first + index], near, by_yaw)
        first += len(chunk)
        spent += _WORK_PER_POSE * len(chunk)
    free(shortlists)
    free(areas)
    return_scratch(scratch)
    return first, unsettled


@helper
def _measure_by_formula(
    handle: int, body: Rectangle, poses: Array, probes: Array, candidates: Array, gaps: Array
) -> None:
    """Lower the gaps to those of the candidates, or make them NaN where the formula does not serve."""
    x0, y0 = on_stack(CANDIDATES_AT_ONCE, np.float64), on_stack(CANDIDATES_AT_ONCE, np.float64)
    x1, y1 = on_stack(CANDIDATES_AT_ONCE, np.float64), on_stack(CANDIDATES_AT_ONCE, np.float64)
    radii, measured = on_stack(CANDIDATES_AT_ONCE, np.float64), on_stack(CANDIDATES_AT_ONCE, np.float64)
    owners, count = on_stack(CANDIDATES_AT_ONCE, np.uint64), unsigned(0)
    for probe in probes:
        pose = poses[unsigned(probe.pose)]
        at = Transform(pose.x, pose.y, probe.cos, probe.sin)
        for number in range(probe.first, probe.end):
            code = candidates[unsigned(number)]
            geometry = layer_at(handle, code >> 32).geometry
            piece = geometry.pieces[unsigned(code & 0xFFFFFFFF)]
            if not has_formula(body, piece):
                gaps[unsigned(probe.pose)] = math.nan
                break
            (x0[count], y0[count]), (x1[count], y1[count]) = ends_of(geometry, piece, at)
            radii[count], owners[count], count = piece.radius, probe.pose, count + unsigned(1)
    for pair in range(count):  # a loop of its own, which the compiler turns into vector instructions
        measured[pair] = gap_to_segment(
            body, Point(x0[pair], y0[pair]), Point(x1[pair], y1[pair]), radii[pair]
        )
    for pair in range(count):
        gaps[owners[pair]] = np.minimum(gaps[owners[pair]], measured[pair])


@inline
def _measure(
    handle: int,
    pose: Record,
    time: float,
    state: int,
    candidates: Array,
    query: DistanceQuery,
    scratch: Scratch,
    areas: int,
) -> tuple[Nearest, float]:
    """What is nearest, and the gap's derivative by the yaw."""
    if not (is_usable(pose) and abs(time) <= MAX_COORDINATE):
        return nothing(math.nan, 0), math.nan
    timed, contents = TimedPose(pose.x, pose.y, pose.yaw, time), contents_of(handle)
    best = _nearest_of(handle, transform_of(pose.x, pose.y, pose.yaw), candidates, query)
    unfiltered = 0 if state >= DOUBTFUL else contents.still, len(contents.layers)
    if state != BLOCKED and best.gap >= 0 and unfiltered[0] < unfiltered[1]:
        nearer = DistanceQuery(best.gap, query.wanted, query.budget)
        near = nearest_obstacle(handle, handle, unfiltered, timed, nearer, scratch)
        best = with_work(best, near.work) if near.gap >= best.gap else near
    if state == BLOCKED or best.gap < 0:
        deepest, by_yaw = deepest_overlap(handle, timed, query, scratch, areas)
        if state == BLOCKED or deepest.gap < 0:
            return deepest, by_yaw
    return best, -cross(minus(best.point, pose), best.normal)


@inline
def _nearest_of(handle: int, at: Transform, candidates: Array, query: DistanceQuery) -> Nearest:
    best, start, body = nothing(query.limit, 0), 0, body_of(handle)
    if layer_count(handle) > 1:
        sort_items(candidates)
    while start < len(candidates):
        number, end = candidates[start] >> 32, start
        while end < len(candidates) and candidates[end] >> 32 == number:
            candidates[end], end = candidates[end] & 0xFFFFFFFF, end + 1
        layer, remaining = layer_at(handle, number), DistanceQuery(best.gap, query.wanted, query.budget)
        near = nearest_among(body, at, layer.geometry, candidates[start:end], unenclosed(0), remaining)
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
