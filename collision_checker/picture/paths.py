"""A checked path: what is proved, what is not, and where it meets or nears an obstacle."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import Array
from ..engine.legs import leg_lengths, leg_turns
from ..engine.limits import MAX_COORDINATE
from ..results import PathResult, Reason, Status, explain
from ..scene import Scene, has_movers
from ..shapes import Shape
from . import marks
from .labels import Labeller
from .marks import Canvas, Ink, Label, Mark, chain, ring
from .obstacles import moving_obstacles, still_obstacle_hit
from .sweeps import Body, hatched, poses_at

_MOST_SAMPLES, _MOST_LINE_POINTS = 200, 1000


class CheckedPath(NamedTuple):
    scene: Scene
    footprint: Shape
    poses: Array  # with every yaw spelt out
    result: PathResult | None  # its segment and fraction are of `poses`
    reason: str  # for UNKNOWN
    obstacle: Any  # by the name that the user knows
    margins: Array | float = 0.0
    arcs: bool = False
    step: float = 0.0  # of the sampled mode
    start_time: float = 0.0

    @property
    def status(self) -> Status:
        return Status.UNKNOWN if self.result is None else self.result.status

    @property
    def encounter(self) -> PathResult | None:
        """The result, if it has a first contact or a closest approach."""
        found = self.result
        is_located = found is not None and found.status != Status.UNKNOWN and found.segment >= 0
        return found if is_located else None

    @property
    def margin_there(self) -> float:
        found = self.encounter
        if found is None or np.ndim(self.margins) == 0:
            return float(np.max(self.margins))
        return float(np.interp(found.segment + found.fraction, np.arange(len(self.poses)), self.margins))

    def drawable(self) -> Array:
        """Rows of x, y, yaw and margin. Only an UNKNOWN path has any that must be left out."""
        rows = np.column_stack([self.poses, np.broadcast_to(self.margins, len(self.poses))])
        return rows[(np.abs(rows) <= MAX_COORDINATE).all(axis=1)]


def caption(checked: CheckedPath) -> tuple[str, list[str]]:
    """A colour, and the verdict in words."""
    result, found = checked.result, checked.encounter
    if result is None or result.status == Status.UNKNOWN:
        return marks.AMBER, ["UNKNOWN", checked.reason]
    if result.free and not result.proved:
        return marks.AMBER, ["NOT PROVED", "free only at the samples"]
    if result.free:
        passes = (
            [f"passes {found.clearance:.2f} m from {_other(checked, found)}"] if found is not None else []
        )
        return marks.GREEN, ["FREE", *(["it leaves a contact"] if result.started_in_contact else passes)]
    when = f" and {result.time - checked.start_time:.1f} s" if has_movers(checked.scene) else ""
    what = explain(result.reason_code)
    if result.reason_code == Reason.OBSTACLE:
        near = f"within {checked.margin_there:.2f} m of" if result.clearance >= 0.005 else "hits"
        what = f"{near} {_other(checked, result)}"
    where = f"in {result.travelled:.2f} m{when}" if when or result.travelled >= 0.005 else "on the spot"
    return marks.RED, [f"COLLISION {where}", what]


def path_marks(
    checked: CheckedPath, canvas: Canvas, verdict: tuple[str, list[str]] | None = None
) -> Iterator[Mark | Label]:
    """All but the still obstacles. `verdict` is a caption to show at the path's start."""
    body, path, found = Body(checked.footprint, canvas), checked.drawable(), checked.encounter
    hit = found.obstacle_index if found is not None and not found.free else -1
    moment = math.nan if found is None else found.time
    movers = list(moving_obstacles(checked.scene, canvas, checked.start_time, moment, hit))
    yield from movers
    if len(path):
        yield from _stretches(checked, path, body, canvas)
        yield from robot(body, path[0])

    labeller = Labeller(canvas, _busy_points(path, found))
    # The least gap at a sample says nothing of the path.
    if found is not None and found.proved and np.isfinite([found.point, found.normal]).all():
        apart = body.reach + checked.margin_there
        other = list(still_obstacle_hit(checked.scene, found.obstacle_index, found.point, canvas))
        for mark in (other or movers)[-1:]:
            labeller.keep_clear(mark.points)
        if found.free:
            yield from _closest_approach(found, body, canvas)
            words = [f"{found.clearance:.2f} m"]
            yield from labeller.label("closest_approach", marks.BLUE, words, found.point, apart / 2, 0.8)
        else:
            yield from (*other, *_contact(checked, found, body, canvas))
            words = [_other(checked, found).strip("'")]
            yield from labeller.label("contact", marks.RED, words, found.point, apart + canvas.letter, 0.8)
    if verdict:
        anchor = path[0, :2] if len(path) else canvas.focus
        parts = labeller.label("verdict", *verdict, anchor, body.reach + np.max(checked.margins))
        yield from (part for part in parts if len(path) or isinstance(part, Label))


def robot(body: Body, pose: Array) -> Iterator[Mark]:
    yield Mark("footprint", marks.ROBOT, body.area(pose))
    yield Mark("footprint", marks.ROBOT, body.outlines(pose[None]))
    yield Mark("footprint", marks.HEADING, body.arrow(pose))


