"""`without(inside=)`, joined shapes and their GeoJSON, judged by Shapely."""

import pickle

import numpy as np
import pytest
import shapely
from shapely.geometry import shape as to_shapely

import collision_checker as cc
from collision_checker.engine import layers

DOT = cc.circle(0.0)
RING = cc.polygon([(0, 0), (6, 0), (6, 6), (0, 6)], holes=[[(2.9, 2.9), (3.1, 2.9), (3.1, 3.1), (2.9, 3.1)]])
U = cc.polygon([(0, 0), (6, 0), (6, 6), (4, 6), (4, 2), (2, 2), (2, 6), (0, 6)])


def judged(shape):
    """From its parts alone. Its arcs are within 0.1 mm for radii up to 3 m."""
    pieces = []
    for points, holes, radius, closed in shape.parts:
        if closed and len(points) > 2:
            core = shapely.Polygon(points, holes)
        else:
            core = shapely.LineString(points) if len(points) > 1 else shapely.Point(points[0])
        pieces.append(shapely.union_all([core, *(_capsules(core, radius) if radius else [])]))
    return shapely.union_all(pieces)


def _capsules(core, radius):
    """Side by side, since GEOS smooths a whole outline before it buffers it."""
    rings = shapely.get_rings(core) if core.geom_type == "Polygon" else [core]
    chains = [shapely.get_coordinates(ring) for ring in rings]
    sides = [shapely.LineString(chain[i : i + 2]) for chain in chains for i in range(len(chain) - 1)]
    return shapely.buffer(sides or [core], radius, quad_segs=128)


