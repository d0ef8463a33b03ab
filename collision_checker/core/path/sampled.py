"""The sampled check: single poses of a path, against what stands still."""

import math

from ..codes import SOLVER
from ..handle import EXAMPLE, body_of, contents_of
from ..motion import is_half, sweep_of
from ..pose.distance import nearest_obstacle
from ..pose.gaps import POINT_TOO, DistanceQuery, Nearest
from ..runtime.decorators import linked
from ..scratch import EXAMPLE_SCRATCH, Scratch, gave_up, give_up, spend
from .inspection import samples_in
from .queries import (
    EXAMPLE_HIT,
    EXAMPLE_PATH_QUERY,
    Hit,
    PathPoint,
    PathQuery,
    contact_at,
    is_before,
    leg_of,
    margin_at,
    no_hit,
    point_on,
    segments_in,
)

_SAMPLE_WORK = 16  # even where nothing is near


@linked(EXAMPLE, EXAMPLE, (0, 0), EXAMPLE_HIT.at, 0.0, EXAMPLE_SCRATCH)
def nearest_at(
    robot: int, handle: int, layers: tuple[int, int], at: PathPoint, limit: float, scratch: Scratch
) -> Nearest:
    """`nearest_obstacle`, within the search's budget."""
    near = nearest_obstacle(
        robot, handle, layers, at.pose, DistanceQuery(limit, POINT_TOO, scratch.effort[0].work), scratch
    )
    spend(scratch.effort, near.work)
    if math.isnan(near.gap):
        give_up(scratch.effort, SOLVER)
    return near


@linked(EXAMPLE, EXAMPLE_PATH_QUERY, 0.0, 0.0, False, EXAMPLE_SCRATCH)
def sample(
    handle: int, query: PathQuery, step: float, spacing: float, with_clearance: bool, scratch: Scratch
) -> tuple[Hit, Hit, bool]:
    """The first sample in contact, the closest one, and whether the gaps prove the way between them free.

    `spacing` is the farthest that any point moves from one sample to the next.
    """
    path, still = query.path, (0, contents_of(handle).still)
    contact, closest, proved = no_hit(), no_hit(), True
    for side in range(1, -2, -2):
        half_turn, widening_before = False, 0.0
        for segment in range(segments_in(path)):
            leg = leg_of(path, segment, side)
            half_turn |= is_half(leg.turn)
            count = int(samples_in(sweep_of(leg, body_of(handle).reach), step))
            widening = abs(margin_at(query, segment, 1.0) - margin_at(query, segment, 0.0)) / count
            for number in range(count + int(segment + 2 == len(path.poses))):
                at = point_on(path, segment, number / count, side)
                if gave_up(scratch.effort) or not is_before(at, contact.at):
                    break
                touching = margin_at(query, segment, at.fraction) + query.roundoff
                proof = touching + (spacing + max(widening, widening_before)) / 2
                widening_before = widening
                spend(scratch.effort, _SAMPLE_WORK)
                limit = max(proof + query.roundoff, closest.gap if with_clearance else 0.0)
                near = nearest_at(handle, handle, still, at, limit, scratch)
                proved &= near.gap > proof
                if near.gap <= touching:
                    contact = contact_at(at, near)
                elif with_clearance and near.gap < closest.gap:
                    closest = Hit(at, near.gap, near.gap, near, True)
            if gave_up(scratch.effort) or segment >= contact.at.segment:
                break
        if not half_turn:
            break
    return contact, closest, proved
