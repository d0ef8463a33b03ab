"""What the answers should be, from Shapely and numpy alone. It shares no code or method with the core.

Shapely measures a gap at a pose. Over a motion, shapes that start apart come closest where a vertex of one
is nearest to a side of the other. Seen from that side the vertex follows a curve, which stays within
acceleration / 8 of its chord, so chords are split until they settle the least gap.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely

UNKNOWN, FREE, COLLISION = range(3)

PRECISION = 1e-7
"""Metres by which a least gap may be overstated."""

TOUCHING = 3e-13
"""Metres. The precision next to the margin, where it decides the verdict."""

INSTANT = 1e-12
"""Seconds, or segments. The moment at which a mover appears or vanishes is rounded as a station."""


@dataclass(eq=False)
class Region:
    """A ring filled by the non-zero rule (or an open chain), less its holes, grown by a radius."""

    points: np.ndarray
    holes: tuple = ()
    radius: float = 0.0
    closed: bool = True

    def __post_init__(self):
        self.points = np.array(self.points, float)
        self.holes = tuple(np.array(hole, float) for hole in self.holes)

    @cached_property
    def rings(self):
        return [np.vstack([ring, ring[:1]]) if self.closed else ring for ring in (self.points, *self.holes)]

    @cached_property
    def vertices(self):
        return np.unique(_complex(np.vstack(self.rings)))

    @cached_property
    def sides(self):
        """Starts and ends. A lone point is one side of no length."""
        starts = _complex(np.vstack([ring[:-1] for ring in self.rings]))
        ends = _complex(np.vstack([ring[1:] for ring in self.rings]))
        long = starts != ends
        return (starts[long], ends[long]) if long.any() else (self.vertices, self.vertices)

    @cached_property
    def core(self):
        """The Shapely geometry before it is grown."""
        if len(self.vertices) == 1:
            return shapely.Point(self.points[0])
        if not self.closed or len(self.points) < 3:
            return shapely.LineString(self.points)
        plain = shapely.Polygon(self.points, self.holes)
        if plain.is_valid:
            return plain
        outline = shapely.MultiLineString(self.rings)
        faces = shapely.get_parts(shapely.polygonize([shapely.union_all(outline)]))
        return shapely.GeometryCollection([outline, *filter(self._fills, faces)])

    def _fills(self, face):
        inside = complex(*face.representative_point().coords[0])
        spokes = [_complex(ring) - inside for ring in self.rings]
        outer, *holes = (abs(np.angle(spoke[1:] * spoke[:-1].conj()).sum()) > np.pi for spoke in spokes)
        return outer and not any(holes)

    def at(self, poses):
        """The core at each of (N, 3) poses."""
        placed = _complex(poses)[:, None] + np.exp(1j * poses[:, 2:]) * self._coordinates
        return shapely.set_coordinates(np.full(len(poses), self.core), _real(placed.ravel()))

    @cached_property
    def _coordinates(self):
        return _complex(shapely.get_coordinates(self.core))


@dataclass(eq=False)
class Track:
    """A region on its way through timed poses. It widens from the first on."""

    region: Region
    times: np.ndarray = (0.0,)
    poses: np.ndarray = ((0.0, 0.0, 0.0),)
    after: str = "stay"
    growth: float = 0.0
    before: str = "stay"

    def __post_init__(self):
        self.times, self.poses = np.array(self.times, float), np.array(self.poses, float)

    @property
    def since(self):
        return self.times[0] if self.before == "absent" else -np.inf

    @property
    def until(self):
        return self.times[-1] if self.after == "vanish" else np.inf

    def poses_at(self, times):
        columns = np.array([*self.poses.T[:2], np.unwrap(self.poses[:, 2])])
        poses = np.stack([np.interp(times, self.times, column) for column in columns], axis=-1)
        if self.after == "continue" and len(self.times) > 1:
            velocity = (columns[:, -1] - columns[:, -2]) / (self.times[-1] - self.times[-2])
            poses += np.maximum(times - self.times[-1], 0)[..., None] * velocity
        return poses

    def radii_at(self, times):
        return self.region.radius + self.growth * np.maximum(times - self.times[0], 0)


def gaps_at(footprint, obstacles, poses, times=0.0):
    """The gap at each of (N, 3) poses to the nearest Region or Track; 0 where they overlap."""
    poses = np.array(poses, float).reshape(-1, 3)
    times, robots = np.broadcast_to(times, len(poses)), footprint.at(poses)
    least = np.full(len(poses), np.inf)
    for obstacle in obstacles:
        track = as_track(obstacle)
        cores = track.region.at(track.poses_at(times)) if track is obstacle else obstacle.core
        gaps = shapely.distance(robots, cores) - footprint.radius - track.radii_at(times)
        least = np.minimum(
            least, np.where((track.since - INSTANT <= times) & (times <= track.until + INSTANT), gaps, np.inf)
        )
    return np.maximum(least, 0)


def least_gaps(footprint, obstacles, paths, times=None, until=np.inf, margin=0.0, arcs=False, margins=None):
    """The least gap along each of (P, N, 3) paths, up to its station (segment + fraction) in `until`.

    `margins`, one for each of the N poses, are taken off the gap.
    """
    paths, times = as_paths(paths, times)
    until = np.broadcast_to(until, len(paths))
    margins = np.broadcast_to(0.0 if margins is None else margins, len(times))
    least = gaps_at(footprint, obstacles, paths[:, 0], times[0]) - margins[0]
    for track in map(as_track, obstacles):
        path, robot, stations, moments = _legs(paths, times, until, track, arcs)
        extra = np.interp(stations, np.arange(len(times)), margins)
        new = moments[:, 0] == track.since  # it may appear around the robot, or inside it
        np.minimum.at(
            least, path[new], gaps_at(footprint, [track], robot[new, 0], track.since) - extra[new, 0]
        )
        other, radii = track.poses_at(moments), footprint.radius + track.radii_at(moments) + extra
        near = _roughly_apart(footprint, robot, track.region, other, arcs) - radii.max(axis=1) <= least[path]
        path, radii = path[near], radii[near]
        ours, theirs = _Motion(footprint, robot[near], arcs), _Motion(track.region, other[near], False)
        _approach(ours, theirs, radii, path, margin, least, ends_count=True)
        _approach(theirs, ours, radii, path, margin, least, ends_count=False)
    return np.maximum(least, 0)


def poses_along(paths, segments, fractions, way=1, arcs=False):
    """Each path's pose at a fraction of a segment. `way` picks the direction of an exact half turn."""
    rows = np.arange(len(paths))
    start = paths[rows, segments]
    return partway(start, _steps(start, paths[rows, segments + 1], way), fractions, arcs)


