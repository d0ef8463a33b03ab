"""Exclusion zones, a live margin and bodies of several heights, through all that the guard's node decides."""

import math

import numpy as np
import pytest
import shapely
import yaml

from collision_checker import Reason
from collision_checker.guard.memory import REMEMBERED
from collision_checker.io.parameters import read_parameters

from ..pages import ROOT, blocks
from ..simulation import wire
from .drives import STEP, Drive, Robot, gaps, least_gap
from .sensing import Guarded, Lidar, drive, odometry, twist
from .test_monitor import Rig

DOCKING, HEIGHTS = (block.text for block in blocks(ROOT / "docs" / "docking.md") if block.language == "yaml")
ROBOT = Robot(shapely.box(-0.5, -0.3, 0.5, 0.3))
CHARGER, ROOM = shapely.box(2.5, -0.2, 2.9, 0.2), shapely.box(-3, -3, 2.9, 3).exterior
WALLS = shapely.GeometryCollection([CHARGER, ROOM])


def flattened(text, folder):
    (folder / "example.yaml").write_text(text)
    return read_parameters(folder / "example.yaml", next(iter(yaml.safe_load(text))).removeprefix("/**"))


class Docking:
    """With the manual's parameters. The charger's frame is at its face."""

    def __init__(self, folder, lidar=Lidar(), walls=WALLS, **parameters):  # noqa: B008
        self.base, self._lidar, self._walls, self._rng = Drive(ROBOT), lidar, walls, np.random.default_rng(0)
        self._guarded = Guarded(ROBOT, lidar, **flattened(DOCKING, folder) | parameters)
        self.configure, self.is_detected = self._guarded.monitor.configure, True

    @property
    def gap(self):
        return 2.0 - self.base.state()[0][0]

    def drive(self, speed, seconds, until_gap=-math.inf):
        for _ in range(round(seconds / 0.1)):
            if self.is_detected:
                stamp = round((1000 + self.base.time) * 1e9)
                self._guarded.monitor.receive(
                    "/tf", wire.transforms(stamp, [("odom", "charger", (2.5 + 0j, 0))]), stamp
                )
            *_, result = drive(
                self.base, self._guarded, self._lidar, self._walls, (speed, 0, 0), 0.1, self._rng
            )
            if self.gap <= until_gap:
                break
        return result


def test_the_manuals_robot_touches_its_charger_at_a_crawl_only_with_the_zone_on(tmp_path):
    run = Docking(tmp_path)
    assert run.drive(1.0, 5).reason_code == Reason.OBSTACLE and 0.05 < run.gap < 0.1
    run.drive(-1.0, 2)
    run.configure({"dock.enabled": True})
    run.drive(0.0, 1.5)
    start = len(run.base.states)
    assert run.gap > 1.5 and run.drive(1.0, 8, until_gap=0.0).reason_code == Reason.UNSEEN
    states = run.base.states[start:]
    assert run.gap <= 0 and states[:, 3].max() > 0.9 and len(states) * STEP < 6
    assert states[gaps(ROBOT, states, CHARGER) < 0.02, 3].max() <= 0.1
    assert not run.drive(-0.5, 1.5).limited and run.gap > 0.3


@pytest.mark.parametrize("range_min", [0.05, 0.75])
def test_it_creeps_at_a_hidden_post_that_casts_no_shadow_even_from_memory(range_min, tmp_path):
    post = shapely.box(2.5, 0.1, 2.52, 0.12)
    walls = shapely.GeometryCollection([post, shapely.box(-3, -3, 9, 3).exterior])
    run = Docking(tmp_path, Lidar(range_min=range_min), walls, **{"dock.enabled": True})
    run.drive(1.0, 8, until_gap=0.0)
    assert run.gap <= 0 and run.base.state()[1][0] <= 0.1 < run.base.states[:, 3].max()


def test_what_is_beside_the_zone_still_stops_the_robot(tmp_path):
    post = shapely.box(2.3, 0.2, 2.35, 0.25)
    run = Docking(tmp_path, walls=shapely.GeometryCollection([CHARGER, ROOM, post]), **{"dock.enabled": True})
    assert run.drive(1.0, 5).share == 0 and least_gap(ROBOT, run.base.states, post) > 0.05


