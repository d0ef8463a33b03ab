"""Long plans through real buildings, and parking manoeuvres."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse

import collision_checker as cc
from collision_checker.scene import layers_of

from ..agreement import require_same_clearance, require_same_contacts
from ..measuring import US, race
from ..peers.shapely import Shapely
from ..rows import Row
from ..workloads import rings_of

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
ROBOT = SQUARE * (0.2, 0.15)
CAR = np.array([(-0.929, -0.971), (3.76, -0.971), (3.76, 0.971), (-0.929, 0.971)])
MAPS = {"warehouse": "nav2_maps/warehouse.yaml", "Willow Garage": "willow/willow-2010-02-18-0.10.yaml"}


def measure(data: Path) -> Iterator[Row]:
    for name, file in MAPS.items():
        yield from _building(name, data / file)
    for case in (1, 2, 3, 5):
        yield from _parking(case, data)


def _building(name: str, file: Path) -> Iterator[Row]:
    loading = race({US: partial(cc.load_scene, file)})
    scene = loading.answers[US]
    [layer] = layers_of(scene)
    assert layer.grid is not None
    kinds, resolution, origin = layer.grid.kinds, layer.grid.resolution, layer.grid.origin
    blocked = np.pad(kinds != 0, 1, constant_values=True)
    corner = np.array(origin[:2]) - resolution
    yield from loading.rows(f"{name}: load {kinds.shape[1]:,} x {kinds.shape[0]:,} cells", "ms")

    points = corner + resolution * _longest_plan(blocked, (np.hypot(*ROBOT[0]) + 0.1) / resolution + 1)
    path = np.column_stack([points, np.angle(np.gradient(points @ [1, 1j]))])
    walls = np.argwhere((blocked & ndimage.binary_dilation(~blocked)).T)
    squares = corner + resolution * (walls[:, None] + (SQUARE + 1) / 2)
    shapely = Shapely(squares.reshape(-1, 2), np.arange(len(walls) + 1) * 4, ROBOT)
    metres = np.hypot(*np.diff(points, axis=0).T).sum()
    yield from _compare(f"{name}: a {metres:.0f} m plan", cc.Checker(scene, ROBOT), shapely, path)


def _longest_plan(blocked: NDArray, clearance: float) -> NDArray:
    """The shortest route, in cells, between two far ends of the largest open space."""
    spaces, _ = ndimage.label(ndimage.distance_transform_edt(~blocked) > clearance)
    cells = np.argwhere(spaces == np.bincount(spaces[spaces > 0]).argmax())
    numbers = np.full(blocked.shape, -1)
    numbers[tuple(cells.T)] = np.arange(len(cells))
    moves = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
    neighbours = numbers[tuple((cells[:, None] + moves).T)]
    move, source = np.nonzero(neighbours >= 0)
    graph = sparse.csr_array(
        (np.hypot(*moves.T)[move], (source, neighbours[move, source])), (len(cells),) * 2
    )
    start = sparse.csgraph.dijkstra(graph, False, 0).argmax()
    distances, previous = sparse.csgraph.dijkstra(graph, False, start, return_predecessors=True)
    route = [distances.argmax()]
    while route[-1] != start:
        route.append(previous[route[-1]])
    return ndimage.uniform_filter1d(cells[route, ::-1] + 0.5, 5, axis=0, mode="nearest")


def _parking(case: int, data: Path) -> Iterator[Row]:
    numbers = np.loadtxt(data / "tpcap" / f"Case{case}.csv", delimiter=",")
    count = int(numbers[6])
    offsets = np.append(0, numbers[7 : 7 + count].cumsum()).astype(int)
    vertices = numbers[7 + count :].reshape(-1, 2)
    path = np.loadtxt(data / "tpcap_solutions" / f"Solution_Case{case}.csv", skiprows=1, usecols=(1, 2, 3))
    checker = cc.Checker(rings_of(vertices, offsets), CAR)
    yield from _compare(f"parking case {case}", checker, Shapely(vertices, offsets, CAR), path)


def _compare(work: str, checker: cc.Checker, shapely: Shapely, path: NDArray) -> Iterator[Row]:
    result = race(
        {US: partial(checker.check_path, path), Shapely.name: partial(shapely.first_blocked, path[None])}
    )
    verdict = result.answers[US].status.name
    yield from result.rows(f"{work} of {len(path):,} poses ({verdict})", "µs")
    measured = race(
        {
            US: lambda: checker.check_path(path, clearance=True).clearance,
            "Shapely, at the poses only": partial(shapely.clearance_at_poses, path[None]),
        }
    )
    ours, theirs = measured.answers.values()
    require_same_clearance(ours, theirs, Shapely.name)
    yield from measured.rows("the same with clearance", "µs")
    # Any two checkers agree on a free path, so it is also made to drift into the walls.
    strays = (
        path + np.linspace(0, 1, len(path))[:, None] * np.array([(0, 0, 0), (1, 0, 0), (0, -1, 0)])[:, None]
    )
    require_same_contacts(checker, strays, {Shapely.name: shapely.first_blocked(strays)})
