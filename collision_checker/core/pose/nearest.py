"""The signed gap between a body at one pose and the nearest obstacle of a layer."""

import math

from ..broadphase.index import gather
from ..broadphase.sorting import sort_items
from ..codes import OBSTACLE
from ..geometry import (
    Array,
    Box,
    Integer,
    Point,
    Record,
    Transform,
    box_around,
    length,
    minus,
    rotated,
    scaled,
    seen_from,
    to_world,
    transform_of,
)
from ..handle import read_layer
from ..layers import EMPTY_BODY, EMPTY_LAYER, Body, Layer, Scratch, Spot, make_scratch, moves
from ..narrowphase.containment import NOWHERE
from ..pieces import is_outline
from ..runtime.decorators import inline, linked
from ..tolerances import EPSILON, LEAST_DEPTH, least_depth_at
from ..tracks import is_present, state_at
from .enclosure import enclosure_among, enclosure_in_layer, gather_beneath, unenclosed
from .gaps import EXAMPLE_LOOK, Look, Nearest, may_hide_overlap, nearest_among, nothing, signed, with_work

_ORIGIN = Transform(0.0, 0.0, 1.0, 0.0)
EXAMPLE_SPOT = Spot(0, 0.0, 0.0, 0.0, 0.0, 0.0)
_EXAMPLES = EMPTY_BODY, _ORIGIN, EMPTY_LAYER, EXAMPLE_LOOK, make_scratch(0)


@inline
def _contenders(body: Body, at: Transform, pieces: Array, items: Array, owner: Integer) -> int:
    """Keep only the items that circles cannot rule out, the likeliest first."""
    own = body.geometry.pieces[-1]
    centre, most, likeliest = to_world(own, at), math.inf, NOWHERE
    for item in items:
        piece = pieces[item]
        at_most = length(minus(piece, centre)) - own.inner - piece.inner
        counts = is_outline(piece) and (owner == NOWHERE or piece.owner == owner)
        if counts and (at_most < most or (at_most == most and item < likeliest)):
            most, likeliest = at_most, item
    kept, spare = 0, 0.01 * (abs(most) + body.reach) + LEAST_DEPTH
    for item in items:
        piece, items[kept] = pieces[item], item
        kept += int(item != likeliest and length(minus(piece, at)) - body.reach - piece.outer <= most + spare)
    if likeliest == NOWHERE:
        return 0
    items[kept], items[0] = items[0], likeliest
    return kept + 1


@inline
def _way_to(bounds: Box, at: Transform) -> Point:
    """How far it is along each axis."""
    return Point(
        max(max(bounds.xmin - at.x, at.x - bounds.xmax), 0.0),
        max(max(bounds.ymin - at.y, at.y - bounds.ymax), 0.0),
    )


@inline
def _box_of_cap(at: Transform, radius: float, way: Point) -> Box:
    """Holds the part of a disc that is within some bounds. From far away that is a thin slice of them."""
    square = radius * radius * (1 + 8 * EPSILON)
    half_x, half_y = math.sqrt(max(square - way.y**2, 0.0)), math.sqrt(max(square - way.x**2, 0.0))
    return Box(at.x - half_x, at.y - half_y, at.x + half_x, at.y + half_y)


@linked(*_EXAMPLES)
def _nearest_standing(body: Body, at: Transform, layer: Layer, look: Look, scratch: Scratch) -> Nearest:
    """Look ever farther, until the nearest found is within the range searched."""
    found, work = gather_beneath(body, at, layer, scratch)
    if work > look.budget:
        return nothing(math.nan, work)
    inside = enclosure_in_layer(body, at, layer, scratch.found[:found], scratch.counting)
    bounds, work = layer.broadphase.bounds, work + inside.work
    limit, way = look.limit if inside.owner == NOWHERE else math.inf, _way_to(bounds, at)
    closest = max(length(way) - body.reach, 0.0) if layer.broadphase.size else 0.0
    if closest > limit:
        return nothing(limit, work)
    farthest = length(way) + (bounds.xmax - bounds.xmin) + (bounds.ymax - bounds.ymin)
    step = body.reach + 0.5
    radius = min(look.limit, closest + step)
    while True:
        within = body.reach + radius + least_depth_at(at.x, at.y, body.reach + radius)
        found, scanned = gather(layer.broadphase, _box_of_cap(at, within, way), scratch.found)
        count = _contenders(body, at, layer.geometry.pieces, scratch.found[:found], inside.owner)
        work += 4 + 2 * scanned
        look_on = Look(limit, look.witnessed, look.budget - work)
        best = nearest_among(body.geometry, at, layer.geometry, scratch.found[:count], inside, look_on)
        work += best.work
        needed = best.gap if inside.owner == NOWHERE else -best.gap
        if not needed > radius or not radius < farthest:
            break
        step = 1.5 * step + 0.5
        radius = min(needed, closest + step)
    if not may_hide_overlap(best, inside, body, at):
        return with_work(best, work)
    beneath = scratch.found[: gather_beneath(body, at, layer, scratch).found]
    return signed(with_work(best, work), body, at, layer, beneath, look, scratch.counting)


