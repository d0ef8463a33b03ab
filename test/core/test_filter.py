"""The vector filter: its error bound holds, it decides nearly everything, and it changes no answer."""

import numba
import numpy as np
import pytest
import shapely

import collision_checker as cc
from collision_checker.core.geometry import POSE, Point, Transform, as_records
from collision_checker.core.narrowphase import segments
from collision_checker.core.narrowphase.segments import (
    describe_side,
    gaps_to_rectangle,
    gaps_to_ring,
    put_segment,
    segments_at,
    segments_from,
)
from collision_checker.core.pose.clearances import NEAREST, measure_gaps
from collision_checker.core.pose.collisions import mark_collisions
from collision_checker.core.runtime.lanes import store_lanes

from ..api.common import CORNERS, U, clutter
from ..filtering import filtered, unfiltered
from .probes import probe

COUNT, SIDE = (30, 1.9) if numba.config.DISABLE_JIT else (300, 3.0)
CELLS = (np.random.default_rng(1).random((30, 30)) < 0.02) * 100
CELLS[4:16, 14:28] = 100
SCENES = {
    "polygons": lambda at: cc.Scene([ring * 0.4 + at for ring in clutter(8, 8.0)] + [np.array(U) * 0.8 + at]),
    "round": lambda at: cc.Scene([cc.circle(0.1, at + 1), cc.capsule(at + (2, 0), at + (3, 3), 0.2)]),
    "squares": lambda at: cc.Scene.from_grid(CELLS, 0.1, (*at, 0.1)),
    "points": lambda at: cc.Scene.from_grid(CELLS, 0.1, (*at, 0), outside="free", cell_shape="center"),
    "yard": lambda at: cc.Scene([cc.outside(np.array(U) * 1.2 + at)]) + cc.Scene([cc.circle(0, at + 0.5)]),
}
FOOTPRINTS = {
    "box": cc.box(0.5, 0.3),
    "car": cc.polygon(np.array(CORNERS) * 0.5 + (0.4, 0.125)),
    "round": cc.circle(0.2),
    "point": cc.circle(0),
    "needle": cc.capsule((0, 0), (0.4, 0.3)),
    "triangle": cc.polygon([(-0.1, -0.2), (0.4, 0), (-0.1, 0.2)], radius=0.05),
    "concave": cc.polygon(np.array(U) * 0.15),
}
FEW = [("polygons", "box"), ("squares", "round"), ("points", "concave")]
PAIRS = FEW if numba.config.DISABLE_JIT else [(scene, body) for scene in SCENES for body in FOOTPRINTS]


def left_to_float64(checker, poses):
    address, records, none = checker._handle.address, as_records(poses, POSE), np.empty(0)
    return (
        mark_collisions(address, records, none, np.empty(len(poses), bool))[1],
        measure_gaps(address, records, none, 0.5, np.empty(len(poses)), np.empty(0, NEAREST))[1],
    )


