"""What a sensor has shown and then cannot see still stops the robot. Each drive is straight along x."""

import math

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.monitor.faults import Code

from ..simulation import wire
from .test_monitor import Rig, odometry, twist

BOX = "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
AROUND = np.radians(np.arange(-180, 180))


def ranges_to(post, radius, wall, bearings):
    """From the origin. The post is a complex number, and the wall is across x."""
    along = post * np.exp(-1j * bearings)
    depth = radius**2 - along.imag**2
    to_post = np.where((depth > 0) & (along.real > 0), along.real - np.sqrt(abs(depth)), math.inf)
    return to_post, 1 / np.maximum(np.cos(bearings) / wall, 1 / 11)


def gap_at_rest(rig, sense, speed, edge):
    """A base that hears one period late, and brakes at 1 m/s^2."""
    x = velocity = heard = 0.0
    for step in range(200):
        rig.time += 0.05
        rig.place((x, 0, 0))
        rig.send("odom", odometry(rig.stamp(), (x, 0, 0), (velocity, 0, 0)))
        if step % 2 == 0:
            sense(x)
        rig.send("cmd_vel_smoothed", twist(speed))
        change, heard = np.clip(heard - velocity, -0.05, 0.05), rig.decide().twist[0]
        x, velocity = x + (velocity + change / 2) * 0.05, velocity + change
        if x + 0.5 > edge or (x > 1 and velocity == heard == 0):
            break
    return edge - x - 0.5


@pytest.mark.parametrize("seed", range(6))
def test_a_post_that_fits_between_two_beams(seed):
    rig, post, rng = (
        Rig(footprint=BOX),
        3.5 + 0.013 * seed + 1j * (0.07 + 0.041 * seed),
        np.random.default_rng(seed),
    )

    def sense(x):
        ranges = np.minimum(*ranges_to(post - x, 0.005, 10 - x, AROUND)) + rng.normal(0, 0.01, 360)
        rig.send("scan", wire.scan(rig.stamp(), "base_link", ranges, AROUND[0], math.radians(1)))

    assert 0.02 < gap_at_rest(rig, sense, 1.0, post.real - 0.005) < 0.15


@pytest.mark.parametrize(("least_depth", "height", "top"), [(0.3, 0.15, 0.2), (0.6, 0.3, 0.4)])
def test_a_low_post_that_comes_too_near_for_a_depth_camera(least_depth, height, top):
    rig, post = Rig(footprint=BOX, **{"scan.type": "pointcloud", "scan.min_height": 0.05}), 2 + 0.04j
    mount = wire.Writer().put("I", 1).header(0, "base_link").text("eye").put("d", 0.5, 0, height, 0, 0, 0, 1)
    rig.send("/tf_static", mount.done())
    bearings, slopes = (
        np.radians(np.linspace(-43, 43, 173))[:, None],
        np.tan(np.radians(np.arange(-29, 29) + 0.5)),
    )

    def sense(x):
        to_post, to_wall = ranges_to(post - x - 0.5, 0.02, 4.5 - x, bearings)
        ranges = np.where(height + to_post * slopes < top, np.minimum(to_post, to_wall), to_wall)
        ranges = np.minimum(ranges, np.where(slopes < 0, -height / slopes, math.inf))
        points = np.stack([ranges * np.cos(bearings), ranges * np.sin(bearings), ranges * slopes], -1)
        points[points[..., 0] < least_depth] = math.nan
        rig.send("scan", wire.cloud(rig.stamp(), "eye", points.reshape(-1, 3)))

    assert 0.04 < gap_at_rest(rig, sense, 0.5, post.real - 0.02) < 0.15


@pytest.mark.parametrize(("max_height", "follows"), [(0.8, True), (3.0, False)])
def test_a_camera_clears_only_what_stays_in_its_view(max_height, follows):
    """Something tall keeps 0.8 m ahead of the robot. Its top was last seen at the edge of the view."""
    band = {"scan.min_height": 0.05, "scan.max_height": max_height}
    rig = Rig(footprint=BOX, **{"scan.type": "pointcloud"}, **band)
    mount = wire.Writer().put("I", 1).header(0, "base_link").text("eye").put("d", 0, 0, 0.5, 0, 0, 0, 1)
    rig.send("/tf_static", mount.done())
    sideways, downwards = np.meshgrid(np.linspace(-0.9, 0.9, 80), np.linspace(-0.6, 0.6, 60))
    ahead = 1 / np.maximum(downwards / 0.5, 1 / 1.3)
    points = np.stack([ahead, ahead * sideways, -ahead * downwards], -1).reshape(-1, 3)

    gap = gap_at_rest(rig, lambda _: rig.send("scan", wire.cloud(rig.stamp(), "eye", points)), 0.5, 3.0)
    assert gap < 0 if follows else gap > 1


@pytest.mark.parametrize(
    "ranges", [[0.0] * 359 + [0.03], [math.inf] * 359 + [0.03], [0.03, 0.03, 0.0] * 120], ids=range(3)
)
def test_error_codes_do_not_vouch_for_a_covered_lidar(ranges):
    rig = Rig(footprint=BOX)
    assert not rig.step(command=twist(0.5)).is_limited
    rig.send(
        "scan", wire.scan(rig.stamp(), "base_link", ranges, AROUND[0], math.radians(1), limits=(0.02, 12))
    )
    decision = rig.step(without=["scan"])
    assert decision.share == 0 and (decision.why.code == Code.BAD_DATA or decision.obstacle)


@pytest.mark.parametrize("unseen", [None, cc.Scene([cc.capsule((-1, -1), (-1, 1))])])
def test_an_absurd_twist_is_limited_and_raises_nothing(unseen):
    scene, wild = cc.Scene([cc.capsule((3, -1), (3, 1))]), (1e6, 1e6, 0)
    for velocity, command in [(wild, (1, 0, 0)), ((0, 0, 0), wild)]:
        assert cc.Guard(cc.box(1, 0.6)).limit(scene, (0, 0, 0), velocity, command, unseen=unseen).limited
