"""What the guard's memory keeps, clears and forgets."""

import math

import numpy as np
import pytest
import shapely

import collision_checker as cc
from collision_checker.guard import memory as module
from collision_checker.guard.memory import Memory
from collision_checker.guard.rays import cloud, fan
from collision_checker.scene import layers_of

from .sensing import Lidar

ROBOT, DOT = cc.box(1.0, 0.6), cc.circle(0.0)
ROOM = shapely.box(-5, -5, 5, 5).exterior
FRONT, BACK = (0, 0, 0), (0, 0, math.pi)


def scan(memory, pose, *walls, lidar=Lidar(view=180, noise=0.0), rng=None, source=""):  # noqa: B008
    ranges = lidar.scan(pose, shapely.GeometryCollection(walls), rng or np.random.default_rng(0))
    memory.move(pose, ROBOT)
    memory.add(lidar.rays(pose, ranges), source)


def photograph(memory, x, *boxes):
    """A camera 0.5 m up that looks along x. Boxes are their least and greatest corners."""
    origin = np.array([x + 0.5, 0.0, 0.5])
    aside, up = np.meshgrid(np.linspace(-0.6, 0.6, 160), np.linspace(-0.45, 0.45, 120))
    directions = np.column_stack([np.ones(aside.size), aside.ravel(), up.ravel()])
    depths = np.where(directions[:, 2] < 0, -0.5 / directions[:, 2], math.inf)
    for corners in [((5, -9, 0), (6, 9, 9)), *boxes]:
        crossings = (np.array(corners) - origin)[:, None] / directions
        enters, leaves = crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
        depths = np.where((enters > 0) & (enters <= leaves), np.minimum(depths, enters), depths)
    ends = origin + depths[:, None] * directions
    memory.move((x, 0, 0), ROBOT)
    memory.add(cloud(origin, ends, ends[:, 2] > 0.03, 0.05), "camera")


def distance_to_remembered(memory, *points):
    return cc.Checker(memory.remembered(), DOT).clearance([(*point, 0) for point in points]).squeeze()


def is_seen(memory, x, y=0.0):
    return cc.Checker(memory.unseen(), DOT).is_free((x, y, 0))


def test_a_wall_that_slides_out_of_view_is_kept_whole():
    memory, wall = Memory(), shapely.LineString([(0, 0.5), (9, 0.5)])
    for x in np.arange(0, 1, 0.004):
        scan(memory, (x, 0, 0), wall, ROOM)
    assert distance_to_remembered(memory, *((x, 0.5) for x in np.arange(0.01, 0.99, 0.01))).max() < 0.01


def test_noise_does_not_pile_up_and_time_forgets_nothing():
    memory, rng, lidar = Memory(), np.random.default_rng(0), Lidar(view=180)
    room = shapely.box(-1, -1, 1, 1).exterior
    scan(memory, BACK, room, lidar=lidar)
    for _ in range(600):
        scan(memory, rng.normal(0, 0.004, 3), room, lidar=lidar, rng=rng)
    points = layers_of(memory.remembered())[0].outlines.vertices[::2]
    assert (points[:, 0] > 0.1).sum() < 30 and distance_to_remembered(memory, (-1, 0)) < 0.02
    assert is_seen(memory, -0.8)


def test_an_empty_beam_shows_only_what_is_beyond_range_min():
    memory, lidar = Memory(), Lidar(0.5, 180, range_min=0.3)
    scan(memory, FRONT, shapely.LineString([(-4, 0), (-4, 1)]), lidar=lidar)
    assert [is_seen(memory, x) for x in (-0.7, 0, 0.68, 0.9, 7)] == [False, True, False, True, True]
    scan(memory, FRONT, ROOM, lidar=lidar)
    assert is_seen(memory, 0.68)


def test_a_failed_beam_shows_nothing_and_its_neighbours_do_not_clear_for_it():
    memory, lidar, thing = Memory(), Lidar(0.5, 180, noise=0.0), shapely.Point(0.8, 0).buffer(0.01)
    scan(memory, FRONT, thing, ROOM, lidar=lidar)
    pose = (0.1, 0, 0)
    ranges = lidar.scan(pose, shapely.GeometryCollection([thing, ROOM]), np.random.default_rng(0))
    memory.move(pose, ROBOT)
    memory.add(lidar.rays(pose, np.where(ranges < 1, math.nan, ranges)))
    assert distance_to_remembered(memory, (0.79, 0)) < 0.005 and not is_seen(memory, 4.5)


def test_a_low_box_stays_when_it_leaves_a_camera_and_under_a_lidar():
    memory, low = Memory(), ((2, -0.2, 0), (2.3, 0.2, 0.1))
    for x in np.arange(0, 1.4, 0.02):
        photograph(memory, x, low)
        scan(memory, (x, 0, 0), ROOM)
    assert distance_to_remembered(memory, *((2, y) for y in np.linspace(-0.2, 0.2, 9))).max() < 0.02


