"""Paths from one start in contact, and the judgement of `start="leave"`, which knows nothing of pieces.

The obstacles' outlines are cut, at dense points, into what is surely excused and what surely is not. The rest
is then an obstacle to the oracle like any other.
"""

from dataclasses import dataclass, fields, replace

import numpy as np
import shapely

from .. import oracle
from ..oracle import COLLISION, FREE, Region, as_track, gaps_at, least_gaps
from .trials import GRAZES, Trial, make_trial

POINTS_TO_A_SIDE = 200


@dataclass
class Departure(Trial):
    depth: float = 0.0  # by which the robot was pushed into the first obstacle

    def run(self, **options):
        return super().run(start="leave", **options)

    def faults(self, results):
        paths, times = oracle.as_paths(self.paths, self.times)
        station, moments, poses = oracle.contact_poses(paths, times, results, self.arcs)
        free, judged = results.status == FREE, station > 0
        within = self.margin + (0 if self.margins is None else self.margins[0]) + self.tolerance
        start = paths[0, 0], times[0]
        start_gaps = np.array([gaps_at(self.footprint, [item], *start)[0] for item in self.obstacles])

        def least(footprint, obstacles, margin, margins=None):
            gaps = np.full(len(paths), np.inf)
            gaps[judged] = least_gaps(
                footprint, obstacles, paths[judged], times, station[judged], margin, self.arcs, margins
            )
            return gaps

        others = self._outlines(*start, within + 2 * self.depth + self.noise, surely=True)
        touched = least(self.footprint, others, self.margin, self.margins) <= self.margin
        pressed, gap = np.zeros(len(paths), bool), np.full(len(paths), np.inf)
        for obstacle, start_gap in zip(self.obstacles, start_gaps):
            floor = (start_gap or -self.depth) - self.tolerance - self.noise
            if self.margins is not None:  # other stretches may come as close as a shrunken margin
                floor = min(floor, self.margin + self.margins.min())
            if start_gap <= within and (core := _eroded(self.footprint, max(-floor, 0))):
                pressed |= least(core, [obstacle], max(floor, 0)) <= max(floor, 0)
        if not np.isnan(results.clearance[free]).all():
            gap = least(self.footprint, self.obstacles, 0.0)

        # Nothing is excused for sure once it is set back, so only hits after a clear start can be false.
        false = (results.status == COLLISION) & (start_gaps.min() > self.tolerance + self.noise)
        limit = self.margin + self.tolerance
        limit += 0 if self.margins is None else np.interp(station, range(len(times)), self.margins)
        suspects = self._outlines(*start, within - self.tolerance / 4 + self.noise, surely=False)
        for pose in poses:
            false[false] = (
                gaps_at(self.footprint, suspects, pose[false], moments[false]) > (limit + 0 * moments)[false]
            )
        for side in self._sides() if false.any() else ():
            before = gaps_at(self.footprint, [side], *start)
            for pose in poses:
                false[false] = gaps_at(self.footprint, [side], pose[false], moments[false]) > min(
                    before, within
                )
        for pose in poses:  # a mover may appear around the robot
            false[false] = gaps_at(self.footprint, self.obstacles, pose[false], moments[false]) > 0

        unclear = abs(start_gaps.min() - within) <= self.noise
        slack = 1e-3 + oracle.PRECISION + (self.tolerance if start_gaps.min() <= 2 * self.tolerance else 0)
        faults = {
            "no verdict": results.status == oracle.UNKNOWN,
            "touched something else": touched,
            "pressed on": pressed,
            "a false hit": false,
            "a wrong start": (results.started_in_contact != (start_gaps.min() <= within)) & (not unclear),
            "clearance above the gap": free & (results.clearance > gap + oracle.TOUCHING),
            "clearance far below the gap": free & (gap > 0) & (results.clearance < gap - slack),
        }
        return [
            (path, f"{name}: {results[path]}")
            for name, found in faults.items()
            for path in np.flatnonzero(found).tolist()
        ]

    def _sides(self):
        for track in map(as_track, self.obstacles):
            for ends in zip(*track.region.sides):
                points = [(end.real, end.imag) for end in ends]
                yield replace(track, region=Region(points, radius=track.region.radius, closed=False))

    def _outlines(self, pose, time, extent, surely):
        """The runs of the outlines that are surely, or possibly, beyond `extent` from the robot at a pose."""
        robot, runs = self.footprint.at(pose[None])[0], []
        for obstacle in self.obstacles:
            track = as_track(obstacle)
            if gaps_at(self.footprint, [obstacle], pose, time) > extent:
                runs.append(obstacle)
                continue
            x, y, yaw = track.poses_at(np.array(time))
            for ring in track.region.rings:
                ring = np.resize(ring @ [1, 1j], max(len(ring), 2))
                stations = np.arange((len(ring) - 1) * POINTS_TO_A_SIDE + 1)
                chain = np.interp(stations / POINTS_TO_A_SIDE, range(len(ring)), ring)
                placed = chain * np.exp(1j * yaw) + complex(x, y)
                gaps = shapely.distance(robot, shapely.points(placed.real, placed.imag))
                gaps -= self.footprint.radius + track.radii_at(time)
                middle, doubt = (gaps[1:] + gaps[:-1]) / 2, np.abs(np.diff(chain)) / 2
                beyond = middle - doubt > extent if surely else middle + doubt >= extent - self.tolerance
                for first, last in np.flatnonzero(np.diff(beyond, prepend=False, append=False)).reshape(
                    -1, 2
                ):
                    points = chain[np.union1d([first, last], stations[::POINTS_TO_A_SIDE].clip(first, last))]
                    run = Region(np.column_stack([points.real, points.imag]), (), track.region.radius, False)
                    runs.append(replace(track, region=run) if track is obstacle else run)
        return runs


