"""The one check, behind the plan's verdict and every service."""

import dataclasses
import functools
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from ..checker import Checker
from ..engine.batches import Batch
from ..engine.headings import drive, unset_yaws
from ..results import Reason, Status
from ..scene import advanced, has_movers
from .clock import SECOND
from .driving import routes_along
from .faults import CannotCheck, Code, fault_of
from .paths import Paths
from .settings import Settings
from .snapshot import Snapshot, require
from .timing import check_times_end_soon, nominal_times_of_batch
from .verdict import Answer, Routes
from .world import Bodies, has_no_yaw

_AS_SET: Mapping[str, Any] = MappingProxyType({})

_ONTO_THE_PATH = 0.1
"""Metres. A grid planner's path starts up to a cell from the robot, and its first steps point anywhere."""


def check(snapshot: Snapshot, paths: Paths, overrides: Mapping[str, Any] = _AS_SET) -> Answer:
    """Never raises: whatever goes wrong is an UNKNOWN that says so."""
    answer = Answer(snapshot, paths, snapshot.settings)
    try:
        with np.errstate(all="ignore"):
            answer.settings = _overridden(snapshot.settings, overrides)
            bodies = snapshot.bodies(answer.settings)
            answer.footprint = bodies[0][0]
            try:
                batch = require(paths.fault or paths.batch)
                answer.poses = require(snapshot.path_transform).poses(batch.poses)
            finally:
                # A fault of the sources comes first, so that it is reported even while there is no plan.
                require(snapshot.fault or snapshot.scene)
            batch = Batch(answer.poses, *batch[1:])
            is_either = answer.settings.heading == "either"
            ways = _check_as(answer, bodies, batch, "given" if is_either else answer.settings.heading)
            if is_either and not has_no_yaw(bodies):
                unset, yawless = unset_yaws(paths.batch)
                if np.count_nonzero(unset):
                    facing_along = dataclasses.replace(answer, applies=unset)
                    ways += _check_as(facing_along, bodies, batch._replace(yawless=yawless), "auto")
            ways[0].other_ways = tuple(ways[1:])
            return ways[0]
    except Exception as error:
        answer.fault = fault_of(error, "a check")
    return answer


def _check_as(answer: Answer, bodies: Bodies, batch: Batch, heading: str) -> list[Answer]:
    """One for each body."""
    snapshot, paths, settings = answer.snapshot, answer.paths, answer.settings
    if paths.stamps is None:
        return _check_routes(answer, bodies, *_whole_paths(batch, heading, paths.stamp, snapshot, settings))
    routes = routes_along(batch, heading, paths, snapshot, settings)
    answers = _check_routes(answer, bodies, 0.0, routes)
    may_pull_away = settings.pull_away_angle and settings.from_robot and settings.heading_window
    if may_pull_away and routes.tangent and any(map(_is_blocked_at_once, answers)):
        routes = routes_along(batch, heading, paths, snapshot, settings, pulls_away=True)
        pulling_away = _check_routes(answer, bodies, 0.0, routes)
        if not any(map(_is_blocked_at_once, pulling_away)):
            return pulling_away
    return answers


def _is_blocked_at_once(answer: Answer) -> bool:
    assert answer.results is not None
    hits = answer.results.status == Status.COLLISION
    return bool(hits.any() and (answer.results.travelled[hits] <= _ONTO_THE_PATH).any())


def _check_routes(answer: Answer, bodies: Bodies, start: float, routes: Routes) -> list[Answer]:
    settings, answers = answer.settings, []
    # Paths of one length need no offsets, and are checked in fewer steps.
    poses, offsets = (
        (routes.poses[None], None) if len(routes.offsets) == 2 else (routes.poses, routes.offsets)
    )
    for checker in _checkers(
        bodies, start, settings.margin, settings.tolerance, settings.threads, settings.budget
    ):
        results = checker.check_paths(
            poses,
            settings.mode,
            settings.step or None,
            times=routes.times,
            clearance=settings.clearance,
            offsets=offsets,
            between=settings.between,
            start=settings.start,
        )
        answers.append(
            Answer(
                answer.snapshot,
                answer.paths,
                settings,
                checker.footprint,
                answer.poses,
                checker,
                routes,
                results,
                applies=answer.applies,
            )
        )
    return answers


def _overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    try:
        return settings.overridden(overrides) if overrides else settings
    except ValueError as error:
        raise CannotCheck(Code.BAD_REQUEST, f"bad request: {error}") from None


@functools.lru_cache(maxsize=1)
def _checkers(
    bodies: Bodies, start: float, margin: float, tolerance: float, threads: int, budget: int
) -> list[Checker]:
    """Their time 0 is `start` seconds after the snapshot."""
    try:
        return [
            Checker(
                advanced(scene, start) if start else scene,
                footprint,
                margin,
                tolerance,
                threads,
                budget=budget,
            )
            for footprint, scene in bodies
        ]
    except ValueError as error:
        raise CannotCheck(Reason.TOO_FINE, str(error)) from None


def _whole_paths(
    given: Batch, heading: str, stamp: int, snapshot: Snapshot, settings: Settings
) -> tuple[float, Routes]:
    """With the seconds from the snapshot to the batch's time 0."""
    scene, start, (batch, origins, tangent) = snapshot.scene, 0.0, drive(given, heading)
    times, timing = (batch.times, "given") if len(batch.times) else (None, "")
    if has_movers(scene) and times is None:
        times, timing = nominal_times_of_batch(batch.poses, batch.offsets, settings), "nominal"
    elif has_movers(scene):
        start = (stamp - snapshot.now) / SECOND if stamp else 0.0
        check_times_end_soon(start + batch.times[np.isfinite(batch.times)].max(initial=0.0))
    return start, Routes(batch.poses, batch.offsets, origins, times, tangent, timing)