def contact_poses(paths, times, results, arcs):
    """Each result's station, inf if free; and there its time and pose, for half turns made either way."""
    blocked = np.atleast_1d(np.asarray(results.status)) == COLLISION
    segment, fraction = np.where(blocked, results.segment, 0), np.where(blocked, results.fraction, 0.0)
    moments = times[segment] + fraction * np.diff(times)[segment]
    poses = [poses_along(paths, segment, fraction, way, arcs) for way in (1, -1)]
    return np.where(blocked, segment + fraction, np.inf), moments, poses


def broken_promises(
    footprint,
    obstacles,
    paths,
    results,
    margin=0.0,
    tolerance=1e-4,
    times=None,
    noise=1e-9,
    arcs=False,
    margins=None,
):
    """(path index, complaint) for each answer that breaks the promise of a continuous check.

    It takes one path and its result, or a batch and its results. A clearance of NaN was not asked for.
    `noise` is what float64 is worth, in metres, at the coordinates that the checker was given.
    """
    paths, times = as_paths(paths, times)
    status, clearance = np.atleast_1d(np.asarray(results.status), results.clearance)
    free, blocked = status == FREE, status == COLLISION
    station, moments, (one_way, other_way) = contact_poses(paths, times, results, arcs)
    judged, measured = free | (blocked & (station > 0)), free & ~np.isnan(clearance)
    spare = np.full(len(paths), np.inf)
    spare[judged] = least_gaps(
        footprint, obstacles, paths[judged], times, station[judged], margin, arcs, margins
    )
    gap, extra = spare.copy(), 0.0
    if margins is not None:
        gap[measured] = least_gaps(footprint, obstacles, paths[measured], times, arcs=arcs)
        extra = np.interp(station, np.arange(len(margins)), margins)

    at_contact = np.full((2, len(paths)), np.inf)
    at_contact[:, blocked] = gaps_at(footprint, obstacles, one_way[blocked], moments[blocked])
    differ = one_way[:, 2] != other_way[:, 2]
    at_contact[1, differ] = gaps_at(footprint, obstacles, other_way[differ], moments[differ])
    touched = spare <= margin + TOUCHING
    with np.errstate(invalid="ignore"):
        misstated = ~(np.abs(np.maximum(clearance, 0) - at_contact) <= noise).any(axis=0)
    misstated &= ~(np.isnan(clearance) & (station == 0) & (at_contact[0] == 0))  # a depth past the budget
    faults = {
        "no verdict": ~free & ~blocked,
        "a miss": free & touched,
        "a late contact": blocked & touched,
        "a false hit": blocked & (at_contact.min(axis=0) > margin + extra + tolerance),
        "clearance above the gap": free & (clearance > gap + TOUCHING),
        "clearance over 1 mm below the gap": free & (clearance < gap - 1e-3 - PRECISION),
        "clearance is not the gap at the contact": blocked & misstated,
    }
    return [
        (path, f"{name}: gap {gap[path]} up to station {station[path]}, clearance {clearance[path]}")
        for name, found in faults.items()
        for path in np.flatnonzero(found).tolist()
    ]


