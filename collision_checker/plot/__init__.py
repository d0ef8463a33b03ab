"""Pictures of scenes, checked paths and pairs of shapes. Each function returns a matplotlib figure."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..checker import Checker
from ..core.geometry import POSE, as_records
from ..core.motion import place_along
from ..engine.headings import apply_heading
from ..engine.text import plain
from ..engine.transforms import unwrapped
from ..pairs import minkowski_difference
from ..results import PathResult, Status
from ..scene import Scene, movers_of
from ..shapes import Shape, as_shape
from . import drawing
from .drawing import BLUE, GREEN, ORANGE, RED, SWEPT, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["minkowski", "path", "scene"]

_PROFILE_SAMPLES = 1500
_MAX_OUTLINES = 60


def scene(scene: Scene, *, time: float = 0.0) -> "Figure":
    """The obstacles, with movers where they are at `time`."""
    figure, ax = _subplots(figsize=(8, 6))
    movers = _movers_at(scene, time)
    corners = np.concatenate([drawing.static_corners(scene), *(np.reshape(m.bounds, (2, 2)) for m in movers)])
    drawing.draw_static(ax, scene, drawing.frame(ax, corners if len(corners) else [0, 0]))
    for mover in movers:
        drawing.draw_shape(ax, mover, ORANGE)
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
    """Check a path as `Checker.check_path` does, and draw the answer above its clearance along the way."""
    result = checker.check_path(
        path, mode, step, heading, times, True, between=between, start=start, margins=margins
    )
    if result.status == Status.UNKNOWN:
        figure = scene(checker.scene)
        _set_title(figure.axes[0], result)
        return figure

    poses, source, _ = apply_heading(np.asarray(path, dtype=np.float64), heading)
    pose_times = np.zeros(len(poses)) if times is None else np.asarray(times, dtype=np.float64)[source]
    reach = float(np.hypot(*np.abs(np.reshape(checker.footprint.bounds, (2, 2))).max(axis=0)))
    samples, travelled, stations = _sample(poses, pose_times, reach, between == "arc")
    pose_margins = np.zeros(len(poses)) if margins is None else np.asarray(margins, dtype=np.float64)[source]
    sample_times, extra = (
        np.interp(stations, np.arange(len(poses)), each) for each in (pose_times, pose_margins)
    )
    line = (samples if between == "arc" else poses)[:, :2]

    figure, (above, below) = _subplots(2, 1, figsize=(8, 7), gridspec_kw={"height_ratios": [3.2, 1]})
    corners = line if result.segment < 0 else np.vstack([line, result.point])
    drawing.draw_static(above, checker.scene, drawing.frame(above, corners, 1.5 * reach, ratio=1.7))
    _draw_sweep(above, checker.footprint, samples, reach)
    above.plot(
        *line.T,
        color=BLUE,
        linewidth=1.3,
        marker="o",
        markevery=[0],
        zorder=5,
        label="path, from its start",
    )
    _draw_movers(
        above, checker.scene, sample_times, sample_times[0] if math.isnan(result.time) else result.time
    )
    if times is None:
        gaps = checker.clearance(samples)
    else:
        gaps = checker.check_paths(samples[:, None], times=sample_times[:, None], clearance=True).clearance
    _draw_profile(below, travelled, gaps, checker.margin + extra)
    if result.segment >= 0:
        _draw_answer(above, below, checker.footprint, result, reach)
    _set_title(above, result)
    handles, labels = above.get_legend_handles_labels()
    below.legend(
        handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncol=len(labels), frameon=False
    )
    return figure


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

    return pyplot.subplots(*grid, constrained_layout=True, **options)


def _sample(poses: Floats, times: Floats, reach: float, arcs: bool) -> tuple[Floats, Floats, Floats]:
    """Poses at even steps of the footprint's motion, with the distance travelled and the station of each."""
    chords, turns = np.hypot(*np.diff(poses[:, :2], axis=0).T), np.abs(np.diff(unwrapped(poses[:, 2])))
    travelled = np.append(0, np.cumsum(chords / np.sinc(arcs * turns / math.tau)))
    motion = travelled + reach * np.append(0, np.cumsum(turns))
    # While the robot waits, movers do not.
    progress = motion / (motion[-1] or 1) + (times - times[0]) / (np.ptp(times) or 1)
    steps = np.linspace(0, progress[-1], _PROFILE_SAMPLES if progress[-1] else 1)
    stations, samples = np.interp(steps, progress, np.arange(len(poses))), np.empty((len(steps), 3))
    place_along(as_records(np.vstack([poses, poses[-1]]), POSE), arcs, stations, as_records(samples, POSE))
    samples[:, 2] = unwrapped(samples[:, 2])
    return samples, np.interp(steps, progress, travelled), stations


