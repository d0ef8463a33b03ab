"""Many unrelated poses: as a batch, one by one from Python, and from a planner's own compiled loop."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numba
import numpy as np
from numpy.typing import NDArray

import collision_checker as cc

from ..agreement import require
from ..arena import Arena, arena
from ..measuring import EMPTY, US, empty, race, race_by_single_calls
from ..peers.box2d import Box2D
from ..peers.coal import Coal
from ..peers.commonroad import CommonRoad
from ..peers.shapely import Shapely
from ..rows import Row


def measure() -> Iterator[Row]:
    world = arena()
    poses, checker = world.poses(100_000), world.checker
    peers = [peer(world.vertices, world.offsets) for peer in (Box2D, Shapely, CommonRoad, Coal)]
    box2d = {Box2D.name: partial(peers[0].collides, poses)}
    calls = {US: checker.collides, **{peer.name: peer.collides for peer in peers}}
    result = race({name: partial(call, poses) for name, call in calls.items()})
    gaps = checker.clearance(poses)
    for name, hits in result.answers.items():
        require((hits == (gaps <= 0)) | (abs(gaps) < 1e-4), name, "poses")
    yield from result.rows("100,000 poses among 1,000 obstacles, each", "ns", len(poses), {Box2D.name: 14})

    single = race_by_single_calls({US: partial(checker.collides, poses), **box2d})
    yield from single.rows(
        "the same by single calls, each after other work", "ns", len(poses), {Box2D.name: 14}
    )
    cold = race({US: lambda: cc.Checker(checker.scene, checker.footprint).collides(poses), **box2d})
    note = "the filter has no tiles yet."
    yield from cold.rows("the same as a new checker's first call", "ns", len(poses), note=note)
    looped = race({US: partial(_planners_loop, checker.handle, poses), **box2d})
    require(looped.answers[US] == result.answers[US], "cc.jit", "poses")
    yield from looped.rows(
        "the same by `cc.jit.is_free` in a numba loop", "ns", len(poses), {Box2D.name: 4.5}
    )
    for method, work in [
        (checker.clearance, "their signed clearance"),
        (checker.nearest, "with its gradient"),
    ]:
        yield from race({US: partial(method, poses)}).rows(f"{work}, each", "ns", len(poses))
    yield from _one_call(world)


@numba.njit
def _planners_loop(handle: object, poses: NDArray) -> NDArray:
    hits = np.empty(len(poses), np.bool_)
    for index in range(len(poses)):
        hits[index] = not cc.jit.is_free(handle, poses[index, 0], poses[index, 1], poses[index, 2])
    return hits


def _one_call(world: Arena) -> Iterator[Row]:
    poses, is_free = list(map(tuple, world.poses(2000).tolist())), world.checker.is_free
    shapely = Shapely(world.vertices, world.offsets)
    result = race(
        {
            US: lambda: [is_free(pose) for pose in poses],
            EMPTY: lambda: [empty(x, y, yaw) for x, y, yaw in poses],
            Shapely.name: lambda: [shapely.is_free(pose) for pose in poses],
        }
    )
    require(np.equal(result.answers[US], result.answers[Shapely.name]), Shapely.name, "single poses")
    against_empty, against_shapely = result.rows(
        "one call of `is_free` on a tuple", "µs", len(poses), at_most=8
    )
    yield against_empty
    yield replace(against_shapely, at_most=None)
