"""The outside of a shape, a scene without some obstacles, and a grid with some cells replaced."""

import contextlib
import cProfile
import itertools
import pickle
import pstats

import numpy as np
import pytest
import shapely

import collision_checker as cc
from collision_checker.scene import layers_of, movers_of, with_cells

from .common import ROBOT, U, clutter, rectangle, wanderings

DOT = cc.circle(0)
BENDS = [(0, 0), (4, 0), (7, 2), (11, 2)]
AREAS = {
    "yard": (shapely.Polygon(np.array(U) * 3), 0),
    "track": (shapely.Polygon(rectangle(0, 0, 10, 8), [rectangle(3, 3, 7, 5)]), 0),
    "two rooms": (shapely.MultiPolygon([shapely.box(0, 0, 4, 4), shapely.box(5, 0, 9, 4)]), 0),
    "circle": (shapely.Point(4, 4), 4),
    "lane": (shapely.LineString(BENDS), 1.5),
    "loop": (shapely.LineString([(0, 0), (0, 8), (9, 8), (9, 0), (0, 0)]), 1.2),
    "rounded track": (shapely.Polygon(rectangle(0, 0, 10, 8), [rectangle(2, 2, 8, 6)]), 0.5),
}


@pytest.mark.parametrize("name", AREAS)
def test_outside_agrees_with_shapely(name):
    core, radius = AREAS[name]
    shape = cc.Shape(part._replace(radius=radius) for part in cc.Checker([], core).footprint.parts)
    area, scene = core.buffer(radius, 1024) if radius else core, cc.Scene([cc.outside(shape)], ids=[name])
    paths = wanderings(300, 4, side=10)
    points, lines = shapely.points(paths[:, 0, :2]), shapely.linestrings(paths[..., :2])
    signed = shapely.distance(points, area.boundary) * np.where(area.contains(points), 1, -1)
    checker = cc.Checker(scene, cc.circle(0.25))
    inside = signed > 0.25
    assert 0 < inside.sum() < len(paths)
    np.testing.assert_array_equal(checker.collides(paths[:, 0]), ~inside)
    np.testing.assert_allclose(checker.clearance(paths[inside, 0]), signed[inside] - 0.25, atol=2e-5)
    np.testing.assert_allclose(cc.Checker(scene, DOT).clearance(paths[:50, 0]), signed[:50], atol=2e-5)
    results = checker.check_paths(paths)
    np.testing.assert_array_equal(results.free, inside & (shapely.distance(lines, area.boundary) > 0.25))
    assert set(results.obstacle) == {name, None}

    starts, ends = paths[:, 0, :2], paths[:, 0, :2] + (30, 1)
    hits = shapely.intersection(shapely.linestrings(np.stack([starts, ends], 1)), area.boundary)
    expected = np.where(signed > 0, shapely.distance(points, hits), 0)
    np.testing.assert_allclose(scene.cast_rays(starts, ends).distance, expected, atol=2e-3)


def lanes(count):
    """Side by side and askew, so that the box of each meets that of every other."""
    return [shapely.Polygon([(x, 0), (x + 0.5, 0), (x + 999.5, 999), (x + 999, 999)]) for x in range(count)]


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(range(6), 2)))
def test_outside_finds_any_two_parts_that_meet(first, second):
    parts = [shapely.box(3 * number, 0, 3 * number + 2, 2) for number in range(6)]
    x = 3 * second
    for box, meets in [((0.5, 0.5, 1, 1), True), ((0, 2, 1, 3), True), ((0, 2 + 1e-7, 1, 3), False)]:
        parts[first] = shapely.box(*np.add(box, (x, 0, x, 0)))
        with pytest.raises(ValueError, match="neither touch") if meets else contextlib.nullcontext():
            cc.outside(shapely.GeometryCollection(parts))


def test_the_work_of_outside_grows_about_as_its_parts_do():
    def calls(count):
        with cProfile.Profile() as profile:
            cc.outside(shapely.MultiPolygon(lanes(count)))
        return pstats.Stats(profile).total_calls

    calls(2)  # which may compile
    assert calls(400) < 20 * calls(50)  # 64 times as many, if each pair were asked


def test_outside_reaches_everywhere_and_costs_no_precision():
    checker = cc.Checker([cc.outside(cc.box(4, 4))], ROBOT, tolerance=1e-9)
    assert checker.collides([(0, 0, 0), (1e10, -1e10, 0)]).tolist() == [False, True]
    assert checker.clearance((1e6, 0, 0)) == pytest.approx(1.5 - 1e6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cc.outside(cc.polyline(BENDS)), "needs a shape with an inside"),
        (lambda: cc.outside(cc.capsule((0, 0), (1, 1))), "needs a shape with an inside"),
        (lambda: cc.outside(cc.polyline([(0, 0), (5, 0), (5, 1), (0, 1)], 1.0)), "bridges"),
        (lambda: cc.outside(shapely.GeometryCollection([shapely.box(0, 0, 2, 2)] * 2)), "neither touch"),
        (lambda: cc.outside("yard"), "shape"),
        (lambda: cc.outside(cc.outside(ROBOT)), "can only be an obstacle"),
        (lambda: cc.Checker([], cc.outside(ROBOT)), "footprint is the outside"),
        (lambda: cc.drifting(cc.outside(ROBOT), (1, 0, 0)), "can only be an obstacle"),
    ],
)
def test_what_has_no_outside_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def assert_same_answers(scene, expected, paths, times=None):
    checkers = cc.Checker(scene, ROBOT), cc.Checker(expected, ROBOT)
    np.testing.assert_array_equal(*(checker.collides(paths, times) for checker in checkers))
    near = [checker.nearest(paths, times) for checker in checkers]
    np.testing.assert_allclose(near[0].clearance, near[1].clearance, atol=1e-9)
    assert near[0].obstacle.tolist() == near[1].obstacle.tolist()
    ours, theirs = (checker.check_paths(paths, times=times) for checker in checkers)
    assert (ours.status.tolist(), ours.obstacle.tolist()) == (
        theirs.status.tolist(),
        theirs.obstacle.tolist(),
    )
    np.testing.assert_allclose(ours.travelled, theirs.travelled, atol=1e-3)
    assert not (ours.clearance < near[1].clearance[:, 0].clip(max=0) - 1e-9).any()
    if times is None:
        rays = (each.cast_rays(paths[:, 0, :2], paths[::-1, 0, :2]).distance for each in (scene, expected))
        np.testing.assert_allclose(*rays, atol=1e-8)


