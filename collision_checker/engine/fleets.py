"""Many movers as flat arrays, on their way to the kernels."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array, as_records
from ..core.tolerances import HALF_TURN_BAND, MAX_COORDINATE, NEXT_TO_NOTHING
from ..core.tracks import MOVER, WAYPOINT, Tracks
from .layers import MovingLayer
from .limits import MAX_BATCH_POSES, check_count
from .outlines import HOLE, POLYLINE, Outlines, cut, half_sizes
from .transforms import unwrapped
from .validation import IN_RANGE


class Fleet(NamedTuple):
    """Mover i has the outlines that it owns, about its origin, and waypoints `bounds[i]:bounds[i + 1]`."""

    outlines: Outlines
    waypoints: Array  # rows of WAYPOINT
    bounds: Array
    columns: dict[str, Array]  # those of MOVER that only the caller knows


def layer_of(fleet: Fleet, movers: Sequence[object], broadphase: str) -> MovingLayer:
    geometry, boxes = cut(fleet.outlines)
    pieces, records = geometry.pieces, np.empty(len(movers), MOVER)
    bounds = np.searchsorted(pieces["owner"], np.arange(len(movers) + 1))
    records["first_piece"], records["end_piece"] = bounds[:-1], bounds[1:]
    records["first_waypoint"], records["end_waypoint"] = fleet.bounds[:-1], fleet.bounds[1:]
    records["reach"] = np.maximum.reduceat(pieces["lever_arm"] + pieces["radius"], bounds[:-1])
    records["half_length"], records["half_width"] = np.maximum.reduceat(half_sizes(boxes), bounds[:-1]).T
    for name, values in fleet.columns.items():
        records[name] = values
    return MovingLayer(geometry, Tracks(records, as_records(fleet.waypoints, WAYPOINT)), movers, broadphase)


def waypoints_of(
    times: Array, poses: Array, bounds: Array, continues: bool, name_of: Callable[[int], str]
) -> tuple[Array, Array, Array]:
    """Rows of WAYPOINT for tracks that are not empty; the same with each half turn made the other way round;
    and whether each track has a half turn. An error starts with `name_of` the track.
    """
    firsts, sizes = bounds[:-1], np.diff(bounds)
    track = np.repeat(np.arange(len(sizes)), sizes)
    legs = np.flatnonzero(track[1:] == track[:-1])
    periods, lasts = times[legs + 1] - times[legs], bounds[1:][sizes > 1] - 1
    if (periods < NEXT_TO_NOTHING).any():
        row = legs[(periods < NEXT_TO_NOTHING).argmax()] + 1
        raise ValueError(
            f"{name_of(track[row])}times must rise, but times[{row - firsts[track[row]]}] does not"
        )

    def turning(yaws: Array) -> Array:
        places, velocities = np.column_stack([poses[:, :2], yaws]), np.zeros_like(poses)
        velocities[legs] = (places[legs + 1] - places[legs]) / periods[:, None]
        if continues:
            velocities[lasts] = velocities[lasts - 1]
            if (wild := np.abs(velocities[lasts]).max(axis=1) > MAX_COORDINATE).any():
                raise ValueError(f"{name_of(track[lasts[wild][0]])}the last velocity must be {IN_RANGE}")
        return np.column_stack([times, places, velocities])

    yaws, halves = unwrapped(poses[:, 2], firsts[track]), np.zeros(len(times))
    halves[legs + 1] = np.trunc((yaws[legs + 1] - yaws[legs]) / (math.pi - HALF_TURN_BAND))
    waypoints, doubtful, flips = turning(yaws), np.logical_or.reduceat(halves != 0, firsts), halves.cumsum()
    twins = turning(yaws - math.tau * (flips - flips[firsts[track]])) if doubtful.any() else waypoints
    return waypoints, twins, doubtful


def centroids(outlines: Outlines) -> Array:
    """Of each owner's area without the radius; of its outline if it has no area, and else of its points."""
    starts, sizes, owners = outlines.offsets[:-1], np.diff(outlines.offsets), outlines.owners
    first_rings, closed = np.flatnonzero(np.diff(owners, prepend=-1)), outlines.kinds != POLYLINE
    origins = outlines.vertices[starts[first_rings]]
    a = outlines.vertices - np.repeat(origins[owners], sizes, axis=0)
    following = np.arange(1, len(a) + 1)
    following[starts + sizes - 1] = np.where(closed, starts, starts + sizes - 1)
    b = a[following]

    def moments(weights: Array, places: Array) -> Array:
        """For each ring, the total weight and its two moments."""
        return np.add.reduceat(np.column_stack([weights, weights[:, None] * places]), starts)

    areas = moments(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], (a + b) / 3)
    areas *= (np.sign(areas[:, 0]) * closed * np.where(outlines.kinds == HOLE, -1, 1))[:, None]
    rings = (areas, moments(np.hypot(*(b - a).T), (a + b) / 2), moments(np.ones(len(a)), a) / sizes[:, None])
    area, length, points = (np.add.reduceat(sums, first_rings) for sums in rings)
    sums = np.where(
        area[:, :1] > 1e-12 * length[:, :1] ** 2, area, np.where(length[:, :1] > 0, length, points)
    )
    return origins + sums[:, 1:] / sums[:, :1]


