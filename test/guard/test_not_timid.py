"""How fast and how close a guarded robot drives, with a noisy lidar and judged by the true gap."""

import math

import numpy as np
import pytest
import shapely

import collision_checker as cc

from .drives import STEP, Drive, Robot, gaps, least_gap
from .sensing import Guarded, Lidar, drive

BOX = Robot(shapely.box(-0.5, -0.3, 0.5, 0.3))
RADIUS = 2.5


def run(walls, driver, seconds, robot=BOX, lidar=Lidar()):  # noqa: B008
    base = Drive(robot)
    results = drive(base, Guarded(robot, lidar), lidar, walls, driver, seconds, np.random.default_rng(0))
    return base.states, results


def wall_beside(y):
    return shapely.LineString([(-5, y), (40, y)])


def lane(room):
    """A ring, with this room at the robot's inner side and at its outer corners."""
    radii = RADIUS - 0.3 - room, math.hypot(RADIUS + 0.3, 0.5) + room
    return shapely.MultiLineString([shapely.Point(0, RADIUS).buffer(radius, 50).exterior for radius in radii])


def follow_the_lane(speed):
    def driver(pose):
        spoke = complex(pose[0], pose[1] - RADIUS)
        askew = math.remainder(pose[2] - np.angle(spoke) - math.pi / 2, math.tau)
        return speed, 0, speed * (1 / RADIUS + 2 * (abs(spoke) - RADIUS) - 2.5 * askew)

    return driver


@pytest.mark.parametrize("lidar", [Lidar(), Lidar(view=270), Lidar(beams=360)])
def test_full_speed_down_an_aisle(lidar):
    _, results = run(wall_beside(0.38) | wall_beside(-0.38), (2, 0, 0), 8, lidar=lidar)
    assert min(result.share for result in results) == 1


@pytest.mark.parametrize(("room", "speed"), [(0.3, 0.8), (0.12, 0.35)])
@pytest.mark.parametrize("haste", [1, 3])
@pytest.mark.parametrize("base", ["own limits", "torque limit"])
def test_the_speed_in_a_curved_lane(room, speed, haste, base):
    robot = BOX._replace(base=base)
    states, _ = run(lane(room), follow_the_lane(haste * speed), 8, robot)
    assert states[round(2 / STEP) :, 3].mean() > speed - 1e-3
    assert least_gap(robot, states, lane(room)) > 0.05


@pytest.mark.parametrize("speed", [0.5, 2.0])
@pytest.mark.parametrize("eagerness", [1, 2.5, 1e6])
def test_it_comes_to_rest_near_the_margin(speed, eagerness):
    robot, wall = BOX._replace(eagerness=eagerness), shapely.LineString([(2.5, -5), (2.5, 5)])
    states, _ = run(wall, (speed, 0, 0), 7, robot)
    assert not states[-500:, 3:].any() and 0.05 < gaps(robot, states[-1:], wall)[0] < 0.1


@pytest.mark.parametrize("gap", [0.03, 0.045, 0.06])
def test_within_the_margin_it_drives_along_a_wall_and_leaves_it(gap):
    wall = wall_beside(0.3 + gap)
    assert run(wall, (0.5, 0, 0), 5)[0][-1, 0] > 2
    states, _ = run(wall, (0.3, 0, -0.02), 8)
    assert gaps(BOX, states[-1:], wall)[0] > 0.07 and least_gap(BOX, states, wall) > gap - 0.01


@pytest.mark.parametrize("command", [(0.5, 0, 0.01), (0.5, 0, 0.3), (0, 0, 1), (-0.3, 0, 0.2)])
def test_noise_does_not_let_it_edge_into_that_wall(command):
    wall = wall_beside(0.345)
    assert least_gap(BOX, run(wall, command, 20)[0], wall) > 0.01


@pytest.mark.parametrize("command", [(0.5, 0, 0.01), (0.5, 0, -0.3), (0, 0, 1), (0.2, 0.01, 0)])
def test_with_no_noise_it_gives_up_only_the_allowance(command):
    wall, guard, base = wall_beside(0.33), BOX.guard(), Drive(BOX)
    for _ in range(200):
        base.send(guard.limit(cc.Scene([wall]), *base.state(), command, time=base.time).twist)
    assert 0.02 < least_gap(BOX, base.states, wall) < 0.0301


def test_it_drives_down_an_aisle_narrower_than_its_margin_and_keeps_that_from_the_end():
    walls = [wall_beside(0.33), wall_beside(-0.33), shapely.LineString([(3, -1), (3, 1)])]
    guard, base = BOX.guard(), Drive(BOX)
    for _ in range(120):
        base.send(guard.limit(cc.Scene(walls), *base.state(), (1, 0, 0), time=base.time).twist)
    assert 0.05 < 2.5 - base.state()[0][0] < 0.07


@pytest.mark.parametrize("gap", [0.04, 0.055, 0.07])
def test_a_robot_of_sixteen_sides_turns_beside_a_wall_and_leaves(gap):
    robot, wall = Robot(shapely.Point(0, 0).buffer(0.23, 4)), wall_beside(0.23 + gap)
    states, _ = run(
        wall, lambda pose: (0, 0, -1) if pose[2] > -1.3 else (0.5, 0, 0), 4, robot, Lidar(beams=360)
    )
    assert gaps(robot, states[-1:], wall)[0] > 0.5 and least_gap(robot, states, wall) > gap - 0.01
