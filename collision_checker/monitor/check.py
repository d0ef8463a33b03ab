"""The one check, behind the plan's verdict and every service."""

import functools
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from ..checker import Checker
from ..core.geometry import Array
from ..engine.batches import Batch
from ..engine.headings import drive, yaws_look_unset
from ..results import Reason
from ..scene import Scene, advanced, has_movers
from ..shapes import Shape
from .clock import SECOND
from .driving import routes_along
from .faults import CannotCheck, Code, fault_of, log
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
            answer.settings = settings = _overridden(snapshot.settings, overrides)
            answer.footprint = footprint = snapshot.footprint(settings)
            try:
                batch = require(paths.fault or paths.batch)
                answer.poses = require(snapshot.path_transform).poses(batch.poses)
            finally:
                # A fault of the sources comes first, so that it is reported even while there is no plan.
                scene = require(snapshot.fault or snapshot.scene)
            batch = batch._replace(poses=answer.poses)
            if paths.stamps is None:
                scene, routes = _whole_paths(batch, paths.stamp, scene, snapshot.now, settings)
            else:
                routes = routes_along(batch, paths, snapshot, settings)
                _warn_of_unset_yaws(batch.poses, routes, footprint)
            limits = settings.margin, settings.tolerance, settings.threads, settings.budget
            answer.checker, answer.routes = _checker(scene, footprint, *limits), routes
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
    except Exception as error:
        answer.fault = fault_of(error, "a check")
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
    given: Batch, stamp: int, scene: Scene, now: int, settings: Settings
) -> tuple[Scene, Routes]:
    """With the scene on the clock of the batch's times."""
    batch, origins, tangent = drive(given, settings.heading)
    times, timing = (batch.times, "given") if len(batch.times) else (None, "")
    if has_movers(scene) and times is None:
        times, timing = nominal_times_of_batch(batch.poses, batch.offsets, settings), "nominal"
    elif has_movers(scene):
        start = (stamp - now) / SECOND if stamp else 0.0
        check_times_end_soon(start + batch.times[np.isfinite(batch.times)].max(initial=0.0))
        scene = advanced(scene, start)
    return scene, Routes(batch.poses, batch.offsets, origins, times, tangent, timing)


def _warn_of_unset_yaws(poses: Array, routes: Routes, footprint: Shape) -> None:
    is_round = len(footprint.parts[0].points) == 1
    if not (is_round or routes.tangent) and yaws_look_unset(poses):
        log.warning(
            "the path's yaws look unset, so the robot is checked moving sideways: consider heading: auto"
        )
