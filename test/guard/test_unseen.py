"""A robot whose lidar has a blind side and a blind zone."""

import math

import numpy as np
import pytest
import shapely

import collision_checker as cc
from collision_checker.guard.memory import REMEMBERED

from .drives import Drive, Robot, gaps, least_gap
from .sensing import Guarded, Lidar, drive

BOX = Robot(shapely.box(-0.5, -0.3, 0.5, 0.3))
HALL = shapely.box(-6, -4, 9, 4).exterior
REST = (0, 0, 0)


class Run:
    def __init__(self, lidar, robot=BOX, yaw=0.0, **options):
        self.lidar, self.base, self.rng = (
            lidar,
            Drive(robot, (0, 0, yaw), seconds=60),
            np.random.default_rng(0),
        )
        self.guarded = Guarded(robot, lidar, **options)

    def hold(self, command, seconds, *things):
        walls = shapely.GeometryCollection([HALL, *things])
        return drive(self.base, self.guarded, self.lidar, walls, command, seconds, self.rng)


def post(x, y=0.0, radius=0.01):
    return shapely.Point(x, y).buffer(radius, 3)


def test_the_library_takes_any_scene_as_unseen():
    def limit(command, velocity=REST, **options):
        guard, behind = cc.Guard(cc.box(1.0, 0.6), **options), cc.Scene([cc.box(2, 9).at((-1.52, 0, 0))])
        return guard.limit(cc.Scene([]), REST, velocity, command, unseen=behind)

    result = limit((-1, 0, 0))
    assert (result.reason_code, result.reason_code.value, result.obstacle) == (cc.Reason.UNSEEN, 66, None)
    assert "no sensor has seen" in result.reason and result.point[0] == pytest.approx(-0.52)
    assert 0.08 < -result.twist[0] <= 0.1 and 0.25 < -limit((-1, 0, 0), unseen_speed=0.3).twist[0] <= 0.3
    assert limit((-1, 0, 0), unseen_speed=0).share == 0 == limit((-1, 0, 0), velocity=(-0.5, 0, 0)).share
    assert not limit((2, 0, 0)).limited and not limit((-0.05, 0, 0)).limited
    assert 0.08 < limit((0, 0, 1)).twist[2] * math.hypot(0.5, 0.3) <= 0.1
    with pytest.raises(ValueError, match="unseen must be a Scene"):
        cc.Guard(cc.circle(0.3)).limit(cc.Scene([]), REST, REST, (1, 0, 0), unseen=[])


@pytest.mark.parametrize("yaw", [0, 0.4, math.pi / 4])
@pytest.mark.parametrize("lidar", [Lidar(0.5, 180), Lidar(0.4, 270, range_min=0.15), Lidar(0, 270, 270)])
def test_it_drives_ahead_from_its_first_scan_and_only_creeps_back(lidar, yaw):
    assert min(result.share for result in Run(lidar, yaw=yaw).hold((1.5, 0, 0), 1)) == 1
    run = Run(lidar, BOX._replace(eagerness=1e6), yaw)
    results = run.hold((-1, 0, 0), 6)
    assert {result.reason_code for result in results} == {cc.Reason.UNSEEN}
    assert -run.base.states[:, 3].min() <= 0.1 and math.hypot(*run.base.state()[0][:2]) > 0.45


def test_with_an_unseen_speed_of_zero_it_never_goes_there():
    run = Run(Lidar(0.4, 270), unseen_speed=0.0)
    run.hold((-1, 0, 0), 2)
    assert not run.base.states.any()


def test_it_reverses_at_full_speed_through_what_it_has_driven_and_then_creeps():
    run = Run(Lidar(0.4, 270))
    run.hold((1, 0, 0), 4)
    results = run.hold((-1, 0, 0), 9)
    assert min(result.share for result in results[:80]) == 1
    beyond = run.base.states[run.base.states[:, 0] < -0.01]
    assert len(beyond) and np.abs(beyond[:, 3]).max() <= 0.1


def test_it_does_not_reverse_into_what_it_saw_a_moment_ago():
    run, thing = Run(Lidar(0.4, 270)), post(1.5, 0.5, 0.05)
    run.hold((1, 0, 0), 3, thing)
    run.hold(REST, 1.5, thing)
    results = run.hold(lambda pose: (-0.5, 0, -0.3 * (pose[2] > -0.3)), 12, thing)
    assert results[-1].obstacle == REMEMBERED and "remembered return" in results[-1].reason
    assert 0.04 < least_gap(BOX, run.base.states, thing) < 0.12


@pytest.mark.parametrize("speed", [0.1, 0.5, 2.0])
def test_a_thin_post_in_the_blind_zone_is_not_hit(speed):
    run, thing = Run(Lidar(0.5, 270, range_min=0.15)), post(0.7 + speed)
    run.hold((speed, 0, 0), 10, thing)
    assert 0.05 < gaps(BOX, run.base.states[-1:], thing)[0] < 0.1
    run.guarded.monitor.sight.forget()
    assert not any(result.share for result in run.hold((speed, 0, 0), 1, thing))


@pytest.mark.parametrize("lidar", [Lidar(), Lidar(0.5, 270, range_min=0.15), Lidar(beams=240)])
def test_it_drives_on_at_once_when_a_person_has_left(lidar):
    run = Run(lidar)
    assert run.hold((1, 0, 0), 5, post(2.5, 0.1, 0.2))[-1].share == 0
    assert min(result.share for result in run.hold((1, 0, 0), 2)) == 1
