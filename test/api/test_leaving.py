"""start="leave": the robot's nose is at x = 0.5, and a wall of each kind stands across its way."""

import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT, assert_same, rectangle

MARGIN = 0.05
NOTCHED = cc.polygon([(0.5, -0.3), (0.5, 0.3), (-0.5, 0.3), (-0.3, 0), (-0.5, -0.3)])
FORKED = cc.polygon(
    [(0.5, -0.3), (0.5, -0.15), (0, -0.15), (0, 0.15), (0.5, 0.15), (0.5, 0.3), (-0.5, 0.3), (-0.5, -0.3)]
)
FOOTPRINTS = {"box": ROBOT, "round": cc.circle(0.5), "notched": NOTCHED, "forked": FORKED}


def grid(x, **options):
    cells = np.zeros((200, 20), int)
    cells[:, 10:14] = 100
    return cc.Scene.from_grid(cells, 0.05, (x - 0.5, -5.01, 0), outside="free", **options)


WALLS = {
    "block": lambda x: cc.Scene([rectangle(x, -5, x + 3, 5)]),
    "pane": lambda x: cc.Scene([cc.capsule((x, -5), (x, 5))]),
    "rounded": lambda x: cc.Scene([cc.capsule((x + 0.1, -5), (x + 0.1, 5), 0.1)]),
    "concave": lambda x: cc.Scene([[(x, -5), (x + 3, -5), (x + 2, 0), (x + 3, 5), (x, 5)]]),
    "yard": lambda x: cc.Scene([cc.outside(rectangle(-9, -5, x, 5))]),
    "without": lambda x: cc.Scene([cc.circle(0.1), cc.capsule((x, -5), (x, 5))]).without([0]),
    "grid": grid,
    "centres": lambda x: grid(x - 0.025, cell_shape="center"),
    "cloud": lambda x: cc.Scene([cc.circle(0, (x, y)) for y in np.arange(-5, 5, 0.02)]),
    "parked": lambda x: cc.Scene([cc.drifting(rectangle(x, -5, x + 3, 5), (0, 0, 0))]),
}


@pytest.fixture(params=[0.03, 0.0, -0.01], ids=["near", "touching", "overlapping"])
def gap(request):
    return request.param


@pytest.fixture(params=[(wall, footprint) for wall in WALLS for footprint in FOOTPRINTS], ids="-".join)
def leave(request, gap):
    checker = cc.Checker(WALLS[request.param[0]](0.5 + gap), FOOTPRINTS[request.param[1]], MARGIN)

    def check(*places, **options):
        path = [(0, 0, 0), *((*place, 0)[:3] for place in places)]
        return checker.check_path(path, times=range(len(path)), **{"start": "leave", **options})

    return check


def test_what_a_robot_in_contact_may_do(leave, gap):
    away = leave((-1, 0), clearance=True)
    assert (away.free, away.proved, away.started_in_contact) == (True, True, True)
    assert away.clearance == pytest.approx(gap, abs=1e-3)
    assert leave().free
    assert leave((0, 0), (-0.001, 0)).free
    assert leave((-1, 0), (0, 0)).free
    # From nearer, the nose would swing towards what is beside it.
    assert leave((-1, -0.1, 0.2), between="arc").free or gap <= 0
    assert leave((-1, 0), (-1, 3, 2)).free
    assert leave((-1, 0), mode="sampled").free


def test_what_it_may_not_do(leave, gap):
    blocked = leave((-1, 0), start="blocked")
    assert (blocked.free, blocked.travelled, blocked.started_in_contact) == (False, 0, False)
    for mode in ("continuous", "sampled"):
        for end in (0.001, 8):
            pressing = leave((end, 0), mode=mode)
            assert (pressing.status, pressing.started_in_contact) == (cc.Status.COLLISION, True)
            assert pressing.travelled <= 1.01e-4
    deeper = leave((-1, 0), (0.001, 0))
    assert (deeper.segment, deeper.travelled) == (1, pytest.approx(2, abs=1.01e-4))
    elsewhere = leave((-1, 0), (-1, 1.2), (gap - 0.04, 1.2))
    assert (elsewhere.segment, elsewhere.clearance) == (2, pytest.approx(MARGIN, abs=1e-4))
    assert leave((0, 1)).travelled < 0.1


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("footprint", FOOTPRINTS)
@pytest.mark.parametrize("depth", [0.3, 0.5, 0.9])
def test_a_deep_overlap_cannot_be_left_forwards(wall, footprint, depth):
    checker = cc.Checker(WALLS[wall](0.5 - depth), FOOTPRINTS[footprint])
    result = checker.check_path([(0, 0, 0), (0.6, 0, 0)], times=[0, 1], start="leave")
    behind = depth == 0.9 and wall in ("pane", "without", "cloud", "centres")  # these only overlap its tail
    assert result.free <= behind


@pytest.mark.parametrize("wall", ["block", "concave", "yard", "parked"])
def test_a_robot_wholly_inside_is_blocked_where_it_stands(wall):
    checker = cc.Checker(WALLS[wall](-1), ROBOT)
    result = checker.check_path([(0, 0, 0), (-0.01, 0, 0)], times=[0, 1], start="leave")
    assert (result.status, result.travelled, result.obstacle) == (cc.Status.COLLISION, 0, 0)


