"""A recording's clearances over time, below the scene at one moment of it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..picture.marks import AMBER, BLUE, GREEN, RED, SLATE
from ..picture.paths import CheckedPath, path_marks, robot
from ..picture.sweeps import Body
from ..results import Status
from . import _subplots
from .drawing import Floats
from .views import View, show_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SURROUNDINGS = 1.5
"""Metres that are shown around the robot and its plan."""


class Moment(NamedTuple):
    time: float
    title: str
    checked: CheckedPath
    robot: tuple[float, float, float] | None


def draw_replay(
    times: Floats, statuses: Floats, of_plan: Floats, of_robot: Floats, moment: Moment | None
) -> None:
    _, (above, below) = _subplots(2, 1, figsize=(8, 7.5), gridspec_kw={"height_ratios": [2.4, 1]})
    for gaps, color, label in [(of_plan, GREEN, "of the plan"), (of_robot, BLUE, "of the robot")]:
        if (is_known := np.isfinite(gaps)).any():
            below.plot(times, np.where(is_known, gaps, np.nan), color=color, label=label)
    for status, color in [(Status.COLLISION, RED), (Status.UNKNOWN, AMBER)]:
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
    _, title, checked, pose = moment
    found, is_blocked = checked.encounter, checked.status == Status.COLLISION
    places = [
        *([pose[:2]] if pose else []),
        *([found.point] if found is not None and (is_blocked or not pose) else []),
    ]
    view = View(
        ax, checked.scene, np.array(places), np.abs(checked.footprint.bounds).max() + _SURROUNDINGS, 1.6, 7.0
    )
    # The moment is about the robot where it stands, and not about the plan's start or its closest approach.
    left_out = ("footprint", "closest_approach") if pose else ()
    parts = [part for part in path_marks(checked, view.canvas) if part.name not in left_out]
    if pose:
        parts += robot(Body(checked.footprint, view.canvas), np.array(pose))
    ax.legend(handles=view.draw(parts), loc="upper right", fontsize="small").set_zorder(100)
    show_title(ax, RED if is_blocked else SLATE, [title])
