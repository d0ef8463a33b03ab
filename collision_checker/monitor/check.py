"""The one check, behind the plan's verdict and every service."""

import copy
import functools
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from ..checker import Checker
from ..engine.batches import Batch
from ..engine.headings import drive, unset_yaws
from ..results import Reason
from ..scene import Scene, advanced, has_movers
from ..shapes import Shape
from .clock import SECOND
from .driving import routes_along
from .faults import CannotCheck, Code, fault_of
from .paths import Paths
from .settings import Settings
from .snapshot import Snapshot, require
from .timing import check_times_end_soon, nominal_times_of_batch
from .verdict import Answer, Routes

_AS_SET: Mapping[str, Any] = MappingProxyType({})


def check(snapshot: Snapshot, paths: Paths, overrides: Mapping[str, Any] = _AS_SET) -> Answer:
    """Never raises: whatever goes wrong is an UNKNOWN that says so."""
    answer = Answer(snapshot, paths, snapshot.settings)
    try:
        with np.errstate(all="ignore"):
            answer.settings = _overridden(snapshot.settings, overrides)
            answer.footprint = footprint = snapshot.footprint(answer.settings)
            try:
                batch = require(paths.fault or paths.batch)
                answer.poses = require(snapshot.path_transform).poses(batch.poses)
            finally:
                # A fault of the sources comes first, so that it is reported even while there is no plan.
                require(snapshot.fault or snapshot.scene)
            batch = batch._replace(poses=answer.poses)
            is_either = answer.settings.heading == "either"
            _check_as(answer, batch, "given" if is_either else answer.settings.heading)
            if is_either and not _is_round(footprint) and (unset := unset_yaws(paths.batch)).any():
                # "auto" takes the last yaw for the goal's, so it never turns a path of two poses.
                facing = batch._replace(yawless=unset & (np.diff(batch.offsets) == 2))
                answer.unset, answer.facing_along = unset, _check_as(copy.copy(answer), facing, "auto")
    except Exception as error:
        answer.fault = fault_of(error, "a check")
    return answer


def _check_as(answer: Answer, batch: Batch, heading: str) -> Answer:
    snapshot, paths, settings, scene = answer.snapshot, answer.paths, answer.settings, answer.snapshot.scene
    if paths.stamps is None:
        scene, routes = _whole_paths(batch, heading, paths.stamp, snapshot, settings)
    else:
        routes = routes_along(batch, heading, paths, snapshot, settings)
    limits = settings.margin, settings.tolerance, settings.threads, settings.budget
    answer.checker, answer.routes = _checker(scene, answer.footprint, *limits), routes
    answer.results = answer.checker.check_paths(
        routes.poses,
        settings.mode,
        settings.step or None,
        times=routes.times,
        clearance=settings.clearance,
        offsets=routes.offsets,
        between=settings.between,
        start=settings.start,
    )
    return answer


def _overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    try:
        return settings.overridden(overrides) if overrides else settings
    except ValueError as error:
        raise CannotCheck(Code.BAD_REQUEST, f"bad request: {error}") from None


@functools.lru_cache(maxsize=1)
def _checker(
    scene: Scene, footprint: Shape, margin: float, tolerance: float, threads: int, budget: int
) -> Checker:
    try:
        return Checker(scene, footprint, margin, tolerance, threads, budget=budget)
    except ValueError as error:
        raise CannotCheck(Reason.TOO_FINE, str(error)) from None


def _whole_paths(
    given: Batch, heading: str, stamp: int, snapshot: Snapshot, settings: Settings
) -> tuple[Scene, Routes]:
    """With the scene on the clock of the batch's times."""
    scene, (batch, origins, tangent) = snapshot.scene, drive(given, heading)
    times, timing = (batch.times, "given") if len(batch.times) else (None, "")
    if has_movers(scene) and times is None:
        times, timing = nominal_times_of_batch(batch.poses, batch.offsets, settings), "nominal"
    elif has_movers(scene):
        start = (stamp - snapshot.now) / SECOND if stamp else 0.0
        check_times_end_soon(start + batch.times[np.isfinite(batch.times)].max(initial=0.0))
        scene = advanced(scene, start)
    return scene, Routes(batch.poses, batch.offsets, origins, times, tangent, timing)


def _is_round(footprint: Shape) -> bool:
    """About its origin, so that its yaw does not matter."""
    return not any(part.points.any() for part in footprint.parts)
