"""What a checked path meets on its whole way: its blocked stretches, and its clearance."""

from typing import NamedTuple

import numpy as np

from ..checker import Checker
from ..core.tolerances import HALF_TURN_BAND
from ..engine.legs import leg_lengths, leg_turns
from ..picture.paths import CheckedPath
from ..picture.sweeps import poses_at
from ..scene import has_movers
from .drawing import Floats

_SAMPLES = 1500
_LEAST_DIP = 2e-3  # [m] A path's clearance may be 1 mm low.


class Way(NamedTuple):
    """A path with no half turn, so that it has one pose at each station."""

    poses: Floats
    times: Floats | None
    margins: Floats  # beyond the checker's
    arcs: bool
    stations: Floats  # of each pose, on the checked path

    def at(self, stations: Floats) -> "Way":
        def between_poses(values: Floats) -> Floats:
            return np.interp(stations, np.arange(len(self.poses)), values)

        # Interpolation may round a time to less than the one before.
        times = None if self.times is None else np.maximum.accumulate(between_poses(self.times))
        poses = poses_at(self.poses, stations, self.arcs)
        return Way(poses, times, between_poses(self.margins), self.arcs, between_poses(self.stations))

    @property
    def between(self) -> str:
        return "arc" if self.arcs else "straight"


class Survey(NamedTuple):
    way: Way
    blocked: Floats  # rows of two stations on the way
    undetermined: Floats
    samples: Way
    curve: Floats  # rows of a station on the checked path, and the gap there


def surveys_of(checker: Checker, checked: CheckedPath, given: Way, reach: float) -> list[Survey]:
    """Two if the path has a half turn, which is checked both ways round."""
    surveys = []
    for way in _ways_round(given):
        stations = _even_stations(way, reach, has_movers(checker.scene))
        samples = way.at(stations)
        curve = _curve(checker, way, stations, samples)
        surveys.append(Survey(way, *_stretches(checker, checked, way), samples, curve))
    return surveys


def _ways_round(path: Way) -> list[Way]:
    halves = np.flatnonzero(leg_turns(path.poses) >= np.pi - HALF_TURN_BAND)
    if not len(halves):
        return [path]
    left = path.at(np.insert(path.stations, halves + 1, halves + 0.5))
    right = left.poses.copy()
    # A half turn goes left, so that of the reversed path is the other one.
    middles = poses_at(path.poses[::-1], path.stations[-1] - halves - 0.5, path.arcs)
    right[halves + 1 + np.arange(len(halves))] = middles
    return [left, left._replace(poses=right)]


def _stretches(checker: Checker, checked: CheckedPath, way: Way) -> tuple[Floats, Floats]:
    """Those that are blocked, and those that could not be determined."""
    result = checked.result
    assert result is not None
    if result.free and (result.proved or result.started_in_contact):
        return np.empty((0, 2)), np.empty((0, 2))
    margins = way.margins if way.margins.any() else None
    found = checker.blocked_stretches(way.poses, way.times, between=way.between, margins=margins)
    rows, is_known = np.column_stack([found.start, found.end]), found.obstacle_index >= 0
    if result.started_in_contact:  # Up to the verdict's contact, the robot was allowed to be near.
        contact = np.interp(result.segment + result.fraction, way.stations, np.arange(len(way.poses)))
        is_later = rows[:, 1] >= contact
        rows, is_known = np.maximum(rows[is_later], contact), is_known[is_later]
    return rows[is_known], rows[~is_known]


def _even_stations(way: Way, reach: float, among_movers: bool) -> Floats:
    """At even steps of the footprint's motion."""
    motion = np.append(0, np.cumsum(leg_lengths(way.poses, way.arcs) + reach * leg_turns(way.poses)))
    progress = motion / (motion[-1] or 1)
    if way.times is not None and among_movers:  # While the robot waits, they do not.
        progress += (way.times - way.times[0]) / (np.ptp(way.times) or 1)
    steps = np.linspace(0, progress[-1], _SAMPLES if progress[-1] else 1)
    return np.interp(steps, progress, np.arange(len(way.poses)))


def _curve(checker: Checker, way: Way, stations: Floats, samples: Way) -> Floats:
    """The signed gap at each sample, and the least between two samples where that is below both."""
    gaps = checker.clearance(samples.poses, samples.times)
    curve = np.column_stack([samples.stations, gaps])
    if len(stations) < 2:
        return curve
    # One path between each two samples. `clearance_along` searches each segment, which is slow among movers.
    cuts = np.sort(np.concatenate([stations, stations[1:-1], np.arange(len(way.poses))]))
    offsets = np.concatenate([[0], np.searchsorted(cuts, stations[1:-1], "right") - 1, [len(cuts)]])
    parts, touching = way.at(cuts), Checker(checker.scene, checker.footprint, tolerance=checker.tolerance)
    found = touching.check_paths(
        parts.poses, times=parts.times, clearance=True, offsets=offsets, between=way.between
    )
    floors = np.minimum(gaps[:-1], gaps[1:]) - _LEAST_DIP
    dips = np.flatnonzero(~(found.clearance >= floors))  # NaN leaves a break in the curve
    rows = offsets[dips] + np.maximum(found.segment[dips] + np.nan_to_num(found.fraction[dips]), 0)
    places = np.interp(rows, np.arange(len(cuts)), parts.stations)
    return np.insert(curve, dips + 1, np.column_stack([places, found.clearance[dips]]), axis=0)
