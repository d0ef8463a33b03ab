"""What a guard says, and how a robot drives under it."""

import math

import numpy as np
import pytest
import shapely

import collision_checker as cc

from .drives import Drive, Robot, gaps, least_gap

ORIGIN = REST = (0, 0, 0)


@pytest.fixture
def box():
    return Robot(shapely.box(-0.5, -0.3, 0.5, 0.3))


def wall_at(x):
    return cc.Scene([cc.capsule((x, -3), (x, 3))], ids=["wall"])


def limit(scene, velocity, command, **options):
    return cc.Guard(cc.box(1.0, 0.6)).limit(scene, ORIGIN, velocity, command, **options)


def hold(base, guard, scene, command, seconds):
    """The shares that were passed."""
    shares = []
    for _ in range(round(seconds / 0.05)):
        result = guard.limit(scene, *base.state(), command)
        base.send(result.twist)
        shares.append(result.share)
    return np.array(shares)


def test_a_safe_command_is_passed_unchanged():
    result = limit(wall_at(9), (1, 0, 0), (1.1, 0.2, -0.3))
    assert result.twist.tolist() == [1.1, 0.2, -0.3]
    assert (result.limited, result.share, result.reason, result.obstacle) == (False, 1, "", None)


def test_a_limited_command_keeps_its_curve_and_names_the_obstacle():
    result = limit(wall_at(1.3), (1, 0, 0.1), (2, 0, 0.2))
    assert result.limited and 0.3 < result.share < 0.6
    assert result.twist == pytest.approx(np.array([2, 0, 0.2]) * result.share)
    assert (result.reason_code, result.obstacle, result.obstacle_index) == (cc.Reason.OBSTACLE, "wall", 0)
    assert "'wall'" in result.reason and result.point[0] == pytest.approx(1.3)


def test_the_present_velocity_counts():
    assert not limit(wall_at(1.5), REST, (0.5, 0, 0)).limited
    assert limit(wall_at(1.5), (2, 0, 0), (0.5, 0, 0)).share == 0


def test_the_sweep_is_the_stopping_distance_and_grows_with_age():
    for age in (0.0, 0.25):
        result = limit(wall_at(9), (2, 0, 0), (1, 0, 0), age=age)
        assert result.path[-1] == pytest.approx([2 * (0.1 + age) + 2, 0, 0])
        assert result.margins.max() < 1e-12


@pytest.mark.parametrize("which", range(3))
@pytest.mark.parametrize(("number", "code"), [(math.nan, 11), (-math.inf, 11), (1e300, 12)])
def test_a_wild_number_gives_zero(which, number, code):
    vectors = [[0, 0, 0], [0, 0, 0], [1, 0, 0]]
    vectors[which][2] = number
    result = cc.Guard(cc.circle(0.3)).limit(cc.Scene([]), *vectors)
    assert (result.twist.tolist(), result.limited, result.reason_code) == ([0, 0, 0], True, code)
    assert ("pose", "velocity", "command")[which] in result.reason


@pytest.mark.parametrize("velocity", [(1e9, 0, 0), (0, 0, 1e4)])
def test_with_no_proof_the_output_is_zero(velocity):
    result = limit(wall_at(-9), velocity, (1, 0, 0))
    assert result.limited and not result.twist.any() and result.obstacle is None


FIGURES = ["acceleration", "angular_acceleration", "reaction_time", "deceleration", "angular_deceleration"]
FIGURES += ["minimum_turning_radius", "unseen_speed", "period"]


def test_the_decelerations_default_to_the_accelerations():
    def braking(**figures):
        return cc.Guard(cc.circle(0.3), **figures).limit(wall_at(9), ORIGIN, REST, REST).premises[1:3]

    assert braking(acceleration=2.5, angular_acceleration=3) == (2.5, 3)
    assert braking(acceleration=2.5, deceleration=0.5, angular_deceleration=1) == (0.5, 1)


@pytest.mark.parametrize("name", ["margin", *FIGURES])
def test_bad_arguments_are_named(name):
    with pytest.raises(ValueError, match=name):
        cc.Guard(cc.circle(0.3), **{name: -1.0})
    with pytest.raises(ValueError, match="command must be 3 numbers"):
        limit(wall_at(9), REST, (1, 0))


def test_it_works_on_a_grid_far_from_the_origin():
    scene = cc.Scene.from_grid(np.zeros((40, 40)), 0.05, origin=(5e5, 4e6, 0))
    guard, pose = cc.Guard(cc.circle(0.3)), (5e5 + 1.66, 4e6 + 1, 0)
    assert guard.limit(scene, pose, REST, (0.5, 0, 0)).reason_code == cc.Reason.OUTSIDE_MAP
    assert not guard.limit(scene, pose, REST, (-0.5, 0, 0)).limited