@pytest.mark.parametrize("wall", ["block", "pane", "concave", "grid"])
def test_a_corner_is_drawn_out_of_a_wall_at_a_slant(wall):
    checker = cc.Checker(WALLS[wall](0.49), ROBOT)
    assert checker.check_path([(0, 0, 0), (-1, -1, 0)], start="leave").free
    assert checker.check_path([(0, 0, 0), (-1, -0.5, 1)], start="leave", between="arc").free


def test_a_point_never_passes_through_a_pane():
    for gap in (1e-5, 1e-9, 0):
        checker = cc.Checker([cc.capsule((gap, -1), (gap, 1))], cc.circle(0), MARGIN)
        assert not checker.check_path([(0, 0, 0), (1, 0, 0)], start="leave").free
        assert checker.check_path([(0, 0, 0), (-1, 0, 0)], start="leave").free == (gap > 0)


def test_each_wall_of_a_corner_keeps_its_own_distance():
    corner = [(0.51, -3), (2, -3), (2, 2), (-3, 2), (-3, 0.54), (0.51, 0.54)]
    checker = cc.Checker([corner], cc.circle(0.5), MARGIN)
    assert checker.check_path([(0, 0, 0), (-1, -1, 0)], start="leave").free
    assert not checker.check_path([(0, 0, 0), (0, 0.002, 0)], start="leave").free


def test_the_obstacle_that_is_hit_is_named_although_another_is_nearer():
    scene = cc.Scene([cc.circle(0, (0.51, 0)), cc.circle(0.1, (-0.66, 0))], ["post", "pillar"])
    result = cc.Checker(scene, ROBOT, MARGIN).check_path([(0, 0, 0), (-1, 0, 0)], start="leave")
    assert (result.obstacle, result.travelled) == ("pillar", pytest.approx(0.01, abs=1e-4))
    assert [result.clearance, *result.point, *result.normal] == pytest.approx(
        [0.05, -0.56, 0, -1, 0], abs=1e-4
    )


def test_a_mover_in_contact_may_not_close_in():
    for speed, free in [(0.1, True), (-0.5, True), (-1.1, False)]:
        checker = cc.Checker([cc.drifting(cc.circle(0.2, (0.72, 0)), (speed, 0, 0))], ROBOT, MARGIN)
        assert checker.check_path([(0, 0, 0), (-1, 0, 0)], times=[0, 1], start="leave").free == free


def test_a_mover_that_appears_later_is_not_excused():
    late = cc.moving(cc.circle(0.2), [0.5], [(0.72, 0, 0)], before="absent")
    checker = cc.Checker([late, cc.circle(0, (0, 0.32))], ROBOT, MARGIN)
    result = checker.check_path([(0, 0, 0)] * 2, times=[0, 1], start="leave")
    assert (result.obstacle, result.time) == (0, 0.5)


def test_growing_margins_do_not_press_on_what_is_excused():
    checker = cc.Checker([cc.circle(0, (0.52, 0))], ROBOT)
    assert checker.check_path([(0, 0, 0), (-0.01, 0, 0)], start="leave", margins=[0.05, 0.5]).free
    assert not checker.check_path([(0, 0, 0), (0.01, 0, 0)], start="leave", margins=[0.05, 0]).free


def test_a_clear_start_is_checked_as_usual():
    checker, paths = cc.Checker(grid(1.0), ROBOT, MARGIN), np.array([[(0, 0, 0), (x, 0, 0)] for x in (-1, 1)])
    assert_same(*(checker.check_paths(paths, clearance=True, start=start) for start in ("leave", "blocked")))


def test_a_long_path_may_stay_in_contact():
    checker, path = (
        cc.Checker(grid(0.51), ROBOT, MARGIN, threads=2),
        np.linspace((0, 0, 0), (-0.02, 0, 0), 10_000),
    )
    assert checker.check_path(path, start="leave").free


def test_a_jaw_may_not_sink_deeper_while_the_other_comes_out():
    jaws = [(-0.5, -0.4), (0.6, -0.4), (0.6, -0.2), (0.1, 0), (0.6, 0.2), (0.6, 0.4), (-0.5, 0.4)]
    checker, start = cc.Checker([cc.circle(0.4)], cc.polygon(jaws)), (-0.83, -0.02, 0)
    assert checker.check_path([start, (-0.84, -0.09, 0)], start="leave").status == cc.Status.COLLISION
    assert checker.check_path([start, (-1.5, -0.02, 0)], start="leave").free


def test_a_path_that_starts_in_a_corner_is_as_deep_as_its_first_pose():
    checker = cc.Checker([cc.polygon([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)])], cc.box(1.0, 0.6))
    path = [(1.3, 1.1, 0), (5, 5, 0)]
    depths = checker.check_path(path, clearance=True).clearance, checker.clearance(path[0])
    assert depths == pytest.approx([-np.hypot(0.2, 0.2)] * 2)
