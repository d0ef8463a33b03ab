"""The one depth: which obstacle a body is the deepest in, and the way out of it."""

import math

import numpy as np

from ..broadphase.index import gather_by_call
from ..broadphase.sorting import sort_items
from ..codes import OBSTACLE
from ..filter.surroundings import Obstacle
from ..geometry import (
    Transform,
    box_around,
    cross,
    minus,
    rotated,
    scaled,
    seen_from,
    to_world,
    transform_of,
)
from ..handle import EXAMPLE, body_of, continues, layer_at, layer_count
from ..layers import Layer, moves
from ..motion import TimedPose
from ..narrowphase.containment import NOWHERE
from ..runtime.decorators import inline, linked
from ..scratch import EXAMPLE_SCRATCH, Scratch
from ..tracks import is_present, state_at
from .distance import EXAMPLE_POSE, nearest_obstacle
from .enclosure import unenclosed
from .gaps import (
    EXAMPLE_QUERY,
    DistanceQuery,
    Nearest,
    nearest_among,
    nothing,
    numbered,
    with_work,
)
from .penetration import penetration_in

_FEW_PIECES = 32
"""An obstacle of no more is searched without the broadphase."""


@linked(EXAMPLE, EXAMPLE_POSE, EXAMPLE_QUERY, EXAMPLE_SCRATCH, 0)
def deepest_overlap(
    handle: int, pose: TimedPose, query: DistanceQuery, scratch: Scratch, areas: int
) -> tuple[Nearest, float]:
    """Minus the depth, or 0 if there is no overlap; and its derivative by the yaw. The owner counts through
    all layers. Where no way out is found, as when the body fits nowhere, the depth is only a lower bound."""
    at, reach = transform_of(pose.x, pose.y, pose.yaw), body_of(handle).reach
    best, by_yaw, work = nothing(0.0, 0), 0.0, 0
    for number in range(layer_count(handle)):
        layer, items = layer_at(handle, number), scratch.nearby
        if continues(handle, number):
            continue
        count = 1  # a grid is one obstacle
        if layer.grid.cells.size == 0:
            count = gather_by_call(layer.broadphase, box_around(at, reach), items).found
            sort_items(items[:count])
        previous, lost = NOWHERE, False
        for item in items[:count]:
            obstacle, frame = _obstacle_of(layer, number, item, at, pose.time + layer.time_offset)
            if obstacle.owner != NOWHERE and (moves(layer) or obstacle.owner != previous):
                near, turning = _overlap_with(handle, obstacle, frame, query, scratch, areas)
                previous, lost = int(obstacle.owner), lost or math.isnan(near.gap)
                work += near.work
                if work > query.budget:
                    return nothing(math.nan, work), math.nan
                if near.gap < best.gap:
                    best, by_yaw = numbered(near, layer.first_obstacle), turning
        if lost:
            overlapping = DistanceQuery(0.0, query.wanted, query.budget)
            near = nearest_obstacle(handle, handle, (number, number + 1), pose, overlapping, scratch)
            if near.gap < best.gap:
                best, by_yaw = near, -cross(minus(near.point, at), near.normal)
    return with_work(best, work), by_yaw


@inline
def _obstacle_of(
    layer: Layer, number: int, item: int, at: Transform, time: float
) -> tuple[Obstacle, Transform]:
    """What an item of a layer's index belongs to, and its frame. An absent mover's owner is NOWHERE."""
    world = Transform(0.0, 0.0, 1.0, 0.0)
    if layer.grid.cells.size:
        return Obstacle(number, 0, NOWHERE, NOWHERE, at, 0.0), world
    if moves(layer):
        mover = layer.tracks.movers[item]
        state = state_at(layer.tracks, mover, time)
        frame, owner = transform_of(state.x, state.y, state.yaw), mover.owner
        owner = owner if is_present(mover, time, layer.time_offset) else NOWHERE
        return Obstacle(
            number, owner, mover.first_piece, mover.end_piece, seen_from(frame, at), state.inflation
        ), frame
    pieces, first, end = layer.geometry.pieces, item, item + 1
    owner = pieces[item].owner
    while first > 0 and end - first <= _FEW_PIECES and pieces[first - 1].owner == owner:
        first -= 1
    while end < len(pieces) and end - first <= _FEW_PIECES and pieces[end].owner == owner:
        end += 1
    return Obstacle(
        number, np.int64(owner), first if end - first <= _FEW_PIECES else NOWHERE, end, at, 0.0
    ), world


@inline
def _overlap_with(
    handle: int, obstacle: Obstacle, frame: Transform, query: DistanceQuery, scratch: Scratch, areas: int
) -> tuple[Nearest, float]:
    body, geometry, at = body_of(handle), layer_at(handle, obstacle.layer).geometry, obstacle.at
    alone = (
        obstacle.first != NOWHERE and obstacle.end == obstacle.first + 1 and len(body.geometry.pieces) == 1
    )
    if alone:
        scratch.found[0], within = (
            obstacle.first,
            DistanceQuery(obstacle.inflation, query.wanted, query.budget),
        )
        near = nearest_among(body, at, geometry, scratch.found[:1], unenclosed(0), within)
        gap, normal = near.gap - obstacle.inflation, near.normal
        point = minus(near.point, scaled(normal, obstacle.inflation))
        by_yaw, work = -cross(minus(point, at), normal), near.work
    else:
        way_out, work = penetration_in(handle, obstacle, scratch.found, areas)
        gap, normal, by_yaw = (
            0.0 - way_out.depth,
            rotated(scaled(way_out.direction, -1.0), at),
            way_out.by_yaw,
        )
        point = minus(to_world(way_out.lever, at), scaled(normal, way_out.depth))
    return Nearest(
        gap, np.int64(obstacle.owner), OBSTACLE, rotated(normal, frame), to_world(point, frame), work
    ), by_yaw
