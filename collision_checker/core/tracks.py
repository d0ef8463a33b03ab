"""Where a mover is at a time."""

import math
from typing import NamedTuple

from .geometry import Array, Box, Record, empty_box, grown, including, record_type, store_box, unsigned
from .runtime.decorators import inline, kernel
from .tolerances import EPSILON, MAX_COORDINATE

WAYPOINT = record_type(time="f8", x="f8", y="f8", yaw="f8", vx="f8", vy="f8", omega="f8")
"""Yaws are unwrapped. The velocity holds until the next waypoint, or for ever."""

MOVER = record_type(
    first_piece="i8",
    end_piece="i8",
    first_waypoint="i8",
    end_waypoint="i8",
    since="f8",  # when it appears
    until="f8",  # and vanishes
    growth="f8",  # m/s from the first waypoint on
    reach="f8",  # radius included
    half_length="f8",  # the same along x
    half_width="f8",  # and along y
    owner="i8",
    drifts="?",  # it had the same velocity before its waypoint
)


class Tracks(NamedTuple):
    movers: Array
    waypoints: Array


class State(NamedTuple):
    x: float
    y: float
    yaw: float
    inflation: float  # metres grown


@inline
def is_present(mover: Record, time: float, time_offset: float) -> bool:
    """At a time of its own, to which `time_offset` has been added. The last digits must not hide it."""
    doubt = 4 * EPSILON * (abs(time) + abs(time_offset))
    return mover.since <= time + doubt and time - doubt <= mover.until


@inline
def waypoint_after(tracks: Tracks, mover: Record, time: float) -> int:
    low, high = mover.first_waypoint, mover.end_waypoint
    while low < high:
        middle = (low + high) >> 1
        if tracks.waypoints[unsigned(middle)].time <= time:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def state_before(tracks: Tracks, mover: Record, upcoming: int, time: float) -> State:
    """The state at a time between waypoint `upcoming` and the one before it."""
    first = tracks.waypoints[unsigned(mover.first_waypoint)]
    a = tracks.waypoints[unsigned(max(upcoming - 1, mover.first_waypoint))]
    elapsed = time - a.time if mover.drifts else max(time - a.time, 0.0)
    inflation = mover.growth * max(time - first.time, 0.0)
    return State(a.x + a.vx * elapsed, a.y + a.vy * elapsed, a.yaw + a.omega * elapsed, inflation)


@inline
def state_at(tracks: Tracks, mover: Record, time: float) -> State:
    return state_before(tracks, mover, waypoint_after(tracks, mover, time), time)


@inline
def _bounds_between(tracks: Tracks, mover: Record, start: float, end: float) -> Box:
    """Holds all that the mover covers between two times."""
    end = max(start, min(end, mover.until))
    upcoming = waypoint_after(tracks, mover, start)
    box = including(empty_box(), state_before(tracks, mover, upcoming, start))
    while upcoming < mover.end_waypoint and tracks.waypoints[upcoming].time < end:
        box = including(box, tracks.waypoints[upcoming])
        upcoming += 1
    last = state_before(tracks, mover, upcoming, end)
    return grown(including(box, last), mover.reach + last.inflation)


@inline
def _clamped(value: float) -> float:
    return min(max(value, -4 * MAX_COORDINATE), 4 * MAX_COORDINATE)


@kernel
def sweep_boxes(tracks: Tracks, start: float, end: float, padding: float, boxes: Array) -> float:
    """Write each mover's swept box; return the sum of their diagonals."""
    total = 0.0
    for index in range(len(tracks.movers)):
        box = grown(_bounds_between(tracks, tracks.movers[index], start, end), padding)
        box = Box(_clamped(box.xmin), _clamped(box.ymin), _clamped(box.xmax), _clamped(box.ymax))
        store_box(boxes[index], box)
        total += math.sqrt((box.xmax - box.xmin) ** 2 + (box.ymax - box.ymin) ** 2)
    return total