@pytest.mark.parametrize(("offset", "margin"), [((0, 0), 0), ((0, 0), 0.05), ((500_000, 4_650_000), 0)])
@pytest.mark.parametrize(("scene", "footprint"), PAIRS)
def test_the_filter_changes_no_answer(scene, footprint, offset, margin):
    rng = np.random.default_rng(0)
    checker = cc.Checker(SCENES[scene](np.array(offset)), FOOTPRINTS[footprint], margin)
    poses = rng.uniform((0, 0, -4), (SIDE, SIDE, 4), (COUNT, 3)) + (*offset, 0)
    if footprint == "concave":  # its depth is slow to find
        poses = poses[np.argsort(unfiltered(checker).collides(poses), kind="stable")[: COUNT // 3]]
    near = unfiltered(checker).nearest(poses)
    grazing = poses.copy()
    misses = rng.choice([-1, 1], len(poses)) * 10 ** rng.uniform(-9, -2, len(poses))
    grazing[:, :2] += np.nan_to_num(near.normal * (near.clearance - checker.margin - misses)[:, None])
    both = np.vstack([poses, grazing])
    filtered(checker, poses)

    plain = unfiltered(checker)
    np.testing.assert_array_equal(checker.collides(both), plain.collides(both))
    assert [checker.is_free(pose) for pose in both[::7]] == (~plain.collides(both[::7])).tolist()
    expected, found = plain.nearest(both), checker.nearest(both)
    apart = expected.clearance > 0
    for field in ("clearance", "gradient", "point", "obstacle_index"):
        np.testing.assert_array_equal(getattr(found, field)[apart], getattr(expected, field)[apart])
    # The filter orders the search for a depth, which shows in its last digits.
    np.testing.assert_allclose(found.clearance, expected.clearance, atol=1e-7)
    for limit in (0.0, 0.1):
        np.testing.assert_array_equal(
            checker.clearance(both, limit=limit), np.minimum(found.clearance, limit)
        )

    # A thin body may be inside an obstacle without covering its cell's centre.
    share = 0.05 if footprint in ("box", "car", "round") else 0.6
    assert max(left_to_float64(checker, poses)) < share * len(poses)
    assert left_to_float64(plain, poses) == (len(poses), len(poses))


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="thousands of poses take too long")
@pytest.mark.parametrize("offset", [(0, 0), (500_000, 4_650_000)])
@pytest.mark.parametrize(("scene", "footprint"), PAIRS)
def test_poses_that_crowd_get_the_answers_that_each_would_alone(scene, footprint, offset):
    rng = np.random.default_rng(0)
    checker = cc.Checker(SCENES[scene](np.array(offset)), FOOTPRINTS[footprint])
    starts = rng.uniform((0, 0, -4), (SIDE, SIDE, 4), (COUNT, 3)) + (*offset, 0)
    starts = starts[checker.clearance(starts) > (0.1 if footprint == "concave" else -0.02)][: COUNT // 15]
    poses = (starts[:, None] + rng.uniform(-1, 1, (1024 // len(starts) * 3, 3)) * (0.04, 0.04, 0.08)).reshape(
        -1, 3
    )
    filtered(checker, poses)
    expected = np.concatenate([checker.clearance(few) for few in np.array_split(poses, 8)])
    np.testing.assert_allclose(expected, unfiltered(checker).clearance(poses), atol=1e-7)
    for limit in (0.15, np.inf):
        found = checker.clearance(poses, limit=limit)
        np.testing.assert_array_equal(found, np.minimum(expected, limit))
    overlapping = np.flatnonzero(expected < 0)[::20]
    assert [checker.clearance(pose) for pose in poses[overlapping]] == expected[overlapping].tolist()


def test_tiles_that_share_a_slot_are_told_apart():
    checker = cc.Checker([cc.circle(1, (1, 1))], cc.box(1, 0.6))
    for x, free in [(1, False), (1 + 512, True), (1 - 512, True), (1, False)]:
        assert (checker.collides(np.tile((x, 1, 0), (600, 1))) != free).all()


@probe
def gaps_in_float32(ends, pose, ring, half, numbers, sides, gaps):
    for lane in range(8):
        a, b = ends[lane]
        put_segment(numbers, lane, Point(a[0], a[1]), Point(b[0], b[1]), 0.0)
    for side in range(len(ring)):
        describe_side(
            sides[side], Point(ring[side - 1, 0], ring[side - 1, 1]), Point(ring[side, 0], ring[side, 1])
        )
    local = segments_from(
        Transform(pose[0], pose[1], np.cos(pose[2]), np.sin(pose[2])), segments_at(numbers, 0)
    )
    store_lanes(gaps, 0, gaps_to_ring(local, sides))
    store_lanes(gaps, 8, gaps_to_rectangle(local, Point(half[0], half[1])))


def test_the_error_bound_holds():
    rng, worst = np.random.default_rng(0), 0.0
    for _ in range(3 * COUNT):
        ring = np.array(U if rng.random() < 0.5 else CORNERS, float) * 10 ** rng.uniform(-2, 1, 2)
        pose = rng.uniform(-1, 1, 3) * (*[10 ** rng.uniform(0, 2)] * 2, 4)
        turn, (x, y) = np.exp(1j * pose[2]), np.abs(ring).max(axis=0)
        # Segments start near a corner, and half of them lie nearly along a side.
        starts = ring[rng.integers(len(ring), size=8)] @ [1, 1j] + 10 ** rng.uniform(
            -7, 0, 8
        ) * 1j ** rng.uniform(0, 4, 8)
        quarters = np.where(
            rng.random(8) < 0.5, rng.integers(4, size=8) + rng.normal(0, 1e-7, 8), rng.uniform(0, 4, 8)
        )
        local = starts[:, None] + (10 ** rng.uniform(-3, 2, 8) * 1j**quarters)[:, None] * [
            -rng.integers(2),
            1,
        ]
        placed = local * turn + complex(*pose[:2])
        gaps = np.empty(16, np.float32)
        room = np.zeros(segments.BLOCK, np.float32), np.zeros(len(ring), segments.SIDE)
        gaps_in_float32(placed[..., None].view(float), pose, ring, (x, y), *room, gaps)

        lines = shapely.linestrings(local[..., None].view(float))
        size = np.abs(placed).max(axis=1) + np.hypot(*pose[:2]) + np.hypot(x, y)
        for found, body in [(gaps[:8], shapely.Polygon(ring)), (gaps[8:], shapely.box(-x, -y, x, y))]:
            errors = np.abs(np.maximum(found, 0) - shapely.distance(lines, body))
            worst = max(worst, (errors / size).max())
    assert 0 < worst < segments.ERROR_PER_METRE / 8


@pytest.mark.parametrize(("radius", "margin", "tolerance"), [(3, 0, 1e-8), (0, 3, 1e-8), (3000, 0, 1e-4)])
def test_the_paths_filter_drops_nothing_that_a_large_radius_barely_touches(radius, margin, tolerance):
    path = np.linspace((0, 0, 0), (0, 0, 1), 10)
    for angle in range(30):
        point = (radius + margin - 1e-9) * np.array([np.cos(angle), np.sin(angle)])
        assert not cc.Checker([cc.circle(0, point)], cc.circle(radius), margin, tolerance).is_free_path(path)


@pytest.mark.parametrize("scene", ["polygons", "squares"])
def test_the_paths_filter_settles_most_arcs_alone_and_agrees_with_the_search(scene):
    rng, along = np.random.default_rng(0), np.linspace(0, 1, 30)
    checker = cc.Checker(SCENES[scene](np.zeros(2)), FOOTPRINTS["box"])
    starts = rng.uniform((0, 0, -4), (3, 3, 4), (COUNT // 2, 3))
    starts = starts[~checker.collides(starts), None]
    yaws = starts[..., 2] + rng.normal(size=(len(starts), 1)) * along
    paths = np.dstack([starts[..., :2] + 0.03 * np.dstack([np.cos(yaws), np.sin(yaws)]).cumsum(axis=1), yaws])
    found, expected = (each.check_paths(paths, clearance=True) for each in (checker, unfiltered(checker)))
    assert 0 < found.free.sum() < len(paths)
    assert found.free.tolist() == expected.free.tolist()
    np.testing.assert_allclose(found.clearance, expected.clearance, atol=1e-3)
    # Were the filter to hand everything on, the digits would be the search's own.
    assert np.mean(found.fraction != expected.fraction) > 0.5


@pytest.mark.parametrize("footprint", ["box", "car", "round", "needle"])
@pytest.mark.parametrize("scene", ["polygons", "round", "squares", "points"])
def test_a_path_of_many_poses_is_described_by_what_is_nearest(scene, footprint):
    rng = np.random.default_rng(1)
    checker = cc.Checker(SCENES[scene](np.zeros(2)), FOOTPRINTS[footprint], 0.01)
    starts = rng.uniform((0, 0, -4), (3, 3, 4), (COUNT, 3))
    paths = starts[:, None] + np.linspace(0, 1, 12)[:, None] * rng.normal(size=(len(starts), 1, 3))
    paths = paths[~checker.collides(starts)][: COUNT // 10]
    found = checker.check_paths(paths, clearance=True)
    there = unfiltered(checker).nearest(found.pose)
    assert len(paths) and (found.status != cc.Status.UNKNOWN).all()
    np.testing.assert_allclose(found.clearance[~found.free], there.clearance[~found.free], atol=1e-9)
    np.testing.assert_allclose(found.normal, there.normal, atol=1e-6)
