"""From a path and a view of the world to a verdict."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.geometry import Array
from ..engine.headings import apply_heading, yaws_look_unset
from ..engine.validation import first_out_of_range
from ..msg import PathResult as ResultMessage
from ..results import PathResult, Reason, explain
from ..shapes import Shape
from .clock import as_stamp
from .plan import Plan
from .refusal import Refusal
from .route import Route, restate, stretch_ahead
from .settings import Settings
from .sources.base import AS_SET, Strictness
from .timing import nominal_times, on_schedule, read_schedule
from .verdict import Verdict
from .world import View, World

_UNPROVED = "the samples are too far apart to prove it free: lower step, or use the continuous mode"
_NOWHERE = (math.nan, math.nan, math.nan)


def judge(
    world: World,
    plan: Plan,
    settings: Settings,
    overrides: Mapping[str, Any],
    strictness: Strictness = AS_SET,
) -> Verdict:
    """Never raises: whatever goes wrong is an UNKNOWN that says so."""
    message = blank_result(world, plan)
    view = footprint = poses = None
    try:
        view = world.view(strictness)
        message.header.stamp, message.data_age = as_stamp(view.now), view.age
        settings = overridden(settings, overrides)
        footprint = world.footprint(settings, view.now)
        try:
            poses = plan.poses(world.frames, view.now)
        finally:
            # A fault of the sources comes first, so that it is reported even while there is no plan.
            checker = view.checker(footprint, settings)
        route, times = _prepare(world, poses, plan.path.stamps, settings, view.now, message)
        if message.heading == "given":
            _warn_of_unset_yaws(world, poses, footprint)
        step = settings.step or None
        result = checker.check_path(route.poses, settings.mode, step, "given", times, settings.clearance)
        _describe(message, result, view, route.places, len(poses))
        return Verdict(message, view.scene, footprint, route.poses, result, route.places, times)
    except Exception as error:
        refuse(message, as_refusal(world, error))
        return Verdict(message, view.scene if view else None, footprint, poses)


def overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    try:
        return settings.overridden(dict(overrides)) if overrides else settings
    except ValueError as error:
        raise Refusal(ResultMessage.REASON_BAD_REQUEST, f"bad request: {error}") from None


def as_refusal(world: World, error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    world.log.exception("a check")
    return Refusal(ResultMessage.REASON_INTERNAL_ERROR, f"internal error: {error!r}")


def blank_result(world: World, plan: Plan) -> ResultMessage:
    message = ResultMessage()
    message.header.stamp, message.header.frame_id = as_stamp(world.clock.now()), world.frames.global_frame
    message.path_stamp, message.data_age = as_stamp(plan.stamp), math.nan
    return message


def refuse(message: ResultMessage, refusal: Refusal) -> None:
    message.status, message.free, message.proved = ResultMessage.UNKNOWN, False, False
    message.reason_code, message.reason, message.source = refusal.code, str(refusal), refusal.source
    message.segment, message.obstacle = -1, ""
    message.fraction = message.travelled = message.time = message.clearance = message.s = math.nan
    _set_spot(message, _NOWHERE, _NOWHERE[:2], _NOWHERE[:2])


def _warn_of_unset_yaws(world: World, poses: Array, footprint: Shape) -> None:
    is_round = len(footprint.parts[0].points) == 1
    if not is_round and yaws_look_unset(poses):
        text = "the path's yaws look unset, so the robot is checked moving sideways: consider heading: auto"
        world.log.warn("unset yaws", text, 60.0)


def _prepare(
    world: World, poses: Array, stamps: Array, settings: Settings, now: int, message: ResultMessage
) -> tuple[Route, Array]:
    """The poses and times to check. Notes in `message` where their yaws and times came from."""
    if len(poses) == 0 or first_out_of_range(poses) is not None:
        # The library says what is wrong with it.
        return Route(poses, np.arange(len(poses))), np.zeros(len(poses))
    driven, sources, message.heading = apply_heading(poses, settings.heading)
    route = Route(driven, sources)
    if settings.from_robot or settings.lookahead:
        robot = world.robot_pose(settings, now) if settings.from_robot else None
        route = stretch_ahead(route, robot, settings.lookahead)
    schedule = read_schedule(poses, stamps, now)
    message.timing = "nominal" if schedule is None else "stamps"
    if schedule is None:
        return route, nominal_times(route.poses, settings)
    return on_schedule(route, schedule, settings)


def _describe(message: ResultMessage, result: PathResult, view: View, places: Array, count: int) -> None:
    message.status, message.reason_code = int(result.status), int(result.reason_code)
    message.proved, message.free = result.proved, result.free and result.proved
    message.source, message.obstacle = view.name(result.obstacle_index)
    message.reason = _UNPROVED if result.free and not result.proved else result.reason
    if result.reason_code == Reason.OBSTACLE:
        message.reason = explain(Reason.OBSTACLE, message.obstacle)
    message.segment, message.fraction = result.segment, result.fraction
    if result.segment >= 0:
        segment, fraction = restate(places, result.segment + result.fraction, max(count - 2, 0))
        message.segment, message.fraction = int(segment), float(fraction)
    message.travelled, message.time = result.travelled, result.time
    message.clearance, message.s = result.clearance, result.s
    _set_spot(message, result.pose.tolist(), result.point.tolist(), result.normal.tolist())


def _set_spot(message: ResultMessage, pose: Any, point: Any, normal: Any) -> None:
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y, yaw = pose
    orientation.z, orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    message.point.x, message.point.y = point
    message.normal.x, message.normal.y = normal