def any_shape(rng, size, on_a_grid=False):
    """On a grid, outlines often touch and overlap exactly."""
    count, centre = rng.integers(1, 8), rng.uniform(-2, 2, 2)
    radius = size * rng.choice([0, 0, 0.125, 0.25])
    if on_a_grid:
        corner, extent = rng.integers(-4, 4, 2) / 2, rng.integers(1, 5, 2) * size / 4
        return cc.polygon(corner + extent * [(0, 0), (1, 0), (1, 1), (0, 1)], radius=radius)
    angles = (np.arange(count) + rng.uniform(0, 0.5, count)) * 2 * np.pi / count
    spokes = size * rng.uniform(0.3, 1, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    if rng.random() < 0.25:
        return cc.polyline(centre + spokes, radius)
    return cc.polygon(centre + spokes, [centre + spokes / 4] * int(count > 3 and rng.random() < 0.4), radius)


def any_union(rng, on_a_grid):
    shape = any_shape(rng, 2.0 + (not on_a_grid), on_a_grid)
    for _ in range(rng.integers(0, 4)):
        shape |= any_shape(rng, 2.0, on_a_grid)
    return shape


def left_out(obstacles, zone):
    scene = cc.Scene(obstacles).without(inside=zone)
    (layer,) = cc.scene.layers_of(scene)
    gone = ~np.isin(np.arange(len(obstacles)), layer.outlines.owners)
    assert len(scene) == len(obstacles) - gone.sum()
    return gone, scene


def try_inside(seed):
    rng = np.random.default_rng(seed)
    place = [(0, 0, 0), (3, -2, 0.7), (5e5, 4e6, 2.0)][seed % 3]
    zone = any_union(rng, seed % 2)
    obstacles = [any_shape(rng, rng.choice([0.25, 0.5, 1.0]), seed % 2) for _ in range(25)]
    gone, scene = left_out([shape.at(place) for shape in obstacles], zone.at(place))
    area, drawn = judged(zone), np.array([judged(shape) for shape in obstacles])
    assert shapely.covers(area.buffer(3e-4), drawn[gone]).all(), seed
    assert not shapely.covers(area.buffer(-3e-4), drawn[~gone]).any(), seed
    # What stays is found by the checks, and what has gone is not.
    points = rng.uniform(-3, 3, (100, 2))
    poses = np.column_stack([cc.polyline(points).at(place).parts[0].points, np.zeros(100)])
    gaps = shapely.distance(shapely.points(points)[:, None], drawn[~gone]).min(axis=1)
    assert np.maximum(cc.Checker(scene, DOT).clearance(poses), 0) == pytest.approx(gaps, abs=1e-4), seed
    return gone.sum()


def try_geometry(seed):
    shape = any_union(np.random.default_rng(seed), seed % 2)
    shape = shape.at([(0, 0, 0), (3, -2, 0.7), (5e5, 4e6, 2.0)][seed % 3])
    found, expected = to_shapely(shape), judged(shape)
    assert found.is_valid, (seed, shapely.is_valid_reason(found))
    assert found.area == pytest.approx(expected.area, abs=1e-4 * expected.length + 1e-9), seed
    assert found.buffer(1e-5).covers(expected) and expected.buffer(3e-4).covers(found), seed


def test_just_what_is_wholly_inside_is_left_out():
    assert sum(map(try_inside, range(36))) > 50


def test_shapely_is_given_one_valid_geometry_that_covers_the_shape():
    for seed in range(36):
        try_geometry(seed)


@pytest.mark.parametrize(
    ("obstacle", "zone", "is_inside"),
    [
        (cc.box(2, 2).at((3, 3, 0)), RING, False),  # its sides are inside, but it covers the hole
        (cc.polyline([(2, 2), (4, 2), (4, 4), (2, 4), (2, 2)]), RING, True),
        (RING, RING, True),
        (U, U, True),
        (cc.capsule((1, 5), (5, 5)), U, False),
        (cc.polyline([(1, 5), (1, 1), (5, 1), (5, 5)]), U, True),
        (cc.polygon([(1, 5), (1, 1), (5, 1), (5, 5)]), U, False),
        (cc.capsule((1, 1), (3, 3)), U, False),  # right through a corner
        (cc.circle(1.0), cc.circle(1.0), True),
        (cc.circle(1.0, (1e-5, 0)), cc.box(2, 2), False),
        (cc.box(1, 1), cc.box(1, 1).at((-0.5, 0, 0)) | cc.box(1, 1).at((0.5, 0, 0)), True),
        (cc.box(1, 1), cc.box(1, 1).at((-0.5, 0, 0)) | cc.box(1, 1).at((0.501, 0, 0)), False),
        (cc.circle(0.1) | cc.circle(0.1, (9, 0)), cc.box(2, 2), False),
    ],
)
def test_hard_cases(obstacle, zone, is_inside):
    assert left_out([obstacle], zone)[0].tolist() == [is_inside]


def test_movers_and_the_outside_stay_and_ids_go_too():
    obstacles = [
        cc.outside(cc.box(4, 4)),
        cc.drifting(cc.circle(0.1), (1, 0, 0)),
        cc.circle(0.1),
        DOT.at((20, 0, 0)),
    ]
    scene = cc.Scene(obstacles, ids=["fence", "cart", "post", "far"])
    rest = pickle.loads(pickle.dumps(scene.without(["far"], inside=shapely.box(-9, -9, 9, 9))))
    assert (len(scene), len(rest), len(rest.without(inside=cc.box(9, 9)))) == (4, 2, 2)
    near = cc.Checker(rest, DOT).nearest([(0, 0, 0), (0, 0, 0), (3, 0, 0)], times=[0, 1, 9])
    assert (near.obstacle.tolist(), near.clearance.round(6).tolist()) == (
        ["cart", "cart", "fence"],
        [-0.1, 0.9, -1],
    )
    with pytest.raises(ValueError, match="inside"):
        scene.without(inside=[(0, 0), (1, np.nan)])


@pytest.mark.parametrize("cell_shape", ["square", "center"])
@pytest.mark.parametrize("seed", range(6))
def test_cells_go_one_by_one_and_beyond_the_map_stays_blocked(seed, cell_shape):
    rng, origin = np.random.default_rng(seed), (-2.5, -3, 0.3 * (seed % 2))
    cells, zone = (
        rng.choice([0, 0, 0, 100, -1], (40, 50)),
        any_union(rng, False) | cc.circle(1.003, (-2.5, -2)),
    )
    scene = cc.Scene.from_grid(cells, 0.1, origin, cell_shape=cell_shape)
    corners = np.argwhere(cells)[:, ::-1] * 0.1
    forms = (
        shapely.box(*corners.T, *(corners + 0.1).T)
        if cell_shape == "square"
        else shapely.points(corners + 0.05)
    )
    cos, sin = np.cos(origin[2]), np.sin(origin[2])
    forms = shapely.transform(forms, lambda xy: xy @ [[cos, sin], [-sin, cos]] + origin[:2])
    gone = shapely.covers(judged(zone).buffer(1e-7), forms)
    poses = np.column_stack([shapely.get_coordinates(shapely.centroid(forms)), np.zeros(len(forms))])
    checker = cc.Checker(scene.without(inside=zone), DOT, margin=0.01)
    assert 20 < gone.sum() < len(gone) and checker.collides(poses).tolist() == (~gone).tolist()
    stays = checker.check_paths(poses[~gone, None]).reason_code
    assert (
        stays.tolist()
        == cc.Checker(scene, DOT, margin=0.01).check_paths(poses[~gone, None]).reason_code.tolist()
    )
    assert checker.check_path([(-3.2, -2, 0)]).reason_code == cc.Reason.OUTSIDE_MAP


def test_forks_enter_a_pallet_that_is_drawn_on_a_map():
    cells = np.zeros((100, 100), int)
    cells[40:60, 60:80], cells[:, 80:82] = 100, 100
    scene, forks = cc.Scene.from_grid(cells, np.float32(0.05)), cc.box(1.0, 0.5)
    checker = cc.Checker(scene.without(inside=shapely.box(3, 2, 4, 3)), forks)
    assert checker.check_path([(1, 2.5, 0), (4, 2.5, 0)]).travelled == pytest.approx(2.5, abs=1e-3)


def test_no_index_is_rebuilt(monkeypatch):
    scene, zone = cc.Scene.from_points(np.random.default_rng(0).uniform(-5, 5, (2000, 2))), cc.box(2, 2)
    sizes, build = [], layers.build_index
    monkeypatch.setattr(
        layers, "build_index", lambda boxes, how: sizes.append(len(boxes)) or build(boxes, how)
    )
    assert cc.Checker(scene.without(inside=zone), cc.box(1.8, 1.8)).is_free((0, 0, 0))
    assert sizes == [1] and not cc.Checker(scene, cc.box(1.8, 1.8)).is_free((0, 0, 0))


def test_a_robot_and_its_load_are_one_shape():
    robot = cc.box(1.0, 0.6)
    loaded = robot | shapely.box(0.4, -0.5, 1.4, 0.5)
    path, post = [(0, 0, 0), (3, 0, 0)], [cc.circle(0.05, (3, 0.5))]
    assert cc.Checker(post, robot).is_free_path(path)
    assert cc.Checker(post, loaded).check_path(path).travelled == pytest.approx(1.55, abs=1e-3)
    assert to_shapely(loaded).equals(shapely.box(-0.5, -0.3, 0.5, 0.3) | shapely.box(0.4, -0.5, 1.4, 0.5))
    with pytest.raises(ValueError, match="outside"):
        robot | cc.outside(robot)


@pytest.mark.parametrize(
    ("shape", "text"),
    [
        (DOT, "POINT (0 0)"),
        (cc.capsule((0, 0), (1, 2)), "LINESTRING (0 0, 1 2)"),
        (cc.polygon([(0, 0), (1, 0), (3, 0)]), "LINESTRING (0 0, 3 0)"),
        (
            cc.polygon([(0, 0), (2, 2), (2, 0), (0, 2)]),
            "MULTIPOLYGON (((0 0, 1 1, 0 2, 0 0)), ((2 2, 1 1, 2 0, 2 2)))",
        ),
    ],
)
def test_thin_and_crossed_shapes_reach_shapely(shape, text):
    found = to_shapely(shape)
    assert found.is_valid and shapely.hausdorff_distance(found, shapely.from_wkt(text)) < 1e-12