def _other(checked: CheckedPath, found: PathResult) -> str:
    names = {Reason.UNKNOWN_CELL: "unknown cells", Reason.OUTSIDE_MAP: "the map's edge"}
    name = checked.obstacle
    return names.get(found.reason_code, f"'{name}'" if isinstance(name, str) else f"obstacle {name}")


def _stretches(checked: CheckedPath, path: Array, body: Body, canvas: Canvas) -> Iterator[Mark]:
    """A sweep that is too long for the canvas ends early, so each is drawn from the end that matters."""
    result, before, end = checked.result, path, len(path) - 1.0
    if result is None or result.status == Status.UNKNOWN:
        yield from _unproved(marks.UNCHECKED, path, checked.arcs, body, canvas)
        return
    is_sampled, is_proved = not math.isnan(result.s), result.proved
    if result.status == Status.COLLISION:
        end, contact = result.segment + result.fraction, (*result.pose, checked.margin_there)
        before, is_proved = np.vstack([contact, path[result.segment :: -1]]), not is_sampled
        after = np.vstack([contact, path[result.segment + 1 :]])
        yield from _unproved(marks.BEYOND, after, checked.arcs, body, canvas)
        if end == 0:
            return
    if is_proved:
        poses = body.key_poses(before, checked.arcs)
        if poses[:, 3].any():
            yield Mark("margin", marks.MARGIN, body.sweep(poses, poses[:, 3]))
        yield Mark("sweep", marks.PROVED, body.sweep(poses))
        yield Mark("path", marks.PROVED_LINE, _line(before, poses))
    else:
        yield from _unproved(marks.UNCHECKED, before, checked.arcs, body, canvas)
        yield Mark("samples", marks.SAMPLE, body.outlines(_samples(checked, path, body.reach, end)))


def _unproved(ink: Ink, path: Array, arcs: bool, body: Body, canvas: Canvas) -> Iterator[Mark]:
    poses = body.key_poses(path, arcs)
    yield Mark("unproved", ink, hatched(body.sweep(poses), canvas))
    yield Mark("path", marks.UNPROVED_LINE, _line(path, poses))


def _line(path: Array, key_poses: Array) -> Array:
    """The way of the robot's origin, to the path's end even where the sweep stops short of it."""
    points = key_poses if math.dist(key_poses[-1, :2], path[-1, :2]) < 1e-3 else path
    kept = np.linspace(0, len(points) - 1, min(len(points), _MOST_LINE_POINTS)).round().astype(np.int64)
    segments = chain(points[kept, :2])
    return segments[(segments[:, 0] != segments[:, 1]).any(axis=1)]


def _samples(checked: CheckedPath, path: Array, reach: float, end: float) -> Array:
    """Those that were free, evenly thinned if they are many. They are spaced as core/path has it."""
    motions = leg_lengths(path[:, :3], checked.arcs) + reach * leg_turns(path[:, :3])
    totals = np.append(0, np.maximum(np.ceil(motions / (checked.step or math.inf)), 1).cumsum())
    last = round(np.interp(end, np.arange(len(path)), totals)) - (checked.status == Status.COLLISION)
    numbers = np.linspace(0, max(last, 0), min(max(last, 0) + 1, _MOST_SAMPLES)).round()
    return poses_at(path, np.interp(numbers, totals, np.arange(len(path))), checked.arcs)


def _contact(checked: CheckedPath, found: PathResult, body: Body, canvas: Canvas) -> Iterator[Mark]:
    pose, on_robot = found.pose, found.point - max(found.clearance, 0) * found.normal
    yield Mark("contact", marks.GHOST, body.area(pose))
    yield Mark("contact", marks.GHOST_EDGE, body.outlines(pose[None]))
    yield Mark("contact", marks.GHOST_EDGE, body.arrow(pose))
    if checked.margin_there:
        yield Mark("contact", marks.GHOST_MARGIN, body.outlines(pose[None], checked.margin_there))
    yield Mark("contact", marks.CONTACT, body.outline_near(pose, on_robot))
    yield from ring("contact", found.point, canvas)


def _closest_approach(found: PathResult, body: Body, canvas: Canvas) -> Iterator[Mark]:
    ends = np.array([found.point - found.clearance * found.normal, found.point])
    ticks = ends[:, None] + np.outer((-1, 1), found.normal[::-1] * (1, -1)) * canvas.letter / 4
    yield Mark("closest_approach", marks.GHOST, body.area(found.pose))
    yield Mark("closest_approach", marks.GHOST_EDGE, body.outlines(found.pose[None]))
    yield Mark("closest_approach", marks.GHOST_EDGE, body.arrow(found.pose))
    yield Mark("closest_approach", marks.GAP, np.concatenate([ends[None], ticks]))


def _busy_points(path: Array, found: PathResult | None) -> Array:
    points = np.empty((0, 2))
    if len(path):
        travelled = np.append(0, leg_lengths(path[:, :3], False).cumsum())
        steps = np.linspace(0, travelled[-1], 100)
        points = np.column_stack([np.interp(steps, travelled, path[:, axis]) for axis in (0, 1)])
    return points if found is None else np.vstack([points, *[found.point, found.pose[:2]] * 50])
