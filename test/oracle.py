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
    """A region on its way through timed poses. It waits at the first, and widens from then on."""

    region: Region
    times: np.ndarray = (0.0,)
    poses: np.ndarray = ((0.0, 0.0, 0.0),)
    after: str = "stay"
    growth: float = 0.0

    def __post_init__(self):
        self.times, self.poses = np.array(self.times, float), np.array(self.poses, float)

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
        track = _as_track(obstacle)
        cores = track.region.at(track.poses_at(times)) if track is obstacle else obstacle.core
        gaps = shapely.distance(robots, cores) - footprint.radius - track.radii_at(times)
        least = np.minimum(least, np.where(times <= track.until, gaps, np.inf))
    return np.maximum(least, 0)


def least_gaps(footprint, obstacles, paths, times=None, until=np.inf, margin=0.0):
    """The least gap along each of (P, N, 3) paths, up to its station (segment + fraction) in `until`."""
    paths, times = _as_paths(paths, times)
    until = np.broadcast_to(until, len(paths))
    least = gaps_at(footprint, obstacles, paths[:, 0], times[0])
    for track in map(_as_track, obstacles):
        path, robot, moments = _legs(paths, times, until, track)
        other, radii = track.poses_at(moments), footprint.radius + track.radii_at(moments)
        near = _roughly_apart(footprint, robot, track.region, other) - radii[:, 1] <= least[path]
        path, robot, other, radii = path[near], robot[near], other[near], radii[near]
        _approach(footprint, robot, track.region, other, radii, path, margin, least, ends_count=True)
        _approach(track.region, other, footprint, robot, radii, path, margin, least, ends_count=False)
    return np.maximum(least, 0)


def poses_along(paths, segments, fractions, way=1):
    """Each path's pose at a fraction of a segment. `way` picks the direction of an exact half turn."""
    rows = np.arange(len(paths))
    start = paths[rows, segments]
    return start + fractions[:, None] * _steps(start, paths[rows, segments + 1], way)


