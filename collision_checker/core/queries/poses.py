"""Many unrelated poses against one layer that stands still."""

import math

from ..broadphase.index import gather
from ..broadphase.sorting import sort_items
from ..geometry import Array, Point, Record, box_around, dot, minus, placed, placement
from ..jit import inline, kernel
from ..narrowphase.containment import NOWHERE, in_convex
from ..narrowphase.gjk import direction_to, separate
from ..pieces import convex_of, is_outline
from ..tolerances import MAX_COORDINATE, rounding_for
from .nearest import enclosure_in_layer, nearest_standing
from .state import Body, Layer, Scratch


@inline
def _usable(pose: Record) -> bool:
    return (
        (abs(pose.x) <= MAX_COORDINATE) & (abs(pose.y) <= MAX_COORDINATE) & (abs(pose.yaw) <= MAX_COORDINATE)
    )


@kernel
def mark_collisions(
    poses: Array, body: Body, layer: Layer, margin: float, extent: float, scratch: Scratch, hits: Array
) -> None:
    """Set `hits` where a pose collides or cannot be judged. `extent` is the layer's largest coordinate."""
    for index in range(len(poses)):
        pose = poses[index]
        if hits[index] or not _usable(pose):
            hits[index] = True
            continue
        touching = margin + rounding_for(max(extent, abs(pose.x), abs(pose.y)), body.reach)
        found, _ = gather(layer.broadphase, box_around(pose, body.reach + touching), scratch.found)
        items = scratch.found[:found]
        hits[index] = found > 0 and _touches(body, pose, layer, items, touching)
        if (layer.hollow or body.hollow) and not hits[index]:
            sort_items(items)
            at = placement(pose.x, pose.y, pose.yaw)
            hits[index] = enclosure_in_layer(body, at, layer, items, scratch.counting).owner != NOWHERE


@inline
def _touches(body: Body, pose: Record, layer: Layer, items: Array, touching: float) -> bool:
    at = placement(pose.x, pose.y, pose.yaw)
    for own in body.geometry.pieces:
        centre = placed(own, at)
        for item in items if is_outline(own) else items[:0]:
            piece = layer.geometry.pieces[item]
            offset = minus(piece, centre)
            if dot(offset, offset) > (own.outer + piece.outer + touching) ** 2 or not is_outline(piece):
                continue
            if dot(offset, offset) <= (own.inner + piece.inner) ** 2:
                return True
            a, b = convex_of(body.geometry, own), convex_of(layer.geometry, piece)
            if own.count == 1 and in_convex(b.points, Point(centre.x, centre.y)):
                return True
            if not separate(a, at, b, direction_to(offset), touching).gap > touching:
                return True
    return False


@kernel
def lower_gaps(poses: Array, body: Body, layer: Layer, scratch: Scratch, gaps: Array) -> None:
    """Lower `gaps` to this layer's signed gaps; NaN where a pose cannot be judged."""
    for index in range(len(poses)):
        pose = poses[index]
        if not _usable(pose) or math.isnan(gaps[index]):
            gaps[index] = math.nan
            continue
        at = placement(pose.x, pose.y, pose.yaw)
        gap = nearest_standing(body, at, layer, max(gaps[index], 0.0), False, scratch).gap
        if not gap >= gaps[index]:
            gaps[index] = gap
