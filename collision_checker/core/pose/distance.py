"""The one exact distance: from a body at a pose to the nearest obstacle."""

import math

from ..broadphase.index import gather, gather_by_call
from ..broadphase.sorting import sort_items
from ..geometry import (
    Array,
    Box,
    Integer,
    Point,
    Transform,
    box_around,
    length,
    minus,
    seen_from,
    to_world,
    transform_of,
)
from ..handle import EXAMPLE, body_of, contents_of, layer_at, layer_count, read_layer
from ..layers import Body, Layer, moves
from ..motion import TimedPose
from ..narrowphase.containment import NOWHERE
from ..pieces import is_outline
from ..runtime.decorators import inline, linked
from ..scratch import EXAMPLE_SCRATCH, Scratch, gave_up, spend
from ..tolerances import EPSILON, LEAST_DEPTH, least_depth_at
from ..tracks import is_present, state_at
from .enclosure import enclosure_among, enclosure_in_layer, gather_beneath, unenclosed
from .gaps import (
    ANY_WITHIN,
    EXAMPLE_QUERY,
    GAP,
    NO_BUDGET,
    POINT_TOO,
    DistanceQuery,
    Nearest,
    any_within,
    may_hide_overlap,
    nearest_among,
    nothing,
    numbered,
    placed,
    signed,
    something_within,
    with_work,
)

_ORIGIN = Transform(0.0, 0.0, 1.0, 0.0)
EXAMPLE_POSE = TimedPose(0.0, 0.0, 0.0, 0.0)
_EXAMPLES = EXAMPLE, _ORIGIN, EXAMPLE, EXAMPLE_QUERY, EXAMPLE_SCRATCH
"""The body and the layer go by address: by value they are over a hundred words to copy."""


@inline
def _candidates(body: Body, at: Transform, pieces: Array, items: Array, owner: Integer) -> int:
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
def _nearest_standing(
    robot: int, at: Transform, address: int, query: DistanceQuery, scratch: Scratch
) -> Nearest:
    """Look ever farther, until the nearest found is within the range searched."""
    body, layer = body_of(robot), read_layer(address)
    found, work = gather_beneath(body, at, layer, scratch)
    if work > query.budget:
        return nothing(math.nan, work)
    inside = enclosure_in_layer(body, at, layer, scratch.found[:found], scratch.counting)
    bounds, work = layer.broadphase.bounds, work + inside.work
    limit, way = query.limit if inside.owner == NOWHERE else math.inf, _way_to(bounds, at)
    closest = max(length(way) - body.reach, 0.0) if layer.broadphase.size else 0.0
    if closest > limit:
        return nothing(limit, work)
    farthest = length(way) + (bounds.xmax - bounds.xmin) + (bounds.ymax - bounds.ymin)
    step = body.reach + 0.5
    radius = min(query.limit, closest + step)
    while True:
        within = body.reach + radius + least_depth_at(at.x, at.y, body.reach + radius)
        found, scanned = gather(layer.broadphase, _box_of_cap(at, within, way), scratch.found)
        count = _candidates(body, at, layer.geometry.pieces, scratch.found[:found], inside.owner)
        work += 4 + 2 * scanned
        remaining = DistanceQuery(limit, query.wanted, query.budget - work)
        best = nearest_among(body, at, layer.geometry, scratch.found[:count], inside, remaining)
        work += best.work
        needed = best.gap if inside.owner == NOWHERE else -best.gap
        if not needed > radius or not radius < farthest:
            break
        step = 1.5 * step + 0.5
        radius = min(needed, closest + step)
    if not may_hide_overlap(best, inside, body, at):
        return with_work(best, work)
    beneath = scratch.found[: gather_beneath(body, at, layer, scratch).found]
    return signed(with_work(best, work), body, at, layer, beneath, query, scratch.counting)


@linked(*_EXAMPLES, 0.0)
def _nearest_moving(
    robot: int, at: Transform, address: int, query: DistanceQuery, scratch: Scratch, time: float
) -> Nearest:
    body, layer = body_of(robot), read_layer(address)
    found, work = gather_by_call(layer.broadphase, box_around(at, body.reach + query.limit), scratch.found)
    work += sort_items(scratch.found[:found])
    best = nothing(query.limit, 0)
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
        if work > query.budget:
            return nothing(math.nan, work)
        inside = unenclosed(0)
        if body.has_interior or layer.has_interior:
            inside = enclosure_among(body.geometry, local, layer.geometry, items, scratch.counting)
        limit = max(best.gap + state.inflation, 0.0) if inside.owner == NOWHERE else math.inf
        remaining = DistanceQuery(limit, query.wanted, query.budget - work)
        near = nearest_among(body, local, layer.geometry, items, inside, remaining)
        if may_hide_overlap(near, inside, body, local):
            near = signed(near, body, local, layer, items, remaining, scratch.counting)
        work += near.work
        if math.isnan(near.gap):
            return nothing(near.gap, work)
        if near.owner != NOWHERE and near.gap - state.inflation < best.gap:
            best = placed(near, frame, state.inflation, mover.owner)
    return with_work(best, work)