@pytest.mark.parametrize("lapse", ["switched off", "not detected"])
def test_what_was_hidden_counts_again_though_the_lidar_is_too_near_to_see_it(lapse, tmp_path):
    """The robot's outline has been 6 cm into it, as forks are in a pallet."""
    run = Docking(tmp_path, Lidar(x=0.3, range_min=0.55), **{"dock.enabled": True})
    run.drive(1.0, 8, until_gap=-0.06)
    assert run.gap <= -0.06
    run.is_detected = False
    run.drive(0.0, 0.6)  # a stale zone must not erase it either
    run.is_detected = True
    run.drive(-0.1, 2.7)
    assert 0.12 < run.gap < 0.25
    if lapse == "switched off":
        run.configure({"dock.enabled": False})
    run.is_detected = lapse != "not detected"
    run.drive(0.0, 0.5)
    result = run.drive(0.3, 3)
    assert (result.share, result.obstacle) == (0, REMEMBERED) and run.gap > 0.05


@pytest.mark.parametrize("kind", ["obstacle_array", "map"])
def test_with_no_sensor_it_creeps_towards_what_is_hidden_and_says_so(kind):
    zone = {"dock.type": "circle", "dock.radius": 0.5, "dock.frame_id": "odom", "dock.enabled": True}
    rig = Rig(
        sources=["site"], **{"site.type": kind, "site.timeout": 0.0, "site.exclusion_zones": ["dock"]}, **zone
    )
    cells = np.zeros((80, 80), np.int8)
    cells[39:41, 47] = 100
    post = wire.obstacle_array(0, "odom", [([0.375 + 0j], 0.025, 0j, False)])
    rig.send("site", wire.grid(0, "odom", cells, 0.05, -2 - 2j) if kind == "map" else post)
    decision = rig.step()
    assert decision.twist == pytest.approx((0.085, 0, 0)) and "the zone 'dock' hides" in decision.summary
    rig.step(1.0, command=twist(0.0))
    assert not rig.step(1.0, command=twist(-0.5)).is_limited
    rig.monitor.configure({"dock.radius": 0.38})
    assert rig.step(1.0).why.code == Reason.OBSTACLE


def test_the_margin_is_live():
    rig = Rig(wall=0.49)
    shares = []
    for margin in (0.2, 0.05, 0.2):
        rig.monitor.configure({"margin": margin})
        shares.append(rig.step(command=twist(0.1)).share)
    assert shares == [0, 1, 0] and rig.declared["margin"].is_live


def drive_at_a_shelf(folder, edge):
    """It is 1.5 m up, and reaches in to y = `edge`. The camera looks ahead, and loses it on the way."""
    rig, base = Rig(**flattened(HEIGHTS, folder) | {"unseen_speed": 5.0}), Drive(ROBOT)
    shelf = np.array([(x, y, 1.5) for x in (2.0, 2.05, 2.1) for y in np.arange(edge, 1, 0.04)])
    for _ in range(90):
        rig.time, ((x, _, _), velocity) = rig.time + 0.05, base.state()
        rig.place((x, 0, 0))
        rig.send("odom", odometry(rig.stamp(), (x, 0, 0), velocity))
        in_view = shelf[shelf[:, 0] > x + 1] - (x, 0, 0)
        rig.send("points", wire.cloud(rig.stamp(), "base_link", [(3, 0, 0), *in_view]))
        rig.send("cmd_vel_smoothed", twist(1.0))
        base.send((decision := rig.decide()).twist)
    return base.state(), decision


def test_the_chassis_passes_under_a_shelf_at_full_speed_and_the_mast_stops_for_it(tmp_path):
    (pose, velocity), decision = drive_at_a_shelf(tmp_path, 0.3)
    assert pose[0] > 3.9 and velocity[0] == 1 and not decision.is_limited
    # By then the shelf is only remembered, and is above the chassis.
    (pose, velocity), decision = drive_at_a_shelf(tmp_path, 0.1)
    assert 0.05 < 2.0 - (pose[0] + 0.1) < 0.1 and velocity[0] == 0
    assert (decision.why.source, decision.obstacle) == ("mast", REMEMBERED)