def _complex(points):
    return points[..., 0] + 1j * points[..., 1]


def _real(points):
    return np.stack([points.real, points.imag], axis=-1)


def as_track(obstacle):
    return obstacle if isinstance(obstacle, Track) else Track(obstacle)


def as_paths(paths, times):
    paths = np.array(paths, float, ndmin=3)
    times = np.zeros(paths.shape[1]) if times is None else np.array(times, float)
    return (paths, times) if len(times) > 1 else (paths.repeat(2, axis=1), times.repeat(2))


def _steps(starts, ends, way):
    steps = ends - starts
    turn = np.angle(np.exp(1j * ends[:, 2]) * np.exp(-1j * starts[:, 2]))
    steps[:, 2] = np.where(np.abs(turn) > np.pi - 1e-12, way * np.pi, turn)
    return steps


def _way_covered(turn, share):
    """By a steady twist, as a complex multiple of the chord: the origin circles a fixed centre."""
    turn = np.where(np.abs(turn) < 1e-100, 1e-100, turn)
    return np.expm1(1j * turn * share) / np.expm1(1j * turn)


def partway(starts, steps, shares, arcs):
    poses = starts + shares[..., None] * steps
    if arcs:
        poses[..., :2] = starts[..., :2] + _real(_complex(steps) * _way_covered(steps[..., 2], shares))
    return poses


def _legs(paths, times, until, track, arcs):
    """Stretches on which both move steadily: the path, and the poses, stations and times at the ends."""
    pieces = []
    for segment, (start, end) in enumerate(pairwise(times)):
        moments = [start, *track.times[(start < track.times) & (track.times < end)], end]
        shares = [0.0, *((moment - start) / (end - start) for moment in moments[1:-1]), 1.0]
        pieces += [
            (segment, *shares[i : i + 2], *moments[i : i + 2])
            for i in range(len(shares) - 1)
            if track.since <= moments[i] and moments[i + 1] <= track.until
        ]
        if start <= track.since <= end and start < end:  # it may be there for that moment alone
            share = (track.since - start) / (end - start)
            pieces.append((segment, share, share, track.since, track.since))
    pieces = np.array(pieces).reshape(-1, 5)
    opens = pieces[:, 0] + pieces[:, 1] + INSTANT * (pieces[:, 3] == track.since)
    path, piece = np.nonzero(opens < until[:, None])
    segment = pieces[piece, 0].astype(int)
    shares = np.minimum(pieces[piece, 1:3], (until[path] - segment)[:, None])
    moments = pieces[piece, 3:] - (pieces[piece, 1:3] - shares) * np.diff(times)[segment, None]
    starts, ends = paths[path, segment], paths[path, segment + 1]
    one_way, other_way = _steps(starts, ends, 1), _steps(starts, ends, -1)
    legs = np.r_[: len(path), np.flatnonzero(one_way[:, 2] != other_way[:, 2])]
    steps = np.vstack([one_way, other_way[legs[len(path) :]]])
    poses = partway(starts[legs, None], steps[:, None], shares[legs], arcs)
    return path[legs], poses, (segment[:, None] + shares)[legs], moments[legs]


class _Motion:
    """A region on many legs, each from one pose to another."""

    def __init__(self, region, poses, arcs):
        self.region, self.arcs = region, arcs
        self.start, self.yaw = _complex(poses[:, 0]), poses[:, 0, 2]
        self.chord, self.turn = _complex(poses[:, 1]) - self.start, poses[:, 1, 2] - self.yaw
        self.acceleration = arcs * np.abs(self.chord * self.turn) * np.pi / 2

    def at(self, leg, share):
        turn = self.turn[leg]
        covered = _way_covered(turn, share) if self.arcs else share
        return self.start[leg] + self.chord[leg] * covered, self.yaw[leg] + turn * share


def _roughly_apart(footprint, poses, region, other_poses, arcs):
    """A lower bound on each leg's gap before rounding, from a circle about each shape."""
    centre, offset = region.vertices.mean(), _complex(poses - other_poses)
    start = np.abs(offset[:, 0] - centre * np.exp(1j * other_poses[:, 0, 2]))
    travel = np.abs(np.diff(offset)) + np.abs(centre * np.diff(other_poses[..., 2]))
    travel = travel[:, 0] + _Motion(footprint, poses, arcs).acceleration / 8
    return start - travel - np.abs(footprint.vertices).max() - np.abs(region.vertices - centre).max()


