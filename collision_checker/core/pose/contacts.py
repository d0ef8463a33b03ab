"""Many unrelated poses against the layers that stand still, in float64."""

import numpy as np

from ..broadphase.index import gather
from ..geometry import POSE, Array, Record, box_around, dot, minus, to_world, transform_of
from ..handle import EXAMPLE, borrow_scratch, layer_at, layer_count, return_scratch
from ..layers import EMPTY_BODY, SHORTLIST, Body, Layer, Scratch, moves
from ..narrowphase.containment import NOWHERE, in_convex
from ..narrowphase.gjk import direction_to, separate
from ..pieces import convex_of, is_outline
from ..runtime.decorators import inline, linked
from ..tolerances import roundoff_for
from .enclosure import enclosure_in_layer, gather_beneath


@linked(EXAMPLE, EMPTY_BODY, 0.0, np.empty(0, POSE), np.empty(0, bool))
def mark_standing(handle: int, body: Body, margin: float, poses: Array, hits: Array) -> None:
    """Set `hits` where a pose collides. Those for which it is not set already must be usable."""
    scratch = borrow_scratch(handle)
    for number in range(layer_count(handle)):
        layer = layer_at(handle, number)
        if not moves(layer):
            _mark_in_layer(poses, body, layer, margin, scratch, hits)
    return_scratch(scratch)


@inline
def _mark_in_layer(
    poses: Array, body: Body, layer: Layer, margin: float, scratch: Scratch, hits: Array
) -> None:
    """Each stage runs over a shortlist of many poses, so that a branch which the processor has guessed
    wrongly holds up little. That takes a fifth less time than one pose after another.
    """
    for index in range(len(poses) if layer.has_interior or body.has_interior else 0):
        pose = poses[index]
        if not hits[index]:
            at = transform_of(pose.x, pose.y, pose.yaw)
            beneath = scratch.found[: gather_beneath(body, at, layer, scratch).found]
            hits[index] = enclosure_in_layer(body, at, layer, beneath, scratch.counting).owner != NOWHERE

    touching = margin + roundoff_for(layer.extent + body.reach + margin, body.reach)
    items, finders, index = scratch.found, scratch.finders, 0
    while index < len(poses):
        listed = 0
        while index < len(poses) and listed < SHORTLIST:
            pose, found = poses[index], 0
            if not hits[index]:
                around = box_around(pose, body.reach + touching)
                found = gather(layer.broadphase, around, items[listed:]).found
            finders[listed] = finders[listed + 1] = index
            for slot in range(listed + 2, listed + found):
                finders[slot] = index
            index, listed = index + 1, listed + found

        kept = 0
        for slot in range(listed):
            pose, piece = poses[finders[slot]], layer.geometry.pieces[items[slot]]
            offset, near = minus(piece, pose), body.reach + piece.outer + touching
            finders[kept], items[kept] = finders[slot], items[slot]
            kept += int(is_outline(piece) & (dot(offset, offset) <= near * near))

        for slot in range(kept):
            pose, piece = poses[finders[slot]], layer.geometry.pieces[items[slot]]
            if not hits[finders[slot]]:
                hits[finders[slot]] = _touches(body, pose, layer, piece, touching)


@inline
def _touches(body: Body, pose: Record, layer: Layer, piece: Record, touching: float) -> bool:
    at, b = transform_of(pose.x, pose.y, pose.yaw), convex_of(layer.geometry, piece)
    for own in body.geometry.pieces:
        centre = to_world(own, at)
        offset = minus(piece, centre)
        if dot(offset, offset) > (own.outer + piece.outer + touching) ** 2 or not is_outline(own):
            continue
        if dot(offset, offset) <= (own.inner + piece.inner) ** 2:
            return True
        if own.count == 1 and in_convex(b.points, centre):
            return True
        if not separate(convex_of(body.geometry, own), at, b, direction_to(offset), touching).gap > touching:
            return True
    return False
