"""Candidate trajectories of a car among recorded vehicles."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import collision_checker as cc

from ..agreement import first_true, require
from ..measuring import US, race
from ..peers.commonroad import CommonRoadTraffic
from ..rows import Row
from ..traffic import Vehicle, read_vehicles

CAR = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (2.25, 0.9)
TIME_STEP = 0.1
TIMES = np.arange(31) * TIME_STEP
AT_STEPS, SWEPT = "CommonRoad, at time steps only", "CommonRoad, with swept boxes"


def measure(data: Path) -> Iterator[Row]:
    for name, file in [("US 101", "USA_US101-3_3_T-1.xml"), ("Peachtree Street", "USA_Peach-4_8_T-1.xml")]:
        yield from _scenario(name, read_vehicles(data / "commonroad" / file))


def _scenario(name: str, vehicles: Sequence[Vehicle]) -> Iterator[Row]:
    checker = cc.Checker([cc.moving(*vehicle, after="vanish") for vehicle in vehicles], CAR)
    paths = _candidates(vehicles, 5000)
    paths = paths[checker.check_paths(paths[:, :1], times=TIMES[:1]).free][:1000]
    peers = {label: CommonRoadTraffic(vehicles, TIME_STEP, label == SWEPT) for label in (AT_STEPS, SWEPT)}
    ours = {US: lambda: checker.check_paths(paths, times=TIMES).time}
    result = race(ours | {label: partial(peer.first_step, paths, CAR) for label, peer in peers.items()})

    contact = np.nan_to_num(result.answers[US], nan=np.inf)
    step, swept = (np.where(result.answers[label] < 0, np.inf, result.answers[label]) for label in peers)
    alone = checker.check_paths(paths.reshape(-1, 1, 3), times=np.tile(TIMES, len(paths))[:, None])
    require(first_true(~alone.free.reshape(len(paths), -1)) == step, AT_STEPS, "first steps")
    require(contact <= step * TIME_STEP, AT_STEPS, "times of contact")
    require(swept * TIME_STEP <= contact + TIME_STEP, SWEPT, "times of contact")

    blocked = np.isfinite(contact)
    note = f"{blocked.sum()} are blocked, {np.isinf(step[blocked]).sum()} of them only between time steps."
    work = f"{len(paths):,} trajectories of 3 s, {name}, each"
    yield from result.rows(work, "µs", len(paths), dict.fromkeys(peers, 10), note=note)


def _candidates(vehicles: Sequence[Vehicle], count: int) -> NDArray:
    """Each starts in the lane of some vehicle, at about its speed, and may speed up or change lane."""
    rng = np.random.default_rng(0)
    leaders = rng.integers(len(vehicles), size=count)
    x, y, yaw = np.array([vehicle.poses[0] for vehicle in vehicles])[leaders].T[..., None]
    speeds = [np.hypot(*(vehicle.poses[1] - vehicle.poses[0])[:2]) / TIME_STEP for vehicle in vehicles]
    ahead, faster, acceleration, aside = rng.uniform((-20, 2, -0.5, -3.5), (20, 4, 1.5, 3.5), (count, 4)).T[
        ..., None
    ]
    along = ahead + (np.array(speeds)[leaders, None] * 0.8 + faster) * TIMES + acceleration * TIMES**2 / 2
    across = aside * (1 - np.cos(np.pi * TIMES / TIMES[-1])) / 2
    points = x + 1j * y + (along + 1j * across) * np.exp(1j * yaw)
    return np.dstack([points.real, points.imag, np.angle(np.gradient(points, axis=1))])
