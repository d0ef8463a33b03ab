"""The check_paths service: flat arrays in, flat arrays out."""

import array
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.geometry import Array
from ..engine.batches import Batch, many_paths
from ..engine.headings import drive
from ..msg import PathResult
from ..results import PathResults
from ..scene import advanced, has_movers
from .clock import FARTHEST_SCHEDULE, MOST_AHEAD, SECOND, as_stamp, nanoseconds
from .judge import as_refusal, overridden
from .refusal import Refusal
from .route import restate
from .settings import Settings
from .timing import nominal_times_of_batch
from .world import View, World

_FLOAT_WIDTHS = {"travelled": 1, "time": 1, "clearance": 1, "s": 1, "pose": 3, "point": 2, "normal": 2}


def answer_batch(
    world: World, settings: Settings, overrides: Mapping[str, Any], request: Any, response: Any
) -> None:
    """Never raises: whatever goes wrong makes every path UNKNOWN."""
    response.header.stamp, response.header.frame_id = as_stamp(world.clock.now()), world.frames.global_frame
    response.data_age = math.nan
    try:
        view = world.view()
        response.header.stamp, response.data_age = as_stamp(view.now), view.age
        _check(world, view, overridden(settings, overrides), request, response)
    except Exception as error:
        _refuse(response, as_refusal(world, error), max(len(request.offsets) - 1, 0), request.names)


def read_batch(poses: Any, offsets: Any, times: Any) -> Batch:
    """A request's arrays, checked against each other."""
    try:
        if len(poses) % 3:
            raise ValueError(f"poses must hold x, y and yaw for each pose, not {len(poses)} numbers")
        table = np.frombuffer(poses, np.float64).reshape(-1, 3)
        clock = np.frombuffer(times, np.float64) if len(times) else None
        return many_paths(table, clock, np.frombuffer(offsets, np.uint32))
    except ValueError as error:
        raise Refusal(PathResult.REASON_BAD_REQUEST, f"bad request: {error}") from None


def _check(world: World, view: View, settings: Settings, request: Any, response: Any) -> None:
    given, stamp = (
        read_batch(request.poses, request.offsets, request.times),
        nanoseconds(request.header.stamp),
    )
    if len(given.times) and has_movers(view.scene):
        start = (stamp - view.now) / SECOND if stamp else 0.0
        _check_clock(start + given.times[np.isfinite(given.times)].max(initial=0.0))
        view = view._replace(scene=advanced(view.scene, start))
    checker = view.checker(world.footprint(settings, view.now), settings)
    if transform := world.frames.transform_of_path(request.header.frame_id, stamp, view.now)[0]:
        given = given._replace(poses=transform.poses(given.poses))

    batch, sources, tangent = drive(given, settings.heading)
    times = None
    if len(batch.times):
        times, response.timing = batch.times, "given"
    elif has_movers(view.scene):
        times, response.timing = nominal_times_of_batch(batch.poses, batch.offsets, settings), "nominal"
    step = settings.step or None
    results = checker.check_paths(
        batch.poses, settings.mode, step, "given", times, request.clearance, offsets=batch.offsets
    )

    segment, fraction = results.segment, results.fraction
    if sources is not None and (located := segment >= 0).any():
        firsts, ends = given.offsets[:-1][located], given.offsets[1:][located]
        indices = (batch.offsets[:-1] + segment + fraction)[located]
        flat, fraction[located] = restate(sources, indices, np.maximum(ends - 2, firsts))
        segment[located] = flat - firsts
    _fill(response, results, segment, fraction)
    response.tangent = np.broadcast_to(tangent, len(results)).tolist()
    if request.names:
        hits = results.obstacle_index.tolist()
        names = {index: view.name(index) for index in set(hits)}
        response.source, response.obstacle = ([names[index][part] for index in hits] for part in (0, 1))


def _check_clock(end: float) -> None:
    """Times on another clock would be checked when no moving obstacle is near any more."""
    if not -MOST_AHEAD / SECOND <= end <= FARTHEST_SCHEDULE:
        reason = (
            f"the times end {end:+.1f} s from now: they count from the request's stamp; check use_sim_time"
        )
        raise Refusal(PathResult.REASON_CLOCK, reason)


def _packed(code: str, values: Array) -> "array.array[Any]":
    """rclpy copies an `array.array` whole, and anything else number by number."""
    return array.array(code, values.astype(code, copy=False).tobytes())


def _fill(response: Any, results: PathResults, segment: Array, fraction: Array) -> None:
    response.free, response.proved = (results.free & results.proved).tolist(), results.proved.tolist()
    response.status, response.reason_code = _packed("B", results.status), _packed("B", results.reason_code)
    response.segment, response.fraction = _packed("i", segment), _packed("d", fraction)
    for field in _FLOAT_WIDTHS:
        setattr(response, field, _packed("d", getattr(results, field)))


def _refuse(response: Any, refusal: Refusal, count: int, names: bool) -> None:
    response.reason, response.timing = str(refusal), ""
    response.free = response.proved = response.tangent = [False] * count
    response.status = _packed("B", np.full(count, PathResult.UNKNOWN))
    response.reason_code = _packed("B", np.full(count, refusal.code))
    response.segment = _packed("i", np.full(count, -1))
    for field, width in {"fraction": 1, **_FLOAT_WIDTHS}.items():
        setattr(response, field, _packed("d", np.full(count * width, np.nan)))
    if names:
        response.source, response.obstacle = [refusal.source] * count, [""] * count
