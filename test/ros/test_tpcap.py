"""The TPCAP parking cases through the running node, judged by the oracle."""

import numpy as np
import pytest
import shapely

from .. import oracle
from . import messages
from .harness import COLLISION, FREE

CAR = [[-0.929, -0.971], [3.76, -0.971], [3.76, 0.971], [-0.929, 0.971]]
CASES = [(case, "straight") for case in (1, 2, 3, 5, 13, 19)] + [(case, "solution") for case in (1, 2, 3, 5)]


@pytest.fixture(scope="module")
def node(start_node_for_module):
    return start_node_for_module(footprint=str(CAR), source_timeout=0.0)


def read_case(folder, case, route):
    numbers = np.loadtxt(folder / "tpcap" / f"Case{case}.csv", delimiter=",")
    sizes = numbers[7 : 7 + int(numbers[6])].astype(int)
    rings = np.split(numbers[7 + len(sizes) :].reshape(-1, 2), np.cumsum(sizes)[:-1])
    if route == "straight":
        return rings, numbers[:6].reshape(2, 3)
    solution = folder / "tpcap_solutions" / f"Solution_Case{case}.csv"
    return rings, np.loadtxt(solution, delimiter="\t", skiprows=1, usecols=(1, 2, 3))


def least_sampled_gap(rings, path):
    """By Shapely alone, at poses so close that no point of the car moves 1 cm between two."""
    steps = np.diff(path, axis=0)
    steps[:, 2] = (steps[:, 2] + np.pi) % (2 * np.pi) - np.pi
    counts = 2 + (np.hypot(steps[:, 0], steps[:, 1]) + 3.9 * np.abs(steps[:, 2])) // 0.01
    poses = np.concatenate(
        [np.linspace(a, a + step, int(count) + 1) for a, step, count in zip(path, steps, counts)]
    )
    corners = (poses[:, :2] @ (1, 1j))[:, None] + np.exp(1j * poses[:, 2:]) * (np.array(CAR) @ (1, 1j))
    cars = shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))
    return min(shapely.distance(cars, shapely.Polygon(ring)).min() for ring in rings)


@pytest.mark.parametrize(("case", "route"), CASES)
def test_topic_and_services_agree_with_the_oracle(node, shared_data, case, route):
    rings, path = read_case(shared_data, case, route)
    name = f"case {case} {route}"
    obstacles = (messages.obstacle(ring, id=f"{name} {index}") for index, ring in enumerate(rings))
    node.publish("obstacles", messages.obstacles(*obstacles))
    node.until(lambda: node.check_path(path).obstacle.startswith(name))
    on_topic, by_service, in_batch = (
        node.plan(path),
        node.check_path(path),
        node.check_paths([path], clearance=True),
    )

    # Case 13 lies billions of metres out, where float64 is worth some micrometres.
    noise = 2e-5 if case == 13 else 1e-9
    rings, near_path = [ring - path[0, :2] for ring in rings], path - (*path[0, :2], 0)
    car, regions = oracle.Region(CAR), [oracle.Region(ring) for ring in rings]
    gap = least_sampled_gap(rings, near_path)
    for result in (on_topic, by_service, in_batch):
        assert oracle.broken_promises(car, regions, near_path, result, noise=noise) == []
        assert np.all(np.asarray(result.status) == (FREE if gap > 0 else COLLISION))
    for result in (on_topic, by_service):
        named = shapely.Polygon(rings[int(result.obstacle.split()[-1])])
        assert (
            named.distance(shapely.Point(np.subtract((result.point.x, result.point.y), path[0, :2]))) < 1e-4
        )
        assert not result.free or gap - 0.006 <= result.clearance <= gap + noise