@pytest.mark.parametrize("step", [0.0, -0.1])
def test_a_camera_clears_a_person_who_has_left(step):
    memory = Memory()
    photograph(memory, 0.0, ((1.2, -0.2, 0), (1.5, 0.2, 1.8)))
    assert is_seen(memory, 0.9) and not is_seen(memory, 3) and not is_seen(memory, 0.7, 0.6)
    photograph(memory, 3 * step)
    assert distance_to_remembered(memory, (1.2, 0)) > 3 and is_seen(memory, 3)


@pytest.mark.parametrize("first_x", [0, 1e9])
def test_driving_forgets_and_leaves_the_place_unseen(first_x):
    memory, thing = Memory(distance=3.0), shapely.Point(1, 0.6).buffer(0.05)
    memory.move((first_x, 0, 0), ROBOT)
    for x in np.arange(0, 3.5, 0.05):
        scan(memory, (x, 0, 0), thing, ROOM)
    assert distance_to_remembered(memory, (1, 0.6)) < 0.06 and is_seen(memory, 1, -0.6)
    for x in np.arange(3.5, 4.4, 0.05):
        scan(memory, (x, 0, 0), thing, ROOM)
    assert distance_to_remembered(memory, (1, 0.6)) > 1
    assert not is_seen(memory, 1, 0.55) and not is_seen(memory, 1, -0.6) and is_seen(memory, 2, -0.6)


def test_forget_leaves_only_where_the_robot_stands():
    memory = Memory()
    scan(memory, BACK, ROOM)
    scan(memory, FRONT, ROOM)
    assert len(memory.remembered()) > 500
    memory.forget()
    assert len(memory.remembered()) == 0 and [is_seen(memory, x) for x in (-1, 0, 1)] == [False, True, False]
    assert np.abs(layers_of(memory.unseen())[0].grid_edges).max(axis=(0, 1)) == pytest.approx([0.525, 0.325])


def test_a_map_or_a_message_that_shows_all_makes_space_seen():
    memory, grid = Memory(), cc.Scene.from_grid([[0, -1]], 4.0, (5e5 - 4, 4e6 - 2, 0))
    memory.move((5e5, 4e6, 0), ROBOT)
    checker = cc.Checker(memory.unseen(maps=[layers_of(grid)[0].grid]), DOT)
    assert [checker.is_free((5e5 + x, 4e6, 0)) for x in (-5, -3, 3)] == [False, True, False]
    for ends in (np.array([(5e5 + 2, 4e6, 0)]), np.empty((0, 3))):
        memory.add(cloud((5e5, 4e6, 0), ends, np.ones(len(ends), bool), 0.05), shows_all=True)
    assert is_seen(memory, 5e5 + 3, 4e6) and len(memory.remembered()) == 0


def test_all_of_it_moves_with_its_frame():
    memory, placement = Memory(), (10.0, 0.0, math.pi / 2)
    scan(memory, FRONT, shapely.LineString([(2, -1), (2, 1)]))
    scan(memory, BACK, ROOM)
    assert cc.Checker(memory.remembered(placement), DOT).clearance((10, 2.5, 0)) == pytest.approx(
        0.5, abs=0.01
    )
    assert cc.Checker(memory.unseen(9, placement), DOT).collides([(10, 1.8, 0), (10, 2.2, 0)]).tolist() == [
        0,
        1,
    ]


def test_it_is_bounded_and_takes_any_numbers(monkeypatch):
    monkeypatch.setattr(module, "MOST_RETURNS", 4000)
    memory, rng, origin = Memory(), np.random.default_rng(0), np.zeros(3)
    for step in range(40):
        ends = rng.normal(0, 3, (20_000 if step == 1 else 900, 3))
        ends[:6, step % 3] = math.nan, math.inf, -math.inf, 1e300, -1e19, 0
        hits = np.ones(len(ends), bool)
        memory.move((step * 0.01, 0, 0), ROBOT)
        memory.add(
            cloud(origin, ends, hits, 0.05) if step % 2 else fan(origin, ends, hits, ~hits, 0), step % 3
        )
        assert len(memory.remembered()) <= 4000
    assert len(memory.remembered()) > 1000
    with pytest.raises(ValueError, match="rays need"):
        cloud(origin, np.ones((2, 3)), np.ones(3, bool), 0.05)


def test_the_unseen_scene_is_kept_while_its_cells_stand_and_ends_at_the_memorys_reach():
    memory = Memory(reach=2.0)
    memory.move((0, 0, 0), cc.box(1.0, 0.6))
    nothing = np.zeros(0, bool)
    memory.add(fan(np.zeros(3), np.zeros((0, 3)), nothing, nothing, 0.0), shows_all=True)
    assert memory.unseen(1.25) is memory.unseen(1.3)
    for reach in (1.99, 9):
        assert cc.Checker(memory.unseen(reach), DOT).collides([(1.9, 0, 0), (2.06, 0, 0)]).tolist() == [
            False,
            True,
        ]
    near = memory.unseen(1.25)
    memory.forget()
    assert memory.unseen(1.25) is not near and not cc.Checker(memory.unseen(1.25), DOT).is_free((1, 0, 0))
