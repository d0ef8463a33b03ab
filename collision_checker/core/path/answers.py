"""One path's answer, from what the filter has found in its runs, if it had any, and from the exact search."""

import math
from typing import NamedTuple

import numpy as np

from ..codes import COLLISION, FREE, NONE, OBSTACLE
from ..filter.bins import open_bins
from ..filter.covers import RUN
from ..geometry import (
    Array,
    Integer,
    Record,
    transform_of,
)
from ..handle import EXAMPLE, body_of, contents_of, layer_at, layer_count
from ..narrowphase.containment import NOWHERE
from ..pose.depth import deepest_overlap
from ..pose.distance import may_be_enclosed
from ..pose.gaps import POINT_TOO, DistanceQuery, Nearest
from ..runtime.decorators import inline, linked
from ..runtime.memory import free
from ..scratch import EXAMPLE_SCRATCH, Scratch, gave_up, spend
from .leaving import AllowedContact, is_leaving
from .queries import (
    EXAMPLE_HIT,
    EXAMPLE_PATH_QUERY,
    Hit,
    PathPoint,
    PathQuery,
    contact_at,
    is_hit,
    margin_at,
    no_hit,
    point_on,
    segments_in,
)
from .results import write_hit
from .runs import answer_of_runs, approach_in_runs, contact_in_runs, has_approach
from .sampled import nearest_at, sample
from .search import closest_approach, first_contact

_SEED_SPACING = 2048

VERDICT, PLACE, DEPTH_TOO = range(3)
"""The detail that is wanted. Without the last, an overlap's clearance is NaN."""


class Options(NamedTuple):
    step: float  # between samples; inf for the given poses, and 0 to follow the path continuously
    arcs: bool
    leaves: bool  # a contact at the start may be left
    clearance: bool
    detail: int
    core: int  # to leave a contact: the handle of discs that lie well inside the body


class Answer(NamedTuple):
    hit: Hit  # the first contact or, if asked for, the closest approach
    is_blocked: bool
    proved: bool
    started_in_contact: bool


@inline
def answer(
    handle: int, query: PathQuery, options: Options, runs: Array, scratch: Scratch, result: Record
) -> None:
    """Unless the search gives up."""
    for run in runs:
        spend(scratch.effort, run.work)
    hit, is_blocked, is_known = no_hit(), False, False
    is_inside = may_be_enclosed(handle, point_on(query.path, 0, 0.0, 1).pose, scratch)
    if len(runs) and contents_of(handle).longest_track == 0 and not (options.leaves or is_inside):
        hit, is_blocked, is_known = answer_of_runs(handle, query, runs, options.clearance)
    proved, leaving = True, False
    if not is_known:
        hit, is_blocked, proved, leaving = _search(handle, query, options, result.s, is_inside, runs, scratch)

    result.status = COLLISION if is_blocked else FREE
    write_hit(result, query.path, hit)
    result.proved, result.started_in_contact = proved or is_blocked, leaving
    result.reason = hit.near.reason if is_blocked else NONE
    is_measured = is_blocked and (hit.near.gap >= 0 or options.detail == DEPTH_TOO)
    result.clearance = hit.near.gap if is_measured else math.nan
    if options.clearance and not is_blocked:
        # The search for contact has proved the margin, whatever slack the search for clearance left.
        result.clearance = max(hit.clearance, -math.inf if leaving else query.margin + query.roundoff / 2)


EXAMPLE_OPTIONS = Options(0.0, False, False, False, VERDICT, EXAMPLE)


@linked(EXAMPLE, EXAMPLE_PATH_QUERY, EXAMPLE_OPTIONS, 0.0, False, np.empty(0, RUN), EXAMPLE_SCRATCH)
def _search(
    handle: int,
    query: PathQuery,
    options: Options,
    spacing: float,
    is_inside: bool,
    runs: Array,
    scratch: Scratch,
) -> Answer:
    if options.leaves:
        query = _allowing_start(handle, options.core, query, scratch)
    leaving = is_leaving(query.allowed)
    # Samples could not show that a body passes through what it starts in contact with.
    sampled = options.step > 0 and not leaving
    swept = contents_of(handle).still if sampled else 0, layer_count(handle)
    runs = runs[:0] if leaving else runs

    contact, closest, proved = no_hit(), no_hit(), True
    if sampled:
        contact, closest, proved = sample(handle, query, options.step, spacing, options.clearance, scratch)
    if leaving:
        contact = _contact_at_start(options.core, handle, swept, query, 0.0, contact, scratch)
    elif is_inside:
        contact = _contact_at_start(handle, handle, swept, query, margin_at(query, 0, 0.0), contact, scratch)
    if len(runs):
        contact = contact_in_runs(handle, query, runs, contact, scratch)
    contact = first_contact(
        handle, (contents_of(handle).still if len(runs) else swept[0], swept[1]), query, contact, scratch
    )

    hit = contact
    if options.clearance and not is_hit(contact) and not gave_up(scratch.effort):
        hit = _closest(handle, swept, query, runs, closest, scratch)
    if options.detail == VERDICT or gave_up(scratch.effort):
        hit = no_hit()
    elif is_hit(contact):
        at_start = hit.at.segment == 0 and hit.at.fraction == 0
        # After leaving, what is nearest may be excused.
        if at_start or hit.near.owner == NOWHERE or not (leaving or (hit.is_nearest and hit.near.gap > 0)):
            within = margin_at(query, hit.at.segment, hit.at.fraction) + query.tolerance
            hit = _with_nearest(handle, (0, swept[1]), within, hit, options.detail, scratch)
    elif is_hit(hit) and not hit.is_nearest:
        hit = _with_nearest(handle, swept, max(hit.gap, 0.0) + query.tolerance, hit, options.detail, scratch)
    return Answer(hit, is_hit(contact), proved, leaving)


