"""The chart below a path's picture: its clearance, its margin and its blocked stretches."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.legs import leg_lengths, leg_turns
from ..picture.marks import AMBER, BLOCKED, BLUE, RED
from ..picture.paths import CheckedPath
from ..scene import has_movers
from .along import Survey, Way
from .drawing import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FINEST_BREAK = 1e-3  # between two bands, as a share of the axis


def draw_profile(ax: "Axes", checked: CheckedPath, path: Way, surveys: list[Survey]) -> list[Any]:
    """Returns the handles for a legend, of what the picture above does not show."""
    places, label = _axis(path, has_movers(checked.scene))

    def x_of(stations: Any) -> Floats:
        return np.asarray(np.interp(stations, path.stations, places))

    def spans(way: Way, stretches: Floats) -> Floats:
        return x_of(np.interp(stretches, np.arange(len(way.poses)), way.stations))

    for survey in surveys:
        stations, gaps = survey.curve.T
        ax.plot(x_of(stations), np.where(np.isfinite(gaps), gaps, np.nan), color=BLUE)
    stations = surveys[0].samples.stations
    margins = np.interp(stations, path.stations, np.broadcast_to(checked.margins, len(path.poses)))
    ax.plot(x_of(stations), margins, color=RED, linewidth=0.8, linestyle="--")
    if (found := checked.encounter) is not None:
        place = x_of(found.segment + found.fraction)
        ax.plot(place, found.clearance, "o", color=BLUE if found.free else RED, markeredgecolor="white")
    ax.set(xlabel=label, ylabel="clearance (m)")
    ax.margins(x=0.01, y=0.12)

    blocked = np.concatenate([spans(survey.way, survey.blocked) for survey in surveys])
    undetermined = np.concatenate([spans(survey.way, survey.undetermined) for survey in surveys])
    finest = _FINEST_BREAK * float(np.ptp(places))
    _draw_bands(ax, blocked, finest, BLOCKED.colour, BLOCKED.meaning)
    return _draw_bands(ax, undetermined, finest, AMBER, "stretches not determined")


def _axis(path: Way, among_movers: bool) -> tuple[Floats, str]:
    """Where each pose is on it. Among movers a wait matters, and that has no length."""
    if among_movers and path.times is not None and np.ptp(path.times):
        return path.times, "time (s)"
    lengths, turns = leg_lengths(path.poses, path.arcs), leg_turns(path.poses)
    if turns.any() and not lengths.any():
        return np.append(0, turns.cumsum()), "turn on the spot (rad)"
    return np.append(0, lengths.cumsum()), "distance along the path (m)"


def _draw_bands(ax: "Axes", spans: Floats, finest: float, colour: str, label: str) -> list[Any]:
    """The edge is what shows of a band with no width."""
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import to_rgba
    from matplotlib.patches import Patch

    if not len(spans):
        return []
    starts, ends = spans[np.argsort(spans[:, 0])].T
    firsts = np.flatnonzero(starts > np.append(-np.inf, np.maximum.accumulate(ends)[:-1] + finest))
    bands = zip(starts[firsts], np.maximum.reduceat(ends, firsts))
    style: dict[str, Any] = {"facecolor": to_rgba(colour, 0.25), "edgecolor": colour, "linewidth": 0.6}
    corners = [[(start, 0), (end, 0), (end, 1), (start, 1)] for start, end in bands]
    drawn = PolyCollection(corners, transform=ax.get_xaxis_transform(), label=label, **style)
    ax.add_collection(drawn, autolim=False)
    return [Patch(label=label, **style)]
