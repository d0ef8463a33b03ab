"""Pictures of scenes, checked paths and pairs of shapes. Each function returns a matplotlib figure."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..checker import Checker
from ..engine.headings import apply_heading
from ..pairs import minkowski_difference
from ..picture.blocked import blocked_marks
from ..picture.marks import MOVER, Canvas, Label, Mark
from ..picture.paths import CheckedPath, caption, path_marks
from ..picture.sweeps import Body
from ..results import Status
from ..scene import Scene, movers_of
from ..shapes import as_shape
from . import drawing
from .along import Survey, Way, surveys_of
from .profile import draw_profile
from .views import View, show_legend, show_title

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["minkowski", "path", "scene"]

_CLOSE_UP, _LARGE = 3.5, 30
"""In reaches of the robot: half the width of a close-up, and the extent of a path that needs one."""


def scene(scene: Scene, *, time: float = 0.0) -> "Figure":
    """The obstacles, with movers where they are at `time`."""
    figure, ax = _subplots(figsize=(8, 6))
    shapes = (mover.at(time + ahead) for _, mover, ahead in movers_of(scene))
    movers = [shape for shape in shapes if shape is not None]
    corners = np.concatenate([drawing.static_corners(scene), *(np.reshape(m.bounds, (2, 2)) for m in movers)])
    drawing.draw_static(ax, scene, drawing.frame(ax, corners if len(corners) else [0, 0]))
    for mover in movers:
        drawing.draw_shape(ax, mover, MOVER.colour, alpha=1, zorder=MOVER.level)
    return figure


def path(
    checker: Checker,
    path: ArrayLike,
    mode: str = "continuous",
    step: float | None = None,
    heading: str = "given",
    times: ArrayLike | None = None,
    *,
    between: str = "straight",
    start: str = "blocked",
    margins: ArrayLike | None = None,
) -> "Figure":
    """Check a path as `Checker.check_path` does, and draw the answer with all that the path meets."""
    check = functools.partial(
        checker.check_path, mode=mode, step=step, clearance=True, between=between, start=start
    )
    result = check(path, heading=heading, times=times, margins=margins)
    checked = CheckedPath(
        checker.scene, checker.footprint, np.empty((0, 3)), result, result.reason, result.obstacle
    )
    if result.status == Status.UNKNOWN:
        figure = scene(checker.scene)
        show_title(figure.axes[0], *caption(checked))
        return figure

    poses, source, _ = apply_heading(np.asarray(path, dtype=np.float64), heading)
    pose_times = None if times is None else np.asarray(times, dtype=np.float64)[source]
    extra = np.zeros(len(poses)) if margins is None else np.asarray(margins, dtype=np.float64)[source]
    if result.heading == "tangent":  # its turns on the spot are now segments of their own
        result = check(poses, times=pose_times, margins=None if margins is None else extra)
    checked = checked._replace(
        poses=poses,
        result=result,
        margins=checker.margin + extra,
        arcs=between == "arc",
        step=step or 0.0,
        start_time=0.0 if pose_times is None else pose_times[0],
    )
    way = Way(poses, pose_times, extra, checked.arcs, np.arange(len(poses), dtype=np.float64))
    return _draw_path(checker, checked, way)


def minkowski(a: Any, b: Any) -> "Figure":
    """Two convex shapes, beside their difference a - b, which holds the origin exactly when they meet."""
    a, b = as_shape(a), as_shape(b)
    difference = minkowski_difference(a, b)
    figure, (left, right) = _subplots(1, 2, figsize=(9, 4.4))
    drawing.draw_pair(left, right, a, b)
    # One scale for both views, so that the arrow has one length.
    boxes = [np.reshape([a.bounds, b.bounds], (-1, 2)), np.reshape([*difference.bounds, 0, 0], (-1, 2))]
    half = np.max([np.ptp(box, axis=0) for box in boxes], axis=0) / 2
    for ax, box in zip((left, right), boxes):
        middle = (box.min(axis=0) + box.max(axis=0)) / 2
        drawing.frame(ax, [middle - half, middle + half])
    return figure


def _subplots(*grid: int, **options: Any) -> tuple["Figure", Any]:
    from matplotlib import pyplot

    return pyplot.subplots(*grid, constrained_layout={"h_pad": 0.12}, **options)  # for a title's plate


def _draw_path(checker: Checker, checked: CheckedPath, way: Way) -> "Figure":
    reach = float(np.hypot(*np.abs(np.reshape(checker.footprint.bounds, (2, 2))).max(axis=0)))
    surveys = surveys_of(checker, checked, way, reach)
    samples = np.vstack([survey.samples.poses for survey in surveys])
    found, reach = checked.encounter, reach + float(np.max(checked.margins))
    corners = np.vstack([checked.poses[:, :2], samples[:, :2], *([] if found is None else [found.point])])
    has_close_up = found is not None and np.ptp(corners, axis=0).max() > _LARGE * reach > 0

    figure, (above, below) = _subplots(
        2, 1, figsize=(11, 7.2) if has_close_up else (8, 7), gridspec_kw={"height_ratios": [3.2, 1]}
    )
    if found is not None and has_close_up:
        cells = figure.add_gridspec(2, 2, height_ratios=[3.2, 1], width_ratios=[1.4, 1])
        above.set_subplotspec(cells[0, 0])
        below.set_subplotspec(cells[1, :])
        ends = np.array([found.pose[:2], found.point])
        close_up = View(
            figure.add_subplot(cells[0, 1]), checked.scene, ends, _CLOSE_UP * reach, 1.0, inches=3.8
        )
        close_up.draw(_marks(checked, surveys, close_up.canvas))
        close_up.ax.set(title="closest approach" if found.free else "first contact", ylabel="")
        close_up.outline_in(above)
    view = View(above, checked.scene, corners, 1.5 * reach, *((1.4, 5.4) if has_close_up else (1.7, 7.0)))
    handles = view.draw(_marks(checked, surveys, view.canvas))
    show_legend(below, handles + draw_profile(below, checked, way, surveys))
    show_title(above, *caption(checked))
    return figure


def _marks(checked: CheckedPath, surveys: list[Survey], canvas: Canvas) -> Iterator[Mark | Label]:
    yield from path_marks(checked, canvas)
    body = Body(checked.footprint, canvas)
    for survey in surveys:
        yield from blocked_marks(survey.way.poses, checked.arcs, survey.blocked, body, canvas)