def _draw_sweep(ax: "Axes", footprint: Shape, samples: Floats, reach: float) -> None:
    paths = drawing.shape_paths(footprint)
    placed = [[path.transformed(drawing.placement(pose)) for path in paths] for pose in samples]
    drawing.draw_paths(ax, [path for stamp in placed for path in stamp], SWEPT, zorder=1)
    moves = np.hypot(*np.diff(samples[:, :2], axis=0).T) + reach * np.abs(np.diff(samples[:, 2]))
    count = 2 + int(min(_MAX_OUTLINES, moves.sum() / (2 * reach or math.inf)))
    outlines = [path for index in np.linspace(0, len(placed) - 1, count) for path in placed[round(index)]]
    drawing.draw_paths(ax, outlines, BLUE, facecolor="none", linewidth=0.5, alpha=0.5, zorder=3)
    ax.fill([], [], color=SWEPT, label="swept footprint")


def _movers_at(scene: Scene, time: float) -> list[Shape]:
    shapes = (mover.at(time + ahead) for _, mover, ahead in movers_of(scene))
    return [shape for shape in shapes if shape is not None]


def _draw_movers(ax: "Axes", scene: Scene, times: Floats, moment: float) -> None:
    for time in np.linspace(times[0], times[-1], 9):
        for shape in _movers_at(scene, time):
            drawing.draw_shape(ax, shape, ORANGE, alpha=0.05, linewidth=0.4)
    for shape in _movers_at(scene, moment):
        drawing.draw_shape(ax, shape, ORANGE, alpha=0.7)


def _draw_profile(ax: "Axes", travelled: Floats, gaps: Floats, margin: Floats) -> None:
    gaps = np.where(np.isfinite(gaps), gaps, np.nan)
    ax.plot(travelled, gaps, color=BLUE)
    ax.fill_between(
        travelled, gaps, margin, where=(gaps <= margin).tolist(), color=RED, alpha=0.3, linewidth=0
    )
    ax.plot(travelled, margin, color=RED, linewidth=0.8, linestyle="--")
    ax.set(xlabel="distance along the path (m)", ylabel="clearance (m)")
    ax.margins(x=0.01, y=0.12)


def _draw_answer(above: "Axes", below: "Axes", footprint: Shape, result: PathResult, reach: float) -> None:
    color, label = (GREEN, "closest approach") if result.free else (RED, "first contact")
    drawing.draw_shape(above, footprint.at(result.pose), color, zorder=6)
    if result.free:
        ends = np.array([result.point - result.clearance * result.normal, result.point])
        above.plot(*ends.T, color=color, zorder=7)
    else:
        drawing.draw_arrow(above, result.point, result.point + reach * result.normal, color)
    dot: dict[str, Any] = {"color": color, "markeredgecolor": "white", "zorder": 8}
    above.plot(*result.point, "o", label=label, **dot)
    below.plot(result.travelled, result.clearance, "o", **dot)


def _set_title(ax: "Axes", result: PathResult) -> None:
    title = result.status.name
    if not result.free:
        title += f": {result.reason}"
    elif not result.proved:
        title += " at the samples, not proved"
    if result.segment >= 0:
        title += f": {result.clearance:.3f} m from obstacle {result.obstacle!r}" if result.free else ""
        title += f" after {result.travelled:.2f} m" + (
            "" if math.isnan(result.time) else f", at {result.time:.2f} s"
        )
    _show_title(ax, title)


def _show_title(ax: "Axes", title: str) -> None:
    # A pair of dollar signs in an id would be read as a formula.
    ax.set_title(plain(title)[:110].replace("$", r"\$"), usetex=False)
