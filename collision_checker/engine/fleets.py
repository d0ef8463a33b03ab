"""Many movers as flat arrays, on their way to the kernels."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.fleets import HALF_TURN, TIMES_FALL, TOO_FAST, find_centroids, lay_tracks
from ..core.geometry import POINT, Array, as_records
from ..core.tolerances import MAX_COORDINATE, NEXT_TO_NOTHING
from ..core.tracks import MOVER, WAYPOINT, Tracks
from .layers import MovingLayer
from .limits import MAX_BATCH_POSES, check_count
from .outlines import Outlines, cut, half_sizes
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
    rows: Array, bounds: Array, continues: bool, name_of: Callable[[int], str]
) -> tuple[Array, Array, Array]:
    """From (time, x, y, yaw) of tracks, none empty: rows of WAYPOINT; the same with each half turn made
    the other way round; and whether each track has a half turn. An error starts with `name_of` the track.
    """
    findings = np.empty(len(bounds) - 1, np.int64)

    def laid(other_way: bool) -> Array:
        waypoints = np.zeros((len(rows), len(WAYPOINT.names or ())))
        waypoints[:, :4] = rows
        lay_tracks(as_records(waypoints, WAYPOINT), bounds, continues, other_way, findings)
        track = int(findings.argmax())
        if findings[track] == TOO_FAST:
            raise ValueError(f"{name_of(track)}the last velocity must be {IN_RANGE}")
        if findings[track] == TIMES_FALL:
            row = (np.diff(rows[bounds[track] :, 0]) < NEXT_TO_NOTHING).argmax() + 1
            raise ValueError(f"{name_of(track)}times must rise, but times[{row}] does not")
        return waypoints

    waypoints, doubtful = laid(False), findings == HALF_TURN
    return waypoints, laid(True) if doubtful.any() else waypoints, doubtful


def centroids(outlines: Outlines, ring_bounds: Array) -> Array:
    """Shape i has the rings `ring_bounds[i]:ring_bounds[i + 1]`."""
    found, points = np.empty((len(ring_bounds) - 1, 2)), as_records(outlines.vertices, POINT)
    find_centroids(points, outlines.offsets, outlines.kinds, ring_bounds, as_records(found, POINT))
    return found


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
        raise ValueError(f"{name}: its velocity and track must be {IN_RANGE}, and its growth at least 0")
    outlines = outlines._replace(owners=np.searchsorted(owners, outlines.owners))
    ring_bounds = np.searchsorted(outlines.owners, np.arange(len(owners) + 1))
    drifts, counts = sizes[owners] == 0, np.maximum(sizes[owners], 1)
    bounds, rows = np.append(0, counts.cumsum()), np.zeros((counts.sum(), 4))
    tracked = np.repeat(~drifts, counts)
    rows[tracked] = tracks[_runs(track_offsets[owners], sizes[owners])]
    rows[~tracked, 1:3] = centroids(outlines, ring_bounds)[drifts]
    origins = rows[bounds[:-1], 1:]
    rows[:, 3] -= np.repeat(origins[:, 2], counts)
    waypoints, twins, doubtful = waypoints_of(rows, bounds, True, lambda i: f"{name_of(owners[i])}: ")
    waypoints[~tracked, 4:] = twists[owners[drifts]]

    # A mover with a half turn is listed again, to make it the other way round.
    listed = np.append(np.arange(len(owners)), np.flatnonzero(doubtful))
    ring_counts, ring_sizes = np.diff(ring_bounds)[listed], np.diff(outlines.offsets)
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
