"""From arrays to a first answer, and the pairs among boxes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import collision_checker as cc

from .. import workloads
from ..agreement import require
from ..arena import Arena, arena, checker_for
from ..measuring import US, race
from ..peers.box2d import Box2D
from ..peers.shapely import Shapely
from ..rows import Row


def measure() -> Iterator[Row]:
    builders: dict[str, Callable[..., Any]] = {US: checker_for, Shapely.name: Shapely, Box2D.name: Box2D}
    for count in (1000, 100_000):
        world = arena(count)
        poses = world.poses(10)
        result = race({name: partial(_first_answer, build, world, poses) for name, build in builders.items()})
        for name, (_, hits) in result.answers.items():
            require(hits == world.checker.collides(poses), name, "first poses")
        yield from result.rows(
            f"index {count:,} obstacles and answer a query", "ms", at_least={Shapely.name: 2}
        )

    for count in (10_000, 100_000):
        boxes = workloads.boxes(np.random.default_rng(0), count)
        result = race({US: partial(cc.overlapping_pairs, boxes), Shapely.name: partial(Shapely.pairs, boxes)})
        ours, theirs = result.answers.values()
        require(ours.tolist() == sorted(theirs.tolist()), Shapely.name, "lists of pairs")
        yield from result.rows(f"overlapping pairs among {count:,} boxes", "ms", at_least={Shapely.name: 10})


def _first_answer(build: Callable[..., Any], world: Arena, poses: NDArray) -> tuple[Any, NDArray]:
    """The index comes back too, so that freeing it is not timed."""
    index = build(world.vertices, world.offsets)
    return index, index.collides(poses)
