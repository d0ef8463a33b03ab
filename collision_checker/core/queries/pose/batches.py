"""Many unrelated poses against all the layers of a handle, in float64."""

import math

import numpy as np

from ...broadphase.index import gather
from ...geometry import POSE, Array, Record, box_around, dot, minus, to_world, transform_of
from ...jit import inline, linked
from ...narrowphase.containment import NOWHERE, in_convex
from ...narrowphase.gjk import direction_to, separate
from ...pieces import convex_of, is_outline
from ...tolerances import MAX_COORDINATE, roundoff_for
from ..handle import EXAMPLE, body_of, borrow_scratch, contents_of, layer_at, layer_count, return_scratch
from ..state import SHORTLIST, Body, Layer, Scratch, Spot, moves
from .enclosure import enclosure_in_layer, gather_beneath
from .gaps import Look
from .nearest import nearest

_NO_BUDGET = 2**62
_POSES, _NUMBERS = np.empty(0, POSE), np.empty(0)


@inline
def _usable(pose: Record) -> bool:
    return (
        (abs(pose.x) <= MAX_COORDINATE) & (abs(pose.y) <= MAX_COORDINATE) & (abs(pose.yaw) <= MAX_COORDINATE)
    )


@inline
def _gap_below(limit: float, body: Body, pose: Record, time: float, layer: Layer, scratch: Scratch) -> float:
    if moves(layer) and not abs(time) <= MAX_COORDINATE:
        return math.nan
    spot = Spot(0, 0.0, pose.x, pose.y, pose.yaw, time)
    return nearest(body, spot, layer, Look(limit, False, _NO_BUDGET), scratch).gap


@linked(EXAMPLE, _POSES, _NUMBERS, np.empty(0, bool), from_python=True)
def mark_collisions(handle: int, poses: Array, times: Array, hits: Array) -> None:
    """Write whether each pose collides or cannot be judged. Only movers need times."""
    body, margin, scratch = body_of(handle), contents_of(handle).margin, borrow_scratch(handle)
    for index in range(len(poses)):
        hits[index] = not _usable(poses[index])
    for number in range(layer_count(handle)):
        layer = layer_at(handle, number)
        if not moves(layer):
            _mark_standing(poses, body, layer, margin, scratch, hits)
            continue
        for index in range(len(poses)):
            pose = poses[index]
            if not hits[index]:
                extent = max(abs(pose.x), abs(pose.y)) + body.reach + margin
                touching = margin + roundoff_for(extent, body.reach)
                hits[index] = (
                    not _gap_below(2 * touching, body, pose, times[index], layer, scratch) > touching
                )
    return_scratch(scratch)


@inline
def _mark_standing(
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


@linked(EXAMPLE, _POSES, _NUMBERS, 0.0, _NUMBERS, from_python=True)
def measure_gaps(handle: int, poses: Array, times: Array, limit: float, gaps: Array) -> None:
    """Write each pose's signed gap, or the limit if that is less; NaN where it cannot be judged."""
    body, scratch = body_of(handle), borrow_scratch(handle)
    for index in range(len(poses)):
        gaps[index] = limit if _usable(poses[index]) else math.nan
    for number in range(layer_count(handle)):
        layer = layer_at(handle, number)
        for index in range(len(poses)):
            if not math.isnan(gaps[index]):
                time = times[index] if moves(layer) else 0.0
                gap = _gap_below(max(gaps[index], 0.0), body, poses[index], time, layer, scratch)
                gaps[index] = gaps[index] if gap >= gaps[index] else gap
    return_scratch(scratch)