def test_a_new_footprint_counts_at_once():
    guard = cc.Guard(cc.circle(0.3))
    assert not guard.limit(wall_at(1), ORIGIN, REST, (0, 0, 1)).limited
    guard.footprint = cc.box(1.8, 1.0)
    assert guard.limit(wall_at(1), ORIGIN, (0, 0, 0.3), (0, 0, 1)).limited


def test_a_new_margin_counts_at_once():
    guard, scene = cc.Guard(cc.circle(0.3)), wall_at(0.8)
    assert not guard.limit(scene, ORIGIN, REST, (0.1, 0, 0)).limited
    guard.margin = 0.5
    assert guard.margin == 0.5 and guard.limit(scene, ORIGIN, REST, (0.1, 0, 0)).share == 0
    with pytest.raises(ValueError, match="margin"):
        guard.margin = -1.0


@pytest.mark.parametrize("name", [*FIGURES, "margins"])
def test_no_other_attribute_can_be_set(name):
    with pytest.raises(AttributeError, match=name):
        setattr(cc.Guard(cc.circle(0.3)), name, 0.3)


def test_movers_need_a_time():
    with pytest.raises(ValueError, match="pass time="):
        limit(cc.Scene([cc.drifting(cc.circle(0.2, (5, 0)), (-1, 0, 0))]), REST, (1, 0, 0))


def test_it_slows_for_a_mover_where_it_is_and_where_it_will_be():
    def share(place, velocity, time=0.0):
        mover = cc.drifting(cc.circle(0.2).at((*place, 0)), velocity)
        return limit(cc.Scene([mover]), (1, 0, 0), (1, 0, 0), time=time).share

    assert share((1.3, -1), (0, -1.5, 0)) == 1
    assert 0 < share((1.3, -1), (0, 1.5, 0)) < 1
    assert share((1.3, -1), (0, 1.5, 0), time=5.0) == 1
    assert share((1.0, 0), (5, 0, 0)) == 0  # it might stop


@pytest.mark.parametrize("speed", [0.3, 2.0, -2.0])
def test_it_comes_smoothly_to_rest_near_a_wall_and_backs_away(box, speed):
    wall = shapely.LineString([(2.5 * speed, -3), (2.5 * speed, 3)])
    scene, guard, base = cc.Scene([wall]), box.guard(), Drive(box)
    shares = hold(base, guard, scene, (speed, 0, 0), 7)
    assert (np.diff(shares) <= 0).all() and not base.state()[1].any()
    assert 0.05 < gaps(box, base.states[-1:], wall)[0] < 0.07
    assert hold(base, guard, scene, (-speed, 0, 0), 1).min() == 1


def test_it_keeps_its_speed_down_a_narrow_corridor(box):
    scene, base = cc.Scene([cc.capsule((-1, y), (30, y)) for y in (-0.38, 0.38)]), Drive(box)
    assert hold(base, box.guard(), scene, (2, 0, 0), 6).min() == 1
    assert base.state()[1][0] == 2


@pytest.mark.parametrize("gap", [0.05, 0.02, 0.0, -0.01])
def test_it_backs_out_of_the_margin_but_only_as_far_as_the_next_wall(box, gap):
    scene, guard, base = wall_at(0.5 + gap) + wall_at(-0.8), box.guard(), Drive(box)
    for command in [(0.5, 0, 0), (0, 0, 1), (0, 0, -1)]:
        assert not hold(base, guard, scene, command, 0.2).any()
    hold(base, guard, scene, (-0.5, 0, 0), 3)
    assert -0.25 < base.state()[0][0] < -0.23


@pytest.mark.parametrize("is_round", [False, True])
def test_noise_and_old_scans_make_no_contact_no_chatter_and_no_creep(box, is_round):
    robot, rng = Robot(shapely.Point(0, 0), 0.3) if is_round else box, np.random.default_rng(1)
    wall, guard, base = shapely.LineString([(6, -9), (6, 9)]), robot.guard(), Drive(robot)
    bearings, scenes, speeds = np.radians(np.arange(-60, 61)), [], []

    def odometry():
        return base.state() + rng.normal(size=(2, 3)) * [(0.002, 0.002, 0.002), (0.02, 0, 0.02)]

    for step in range(440):
        x, y, yaw = odometry()[0]
        ranges = (6 - base.state()[0][0]) / np.cos(bearings) + rng.normal(0, 0.01, len(bearings))
        points = np.column_stack([x + ranges * np.cos(yaw + bearings), y + ranges * np.sin(yaw + bearings)])
        scenes.append(cc.Scene.from_arrays(points, np.arange(len(points) + 1)))
        twist = guard.limit(scenes[max(step - 4, 0)], *odometry(), (2 if step < 400 else -0.3, 0, 0)).twist
        base.send(twist)
        speeds.append(twist[0])

    assert 0.05 < least_gap(robot, base.states, wall) < 0.12
    assert np.diff(speeds[:400]).max() < 0.05 and not any(speeds[140:400])
    assert gaps(robot, base.states[-1:], wall)[0] > 0.5
