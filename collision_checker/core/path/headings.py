"""Yaws for paths that bring none worth using."""

import math

from ..geometry import Array, Record, length, minus, shorter_turn
from ..runtime.decorators import helper, inline, kernel
from ..tolerances import ALONG_TRAVEL, MAX_COORDINATE, MEANINGFUL_STEP, SAME_YAW
from .inspection import largest_magnitude


@inline
def _heading(path: Array, segment: int, anchor: int) -> float:
    """A segment's direction. Steps too short for one add up from `anchor`; NaN until they are enough."""
    move = minus(path[segment + 1], path[segment])
    if length(move) < MEANINGFUL_STEP:
        move = minus(path[segment + 1], path[anchor])
    return math.atan2(move.y, move.x) if length(move) >= MEANINGFUL_STEP else math.nan


@helper
def _looks_unset(path: Array, ahead: float) -> bool:
    """One yaw throughout, but for the goal's, though it does not always travel in the direction `ahead`."""
    anchor, along_travel = 0, True
    for segment in range(len(path) - 1):
        if abs(shorter_turn(path[0].yaw, path[segment].yaw)) > SAME_YAW:
            return False
        heading = _heading(path, segment, anchor)
        if not math.isnan(heading):
            anchor = segment + 1
            along_travel &= abs(shorter_turn(ahead, heading)) <= ALONG_TRAVEL
    return not along_travel


@inline
def _slides(path: Array) -> bool:
    """Whether much of it has one yaw to the bit, and there it moves sideways."""
    early, middle, late = path[len(path) // 3].yaw, path[len(path) // 2].yaw, path[2 * len(path) // 3].yaw
    if early != middle != late != early:
        return False
    yaw = early if early == late else middle
    cosine, sine = math.cos(yaw), math.sin(yaw)
    for segment in range(len(path) - 1):
        if path[segment].yaw == yaw == path[segment + 1].yaw:
            move = minus(path[segment + 1], path[segment])
            aside, along = abs(move.y * cosine - move.x * sine), abs(move.x * cosine + move.y * sine)
            if aside > max(along / 2, MEANINGFUL_STEP):
                return True
    return False


@kernel
def find_unset_yaws(given: Array, offsets: Array, found: Array, missed_by_auto: Array) -> None:
    """As for `auto`, but also in a path of just two poses, or with a few yaws set; not in a straight reverse.

    With a yaw of zero, that cannot be told from a path to the west whose yaws nobody set.
    """
    for number in range(len(found)):
        path = given[offsets[number] : offsets[number + 1]]
        is_unset = False
        if len(path) > 1 and abs(shorter_turn(path[0].yaw, path[1].yaw)) <= SAME_YAW:
            yaw = path[0].yaw
            may_reverse = abs(shorter_turn(yaw, path[-1].yaw)) <= SAME_YAW < abs(shorter_turn(0.0, yaw))
            reverses = may_reverse and not _looks_unset(path, yaw + math.pi)
            is_unset = not reverses and _looks_unset(path, yaw)
        found[number] = is_unset or (len(path) > 2 and _slides(path))
        missed_by_auto[number] = found[number] and (len(path) == 2 or not is_unset)


@inline
def _append(pose: Record, yaw: float, origin: int, poses: Array, origins: Array, count: int) -> int:
    poses[count].x, poses[count].y, poses[count].yaw, origins[count] = pose.x, pose.y, yaw, origin
    return count + 1


@inline
def _drive_tangent(path: Array, first: int, poses: Array, origins: Array, count: int) -> int:
    yaw = path[0].yaw
    for segment in range(len(path) - 1):
        if not math.isnan(_heading(path, segment, 0)):
            yaw = _heading(path, segment, 0)
            break
    anchor = 0
    for index in range(len(path)):
        count = _append(path[index], yaw, first + index, poses, origins, count)
        heading = _heading(path, index, anchor) if index + 1 < len(path) else math.nan
        if not math.isnan(heading):
            if heading != yaw:
                count = _append(path[index], heading, first + index, poses, origins, count)
            yaw, anchor = heading, index + 1
    return count


@kernel
def face_along_travel(
    given: Array,
    offsets: Array,
    always: Array,
    auto: bool,
    poses: Array,
    origins: Array,
    ends: Array,
    used: Array,
) -> None:
    """Write each path with its turns on the spot spelt out, and the given pose that each new one is at.

    A path is tangent if `always` says so or, with `auto`, if its yaws look unset. Needs twice the room.
    """
    count = 0
    for number in range(len(offsets) - 1):
        first = offsets[number]
        path = given[first : offsets[number + 1]]
        sound = len(path) > 0 and largest_magnitude(path) <= MAX_COORDINATE
        used[number] = always[number] or (
            auto and sound and len(path) > 2 and _looks_unset(path, path[0].yaw)
        )
        if used[number] and sound:
            count = _drive_tangent(path, first, poses, origins, count)
            if not always[number]:
                count = _append(path[-1], path[-1].yaw, first + len(path) - 1, poses, origins, count)
        else:
            for index in range(len(path)):
                count = _append(path[index], path[index].yaw, first + index, poses, origins, count)
        ends[number] = count
