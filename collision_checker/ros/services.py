"""Each service's request as a question to the monitor, and its answer as the response."""

import array
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..monitor.faults import log
from ..monitor.nav2 import validity
from ..monitor.paths import Paths, path_of, read_batch, read_path, unreadable
from ..monitor.sources.layers import AS_SET, Strictness
from ..monitor.verdict import Answer
from ..results import Status
from .diagnostics import summary
from .messages import as_stamp, convert_path, nanoseconds, result_message
from .raw_requests import RawRequest

_ARRAY_CODES = {"sequence<uint8>": "B", "sequence<int32>": "i", "sequence<double>": "d"}


class Question(NamedTuple):
    request: Any
    paths: Paths
    overrides: dict[str, Any]
    strictness: Strictness = AS_SET


class Service(NamedTuple):
    type: str
    ask: Callable[[Any], Question]
    respond: Callable[[Answer, Any, Any], None]  # with the request and the response
    patience: float = math.inf  # seconds, after which its callers are known to have given up


def _with_path(taken: Any) -> tuple[Any, Paths]:
    if isinstance(taken, RawRequest):
        return taken.request, read_path(taken.path)
    try:
        return taken, path_of(convert_path(taken.path))
    except ValueError as error:
        return taken, unreadable(nanoseconds(taken.path.header.stamp), error)


def _overrides(request: Any) -> dict[str, Any]:
    """Each sequence of at most one value that is filled."""
    fields = request.get_fields_and_field_types()
    names = (name for name, kind in fields.items() if kind.endswith(", 1>"))
    return {name: getattr(request, name)[0] for name in names if len(getattr(request, name))}


def _frame(answer: Answer) -> str:
    return answer.settings.global_frame.lstrip("/")


def _ask_path(taken: Any) -> Question:
    request, path = _with_path(taken)
    return Question(request, path, _overrides(request))


def _respond_to_path(answer: Answer, request: Any, response: Any) -> None:
    response.result = result_message(answer.worst(), _frame(answer))


def _ask_batch(request: Any) -> Question:
    arrays = (
        np.frombuffer(field, field.typecode) for field in (request.poses, request.offsets, request.times)
    )
    paths = read_batch(nanoseconds(request.header.stamp), request.header.frame_id, *arrays)
    return Question(request, paths, _overrides(request) | {"clearance": request.clearance})


def _respond_to_batch(answer: Answer, request: Any, response: Any) -> None:
    response.header.stamp, response.header.frame_id = as_stamp(answer.snapshot.now), _frame(answer)
    response.data_age, types = answer.snapshot.age, response.get_fields_and_field_types()
    for name, values in answer.columns(max(len(request.offsets) - 1, 0), request.names).items():
        if code := _ARRAY_CODES.get(types[name]):
            # rclpy copies an `array.array` whole, and anything else number by number.
            values = array.array(code, values.astype(code, copy=False).tobytes())
        setattr(response, name, values.tolist() if isinstance(values, np.ndarray) else values)


def _ask_validity(taken: Any) -> Question:
    """The request has the fields of whichever distribution is installed."""
    request, path = _with_path(taken)
    overrides: dict[str, Any] = {"clearance": False}
    if getattr(request, "footprint", "").strip("[] "):
        overrides["footprint"] = request.footprint
    if getattr(request, "max_lookahead_distance", 0.0) > 0:
        overrides["lookahead"] = min(request.max_lookahead_distance, 1e9)
    threshold = validity.occupancy_of(getattr(request, "max_cost", validity.LETHAL))
    strictness = Strictness(threshold, getattr(request, "consider_unknown_as_obstacle", False))
    return Question(request, path, overrides, strictness)


def _respond_to_validity(answer: Answer, request: Any, response: Any) -> None:
    verdict = answer.worst()
    response.is_valid = verdict.free
    if hasattr(response, "success"):
        response.success = verdict.status != Status.UNKNOWN
    if verdict.status == Status.COLLISION:
        indices = {int(validity.pose_at_or_after(verdict.segment + verdict.fraction))}
        if not getattr(request, "stop_at_first_collision", False):
            indices.update(*map(validity.blocked_poses, answer.ways))
        response.invalid_pose_indices = sorted(indices)
    if not verdict.free:
        log.info("is_path_valid: %s", summary(verdict))  # the response has no room for a reason


SERVICES = {
    "~/check_path": Service("collision_checker/srv/CheckPath", _ask_path, _respond_to_path),
    "~/check_paths": Service("collision_checker/srv/CheckPaths", _ask_batch, _respond_to_batch),
    "is_path_valid": Service(
        "nav2_msgs/srv/IsPathValid", _ask_validity, _respond_to_validity, validity.PATIENCE
    ),
}
