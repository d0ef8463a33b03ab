"""Continuous checks, as a sampling planner asks for them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import collision_checker as cc

from ..agreement import require, require_same_clearance, require_same_contacts
from ..arena import Arena, arena, checker_for
from ..measuring import EMPTY, US, empty, race, race_by_single_calls
from ..peers.box2d import Box2D
from ..peers.commonroad import CommonRoad
from ..peers.shapely import Shapely
from ..rows import Row
from ..workloads import WIDTH, rough


def measure() -> Iterator[Row]:
    world = arena()
    yield from _first_contact(world)
    yield from _clearance(world)
    yield from _true_arcs(world)
    yield from _all_that_it_meets(world)
    yield from _one_call(world)
    yield from _rays()
    yield from _slide()


def _first_contact(world: Arena) -> Iterator[Row]:
    arcs = world.arcs(1000)
    box2d, *peers = (peer(world.vertices, world.offsets) for peer in (Box2D, CommonRoad, Shapely))
    for work, paths, target in [
        ("1,000 arcs of 100 poses", arcs, 6),
        ("the arcs as a grid planner gives them", rough(arcs), 3),
    ]:
        ours = {US: lambda paths=paths: world.checker.check_paths(paths).segment}
        result = race_by_single_calls(ours | {box2d.name: partial(box2d.first_blocked, paths)})
        require_same_contacts(world.checker, paths, result.answers)
        note = f"{np.mean(result.answers[US] >= 0):.0%} are blocked."
        yield from result.rows(
            f"{work}, first contact, each", "µs", len(arcs), {Box2D.name: target}, note=note
        )
    ours = {US: lambda: world.checker.check_paths(arcs).segment}
    result = race(ours | {peer.name: partial(peer.first_blocked, arcs) for peer in peers})
    require_same_contacts(world.checker, arcs, result.answers)
    targets = {CommonRoad.name: 25, Shapely.name: 20}
    yield from result.rows("the arcs in bursts of calls, each", "µs", len(arcs), targets)


def _clearance(world: Arena) -> Iterator[Row]:
    arcs = world.arcs(1000)
    box2d, shapely = (peer(world.vertices, world.offsets) for peer in (Box2D, Shapely))
    ours = {US: lambda: world.checker.check_paths(arcs, clearance=True).clearance}
    for work, peer, timer in [("", box2d, race_by_single_calls), (" in bursts", shapely, race)]:
        result = timer(ours | {peer.name: partial(peer.clearance_at_poses, arcs)})
        require_same_clearance(result.answers[US], result.answers[peer.name], peer.name)
        yield from result.rows(
            f"the arcs with continuous clearance{work}, each", "µs", len(arcs), {Box2D.name: 4.5}
        )


def _all_that_it_meets(world: Arena) -> Iterator[Row]:
    along = np.linspace(0, 50, 1000)
    plan = np.column_stack([25 + along, 50 + 3 * np.sin(along / 4), np.arctan(0.75 * np.cos(along / 4))])
    blocked = world.checker.blocked_stretches(plan)
    yield from race({US: partial(world.checker.blocked_stretches, plan)}).rows(
        f"`blocked_stretches` on a plan of 1,000 poses that has {len(blocked)}", "µs"
    )
    checker = world.checker
    while not (result := checker.check_path(plan, margins=np.full(len(plan), 0.1))).free:
        checker = cc.Checker(checker.scene.without([result.obstacle]), checker.footprint)
    for call, peer, clearance, most in [
        (checker.blocked_stretches, "`check_path`", False, 2),
        (checker.clearance_along, "`check_path` with clearance", True, 10),
    ]:
        result = race({US: partial(call, plan), peer: partial(checker.check_path, plan, clearance=clearance)})
        yield from result.rows(f"`{call.__name__}` on the plan, once that is free", "µs", at_most=most)


def _true_arcs(world: Arena) -> Iterator[Row]:
    arcs, dense = world.arcs(1000), "the same as 100 poses"
    ends = np.ascontiguousarray(arcs[:, [0, -1]])
    for clearance, what in ((False, "first contact"), (True, "clearance")):
        check = partial(world.checker.check_paths, clearance=clearance)
        result = race({US: partial(check, ends, between="arc"), dense: partial(check, arcs)})
        differ = result.answers[US].free != result.answers[dense].free
        for path in arcs[differ]:  # chords 5 cm long leave an arc by under a millimetre
            require(world.checker.check_path(path, "sampled", clearance=True).clearance < 0.05, dense, "arcs")
        yield from result.rows(f"1,000 true arcs of two poses, {what}, each", "µs", len(arcs))


def _one_call(world: Arena) -> Iterator[Row]:
    """As a search asks: one path after another, from a Python loop."""
    arcs, shapely, checker = world.arcs(200), Shapely(world.vertices, world.offsets), world.checker
    paths, edges = list(arcs), list(np.ascontiguousarray(arcs[:, [0, 20]]))
    calls = [
        (
            "`is_free_path` on two poses 1 m apart",
            edges,
            lambda: [checker.is_free_path(edge) for edge in edges],
            15,
        ),
        (
            "`check_path` on an arc of 100 poses",
            paths,
            lambda: [checker.check_path(path).free for path in paths],
            50,
        ),
    ]
    for work, given, ours, most in calls:
        theirs = partial(shapely.each_is_free, given)
        result = race({US: ours, EMPTY: lambda: [empty(1.0, 2.0, 3.0) for _ in paths], Shapely.name: theirs})
        require(
            np.mean(np.equal(result.answers[US], result.answers[Shapely.name])) > 0.9, Shapely.name, "paths"
        )
        against_empty, against_shapely = result.rows(f"one call of {work}", "µs", len(given), at_most=most)
        yield against_empty
        yield replace(against_shapely, at_most=None)


def _rays() -> Iterator[Row]:
    cells = (np.random.default_rng(0).random((2000, 2000)) < 0.02) * 100
    scene, angles = cc.Scene.from_grid(cells, 0.05), np.radians(np.arange(360) + 0.5)
    starts, directions = np.full((360, 2), 50.025), np.column_stack([np.cos(angles), np.sin(angles)])
    casts = {
        f"a range of {far:,} m": partial(scene.cast_rays, starts, starts + far * directions)
        for far in (1000, 30)
    }
    result = race(casts)
    long, short = (hits.distance for hits in result.answers.values())
    require(np.isclose(long, short) | (long > 30), "the long range", "rays")
    note = f"they hit after {long.mean():.1f} m on average."
    yield from result.rows("360 rays of 1,000 m among 2% blocked cells", "ms", at_most=2, note=note)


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