def _approach(own, other, radii, path, margin, least, ends_count):
    """Lower `least` to the closest that a vertex of `own` comes to a side of `other`.

    Vertex to vertex is the same from either shape, so the ends of sides count in one direction only.
    """
    vertices = own.region.vertices
    if len(path) == 0 or (len(other.region.vertices) == 1 and not ends_count):
        return
    offset, move, pull = (
        own.start - other.start,
        own.chord - other.chord,
        own.acceleration + other.acceleration,
    )
    farthest, fastest = np.maximum(np.abs(offset), np.abs(offset + move)) + pull / 8, np.abs(move) + pull / 2
    spin, twist = np.abs(other.turn), own.turn - other.turn
    swing = spin**2 * farthest + 2 * spin * fastest + pull
    starts, ends = other.region.sides
    lengths, into_side = np.abs(ends - starts), np.exp(-1j * np.angle(ends - starts))

    def seen_from_other(leg, vertex, share):
        (origin, yaw), (other_origin, other_yaw) = own.at(leg, share), other.at(leg, share)
        return (origin - other_origin + np.exp(1j * yaw) * vertices[vertex]) * np.exp(-1j * other_yaw)

    # Most triples of a leg, a vertex and a side are ruled out by the box of the chord.
    whole = np.arange(len(path))[:, None], np.arange(len(vertices))
    chords = [seen_from_other(*whole, share) for share in (0.0, 1.0)]
    bulges = (swing[:, None] + twist[:, None] ** 2 * np.abs(vertices)) / 8
    np.minimum.at(least, path, np.abs(chords[1][:, :1] - starts).min(axis=1) - radii[:, 1])
    reach, corners = bulges + (least[path] + radii.max(axis=1) + PRECISION)[:, None], other.region.vertices
    low, high = (
        complex(corners.real.min(), corners.imag.min()),
        complex(corners.real.max(), corners.imag.max()),
    )
    leg, vertex = np.nonzero(_box_gap_squared(*chords, low, high) <= reach**2)
    a, b = ((end[leg, vertex, None] - starts) * into_side for end in chords)
    row, side = np.nonzero(_box_gap_squared(a, b, 0j, lengths + 0j) <= reach[leg, vertex, None] ** 2)
    leg, vertex = leg[row], vertex[row]
    chords, low, width = [end[leg, vertex] for end in chords], np.zeros(len(leg)), 1.0
    while len(leg):
        a, b = ((end - starts[side]) * into_side[side] for end in chords)
        rate = (radii[:, 1] - radii[:, 0])[leg]
        gap = _chord_to_side(a, b, lengths[side], width * rate) - (radii[leg, 0] + low * rate)
        bulge = (swing[leg] + twist[leg] ** 2 * np.abs(vertices)[vertex]) * width**2 / 8
        np.minimum.at(least, path[leg], gap + bulge)

        best = least[path[leg]]
        precision = np.clip(np.abs(best - margin) / 4, TOUCHING / 3, PRECISION)
        open_ = (gap - bulge < best - precision) & (best > TOUCHING / 3) & (bulge > 0)
        if not ends_count:
            open_ &= np.maximum(a.real, b.real) + bulge > 0
            open_ &= np.minimum(a.real, b.real) - bulge < lengths[side]
        leg, vertex, side, width = leg[open_], vertex[open_], side[open_], width / 4
        shares = low[open_, None] + width * np.arange(5)
        inner = seen_from_other(leg[:, None], vertex[:, None], shares[:, 1:4])
        points = np.column_stack([chords[0][open_], inner, chords[1][open_]])
        chords, low = [points[:, :4].ravel(), points[:, 1:].ravel()], shares[:, :4].ravel()
        leg, vertex, side = leg.repeat(4), vertex.repeat(4), side.repeat(4)


def _box_gap_squared(a, b, low, high):
    """Between the box of two points and that from `low` to `high`."""
    x = np.maximum(np.minimum(a.real, b.real) - high.real, low.real - np.maximum(a.real, b.real))
    y = np.maximum(np.minimum(a.imag, b.imag) - high.imag, low.imag - np.maximum(a.imag, b.imag))
    return np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2


def _chord_to_side(a, b, length, swell):
    """The least, over u in [0, 1], of the distance from a + u (b - a) to [0, length], less u * swell.

    That is convex in u, so it is least at an end, where the chord crosses the axis, or where its slope
    is zero as it passes an end of the side.
    """
    move = b - a
    with np.errstate(all="ignore"):
        lead = swell / np.sqrt(np.maximum(np.abs(move) ** 2 - swell**2, 0))
        passing = [(end - a) / move for end in (0.0, length)]
        shares = [0.0, 1.0, -a.imag / move.imag, *(end.real + np.abs(end.imag) * lead for end in passing)]
    least = np.inf
    for share in shares:
        share = np.fmin(np.fmax(share, 0.0), 1.0)
        point = a + share * move
        least = np.minimum(least, np.abs(point - np.clip(point.real, 0, length)) - share * swell)
    return least
