"""How the robot is taken to drive one path: its headings, where it joins it and stops, and when."""

import itertools
import math

import numpy as np

from ..core.geometry import Array
from ..engine.batches import Batch
from ..engine.headings import drive, yaws_look_unset
from ..engine.validation import first_out_of_range
from ..scene import has_movers
from .paths import Paths
from .route import Route, pulling_away, stretches_ahead
from .settings import Settings
from .snapshot import Snapshot, require
from .timing import nominal_times, on_schedule, read_schedule
from .verdict import Routes
from .world import has_no_yaw

_STEPS_PER_WINDOW = 8

_ANY_YAW = 3.14
"""Radians. Users write this for a goal checker that never asks for a turn."""


def routes_along(
    given: Batch, heading: str, paths: Paths, snapshot: Snapshot, settings: Settings, pulls_away: bool = False
) -> Routes:
    """One for each place on the path where the robot may be. `given` is in the global frame."""
    poses, stamps = given.poses, paths.stamps
    assert stamps is not None
    tolerance = settings.xy_goal_tolerance - settings.goal_overshoot
    is_whole = not (settings.from_robot or settings.lookahead or tolerance > 0)
    if is_whole and heading == "given" and len(poses) and stamps[-1] <= stamps[0]:
        return Routes(poses, given.offsets, None, nominal_times(poses, settings), False, "nominal")
    if len(poses) == 0 or first_out_of_range(poses) is not None:
        # The library says what is wrong with it.
        return Routes(poses, given.offsets, None, np.zeros(len(poses)), False, "")
    turns_at_goal = paths.ends_at_goal and heading != "tangent" and settings.yaw_goal_tolerance < _ANY_YAW
    route, is_tangent = _with_headings(given, heading, turns_at_goal, settings)
    assumed = [f"faces along {settings.heading_window:g} m of the path"] * bool(
        is_tangent and settings.heading_window
    )

    goal = _goal_of(paths, poses, tolerance) if tolerance > 0 else None
    if goal is not None:
        route = _stopping_short(route, goal, tolerance, turns_at_goal)
        assumed.append(f"stops within {tolerance:g} m of the goal" + " and turns there" * turns_at_goal)
    stretches = [route]
    if settings.from_robot or settings.lookahead:
        robot = np.array(require(snapshot.robot).pose) if settings.from_robot else None
        stretches = stretches_ahead(route, robot, settings.lookahead, has_movers(snapshot.scene))
        if goal is not None and robot is not None and math.dist(robot[:2], goal[:2]) <= tolerance:
            # It drives no further, unless the path is a round trip that has yet to start.
            turned = (*robot[:2], goal[2] if turns_at_goal else robot[2])
            stretches = [other for other in stretches if _distances(other, goal).max() > 2 * tolerance]
            stretches.append(Route(np.array([robot, turned, turned]), np.full(3, len(poses) - 1.0)))
    if pulls_away:
        distance, is_round = settings.heading_window / 2, has_no_yaw(snapshot.bodies(settings))
        stretches = [pulling_away(each, distance, settings.pull_away_angle, is_round) for each in stretches]
        assumed.insert(0, f"pulls away for {distance:g} m before it turns onto the path")

    if schedule := read_schedule(poses, stamps, snapshot.now):
        stretches, times = map(list, zip(*(on_schedule(route, schedule, settings) for route in stretches)))
    else:
        times = [nominal_times(route.poses, settings) for route in stretches]
    times = [seconds[route.only_timed :] for seconds, route in zip(times, stretches)]
    return Routes(
        np.concatenate([route.poses[route.only_timed :] for route in stretches]),
        np.array([0, *itertools.accumulate(map(len, times))]),
        np.concatenate([route.places[route.only_timed :] for route in stretches]),
        np.concatenate(times),
        is_tangent,
        "stamps" if schedule else "nominal",
        ", and ".join(assumed),
    )


def _with_headings(given: Batch, heading: str, turns_at_goal: bool, settings: Settings) -> tuple[Route, bool]:
    """Every yaw and turn spelt out; and whether they follow from the direction of travel."""
    poses, is_arc = given.poses, settings.between == "arc"
    if heading == "auto" and (settings.heading_window or not turns_at_goal):
        heading = "tangent" if yaws_look_unset(_without_waypoint_yaws(poses)) else "given"
    if heading == "tangent" and settings.heading_window:
        route = _facing_along(poses, settings.heading_window)
        return _turning_to(route, poses[-1, 2]) if turns_at_goal else route, True
    batch, origins, tangent = drive(given, heading)
    if origins is None:
        return Route(poses, np.arange(len(poses), dtype=np.float64), is_arc), False
    return Route(batch.poses, origins, is_arc), bool(np.any(tangent))


def _without_waypoint_yaws(poses: Array) -> Array:
    """In a plan through several poses, NavFn sets the yaw of each, and no others."""
    plain, yaws = poses.copy(), poses[:, 2]
    is_lone = (yaws[:-4] == yaws[1:-3]) & (yaws[1:-3] == yaws[3:-1]) & (yaws[3:-1] == yaws[4:])
    plain[2:-2, 2] = np.where(is_lone, yaws[4:], yaws[2:-2])
    return plain


def _facing_along(poses: Array, window: float) -> Route:
    """Along the chord of so much of the path, as a controller does. A grid planner's steps zigzag."""
    lengths = np.hypot(*np.diff(poses[:, :2], axis=0).T)
    route = Route(poses * (1, 1, 0), np.arange(len(poses))).divided(
        1 + lengths // (window / _STEPS_PER_WINDOW)
    )
    points = route.poses[:, 0] + 1j * route.poses[:, 1]
    along = np.append(0.0, np.abs(np.diff(points)).cumsum())
    behind = np.clip(along - window / 2, 0.0, max(along[-1] - window, 0.0))
    chords = np.interp(behind + window, along, points) - np.interp(behind, along, points)
    route.poses[:, 2] = np.angle(chords) if along[-1] else poses[0, 2]
    return route


def _goal_of(paths: Paths, poses: Array, tolerance: float) -> Array | None:
    """The goal at which the path ends, if the robot stops short of one."""
    goals = [poses[-1]] if paths.ends_at_goal else paths.goals
    return next((goal for goal in goals if math.dist(goal[:2], poses[-1, :2]) <= tolerance), None)


def _stopping_short(route: Route, goal: Array, tolerance: float, turns: bool) -> Route:
    """Up to where it comes within the tolerance for good."""
    end, outside = 0.0, np.flatnonzero(_distances(route, goal) > tolerance)
    if len(outside):
        last = min(int(outside[-1]), len(route.poses) - 2)
        start, step = route.poses[last, :2] - goal[:2], route.poses[last + 1, :2] - route.poses[last, :2]
        square, onward = step @ step, -(start @ step)
        entry = onward - math.sqrt(max(onward**2 - square * (start @ start - tolerance**2), 0.0))
        end = last + (min(max(entry / square, 0.0), 1.0) if square else 1.0)
    short = route.between(0.0, end)
    return _turning_to(short, goal[2]) if turns else short


def _turning_to(route: Route, yaw: float) -> Route:
    poses = np.vstack([route.poses, (*route.poses[-1, :2], yaw)])
    return route._replace(poses=poses, places=np.append(route.places, route.places[-1]))


def _distances(route: Route, goal: Array) -> Array:
    return np.hypot(route.poses[:, 0] - goal[0], route.poses[:, 1] - goal[1])
