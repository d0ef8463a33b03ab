"""A recording's clearances over time, below the scene at one moment of it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..results import PathResult, Status
from ..scene import Scene
from ..shapes import Shape
from . import _draw_movers, _show_title, _subplots, drawing
from .drawing import BLUE, GREEN, ORANGE, RED, UNKNOWN, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SURROUNDINGS = 1.5
"""Metres that are shown around the robot and its plan."""


class Moment(NamedTuple):
    time: float
    title: str
    scene: Scene
    footprint: Shape
    robot: tuple[float, float, float] | None
    plan: Floats | None
    result: PathResult | None


def draw_replay(
    times: Floats, statuses: Floats, of_plan: Floats, of_robot: Floats, moment: Moment | None
) -> None:
    _, (above, below) = _subplots(2, 1, figsize=(8, 7.5), gridspec_kw={"height_ratios": [2.4, 1]})
    for gaps, color, label in [(of_plan, BLUE, "of the plan"), (of_robot, ORANGE, "of the robot")]:
        if (is_known := np.isfinite(gaps)).any():
            below.plot(times, np.where(is_known, gaps, np.nan), color=color, label=label)
    for status, color in [(Status.COLLISION, RED), (Status.UNKNOWN, UNKNOWN)]:
        # A verdict holds until the next check.
        heights, style = (statuses == status).astype(float), {"alpha": 0.3, "linewidth": 0, "step": "post"}
        below.fill_between(
            times, heights, color=color, label=status.name, transform=below.get_xaxis_transform(), **style
        )
    below.axhline(0, color="black", linewidth=0.6)
    below.set(xlabel="time in the bag (s)", ylabel="clearance (m)", xmargin=0)
    below.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=4, frameon=False)
    if moment:
        below.axvline(moment.time, color="black", linestyle=":")
        _draw_moment(above, moment)
    else:
        above.set(title="no clearance was ever found", xticks=[], yticks=[])


def _draw_moment(ax: "Axes", moment: Moment) -> None:
    _, title, scene, footprint, robot, plan, result = moment
    reach, places = np.abs(footprint.bounds).max(), [robot[:2]] if robot else []
    if result is not None and result.status != Status.UNKNOWN and plan is not None:
        ax.plot(*plan[:, :2].T, color=BLUE, linewidth=1.3, zorder=5, label="plan")
        if result.segment >= 0 and not (result.free and robot):
            color, label = (GREEN, "closest approach") if result.free else (RED, "first contact")
            drawing.draw_shape(ax, footprint.at(result.pose), color, zorder=6)
            ax.plot(*result.point, "o", color=color, markeredgecolor="white", zorder=8, label=label)
            places.append(tuple(result.point))
    if robot:
        drawing.draw_shape(ax, footprint.at(robot), ORANGE, alpha=0.6, zorder=7)
        ax.fill([], [], color=ORANGE, label="robot")
    drawing.draw_static(ax, scene, drawing.frame(ax, places, reach + _SURROUNDINGS, ratio=1.6))
    soon = result.time if result is not None and result.status == Status.COLLISION else 0.0
    _draw_movers(ax, scene, np.array([0.0, soon]), soon)
    ax.legend(loc="upper right", fontsize="small")
    _show_title(ax, title)
