"""What a check found, in the terms of the paths that were given."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ..checker import Checker
from ..core.geometry import Array
from ..engine.headings import callers_segments
from ..results import PathResult, PathResults, Reason, Status, explain
from ..scene import Scene
from ..shapes import Shape
from .faults import Code, Fault
from .paths import Paths
from .settings import Settings
from .snapshot import Snapshot
from .zones import PlacedZone

_UNPROVED = "the samples are too far apart to prove it free: lower step, or use the continuous mode"
_SHOWN = ("scene", "footprint", "poses", "settings", "robot", "zones")
_WIDTHS = {
    "fraction": 1,
    "travelled": 1,
    "time": 1,
    "clearance": 1,
    "s": 1,
    "pose": 3,
    "point": 2,
    "normal": 2,
}


class Routes(NamedTuple):
    """The poses that are checked, with every yaw spelt out."""

    poses: Array
    offsets: Array
    places: Array | None  # where each lies among the given poses, as index + fraction; None if they are those
    times: Array | None
    tangent: Array | bool
    timing: str
    assumed: str = ""  # of how the robot drives, beyond what the path says

    def place_of(self, indices: Any) -> Any:
        """For fractional indices of `poses`."""
        return (
            indices if self.places is None else np.interp(indices, np.arange(len(self.places)), self.places)
        )


class Verdict(NamedTuple):
    """The fields of PathResult.msg, and then what a picture needs. What was not reached is NaN or None."""

    stamp: int = 0
    path_stamp: int = 0
    data_age: float = math.nan
    status: Status = Status.UNKNOWN
    proved: bool = False
    reason_code: IntEnum = Reason.NONE
    reason: str = ""
    source: str = ""
    obstacle: str = ""
    segment: int = -1
    fraction: float = math.nan
    travelled: float = math.nan
    time: float = math.nan
    clearance: float = math.nan
    s: float = math.nan
    pose: tuple[float, ...] = (math.nan,) * 3
    point: tuple[float, ...] = (math.nan,) * 2
    normal: tuple[float, ...] = (math.nan,) * 2
    heading: str = ""
    timing: str = ""
    scene: Scene | None = None
    footprint: Shape | None = None
    poses: Array | None = None  # as checked: from the robot to the look-ahead
    result: PathResult | None = None  # its segment and fraction are of `poses`
    settings: Settings = Settings()
    robot: tuple[float, float, float] | None = None
    zones: tuple[PlacedZone, ...] = ()

    @property
    def free(self) -> bool:
        return self.status == Status.FREE and self.proved

    @property
    def is_idle(self) -> bool:
        """There is nothing to check, which is no fault."""
        return self.reason_code in (Code.NO_PLAN, Reason.EMPTY_PATH)

    def unknown(self, fault: Fault) -> "Verdict":
        known = {name: getattr(self, name) for name in _SHOWN}
        return Verdict(*self[:3], reason_code=fault.code, reason=str(fault), source=fault.source, **known)


def severity(verdict: Verdict | PathResult) -> tuple[int, float]:
    """Least for the soonest collision, then for what is not proved, and then for the closest approach."""
    if verdict.status == Status.COLLISION:
        return 0, verdict.time
    return (1 if verdict.status == Status.UNKNOWN else 2 + verdict.proved), verdict.clearance


@dataclass
class Answer:
    """As far as the check came. It has `results` unless it has a `fault`."""

    snapshot: Snapshot
    paths: Paths
    settings: Settings
    footprint: Shape | None = None
    poses: Array | None = None  # as given, in the global frame
    checker: Checker | None = None
    routes: Routes | None = None
    results: PathResults | None = None
    fault: Fault | None = None
    applies: Array | bool = True  # to which of the paths
    other_ways: tuple["Answer", ...] = ()  # for the robot's other bodies, and facing along unset yaws

    @property
    def ways(self) -> list["Answer"]:
        return [self, *self.other_ways]

    def worst(self) -> Verdict:
        """The verdict on a single path, wherever on it the robot may be and whichever way it faces."""
        return min((way._worst() for way in self.ways), key=severity) if self.other_ways else self._worst()

    def columns(self, count: int, with_names: bool) -> dict[str, Any]:
        """The verdicts on a batch of `count` paths, as the fields of CheckPaths.srv."""
        if fault := self.fault or self.snapshot.doubt:
            return _unknown_columns(fault, count, with_names)
        columns = self._columns(count, with_names)
        for way in self.other_ways:
            other = way._columns(count, with_names)
            (rank, figure), (its_rank, its_figure) = _severities(columns), _severities(other)
            is_worse = way.applies & ((its_rank < rank) | ((its_rank == rank) & (its_figure < figure)))
            for name in columns.keys() - {"timing"}:
                columns[name] = np.where(is_worse, np.transpose(other[name]), np.transpose(columns[name])).T
        return columns

    def _worst(self) -> Verdict:
        snapshot, routes, results = self.snapshot, self.routes, self.results
        stamps = snapshot.now, self.paths.stamp, snapshot.age
        shown: dict[str, Any] = {
            "scene": snapshot.scene,
            "footprint": self.footprint,
            "settings": self.settings,
            "robot": getattr(snapshot.robot, "pose", None),
            "zones": snapshot.world.zones,
        }
        if self.fault:
            return Verdict(*stamps, poses=self.poses, **shown).unknown(self.fault)
        assert routes is not None and results is not None
        number = min(range(len(results)), key=lambda each: severity(results[each])) if len(results) > 1 else 0
        result = results[number]
        if snapshot.doubt and result.free:
            return Verdict(*stamps, poses=self.poses, **shown).unknown(snapshot.doubt)
        first, end = routes.offsets.tolist()[number : number + 2]
        source, obstacle = snapshot.world.name(result.obstacle_index)
        segment, fraction = result.segment, result.fraction
        timing = "" if result.reason_code in (Reason.NON_FINITE, Reason.OUT_OF_RANGE) else routes.timing
        if segment >= 0 and routes.places is not None:
            located = self._located(np.array([first + segment + fraction]), np.array([0]))
            segment, fraction = (each.item() for each in located)
        return Verdict(
            *stamps,
            status=result.status,
            proved=result.proved,
            reason_code=result.reason_code,
            reason=_reason(result, obstacle, snapshot.world.is_grid(source), routes.assumed),
            source=source,
            obstacle=obstacle,
            segment=segment,
            fraction=fraction,
            travelled=result.travelled,
            time=result.time,
            clearance=result.clearance,
            s=result.s,
            pose=tuple(result.pose.tolist()),
            point=tuple(result.point.tolist()),
            normal=tuple(result.normal.tolist()),
            heading=timing and ("tangent" if routes.tangent else "given"),
            timing=timing,
            poses=routes.poses[first:end],
            result=result,
            **shown,
        )

    def _located(self, stations: Array, paths: Array) -> tuple[Array, Array]:
        assert self.routes is not None
        poses, fractions = np.divmod(self.routes.place_of(stations), 1)
        return callers_segments(poses.astype(np.int64), fractions, self.paths.batch.offsets, paths)

    def _columns(self, count: int, with_names: bool) -> dict[str, Any]:
        assert self.routes is not None and self.results is not None
        routes, results = self.routes, self.results
        columns = {name: getattr(results, name) for name in ("status", "proved", "reason_code", *_WIDTHS)}
        segment, columns["fraction"] = results.segment.copy(), results.fraction.copy()
        if routes.places is not None and (located := segment >= 0).any():
            stations = (routes.offsets[:-1] + segment + results.fraction)[located]
            segment[located], columns["fraction"][located] = self._located(stations, np.flatnonzero(located))
        if with_names:
            hits = results.obstacle_index.tolist()
            names = {index: self.snapshot.world.name(index) for index in set(hits)}
            columns["source"], columns["obstacle"] = (
                [names[index][part] for index in hits] for part in (0, 1)
            )
        tangent = np.broadcast_to(routes.tangent, count)
        return columns | {
            "free": results.free & results.proved,
            "segment": segment,
            "tangent": tangent,
            "timing": routes.timing,
        }


def _severities(columns: dict[str, Any]) -> tuple[Array, Array]:
    hits, is_free = columns["status"] == Status.COLLISION, columns["status"] == Status.FREE
    ranks = np.where(hits, 0, 1 + is_free * (1 + columns["proved"]))
    return ranks, np.where(hits, columns["segment"] + columns["fraction"], columns["clearance"])


def _reason(result: PathResult, obstacle: str, is_grid: bool, assumed: str) -> str:
    if result.status == Status.UNKNOWN:
        return result.reason
    if result.free:
        told = (
            _UNPROVED
            if not result.proved
            else "it starts in contact, and leaves it" * result.started_in_contact
        )
    else:
        told = explain(result.reason_code, obstacle)
        if is_grid:  # whose name says nothing of the place
            told += f" at ({result.point[0]:.2f}, {result.point[1]:.2f}), {result.travelled:.2f} m ahead"
    return f"{told}{'; ' * bool(told)}assuming that the robot {assumed}" if assumed else told


def _unknown_columns(fault: Fault, count: int, with_names: bool) -> dict[str, Any]:
    values = {
        "free": False,
        "proved": False,
        "tangent": False,
        "status": 0,
        "reason_code": int(fault.code),
        "segment": -1,
    }
    columns: dict[str, Any] = {name: np.full(count, value) for name, value in values.items()}
    columns |= {name: np.full(count * width, np.nan) for name, width in _WIDTHS.items()}
    names = {"source": [fault.source] * count, "obstacle": [""] * count} if with_names else {}
    return columns | names | {"reason": str(fault)}
