"""Which movers meet each other."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .core.broadphase.entries import PAIR_MASK, PAIR_SHIFT
from .core.codes import Reason
from .core.geometry import BOX, Array
from .core.path.casts import CONTACT, Search
from .core.path.conflicts import meeting_times
from .core.scratch import make_scratch
from .core.tracks import sweep_boxes
from .engine.layers import MovingLayer
from .engine.limits import MAX_OBSTACLES, budget_for
from .engine.validation import as_amount, as_list, as_time
from .movers import Mover, moving_layer
from .overlaps import SweepAndPrune
from .results import explain

_TOLERANCE = 1e-4
"""Metres, as a Checker's by default."""

_SIZES_PER_WINDOW = 4.0
"""How far the average mover travels in a window of time. Shorter windows cost more sweeps than they save."""

_MAX_WINDOWS = 256


@dataclass(frozen=True, eq=False)
class Conflicts:
    """A row for each pair that meets: their indices, a < b, and when they first do."""

    a: Array
    b: Array
    time: Array

    def __len__(self) -> int:
        return len(self.time)


def find_conflicts(movers: Iterable[Mover], horizon: float | None = None, margin: float = 0.0) -> Conflicts:
    """Every pair of movers that come within `margin` by the time `horizon`, by default the tracks' end.

    The search starts with the earliest track.
    """
    fleet, margin = as_list(movers, "movers", MAX_OBSTACLES), as_amount(margin, "margin")
    for index, mover in enumerate(fleet):
        if not isinstance(mover, Mover):
            raise ValueError(f"movers[{index}] does not move: make it with moving() or drifting()")
    if not fleet:
        return Conflicts(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    layer = moving_layer(fleet, range(len(fleet)), "auto")
    codes, times = map(np.concatenate, zip(*_meetings(layer, *_period(layer, horizon), margin)))
    # A mover with a half turn is in the layer twice.
    owners = layer.tracks.movers["owner"]
    a, b = np.sort([owners[codes >> PAIR_SHIFT], owners[codes & PAIR_MASK]], axis=0)
    order = np.lexsort((times, b, a))
    order = order[(a != b)[order]]
    firsts = order[np.diff(a[order] << PAIR_SHIFT | b[order], prepend=-1) != 0]
    return Conflicts(a[firsts], b[firsts], times[firsts])


def _period(layer: MovingLayer, horizon: float | None) -> tuple[float, float]:
    times, movers = layer.tracks.waypoints["time"], layer.tracks.movers
    if horizon is None:
        last = layer.tracks.waypoints[movers["end_waypoint"] - 1]
        if (movers["drifts"] | (last["vx"] != 0) | (last["vy"] != 0) | (last["omega"] != 0)).any():
            raise ValueError(
                "a mover that drifts or continues never stops: pass horizon=, the time to stop at"
            )
        return float(times.min()), float(times.max())
    start, end = float(times.min()), as_time(horizon, "horizon")
    if end < start:
        raise ValueError(
            f"horizon is a time, not a duration, and {end} is before the first track starts at {start}"
        )
    return start, end


def _meetings(layer: MovingLayer, start: float, end: float, margin: float) -> Iterable[tuple[Array, Array]]:
    """The codes of the pairs that meet, and their times, for each window of time in turn."""
    tracks, search = layer.tracks, Search(CONTACT, margin, _TOLERANCE, 0.0, 0.0)
    boxes, padding = np.empty(len(tracks.movers), BOX), (margin + _TOLERANCE) / 2
    standing, swept = (sweep_boxes(tracks, start, until, padding, boxes) for until in (start, end))
    windows = min(max(math.ceil((swept / standing - 1) / _SIZES_PER_WINDOW), 1), _MAX_WINDOWS)

    sweep = SweepAndPrune()
    scratch = make_scratch(len(layer.geometry.pieces), layer.longest_track)
    scratch.effort[0].work = budget_for(len(tracks.waypoints))
    edges = np.linspace(start, end, windows + 1).tolist()
    for opens, closes in itertools.pairwise(edges):
        sweep_boxes(tracks, opens, closes, padding, boxes)
        pairs = sweep._pair_codes(boxes, "auto")
        times = np.empty(len(pairs))
        meeting_times(layer.geometry, tracks, pairs, (opens, closes), search, scratch, times)
        if scratch.effort[0].fault:
            raise RuntimeError(explain(Reason(scratch.effort[0].fault)))
        yield pairs[times < np.inf], times[times < np.inf]