def broken_promises(footprint, obstacles, paths, results, margin=0.0, tolerance=1e-4, times=None, noise=1e-9):
    """(path index, complaint) for each answer that breaks the promise of a continuous check.

    It takes one path and its result, or a batch and its results. A clearance of NaN was not asked for.
    `noise` is what float64 is worth, in metres, at the coordinates that the checker was given.
    """
    paths, times = _as_paths(paths, times)
    status, segment, fraction, clearance = (
        np.atleast_1d(np.asarray(getattr(results, field)))
        for field in ("status", "segment", "fraction", "clearance")
    )
    free, blocked = status == FREE, status == COLLISION
    segment, fraction = np.where(blocked, segment, 0), np.where(blocked, fraction, 0.0)
    station = np.where(free, np.inf, segment + fraction)
    gap = least_gaps(footprint, obstacles, paths, times, station, margin)

    moments = times[segment] + fraction * np.diff(times)[segment]
    one_way, other_way = (poses_along(paths, segment, fraction, way) for way in (1, -1))
    at_contact = np.tile(gaps_at(footprint, obstacles, one_way, moments), (2, 1))
    differ = one_way[:, 2] != other_way[:, 2]
    at_contact[1, differ] = gaps_at(footprint, obstacles, other_way[differ], moments[differ])
    touched = gap <= margin + TOUCHING
    with np.errstate(invalid="ignore"):
        misstated = ~(np.abs(np.maximum(clearance, 0) - at_contact) <= noise).any(axis=0)
    faults = {
        "no verdict": ~free & ~blocked,
        "a miss": free & touched,
        "a late contact": blocked & touched & (station > 0),
        "a false hit": blocked & (at_contact.min(axis=0) > margin + tolerance),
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


def _as_track(obstacle):
    return obstacle if isinstance(obstacle, Track) else Track(obstacle)


def _as_paths(paths, times):
    paths = np.array(paths, float, ndmin=3)
    times = np.zeros(paths.shape[1]) if times is None else np.array(times, float)
    return (paths, times) if len(times) > 1 else (paths.repeat(2, axis=1), times.repeat(2))


def _steps(starts, ends, way):
    steps = ends - starts
    turn = np.angle(np.exp(1j * ends[:, 2]) * np.exp(-1j * starts[:, 2]))
    steps[:, 2] = np.where(np.abs(turn) > np.pi - 1e-12, way * np.pi, turn)
    return steps


def _legs(paths, times, until, track):
    """Stretches on which both move steadily: each one's path, and the poses and times at its two ends."""
    pieces = []
    for segment, (start, end) in enumerate(pairwise(times)):
        moments = [start, *track.times[(start < track.times) & (track.times < end)], end]
        shares = [0.0, *((moment - start) / (end - start) for moment in moments[1:-1]), 1.0]
        pieces += [
            (segment, *shares[i : i + 2]) for i in range(len(shares) - 1) if moments[i + 1] <= track.until
        ]
    pieces = np.array(pieces).reshape(-1, 3)
    path, piece = np.nonzero(pieces[:, 0] + pieces[:, 1] < until[:, None])
    segment = pieces[piece, 0].astype(int)
    shares = np.minimum(pieces[piece, 1:], (until[path] - segment)[:, None])
    starts, ends = paths[path, segment], paths[path, segment + 1]
    one_way, other_way = _steps(starts, ends, 1), _steps(starts, ends, -1)
    legs = np.r_[: len(path), np.flatnonzero(one_way[:, 2] != other_way[:, 2])]
    steps = np.vstack([one_way, other_way[legs[len(path) :]]])
    poses = starts[legs, None] + shares[legs, :, None] * steps[:, None]
    return path[legs], poses, (times[segment, None] + shares * np.diff(times)[segment, None])[legs]


def _roughly_apart(footprint, poses, region, other_poses):
    """A lower bound on each leg's gap before rounding, from a circle about each shape."""
    centre, offset = region.vertices.mean(), _complex(poses - other_poses)
    start = np.abs(offset[:, 0] - centre * np.exp(1j * other_poses[:, 0, 2]))
    travel = np.abs(np.diff(offset)) + np.abs(centre * np.diff(other_poses[..., 2]))
    return start - travel[:, 0] - np.abs(footprint.vertices).max() - np.abs(region.vertices - centre).max()


def _approach(region, poses, other, other_poses, radii, path, margin, least, ends_count):
    """Lower `least` to the closest that a vertex of `region` comes to a side of `other`.

    Vertex to vertex is the same from either shape, so the ends of sides count in one direction only.
    """
    if len(path) == 0 or (len(other.vertices) == 1 and not ends_count):
        return
    offset, yaw, other_yaw = _complex(poses - other_poses), poses[..., 2], other_poses[..., 2]
    spin, twist = np.abs(np.diff(other_yaw)[:, 0]), np.diff(yaw - other_yaw)[:, 0]
    swing = spin**2 * np.abs(offset).max(axis=1) + 2 * spin * np.abs(np.diff(offset)[:, 0])
    starts, ends = other.sides
    lengths, into_side = np.abs(ends - starts), np.exp(-1j * np.angle(ends - starts))

    shape = (len(path), len(region.vertices), len(starts))
    leg, vertex, side = (index.ravel() for index in np.indices(shape))
    low, width = np.zeros(len(leg)), 1.0

    def between(values, leg, share):
        return values[leg, 0] + share * (values[leg, 1] - values[leg, 0])

    def seen_from_other(leg, vertex, share):
        turned = np.exp(1j * between(yaw, leg, share)) * region.vertices[vertex]
        return (between(offset, leg, share) + turned) * np.exp(-1j * between(other_yaw, leg, share))

    whole = np.indices(shape[:2]).reshape(2, -1)
    chords = [seen_from_other(*whole, share).repeat(len(starts)) for share in (0.0, 1.0)]
    while len(leg):
        a, b = ((end - starts[side]) * into_side[side] for end in chords)
        radius, swell = between(radii, leg, low), width * np.diff(radii)[leg, 0]
        gap = _chord_to_side(a, b, lengths[side], swell) - radius
        bulge = (swing[leg] + twist[leg] ** 2 * np.abs(region.vertices)[vertex]) * width**2 / 8
        np.minimum.at(least, path[leg], gap + bulge)

        best = least[path[leg]]
        precision = np.clip(np.abs(best - margin) / 4, TOUCHING / 3, PRECISION)
        open_ = (gap - bulge < best - precision) & (best > TOUCHING / 3) & (bulge > 0)
        if not ends_count:
            open_ &= np.maximum(a.real, b.real) + bulge > 0
            open_ &= np.minimum(a.real, b.real) - bulge < lengths[side]
        leg, vertex, side, low = (values[open_].repeat(4) for values in (leg, vertex, side, low))
        width /= 4
        low += width * (np.arange(len(low)) % 4)
        chords = [seen_from_other(leg, vertex, share) for share in (low, low + width)]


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
