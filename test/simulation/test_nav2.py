"""launch/nav2.yaml's assumptions, for a long robot in aisles that run in every direction."""

import cmath
import math
import random

import numpy as np
import pytest

from collision_checker import Status
from collision_checker.io.parameters import read_parameters

from ..pages import ROOT
from . import wire
from .bench import Bench

SHIPPED = read_parameters(ROOT / "launch" / "nav2.yaml", "/collision_checker")
LONG_ROBOT = "[[0.6, 0.25], [-0.6, 0.25], [-0.6, -0.25], [0.6, -0.25]]"
EAST, NORTH, WEST, SOUTH = 1 + 0j, 1j, -1 + 0j, -1j
every_way = pytest.mark.parametrize("way", [EAST, NORTH, WEST, SOUTH])


class Aisle(Bench):
    """0.8 m wide and 4 m long, from the origin along `way`. Places and yaws are given as if it ran east."""

    def __init__(self, way, *posts, **settings):
        own = {
            "footprint": LONG_ROBOT,
            "footprint_topic": "",
            "sources": ["obstacles"],
            "source_timeout": 0.0,
            "goal_overshoot": 0.0,
        }
        super().__init__(**{**SHIPPED, **own, **settings})
        self.way = way
        racks = [([way * (-1 + 0.4j * side), way * (5 + 0.4j * side)], 0.0, 0j, False) for side in (-1, 1)]
        self.send(
            "obstacles", wire.obstacle_array(0, "map", racks + [([way * p], 0.0, 0j, False) for p in posts])
        )
        self.stand(0j)

    def stand(self, place, yaw=0.0, seconds=0.1):
        for _ in range(round(seconds * 10)):
            self.wait(0.1)
            self.place(self.way * place, yaw=yaw + cmath.phase(self.way))
            self.monitor.advance(self.now)
        return self.verdict()

    def navfn(self, start=0.0, end=4.0, goal_yaw=0.0, topic="plan"):
        """It zigzags, leaves its yaws unset, and ends with a hop backwards to the goal."""
        jitter = random.Random(1)
        points = [complex(x, jitter.uniform(-0.012, 0.012)) for x in np.arange(start, end, 0.025)]
        points += [points[-1] + cmath.rect(0.02, -2.04)] if end == 4 else []
        yaws = [0.0] * (len(points) - 1) + [(goal_yaw + cmath.phase(self.way)) * (end == 4)]
        self.plan([self.way * point for point in points], topic=topic, yaws=yaws)
        return self.verdict()


@every_way
def test_navfns_zigzag_and_last_hop_stop_no_long_robot(way):
    verdict = Aisle(way).navfn()
    assert verdict.free
    assert "faces along 0.6 m" in verdict.reason and "within 0.25 m of the goal" in verdict.reason
    assert Aisle(way, heading_window=0.0).navfn().status == Status.COLLISION


@every_way
def test_a_turn_at_the_goal_is_checked_until_it_is_made(way):
    aisle = Aisle(way)
    assert math.hypot(*aisle.navfn(goal_yaw=3.0).pose[:2]) == pytest.approx(3.72, abs=0.01)
    assert aisle.stand(3.8 + 0j, seconds=3).status == Status.COLLISION


@every_way
def test_only_the_last_centimetres_before_the_goal_are_left_out(way):
    assert [Aisle(way, x + 0j).navfn().free for x in (4.25, 4.45)] == [False, True]


@every_way
def test_a_local_plan_stops_short_only_where_it_reaches_the_goal(way):
    aisle = Aisle(way, 4.45 + 0j, max_deviation=0.0)
    aisle.navfn()
    aisle.stand(2.5 + 0j)
    assert aisle.navfn(2.5, topic="received_global_plan").free
    aisle = Aisle(way, 2.0 + 0j)
    assert aisle.navfn(0, 1.5, topic="received_global_plan").status == Status.COLLISION


def test_a_plan_is_finished_once_the_robot_rests_at_its_goal_with_its_turn_made():
    aisle = Aisle(NORTH)
    aisle.navfn()
    aisle.navfn(0, 1.5, topic="received_global_plan")
    assert aisle.stand(3.8 + 0j, seconds=0.5).free
    assert aisle.stand(3.8 + 0j, seconds=1).reason == "the robot has reached its goal"
    assert not aisle.stand(2 + 0j).free


def test_a_round_trip_is_not_finished_before_it_has_begun():
    aisle = Aisle(EAST, 3 + 0j, footprint="", robot_radius=0.2)
    aisle.plan([0j, 3 + 0j, 0.1j])
    assert aisle.stand(0j, seconds=3).status == Status.COLLISION


def test_a_plan_stands_while_the_robot_strays_from_it_and_not_once_it_has_left():
    aisle = Aisle(WEST, footprint="", robot_radius=0.1)
    aisle.navfn()
    assert aisle.stand(1 + 0.25j, seconds=60).free
    assert "not following" in aisle.stand(-1.5 + 0j, math.pi).reason


def test_a_local_plan_alone_is_not_free_once_the_controller_has_stopped():
    aisle = Aisle(NORTH)
    assert aisle.navfn(0, 1.5, topic="received_global_plan").free
    assert aisle.stand(0j, seconds=1.2).reason == "the controller has stopped"