@pytest.mark.parametrize("broadphase", ["sweep_and_prune", "spatial_hash"])
@pytest.mark.parametrize("moving", [False, True])
def test_without_is_as_if_they_had_never_been_there(broadphase, moving):
    items = [
        *clutter(30, 12.0),
        cc.polygon(np.array(U) * 3, [rectangle(0.2, 0.2, 0.6, 0.6)]),
        cc.outside(cc.box(20, 20)),
    ]
    items += [cc.drifting(cc.circle(1, (x, 5)), (0, 1, 0)) for x in (2, 8) * moving]
    ids = [f"item {number}" for number in range(len(items))]
    grid = cc.Scene.from_grid([[100]], 3.0, (5, 5, 0), outside="free", id="map")
    scene, paths = cc.Scene(items, ids, broadphase) + grid, wanderings(60, 10, side=12)
    times = np.arange(10.0) if moving else None
    gone = [*ids[:30:2], *ids[30:33]]
    kept = cc.Scene(*zip(*((item, name) for item, name in zip(items, ids) if name not in gone)))
    assert_same_answers(scene.without(gone), kept + grid, paths, times)
    assert_same_answers(scene.without(gone[:5]).without([*gone[3:], "map"]), kept, paths, times)
    assert_same_answers(pickle.loads(pickle.dumps(scene.without(gone))), kept + grid, paths, times)
    assert_same_answers(scene, cc.Scene(items, ids) + grid, paths, times)
    assert len(scene.without(gone)) == len(kept) + 1
    assert len(movers_of(scene.without(gone))) == moving
    assert set(layers_of(scene.without(gone))[0].outlines.owners) == set(range(1, 30, 2))


def test_without_keeps_the_numbers_and_the_index():
    scene = cc.Scene([cc.circle(1, (x, 0)) for x in (3, 6)]) + cc.Scene(
        [cc.circle(1, (9, 0))] * 2, ["pallet"] * 2
    )
    path = [(0, 0, 0), (12, 0, 0)]
    hit = [
        cc.Checker(scene.without(ids), ROBOT).check_path(path)
        for ids in ([], [0], range(2), [0, 1, "pallet"])
    ]
    assert [(result.obstacle, result.obstacle_index) for result in hit] == [
        (0, 0),
        (1, 1),
        ("pallet", 2),
        (None, -1),
    ]
    assert len(scene.without("pallet")) == 2
    before, after = (layers_of(each)[0].parts[0].broadphase for each in (scene, scene.without([0])))
    assert after.entries is before.entries
    for wrong in (["palet"], [2], [-1], [None], [True], 7):
        with pytest.raises(ValueError, match=r"no obstacle|ids must be a list"):
            scene.without(wrong)


def edges_of(scene):
    return sorted(layers_of(scene)[0].grid_edges.reshape(-1, 4).tolist())


@pytest.mark.parametrize("outside", ["free", "blocked"])
@pytest.mark.parametrize("cell_shape", ["square", "center"])
def test_an_updated_grid_is_as_if_it_had_come_whole(cell_shape, outside):
    rng, cells = np.random.default_rng(0), np.zeros((160, 150), np.int8)

    def whole():
        return cc.Scene.from_grid(
            cells, 0.08, (0.5, 0, 0.1), outside=outside, threshold=60, cell_shape=cell_shape, id="map"
        )

    first, scene, paths = whole(), whole(), wanderings(20, 6, side=12)
    start, parts = scene, set()
    for number in range(30):
        height, width = rng.integers(1, 40, 2)
        row, column = (
            rng.choice([0, 31, 32, room, rng.integers(room)]) for room in (160 - height, 150 - width)
        )
        update = rng.choice([0, 59, 60, -1], (height, width), p=rng.dirichlet([0.2, 0.1, 0.05, 0.05]))
        scene, cells[row : row + height, column : column + width] = (
            with_cells(scene, update, row, column),
            update,
        )
        assert edges_of(scene) == edges_of(whole())
        parts.add(len(layers_of(scene)[0].parts))
        if number % 4 == 0:
            assert_same_answers(scene, whole(), paths)
    assert parts == ({1, 2} if cell_shape == "square" else {1})
    assert_same_answers(pickle.loads(pickle.dumps(scene)), whole(), paths)
    assert_same_answers(start, first, paths)


@pytest.mark.parametrize(
    ("update", "row", "message"), [([[0]], 2, "not within"), ([[0]], -1, "not within"), ([[101]], 0, "101")]
)
def test_an_update_that_does_not_fit_is_named(update, row, message):
    with pytest.raises(ValueError, match=message):
        with_cells(cc.Scene.from_grid([[0], [0]], 1.0), update, row, 0)
