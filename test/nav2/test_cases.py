"""What went wrong beside a real Nav2, with our nodes set up from its parameters."""

import cmath
import math

import numpy as np
import pytest
import shapely

from collision_checker import Status

from ..guard.drives import Drive, Robot, least_gap
from ..guard.sensing import Guarded, Lidar, drive
from ..guard.test_monitor import BEARINGS, Rig
from ..simulation import wire
from ..simulation.bench import Bench
from .stock import LONG, PURE_PURSUIT, brought_up, stock

CELL = 0.05
ON_BASE_LINK = {"base_frame_id": "base_link"}
SIZES = {"round": {}, "long": {"footprint": LONG}}


class Room(Bench):
    """4 m square, with a wall where x < 0. Localisation puts the robot `error` nearer to that."""

    def __init__(self, robot, place, yaw=0.0, error=0.0, post=None, **changes):
        super().__init__(**{"robot_radius": 0.0} | brought_up(stock(local=SIZES[robot], **changes)).checker)
        self.at = place - error
        self.place(place, odom=-error + 0j, yaw=yaw)
        cells = np.zeros((80, 84), np.int8)
        cells[:, :4] = 100
        if post:
            cells[int((post.imag + 2) / CELL), int(post.real / CELL) + 4] = 100
        for name, frame in (("global", "map"), ("local", "odom")):
            self.send(f"{name}_costmap/costmap", wire.grid(self.now, frame, cells, CELL, -0.2 - 2j))

    def navfn(self, bearing, length=1.5):
        """It starts at the corner of the robot's cell."""
        start = self.at - complex(CELL / 2, CELL / 2)
        points = [start + cmath.rect(step, bearing) for step in np.arange(0, length, CELL / 2)]
        self.plan(points, yaws=[0.0] * (len(points) - 1) + [bearing])
        return self.verdict()

    def publish_footprint(self, points):
        self.send(
            "local_costmap/published_footprint", wire.polygon(self.now, "map", [self.at + p for p in points])
        )


@pytest.mark.parametrize("bearing", [-0.9, 0.3, 0.9])
@pytest.mark.parametrize(
    ("robot", "x", "error"),
    [("round", 0.25, 0.06), ("long", 0.43, 0.06), ("long", 0.52, 0.18), ("long", 0.42, 0)],
)
def test_a_robot_leaves_the_wall_at_its_back_wherever_localisation_puts_it(robot, x, error, bearing):
    verdict = Room(robot, complex(x), error=error).navfn(bearing)
    assert verdict.free, verdict.reason


def test_pulling_away_is_assumed_only_where_it_is_needed_and_is_checked():
    assert "pulls away" not in Room("long", 1 + 0j).navfn(0.9).reason
    assert "pulls away for 0.3 m" in Room("long", 0.42 + 0j).navfn(0.9).reason
    assert Room("long", 0.42 + 0j, post=1.02 - 0.22j).navfn(0.9).status == Status.COLLISION


@pytest.mark.parametrize(("x", "yaw", "bearing"), [(0.29, math.pi / 2, 0.6), (0.42, math.pi, 0.3)])
def test_a_long_robot_may_not_swing_into_the_wall_beside_or_before_it(x, yaw, bearing):
    assert Room("long", complex(x), yaw).navfn(bearing).status == Status.COLLISION


@pytest.mark.parametrize(
    ("controller", "is_free"),
    [
        ({}, False),
        ({"FollowPath.plugin": PURE_PURSUIT}, True),
        ({"FollowPath.plugin": PURE_PURSUIT, "general.xy_goal_tolerance": 0.05}, False),
    ],
)
def test_the_end_of_a_plan_is_checked_as_far_as_the_controller_drives(controller, is_free):
    assert Room("long", 1.82 + 0j, math.pi, controller_server=controller).navfn(math.pi).free == is_free


@pytest.mark.parametrize(("tolerance", "is_free"), [(0.25, False), (3.14, True)])
def test_a_goal_checker_that_takes_any_yaw_asks_for_no_turn(tolerance, is_free):
    server = {"general.yaw_goal_tolerance": tolerance, "FollowPath.plugin": PURE_PURSUIT}
    room = Room("long", 0.35 - 1j, math.pi / 2, controller_server=server)
    room.plan([0.35 + 1j * y for y in np.arange(-1, 0, 0.025)], yaws=[0.0] * 39 + [-1.0])
    assert room.verdict().free == is_free


def test_a_controller_that_turns_on_the_spot_does_not_pull_away():
    room = Room("long", 0.42 + 0j, controller_server={"FollowPath.plugin": PURE_PURSUIT})
    assert room.navfn(0.6).free and room.navfn(1.2).status == Status.COLLISION


def test_a_plan_through_a_turned_waypoint_is_still_driven_facing_along():
    room = Room("long", 0.35 - 1j, math.pi / 2)
    room.plan([0.35 + 1j * y for y in np.arange(-1, 1, 0.025)], yaws=([0.0] * 39 + [math.pi / 2]) * 2)
    assert room.verdict().free and room.verdict().heading == "tangent"


def test_the_true_size_holds_until_nav2_publishes_another():
    def padded(points):
        return [p + 0.01 * complex(np.sign(p.real), np.sign(p.imag)) for p in points]

    room = Room("round", 1 + 0j)
    for radius, left in ((0.22, -0.22), (0.23, -0.24), (0.15, -0.16), (0.22, -0.22)):
        room.publish_footprint(padded(cmath.rect(radius, math.tau * corner / 16) for corner in range(16)))
        assert room.navfn(0).footprint.bounds[0] == pytest.approx(left, abs=1e-6)
    room.publish_footprint(
        padded([2.9 + 0.3j, -0.3 + 0.3j, -0.3 - 0.3j, 2.9 - 0.3j])
    )  # it has taken up a load
    assert room.navfn(0).status == Status.COLLISION


def test_a_box_that_only_the_monitors_second_lidar_sees_stops_the_robot():
    monitor = {"observation_sources": ["scan", "low"], "low.topic": "low", **ON_BASE_LINK}
    rig = Rig(**brought_up(stock(collision_monitor=monitor)).guard)
    for box, share in ((math.inf, 1), (0.27, 0)):
        ranges = np.where(np.abs(BEARINGS) < 0.3, box, math.inf)
        rig.time += 0.05
        rig.send("low", wire.scan(rig.stamp(), "base_link", ranges, BEARINGS[0], math.radians(1)))
        decision = rig.step(0.0)
        assert decision.share == share
    assert decision.why.source == "low"


@pytest.mark.parametrize("gap", [0.03, 0.04, 0.07])
def test_the_guard_lets_a_round_robot_turn_and_drive_off_beside_a_wall(gap):
    robot, lidar = Robot(shapely.Point(0, 0).buffer(0.22, 64)), Lidar(beams=360)
    taken = brought_up(stock(collision_monitor=ON_BASE_LINK)).guard
    base, wall = Drive(robot), shapely.LineString([(-5, -0.22 - gap), (9, -0.22 - gap)])
    guarded = Guarded(robot, lidar, footprint="", **taken)

    def driver(pose):
        return (0, 0, 1.5) if pose[2] < 0.5 else (0.5, 0, 0)

    drive(base, guarded, lidar, wall, driver, 4, np.random.default_rng(0))
    assert math.hypot(*base.state()[0][:2]) > 1.2 and least_gap(robot, base.states, wall) > gap - 0.01
