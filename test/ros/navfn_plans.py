"""Plans such as Nav2's NavFn makes with its stock parameters, through a map's narrowest gaps."""

import heapq
import itertools
import math
from typing import NamedTuple

import numpy as np

STOCK_RADIUS, PADDING, INFLATION_RADIUS, COST_SCALING = 0.22, 0.01, 0.7, 3.0
NEIGHBOURS = [step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)]


def published_footprint(radius):
    """A round robot as Nav2 has it: 16 points, padded along each axis."""
    angles = np.arange(16) * math.tau / 16
    points = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return points + PADDING * np.sign(points)


def distances(occupied, resolution):
    """From each cell's centre to the nearest occupied one; infinite past the inflation radius."""
    reach = round(INFLATION_RADIUS / resolution)
    padded, (height, width) = np.pad(occupied, reach), occupied.shape
    least = np.full(occupied.shape, math.inf)
    for row, column in itertools.product(range(2 * reach + 1), repeat=2):
        if (cells := math.hypot(row - reach, column - reach)) <= reach:
            shifted = padded[row : row + height, column : column + width]
            np.minimum(least, cells * resolution, out=least, where=shifted)
    return least


class Gap(NamedTuple):
    half_width: float
    cell: np.ndarray
    along: np.ndarray  # from the cell to either end of a plan through it


class Costmap:
    """Cells are indexed by row and column, and the origin is (0, 0)."""

    def __init__(self, distance, resolution, robot_radius):
        self.distance, self.resolution = distance, resolution
        self.footprint = published_footprint(robot_radius)
        a, b = self.footprint, np.roll(self.footprint, -1, axis=0)
        inscribed_radius = ((a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / np.hypot(*(b - a).T)).min()
        self.passable = distance > inscribed_radius
        inflated = 252 * np.exp(-COST_SCALING * (distance - inscribed_radius))
        self.cost = np.where(self.passable, inflated, 253 + (distance == 0)).astype(int)

    def published(self):
        """As an OccupancyGrid has it."""
        inflated = 1 + 97 * (self.cost - 1) // 251
        return np.select([self.cost == 0, self.cost >= 253], [0, self.cost - 154], inflated).astype(np.int8)

    def narrowest_gaps(self, count):
        gaps = []
        for gap in sorted(self._saddles(), key=lambda gap: gap.half_width):
            is_new = all(math.dist(gap.cell, other.cell) * self.resolution >= 0.5 for other in gaps)
            if len(gaps) < count and is_new and len(self.plans_through(gap)) == 2:
                gaps.append(gap)
        return gaps

    def plans_through(self, gap):
        """One each way, if there is one, as rows of x, y and an unset yaw."""
        ends, place = (gap.cell - gap.along, gap.cell + gap.along), gap.cell[::-1] * self.resolution
        plans = [plan for plan in (self.plan(*ends), self.plan(*ends[::-1])) if plan is not None]
        return [plan for plan in plans if np.hypot(*(plan[:, :2] - place).T).min() < 0.1]

    def _saddles(self):
        def distance_at(step):
            return np.roll(self.distance, -step, axis=(0, 1))

        inner = np.pad(self.passable[25:-25, 25:-25], 25)
        for across, along in np.array(
            [((0, 2), (12, 0)), ((2, 0), (0, 12)), ((1, 1), (8, -8)), ((1, -1), (8, 8))]
        ):
            is_ridge = self.distance > np.maximum(distance_at(across), distance_at(-across))
            opens = self.distance < np.minimum(distance_at(along), distance_at(-along))
            for cell in np.argwhere(inner & is_ridge & opens):
                yield Gap(self.distance[tuple(cell)], cell, along)

    def plan(self, start, goal, room=10):
        """Planned within `room` cells of the two ends' box, so that it cannot take a wider way."""
        low, high = np.minimum(start, goal) - room, np.maximum(start, goal) + room + 1
        window = np.s_[low[0] : high[0], low[1] : high[1]]
        effort = np.where(self.passable[window], np.floor(50 + 0.8 * self.cost[window]), math.inf)
        effort = np.pad(effort[1:-1, 1:-1], 1, constant_values=math.inf)
        potential = _spread(effort, tuple(start - low))
        cells = _descend(potential, goal - low)
        if cells is None:
            return None
        # NavFn puts a cell at its corner, half a cell from where the costmap has it.
        points = (np.array([start - low, *cells[::-1]]) + low)[:, ::-1] * self.resolution
        return np.column_stack([points, np.zeros(len(points))])


def _spread(effort, source):
    """The time at which a wave from the source reaches each cell."""
    potential, front = np.full(effort.shape, math.inf), [(0.0, source)]
    while front:
        time, (row, column) = heapq.heappop(front)
        if time >= potential[row, column]:
            continue
        potential[row, column] = time
        for r, c in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
            if effort[r, c] < math.inf and potential[r, c] == math.inf:
                a, b = sorted(
                    [
                        min(potential[r - 1, c], potential[r + 1, c]),
                        min(potential[r, c - 1], potential[r, c + 1]),
                    ]
                )
                is_oblique = b - a < effort[r, c]
                arrival = (
                    (a + b + math.sqrt(2 * effort[r, c] ** 2 - (b - a) ** 2)) / 2
                    if is_oblique
                    else a + effort[r, c]
                )
                heapq.heappush(front, (arrival, (r, c)))
    return potential


def _descend(potential, goal):
    """Half a cell at a time down the slope, and from cell to cell beside what cannot be passed."""
    if potential[tuple(goal)] == math.inf:
        return None
    with np.errstate(invalid="ignore"):
        slope = np.stack(np.gradient(potential), axis=-1)
        slope = np.nan_to_num(slope / np.linalg.norm(slope, axis=-1, keepdims=True))
    at, visited = goal.astype(float), []
    while potential[tuple(at.round().astype(int))] > 0:
        if len(visited) == potential.size:
            return None
        visited.append(at)
        (row, column), (down, right) = np.floor(at).astype(int), at % 1
        swings = len(visited) > 2 and math.dist(at, visited[-3]) < 0.1
        if swings or np.isinf(potential[row - 1 : row + 2, column - 1 : column + 2]).any():
            at = np.array(
                min(((row + r, column + c) for r, c in NEIGHBOURS), key=potential.__getitem__), float
            )
        else:
            weights = np.outer((1 - down, down), (1 - right, right))
            step = np.tensordot(weights, slope[row : row + 2, column : column + 2])
            at = at - 0.5 * step / np.hypot(*step)
    return visited
