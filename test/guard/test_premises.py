"""A robot that is worse than its guard was told."""

import numpy as np
import pytest
import shapely

import collision_checker as cc

from .drives import BASES, Drive, Robot, least_gap

STATED = Robot(shapely.box(-0.5, -0.3, 0.5, 0.3))
OPEN, REST = cc.Scene([]), (0, 0, 0)


class Run:
    def __init__(self, robot=STATED, delay=0.05, odometry=lambda pose, twist: (pose, twist), **options):
        self.delay, self.odometry, self.guard = delay, odometry, STATED.guard(**options)
        self.base = Drive(robot, delay=lambda: self.delay, seconds=120.0)
        self.warnings = set()

    def hold(self, command, seconds, scene=OPEN):
        for _ in range(round(seconds / 0.05)):
            state = self.odometry(*self.base.state())
            result = self.guard.limit(scene, *state, command, time=self.base.time)
            self.base.send(result.twist)
            self.warnings.update(result.premises.warnings)
        return result.premises

    def stop_from(self, command):
        self.hold(command, 3)
        return self.hold(REST, 4)

    def gap_at_a_wall(self, speed=2.0):
        x = self.base.state()[0][0] + 8
        wall = shapely.LineString([(x, -3), (x, 3)])
        self.hold((speed, 0, 0), 12, cc.Scene([wall]))
        return least_gap(STATED, self.base.states, wall)


@pytest.mark.parametrize("scale", [0.0, 0.6])
@pytest.mark.parametrize("eagerness", [1, 1e6])
def test_poses_that_show_more_speed_than_the_twist(scale, eagerness):
    run = Run(STATED._replace(eagerness=eagerness), odometry=lambda pose, twist: (pose, scale * twist))
    (warning,) = run.hold((1.5, 0, 0), 3).warnings
    assert "more speed than its twist: taking 1.50 m/s" in warning
    # A far slower command does not hide that speed from the proof.
    state = run.odometry(*run.base.state())
    sweep = run.guard.limit(OPEN, *state, (0.1, 0, 0), time=run.base.time).path
    assert sweep[:, 0].max() - state[0][0] > 1.5**2 / 2
    assert 0.05 < run.gap_at_a_wall() < 0.15


@pytest.mark.parametrize(
    ("name", "command", "true"),
    [("deceleration", (1.2, 0, 0), 0.5), ("angular_deceleration", (0, 0, 1.5), 0.8)],
)
def test_weaker_braking_is_taken_from_the_first_stop(name, command, true):
    premises = Run(STATED._replace(**{name: true})).stop_from(command)
    expected = {"reaction_time": 0.1, "deceleration": 1, "angular_deceleration": 2, name: true}
    assert premises[:3] == pytest.approx(tuple(expected.values()), rel=0.02)
    assert premises.warnings == (f"the base brakes more weakly than stated: taking {true:.2f} as {name}",)


def test_a_weak_base_hits_a_wall_only_until_it_has_stopped_once():
    weak = STATED._replace(deceleration=0.5)
    assert Run(weak).gap_at_a_wall() <= 0
    run = Run(weak)
    run.stop_from((1, 0, 0))
    assert 0.05 < run.gap_at_a_wall() < 0.15


def test_a_late_base_shows_as_it_starts_and_is_measured_as_it_stops():
    run = Run(delay=0.4)
    assert 0.3 < run.hold((1, 0, 0), 1).reaction_time <= 0.45
    premises = run.stop_from((1, 0, 0))
    assert premises.reaction_time == pytest.approx(0.45, abs=0.01) and premises.deceleration == 1
    assert "the base answers 0.35 s later than stated" in premises.warnings[0]
    assert 0.05 < run.gap_at_a_wall() < 0.15
    assert Run(delay=0.4).gap_at_a_wall() > 0.05


def test_one_slip_lapses_and_two_stay_until_the_base_brakes_well():
    run = Run()

    def stop(deceleration):
        run.base.robot = STATED._replace(deceleration=deceleration)
        return run.stop_from((1, 0, 0)).deceleration

    assert stop(0.5) < 0.51
    assert run.hold((1, 0, 0), 21) == (0.1, 1, 2, ())
    assert stop(0.5) < 0.51 and run.hold((1, 0, 0), 21).deceleration < 0.51
    assert stop(1.0) < 0.51 and stop(1.0) == 1


@pytest.mark.parametrize("base", [base for base in BASES if base not in ("car", "wild")])
def test_noise_and_a_jump_of_the_pose_warn_of_nothing(base):
    rng, offset = np.random.default_rng(0), np.zeros(3)

    def odometry(pose, twist):
        return pose + offset + rng.normal(0, 0.002, 3), twist + rng.normal(0, 0.01, 3)

    run = Run(STATED._replace(base=base), odometry=odometry)
    for command in [(2, 0, 0), (0.3, 0, 0), (0, 0, 1), (1, 0, 1), (-0.5, 0, 0.3), (0.15, 0, 0)] * 2:
        run.hold(command, 1)
        offset += (0.2, -0.1, 0)
        run.stop_from(command)
    assert run.warnings == set()


@pytest.mark.parametrize(("period", "taken"), [(0.05, 0.7), (None, 0.75)])
def test_a_late_check_counts_for_a_while(period, taken):
    guard = STATED.guard(period=period)

    def check(time):
        return guard.limit(OPEN, (time, 0, 0), (1, 0, 0), (1, 0, 0), time=time)

    usual = [check(time) for time in (0.0, 0.05)][-1]
    late = check(0.7)
    assert late.premises.reaction_time == pytest.approx(taken) and "a check came" in late.premises.warnings[0]
    assert late.path[-1, 0] - 0.7 > usual.path[-1, 0] - 0.05 + 0.6
    later = [check(0.7 + 0.05 * step).premises for step in range(1, 110)]
    assert later[90].warnings and later[-1] == usual.premises


def test_checks_that_are_always_late_make_no_contact():
    wall, guard, base = shapely.LineString([(6, -3), (6, 3)]), STATED.guard(), Drive(STATED, period=0.65)
    for _ in range(25):
        base.send(guard.limit(cc.Scene([wall]), *base.state(), (2, 0, 0), time=base.time).twist)
    assert 0.05 < least_gap(STATED, base.states, wall) < 0.15


def test_time_in_which_zero_was_sent_is_no_late_check():
    guard = STATED.guard()
    guard.limit(OPEN, REST, REST, (0.1, 0, 0), time=0.0)
    for step in range(1, 20):
        guard.stop(0.05 * step)
    assert guard.limit(OPEN, REST, REST, (0.1, 0, 0), time=1.0).premises == (0.1, 1, 2, ())


def test_a_base_that_someone_else_drives_or_holds_is_not_taken_for_a_late_one():
    guard, x = STATED.guard(), 0.0
    for step, (speed, command) in enumerate([(0, 1)] * 60 + [(1, 1)] * 9 + [(1, 0)] * 60 + [(0, 0)] * 9):
        x += 0.05 * speed
        result = guard.limit(OPEN, (x, 0, 0), (speed, 0, 0), (command, 0, 0), time=0.05 * step)
        assert result.premises == (0.1, 1, 2, ())
