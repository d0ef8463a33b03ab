"""Continuous checks, as a sampling planner asks for them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..agreement import require, require_same_clearance, require_same_contacts
from ..arena import Arena, arena, checker_for
from ..measuring import US, race
from ..peers.box2d import Box2D
from ..peers.commonroad import CommonRoad
from ..peers.shapely import Shapely
from ..rows import Row
from ..workloads import WIDTH


def measure() -> Iterator[Row]:
    world = arena()
    yield from _first_contact(world)
    yield from _clearance(world)
    yield from _one_call(world)
    yield from _slide()


def _first_contact(world: Arena) -> Iterator[Row]:
    arcs = world.arcs(1000)
    peers = [peer(world.vertices, world.offsets) for peer in (Box2D, CommonRoad, Shapely)]
    ours = {US: lambda: world.checker.check_paths(arcs).segment}
    result = race(ours | {peer.name: partial(peer.first_blocked, arcs) for peer in peers})
    require_same_contacts(world.checker, arcs, result.answers)
    note = f"{np.mean(result.answers[US] >= 0):.0%} are blocked. Shapely tests hulls of neighbouring poses."
    targets = {Box2D.name: 2.5, CommonRoad.name: 25, Shapely.name: 20}
    yield from result.rows(
        "1,000 arcs of 100 poses, first contact, each", "µs", len(arcs), targets, note=note
    )


def _clearance(world: Arena) -> Iterator[Row]:
    arcs = world.arcs(1000)
    peers = [peer(world.vertices, world.offsets) for peer in (Box2D, Shapely)]
    ours = {US: lambda: world.checker.check_paths(arcs, clearance=True).clearance}
    result = race(ours | {peer.name: partial(peer.clearance_at_poses, arcs) for peer in peers})
    for peer in peers:
        require_same_clearance(result.answers[US], result.answers[peer.name], peer.name)
    note = "the peers measure at the poses only."
    yield from result.rows(
        "the arcs with continuous clearance, each", "µs", len(arcs), {Box2D.name: 1}, note=note
    )


def _one_call(world: Arena) -> Iterator[Row]:
    arcs, shapely = world.arcs(100), Shapely(world.vertices, world.offsets)
    result = race(
        {
            US: lambda: np.array([world.checker.check_path(arc).segment for arc in arcs]),
            Shapely.name: lambda: np.concatenate([shapely.first_blocked(arc[None]) for arc in arcs]),
        }
    )
    require_same_contacts(world.checker, arcs, result.answers)
    yield from result.rows("one `check_path` call from Python", "µs", len(arcs))


def _slide() -> Iterator[Row]:
    side = WIDTH / 2 + 0.001
    wall = np.array([(-1, side), (101, side), (101, 1), (-1, 1)]), np.array([0, 4])
    path = np.linspace((0, 0, 0), (100, 0, 0), 2001)[None]
    checker = checker_for(*wall)
    ours = {US: lambda: checker.check_paths(path).segment}
    result = race(ours | {Shapely.name: partial(Shapely(*wall).first_blocked, path)})
    for name, segment in result.answers.items():
        require(segment == -1, name, "slides")
    note = f"Box2D calls it {'free' if Box2D(*wall).first_blocked(path)[0] < 0 else 'blocked, wrongly'}."
    yield from result.rows("100 m along a wall 1 mm away, 2,001 poses", "µs", note=note)
