"""What a path check found."""

import functools
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .core.codes import FREE, Reason, Status
from .core.geometry import Array
from .engine.frozen import Frozen, read_only
from .engine.limits import MAX_COORDINATE, MAX_PATH_POSES

__all__ = ["PathResult", "PathResults", "Reason", "Status"]

_STATUSES, _REASONS = tuple(Status), {reason.value: reason for reason in Reason}

_EXPLANATIONS = {
    Reason.NONE: "",
    Reason.OBSTACLE: "hits obstacle {obstacle!r}",
    Reason.UNKNOWN_CELL: "hits unknown cells of the map",
    Reason.OUTSIDE_MAP: "reaches outside the map",
    Reason.EMPTY_PATH: "the path is empty",
    Reason.NON_FINITE: "the path has a non-finite pose (NaN or infinite)",
    Reason.OUT_OF_RANGE: f"the path has a pose out of range, past {MAX_COORDINATE:g}",
    Reason.TOO_FINE: "the tolerance or step is too fine for float64 at these coordinates",
    Reason.BAD_TIMES: f"times must be finite, within {MAX_COORDINATE:g} s, and never decrease",
    Reason.TOO_LARGE: f"the path has over {MAX_PATH_POSES:,} poses, or samples at this step: past the limit",
    Reason.BUDGET: "the budget of work ran out: raise it, or use a coarser tolerance or step",
    Reason.SOLVER: "the solver reached its cap without an answer",
}


def explain(reason: Reason, obstacle: Any = None) -> str:
    return _EXPLANATIONS[reason].format(obstacle=obstacle)


def _no_truth(_: object) -> NoReturn:
    raise TypeError("a result has no truth value, as COLLISION would be true: use result.free")


@dataclass(frozen=True, eq=False)
class PathResult:
    """The verdict on one path.

    `segment` to `normal` locate the first contact of a blocked path, or the closest approach of a free one
    whose clearance was asked for. What was not computed is NaN, -1 or None.
    """

    status: Status
    proved: bool  # False for UNKNOWN, and for a sampled FREE whose samples are too far apart
    reason: str
    reason_code: Reason
    segment: int
    fraction: float
    travelled: float
    time: float
    pose: Array
    obstacle: Any
    obstacle_index: int
    point: Array  # on the obstacle
    normal: Array  # from the robot to the obstacle
    clearance: float
    s: float  # sampled mode: the farthest that a point of the footprint moved between samples
    heading: str
    started_in_contact: bool  # with start="leave": something was within the margin at the first pose

    @property
    def free(self) -> bool:
        return self.status is _STATUSES[FREE]

    __bool__ = _no_truth

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Most callers read only the verdict, so the other fields are filled in when first needed."""
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"a PathResult has no attribute {name!r}")
            vars(self).update(_fields_of(*self._unread))
            return vars(self)[name]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def result_of(
    answer: tuple[Any, ...], id_of: Callable[[int], Any], tangent: bool = False, fault: str = ""
) -> PathResult:
    """From the fields of a RESULT."""
    result = object.__new__(PathResult)
    fields = result.__dict__
    fields["status"], fields["_unread"] = _STATUSES[answer[0]], (answer, id_of, tangent, fault)
    return result


def _fields_of(
    answer: tuple[Any, ...], id_of: Callable[[int], Any], tangent: bool, fault: str
) -> dict[str, Any]:
    _, code, proved, started_in_contact, index, clearance, s, segment, fraction, travelled, time = answer[:11]
    obstacle, places = id_of(index), np.array(answer[11:])
    return {
        "proved": proved,
        "reason": fault or explain(code, obstacle),
        "reason_code": _REASONS[code],
        "segment": segment,
        "fraction": fraction,
        "travelled": travelled,
        "time": time,
        "pose": places[:3],
        "obstacle": obstacle,
        "obstacle_index": index,
        "point": places[3:5],
        "normal": places[5:],
        "clearance": clearance,
        "s": s,
        "heading": "tangent" if tangent else "given",
        "started_in_contact": started_in_contact,
    }


class _Column:
    """One field of all the results, or several side by side. `cached_property` takes as long as 25 paths."""

    def __init__(self, *fields: str) -> None:
        self._selected = fields

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, results: "PathResults", owner: type | None = None) -> Array:
        if results is None:
            return self
        records, fields = results._records, self._selected
        column = (
            records[fields[0]].copy() if len(fields) == 1 else np.column_stack([records[f] for f in fields])
        )
        vars(results)[self._name] = read_only(column)
        return column


class PathResults(Frozen):
    """The fields of `PathResult` as read-only arrays, a row for each path. `results[i]` is one path's."""

    _records: Array
    _tangent: Array | bool
    _faults: Mapping[int, str]
    _id_of: Callable[[int], Any]

    def __init__(
        self, records: Array, tangent: Array | bool, faults: Mapping[int, str], id_of: Callable[[int], Any]
    ) -> None:
        # One call in place of four of Frozen.__setattr__.
        vars(self).update(_records=records, _tangent=tangent, _faults=faults, _id_of=id_of)

    def __reduce__(self) -> Any:
        return PathResults, (self._records, self._tangent, self._faults, self._id_of)

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[PathResult]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> PathResult:
        number = range(len(self))[operator.index(index)]
        tangent = self._tangent if isinstance(self._tangent, bool) else self._tangent[number]
        return result_of(self._records.item(number), self._id_of, tangent, self._faults.get(number, ""))

    def __repr__(self) -> str:
        counts = np.bincount(self.status, minlength=len(Status))
        return f"<PathResults: {', '.join(f'{counts[status.value]} {status.name}' for status in Status)}>"

    __bool__ = _no_truth

    status = _Column("status")
    proved = _Column("proved")
    reason_code = _Column("reason")
    segment = _Column("segment")
    fraction = _Column("fraction")
    travelled = _Column("travelled")
    time = _Column("time")
    pose = _Column("x", "y", "yaw")
    obstacle_index = _Column("obstacle")
    point = _Column("point_x", "point_y")
    normal = _Column("normal_x", "normal_y")
    clearance = _Column("clearance")
    s = _Column("s")
    started_in_contact = _Column("started_in_contact")

    @property
    def free(self) -> Array:
        return read_only(self._records["status"] == FREE)

    @functools.cached_property
    def obstacle(self) -> Array:
        return read_only(object_array([self._id_of(index) for index in self.obstacle_index.tolist()]))

    @functools.cached_property
    def reason(self) -> Array:
        rows = enumerate(zip(self.reason_code.tolist(), self.obstacle))
        return read_only(object_array([self._faults.get(number) or explain(*row) for number, row in rows]))

    @functools.cached_property
    def heading(self) -> Array:
        return read_only(np.where(np.broadcast_to(self._tangent, len(self)), "tangent", "given"))


def object_array(items: list[Any]) -> Array:
    """Unlike `np.array`, this leaves ids that are tuples or strings as they are."""
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array