@linked(*_EXAMPLES, 0.0)
def _nearest_moving(
    body: Body, at: Transform, layer: Layer, look: Look, scratch: Scratch, time: float
) -> Nearest:
    found, work = gather(layer.broadphase, box_around(at, body.reach + look.limit), scratch.found)
    work += sort_items(scratch.found[:found])
    best = nothing(look.limit, 0)
    for item in scratch.found[:found]:
        mover = layer.tracks.movers[item]
        state = state_at(layer.tracks, mover, time)
        work += 8
        absent = not is_present(mover, time, layer.time_offset)
        if absent or length(minus(state, at)) - body.reach - mover.reach - state.inflation > best.gap:
            continue
        frame = transform_of(state.x, state.y, state.yaw)
        local, items = seen_from(frame, at), scratch.counting[mover.first_piece : mover.end_piece]
        work += len(body.geometry.pieces) * len(items)
        if work > look.budget:
            return nothing(math.nan, work)
        inside = unenclosed(0)
        if body.has_interior or layer.has_interior:
            inside = enclosure_among(body.geometry, local, layer.geometry, items, scratch.counting)
        limit = max(best.gap + state.inflation, 0.0) if inside.owner == NOWHERE else math.inf
        look_on = Look(limit, look.witnessed, look.budget - work)
        near = nearest_among(body.geometry, local, layer.geometry, items, inside, look_on)
        if may_hide_overlap(near, inside, body, local):
            near = signed(near, body, local, layer, items, look_on, scratch.counting)
        work += near.work
        if math.isnan(near.gap):
            return nothing(near.gap, work)
        if near.owner != NOWHERE and near.gap - state.inflation < best.gap:
            point = to_world(minus(near.point, scaled(near.normal, state.inflation)), frame)
            normal = rotated(near.normal, frame)
            best = Nearest(near.gap - state.inflation, mover.owner, OBSTACLE, normal, point, 0)
    return with_work(best, work)


@linked(EMPTY_BODY, EXAMPLE_SPOT, EMPTY_LAYER, EXAMPLE_LOOK, make_scratch(0))
def nearest(body: Body, spot: Spot, layer: Layer, look: Look, scratch: Scratch) -> Nearest:
    """The nearest obstacle, if its gap is below the limit, which is at least 0. A depth is a lower bound."""
    at = transform_of(spot.x, spot.y, spot.yaw)
    # Just past the limit may be a piece that only round-off put there, or a touch that hides an overlap.
    past = look.limit + 2 * least_depth_at(at.x, at.y, body.reach + look.limit)
    farther = Look(past, look.witnessed, look.budget)
    if moves(layer):
        near = _nearest_moving(body, at, layer, farther, scratch, spot.time + layer.time_offset)
    else:
        near = _nearest_standing(body, at, layer, farther, scratch)
    if near.gap < 0 and layer.grid.patch != 0:
        # Within an updated grid's blocked cells, one of the new edges may be nearer than the old ones.
        other = _nearest_standing(body, at, read_layer(layer.grid.patch), farther, scratch)
        near = with_work(other if near.gap < other.gap < 0 else near, near.work + other.work)
    return nothing(look.limit, near.work) if near.gap >= look.limit else near


@inline
def describe(job: Record, near: Nearest, first_obstacle: int) -> None:
    job.nearest, job.obstacle, job.reason = near.gap, first_obstacle + near.owner, near.reason
    job.point_x, job.point_y = near.point
    job.normal_x, job.normal_y = near.normal