def fleet_as_placed(
    outlines: Outlines,
    twists: Array,
    growths: Array,
    tracks: Array,
    track_offsets: Array,
    name_of: Callable[[int], str],
) -> Fleet:
    """The owners of valid outlines, which stand as given at time 0 or else at the first pose of a track.

    An obstacle with rows (time, x, y, yaw) in `tracks` follows them and then continues. Any other drifts.
    """
    check_count(len(tracks), MAX_BATCH_POSES, "poses of tracks")
    sizes, owners = np.diff(track_offsets), np.unique(outlines.owners)
    faulty = ~((np.abs(twists) <= MAX_COORDINATE).all(axis=1) & (growths >= 0) & (growths <= MAX_COORDINATE))
    faulty[np.repeat(np.arange(len(sizes)), sizes)[~(np.abs(tracks) <= MAX_COORDINATE).all(axis=1)]] = True
    if faulty[owners].any():
        name = name_of(owners[faulty[owners].argmax()])
        raise ValueError(f"{name}: its motion must be {IN_RANGE}, and its growth at least 0")
    outlines = outlines._replace(owners=np.searchsorted(owners, outlines.owners))
    drifts, counts = sizes[owners] == 0, np.maximum(sizes[owners], 1)
    bounds, rows = np.append(0, counts.cumsum()), np.zeros((counts.sum(), 4))
    tracked = np.repeat(~drifts, counts)
    rows[tracked] = tracks[_runs(track_offsets[owners], sizes[owners])]
    rows[~tracked, 1:3] = centroids(outlines)[drifts]
    origins = rows[bounds[:-1], 1:]
    rows[:, 3] -= np.repeat(origins[:, 2], counts)
    waypoints, twins, doubtful = waypoints_of(
        rows[:, 0], rows[:, 1:], bounds, True, lambda i: f"{name_of(owners[i])}: "
    )
    waypoints[~tracked, 4:] = twists[owners[drifts]]

    # A mover with a half turn is listed again, to make it the other way round.
    listed = np.append(np.arange(len(owners)), np.flatnonzero(doubtful))
    ring_bounds, ring_sizes = (
        np.searchsorted(outlines.owners, np.arange(len(owners) + 1)),
        np.diff(outlines.offsets),
    )
    ring_counts = np.diff(ring_bounds)[listed]
    rings = _runs(ring_bounds[listed], ring_counts)
    vertices = outlines.vertices - np.repeat(origins[outlines.owners, :2], ring_sizes, axis=0)
    bodies = Outlines(
        vertices[_runs(outlines.offsets[rings], ring_sizes[rings])],
        np.append(0, ring_sizes[rings].cumsum()),
        outlines.kinds[rings],
        outlines.radii[rings],
        np.repeat(np.arange(len(listed)), ring_counts),
    )
    for_ever, owners = np.full(len(listed), math.inf), owners[listed]
    return Fleet(
        bodies,
        np.concatenate([waypoints, twins[np.repeat(doubtful, counts)]]),
        np.append(0, counts[listed].cumsum()),
        {
            "since": -for_ever,
            "until": for_ever,
            "growth": growths[owners],
            "drifts": drifts[listed],
            "owner": owners,
        },
    )


def _runs(starts: Array, sizes: Array) -> Array:
    """The indices of runs, one after another."""
    return np.repeat(starts + sizes - sizes.cumsum(), sizes) + np.arange(sizes.sum())
