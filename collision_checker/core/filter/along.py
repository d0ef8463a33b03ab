"""The gap at each pose of a free path, eight poses at once, to the edges that its runs pass.

A pose is taken from a block's origin, so a gap is as wrong as in `advancement.py`. But its yaw is rounded
before it is wrapped: one of size a is off by up to 4 u a, which turns the body about its origin.
"""

import math

import numpy as np

from ..geometry import Array, Point, Record, Transform, dot, rotated, unsigned
from ..handle import body_of, contents_of
from ..motion import largest_second_difference
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import (
    BLOCK,
    ERROR_PER_METRE,
    RADIUS,
    gaps_to_rectangle,
    segment_in_lanes,
    segments_from,
)
from ..runtime.decorators import inline, kernel
from ..runtime.lanes import LANES, Lanes, greatest, if_less, minimum, spread, sqrt, store_lanes, strided_lanes
from ..runtime.memory import on_stack
from ..scratch import borrow_scratch, return_scratch
from ..tolerances import roundoff_for
from .covers import (
    ERROR_PER_RADIAN,
    RUN,
    bound_cover,
    cos_and_sin,
    cover_at,
    lever_of,
    look_within,
    measure_cover,
    wrapped,
)
from .edges import gather_blocks
from .room import Room, close_room, open_room

POSES_PER_RUN = LANES * LANES
"""Each rectangle of the cover then holds eight."""

_FIRST_RANGE, _WIDENING, _MOST_RANGES = 1.5, 3.0, 3
"""Edges are sought within so many metres, and then so many times as far."""

_MOST_UNDERSTATED = 2.5e-4
"""Metres. With TURNING_CLEARANCE_SLACK between the poses, that is under a millimetre."""


@kernel
def bound_gaps_along(handle: int, poses: Array, limit: float, gaps: Array) -> None:
    """Write at most each gap and the limit. Leave those that it cannot bound closely."""
    contents, body = contents_of(handle), body_of(handle).rectangle
    if not (contents.filtered and body.is_body and len(poses) >= POSES_PER_RUN):
        return
    scratch, runs = borrow_scratch(handle), on_stack(1, RUN)
    room = open_room(1, scratch.found, poses[:0])
    run, found = runs[0], on_stack(LANES, np.float32)
    for start in range(0, len(poses), POSES_PER_RUN):
        run.first, run.segments = min(start, len(poses) - POSES_PER_RUN), POSES_PER_RUN - 1
        own = poses[run.first : run.first + POSES_PER_RUN]
        run.roundoff = roundoff_for(max(abs(own[0].x), abs(own[0].y), contents.extent), contents.body.reach)
        run.bend, within = largest_second_difference(own), _FIRST_RANGE
        measure_cover(poses, run, body, room.covers)
        bound_cover(cover_at(room.covers, 0), own[0], lever_of(body), run)
        for _ in range(_MOST_RANGES):
            farthest, within = min(within, limit), within * _WIDENING
            look_within(run, body, farthest)
            blocks, is_done = gather_blocks(handle, poses, runs, body, room), True
            for eighth in range(0 if run.doubtful else LANES):
                first = run.first + LANES * eighth
                if not math.isnan(gaps[first : first + LANES].sum()):
                    continue
                low, high = _bound_gaps(poses, run, eighth, body, room, blocks, farthest)
                low = if_less(high - low, _MOST_UNDERSTATED, low, math.nan)
                if farthest < limit and greatest(high) >= np.float32(farthest):
                    low, is_done = if_less(high, farthest, low, math.nan), False
                store_lanes(found, 0, low)
                for lane in range(LANES):
                    gaps[unsigned(first + lane)] = found[lane]
            if is_done:
                break
    close_room(room)
    return_scratch(scratch)


@inline
def _bound_gaps(
    poses: Array, run: Record, eighth: int, body: Rectangle, room: Room, blocks: int, farthest: float
) -> tuple[Lanes, Lanes]:
    """From below and from above, but neither beyond the farthest."""
    numbers, first, lever = poses.view(np.float64), 3 * (run.first + LANES * eighth), lever_of(body)
    yaw = strided_lanes(numbers, first + 2, 3, 3 * LANES, 0.0)
    cos, sin = cos_and_sin(wrapped(yaw))
    middle = rotated(body.middle, Transform(0.0, 0.0, cos, sin))
    own_error = (abs(yaw) + math.tau) * (ERROR_PER_RADIAN * lever) + run.roundoff
    high = spread(farthest)
    low, likeliest = high * (1 - ERROR_PER_RADIAN), 0
    for block in range(blocks):
        is_nearer = room.bounds[LANES * block + eighth] < room.bounds[LANES * likeliest + eighth]
        likeliest = block if is_nearer else likeliest
    for turn in range(blocks):
        block = likeliest if turn == 0 else 0 if turn == likeliest else turn
        if room.bounds[LANES * block + eighth] >= greatest(high):
            continue
        origin = room.origins[block]
        place = Point(
            strided_lanes(numbers, first, 3, 3 * LANES, origin.x),
            strided_lanes(numbers, first + 1, 3, 3 * LANES, origin.y),
        )
        gaps = _gaps_to_block(Transform(place.x + middle.x, place.y + middle.y, cos, sin), body, room, block)
        error = (sqrt(dot(place, place)) + (origin.size + lever + body.radius)) * ERROR_PER_METRE + own_error
        low, high = minimum(low, gaps - error), minimum(high, gaps + error)
    return low, high


@inline
def _gaps_to_block(frames: Transform, body: Rectangle, room: Room, block: int) -> Lanes:
    gaps, half = spread(math.inf), Point(spread(body.half.x), spread(body.half.y))
    for at in range(BLOCK * block, BLOCK * block + LANES):
        if room.numbers[at + RADIUS] >= 0:
            edge = segments_from(frames, segment_in_lanes(room.numbers, at))
            gaps = minimum(gaps, gaps_to_rectangle(edge, half) - room.numbers[at + RADIUS])
    return gaps - body.radius