@inline
def distance_to_piece(body: Body, at: Transform, layer: Layer, item: int, scratch: Scratch) -> Nearest:
    scratch.nearby[0], query = item, DistanceQuery(math.inf, POINT_TOO, NO_BUDGET)
    return nearest_among(body, at, layer.geometry, scratch.nearby[:1], unenclosed(0), query)


@linked(EXAMPLE, EXAMPLE, 0, EXAMPLE_POSE, EXAMPLE_QUERY, EXAMPLE_SCRATCH)
def _nearest_in(
    robot: int, scene: int, number: int, pose: TimedPose, query: DistanceQuery, scratch: Scratch
) -> Nearest:
    address, at = contents_of(scene).layers[number], transform_of(pose.x, pose.y, pose.yaw)
    layer = read_layer(address)
    # Just past the limit may be a piece that only round-off put there, or a touch that hides an overlap.
    past = query.limit + 2 * least_depth_at(at.x, at.y, body_of(robot).reach + query.limit)
    query = DistanceQuery(past, max(query.wanted, GAP), query.budget)
    if moves(layer):
        return _nearest_moving(robot, at, address, query, scratch, pose.time + layer.time_offset)
    near = _nearest_standing(robot, at, address, query, scratch)
    if near.gap < 0 and layer.grid.patch != 0:
        # Within an updated grid's blocked cells, one of the new edges may be nearer than the old ones.
        other = _nearest_standing(robot, at, layer.grid.patch, query, scratch)
        return with_work(other if near.gap < other.gap < 0 else near, near.work + other.work)
    return near


@linked(EXAMPLE, 0, EXAMPLE_POSE, EXAMPLE_SCRATCH)
def _is_enclosed(handle: int, number: int, pose: TimedPose, scratch: Scratch) -> bool:
    body, layer, at = body_of(handle), layer_at(handle, number), transform_of(pose.x, pose.y, pose.yaw)
    found, work = gather_beneath(body, at, layer, scratch)
    spend(scratch.effort, work)
    if gave_up(scratch.effort):
        return False
    inside = enclosure_in_layer(body, at, layer, scratch.found[:found], scratch.counting)
    spend(scratch.effort, inside.work)
    return inside.owner != NOWHERE


@inline
def may_be_enclosed(handle: int, pose: TimedPose, scratch: Scratch) -> bool:
    """False if the body can overlap nothing unless their outlines cross."""
    for number in range(layer_count(handle)):
        has_interior = body_of(handle).has_interior or layer_at(handle, number).has_interior
        if has_interior and (moves(layer_at(handle, number)) or _is_enclosed(handle, number, pose, scratch)):
            return True
    return False


@inline
def _any_standing(
    robot: int, scene: int, number: int, at: Transform, query: DistanceQuery, scratch: Scratch
) -> Nearest:
    """One look is enough, and no depth is needed. Each step reads only what it needs of the handles."""
    found = gather(
        layer_at(scene, number).broadphase,
        box_around(at, body_of(robot).reach + query.limit),
        scratch.found,
    ).found
    items = scratch.found[:found]
    if body_of(robot).has_interior or layer_at(scene, number).has_interior:
        sort_items(items)
        if (
            enclosure_in_layer(body_of(robot), at, layer_at(scene, number), items, scratch.counting).owner
            != NOWHERE
        ):
            return something_within()
    if found and any_within(body_of(robot), at, layer_at(scene, number).geometry, items, query.limit):
        return something_within()
    return nothing(query.limit, 0)


@inline
def nearest_obstacle(
    robot: int, scene: int, layers: tuple[int, int], pose: TimedPose, query: DistanceQuery, scratch: Scratch
) -> Nearest:
    """From one handle's body to a range of another's layers, if the gap is below a limit of at least 0.

    An overlap ends the search. Its gap is negative, but only `depth.py` says how deep it is.
    """
    at, best, work = transform_of(pose.x, pose.y, pose.yaw), nothing(query.limit, 0), 0
    for number in range(layers[0], layers[1]):
        remaining = DistanceQuery(best.gap, query.wanted, query.budget - work)
        if query.wanted == ANY_WITHIN and number < contents_of(scene).still:
            near = _any_standing(robot, scene, number, at, remaining, scratch)
        else:
            near = _nearest_in(robot, scene, number, pose, remaining, scratch)
        work += near.work
        if not near.gap >= best.gap:
            best = numbered(near, layer_at(scene, number).first_obstacle)
        if not best.gap >= 0:
            break
    return with_work(best, work)