def _eroded(region, depth):
    """Some of what lies at least so deep in a region, or None."""
    if depth <= region.radius:
        return replace(region, radius=region.radius - depth)
    if region.core.geom_type != "Polygon":
        return None
    core = region.core.buffer(1.02 * (region.radius - depth), join_style="mitre")  # Shapely simplifies by 1%
    if core.is_empty:
        return None
    part = max(shapely.get_parts(core), key=lambda part: part.area)
    return Region(part.exterior.coords[:-1], [hole.coords[:-1] for hole in part.interiors])


def make_departure(seed, count, *arguments, **options):
    """Most paths first back away, and many then come back to about where they started."""
    trial, rng = make_trial(seed, count, *arguments, **options), np.random.default_rng(seed)
    robot, target = trial.footprint, as_track(trial.obstacles[0])
    time = np.zeros(1) if trial.times is None else trial.times[:1]
    size = np.abs(robot.vertices - robot.vertices.mean()).max() + robot.radius or 0.1

    # From a pose that is clear of the obstacle, straight towards it.
    poses, radii = trial.paths[:, 0], robot.radius + target.radii_at(time)[0]
    lines = shapely.shortest_line(robot.at(poses), target.region.at(target.poses_at(time))[0])
    chosen = np.argmax(shapely.length(lines) - radii > 0)
    [way] = np.diff(shapely.get_coordinates(lines[chosen]) @ [1, 1j])
    normal = np.exp(1j * np.angle(way))
    within = trial.margin + (0 if trial.margins is None else trial.margins[0])
    gap = rng.choice([within * rng.random(), within * rng.random(), within, 0, -0.05 * size * rng.random()])
    gap += trial.tolerance * rng.choice([0, 0, 0.4, 0.9, 1.2, 3])
    if abs(way) <= radii:
        return trial
    start = poses[chosen] + _pose(normal * (abs(way) - radii - gap))

    scale = rng.choice([1e-3, 0.03, 0.3, 1], (count, 1, 1))
    paths = start + (trial.paths - trial.paths[:, :1]) * scale
    retreat = -normal * size * rng.choice([0, 0.1, 1, 3], count) * np.exp(1j * rng.normal(0, 0.5, count))
    paths[:, 1:] += _pose(retreat)[:, None]
    back = (rng.random(count) < 0.4) & (paths.shape[1] > 2)
    aside = size * rng.choice([0, 0, 0.01, 1], count) * rng.normal(size=count)
    paths[back, -1] = (
        start + _pose(normal * (1j * aside + trial.tolerance * (1.5 - rng.choice(GRAZES, count))))[back]
    )

    others = [item for item in trial.obstacles[1:] if gaps_at(robot, [item], start, time) > 0]
    changes = {
        "paths": paths,
        "obstacles": [trial.obstacles[0], *others],
        "depth": max(-gap, 0) + trial.noise,
    }
    given = {field.name: getattr(trial, field.name) for field in fields(trial)}
    return Departure(**given | changes).moved_away(trial.offset)


def _pose(point):
    return np.stack([point.real, point.imag, np.zeros_like(point.real)], axis=-1)