@inline
def _allowing_start(handle: int, core: int, query: PathQuery, scratch: Scratch) -> PathQuery:
    start, within = point_on(query.path, 0, 0.0, 1), margin_at(query, 0, 0.0) + query.tolerance
    if (
        nearest_at(handle, handle, (0, layer_count(handle)), start, within + query.roundoff, scratch).gap
        > within
    ):
        return query
    depth = math.inf
    for disc in body_of(core).geometry.pieces:
        depth = min(depth, disc.radius)
    x, y, yaw, time = start.pose
    allowed = AllowedContact(transform_of(x, y, yaw), time, 0.0, within, depth)
    return PathQuery(query.path, query.margin, query.tolerance, query.roundoff, allowed)


@inline
def _contact_at_start(
    robot: int,
    handle: int,
    layers: tuple[int, int],
    query: PathQuery,
    margin: float,
    best: Hit,
    scratch: Scratch,
) -> Hit:
    """This settles containment, which following outlines does not."""
    start = point_on(query.path, 0, 0.0, 1)
    near = nearest_at(robot, handle, layers, start, margin + 2 * query.roundoff, scratch)
    return contact_at(start, near) if near.gap <= margin + query.roundoff else best


@inline
def _closest(
    handle: int, layers: tuple[int, int], query: PathQuery, runs: Array, best: Hit, scratch: Scratch
) -> Hit:
    """The closest approach of a free path."""
    if has_approach(runs):
        best = approach_in_runs(handle, query, runs, best, scratch)
        return closest_approach(handle, (contents_of(handle).still, layers[1]), query, best, scratch)

    # A few poses first, so that the search starts with a close bound.
    for segment in range(0, segments_in(query.path) if layers[0] < layers[1] else 0, _SEED_SPACING):
        at = point_on(query.path, segment, 0.0, 1)
        near = nearest_at(handle, handle, layers, at, max(best.gap, query.tolerance), scratch)
        if near.owner != NOWHERE and near.gap < best.gap:
            best = Hit(at, near.gap, min(best.clearance, near.gap - query.roundoff), near, True)
        if is_leaving(query.allowed) and best.gap <= query.tolerance:
            # Depths are not searched, but none is more than the tolerance beyond that at the start.
            best = _with_nearest(handle, layers, 2 * query.tolerance, best, DEPTH_TOO, scratch)
            return Hit(best.at, best.near.gap, best.near.gap - query.tolerance, best.near, True)
    return closest_approach(handle, layers, query, best, scratch)


@linked(EXAMPLE, (0, 0), 0.0, EXAMPLE_HIT, VERDICT, EXAMPLE_SCRATCH)
def _with_nearest(
    handle: int, layers: tuple[int, int], within: float, hit: Hit, detail: int, scratch: Scratch
) -> Hit:
    """Described as its pose would be."""
    # A mover is placed by the time, whose last digit may be worth some way.
    limit = within + (1.0 if contents_of(handle).longest_track else 0.0)
    near = nearest_at(handle, handle, layers, hit.at, limit, scratch)
    if near.gap < 0 and detail == DEPTH_TOO:
        areas = open_bins(1)
        deepest, _ = deepest_overlap(
            handle, hit.at.pose, DistanceQuery(0.0, POINT_TOO, scratch.effort[0].work), scratch, areas
        )
        free(areas)
        spend(scratch.effort, deepest.work)
        if deepest.gap < 0:
            reason = _reason_for(handle, deepest.owner, hit.at, scratch)
            near = Nearest(deepest.gap, deepest.owner, reason, deepest.normal, deepest.point, 0)
    return hit if near.owner == NOWHERE else Hit(hit.at, hit.gap, hit.clearance, near, True)


@inline
def _reason_for(handle: int, obstacle: Integer, at: PathPoint, scratch: Scratch) -> Integer:
    """A grid is one obstacle, but of several kinds of cell."""
    for number in range(contents_of(handle).still):
        if layer_at(handle, number).first_obstacle == obstacle and layer_at(handle, number).grid.cells.size:
            near = nearest_at(handle, handle, (number, number + 1), at, 0.0, scratch)
            if near.owner != NOWHERE:
                return near.reason
    return OBSTACLE
