"""A path's result, as Python reads it."""

import math

import numpy as np

from ..codes import BUDGET, FREE, SOLVER, UNKNOWN
from ..geometry import Array, Record, record_type, shorter_turn
from ..motion import leg_between, length_of
from ..runtime.decorators import inline, kernel
from ..runtime.rows import four_lengths
from .queries import Hit, Path, is_hit, no_hit

RESULT = record_type(
    status="u1",
    reason="u1",
    proved="?",
    started_in_contact="?",
    obstacle="i8",
    clearance="f8",
    s="f8",
    segment="i8",
    **dict.fromkeys(["fraction", "travelled", "time", "x", "y", "yaw"], "f8"),
    **dict.fromkeys(["point_x", "point_y", "normal_x", "normal_y"], "f8"),
)


@inline
def write_hit(result: Record, path: Path, hit: Hit) -> None:
    (segment, fraction, pose), near = hit.at, hit.near
    result.segment, result.fraction = segment if is_hit(hit) else -1, fraction
    result.x, result.y, result.yaw, result.time = pose
    result.obstacle, result.travelled = near.owner, math.nan
    result.point_x, result.point_y = near.point
    result.normal_x, result.normal_y = near.normal
    if is_hit(hit):
        result.fraction = fraction if len(path.poses) > 1 else 0.0
        result.travelled = _travelled(path.poses, path.arcs, segment, fraction)
        result.yaw = shorter_turn(0.0, pose.yaw)


@inline
def write_unknown(result: Record, path: Path, reason: int) -> None:
    write_hit(result, path, no_hit())
    result.status, result.reason, result.clearance = UNKNOWN, reason, math.nan
    result.proved = result.started_in_contact = False


@inline
def _travelled(poses: Array, arcs: bool, segment: int, fraction: float) -> float:
    total = fraction * length_of(
        leg_between(poses[segment], poses[min(segment + 1, len(poses) - 1)], 1, arcs)
    )
    first = 0
    while not arcs and first < min(segment, len(poses) - 4):
        total += four_lengths(poses.view(np.float64), 3 * first, segment - first)
        first += 4
    for index in range(first, segment):
        total += length_of(leg_between(poses[index], poses[index + 1], 1, arcs))
    return total


@kernel
def join_parts(poses: Array, arcs: bool, part_length: int, parts: Array, whole: Array) -> None:
    """Write a path's one result from those of its parts, which have so many segments each.

    That is the first that has a fault of its own, or else the first that is not free, or else the closest.
    """
    chosen, rank = 0, (0, math.inf)
    for index in range(len(parts)):
        part = parts[index]
        is_faulty = part.status == UNKNOWN and part.reason not in (BUDGET, SOLVER)
        own = (-2, 0.0) if is_faulty else (-1, 0.0) if part.status != FREE else (0, part.clearance)
        if own < rank:
            chosen, rank = index, own
    whole[0] = parts[chosen]
    result = whole[0]
    for part in parts:
        result.s = max(result.s, part.s)
        result.proved &= part.proved or result.status != FREE
    if result.segment >= 0:
        result.segment += chosen * part_length
        result.travelled = _travelled(poses, arcs, result.segment, result.fraction)
